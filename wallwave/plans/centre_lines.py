"""From a body's skeleton to straight walls that meet at sharp corners.

A skeleton is exact along a wall, but is rounded at corners and bent at junctions. So lines are
fitted to its straight stretches, and each node between them moves to where those lines cross.
"""

import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from simulator.arrays import Floats
from wallwave.plans.bodies import SKIN_M
from wallwave.plans.shapes import segments_of
from wallwave.plans.skeleton import Skeleton, chains, skeleton_of

_STRAIGHT_M = 0.04
_DEEPEST_PIER_M = 2.0
_LEAST_SPREAD = 1e-2
"""Holds a node in place along lines that are nearly parallel, and so cross far away."""


class CentreLine(NamedTuple):
    start_m: Floats
    end_m: Floats
    half_thickness_m: float

    @property
    def length_m(self) -> float:
        return float(np.linalg.norm(self.end_m - self.start_m))


class _Stretch(NamedTuple):
    """A straight part of the skeleton, between two of its points, and the line fitted to it."""

    ends: tuple[int, int]
    through_m: Floats
    direction: Floats
    length_m: float
    radius_m: float

    @property
    def normal(self) -> Floats:
        return np.array([-self.direction[1], self.direction[0]])


def centre_lines(body: shapely.Polygon) -> list[CentreLine]:
    """The walls that a body stands for; none if it is only a column or a speck."""
    skeleton = skeleton_of(body)
    stretches = [s for branch in skeleton.branches for s in _stretches(branch, skeleton)]
    node = _nodes(stretches, skeleton)
    walls = [s for s in stretches if node[s.ends[0]] != node[s.ends[1]]]
    meeting = defaultdict(list)
    for wall in walls:
        for end in wall.ends:
            meeting[node[end]].append(wall)
    rim = shapely.STRtree(shapely.linestrings(segments_of([body])[0]))
    place_m = {}
    for points, there in meeting.items():
        place_m[points] = _crossing(there, skeleton.points_m[list(points)].mean(axis=0))
        if len(there) == 1:
            place_m[points] = _tip(there[0], place_m[points], rim)
    # Two stretches between the same two nodes would be one wall, twice.
    between = {frozenset(node[end] for end in wall.ends): wall for wall in walls}
    return _joined_up(
        [(_polyline(w, *(place_m[node[end]] for end in w.ends)), w) for w in between.values()]
    )


def _polyline(wall: _Stretch, start_m: Floats, end_m: Floats) -> list[Floats]:
    """From node to node. To reach one that is off to its side, a wall bends rather than tilts."""
    polyline_m = [start_m]
    for node_m, inward in ((start_m, 1), (end_m, -1)):
        aside_m = wall.normal @ (node_m - wall.through_m)
        if wall.radius_m - SKIN_M / 2 < abs(aside_m) < wall.length_m / 3:
            back_m = inward * 1.5 * abs(aside_m) * wall.direction
            polyline_m.append(node_m - aside_m * wall.normal + back_m)
    return [*polyline_m, end_m]


def _joined_up(polylines: list[tuple[list[Floats], _Stretch]]) -> list[CentreLine]:
    """The polylines as few straight lines: nodes that are no corner or junction are dropped."""
    numbers: dict[tuple[float, ...], int] = {}
    radius_m: dict[frozenset[int], float] = {}
    for polyline_m, wall in polylines:
        run = [numbers.setdefault(tuple(point_m), len(numbers)) for point_m in polyline_m]
        radius_m |= {frozenset(pair): wall.radius_m for pair in itertools.pairwise(run)}
    points_m, lines = np.array(list(numbers)), []
    for chain in chains([sorted(pair) for pair in radius_m if len(pair) == 2]):
        if chain[0] == chain[-1]:  # A ring: start it at a corner, the point farthest out.
            first = np.linalg.norm(points_m[chain] - points_m[chain].mean(axis=0), axis=1).argmax()
            chain = chain[first:-1] + chain[: first + 1]
        radii_m = np.array([radius_m[frozenset(pair)] for pair in itertools.pairwise(chain)])
        for first, last in _straight_runs(points_m[chain], radii_m):
            half_m = radii_m[first:last].max() - SKIN_M
            lines.append(CentreLine(points_m[chain[first]], points_m[chain[last]], half_m))
    return lines


