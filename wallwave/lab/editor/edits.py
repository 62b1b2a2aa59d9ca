"""What each tool does to a scenario, as the overrides that `--set` would take."""

import math
from typing import Any

import shapely

from simulator.building.materials import OPEN
from simulator.building.walls import Point, Wall, find_overlaps
from simulator.scenario import building as schema
from simulator.simulation import Simulation

Overrides = dict[str, Any]


def move_ap(number: int, to: Point) -> Overrides:
    return {f"access_points.{number}.at": to}


def add_ap(sim: Simulation, floor: int, at: Point) -> Overrides:
    """One more AP of the same kind as the first."""
    kind = sim.access_points[0].model_dump(exclude={"name"}, exclude_unset=True)
    return {"access_points": [*sim.access_points, kind | {"at": at, "floor": floor}]}


def delete_ap(sim: Simulation, name: str) -> Overrides:
    return {"access_points": [ap for ap in sim.access_points if ap.name != name]}


def add_wall(sim: Simulation, floor: int, start: Point, end: Point, material: str) -> Overrides:
    """It closes any open doorway that it is drawn across, but leaves real doors in place."""
    walls = [*_drawing(sim, floor).walls, {"from": start, "to": end, "material": material}]
    doors = sim.building.floors[floor].doors
    crossed = _along(sim, doors, Wall(start, end, 0, 0, OPEN, "wall", ""))
    closed = {n for n in crossed if doors[n].material is OPEN}
    return _without_doors(sim, floor, closed) | {f"building.floors.{floor}.walls": walls}


def paint(sim: Simulation, floor: int, piece: Wall, material: str) -> Overrides:
    """A door or a drawn wall changes its material. A room's side gets a wall laid over it."""
    if piece.kind == "room":
        return add_wall(sim, floor, _rounded(piece.start), _rounded(piece.end), material)
    number = _origin(sim, floor, piece)
    return {f"building.floors.{floor}.{piece.kind}s.{number}.material": material}


def erase(sim: Simulation, floor: int, piece: Wall) -> Overrides:
    """A drawn wall goes, with its doors. A door or a room's side becomes a gap."""
    if piece.kind != "wall":
        return paint(sim, floor, piece, OPEN.name)
    plan, drawing = sim.building.floors[floor], _drawing(sim, floor)
    number = _origin(sim, floor, piece)
    wall = _drawn_walls(sim, floor)[number]
    edit = _without_doors(sim, floor, _along(sim, plan.doors, wall))
    if _along(sim, tuple(side for side in plan.drawn if side.kind == "room"), wall):
        return edit | paint(sim, floor, piece, OPEN.name)
    walls = [other for n, other in enumerate(drawing.walls) if n != number]
    return edit | {f"building.floors.{floor}.walls": walls}


def _without_doors(sim: Simulation, floor: int, numbers: set[int]) -> Overrides:
    kept = [door for n, door in enumerate(_drawing(sim, floor).doors) if n not in numbers]
    return {f"building.floors.{floor}.doors": kept} if numbers else {}


def _drawing(sim: Simulation, floor: int) -> schema.Floor:
    return (sim.scenario.building.floors or ())[floor]


def _drawn_walls(sim: Simulation, floor: int) -> tuple[Wall, ...]:
    return tuple(wall for wall in sim.building.floors[floor].drawn if wall.kind == "wall")


def _origin(sim: Simulation, floor: int, piece: Wall) -> int:
    """The place, in the scenario's doors or walls, of the one that a standing piece came from."""
    listed = sim.building.floors[floor].doors if piece.kind == "door" else _drawn_walls(sim, floor)
    middle = piece.point_at(math.dist(piece.start, piece.end) / 2)
    return min(
        (n for n, wall in enumerate(listed) if wall.material == piece.material),
        key=lambda n: _distance_m(listed[n], middle),
    )


def _distance_m(wall: Wall, point: Point) -> float:
    return shapely.LineString([wall.start, wall.end]).distance(shapely.Point(point))


def _along(sim: Simulation, others: tuple[Wall, ...], wall: Wall) -> set[int]:
    return set(find_overlaps(others, [wall], sim.scenario.building.tolerance_m))


def _rounded(point: Point) -> Point:
    return round(point[0], 6), round(point[1], 6)
