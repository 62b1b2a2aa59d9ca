"""Scenario files as people write them, right and wrong."""

import re
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import yaml

import wallwave as ww
from docs.make_reference import markdown
from simulator.scenario.json_schema import json_schema
from simulator.scenario.overrides import parse_assignment
from tests import manual
from tests.support import DESIGN_EXAMPLE
from wallwave.files.scenarios import BUNDLED_FOLDER, bundled_names
from wallwave.validation.check import check_scenario

CLEAN = ww.parse_scenario(DESIGN_EXAMPLE)


def refusal(text, overrides=None):
    with pytest.raises(ww.InputError) as caught:
        check_scenario(ww.parse_scenario(text, overrides, name="my.yaml"))
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("points: 500", "points: 1.000", 26, "could be 1 or 1000"),
        ("-95", "−95", 24, "type a plain -"),
        ("noise_db", "nosie_db", 24, "receiver.nosie_db: unknown key; did you mean 'noise_db'?"),
        ("noise_db", "noise", 24, "did you mean 'noise_db'?"),
        ("access_points:", "acess_points:", 15, "did you mean 'access_points'?"),
        ("from: [10, 0]", "form: [10, 0]", 11, "walls[0].form: unknown key; did you mean 'from'?"),
        ("noise_db: 2", "noise_db: loud", 24, "receiver.noise_db: expected a number, got 'loud'"),
        ("noise_db: 2", "noise_db: 2 dB", 24, "leave out the unit"),
        ("noise_db: 2", "noise_db: 2,5", 24, "write decimals with a point"),
        ("exponent: 2", "exponent: 2,5", 21, "write decimals with a point"),
        ("noise_db: 2", "noise_db: -1", 24, "must be at least 0, not -1"),
        ("noise_db: 2", "noise_db: .nan", 24, "expected a number"),
        ("noise_db: 2", "noise_db: NaN", 24, "finite"),
        ("scans: 30", "scans: 2.5", 25, "whole number"),
        ("2.437", "2.4e9", 16, "it is in GHz"),
        ("seed: 7", "seed: 7\nseed: 8", 3, "seed: repeated key; merge it with that on line 2"),
        ("concrete", "concret", 11, "unknown material 'concret'; did you mean 'concrete'?"),
        ("log-distance", "logdistance", 20, "did you mean 'log-distance'?"),
        ("[wknn,", "[wkn,", 29, "unknown method 'wkn'; did you mean 'wknn'?"),
        ("n_components", "n_component", 29, "did you mean 'n_components'?"),
        ("[wknn,", "['os:system',", 29, "a scenario cannot load code"),
        ("[20, 0], [20, 5]", "[20, 5], [20, 0]", 9, "rooms[1].polygon: the outline crosses itself"),
        ("[0, 0, 6, 5]", "[6, 0, 6, 5]", 8, "has no area"),
        (
            "at: [6, 2.5]",
            "at: [6.4, 2.5]",
            14,
            "on no wall; the nearest is 0.40 m away: did you mean [6, 2.5]?",
        ),
        ("spacing_m: 2", "spacing_m: 100", 25, "survey.spacing_m: the survey is empty"),
        ("spacing_m: 2", "spacing_m: 0.001", 25, "survey.spacing_m: must be at least"),
        ("spacing_m: 2", "points: [[50, 1]]", 25, "outside floor 0"),
        ("floor: 0", "floor: 1", 16, "there is no floor 1"),
        ("height_m: 2.5", "height_m: 5.5", 16, "above the ceiling"),
        ("{at: [12, 4]}", "{at: [12, 4], name: ap1}", 17, "two access points are named"),
        ("{at: [12, 4]}", "{at: [12]}", 17, "too few numbers"),
        ("{at: [12, 4]}", "{at: [12, 4, 2]}", 17, "at most 2"),
        ("{at: [12, 4]}", "{name: B}", 17, "access_points[1].at: this key is required"),
        ("loss_db: 6", "loss_db: 6, material: wood", 12, "not both"),
        ("device: {offset_db: -6}", "remove_aps: [AP9]", 28, "no access point is named 'AP9'"),
        ("device: {offset_db: -6}", "remove_aps: {share: 20}", 28, "20 % is 0.2"),
        ("device: {offset_db: -6}", "remove_walls: [W]", 28, "no wall is named 'W'"),
        (
            "device: {offset_db: -6}",
            "remove_walls: [{from: [1, 1], to: [2, 2]}]",
            28,
            "no wall runs",
        ),
        ("device: {offset_db: -6}", "open_doors: [D]", 28, "no door is named 'D'"),
        ("seed: 7", "seed:\N{NO-BREAK SPACE}7", 2, "no-break space"),
        ("name: Two", "```yaml\nname: Two", 1, "Markdown"),
        ("seed: 7", "materials: {concret: {loss_db: 9}}", 2, "did you mean 'concrete'?"),
        ("seed: 7", "sweep: {vary: {noise_db: [1, 2]}}", 2, "did you mean 'receiver.noise_db'?"),
        ("{at: [12, 4]}", "{position: [12, 4]}", 17, "at: [x, y]"),
        ("device: {offset_db: -6}", "ageing: 20%", 28, "write 20 % as 0.2"),
        ("  model:", "\tmodel:", 20, "indented with a tab"),
        ("{at: [12, 4]}", "{at: [12, 4}", 17, "not valid YAML"),
        ("seed: 7", "seed: !!python/name:os.system 7", 2, "only data"),
        ("seed: 7", "format: 3", 2, "upgrade wallwave"),
        ("seed: 7", "seed: 7\n---", 4, "a second document"),
    ],
)
def test_a_mistake_gets_its_file_line_key_and_cure(old, new, line, words):
    message = refusal(DESIGN_EXAMPLE.replace(old, new, 1))
    assert message.startswith(f"my.yaml:{line}: ") and words in message
    assert "\n" not in message


