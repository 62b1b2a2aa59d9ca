"""Where one scan may have been taken, and the fix and radius that follow."""

from dataclasses import dataclass

import numba
import numpy as np

from localization.auto.grid import Grid
from localization.auto.signal_map import SignalMap
from localization.base import Floats

_NEGLIGIBLE_LOG_ODDS = 10.0
_WEISZFELD_STEPS = 12


@dataclass(frozen=True)
class Posterior:
    """The cells that are not negligible, (cells, 3), and their probabilities."""

    points: Floats
    probabilities: Floats
    step_m: float

    def median(self) -> Floats:
        """The point with the least expected distance from the truth."""
        return _geometric_median(self.points, self.probabilities, self.step_m**2 / 2)

    def radius_m(self, centre: Floats, coverage: float) -> float:
        """Of the ball about `centre` that holds this share of the probability."""
        # A point in a square lies step^2 / 6 from its middle, in the mean square.
        squares_m2 = ((self.points - centre) ** 2).sum(axis=1) + self.step_m**2 / 6
        order = squares_m2.argsort()
        held = self.probabilities[order].cumsum()
        return float(np.sqrt(np.interp(coverage, held, squares_m2[order])))


def find_posterior(signal_map: SignalMap, grid: Grid, scan_dbm: Floats) -> Posterior:
    """A scan that hears nothing leaves the prior."""
    aps = np.flatnonzero(np.isfinite(scan_dbm))
    blocks, logs = np.arange(len(grid.points)), grid.log_prior
    if len(aps):
        blocks, log_likelihood = signal_map.log_likelihood(aps, scan_dbm[aps])
        logs = logs[blocks] + log_likelihood
    block, cell = np.nonzero(logs > logs.max() - _NEGLIGIBLE_LOG_ODDS)
    odds = np.exp(logs[block, cell] - logs.max())
    return Posterior(grid.points[blocks[block], cell], odds / odds.sum(), grid.step_m)


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _geometric_median(points: Floats, weights: Floats, blur_m2: float) -> Floats:
    """Weiszfeld's iteration from the mean. The blur keeps it from sticking to a cell's middle."""
    median = np.empty(3)
    x = y = z = 0.0
    for step in range(_WEISZFELD_STEPS):
        total = sum_x = sum_y = sum_z = 0.0
        for i in range(len(weights)):
            dx, dy, dz = points[i, 0] - x, points[i, 1] - y, points[i, 2] - z
            pull = weights[i] / (np.sqrt(dx * dx + dy * dy + dz * dz + blur_m2) if step else 1.0)
            total += pull
            sum_x, sum_y, sum_z = sum_x + pull * dx, sum_y + pull * dy, sum_z + pull * dz
        x, y, z = x + sum_x / total, y + sum_y / total, z + sum_z / total
    median[0], median[1], median[2] = x, y, z
    return median
