"""The fit in a scenario's terms: each value with its prior and its 95 % interval."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from simulator.arrays import Floats
from simulator.scenario.measurement import Device, Receiver
from simulator.scenario.radio import BANDS, band_index
from simulator.simulation import Simulation
from wallwave.calibration.detection import receiver_curve
from wallwave.calibration.links import Barrier, barrier_materials
from wallwave.calibration.place_means import Noise, PlaceMeans
from wallwave.calibration.receiver_effects import ReceiverEffects, variance_of_mean
from wallwave.calibration.receiver_habits import PHONE_SD, noise_classes
from wallwave.calibration.regression import Fit
from wallwave.calibration.trend import CLUTTER, EXPONENT, FIRST_LOSS, POWER_SHIFTS, SATURATION

_Z = 1.96
"""Standard errors from the middle of a 95 % interval to its end."""
_LEAST_SD_DB = 0.5
"""Of the noise, through rounding."""
_LEAST_WIDTH_DB = 2.5
"""A narrower curve of misses cannot be told from a sharp threshold."""
_REFUTING_RATIO = 2.0
"""Effects are refuted by this ratio of variances. Unheard readings can hide up to half of it."""
_MOST_SATURATION_DB = 1e4
"""The most that a scenario takes; it is as good as no saturation."""

NOT_CROSSED = "no link crosses it; kept at its prior"
NOT_HEARD = "never heard; follows its band"


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` are NaN where there is no interval."""

    prior: float
    value: float
    low: float = math.nan
    high: float = math.nan
    note: str = ""


@dataclass(frozen=True)
class Parameters:
    """The first three are by their key in that section of a scenario."""

    propagation: dict[str, Parameter]
    shadowing: dict[str, Parameter]
    receiver: dict[str, Parameter]
    losses_db: dict[Barrier, Parameter]
    powers_dbm: dict[str, Parameter]
    """Of the building's own APs, and of the neighbours that were heard."""
    antennas_db: dict[str, Floats]
    """The `antenna_db` of each radio that was heard, if antennas are fitted."""
    phones_db: dict[str, Parameter]
    """The offset of each phone that the scans name."""
    refuted_keys: tuple[str, ...]
    """The receiver's effects that would vary the readings far more than the scans do."""
    local_db: float
    """The SD of the shadowing that neighbouring places do not share."""

    def named(self) -> Iterator[tuple[str, Parameter]]:
        yield from (self.propagation | self.shadowing | self.receiver).items()
        yield from ((f"loss_db: {self.name_of(b)}", loss) for b, loss in self.losses_db.items())
        yield from ((f"offset_db: {name}", offset) for name, offset in self.phones_db.items())
        yield from ((f"power_dbm: {name}", power) for name, power in self.powers_dbm.items())

    def name_of(self, barrier: Barrier) -> str:
        """Its material, and its band if the APs use several."""
        several = any(other.band != barrier.band for other in self.losses_db)
        return barrier.material.name + (f" at {BANDS[barrier.band]} GHz" if several else "")


def scenario_parameters(
    sim: Simulation, means: PlaceMeans, fit: Fit, guessed: set[str], habits: dict[str, float]
) -> Parameters:
    """`habits` are from `receiver_habits`; `guessed` are the keys that only `conditions` chose."""
    effects, given = means.effects, sim.scenario.receiver
    scatter_db = effects.slope * (means.noise.sd_db if means.noise else fit.variogram.nugget_db)
    refuted = effects.scan_variance_db2 > _REFUTING_RATIO * scatter_db**2
    in_use = {"fading": given.fading != "none", "outliers": given.outliers.share > 0}
    found = given.model_copy(update=habits)
    if PHONE_SD in habits:
        found = found.model_copy(update={"device": Device(offset_sd_db=habits[PHONE_SD])})
    # The simulator rounds its readings too.
    known_db2 = (0 if refuted else effects.scan_variance_db2) + given.step_db**2 / 12
    if means.noise:
        noise, local_db = _noise_of_repeats(sim, found, means, fit, known_db2)
    else:
        noise, local_db = _noise_of_single_scans(sim, found, means, fit, known_db2, guessed)
    # What the fit took for the receiver's doing, and is the signal's, or the reverse.
    extra_db = found.body_mean_loss_db - given.body_mean_loss_db
    extra_db += effects.fading_mean_db if refuted else 0
    propagation = _propagation(sim, fit)
    if "propagation.system_loss_db" in guessed:
        loss = propagation["system_loss_db"] = _system_loss(sim, fit, extra_db)
        extra_db += loss.value - loss.prior
    receiver = {key: Parameter(getattr(given, key, 0), value) for key, value in habits.items()}
    return Parameters(
        propagation,
        _shadowing(sim, means, fit, local_db),
        noise | _detection(sim, means, fit) | receiver,
        _losses(sim, fit),
        _powers(sim, fit, extra_db),
        _antennas(sim, fit),
        _phones(means, fit),
        tuple(key for key, used in in_use.items() if used and refuted),
        local_db,
    )