@pytest.mark.parametrize(
    ("building", "words"),
    [
        ("{floors: [{walls: [{from: [0, 0], to: [5, 0]}]}]}", "no area to walk in"),
        ("{floors: [{outline: {rect: [0, 0, 40000, 20000]}}]}", "in metres?"),
        ("{floors: [{repeat: 150}, {repeat: 150}]}", "300 floors are over the limit"),
        ("{floors: [{outline: {rect: [0, 0, 9000, 9000]}}]}", "over the limit of 10,000,000"),
        ("{generate: {kind: school, depth_m: 5}}", "make depth_m at least 6.1"),
        ("{generate: {kind: office, width_m: 2000, depth_m: 2000, floors: 200}}", "over the limit"),
    ],
)
def test_impossible_and_oversized_buildings(building, words):
    assert words in refusal(f"building: {building}\naccess_points: {{count: 3}}")


def test_too_many_readings_are_refused_before_they_are_made():
    huge = CLEAN.with_overrides({"test": {"points": 10_000_000, "scans": 100}})
    with pytest.raises(ww.InputError, match="over the limit"):
        ww.run(huge)


def test_alias_bombs_and_deep_nesting():
    laughs = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    assert "aliases expand" in refusal(f"a0: &a0 [x]\n{laughs}")
    assert "levels deep" in refusal("a: " + "[" * 40 + "]" * 40)
    assert refusal("a: " + "[" * 100_000).startswith("my.yaml:1: ")
    assert "no anchor" in refusal("a: &a [*a]")


@pytest.mark.parametrize(
    "content",
    [
        DESIGN_EXAMPLE.encode("utf-8-sig"),
        DESIGN_EXAMPLE.encode("utf-16"),
        DESIGN_EXAMPLE.replace("\n", "\r\n"),
        DESIGN_EXAMPLE.replace("seed: 7", "seed:\t7\t# tabs"),
        DESIGN_EXAMPLE.replace("2.437", "2437e-3").replace("scans: 30", "scans: '30'"),
        f"---\n{DESIGN_EXAMPLE}neighbours:\n...\n",
        DESIGN_EXAMPLE.replace("{at: [12, 4]}", "&ap {at: [12, 4]}").replace(
            "{at: [18", "{<<: *ap, at: [18"
        ),
    ],
    ids=range(7),
)
def test_files_as_people_save_them(content):
    assert ww.parse_scenario(content) == CLEAN


