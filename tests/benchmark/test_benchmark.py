import json

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import wallwave as ww
from benchmarks._real_sets import REAL_SETS, files
from wallwave.scoring.intervals import MeanErrors, holm, resampling_groups

SMALL = {"survey.scans": 3, "test.points": 40, "test.scans": 2}


def split(seed=0, **overrides):
    sim = ww.Simulation(ww.load_scenario("two-rooms", SMALL | {"seed": seed} | overrides))
    return sim.survey(), sim.test()


class Picky:
    """The best method, where it does not fail."""

    def fit(self, rss, positions):
        if len(rss) % 7 == 0:
            raise ValueError("not this survey")
        self.model = ww.localizer("wknn").fit(rss, positions)

    def predict(self, rss):
        return self.model.predict(rss)


@pytest.fixture(scope="module")
def sites():
    survey, test = split(2)
    return {"a": split(0), "b": split(1), "c": (survey.take(slice(49)), test)}


@pytest.fixture(scope="module")
def result(sites):
    assert [len(survey) % 7 == 0 for survey, _ in sites.values()] == [False, False, True]
    return ww.benchmark(sites, ["wknn", "knn(k=40)", Picky()], workers=1)


def test_each_site_has_the_figures_of_evaluate(sites, result):
    for name, (survey, test) in sites.items():
        expected = ww.evaluate(survey, test, "wknn").metrics["wknn"]
        found = result.to_dict()["sites"][name]["methods"]["wknn"]
        for key in expected.keys() - {"fit_s", "predict_s"}:
            assert found[key] == pytest.approx(expected[key])


def test_the_reference_is_the_published_recipe():
    survey, test = split(**{"receiver.sensitivity_dbm": -52})
    assert survey.blind.any() and test.blind.any()
    not_heard_dbm = np.nanmin(np.vstack([survey.rss, test.rss])) - 1
    filled = (np.nan_to_num(scans.rss, nan=not_heard_dbm) for scans in (test, survey))
    fixes_m = survey.positions[cdist(*filled, "cityblock").argmin(axis=1)]
    found = ww.benchmark((survey, test), "wknn", workers=1).to_dict()["sites"]["scans"]
    expected_m = np.linalg.norm(fixes_m - test.positions, axis=1).mean()
    assert found["reference"]["mean_m"] == pytest.approx(expected_m)


@pytest.mark.parametrize("name", ["LIB1", "DSI1", "UJIB1"])
def test_the_reference_gives_the_known_errors(shared, name):
    summary = ww.benchmark({name: files(name)}, "knn", workers=1).summary
    assert summary["mean_m"][0] == pytest.approx(REAL_SETS[name], abs=5e-4)


def test_the_geometric_mean_and_the_ranks(result):
    means_m = result.summary.pivot(index="site", columns="method", values="mean_m")
    ranking = result.ranking.set_index("method")
    ranks = stats.rankdata(means_m, axis=1, nan_policy="omit")
    for column, method in enumerate(means_m):
        ratios = (means_m[method] / means_m["1-NN"]).dropna()
        assert ranking["against_1nn"][method] == pytest.approx(stats.gmean(ratios))
        assert ranking["mean_rank"][method] == pytest.approx(np.nanmean(ranks[:, column]))


def test_a_method_fails_only_where_it_fails_and_cannot_win(result):
    rows = result.summary.query("method == 'Picky'")
    assert rows["rank"].isna().tolist() == rows["mean_m"].isna().tolist() == [False, False, True]
    assert "not this survey" in result.to_dict()["sites"]["c"]["methods"]["Picky"]["error"]
    assert "Picky" not in result.winner.leaders
    assert not len(result.differences.query("site == 'c' and other == 'Picky'"))


def test_copies_do_not_differ_and_all_tests_are_corrected_together(result):
    tests = result.differences.set_index(["site", "method", "other"])
    assert tests["p_corrected"]["a", "wknn", "Picky"] == 1
    count = len(tests) + len(result.comparisons)
    smallest = min(tests["p_value"].min(), result.comparisons["p_value"].min())
    corrected = min(tests["p_corrected"].min(), result.comparisons["p_corrected"].min())
    assert corrected == pytest.approx(count * smallest)


def test_the_winner_has_its_margin_over_the_runner_up(sites):
    centre = ww.localizer("knn", k=len(sites["a"][0]))
    result = ww.benchmark([sites["a"], sites["b"]], {"centre": centre, "wknn": "wknn"}, workers=1)
    ratio = result.ranking.set_index("method")["against_1nn"]["wknn"]
    assert (result.winner.leaders[0], result.winner.runner_up) == ("wknn", "1-NN")
    assert "centre" not in result.winner.leaders
    assert result.winner.margin.mean == pytest.approx(100 * (1 - ratio))


def test_holm_on_a_worked_example():
    corrected = holm([0.01, 0.04, np.nan, 0.03, 0.005])
    np.testing.assert_allclose(corrected, [0.03, 0.06, np.nan, 0.06, 0.02])


def test_repeated_scans_do_not_narrow_an_interval(sites, result):
    survey, test = sites["a"]
    repeated = ww.benchmark((survey, test.take(np.arange(len(test)).repeat(9))), "wknn", workers=1)
    assert repeated.summary["high_m"][1] == pytest.approx(result.summary["high_m"][1])


def test_the_interval_of_even_groups_is_at_least_students():
    errors_m = np.random.default_rng(0).normal(5, 1, 150)
    found = MeanErrors.of_scans(errors_m, np.arange(150)).interval
    low_m, high_m = stats.ttest_1samp(errors_m, 0).confidence_interval()
    assert 1 - 1e-9 < (found.high - found.low) / (high_m - low_m) < 1.1


def test_walks_are_resampled_whole():
    test = ww.Simulation(ww.load_scenario("two-rooms", {"test.walks": 4})).test()
    assert len(set(zip(test.walk, resampling_groups(test), strict=True))) == 4


def test_files_are_named_by_stem_and_a_rerun_resumes(sites, tmp_path):
    given = []
    for folder in ("east", "west, old"):
        paths = [tmp_path / folder / name for name in ("survey.v2.csv.gz", "test.csv")]
        for scans, path in zip(sites["a"], paths, strict=True):
            ww.write_scans(scans, path)
        given.append(",".join(map(str, paths)))
    given += [paths[1], f"A & B={given[0]}", "two-rooms"]
    settings = {
        "trials": 2,
        "workers": 1,
        "out": tmp_path / "out",
        "overrides": {"survey.scans": 2},
    }
    first = ww.benchmark(given, "wknn", **settings)
    names = ["east/survey.v2", "west, old/survey.v2", "test", "A & B", "two-rooms"]
    assert list(json.loads((tmp_path / "out/summary.json").read_text())["sites"]) == names
    assert r"A \& B" in (tmp_path / "out/table.tex").read_text()
    with pytest.warns(UserWarning, match="found and reused"):
        again = ww.benchmark(given, "wknn", **settings)
    assert again.summary["high_m"].tolist() == first.summary["high_m"].tolist()
    ww.write_scans(sites["b"][1], paths[1], force=True)
    with pytest.raises(ww.InputError, match="exists"):
        ww.benchmark(given, "wknn", **settings)


def test_every_unreadable_site_is_reported_before_any_work(tmp_path):
    def no_work(done, total):
        raise AssertionError

    with pytest.raises(ww.InputError, match=r"(?s)site gone: .*site offic: .*office"):
        ww.benchmark(["two-rooms", "gone.csv", "offic"], out=tmp_path / "out", progress=no_work)
    assert not (tmp_path / "out").exists()