def _of_trend(fit: Fit, index: int, prior: float) -> Parameter:
    value, half_width = fit.estimate.values[index], _Z * fit.estimate.se[index]
    return Parameter(prior, value, max(value - half_width, 0), value + half_width)


def _of_log_scale(prior: float, value: float, log_se: float, note: str = "") -> Parameter:
    factor = math.exp(_Z * log_se)
    return Parameter(prior, value, value / factor, value * factor, note)


def _propagation(sim: Simulation, fit: Fit) -> dict[str, Parameter]:
    given = sim.scenario.propagation
    estimates = {"exponent": _of_trend(fit, EXPONENT, given.exponent)}
    if fit.prior.free[CLUTTER]:
        estimates["clutter_db_per_m"] = _of_trend(fit, CLUTTER, given.clutter_db_per_m)
    if fit.prior.free[SATURATION] and sim.building.walls:
        rate = _of_trend(fit, SATURATION, math.nan)
        ends_db = 1 / np.maximum([rate.value, rate.high, rate.low], 1 / _MOST_SATURATION_DB)
        estimates["wall_saturation_db"] = Parameter(given.wall_saturation_db or math.nan, *ends_db)
    if prior_db := fit.links.antenna_sd_db:
        estimates["antenna_sd_db"] = Parameter(prior_db, math.sqrt(2) * fit.estimate.own_sd_db[1])
    return estimates


def _shadowing(
    sim: Simulation, means: PlaceMeans, fit: Fit, local_db: float
) -> dict[str, Parameter]:
    given, variogram = sim.world().spread(), fit.variogram
    sigma_db = math.hypot(variogram.field_sd_db, local_db)
    share = (local_db / sigma_db) ** 2
    weights = np.array([1 - share, 0, share])
    sigma_se = math.sqrt(weights @ variogram.covariance @ weights)
    estimates = {
        "sigma_db": _of_log_scale(given.sigma_db, sigma_db, sigma_se),
        "decorrelation_m": _of_log_scale(
            given.decorrelation_m, variogram.decorrelation_m, variogram.log_se[1]
        ),
    }
    if means.noise or sim.scenario.conditions == "field":
        estimates["local_share"] = Parameter(sim.scenario.propagation.shadowing.local_share, share)
    return estimates


def _system_loss(sim: Simulation, fit: Fit, extra_db: float) -> Parameter:
    """Scans show only a power less this loss. It takes what the building's APs have in common, so
    that those of the commonest band keep their stated power on average, but it is never a gain."""
    own = fit.links.ap < sim.own_ap_count
    shift = POWER_SHIFTS.start + int(np.bincount(fit.links.band, own + 1e-6).argmax())
    prior_db, half_db = sim.scenario.propagation.system_loss_db, _Z * fit.estimate.se[shift]
    loss_db = prior_db - fit.estimate.values[shift] - extra_db
    return Parameter(prior_db, *(loss_db + np.array([0, -half_db, half_db])).clip(0, 200).tolist())


