"""Copies of the work in the browser's storage, where they outlive the server.

A tab's own copy is in `sessionStorage`. Work that is not downloaded is also in `localStorage`,
which outlives the tab, under the building's name.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any

from nicegui import run, ui

from wallwave.lab.editor.bench import Bench, Draft
from wallwave.lab.editor.tab import Tab
from wallwave.lab.limits import MAX_SCENARIO_BYTES

_KEY = "wallwave work "
_SETTLE_S = 0.2
_ANSWER_S = 30
_CHUNK = 400_000
"""Characters read at a time. A message from the browser may have 1 MB, with its escapes."""


class Backup:
    def __init__(self, tab: Tab) -> None:
        self._tab, self._client = tab, ui.context.client
        self._kept: tuple[Draft, bool] | None = None
        tab.follow(self._keep)

    async def names(self) -> list[str]:
        """Of the buildings that have unsaved work."""
        keys = await self._ask("return Object.keys(localStorage)") or []
        return sorted(key.removeprefix(_KEY) for key in keys if key.startswith(_KEY))

    async def read(self, name: str = "") -> dict[str, Any] | None:
        """The `yaml`, the terms `set_aside`, and whether it was `unsaved`; by default the tab's."""
        text = ""
        while len(text) < 2 * MAX_SCENARIO_BYTES:
            if not (part := await self._ask(f"return {_item(name)}.substr({len(text)}, {_CHUNK})")):
                break
            text += part
        with suppress(ValueError):
            return json.loads(text)
        return None

    async def forget(self, name: str) -> None:
        await self._ask(f"delete {_item(name)}")

    async def _keep(self, bench: Bench) -> None:
        await asyncio.sleep(_SETTLE_S)
        settled = bench is self._tab.bench and not self._tab.dragging
        # A page that has just opened must not write over what it may yet restore.
        touched = bench.past or bench.future
        if not settled or not touched or self._kept == (bench.draft, bench.unsaved):
            return
        self._kept = bench.draft, bench.unsaved
        yaml = await run.io_bound(bench.scenario.to_yaml, defaults=False)
        work = {"yaml": yaml, "set_aside": bench.draft.set_aside, "unsaved": bench.unsaved}
        items = _item(bench.scenario.name) + " = " if bench.unsaved else ""
        write = f"{items}{_item('')} = {json.dumps(json.dumps(work))}; return true"
        if len(yaml.encode()) > MAX_SCENARIO_BYTES or not await self._ask(write):
            self._tab.complain("The browser cannot keep a copy of this work. Download it.")

    async def _ask(self, script: str) -> Any:
        """None if the script fails, as when the storage is full, or if the tab was closed."""
        with suppress(TimeoutError):
            attempt = f"try {{ {script} }} catch {{ return null }}"
            return await self._client.run_javascript(
                f"(() => {{ {attempt} }})()", timeout=_ANSWER_S
            )
        return None


def _item(name: str) -> str:
    """The JavaScript for the copy of a named building, or for the tab's own."""
    return f"{'localStorage' if name else 'sessionStorage'}[{json.dumps(_KEY + name)}]"
