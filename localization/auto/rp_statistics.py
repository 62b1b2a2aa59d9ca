"""A survey, reduced to what the fields are fitted to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from localization.arrays import Floats, Ints, Mask
from localization.geometry import group_means
from localization.radio_map import RadioMap, RssScale

_BELOW_ANY_READING_DBM = -1000.0


@dataclass(frozen=True)
class RpStatistics:
    """Statistics by (RP, AP)."""

    rps: Floats
    """(RPs, 3) positions."""
    scans: Ints
    """How many were taken at each RP."""
    hits: Floats
    """How many of them heard the AP."""
    mean_dbm: Floats
    """The mean of those readings, or NaN."""
    scatter_db2: float
    """The sum of squares of all readings about their means."""
    repeats: float
    """Its degrees of freedom."""

    def only(self, kept: Mask) -> Self:
        """The survey without the other RPs."""
        columns = ("rps", "scans", "hits", "mean_dbm")
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})


def summarise(rss: Floats, points: Floats, rp_of_scan: Ints) -> RpStatistics:
    """Pool the scans of each RP, which stands at the mean of their positions."""
    scale = RssScale(np.arange(rss.shape[1]), _BELOW_ANY_READING_DBM, 0)
    by_rp = RadioMap(rss, scale, group_means(points, rp_of_scan), rp_of_scan)
    scans = np.bincount(rp_of_scan)
    hits = np.rint(by_rp.hit_rate * scans[:, None])
    mean_dbm = scale.not_heard_dbm + by_rp.above_floor_db / np.where(hits, by_rp.hit_rate, np.nan)
    repeats = (hits - 1).clip(0)
    scatter_db2 = (repeats * by_rp.sd_db**2).sum()
    return RpStatistics(by_rp.positions, scans, hits, mean_dbm, scatter_db2, repeats.sum())
