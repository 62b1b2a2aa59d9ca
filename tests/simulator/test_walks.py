"""Simulated walks: routes, timing, the phone, stale readings and steps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import wallwave as ww
from benchmarks.simulated_walks import KINDS, crossings, generated
from simulator.cautions import model_cautions
from tests.support import IDEAL_RECEIVER, NO_SHADOWING, simulation, wall

STEADY = {"walking": {"speed_m_s": 1, "speed_spread": 0, "pause_s": 0}}
CLEAN = STEADY | IDEAL_RECEIVER | NO_SHADOWING
VAULT = {"name": "Vault", "rect": [-20, -20, 0, 20]}
HALL = {"name": "Hall", "rect": [0, -20, 21, 20]}
BOTH = {"rooms": [VAULT, HALL], "outline": None}


def route(*waypoints, times=1):
    return {"test.walks": [{"waypoints": waypoints}] * times}


def by_walk(scans, values):
    return values.reshape(len(set(scans.walk)), -1, *values.shape[1:])


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
@pytest.mark.parametrize("period_s", [2, 0.2])
def test_no_walk_crosses_a_wall(seed, kind, period_s):
    sim = generated(kind, seed, {"walking.scan_period_s": period_s, "test.walks": 5})
    assert crossings(sim) == (0, 5 * 60 / period_s)
    moves_m = np.diff(by_walk(sim.test(), sim.test().positions[:, :2]), axis=1)
    assert (np.linalg.norm(moves_m, axis=2).sum(axis=1) > 20).all()


def test_a_straight_route_is_walked_at_its_speed():
    scans = simulation(overrides=CLEAN | route([0, 1], [10, 1])).test()
    assert_allclose(scans.time_s, [0, 2, 4, 6, 8, 10])
    assert_allclose(scans.positions, [(x, 1) for x in scans.time_s], atol=1e-9)
    assert_allclose(scans.odometry_m, scans.positions - (0, 1), atol=1e-9)


def test_a_route_takes_the_door_and_not_the_window():
    doors = [{"at": [0, 0], "base_m": 1}, {"at": [0, 12], "height_m": 2}]
    overrides = CLEAN | route([-5, 0], [5, 0]) | {"walking.scan_period_s": 0.05}
    x_m, y_m = simulation(overrides=overrides, **BOTH, doors=doors).test().positions.T
    assert y_m[np.abs(x_m).argmin()] == approx(12, abs=0.45)
    assert np.hypot(np.diff(x_m), np.diff(y_m)).sum() == approx(2 * 13, rel=0.03)


def test_speeds_and_pauses_have_their_means():
    walking = {"walking": {"speed_m_s": 2, "pause_s": 0, "scan_period_s": 0.1}}
    scans = simulation(overrides=walking | route([0, 0], [10, 0], times=150)).test()
    speed_m_s = scans.positions[np.isclose(scans.time_s, 1), 0]
    assert (np.median(speed_m_s), np.log(speed_m_s).std()) == approx((2, 0.2), rel=0.15)
    waiting = walking | {"walking.pause_s": 3} | route([0, 0], [10, 0], times=150)
    longer = simulation(overrides=waiting).test()
    assert (len(longer) - len(scans)) * 0.1 / 150 == approx(3, rel=0.2)


def test_a_room_with_no_door_keeps_its_walkers_and_is_named():
    sim = simulation(overrides={"test.walks": 12}, **BOTH)
    inside = by_walk(sim.test(), sim.test().positions[:, 0] < 0)
    assert set(inside.mean(axis=1)) == {0, 1}
    assert "no door joins these rooms to the rest: Vault" in model_cautions(sim)[0]


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (route([5, 0], [-5, 0]), r"waypoints\[1\]: no way leads to \(-5, 0\).*add a door"),
        (route([5, 0], [50, 0]), "outside the floor"),
        (route([5, 0], [5, 0, 1]), "there is no floor 1"),
        (route([5, 0], [5, 0, 1]) | {"building.floors.0.repeat": 2}, "`stairs`"),
        (route([5, 0]) | {"building.floors.0.repeat": 2, "building.floors.0.stairs": [[0, 0]]},
         r"stairs at \(0, 0\) are in a wall"),
        ({"test.walks": []}, "the list is empty"),
        ({"test.walks": 1, "walking.only": "corridors"}, "no room to walk in the corridors"),
        ({"test.walks": 10_000, "walking.duration_s": 80_000}, "fewer walks"),
    ],
)  # fmt: skip
def test_an_impossible_walk_names_its_cause(overrides, cause):
    with pytest.raises(ww.InputError, match=cause):
        simulation(overrides=overrides, **BOTH).test()


def test_one_waypoint_against_a_wall_is_one_scan_on_its_side():
    scans = simulation(overrides=CLEAN | route([0.05, 3]), **BOTH).test()
    assert_allclose(scans.positions, [(0.2, 3)], atol=0.05)


def test_floors_change_only_at_the_stairs():
    scans = simulation(overrides=CLEAN | route([0, 0], [0, 0, 2]), repeat=3, stairs=[[9, 0]]).test()
    changes = np.flatnonzero(np.diff(scans.floor))
    assert_allclose(scans.positions[changes], [(9, 0, 1.2), (9, 0, 4.2)], atol=1e-6)
    assert_allclose(scans.positions[-1], (0, 0, 7.2), atol=1e-6)
    for stairs, changes_floor in (([[9, 0]], True), ([], False)):
        sim = simulation(overrides={"test.walks": 20}, repeat=2, stairs=stairs)
        assert np.ptp(by_walk(sim.test(), sim.test().floor), axis=1).any() == changes_floor
        assert bool(model_cautions(sim)) != changes_floor


def test_a_walk_has_one_phone_and_a_body_that_faces_its_way():
    phones = {"receiver.device": [{"name": "a", "offset_sd_db": 5}, {"name": "b"}]}
    sim = simulation(overrides=CLEAN | phones | {"test.walks": 12})
    scans = sim.test(noise_free=True)
    assert_allclose(by_walk(scans, scans.rss - scans.mean_rss).std(axis=1), 0, atol=1e-6)
    assert {"".join(set(names)) for names in by_walk(scans, scans.device)} == {"a", "b"}
    body = CLEAN | route([2, 0], [11, 0], [2, 0]) | {"receiver.body_loss_db": 8}
    scans = simulation(overrides=body).test(noise_free=True)
    assert_allclose((scans.mean_rss - scans.rss)[:, 0], [8] * 5 + [0] * 5, atol=1e-6)


@pytest.mark.parametrize(("period_s", "expected"), [(2, 0.6), (4, 0.36)])
def test_noise_is_correlated_by_the_time_between_scans(period_s, expected):
    noise = {"receiver.noise_db": 3, "receiver.noise_correlation": 0.6, "test.walks": 10}
    sim = simulation([(0, 0)] * 40, CLEAN | noise | {"walking.scan_period_s": period_s})
    scans = sim.test(noise_free=True)
    noise_db = by_walk(scans, scans.rss - scans.mean_rss)
    assert noise_db.std() == approx(3, rel=0.05)
    assert (noise_db[:, 1:] * noise_db[:, :-1]).mean() / 9 == approx(expected, abs=0.05)


def test_a_stale_reading_is_the_signal_where_the_walker_then_was():
    stale = {"walking.delay_s": 1, "walking.stale_share": 0.5, "walking.cache_s": 30}
    sim = simulation([(0, 5)] * 200, CLEAN | stale | route([-18, 0], [18, 0]))
    scans = sim.test()
    heard = ~np.isnan(scans.rss)
    assert_array_equal(heard, ~np.isnan(scans.age_s))
    then_x_m = np.maximum(scans.time_s[:, None] - scans.age_s, 0)[heard] - 18
    assert_allclose(scans.rss[heard], sim.mean_rss(np.c_[then_x_m, 0 * then_x_m])[:, 0], atol=1e-6)
    shares = [(scans.age_s[3:] == age_s).mean() for age_s in (1, 3, 5, 7)]
    assert shares == approx([1 / 2, 1 / 4, 1 / 8, 0], abs=0.025)


def test_step_errors_average_out_as_a_gauss_markov_process_does():
    errors = {"walking.step_sd": 0.1, "walking.heading_sd_deg": 6}
    scans = simulation(overrides=CLEAN | errors | route([0, 0], [8, 0], times=300)).test()
    error = np.log(by_walk(scans, scans.odometry_m)[:, -1] @ [1, 1j] / 8)
    kept = np.sqrt(2 / np.e)  # Of the SD, in the mean over one decorrelation distance.
    assert (error.real.std(), np.degrees(error.imag.std())) == approx([0.1 * kept, 6 * kept], 0.12)


def test_walks_are_paired():
    def walked(overrides, loss_db=3):
        walls = [wall(0, -20, 0, 10, loss_db), wall(0, 0, 0, 15, 5)]
        overrides = {"conditions": "field", "test.walks": 4} | overrides
        return simulation([(5, 5), (-5, 0)], overrides, walls=walls).test()

    base = walked({})
    assert_array_equal(walked({"test.walks": 6}).rss[: len(base)], base.rss)
    assert_array_equal(walked({"receiver.noise_db": 9}, loss_db=9).odometry_m, base.odometry_m)
    for other in (walked({"walking.scan_period_s": 1}), walked({"walking.duration_s": 90})):
        assert_allclose(other.positions[np.isin(other.time_s, base.time_s)], base.positions)


def test_a_survey_on_foot_keeps_to_corridors_and_has_its_own_walks():
    overrides = {"survey.walks": 6, "survey.only": "corridors", "survey.share": 0.5}
    sim = ww.Simulation(ww.load_scenario("office-walks", overrides))
    survey = sim.survey()
    assert len(survey) == sim.scan_count("survey") == 3 * 31 and set(survey.room) == {""}
    assert not set(survey.walk) & set(sim.test().walk)
    assert ww.parse_scenario(sim.scenario.to_yaml()) == sim.scenario


def test_the_optimum_is_no_bound_for_walks():
    result = ww.run(simulation([(5, 5), (-5, 0)], {"test.walks": 2, "survey.scans": 1}), "wknn")
    assert result.optimum.fixes_m is None and "bounds no walk" in result.optimum.caveat
