"""Each lesson's words must stay true of its numbers, for every student."""

import html
import math
import re
from dataclasses import replace
from string import Template

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx

import wallwave as ww
from simulator.scenario.conditions import FIELD
from tests import manual
from tests.support import RELEASED, released
from wallwave.lab import pages
from wallwave.lab.figures import readings, spots
from wallwave.lab.handouts import export
from wallwave.lab.lesson import BUNDLED_LESSONS, PANELS, choose_lessons, load_lesson
from wallwave.lab.measures import MEASURES, measure
from wallwave.lab.pages import frame_html, lesson_page
from wallwave.lab.panels import PICTURES, TABLES, panel_html
from wallwave.scoring.method_run import MethodRun
from wallwave.scoring.methods import resolve_methods

(OWN,) = manual.blocks("lessons.md", "yaml")
DOUBLING_DB = 20 * math.log10(2)
EULER = 0.5772157

every_student = pytest.mark.parametrize("seed", [None, 2, 3])


def numbers(lesson_number, seed):
    lesson = load_lesson(BUNDLED_LESSONS[lesson_number - 1], seed)
    return lesson, lambda name: lesson.number(name, lesson.start).value


def given(lesson, pattern):
    return float(re.search(pattern, " ".join(lesson.text("predict").split()))[1])


@every_student
def test_distance_follows_friis(seed):
    lesson, n = numbers(1, seed)
    power_dbm = lesson.scene(lesson.start).sim.access_points[0].power_dbm
    exponent, steeper = (given(lesson, rf"{word} \*n\* is (\d\.?\d*)") for word in ("hall", "when"))
    at_1m_dbm = power_dbm - 20 * math.log10(4 * math.pi / 0.123017)
    assert n("at_near") == approx(at_1m_dbm - exponent * DOUBLING_DB, abs=0.01)
    assert n("first") == approx(exponent * DOUBLING_DB / 2) == n("second")
    assert n("steep") == approx(steeper * DOUBLING_DB / 2)


@every_student
def test_the_band_costs_more_in_air_than_in_walls(seed):
    lesson, n = numbers(2, seed)
    scale = given(lesson, r"multiplied by (\d(\.\d+)?)")
    assert n("air_extra") == approx(20 * math.log10(5.2 / 2.437))
    assert n("wall_extra") == approx(3 * scale)
    assert n("band_cost") == approx(n("air_extra") + 3 * scale)
    assert n("concrete_cost") == approx((12 - 4) * scale)
    assert n("doubling") == approx(DOUBLING_DB)


@pytest.mark.parametrize(
    ("number", "asked"),
    [(1, ["first", "steep"]), (2, ["band_cost", "wall_extra", "concrete_cost"])],
)
def test_no_two_of_thirty_students_share_an_asked_for_number(number, asked):
    lessons = [numbers(number, seed)[0] for seed in range(1, 31)]
    for name in asked:
        assert len({str(lesson.number(name, lesson.start)) for lesson in lessons}) == 30


def test_the_words_of_lesson_2_hold_for_every_thickness():
    for seed in range(1, 32):
        _, n = numbers(2, seed)
        assert n("wall_extra") < n("air_extra") and n("concrete_cost") > n("doubling")
        assert n("fitted") > n("doubling")


@every_student
def test_shadowing_follows_gudmundson_and_hurts_less_than_noise(seed):
    lesson, n = numbers(3, seed)
    sigma_db = given(lesson, r"hall ([\d.]+) dB")
    for name, apart_m in (("near", 0.5), ("far", 20)):
        assert n(name) == approx(sigma_db * math.sqrt(2 - 2 * math.exp(-apart_m / 12)), rel=0.1)
    assert n("patchy") < min(n("noisy"), n("fine"))


@every_student
def test_averaging_gains_its_square_root_and_rayleigh_has_its_bias(seed):
    _, n = numbers(4, seed)
    assert n("gain") == approx(4, rel=0.12)
    assert 1.2 < n("error_gain") < 2.5
    assert n("bias") == approx(10 * EULER / math.log(10), abs=0.15)
    assert n("faded") == approx(math.hypot(n("single"), 5.57), rel=0.12)


@every_student
def test_walls_ruin_ranging_but_not_fingerprints(seed):
    _, n = numbers(5, seed)
    assert n("ranging_growth") > 2
    assert n("matching_real") < 1.4 * n("matching")
    assert n("ranging_averaged") > 0.9 * n("ranging_real")


