"""`conditions` chooses defaults, and nothing else."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import wallwave as ww
from simulator.cautions import model_cautions
from simulator.scenario.conditions import FIELD

HALL = """\
building: {floors: [{outline: {rect: [0, 0, 12, 8]}, walls: [{from: [6, 0], to: [6, 5]}]}]}
access_points: [{at: [1, 1]}, {at: [11, 7]}, {at: [1, 7], band: ble, power_dbm: -10}]
survey: {scans: 20}
test: {points: 40}
"""
OFF = {"propagation.wall_saturation_db": None, "propagation.shadowing.decorrelation_m": 1}


def hall(more="", **overrides):
    return ww.parse_scenario(HALL + more, overrides)


def scans(scenario):
    sim = ww.Simulation(scenario)
    walk = sim.variant(scenario.with_overrides({"test.walks": 2})).test()
    return np.r_[sim.survey().rss.flat, sim.test().rss.flat, walk.rss.flat, walk.odometry_m.flat]


def test_field_is_the_default_and_format_1_is_ideal():
    assert (hall().conditions, hall().format) == ("field", 2)
    old = hall("format: 1\n")
    assert (old.conditions, old.format) == ("ideal", 2)
    assert old == hall("conditions: ideal\n") == ww.parse_scenario(old.to_yaml(defaults=False))
    assert hall("format: 1\n", conditions="field") == hall()


def test_field_is_ideal_with_the_measured_values_set():
    assert_array_equal(scans(hall("conditions: ideal\n", **FIELD)), scans(hall()))


@pytest.mark.parametrize("key", FIELD)
def test_each_effect_switches_off_alone_and_stays_off_in_a_written_file(key):
    off = hall(**{key: OFF.get(key, 0)})
    assert not np.array_equal(scans(off), scans(hall()), equal_nan=True)
    for defaults in (True, False):
        assert ww.parse_scenario(off.to_yaml(defaults=defaults)) == off


def test_a_key_that_the_user_sets_survives_a_switch_and_back():
    own = hall("receiver: {body_loss_db: 0, noise_db: 2}\n")
    ideal = own.with_overrides({"conditions": "ideal"})
    assert ideal == hall("conditions: ideal\n")
    assert ideal.with_overrides({"conditions": "field"}) == own
    assert own.receiver.miss_share == FIELD["receiver.miss_share"]


@pytest.mark.parametrize(("written", "wanted"), [("field", "ideal"), ("ideal", "field")])
def test_a_file_with_its_defaults_spelt_out_still_switches(written, wanted):
    own = {"receiver.body_loss_db": 1.5}
    text = hall(conditions=written, **own).to_yaml()
    switched = ww.parse_scenario(text, {"conditions": wanted})
    assert_array_equal(scans(switched), scans(hall(conditions=wanted, **own)))


def test_a_switch_that_can_change_nothing_is_refused():
    everything = hall(**dict.fromkeys(FIELD, 1) | {"receiver.body_centred": False})
    with pytest.raises(ww.InputError, match="changes nothing"):
        everything.with_overrides({"conditions": "ideal"})


def test_a_stated_value_closes_the_defaults_that_it_contains():
    assert hall("propagation: {reference_loss_db: 53}\n").propagation.system_loss_db == 0
    assert hall("receiver: {noise_db: 0}\n").receiver.ble_noise_db is None
    assert ww.Simulation(hall("propagation: {model: free-space}\n")).world().spread().sigma_db == 0
    tgax = ww.Simulation(hall("propagation: {model: tgax-residential}\n"))
    assert tgax.scenario.propagation.clutter_db_per_m == 0 and not model_cautions(tgax)


def test_the_tests_phones_are_the_surveys_with_a_spread():
    mix = hall("receiver: {device: [{offset_db: -3}, {offset_db: 2, offset_sd_db: 1}]}\n")
    phones = [(phone.offset_db, phone.offset_sd_db) for phone in mix.changes.device]
    assert phones == [(-3, FIELD["changes.device.offset_sd_db"]), (2, 1)]
    same = hall(**{"changes.device": None})
    assert ww.parse_scenario(same.to_yaml()).changes.device is None


def test_conditions_add_no_ap():
    assert ww.Simulation(hall()).ap_names == ("AP1", "AP2", "AP3")


@pytest.mark.parametrize(
    ("line", "cure"),
    [("conditions: feild", "did you mean 'field'"), ("format: 3", "upgrade wallwave")],
)
def test_unknown_conditions_or_a_newer_format_is_refused_with_its_line(line, cure):
    with pytest.raises(ww.InputError, match=f"scenario:5: .*{cure}"):
        hall(line)


def test_editing_only_the_conditions_of_a_written_file_is_pointed_out():
    text = hall().to_yaml()
    for written, count in ((text, 0), (text.replace("conditions: field", "conditions: ideal"), 1)):
        assert len(model_cautions(ww.Simulation(ww.parse_scenario(written)))) == count
