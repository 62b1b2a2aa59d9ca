"""Checking the arrays that a localizer is given."""

import numba
import numpy as np
from numpy.typing import ArrayLike

from localization.arrays import Floats, Mask


def column_names(table: object) -> list[object]:
    return list(getattr(table, "columns", []))


def checked_scans(rss: ArrayLike) -> tuple[Floats, Mask]:
    """The scans as an array, and which of them hear an AP."""
    if hasattr(rss, "rss"):
        raise ValueError("a localizer takes arrays: give scans.rss, and to fit scans.positions")
    if hasattr(rss, "astype") and type(rss) is not np.ndarray:
        # What is masked, or missing from a DataFrame, was not heard.
        rss = np.ma.filled(rss.astype(np.float64), np.nan)
    scans = np.asarray(rss, dtype=np.float64, order="C")
    if scans.ndim != 2 or not scans.shape[1]:
        raise ValueError(
            f"rss must have shape (scans, APs), not {scans.shape}; give a single scan as [scan]"
        )
    strongest_dbm = np.empty(len(scans))
    weakest_dbm = _find_extremes(scans, strongest_dbm)
    for dbm in weakest_dbm, strongest_dbm.max(initial=0):
        if not -999 < dbm < 100:
            raise ValueError(
                f"rss holds {dbm:g}, which is no reading in dBm; "
                "mark an AP that was not heard with NaN"
            )
    if _is_filled_with_zeros(scans, strongest_dbm):
        raise ValueError("rss holds many zeros; mark an AP that was not heard with NaN, not 0")
    return scans, strongest_dbm > -np.inf


@numba.njit(nogil=True, cache=True)
def _find_extremes(scans: Floats, strongest_dbm: Floats) -> float:
    """Fill in each scan's strongest reading, and return the weakest of all, or else 0.

    NumPy's `fmax` takes several times as long where NaN and readings alternate.
    """
    weakest_dbm = 0.0
    for scan in range(len(scans)):
        own_dbm = -np.inf
        for ap in range(scans.shape[1]):
            dbm = scans[scan, ap]
            own_dbm = dbm if dbm > own_dbm else own_dbm
            weakest_dbm = dbm if dbm < weakest_dbm else weakest_dbm
        strongest_dbm[scan] = own_dbm
    return weakest_dbm


def _is_filled_with_zeros(scans: Floats, strongest_dbm: Floats) -> bool:
    """Real readings thin out towards 0 dBm. A filling piles up there, and leaves no NaN."""
    if strongest_dbm.max(initial=-1) != 0 or np.isnan(scans).any():
        return False
    zeros, near = np.count_nonzero(scans == 0), np.count_nonzero((scans < 0) & (scans > -10))
    coarsely_rounded = not (scans % 5).any()
    return bool(zeros > 4 * (near + 1)) and not coarsely_rounded


def checked_positions(positions: ArrayLike, n_scans: int) -> Floats:
    places = np.asarray(positions, dtype=np.float64)
    if places.shape not in ((n_scans, 2), (n_scans, 3)):
        raise ValueError(
            f"positions must have shape ({n_scans}, 2) or ({n_scans}, 3), one row per scan, "
            f"not {places.shape}"
        )
    if not np.isfinite(places).all():
        raise ValueError("positions hold NaN or infinite values; drop the scans that have them")
    return places