@every_student
def test_a_line_of_aps_has_a_mirror_image(seed):
    lesson, n = numbers(6, seed)
    mirror_m = 2 * (lesson.file.view.at[1] - 8)
    assert n("corner_twin") < mirror_m <= n("twin")
    assert n("corners") < n("line") < n("bunched") > n("shadowed")


@every_student
def test_an_offset_hurts_levels_more_than_shapes(seed):
    _, n = numbers(7, seed)
    assert n("growth") > 2
    assert n("averaged") > 0.9 * n("other")
    assert max(n("shape_other"), n("scaled_other")) < 0.6 * n("other")


@every_student
def test_stages_save_work_and_insure(seed):
    _, n = numbers(8, seed)
    assert min(n("hit_a"), n("hit_b")) > 97
    assert max(n("share_a"), n("share_b")) < 35
    assert n("a3") > 0.98 * n("a0") and n("b4") > 0.98 * n("b0")
    assert n("a3_dead") < n("a2_dead")
    assert n("b3_hurried") < n("b2_hurried")


@pytest.mark.parametrize("seed", [None, *range(1, 31)])
def test_the_winner_changes_from_ideal_to_field(seed):
    lesson, n = numbers(9, seed)
    assert n("bayes") < n("shape") and n("shape_field") < n("bayes_field")
    assert n("growth") > 2
    assert lesson.number("bayes", (1,)).value < 1.05 * n("bayes"), "a weak signal does no harm"


def test_the_steps_of_lesson_9_add_up_to_the_field_and_follow_its_values(monkeypatch):
    monkeypatch.setitem(FIELD, "receiver.body_loss_db", 4.25)
    lesson, _ = numbers(9, None)
    *_, all_but_the_day, field = (lesson.scene(position) for position in lesson.positions)
    assert all_but_the_day.scenario.receiver.body_loss_db == 4.25
    assert (all_but_the_day.scenario.conditions, field.scenario.conditions) == ("ideal", "field")
    np.testing.assert_array_equal(all_but_the_day.sim.survey().rss, field.sim.survey().rss)


@every_student
def test_a_live_filter_buys_smoothness_with_lag_and_a_smoother_does_not(seed):
    _, n = numbers(10, seed)
    assert max(n("smoothed"), n("stepped")) < n("middle") < n("alone") < n("stiff")
    assert n("stiff_lag") > 2 and abs(n("smoothed_lag")) < 1 and n("alone_length") > 2


def test_every_method_of_a_lesson_has_a_label_short_enough_for_a_key():
    for lesson in map(load_lesson, BUNDLED_LESSONS):
        for method in resolve_methods(None, lesson.scene(lesson.start).scenario):
            assert len(method.label) < 25


def test_lag_and_path_length_recover_a_planted_delay_and_stretch():
    scene = numbers(10, None)[0].scene((0, 0))
    result, true_m = scene.result, scene.result.test.positions
    late_m = true_m[np.arange(len(true_m)) - np.minimum(result.test.time_s, 3).astype(int)]
    for fixes_m, name, expected in ((late_m, "lag", 3), (2 * true_m, "path-length", 2)):
        planted = replace(result, runs={"planted": MethodRun(fixes_m=fixes_m)})
        assert measure(replace(scene, scored=planted), name).value == approx(expected)


every_lesson = pytest.mark.parametrize("path", BUNDLED_LESSONS, ids=lambda path: path.stem)


@every_lesson
def test_every_number_in_the_text_can_be_read_off_the_page(path, monkeypatch):
    """In a readout or a table, or as the difference or ratio of two that can."""
    monkeypatch.setattr(pages, "panel_html", lambda s, n: TABLES[n](s) if n in TABLES else "")
    lesson = load_lesson(path, 2)
    shown = ""

    def is_shown(name):
        text, formula = str(lesson.number(name, lesson.start)), lesson.file.numbers[name].formula
        in_a_cell = re.search(rf">({text}|{text.split()[0]})</(dd|td)>", shown)
        return in_a_cell or (formula and all(map(is_shown, formula[::2])))

    missing = Template(lesson.file.predict + lesson.file.answer).get_identifiers()
    for position in lesson.positions:
        shown += html.unescape(frame_html(lesson, position))
        if not (missing := [name for name in missing if not is_shown(name)]):
            break
    assert missing == []
    assert "<b>ideal</b> conditions" in shown


