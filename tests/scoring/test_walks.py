"""Trackers beside single-scan methods, and the figures of a walk."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import wallwave as ww


def walks(count, seed):
    """Shuffled scans of walks along x. The first reading spells out the time."""
    rng = np.random.default_rng(seed)
    time_s, name = np.tile(np.arange(12.0), count), np.repeat(np.arange(count), 12)
    xy_m = np.column_stack([2 * time_s, name])
    rss = np.column_stack([-30 - time_s, rng.normal(-40 - xy_m, 2)])
    labels = {"walk": [f"{seed}-{each}" for each in name], "time_s": time_s, "odometry_m": xy_m + 7}
    return ww.Scans(rss, xy_m, "abc", **labels).take(rng.permutation(len(rss)))


class DeadReckoning:
    def fit(self, rss, positions):
        pass

    def track(self, rss, time_s, odometry_m):
        assert time_s.tolist() == list(range(12)) and (rss[:, 0] == -30 - time_s).all()
        return odometry_m - 7


@pytest.mark.parametrize("test", [walks(2, 1), None])
def test_a_users_tracker_gets_each_walk_whole_and_in_order(test):
    result = ww.evaluate(walks(6, 0), test, [DeadReckoning(), "wknn"])
    assert_allclose(result.errors_m("DeadReckoning"), 0)
    assert result.errors_m("wknn").mean() > 0.1


def test_a_tracker_filters_the_fixes_of_a_users_localizer():
    named = "kalman(localizer=sklearn.neighbors:KNeighborsRegressor)"
    result = ww.evaluate(walks(6, 0), walks(2, 1), [named, "sklearn.neighbors:KNeighborsRegressor"])
    filtered_m, alone_m = result.summary["mean_m"]
    assert result.summary.index[0] == named and filtered_m < alone_m


def test_without_walks_a_tracker_says_what_it_needs():
    result = ww.run("two-rooms", ["kalman", "wknn"], optimum=False)
    assert "needs a test of walks" in result.runs["kalman"].error and not result.runs["wknn"].error


def test_the_figures_show_the_named_walk_in_time_order():
    result = ww.evaluate(walks(6, 0), walks(2, 1), [DeadReckoning(), "wknn"])
    path = ww.plot.path(result, "DeadReckoning", "1-1", ax=Figure().subplots())
    assert_allclose(path.lines[-1].get_xydata(), [(2 * step, 1) for step in range(12)])
    errors = ww.plot.error_in_time(result, ax=Figure().subplots())
    assert_allclose(errors.lines[0].get_xydata(), [(step, 0) for step in range(12)])
    with pytest.raises(ww.InputError, match="no walk 'x'"):
        ww.plot.path(result, walk="x")


def test_trackers_join_the_default_methods_only_on_walks():
    survey, test, trackers = walks(6, 0), walks(2, 1), {"auto-track", "auto-smooth"}
    standing = ww.Scans(test.rss, test.positions, test.ap_names)
    assert trackers < set(ww.evaluate(survey, test).positions)
    assert not trackers & set(ww.evaluate(survey, standing).runs)
    assert trackers < set(ww.benchmark([(survey, test)], workers=1).summary["method"])
    mixed = ww.benchmark([(survey, test), (survey, standing)], workers=1)
    assert not trackers & set(mixed.summary["method"])
    swept = ww.sweep((survey, test), {"survey.share": [1]}, trials=1, workers=1)
    assert trackers < set(swept.summary["method"])
    overrides = {"test.walks": 1, "walking.duration_s": 10}
    assert trackers < set(ww.run("two-rooms", overrides=overrides | {"methods": []}).positions)
