"""A scenario's building and access points, with all that is generated filled in."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from simulator.building.building import Building
from simulator.building.generators import generate_floors
from simulator.building.layouts import lay_out, place_neighbours
from simulator.building.materials import Materials
from simulator.draws import Draws
from simulator.errors import suggest
from simulator.memo import Memo
from simulator.scenario import building as schema
from simulator.scenario.fields import KeyedError, KeyPath
from simulator.scenario.radio import AccessPoint, Layout
from simulator.scenario.schema import Scenario, with_default_names


@dataclass(frozen=True, eq=False)
class Deployment:
    floors: tuple[schema.Floor, ...]
    """As a file would have them."""
    materials: Materials
    building: Building
    own_aps: tuple[AccessPoint, ...]
    neighbours: tuple[AccessPoint, ...]
    added_aps: tuple[AccessPoint, ...]
    """Those that go on the air after the survey."""
    impostors: tuple[AccessPoint, ...]
    """Those that copy another's name. They are in none of the other lists."""
    added_impostors: tuple[AccessPoint, ...]

    @classmethod
    def of(cls, scenario: Scenario, draws: Draws, memo: Memo) -> Self:
        materials = Materials.from_schema(scenario.materials)
        floors, building = memo.recall("building", _build, scenario.building, materials, draws)
        own = scenario.access_points
        if isinstance(own, Layout):
            own = memo.recall("layout", lay_out, own, building, draws)
        others = scenario.neighbours or ()
        if not isinstance(others, tuple):
            others = place_neighbours(others, building, draws)
        added = with_default_names(scenario.changes.add_aps, tuple(ap.name for ap in own + others))
        listed: dict[KeyPath, tuple[AccessPoint, ...]] = {
            ("neighbours",): others,
            ("access_points",): own,
            ("changes", "add_aps"): added,
        }
        _check_fit(listed, building, scenario.receiver.height_m)
        genuine = [tuple(ap for ap in aps if not ap.copies) for aps in (own, others, added)]
        if not genuine[0]:
            raise KeyedError(("access_points",), "every one copies another; add a genuine one")
        impostors = [tuple(ap for ap in aps if ap.copies) for aps in (own + others, added)]
        deployment = cls(floors, materials, building, *genuine, *impostors)
        deployment._check_materials()
        return deployment

    def _check_materials(self) -> None:
        """A misspelt built-in name would define a new material, and change nothing."""
        plans = self.building.floors
        used = (
            {*self.building.materials, *(plan.slab for plan in plans)}
            if self.materials.own
            else set()
        )
        built_in = [material.name for material in used if material.built_in]
        for name in (material.name for material in self.materials.own if material not in used):
            for near in difflib.get_close_matches(name.casefold(), built_in, n=1, cutoff=0.8):
                if near not in name.casefold():
                    raise KeyedError(
                        ("materials", name), f"nothing is made of it; did you mean '{near}'?"
                    )


def _check_fit(
    listed: Mapping[KeyPath, tuple[AccessPoint, ...]], building: Building, receiver_height_m: float
) -> None:
    """APs and the receiver must be on a floor and under its ceiling, and names must differ."""
    names = set()
    genuine = [ap.name for aps in listed.values() for ap in aps if not ap.copies]
    for key, aps in listed.items():
        for index, ap in enumerate(aps):
            ceiling_m = building.floor(ap.floor, (*key, index, "floor")).height_m
            if ap.height_m and ap.height_m > ceiling_m:
                problem = f"{ap.height_m:g} m is above the ceiling, at {ceiling_m:g} m"
                cure = "heights count from the AP's own floor; lower it, or raise the floor's"
                raise KeyedError((*key, index, "height_m"), f"{problem}; {cure} height_m")
            if ap.name.casefold() in names:
                problem = f"two access points are named '{ap.name}'; give each its own name"
                raise KeyedError((*key, index, "name"), problem)
            names.add(ap.name.casefold())
            if ap.copies and ap.copies not in genuine:
                problem = f"no genuine AP is named '{ap.copies}'; {suggest(ap.copies, genuine)}"
                raise KeyedError((*key, index, "copies"), problem)
            if ap.copies and (ap.second_band or ap.networks > 1 or ap.other_names):
                problem = "an impostor has one radio and one name; list another for each"
                raise KeyedError((*key, index, "copies"), problem)
    lowest_ceiling_m = min(plan.height_m for plan in building.floors)
    if receiver_height_m >= lowest_ceiling_m:
        problem = f"must be below the ceiling, at {lowest_ceiling_m:g} m"
        raise KeyedError(("receiver", "height_m"), problem)


def _build(
    drawing: schema.Building, materials: Materials, draws: Draws
) -> tuple[tuple[schema.Floor, ...], Building]:
    floors = generate_floors(drawing.generate, draws) if drawing.generate else drawing.floors or ()
    return floors, Building.from_schema(floors, materials, drawing.tolerance_m)
