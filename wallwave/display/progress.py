"""Telling a caller how far along work has come."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Progress = Callable[[int, int], None]
"""Is told, now and then, how many steps are done and how many there are."""
Display = Callable[[str], AbstractContextManager[Progress]]
"""Shows the label and the progress of a task while its block runs."""
Item = TypeVar("Item")


def no_progress(done: int, total: int) -> None:
    """The default `Progress`, which tells nobody."""


_display: ContextVar[Display] = ContextVar("display", default=lambda _: nullcontext(no_progress))


@contextmanager
def showing_tasks(display: Display) -> Iterator[None]:
    """Within the block, every `task` is shown. The command line asks for this."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def task(label: str) -> AbstractContextManager[Progress]:
    """Name a block that may be slow, however deep in the library it lies."""
    return _display.get()(label)


def counted(label: str, items: Collection[Item]) -> Iterator[Item]:
    """Yield the items, as the steps of a `task`."""
    with task(label) as progress:
        for done, item in enumerate(items):
            progress(done, len(items))
            yield item
