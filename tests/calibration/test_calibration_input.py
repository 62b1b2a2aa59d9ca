"""Scans that do not quite match their scenario."""

import re
from dataclasses import replace

import numpy as np
import pytest

import wallwave as ww
from tests.support import scenario as one_floor
from tests.support import wall

APS = [
    {"name": "Hall $x$", "at": [-10, -10]},
    {"name": "aa:bb:cc:00:11:22", "at": [10, 5]},
    (0, 15),
]
SPARSE = {"survey": {"spacing_m": 8, "scans": 3}}
FLAT = one_floor(APS, SPARSE, walls=[wall(1, -20, 1, 20, material="brick")])
TOWER = one_floor([{"at": [0, 5 * n], "floor": n} for n in range(3)], SPARSE, repeat=3)


@pytest.fixture(scope="module")
def scans():
    return ww.Simulation(FLAT).survey()


@pytest.fixture(scope="module")
def tower_scans():
    return ww.Simulation(TOWER).survey()


def calibrate(scenario, scans, **options):
    return ww.calibrate(scenario, scans, validate=False, **options)


def numbered_from(first, scenario):
    return scenario.with_overrides({"building.first_floor": first})


def says(result, text):
    return any(text in note for note in result.notes)


def test_names_match_in_any_case_and_a_further_name_joins_its_radio(scans):
    names = ("HALL $X$", "AA-BB-CC-00-11-22", "ap3", "next door")
    result = calibrate(FLAT, replace(scans, rss=scans.rss[:, [0, 1, 2, 0]], ap_names=names))
    further = {"access_points.0.other_names": ["next door"]}
    assert result.scenario == calibrate(FLAT, scans).scenario.with_overrides(further)


def test_an_ap_that_is_absent_or_dead_does_not_count_as_weak(scans):
    absent = replace(scans, rss=scans.rss[:, 1:] - 10, ap_names=scans.ap_names[1:])
    dead = replace(scans, rss=scans.rss - [np.nan, 10, 10])
    result = calibrate(FLAT, absent)
    assert result.scenario == calibrate(FLAT, dead).scenario
    powers_dbm = [ap.power_dbm for ap in result.scenario.access_points]
    assert powers_dbm[0] == pytest.approx(np.mean(powers_dbm[1:]), abs=0.5)
    assert says(result, "never heard: 'Hall $x$'")


def test_no_shared_ap(scans):
    with pytest.raises(ww.InputError, match=r"hear no AP of the scenario.*`ap=`"):
        calibrate(FLAT, replace(scans, ap_names=("a", "b", "c")))


@pytest.mark.parametrize(("scale", "shift_m"), [(1, 500), (100, 0), (1 / 0.3048, 0)])
def test_no_shared_area(scans, scale, shift_m):
    with pytest.raises(ww.InputError, match=r"outside the building.*`unit=`"):
        calibrate(FLAT, replace(scans, positions=scans.positions * scale + shift_m))


def test_a_stray_scan_is_left_out(scans):
    positions = scans.positions.copy()
    positions[0] = 9999
    result = calibrate(FLAT, replace(scans, positions=positions))
    assert result.scenario == calibrate(FLAT, scans.take(slice(1, None))).scenario
    assert says(result, "1 of 75 scans are outside")


def test_a_mirrored_plan_is_pointed_out(scans):
    mirrored = replace(scans, positions=-scans.positions)
    assert says(calibrate(FLAT, mirrored, trust_positions=True), "hardly weaken")


def test_floors_may_be_numbered_from_anywhere_or_given_by_height(scans, tower_scans):
    fourth = calibrate(FLAT, replace(scans, floor=scans.floor + 4))
    assert fourth.scenario == numbered_from(4, calibrate(FLAT, scans).scenario)
    expected = calibrate(TOWER, tower_scans).scenario
    assert calibrate(TOWER, replace(tower_scans, floor=None)).scenario == expected
    from_one = replace(tower_scans, floor=tower_scans.floor + 1)
    assert calibrate(TOWER, from_one).scenario == numbered_from(1, expected)


@pytest.mark.parametrize("first", [1, -1])
def test_the_same_scans_work_with_the_written_scenario(tower_scans, first):
    scans = replace(tower_scans, floor=tower_scans.floor + first).take(tower_scans.floor < 2)
    written = ww.parse_scenario(calibrate(TOWER, scans, first_floor=first).scenario.to_yaml())
    sim = ww.Simulation(written)
    assert np.nanstd(sim.mean_rss(scans.positions[:, :2], scans.floor) - scans.rss) < 2.5
    assert (sim.survey().floor[: len(scans)] == scans.floor).all()
    again = ww.calibrate(written, scans)
    assert again.scenario.building.first_floor == first
    assert again.held_out.rms_db["as given"] < 5


def test_a_numbering_that_could_be_either_is_asked_about(tower_scans):
    lower = tower_scans.take(tower_scans.floor < 2)
    from_one = replace(lower, floor=lower.floor + 1)
    with pytest.raises(ww.InputError, match="`first_floor=1` or `first_floor=0`"):
        calibrate(TOWER, from_one)
    expected = numbered_from(1, calibrate(TOWER, lower).scenario)
    assert calibrate(TOWER, from_one, first_floor=1).scenario == expected


def test_more_floors_than_the_scenario_has(tower_scans):
    ground = one_floor([{"at": [0, 0]}])
    with pytest.raises(ww.InputError, match=r"floors 0 to 2.*`first_floor=`"):
        calibrate(ground, tower_scans)
    with pytest.raises(ww.InputError, match=r"heights run from.*`floor=`"):
        calibrate(ground, replace(tower_scans, floor=None))
    result = calibrate(ground, tower_scans, first_floor=0)
    assert says(result, "Left out 150 scan(s)")
    assert says(calibrate(result.scenario, tower_scans), "Left out 150 scan(s)")


def test_scans_that_do_not_say_their_floor(tower_scans):
    flat = replace(tower_scans, floor=None, positions=tower_scans.positions[:, :2])
    with pytest.raises(ww.InputError, match="`floor=`"):
        calibrate(TOWER, flat)


@pytest.mark.parametrize(
    ("scale", "shift_m", "words"),
    [((1, -1), (0, 0), "y counted from the other side"), ((1, 1), (6, 0), "about (-6, 0) m")],
)
def test_scans_in_another_frame_are_refused(scale, shift_m, words):
    smooth = {"propagation.shadowing.sigma_db": 1, "survey": {"spacing_m": 5, "scans": 1}}
    scans = ww.Simulation(FLAT.with_overrides(smooth)).survey()
    calibrate(FLAT, scans)
    with pytest.raises(ww.InputError, match=f"{re.escape(words)}.*`trust_positions=True`"):
        calibrate(FLAT, replace(scans, positions=scans.positions * scale + shift_m))


def test_an_unsurveyed_basement_does_not_shift_the_floors():
    upstairs = TOWER.with_overrides({"access_points.*.floor": 2})
    scans = ww.Simulation(upstairs).survey()
    scans = replace(scans, floor=scans.floor - 1).take(scans.floor > 0)
    with pytest.raises(ww.InputError, match="`first_floor=-1`"):
        calibrate(upstairs, scans)
