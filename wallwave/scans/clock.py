"""A column of times, in seconds, whether it holds numbers of any unit, dates or times of day."""

import warnings

import numpy as np
import pandas as pd

from simulator.arrays import Floats, Ints, Mask
from wallwave.tables.cells import shown
from wallwave.tables.columns import split_unit
from wallwave.tables.input_table import InputTable

UNITS_PER_S = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "days": 1 / 86_400}
_GUESSED_UNITS = ("s", "ms", "us", "ns", "days")  # Spreadsheets count days.
LATEST_S = 1e12
"""Far beyond any clock, and small enough to keep milliseconds."""
LATEST_NS = LATEST_S * 1e9
_UNIX_S = (1e9, 4e9)
"""The years 2001 to 2096."""
_YEARS = (1800, 2200)
_SPEEDS_M_S = (0.03, 10.0)
"""From a shuffle to a sprint. The range is too narrow to hold two of the guessed units."""


def read_times_s(
    table: InputTable, column: int, unit: str | None, xy_m: Floats, walks: Ints
) -> tuple[Floats, str]:
    """The times, and their unit: that given, that in the header, or the only one that fits."""
    numbers = table.numbers(column, lenient=True)
    if np.isfinite(numbers).mean() < 0.5:
        return read_dates_s(table, column), "dates"
    numbers = table.finite_numbers(column)
    table.refuse_outside(numbers, [column], -LATEST_NS, LATEST_NS, "a time")
    unit = unit or split_unit(table.names[column]).unit
    if unit not in UNITS_PER_S:
        unit = _likely_unit(numbers, xy_m, walks)
    if unit is None:
        cure = f"give `time_unit=` ({', '.join(UNITS_PER_S)})"
        raise table.error(f"the unit of these times is not clear; {cure}", column=column)
    time_s = numbers / UNITS_PER_S[unit]
    table.refuse_outside(time_s, [column], -LATEST_S, LATEST_S, "a time in seconds")
    return time_s, unit


def _likely_unit(times: Floats, xy_m: Floats, walks: Ints) -> str | None:
    """That which makes the times recent Unix dates, or the walker's speed a person's."""
    typical = np.median(times)
    dated = [u for u in _GUESSED_UNITS if _UNIX_S[0] < typical / UNITS_PER_S[u] < _UNIX_S[1]]
    order = np.lexsort((times, walks))
    moved_m = np.linalg.norm(np.diff(xy_m[order], axis=0), axis=1)
    order = order[np.r_[True, (moved_m > 0) | (np.diff(walks[order]) != 0)]]
    moved_m, took = np.linalg.norm(np.diff(xy_m[order], axis=0), axis=1), np.diff(times[order])
    moving = (np.diff(walks[order]) == 0) & (took > 0)
    if not moving.any():
        return dated[0] if dated else "s"
    speed = np.median(moved_m[moving] / took[moving])
    paced = [u for u in _GUESSED_UNITS if _SPEEDS_M_S[0] < speed * UNITS_PER_S[u] < _SPEEDS_M_S[1]]
    # Milliseconds since a phone started two weeks ago look like the seconds since 1970.
    if dated == ["s"] and paced == ["ms"]:
        return None
    return next(iter(dated + paced), None)


def read_dates_s(table: InputTable, column: int, needed: Mask | bool = True) -> Floats:
    """Seconds since 1970; or since midnight, for times of day."""
    distinct, codes = table.distinct(column)
    texts = pd.Series(distinct).str.strip().str.replace(r"(?<=:\d\d),", ".", regex=True)
    if texts.str.fullmatch(r"\d+:\d\d:\d\d(\.\d+)?").mean() > 0.5:
        spans = pd.to_timedelta(texts, errors="coerce")
    else:
        texts = texts.where(texts.str.contains(r"\d:\d\d:\d|T\d|\d \d+:\d"))
        dates = pd.to_datetime(texts, errors="coerce", utc=True, format="ISO8601")
        if dates.isna().any():
            with warnings.catch_warnings(action="ignore"):  # pandas says when it guesses.
                dates = pd.to_datetime(texts, errors="coerce", utc=True, format="mixed")
        # Some programs write year 1 for a missing date, and pandas overflows on such years.
        spans = dates.where(dates.dt.year.between(*_YEARS)) - pd.Timestamp(0, tz="UTC")
    time_s = spans.dt.total_seconds().to_numpy()
    wrong = np.isnan(time_s)[codes] & needed
    cell = shown(distinct[codes[wrong.argmax()]])
    problem = f"{cell} is not a time; write a number, or a date such as 2024-05-31 14:03:07.5"
    table.refuse_any(wrong, problem, column)
    return time_s[codes]
