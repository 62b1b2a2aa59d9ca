"""One browser tab: its bench, and the parts of the page that follow it."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from nicegui import background_tasks, run

from simulator.errors import InputError
from simulator.simulation import Simulation
from wallwave.lab.editor.bench import Bench, Overrides

Show = Callable[[Bench], Awaitable[None]]


class Tab:
    def __init__(self, bench: Bench, keep: Callable[[Bench], None]) -> None:
        self.bench = bench
        self.dragging = False
        self.complain: Callable[[str], object] = lambda message: None
        self.tell: Callable[[str], object] = lambda message: None
        """Shows a message that is not about a mistake."""
        self.play: Callable[[dict[str, Any] | None], object] = lambda tracks: None
        """Plays a walk and its fixes over the plan; None ends that."""
        self.show_walk: Callable[[], object] = lambda: None
        """Turns the inspector to its Walk page."""
        self._keep = keep
        self._turn = asyncio.Lock()
        self._followers: list[Show] = []

    def follow(self, show: Show) -> None:
        """Call `show` now and after each change. One that lags skips to the latest bench."""
        self._followers.append(show)
        self._wake(show)

    async def change(self, step: Callable[[Bench], Bench]) -> bool:
        """Whether the step could be taken. If not, the page says why and keeps its state."""
        async with self._turn:
            try:
                self.bench = await run.io_bound(step, self.bench)
            except InputError as error:
                self.complain(str(error))
                return False
            finally:
                self.refresh()
            self.complain("")
            self._keep(self.bench)
            return True

    @property
    def busy(self) -> bool:
        """Whether a newer bench is on its way."""
        return self._turn.locked()

    def refresh(self) -> None:
        for show in self._followers:
            self._wake(show)

    async def edit(self, edit: Callable[[Simulation], Overrides], gesture: Hashable = None) -> None:
        await self.change(lambda bench: bench.edited(edit(bench.sim), gesture))

    async def look(self, **changes: object) -> None:
        await self.change(lambda bench: bench.looking(**changes))

    def _wake(self, show: Show) -> None:
        async def catch_up() -> None:
            try:
                await show(self.bench)
            except InputError as error:
                self.complain(str(error))

        background_tasks.create_lazy(catch_up(), name=f"{id(self)} {id(show)}")
