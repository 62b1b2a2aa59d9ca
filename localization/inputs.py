"""Checking the arrays that a localizer is given."""

from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from localization.arrays import Floats, Mask

_WEAKEST_PLAUSIBLE_DBM = -10
"""Scans with nothing weaker than this are in some other unit: a phone reads -30 dBm at 1 m."""
_FEWEST_READINGS_TO_JUDGE = 3
_NEAR_DB = 5
_PILE_RATIO = 4
"""A pile has this many times the readings that lie within `_NEAR_DB` of it."""
_LEAST_FILLED_SHARE = 0.1


def column_names(table: object) -> list[object]:
    return list(getattr(table, "columns", []))


def checked_scans(rss: ArrayLike, not_heard_dbm: float | None = None) -> tuple[Floats, Mask]:
    """The scans as an array, and which of them hear an AP.

    A filling at or below `not_heard_dbm` is let through, since it counts as "not heard" anyway.
    """
    if issparse(rss):
        raise ValueError('sparse input is not supported, since 0 is a reading and NaN "not heard"')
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
    if weakest_dbm > _WEAKEST_PLAUSIBLE_DBM and (scans < np.inf).sum() >= _FEWEST_READINGS_TO_JUDGE:
        raise ValueError(
            f"rss runs from {np.nanmin(scans):.3g} to {np.nanmax(scans):.3g}, so it is not in dBm "
            "(about -100 to -20); give the readings unscaled, with NaN for not heard"
        )
    suspects = [0.0] if strongest_dbm.max(initial=-1) == 0 else []
    is_round = weakest_dbm % (1 if weakest_dbm <= -120 else 5) == 0 and weakest_dbm <= -100
    if is_round and (not_heard_dbm is None or weakest_dbm > not_heard_dbm):
        suspects.append(weakest_dbm)
    for dbm in suspects:
        if _is_filling(scans, dbm):
            raise ValueError(
                f"rss piles up at {dbm:g}; mark an AP that was not heard with NaN, not {dbm:g}"
            )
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


def _is_filling(scans: Floats, value_dbm: float) -> bool:
    """Whether a value at an end of the scale stands for "not heard".

    Real readings thin out towards either end. A filling piles up there, in several columns.
    """
    filled = scans == value_dbm
    count, near = np.count_nonzero(filled), np.count_nonzero(abs(scans - value_dbm) < _NEAR_DB)
    if count <= _PILE_RATIO * (near - count + 1) or np.count_nonzero(filled.any(axis=0)) < 2:
        return False
    if np.isnan(scans).any() and count < _LEAST_FILLED_SHARE * scans.size:
        return False  # Some phones report their weakest signals as -100 dBm.
    # Readings in steps of several dB have no neighbours, and so all look like piles.
    return bool(np.diff(np.unique(scans[np.isfinite(scans)])).min(initial=np.inf) < _NEAR_DB)


def checked_positions(positions: ArrayLike, n_scans: int) -> Floats:
    """(scans, 2 or 3) finite coordinates."""
    places = np.asarray(positions, dtype=np.float64)
    if places.shape not in ((n_scans, 2), (n_scans, 3)):
        raise ValueError(
            f"positions must have shape ({n_scans}, 2) or ({n_scans}, 3), one row per scan, "
            f"not {places.shape}"
        )
    if not np.isfinite(places).all():
        raise ValueError("positions hold NaN or infinite values; drop the scans that have them")
    return places


def checked_fixes(answer: Any, n_scans: int, n_axes: int, source: str = "predict") -> Floats:
    """What a user's method returned, as (scans, axes) finite coordinates."""
    fixes = np.asarray(answer, dtype=np.float64)
    if fixes.shape != (n_scans, n_axes):
        raise ValueError(
            f"{source} returned shape {fixes.shape}; it must return {(n_scans, n_axes)}, "
            "one position per scan"
        )
    if not np.isfinite(fixes).all():
        raise ValueError(
            f"{source} returned NaN or infinite positions; NaN in rss means not heard, "
            "so fill or skip those readings"
        )
    return fixes


def own_copy(arguments: dict[str, Any]) -> dict[str, Any]:
    """For a user's method, which may change its arrays; other methods will get the same ones."""
    return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in arguments.items()}
