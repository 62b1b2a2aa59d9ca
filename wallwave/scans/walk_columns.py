"""The columns that make a table's scans walks: which walk, when, and how old each reading is."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from simulator.arrays import Floats, Mask
from simulator.errors import InputError
from wallwave.scans.access_points import holds_readings
from wallwave.scans.clock import LATEST_NS, UNITS_PER_S, read_dates_s, read_times_s
from wallwave.scans.file_layouts import TIME_NAMES
from wallwave.scans.measured import MeasuredScans, ReadOptions
from wallwave.tables.columns import NUMBERING, Columns

_WALK = f"walk{NUMBERING}"
_MAYBE_WALK = f"(trajectory|traj|track|trace|path|route|trip){NUMBERING}"
_ELAPSED = "(time|timestamp|t|elapsed|epoch|unix)*(sec|secs|seconds|millis|milliseconds)?|date"
_LAST_SEEN = ("(wifi|ap)?lastseen(at|time|timestamp|ts)?",)
_LEAST_MOVING = 0.3
"""On a walk, at least this share of the scans is somewhere else than the one before."""
_OLDEST_S = 3600


def match_walk_roles(columns: Columns) -> None:
    """A column such as "path" names walks only if there are times, and the walker moves."""
    table, roles = columns.table, columns.roles
    is_an_ap = partial(holds_readings, table)
    times = (*TIME_NAMES, f"(?=.)({_ELAPSED})")
    columns.match("walk", (_WALK,), is_an_ap)
    if "time" in roles or columns.candidates(times, is_an_ap):
        columns.match(
            "walk", (_MAYBE_WALK,), lambda c: is_an_ap(c) or not _moves(columns, table.text(c))
        )
    if "walk" in roles:
        columns.match("time", times, lambda c: is_an_ap(c) or table.names[c] != "time_s")
        if "rss" in roles:
            columns.match("last_seen", _LAST_SEEN)
        columns.match("time", times, is_an_ap)
    if "last_seen" in roles and not roles.keys() >= {"rss", "time"}:
        raise table.error(
            "a last-seen column needs one row per reading, and the scans' times; give `time=`, "
            "or leave it out with `ignore=`"
        )


def _moves(columns: Columns, walks: np.ndarray) -> bool:
    table, roles = columns.table, columns.roles
    rows = pd.DataFrame({axis: table.distinct(roles[axis])[1] for axis in "xy"}).assign(walk=walks)
    places, count = len(rows.drop_duplicates()), rows["walk"].nunique()
    if "rss" in roles:  # Each scan lists a steady AP once.
        rows["ap"] = table.distinct(roles["ap"])[1]
        rows = rows[rows.groupby(list(rows.columns)).cumcount() > 0]
        repeats = rows.value_counts().groupby(["x", "y", "walk"]).max().sum()
    else:
        repeats = len(rows) - places
    return places - count > _LEAST_MOVING * (places + repeats - count)


def with_walks(
    columns: Columns, rows: MeasuredScans, options: ReadOptions, notes: list[str]
) -> MeasuredScans:
    """The table's `rows` with their times and, in a log of readings, their ages."""
    table, roles = columns.table, columns.roles
    walk = rows.walk
    if walk is not None:
        cure = "fill it in, or leave the column out with `ignore=`"
        table.refuse_any(walk == "", f"the scan has no walk; {cure}", roles["walk"])
        if rows.device is not None and pd.Series(rows.device).groupby(walk).nunique().max() > 1:
            walk = walk + " " + rows.device
            notes.append("Devices share the name of a walk, so each device's is a walk apart.")
    elif "time" in columns.stated and _moves(columns, np.zeros(len(table))):
        walk = np.full(len(table), "1", dtype=object) if rows.device is None else rows.device
    if "time" not in roles or (walk is None and "last_seen" not in roles):
        return replace(rows, walk=walk)
    numbers = np.zeros(len(table), dtype=int) if walk is None else pd.factorize(walk)[0]
    try:
        time_s, unit = read_times_s(
            table, roles["time"], options.time_unit, rows.positions[:, :2], numbers
        )
    except InputError as error:
        if roles.keys() & {"walk", "last_seen"}:
            raise
        notes.append(f"The scans are not taken as a walk: {error}.")
        return rows
    count = "" if walk is None else f"{numbers.max() + 1:,} walk(s). "
    notes.append(f"{count}Times are in {unit}.")
    age_s = _ages_s(columns, time_s, ~rows.blind) if "last_seen" in roles else None
    return replace(rows, walk=walk, time_s=time_s, age_s=age_s)


def _ages_s(columns: Columns, time_s: Floats, heard: Mask) -> Floats:
    """(rows, 1). The unit of the last-seen times is that which puts them nearest the scans'."""
    table, column = columns.table, columns.roles["last_seen"]
    numbers = table.numbers(column, lenient=True)
    table.refuse_outside(numbers, [column], -LATEST_NS, LATEST_NS, "a time")
    choices_s = [numbers / per_s for per_s in UNITS_PER_S.values()]
    if np.isnan(numbers).all():
        choices_s = [read_dates_s(table, column, needed=heard)]
    table.refuse_any(heard & ~np.isfinite(choices_s[0]), "a time is missing; fill it in", column)
    apart_s = [np.median(abs(time_s - seen_s)[heard]) if heard.any() else 0 for seen_s in choices_s]
    if min(apart_s) > _OLDEST_S:
        cure = "convert them, or leave the column out with `ignore=`"
        raise table.error(f"these times are not on the scans' clock; {cure}", column=column)
    return (time_s - choices_s[np.argmin(apart_s)]).round(6).clip(0)[:, None]
