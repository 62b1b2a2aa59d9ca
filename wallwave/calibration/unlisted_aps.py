"""The APs that scans hear and a scenario lacks: which names are one radio, and in which band."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.arrays import Floats
from simulator.scans import Scans
from simulator.scenario.radio import BAND_CARRIER_GHZ, band_index
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.receiver_effects import ReceiverEffects

FEWEST_HEARD = 3
"""An AP must be heard at so many places to be given a place of its own."""
_FEWEST_SHARED, _LEAST_OVERLAP = 6, 0.5
"""Two names of a radio are both heard at so many places, and at this share of either's."""
_STEADY_GAP_DB, _SCAN_GAP_DB = 3.5, 5.0
"""Their means differ by at most this RMS, of which the second part averages out over scans."""
_MOST_OFFSET_DB = 2.0
_MOST_UNSHARED = 0.2
"""Of their maps' variance: a correlation of 0.8. Weak APs are alike without being one."""
_BAND_IN_NAME = re.compile(r"(?<![^\W_])(?:(5|6) ?g(?:hz)?|(ble|i?beacon))(?![a-z])", re.IGNORECASE)


def names_by_radio(
    scans: Scans, listed: Mapping[int, bool]
) -> tuple[dict[int, list[int]], list[int]]:
    """The further columns of each radio's first column, and those heard too seldom to fit.

    `listed` has the columns that the scenario knows, and whether each can take further names. A
    name joins the best-heard radio whose signal it follows as closely as noise allows.
    """
    means = PlaceMeans.of(scans, ReceiverEffects())
    heard = (means.heard_count > 0).astype(float)
    level_db = np.nan_to_num(means.rss_dbm - np.nanmean(means.rss_dbm))
    count, both = heard.sum(axis=0), heard.T @ heard
    # Entry (a, b) is over the places that hear both a and b.
    mean_db, square_db2, product_db2 = (
        each / both.clip(1)
        for each in (level_db.T @ heard, level_db.T**2 @ heard, level_db.T @ level_db)
    )
    gap_db2, variance_db2 = square_db2 + square_db2.T - 2 * product_db2, square_db2 - mean_db**2
    band = np.array([band_index(ghz) for ghz in _carriers_ghz(scans)])
    alike = (
        (both >= np.maximum(_FEWEST_SHARED, _LEAST_OVERLAP * (count + count[:, None] - both)))
        & (gap_db2 <= _STEADY_GAP_DB**2 + _SCAN_GAP_DB**2 / np.median(means.scans))
        & (gap_db2 <= _MOST_UNSHARED * (variance_db2 + variance_db2.T))
        & (np.abs(mean_db - mean_db.T) <= _MOST_OFFSET_DB)
        & (band == band[:, None])
    )
    radios: dict[int, list[int]] = {column: [] for column, takes in listed.items() if takes}
    seldom = []
    for column in sorted(range(len(count)), key=lambda c: (-count[c], scans.ap_names[c])):
        if column in listed or not count[column]:
            continue
        if firsts := [first for first in radios if alike[first, column]]:
            radios[min(firsts, key=lambda first: gap_db2[first, column])].append(column)
        elif count[column] >= FEWEST_HEARD:
            radios[column] = []
        else:
            seldom.append(column)
    return dict(sorted(radios.items())), seldom


def stated_band(scans: Scans, column: int) -> dict[str, Any]:
    """The AP's `frequency_ghz` by the scans, or its `band` by a name such as "lab-5G"; or none."""
    if scans.frequencies_ghz is not None and np.isfinite(ghz := scans.frequencies_ghz[column]):
        return {"frequency_ghz": float(ghz)}
    found = _BAND_IN_NAME.search(scans.ap_names[column])
    return {"band": found[1] or "ble"} if found else {}


def _carriers_ghz(scans: Scans) -> Floats:
    stated = (stated_band(scans, column) for column in range(len(scans.ap_names)))
    return np.array(
        [s.get("frequency_ghz", BAND_CARRIER_GHZ[s.get("band", "2.4")]) for s in stated]
    )
