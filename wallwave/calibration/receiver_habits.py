"""What scans show of a receiver besides the size of its noise, by the method of moments."""

import math

import numpy as np
from scipy.special import gammaln

from localization.places import reference_points
from simulator.arrays import Floats, Ints, Mask
from simulator.scans import Scans
from simulator.scenario.measurement import Device
from simulator.simulation import Simulation
from wallwave.calibration.place_means import CLEAR_SDS, PlaceMeans
from wallwave.calibration.receiver_effects import variance_of_mean
from wallwave.calibration.regression import Fit

PHONE_SD = "device.offset_sd_db"
_MOST_EQUAL_BY_CHANCE = 0.02
"""A scan that equals the one before it is taken for a copy only if that is so unlikely."""
_FEWEST_LINKS, _FEWEST_SCANS = 20, 3
"""To measure the noise's correlation and spread: so many links, each heard so many times."""
_FEWEST_PLACES = 10
_LEAST_SHOWN = 0.6
"""The share of the noise's variance that must show between the scans of a place. A slower drift
cannot be told from shadowing, and is counted as that."""
_SIGNIFICANT_SES = 2.0
"""An effect that is nearer than this to 0 is switched off, unless its guess is as near."""


def without_copies(scans: Scans) -> tuple[Scans, float | None]:
    """The scans that are not cached copies, and the share that are; None if it does not show."""
    earlier, later = _successive(reference_points(scans.positions)[1])
    if not len(later):
        return scans, None
    before, after = scans.rss[earlier], scans.rss[later]
    heard, equal = np.isfinite(before).sum(axis=1), (before == after).sum(axis=1)
    copy = (equal == heard) & (np.isfinite(after).sum(axis=1) == heard)
    if not heard[~copy].any():  # These scans have no noise.
        return scans, 0.0
    telling = (equal[~copy].sum() / heard[~copy].sum()) ** heard <= _MOST_EQUAL_BY_CHANCE
    if not telling.any():  # Any copies then count in the noise's correlation.
        return scans, 0.0
    later, copy = later[telling], copy[telling]
    return scans.take(np.delete(np.arange(len(scans)), later[copy])), float(copy.mean())


def noise_classes(sim: Simulation) -> dict[str, Mask]:
    """The APs to which each key of the receiver's noise applies."""
    ble = np.array([ap.band == "ble" for ap in sim.access_points])
    ble &= sim.scenario.receiver.ble_noise_db is not None
    return {key: aps for key, aps in (("noise_db", ~ble), ("ble_noise_db", ble)) if aps.any()}


def receiver_habits(
    sim: Simulation,
    scans: Scans,
    means: PlaceMeans,
    fit: Fit,
    guessed: set[str],
    repeat_share: float | None,
) -> dict[str, float]:
    """New values for those keys of `receiver` that are open to the fit, and that the scans show.

    `scans` and `repeat_share` are from `without_copies`.
    """
    given = sim.scenario.receiver
    found = {} if repeat_share is None else {"repeat_share": repeat_share}
    if "receiver.body_loss_db" in guessed and given.heading_deg is None:
        found["body_loss_db"], phone_sd_db = _body_and_phone_db(sim, means, fit)
        if phone_sd_db and given.device == Device() and not means.phones:
            found[PHONE_SD] = phone_sd_db
    if means.noise is None:
        return found
    usable = (means.heard_count >= _FEWEST_SCANS) & (means.walked_m2 == 0)[:, None]
    usable &= means.rss_dbm - means.weakest_dbm >= CLEAR_SDS * means.noise.sd_db
    usable &= means.squares_db2.sum(axis=0, where=usable) > 0
    if usable.sum() < _FEWEST_LINKS:
        return found
    correlation = given.noise_correlation
    if "receiver.noise_correlation" in guessed:
        correlation, skipped = _correlation(scans, means, usable), repeat_share or 0
        # Where copies stood, fresh scans are several steps apart, and so less correlated.
        found["noise_correlation"] = correlation / (1 - skipped + correlation * skipped)
    spreads = _spreads(means, usable, correlation, list(noise_classes(sim).values()))
    return found | {key: value for key, value in spreads.items() if getattr(given, key)}


def _successive(place_of_scan: Ints) -> tuple[Ints, Ints]:
    """Each scan, and the next one at its place."""
    order = np.argsort(place_of_scan, kind="stable")
    same = np.diff(place_of_scan[order]) == 0
    return order[:-1][same], order[1:][same]


def _correlation(scans: Scans, means: PlaceMeans, usable: Mask) -> float:
    """From the mean square successive difference over the variance (von Neumann 1941)."""
    earlier, later = _successive(means.place_of_scan)
    steps_db = (scans.rss[later] - scans.rss[earlier]) / means.effects.slope
    place = means.place_of_scan[later]
    pairs = usable[place] & ~np.isnan(steps_db)
    if not pairs.any():
        return 0.0
    variance_db2 = means.squares_db2 / np.maximum(means.heard_count - 1, 1)
    ratio = (steps_db[pairs] ** 2).sum() / 2 / max(variance_db2[place][pairs].sum(), 1e-12)
    count = int(np.median(means.heard_count[usable]))

    rhos = np.arange(0, 1, 0.01)
    shown = (1 - np.array([variance_of_mean(rho, count) for rho in rhos])) * count / (count - 1)
    misfit = np.where(shown >= _LEAST_SHOWN, np.abs((1 - rhos) / shown - ratio), np.inf)
    return float(rhos[misfit.argmin()])


