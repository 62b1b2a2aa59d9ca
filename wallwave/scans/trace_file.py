"""One trace of Microsoft's Indoor Location Competition 2.0: a phone's log of one walk.

A line is a time in ms, a type and that type's fields, with tabs between. See the README of
github.com/location-competition/indoor-location-competition-20.
"""

import gzip
import io
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simulator.arrays import Floats, Ints
from simulator.errors import InputError
from wallwave.scans.clock import LATEST_S
from wallwave.scans.positions import FARTHEST_M
from wallwave.tables.formats import refusing_unreadable
from wallwave.tables.input_table import InputTable

MAX_TRACE_BYTES = 500_000_000
_HEAD_BYTES = 16_384
_RECORD = r"\d+\tTYPE_[A-Z]"
_WHOLE_LINE = re.compile(
    r"\d+\tTYPE_(WAYPOINT\t\S+\t-?\d+(\.\d|\s)|WIFI\t.*\t-\d+\t\d+\t(\d{13}|\d+\s)"
    r"|(?!WAYPOINT|WIFI)\w+(\t\S+){3}\s)"
)
"""A last line that has all its numbers, and none of them cut before its decimals."""
_WIFI_FIELDS = ("BSSID", "dBm", "MHz", "last seen")
_MOST_M_S2 = 1000.0  # Phones' sensors saturate at a few hundred.
_MOST_SINE = 1.01  # With room for rounding.
_DAMAGE = (OSError, EOFError, zlib.error)


@dataclass(frozen=True)
class Trace:
    """The lines that wallwave uses. The arrays are in time order, with seconds in column 0."""

    header: dict[str, str]
    """Such as "FloorName" and "Model"."""
    wifi: InputTable
    waypoints: Floats
    acceleration: Floats
    rotation: Floats
    is_cut_off: bool


def is_trace(path: Path) -> bool:
    if not path.is_file():
        return False
    with refusing_unreadable(path, _DAMAGE):
        head = _decoded(_read_bytes(path, _HEAD_BYTES))
    return bool(re.search(f"(?m)^({_RECORD}|#\tstartTime:)", head))


def read_trace(path: Path) -> Trace:
    with refusing_unreadable(path, _DAMAGE):
        data = _read_bytes(path, MAX_TRACE_BYTES + 1)
    if len(data) > MAX_TRACE_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_TRACE_BYTES / 1e6:g} MB; split it")
    text = _decoded(data)
    last = text.rstrip().rfind("\n") + 1
    is_cut_off = text[last : last + 1].isdigit() and not _WHOLE_LINE.match(text, last)
    lines = pc.split_pattern(pa.array([text[:last] if is_cut_off else text]), "\n").flatten()
    # A network's name may hold a line break, so a record runs up to the start of the next.
    starts = np.flatnonzero(pc.match_substring_regex(lines, f"^({_RECORD}|#)"))
    spans = pa.ListArray.from_arrays(np.r_[starts, len(lines)].astype(np.int32), lines)
    records = pc.ascii_rtrim_whitespace(pc.binary_join(spans, " "))

    def table(kind: str, fields: tuple[str, ...]) -> InputTable:
        return _table(str(path), records, starts + 1, kind, fields)

    def series(kind: str, axes: str, most: float, what: str) -> Floats:
        found = table(kind, tuple(axes))
        values = np.column_stack([found.finite_numbers(c) for c in range(len(found.names))])
        values[:, 0] /= 1000
        found.refuse_outside(values[:, 0], [0], 0, LATEST_S, "a time in seconds")
        found.refuse_outside(values[:, 1:], range(1, len(found.names)), -most, most, what)
        return values[np.argsort(values[:, 0], kind="stable")]

    header = re.findall(r"\t(SiteID|FloorName|Model):([^\t\n]+)", text[:_HEAD_BYTES])
    return Trace(
        {key: value.strip() for key, value in reversed(header)},
        table("TYPE_WIFI", _WIFI_FIELDS),
        series("TYPE_WAYPOINT", "xy", FARTHEST_M, "a position"),
        series("TYPE_ACCELEROMETER", "xyz", _MOST_M_S2, "a phone's acceleration"),
        series("TYPE_ROTATION_VECTOR", "xyz", _MOST_SINE, "part of a rotation vector"),
        is_cut_off,
    )


def _read_bytes(path: Path, most: int) -> bytes:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        return file.read(most)


def _decoded(data: bytes) -> str:
    """With LF for any line ending. Only the networks' names, unused, can be other than UTF-8."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()


def _table(
    source: str, records: pa.Array, lines: Ints, kind: str, fields: tuple[str, ...]
) -> InputTable:
    """The time and the `fields` of the records of one kind."""
    rows = np.flatnonzero(pc.match_substring_regex(records, rf"^\d+\t{kind}(\t|$)"))
    cells = pc.split_pattern(records.take(rows), "\t")
    bounds = cells.offsets.to_numpy()
    starts, ends = bounds[:-1], bounds[1:]
    # A network's name comes first and may hold tabs, so Wi-Fi's fields count from the end.
    firsts = np.maximum(ends - len(fields), starts + 3) if kind == "TYPE_WIFI" else starts + 2
    if (short := firsts + len(fields) > ends).any():
        raise InputError(
            f"{source}, line {lines[rows[short.argmax()]]}: a {kind} line needs "
            f"{', '.join(fields)}, with tabs between; correct it or delete the line"
        )
    picks = [starts, *(firsts + field for field in range(len(fields)))]
    columns = [pa.chunked_array([cells.values.take(pick)]) for pick in picks]
    return InputTable(source, ("time", *fields), columns, lines[rows], is_text=True)
