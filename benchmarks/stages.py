"""What each stage of the two default pipelines buys: the pipeline without it, against with it."""

import time

import numpy as np
from scipy.stats import gmean

import wallwave as ww
from benchmarks._real_sets import REAL_SETS, load
from benchmarks.harness import Row
from localization.threads import serial_libraries

SCENARIOS = ("office", "school", "apartments", "mall", "warehouse")
TRIALS = 3
LARGE = {"survey.spacing_m": 1.43, "survey.scans": 3, "test.points": 2000}
"""With these, `campus` has about 20,000 RPs."""
VARIANTS = {
    "fcm-rdfl": {
        "no subareas": {"subareas": False},
        "no AP selection": {"select_aps": False},
        "no FTM": {"ftm": False},
    },
    "kpca-apc-ml": {
        "no AP selection": {"select_aps": False},
        "no smoothing": {"smoothing": False},
        "no clusters": {"clusters": False},
        "no KPCA": {"features": "rss"},
        "PCA for KPCA": {"features": "pca"},
        "a narrow kernel": {"sigma": 0.6},
        "32 components": {"n_components": 32},
    },
}


def run():
    simulated = [_split(name, trial) for name in SCENARIOS for trial in range(TRIALS)]
    groups = {"field": simulated, "real": [*map(load, REAL_SETS)], "large": [_split("campus", 0)]}
    survey, test = groups["large"][0]
    yield Row("large: RPs, APs", f"{len(np.unique(survey.positions, axis=0))}, {test.rss.shape[1]}")
    for method, variants in VARIANTS.items():
        whole_m = {name: _errors_m(method, {}, splits) for name, splits in groups.items()}
        means = ", ".join(f"{name} {gmean(m):.2f} m" for name, m in whole_m.items())
        yield Row(method, f"{means}; {_times(method, {}, survey, test)}")
        for label, params in variants.items():
            ratios = {n: gmean(_errors_m(method, params, groups[n]) / whole_m[n]) for n in groups}
            changes = ", ".join(f"{name} {ratio - 1:+.1%}" for name, ratio in ratios.items())
            yield Row(f"  {label}", f"{changes}; {_times(method, params, survey, test)}")


def _split(name, trial):
    sim = ww.Simulation(ww.load_scenario(name, LARGE if name == "campus" else None), trial)
    return sim.survey(), sim.test()


def _errors_m(method, params, splits):
    models = (ww.localizer(method, **params).fit(s.rss, s.positions) for s, _ in splits)
    return -np.array(
        [m.score(t.rss, t.positions) for m, (_, t) in zip(models, splits, strict=True)]
    )


def _times(method, params, survey, test):
    """CPU time, which other work on the machine changes least. The best of three."""
    times_s = []
    with serial_libraries():
        for _ in range(3):
            start_s = time.process_time()
            model = ww.localizer(method, **params).fit(survey.rss, survey.positions)
            fitted_s = time.process_time()
            model.predict(test.rss)
            times_s.append((fitted_s - start_s, time.process_time() - fitted_s))
    fit_s, predict_s = np.min(times_s, axis=0)
    return f"fit {fit_s:.2f} s, fix {1e6 * predict_s / len(test):.0f} µs"
