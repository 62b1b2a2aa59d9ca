"""A table that knows where in the user's file each cell came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simulator.arrays import Floats, Ints, Mask
from simulator.errors import InputError, suggest
from simulator.threads import map_blocks
from wallwave.tables import cells

MAX_COLUMNS = 50_000
MAX_CELLS = 500_000_000
_COLUMNS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class InputTable:
    """Named columns, which stay as the file has them until asked for as text or as numbers."""

    source: str
    """The file, and the sheet if there is one, as messages name it."""
    names: tuple[str, ...]
    """Empty for a column that has no name."""
    columns: Sequence[pa.ChunkedArray]
    lines: Ints
    """Where each row is in the file, from 1."""
    is_text: bool = False
    """Whether the file is delimited text, with lines and guarded formulas, or has rows."""
    has_header: bool = True
    decimal_comma: bool = False
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def head(self, count: int) -> "InputTable":
        return replace(self, columns=[c[:count] for c in self.columns], lines=self.lines[:count])

    def find(self, name: str) -> int | None:
        """The column called `name`, however it is punctuated."""
        key = cells.name_key(name if self.has_header or not name.isdecimal() else f"column {name}")
        found = [column for column, own in enumerate(self.names) if own == name]
        found = found or [
            c for c, own in enumerate(self.names) if key and cells.name_key(own) == key
        ]
        if len(found) > 1:
            raise self.repeated(*found[:2])
        return found[0] if found else None

    def require(self, name: str) -> int:
        """The column called `name` or else, counting from 1, with that number. It must exist."""
        if (column := self.find(name)) is None:
            if name.isdecimal():
                if 0 < int(name) <= len(self.names):
                    return int(name) - 1
                raise self.error(f"there is no column {name}; they are 1 to {len(self.names)}")
            cure = suggest(name, filter(str.isprintable, filter(None, self.names)))
            raise self.error(f"there is no column {cells.shown(name)}; {cure}")
        return column

    def place(self, row: int) -> str:
        return f"{'line' if self.is_text else 'row'} {self.lines[row]}"

    def error(self, problem: str, row: int | None = None, column: int | None = None) -> InputError:
        """An error that names the file and, if given, the line and the column."""
        where = [self.source] if row is None else [self.source, self.place(row)]
        if column is not None:
            name = self.names[column].removeprefix(f"column {column + 1}")
            where.append(f"column {cells.shown(name) if name else column + 1}")
        return InputError(f"{', '.join(where)}: {problem}")

    def refuse_any(self, wrong: Mask, problem: str, column: int | None = None) -> None:
        """Raise an error for the first row that is `wrong`, if there is one."""
        if wrong.any():
            raise self.error(problem, int(wrong.argmax()), column)

    def repeated(self, first: int, second: int) -> InputError:
        name = cells.shown(self.names[first])
        return self.error(f"columns {first + 1} and {second + 1} are both {name}; rename one")

    def distinct(self, column: int) -> tuple[list[str], NDArray[np.int32]]:
        """A column's different texts, in order of appearance, and which one each row has."""
        try:
            text = self.columns[column].cast(pa.large_string()).fill_null("")
        except pa.ArrowException:
            raise self.error("it holds neither numbers nor text", column=column) from None
        encoded = text.combine_chunks().dictionary_encode()
        texts = encoded.dictionary.to_pylist()
        if self.is_text:
            texts = [cells.unguard_formula(text) for text in texts]
        return texts, encoded.indices.to_numpy()

    def text(self, column: int, clean: Callable[[str], str] = str.strip) -> NDArray[np.object_]:
        """A column as text; "" where it is empty."""
        texts, codes = self.distinct(column)
        return np.array([clean(text) for text in texts], dtype=object)[codes]

    def numbers(self, column: int, *, lenient: bool = False) -> Floats:
        """A column as numbers; NaN where it is empty or, if `lenient`, holds something else."""
        values = self.columns[column]
        if self.decimal_comma and pa.types.is_string(values.type):
            if pc.any(pc.match_substring(values, ".")).as_py():
                return self._parse_cells(column, lenient)
            values = pc.replace_substring(values, ",", ".")
        try:
            return values.cast(pa.float64()).to_numpy()
        except pa.ArrowException:
            return self._parse_cells(column, lenient)

    def finite_numbers(self, column: int) -> Floats:
        """A column in which every row must have a number."""
        values = self.numbers(column)
        problem = "a number is missing; fill it in or delete the row"
        self.refuse_any(~np.isfinite(values), problem, column)
        return values

    def refuse_outside(
        self, values: Floats, columns: Sequence[int], low: float, high: float, what: str
    ) -> None:
        """Refuse a number in the `values` of these columns that is out of range. NaN passes."""
        values = values.reshape(len(self), len(columns))
        if (wrong := (values < low) | (values > high)).any():
            row, column = np.argwhere(wrong)[0]
            problem = f"{values[row, column]:g} cannot be {what}; correct it or delete the row"
            raise self.error(problem, row, columns[column])

    def matrix(self, columns: Sequence[int]) -> Floats:
        """Several columns of `numbers`, as (rows, columns), stored by column as a DataFrame is."""
        by_column = np.empty((len(columns), len(self)))

        def fill(start: int) -> None:
            group = slice(start, start + _COLUMNS_AT_ONCE)
            for column, out in zip(columns[group], by_column[group], strict=True):
                kind = self.columns[column].type
                if pa.types.is_integer(kind) or pa.types.is_float64(kind):
                    _copy_with_nan(self.columns[column], out)
                else:
                    out[:] = self.numbers(column)

        map_blocks(fill, range(0, len(columns), _COLUMNS_AT_ONCE))
        return by_column.T

    def _parse_cells(self, column: int, lenient: bool) -> Floats:
        texts, codes = self.distinct(column)
        decimal_comma = self.decimal_comma or cells.has_decimal_commas(texts)
        values = np.full(len(texts), np.nan)
        for code, text in enumerate(texts):
            try:
                values[code] = cells.parse_number(text, decimal_comma=decimal_comma)
            except ValueError as error:
                if not lenient:
                    raise self.error(str(error), int(np.argmax(codes == code)), column) from None
        return values[codes]


