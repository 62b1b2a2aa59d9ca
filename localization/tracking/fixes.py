"""Trackers that filter the fixes of a single-scan localizer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import median_filter
from sklearn.base import clone

from localization.adapters import as_localizer
from localization.arrays import Floats, Ints
from localization.base import Localizer, estimator
from localization.folds import held_out_groups
from localization.parameters import Positive
from localization.registry import localizer
from localization.tracking.base import Survey, Tracker, Walk

_RADIUS_90_SDS = 2.146
"""sqrt(-2 ln 0.1): the circle that holds 90 % of a 2-D Gaussian, in standard deviations."""
_FOLDS = 5
_LEAST_SD_M, _UNKNOWN_SD_M = 0.5, 5.0
"""A fix's error is taken as no less than the first, and as the second in a tiny survey."""
_FIXES_FOR_A_FLOOR = 3
"""The height is the median of this many latest fixes, so that one wrong floor is passed over."""


@dataclass(frozen=True, eq=False)
class Fixes:
    """What the localizer made of each scan of a walk."""

    xy_m: Floats
    sd_m: Floats
    """Along each axis; infinite for a scan that hears nothing."""
    z_m: Floats
    """(scans, 1), or (scans, 0) on a survey without heights."""


@estimator
class FixTracker(Tracker):
    """A subclass writes `_filter`, which turns a walk's fixes into a horizontal path."""

    localizer: Any = "auto"
    fix_sd_m: Positive | None = None
    ap_positions: Any = None

    def check_params(self) -> None:
        super().check_params()
        self._new_localizer()

    def _filter(self, walk: Walk, fixes: Fixes) -> Floats:
        raise NotImplementedError

    def _fit(self, survey: Survey) -> None:
        groups = survey.walk
        if groups is None or not groups.any():
            groups = held_out_groups(survey.positions)
        self.localizer_ = self._fitted_on(survey, groups, np.arange(len(groups)))
        self.fix_sd_m_ = self.fix_sd_m
        if self.fix_sd_m is None and not hasattr(self.localizer_, "predict_with_radius"):
            self.fix_sd_m_ = self._held_out_sd_m(survey, groups)

    def _track(self, walk: Walk) -> tuple[Floats, None]:
        if self.fix_sd_m_ is None:
            fixes_m, radius_m = self.localizer_.predict_with_radius(walk.rss)
            sd_m = np.maximum(radius_m / _RADIUS_90_SDS, _LEAST_SD_M)
        else:
            fixes_m, sd_m = self.localizer_.predict(walk.rss), self.fix_sd_m_
        hears = np.isfinite(walk.rss).any(axis=1)
        latest_heard = np.maximum.accumulate(np.arange(len(walk.rss)) * hears)
        z_m = fixes_m[latest_heard, 2:]
        if z_m.size:
            window, causal = (_FIXES_FOR_A_FLOOR, 1), (_FIXES_FOR_A_FLOOR // 2, 0)
            z_m = median_filter(z_m, window, mode="nearest", origin=causal)
        fixes = Fixes(fixes_m[:, :2], np.where(hears, sd_m, np.inf), z_m)
        return np.hstack([self._filter(walk, fixes), z_m]), None

    def _new_localizer(self) -> Localizer:
        named = isinstance(self.localizer, str)
        model = localizer(self.localizer) if named else clone(self.localizer, safe=False)
        if getattr(model, "ap_positions", False) is None:
            model.ap_positions = self.ap_positions
        return as_localizer(model)

    def _fitted_on(self, survey: Survey, groups: Ints, rows: Ints) -> Localizer:
        model = self._new_localizer()
        labels: dict[str, Any] = {"groups": groups}
        if survey.walk is not None:
            labels |= {"walk": survey.walk, "time_s": survey.time_s}
        known = {name: labels[name][rows] for name in model.asks_for() if name in labels}
        return model.fit(survey.rss[rows], survey.positions[rows], **known)

    def _held_out_sd_m(self, survey: Survey, groups: Ints) -> float:
        """From the localizer's errors on a fifth of the survey's walks or places."""
        if groups.max() + 1 < _FOLDS:
            return _UNKNOWN_SD_M
        held = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS == 0
        fixes_m = self._fitted_on(survey, groups, np.flatnonzero(~held)).predict(survey.rss[held])
        errors_m = np.linalg.norm((fixes_m - survey.positions[held])[:, :2], axis=1)
        return max(float(np.quantile(errors_m, 0.9)) / _RADIUS_90_SDS, _LEAST_SD_M)
