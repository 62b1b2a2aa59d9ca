"""Methods that are told where the APs are: weighted centroid and multilateration."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from localization.arrays import Floats, Ints
from localization.base import Diagnostics, Localizer, estimator
from localization.parameters import Count
from localization.stages.weighting import weighted_mean
from localization.storeys import find_storeys, nearest_storey

_NEAREST_M = 0.5  # the log-distance law has no meaning at the antenna
_ITERATIONS = 30


@estimator
class Centroid(Localizer):
    """The weighted mean position of the strongest access points (APs): the method `centroid`.

    With several floors, a fix takes the height of the nearest surveyed storey.

    Args:
        ap_positions: (APs, 2 or 3). Where each AP is, in metres, with a row of NaN if that is not
            known. `fit` needs it. A simulated run fills it in, and so does `wallwave evaluate
            --ap-positions`. Default: None.
        n_aps: How many of a scan's strongest APs are used. Default: 6.
        power: An AP's weight is its received mW raised to this exponent. Default: 0.5.

    Attributes:
        columns_: (placed APs,). The survey's columns whose AP has a position.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> model = ww.localizer("centroid", ap_positions=[[0, 1], [10, 1]]).fit(rss, places_m)
        >>> model.predict([[-60, -60]])
        array([[5., 1.]])
    """

    ap_positions: Any = None
    n_aps: Count = 6
    power: Annotated[float, Field(ge=0, le=10)] = 0.5

    def _fit(self, rss: Floats, positions: Floats) -> None:
        places = self._checked_ap_positions()
        self.columns_ = np.flatnonzero(np.isfinite(places).all(axis=1))
        # In order of position, so that a tie does not depend on the order of the columns.
        self.columns_ = self.columns_[np.lexsort(places[self.columns_].T)]
        self.places_ = places[self.columns_] - self.centre_
        self.storey_heights_m_ = find_storeys(positions)[0]

    def _predict(self, rss: Floats) -> Floats:
        dbm = np.nan_to_num(rss.take(self.columns_, axis=1), nan=-np.inf)
        aps = np.argsort(-dbm, axis=1, kind="stable")[:, : self.n_aps]
        dbm = np.take_along_axis(dbm, aps, axis=1)
        placed = np.isfinite(dbm[:, 0])  # the others hear no AP whose place is known
        fixes = np.zeros((len(rss), len(self.centre_)))
        fixes[placed] = self._locate(dbm[placed], aps[placed])
        return fixes

    def _locate(self, dbm: Floats, aps: Ints) -> Floats:
        """Fixes from each scan's strongest readings, in order; -inf where it has too few."""
        heard = np.isfinite(dbm)
        weights = heard * 10 ** (self.power * np.where(heard, dbm - dbm[:, :1], 0) / 10)
        fixes = weighted_mean(self.places_[aps], weights)
        if fixes.shape[1] == 3:
            heights_m = self.storey_heights_m_
            fixes[:, 2] = heights_m[nearest_storey(heights_m, fixes[:, 2])]
        return fixes

    def _checked_ap_positions(self) -> Floats:
        if self.ap_positions is None:
            raise ValueError("this method needs ap_positions: one row of x, y, z per AP, in metres")
        places = np.asarray(self.ap_positions, dtype=np.float64)
        n_aps, n_axes = self.n_features_in_, len(self.centre_)
        if places.shape not in ((n_aps, n_axes), (n_aps, 3)):
            raise ValueError(f"ap_positions must have shape ({n_aps}, 3), not {places.shape}")
        if not np.isfinite(places[:, :n_axes]).all(axis=1).any():
            raise ValueError("ap_positions gives the place of no AP")
        return places[:, :n_axes]


