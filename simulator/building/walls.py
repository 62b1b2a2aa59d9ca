"""Making each wall count once: merging walls drawn over each other, and cutting doors into them.

All tests are in each wall's own frame, so rotating a plan changes nothing.
"""

import itertools
import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import shapely

from simulator.arrays import Floats, Mask
from simulator.building.materials import Material
from simulator.scenario.fields import KeyedError, KeyPath

Point = tuple[float, float]

THICKEST_WALL_M = 0.3
"""Rooms are often measured inside, so room sides this close are the two faces of one wall."""

_PARALLEL_SINE = math.sin(math.radians(5))
"""Walls within 5 degrees of each other count as parallel."""
_ROUNDING_M = 1e-6
_PAIRS_AT_ONCE = 2_000_000
"""Bounds the memory of one spatial query."""
_SMALL_PLAN_WALLS = 400
"""A smaller plan is allowed as many overlaps as one of this size."""
_MOST_STACKED = 50
"""Walls on each other, on average. The time to merge n of them grows as n cubed."""


class Wall(NamedTuple):
    """A straight piece of wall on one floor. Heights are above that floor."""

    start: Point
    end: Point
    base_m: float
    top_m: float
    material: Material
    kind: Literal["room", "wall", "door"]
    name: str

    def point_at(self, along_m: float) -> Point:
        share = along_m / math.dist(self.start, self.end)
        (x0, y0), (x1, y1) = self.start, self.end
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0)

    def along_m(self, point: Point) -> float:
        """How far from the start the foot of `point` lies."""
        (x0, y0), (x1, y1) = self.start, self.end
        dot = (point[0] - x0) * (x1 - x0) + (point[1] - y0) * (y1 - y0)
        return dot / math.dist(self.start, self.end)


class Overlap(NamedTuple):
    """The stretch of a wall, in metres from its start, along which another one runs."""

    other: int
    from_m: float
    to_m: float


def checked_heights_m(
    base_m: float | None, height_m: float | None, ceiling_m: float, path: KeyPath
) -> tuple[float, float]:
    """The lower and upper edge of a wall or door: by default, the floor and the ceiling."""
    base_m, top_m = base_m or 0.0, height_m or ceiling_m
    if top_m > ceiling_m:
        problem = f"{top_m:g} m is above the ceiling; raise the floor's height_m of {ceiling_m:g}"
        raise KeyedError((*path, "height_m"), problem)
    if base_m >= top_m:
        raise KeyedError((*path, "base_m"), f"must be below the wall's top, at {top_m:g} m")
    return base_m, top_m


def ends_of(walls: Sequence[Wall]) -> Floats:
    """(walls, 2, 2): both ends of each wall."""
    return np.array([(wall.start, wall.end) for wall in walls], dtype=float).reshape(-1, 2, 2)


def find_overlaps(
    walls: Sequence[Wall], others: Sequence[Wall], tolerance_m: float
) -> dict[int, list[Overlap]]:
    """For each wall that has any, the `others` that run along it within the tolerance.

    Between room sides and doors, the tolerance is at least `THICKEST_WALL_M`.
    """
    ends, other_ends = ends_of(walls), ends_of(others)
    tree = shapely.STRtree(shapely.linestrings(other_ends))
    reach_m, other_reach_m = (
        np.maximum([THICKEST_WALL_M * (wall.kind != "wall") for wall in each], tolerance_m)
        + _ROUNDING_M
        for each in (walls, others)
    )
    overlaps, count = defaultdict(list), 0
    step = _PAIRS_AT_ONCE // max(len(others), 1) + 1
    for first in range(0, len(walls), step):
        batch, within_m = ends[first : first + step], reach_m[first : first + step]
        index, other = tree.query(shapely.linestrings(batch), "dwithin", distance=within_m)
        within_m = np.minimum(within_m[index], other_reach_m[other])
        found, from_m, to_m = _shared_stretch(batch[index], other_ends[other], within_m)
        count += found.sum()
        if count > _MOST_STACKED * max(first + len(batch), len(others), _SMALL_PLAN_WALLS):
            x_m, y_m = batch[np.bincount(index[found]).argmax()].mean(axis=0)
            problem = f"over {_MOST_STACKED} walls lie on each other, as near ({x_m:g}, {y_m:g})"
            raise KeyedError((), f"{problem}; delete the copies, or lower building.tolerance_m")
        columns = (column[found].tolist() for column in (first + index, other, from_m, to_m))
        for wall, *overlap in zip(*columns, strict=True):
            overlaps[wall].append(Overlap(*overlap))
    return overlaps


def _shared_stretch(
    ends: Floats, other_ends: Floats, reach_m: Floats
) -> tuple[Mask, Floats, Floats]:
    """For pairs of walls: whether the other runs along the one, and from where to where."""
    # As complex numbers in the wall's own frame: along it is real, across it imaginary.
    start, end = ends.view(complex)[..., 0].T
    length_m = np.abs(end - start)
    first, last = (other_ends.view(complex)[..., 0].T - start) * length_m / (end - start)
    span = last - first
    parallel = np.abs(span.imag) <= _PARALLEL_SINE * np.abs(span)
    slope = span.imag / np.where(parallel, span.real, 1)
    from_m = np.maximum(np.minimum(first.real, last.real), 0)
    to_m = np.minimum(np.maximum(first.real, last.real), length_m)
    apart_m = np.abs(first.imag + slope * (np.stack([from_m, to_m]) - first.real)).max(axis=0)
    return parallel & (apart_m <= reach_m) & (to_m - from_m > _ROUNDING_M), from_m, to_m


