"""Calibration of scenarios whose defaults are the field's, and whose APs have several names."""

from dataclasses import replace

import numpy as np
import pytest

import wallwave as ww
from benchmarks.calibration import FIELD_PLANTED, FIELD_RECEIVER, FIELD_TRUTH
from simulator.scenario.conditions import FIELD
from tests.support import released

OPEN_KEYS = {"propagation": {}, "receiver": {}}
OFFICE = released("office", OPEN_KEYS | {"survey.scans": 10, "conditions": "field"})
IDEAL = OFFICE.with_overrides({"conditions": "ideal"})
SPARSE = OFFICE.with_overrides({"survey": {"share": 0.4, "scans": 5}})


def calibrated(scenario, truth=None, **options):
    scans = ww.Simulation(truth or scenario, trial=1).survey()
    return ww.calibrate(scenario, scans, validate=False, **options)


def reloaded(result):
    return ww.parse_scenario(result.scenario.to_yaml(defaults=False))


def says(result, text):
    return any(text in note for note in result.notes)


def by_link(scans, count=10):
    return np.ma.masked_invalid(scans.rss.reshape(-1, count, len(scans.ap_names)))


@pytest.fixture(scope="module")
def planted():
    scans = ww.Simulation(OFFICE.with_overrides(FIELD_PLANTED), trial=1).survey()
    return scans, ww.calibrate(OFFICE, scans, validate=False)


def test_planted_values_are_recovered(planted):
    table = planted[1].parameters
    for name, truth in FIELD_TRUTH.items():
        row = table.loc[name]
        allowed = 0.2 * truth if np.isnan(row.low) else 0.65 * (row.high - row.low)  # 99 %
        assert row.value == pytest.approx(truth, abs=allowed), name
    assert not says(planted[1], "does not allow for")
    assert "field conditions" in planted[1].description


@pytest.mark.parametrize("conditioned", [True, False])
def test_the_written_scenario_reproduces_levels_and_noise_in_any_trial(planted, conditioned):
    scans, result = planted
    forget = {} if conditioned else {"propagation.shadowing.measured": None}
    real = by_link(scans)
    again = by_link(ww.Simulation(reloaded(result).with_overrides(forget), trial=5).survey())
    gaps_db = again.mean(axis=1) - real.mean(axis=1)
    assert abs(gaps_db.mean()) < (0.5 if conditioned else 2)
    assert abs(gaps_db.mean(axis=0)).max() < 1.5 or not conditioned
    assert again.mean(axis=1).std() == pytest.approx(real.mean(axis=1).std(), rel=0.12)
    assert again.std(axis=1).mean() == pytest.approx(real.std(axis=1).mean(), rel=0.15)
    assert again.mask.mean() == pytest.approx(real.mask.mean(), abs=0.04)


def test_what_scans_cannot_show_keeps_the_fields_value(planted):
    scenario = reloaded(planted[1])
    assert scenario.changes.ageing == FIELD["changes.ageing"]
    assert scenario.changes.device.offset_sd_db == FIELD["changes.device.offset_sd_db"]
    assert says(planted[1], "`field` chose: changes.ageing, changes.device.offset_sd_db")
    assert scenario.propagation.gain_sd_db == 0


@pytest.mark.parametrize("spelt_out", [False, True])
def test_ideal_scans_overrule_every_guess(spelt_out):
    result = calibrated(ww.parse_scenario(OFFICE.to_yaml(defaults=spelt_out)), IDEAL)
    scenario, value = reloaded(result), result.parameters.value
    assert scenario.propagation.wall_saturation_db is None
    assert scenario.propagation.clutter_db_per_m == 0
    assert scenario.propagation.system_loss_db < 2.5
    assert np.mean([ap.power_dbm for ap in scenario.access_points]) == pytest.approx(20, abs=2.5)
    assert value["loss_db: concrete"] == pytest.approx(12, abs=1)
    assert scenario.receiver.noise_db == pytest.approx(2, abs=0.1)
    for key in FIELD_RECEIVER.keys() - {"noise_db"}:
        assert getattr(scenario.receiver, key) < 0.08, key


def test_the_system_loss_takes_the_common_level_unless_it_is_stated():
    truth = SPARSE.with_overrides({"propagation.system_loss_db": 25})
    stated = SPARSE.with_overrides({"propagation.system_loss_db": 5, "receiver.body_loss_db": 1})
    free, held = (calibrated(given, truth).scenario for given in (SPARSE, stated))
    assert np.mean([ap.power_dbm for ap in free.access_points]) == pytest.approx(20, abs=0.3)
    assert free.propagation.system_loss_db == pytest.approx(25, abs=6)
    assert (held.propagation.system_loss_db, held.receiver.body_loss_db) == (5, 1)
    assert np.mean([ap.power_dbm for ap in held.access_points]) < 6