def _noise_of_repeats(
    sim: Simulation, found: Receiver, means: PlaceMeans, fit: Fit, known_db2: float
) -> tuple[dict[str, Parameter], float]:
    """The noise and the SD of local shadowing: what the receiver's other effects leave over.

    `known_db2` is the variance that those add to each scan.
    """
    slope = means.effects.slope
    # Correlated noise shows less between a place's scans, and more in their mean.
    count = max(int(np.median(means.scans)), 2)
    rho, copies = min(found.noise_correlation, 0.99), found.repeat_share
    in_mean = variance_of_mean(rho * (1 - copies) / (1 - rho * copies), count)  # Of fresh scans.
    between_scans = (1 - in_mean) * count / (count - 1)

    def rms_db(noise: Noise, other_log_se: float = 0.0) -> Floats:
        factor = math.exp(_Z * math.hypot(noise.log_se, other_log_se))
        totals_db = slope * noise.sd_db * np.array([1, 1 / factor, factor])
        return np.sqrt((totals_db**2 - known_db2).clip(0) / between_scans)

    estimates = {}
    for key, aps in noise_classes(sim).items():
        if noise := means.noise_of(aps):
            # The radios are a sample, and a small one, of those whose median is wanted.
            readings = means.heard_count[:, aps].sum(axis=0)
            heard = readings.sum() ** 2 / (readings @ readings)  # Kish's effective sample size.
            ends_db = rms_db(noise, found.ap_noise_spread / math.sqrt(heard))
            estimates[key] = Parameter(getattr(found, key), *(ends_db / _rms_ratio(found)).tolist())
    pooled_db = rms_db(cast(Noise, means.noise))[0]
    per_place_db2 = ReceiverEffects.of(found).place_variance_db2
    per_place_db2 += pooled_db**2 * (in_mean - between_scans / count)
    return estimates, math.sqrt(max(fit.variogram.nugget_db**2 - per_place_db2 / slope**2, 0))


def _noise_of_single_scans(
    sim: Simulation,
    found: Receiver,
    means: PlaceMeans,
    fit: Fit,
    known_db2: float,
    guessed: set[str],
) -> tuple[dict[str, Parameter], float]:
    """The same, where only the sum of the two shows. It is all noise, or what a guess leaves."""
    slope, variogram, classes = means.effects.slope, fit.variogram, noise_classes(sim)
    total = _of_log_scale(math.nan, slope * variogram.nugget_db, variogram.log_se[2])
    known_db2 += ReceiverEffects.of(found).place_variance_db2
    ends_db = np.sqrt((np.square([total.value, total.low, total.high]) - known_db2).clip(0))
    links = [(means.heard_count[:, aps] > 0).sum() for aps in classes.values()]
    priors_db = {key: getattr(found, key) for key in classes}
    prior_db2 = np.average(np.square([*priors_db.values()]), weights=links) * _rms_ratio(found) ** 2
    if "receiver.noise_db" in guessed and prior_db2 < ends_db[0] ** 2:
        note = "no repeated scans; kept at its prior"
        kept = {key: Parameter(db, db, note=note) for key, db in priors_db.items()}
        return kept, math.sqrt(ends_db[0] ** 2 - prior_db2) / slope
    spreads = [key for key in ("noise_spread", "ap_noise_spread") if f"receiver.{key}" in guessed]
    ends_db /= _rms_ratio(found.model_copy(update=dict.fromkeys(spreads, 0)))
    note = "no repeated scans; includes local shadowing"
    value_db, low_db, high_db = ends_db.tolist()
    estimates = {k: Parameter(db, value_db, low_db, high_db, note) for k, db in priors_db.items()}
    return estimates | {key: Parameter(getattr(found, key), 0.0) for key in spreads}, 0.0


def _rms_ratio(receiver: Receiver) -> float:
    """The RMS noise over the median link's: the second moment of a log-normal factor."""
    return math.exp(receiver.noise_spread**2 + receiver.ap_noise_spread**2)


