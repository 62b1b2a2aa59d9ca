import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestRegressor

import wallwave as ww
from tests.support import released
from wallwave.scoring.intervals import MeanErrors, Winner, doubling_level, interval
from wallwave.sweeps.levels import parse_levels

QUICK = {"trials": 2, "workers": 1, "optimum": False}
NOISE = {"receiver.noise_db": [1, 4]}


class Counting:
    """Guesses the centre, and fails where it is told to."""

    fits = 0

    def __init__(self, fail_above_dbm=0):
        self.fail_above_dbm = fail_above_dbm

    def fit(self, rss, positions):
        Counting.fits += 1
        self.centre_m = positions.mean(axis=0)

    def predict(self, rss):
        failed = np.nanmean(rss) > self.fail_above_dbm
        return np.tile(self.centre_m * (np.nan if failed else 1), (len(rss), 1))


@pytest.mark.parametrize(
    ("given", "levels"),
    [
        ("0,2,4.5", (0, 2, 4.5)),
        ("1..3", (1, 2, 3)),
        ("0..0.3 step 0.1", (0, 0.1, 0.2, 0.3)),
        ("0:8:4", (0, 4, 8)),
        ("0..-6 step 3", (0, -3, -6)),
        ("cost231, true", ("cost231", True)),
        ("[1, 2], [3, 4]", ((1, 2), (3, 4))),
        (np.arange(2), (0, 1)),
    ],
)
def test_levels(given, levels):
    assert parse_levels("key", given) == levels


def test_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=12)
    assert interval([*values, np.nan])[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def verdict(by_trial_m):
    return Winner.among({m: MeanErrors(e[:, None]) for m, e in by_trial_m.items()}).verdict


def test_pairing_finds_a_small_steady_lead_and_no_false_one():
    luck_m = np.random.default_rng(0).normal(5, 1, 20)
    wobble_m = 0.01 * (-1) ** np.arange(20)
    assert verdict({"a": luck_m + 0.05 + wobble_m, "b": luck_m}) == "b"
    assert verdict({"a": luck_m + 0.001 + wobble_m, "b": luck_m}) == "no clear winner: b, a"
    assert verdict({"a": luck_m, "b": np.r_[np.nan, luck_m[1:] - 1]}) == "a"


def test_the_level_at_which_error_doubles():
    assert doubling_level([0, 2, 4], [1, 1.5, 2.5]) == 3
    assert doubling_level([0, 2, 4], [1, 1.5, 1.9]) is None
    assert doubling_level([0, 10, 50], [1, 5.8, 9], step=10) == 10  # Not 2.1 % of ten APs.
    assert doubling_level([0, 10, 50], [1, 1.4, 2.4], step=10) == 40
    assert doubling_level([0, 33.3, 66.7], [1, 1.5, 2], step=100 / 3) == pytest.approx(200 / 3)


def test_shares_of_aps_are_those_that_occur():
    vary = {"changes.remove_aps.share": "0..0.5 step 0.1", "wknn.k": [1]}
    result = ww.sweep(released("two-rooms"), vary, ["wknn"], **QUICK)
    assert result.levels == ((0, 1), (0.25, 1), (0.5, 1))  # Of its four APs.
    assert "only whole APs" in result.remarks[0]


@pytest.mark.parametrize(
    "vary",
    [
        {"receiver.noise_db": [1, 4], "changes.remove_aps.share": [0, 0.3]},
        {"propagation.wall_loss_scale": [0, 2], "wknn.k": [1, 5]},
        {"receiver.height_m": [1, 2], "building.generate.width_m": [30, 40]},
        {"survey.spacing_m": [3, 4], "test.points": [20, 30]},
    ],
)
def test_a_sweep_equals_a_plain_loop(vary):
    table = ww.sweep("office-later", vary, ["wknn"], **QUICK).table
    assert len(table) == 8
    for row in table.to_dict("records"):
        overrides = {key: row[key] for key in vary if key != "wknn.k"}
        sim = ww.Simulation(ww.load_scenario("office-later", overrides), row["trial"])
        survey, test = sim.survey(), sim.test()
        model = ww.localizer("wknn", **({"k": row["wknn.k"]} if "wknn.k" in row else {}))
        score = model.fit(survey.rss, survey.positions).score(test.rss, test.positions)
        assert row["mean_m"] == pytest.approx(-score, rel=1e-9)


def test_a_change_after_the_survey_fits_once_per_trial_and_failures_are_reported():
    Counting.fits = 0
    vary = {"changes.device.offset_db": [-30, -20, 30]}
    result = ww.sweep(released("two-rooms"), vary, [Counting(-40), "wknn"], **QUICK)
    assert Counting.fits == 2
    assert result.summary["failed"].tolist() == [0, 0, 0, 0, 2, 0]
    assert result.verdicts[2] == "wknn"
    assert "Counting failed in 2 of 6 runs" in result.remarks[0]


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ({"receiver.nosie_db": [1]}, "did you mean 'noise_db'"),
        ({"reciever.noise_db": [1]}, "did you mean 'receiver'"),
        ({"receiver.noise_db": [1, -1]}, "at receiver.noise_db=-1: .* at least 0"),
        ({"survey.spacing_m": [2, 500]}, "the survey is empty"),
        ({"wknn.kk": [1]}, "no parameter 'kk'"),
        ({"wknn.k": [3, 0]}, "wknn: .*k"),
        ({"bayes.k": [1]}, "not among the methods"),
        ({"seed": "0..1e9"}, "whole number"),
        ({"seed": "0..999999"}, "limit"),
        ({"seed": [1, 1]}, "twice"),
        ({}, "one or two keys"),
    ],
)
def test_mistakes_are_refused_before_any_trial(vary, words, tmp_path):
    with pytest.raises(ww.InputError, match=words):
        ww.sweep("two-rooms", vary, ["wknn"], out=tmp_path / "out", **QUICK)
    assert not (tmp_path / "out").exists()


