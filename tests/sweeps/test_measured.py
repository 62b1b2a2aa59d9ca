"""Sweeps of measured scans. Simulated ones stand in for them."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wallwave as ww

SMALL = {"survey.scans": 6, "test.points": 60, "receiver.step_db": 0}


@pytest.fixture(scope="module")
def split():
    sim = ww.Simulation(ww.load_scenario("two-rooms", SMALL))
    return sim.survey(), sim.test()


class Spy:
    """Notes what it is given, and puts every scan at the origin."""

    calls = None

    def fit(self, rss, positions):
        self.survey = rss, positions

    def predict(self, rss):
        Spy.calls.append((*self.survey, rss))
        return np.zeros((len(rss), 2))


def seen(site, key, level):
    """For each trial: the survey's readings and positions, and the test's readings."""
    Spy.calls = []
    ww.sweep(site, {key: [level]}, Spy(), trials=2, workers=1)
    return Spy.calls


@pytest.mark.parametrize("halves", [1, 2])
def test_stress_at_rest_equals_evaluate(split, halves):
    result = ww.stress(split[:halves], "wknn", trials=2, workers=1, folds=2, seed=3)
    expected_m = ww.evaluate(*split[:halves], methods="wknn", folds=2, seed=3).metrics["wknn"][
        "mean_m"
    ]
    assert len(result.sweeps) == 6
    for name, sweep in result.sweeps.items():
        errors_m = sweep.values("wknn")
        rest, worst = (-1, 0) if name in ("thinner survey", "scans per point") else (0, -1)
        assert_allclose(errors_m[rest], expected_m)
        assert errors_m[worst].mean() > expected_m
        assert sweep.errors("wknn")[rest].interval.high > 1.05 * expected_m


def test_noise_has_the_size_that_is_asked_for(split):
    (rss, _, first), (_, _, second) = seen(split, "changes.extra_noise_db", 3)
    assert_array_equal(rss, split[0].rss)
    assert np.nanstd(first - split[1].rss) == pytest.approx(3, rel=0.15)
    assert np.nanstd(first - second) == pytest.approx(3 * 2**0.5, rel=0.15)


def test_an_offset_shifts_the_test_and_loses_what_is_too_weak(split):
    ((_, _, rss),) = seen(split, "changes.device.offset_db", -10)
    weakest_dbm = min(np.nanmin(scans.rss) for scans in split)
    expected = split[1].rss - 10
    assert_allclose(rss, np.where(expected < weakest_dbm, np.nan, expected))


def test_the_same_aps_die_as_in_the_simulation():
    one_name_each = {"access_points": {"count": 8}, "neighbours": None, "conditions": "ideal"}
    scenario = ww.load_scenario("two-rooms", SMALL | one_name_each | {"seed": 0})
    dead = ww.Simulation(scenario.with_overrides({"changes.remove_aps.share": 0.5})).test()
    sim = ww.Simulation(scenario)
    rss = seen((sim.survey(), sim.test()), "changes.remove_aps.share", 0.5)[0][2]
    assert_array_equal(np.isnan(rss).all(axis=0), np.isnan(dead.rss).all(axis=0))


def test_a_poorer_survey(split):
    places = len(np.unique(split[0].positions, axis=0))
    for key, level, expected in (("share", 0.5, [6] * (places // 2)), ("scans", 2, [2] * places)):
        positions_m = seen(split, f"survey.{key}", level)[0][1]
        assert np.unique(positions_m, axis=0, return_counts=True)[1].tolist() == expected


def test_wrong_labels_do_not_move_the_truth_of_a_cross_validation(split):
    positions_m = seen(split, "survey.mislabelled.share", 1)[0][1]
    assert_allclose(np.linalg.norm(positions_m - split[0].positions, axis=1), 5)
    result = ww.sweep(split[0], {"survey.mislabelled.share": [1]}, Spy(), trials=2, workers=1)
    assert_allclose(result.values("Spy"), np.linalg.norm(split[0].positions, axis=1).mean())


@pytest.mark.parametrize(
    "key", ["propagation.exponent", "changes.ageing", "survey.spacing_m", "receiver.noise_db"]
)
def test_a_key_that_needs_a_building_is_refused_by_name(split, key):
    with pytest.raises(ww.InputError, match=f"{key} needs a simulated building"):
        ww.sweep(split, {key: [0.5]})


def test_the_test_has_no_say_in_the_choice_of_a_parameter(split):
    survey, test = split
    at_centre = replace(test, positions=np.tile(survey.positions.mean(axis=0), (len(test), 1)))
    results = [
        ww.sweep((survey, t), {"wknn.k": [3, 18]}, "wknn", workers=1) for t in (test, at_centre)
    ]
    assert results[1].values("wknn").argmin() == 1
    assert [result.tuned["wknn.k"].item() for result in results] == [3, 3]
    expected_m = ww.evaluate(survey, methods="wknn(k=3)").summary["mean_m"].item()
    assert results[1].tuned["survey_m"].item() == pytest.approx(expected_m)
    assert results[1].tuned["mean_m"].item() == pytest.approx(results[1].values("wknn")[0, 0])


def test_luck_in_cross_validation_is_not_reported_as_the_chosen_error(split):
    class Guess:
        def __init__(self, seed=0):
            self.seed = seed

        def fit(self, rss, positions):
            pass

        def predict(self, rss):
            seeds = [self.seed, int(abs(np.nansum(rss)))]
            return np.random.default_rng(seeds).normal(0, 100, (len(rss), 2))

    result = ww.sweep(split[1], {"Guess.seed": range(20)}, Guess(), folds=2, workers=1)
    assert result.tuned["survey_m"].item() == pytest.approx(result.values("Guess").min())
    assert result.tuned["mean_m"].item() > result.tuned["survey_m"].item() + 5


def test_a_tracker_keeps_its_times_steps_and_ages():
    class Tracker:
        def fit(self, rss, positions, walk, odometry_m):
            assert len(set(walk)) == 2 and odometry_m.shape == (len(rss), 2)

        def track(self, rss, time_s, odometry_m, age_s):
            assert (np.diff(time_s) > 0).all() and np.isnan(rss).all(axis=0).any()
            assert_array_equal(np.isnan(age_s), np.isnan(rss))
            return odometry_m

    sim = ww.Simulation(ww.load_scenario("two-rooms", {"survey.walks": 4, "test.walks": 3}))
    vary = {"changes.remove_aps.share": [0.5], "survey.share": [0.5]}
    result = ww.sweep((sim.survey(), sim.test()), vary, Tracker(), trials=2, workers=1)
    assert result.summary["failed"].item() == 0, result.remarks
    assert result.resampled == "the test's walks and 2 trials"


def test_a_small_sweep_starts_no_workers(split, monkeypatch):
    monkeypatch.setattr("wallwave.sweeps.execution.local_pool", None)
    monkeypatch.setattr("wallwave.sweeps.execution.time.monotonic", lambda: 0)
    assert ww.sweep(split, {"changes.extra_noise_db": [0, 2, 4]}, "wknn", trials=4).trials == 4
