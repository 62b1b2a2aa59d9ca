"""How much work a page may cause. The command line takes larger scenarios."""

from simulator.errors import InputError
from simulator.scenario.radio import Layout
from simulator.scenario.schema import Scenario

MAX_UPLOAD_BYTES = 20_000_000
MAX_SCENARIO_BYTES = 2_000_000
MAX_PICTURE_PIXELS = 50_000_000
MAX_READINGS = 50_000_000
MAX_OPENING_S = 20
_MAX_APS = 1000
_MAX_WALLS_PER_FLOOR = 5000
_MAX_WALLS = 50_000


def check_limits(scenario: Scenario) -> None:
    """Refuse what could not follow a drag, before anything is built."""
    own, floors = scenario.access_points, scenario.building.floors or ()
    aps = own.count if isinstance(own, Layout) else len(own)
    others = scenario.neighbours or ()
    aps += len(scenario.changes.add_aps)
    aps += len(others) if isinstance(others, tuple) else others.count
    most_walls = max((floor.wall_count for floor in floors), default=0)
    for what, count, limit in (
        ("access points", aps, _MAX_APS),
        ("walls on a floor", most_walls + len(scenario.changes.add_walls), _MAX_WALLS_PER_FLOOR),
        ("walls", sum(floor.repeat * floor.wall_count for floor in floors), _MAX_WALLS),
    ):
        if count > limit:
            problem = f"{count:,} {what} are over the lab's limit of {limit:,}"
            raise InputError(f"{problem}; use `wallwave run` for this scenario")
