"""Sweeps against a plain loop, and the stress suite."""

import tempfile

import numpy as np

import wallwave as ww
from benchmarks.harness import Row, at_most, best_time_s, ratio, run_python

LEVELS_DB = [0, 2, 4, 6, 8, 10]
TRIALS = 20
METHODS = {
    "with knn": ["knn", "wknn", "fcm-rdfl", "kpca-apc-ml"],
    "with auto": ["auto", "wknn", "fcm-rdfl", "kpca-apc-ml"],
}


def plain_loop(key, methods):
    errors_m = np.empty((len(methods), len(LEVELS_DB), TRIALS))
    for level, noise_db in enumerate(LEVELS_DB):
        scenario = ww.load_scenario("office", {key: noise_db})
        for trial in range(TRIALS):
            sim = ww.Simulation(scenario, trial)
            survey, test = sim.survey(), sim.test()
            for row, method in enumerate(methods):
                fixes_m = ww.localizer(method).fit(survey.rss, survey.positions).predict(test.rss)
                errors_m[row, level, trial] = np.linalg.norm(
                    fixes_m - test.positions, axis=1
                ).mean()
    return errors_m


def swept(key, methods):
    result = ww.sweep("office", {key: LEVELS_DB}, methods, trials=TRIALS, optimum=False)
    return np.array([result.values(method) for method in methods])


def starting_the_workers():
    """What the first sweep of a process pays on top of the figures below."""
    arguments = "receiver.noise_db", METHODS["with knn"]
    ww.run("office", arguments[1], optimum=False)
    first_s, later_s = (best_time_s(lambda: swept(*arguments), 1)[0] for _ in range(2))
    return Row("starting the workers, once", f"{first_s - later_s:.1f} s")


def small_sweeps():
    """Whole commands, so that starting the workers counts."""
    command = ["-m", "wallwave", "sweep", "--vary=receiver.noise_db=0,2,4", "--trials=4"]
    for site in (["two-rooms", "--method=wknn"], ["office", "--method=wknn"], ["office"]):
        with tempfile.TemporaryDirectory() as folder:
            times_s = [
                [
                    run_python(*command, *site, *more, cwd=folder)[0]
                    for more in ([], ["--workers=1"])
                ]
                for _ in range(3)
            ]
        default_s, one_s = np.min(times_s, axis=0)
        name = f"3 x 4 of {' '.join(site)}: {default_s:.1f} s, over that with one worker"
        yield at_most(name, default_s / one_s, 1.05)  # Timings repeat to about 5 %.


def run():
    yield from small_sweeps()
    yield starting_the_workers()
    for key in ("receiver.noise_db", "changes.extra_noise_db"):
        for name, methods in METHODS.items():
            yield ratio(
                f"6 x 20 x 4 of {key}, {name} / plain loop",
                lambda key=key, methods=methods: swept(key, methods),
                lambda key=key, methods=methods: plain_loop(key, methods),
                lambda ours_m, theirs_m: np.allclose(ours_m, theirs_m, rtol=1e-3),
                goal=2,
                repeats=2,
            )
    with tempfile.TemporaryDirectory() as folder:
        time_s, _, _ = run_python("-m", "wallwave", "stress", "office", cwd=folder)
    yield at_most("wallwave stress office", time_s, 120, "s")
