"""Applying a scenario's `changes`: the world on the day of the test."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from simulator.building.building import Building
from simulator.building.floor_plan import FloorPlan, build_wall, standing_walls
from simulator.building.materials import OPEN, Materials
from simulator.building.walls import Wall, cut_in, find_overlaps
from simulator.draws import Draws, Keys, combine, direction, lowest_share, name_keys
from simulator.errors import suggest
from simulator.propagation.link_budget import RadioWorld
from simulator.scenario.changes import Changes, Move, OldWall, Pick
from simulator.scenario.fields import KeyedError, KeyPath, as_tuple
from simulator.scenario.radio import AccessPoint

Change = TypeVar("Change", bound=Pick)

_MOVED_BY_M = 5.0
"""The default of `move_aps.by_m`."""
_DIRECTIONS_TRIED = 16
"""A moved AP takes the first random direction that keeps it inside the building."""


def changed_world(
    world: RadioWorld, changes: Changes, materials: Materials, tolerance_m: float
) -> RadioWorld:
    """The world after the changes. The APs that are silent in `world` are the added ones."""
    old = [ap for ap in world.access_points if ap.name not in world.silent]
    added = world.access_points[len(old) :]
    names = [ap.name for ap in old]
    among = names, world.ap_keys[: len(old)], world.draws
    for move, index in picked_aps(changes.move_aps, "move_aps", *among):
        old[index] = _moved(old[index], move, world.building, world.draws)
    for repower, index in picked_aps(changes.repower_aps, "repower_aps", *among):
        power_dbm = old[index].radiated_dbm + repower.by_db
        old[index] = old[index].model_copy(update={"power_dbm": power_dbm})
    dead = [names[index] for _, index in picked_aps(changes.remove_aps, "remove_aps", *among)]
    return replace(
        world,
        building=_changed_building(world.building, changes, materials, tolerance_m, world.draws),
        access_points=(*old, *added),
        settings=world.settings.in_a_possible_world(),
        silent=frozenset(dead),
        ageing=changes.ageing,
    )


def picked_aps(
    changes: Change | tuple[Change, ...] | None,
    key: str,
    names: Sequence[str],
    ap_keys: Keys,
    draws: Draws,
) -> list[tuple[Change, int]]:
    """Each of the changes under `key`, with the index of each AP that it picks."""
    picked = []
    for change, path in _each(changes, key):
        # A lone item and the first of a list are the same change, so they share their draws.
        effect = path[1:2] if path[-1] == 0 else path[1:]
        keys = draws.keys(str(effect), ap_keys)
        picked += [(change, index) for index in _pick(change, names, keys, "access point", path)]
    return picked


def _each(value: Change | tuple[Change, ...] | None, key: str) -> Iterator[tuple[Change, KeyPath]]:
    for index, item in enumerate(as_tuple(value)):
        yield item, ("changes", key, index) if isinstance(value, tuple) else ("changes", key)


def _pick(pick: Pick, names: Sequence[str], keys: Keys, what: str, path: KeyPath) -> list[int]:
    wanted = as_tuple(pick.names)
    for name in wanted:
        if name not in names:
            raise KeyedError(
                path, f"no {what} is named '{name}'; {suggest(name, filter(None, names))}"
            )
    by_chance = lowest_share(keys, pick.share or 0.0)
    return [index for index, name in enumerate(names) if by_chance[index] or name in wanted]


def _moved(ap: AccessPoint, move: Move, building: Building, draws: Draws) -> AccessPoint:
    if move.to is not None:
        return ap.model_copy(update={"at": move.to})
    keys = combine(draws.keys("moved towards", name_keys([ap.name])), np.arange(_DIRECTIONS_TRIED))
    places_m = np.add(ap.at, (_MOVED_BY_M if move.by_m is None else move.by_m) * direction(keys))
    first_inside = building.floors[ap.floor].contains(places_m).argmax()
    return ap.model_copy(update={"at": tuple(places_m[first_inside].tolist())})


def _changed_building(
    building: Building, changes: Changes, materials: Materials, tolerance_m: float, draws: Draws
) -> Building:
    gaps: list[list[Wall]] = [[] for _ in building.floors]
    added: list[list[Wall]] = [[] for _ in building.floors]
    path: KeyPath
    for index, old_wall in enumerate(changes.remove_walls):
        path = ("changes", "remove_walls", index)
        for number, wall in _find_walls(old_wall, building, tolerance_m, path):
            gaps[number].append(wall._replace(material=OPEN))
    for pick, path in _each(changes.open_doors, "open_doors"):
        doors = [(n, door) for n, plan in enumerate(building.floors) for door in plan.doors]
        keys = draws.keys("open doors", name_keys([f"{n} {d.name or d.start}" for n, d in doors]))
        if not doors:
            raise KeyedError(path, "the building has no doors")
        for index in _pick(pick, [door.name for _, door in doors], keys, "door", path):
            gaps[doors[index][0]].append(doors[index][1]._replace(material=OPEN))
    for index, wall_schema in enumerate(changes.add_walls):
        path = ("changes", "add_walls", index)
        ceiling_m = building.floor(wall_schema.floor, (*path, "floor")).height_m
        added[wall_schema.floor].append(build_wall(wall_schema, ceiling_m, materials, path))
    if not any(gaps) and not any(added):
        return building
    rebuilt = zip(building.floors, gaps, added, strict=True)
    return Building(tuple(_rebuilt(*floor, tolerance_m) for floor in rebuilt))


def _rebuilt(plan: FloorPlan, gaps: list[Wall], added: list[Wall], tolerance_m: float) -> FloorPlan:
    if not gaps and not added:
        return plan
    left = [wall for wall in cut_in(plan.walls, gaps, tolerance_m) if wall.material is not OPEN]
    walls = standing_walls([*added, *left], [], tolerance_m) if added else tuple(left)
    return replace(plan, walls=walls)


def _find_walls(
    old: OldWall, building: Building, tolerance_m: float, path: KeyPath
) -> list[tuple[int, Wall]]:
    """The floors and stretches that a removal means."""
    floors = dict(enumerate(building.floors))
    if old.floor is not None:
        floors = {old.floor: building.floor(old.floor, (*path, "floor"))}
    if old.start and old.end:
        stretch = Wall(old.start, old.end, 0, math.inf, OPEN, "door", "")
        found = [
            (number, stretch)
            for number, plan in floors.items()
            if find_overlaps([stretch], plan.walls, tolerance_m)
        ]
        problem = f"no wall runs from {list(old.start)} to {list(old.end)}; see `wallwave check`"
    else:
        named = [(n, w) for n, plan in floors.items() for w in plan.drawn if w.kind == "wall"]
        found = [(number, wall) for number, wall in named if wall.name == old.name]
        cure = suggest(str(old.name), {wall.name for _, wall in named} - {""})
        problem = f"no wall is named '{old.name}'; {cure} (or give its from and to)"
    if not found:
        raise KeyedError(path, problem)
    return found
