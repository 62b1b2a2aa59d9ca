"""One floor as geometry: its merged walls, its rooms, and the area where people can be."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from simulator.arrays import Floats, Mask
from simulator.building.doors import place_doors
from simulator.building.materials import OPEN, Material, Materials
from simulator.building.walls import (
    THICKEST_WALL_M,
    Wall,
    checked_heights_m,
    cut_in,
    ends_of,
    merge_walls,
)
from simulator.scenario import building as schema
from simulator.scenario.fields import MAX_EXTENT_M, KeyedError, KeyPath, as_tuple

WIDEST_CORRIDOR_M = 5.0
WALL_CLEARANCE_M = 0.2
"""Generated positions keep this far from every wall."""
_CLOSED_SHARE = 0.95
"""Walls are a building's whole outside if what they enclose spans this share of their hull."""
_SEAL_M = 0.05
"""Walls are grown by this much, so that those that nearly meet still enclose a space."""
_SMALLEST_AREA_M2 = 0.01
_HEADROOM_M = 1.7
"""People pass under a wall that starts this high."""


@dataclass(frozen=True, eq=False)
class Room:
    name: str
    shape: shapely.Polygon
    corridor: bool


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Repeated storeys share one plan."""

    height_m: float
    slab: Material
    area: shapely.Geometry
    has_outline: bool
    """Whether the scenario gives the area, which otherwise follows from the rooms or walls."""
    rooms: tuple[Room, ...]
    drawn: tuple[Wall, ...]
    """The walls as the scenario has them, before merging."""
    doors: tuple[Wall, ...]
    walls: tuple[Wall, ...]
    """What a signal meets: merged, with doors cut in and gaps left out."""
    stairs: tuple[tuple[float, float], ...] = ()
    """Where walkers can go up to the next floor."""

    @cached_property
    def wall_ends(self) -> Floats:
        """(walls, 2, 2)"""
        return ends_of(self.walls)

    @cached_property
    def barriers_m(self) -> Floats:
        """(barriers, 2, 2): the walls that a walker cannot pass, so no door and no lintel."""
        return ends_of([w for w in self.walls if w.kind != "door" and w.base_m < _HEADROOM_M])

    @cached_property
    def footprint(self) -> shapely.Geometry:
        """The area, and any room that lies beyond its outer edge. Its holes stay open.

        Without an outline, a space that walls enclose counts as a room.
        """
        shapes = np.array([room.shape for room in self.rooms], dtype=object)
        if not self.rooms and not self.has_outline:
            # The area is then the walls' convex hull, which also spans the court of a U.
            noded = shapely.union_all(shapely.linestrings(ends_of(self.drawn)), grid_size=0.01)
            enclosed = shapely.union_all(shapely.get_parts(shapely.polygonize([noded])))
            is_closed = enclosed.convex_hull.area > _CLOSED_SHARE * self.area.area
            return enclosed if is_closed else self.area
        if not self.has_outline:
            lines = shapely.linestrings(ends_of([w for w in self.drawn if w.kind == "wall"]))
            solid = shapely.union_all([*shapely.buffer(lines, _SEAL_M, quad_segs=1), self.area])
            shapes = shapely.get_parts(without_holes(solid).buffer(-_SEAL_M, join_style="mitre"))
        beyond = shapely.union_all(shapes[~shapely.covers(self.area, shapes)])
        if beyond.is_empty:
            return self.area
        return self.area.union(beyond.difference(without_holes(self.area)))

    def is_walled_along(self, edge: shapely.Geometry) -> bool:
        """Whether walls that reach the ceiling run along most of a line."""
        full = [w for w in self.drawn if w.top_m >= self.height_m and w.material is not OPEN]
        lines = shapely.linestrings(ends_of(full))
        near = lines[shapely.dwithin(lines, edge, THICKEST_WALL_M)]
        walled = edge.intersection(shapely.union_all(shapely.buffer(near, THICKEST_WALL_M)))
        return walled.length >= edge.length / 2

    @cached_property
    def corridors(self) -> shapely.Geometry:
        """The part of the floor that is in no room, or in one marked as a corridor."""
        rooms = shapely.union_all([room.shape for room in self.rooms if not room.corridor])
        return self.area.difference(rooms.buffer(1e-3, join_style="mitre"))

    @cached_property
    def _wall_tree(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.linestrings(self.wall_ends))

    @cached_property
    def _rooms_by_size(self) -> tuple[shapely.STRtree, NDArray[np.object_]]:
        rooms = sorted(self.rooms, key=lambda room: room.shape.area)
        names = np.array([*(room.name for room in rooms), ""], dtype=object)
        return shapely.STRtree([room.shape for room in rooms]), names

    def contains(self, xy: Floats) -> Mask:
        return shapely.contains_xy(self.area, xy[..., 0], xy[..., 1])

    def is_clear(self, xy: Floats) -> Mask:
        """Which points are inside the floor's area and off its walls."""
        clear = self.contains(xy)
        near, _ = self._wall_tree.query(shapely.points(xy), "dwithin", distance=WALL_CLEARANCE_M)
        clear[near] = False
        return clear

    def step_off_walls(self, xy: Floats) -> Floats:
        """Move each point that is too near a wall a step aside; NaN where no step will do."""
        placed = np.full_like(xy, np.nan)
        waiting = np.arange(len(xy))
        for step in itertools.product((0, 1, -1), repeat=2):
            # A quarter more than the clearance, so that a point on a wall ends up clear of it.
            trial = xy[waiting] + 1.25 * WALL_CLEARANCE_M * np.array(step)
            clear = self.is_clear(trial)
            placed[waiting[clear]] = trial[clear]
            waiting = waiting[~clear]
            if not waiting.size:
                break
        return placed

    def room_at(self, xy: Floats) -> NDArray[np.object_]:
        """The name of the smallest room at each point, or "" where there is none."""
        tree, names = self._rooms_by_size
        smallest = np.full(len(xy), len(self.rooms))
        np.minimum.at(smallest, *tree.query(shapely.points(xy), "intersects"))
        return names[smallest]


