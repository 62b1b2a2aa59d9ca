"""Sweeps and the stress suite under `conditions: field`."""

import numpy as np
import pytest

import wallwave as ww
from simulator.scenario.conditions import FIELD
from tests.support import released

QUICK = {"trials": 2, "workers": 1, "optimum": False}
SMALL = {"test.points": 40, "survey.scans": 5, "access_points.AP1.second_band": "ble"}
ROOMS = released("two-rooms", SMALL | {"propagation": {}, "receiver": {}, "conditions": "field"})
OFF = {"propagation.wall_saturation_db": None, "propagation.shadowing.decorrelation_m": 1}
OFF["receiver.body_centred"] = False


def error_m(scenario):
    """Of the same trials, with nothing shared between them."""
    runs = (ww.run(ww.Simulation(scenario, trial), "wknn", optimum=False) for trial in range(2))
    return np.mean([run.errors_m("wknn").mean() for run in runs])


@pytest.mark.parametrize("key", FIELD)
def test_each_effect_is_swept_alone_and_gives_what_separate_runs_give(key):
    levels = [OFF.get(key, 0), FIELD[key]]
    rooms = ROOMS.with_overrides({"test.walks": 2} if key.startswith("walking.") else {})
    result = ww.sweep(rooms, {key: levels}, "wknn", **QUICK)
    expected_m = [error_m(rooms.with_overrides({key: level})) for level in levels]
    assert result.summary["mean_m"].tolist() == pytest.approx(expected_m)


@pytest.mark.parametrize("spelt_out", [False, True])
def test_a_sweep_of_the_conditions_names_both(spelt_out):
    scenario = ww.parse_scenario(ROOMS.to_yaml(defaults=spelt_out))
    result = ww.sweep(scenario, {"conditions": "ideal,field"}, "wknn", **QUICK)
    expected_m = [error_m(ROOMS.with_overrides({"conditions": "ideal"})), error_m(ROOMS)]
    assert result.summary["mean_m"].tolist() == pytest.approx(expected_m)
    assert result.to_dict()["conditions"] == "ideal and field"


@pytest.mark.parametrize(
    "changes", [{}, {"ageing": 0, "device": None}, {"device": {"offset_sd_db": 1}}]
)
def test_every_stress_starts_from_the_scenarios_state_of_rest(changes):
    scenario = ROOMS.with_overrides({"changes": changes})
    result = ww.stress(scenario, "wknn", **QUICK)
    first_m = [result.sweeps[name].values("wknn")[0].mean() for name in [*result.sweeps][:5]]
    assert first_m == pytest.approx([error_m(scenario)] * 5)
    assert not result.skipped
