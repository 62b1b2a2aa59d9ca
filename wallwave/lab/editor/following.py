"""The inspector's Walk page: methods follow the test's first walk, which the plan then plays."""

from typing import Any

import numpy as np
from markupsafe import Markup
from nicegui import ui

from localization.registry import METHODS
from simulator.errors import InputError
from simulator.memo import Memo
from simulator.scenario.fields import as_tuple
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.display import style
from wallwave.lab import worker
from wallwave.lab.editor.bench import Bench
from wallwave.lab.editor.tab import Tab
from wallwave.lab.limits import MAX_READINGS
from wallwave.lab.panels import panel_html
from wallwave.lab.scene import Scene, View

_FIRST_METHODS = ["wknn", "kalman", "auto-track"]
_fits = Memo()
"""In the worker's process: a change of route needs no new survey and no new fit."""


def follow(scenario: Scenario, names: list[str]) -> tuple[str, dict[str, Any]]:
    """The page's HTML, and what `walkers.js` plays."""
    # These load scikit-learn, which the first map need not wait for.
    from wallwave.scoring.method_run import MethodRun
    from wallwave.scoring.methods import resolve_methods
    from wallwave.scoring.scores import Scores
    from wallwave.scoring.sites import Site, heard_survey

    walks = scenario.test.walks
    first = {"test.walks": walks[:1] if isinstance(walks, tuple) else 1}
    methods = {"methods": chosen_methods(scenario, names)}
    sim = Simulation(scenario.with_overrides(first | methods)).possible_world()
    sim.check_size("survey", MAX_READINGS)
    sim.check_size("test", MAX_READINGS)
    surveyed = scenario.model_dump_json(exclude={"test", "methods"})
    survey, fits = _fits.recall("survey", lambda _: (heard_survey(sim), {}), surveyed)
    site, runs = Site.simulated(sim, survey, sim.test()), {}
    named = resolve_methods(None, sim.scenario)
    stems = [method.label.partition("(")[0] for method in named]
    for method, stem in zip(named, stems, strict=True):
        label = stem if stems.count(stem) == 1 else method.label  # Parameters overflow the keys.
        if (key := repr((method.name, method.parameters))) not in fits:
            fits[key] = MethodRun.fit(method, site, survey, radius=False)
        runs[label] = fits[key].locate(site.test, radius=False, diagnostics=False)
    result = Scores(site, runs)
    if not result.positions:
        raise InputError("\n".join(result.remarks))

    def trail(name: str, colour: str, places_m: Any) -> dict[str, Any]:
        z_m = places_m[:, 2] if places_m.shape[1] == 3 else np.zeros(len(places_m))
        places = np.column_stack([places_m[:, :2].round(2), sim.building.floor_at(z_m)])
        return {"name": name, "colour": colour, "places": places.tolist()}

    looks = style.method_styles(result.positions)
    trails = [trail(name, looks[name]["color"], at_m) for name, at_m in result.positions.items()]
    trails.append(trail("walker", style.INK, site.test.positions))
    scene = Scene(sim.scenario, View(), result)
    failures = [f"{label} failed: {run.error}" for label, run in runs.items() if run.error]
    html = panel_html(scene, "scores") + Markup("<small>{}</small>").format(" ".join(failures))
    html += panel_html(scene, "error-in-time")
    return html, {"period_s": scenario.walking.scan_period_s, "trails": trails}


def chosen_methods(scenario: Scenario, names: list[str]) -> list[Any]:
    """Methods that the scenario lists keep their parameters."""
    kept = [method for method in as_tuple(scenario.methods) if method.name in names]
    return [*kept, *(name for name in names if name not in {method.name for method in kept})]


class Following:
    """Its methods are not the scenario's, since trackers cannot be scored on a test of points."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._shown: object = None
        with ui.element().classes("following") as self.page:
            with ui.element().classes("tools"):
                self._methods = ui.select(
                    list(METHODS), value=_FIRST_METHODS, multiple=True, label="Follow with"
                ).props("dense outlined options-dense")
            self._state = ui.label().classes("quiet")
            self._summary = ui.html(sanitize=False).classes("walk-summary")
        self._methods.on_value_change(tab.refresh)
        tab.follow(self._show)

    async def _show(self, bench: Bench) -> None:
        wanted = self.page.visible and bench.scenario.test.walks
        wanted = wanted and self._methods.value and (bench.scenario, list(self._methods.value))
        if wanted == self._shown or self._tab.dragging:
            return
        self._shown, self._summary.content = wanted, ""
        self._tab.play(None)
        self._state.text = "Take the Route tool, and click the places that the walker visits."
        if not wanted:
            return
        self._state.text = "Surveying the building and following the walker…"
        try:
            self._summary.content, tracks = await worker.scoring.do(follow, *wanted)
        except InputError as error:
            self._state.text = str(error)
            return
        self._state.text = ""
        self._tab.play(tracks)
