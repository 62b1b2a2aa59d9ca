"""Printing. Results go to stdout; progress and messages go to stderr. Names are never markup."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

from wallwave.cli.flags import with_flags
from wallwave.display.progress import Progress, no_progress

if TYPE_CHECKING:
    from wallwave.display.table import Table

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_NARROWEST_PROSE = 24


def printable(text: str) -> str:
    """Text that cannot move the cursor or recolour the terminal."""
    return _CONTROL.sub("?", text)


def say(*messages: str) -> None:
    for message in messages:
        print(printable(with_flags(message)), file=sys.stderr, flush=True)


def notes(remarks: Iterable[str]) -> None:
    say(*(f"note: {remark}" for remark in remarks))


def show(*parts: "str | Table") -> None:
    for part in parts:
        if isinstance(part, str):
            print(printable(part), flush=True)
        else:
            _show_table(part)


def show_json(document: Any) -> None:
    from wallwave.files.manifest import stamped, to_json

    print(to_json(stamped(document)), end="", flush=True)


def _show_table(table: "Table") -> None:
    """Numbers are never cut short: a table too wide for the terminal goes on in a second block."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 160
    columns = list(zip(table.headers, *table.rows, strict=True))
    needs = [
        max(cell_len(line) for cell in column for line in cell.split("\n")) + 2
        for column in columns
    ]
    for prose in set(table.text_columns) - {0}:
        needs[prose] = min(needs[prose], _NARROWEST_PROSE)
    for block in table.blocks(needs, width):
        drawn = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for c in block:
            is_text = c in table.text_columns
            heading = Text(printable(table.headers[c]))
            drawn.add_column(
                heading, justify="left" if is_text else "right", no_wrap=not (is_text and c)
            )
        for r, row in enumerate(table.rows):
            drawn.add_row(
                *(Text(printable(row[c]), "bold" * ((r, c) in table.bold)) for c in block)
            )
        Console(width=max(width, sum(needs[c] for c in block))).print("", drawn)
    show(*(["", table.caption] if table.caption else []))


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """Yield a function that takes (done, total). On a terminal it shows a bar and the time left."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (*bars.Progress.get_default_columns(), bars.MofNCompleteColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def status() -> Iterator[Callable[[str], None]]:
    """For work of unknown length. On a terminal, the latest line stands beside a spinner."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Starting") as spinner:
        yield lambda doing: spinner.update(Text(doing))


@contextmanager
def chatter_to_stderr() -> Iterator[None]:
    """What a user's method prints, here or in a worker, must stay out of the JSON."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
