"""Gaussian-process regression (kriging) with an exponential kernel.

Equation numbers are those of Rasmussen and Williams, Gaussian Processes for Machine Learning.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from localization.base import Floats

Patch = tuple[Floats, Floats, Floats]
"""Some neighbouring RPs: their positions, their values, and how many scans each value averages."""

_LOCAL_SHARE = 0.55
"""How much of a prediction's variance is judged from the values around it."""
_SPREAD_TO_VARIANCE = 0.4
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
        # The cap keeps products clear of subnormal numbers, which are very slow.
        return np.exp(-cdist(self.scaled(first), self.scaled(second)).clip(max=15))

    def noise(self, counts: Floats) -> Floats:
        return self.nugget + self.scan_noise / counts


def fit_covariance(patches: list[Patch], spacing_m: float) -> Covariance:
    """The most probable covariance (eq. 5.8), under a weak prior that settles tiny surveys."""
    usual = np.log([4 * spacing_m, 4, 0.1, 0.1])
    n = sum(len(values) for _, values, _ in patches)
    if not n:
        return Covariance(*np.exp(usual))

    def variance_and_log_det(trial: Covariance) -> tuple[float, float]:
        squares = log_det = 0.0
        for points, values, counts in patches:
            root = _cholesky(trial.correlation(points, points), trial.noise(counts))
            white = lapack.dtrtrs(root, values, lower=True)[0]
            squares += white @ white
            log_det += 2 * np.log(root.diagonal()).sum()
        return squares / n + 1e-6, log_det

    def cost(logs: Floats) -> float:
        variance, log_det = variance_and_log_det(Covariance(*np.exp(logs)))
        return np.log(variance) + (log_det + 0.5 * ((logs - usual) ** 2).sum()) / n

    bounds = np.column_stack([usual - 5, usual + 5])
    bounds[0, 0] = np.log(_SHORTEST_LENGTH_M)
    search = minimize(cost, usual, method="L-BFGS-B", bounds=bounds, options={"gtol": 1e-3})
    best = Covariance(*np.exp(search.x))
    return replace(best, variance=variance_and_log_det(best)[0])


class Kriging:
    """Zero-mean fields, given noisy (RPs, fields) values.

    Predictions are (fields, points), from the (RPs, points) correlation of the RPs with the points.
    """

    def __init__(self, correlation: Floats, noise: Floats, values: Floats) -> None:
        whiten = lapack.dtrtri(_cholesky(correlation, noise), lower=True)[0]
        self._inverse = whiten.T @ whiten
        self._values = values.T

    def mean(self, correlation: Floats) -> Floats:
        """Eq. 2.25."""
        return self._values @ self._inverse @ correlation

    def variance(self, correlation: Floats, prior_variance: float) -> Floats:
        """Eq. 2.26, blended with the spread of the values that each prediction rests on.

        The spread (Yamamoto's interpolation variance) is small within a room and large across a
        wall, which eq. 2.26 cannot know.
        """
        weights = self._inverse @ correlation
        expected = prior_variance * (1 - np.einsum("ij,ij->j", weights, correlation))
        mean = self._values @ weights
        weights = np.maximum(weights, 0, out=weights)
        total = weights.sum(axis=0)
        spread = self._values**2 @ weights - 2 * mean * (self._values @ weights) + mean**2 * total
        local = _SPREAD_TO_VARIANCE * spread + prior_variance * np.maximum(1 - total, 0)
        return (1 - _LOCAL_SHARE) * expected + _LOCAL_SHARE * local

    def left_out_errors(self) -> Floats:
        """(fields, RPs): each value minus what the other RPs predict for it (eq. 5.12)."""
        return self._values @ self._inverse / self._inverse.diagonal()


def _cholesky(correlation: Floats, noise: Floats) -> Floats:
    return lapack.dpotrf(correlation + np.diag(noise), lower=True, overwrite_a=True)[0]
