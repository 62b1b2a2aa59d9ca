"""Positions that are not in two columns of the scans' table: in a second file, or in one cell."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from simulator.arrays import Ints
from simulator.scans import LABELS
from wallwave.tables import rows
from wallwave.tables.cells import list_names, spelling_key
from wallwave.tables.columns import split_unit
from wallwave.tables.input_table import InputTable

COLLECTION_LABELS = ("x_m", "y_m", "z_m", "floor", "building")
"""The columns of a position in the Torres-Sospedra collection."""
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_POSITION_CELL = re.compile(
    rf"[a-z ]*[(\[{{]? ?({_NUMBER})[,;| ]+({_NUMBER})(?:[,;| ]+({_NUMBER}))? ?[)\]}}]?"
)


def sibling_file(path: Path, word: str, others: tuple[str, ...]) -> Path | None:
    """The file beside `path` that has one of `others` in its name where that has `word`."""
    names = (re.sub(word, other, path.name, flags=re.IGNORECASE).casefold() for other in others)
    wanted = set(names) - {path.name.casefold()}
    beside = sorted(path.parent.glob("*")) if wanted else []
    return next((other for other in beside if other.name.casefold() in wanted), None)


def without_pandas_header(table: InputTable) -> InputTable:
    """pandas calls the columns of any array 0, 1, 2 ..., so those names match no two tables."""
    if table.names != tuple(map(str, range(len(table.names)))):
        return table
    return replace(table, names=rows.numbered_names(len(table.names)), has_header=False)


def split_cell(text: str) -> list[str]:
    """The two or three numbers of "[1, 2]", "1,5; 2" or "POINT (1 2)"; none for other text."""
    text = spelling_key(text.replace(",", ".") if ";" in text else text).replace("−", "-")
    match = _POSITION_CELL.fullmatch(text) if len(text) < 100 else None
    return list(filter(None, match.groups())) if match else []


def with_position_cells(table: InputTable, name: str, stated: dict[str, str]) -> InputTable:
    """The table with a column for each number in the column `name`."""
    column = table.require(name)
    texts, codes = table.distinct(column)
    parts = list(map(split_cell, texts))
    unlike = np.array([not numbers or len(numbers) != len(parts[0]) for numbers in parts])
    table.refuse_any(unlike[codes], "it must hold x and y, and z on all rows or none", column)
    columns = [pa.chunked_array([axis[codes]]) for axis in np.array(parts, dtype=float).T]
    positions = replace(table, names=rows.numbered_names(len(columns)), columns=columns)
    names = _name_axes(positions, stated)
    if unit := split_unit(table.names[column]).unit:
        names = [f"{name}_{unit}" if name in ("x", "y", "z") else name for name in names]
        stated |= {axis: f"{axis}_{unit}" for axis in "xyz" if stated.get(axis) == axis}
    # In place of the cell, so that the other columns keep their numbers.
    names, columns = [*table.names, *names], [*table.columns, *columns]
    names[column], columns[column] = names.pop(len(table.names)), columns.pop(len(table.names))
    return replace(table, names=tuple(names), columns=columns)


def with_positions(table: InputTable, positions: InputTable, stated: dict[str, str]) -> InputTable:
    """The table with the columns of a second one: row by row, or by the columns that both have."""
    names = list(positions.names) if positions.has_header else _name_axes(positions, stated)
    shared = {c: own for c, n in enumerate(names) if n and (own := table.find(n)) is not None}
    picked = _rows_of_scans(table, positions, shared)
    added = [column for column in range(len(names)) if column not in shared]
    how = f"by {list_names([names[column] for column in shared])}" if shared else "row by row"
    return replace(
        table,
        source=f"{table.source} with {Path(positions.source).name}",
        names=(*table.names, *(names[column] for column in added)),
        columns=[*table.columns, *(positions.columns[column].take(picked) for column in added)],
        decimal_comma=table.decimal_comma or positions.decimal_comma,
        notes=(*table.notes, f"Positions are from {positions.source}, {how}."),
    )


def _rows_of_scans(table: InputTable, positions: InputTable, shared: dict[int, int]) -> Ints:
    """Each scan's row in `positions`. `shared` maps columns of that to the same of `table`."""

    def tidy(text: str) -> str:
        return spelling_key(text).removesuffix(".0")

    if not shared and len(table) != len(positions):
        raise positions.error(
            f"it must have a row for each of the {len(table):,} scans in {table.source}, or a "
            "column that both have, such as the point's name"
        )
    ours = [table.text(column, tidy) for column in shared.values()]
    theirs = [positions.text(column, tidy) for column in shared]
    if all(map(np.array_equal, ours, theirs)):
        return np.arange(len(table))
    keys, known = (
        list_names([positions.names[c] for c in shared]),
        pd.MultiIndex.from_arrays(theirs),
    )
    positions.refuse_any(known.duplicated(), f"another row has the same {keys}; keep one")
    found = known.get_indexer(pd.MultiIndex.from_arrays(ours))
    table.refuse_any(
        found < 0, f"{positions.source} has no row with its {keys}; add one, or rename the column"
    )
    return found


def _name_axes(positions: InputTable, stated: dict[str, str]) -> list[str]:
    """Names for columns that have none: x, y and so on. Numbers in `stated` become those names."""
    names = list(positions.names)
    for role in stated.keys() & {"x", "y", "z", *LABELS}:
        if stated[role].isdecimal():
            names[positions.require(stated[role])] = stated[role] = role
    if {"x", "y"} & {*names} or names[:2] != list(positions.names[:2]):
        return names
    is_crd = "crd" in Path(positions.source).name.casefold()  # As the UJI sets call them.
    if names[2:] != list(positions.names[2:]) or len(names) == 2:
        return ["x", "y", *names[2:]]
    if is_crd and len(names) == len(COLLECTION_LABELS):
        return list(COLLECTION_LABELS)
    if len(names) > 3:
        raise positions.error("its columns have no names; number them, as in `x=1` and `y=2`")
    third = positions.finite_numbers(2)
    is_whole = (third == third.round()).all()
    if is_whole and not is_crd and np.ptp(third):
        problem = "the position's third number could be a floor or a height"
        raise positions.error(f"{problem}; say which with `floor=3` or `z=3`")
    return ["x", "y", "floor" if is_whole and is_crd else "z"]