def _copy_with_nan(column: pa.ChunkedArray, out: Floats) -> None:
    """Arrow's `to_numpy` branches on each null, which is slow where half the cells are empty."""
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    stored = pa.Array.from_buffers(
        values.type, len(values), [None, values.buffers()[1]], offset=values.offset
    )
    is_null = values.is_null().to_numpy(zero_copy_only=False)
    np.array([0, np.nan]).take(is_null.view(np.uint8), out=out, mode="clip")
    out += stored.to_numpy()


def frame_table(frame: Any) -> InputTable:
    """A table of a DataFrame. Its index is a column if it has a name."""
    if not hasattr(frame, "reset_index") or not len(frame):
        raise InputError("scans are read from a file, or from a DataFrame that has rows")
    frame = frame.reset_index(drop=not any(frame.index.names))
    # A column of objects may mix numbers and text, which Arrow cannot.
    columns = (c.astype("string") if c.dtype == object else c for _, c in frame.items())
    arrays = [pa.table({"": column})[0] for column in columns]
    names = tuple(str(name).strip() for name in frame.columns)
    return InputTable("the DataFrame", names, arrays, np.arange(len(frame)) + 1)


def check_size(source: str, rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    """Refuse a table that is past the limits, before memory is spent on it."""
    if columns > MAX_COLUMNS or rows * columns > most_cells:
        raise InputError(
            f"{source}: {rows:,} rows of {columns:,} columns is past the limit of "
            f"{most_cells:,} cells and {MAX_COLUMNS:,} columns; read a part of it"
        )
