"""What calibration adds to the simulator: measured shadowing, its local share, and two losses."""

import numpy as np
import pytest

import wallwave as ww

POINTS = [[4, 3, 0], [10, 3, 0], [25, 8, 0], [4, 3, 1]]
VALUES_DB = [6.0, -3.0, 2.0, -8.0]
MEASURED = {
    "points": POINTS,
    "access_points": [{"name": "A", "at": [1, 1], "shadowing_db": VALUES_DB}],
}
WALLS = [{"from": [x, 0], "to": [x, 10], "loss_db": loss} for x, loss in ((15, 4), (5, 6))]
PLACES = np.random.default_rng(0).uniform(0, [30, 10], (300, 2))


def simulation(overrides=None, trial=0, **shadowing):
    data = {
        "conditions": "ideal",
        "building": {
            "floors": [{"outline": {"rect": [0, 0, 30, 10]}, "walls": WALLS, "repeat": 2}]
        },
        "access_points": [{"name": "B", "at": [20, 5]}, {"name": "A", "at": [1, 1]}],
        "propagation": {"shadowing": shadowing},
    }
    return ww.Simulation(ww.Scenario.from_data(data, overrides), trial)


def shadowing_db(sim, xy=PLACES, floor=0, **options):
    return sim.budget(xy, floor, **options).shadowing_db


@pytest.mark.parametrize("model", ["log-distance", "3gpp-inh-office"])
@pytest.mark.parametrize("between", ["likeliest", "random"])
@pytest.mark.parametrize("local_share", [0, 0.3])
def test_the_field_passes_through_the_measurements(model, between, local_share):
    sim = simulation(
        {"propagation.model": model}, measured=MEASURED, between=between, local_share=local_share
    )
    points = np.array(POINTS)
    found_db = shadowing_db(sim, points[:, :2], points[:, 2])[:, 1]
    assert found_db == pytest.approx(VALUES_DB, abs=1e-5)


def test_the_likeliest_field_around_one_point_is_its_correlation():
    along_m = np.array([1.0, 5.0, 20.0])
    sim = simulation(measured=MEASURED, decorrelation_m=5, local_share=0.25)
    found_db = shadowing_db(sim, np.column_stack([4 + along_m, [3, 3, 3]]), floor=1)[:, 1]
    assert found_db == pytest.approx(-8 * 0.75 * np.exp(-along_m / 5), abs=1e-3)


def test_the_random_field_has_the_conditional_mean_and_variance():
    sims = (simulation(trial=n, measured=MEASURED, between="random") for n in range(300))
    found_db = [shadowing_db(sim, [[6, 3]], floor=1)[0, 1] for sim in sims]
    correlation = np.exp(-2 / 5)
    assert np.mean(found_db) == pytest.approx(-8 * correlation, abs=0.5)
    assert np.std(found_db) == pytest.approx(4 * np.sqrt(1 - correlation**2), rel=0.12)


@pytest.mark.parametrize("between", ["likeliest", "random"])
def test_a_place_has_one_value_in_any_batch(between):
    sim = simulation(measured=MEASURED, between=between, local_share=0.2)
    together = sim.mean_rss(PLACES)
    assert np.array_equal(together[::-1], sim.mean_rss(PLACES[::-1]))
    assert np.array_equal(together[7:8], sim.mean_rss(PLACES[7:8]))


def test_other_aps_and_a_moved_one_keep_their_random_field():
    plain_db = shadowing_db(simulation())
    assert np.array_equal(shadowing_db(simulation(measured=MEASURED))[:, 0], plain_db[:, 0])
    moved = simulation({"access_points.A.at": [9, 9]}, measured=MEASURED)
    assert np.array_equal(shadowing_db(moved), plain_db)


def test_measurements_age_and_a_sigma_of_zero_turns_them_off():
    aged = simulation({"changes.ageing": 1}, measured=MEASURED)
    plain = simulation({"changes.ageing": 1})
    assert np.array_equal(shadowing_db(aged, phase="test"), shadowing_db(plain, phase="test"))
    assert not shadowing_db(simulation(measured=MEASURED, sigma_db=0)).any()