def _spreads(
    means: PlaceMeans, usable: Mask, correlation: float, classes: list[Mask]
) -> dict[str, float]:
    """With a log-normal factor of spread s, (mean SD)^2 = mean variance x exp(-s^2).

    Chance adds to that: the SD of a sample is on average c4 times the true one.
    """
    ap, count = np.nonzero(usable)[1], means.heard_count[usable]
    sd_db = np.sqrt(means.squares_db2[usable] / (count - 1))
    freedom = 1 + (count - 2) * (1 - correlation**2) / (1 + correlation**2)
    c4 = np.sqrt(2 / freedom) * np.exp(gammaln((freedom + 1) / 2) - gammaln(freedom / 2))
    heard, radio, links = np.unique(ap, return_inverse=True, return_counts=True)
    typical_db = np.bincount(radio, sd_db / c4) / links
    relative = sd_db / typical_db[radio]
    spreads = {"noise_spread": math.log(np.mean(relative**2))}
    logs, chance = np.log(typical_db), relative.var() / links
    groups = [each[heard] for each in classes if each[heard].sum() > 1]
    if groups:
        excess = [logs[group].var(ddof=1) - chance[group].mean() for group in groups]
        spreads["ap_noise_spread"] = np.average(excess, weights=[g.sum() - 1 for g in groups])
    return {key: round(min(math.sqrt(max(square, 0)), 2), 2) for key, square in spreads.items()}


def _body_and_phone_db(sim: Simulation, means: PlaceMeans, fit: Fit) -> tuple[float, float]:
    """The body's loss, and the SD of the phone's offset from place to place.

    A body of loss L gives two APs at one place the covariance L^2 cos(a) / 8, where a is the
    angle between them. A phone's offset gives them the same at every angle. Both are read from
    the differences between nearest places, in which shadowing that APs share mostly cancels.
    """
    links, guess_db = fit.links, sim.scenario.receiver.body_loss_db
    positions_m = sim.world().ap_positions_m
    # The radios of one box share shadowing, so only the first of them takes part.
    first = np.unique(positions_m, axis=0, return_index=True)[1]
    residual_db = np.where(links.heard, links.rss_dbm - fit.trend_dbm, np.nan)
    others = links.valid[:, None] & ~np.eye(links.valid.shape[1], dtype=bool)
    nearest = np.where(others, links.apart_m[links.patch], np.inf).argmin(axis=2)
    step_db = (residual_db - np.take_along_axis(residual_db, nearest, axis=1)) / math.sqrt(2)
    used = ~np.isnan(step_db) & np.isin(links.ap, first)[:, None]
    place, ap, step_db = links.place[used], links.ap[np.nonzero(used)[0]], step_db[used]
    bearing = np.exp(1j * np.angle((positions_m[ap, :2] - means.xy_m[place]) @ [1, 1j]))

    def over_pairs(values: Floats, harmonic: int) -> Floats:
        """At each place, the sum over pairs of APs of the values' product x cos(harmonic x a)."""
        sums = np.zeros(len(means), complex)
        np.add.at(sums, place, values * bearing**harmonic)
        return np.abs(sums) ** 2 - np.bincount(place, values**2, len(means))

    # Least squares of the products on 1 and cos(a), with cos(a)^2 = (1 + cos(2a)) / 2.
    ones, cosines, doubled = (over_pairs(np.ones(len(ap)), harmonic) for harmonic in range(3))
    normal = np.array([[ones, cosines], [cosines, (ones + doubled) / 2]])
    products = np.array([over_pairs(step_db, harmonic) for harmonic in range(2)])
    if (ones > 1e-12).sum() < _FEWEST_PLACES:
        return guess_db, 0.0
    inverse = np.linalg.pinv(normal.sum(axis=2))
    fitted = inverse @ products.sum(axis=1)
    # Each difference may be there twice, once for either place.
    ses_db2 = math.sqrt(2) * np.linalg.norm(inverse @ (products - fitted @ normal), axis=1)
    # Both are parts of the nugget.
    fitted *= min(1, fit.variogram.nugget_db**2 / max(fitted.clip(0).sum(), 1e-9))
    phone_db2, body_db2 = np.where(fitted > _SIGNIFICANT_SES * ses_db2, fitted, 0).tolist()
    if not body_db2 and guess_db**2 / 8 - fitted[1] < _SIGNIFICANT_SES * ses_db2[1]:
        return guess_db, math.sqrt(phone_db2)
    return math.sqrt(8 * body_db2), math.sqrt(phone_db2)
