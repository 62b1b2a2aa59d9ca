"""Twins from scans alone, and APs that a plan lacks or misplaces. The truth is planted."""

from dataclasses import replace

import numpy as np
import pytest

import wallwave as ww
from wallwave.calibration.self_check import SelfCheck

APS = [
    {"name": f"ap{n}", "at": at, "floor": n % 2, "power_dbm": 14 + n}
    for n, at in enumerate([[3, 3], [8, 12], [15, 9], [20, 2], [27, 11], [28, 4]])
]
SITE = ww.Scenario.from_data(
    {
        "building": {"floors": [{"outline": {"rect": [0, 0, 30, 14]}, "repeat": 2}]},
        "access_points": APS,
        "propagation": {"exponent": 3, "antenna_sd_db": 2, "shadowing": {"sigma_db": 2}},
        "receiver": {"body_loss_db": 0, "noise_db": 2},
        "survey": {"spacing_m": 3, "scans": 4},
    }
)


def twin_of(scans, plan=None):
    return ww.calibrate(plan, scans, validate=False)


def says(result, text):
    return any(text in note for note in result.notes)


def gaps_m(scenario):
    found_m = {ap.name: ap.at for ap in scenario.access_points}
    return [np.hypot(*np.subtract(found_m[ap["name"]], ap["at"])) for ap in APS]


@pytest.fixture(scope="module")
def scans():
    return ww.Simulation(SITE).survey()


@pytest.fixture(scope="module")
def calibration(scans):
    return ww.calibrate(None, replace(scans, floor=scans.floor + 3))


def test_floors_area_and_aps_are_found(calibration):
    sim = ww.Simulation(ww.parse_scenario(calibration.scenario.to_yaml()))
    assert [plan.area.area for plan in sim.building.floors] == pytest.approx([420] * 2, rel=0.15)
    assert [ap.floor for ap in sim.access_points] == [ap["floor"] for ap in APS]
    assert np.median(gaps_m(sim.scenario)) < 2
    assert set(sim.test().floor) == {3, 4}


def test_the_twin_is_surveyed_as_the_site_was(scans, calibration):
    again = ww.Simulation(calibration.scenario).survey()
    assert sorted(again.positions.round(2).tolist()) == sorted(scans.positions.round(2).tolist())


def test_its_forecast_comes_true(calibration):
    real_m, twin_m = (
        ww.run(site, ["wknn"], optimum=False).summary.mean_m["wknn"]
        for site in (SITE, calibration.scenario)
    )
    assert twin_m == pytest.approx(real_m, rel=0.25)
    assert calibration.self_check.twin["mean_m: wknn"] == pytest.approx(twin_m)
    assert calibration.conclusion.startswith("The twin's errors are within")


@pytest.mark.parametrize(
    ("errors_m", "words"),
    [((3.0, 0.7), "auto errs by 0.7 m in the twin and 3.0"), ((3.0, np.nan), "auto could not")],
)
def test_a_disagreement_is_the_conclusion(errors_m, words):
    check = SelfCheck({"auto": errors_m}, {"aps_per_scan": (9, 9), "median_dbm": (-70, -71)})
    assert "do not rely" in check.conclusion and words in check.conclusion


def test_names_of_one_radio_are_grouped_and_bands_kept():
    further = {"access_points.ap0.other_names": ["guest"], "access_points.ap2.band": "5"}
    scans = ww.Simulation(SITE.with_overrides(further)).survey()
    ghz = [5.2 if name == "ap2" else 2.437 for name in scans.ap_names]
    aps = twin_of(replace(scans, frequencies_ghz=ghz)).scenario.access_points
    assert [sorted([ap.name, *ap.other_names]) for ap in aps if ap.other_names] == [
        ["ap0", "guest"]
    ]
    assert [ap.name for ap in aps if ap.carrier_ghz > 5] == ["ap2"]


def test_phones_and_antennas_are_recovered():
    phones = [{"name": "a", "offset_db": -4}, {"name": "b", "offset_db": 4}]
    truth = {"receiver.device": phones, "access_points.ap2.antenna_db": [6, 0, 0, -4]}
    twin = twin_of(ww.Simulation(SITE.with_overrides(truth)).survey(), SITE).scenario
    assert [phone.offset_db for phone in twin.receiver.device] == pytest.approx([-4, 4], abs=0.6)
    assert twin.access_points[2].antenna_db == pytest.approx([6, 0, 0, -4], abs=2)


def test_a_plan_that_lacks_one_ap_and_misplaces_another(scans):
    plan = SITE.with_overrides({"access_points": [APS[0] | {"at": [20, 10]}, *APS[1:5]]})
    result = twin_of(scans, plan)
    gaps = gaps_m(result.scenario)
    assert max(gaps[0], gaps[5]) < 4 and max(gaps[1:5]) == 0
    assert says(result, "far from their place: ap0 by") and says(result, "1 AP(s): 'ap5'")


def test_shadowing_that_stands_in_for_walls_does_not_age():
    rough = ww.Simulation(SITE.with_overrides({"propagation.shadowing.sigma_db": 12})).survey()
    twin = twin_of(rough).scenario
    changing_db2 = twin.changes.ageing * twin.propagation.shadowing.sigma_db**2
    assert changing_db2 == pytest.approx(SITE.changes.ageing * 7**2, rel=0.01)


def test_too_few_places_are_refused_or_doubted(scans):
    with pytest.raises(ww.InputError, match=r"at 9 place\(s\), too few"):
        twin_of(scans.take(slice(36)))
    assert twin_of(scans.take(slice(0, None, 30))).conclusion.startswith("With only 14 place")


def test_one_line_of_places_is_doubted():
    line = {"survey.points": [[x, x / 3] for x in range(1, 30)]}
    result = twin_of(ww.Simulation(SITE.with_overrides(line)).survey())
    assert result.conclusion.startswith("The places lie on one line")


def test_an_ap_that_is_heard_once_is_left_out(scans):
    rss = np.full_like(scans.rss, np.nan)
    rss[0] = scans.rss[0]
    with pytest.raises(ww.InputError, match="no AP is heard at 3 or more places"):
        twin_of(replace(scans, rss=rss))
    rss[:, 1:] = scans.rss[:, 1:]
    result = twin_of(replace(scans, rss=rss))
    assert says(result, "Could not fit 1 AP(s) that are heard at under 3 places: 'ap0'")
    assert "ap0" not in ww.Simulation(result.scenario).ap_names


def test_readings_that_do_not_follow_the_places_are_doubted(scans):
    order = np.random.default_rng(0).permutation(len(scans) // 4).repeat(4) * 4
    result = twin_of(replace(scans, rss=scans.rss[order + np.arange(len(scans)) % 4]))
    assert "hardly weaken" in result.conclusion


def test_a_name_that_no_scenario_can_hold_is_refused(scans):
    with pytest.raises(ww.InputError, match=r"the AP 'xxx.*at most 200 characters"):
        twin_of(replace(scans, ap_names=("x" * 300, *scans.ap_names[1:])))


def test_one_position_far_from_the_rest_does_no_harm(scans):
    positions = scans.positions.copy()
    positions[0, :2] = 13_000
    assert np.median(gaps_m(twin_of(replace(scans, positions=positions)).scenario)) < 2


def test_an_unlisted_ap_outside_the_plan_becomes_a_neighbour():
    truth = SITE.with_overrides({"neighbours": [{"name": "next door", "at": [38, 7]}]})
    twin = twin_of(ww.Simulation(truth).survey(), SITE).scenario
    assert [ap.name for ap in twin.neighbours] == ["next door"]
