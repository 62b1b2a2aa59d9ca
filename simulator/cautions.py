"""Things in a valid scenario that its author probably did not mean."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from simulator.building.floor_plan import FloorPlan
from simulator.building.walls import THICKEST_WALL_M, ends_of, find_overlaps
from simulator.propagation.models import MODELS
from simulator.scenario.conditions import written_defaults
from simulator.scenario.fields import KeyPath
from simulator.scenario.radio import Propagation
from simulator.simulation import Simulation

_EXPONENT_WITH_WALLS = 2.8
"""The lowest exponent of ITU-R P.1238 for homes and offices, which contains the walls."""
_OUTSIDE_M = 1.0
"""An AP nearer to its floor than this may be on the outer wall."""
_MOST_PLACES_NAMED = 3

Caution = tuple[KeyPath, str]


def model_cautions(sim: Simulation) -> list[str]:
    """Unused settings, walls charged twice, models out of their range, and APs outside."""
    kinds = _about_conditions, _about_model, _about_access_points, _about_walks
    return [sim.scenario.remark(path, text) for about in kinds for path, text in about(sim)]


def plan_cautions(sim: Simulation) -> list[str]:
    """Walls that nearly coincide or nearly meet, rooms that overlap, and doors that do not fit."""
    cautions = []
    for index, plan in enumerate(dict.fromkeys(sim.building.floors)):
        path = ("building", "floors", index) if sim.scenario.building.floors else ("building",)
        cautions += [(path, text) for text in (*_near_misses(plan), *_misfits(plan))]
    return [sim.scenario.remark(path, text) for path, text in cautions]


def _about_conditions(sim: Simulation) -> Iterator[Caution]:
    """A written file whose `conditions` line was edited keeps the other conditions' values."""
    scenario = sim.scenario
    other = "ideal" if scenario.conditions == "field" else "field"
    edited = scenario.model_copy(update={"conditions": other})
    if len(theirs := written_defaults(edited)) > len(written_defaults(scenario)):
        text = f"the file also sets the defaults of {other}, which win: {_some(theirs)}"
        yield ("conditions",), f"{text}; delete those keys"


def _about_model(sim: Simulation) -> Iterator[Caution]:
    world = sim.world()
    settings, model = world.settings, world.model
    for name, other in MODELS.items():
        for key in other.settings if other is not model else ():
            if getattr(settings, key) != Propagation.model_fields[key].default:
                yield ("propagation", key), f"has no effect: only {name} reads it"
    charges_walls = world.wall_tables[0].any()
    if "exponent" in model.settings and settings.exponent >= _EXPONENT_WITH_WALLS and charges_walls:
        text = "published exponents this high already contain the walls, which are also charged"
        yield ("propagation", "exponent"), f"{text} one by one; with walls, start from 2"
    lowest_ghz, highest_ghz = model.valid_ghz
    if world.frequency_ghz.min() < lowest_ghz or world.frequency_ghz.max() > highest_ghz:
        band = "-".join(dict.fromkeys(f"{ghz:g}" for ghz in model.valid_ghz))
        yield ("propagation", "model"), f"its constants are for {band} GHz; here it is extrapolated"
    if sim.scenario.survey.only and not any(plan.rooms for plan in sim.building.floors):
        yield ("survey", "only"), "has no effect: the building names no rooms, so all is corridor"
    x0, y0, x1, y1 = sim.building.bounds_m
    if np.hypot(x1 - x0, y1 - y0) > model.valid_m:
        yield ("propagation", "model"), f"holds up to {model.valid_m:g} m; the building is larger"


def _about_access_points(sim: Simulation) -> Iterator[Caution]:
    listed = sim.scenario.access_points
    outside = [
        ap.name
        for ap in (listed if isinstance(listed, tuple) else ())
        if not shapely.dwithin(sim.building.floors[ap.floor].area, shapely.Point(ap.at), _OUTSIDE_M)
    ]
    if outside and not sim.scenario.propagation.endless_slabs:  # Then the outline is no building.
        yield ("access_points",), f"outside the building: {_some(outside)}"