def test_the_scenarios_own_sweep_block():
    block = {"vary": {"receiver.noise_db": "0..2", "wknn.k": ["1", "2"]}, "trials": 3}
    result = ww.sweep(ww.load_scenario("two-rooms", {"sweep": block, "methods": "wknn"}), workers=1)
    assert (result.trials, len(result.levels), result.methods) == (3, 6, ["wknn", "optimum"])


@pytest.mark.filterwarnings("ignore:.*found and reused")
def test_an_interrupted_sweep_resumes_and_a_changed_one_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def start(method, stop_at=0, scenario="two-rooms", out=True, **more):
        seen = []

        def progress(done, total):
            seen.append(done)
            if stop_at and done == stop_at:
                raise KeyboardInterrupt(seen[0])

        settings = QUICK | {"trials": 4, "out": out, "progress": progress} | more
        try:
            return ww.sweep(scenario, NOISE, [method], **settings), seen[0]
        except KeyboardInterrupt:
            return None, seen[0]

    start("wknn", stop_at=2)
    assert start("wknn(k=2)", stop_at=1)[1] == 0
    assert start("wknn", stop_at=1, scenario=ww.load_scenario("two-rooms", {"seed": 1}))[1] == 0
    resumed, found = start("wknn")
    assert found == 2 and resumed.folder.name == "two-rooms-sweep-1"
    whole = ww.sweep("two-rooms", NOISE, ["wknn"], **QUICK | {"trials": 4})
    np.testing.assert_array_equal(resumed.values("wknn"), whole.values("wknn"))
    np.testing.assert_array_equal(
        pd.read_parquet(resumed.folder / "trials.parquet")["mean_m"], whole.table["mean_m"]
    )

    with pytest.raises(ww.InputError, match="force=True"):
        start("knn", out=resumed.folder)
    report = (resumed.folder / "report.html").read_bytes()
    assert start("knn", stop_at=1, out=resumed.folder, force=True)[1] == 0
    assert (resumed.folder / "report.html").read_bytes() == report


def test_stress_ranks_the_methods_and_finds_where_error_doubles(tmp_path):
    scenario = released("two-rooms", {"test.points": 100})
    result = ww.stress(
        scenario, ["wknn", Counting()], out=tmp_path / "out", **QUICK | {"trials": 4}
    )
    ranking = result.ranking.set_index("method")
    assert list(ranking.index) == ["wknn", "Counting"] and result.verdict == "wknn"
    assert 0 < ranking.loc["wknn", "device offset"] < 15
    assert np.isnan(ranking.loc["Counting", "device offset"])
    assert result.sweeps["dead APs"].levels == ((0,), (25,), (50,))  # Of its four APs.
    assert set(ranking[["dead APs", "moved APs"]].stack().dropna()) <= {25, 50, 75}
    assert [len(names) for names in result.groups.values()] == [5, 2, 3]
    page = (result.folder / "report.html").read_text("utf-8")
    assert "not reached" in page and "the survey learns them" in page


