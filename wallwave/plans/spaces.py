"""The rooms, doors and floor area of an indoor map, which draws spaces rather than walls."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from simulator.arrays import Floats
from simulator.building.floor_plan import WIDEST_CORRIDOR_M
from simulator.scenario.building import Door
from wallwave.plans.outline import shape_keys
from wallwave.plans.shapes import DrawnShape, polygons_of
from wallwave.plans.traced_walls import WIDEST_DOOR_M, Element, Stroke

_SMALLEST_ROOM_M2 = 0.1
_SMALLEST_HOLE_M2 = 4.0  # A smaller one is a column or a duct.
_OFF_WALL_M = 0.4
"""A door may be drawn on either face of its wall, and so this far from the middle."""
_LONGEST_NAME = 190
_WIDEST_OPENING_M = 100
_PLAIN_DOOR = {"material": "wood"}


def wall_strokes(strokes: Sequence[Stroke], thickest_m: float) -> list[Stroke]:
    """The walls, the edges of the rooms, and the outer wall."""
    spaces = [s.geometry for s in strokes if s.element.role in ("room", "area")]
    # Where buildings adjoin, their outlines run through the spaces that join them.
    indoors = shapely.union_all(spaces).buffer(0.01).buffer(-thickest_m - 0.02)
    walls = []
    for geometry, (role, material), _ in strokes:
        if role in ("room", "shell"):
            edge = geometry.boundary if geometry.area else geometry
            edge = edge.difference(indoors) if role == "shell" else edge
            walls.append(Stroke(edge, Element("wall", material)))
        elif role in ("wall", "window"):
            walls.append(Stroke(geometry, Element(role, material)))
    return [stroke for stroke in walls if stroke.geometry.length]


def floor_area(strokes: Sequence[Stroke], thickest_m: float) -> shapely.Geometry:
    """The spaces, and the walls between them; on a floor of rooms alone, the corridors too."""
    filled = [s for s in strokes if s.element.role in ("room", "area", "shell") and s.geometry.area]
    only_rooms = all(stroke.element.role == "room" for stroke in filled)
    reach_m = (WIDEST_CORRIDOR_M if only_rooms else thickest_m) / 2 + 0.01
    covered = shapely.union_all([stroke.geometry for stroke in filled])
    closed = covered.buffer(reach_m, join_style="mitre").buffer(-reach_m, join_style="mitre")
    parts = polygons_of(closed.intersection(covered.convex_hull).union(covered))
    holes = [shapely.Polygon(ring) for part in parts for ring in part.interiors]
    return shapely.union_all([*parts, *(hole for hole in holes if hole.area < _SMALLEST_HOLE_M2)])


def room_keys(
    shapes: Sequence[DrawnShape], strokes: Sequence[Stroke], origin_m: Floats
) -> list[dict[str, Any]]:
    """A scenario's `rooms`. They are `open`, as their walls are traced and listed with the rest."""
    rooms = []
    seen: Counter[str] = Counter()
    for shape, stroke in zip(shapes, strokes, strict=True):
        if stroke.element.role not in ("room", "area"):
            continue
        # With accents composed, as they are when the name is typed.
        name = unicodedata.normalize("NFC", " ".join(shape.name.split()))
        name = "".join(filter(str.isprintable, name))[:_LONGEST_NAME]
        name = name or shape.layer.split(":")[0].capitalize()[:_LONGEST_NAME]
        for keys in shape_keys(shape.geometry, origin_m, _SMALLEST_ROOM_M2):
            seen[name] += 1
            unique = name if shape.name and seen[name] == 1 else f"{name} ({seen[name]})"
            corridor = stroke.element.role == "area"
            rooms.append({"name": unique, **keys, "material": "open", "corridor": corridor})
    return rooms


def door_keys(
    shapes: Sequence[DrawnShape], strokes: Sequence[Stroke], walls_m: Floats
) -> list[dict[str, Any]]:
    """A scenario's `doors`: each door, and each window that is a point, on the wall beside it."""
    walls = shapely.STRtree(shapely.linestrings(walls_m))
    doors = {}
    for shape, (geometry, element, _) in zip(shapes, strokes, strict=True):
        if element.role != "door" and (element.role != "window" or geometry.length):
            continue
        middle = geometry.centroid
        for wall in walls.geometries[walls.query_nearest(middle, _OFF_WALL_M)[:1]]:
            at_m = np.round(shapely.shortest_line(wall, middle).coords[0], 3).tolist()
            width_m = round(geometry.length or shape.width_m, 3)
            keys = element.keys
            if not 0.1 <= width_m <= (_WIDEST_OPENING_M if geometry.length else 10):
                width_m = Door.model_fields["width_m"].default
            elif width_m > WIDEST_DOOR_M and shape.layer == "opening" and keys == _PLAIN_DOOR:
                keys = {"material": "open"}  # Such as a shop's front.
            doors[tuple(at_m)] = {"at": at_m, "width_m": width_m} | keys
    return list(doors.values())
