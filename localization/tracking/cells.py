"""The ground that particles move on: the cells of `auto`'s grid, and the plan."""

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from localization.arrays import Floats, Ints, Mask, Singles
from localization.auto.grid import CellGrid
from localization.storeys import nearest_storey
from localization.tracking.barriers import Barriers
from localization.tracking.plan import Plan, Storey

Places = NDArray[np.complex128]
"""Horizontal positions in metres, as x + iy."""

_KEY_BASE = 2**26
"""More than the cells along either axis, so that a storey, a column and a row make one integer."""
_PIXEL_M, _MOST_PIXELS = 0.4, 400_000
"""Of the picture of a storey's area. A large plan gets larger pixels."""
_RANGE_M = 100.0
_MARGIN_M = 2.0
"""This far outside the plan's area, a place counts as wholly outside."""


class Cells:
    """`auto`'s cells in the survey's frame, with what the plan says of each place."""

    def __init__(self, grid: CellGrid, origin_m: Floats, plan: Plan | None) -> None:
        points = grid.points.reshape(-1, 3)
        self.step_m, self._origin = grid.step_m, complex(*origin_m[:2])
        self.places: Places = np.asarray(points[:, :2] @ [1, 1j] + self._origin, dtype=complex)
        self._middle = self.places.mean()
        self._extent_m = abs(self.places - self._middle).max()
        heights_m, self.storeys = np.unique(points[:, 2], return_inverse=True)
        self.heights_m = heights_m + origin_m[2:].sum()
        self.log_prior = grid.log_prior.ravel() - grid.log_prior.max()
        real = np.flatnonzero(np.isfinite(self.log_prior))
        self._keys, order = np.unique(self._key(self.places, self.storeys)[real], return_index=True)
        self._cell_of_key = real[order]
        self._floors: dict[int, _Floor] = {}
        if plan:
            nearest = nearest_storey(np.array([s.height_m for s in plan]), self.heights_m)
            self._floors = {
                number: _Floor(plan[row])
                for number, row in enumerate(nearest)
                if not plan[row].area.is_empty
            }
        self.outside = self.outside_at(self.places, self.storeys)

    def at(self, places: Places, storeys: Ints) -> Ints:
        """The cell of each place, or -1 off the grid."""
        keys = self._key(places, storeys)
        found = np.searchsorted(self._keys[:-1], keys)
        return np.where(self._keys[found] == keys, self._cell_of_key[found], -1)

    def far_from(self, places: Places) -> Mask:
        """Which places are out of the range of all that the survey heard."""
        return abs(places - self._middle) > self._extent_m + _RANGE_M

    def best_by_storey(self, values: Singles) -> Singles:
        """The largest of the cells' values. The grid lists the storeys from the lowest up."""
        return np.maximum.reduceat(values, self.storeys.searchsorted(range(len(self.heights_m))))

    def outside_at(self, places: Places, storeys: Ints) -> Floats:
        """0 where people can be, rising to 1 at `_MARGIN_M` from there."""
        outside = np.zeros(len(places))
        for number, floor in self._floors.items():
            here = storeys == number
            outside[here] = floor.outside_at(places[here])
        return outside

    def blocks(self, starts: Places, ends: Places, storeys: Ints) -> Mask:
        """Which straight moves cross a wall."""
        blocked = np.zeros(len(ends), dtype=bool)
        for number, floor in self._floors.items():
            here = storeys == number
            moves_m = (places[here].view(float).reshape(-1, 2) for places in (starts, ends))
            blocked[here] = floor.barriers.blocks(*moves_m)
        return blocked

    def _key(self, places: Places, storeys: Ints) -> Ints:
        steps = np.rint((places - self._origin) / self.step_m)
        columns, rows = steps.real.astype(np.int64), steps.imag.astype(np.int64)
        return (storeys * _KEY_BASE + columns) * _KEY_BASE + rows


class _Floor:
    """A storey's walls, and a picture of the distance from its area."""

    def __init__(self, storey: Storey) -> None:
        self.barriers = Barriers.of(storey)
        low_m, high_m = np.reshape(storey.area.envelope.buffer(_MARGIN_M).bounds, (2, 2))
        self._pixel_m = max(_PIXEL_M, np.sqrt(np.prod(high_m - low_m) / _MOST_PIXELS))
        self._corner = complex(*low_m)
        x_m, y_m = map(np.arange, low_m, high_m + self._pixel_m, [self._pixel_m] * 2)
        shapely.prepare(storey.area)
        inside = shapely.intersects_xy(storey.area, x_m[:, None], y_m)
        self._outside = np.minimum(distance_transform_edt(~inside, self._pixel_m) / _MARGIN_M, 1)

    def outside_at(self, places: Places) -> Floats:
        pixels = np.rint((places - self._corner) / self._pixel_m)
        indices = pixels.real.astype(np.int64), pixels.imag.astype(np.int64)
        return self._outside.take(np.ravel_multi_index(indices, self._outside.shape, mode="clip"))