def _straight_runs(points_m: Floats, radius_m: Floats) -> list[tuple[int, int]]:
    """Douglas-Peucker, with more slack in a thicker wall. A third coordinate numbers the points."""
    numbered = shapely.linestrings(np.column_stack([points_m, np.arange(len(points_m))]))
    slack_m = max(_STRAIGHT_M, float(np.median(radius_m)) / 3)
    kept = shapely.get_coordinates(shapely.simplify(numbered, slack_m), include_z=True)[:, 2]
    return list(itertools.pairwise(sorted({0, *kept.astype(int).tolist(), len(points_m) - 1})))


def _stretches(branch: list[int], skeleton: Skeleton) -> list[_Stretch]:
    points_m, radius_m = skeleton.points_m[branch], skeleton.radius_m[branch]
    stretches = []
    for first, last in _straight_runs(points_m, radius_m):
        run_m = points_m[first : last + 1]
        # The middle half is clear of the bends at both ends.
        a_m, b_m = run_m[len(run_m) // 4], run_m[-1 - len(run_m) // 4]
        direction = (b_m - a_m) / max(float(np.linalg.norm(b_m - a_m)), 1e-9)
        length_m = float(np.linalg.norm(run_m[-1] - run_m[0]))
        ends, half_m = (branch[first], branch[last]), float(np.median(radius_m[first : last + 1]))
        stretches.append(_Stretch(ends, (a_m + b_m) / 2, direction, length_m, half_m))
    return stretches


def _nodes(stretches: list[_Stretch], skeleton: Skeleton) -> dict[int, tuple[int, ...]]:
    """For each end, its node: ends that are within the wall's thickness share a node."""
    groups: dict[int, tuple[int, ...]] = {end: (end,) for s in stretches for end in s.ends}
    for stretch in sorted(stretches, key=lambda stretch: stretch.length_m):
        first, second = (groups[end] for end in stretch.ends)
        if first is second:
            continue
        both = [*first, *second]
        width_m = 2 * skeleton.radius_m[both].max() + SKIN_M
        if stretch.length_m < width_m:
            offsets_m = skeleton.points_m[both] - skeleton.points_m[both].mean(axis=0)
            if np.linalg.norm(offsets_m, axis=1).max() < width_m:
                groups.update(dict.fromkeys(both, tuple(both)))
    return groups


def _crossing(walls: list[_Stretch], near_m: Floats) -> Floats:
    """The point closest to all the walls' lines, by least squares. Long walls weigh most."""
    normals = np.array([wall.normal for wall in walls])
    offsets_m = np.array([wall.normal @ (wall.through_m - near_m) for wall in walls])
    weighted = normals.T * [wall.length_m for wall in walls]
    spread, axes = np.linalg.eigh(weighted @ normals)
    shortest_m = min(wall.length_m for wall in walls)
    firm = spread > _LEAST_SPREAD * shortest_m
    step_m = axes[:, firm] @ (axes[:, firm].T @ weighted @ offsets_m / spread[firm])
    farthest_m = 2 * max(wall.radius_m for wall in walls) + 2 * SKIN_M
    return near_m + step_m if np.linalg.norm(step_m) <= farthest_m else near_m


def _tip(wall: _Stretch, end_m: Floats, rim: shapely.STRtree) -> Floats:
    """A skeleton stops short of a wall's free end; carry it on to there."""
    outward = wall.direction * np.sign(wall.direction @ (end_m - wall.through_m))
    ray = shapely.LineString([end_m, end_m + outward * (4 * wall.radius_m + _DEEPEST_PIER_M)])
    hits = shapely.intersection(rim.geometries[rim.query(ray, "intersects")], ray)
    if not len(hits):
        return end_m
    return end_m + outward * (shapely.distance(hits, shapely.Point(end_m)).min() - SKIN_M)
