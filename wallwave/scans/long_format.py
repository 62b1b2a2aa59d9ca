"""From one row per reading to one row per scan."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simulator.arrays import Floats, Ints, Mask
from simulator.errors import InputError
from simulator.scenario.radio import band_index
from wallwave.scans.access_points import ap_key
from wallwave.scans.measured import MeasuredScans
from wallwave.scans.scan_numbers import number_scans
from wallwave.tables.cells import shown
from wallwave.tables.columns import Columns
from wallwave.tables.frequencies import FREQUENCY_NAMES, read_frequencies_ghz
from wallwave.tables.input_table import InputTable, check_size

MAX_AGE_S = 5.0
"""Two or three scans of a phone, in which its owner walks about 6 m."""


def pivot(columns: Columns, log: MeasuredScans, notes: list[str]) -> MeasuredScans:
    """Gather a `log` with one reading a row into scans, and add to `notes` how."""
    table, roles, readings = columns.table, columns.roles, log.rss[:, 0]
    labels = [
        label for label in (log.floor, log.building, log.device, log.walk) if label is not None
    ]
    aps, ap_names = number_aps(table, roles["ap"], readings)
    if not ap_names:
        raise table.error("it names no AP; check `ap=`", column=roles["ap"])
    scans, rule = number_scans(columns, aps, log.positions, labels)
    sizes = np.bincount(scans)
    # Where the position drifts within a scan, that of its middle row is used.
    middle_rows = np.argsort(scans, kind="stable")[np.cumsum(sizes) - sizes // 2 - 1]
    check_size(table.source, len(sizes), len(ap_names))
    rss = np.full((len(sizes), len(ap_names)), np.nan)
    rows = np.flatnonzero(~np.isnan(readings))
    if log.age_s is not None:  # A scan may list an AP twice; the newer reading counts.
        rows = rows[np.lexsort((-readings[rows], log.age_s[rows, 0]))]
        listed = pd.DataFrame({"scan": scans, "ap": aps, "time_s": log.time_s}).iloc[rows]
        rows = rows[~listed.duplicated().to_numpy()]
    rss[scans[rows], aps[rows]] = readings[rows]
    if len(overwritten := rows[rss[scans[rows], aps[rows]] != readings[rows]]):
        row = overwritten[0]
        again = np.flatnonzero((scans == scans[row]) & (aps == aps[row]))[-1]
        raise table.error(
            f"{shown(ap_names[aps[row]])} has another reading in the same scan, on "
            f"{table.place(again)}; name the column that tells scans apart with `scan=`, or "
            "the one that tells APs apart with `ap=`",
            row,
        )
    notes.append(f"{len(rows):,} readings make {len(rss):,} scans, told apart by {rule}.")
    ghz = None
    if roles.keys() & FREQUENCY_NAMES:
        ghz = ap_frequencies_ghz(read_frequencies_ghz(table, roles), aps)
        notes.append(f"Frequencies are known for {np.isfinite(ghz).sum():,} of {len(ghz):,} APs.")
    age_s = None
    if log.age_s is not None:
        age_s = np.full_like(rss, np.nan)
        age_s[scans[rows], aps[rows]] = log.age_s[rows, 0]
    middles = log.take(middle_rows)
    return replace(middles, rss=rss, ap_names=ap_names, frequencies_ghz=ghz, age_s=age_s)


def is_fresh(source: str, age_s: Floats, max_age_s: float | None, notes: list[str]) -> Mask:
    """Which readings are young enough to keep. A phone lists an AP long after it last heard it."""
    max_age_s = MAX_AGE_S if max_age_s is None else max_age_s
    stale, count = age_s > max_age_s, np.isfinite(age_s).sum()
    if count and stale.sum() == count:
        raise InputError(
            f"{source}: every reading was last seen over {max_age_s:g} s before its scan, so the "
            "two times may be on different clocks; keep all readings with `max_age_s=inf`"
        )
    if stale.any():
        notes.append(
            f"Dropped {stale.sum():,} of {count:,} readings, which were last seen over "
            f"{max_age_s:g} s before their scan; `max_age_s=` changes that."
        )
    return ~stale


def ap_frequencies_ghz(readings_ghz: Floats, aps: Ints) -> Floats:
    """Each AP's median frequency, as it may change channel; NaN if it is heard in two bands."""
    by_ap = pd.Series(readings_ghz).groupby(aps)
    ghz = by_ap.agg(["min", "median", "max"]).drop(-1, errors="ignore")
    one_band = ghz["min"].map(band_index) == ghz["max"].map(band_index)
    return ghz["median"].where(one_band).to_numpy()


def number_aps(table: InputTable, column: int, readings: Floats) -> tuple[Ints, tuple[str, ...]]:
    """Each row's AP, or -1 for the empty row of a scan that heard nothing, and the APs' names."""
    texts, codes = table.distinct(column)
    names: dict[str, str] = {}
    for text in filter(str.strip, texts):
        names.setdefault(ap_key(text), text.strip())
    numbers = {key: number for number, key in enumerate(names)}
    aps = np.array([numbers.get(ap_key(text), -1) for text in texts])[codes]
    nameless = (aps < 0) & ~np.isnan(readings)
    table.refuse_any(nameless, "the reading has no AP; fill it in or delete the row", column)
    return aps, tuple(names.values())
