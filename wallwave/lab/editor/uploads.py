"""Opening a stranger's file. This runs in a worker, which is stopped if it takes too long."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from simulator.errors import InputError
from simulator.scenario.schema import Scenario
from simulator.scenario.yaml_reading import read_yaml
from simulator.scenario.yaml_writing import write_yaml
from wallwave.files.scenarios import is_scenario_path
from wallwave.lab.editor.bench import Bench, editable
from wallwave.lab.editor.drawing import signal_drawing
from wallwave.lab.limits import MAX_SCENARIO_BYTES
from wallwave.simulation.scenario import parse_scenario


def open_upload(content: bytes, name: str) -> Scenario:
    """The name is only for messages: nothing is read or written under it."""
    if len(content) > MAX_SCENARIO_BYTES:
        problem = f"{name} is over the lab's limit of {MAX_SCENARIO_BYTES // 10**6} MB"
        raise InputError(f"{problem} for a scenario; use `wallwave run` for it")
    return _dry_run(parse_scenario(content, name=name))


def open_plan(paths: Sequence[Path], options: dict[str, Any]) -> tuple[Scenario, tuple[str, ...]]:
    """What `import_plan` makes of the files with these keywords, and its notes."""
    from wallwave.plans.import_plan import import_plan  # The server need not load its libraries.

    robot_maps = [_kept_to_its_folder(path) for path in paths if is_scenario_path(path)]
    plan = import_plan(robot_maps or paths, **options)
    return _dry_run(plan.scenario), plan.notes


def _kept_to_its_folder(robot_map: Path) -> Path:
    """A robot's map.yaml names its picture, which must be one of the uploaded files."""
    keys = read_yaml(robot_map.read_bytes(), robot_map.name)
    if not isinstance(keys, dict) or "image" not in keys:
        raise InputError(f"{robot_map.name} is not a robot's map; open a scenario on its own")
    robot_map.write_text(write_yaml(keys | {"image": Path(str(keys["image"])).name}), "utf-8")
    return robot_map


def _dry_run(scenario: Scenario) -> Scenario:
    """Draw it once here, under the time limit, which the server's own drawing does not have."""
    bench = Bench.of(editable(scenario))
    signal_drawing(bench.looking(ap=None))
    return bench.scenario
