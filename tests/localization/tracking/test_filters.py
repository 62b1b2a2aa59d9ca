"""`kalman` against FilterPy, `particle` against shapely, and the rules of every tracker."""

import numpy as np
import pytest
import shapely
from filterpy.common import Q_continuous_white_noise
from filterpy.kalman import KalmanFilter
from numpy.testing import assert_allclose

import wallwave as ww
from localization.registry import METHODS
from localization.tracking.barriers import Barriers
from localization.tracking.plan import Storey
from localization.tracking.steps import SPEED_SD_M_S, fit_steps

TRACKERS = [name for name, method in METHODS.items() if method.is_tracker]
APS_M = np.array([(x, y) for x in (0, 20, 40) for y in (0, 10, 20)])
GRID_M = np.indices((21, 11)).reshape(2, -1).T * 2.0


def readings(places_m, seed, noise_db=4):
    distance_m = np.hypot(np.linalg.norm(places_m[:, None] - APS_M, axis=2), 2)
    return np.random.default_rng(seed).normal(-35 - 25 * np.log10(distance_m), noise_db)


@pytest.fixture(scope="module")
def walk():
    """Twice round an ellipse at about 1 m/s: the truth, and the arguments of `track`."""
    rng = np.random.default_rng(1)
    time_s = np.cumsum(rng.uniform(1.5, 2.5, 70))
    true_m = [20, 10] + [15, 7] * np.column_stack([np.cos(time_s / 11), np.sin(time_s / 11)])
    odometry_m = true_m + np.cumsum(rng.normal(0, 0.3, true_m.shape), axis=0) - 100
    return true_m, {"rss": readings(true_m, 2), "time_s": time_s, "odometry_m": odometry_m}


def fitted(name, plan=None, **parameters):
    survey_m = np.repeat(GRID_M, 4, axis=0)
    return ww.localizer(name, **parameters).fit(readings(survey_m, 0), survey_m, plan=plan)


@pytest.fixture(scope="module", params=TRACKERS)
def named(request):
    return request.param, fitted(request.param)


def error_m(path_m, true_m):
    return np.linalg.norm(path_m - true_m, axis=1)


@pytest.mark.parametrize("smooth", [False, True])
def test_kalman_equals_filterpy(walk, smooth):
    _, scans = walk
    settings = {"localizer": "wknn", "fix_sd_m": 3, "acceleration_m_s2": 0.3, "steps": False}
    ours = fitted("kalman", smooth=smooth, **settings)
    fixes_m, periods_s = (
        ours.localizer_.predict(scans["rss"]),
        np.diff(scans["time_s"], prepend=scans["time_s"][0]),
    )
    theirs = KalmanFilter(4, 2)
    theirs.x = np.array([fixes_m[0, 0], 0, fixes_m[0, 1], 0])
    theirs.P = np.diag([3, SPEED_SD_M_S] * 2) ** 2
    theirs.H, theirs.R = np.eye(4)[::2], 9 * np.eye(2)
    moves = [np.kron(np.eye(2), [[1, t], [0, 1]]) for t in periods_s]
    noises = [Q_continuous_white_noise(2, t, 0.3**2, block_size=2) for t in periods_s]
    states, covariances, *_ = theirs.batch_filter([None, *fixes_m[1:]], moves, noises)
    if smooth:
        states = theirs.rts_smoother(states, covariances, moves, noises)[0]
    assert_allclose(ours.track(**scans), states[:, ::2], atol=1e-9)


def test_kalman_with_steps_equals_filterpy(walk):
    _, scans = walk
    ours = fitted("kalman", localizer="wknn", fix_sd_m=3)
    fixes_m = ours.localizer_.predict(scans["rss"])
    theirs = KalmanFilter(2, 2, 2)
    theirs.x, theirs.P, theirs.H, theirs.R = fixes_m[0], 9 * np.eye(2), np.eye(2), 9 * np.eye(2)
    expected_m = [fixes_m[0]]
    moves = zip(
        np.diff(scans["odometry_m"], axis=0), np.diff(scans["time_s"]), fixes_m[1:], strict=True
    )
    for move_m, period_s, fix_m in moves:
        theirs.predict(
            move_m, np.eye(2), Q=ours.step_model_.variance_m2(np.hypot(*move_m), period_s)
        )
        theirs.update(fix_m)
        expected_m.append(theirs.x)
    assert_allclose(ours.track(**scans), expected_m, atol=1e-9)