def written(tmp_path, text):
    (tmp_path / "own.yaml").write_text(text, "utf-8")
    return load_lesson(tmp_path / "own.yaml")


BARE = "title: T\npredict: P\ntry: T\nanswer: A\n"
HALL = "{building: {floors: [{outline: {rect: [0, 0, 9, 9]}}]}, access_points: [{at: [1, 1]}]"


@pytest.mark.parametrize("name", sorted(path.stem for path in RELEASED.glob("*.yaml")))
def test_a_lesson_without_a_format_keeps_the_bundled_scenario_of_its_release(tmp_path, name):
    lesson = written(tmp_path, f"{BARE}view: {{}}\nscenario: {name}")
    assert lesson.scene(()).scenario.to_data() == released(name).to_data()


@pytest.mark.parametrize(
    ("keys", "conditions"),
    [
        (f"scenario: {HALL}}}", "ideal"),
        (f"format: 1\nscenario: {HALL}}}", "ideal"),
        (f"scenario: {HALL}, conditions: field}}", "field"),
        ("scenario: office\nset: {conditions: field}", "field"),
        ("scenario: office\nconditions: field", "field"),
        (f"format: 2\nscenario: {HALL}}}", "field"),
        ("format: 2\nscenario: office", "field"),
        ("format: 2\nscenario: distance", "ideal"),
        ("format: 2\nscenario: office\nconditions: ideal", "ideal"),
    ],
)
def test_the_format_chooses_the_conditions_unless_the_lesson_does(tmp_path, keys, conditions):
    lesson = written(tmp_path, f"{BARE}view: {{}}\n{keys}")
    assert (lesson.scene(()).link.system_loss_db > 0) == (conditions == "field")
    assert f"<b>{conditions}</b> conditions" in frame_html(lesson, ())


def test_panels_and_measures_take_any_name_that_a_scan_lists(tmp_path):
    box = "{access_points.0.second_band: 5, access_points.0.networks: 2}"
    text = f"{BARE}format: 2\nscenario: {HALL}}}\nset: {box}\n"
    scene = written(tmp_path, text + "view: {at: [7, 5], ap: AP1-5GHz-b}").scene(())
    n = {name: measure(scene, name).value for name in list(MEASURES)[:10]}
    assert n["rss"] == approx(scene.sim.mean_rss([7, 5])[0, -1])
    assert n["system-loss"] == FIELD["propagation.system_loss_db"] and n["antenna-gain"]
    gains_db = n["antenna-gain"] + n["shadowing"] - n["system-loss"] - n["distance-loss"]
    assert n["rss"] == approx(scene.link.power_dbm + gains_db)
    for name in list(PICTURES)[:10]:
        assert panel_html(scene, name).startswith("<img")
    assert all(word in panel_html(scene, "budget") for word in ("system", "antenna", "AP1-5GHz"))


def test_dead_aps_and_the_one_that_is_meant_are_marked():
    lesson, _ = numbers(8, None)
    scene = lesson.scene((0, 1))
    plan, bars = Figure().subplots(2)
    spots.mark_aps(plan, scene.sim, 0, meant=4)
    marks = {text.get_text(): text.xy for text in plan.texts}
    assert marks == {"AP2 dead": (14.5, 2.5), "AP5": (9.5, 10), "AP9 dead": (22, 18)}
    readings.fingerprint(scene.sim, scene.scans, ax=bars)
    names = [label.get_text() for label in bars.get_xticklabels()]
    assert [names[text.get_position()[0]] for text in bars.texts] == ["AP2", "AP9"]


@every_lesson
def test_a_seed_gives_its_own_answers_every_time(path):
    first, again, other = (load_lesson(path, seed).text("answer") for seed in (2, 2, 3))
    assert first == again != other


def test_the_manual_names_every_panel_and_measure():
    assert [
        name for name in (*PANELS, *MEASURES) if f"`{name}`" not in manual.text("lessons.md")
    ] == []


