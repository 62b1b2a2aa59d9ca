"""The radio map: what a survey heard at each reference point (RP)."""

from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from localization.arrays import Floats, Ints
from localization.places import reference_points


@dataclass(frozen=True)
class Scale:
    """Turns dBm into levels: dB above "not heard", for the APs that the survey heard."""

    aps: Ints
    """The columns in use, in an order set by their readings, so that ties never depend on the
    order in which the APs were given."""
    not_heard_dbm: float
    span_db: float
    """The level of the survey's strongest reading."""

    def levels(self, rss: Floats) -> Floats:
        levels = rss.take(self.aps, axis=1)
        levels -= self.not_heard_dbm
        return np.fmax(levels, 0, out=levels)


@dataclass(frozen=True)
class RadioMap:
    """A survey by RP. Its statistics are (RPs, APs), with the APs in the order of `scale.aps`."""

    rss: Floats
    scale: Scale
    positions: Floats
    rp_of_scan: Ints

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def levels(self) -> Floats:
        """The mean level in dB, a scan that missed the AP counting as 0."""
        return self._totals[1] / np.bincount(self.rp_of_scan)[:, None]

    @cached_property
    def hit_rate(self) -> Floats:
        """The share of the RP's scans that heard the AP."""
        return self._totals[0] / np.bincount(self.rp_of_scan)[:, None]

    @cached_property
    def sd_db(self) -> Floats:
        """The standard deviation of the readings; 0 where there are fewer than two."""
        hits, sums, squares = self._totals
        variance = (squares - sums**2 / np.maximum(hits, 1)) / np.maximum(hits - 1, 1)
        return np.sqrt(np.maximum(variance, 0))

    @cached_property
    def _totals(self) -> Floats:
        totals = np.zeros((3, len(self), len(self.scale.aps)))
        _add_up(self.rss, self.rp_of_scan, self.scale.aps, self.scale.not_heard_dbm, totals)
        return totals


def build_radio_map(rss: Floats, positions: Floats, not_heard_dbm: float | None = None) -> RadioMap:
    """Group the scans by position. Not heard defaults to 1 dB below the weakest reading."""
    return RadioMap(rss, survey_scale(rss, not_heard_dbm), *reference_points(positions))


def survey_scale(rss: Floats, not_heard_dbm: float | None = None) -> Scale:
    """The scale of levels that suits these survey scans."""
    weakest_dbm, strongest_dbm, signature = _summarise(rss)
    if not_heard_dbm is None:
        not_heard_dbm = weakest_dbm.min() - 1
    if strongest_dbm.max() <= not_heard_dbm:
        raise ValueError(f"no reading is above not_heard_dbm = {not_heard_dbm:g}; lower it")
    aps = np.lexsort((signature, strongest_dbm))
    aps = aps[strongest_dbm[aps] > not_heard_dbm]
    return Scale(aps, float(not_heard_dbm), float(strongest_dbm.max() - not_heard_dbm))


def _summarise(rss: Floats) -> Floats:
    """Each AP's weakest reading, its strongest, and a checksum of them all."""
    summary = np.repeat([[np.inf], [-np.inf], [0.0]], rss.shape[1], axis=1)
    _scan_columns(rss, summary[0], summary[1], summary[2])
    return summary


@numba.njit(nogil=True, cache=True)
def _scan_columns(rss: Floats, weakest: Floats, strongest: Floats, checksum: Floats) -> None:
    for scan in range(len(rss)):
        weight = np.sqrt(scan + 2.0)
        for ap in range(rss.shape[1]):
            dbm = rss[scan, ap]
            weakest[ap] = dbm if dbm < weakest[ap] else weakest[ap]
            strongest[ap] = dbm if dbm > strongest[ap] else strongest[ap]
            checksum[ap] += weight * dbm if dbm == dbm else 0.0


@numba.njit(nogil=True, cache=True)
def _add_up(rss: Floats, rp_of_scan: Ints, aps: Ints, not_heard_dbm: float, totals: Floats) -> None:
    for scan in range(len(rss)):
        rp = rp_of_scan[scan]
        for column in range(len(aps)):
            level = rss[scan, aps[column]] - not_heard_dbm
            if level > 0:
                totals[0, rp, column] += 1
                totals[1, rp, column] += level
                totals[2, rp, column] += level * level
