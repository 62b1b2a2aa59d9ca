"""Excel workbooks."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.worksheet.worksheet import Worksheet

from simulator.errors import InputError, suggest
from wallwave.datasets import rows
from wallwave.datasets.cells import shown
from wallwave.datasets.tables import Table, check_size

MAX_WORKBOOK_CELLS = 20_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000


def read_workbook(path: Path, expected: Collection[str], sheet: str | None) -> Table:
    """Read the named sheet, or else the only one that has the `expected` columns."""
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            limit = f"{MAX_WORKBOOK_BYTES / 1e9:g} GB"
            raise InputError(f"{path} unpacks to more than the limit of {limit}; save it as CSV")
    source, body = _read_sheet(path, expected, sheet, results=False)
    if any(cell.startswith("=") for _, cells in body for cell in cells):
        typed = sum(1 for _, cells in body for cell in cells if cell and not cell.startswith("="))
        source, body = _read_sheet(path, expected, sheet, results=True)
        if sum(1 for _, cells in body for cell in cells if cell) == typed:
            raise InputError(f"{source}: its formulas have no results; open it and save it again")
    start = rows.find_header(source, body[: rows.HEAD_ROWS], expected)
    table = rows.table_from_rows(source, body[start][1], body[start + 1 :])
    return rows.without_filler(replace(table, notes=rows.title_notes(body[:start])))


def _read_sheet(
    path: Path, expected: Collection[str], sheet: str | None, *, results: bool
) -> tuple[str, list[rows.Row]]:
    """A sheet's name for messages, and its rows, with either formulas or their stored results."""
    # openpyxl warns about styles and extensions that it drops, none of which holds data.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=results)) as book,
    ):
        worksheet = _pick_sheet(path, book.worksheets, expected, sheet)
        source = f"{path}, sheet {shown(worksheet.title)}"
        return source, list(_filled_rows(source, worksheet))


def _filled_rows(source: str, worksheet: Worksheet) -> Iterator[rows.Row]:
    worksheet.reset_dimensions()  # Some programs store a wrong size, which would cut rows off.
    for line, values in enumerate(worksheet.iter_rows(values_only=True), start=1):
        cells = ["" if value is None else str(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        check_size(source, line, len(cells), MAX_WORKBOOK_CELLS)
        if cells:
            yield line, cells


def _pick_sheet(
    path: Path, worksheets: list[Worksheet], expected: Collection[str], name: str | None
) -> Worksheet:
    by_title = {worksheet.title.casefold(): worksheet for worksheet in worksheets}
    if name is not None:
        if name.casefold() not in by_title:
            cure = suggest(name, (worksheet.title for worksheet in worksheets))
            raise InputError(f"{path} has no sheet {shown(name)}; {cure}")
        return by_title[name.casefold()]
    heads = {
        worksheet: [cells for _, cells in islice(_filled_rows(str(path), worksheet), 20)]
        for worksheet in worksheets
        if worksheet.sheet_state == "visible"
    }
    found = [
        worksheet
        for worksheet, head in heads.items()
        if any(rows.count_expected(cells, expected) > 1 for cells in head)
    ]
    found = found or [worksheet for worksheet, head in heads.items() if head] or worksheets[:1]
    if len(found) > 1:
        titles = ", ".join(shown(worksheet.title) for worksheet in found)
        raise InputError(f"{path} has tables on the sheets {titles}; choose one with --sheet")
    return found[0]