# Sweeps and the lab ask for the same floor again and again.
@lru_cache(maxsize=32)
def build_floor_plan(floor: schema.Floor, materials: Materials, tolerance_m: float) -> FloorPlan:
    """Raises `KeyedError` with a path that starts inside the floor."""
    rooms, drawn = [], []
    for index, room in enumerate(floor.rooms):
        name = room.name or f"Room {index + 1}"
        rooms.append(Room(name, _polygon(room, ("rooms", index)), room.corridor))
        material = materials.of(room, "drywall", ("rooms", index))
        for ring in (_corners(room), *room.holes):
            sides = itertools.pairwise((*ring, ring[0]))
            drawn += [
                Wall(start, end, 0.0, floor.height_m, material, "room", name)
                for start, end in sides
                if math.dist(start, end) > 1e-6
            ]
    drawn += [
        build_wall(wall, floor.height_m, materials, ("walls", index))
        for index, wall in enumerate(floor.walls)
    ]
    area = _area(floor, rooms, drawn)
    doors = place_doors(floor.doors, drawn, floor.height_m, materials, tolerance_m)
    slab = materials.of(floor.slab, "concrete-floor", ("slab",))
    walls = standing_walls(drawn, doors, tolerance_m)
    return FloorPlan(
        floor.height_m,
        slab,
        area,
        bool(floor.outline),
        tuple(rooms),
        tuple(drawn),
        tuple(doors),
        walls,
        floor.stairs,
    )


def standing_walls(drawn: list[Wall], doors: list[Wall], tolerance_m: float) -> tuple[Wall, ...]:
    # An open room only names an area, so a door nearby must not be cut into its side.
    drawn = [wall for wall in drawn if wall.kind != "room" or wall.material is not OPEN]
    pieces = cut_in(merge_walls(drawn, tolerance_m), doors, tolerance_m)
    return tuple(piece for piece in pieces if piece.material is not OPEN)


def build_wall(wall: schema.Wall, ceiling_m: float, materials: Materials, path: KeyPath) -> Wall:
    heights_m = checked_heights_m(wall.base_m, wall.height_m, ceiling_m, path)
    material = materials.of(wall, "drywall", path)
    return Wall(wall.start, wall.end, *heights_m, material, "wall", wall.name or "")


def without_holes(area: shapely.Geometry) -> shapely.Geometry:
    """All that lies within an area's outer edges."""
    return shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(area))))


def _corners(shape: schema.Shape) -> tuple[tuple[float, float], ...]:
    if shape.rect is None:
        return shape.polygon or ()
    x0, y0, x1, y1 = shape.rect
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def _polygon(shape: schema.Shape, path: KeyPath) -> shapely.Polygon:
    polygon = shapely.Polygon(_corners(shape), shape.holes)
    if polygon.is_valid and polygon.area > 0:
        return polygon
    if shape.rect and not shape.holes:
        problem = "has no area; give two opposite corners, x0, y0, x1, y1, not a corner and a size"
        raise KeyedError((*path, "rect"), problem)
    reason, _, place = shapely.is_valid_reason(polygon).rstrip("]").partition("[")
    near = ", ".join(f"{float(number):g}" for number in place.split())
    if shapely.Polygon(_corners(shape)).is_valid:
        problem = f"{reason.lower()} near ({near}); keep holes apart and inside the outline"
        raise KeyedError((*path, "holes"), problem)
    problem = f"the outline crosses itself near ({near}); list the corners in order round it"
    raise KeyedError((*path, "polygon"), problem)


def _area(floor: schema.Floor, rooms: list[Room], drawn: list[Wall]) -> shapely.Geometry:
    area: Any
    if outlines := as_tuple(floor.outline):
        numbered = isinstance(floor.outline, tuple)
        area = shapely.union_all(
            [
                _polygon(outline, ("outline", index) if numbered else ("outline",))
                for index, outline in enumerate(outlines)
            ]
        )
    elif rooms:
        # A morphological closing (grow, then shrink) fills the corridors, but not an L's corner.
        reach_m = WIDEST_CORRIDOR_M / 2 + 0.01
        covered = shapely.union_all([room.shape for room in rooms])
        closed = covered.buffer(reach_m, join_style="mitre").buffer(-reach_m, join_style="mitre")
        area = closed.intersection(covered.convex_hull).union(covered).buffer(0)
    else:
        area = shapely.multipoints(ends_of(drawn).reshape(-1, 2)).convex_hull
    if area.area < _SMALLEST_AREA_M2:
        cure = (
            "give its coordinates in metres"
            if outlines or rooms
            else "add outline: {rect: [x0, y0, x1, y1]}"
        )
        raise KeyedError((), f"this floor has no area to walk in; {cure}")
    extent_m = np.ptp(np.reshape(area.bounds, (2, 2)), axis=0).max()
    if extent_m > MAX_EXTENT_M:
        problem = f"this floor is {extent_m:,.0f} m across, over the limit of {MAX_EXTENT_M:,} m"
        raise KeyedError((), f"{problem}; are its coordinates in metres?")
    shapely.prepare(area)
    return area