def _detection(sim: Simulation, means: PlaceMeans, fit: Fit) -> dict[str, Parameter]:
    """The receiver's curve of misses, fitted to each link's prediction from the other links."""
    given, links = sim.scenario.receiver, fit.links
    sensitivity_dbm = min(fit.detection.threshold_dbm + means.peak_noise_db, means.weakest_dbm)
    heard_share = (links.heard_count / links.scans)[links.valid]
    noise_db = max(means.noise.sd_db if means.noise else 0, _LEAST_SD_DB)
    width_db = share = 0.0
    if (heard_share == 1).all():
        sensitivity_dbm = min(means.effects.signal_dbm(given.sensitivity_dbm), means.weakest_dbm)
    else:
        mean_dbm, variance_db2 = (each[links.valid] for each in fit.cavity_dbm())
        sd_db = np.sqrt(variance_db2 - fit.noise_db2[links.valid] + noise_db**2)
        curve = receiver_curve(
            mean_dbm, sd_db, heard_share, means.weakest_dbm, given.miss_share > 0
        )
        share = curve[2]
        if curve[0] + curve[1] > means.weakest_dbm + _LEAST_WIDTH_DB:
            sensitivity_dbm, width_db = curve[:2]
    estimates = {
        "sensitivity_dbm": Parameter(
            given.sensitivity_dbm, means.effects.reading_dbm(sensitivity_dbm)
        ),
        "detection_width_db": Parameter(given.detection_width_db, means.effects.slope * width_db),
    }
    if given.miss_share:
        estimates["miss_share"] = Parameter(given.miss_share, round(share, 3))
    return estimates


def _losses(sim: Simulation, fit: Fit) -> dict[Barrier, Parameter]:
    bands = sorted({band_index(ap.carrier_ghz) for ap in sim.access_points})
    barriers = [Barrier(m, band) for m in barrier_materials(sim.building) for band in bands]
    estimates = {b: Parameter(b.loss_db, b.loss_db, note=NOT_CROSSED) for b in barriers}
    for index, barrier in enumerate(fit.links.barriers, start=FIRST_LOSS):
        loss, se_db = _of_trend(fit, index, barrier.loss_db), fit.estimate.se[index]
        if fit.prior.free[SATURATION] and sim.building.walls and loss.low > 0:
            # More saturation goes with larger losses, so their error is a factor.
            loss = _of_log_scale(loss.prior, loss.value, se_db / loss.value)
        estimates[barrier] = loss
    return estimates


def _antennas(sim: Simulation, fit: Fit) -> dict[str, Floats]:
    stated_db, heard = sim.world().antenna_weights_db.T, np.unique(fit.links.ap)
    return {
        sim.access_points[ap].name: stated_db[ap] + fit.estimate.own_db[ap, 1:]
        for ap in (heard.tolist() if fit.links.antenna_sd_db else ())
    }


def _phones(means: PlaceMeans, fit: Fit) -> dict[str, Parameter]:
    """Offsets from the phones' mean. That mean cannot be told from the APs' power, and stays 0."""
    roots = fit.estimate.covariance_root[fit.links.phones]
    halves_db = _Z * np.linalg.norm(roots - roots.sum(axis=0) / max(len(roots), 1), axis=1)
    offsets = zip(means.phones, fit.estimate.values[fit.links.phones], halves_db, strict=True)
    return {name: Parameter(0, db, db - half, db + half) for name, db, half in offsets}


def _powers(sim: Simulation, fit: Fit, extra_db: float) -> dict[str, Parameter]:
    estimates, heard = {}, set(fit.links.ap.tolist())
    for number, ap in enumerate(sim.access_points):
        band, prior_dbm = band_index(ap.carrier_ghz), ap.radiated_dbm
        if number in heard:
            change_db, se_db = fit.estimate.power_change_db(number, band)
            value = prior_dbm + change_db + extra_db
            estimates[ap.name] = Parameter(prior_dbm, value, value - _Z * se_db, value + _Z * se_db)
        elif number < sim.own_ap_count:
            shift_db = fit.estimate.values[POWER_SHIFTS][band] + extra_db
            estimates[ap.name] = Parameter(prior_dbm, prior_dbm + shift_db, note=NOT_HEARD)
    return estimates
