import pickle
from dataclasses import replace

import numpy as np
import pytest

import wallwave as ww
from tests.support import bundled
from wallwave.claims.exhibits import EXHIBITS
from wallwave.claims.papers import CLAIMS, CONDITIONS
from wallwave.claims.rules import ABOUT_EQUAL, LOWER, Arm, Check, percent_change, verdict
from wallwave.claims.trials import method_of
from wallwave.scoring.intervals import Interval

pytestmark = pytest.mark.filterwarnings("ignore::localization.base.CollapseWarning")


@pytest.fixture(scope="module")
def split():
    sim = bundled("office", {"survey.scans": 3, "survey.spacing_m": 3, "test.points": 60})
    return sim.survey(), sim.test()


def replica(name, trial=0):
    return ww.Simulation(ww.load_scenario(name), trial)


def on_survey(names, survey, test):
    table = ww.claims(names, {"mine": (survey, test)}, trials=2, workers=1).table
    return table[(table.site == "mine") & (table.condition == "as published")]


def test_site_a_has_the_papers_facts():
    sims = [replica("site-a", trial) for trial in range(5)]
    heard = np.concatenate([~np.isnan(sim.test().rss) for sim in sims])
    assert sims[0].building.floors[0].area.area == pytest.approx(860, abs=1)
    assert heard.shape == (5 * 68, 65)
    assert heard.sum(axis=1).mean() == pytest.approx(7, abs=0.5)
    assert np.isin(heard.sum(axis=1), range(3, 14)).mean() > 0.97
    own_aps_at_rps = (~np.isnan(sims[0].survey().rss[:, :5])).reshape(-1, 30, 5).any(axis=1)
    assert (own_aps_at_rps.sum(axis=1) >= 3).mean() > 0.95


def test_site_b_has_the_papers_facts():
    sim = replica("site-b")
    places_m, scans = np.unique(sim.survey().positions, axis=0, return_counts=True)
    assert scans.tolist() == [30] * 115
    assert np.ptp(places_m, axis=0).tolist() == [80 - 2, 40 - 2]
    assert len(sim.test()) == 100


def errors_m(site, method, **params):
    for trial in range(8):
        sim = replica(site, trial)
        survey, test = sim.survey(), sim.test()
        fixes = ww.localizer(method, **params).fit(survey.rss, survey.positions).predict(test.rss)
        yield np.linalg.norm(fixes - test.positions, axis=1)


def test_each_replica_is_as_hard_as_its_papers_site():
    knn_m = np.array([*errors_m("site-a", "knn", average_scans=True, not_heard_dbm=-100)])
    assert knn_m.mean() == pytest.approx(3.78, rel=0.15)
    plain = {"features": "rss", "clusters": False, "ap_ranking": "maxmean", "n_aps": 16}
    max_mean_m = np.array([*errors_m("site-b", "kpca-apc-ml-paper", **plain)])
    assert (max_mean_m <= 3).mean() == pytest.approx(0.70, rel=0.15)


def test_the_interval_of_a_change_covers_the_truth_95_times_in_100():
    rng, covered = np.random.default_rng(0), []
    for _ in range(2000):
        luck = rng.lognormal(0, 0.3, 40)
        found = percent_change(*(luck * rng.normal([[1.5], [1]], 0.1, (2, 40))))
        covered.append(found.low < 50 < found.high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


def test_a_change_leaves_out_both_sides_of_a_failed_trial():
    assert percent_change(np.array([1, 2, np.nan]), np.array([2, 4, 99])) == (-50, -50, -50)


@pytest.mark.parametrize(
    ("accepted", "low", "high", "outcome"),
    [
        (LOWER, -5, -1, "holds"),
        (LOWER, -5, 1, "unclear"),
        (LOWER, 0, 0, "unclear"),
        (LOWER, np.nan, np.nan, "unclear"),
        (LOWER, 1, 5, "contradicted"),
        (ABOUT_EQUAL, -5, 5, "holds"),
        (ABOUT_EQUAL, -30, 30, "unclear"),
        (ABOUT_EQUAL, -30, -20, "contradicted"),
    ],
)
def test_only_a_whole_interval_decides(accepted, low, high, outcome):
    check = Check(Arm("knn", "knn"), None, accepted, "")
    assert check.outcome(Interval((low + high) / 2, low, high)) == outcome


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ("YY YY Y? YY", "holds"),
        ("YY YY YN Y?", "holds when run as published, or when scans are noisy"),
        ("YY YY YY N?", "holds when the constants are the paper's"),
        ("YN YN YY ??", "holds when phones differ"),
        ("YN ?? Y? ??", "contradicted"),
        ("Y? ?? YN ??", "no difference found"),
    ],
)
def test_the_four_verdicts_are_told_apart(marks, expected):
    outcome = {"Y": "holds", "N": "contradicted", "?": "unclear"}
    by_condition = [[outcome[mark] for mark in group] for group in marks.split()]
    assert verdict(dict(zip(CONDITIONS, by_condition, strict=True)), trials=100) == expected


