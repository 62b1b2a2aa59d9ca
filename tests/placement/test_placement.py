import numpy as np
import pytest
import shapely

import wallwave as ww
from simulator.scenario.radio import AccessPoint, Radio
from wallwave.placement.mounts import places_of
from wallwave.placement.planner import _typical_radio
from wallwave.placement.surrogate import SEARCH_TRIAL, Surrogate
from wallwave.placement.wknn_kernel import FixBatches, SignalMaps, add_errors

FLAT = """
conditions: ideal
building:
  floors:
    - outline: {rect: [0, 0, 20, 10]}
      rooms:
        - {name: West, rect: [0, 0, 8, 10], material: brick}
        - {name: East, rect: [11, 0, 20, 10], material: concrete}
access_points:
  - {name: AP2, at: [1, 1], band: 5, power_dbm: 14}
  - {name: Lobby, at: [2, 1], band: 5, power_dbm: 14}
  - {name: Old, at: [1, 2], band: 5, power_dbm: 14}
survey: {scans: 5}
test: {points: 150}
"""
QUICK = {"effort": 0.01, "trials": 6}


@pytest.fixture(scope="module")
def flat():
    return ww.parse_scenario(FLAT)


@pytest.fixture(scope="module")
def placed(flat):
    return ww.place(flat, effort=0.04, trials=12)


def real_error_m(scenario, trials):
    results = (ww.run(ww.Simulation(scenario, trial), "wknn", optimum=False) for trial in trials)
    return np.array([result.errors_m("wknn").mean() for result in results])


def test_the_kernel_is_wknn():
    random = np.random.default_rng(0)
    rss = random.uniform(-90, -40, (70, 6)).astype(np.float32)
    places_m = random.uniform(0, 20, (70, 3)).astype(np.float32)
    (survey, test), (rps_m, truth_m) = np.split(rss, [50]), np.split(places_m, [50])
    above_sensitivity_db = np.full((1, 70), 95, np.float32)
    maps_dbm = rss.T[:3].copy(), rss.T[3:, None].copy()
    names = np.array([2, 1, 3, 1])
    scene = SignalMaps(50, places_m, above_sensitivity_db, *maps_dbm, names, np.ones(1, np.float32))
    none_db, sums_m = np.zeros((1, 4, 20), np.float32), np.zeros(3)
    draws = np.zeros((1, 4), int), np.arange(50, 70)[None], none_db, none_db, none_db[:, 0]
    add_errors(scene, FixBatches(*draws), sums_m)
    for option, sum_m in enumerate(sums_m):
        aps = np.repeat([3 + option, 0, 1, 2], names)
        fixes_m = ww.localizer("wknn").fit(survey[:, aps], rps_m).predict(test[:, aps])
        assert sum_m == pytest.approx(np.linalg.norm(fixes_m - truth_m, axis=1).sum(), rel=1e-4)


@pytest.mark.parametrize(
    ("overrides", "radio", "within"),
    [
        ({}, {}, 0.05),
        ({"building.floors[0].repeat": 2, "receiver.fading": "rician"}, {}, 0.05),
        ({"conditions": "field"}, {}, 0.1),
        ({"conditions": "field", "changes.device.offset_db": -8}, {}, 0.1),
        ({"conditions": "field", "neighbours.count": 5}, {"second_band": 5, "networks": 2}, 0.1),
    ],
)
def test_the_surrogate_predicts_the_simulated_error(flat, overrides, radio, within):
    scenario = flat.with_overrides(overrides | {"access_points": {"count": 4} | radio})
    surrogate = Surrogate(ww.Simulation(scenario, SEARCH_TRIAL), Radio(**radio))
    signals_dbm = surrogate.signals_at(places_of(ww.Simulation(scenario).access_points[:4]))
    (predicted_m,) = surrogate.errors_m(signals_dbm[1:], signals_dbm[:1], 20_000)
    assert predicted_m == pytest.approx(real_error_m(scenario, range(30)).mean(), rel=within)


def test_the_surrogates_coverage_counts_the_system_loss_and_every_draw_of_the_gains(flat):
    spread = {"conditions": "field", "propagation.gain_sd_db": 8, "access_points": {"count": 2}}
    scenario = flat.with_overrides(spread)
    surrogate = Surrogate(ww.Simulation(scenario, SEARCH_TRIAL), Radio())
    places = places_of(ww.Simulation(scenario).access_points)
    signals_dbm = surrogate.signals_at(places)
    (predicted,) = surrogate.coverage(signals_dbm[1:], signals_dbm[:1], -55)
    trials = (ww.Simulation(scenario, n).test(noise_free=True).mean_rss for n in range(150))
    assert predicted == pytest.approx(np.mean([t.max(axis=1) >= -55 for t in trials]), abs=0.04)
    again = Surrogate(ww.Simulation(scenario, SEARCH_TRIAL), Radio())
    assert (again.signals_at(places[::-1])[::-1] == signals_dbm).all()  # Under other names.