def test_the_manuals_lesson_is_exported_for_each_student(tmp_path):
    (tmp_path / "own.yaml").write_text(OWN)
    export(choose_lessons([tmp_path / "own.yaml"], only=[11]), tmp_path / "out", students=2)
    first, second = ((tmp_path / f"out/student-{n}/11-own.html").read_text("utf-8") for n in (1, 2))
    assert first.count("<template") == 3 and first != second
    key = (tmp_path / "out/answer-key.html").read_text("utf-8")
    for seed in (1, 2):
        lesson = load_lesson(tmp_path / "own.yaml", seed)
        assert str(lesson.number("after", lesson.start)) in key
    with pytest.raises(ww.InputError, match="force=True"):
        export({9: tmp_path / "own.yaml"}, tmp_path / "out")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("predict:", "predcit:", "did you mean 'predict'"),
        ("$after", "$aftre", "no \\$aftre; did you mean 'after'"),
        ("error-map", "errormap", "did you mean 'error-map'"),
        ("mean-error", "mean_error", "did you mean 'mean-error'"),
        ("after / before", "after / later", "no number 'later'"),
        ("after / before", "after ** before", "a - b or a / b"),
        ("key: changes.", "key: chagnes.", "did you mean 'changes'"),
        ("[0, 0.2, 0.4]", "[0, 20]", "at most 1"),
        ("scenario: office", "scenario: ../private.yaml", "not a file"),
        ("[wknn]", "['own.py:Method']", "cannot load code"),
        ("[wknn]", "[wknn, wkkn]", "did you mean 'wknn'"),
        ("  at: [10, 14]", "  ap: AP55", "did you mean 'AP5'"),
        ("  at: [10, 14]", "  floor: 3", "floor"),
        ("error_scale_m: 15", "method: wkn", "did you mean 'wknn'"),
        ("mean-error, changes", "mean-error, view.method: wkn, changes", "did you mean 'wknn'"),
        ("remove_aps.share: 0.2}", "remove_aps: [AP55]}", "did you mean 'AP5'"),
        ("receiver.noise_db: $noise", "building.floors.0.rooms.Lab.material: brik", "'brick'"),
        ("receiver.noise_db: $noise", "access_points.AP55.power_dbm: 3", "did you mean 'AP5'"),
        ("format: 2", "format: 3", "format"),
        ("conditions: ideal", "conditions: idael", "ideal"),
        ("[2, 1.5, 2.5, 3]", "{from: 3, to: 2, step: 1}", "steps between from and to"),
        ("[2, 1.5, 2.5, 3]", "[]", "at least one"),
    ],
)
def test_a_mistake_in_a_lesson_gets_its_line_and_cure(tmp_path, right, wrong, message):
    check_blame(tmp_path, OWN, right, wrong, message)


@pytest.mark.parametrize(
    ("number", "right", "wrong", "message"),
    [
        (2, "material: drywall", "material: drywal", "did you mean 'drywall'"),
        (2, "height_m: 1.2", "hieght_m: 1.2", "did you mean 'height_m'"),
        (2, "[open, brick,", "[opne, brick,", "did you mean 'open'"),
        (2, "Middle.material\n", "Middle.materail\n", "did you mean 'material'"),
        (2, "Middle.material\n", "Midle.material\n", "did you mean 'Middle'"),
        (2, "material: concrete}", "material: concret}", "did you mean 'concrete'"),
        (6, "methods: [wknn]", "methods: [wkkn]", "did you mean 'wknn'"),
        (8, "name: fcm-rdfl, subareas", "name: fcm-rdlf, subareas", "did you mean 'fcm-rdfl'"),
        (8, "[kept-aps, searched", "[kept-ap, searched", "did you mean 'kept-aps'"),
    ],
)
def test_so_does_one_in_its_own_scenario_or_in_a_step(tmp_path, number, right, wrong, message):
    check_blame(tmp_path, BUNDLED_LESSONS[number - 1].read_text("utf-8"), right, wrong, message)


def test_a_lesson_with_a_mistake_costs_the_index_only_its_own_card(tmp_path):
    (tmp_path / "typo.yaml").write_text(OWN.replace("intro: ", "intro: $yaer "))
    files = choose_lessons([tmp_path / "typo.yaml", tmp_path / "deleted.yaml"], only=[1, 11, 12])
    index = pages.index_page(files, None, dict.fromkeys(files, ""), live=True)
    assert "A signal spreads out" in index and "typo.yaml:3: intro" in index
    assert index.count('class="mistake"') == 2


def check_blame(tmp_path, text, right, wrong, message):
    line = text[: text.index(right)].count("\n") + 1
    with pytest.raises(ww.InputError, match=rf"(?m)^\S*own\.yaml:{line}: .*{message}"):
        lesson = written(tmp_path, text.replace(right, wrong, 1))
        lesson_page(lesson, 10, {}, live=True)
        frame_html(lesson, lesson.positions[0])
