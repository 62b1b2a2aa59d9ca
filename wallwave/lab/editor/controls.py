"""Controls that follow the bench, and tell a user's choice from their own updates."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from simulator.scenario.radio import BANDS
from wallwave.lab.editor import knobs
from wallwave.lab.editor.bench import Bench
from wallwave.lab.editor.tab import Tab


class Mirror:
    """Wraps an element that has a value. `on_choice` hears only of the user's changes."""

    def __init__(self, element: Any, on_choice: Callable[[Any], Any]) -> None:
        self.element = element
        self._updating = False

        def changed(event: ValueChangeEventArguments) -> Any:
            return None if self._updating else on_choice(event.value)

        element.on_value_change(changed)

    def set(self, value: Any, **attributes: Any) -> None:
        self._updating = True
        for name, wanted in (attributes | {"value": value}).items():
            if getattr(self.element, name) != wanted:
                setattr(self.element, name, wanted)
                self.element.update()
        self._updating = False


class Choice(Mirror):
    """A drop-down list, hidden while there is nothing to choose between."""

    def __init__(self, label: str, on_choice: Callable[[Any], Any]) -> None:
        select = ui.select({}, label=label).props("dense outlined options-dense")
        super().__init__(select, on_choice)
        select.visible = False

    def show(self, options: dict[Any, str], value: Any) -> None:
        self.set(value, options=options, visible=len(options) > 1)


class KnobRow:
    """A term's switch, its value and its slider."""

    def __init__(self, tab: Tab, knob: knobs.Knob) -> None:
        self._tab, self._knob, self._when_on = tab, knob, knob.usual
        self._switch = None
        with ui.element().classes("knob") as self._row:
            self._row.props["data-key"] = knob.key
            if knob.usual is None:
                ui.label(knob.label).classes("unswitched")
            else:
                self._switch = Mirror(ui.switch(knob.label).props("dense size=sm"), self._flip)
            self._text = ui.label().classes("quiet")
            least, most, step = knob.span
            slider = ui.slider(min=least, max=most, step=step).props("dense")
            slider.props["aria-label"] = knob.label
            self._slider = Mirror(slider, self._slide)

    def show(self, bench: Bench) -> None:
        self._row.visible = self._knob.applies(bench.sim)
        value, (least, most, _) = self._knob.read(bench.sim), self._knob.span
        self._text.text = self._knob.text.format(value) if value else "off"
        if not self._tab.busy:
            self._slider.set(value, min=min(least, value), max=max(most, value))
        if self._switch:
            self._switch.set(bool(value))

    async def _slide(self, value: float) -> None:
        await self._tab.edit(lambda sim: self._knob.overrides(sim, value), self._knob.key)

    async def _flip(self, on: bool) -> None:
        self._when_on = self._knob.read(self._tab.bench.sim) or self._when_on
        value = self._when_on if on and self._when_on else 0
        await self._tab.edit(lambda sim: self._knob.overrides(sim, value))


class Sidebar:
    def __init__(self, tab: Tab) -> None:
        self._rows: list[KnobRow] = []
        for heading, group in knobs.KNOBS.items():
            ui.label(heading).classes("heading")
            self._rows += [KnobRow(tab, knob) for knob in group]
        ui.label("Band").classes("heading")
        self._band = Mirror(
            toggle({band: f"{band} GHz" for band in BANDS}),
            lambda band: tab.edit(lambda sim: knobs.set_band(sim, band)),
        )
        ui.label("The map shows").classes("heading")
        self._one_scan = Mirror(
            toggle({False: "the mean", True: "one scan"}),
            lambda wanted: tab.change(lambda bench: replace(bench, one_scan=wanted)),
        )
        tab.follow(self._show)

    async def _show(self, bench: Bench) -> None:
        for row in self._rows:
            row.show(bench)
        self._band.set(knobs.band_of(bench.sim))
        self._one_scan.set(bench.one_scan)


def toggle(options: Any, value: Any = None) -> ui.toggle:
    return ui.toggle(options, value=value).props("no-caps unelevated dense no-wrap")
