"""The mean RSS at each place, and the receiver's noise as repeated scans show it."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtr, ndtri

from localization.places import reference_points
from simulator.arrays import Floats, Ints, Mask
from simulator.scans import Scans
from wallwave.calibration.receiver_effects import ReceiverEffects

_FEWEST_REPEATS = 10
"""Repeated readings needed to measure the noise."""
_ENOUGH_REPEATED, _REPEATED_SHARE = 20, 0.1
"""So many places, or this share of them, must have repeats. Fewer are chance meetings."""
_MOST_PHONES, _WEAK_PERCENTILE = 30, 3
_WALKED_M = 0.15
"""Scans that spread by more than this (RMS) were taken while moving; less is jitter."""
CLEAR_SDS = 3.0
"""Readings this many SDs above the sensitivity are not censored."""
_SLACK_SDS = 1.5
"""A mean is only roughly known, so it may lie this many SDs lower when misses are explained."""


@dataclass(frozen=True)
class Noise:
    """The spread of repeated readings, their rounding included."""

    sd_db: float
    log_se: float
    """The standard error of its logarithm."""


@dataclass(frozen=True)
class PlaceMeans:
    """One row per position and one column per AP."""

    places: Floats
    """(places, 3): x, y and floor."""
    scatter_m2: Floats
    """(places, 2, 2): the covariance of the x and y of its scans."""
    place_of_scan: Ints
    scans: Floats
    """(places,)"""
    heard_count: Floats
    """How many of those scans heard the AP."""
    rss_dbm: Floats
    """The mean reading, allowing for those too weak to hear; NaN where there is none."""
    squares_db2: Floats
    """The sum of the readings' squared distances from their mean."""
    noise: Noise | None
    """None without repeated scans."""
    weakest_dbm: float
    effects: ReceiverEffects
    """Those whose mean has been taken out of all these values."""
    ap_names: tuple[str, ...]
    phones: tuple[str, ...]
    """Those whose offsets are fitted: none unless the scans name several."""
    phone_shares: Floats
    """(places, phones): the share of each place's scans that each took."""
    deafness_db: Floats
    """(places,): how much sooner than most those phones stop hearing, by their weak readings."""

    @classmethod
    def of(cls, scans: Scans, effects: ReceiverEffects, *, gradual: bool = False) -> Self:
        """From matched scans. With `gradual`, misses may begin well above the sensitivity."""
        centres_m, place_of_scan = reference_points(scans.positions)
        count = np.bincount(place_of_scan).astype(float)
        # Whole millimetres keep the written scenario short; adding 0 turns -0.0 into 0.0.
        places = np.column_stack([centres_m[:, :2].round(3) + 0.0, np.empty(len(count))])
        places[place_of_scan, 2] = scans.floor
        away_m = (scans.positions - centres_m[place_of_scan])[:, :2]
        scatter_m2 = np.zeros((len(places), 2, 2))
        np.add.at(scatter_m2, place_of_scan, away_m[:, :, None] * away_m[:, None])
        scatter_m2 /= count[:, None, None]
        scan, ap = np.nonzero(~np.isnan(scans.rss))
        step_db = float((scans.rss[scan, ap] % 1 == 0).all())
        weakest_dbm = effects.signal_dbm(float(np.nanmin(scans.rss)) - step_db / 2)
        scans = replace(scans, rss=effects.signal_dbm(scans.rss))
        readings_dbm, shape = scans.rss[scan, ap], (len(places), len(scans.ap_names))
        link = np.ravel_multi_index((place_of_scan[scan], ap), shape)

        def total(values: Floats | None = None) -> Floats:
            return np.bincount(link, values, math.prod(shape)).reshape(shape).astype(float)

        heard_count = total()
        mean_dbm = total(readings_dbm) / np.where(heard_count, heard_count, np.nan)
        squares_db2 = total((readings_dbm - mean_dbm.flat[link]) ** 2)
        if (walked := _walked_m2(scatter_m2) > 0).any():
            variance_db2 = _variance_between_neighbours(scans, place_of_scan, walked)
            squares_db2[walked] = (variance_db2 * (heard_count - 1))[walked]
        repeated = (count > 1).sum() >= min(_ENOUGH_REPEATED, _REPEATED_SHARE * len(count))
        noise = _pooled_noise(mean_dbm - weakest_dbm, heard_count * repeated, squares_db2)
        if noise and noise.sd_db:
            share = heard_count / count[:, None]
            partly = (share > 0) & (share < 1)
            margin = (mean_dbm[partly] - weakest_dbm) / noise.sd_db
            mean_dbm[partly] -= noise.sd_db * _truncation_bias(margin, share[partly], gradual)
        return cls(
            places,
            scatter_m2,
            place_of_scan,
            count,
            heard_count,
            mean_dbm,
            squares_db2,
            noise,
            weakest_dbm,
            effects,
            scans.ap_names,
            *_phones(scans, place_of_scan),
        )

    def __len__(self) -> int:
        return len(self.places)

    def noise_of(self, aps: Mask) -> Noise | None:
        """`noise`, of some APs alone."""
        if aps.all():
            return self.noise
        by_link = self.rss_dbm - self.weakest_dbm, self.heard_count, self.squares_db2
        return _pooled_noise(*(each[:, aps] for each in by_link))

    @property
    def xy_m(self) -> Floats:
        return self.places[:, :2]

    @property
    def floor(self) -> Ints:
        return self.places[:, 2].astype(np.int64)

    @property
    def walked_m2(self) -> Floats:
        """The mean square distance of a place's scans from its centre; 0 if they stood still."""
        return _walked_m2(self.scatter_m2)

    @property
    def peak_noise_db(self) -> float:
        """The median of the largest noise among a place's scans, by which a weak AP is heard."""
        sd_db = self.noise.sd_db if self.noise else 0
        return float(sd_db * ndtri(0.5 ** (1 / np.median(self.scans))))