def _stretches(wall: Wall, overlaps: list[Overlap]) -> Iterator[tuple[Point, Point, list[int]]]:
    """The wall cut wherever an overlap starts or ends, and the others along each stretch."""
    length_m = math.dist(wall.start, wall.end)
    cuts_m = [0.0]
    for cut_m in sorted(end_m for o in overlaps for end_m in (o.from_m, o.to_m)):
        if cuts_m[-1] + _ROUNDING_M < cut_m < length_m - _ROUNDING_M:
            cuts_m.append(cut_m)
    middles_m = [(a_m + b_m) / 2 for a_m, b_m in itertools.pairwise([*cuts_m, length_m])]
    along: list[list[int]] = [[] for _ in middles_m]
    for other, from_m, to_m in sorted(overlaps):
        for others in along[bisect(middles_m, from_m) : bisect(middles_m, to_m)]:
            others.append(other)
    cuts = [wall.start, *map(wall.point_at, cuts_m[1:]), wall.end]
    return zip(cuts, cuts[1:], along, strict=False)


def merge_walls(drawn: Sequence[Wall], tolerance_m: float) -> list[Wall]:
    """Keep one wall wherever several run together.

    An explicit wall beats a room's outline; otherwise the lossier wins, then the earlier. The
    loser stays at the heights that no winner covers.
    """
    loss_db = {m: float(m.loss_db()) for m in {wall.material for wall in drawn}}
    ranked = sorted(
        dict.fromkeys(drawn), key=lambda wall: (wall.kind == "room", -loss_db[wall.material])
    )
    overlaps = find_overlaps(ranked, ranked, tolerance_m)
    # The corners of a replaced stretch snap to the winner, with every wall that ends there.
    # Otherwise rays would pass through a gap as wide as the two walls were apart.
    moved: dict[Point, Point] = {}
    pieces, bridges = [], []
    for rank, wall in enumerate(ranked):
        winning = [overlap for overlap in overlaps.get(rank, ()) if overlap.other < rank]
        if not winning:
            pieces.append(wall)
            continue
        for start, end, others in _stretches(wall, winning):
            winners = [ranked[other] for other in others]
            for corner in (start, end) if winners else ():
                target = _nearest_on(winners[0], corner)
                if moved.setdefault(corner, target) != target and winners[0].kind == "room":
                    # Both sides of this corner lost, to rooms that may not touch each other.
                    bridges.append(wall._replace(start=moved[corner], end=target))
            for base_m, top_m in _heights_left(wall, winners):
                pieces.append(wall._replace(start=start, end=end, base_m=base_m, top_m=top_m))
    pieces, bridges = _with_ends_moved(pieces, moved), _with_ends_moved(bridges, moved)
    return pieces + (_closing_gaps(bridges, pieces) if bridges else [])


def _closing_gaps(bridges: list[Wall], walls: list[Wall]) -> list[Wall]:
    """The bridges that have a wall at both ends, and repeat neither a wall nor each other."""
    tree = shapely.STRtree(shapely.linestrings(ends_of(walls)))
    held = set(tree.query(shapely.points(ends_of(bridges)).ravel(), "dwithin", _ROUNDING_M)[0])
    bridges = [bridge for n, bridge in enumerate(bridges) if {2 * n, 2 * n + 1} <= held]
    overlaps = find_overlaps(bridges, walls + bridges, 0)
    return [b for n, b in enumerate(bridges) if min(overlaps[n]).other == len(walls) + n]


def _with_ends_moved(walls: list[Wall], moved: dict[Point, Point]) -> list[Wall]:
    walls = [
        w._replace(start=moved.get(w.start, w.start), end=moved.get(w.end, w.end)) for w in walls
    ]
    return [wall for wall in walls if math.dist(wall.start, wall.end) > _ROUNDING_M]


def _nearest_on(wall: Wall, point: Point) -> Point:
    foot = wall.point_at(min(max(wall.along_m(point), 0), math.dist(wall.start, wall.end)))
    return point if math.dist(foot, point) < _ROUNDING_M / 100 else foot


def _heights_left(wall: Wall, winners: list[Wall]) -> list[tuple[float, float]]:
    """The ranges of a wall's height that none of the winners covers."""
    left, base_m = [], wall.base_m
    for winner_base_m, winner_top_m in sorted((w.base_m, w.top_m) for w in winners):
        left.append((base_m, min(winner_base_m, wall.top_m)))
        base_m = max(base_m, winner_top_m)
    return [(low_m, high_m) for low_m, high_m in (*left, (base_m, wall.top_m)) if high_m > low_m]


def cut_in(walls: Sequence[Wall], doors: Sequence[Wall], tolerance_m: float) -> list[Wall]:
    """Give the walls a door's material and name wherever it covers them, in length and height.

    Of doors that overlap, the later wins.
    """
    overlaps = find_overlaps(walls, doors, tolerance_m) if doors else {}
    pieces = []
    for index, wall in enumerate(walls):
        if index not in overlaps:
            pieces.append(wall)
            continue
        for start, end, others in _stretches(wall, overlaps[index]):
            layers = [wall, *(doors[other] for other in others)]
            for rank, layer in enumerate(layers, start=1):
                for low_m, high_m in _heights_left(layer, layers[rank:]):
                    base_m, top_m = max(low_m, wall.base_m), min(high_m, wall.top_m)
                    if base_m < top_m:
                        pieces.append(
                            layer._replace(start=start, end=end, base_m=base_m, top_m=top_m)
                        )
    return pieces
