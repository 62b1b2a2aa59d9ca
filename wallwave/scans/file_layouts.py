"""Known layouts, and which column of a table plays which role."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial

from simulator.errors import InputError
from wallwave.scans.access_points import holds_readings
from wallwave.scans.measured import ReadOptions
from wallwave.scans.scan_numbers import describes_readings
from wallwave.scans.separate_positions import split_cell
from wallwave.tables.cells import list_names, name_key, shown
from wallwave.tables.columns import (
    FLOOR_NAMES,
    NUMBERING,
    POSITION_HEADER,
    POSITION_WORDS,
    Columns,
    is_expected,
)
from wallwave.tables.frequencies import FREQUENCY_NAMES
from wallwave.tables.input_table import InputTable

RSS_COLUMN = "rss_dbm[{}]"
MEAN_RSS_COLUMN = "mean_rss_dbm[{}]"
FREQUENCY_COLUMN = "frequency_ghz[{}]"
AGE_COLUMN = "age_s[{}]"
ODOMETRY_COLUMNS = ("odometry_x_m", "odometry_y_m")


@dataclass(frozen=True)
class FileLayout:
    """A way of storing scans. A table has it if it has all of `labels` and an AP column."""

    name: str
    labels: tuple[str, ...] = ()
    ap_pattern: str | None = None
    """Matches the name of an AP's column, and captures the name of the AP."""
    markers: tuple[float, ...] | None = None
    """The values that stand for "not heard"; None if they have to be worked out."""
    floor_height_m: float = 3.0
    is_numbered: bool = False
    """Whether the file names no APs, so that they go by the numbers of their columns."""

    @property
    def is_users(self) -> bool:
        """Whether it is no known layout, so that what is guessed has to be checked."""
        return not self.labels


def _pattern(column: str) -> str:
    return re.escape(column).replace(r"\{\}", "(.*)")


MEAN_RSS_PATTERN = _pattern(MEAN_RSS_COLUMN)
FREQUENCY_PATTERN = _pattern(FREQUENCY_COLUMN)
AGE_PATTERN = _pattern(AGE_COLUMN)
_UJI_LABELS = ("LONGITUDE", "LATITUDE", "FLOOR", "BUILDINGID")
OWN = FileLayout("wallwave", ("x_m", "y_m"), _pattern(RSS_COLUMN), ())
UJI = FileLayout("UJIIndoorLoc", _UJI_LABELS, r"(WAP\d+)", (100,), floor_height_m=3.7)
UJIB1 = FileLayout("UJI BLE", (*_UJI_LABELS, "ALTITUDE"), r"(\d+)", (100,), floor_height_m=3.7)
SOD = FileLayout("SODIndoorLoc", ("ECoord", "NCoord", "FloorID"), r"(MAC\d+)", (100,))
COLLECTION = replace(UJI, name="Torres-Sospedra collection", is_numbered=True)
DSI = replace(UJI, name="DSI", markers=(-150,), is_numbered=True)
USERS = FileLayout("your own")
HEADERLESS = replace(USERS, is_numbered=True)
RSS_FILE = replace(HEADERLESS, ap_pattern=UJI.ap_pattern)
"""Nothing but readings, beside a file of positions."""

RSS_NAMES = ("(wifi)?(rssi?|signal(strength|level)?|dbm)(value|level|dbm)?", "level")
TIME_NAMES = (
    "scantime(stamp)?",
    "timestamp",
    "time",
    "datetime",
    ".*(timestamp|time)(utc|local)?|t|ts|epoch",
)
# Each role's usual headers, best first. "level" is the RSS in Android's scan results and otherwise
# a floor, so the RSS is looked for first.
_READING_ROLES = {
    "ap": (
        "(ap)?bssid",
        "(ap|beacon)?mac(addr(ess)?)?",
        "ap(id)?",
        f"(w?ap|accesspoint|beacon){NUMBERING}",
        "e?ssid",
    ),
    "rss": RSS_NAMES,
    "scan": (f"(scan|fingerprint){NUMBERING}", f"sample{NUMBERING}"),
    "time": TIME_NAMES,
    **FREQUENCY_NAMES,
}
_LABEL_ROLES = {
    "floor": FLOOR_NAMES,
    "building": ("building", "buildingid", f"building{NUMBERING}"),
    "room": ("room", "roomid", f"room{NUMBERING}", "spaceid"),
    "device": ("device", "deviceid", "phone", "phoneid", "(device|phone)(name|model)"),
}
_Z_NAMES = ("z", f"({POSITION_WORDS})*z({POSITION_WORDS})*", "altitude|elevation|alt")


