"""How a field varies from place to place: an exponential kernel, fitted to the survey."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import minimize

from localization.arrays import Floats, Ints
from localization.auto.kriging import FARTHEST, UNSEEN
from localization.auto.series import kernel

Patch = tuple[Floats, Floats, Floats]
"""Some neighbouring RPs: their positions, their values, and how many scans each value averages."""

_FAR_M = 1e9
"""Padding points are this far from all others, and so uncorrelated with them."""
_SHORTEST_LENGTH_M = 1.5
"""Anything finer is left to the nugget, from which a survey could not tell it."""


@dataclass(frozen=True)
class Covariance:
    """How a field varies. `nugget` and `scan_noise` are variances, as shares of `variance`."""

    length_m: float
    height_stretch: float
    """A metre upwards decorrelates like this many metres along a floor."""
    nugget: float
    """Variation finer than the RP spacing, which averaging scans does not reduce."""
    scan_noise: float
    variance: float = 1.0

    def scaled(self, points: Floats) -> Floats:
        """In units in which the correlation is exp(-distance)."""
        return points * [1, 1, self.height_stretch] / self.length_m

    def noise(self, counts: Floats | Ints) -> Floats:
        """The noise variance of a mean of so many scans."""
        return np.where(counts, self.nugget + self.scan_noise / np.maximum(counts, 1), UNSEEN)


def fit_covariance(patches: list[Patch], spacing_m: float) -> Covariance:
    """The most probable covariance (Rasmussen and Williams, eq. 5.8), under a weak prior."""
    # The prior is log-normal with an SD of 1 about these values of `Covariance`'s fields.
    prior = np.log([4 * spacing_m, 4, 0.1, 0.1])
    if not patches:
        return Covariance(*np.exp(prior))
    stacked = _PaddedPatches(patches)
    solve = cache(stacked.variance_and_log_det)

    def cost(logs: Floats) -> float:
        trial = Covariance(*np.exp(logs))
        variance, log_det = solve(replace(trial, height_stretch=0) if stacked.is_flat else trial)
        return np.log(variance) + (log_det + 0.5 * ((logs - prior) ** 2).sum()) / stacked.n_values

    bounds = np.column_stack([prior - 5, prior + 5])
    bounds[0, 0] = np.log(_SHORTEST_LENGTH_M)
    search = minimize(cost, prior, method="L-BFGS-B", bounds=bounds, options={"gtol": 1e-3})
    best = Covariance(*np.exp(search.x))
    return replace(best, variance=stacked.variance_and_log_det(best)[0])


class _PaddedPatches:
    """Patches padded to one size with RPs that are unrelated to all others, to solve at once."""

    def __init__(self, patches: list[Patch]) -> None:
        size = max(len(values) for _, values, _ in patches)
        real = np.arange(size) < np.array([[len(values)] for _, values, _ in patches])
        self.n_values = int(real.sum())
        points = np.zeros((*real.shape, 3))
        points[..., 0] = _FAR_M * np.arange(1, size + 1)
        values, counts = np.zeros(real.shape), np.ones(real.shape)
        padded = points, values, counts
        for whole, parts in zip(padded, zip(*patches, strict=True), strict=True):
            whole[real] = np.concatenate(parts)
        # Patches go on the last axis, so that the kernel works on several in one instruction.
        self._values, self._real, self._counts = values.T.copy(), real.T.copy(), counts.T.copy()
        rows, columns = np.tril_indices(size, -1)
        x_m, y_m, z_m = points.T
        across_m2 = (x_m[rows] - x_m[columns]) ** 2 + (y_m[rows] - y_m[columns]) ** 2
        up_m2 = (z_m[rows] - z_m[columns]) ** 2
        self.is_flat = not up_m2.any()
        # A finite-difference gradient varies one parameter at a time, so most work repeats.
        apart_m = lru_cache(2)(lambda stretch: np.sqrt(across_m2 + stretch**2 * up_m2, order="C"))
        self._correlations = lru_cache(2)(lambda m, stretch: _correlation(apart_m(stretch) / m))

    def variance_and_log_det(self, trial: Covariance) -> tuple[float, float]:
        """The likeliest variance, and the log determinant of the correlations plus the noise."""
        correlations = self._correlations(trial.length_m, trial.height_stretch)
        diagonal = 1 + self._real * trial.noise(self._counts)
        whitened = self._values.copy()
        _cholesky(correlations.copy(), diagonal, whitened)
        return (whitened**2).sum() / self.n_values + 1e-6, -2 * np.log(diagonal).sum()


@kernel(cache=True)
def _cholesky(lower: Floats, diagonal: Floats, values: Floats) -> None:
    """Factor K = L Lᵀ in place for each patch (column), several times faster than LAPACK.

    `lower` is K below its diagonal, row by row. `diagonal` becomes 1 / that of L, and `values`
    becomes L⁻¹ values.
    """
    patches = lower.shape[1]
    total = np.empty(patches)
    for i in range(len(diagonal)):
        row = lower[i * (i - 1) // 2 :]
        for j in range(i):
            above = lower[j * (j - 1) // 2 :]
            for p in range(patches):
                total[p] = row[j, p]
            for k in range(0, j - 1, 2):
                for p in range(patches):
                    total[p] -= row[k, p] * above[k, p] + row[k + 1, p] * above[k + 1, p]
            for p in range(patches * (j % 2)):
                total[p] -= row[j - 1, p] * above[j - 1, p]
            for p in range(patches):
                row[j, p] = total[p] * diagonal[j, p]
            for p in range(patches):
                diagonal[i, p] -= row[j, p] ** 2
                values[i, p] -= row[j, p] * values[j, p]
        for p in range(patches):
            diagonal[i, p] = 1 / np.sqrt(diagonal[i, p])
            values[i, p] *= diagonal[i, p]


def _correlation(lengths_apart: Floats) -> Floats:
    exponents = np.minimum(lengths_apart, FARTHEST)
    return np.exp(np.negative(exponents, out=exponents), out=exponents)
