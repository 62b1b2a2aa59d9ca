"""Calibration of the posterior's radius, by cross-validation over the survey's RPs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from localization.arrays import Floats, Ints, Mask
from localization.auto.fields import FieldModel, Fields
from localization.auto.grid import CellGrid
from localization.auto.path_loss import PathLoss
from localization.auto.posterior import locate
from localization.auto.residuals import ErrorModel
from localization.auto.rp_statistics import RpStatistics
from localization.auto.signal_map import SignalMap

_COVERAGE = 0.9
_FOLDS = 5
_FEWEST_WALKS = 10
_MOST_SCANS = 400
_SCANS_PER_RP = 2
"""Scans at one RP share its shadowing, so more of them add little."""
_ENOUGH_RPS = 120
_PRIOR_RPS = 10
"""Shrinks the factor towards 1: with this many RPs held out, its logarithm is halved."""
_TREND_PARAMETERS = 4
"""An AP's x, y, exponent and intercept. Folds that keep the whole survey's trends
are flattered by this over the RPs per AP (Akaike's final prediction error)."""


@dataclass(frozen=True)
class Fold:
    """RPs to leave out of the map, and some of the scans taken there."""

    rps: Ints
    rss: Floats
    points: Floats


def draw_folds(rss: Floats, points: Floats, rp_of_scan: Ints, group_of_rp: Ints) -> list[Fold]:
    """Up to five folds, until about `_ENOUGH_RPS` are held out; none from a tiny survey."""
    rng = np.random.default_rng(0)
    n_groups = group_of_rp.max() + 1
    size = min(n_groups // _FOLDS, _MOST_SCANS)
    count = min(_FOLDS, -(-_ENOUGH_RPS // size)) if size else 0
    folds = []
    for groups in rng.choice(n_groups, (count, size), replace=False):
        rps = np.flatnonzero(np.isin(group_of_rp, groups))
        wanted = min(_SCANS_PER_RP * max(len(rps), _ENOUGH_RPS // count), _MOST_SCANS // count)
        scans = rng.permutation(np.flatnonzero(np.isin(rp_of_scan, rps)))[:wanted]
        folds.append(Fold(rps, rss[scans], points[scans]))
    return folds


def walk_groups(walk: ArrayLike, time_s: ArrayLike | None, kept: Mask) -> Ints | None:
    """Which of the kept scans to hold out together: walks, or stretches if there are few walks."""
    names = np.asarray(walk).astype(str)
    times_s = np.zeros(kept.shape) if time_s is None else np.asarray(time_s, dtype=float)
    if not names.shape == times_s.shape == kept.shape:
        raise ValueError(f"walk and time_s must have one value for each of the {len(kept)} scans")
    walks, groups = np.unique(names[kept], return_inverse=True)
    if len(walks) < _FEWEST_WALKS:
        in_order = np.lexsort((times_s[kept], groups))
        groups[in_order] = np.arange(len(groups)) * _FEWEST_WALKS // len(groups)
    return groups if len(groups) >= _FEWEST_WALKS else None


def stray_m(points: Floats, walk: Ints) -> float:
    """How far from the surveyed paths a new walk may go: as far as 95 % of held-out scans do."""
    fold = walk % _FOLDS
    away_m = [KDTree(points[fold != f]).query(points[fold == f])[0] for f in range(_FOLDS)]
    return float(np.quantile(np.concatenate(away_m), 0.95))


def radius_factor(
    folds: list[Fold],
    survey: RpStatistics,
    grid: CellGrid,
    model: FieldModel,
    error_model: ErrorModel,
    grids_around: Callable[[Floats], tuple[CellGrid, CellGrid]] | None,
) -> float:
    """What the posterior's 90 % radius must be multiplied by to hold 90 % of the held-out scans.

    `grids_around` is given if the folds are whole walks. Such a fold may be all that the survey
    saw of a corridor, so the grid and the trends are made anew without it.
    """
    ratios: list[float] = []
    for fold in folds:
        kept = survey.only(np.isin(np.arange(len(survey.rps)), fold.rps, invert=True))
        if grids_around:
            grid = grids_around(kept.rps)[1]
            model = model._replace(trends=PathLoss.fit(kept.rps, kept.mean_dbm))
        signal_map = SignalMap(Fields(kept, grid, model), error_model)
        fixes, radii_m = locate(signal_map, fold.rss, _COVERAGE)
        ratios += [*np.linalg.norm(fixes - fold.points, axis=1) / radii_m]
    if not ratios:
        return 1.0
    held_out = sum(len(fold.rps) for fold in folds)
    rps_per_ap = (survey.hits > 0).sum(axis=0).mean()
    optimism = 0 if grids_around else _TREND_PARAMETERS / rps_per_ap
    factor = np.quantile(ratios, _COVERAGE) * (1 + optimism)
    return float(factor ** (held_out / (held_out + _PRIOR_RPS)))
