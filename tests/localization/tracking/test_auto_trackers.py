"""`auto-track` and `auto-smooth` against planted truth: floors, plans, radii and odd surveys."""

import numpy as np
import pytest
import shapely

import wallwave as ww
from localization.tracking.plan import Storey

pytestmark = pytest.mark.filterwarnings("error")

TRACKERS = ("kalman", "particle", "auto-track", "auto-smooth")
APS_M = np.array([(x, y, z) for x in (0, 30) for y in (0, 10) for z in (2.5, 6.5)])
AREA = shapely.box(-1, -1, 31, 11)
NO_WALLS = np.empty((0, 4))
TWO_STOREYS = (Storey(1, NO_WALLS, AREA), Storey(5, NO_WALLS, AREA))


def readings(places_m, seed):
    """A slab at 4 m takes 12 dB."""
    slabs = (places_m[:, 2:] > 4) != (APS_M[:, 2] > 4)
    distance_m = np.linalg.norm(places_m[:, None] - APS_M, axis=2)
    return np.random.default_rng(seed).normal(-35 - 25 * np.log10(distance_m) - 12 * slabs, 4)


def fitted(name, plan):
    grid_m = [(x, y, z) for x in range(0, 31, 2) for y in range(0, 11, 2) for z in (1, 5)]
    survey_m = np.repeat(grid_m, 3, axis=0).astype(float)
    return ww.localizer(name).fit(readings(survey_m, 0), survey_m, plan=plan)


def follow(tracker, true_m, steps):
    odometry_m = true_m[:, :2] if steps else None
    return tracker.track(readings(true_m, 1), 2.0 * np.arange(len(true_m)), odometry_m=odometry_m)


@pytest.mark.parametrize("plan", [None, TWO_STOREYS])
@pytest.mark.parametrize("name", TRACKERS)
def test_a_walker_is_followed_upstairs(name, plan):
    x_m, z_m = np.r_[2:28:2, 28:2:-2], np.repeat([1, 5], 13)
    true_m, tracker = np.column_stack([x_m, np.full(26, 5.0), z_m]), fitted(name, plan)
    for steps in (True, False):
        path_m = follow(tracker, true_m, steps)
        assert (abs(path_m[:, 2] - z_m) > 2).sum() <= 2
        assert np.linalg.norm(path_m - true_m, axis=1).mean() < 3


@pytest.mark.parametrize("name", TRACKERS)
def test_a_tracker_leaves_a_room_that_the_plan_gives_no_door(name):
    plan = (Storey(1, np.array([[10.0, -1, 10, 11]]), AREA), Storey(5, NO_WALLS, shapely.Polygon()))
    x_m = np.r_[np.full(8, 4), 4:28:2, np.full(20, 28)]
    true_m, tracker = np.column_stack([x_m, np.full(40, 5.0), np.ones(40)]), fitted(name, plan)
    for steps in (True, False):
        assert np.linalg.norm(follow(tracker, true_m, steps) - true_m, axis=1)[-10:].mean() < 3


def test_the_plan_draws_the_fixes_into_a_corridor():
    true_m = np.column_stack([np.r_[2:28:2, 28:2:-2], np.full(26, 3.0), np.ones(26)])
    corridor = (Storey(1, NO_WALLS, shapely.box(0, 2.5, 30, 3.5)),)
    free_m, kept_m = (follow(fitted("auto-track", p), true_m, False) for p in (None, corridor))
    assert abs(kept_m[:, 1] - 3).mean() < min(0.5, abs(free_m[:, 1] - 3).mean() / 2)


def test_the_radii_hold_about_nine_fixes_in_ten_of_simulated_walks():
    methods = ["auto", "auto-track", "auto-smooth"]
    result = ww.run("office-walks", methods, overrides={"survey.walks": 25, "test.walks": 12})
    for method in methods:
        assert result.metrics[method]["radius_coverage"] == pytest.approx(0.9, abs=0.07)


@pytest.mark.parametrize("walks", [12, 1])
def test_the_radius_allows_for_errors_that_a_whole_walk_shares(walks):
    """Each pass along a corridor has its own error for each AP, as from a crowd or a pocket."""
    rng = np.random.default_rng(0)

    def passes(count):
        x_m = rng.uniform(0, 15, (count, 1)) + np.arange(0, 15, 0.5)
        places_m = np.column_stack([x_m.ravel(), rng.uniform(0, 10, count).repeat(30)])
        rss = -35 - 25 * np.log10(np.linalg.norm(places_m[:, None] - APS_M[:, :2], axis=2) + 2)
        errors_db = rng.normal(0, 3, (count, 8)).repeat(30, axis=0) + rng.normal(0, 1, rss.shape)
        return rss + errors_db, places_m

    survey, (rss, true_m) = passes(12), passes(40)
    order = rng.permutation(360)
    labels = {"walk": order * walks // 360, "time_s": order}
    model = ww.localizer("auto").fit(*(part[order] for part in survey), **labels)
    fixes_m, radius_m = model.predict_with_radius(rss)
    assert 0.8 < (np.linalg.norm(fixes_m - true_m, axis=1) < radius_m).mean() < 0.97


@pytest.mark.parametrize("scans", [1, 2, 9, 10, 14])
@pytest.mark.parametrize("speed_m_s", [0, 1])
def test_a_tiny_walked_survey_gives_finite_fixes(scans, speed_m_s):
    time_s = 2.0 * np.arange(scans)
    true_m = np.column_stack([speed_m_s * time_s, np.ones((scans, 2))])
    rss, tracker = readings(true_m, 0), ww.localizer("auto-smooth")
    tracker.fit(rss, true_m, walk=np.zeros(scans), time_s=time_s, odometry_m=true_m[:, :2])
    assert all(np.isfinite(part).all() for part in tracker.track_with_radius(rss, time_s))


def test_a_broken_clock_or_step_counter_leaves_the_fixes_near_the_walker():
    true_m = np.column_stack([np.r_[2:28:2, 28:2:-2], np.full(26, 5.0), np.ones(26)])
    tracker, rss, time_s = fitted("auto-track", None), readings(true_m, 1), 2.0 * np.arange(26)
    in_mm = 1000 * true_m[:, :2]
    in_mm[5] = np.inf
    for path_m in (tracker.track(rss, time_s // 60), tracker.track(rss, time_s, odometry_m=in_mm)):
        assert np.linalg.norm(path_m - true_m, axis=1).mean() < 4
