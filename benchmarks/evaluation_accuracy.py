"""Whether a benchmark's intervals and tests can be trusted, on sites with known long-run errors."""

import numpy as np

import wallwave as ww
from benchmarks.harness import at_least, at_most
from wallwave.benchmark.scores import BenchmarkScores
from wallwave.scoring.intervals import MeanErrors, resampling_groups
from wallwave.sweeps.execution import DEFAULT_TRIALS
from wallwave.sweeps.sweep_scores import SweepScores

REPEATS = 2000
METHODS = ["wknn", "fcm-rdfl"]
TESTS = {
    "30 places x 10 scans": ({"test.points": 6000, "test.scans": 10}, 30),
    "100 places x 10 scans": ({"test.points": 6000, "test.scans": 10}, 100),
    "500 places x 1 scan": ({"test.points": 20_000}, 500),
    "8 walks": ({"test.walks": 600}, 8),
    "25 walks": ({"test.walks": 600}, 25),
}
"""A very large test, which gives the long-run error, and how much of it one real test has."""


class Jittered:
    """`wknn` with noise on its fixes. Two seeds give equally good methods that differ."""

    def __init__(self, seed):
        self.seed = seed

    def fit(self, rss, positions):
        self.model = ww.localizer("wknn").fit(rss, positions)

    def predict(self, rss):
        fixes_m = self.model.predict(rss)
        noise = np.random.default_rng([self.seed, int(abs(np.nansum(rss)))])
        return fixes_m + noise.normal(size=fixes_m.shape)


def run():
    yield from _as_measured()
    yield from _as_scenario()


def _as_measured():
    """Each repeat draws a test's places or walks from the large test, with one survey."""
    rng = np.random.default_rng(0)
    for name, (overrides, count) in TESTS.items():
        sim = ww.Simulation(ww.load_scenario("office", overrides))
        result = ww.evaluate(sim.survey(), sim.test(), METHODS)
        test, (first_m, second_m) = result.test, map(result.errors_m, METHODS)
        units = test.positions if test.walk is None else test.walk.astype(str)
        unit = np.unique(units, axis=0, return_inverse=True)[1].ravel()
        gaps_m = first_m - second_m
        held = different = 0
        for _ in range(REPEATS):
            rows = np.isin(unit, rng.choice(unit.max() + 1, count, replace=False))
            group = resampling_groups(test.take(rows))
            _, low_m, high_m = MeanErrors.of_scans(first_m[rows], group).interval
            held += low_m <= first_m.mean() <= high_m
            # Swapping two methods on a random half of the units makes them equal in the long run.
            sign = rng.choice([-1, 1], unit.max() + 1)[unit[rows]]
            different += MeanErrors.of_scans(sign * gaps_m[rows], group).estimate.p_value < 0.05
        yield from _rows(name, held / REPEATS, different / REPEATS, "uncorrected")


def _as_scenario():
    """One long benchmark, from which each repeat draws the default number of trials."""
    scenario = ww.load_scenario("two-rooms", {"test.points": 100, "survey.scans": 5})
    methods = {"one": Jittered(1), "another": Jittered(2)}
    (whole,) = ww.benchmark(scenario, methods, trials=1000).sites.values()
    rng, held, different, repeats = np.random.default_rng(0), 0, 0, REPEATS // 2
    long_run_m = whole.values("one").mean()
    for _ in range(repeats):
        trials = [whole.scores[t] for t in rng.integers(whole.trials, size=DEFAULT_TRIALS)]
        part = BenchmarkScores({"site": SweepScores(scenario, (), ((),), trials)})
        _, low_m, high_m = part.errors["site"]["one"].interval
        held += low_m <= long_run_m <= high_m
        different += part.differences.query("method == 'one'")["clear"].item()
    yield from _rows("a scenario, 20 trials", held / repeats, different / repeats, "corrected")


def _rows(name, held, different, test):
    yield at_least(f"{name}: intervals that hold the long-run error", 100 * held, 93, "%")
    yield at_most(f"{name}: equal methods called different, {test}", 100 * different, 6, "%")
