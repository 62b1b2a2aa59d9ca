"""The chance of hearing a signal, which is what makes an unheard AP informative.

As in the simulator's receiver, a signal x dB above the sensitivity is missed with chance
exp(-x / width), and one below it always. Over a Gaussian level, that has a closed form.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_ndtr

Floats = NDArray[np.float64]

_SHARPEST_DB = 0.05
_WIDEST_DB = 100.0
_SENSITIVITY_PRIOR_SD_DB = 10.0
_FARTHEST_BELOW_WEAKEST_DB = 40.0
_MOST_LINKS = 4000


@dataclass(frozen=True)
class Detection:
    sensitivity_dbm: float
    width_db: float
    prior_dbm: float
    """Where no miss pins the sensitivity down, it stays at this."""

    @classmethod
    def before_fitting(cls, sensitivity_dbm: float) -> Self:
        return cls(sensitivity_dbm, _SHARPEST_DB, sensitivity_dbm)

    def log_miss(self, mean_dbm: Floats, sd_db: Floats) -> Floats:
        """The log chance of missing a Gaussian level."""
        return np.minimum(np.logaddexp(*self._log_parts(mean_dbm, sd_db)), -1e-12)

    def miss_slopes(self, mean_dbm: Floats, sd_db: Floats) -> tuple[Floats, Floats]:
        """The first derivative of `log_miss` by the mean, and minus the second."""
        log_below, log_above = self._log_parts(mean_dbm, sd_db)
        log_miss = np.logaddexp(log_below, log_above)
        slope = -np.exp(log_above - log_miss) / self.width_db
        margin = (mean_dbm - self.sensitivity_dbm) / sd_db
        density = np.exp(-0.5 * margin**2 - log_miss) / (sd_db * math.sqrt(2 * math.pi))
        return slope, slope**2 + (slope + density) / self.width_db

    def mean_if_heard_dbm(self, mean_dbm: Floats, sd_db: Floats) -> Floats:
        """What the readings of a Gaussian level average: weak ones go unreported."""
        odds_of_miss = 1 / np.expm1(np.minimum(-self.log_miss(mean_dbm, sd_db), 700))
        lift_db = -(sd_db**2) * self.miss_slopes(mean_dbm, sd_db)[0] * odds_of_miss
        return np.maximum(mean_dbm + lift_db, self.sensitivity_dbm)

    def _log_parts(self, mean_dbm: Floats, sd_db: Floats) -> tuple[Floats, Floats]:
        """The log chances of being below the sensitivity, and of being above it yet missed."""
        margin, ratio = (mean_dbm - self.sensitivity_dbm) / sd_db, sd_db / self.width_db
        return log_ndtr(-margin), ratio * (ratio / 2 - margin) + log_ndtr(margin - ratio)

    def refitted(
        self, mean_dbm: Floats, sd_db: Floats, hits: Floats, misses: Floats, weakest_dbm: float
    ) -> Self:
        """The likeliest curve for Gaussian levels, each heard and missed so many times."""
        if not misses.any():
            sensitivity_dbm = min(self.prior_dbm, weakest_dbm)
            return replace(self, sensitivity_dbm=sensitivity_dbm, width_db=_SHARPEST_DB)
        step = math.ceil(len(hits) / _MOST_LINKS)
        mean_dbm, sd_db, hits, misses = (each[::step] for each in (mean_dbm, sd_db, hits, misses))
        lowest_dbm = weakest_dbm - _FARTHEST_BELOW_WEAKEST_DB
        prior_dbm = max(self.prior_dbm, lowest_dbm)

        def curve(trial: Floats) -> Self:
            return replace(self, sensitivity_dbm=float(trial[0]), width_db=math.exp(trial[1]))

        def cost(trial: Floats) -> float:
            log_miss = curve(trial).log_miss(mean_dbm, sd_db)
            log_likelihood = hits @ np.log(-np.expm1(log_miss)) + misses @ log_miss
            return 0.5 * ((trial[0] - prior_dbm) / _SENSITIVITY_PRIOR_SD_DB) ** 2 - log_likelihood

        start = [min(self.sensitivity_dbm, weakest_dbm), math.log(max(self.width_db, 0.5))]
        bounds = [(lowest_dbm, weakest_dbm), (math.log(_SHARPEST_DB), math.log(_WIDEST_DB))]
        return curve(minimize(cost, start, bounds=bounds, options={"ftol": 1e-6}).x)
