"""From a file as people save it to a clean table."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from simulator.errors import InputError, suggest
from wallwave.files.paths import FilePath
from wallwave.tables.delimited import read_delimited
from wallwave.tables.input_table import InputTable, check_size
from wallwave.tables.rows import Expected
from wallwave.tables.workbooks import read_workbook

CORPUS_SITE = b"wallwave.site"
"""The key of Parquet metadata that marks a file of a corpus, and holds its row of `sites.csv`."""
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_OTHER_FORMATS = {".numbers", ".zip", ".json", ".npz", ".yaml", ".yml"}


def read_table(
    path: FilePath, *, expected: Expected = lambda _: False, sheet: str | None = None
) -> InputTable:
    """Read CSV or TSV (also gzipped), Parquet or a workbook, by suffix.

    Titles above the header and blank rows are passed over. `expected` knows the usual
    headers, by which the header and the sheet are recognised. Without a header, the columns are
    called "column 1", "column 2" and so on.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files are not read; give a CSV, xlsx or Parquet file")
    if suffix in (".parquet", ".pq"):
        with refusing_unreadable(path):
            table = _read_parquet(path)
    elif suffix in _WORKBOOKS:
        with refusing_unreadable(path):
            table = read_workbook(path, expected, sheet)
    else:
        with refusing_unreadable(path, damage=(OSError, EOFError, zlib.error)):
            table = read_delimited(path, expected)
    if len(table.names) < 2:
        raise table.error("there is only one column; separate them with commas, semicolons or tabs")
    if not len(table):
        raise table.error("there are no rows below the header")
    return table


@contextmanager
def refusing_unreadable(
    path: Path, damage: tuple[type[Exception], ...] = (Exception,)
) -> Iterator[None]:
    """Turn a missing or damaged file into an InputError.

    The libraries for binary formats fail in every way on a damaged file, hence the default.
    """
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; give one of the files in it")
        if not path.exists():
            beside = [other.name for other in path.parent.glob(f"*{path.suffix}")]
            cure = suggest(path.name, beside) if beside else "check the path"
            raise InputError(f"{path} does not exist; {cure}")
        yield
    except (InputError, MemoryError):
        raise
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except PermissionError:
        raise InputError(f"{path} is locked; close it elsewhere, or check its rights") from None
    except damage as error:
        raise InputError(
            f"{path} is damaged or is not a {path.suffix} file ({error!r}); save it again"
        ) from error


def _read_parquet(path: Path) -> InputTable:
    with pq.ParquetFile(path) as file:
        check_size(str(path), file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    if CORPUS_SITE in (table.schema.metadata or {}):  # Only other sites have its null columns.
        table = table.select([n for n, c in enumerate(table.columns) if c.null_count < len(c)])
    names = tuple(name.strip() for name in table.column_names)
    return InputTable(str(path), names, table.columns, np.arange(len(table)) + 1)