def test_a_key_that_does_nothing_is_pointed_out():
    result = ww.sweep("two-rooms", {"receiver.rician_k_db": [0, 10]}, ["wknn"], **QUICK)
    assert "0 and 10 give the very same errors" in result.remarks[0]


def test_a_parameter_reaches_a_plain_constructor():
    class Shifted(Counting):
        def __init__(self, by_m=0):
            self.shift_m = np.array([by_m, 0])

        def predict(self, rss):
            return np.tile(self.centre_m + self.shift_m, (len(rss), 1))

    result = ww.sweep("two-rooms", {"Shifted.by_m": [0, 1000]}, [Shifted()], **QUICK)
    assert result.summary["mean_m"][1] == pytest.approx(1000, abs=2)


def test_a_sweeps_recorded_scenario_runs_it_again():
    first = ww.sweep("two-rooms", NOISE | {"knn.k": [1, 2]}, ["knn(metric=manhattan)"], **QUICK)
    again = ww.sweep(ww.parse_scenario(first.scenario.to_yaml()), workers=1, optimum=False)
    assert again.summary["mean_m"].tolist() == first.summary["mean_m"].tolist()


def test_force_starts_anew_and_a_resume_says_so(tmp_path):
    def fits(**more):
        Counting.fits = 0
        ww.sweep("two-rooms", NOISE, [Counting()], out=tmp_path / "out", **QUICK | more)
        return Counting.fits

    assert fits() == 4
    with pytest.warns(UserWarning, match="2 finished trial"):
        assert fits(trials=3) == 2
    assert fits(trials=3, force=True) == 6


@pytest.mark.filterwarnings("ignore:.*found and reused")
def test_a_rerun_never_costs_an_edit(tmp_path):
    def sweep(**more):
        ww.sweep("two-rooms", {"seed": [1]}, ["knn"], out=tmp_path, **QUICK | more)

    sweep()
    table = tmp_path / "table.tex"
    table.write_text("edited")
    sweep()
    with pytest.raises(ww.InputError, match=r"table\.tex has your edits"):
        sweep(trials=3)
    assert table.read_text() == "edited" and len(pd.read_csv(tmp_path / "trials.csv")) == 2
    table.rename(tmp_path / "mine.tex")
    sweep(trials=3)
    assert "tabular" in table.read_text() and (tmp_path / "mine.tex").read_text() == "edited"


def test_a_varied_parameter_leaves_the_label():
    assert ww.sweep("two-rooms", {"wknn.k": [1, 2]}, ["wknn(k=3)"], **QUICK).methods == ["wknn"]
    with pytest.raises(ww.InputError, match="differ only in a parameter that is varied"):
        ww.sweep("two-rooms", {"wknn.k": [1, 2]}, ["wknn(k=3)", "wknn(k=7)"], **QUICK)


def test_a_method_that_refers_to_itself_does_not_outlive_its_trial():
    class Knotted(Counting):
        def fit(self, rss, positions):
            super().fit(rss, positions)
            self.again = self.predict
            Counting.alive.add(self)

    def progress(done, total):
        assert not Counting.alive

    Counting.alive = weakref.WeakSet()
    gc.disable()
    try:
        ww.sweep("two-rooms", NOISE, [Knotted()], progress=progress, **QUICK)
    finally:
        gc.enable()


def test_a_lone_ensemble_is_a_method():
    result = ww.sweep("two-rooms", NOISE, RandomForestRegressor(2, random_state=0), **QUICK)
    assert (result.values("RandomForestRegressor") < 4).all()


def test_a_sweep_block_loads_a_users_file_once(tmp_path, capsys):
    source = 'from sklearn.dummy import DummyRegressor as Mine\nprint("loading")'
    (tmp_path / "own.py").write_text(source)
    scenario = ww.load_scenario("two-rooms", {"sweep.vary": NOISE})
    assert ww.sweep(scenario, methods=f"{tmp_path / 'own.py'}:Mine", **QUICK).methods == ["Mine"]
    assert capsys.readouterr().out == "loading\n"