def test_the_steps_length_and_the_compass_are_found_from_the_survey(walk):
    true_m, scans = walk
    turned = (true_m @ [1, 1j]) / (1.2 * np.exp(0.3j))
    odometry_m = np.column_stack([turned.real, turned.imag])
    model = fit_steps(odometry_m, true_m, scans["time_s"], [np.arange(70)])
    assert (abs(model.gain), np.angle(model.gain)) == pytest.approx((1.2, 0.3))


def test_a_move_is_blocked_where_shapely_finds_a_crossing():
    rng = np.random.default_rng(0)
    starts_m = rng.uniform(0, 40, (60, 2))
    walls_m = np.hstack([starts_m, starts_m + rng.normal(0, 5, (60, 2))])
    area = shapely.box(0, 0, 40, 40).difference(shapely.box(10, 10, 15, 20))
    from_m = rng.uniform(0, 40, (5000, 2))
    to_m = from_m + rng.normal(0, 3, from_m.shape)
    solid = shapely.union_all([area.boundary, *shapely.linestrings(walls_m.reshape(-1, 2, 2))])
    expected = shapely.intersects(solid, shapely.linestrings(np.stack([from_m, to_m], axis=1)))
    assert (Barriers.of(Storey(0, walls_m, area)).blocks(from_m, to_m) == expected).all()


@pytest.mark.parametrize("steps", [True, False])
def test_particles_keep_to_a_corridor_and_gain_by_it(walk, steps):
    true_m, scans = walk
    corridor = shapely.LineString(true_m).buffer(1.2)
    plan = (Storey(0, np.empty((0, 4)), corridor),)
    free_m, kept_m = (
        fitted("particle", given, steps=steps).track(**scans) for given in (None, plan)
    )
    assert shapely.dwithin(corridor, shapely.points(kept_m), 0.1).all()
    assert error_m(kept_m, true_m).mean() < error_m(free_m, true_m).mean()


def test_a_tracker_beats_single_scans_and_steps_help(named, walk):
    true_m, scans = walk
    survey_m = np.repeat(GRID_M, 4, axis=0)
    alone_m = ww.localizer("auto").fit(readings(survey_m, 0), survey_m).predict(scans["rss"])
    with_steps_m, without_m = (
        named[1].track(**scans | more) for more in ({}, {"odometry_m": None})
    )
    errors_m = [error_m(path_m, true_m).mean() for path_m in (with_steps_m, without_m, alone_m)]
    assert errors_m == sorted(errors_m)


@pytest.mark.parametrize("more", [{}, {"odometry_m": None}])
def test_a_live_tracker_does_not_see_the_future(named, walk, more):
    name, tracker = named
    scans = walk[1] | more
    cut = {key: None if values is None else values[:23] for key, values in scans.items()}
    unchanged = np.allclose(tracker.track(**cut), tracker.track(**scans)[:23], rtol=0, atol=1e-6)
    assert unchanged == (name != "auto-smooth")


def test_the_order_of_the_rows_does_not_matter(named, walk):
    order = np.random.default_rng(0).permutation(70)
    shuffled = {key: values[order] for key, values in walk[1].items()}
    assert_allclose(named[1].track(**shuffled), named[1].track(**walk[1])[order], atol=1e-6)


@pytest.mark.parametrize("steps", [True, False])
def test_untidy_walks_give_finite_fixes_and_a_lost_tracker_returns(named, walk, steps):
    true_m, scans = walk
    rss, time_s, odometry_m = (values.copy() for values in scans.values())
    rss[[0, 7, 8]], time_s[5], odometry_m[15:18] = np.nan, time_s[4], np.nan
    time_s[12:] += 600
    # The walker is carried to the far side, unknown to the step counter.
    true_m = np.vstack([true_m[:35], [40, 20] - true_m[35:]])
    rss[35:], odometry_m[35:] = readings(true_m[35:], 3), 2 * odometry_m[35] - odometry_m[35:]
    path_m = named[1].track(rss, time_s, odometry_m=odometry_m if steps else None)
    assert np.isfinite(path_m).all() and error_m(path_m, true_m)[55:].mean() < 3.5
    for scan in (0, 1):
        assert np.isfinite(named[1].track(rss[[scan]], [0])).all()


def test_a_scan_without_a_time_is_refused(named, walk):
    with pytest.raises(ValueError, match="needs a time"):
        named[1].track(walk[1]["rss"][:2], [0, np.nan])