def test_too_few_trials_contradict_nothing():
    verdicts = ww.claims("A2", trials=2, workers=1).verdicts
    assert verdicts == {"A2": "no difference found in only 2 trials"}


def test_every_results_figure_and_table_of_the_papers_is_an_exhibit():
    # Those left out are diagrams, photographs, plans and pseudo-code.
    a = [f"A Fig. {n}" for n in (2, 4, *range(6, 24))] + [f"A Table {n}" for n in range(3, 7)]
    b = [f"B Fig. {n}" for n in range(4, 13)] + ["B Table 1"]
    assert {exhibit.name for exhibit in EXHIBITS} >= {*a, *b}


def test_the_report_redraws_each_kind_of_exhibit_beside_the_papers_numbers(tmp_path):
    result = ww.claims(["A1", "A2", "A3", "A4", "B4"], trials=2, workers=1)
    one_of_each = list({exhibit.kind: exhibit for exhibit in result.exhibits}.values())
    assert {exhibit.kind for exhibit in one_of_each} == {exhibit.kind for exhibit in EXHIBITS}
    folder = replace(result, exhibits=one_of_each).save(tmp_path / "report")
    assert all((folder / exhibit.file).stat().st_size for exhibit in one_of_each)
    table, found = (folder / "tables/b-table-1.tex").read_text("utf-8"), result.table
    assert f"0.2 & 2.36 & {found[found.against == '0.2'].against_mean.iloc[0]:.2f}" in table


@pytest.mark.parametrize("printed", [True, False])
def test_the_arms_of_every_check_differ(printed):
    for check in (check for claim in CLAIMS for check in claim.checks):
        settings = {(method_of(arm, printed), str(arm.overrides)) for arm in check.arms}
        assert len(settings) == len(check.arms), check


def test_the_replica_figures_are_those_of_a_plain_sweep():
    table = ww.claims("b4", trials=2, workers=1).table
    found = table[(table.condition == "6 dB noise") & (table.against == "0.2")].iloc[0]
    vary = {"receiver.noise_db": [6], "kpca-apc-ml-paper.sigma": [0.6, 0.2]}
    swept = ww.sweep("site-b", vary, ["kpca-apc-ml-paper"], trials=2, workers=1, optimum=False)
    arm_m, against_m = swept.summary.mean_m
    assert [found.arm_mean, found.against_mean] == pytest.approx([arm_m, against_m])
    assert found.estimate == pytest.approx(100 * (arm_m / against_m - 1))


def test_the_survey_figures_are_those_of_the_printed_pipelines(split):
    survey, test = split
    found = on_survey(["A2", "B2"], survey, test).set_index("claim").arm_mean
    subareas = ww.localizer("fcm-rdfl-paper").fit(survey.rss, survey.positions)
    assert found["A2"] == subareas.diagnostics(test.rss, test.positions)["subarea_hit_rate"]
    assert found["B2"] == ww.evaluate(survey, test, "kpca-apc-ml-paper").summary.within_3m.item()


def test_repeating_each_test_scan_does_not_narrow_an_interval(split):
    survey, test = split
    once = on_survey("A3", survey, test)
    often = on_survey("A3", survey, test.take(np.repeat(np.arange(len(test)), 10)))
    assert once.low.item() < once.high.item()
    assert often[["low", "high"]].to_numpy() == pytest.approx(once[["low", "high"]].to_numpy())


def test_checks_that_a_survey_cannot_answer_are_left_out(split):
    assert on_survey(["A2", "A3", "B1"], split[0], None).metric.tolist() == ["mean_m"]


def test_a_pickled_result_keeps_its_verdicts_and_surveys(split):
    result = ww.claims("B2", {"mine": split}, trials=2, workers=1)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.verdicts == result.verdicts
    assert len(copy.on_surveys(copy.claims[0].checks[0], CONDITIONS[0])) == 1


def test_an_unknown_claim_is_refused():
    with pytest.raises(ww.InputError, match="no claim 'C1'; choose from A1, A2"):
        ww.claims(["A1", "C1"])