def _about_walks(sim: Simulation) -> Iterator[Caution]:
    floors = sim.building.floors
    for phase in ("survey", "test"):
        section = getattr(sim.scenario, phase)
        for key in ("spacing_m", "scans", "points") if section.walks else ():
            if getattr(section, key, None) != getattr(type(section)(), key, None):
                yield (phase, key), f"has no effect: the {phase} is taken on walks"
        if not isinstance(section.walks, int):
            continue
        if len(floors) > 1 and not any(plan.stairs for plan in floors[:-1]):
            yield (phase, "walks"), "the building has no stairs, so each walk stays on its floor"
        rooms = [(room, n) for n, plan in enumerate(floors) for room in plan.rooms]
        places = np.array([(*r.shape.point_on_surface().coords[0], n) for r, n in rooms])
        closed = sim.navigation(phase).is_cut_off(places.reshape(-1, 3))
        if names := [room.name for (room, _), shut in zip(rooms, closed, strict=True) if shut]:
            text = f"no door joins these rooms to the rest: {_some(names)}"
            yield (phase, "walks"), f"{text}; a walk that starts in one stays there"


def _near_misses(plan: FloorPlan) -> Iterator[str]:
    walls = plan.walls
    doubled = [
        walls[index].point_at((overlap.from_m + overlap.to_m) / 2)
        for index, overlaps in find_overlaps(walls, walls, THICKEST_WALL_M).items()
        for overlap in overlaps
        if overlap.other > index
        and overlap.to_m - overlap.from_m > THICKEST_WALL_M
        and walls[index].base_m < walls[overlap.other].top_m
        and walls[overlap.other].base_m < walls[index].top_m
    ]
    if doubled:
        yield (
            f"parallel walls under {THICKEST_WALL_M:g} m apart count as two, near "
            f"{_places(doubled)}; if they are one, move them together or raise building.tolerance_m"
        )
    ends = shapely.points(plan.wall_ends.reshape(-1, 2))
    tree = shapely.STRtree(shapely.linestrings(plan.wall_ends))
    touching, near = (
        np.bincount(tree.query(ends, "dwithin", reach_m)[0], minlength=len(ends))
        for reach_m in (1e-3, THICKEST_WALL_M / 2)
    )
    if (loose := ends[(touching == 1) & (near > 1)]).size:
        places = _places([(end.x, end.y) for end in loose])
        yield f"a wall's end just misses another wall, near {places}"


def _misfits(plan: FloorPlan) -> Iterator[str]:
    shapes = [room.shape for room in plan.rooms]
    pairs = shapely.STRtree(shapes).query(np.array(shapes, dtype=object), "overlaps").T
    if crossing := [
        f"{plan.rooms[a].name} and {plan.rooms[b].name}"
        for a, b in pairs
        if a < b and not shapes[a].intersection(shapes[b]).buffer(-THICKEST_WALL_M / 2).is_empty
    ]:
        yield f"rooms overlap: {_some(crossing)}; a rect is two corners, not a corner and a size"
    walls = shapely.STRtree(shapely.linestrings(ends_of(plan.drawn)))
    ends = shapely.points(ends_of(plan.doors).reshape(-1, 2))
    held = walls.query(ends, "dwithin", THICKEST_WALL_M)[0]
    if loose := [plan.doors[end // 2] for end in np.setdiff1d(range(len(ends)), held)]:
        middles = [
            door.point_at(math.dist(door.start, door.end) / 2) for door in dict.fromkeys(loose)
        ]
        yield f"a door reaches past the end of its wall, at {_places(middles)}; check its width_m"


def _places(points: list[tuple[float, float]]) -> str:
    return _some([f"({x:.2f}, {y:.2f})" for x, y in points])


def _some(names: list[str]) -> str:
    hidden = len(names) - _MOST_PLACES_NAMED
    return ", ".join(names[:_MOST_PLACES_NAMED]) + (f" and {hidden} more" if hidden > 0 else "")