def _phones(scans: Scans, place_of_scan: Ints) -> tuple[tuple[str, ...], Floats, Floats]:
    device = np.zeros(len(scans)) if scans.device is None else scans.device
    names, phone = np.unique(device.astype(str), return_inverse=True)
    commonest = np.sort(np.argsort(-np.bincount(phone))[: _MOST_PHONES if len(names) > 1 else 0])
    shares = np.zeros((place_of_scan.max() + 1, len(commonest)))
    np.add.at(shares, place_of_scan, phone[:, None] == commonest)
    shares /= np.bincount(place_of_scan)[:, None]
    readings = (scans.rss[phone == number] for number in commonest)
    weak_dbm = [
        np.percentile(np.append(r[~np.isnan(r)], np.nanmedian(scans.rss)), _WEAK_PERCENTILE)
        for r in readings
    ]
    deafness_db = shares @ (np.array(weak_dbm) - sum(weak_dbm) / max(len(weak_dbm), 1))
    return tuple(names[commonest].tolist()), shares, deafness_db


def _walked_m2(scatter_m2: Floats) -> Floats:
    spread_m2 = np.einsum("pii->p", scatter_m2)
    return np.where(spread_m2 > _WALKED_M**2, spread_m2, 0)


def _variance_between_neighbours(scans: Scans, place_of_scan: Ints, walked: Mask) -> Floats:
    """(places, APs): half the mean square difference between each scan and its nearest one.

    On a walk the signal itself changes within a place, which the plain variance would count as
    noise (Rice 1984). NaN where no such pair hears the AP.
    """
    rows = np.flatnonzero(walked[place_of_scan])
    two = KDTree(scans.positions[rows]).query(scans.positions[rows], k=2)[1]
    nearest = rows[np.where(two[:, 0] == np.arange(len(rows)), two[:, 1], two[:, 0])]
    halves_db2 = (scans.rss[rows] - scans.rss[nearest]) ** 2 / 2
    sums_db2, pairs = np.zeros((2, len(walked), len(scans.ap_names)))
    np.add.at(sums_db2, place_of_scan[rows], np.nan_to_num(halves_db2))
    np.add.at(pairs, place_of_scan[rows], ~np.isnan(halves_db2))
    return sums_db2 / np.where(pairs, pairs, np.nan)


def _pooled_noise(margin_db: Floats, heard_count: Floats, squares_db2: Floats) -> Noise | None:
    """From links clear of the sensitivity, whose spread is not truncated."""
    repeated = (heard_count > 1) & ~np.isnan(squares_db2)
    repeats, squares_db2 = heard_count[repeated] - 1, squares_db2[repeated]
    if repeats.sum() < _FEWEST_REPEATS:
        return None
    clear = margin_db[repeated] >= CLEAR_SDS * math.sqrt(squares_db2.sum() / repeats.sum())
    if repeats[clear].sum() >= _FEWEST_REPEATS:
        repeats, squares_db2 = repeats[clear], squares_db2[clear]
    variance_db2 = squares_db2.sum() / repeats.sum()
    if variance_db2 < 1e-12:
        return Noise(0.0, 0.0)
    # From the scatter between links, since real repeats are not independent: phones reuse scans.
    scatter = np.linalg.norm(squares_db2 / variance_db2 - repeats) / repeats.sum()
    return Noise(math.sqrt(variance_db2), max(scatter, math.sqrt(2 / repeats.sum())) / 2)


def _truncation_bias(margin: Floats, share_heard: Floats, gradual: bool) -> Floats:
    """How far the heard readings' mean is above that of all readings, in noise SDs.

    It is the mean of a truncated Gaussian. Misses of a strong signal are dropouts, not truncation.
    """
    bias = np.zeros_like(margin)
    for _ in range(20):  # A fixed-point iteration, as the true margin depends on the bias.
        kept = np.maximum(share_heard, ndtr(margin - bias - _SLACK_SDS))
        bias = np.exp(-0.5 * ndtri(kept) ** 2) / (math.sqrt(2 * math.pi) * kept)
    if not gradual:
        return bias
    # Heard with the chance p = 1 - exp(-margin / width), the bias is the slope of ln p.
    missed = 1 - share_heard
    return np.minimum(bias, -missed * np.log(missed) / (share_heard * np.maximum(margin, 1e-3)))
