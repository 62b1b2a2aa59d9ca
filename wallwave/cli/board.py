"""What a terminal shows of the work under way: a row for each task that is not quick."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich import progress as bars
from rich.console import Console, Group
from rich.live import Live

_QUICK_S = 0.5
_TIMED = (
    bars.SpinnerColumn(),
    bars.TextColumn("{task.description}", markup=False),
    bars.TimeElapsedColumn(),
)
_STEPS = bars.BarColumn(20), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()


class Board:
    """Its first task is the whole command, which is shown only while no other is."""

    def __init__(self) -> None:
        self._tasks, self._with_steps = bars.Progress(*_TIMED), bars.Progress(*_TIMED, *_STEPS)
        self._live: Live | None = None

    @contextmanager
    def row(self, label: str) -> Iterator[Callable[..., None]]:
        """Yield a function that takes the keywords of Rich's `Progress.update`."""
        if self._live is None:
            stderr, rows = Console(stderr=True), self._rows
            self._live = Live(
                console=stderr, get_renderable=rows, transient=True, redirect_stdout=False
            )
            self._live.start()
        task = self._tasks.add_task(label, total=None)
        try:
            yield partial(self._tasks.update, task)
        finally:
            self._tasks.remove_task(task)

    def clear(self) -> None:
        """Make way for printing, until the next task begins."""
        if self._live is not None:
            self._live.stop()
            self._live = None

    def _rows(self) -> Group:
        slow = [task for task in self._tasks.tasks if (task.elapsed or 0) > _QUICK_S]
        looks = [(self._with_steps if t.total else self._tasks, t) for t in slow[1:] or slow]
        return Group(*(look.make_tasks_table([task]) for look, task in looks))
