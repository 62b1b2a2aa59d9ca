"""Public calls in a warm process, on a small and a large site. `commands` has the longest ones."""

import contextlib
import tempfile
import warnings
from functools import partial

import numpy as np
from matplotlib.figure import Figure

import wallwave as ww
from benchmarks._plans import small_and_large, write_walls
from benchmarks.harness import Row, best_time_s
from localization.registry import LOCALIZERS

_QUICK_S = 1.0
"""A call that takes longer is timed once."""


def run():
    columns = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for size, scenario in small_and_large().items():
            columns[size] = {name: _time_s(call) for name, call in _calls(scenario)}
    yield Row("", f"{'small':>12}{'large':>12}")
    for name in columns["small"]:
        yield Row(name, "".join(f"{1e3 * times[name]:9,.1f} ms" for times in columns.values()))


def _time_s(call):
    with warnings.catch_warnings(action="ignore", category=ww.CollapseWarning):
        first_s, _ = best_time_s(call, repeats=1)
        return first_s if first_s > _QUICK_S else min(first_s, best_time_s(call)[0])


def _calls(scenario):
    """Each by name. Some use what an earlier one wrote."""
    sim = ww.Simulation(scenario)
    yield from _simulating(sim)
    survey, test = sim.survey(), sim.test()
    for suffix in ("csv", "parquet"):
        yield f"write_scans, {suffix}", partial(ww.write_scans, survey, f"a.{suffix}", force=True)
        yield f"read_scans, {suffix}", partial(ww.read_scans, f"a.{suffix}")
    yield "align", lambda: ww.align(survey, test)
    for name in LOCALIZERS:
        known = (
            {"ap_positions": sim.ap_positions} if name in ("centroid", "multilateration") else {}
        )
        model = ww.localizer(name, **known)
        yield f"{name}: fit", partial(model.fit, survey.rss, survey.positions)
        yield f"{name}: 500 fixes", partial(model.predict, test.rss)
    yield from _experiments(sim, survey, test)


def _simulating(sim):
    sim.plain_scenario().save("site.yaml", force=True)
    many_m = np.random.default_rng(0).uniform(-15, 15, (10**7 // len(sim.ap_names), 2))
    yield "load_scenario", lambda: ww.load_scenario("site.yaml")
    yield "Scenario.save", lambda: sim.scenario.save("copy.yaml", force=True)
    yield "Simulation", lambda: ww.Simulation(sim.scenario, trial=1)
    yield "mean_rss, one point", lambda: sim.mean_rss([(5, 15)])
    yield "mean_rss, ten million links", lambda: sim.mean_rss(many_m)
    yield "explain", lambda: sim.explain((5, 15))
    yield "survey", lambda: ww.Simulation(sim.scenario).survey()
    yield "test", lambda: ww.Simulation(sim.scenario).test()
    yield "simulate", lambda: ww.simulate(sim, "data", force=True)
    walls = write_walls(sim.scenario, "walls.csv")
    yield "import_plan", lambda: ww.import_plan(walls)


def _experiments(sim, survey, test):
    result = ww.run(sim)
    yield "run", lambda: ww.run(sim.scenario)
    yield "Result.save", lambda: result.save("report", force=True)
    yield "evaluate", lambda: ww.evaluate(survey, test)
    yield "calibrate", lambda: ww.calibrate(sim, survey)
    vary = {"receiver.noise_db": [2, 4]}
    yield "sweep, 2 levels x 2 trials", lambda: ww.sweep(sim.scenario, vary, trials=2)
    drawn = {"plan": [sim], "coverage": [sim], "profile": [sim], "link_budget": [sim, (5, 15)]}
    drawn |= {name: [result] for name in ("cdf", "error_map", "posterior")}
    for name, arguments in drawn.items():
        draw = getattr(ww.plot, name)
        yield f"plot.{name}", lambda d=draw, a=arguments: d(*a, ax=Figure().subplots())
