"""Whatever is in a scenario or an override, it simulates or gives an InputError."""

import contextlib
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wallwave as ww
from docs.make_reference import markdown
from simulator.scenario.conditions import FIELD
from simulator.scenario.measurement import Walking
from simulator.scenario.overrides import parse_assignment
from tests.fuzzing import ODD_NUMBERS, damaged, fuzz
from tests.support import DESIGN_EXAMPLE
from wallwave.validation.check import check_scenario

TOKENS = re.findall(r"\s+|[\w.-]+|.", DESIGN_EXAMPLE)
JUNK = [
    *TOKENS,
    "",
    "-1",
    "0",
    "1e308",
    "1e-308",
    "inf",
    "null",
    "[]",
    "{}",
    "*a",
    "&a ",
    "? ",
    "\0",
    "<<",
    "|",
]


@fuzz(400)
@given(
    st.dictionaries(st.integers(0, len(TOKENS) - 1), st.sampled_from(JUNK), min_size=1, max_size=2)
)
def test_fuzzed_files_work_or_are_refused(edits):
    text = "".join(edits.get(index, token) for index, token in enumerate(TOKENS))
    with contextlib.suppress(ww.InputError):
        sim, _ = check_scenario(ww.parse_scenario(text))
        assert np.isfinite(sim.mean_rss([(1, 1)])).all()


KEYS = sorted({*re.findall(r"^\| `(\w+)`", markdown(), re.MULTILINE), "0", "*", "AP1", "[", ""})
STARTS = ["", "building.floors.0.", "access_points.0.", "changes.", "receiver.", "survey.", "test."]


@fuzz(400)
@given(
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(KEYS), min_size=1, max_size=2),
    st.sampled_from(JUNK[-30:]),
)
def test_fuzzed_overrides_work_or_are_refused(start, steps, value):
    with contextlib.suppress(ww.InputError):
        overrides = dict([parse_assignment(f"{start}{'.'.join(steps)}={value}")])
        sim, _ = check_scenario(ww.parse_scenario(DESIGN_EXAMPLE).with_overrides(overrides))
        assert not np.isinf(sim.scan_at([(1, 1)]).rss).any()


GROUND = {
    "height_m": 3,
    "outline": {"rect": [0, 0, 8, 4]},
    "rooms": [{"rect": [0, 0, 4, 4]}],
    "doors": [{"at": [4, 2], "width_m": 0.9, "base_m": 0, "height_m": 2}],
    "stairs": [[7, 1]],
}
WALKED = {
    "format": 2,
    "conditions": "field",
    "building": {"first_floor": 0, "floors": [GROUND, {"outline": {"rect": [4, 0, 8, 4]}}]},
    "access_points": [
        {"name": "A", "at": [1, 1], "second_band": "5", "networks": 2},
        {"at": [7, 3], "floor": 1, "copies": "A"},
    ],
    "neighbours": {"count": 1, "distance_m": 5},
    "survey": {"walks": 2, "share": 1, "unlabelled": 3},
    "test": {"walks": [{"waypoints": [[1, 2], [6, 3, 1]]}]},
    "walking": {"duration_s": 8, "only": "corridors", "stairs_share": 0.5},
}
NEW_KEYS = sorted({*FIELD, *(f"walking.{key}" for key in Walking.model_fields)})


def assert_walks_or_is_refused(data, overrides=None):
    try:
        sim, _ = check_scenario(ww.Scenario.from_data(data, overrides))
        phases = sim.survey(), sim.test()
    except ww.InputError:
        return
    assert ww.parse_scenario(sim.scenario.to_yaml().encode()).to_yaml() == sim.scenario.to_yaml()
    for scans in phases:
        assert len(scans) and np.isfinite(scans.positions).all()
        assert not np.isinf(scans.rss).any()
        if scans.walk is not None:
            assert (np.diff(scans.time_s)[scans.walk[1:] == scans.walk[:-1]] > 0).all()
            assert np.isfinite(scans.odometry_m).all()
            assert np.array_equal(scans.age_s >= 0, np.isfinite(scans.rss))


def test_the_walks_that_are_fuzzed_work():
    assert set(ww.Simulation(ww.Scenario.from_data(WALKED)).test().floor) == {0, 1}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@fuzz(40)
@given(damaged(WALKED, most=1) | damaged(WALKED, ODD_NUMBERS[:5]))
def test_damaged_walks_and_stairs_work_or_are_refused(data):
    assert_walks_or_is_refused(data)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@fuzz(25)
@given(
    st.sampled_from(["field", "ideal"]),
    st.dictionaries(
        st.sampled_from(NEW_KEYS), st.sampled_from([0, 1e-300, 0.05, 1, 100]), max_size=4
    ),
)
def test_extreme_conditions_work_or_are_refused(conditions, overrides):
    assert_walks_or_is_refused(WALKED | {"conditions": conditions}, overrides)
