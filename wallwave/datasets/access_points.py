"""Telling the APs' columns from label columns, and one AP from another."""

import re
from collections.abc import Iterable

import numpy as np

from simulator.arrays import Floats
from wallwave.datasets.cells import name_key, spelling_key
from wallwave.datasets.markers import USUAL_MARKERS
from wallwave.datasets.tables import Table

_MAC = r"[0-9a-f]{2}(?:[:._-]?[0-9a-f]{2}){5}"
_AP_NAME = re.compile(
    rf"{_MAC}|(w?ap|mac|b?ssid|beacon|router|wifi|rssi?)[ _#-]*\d+", re.IGNORECASE
)
# A label may hold numbers that pass for dBm (a heading of -90, a magnetic field of -40 uT).
_LABEL_WORD = re.compile(
    r"id|index|unnamed|no|number|count|scan|sample|point|label|user|time\w*|date\w*|comments?"
    r"|notes?|heading|orientation|direction|azimuth|bearing|compass|angle|yaw|pitch|roll|rotation"
    r"|(mag|magnetic|magnetometer|acc|accel|accelerometer|gyro|gyroscope|gravity|pos|[mag])?[xyz]"
    r"|mag|magnetic|lon|lng|longitude|lat|latitude|altitude|height|temp|temperature|battery"
    r"|noise|snr|tx|txpower|offset|mean|avg|average|median|min|max|sum|total|strongest|weakest"
    r"|b[xyz]|lte|gsm|rsrp|rsrq|sinr"
)
_READINGS_DBM = (-130, -10)


def ap_key(name: str) -> str:
    """What the spellings of one AP's name share: any letter case, any separators in a MAC."""
    folded = spelling_key(name)
    return name_key(folded) if re.fullmatch(_MAC, folded) else folded


def find_ap_columns(table: Table, candidates: Iterable[int]) -> list[int]:
    """The columns that are named like an AP, or that hold dBm and are not named like a label."""
    found, silent = [], []
    for column in candidates:
        name = table.names[column]
        if _AP_NAME.fullmatch(name):
            found.append(column)
        elif not _is_label(name) and _is_scalar(table, column):
            values = table.numbers(column, lenient=True)
            if _holds_readings(values):
                found.append(column)
            elif _never_heard(table, column, values):
                silent.append(column)
    # Where nearly all APs go by their addresses, other negative numbers are something else.
    addressed = {column for column in found if re.search(_MAC, table.names[column].casefold())}
    if len(addressed) > 2 * (len(found) - len(addressed)):
        found = [c for c in found if c in addressed or _AP_NAME.fullmatch(table.names[c])]
    # A column without a reading is an AP only if it stands among the APs.
    return sorted(found + [column for column in silent if found and found[0] < column < found[-1]])


def _is_label(name: str) -> bool:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    names_an_ap = any(re.fullmatch(r"w?ap\d*", word) for word in words) or re.search(
        _MAC, name.casefold()
    )
    return not name or (not names_an_ap and any(map(_LABEL_WORD.fullmatch, words)))


def _is_scalar(table: Table, column: int) -> bool:
    return table.columns[column].type.num_fields == 0


def _holds_readings(values: Floats) -> bool:
    weakest_dbm, strongest_dbm = _READINGS_DBM
    values = values[np.isfinite(values) & ~np.isin(values, USUAL_MARKERS)]
    plausible = (values >= weakest_dbm) & (values <= strongest_dbm)
    return bool(plausible.sum() > len(values) / 2)


def _never_heard(table: Table, column: int, values: Floats) -> bool:
    empty = table.columns[column].null_count == len(table)
    return empty or (values[0] in USUAL_MARKERS and bool((values == values[0]).all()))