def test_single_scans_keep_the_guessed_noise_only_if_there_is_room_for_it():
    single = OFFICE.with_overrides({"survey": {"scans": 1, "spacing_m": 1.2}})
    rough = reloaded(calibrated(single))
    assert rough.receiver.noise_db == FIELD["receiver.noise_db"]
    assert rough.propagation.shadowing.local_share > 0.1
    calm = reloaded(calibrated(single, single.with_overrides({"conditions": "ideal"})))
    assert calm.receiver.noise_db == pytest.approx(2, abs=0.4)
    assert calm.receiver.noise_spread == calm.propagation.shadowing.local_share == 0


@pytest.mark.parametrize("share", [0, 0.4])
def test_cached_scans_are_told_from_chance_with_three_aps(share):
    given = OFFICE.with_overrides({"access_points": OFFICE.access_points[:3]})
    result = calibrated(given, given.with_overrides({"receiver.repeat_share": share}))
    assert result.scenario.receiver.repeat_share == pytest.approx(share, abs=0.04)
    assert result.to_dict()["scans"] == 2000


@pytest.mark.parametrize("trial", [0, 1])
def test_neighbours_by_count_are_moved_to_where_the_scans_put_them(trial):
    given = SPARSE.with_overrides({"neighbours": {"count": 12, "power_dbm": 10}})
    truth = ww.Simulation(given, trial)
    result = ww.calibrate(given, truth.survey(), validate=False)
    before_m, after_m = (
        np.median(np.linalg.norm(ww.Simulation(s).ap_positions - truth.ap_positions, axis=1)[10:])
        for s in (given, result.scenario)
    )
    assert after_m <= before_m / 2
    assert result.parameters.value["loss_db: brick"] == pytest.approx(4, abs=2.5)


def test_beacons_get_a_noise_of_their_own():
    given = SPARSE.with_overrides({"access_points.*.second_band": "ble"})
    noise = {"noise_db": 2, "ble_noise_db": 5, "ap_noise_spread": 0, "sensitivity_dbm": -130}
    receiver = reloaded(calibrated(given, given.with_overrides({"receiver": noise}))).receiver
    assert (receiver.noise_db, receiver.ble_noise_db) == pytest.approx((2, 5), rel=0.15)


def test_second_bands_are_fitted_and_further_names_and_impostors_listed(tmp_path):
    impostor = {"name": "Rogue", "at": [38, 18], "copies": "AP1"}
    given = SPARSE.with_overrides({"access_points.*.second_band": 5, "access_points.*.networks": 2})
    given = given.with_overrides({"access_points": [*given.access_points, impostor]})
    scans = ww.Simulation(given, trial=1).survey()
    result = ww.calibrate(given, scans, validate=False)
    sim = ww.Simulation(reloaded(result), trial=1)
    assert sim.ap_names == scans.ap_names
    assert [ap.name for ap in sim.networks().impostors] == ["Rogue"]
    assert "loss_db: concrete at 5 GHz" in result.parameters.index
    assert says(result, "impostor's: 'AP1'")
    assert not says(result, "never heard") and not says(result, "lacks")
    gaps_db = np.nanmean(sim.survey().rss, axis=0) - np.nanmean(scans.rss, axis=0)
    assert np.sqrt(np.mean(gaps_db[1:20] ** 2)) < 1.3
    result.save(tmp_path / "report")


def test_a_second_band_of_another_power_is_pointed_out_and_stored():
    given = SPARSE.with_overrides({"access_points.*.second_band": 5})
    scans = ww.Simulation(given, trial=1).survey()
    scans = replace(scans, rss=scans.rss + np.repeat([0, 10], 10))
    result = ww.calibrate(given, scans, validate=False)
    assert says(result, "as APs of their own")
    gaps_db = ww.Simulation(result.scenario, trial=1).survey().rss - scans.rss
    assert abs(np.nanmean(gaps_db[:, 10:])) < 1.5


def test_scans_may_put_an_ap_in_the_band_of_its_second_radio():
    scans = replace(ww.Simulation(SPARSE).survey(), frequencies_ghz=[5.2] + [2.437] * 9)
    given = SPARSE.with_overrides({"access_points.*.second_band": 5})
    result = ww.calibrate(given, scans, validate=False)
    assert [ap.second_band for ap in reloaded(result).access_points] == [None] + ["5"] * 9
    assert says(result, "do not hear the second band of 10")
