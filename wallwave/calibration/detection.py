"""The chance of hearing an AP at a position, which is the likelihood of an unheard link.

It is a probit curve in the RSS, with a ceiling just under 1: real phones miss even a strong AP now
and then. Averaged over a Gaussian RSS it is again a probit curve.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr
from scipy.stats import exponnorm

from simulator.arrays import Floats

_WIDTH_RANGE_DB = (0.1, 30.0)
_DROPOUT_RANGE = (1e-4, 0.6)
_THRESHOLD_PRIOR_SD_DB = 15.0
_FARTHEST_BELOW_WEAKEST_DB = 40.0
"""Bounds the threshold's prior, as a scenario may give a sensitivity of -1,000 dBm."""
_MOST_LINKS = 4000
"""An even sample of this many is enough for three parameters."""


@dataclass(frozen=True)
class Detection:
    prior_dbm: float
    """The threshold's prior mean, which holds if every link is heard."""
    threshold_dbm: float
    width_db: float = _WIDTH_RANGE_DB[0]
    dropout: float = _DROPOUT_RANGE[0]

    def log_miss(self, mean_dbm: Floats, sd_db: Floats) -> Floats:
        """The log chance of missing a Gaussian RSS."""
        too_weak = log_ndtr(-self._margin(mean_dbm, sd_db)[0])
        log_miss = np.logaddexp(math.log(self.dropout), math.log1p(-self.dropout) + too_weak)
        return np.minimum(log_miss, -1e-12)

    def miss_slopes(self, mean_dbm: Floats, sd_db: Floats) -> tuple[Floats, Floats]:
        """The first derivative of `log_miss` by the mean, and minus the second."""
        margin, scale_db = self._margin(mean_dbm, sd_db)
        hazard = np.exp(_log_density(margin) - self.log_miss(mean_dbm, sd_db))
        slope = -(1 - self.dropout) * hazard / scale_db
        return slope, slope * (slope + margin / scale_db)

    def mean_if_heard_dbm(self, mean_dbm: Floats, sd_db: Floats) -> Floats:
        """What the readings of a Gaussian RSS average, as the weak ones go unreported."""
        margin, scale_db = self._margin(mean_dbm, sd_db)
        return mean_dbm + sd_db**2 / scale_db * np.exp(_log_density(margin) - log_ndtr(margin))

    def refitted(self, heard_dbm: Floats, missed_dbm: Floats, missed_sd_db: Floats) -> "Detection":
        """The likeliest curve, given the RSS heard and Gaussian predictions of those missed."""
        weakest_dbm = float(heard_dbm.min())
        if not len(missed_dbm):
            return Detection(self.prior_dbm, min(self.prior_dbm, weakest_dbm))
        prior_dbm = max(self.prior_dbm, weakest_dbm - _FARTHEST_BELOW_WEAKEST_DB)
        step = math.ceil((len(heard_dbm) + len(missed_dbm)) / _MOST_LINKS)
        heard_dbm, missed = np.sort(heard_dbm)[::step], (missed_dbm[::step], missed_sd_db[::step])

        def curve(trial: Floats) -> "Detection":
            return Detection(self.prior_dbm, float(trial[0]), *np.exp(trial[1:]).tolist())

        def cost(trial: Floats) -> float:
            detection = curve(trial)
            heard = log_ndtr((heard_dbm - detection.threshold_dbm) / detection.width_db)
            heard += math.log1p(-detection.dropout)
            prior_z = (trial[0] - prior_dbm) / _THRESHOLD_PRIOR_SD_DB
            return prior_z**2 / 2 - heard.sum() - detection.log_miss(*missed).sum()

        # At the ends of their ranges the cost is nearly flat, so the search starts inside them.
        start = [self.threshold_dbm, *np.log([max(self.width_db, 1), max(self.dropout, 0.01)])]
        bounds = [(prior_dbm - 100, 0), np.log(_WIDTH_RANGE_DB), np.log(_DROPOUT_RANGE)]
        return curve(minimize(cost, start, bounds=bounds, options={"ftol": 1e-6}).x)

    def _margin(self, mean_dbm: Floats, sd_db: Floats) -> tuple[Floats, Floats]:
        scale_db = np.hypot(sd_db, self.width_db)
        return (mean_dbm - self.threshold_dbm) / scale_db, scale_db


def receiver_curve(
    mean_dbm: Floats, sd_db: Floats, heard_share: Floats, weakest_dbm: float, at_random: bool
) -> tuple[float, float, float]:
    """The likeliest `sensitivity_dbm`, `detection_width_db` and, if `at_random`, `miss_share`.

    The links have a Gaussian signal, and were heard in a share of their scans. The receiver's
    threshold is the sensitivity plus an exponential variate, so the chance of hearing is the
    distribution function of an exponentially modified Gaussian.
    """
    step = math.ceil(len(mean_dbm) / (5 * _MOST_LINKS))
    mean_dbm, sd_db, heard_share = mean_dbm[::step], sd_db[::step], heard_share[::step]

    def cost(curve: Floats) -> float:
        sensitivity_dbm, width_db, percent = curve
        above = exponnorm.cdf(mean_dbm, width_db / sd_db, sensitivity_dbm, sd_db)
        chance = ((1 - percent / 100) * above).clip(1e-6, 1 - 1e-6)
        return -float(heard_share @ np.log(chance) + (1 - heard_share) @ np.log1p(-chance))

    bounds = [(weakest_dbm, 0), (0.2, 100), (0, 90 * at_random)]
    best = minimize(cost, [weakest_dbm, 5, 5 * at_random], bounds=bounds).x.tolist()
    return best[0], best[1], best[2] / 100


def _log_density(standard: Floats) -> Floats:
    return -(standard**2 + math.log(2 * math.pi)) / 2
