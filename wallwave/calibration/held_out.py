"""How well each model predicts positions that it was not fitted on."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from simulator.arrays import Floats, Mask
from simulator.errors import InputError
from simulator.scans import Scans
from simulator.simulation import Simulation
from wallwave.calibration.ap_places import UNLISTED
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.regression import Fit
from wallwave.calibration.site_fit import SiteFit
from wallwave.calibration.trend import CLUTTER, SATURATION, Estimate, losses_of
from wallwave.display.progress import Progress
from wallwave.scoring.folds import folds_by_place, training_rows

AS_GIVEN = "as given"
DISTANCE_ONLY = "distance only"
CALIBRATED = "calibrated"
CONDITIONED = "calibrated, conditioned"

_FOLDS = 5
_ENOUGH_POSITIONS = 100
"""Each fold is a whole fit, so folds stop once this many places have been held out."""


@dataclass(frozen=True)
class HeldOut:
    """The links of the held-out positions, each predicted without its own position."""

    positions: int
    measured_dbm: Floats
    """NaN where the AP was not heard."""
    predicted_dbm: dict[str, Floats]
    """By model: the mean reading, if it is heard."""
    expected_heard: dict[str, Mask]

    def scores(self) -> dict[str, dict[str, float]]:
        heard = ~np.isnan(self.measured_dbm)
        scores = {}
        for model, predicted_dbm in self.predicted_dbm.items():
            error_db = (predicted_dbm - self.measured_dbm)[heard]
            scores[model] = {
                "rms_db": float(np.sqrt(np.mean(error_db**2))),
                "bias_db": float(error_db.mean()),
                "heard_or_not": float((self.expected_heard[model] == heard).mean()),
            }
        return scores


def hold_out(site: SiteFit, progress: Progress) -> HeldOut | None:
    """Refit without a fifth of the positions, in turn, until enough have been held out."""
    sim, means, links = site.match.sim, site.means, site.fit.links
    wanted = math.ceil(_FOLDS * _ENOUGH_POSITIONS / len(np.unique(links.place[links.valid])))
    splits = list(islice(_splits(site.fresh, means, sim.scenario.seed), wanted))
    listed = np.isin(
        means.ap_names, [n for t, names in site.match.boxes if t != UNLISTED for n in names]
    )
    held_places, measured_dbm = [], []
    by_model: dict[str, list[Floats]] = defaultdict(list)  # Each link's reading, and its chance.
    for done, (train, out) in enumerate(splits):
        progress(done, len(splits))
        fit = site.refitted(train)
        links = fit.links
        # The usual baseline: log-distance on what was heard. With unheard links, it does worse.
        plain = replace(links, own_terms=links.own_terms[..., :1])
        prior = fit.prior.without(CLUTTER, SATURATION, losses_of(links), links.phones)
        by_distance = replace(fit, links=plain, estimate=Estimate.initial(plain, prior))
        by_distance = by_distance.converged(prior, fit.used & links.heard)
        # It has seen no miss, so the full fit's curve says whether its signal is heard.
        baseline = _predicted(by_distance, 0, by_distance.variogram.field_sd_db**2)
        baseline[1] = by_distance.trend_dbm > fit.detection.threshold_dbm
        predictions = {AS_GIVEN: _as_given(sim, means, fit)} if listed[links.ap].all() else {}
        predictions |= {
            DISTANCE_ONLY: baseline,
            CALIBRATED: _predicted(fit, 0, fit.variogram.field_sd_db**2),
            CONDITIONED: _predicted(fit, *fit.shadowing_db()),
        }
        held = links.valid & out[links.place]
        held_places += links.place[held].tolist()
        measured_dbm += links.rss_dbm[held].tolist()
        for model, prediction in predictions.items():
            by_model[model].append(prediction[:, held])
    if np.isnan(measured_dbm).all():
        return None
    joined = {model: np.hstack(parts) for model, parts in by_model.items()}
    return HeldOut(
        len(set(held_places)),
        np.array(measured_dbm),
        {model: rss_dbm for model, (rss_dbm, _) in joined.items()},
        {model: chance > 0.5 for model, (_, chance) in joined.items()},
    )


def _splits(scans: Scans, means: PlaceMeans, seed: int) -> Iterator[tuple[Mask, Mask]]:
    """The places to fit and the places to predict, in the folds that `evaluate` would use."""
    try:
        fold = folds_by_place(scans, _FOLDS, seed)
    except InputError:  # Too few places.
        return

    def places_of(rows: Mask) -> Mask:
        return np.bincount(means.place_of_scan, rows) > 0

    for number, rows in enumerate(training_rows(scans, fold)):
        train, out = ~places_of(~rows), places_of(fold == number)
        if out.any() and means.heard_count[train].any():
            yield train, out


def _predicted(fit: Fit, shadowing_db: Floats | float, variance_db2: Floats | float) -> Floats:
    mean_dbm, sd_db = fit.trend_dbm + shadowing_db, np.sqrt(variance_db2 + fit.uncorrelated_db2)
    deafness_db = fit.links.deafness_db
    chance = -np.expm1(fit.detection.log_miss(mean_dbm - deafness_db, sd_db))
    return np.stack(
        [fit.detection.mean_if_heard_dbm(mean_dbm - deafness_db, sd_db) + deafness_db, chance]
    )


def _as_given(sim: Simulation, means: PlaceMeans, fit: Fit) -> Floats:
    places, column = np.unique(fit.links.place, return_inverse=True)
    budget = sim.budget(means.xy_m[places], sim.first_floor + means.floor[places])
    mean_dbm = (budget.rss_dbm - budget.shadowing_db)[column, fit.links.ap[:, None]]
    sensitivity_dbm = means.effects.signal_dbm(sim.scenario.receiver.sensitivity_dbm)
    return np.stack([np.maximum(mean_dbm, sensitivity_dbm), mean_dbm > sensitivity_dbm])
