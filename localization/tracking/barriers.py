"""Moving particles without letting them through a wall or out of the walkable area."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numba
import numpy as np
import shapely

from localization.arrays import Floats, Ints, Mask
from localization.tracking.plan import Storey

_LEAST_CELL_M, _MOST_CELLS_A_SIDE = 2.0, 256
_SEAM_M = 0.2
"""Rooms that are measured inside leave the width of a wall between them, which doors bridge."""


class WallGrid(NamedTuple):
    """Square cells, each with the segments that touch it."""

    corner_m: Floats
    cell_m: float
    side: int
    starts: Ints
    """The row of `segments_m` at which each cell's segments start."""
    segments_m: Floats


@dataclass(frozen=True, eq=False)
class Barriers:
    """One storey's walls, and the edges of its walkable area."""

    area: shapely.Geometry | None
    grid: WallGrid

    @classmethod
    def of(cls, storey: Storey | None) -> Self:
        """With no storey, nothing is in the way."""
        if storey is None or storey.area.is_empty:
            return cls(None, WallGrid(np.zeros(2), 1.0, 1, np.zeros(2, np.int64), np.empty((0, 4))))
        area = storey.area.buffer(_SEAM_M, join_style="mitre").buffer(-_SEAM_M, join_style="mitre")
        shapely.prepare(area)
        corners_m, ring = shapely.get_coordinates(
            shapely.get_parts(area.boundary), return_index=True
        )
        edges_m = np.hstack([corners_m[:-1], corners_m[1:]])[ring[1:] == ring[:-1]]
        segments_m = np.vstack([storey.walls_m, edges_m])
        corner_m, span_m = corners_m.min(axis=0), np.ptp(corners_m, axis=0).max()
        cell_m = max(_LEAST_CELL_M, float(span_m) / _MOST_CELLS_A_SIDE)
        side = int(span_m / cell_m) + 1
        low_m = corner_m + cell_m * np.indices((side, side)).reshape(2, -1).T
        tree = shapely.STRtree(shapely.linestrings(segments_m.reshape(-1, 2, 2)))
        cell, segment = tree.query(shapely.box(*low_m.T, *(low_m + cell_m).T), "intersects")
        starts = np.searchsorted(cell, np.arange(side * side + 1))
        return cls(area, WallGrid(corner_m, cell_m, side, starts, segments_m[segment]))

    def holds(self, xy_m: Floats) -> Mask:
        """Which of these (n, 2) points are where people can be."""
        if self.area is None:
            return np.ones(len(xy_m), dtype=bool)
        return shapely.contains_xy(self.area, xy_m[:, 0], xy_m[:, 1])

    def blocks(self, from_m: Floats, to_m: Floats) -> Mask:
        """Which of these (n, 2) straight moves meet a barrier."""
        return _blocked(self.grid, from_m, to_m)


@numba.njit(nogil=True, cache=True)
def _blocked(grid: WallGrid, from_m: Floats, to_m: Floats) -> Mask:
    corner_m, cell_m, side, starts, segments_m = grid
    blocked = np.zeros(len(from_m), dtype=np.bool_)
    for move in range(len(from_m)):
        x, y, to_x, to_y = from_m[move, 0], from_m[move, 1], to_m[move, 0], to_m[move, 1]
        dx, dy, hit = to_x - x, to_y - y, False
        west, east = _cells_spanned(x - corner_m[0], to_x - corner_m[0], cell_m, side)
        south, north = _cells_spanned(y - corner_m[1], to_y - corner_m[1], cell_m, side)
        for column in range(west, east + 1):
            for row in range(starts[column * side + south], starts[column * side + north + 1]):
                ax, ay = segments_m[row, 0] - x, segments_m[row, 1] - y
                bx, by = segments_m[row, 2] - x, segments_m[row, 3] - y
                # Two segments cross if each has its ends on both sides of the other.
                at_a, at_b, start = dx * ay - dy * ax, dx * by - dy * bx, ax * by - ay * bx
                hit |= (at_a * at_b <= 0) & (start * (start + at_a - at_b) < 0)
        blocked[move] = hit
    return blocked


@numba.njit(nogil=True, cache=True, inline="always")
def _cells_spanned(one_m: float, other_m: float, cell_m: float, side: int) -> tuple[int, int]:
    low, high = int(min(one_m, other_m) / cell_m), int(max(one_m, other_m) / cell_m)
    return min(max(low, 0), side - 1), min(max(high, 0), side - 1)
