"""A place has one mean RSS."""

import numpy as np
import pytest
from scipy import stats

from simulator.draws import Draws
from simulator.propagation.shadowing import VARIANCE_SHARES, unit_field
from tests.support import bundled, simulation, turned

KEYS = Draws(1).keys("test", np.arange(20_000))
LAGS_M = np.array([0, 0.05, 0.3, 1, 2.5, 5, 10, 20, 40])


@pytest.mark.parametrize("start_m", [(0, 0), (3.217, -8.5), (512_345.6, 5_432_109.8)])
@pytest.mark.parametrize("angle_deg", [0, 30, 45])
def test_sigma_and_correlation_over_many_seeds(start_m, angle_deg):
    points_m = np.array(turned(np.c_[LAGS_M, 0 * LAGS_M], angle_deg, start_m))
    field = unit_field(KEYS, points_m, 5)
    np.testing.assert_allclose(field.std(axis=0), 1, rtol=0.02)
    np.testing.assert_allclose(field.mean(axis=0), 0, atol=0.03)
    np.testing.assert_allclose(np.corrcoef(field.T)[0], np.exp(-LAGS_M / 5), atol=0.025)


def test_one_field_has_those_statistics_across_space():
    points_m = np.random.default_rng(0).uniform(0, 5000, (40_000, 2))
    here, there = (unit_field(KEYS[:1], points_m + step_m, 5)[0] for step_m in ((0, 0), (3, 4)))
    assert np.corrcoef(here, there)[0, 1] == pytest.approx(np.exp(-1), abs=0.02)
    assert stats.kstest(here, "norm").statistic < 0.01
    assert VARIANCE_SHARES.sum() == pytest.approx(1)


def test_fields_of_aps_floors_seeds_and_trials_are_independent():
    points_m = np.random.default_rng(0).uniform(0, 5000, (5000, 2))
    tall = {"building.floors.0.repeat": 2}
    fields_db = [
        *bundled("two-rooms", tall).budget(points_m).shadowing_db.T,
        bundled("two-rooms", tall).budget(points_m, floor=1).shadowing_db[:, 0],
        bundled("two-rooms", {"seed": 8}).budget(points_m).shadowing_db[:, 0],
        bundled("two-rooms", trial=1).budget(points_m).shadowing_db[:, 0],
    ]
    np.testing.assert_allclose(np.corrcoef(fields_db), np.eye(7), atol=0.06)
    np.testing.assert_allclose(np.std(fields_db, axis=1), 4, rtol=0.04)


def test_order_batch_and_threads_do_not_matter():
    sim = bundled("school")
    points_m = np.random.default_rng(1).uniform(0, [64, 20, 7], (20_000, 3))
    together = sim.mean_rss(points_m)
    np.testing.assert_array_equal(sim.mean_rss(points_m[::-1])[::-1], together)
    np.testing.assert_array_equal([sim.mean_rss([p])[0] for p in points_m[:30]], together[:30])


def test_a_distant_room_changes_nothing_here():
    near, far = {"rect": [0, 0, 10, 6]}, {"rect": [-507, -303, -500, -300]}
    small, large = (simulation(outline=None, rooms=r).survey() for r in ([near], [near, far]))
    here = large.positions[:, 0] > 0
    np.testing.assert_array_equal(large.positions[here], small.positions)
    np.testing.assert_array_equal(large.rss[here], small.rss)


@pytest.mark.parametrize("ageing", [0.3, 1])
def test_ageing_lowers_the_correlation_and_keeps_sigma(ageing):
    sim = simulation(overrides={"changes.ageing": ageing})
    points_m = np.random.default_rng(0).uniform(0, 5000, (20_000, 2))
    old, new = (sim.budget(points_m, phase=p).shadowing_db[:, 0] for p in ("survey", "test"))
    assert np.corrcoef(old, new)[0, 1] == pytest.approx(1 - ageing, abs=0.025)
    assert new.std() == pytest.approx(4, rel=0.03)