@estimator
class Multilateration(Centroid):
    """Least squares on the ranges to known access points (APs): the method `multilateration`.

    The ranges d come from the law RSS = P - 10 n log10(d), which is fitted to the survey. The
    residuals are in log range, where shadowing is equally large near and far. The search starts
    at the weighted centroid, keeps its height, and stays within the survey's bounds.

    Args:
        ap_positions: (APs, 2 or 3). Where each AP is, in metres, with a row of NaN if that is not
            known. `fit` needs it. A simulated run fills it in, and so does `wallwave evaluate
            --ap-positions`. Default: None.
        n_aps: How many of a scan's strongest APs are used. Default: 6.
        power: In the starting centroid, an AP's weight is its received mW raised to this exponent.
            Default: 0.5.

    Attributes:
        columns_: (placed APs,). The survey's columns whose AP has a position.
        exponent_: The path-loss exponent n, which all APs share.
        dbm_at_1m_: (placed APs,). Each AP's P, in the order of `columns_`.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> model = ww.localizer("multilateration", ap_positions=[[0, 1], [10, 1]])
        >>> model.fit(rss, places_m).predict([[-60, -60]]).round(1)
        array([[5., 1.]])
    """

    def _fit(self, rss: Floats, positions: Floats) -> None:
        super()._fit(rss, positions)
        self.bounds_ = positions[:, :2].min(axis=0), positions[:, :2].max(axis=0)
        sums = np.zeros((len(self.places_), 5))
        for ap, column in enumerate(self.columns_):
            heard = ~np.isnan(rss[:, column])
            x, y = np.log(_ranges_m(positions[heard] - self.places_[ap])), rss[heard, column]
            sums[ap] = len(x), x.sum(), y.sum(), x @ x, x @ y
        # One slope for the building and one intercept per AP, since powers differ.
        n, x, y, xx, xy = sums.T
        if not n.any():
            raise ValueError("the survey hears none of the APs that ap_positions places")
        count = np.maximum(n, 1)
        slope = (xy - x * y / count).sum() / max((xx - x * x / count).sum(), 1e-9)
        self.exponent_ = float(np.clip(-slope * np.log(10) / 10, 1, 10))
        totals = y + self._db_per_log_m * x
        self.dbm_at_1m_ = np.where(n > 0, totals / count, totals.sum() / n.sum())

    @property
    def _db_per_log_m(self) -> float:
        return 10 * self.exponent_ / np.log(10)

    def _locate(self, dbm: Floats, aps: Ints) -> Floats:
        fixes, places, heard = super()._locate(dbm, aps), self.places_[aps], np.isfinite(dbm)
        log_ranges = np.where(heard, self.dbm_at_1m_[aps] - dbm, 0) / self._db_per_log_m

        def misfit(trial: Floats) -> Floats:
            return heard * (log_ranges - np.log(_ranges_m(trial[:, None] - places)))

        residuals, damping = misfit(fixes), np.full(len(fixes), 0.1)
        for _ in range(_ITERATIONS):  # Levenberg-Marquardt, every scan at once
            offsets = fixes[:, None] - places
            slopes = offsets[..., :2] * (heard / _ranges_m(offsets) ** 2)[..., None]
            trial = fixes.copy()
            trial[:, :2] = np.clip(fixes[:, :2] + _step(slopes, residuals, damping), *self.bounds_)
            new = misfit(trial)
            better = (new**2).sum(axis=1) < (residuals**2).sum(axis=1)
            fixes[better], residuals[better] = trial[better], new[better]
            damping *= np.where(better, 0.5, 4)
        return fixes

    def _diagnostics(self, rss: Floats, positions: Floats) -> Diagnostics:
        return {"path_loss_exponent": self.exponent_}


def _ranges_m(offsets: Floats) -> Floats:
    return np.maximum(np.linalg.norm(offsets, axis=-1), _NEAREST_M)


def _step(slopes: Floats, residuals: Floats, damping: Floats) -> Floats:
    """Solve each scan's damped 2 x 2 normal equations."""
    dx, dy = slopes[..., 0], slopes[..., 1]
    xx, xy, yy = (dx * dx).sum(axis=1), (dx * dy).sum(axis=1), (dy * dy).sum(axis=1)
    rx, ry = (dx * residuals).sum(axis=1), (dy * residuals).sum(axis=1)
    ridge = damping * (xx + yy) + 1e-12
    xx, yy = xx + ridge, yy + ridge
    return np.column_stack([yy * rx - xy * ry, xx * ry - xy * rx]) / (xx * yy - xy * xy)[:, None]
