"""Where one scan may have been taken, and the fix and radius that follow."""

from typing import NamedTuple

import numpy as np

from localization.arrays import Floats, Ints, Singles
from localization.auto.grid import TILE_CELLS
from localization.auto.likelihood import log_likelihoods
from localization.auto.series import kernel, quick_exp
from localization.auto.signal_map import SignalMap

_NEGLIGIBLE_LOG_ODDS = 10.0
_DEPTH = 8.0
"""Tiles whose probes are this far below the best hold about a thousandth of the probability."""
_WEISZFELD_STEPS = 12
_BISECTION_STEPS = 16


class Posterior(NamedTuple):
    """The cells that are not negligible, (cells, 3), and their relative odds."""

    points: Floats
    odds: Floats
    step_m: float

    @property
    def probabilities(self) -> Floats:
        return self.odds / self.odds.sum()

    def median(self) -> Floats:
        """The point with the least expected distance from the truth."""
        return self.points[0] + _geometric_median(self._about(self.points[0]), self.step_m)

    def radius_m(self, centre: Floats, coverage: float) -> float:
        """Of the ball about `centre` that holds this share of the probability."""
        return _radius_m(self._about(centre), np.zeros(3, np.float32), coverage, self.step_m)

    def _about(self, origin: Floats) -> Singles:
        """As the kernels take it: rows of x, y, z and odds. Small offsets keep their precision."""
        return np.array([*(self.points - origin).T, self.odds], np.float32)


def find_posterior(signal_map: SignalMap, scan: Floats) -> Posterior:
    """Of one (APs,) scan. If it hears nothing, that is the prior."""
    grid = signal_map.grid
    _, tiles, logs = next(log_likelihoods(signal_map, scan[None], _DEPTH))
    logs += grid.log_prior.reshape(-1, TILE_CELLS)[tiles]
    kept = (logs := logs - logs.max()) > -_NEGLIGIBLE_LOG_ODDS
    points = grid.points.reshape(-1, TILE_CELLS, 3)[tiles][kept]
    return Posterior(points, np.exp(logs[kept], dtype=float), grid.step_m)


def locate(signal_map: SignalMap, rss: Floats, coverage: float = 0.9) -> tuple[Floats, Floats]:
    """The `median` and `radius_m` of each scan's posterior: (scans, 3) and (scans,)."""
    grid, fixes, radii_m = signal_map.grid, np.empty((len(rss), 3)), np.empty(len(rss))
    points = grid.points.reshape(-1, TILE_CELLS, 3)
    for scans, tiles, logs in log_likelihoods(signal_map, rss, _DEPTH):
        logs += grid.log_prior.reshape(-1, TILE_CELLS)[tiles]
        np.maximum(logs, np.finfo(np.float32).min, out=logs)  # Fast maths assumes no infinity.
        _locate(scans, tiles, logs, points, grid.step_m, coverage, fixes, radii_m)
    return fixes, radii_m


@kernel(cache=True)
def _locate(
    scans: Ints,
    tiles: Ints,
    logs: Singles,
    points: Floats,
    step_m: float,
    coverage: float,
    fixes: Floats,
    radii_m: Floats,
) -> None:
    for scan in range(scans[0], scans[-1] + 1):
        first, end = np.searchsorted(scans, scan), np.searchsorted(scans, scan + 1)
        own = logs[first:end].ravel()
        peak = own.argmax()
        best, origin = own[peak], points[tiles[first + peak // TILE_CELLS], peak % TILE_CELLS]
        kept = np.flatnonzero(own > best - _NEGLIGIBLE_LOG_ODDS)
        cells = np.empty((4, len(kept)), np.float32)
        for i, cell in enumerate(kept):
            tile, cells[3, i] = tiles[first + cell // TILE_CELLS], own[cell] - best
            for axis in range(3):
                cells[axis, i] = points[tile, cell % TILE_CELLS, axis] - origin[axis]
        for i in range(len(kept)):
            cells[3, i] = quick_exp(cells[3, i])
        median = _geometric_median(cells, step_m)
        radii_m[scan] = _radius_m(cells, median, coverage, step_m)
        for axis in range(3):
            fixes[scan, axis] = origin[axis] + median[axis]


@kernel(cache=True)
def _geometric_median(cells: Singles, step_m: float) -> Singles:
    """Weiszfeld's iteration from the mean. A blur keeps it from sticking to a cell's centre."""
    blur_m2 = np.float32(step_m**2 / 2)
    x = y = z = np.float32(0)
    for step in range(_WEISZFELD_STEPS):
        total = sum_x = sum_y = sum_z = np.float32(0)
        for i in range(cells.shape[1]):
            dx, dy, dz, odds = cells[0, i] - x, cells[1, i] - y, cells[2, i] - z, cells[3, i]
            weight = odds / np.sqrt(dx * dx + dy * dy + dz * dz + blur_m2) if step else odds
            total += weight
            sum_x, sum_y, sum_z = sum_x + weight * dx, sum_y + weight * dy, sum_z + weight * dz
        x, y, z = x + sum_x / total, y + sum_y / total, z + sum_z / total
    return np.array([x, y, z])


@kernel(cache=True)
def _radius_m(cells: Singles, centre: Singles, coverage: float, step_m: float) -> float:
    """By bisection, which needs no sort. A cell on the ball's edge counts in part."""
    zero, one, per_m2 = np.float32(0), np.float32(1), np.float32(step_m**-2)
    steps, odds = np.empty(cells.shape[1], np.float32), cells[3]  # from the centre
    for i in range(len(odds)):
        dx, dy, dz = cells[0, i] - centre[0], cells[1, i] - centre[1], cells[2, i] - centre[2]
        # A point in a square lies step² / 6 from its middle, in the mean square.
        steps[i] = np.sqrt((dx * dx + dy * dy + dz * dz) * per_m2 + np.float32(1 / 6))
    low, high, wanted = 0.1, steps.max() + 0.5, coverage * odds.sum()
    for _ in range(_BISECTION_STEPS):
        middle, held = np.sqrt(low * high), zero
        edge = np.float32(middle + 0.5)
        for i in range(len(odds)):
            held += odds[i] * min(max(edge - steps[i], zero), one)
        low, high = (middle, high) if held < wanted else (low, middle)
    return high * step_m
