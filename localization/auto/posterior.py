"""Where one scan may have been taken, and the fix and radius that follow."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numba
import numpy as np

from localization.arrays import Floats
from localization.auto.grid import BLOCK_CELLS, CellGrid
from localization.auto.likelihood import log_likelihoods
from localization.auto.signal_map import SignalMap

_NEGLIGIBLE_LOG_ODDS = 10.0
_WEISZFELD_STEPS = 12
_BISECTION_STEPS = 16


@dataclass(frozen=True)
class Posterior:
    """The cells that are not negligible, (cells, 3), and their relative odds."""

    points: Floats
    odds: Floats
    step_m: float

    @property
    def probabilities(self) -> Floats:
        return self.odds / self.odds.sum()

    def median(self) -> Floats:
        """The point with the least expected distance from the truth."""
        return _geometric_median(self.points, self.odds, self.step_m**2 / 2)

    def radius_m(self, centre: Floats, coverage: float) -> float:
        """Of the ball about `centre` that holds this share of the probability."""
        return _radius_m(self.points, self.odds, centre, coverage, self.step_m)


def find_posteriors(signal_map: SignalMap, grid: CellGrid, rss: Floats) -> Iterator[Posterior]:
    """One for each scan. A scan that hears nothing leaves the prior."""
    for scans, blocks, logs in log_likelihoods(signal_map, rss):
        logs += grid.log_prior[blocks]
        scans = scans - scans[0]
        firsts = np.searchsorted(scans, np.arange(scans[-1] + 1))
        logs -= np.maximum.reduceat(logs.max(axis=1), firsts)[scans, None]
        kept = np.flatnonzero(logs > -_NEGLIGIBLE_LOG_ODDS)
        pair, cell = np.divmod(kept, BLOCK_CELLS)
        points = grid.points.reshape(-1, 3).take(blocks[pair] * BLOCK_CELLS + cell, axis=0)
        odds = np.exp(logs.take(kept)).astype(float)
        for start, end in itertools.pairwise([*np.searchsorted(pair, firsts).tolist(), len(pair)]):
            yield Posterior(points[start:end], odds[start:end], grid.step_m)


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _geometric_median(points: Floats, weights: Floats, blur_m2: float) -> Floats:
    """Weiszfeld's iteration from the mean. `blur_m2` keeps it from sticking to a cell's centre."""
    # Offsets from one cell, by axis and in single precision, vectorise well.
    n, blur = len(weights), np.float32(blur_m2)
    rows = np.empty((4, n), np.float32)
    for i in range(n):
        rows[3, i] = weights[i]
        for axis in range(3):
            rows[axis, i] = points[i, axis] - points[0, axis]
    x = y = z = np.float32(0)
    for step in range(_WEISZFELD_STEPS):
        total = sum_x = sum_y = sum_z = np.float32(0)
        for i in range(n):
            dx, dy, dz = rows[0, i] - x, rows[1, i] - y, rows[2, i] - z
            weight = (
                rows[3, i] / np.sqrt(dx * dx + dy * dy + dz * dz + blur) if step else rows[3, i]
            )
            total += weight
            sum_x, sum_y, sum_z = sum_x + weight * dx, sum_y + weight * dy, sum_z + weight * dz
        x, y, z = x + sum_x / total, y + sum_y / total, z + sum_z / total
    return points[0] + np.array([x, y, z])


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _radius_m(
    points: Floats, odds: Floats, centre: Floats, coverage: float, step_m: float
) -> float:
    """By bisection, which needs no sort. A cell on the ball's edge counts in part."""
    steps = np.empty(len(odds))  # from the centre
    for i in range(len(odds)):
        dx, dy, dz = points[i, 0] - centre[0], points[i, 1] - centre[1], points[i, 2] - centre[2]
        # A point in a square lies step² / 6 from its middle, in the mean square.
        steps[i] = np.sqrt((dx * dx + dy * dy + dz * dz) / step_m**2 + 1 / 6)
    low, high, wanted = 0.1, steps.max() + 0.5, coverage * odds.sum()
    for _ in range(_BISECTION_STEPS):
        middle, held = np.sqrt(low * high), 0.0
        for i in range(len(odds)):
            held += odds[i] * min(max(middle - steps[i] + 0.5, 0.0), 1.0)
        low, high = (middle, high) if held < wanted else (low, middle)
    return high * step_m