def test_new_aps_have_the_usual_radios_and_the_others_stay(flat):
    radios = {"access_points.*.second_band": 2.4, "access_points.*.networks": 2}
    scenario = flat.with_overrides(radios | {"conditions": "field", "neighbours.count": 2})
    rogue = {"name": "Rogue", "at": [19, 9], "copies": "Old", "power_dbm": 60}
    scenario = scenario.with_overrides({"access_points": [*scenario.access_points, rogue]})
    found = ww.place(scenario, 2, keep="Lobby", **QUICK)
    kept, new, impostor = found.scenario.access_points
    assert (kept, new.second_band, new.networks) == (scenario.access_points[1], "2.4", 2)
    assert (impostor.at, impostor.copies) == ((19, 9), "Lobby")
    assert found.scenario.neighbours == scenario.neighbours
    assert found.summary.loc["before", "signal_p5_dbm"] < -70  # The impostor gives no coverage.


def test_it_beats_the_grid_under_another_seed(placed):
    scenario = placed.scenario.with_overrides({"seed": 77})
    grid = scenario.with_overrides({"access_points": {"count": 3, "band": 5, "power_dbm": 14}})
    assert real_error_m(scenario, range(25)).mean() < real_error_m(grid, range(25)).mean()
    assert placed.summary.loc[["before", "random"], "gain_low"].min() > 0


def test_the_reported_error_is_that_of_the_written_scenario(placed, tmp_path):
    folder = placed.save(tmp_path / "out")
    errors_m = real_error_m(ww.load_scenario(folder / "scenario.yaml"), range(12))
    assert placed.to_dict()["mean_m"] == pytest.approx(errors_m.mean())
    figures = {path.stem for path in (folder / "figures").iterdir()}
    assert figures >= {"error-before", "error-after", "error-by-count"}
    assert placed.curve["mean_m"].is_monotonic_decreasing


def test_kept_aps_stay_and_new_ones_are_like_them_and_where_allowed(flat):
    found = ww.place(
        flat, 4, keep="ap*", allow=["east", "corridors"], avoid=(0, 5, 20, 10), **QUICK
    )
    kept, *new = found.scenario.access_points
    assert kept == flat.access_points[0]
    assert [(ap.name, ap.band, ap.power_dbm) for ap in new] == [
        (f"AP{n}", "5", 14) for n in (1, 3, 4)
    ]
    assert all(shapely.box(8, 0, 20, 5).contains(shapely.Point(ap.at)) for ap in new)


def test_the_baselines_keep_to_the_allowed_area(flat):
    corner = ww.place(flat, 3, allow=(0, 0, 2, 2), **QUICK).summary
    # From there, no layout reaches the far rooms better than another.
    assert np.ptp(corner.loc[["grid", "random", "placed"], "signal_p5_dbm"]) < 6


def test_a_coverage_floor_is_met_or_refused(flat):
    found = ww.place(flat, 2, min_rss_dbm=-54, coverage=0.9, **QUICK)
    points_m = ww.Simulation(flat).survey_points()
    signals_dbm = [ww.Simulation(found.scenario, n).mean_rss(points_m) for n in range(50, 90)]
    assert np.mean(np.max(signals_dbm, axis=2) >= -54) >= 0.89
    with pytest.raises(ww.InputError, match=r"short of 95.0%; raise `count=`"):
        ww.place(flat, 1, min_rss_dbm=-45, **QUICK)


def test_the_fewest_aps_for_a_target(flat):
    found = ww.place(flat, target_error_m=1.6, **QUICK)
    assert (
        found.curve.loc[found.count, "high_m"] <= 1.6 < found.curve.loc[found.count - 1, "high_m"]
    )
    with pytest.raises(ww.InputError, match="out of reach"):
        ww.place(flat, target_error_m=0.01, **QUICK)


def test_a_generated_building_is_fixed_and_a_seed_repeats():
    text = "building: {generate: {kind: office, width_m: 12}}\naccess_points: {count: 1}"
    scenario = ww.parse_scenario(text, {"test.points": 50, "survey.scans": 2})
    first, second = (ww.place(scenario, **QUICK).scenario for _ in range(2))
    assert first == second
    assert ww.Simulation(first, 5).building.walls == ww.Simulation(scenario).building.walls


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 3, "target_error_m": 2}, "not both"),
        ({"count": 0}, "`count=` is 1 to"),
        ({"count": 2, "keep": "all"}, "includes the 3 APs"),
        ({"keep": "Loby"}, "did you mean 'Lobby'"),
        ({"allow": "Eastt"}, "did you mean 'East'"),
        ({"allow": (50, 50, 60, 60)}, "no part of the building"),
        ({"allow": "West", "avoid": "West"}, "no room is left"),
        ({"min_rss_dbm": -67, "coverage": 95}, "such as 0.95"),
        ({"method": "optimum"}, "real localizer"),
    ],
)
def test_bad_requests_name_their_cure(flat, arguments, message):
    with pytest.raises(ww.InputError, match=message):
        ww.place(flat, **QUICK | arguments)


def test_corridors_need_rooms():
    with pytest.raises(ww.InputError, match="names no rooms"):
        ww.place("walls", allow="corridors")


def test_new_aps_are_not_as_weak_as_the_neighbours_in_a_twin():
    powers_dbm = [18, 20, 22, -3, 0, 1, 2, 4]
    aps = tuple(AccessPoint(at=(0, 0), power_dbm=power_dbm) for power_dbm in powers_dbm)
    assert _typical_radio(aps).power_dbm == 20
