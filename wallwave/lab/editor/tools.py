"""The tools of the floor plan, and what a click or a drag with each does to the bench."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from simulator.building.walls import Point, Wall
from wallwave.lab.editor import ap_edits, floor_edits
from wallwave.lab.editor.bench import Bench


@dataclass(frozen=True)
class Stroke:
    """A click or a drag in metres, what it was on, and the tool's options."""

    at: Point = (0, 0)
    corners: Sequence[Point] = ()
    ap: str = ""
    room: int | None = None
    piece: dict[str, Any] | None = None
    """The `ends` of a piece of wall, and whether it is a `door`."""
    material: str = ""
    width_m: float = 0
    name: str = ""


@dataclass(frozen=True)
class Tool:
    label: str
    hint: str
    use: Callable[[Bench, Stroke], Bench] = lambda bench, stroke: bench
    material: str = ""
    """The first choice, for a tool that takes one."""
    width_m: float = 0


def with_ap_moved(bench: Bench, name: str, to: Point, gesture: int) -> Bench:
    """A map of one AP switches to the one being dragged."""
    bench = bench.edited(ap_edits.change(bench.sim, name, at=to), gesture)
    return bench.choosing(name) if bench.view.ap else replace(bench, last_touched=name)


def _choose_ap(bench: Bench, stroke: Stroke) -> Bench:
    if not stroke.ap:
        return bench
    chosen = bench.choosing(stroke.ap)
    return bench.looking(ap=None) if chosen is bench else chosen


def _add_ap(bench: Bench, stroke: Stroke) -> Bench:
    if stroke.ap:
        return bench.choosing(stroke.ap)
    added = bench.edited(ap_edits.add(bench.sim, bench.view.floor, stroke.at))
    return added.choosing(ap_edits.free_name(bench.sim)) if bench.view.ap else added


def _on_floor(bench: Bench, edit: Callable[..., Any], *arguments: Any, **options: Any) -> Bench:
    return bench.edited(edit(bench.sim, bench.view.floor, *arguments, **options))


def _piece(bench: Bench, stroke: Stroke) -> Wall | None:
    """A piece is known by its ends, so a late click on one that is gone does nothing."""
    for wall in bench.sim.building.floors[bench.view.floor].walls:
        if stroke.piece == {"ends": [[*wall.start], [*wall.end]], "door": wall.kind == "door"}:
            return wall
    return None


def _add_door(bench: Bench, stroke: Stroke, *, window: bool) -> Bench:
    if not stroke.piece:
        return bench
    options = stroke.at, stroke.width_m, stroke.material
    return _on_floor(bench, floor_edits.add_door, *options, window=window)


def _paint(bench: Bench, stroke: Stroke) -> Bench:
    piece = _piece(bench, stroke)
    return _on_floor(bench, floor_edits.paint, piece, stroke.material) if piece else bench


def _erase(bench: Bench, stroke: Stroke) -> Bench:
    if stroke.ap:
        return bench.edited(ap_edits.delete(bench.sim, stroke.ap))
    if stroke.room is not None:
        return _on_floor(bench, floor_edits.erase_room, stroke.room)
    piece = _piece(bench, stroke)
    return _on_floor(bench, floor_edits.erase, piece) if piece else bench


def _add_waypoint(bench: Bench, stroke: Stroke) -> Bench:
    waypoint = (*stroke.at, bench.view.floor) if bench.view.floor else stroke.at
    if bench.route:
        return bench.edited({"test.walks.0.waypoints": [*bench.route, waypoint]})
    # As a whole section, which keeps its `points` for when the route is cleared.
    test = bench.scenario.test.model_dump(exclude_unset=True)
    return bench.edited({"test": test | {"walks": [{"waypoints": [waypoint]}]}})


_SHAPE = "Drag a rectangle, or click each corner and then the first again."
TOOLS = {
    "move": Tool(
        "Move",
        "Drag an access point, or click it to map and edit it. Click anywhere to stand there.",
        _choose_ap,
    ),
    "pan": Tool("Pan", "Drag the plan. With any tool, the wheel zooms and the right button pans."),
    "add": Tool("Add AP", "Click to add an access point.", _add_ap),
    "room": Tool(
        "Room",
        f"{_SHAPE} Its sides become walls.",
        lambda bench, s: _on_floor(bench, floor_edits.add_room, s.corners, s.name, s.material),
        "drywall",
    ),
    "wall": Tool(
        "Wall",
        "Drag, or click from corner to corner and end with Esc. Hold Shift not to snap.",
        lambda bench, s: _on_floor(bench, floor_edits.add_wall, *s.corners, s.material),
        "concrete",
    ),
    "door": Tool(
        "Door", "Click a wall to put a door in it.", partial(_add_door, window=False), "wood", 0.9
    ),
    "window": Tool(
        "Window",
        "Click a wall to put a window in it, from 0.9 to 2.1 m above the floor.",
        partial(_add_door, window=True),
        "glass",
        1.2,
    ),
    "outline": Tool(
        "Outline",
        f"Where people can be; it makes no walls. {_SHAPE}",
        lambda bench, stroke: _on_floor(bench, floor_edits.set_outline, stroke.corners),
    ),
    "paint": Tool("Paint", "Click a wall or door to give it the material.", _paint, "concrete"),
    "erase": Tool("Erase", "Click an access point, a wall, a door or a room's name.", _erase),
    "route": Tool(
        "Route",
        "Click the places that a walker visits. The walk takes the place of the test's points.",
        _add_waypoint,
    ),
    "picture": Tool(
        "Picture",
        "Choose a picture to trace. Click two points and give their distance. Drag to shift it.",
    ),
}
