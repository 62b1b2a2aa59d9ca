"""How the default localizers scale: memory on a campus, and time at ten times the size."""

import sys

import numpy as np

import wallwave as ww
from benchmarks._synthetic import make_survey
from benchmarks.harness import Row, at_most, best_time_s, run_python
from localization.registry import DEFAULT_METHODS


def run():
    for name in DEFAULT_METHODS:
        _, peak_gb, summary = run_python("-m", __name__, name)
        yield at_most(f"{name}, 20,000 RPs x 500 APs, peak memory", peak_gb, 4, "GB")
        yield Row(f"{name}, 20,000 RPs x 500 APs, fit and 1,000 fixes", summary.strip())
    for name in DEFAULT_METHODS:
        yield at_most(f"{name}, fit time at 10x the RPs", _fit_growth(name, 20_000, 3), 12, "x")
        yield at_most(f"{name}, fit time at 10x the scans", _fit_growth(name, 2000, 30), 12, "x")
        yield from _queries(name)


def _fit_growth(name, n_rps, scans_per_rp):
    """The time to fit this survey over the time for 2,000 RPs of 3 scans."""

    def fit_s(n_rps, scans_per_rp):
        rss, positions, _, _ = make_survey(n_rps, 50, 0, scans_per_rp)
        return best_time_s(lambda: ww.localizer(name).fit(rss, positions))[0]

    return fit_s(n_rps, scans_per_rp) / fit_s(2000, 3)


def _queries(name):
    rss, positions, scans, _ = make_survey(200, 10, 1_000_000, scans_per_rp=30)
    model = ww.localizer(name).fit(rss, positions)
    one_s, _ = best_time_s(lambda: model.predict(scans[:1]), 100)
    tenth_s, _ = best_time_s(lambda: model.predict(scans[:100_000]), 2)
    million_s, _ = best_time_s(lambda: model.predict(scans), 1 if tenth_s > 1 else 2)
    yield Row(f"{name}, one fix and a million", f"{one_s * 1e6:.0f} µs, {million_s:.2f} s")
    yield at_most(f"{name}, time for 10x the fixes", million_s / tenth_s, 12, "x")


def _locate_on_campus(name):
    rss, positions, test_rss, truth = make_survey(20_000, 500, 1000)
    time_s, fixes = best_time_s(lambda: ww.localizer(name).fit(rss, positions).predict(test_rss), 2)
    print(f"{time_s:.2f} s, mean error {np.linalg.norm(fixes - truth, axis=1).mean():.2f} m")


if __name__ == "__main__":
    _locate_on_campus(sys.argv[1])
