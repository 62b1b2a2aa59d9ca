"""The trend of an AP's signal: a log-distance law about the site that fits its readings best."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from localization.arrays import Floats, Ints, Singles
from localization.auto.series import kernel, quick_log

_PRIOR_SLOPES = (2.5, 1.0)
"""The path-loss exponent, and the loss to other floors in dB per metre of height."""
_SCATTER_DB = 6.0
"""The usual SD of readings about the trend, which sets the ridge penalty."""
_SITE_SD_M = 10.0
"""How far an AP tends to be from the place where it was strongest."""
_OVERHEAD_M = 2.5
"""The AP's height above the phone, which keeps the logarithm finite."""
_SEARCH_M = (12.0, 4.0, 1.3)
"""Half-widths of the successive grids of trial sites."""
_TRIAL_SITES = np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T.copy()
_DB_PER_LOG = 5 / math.log(10)
"""Turns the natural logarithm of a squared distance into 10 log10 of the distance."""
_MOST_READINGS = 400


@dataclass(frozen=True)
class PathLoss:
    """A law for each AP. Its site need not be where the AP is: it only explains the readings."""

    sites: Floats
    slopes: Floats
    intercepts_dbm: Floats

    @classmethod
    def fit(cls, points: Floats, mean_dbm: Floats) -> Self:
        """To (points, APs) readings, which are NaN where an AP was not heard."""
        laws = _fit_laws(np.ascontiguousarray(points), np.ascontiguousarray(mean_dbm.T))
        return cls(laws[:, :3], laws[:, 3:5], laws[:, 5:])

    def __call__(self, points: Floats, aps: Ints | slice = slice(None)) -> Singles:
        """(APs, points) in dBm."""
        sites, slopes = self.sites[aps], self.slopes[aps].astype(np.float32)
        squares_m2 = cdist(sites, points, "sqeuclidean").astype(np.float32) + _OVERHEAD_M**2
        loss_db = slopes[:, :1] * _DB_PER_LOG * np.log(squares_m2)
        if points[:, 2].any() or sites[:, 2].any():
            loss_db += slopes[:, 1:] * abs(sites[:, 2:] - points[:, 2])
        return self.intercepts_dbm[aps].astype(np.float32) - loss_db


@kernel(cache=True, fastmath=False)
def _fit_laws(points: Floats, mean_dbm: Floats) -> Floats:
    """For each AP's row of readings: the site's x, y and z, the two slopes and the intercept."""
    laws = np.zeros((len(mean_dbm), 6))
    for ap in range(len(mean_dbm)):
        heard = np.flatnonzero(np.isfinite(mean_dbm[ap]))
        if len(heard):
            peak = points[heard[mean_dbm[ap][heard].argmax()]]
            heard = heard[:: -(-len(heard) // _MOST_READINGS)]
            x_m, y_m, z_m = (points[heard] - peak).T.astype(np.float32).copy()
            law = _fit_law(x_m, y_m, np.abs(z_m), mean_dbm[ap][heard])
            laws[ap, 0], laws[ap, 1], laws[ap, 2] = peak[0] + law[0], peak[1] + law[1], peak[2]
            laws[ap, 3], laws[ap, 4], laws[ap, 5] = law[2], law[3], law[4]
    return laws


@kernel()
def _fit_law(x_m: Singles, y_m: Singles, up_m: Singles, dbm: Floats) -> tuple[float, ...]:
    """Ridge regression at each of a narrowing grid of sites. One reading is enough.

    Positions are relative to the strongest reading. The terms of the regression are u, which is
    -10 log10 of the distance, and v, which is minus the difference in height.
    """
    n, (exponent, floor_loss) = len(dbm), _PRIOR_SLOPES
    # Neighbouring readings share their shadowing, so many count for little more than 30.
    ridge = _SCATTER_DB**2 * max(1, n / 30)
    mean_dbm, mean_up_m = dbm.mean(), up_m.mean()
    v = (mean_up_m - up_m).astype(np.float64)
    r = dbm - mean_dbm - floor_loss * v
    vv, vr, u = (v * v).sum() + ridge, (v * r).sum(), np.empty(n, np.float32)
    law = 0.0, 0.0, 0.0, 0.0, 0.0
    for search_m in _SEARCH_M:
        least_cost, centre_x, centre_y = 1e30, law[0], law[1]
        for trial in range(len(_TRIAL_SITES)):
            site_x = centre_x + search_m * _TRIAL_SITES[trial, 0]
            site_y = centre_y + search_m * _TRIAL_SITES[trial, 1]
            for i in range(n):
                dx, dy = x_m[i] - np.float32(site_x), y_m[i] - np.float32(site_y)
                u[i] = quick_log(dx * dx + dy * dy + up_m[i] ** 2 + np.float32(_OVERHEAD_M**2))
            mean_u = uu = uv = ur = 0.0
            for i in range(n):
                term = -_DB_PER_LOG * u[i]
                mean_u, uu = mean_u + term / n, uu + term * term
                uv, ur = uv + term * v[i], ur + term * r[i]
            uu -= n * mean_u**2
            # The moments of the residuals about the prior slopes, and the 2 x 2 normal equations.
            moment_u, moment_v = ur - exponent * uu, vr - exponent * uv
            determinant = (uu + ridge) * vv - uv * uv
            change_u = (vv * moment_u - uv * moment_v) / determinant
            change_v = ((uu + ridge) * moment_v - uv * moment_u) / determinant
            cost = exponent * (exponent * uu - 2 * ur) - change_u * moment_u - change_v * moment_v
            cost += ridge * (site_x**2 + site_y**2) / _SITE_SD_M**2
            if cost < least_cost:
                slope_u, slope_v = max(exponent + change_u, 0), max(floor_loss + change_v, 0)
                intercept_dbm = mean_dbm - slope_u * mean_u + slope_v * mean_up_m
                least_cost, law = cost, (site_x, site_y, slope_u, slope_v, intercept_dbm)
    return law
