"""Trackers on three real mall floors and in a simulated mall: error, radius and CPU time."""

import time

import numpy as np
import pandas as pd
from scipy.stats import gmean

import wallwave as ww
from benchmarks._malls import FLOORS, mall_floor
from benchmarks.harness import Row, at_most
from benchmarks.simulated_walks import cpu_tracking_s, mall

GOALS_M = {"auto-track": 4.35, "auto-smooth": 3.75, "auto-smooth(steps=false)": 5.1}
OTHERS = ["auto-smooth(steps=false)", "kalman", "particle"]
METHODS = ["wknn", "auto", "auto-track", "auto-smooth", *OTHERS]


def run():
    ww.run("office-walks", overrides={"survey.walks": 10, "test.walks": 1})  # Compiles.
    floors = []
    for name in FLOORS:
        with mall_floor(name) as (train, test):
            start_s = time.process_time()
            by_default = ww.evaluate(train, test)
            took_s = time.process_time() - start_s
            scans = by_default.survey, by_default.test
            others = ww.evaluate(*scans, {m: m for m in OTHERS}, plan=train.parent)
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
    yield from _coverage("real", floors)

    methods = {method: method for method in ["auto", *GOALS_M]}
    simulated = [_table(ww.run(mall(seed), methods)) for seed in range(3)]
    yield from _coverage("simulated", simulated)
    for method in GOALS_M:
        real = 1 - real_m[method] / real_m["auto"]
        gain = 1 - gmean([table.mean_m[method] / table.mean_m["auto"] for table in simulated])
        label = f"{method}: gain {real:.0%} real, {gain:.0%} simulated"
        yield at_most(label, 100 * abs(gain - real), 15, "points")


def _table(result):
    return pd.DataFrame(result.metrics).T.assign(scans=len(result.test))


def _coverage(kind, tables):
    """The share of all the sites' fixes that lie within their 90 % radius."""
    for method in ["auto", *GOALS_M]:
        shares = [table.radius_coverage[method] for table in tables]
        share = np.average(shares, weights=[table.scans[method] for table in tables])
        label = f"{method}: radius, {kind}: {', '.join(f'{each:.0%}' for each in shares)}"
        yield Row(label, f"{share:.1%}", "85-95 %", 0.85 <= share <= 0.95)
