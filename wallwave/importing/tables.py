"""Tables of wall segments and of access points."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from simulator.arrays import Floats
from wallwave.datasets.cells import spelling_key
from wallwave.datasets.formats import read_table
from wallwave.datasets.tables import Table
from wallwave.importing.drawing import Drawing, Shape
from wallwave.importing.frames import UNITS_M, Frame
from wallwave.importing.layers import layer_name

_SEGMENT_COLUMNS = (
    ("x0", "y0", "x1", "y1"),
    ("x1", "y1", "x2", "y2"),
    ("start x", "start y", "end x", "end y"),
    ("x start", "y start", "x end", "y end"),
    ("from x", "from y", "to x", "to y"),
    ("x from", "y from", "x to", "y to"),
)
_AP_COLUMNS = (("x", "y"), ("east", "north"), ("easting", "northing"))
_DEGREE_COLUMNS = (("lon", "lat"), ("lng", "lat"), ("longitude", "latitude"))
_AP_NAMES = ("name", "ap", "ap name", "access point", "bssid", "mac", "id", "label", "ssid")
_AP_NUMBERS = {
    "height_m": {"height m": 1, "height": 1, "z m": 1, "z": 1},
    "power_dbm": {"power dbm": 1, "tx power dbm": 1, "eirp dbm": 1, "power": 1, "tx power": 1},
    "frequency_ghz": {"frequency ghz": 1, "freq ghz": 1, "frequency mhz": 1000, "freq mhz": 1000},
}


def read_segments(path: Path) -> Drawing:
    """A row a segment. Its layer is its kind, its material and its loss, whichever are given."""
    table = read_table(path, expected=_spellings(_SEGMENT_COLUMNS))
    ends, unit_m = _coordinates(table, _SEGMENT_COLUMNS)
    kinds, materials, losses = (
        [""] * len(table) if (column := table.find(*names)) is None else read(table, column)
        for names, read in (
            (("layer", "kind", "type", "category"), _labels),
            (("material",), _labels),
            (("loss db", "loss", "attenuation db"), _losses),
        )
    )
    layers = map(layer_name, kinds, materials, losses)
    lines = shapely.linestrings(ends.reshape(-1, 2, 2))
    shapes = list(map(Shape, layers, lines, _levels(table).tolist()))
    return Drawing(table.source, shapes, unit_m, all_walls=True, notes=table.notes)


def read_access_points(path: Path, frame: Frame, levels: list[float]) -> list[dict[str, Any]]:
    """A scenario's `access_points`. `levels` holds the number by which each floor is known."""
    table = read_table(path, expected=[*_spellings(_AP_COLUMNS + _DEGREE_COLUMNS), *_AP_NAMES])
    if _find(table, _AP_COLUMNS) is None and _find(table, _DEGREE_COLUMNS) is not None:
        at_m = frame.from_degrees(_coordinates(table, _DEGREE_COLUMNS)[0], table.source)
    else:
        at, unit_m = _coordinates(table, _AP_COLUMNS)
        at_m = at * (unit_m or 1.0)
    level = _levels(table, default=levels[0])
    if len(levels) == 1 and not np.ptp(level):
        levels = [float(level[0])]  # One floor of a building, by whatever number.
    known = ", ".join(f"{number:g}" for number in levels)
    table.refuse_any(~np.isin(level, levels), f"the plan has no such floor; its floors are {known}")
    columns: dict[str, list[Any]] = {
        "at": at_m.round(3).tolist(),
        "floor": [levels.index(number) or None for number in level],
    }
    if (column := table.find(*_AP_NAMES)) is not None:
        columns["name"] = [" ".join(name.split()) or None for name in table.text(column)]
    if (column := table.find("band", "band ghz")) is not None:
        columns["band"] = [band.replace(",", ".") or None for band in table.text(column)]
    if (column := table.find("frequency", "freq")) is not None:
        frequency = table.numbers(column)
        columns["frequency_ghz"] = _optional(np.where(frequency > 100, frequency / 1000, frequency))
    for key, spellings in _AP_NUMBERS.items():
        for name, per_unit in spellings.items():
            if key not in columns and (column := table.find(name)) is not None:
                columns[key] = _optional(table.numbers(column) / per_unit)
    return [
        {key: value for key, value in zip(columns, row, strict=True) if value is not None}
        for row in zip(*columns.values(), strict=True)
    ]


def _labels(table: Table, column: int) -> list[str]:
    return table.text(column, spelling_key).tolist()


def _losses(table: Table, column: int) -> list[str]:
    loss_db = table.numbers(column)
    table.refuse_any((loss_db < 0) | (loss_db > 200), "a loss is 0 to 200 dB", column)
    return ["" if np.isnan(db) else f"{round(db, 3):g}" for db in loss_db]


def _optional(numbers: Floats) -> list[float | None]:
    return [None if np.isnan(number) else number for number in numbers.tolist()]


def _spellings(choices: tuple[tuple[str, ...], ...]) -> list[str]:
    return [name + unit for names in choices for name in names for unit in ("", *UNITS_M)]


def _find(table: Table, choices: tuple[tuple[str, ...], ...]) -> tuple[list[int], str] | None:
    """The first set of columns that is all there, and the unit that ends their names."""
    for names in choices:
        for unit in ("", *UNITS_M):
            columns = [table.find(name + unit) for name in names]
            if None not in columns:
                return [column for column in columns if column is not None], unit
    return None


def _coordinates(table: Table, choices: tuple[tuple[str, ...], ...]) -> tuple[Floats, float | None]:
    if (found := _find(table, choices)) is None:
        wanted = ", ".join(f"{name}_m" for name in choices[0])
        raise table.error(f"the first row must name the columns {wanted}")
    columns, unit = found
    values = np.column_stack([table.finite_numbers(column) for column in columns])
    table.refuse_any(np.abs(values).max(axis=1) > 1e12, "a coordinate is absurdly large")
    return values, UNITS_M.get(unit)


def _levels(table: Table, default: float = 0.0) -> Floats:
    column = table.find("floor", "level", "storey", "floor id")
    return np.full(len(table), default) if column is None else table.finite_numbers(column)
