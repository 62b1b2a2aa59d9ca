"""Printing. Results go to stdout; progress and messages go to stderr. Names are never markup."""

import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from functools import wraps
from typing import TYPE_CHECKING, Any

from wallwave.cli.flags import with_flags
from wallwave.display.progress import Progress, showing_tasks

if TYPE_CHECKING:
    from wallwave.cli.board import Board
    from wallwave.display.table import Table

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_NARROWEST_PROSE = 24
_board: "Board | None" = None


class _Pipe(io.FileIO):
    """Drops what is written once the reader, such as `head` or a pager, has gone."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def open_streams() -> None:
    """Let a command go on to write its files, even if stdout or stderr is closed."""
    for number, name in enumerate(("stdout", "stderr"), start=1):
        if getattr(sys, name) is None:  # Closed from the start, so a file could take its number.
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
            os.set_inheritable(number, True)
        if not os.isatty(number):
            pipe = io.BufferedWriter(_Pipe(number, "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(pipe, line_buffering=True))
        # Windows would write a pipe in its local code page.
        getattr(sys, name).reconfigure(encoding="utf-8", errors="replace")


def printable(text: str) -> str:
    """Text that cannot move the cursor or recolour the terminal."""
    return _CONTROL.sub("?", text)


def say(*messages: str) -> None:
    for message in messages:
        _make_way()
        print(printable(with_flags(message)), file=sys.stderr, flush=True)


def notes(remarks: Iterable[str]) -> None:
    say(*(f"note: {remark}" for remark in remarks))


def show(*parts: "str | Table") -> None:
    _make_way()
    for part in parts:
        if isinstance(part, str):
            print(printable(part), flush=True)
        else:
            _show_table(part)


def show_json(document: Any) -> None:
    from wallwave.files.manifest import stamped, to_json

    _make_way()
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


def with_progress(command: Callable[..., None]) -> Callable[..., None]:
    """On a terminal, show that the command is working, and the tasks that the library names."""

    @wraps(command)
    def shown(**values: Any) -> None:
        global _board
        if sys.stderr.isatty():
            from wallwave.cli.board import Board

            _board = Board()
        try:
            with showing_tasks(progress), progress("Working"):
                command(**values)
        finally:
            _make_way()

    return shown


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """Yield a function that takes (done, total). On a terminal it shows a bar and the time left."""
    with _row(label) as update:
        yield lambda done, total: update(completed=done, total=total)


@contextmanager
def status() -> Iterator[Callable[[str], None]]:
    """For work of unknown length. On a terminal, the latest line stands beside a spinner."""
    with _row("Starting") as update:
        yield lambda doing: update(description=doing)


def _row(label: str) -> AbstractContextManager[Callable[..., None]]:
    return _board.row(label) if _board else nullcontext(lambda **_: None)


def _make_way() -> None:
    if _board:
        _board.clear()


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