def expected_headers(stated: Iterable[str]) -> Callable[[str], bool]:
    """The test by which a survey's header is known."""
    roles = (_READING_ROLES | _LABEL_ROLES | {"z": _Z_NAMES, "xy": (POSITION_HEADER,)}).values()
    return is_expected([name for names in roles for name in names], stated)


def matching(table: InputTable, pattern: str) -> dict[int, str]:
    """The columns whose names match, and what the pattern captured of each."""
    matches = (re.fullmatch(pattern, name, re.IGNORECASE | re.DOTALL) for name in table.names)
    return {column: match[1] for column, match in enumerate(matches) if match}


def recognise(table: InputTable) -> FileLayout:
    if not table.has_header:
        return HEADERLESS
    keys = {name_key(name) for name in table.names}
    for layout in (OWN, UJI, UJIB1, SOD):
        if keys >= set(map(name_key, layout.labels)) and matching(table, layout.ap_pattern or ""):
            return layout
    return USERS


def pick_columns(table: InputTable, patterns: Sequence[str]) -> list[int]:
    """The columns that a user named, in full, with * and ?, or by number as in "2,5-8"."""
    picked: set[int] = set()
    for pattern in patterns:
        fitting = [
            column
            for column, name in enumerate(table.names)
            if name == pattern or fnmatchcase(name.casefold(), pattern.casefold())
        ]
        if not fitting and re.fullmatch(r"\d+(-\d+)?(, ?\d+(-\d+)?)*", pattern):
            for span in pattern.split(","):
                ends = [table.require(number.strip()) for number in span.split("-")]
                fitting += range(min(ends), max(ends) + 1)
        picked.update(fitting or [table.require(pattern)])
    return sorted(picked)


def find_roles(
    table: InputTable, options: ReadOptions, others: Collection[int], is_wide: bool
) -> Columns:
    """Each role's column: the one that the user named, or else one with a usual header.

    `others` are the columns that have a use already. `is_wide` says that they include APs.
    """
    stated = {role: table.require(name) for role, name in options.columns.items()}
    if len(set(stated.values())) < len(stated):
        raise table.error("one column is named for two roles; name each column once")
    columns = Columns(table, stated, others, _option)
    is_an_ap = partial(holds_readings, table)  # An AP may be called "Phone" or "Beacon".
    if not stated.keys() & {"x", "y"} and not columns.pairs():
        raise _no_position(table)
    columns.match_position(is_an_ap)
    has_ap = "ap" in stated or (not is_wide and columns.candidates(_READING_ROLES["ap"], is_an_ap))
    if has_ap and ("rss" in stated or columns.candidates(_READING_ROLES["rss"])):
        columns.match("rss", RSS_NAMES, lambda column: not is_an_ap(column))  # dBm before bars.
        for role, names in _READING_ROLES.items():
            if role not in ("scan", "time") or not stated.keys() & {"scan", "time"}:
                columns.match(role, names, None if role == "rss" else is_an_ap)
    elif stated.keys() & {"ap", "rss"}:
        raise table.error("a table with one row per reading needs both `ap=` and `rss=`")
    for role, names in _LABEL_ROLES.items():
        columns.match(role, names, lambda c: is_an_ap(c) or describes_readings(columns, c))
    if "floor" not in columns.roles or not options.floor_height_m:
        # Beside a floor, a height is that of the phone.
        names = _Z_NAMES if "floor" in columns.roles else (*_Z_NAMES, "height")
        columns.match("z", names, partial(describes_readings, columns, may_drift=True))
    return columns


def _no_position(table: InputTable) -> InputError:
    for name, cells in zip(table.names, table.columns, strict=True):
        if all(split_cell(str(cell)) for cell in cells[:10]):
            return table.error(f"if {shown(name)} holds x and y, say so with `position={name!r}`")
    found = f"among {list_names(table.names)}" if table.has_header else "and no header"
    return table.error(
        f"no columns for the position (x, y) {found}. Scoring needs coordinates, which a room's "
        "label does not give; name their columns or number them from 1 with `x=` and `y=`, or "
        "give a file of them with `positions_file=`"
    )


def _option(role: str, name: str) -> str:
    if role in FREQUENCY_NAMES:
        return f"`ignore=` for all but {shown(name)}"
    return f"`{'ignore' if role == 'skip' else role}={name!r}`"
