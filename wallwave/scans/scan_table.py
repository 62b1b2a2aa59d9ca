"""From a clean table to scans, with a note of every decision on the way."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.scans import LABELS
from wallwave.scans import file_layouts, heights, positions
from wallwave.scans.access_points import ap_key, find_ap_columns, holds_readings
from wallwave.scans.clock import LATEST_S
from wallwave.scans.file_layouts import HEADERLESS, OWN, UJI, FileLayout, matching, pick_columns
from wallwave.scans.long_format import is_fresh, pivot
from wallwave.scans.markers import read_rss
from wallwave.scans.measured import MeasuredScans, ReadOptions
from wallwave.scans.public_surveys import numbered_aps
from wallwave.scans.scan_numbers import describes_readings
from wallwave.scans.walk_columns import match_walk_roles, with_walks
from wallwave.tables.cells import list_names, spelling_key
from wallwave.tables.columns import FLOOR_HINT, Columns
from wallwave.tables.input_table import InputTable

_NOT_OF_AN_AP = r"^(?!(w?ap|access point|beacon|router|tx)\b)"
_UJI_CAMPUS = (-7500, 4_864_880)  # In Web Mercator, whose scale there is cos(39.99 degrees).


def interpret(table: InputTable, layout: FileLayout, options: ReadOptions) -> MeasuredScans:
    """The scans in a table that has one column per AP or one row per reading."""
    means = matching(table, file_layouts.MEAN_RSS_PATTERN)
    frequencies = matching(table, file_layouts.FREQUENCY_PATTERN)
    ignored = pick_columns(table, options.ignore)
    stated = _stated_aps(table, layout, options)
    is_wide = bool(stated or options.ap_columns)
    ages = matching(table, file_layouts.AGE_PATTERN)
    axes = map(table.find, file_layouts.ODOMETRY_COLUMNS)
    odometry = [column for column in axes if column is not None and column not in ignored]
    used = {*ignored, *stated, *means, *frequencies, *ages, *odometry}
    columns = file_layouts.find_roles(table, options, used, is_wide)
    if layout is OWN:
        columns.match("time", ("time",), lambda column: table.names[column] != "time_s")
    match_walk_roles(columns)
    roles = columns.roles
    if "rss" in roles:
        if not columns.stated & {"ap", "rss"} and len(find_ap_columns(columns, ask=False)) > 1:
            raise table.error(
                "it could have one row per reading or one column per AP; give `ap=` and `rss=` "
                "for the first, or `ap_columns=` for the second"
            )
        aps = {roles["rss"]: ""}
    elif stated:
        taken = {*ignored, *roles.values()}
        aps = {column: name for column, name in stated.items() if column not in taken}
    else:
        # A test's doubtful columns are not asked about: `align` keeps only the survey's APs.
        known = options.known_aps
        found = find_ap_columns(
            columns, known, ask=not known, every=is_wide, unsigned=options.unsigned
        )
        aps = {column: table.names[column] for column in found}
    readings = [] if is_wide else columns.candidates(file_layouts.RSS_NAMES)
    if len(readings) == 1 and {*aps} <= {*readings} and holds_readings(table, readings[0]):
        raise table.error("it has one row per reading; name the column of APs with `ap=`")
    if layout is HEADERLESS and "rss" not in roles:
        aps = dict(zip(aps, numbered_aps(len(aps)), strict=True))
    _check_aps(table, layout, aps)
    for column in aps:
        columns.free.pop(column, None)
    is_of_reading = partial(describes_readings, columns)
    columns.ask_about("floor", _NOT_OF_AN_AP + FLOOR_HINT, is_of_reading)

    shape = "one row per reading" if "rss" in roles else "one column per AP"
    name = shape if layout.is_users else layout.name
    notes = [*table.notes, f"Layout: {name}, with {columns.describe()}."]
    labels = _read_labels(columns, layout)
    fields = _read_positions(columns, layout, options, labels.get("floor"), notes)
    given = options.not_heard or layout.markers
    rss, markers = read_rss(table, list(aps), given, options.unsigned)
    listed = " or ".join(["an empty cell", *(f"{marker:g}" for marker in markers)])
    guess = " (judged from the values; `not_heard=` changes that)" if given is None else ""
    notes.append(f"Not heard: {listed}{guess}.")
    fields["guessed_markers"] = markers if given is None else None
    fields |= {
        "is_numbered": layout.is_numbered and "rss" not in roles,
        "same_site": options.same_site,
    }
    scans = MeasuredScans(rss, ap_names=tuple(aps.values()), **labels, **fields)
    if layout is OWN and "time" in roles and table.names[roles["time"]] == "time_s":
        scans = replace(scans, time_s=_own_times_s(table, roles["time"], scans))
    else:
        scans = with_walks(columns, scans, options, notes)
    if len(odometry) == 2:
        odometry_m, most_m = table.matrix(odometry), positions.FARTHEST_M
        table.refuse_outside(odometry_m, odometry, -most_m, most_m, "a distance walked")
        scans = replace(scans, odometry_m=odometry_m)
    if ages and "rss" not in roles:
        scans = replace(scans, age_s=_per_ap(table, ages, scans, 0, LATEST_S, "an age"))
    # Ages that wallwave wrote have been through a limit already, and must read back as written.
    if scans.age_s is not None and (not ages or options.max_age_s is not None):
        fresh = is_fresh(table.source, scans.age_s, options.max_age_s, notes)
        rss, age_s = (np.where(fresh, values, np.nan) for values in (scans.rss, scans.age_s))
        scans = replace(scans, rss=rss, age_s=age_s)
    if "rss" in roles:
        scans = pivot(columns, scans, notes)
    else:
        mean_rss = _per_ap(table, means, scans, -np.inf, 1000, "a signal in dBm")
        ghz = _per_ap(table, frequencies, scans, 0, 1000, "a frequency in GHz")
        scans = replace(scans, mean_rss=mean_rss, frequencies_ghz=None if ghz is None else ghz[0])
        notes.append(f"{len(aps):,} APs: {list_names(scans.ap_names)}.")
        if layout is HEADERLESS:
            notes.append(f"They are {list_names([table.names[column] for column in aps])}.")
    if unused := columns.unused():
        notes.append(f"Columns not used: {unused}.")
    return replace(scans, notes=tuple(notes))


def _stated_aps(table: InputTable, layout: FileLayout, options: ReadOptions) -> dict[int, str]:
    """The AP columns that the user or the layout names, and their APs."""
    known = matching(table, layout.ap_pattern) if layout.ap_pattern else {}
    if layout is not OWN:
        known = {column: name.upper() for column, name in known.items()}
    picked = pick_columns(table, [name for name in options.ap_columns if name != "*"])
    return {column: known.get(column, table.names[column]) for column in picked} or known


def _check_aps(table: InputTable, layout: FileLayout, aps: dict[int, str]) -> None:
    if not aps:
        raise table.error(
            "no column holds signal strengths in dBm (about -100 to -20); name the APs' columns "
            "with `ap_columns=` or, if there is one row per reading, give `ap=` and `rss=`. If "
            "the readings lack their minus, give `unsigned=True`"
        )
    seen: dict[str, int] = {}
    for column, name in aps.items():
        first = seen.setdefault(name if layout is OWN else ap_key(name), column)
        if first != column:
            raise table.repeated(first, column)


def _read_labels(columns: Columns, layout: FileLayout) -> dict[str, Any]:
    table, roles = columns.table, columns.roles
    spellings: dict[str, str] = {}

    def tidy(label: str) -> str:
        # A column that has been through floating point says 2.0 where another file says 2.
        label = re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(label.split()))
        return spellings.setdefault(spelling_key(label), label)

    labels: dict[str, Any] = {}
    if "floor" in roles:
        labels["floor"] = columns.floors().astype(np.int64)
        if "floor" not in columns.stated:
            heights.check_guessed_floors(columns, labels["floor"])
    for role, dtype in LABELS.items():
        if role in roles and dtype is object:
            spellings.clear()
            labels[role] = table.text(roles[role], str if layout is OWN else tidy)
            # UJIIndoorLoc fills these columns with 0 where it does not know.
            optional = layout is UJI and role not in ("building", *columns.stated)
            if optional and (labels[role] == "0").all():
                del labels[role]
    return labels


def _read_positions(
    columns: Columns, layout: FileLayout, options: ReadOptions, floor: Ints | None, notes: list[str]
) -> dict[str, Any]:
    table, roles = columns.table, columns.roles
    plane = positions.read_plane(columns, options.unit)
    if layout.is_users and not options.unit and "unit" not in roles:
        positions.check_metres(table, roles["x"], plane)
    notes.append(plane.note)
    if np.linalg.norm(plane.xy_m[0] - _UJI_CAMPUS) < 1000:  # The survey comes in several layouts.
        notes.append(
            'These are the Web Mercator units of UJIIndoorLoc, whose "metre" is about 0.77 m on '
            "the ground. They are kept as they are, as in the literature."
        )
    floor_height_m = options.floor_height_m or layout.floor_height_m
    stated_z_m = z_m = None
    if "z" in roles:
        stated_z_m = z_m = positions.read_heights_m(table, roles["z"], plane.unit)
        if layout.is_users and "z" not in columns.stated:
            heights.check_guessed_heights(columns, plane.xy_m, z_m)
        if layout is not OWN and "z" not in columns.stated and floor is not None:
            heights.check_heights_rise(table, roles["z"], z_m, floor)
    elif floor is not None and (layout is not OWN or options.floor_height_m):
        z_m = floor.astype(np.float64) * floor_height_m
        if np.ptp(floor):
            notes.append(f"z = {floor_height_m:g} m x floor; `floor_height_m=` changes that.")
    # A single height is left out, except from our own files, which must read back as written.
    if z_m is not None and not np.ptp(z_m) and not (layout is OWN and "z" in roles):
        z_m = None
    return {
        "positions": plane.xy_m if z_m is None else np.column_stack([plane.xy_m, z_m]),
        "stated_z_m": stated_z_m,
        "floor_height_m": floor_height_m,
        "degrees": plane.degrees,
        "origin_deg": plane.origin_deg,
    }


def _own_times_s(table: InputTable, column: int, scans: MeasuredScans) -> Floats:
    """In wallwave's layout, a scan may lack its time unless it is on a walk."""
    time_s = table.numbers(column) if scans.walk is None else table.finite_numbers(column)
    table.refuse_outside(time_s, [column], -LATEST_S, LATEST_S, "a time in seconds")
    return time_s


def _per_ap(
    table: InputTable,
    found: dict[int, str],
    scans: MeasuredScans,
    low: float,
    high: float,
    what: str,
) -> Floats | None:
    """(rows, APs) of the `found` columns, if there is one for each AP."""
    by_name = {name: column for column, name in found.items()}
    if not all(name in by_name for name in scans.ap_names):
        return None
    columns = [by_name[name] for name in scans.ap_names]
    values = table.matrix(columns)
    table.refuse_outside(values, columns, low, high, what)
    return values