def test_the_local_share_keeps_sigma_and_is_gone_within_a_step():
    sim = simulation(local_share=0.4)
    places = np.random.default_rng(1).uniform(0, 2000, (5000, 2))
    here_db, there_db = (shadowing_db(sim, places + step)[:, 0] for step in (0, [1, 0]))
    assert here_db.std() == pytest.approx(4, rel=0.05)
    assert np.corrcoef(here_db, there_db)[0, 1] == pytest.approx(0.6 * np.exp(-1 / 5), abs=0.04)


def test_measurements_survive_a_file():
    scenario = simulation(measured=MEASURED).scenario
    assert ww.parse_scenario(scenario.to_yaml()) == scenario


@pytest.mark.parametrize(
    ("points", "message"), [(POINTS[:3], "4 values for 3 points"), (POINTS[:2] * 2, "twice")]
)
def test_values_must_match_their_points(points, message):
    with pytest.raises(ww.InputError, match=message):
        simulation(measured=MEASURED | {"points": points})


def test_saturated_walls_each_cost_what_they_add():
    sim = simulation({"propagation.wall_saturation_db": 10}, measured=MEASURED)
    link = next(link for link in sim.explain([28, 1]) if link.ap == "A")
    assert link.wall_loss_db == pytest.approx(10 * np.log(2))
    each_db = [wall.loss_db for wall in link.obstacles]
    assert each_db == pytest.approx([10 * np.log(1.6), 10 * np.log(2 / 1.6)])
    summed_dbm = link.power_dbm - link.distance_loss_db - sum(each_db) + link.shadowing_db
    assert summed_dbm == pytest.approx(sim.mean_rss([28, 1])[0, 1])


def test_clutter_costs_the_same_for_each_metre():
    cluttered, clear = simulation({"propagation.clutter_db_per_m": 0.5}), simulation()
    place = [[21, 1, 2.5]]
    assert (clear.mean_rss(place) - cluttered.mean_rss(place))[0, 1] == pytest.approx(10)


def test_by_default_only_the_surveys_day_has_the_best_guess():
    sim = simulation(measured=MEASURED)
    likeliest, random = (simulation(measured=MEASURED, between=b) for b in ("likeliest", "random"))
    assert np.array_equal(shadowing_db(sim), shadowing_db(likeliest))
    assert np.array_equal(shadowing_db(sim, phase="test"), shadowing_db(random))
    assert np.array_equal(shadowing_db(sim.possible_world()), shadowing_db(random))
    assert likeliest.possible_world() is likeliest


def test_methods_are_scored_in_a_possible_world():
    small = {"survey": {"spacing_m": 5, "scans": 1}, "test.points": 30}
    default, random = (simulation(small, measured=MEASURED, between=b) for b in (None, "random"))
    first, second = (ww.run(sim, ["wknn"], optimum=False).site for sim in (default, random))
    assert np.array_equal(first.survey.rss, second.survey.rss, equal_nan=True)


def test_a_stated_antenna_pattern_and_other_names():
    stated = {"access_points.A.antenna_db": [3, 0, 1, 0], "access_points.A.other_names": ["x"]}
    sim = simulation(stated | {"propagation.antenna_sd_db": 5})
    gains_db = sim.budget([[1e5, 0], [0, 1e5], [-1e5, 0]]).antenna_gain_db
    assert sim.ap_names[1:] == ("A", "x")
    assert gains_db[:, 1] == pytest.approx([4, -1, -2], abs=0.01)
    assert np.array_equal(gains_db[:, 1], gains_db[:, 2])


def test_endless_slabs_are_crossed_outside_the_outline():
    for endless, loss_db in ((False, 0), (True, 10)):
        slab = {"propagation.endless_slabs": endless, "materials.concrete-floor.loss_db": 10}
        budget = simulation(slab).budget([[1e4, 0], [1e4, 0]], [0, 1])
        assert budget.floor_loss_db[:, 0].tolist() == [0, loss_db]
