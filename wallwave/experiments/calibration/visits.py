"""Scans summed up by position, and what repeated scans say about the receiver's noise."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from localization.places import reference_points
from simulator.arrays import Floats
from simulator.scans import Scans

_FEWEST_REPEATS = 10
"""Repeated readings needed to measure the noise."""
_CLEAR_SDS = 3.0
_DOUBT_SDS = 1.5
"""A level is only roughly known, so misses this far above where they belong count as too weak."""


@dataclass(frozen=True)
class Noise:
    """The spread of repeated readings, their rounding included."""

    sd_db: float
    log_se: float
    """The standard error of its logarithm."""


@dataclass(frozen=True)
class Visits:
    """One row per position and one column per AP."""

    spots: Floats
    """(positions, 3): x, y and floor."""
    scans: Floats
    """(positions,)"""
    hits: Floats
    """How many of those scans heard the AP."""
    level_dbm: Floats
    """The mean reading, allowing for those too weak to hear; NaN where there is none."""
    noise: Noise | None
    """None without repeated scans."""
    weakest_dbm: float
    step_db: float
    """1 where all readings are whole dBm, else 0."""

    @classmethod
    def of(cls, scans: Scans) -> Self:
        """From scans that have been matched to a scenario."""
        # Positions within a centimetre are one; adding 0 makes -0.0 a plain zero.
        rows = np.column_stack([scans.positions.round(2) + 0.0, np.asarray(scans.floor, float)])
        spots, spot_of_scan = reference_points(rows)
        scan, ap = np.nonzero(~np.isnan(scans.rss))
        readings_dbm, shape = scans.rss[scan, ap], (len(spots), len(scans.ap_names))
        link = np.ravel_multi_index((spot_of_scan[scan], ap), shape)

        def total(values: Floats | None = None) -> Floats:
            return np.bincount(link, values, math.prod(shape)).reshape(shape).astype(float)

        hits, count = total(), np.bincount(spot_of_scan).astype(float)
        mean_dbm = total(readings_dbm) / np.where(hits, hits, np.nan)
        squares_db2 = total((readings_dbm - mean_dbm.flat[link]) ** 2)
        step_db = float((readings_dbm == readings_dbm.round()).all())
        weakest_dbm = float(readings_dbm.min()) - step_db / 2
        noise = _pooled_noise(mean_dbm - weakest_dbm, hits, squares_db2)
        if noise and noise.sd_db:
            share = hits / count[:, None]
            partly = (share > 0) & (share < 1)
            margin = (mean_dbm[partly] - weakest_dbm) / noise.sd_db
            mean_dbm[partly] -= noise.sd_db * _lift_by_censoring(margin, share[partly])
        return cls(spots, count, hits, mean_dbm, noise, weakest_dbm, step_db)

    def __len__(self) -> int:
        return len(self.spots)

    @property
    def reach_db(self) -> float:
        """How far below the sensitivity a level is still heard, by the luckiest of the scans."""
        return (
            float(self.noise.sd_db * ndtri(0.5 ** (1 / np.median(self.scans)))) if self.noise else 0
        )


def _pooled_noise(margin_db: Floats, hits: Floats, squares_db2: Floats) -> Noise | None:
    """From links clear of the sensitivity, whose spread is not cut short."""
    repeated = hits > 1
    repeats, squares_db2, margin_db = hits[repeated] - 1, squares_db2[repeated], margin_db[repeated]
    if repeats.sum() < _FEWEST_REPEATS:
        return None
    clear = margin_db >= _CLEAR_SDS * math.sqrt(squares_db2.sum() / repeats.sum())
    if repeats[clear].sum() >= _FEWEST_REPEATS:
        repeats, squares_db2 = repeats[clear], squares_db2[clear]
    variance_db2 = squares_db2.sum() / repeats.sum()
    if variance_db2 < 1e-12:
        return Noise(0.0, 0.0)
    # From the scatter between links, since real repeats are not independent: phones reuse scans.
    scatter = np.linalg.norm(squares_db2 / variance_db2 - repeats) / repeats.sum()
    return Noise(math.sqrt(variance_db2), max(scatter, math.sqrt(2 / repeats.sum())) / 2)


def _lift_by_censoring(margin: Floats, share_heard: Floats) -> Floats:
    """How far the heard readings' mean is above that of all readings, in noise SDs.

    It is the mean of a truncated Gaussian. Misses that the level cannot explain cut nothing off.
    """
    lift = np.zeros_like(margin)
    for _ in range(20):
        kept = np.maximum(share_heard, ndtr(margin - lift - _DOUBT_SDS))
        lift = np.exp(-0.5 * ndtri(kept) ** 2) / (math.sqrt(2 * math.pi) * kept)
    return lift