@pytest.mark.parametrize(
    "name", ["10:22:33:44:55:01", "No", "007", "1e3", "会議室", "Café", "2027-01-02"]
)
def test_names_stay_text(name):
    scenario = ww.parse_scenario(DESIGN_EXAMPLE.replace("AP1", name).replace("Lab", name))
    for opened in (scenario, ww.parse_scenario(scenario.to_yaml())):
        survey = ww.Simulation(opened).survey()
        assert survey.ap_names[0] == survey.room[0] == name


def test_another_encoding_is_named():
    assert "my.yaml:8: not UTF-8 text" in refusal(
        DESIGN_EXAMPLE.replace("Lab", "Café").encode("cp1252")
    )


def test_default_names_are_fixed_at_load_and_skip_those_taken():
    scenario = ww.parse_scenario(DESIGN_EXAMPLE.replace("name: AP1", "name: AP2"))
    assert re.findall(r"name: (AP\d)", scenario.to_yaml()) == ["AP2", "AP3", "AP4"]


def test_overrides():
    def changed(*assignments):
        return CLEAN.with_overrides(dict(map(parse_assignment, assignments)))

    assert changed("receiver.noise_db=4e0").receiver.noise_db == 4
    assert changed("receiver.outliers.share=0.1").receiver.noise_db == CLEAN.receiver.noise_db
    for key in ("access_points.1.at", "access_points[1].at", "access_points.AP2.at"):
        assert changed(f"{key}=[3, 4]").access_points[1].at == (3, 4)
    assert {ap.carrier_ghz for ap in changed("access_points.*.band=5").access_points} == {5.2}
    assert (
        changed("building.floors.0.walls.0.loss_db=3").building.floors[0].walls[0].material is None
    )
    assert changed("methods.wknn.k=2").methods[0].parameters == {"k": 2}
    assert len(ww.Simulation(changed("access_points.count=7")).ap_names) == 7
    assert ww.parse_scenario(DESIGN_EXAMPLE) == CLEAN


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("receiver.nosie_db", "override receiver.nosie_db: unknown key; did you mean 'noise_db'?"),
        ("reciever.noise_db", "override reciever: unknown key; did you mean 'receiver'?"),
        ("access_points.7.at", "no item '7'"),
        ("seed.x", "has no keys inside"),
        ("a..b", "not a dotted key"),
    ],
)
def test_a_bad_override_is_not_blamed_on_the_file(key, words):
    message = refusal(DESIGN_EXAMPLE, {key: 1})
    assert words in message and "my.yaml" not in message


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_scenarios_round_trip_and_fit_the_json_schema(name):
    scenario = ww.load_scenario(name)
    assert ww.parse_scenario(scenario.to_yaml()) == scenario
    assert ww.parse_scenario(scenario.to_yaml(defaults=False)) == scenario
    EDITOR.validate(yaml.safe_load((BUNDLED_FOLDER / f"{name}.yaml").read_bytes()))


EDITOR = jsonschema.Draft202012Validator(json_schema())


def test_the_json_schema_tells_right_from_wrong():
    assert EDITOR.is_valid(yaml.safe_load(DESIGN_EXAMPLE))
    assert not EDITOR.is_valid(yaml.safe_load(DESIGN_EXAMPLE.replace("noise_db", "nosie_db")))


def test_the_reference_page_is_current():
    assert manual.text("scenario-reference.md") == markdown()


def test_a_stored_scenario_opens_whole_and_gives_the_scans_that_it_did():
    path = Path(__file__).parent / "frozen/format-1.yaml"
    scenario = ww.load_scenario(path)
    assert ww.parse_scenario(scenario.to_yaml()) == scenario
    words = set(re.findall(r"[\w.]+", path.read_text("utf-8")))
    assert words <= set(re.findall(r"[\w.]+", scenario.to_yaml()))
    expected_dbm = [
        [-65.0, -46.0, np.nan, -46.0],
        [-34.0, -86.0, np.nan, -33.0],
        [-52.0, -59.0, np.nan, -65.0],
        [-42.0, -85.0, np.nan, -35.0],
    ]
    np.testing.assert_array_equal(ww.Simulation(scenario).test().rss, expected_dbm)
