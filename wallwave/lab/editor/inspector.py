"""Beside the plan: figures of the chosen spot, and the score of the whole floor."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from markupsafe import Markup
from nicegui import ui

from localization.registry import DEFAULT_METHODS, DEFAULT_TRACKERS, METHODS
from simulator.errors import InputError
from simulator.scenario.fields import as_tuple
from simulator.scenario.schema import Scenario
from wallwave.files.scenarios import BUNDLED_FOLDER
from wallwave.lab import worker
from wallwave.lab.editor.bench import Bench
from wallwave.lab.editor.controls import Choice, Mirror, toggle
from wallwave.lab.editor.following import Following, chosen_methods
from wallwave.lab.editor.tab import Tab
from wallwave.lab.panels import panel_html
from wallwave.lab.scene import Scene, View
from wallwave.simulation.scenario import load_scenario

_SPOT_PAGES = {"Signal": ("profile", "histogram"), "Position": ("look-alikes", "fixes")}
_SETTLE_S = 0.1


def spot_html(scene: Scene, names: Sequence[str]) -> str:
    return Markup().join(Markup("<figure>{}</figure>").format(panel_html(scene, n)) for n in names)


def score_html(scene: Scene) -> tuple[str, dict[str, str]]:
    """The table and the CDF; and an error map for each method."""
    result = scene.result
    remarks = Markup().join(Markup("<small>{}</small>").format(text) for text in result.remarks)
    maps = {
        method: spot_html(
            replace(scene, view=scene.view.model_copy(update={"method": method})), ["error-map"]
        )
        for method in result.positions
    }
    return panel_html(scene, "scores") + remarks + spot_html(scene, ["cdf"]), maps


async def warm_up(process: worker.Worker, panel: str) -> None:
    """Load and compile what the first such panel would otherwise wait for."""
    with suppress(InputError):
        await process.do(_draw_sample, panel)


def _draw_sample(panel: str) -> None:
    spot_html(Scene(load_scenario(BUNDLED_FOLDER / "two-rooms.yaml"), View()), [panel])


class Inspector:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._drawn: object = None
        self._pages = toggle([*_SPOT_PAGES, "Walk", "Score"], "Signal").props("spread")
        self._pages.on_value_change(self._on_page)
        self._figures = ui.html(sanitize=False).classes("figures")
        with ui.element().classes("score") as self._score:
            Score(tab)
        self._walk = Following(tab).page
        self._walk.visible = False
        tab.show_walk = lambda: self._pages.set_value("Walk")
        tab.follow(self._show)

    async def _on_page(self) -> None:
        self._walk.visible = self._pages.value == "Walk"
        self._tab.refresh()
        if self._pages.value not in _SPOT_PAGES:
            await warm_up(worker.scoring, "scores")

    async def _show(self, bench: Bench) -> None:
        names = _SPOT_PAGES.get(self._pages.value, ())
        self._figures.visible, self._score.visible = bool(names), self._pages.value == "Score"
        wanted = (bench.sim, bench.view, names)
        if not names or wanted == self._drawn:
            return
        self._drawn = None
        self._figures.classes(add="stale")
        # Figures are slower than the map, so they wait until the drag has ended.
        await asyncio.sleep(_SETTLE_S)
        if bench is self._tab.bench and not self._tab.dragging:
            try:
                self._figures.content = await worker.drawing.do(spot_html, bench.scene, names)
            except InputError as error:
                self._figures.content = Markup('<p class="mistake">{}</p>').format(error)
            self._drawn = wanted
            self._figures.classes(remove="stale")


class Score:
    """The chosen methods are the scenario's own, so its YAML scores the same."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._scored: Scenario | None = None
        self._maps: dict[str, str] = {}
        with ui.element().classes("tools"):
            methods = ui.select([*METHODS, "optimum"], multiple=True, label="Methods")
            self._methods = Mirror(methods.props("dense outlined options-dense"), self._choose)
            self._button = ui.button("Score it", on_click=self._score).props("no-caps unelevated")
        self._state = ui.label().classes("quiet")
        self._summary = ui.html(sanitize=False).classes("summary")
        with ui.element().classes("error-map"):
            self._map = ui.html(sanitize=False)
            self._map_choice = Choice("Error map of", self._show_map)
        tab.follow(self._show)

    async def _show(self, bench: Bench) -> None:
        defaults = DEFAULT_METHODS + (DEFAULT_TRACKERS if bench.scenario.test.walks else ())
        names = [method.name for method in as_tuple(bench.scenario.methods)] or defaults
        self._methods.set(list(dict.fromkeys(names)))
        stale = bench.scenario != self._scored
        for part in (self._summary, self._map):
            part.classes(**{"add" if stale else "remove": "stale"})
        self._state.visible = stale
        self._state.text = (
            "The scenario has changed since this score."
            if self._scored
            else "Surveys the building, then has each method locate the test's scans."
        )

    async def _choose(self, names: list[str]) -> None:
        await self._tab.edit(lambda sim: {"methods": chosen_methods(sim.scenario, names)})

    async def _score(self) -> None:
        bench = self._tab.bench
        self._button.props("loading")
        try:
            self._summary.content, self._maps = await worker.scoring.do(score_html, bench.scene)
        except InputError as error:
            self._tab.complain(str(error))
            return
        finally:
            self._button.props(remove="loading")
        self._scored = bench.scenario
        first = next(iter(self._maps))
        self._map_choice.show({method: method for method in self._maps}, first)
        self._show_map(first)
        self._tab.refresh()

    def _show_map(self, method: str) -> None:
        self._map.content = self._maps[method]
