"""How a field varies from place to place: an exponential kernel, fitted to the survey."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from localization.arrays import Floats

Patch = tuple[Floats, Floats, Floats]
"""Some neighbouring RPs: their positions, their values, and how many scans each value averages."""

_FAR_M = 1e9
_SHORTEST_LENGTH_M = 1.5
"""Anything finer is left to the nugget, from which a survey could not tell it."""


@dataclass(frozen=True)
class Covariance:
    """How a field varies. `nugget` and `scan_noise` are variances, as shares of `variance`."""

    length_m: float
    height_stretch: float
    """A metre upwards decorrelates like this many metres along a floor."""
    nugget: float
    """What an RP has of its own, however many scans are averaged there."""
    scan_noise: float
    variance: float = 1.0

    def scaled(self, points: Floats) -> Floats:
        return points * [1, 1, self.height_stretch] / self.length_m

    def correlation(self, first: Floats, second: Floats) -> Floats:
        return _correlation(cdist(self.scaled(first), self.scaled(second)))

    def noise(self, counts: Floats) -> Floats:
        """Of a value that averages so many scans; infinite for none."""
        with np.errstate(divide="ignore"):
            return self.nugget + self.scan_noise / counts


def fit_covariance(patches: list[Patch], spacing_m: float) -> Covariance:
    """The most probable covariance (Rasmussen and Williams, eq. 5.8), under a weak prior."""
    usual = np.log([4 * spacing_m, 4, 0.1, 0.1])
    if not patches:
        return Covariance(*np.exp(usual))
    stack = _Stack(patches)

    def cost(logs: Floats) -> float:
        variance, log_det = stack.variance_and_log_det(Covariance(*np.exp(logs)))
        return np.log(variance) + (log_det + 0.5 * ((logs - usual) ** 2).sum()) / stack.n_values

    bounds = np.column_stack([usual - 5, usual + 5])
    bounds[0, 0] = np.log(_SHORTEST_LENGTH_M)
    search = minimize(cost, usual, method="L-BFGS-B", bounds=bounds, options={"gtol": 1e-3})
    best = Covariance(*np.exp(search.x))
    return replace(best, variance=stack.variance_and_log_det(best)[0])


class _Stack:
    """Patches padded to one size with RPs that are unrelated to all others, to solve at once."""

    def __init__(self, patches: list[Patch]) -> None:
        size = max(len(values) for _, values, _ in patches)
        self._real = np.arange(size) < np.array([[len(values)] for _, values, _ in patches])
        self.n_values = int(self._real.sum())
        points = np.zeros((*self._real.shape, 3))
        points[..., 0] = _FAR_M * np.arange(1, size + 1)
        values, self._counts = np.zeros(self._real.shape), np.ones(self._real.shape)
        padded = points, values, self._counts
        for whole, parts in zip(padded, zip(*patches, strict=True), strict=True):
            whole[self._real] = np.concatenate(parts)
        squares_m2 = (points[:, :, None] - points[:, None]) ** 2
        across_m2, up_m2 = squares_m2[..., :2].sum(axis=-1), squares_m2[..., 2].copy()
        self._is_level = not up_m2.any()
        # A search varies one setting at a time, and mostly not the length or the stretch.
        self._correlations = lru_cache(maxsize=2)(partial(_bordered, across_m2, up_m2, values))

    def variance_and_log_det(self, trial: Covariance) -> tuple[float, float]:
        """The likeliest variance, and the log determinant of the correlations plus the noise."""
        stretch = 0.0 if self._is_level else trial.height_stretch
        bordered = self._correlations(trial.length_m, stretch)
        diagonal = np.einsum("pii->pi", bordered)[:, :-1]
        diagonal[:] = 1 + self._real * trial.noise(self._counts)
        root = np.linalg.cholesky(bordered)
        log_det = 2 * np.log(np.einsum("pii->pi", root)[:, :-1]).sum()
        return (root[:, -1, :-1] ** 2).sum() / self.n_values + 1e-6, log_det


def _bordered(
    across_m2: Floats, up_m2: Floats, values: Floats, length_m: float, stretch: float
) -> Floats:
    """Correlations with the values as one more row, which the Cholesky factor then has whitened."""
    bordered = np.full(np.add(up_m2.shape, (0, 1, 1)), _FAR_M**2)
    bordered[:, :-1, :-1] = _correlation(np.sqrt(across_m2 + stretch**2 * up_m2) / length_m)
    bordered[:, -1, :-1] = values
    return bordered


def _correlation(lengths_apart: Floats) -> Floats:
    # The cap keeps products clear of subnormal numbers, which are very slow.
    return np.exp(-np.minimum(lengths_apart, 15))
