"""Trackers on three real mall floors and in simulated malls: error, radius and CPU time."""

import time

import numpy as np
import pandas as pd
from scipy.stats import gmean

import wallwave as ww
from benchmarks._malls import FLOORS, mall_floor
from benchmarks.harness import Row, at_most
from benchmarks.simulated_walks import cpu_tracking_s

GOALS_M = {"auto-track": 4.35, "auto-smooth": 3.75, "auto-smooth(steps=false)": 5.1}
OTHERS = ["auto-smooth(steps=false)", "kalman", "particle"]
METHODS = ["wknn", "auto", "auto-track", "auto-smooth", *OTHERS]
MALL = {"kind": "mall", "width_m": 200, "depth_m": 150, "floors": 1}
LIKE_THE_WALKS = {
    "access_points": {"count": 200},
    "walking.duration_s": 32,
    "survey.walks": 70,
    "test.walks": 30,
}


def run():
    ww.run("office-walks", overrides={"survey.walks": 10, "test.walks": 1})  # Compiles.
    floors, on_real_plans = [], []
    for name in FLOORS:
        with mall_floor(name) as (train, test):
            start_s = time.process_time()
            by_default = ww.evaluate(train, test)
            took_s = time.process_time() - start_s
            scans = by_default.survey, by_default.test
            others = ww.evaluate(*scans, {m: m for m in OTHERS}, plan=train.parent)
            plan = ww.import_plan(train.parent).scenario
        on_real_plans.append(plan.with_overrides(LIKE_THE_WALKS))
        floors.append(pd.concat([_table(by_default), _table(others)]))
        yield at_most(f"{name}: read, fit and score the default methods", took_s, 30, "CPU-s")
        tracker = by_default.runs["auto-track"].model
        scan_s = min(cpu_tracking_s(tracker, scans[1]) for _ in range(3)) / len(scans[1])
        yield at_most(f"{name}: auto-track, a scan", 1e3 * scan_s, 5, "CPU-ms")

    real_m = {}
    for method in METHODS:
        errors_m = [floor.mean_m[method] for floor in floors]
        real_m[method] = gmean(errors_m)
        label = f"{method}: {', '.join(f'{error_m:.2f}' for error_m in errors_m)}"
        if method in GOALS_M:
            yield at_most(label, real_m[method], GOALS_M[method], "m")
        else:
            yield Row(label, f"{real_m[method]:.2f} m")
    yield from _coverage(floors)

    generated = [
        ww.Scenario.from_data({"seed": seed, "building": {"generate": MALL}}, LIKE_THE_WALKS)
        for seed in range(3)
    ]
    in_corridors = [mall.with_overrides({"walking.only": "corridors"}) for mall in generated]
    yield from _simulated("generated malls", in_corridors, real_m)
    yield from _simulated("the real plans", on_real_plans, real_m)


def _simulated(kind, scenarios, real_m):
    """The gain is the share of `auto`'s error that a tracker removes."""
    tables = [_table(ww.run(each, {m: m for m in ["auto", *GOALS_M]})) for each in scenarios]
    yield Row(f"simulated in {kind}: auto", f"{gmean([t.mean_m['auto'] for t in tables]):.2f} m")
    for method in GOALS_M:
        real = 1 - real_m[method] / real_m["auto"]
        gain = 1 - gmean([table.mean_m[method] / table.mean_m["auto"] for table in tables])
        label = f"{method}: gain {gain:.0%}, and really {real:.0%}"
        yield at_most(label, 100 * abs(gain - real), 15, "points")
    yield from _coverage(tables)


def _table(result):
    return pd.DataFrame(result.metrics).T.assign(scans=len(result.test))


def _coverage(tables):
    """The share of all the sites' fixes that lie within their 90 % radius."""
    for method in ["auto", *GOALS_M]:
        shares = [table.radius_coverage[method] for table in tables]
        share = np.average(shares, weights=[table.scans[method] for table in tables])
        label = f"{method}: within the radius: {', '.join(f'{each:.0%}' for each in shares)}"
        yield Row(label, f"{share:.1%}", "85-95 %", 0.85 <= share <= 0.95)
