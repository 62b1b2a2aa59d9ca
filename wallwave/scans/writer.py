"""Writing scans, a block at a time, so that they read back exactly."""

import csv
import io
import operator
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from simulator.arrays import Floats
from simulator.errors import InputError, suggest
from simulator.scans import Scans
from simulator.threads import map_blocks
from wallwave.files.output import new_file
from wallwave.files.paths import FilePath
from wallwave.scans.file_layouts import (
    AGE_COLUMN,
    FREQUENCY_COLUMN,
    MEAN_RSS_COLUMN,
    MEAN_RSS_PATTERN,
    ODOMETRY_COLUMNS,
    RSS_COLUMN,
)
from wallwave.scans.public_surveys import numbered_aps
from wallwave.tables.cells import guard_formula
from wallwave.tables.export import is_parquet, open_csv

NamedArrays = list[tuple[str, NDArray]]

_BLOCK_CELLS = 2_000_000
# Parquet keeps a record of every row group in memory until the end, so there must be few.
_ROW_GROUP_CELLS = 12_000_000
_ROW_GROUP_BLOCKS = 100
_UJI_NOT_HEARD = 100.0


def write_scans(
    chunks: Scans | Iterable[Scans],
    path: FilePath,
    *,
    layout: str = "wallwave",
    force: bool = False,
) -> None:
    """Write scans to a file that `read_scans` reads back.

    Args:
        chunks: `Scans`, or a stream of them with the same APs and labels.
        path: Ends in .csv, .csv.gz or .parquet.
        layout: "wallwave", which keeps everything, or "uji" for the columns of UJIIndoorLoc.
        force: Replace the file if it exists.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> scans = ww.Scans([[-40, -70], [-55, -60]], [[0, 0], [4, 0]], ["a", "b"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ww.write_scans(scans, f"{folder}/scans.csv")
        ...     ww.read_scans(f"{folder}/scans.csv").ap_names
        ('a', 'b')
    """
    if layout not in _LAYOUTS:
        raise InputError(f"there is no layout '{layout}'; {suggest(layout, _LAYOUTS)}")
    parquet = is_parquet(Path(path))
    with new_file(path, force=force) as draft:
        blocks = _blocks([chunks] if isinstance(chunks, Scans) else chunks)
        tables = (_to_arrow(_LAYOUTS[layout](block), parquet) for block in blocks)
        if (first := next(tables, None)) is None:
            raise InputError(f"there are no scans to write to {path}")
        write = _write_parquet if parquet else _write_csv
        write(draft, first.schema, chain([first], tables))


def _blocks(chunks: Iterable[Scans]) -> Iterator[Scans]:
    """The chunks, cut to a bounded size and checked to have the same columns."""
    shapes = set()
    for chunk in chunks:
        extras = (chunk.mean_rss, chunk.frequencies_ghz, chunk.odometry_m, chunk.age_s)
        absent = [values is None for values in extras]
        shapes.add((*chunk.ap_names, chunk.positions.shape[1], *chunk.labels, *absent))
        if len(shapes) > 1:
            raise InputError("every chunk of scans must have the same APs and the same labels")
        rows = _BLOCK_CELLS // (len(chunk.ap_names) + 1) + 1
        for start in range(0, len(chunk), rows):
            yield chunk.take(slice(start, start + rows))


def _per_ap(template: str, names: Iterable[str], values: Floats | None) -> NamedArrays:
    if values is None:
        return []
    columns = np.ascontiguousarray(values.T, dtype=np.float64)
    return list(zip(map(template.format, names), columns, strict=True))


def _own_columns(scans: Scans) -> NamedArrays:
    ghz = scans.frequencies_ghz
    ghz = None if ghz is None else np.broadcast_to(ghz, scans.rss.shape)
    return [
        *zip(("x_m", "y_m", "z_m"), scans.positions.T.astype(np.float64), strict=False),
        *scans.labels.items(),
        *_per_ap("{}", ODOMETRY_COLUMNS, scans.odometry_m),
        *_per_ap(RSS_COLUMN, scans.ap_names, scans.rss),
        *_per_ap(MEAN_RSS_COLUMN, scans.ap_names, scans.mean_rss),
        *_per_ap(FREQUENCY_COLUMN, scans.ap_names, ghz),
        *_per_ap(AGE_COLUMN, scans.ap_names, scans.age_s),
    ]


def _uji_columns(scans: Scans) -> NamedArrays:
    names = numbered_aps(len(scans.ap_names))
    x_m, y_m, *z_m = scans.positions.T.astype(np.float64)
    labels = {
        "LONGITUDE": x_m,
        "LATITUDE": y_m,
        "FLOOR": scans.floor,
        "BUILDINGID": scans.building,
        "SPACEID": scans.room,
        "RELATIVEPOSITION": None,
        "USERID": None,
        "PHONEID": scans.device,
        "TIMESTAMP": None,
        "ALTITUDE": z_m[0] if z_m else None,
    }
    unknown = np.zeros(len(scans), dtype=np.int64)
    return [
        *_per_ap("{}", names, np.where(np.isnan(scans.rss), _UJI_NOT_HEARD, scans.rss)),
        *((name, unknown if values is None else values) for name, values in labels.items()),
        *((name, values) for name, values in scans.labels.items() if name in ("walk", "time_s")),
        *_per_ap("{}", ODOMETRY_COLUMNS, scans.odometry_m),
        *_per_ap(MEAN_RSS_COLUMN, names, scans.mean_rss),
        *_per_ap(AGE_COLUMN, names, scans.age_s),
    ]


_LAYOUTS = {"wallwave": _own_columns, "uji": _uji_columns}


def _to_arrow(columns: NamedArrays, parquet: bool) -> pa.Table:
    def convert(values: NDArray) -> pa.Array:
        if values.dtype.kind in "iuf":
            return pa.array(values, from_pandas=not parquet)  # NaN becomes an empty cell.
        texts = map(str, values)
        return pa.array(list(texts if parquet else map(guard_formula, texts)), pa.string())

    return pa.table([convert(values) for _, values in columns], [name for name, _ in columns])


def _write_csv(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    header = io.StringIO()
    csv.writer(header).writerow(schema.names)  # Arrow would put quotes around every name.
    with open_csv(path) as file:
        file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
        for table in tables:
            arrow_csv.write_csv(table, file, arrow_csv.WriteOptions(include_header=False))


def _write_parquet(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    # Noise-free values never repeat, so a dictionary of them would only cost time.
    repeating = [name for name in schema.names if not re.match(MEAN_RSS_PATTERN, name)]
    with pq.ParquetWriter(path, schema, use_dictionary=repeating, write_statistics=False) as writer:
        groups = _row_groups(tables)
        group = next(groups, None)
        while group is not None:  # One group is encoded while the next is made.
            steps = [partial(next, groups, None), partial(writer.write_table, group)]
            group, _ = map_blocks(operator.call, steps)


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    group: list[pa.Table] = []
    for table in tables:
        group.append(table)
        cells = sum(map(len, group)) * table.num_columns
        if cells >= _ROW_GROUP_CELLS or len(group) >= _ROW_GROUP_BLOCKS:
            yield pa.concat_tables(group)
            group = []
    if group:
        yield pa.concat_tables(group)
