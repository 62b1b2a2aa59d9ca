"""Many sites as one data set."""

import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from scipy import stats

import wallwave as ww
from wallwave.corpus.recipe import Recipe

WIDTH, FLOORS, COUNT = (
    "building.generate.width_m",
    "building.generate.floors",
    "access_points.count",
)
SMALL = ww.parse_scenario(
    """
    building: {generate: {kind: office, depth_m: 12}}
    access_points: {count: 3, layout: random}
    neighbours: null
    survey: {spacing_m: 3, scans: 2}
    test: {points: 20}
    """
)
DRAW = {WIDTH: "1..14", FLOORS: [1, 2], COUNT: "2..9"}


def write(folder, sites=5, draw=DRAW, **options):
    return ww.simulate_corpus(SMALL, folder, sites=sites, draw=draw, **{"workers": 1} | options)


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write(tmp_path_factory.mktemp("corpus"))


def test_the_data_set_holds_every_reading_that_each_site_s_scenario_gives(corpus):
    frame, sites = pd.read_parquet(corpus.scans), pd.read_csv(corpus.folder / "sites.csv")
    assert ds.dataset(corpus.scans).to_table().shape == frame.shape
    assert sites[COUNT][0] < sites[COUNT].max() and set(sites[FLOORS]) == {1, 2}
    with pytest.raises(pa.ArrowInvalid, match="open-the-folder-scans"):
        pd.read_parquet(corpus.folder)
    assert sites.redraws.any() and "drawn again" in corpus.notes[0]
    for row in sites.to_dict("records"):
        sim = ww.Simulation(ww.load_scenario(corpus.folder / row["scenario"]))
        assert sim.building.floors[0].area.bounds[2] == pytest.approx(row[WIDTH], abs=0.01)
        read = ww.read_split(corpus.site(row["site"]).survey.parent)
        for phase, again in zip(("survey", "test"), read, strict=True):
            scans, rows = getattr(sim, phase)(), frame[frame.site == row["site"]]
            own = [f"rss_dbm[{name}]" for name in scans.ap_names]
            np.testing.assert_array_equal(rows[rows.phase == phase][own], scans.rss)
            assert rows.filter(like="rss_dbm").drop(columns=own).isna().all(axis=None)
            np.testing.assert_array_equal(again.rss, scans.rss)
            np.testing.assert_array_equal(again.positions, scans.positions)


def test_workers_extending_and_resuming_give_the_same_files(corpus, tmp_path):
    write(tmp_path, sites=1)

    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, progress=interrupt)
    with pytest.raises(pa.ArrowInvalid, match="UNFINISHED"):
        pd.read_parquet(tmp_path / "scans")
    (draft := tmp_path / "scans/site-00003/.wallwave-a/.wallwave-b").mkdir(parents=True)
    (draft / "plain.parquet").write_text("left by a killed worker")
    assert "3 finished site(s)" in write(tmp_path, workers=2).notes[0]
    assert contents(tmp_path) == contents(corpus.folder)


def test_another_corpus_is_replaced_only_by_force_and_then_wholly(corpus, tmp_path):
    shutil.copytree(corpus.folder, out := tmp_path / "out")
    own = out / "scenarios/site-00001.yaml"
    for attempt, words in (
        (lambda: write(out, sites=2), "more sites"),
        (lambda: write(out, draw={COUNT: "2..4"}), "exists"),
        (lambda: write(out, draw={WIDTH: "1..2"}, force=True), "none of 100.*width_m at least"),
        (lambda: ww.simulate_corpus(own, out, sites=1, force=True), "is an input"),
    ):
        with pytest.raises(ww.InputError, match=words):
            attempt()
        assert contents(out) == contents(corpus.folder)
    frame = pd.read_parquet(write(out, sites=2, draw={}, force=True).scans)
    assert (
        set(frame.site) == {0, 1} and json.loads((out / "summary.json").read_text())["sites"] == 2
    )
    first, second = (ww.Simulation(ww.load_scenario(path)) for path in out.glob("scenarios/*"))
    assert first.building.walls != second.building.walls


def test_draws_are_uniform_independent_and_whole_only_where_the_key_is():
    draw = {"changes.ageing": "0..1", COUNT: "2..5", "building.generate.kind": "office,school"}
    recipe = Recipe.of(SMALL, draw, None)
    drawn = pd.DataFrame(recipe.draw(site, 0) for site in range(1000))
    assert stats.kstest(drawn["changes.ageing"], "uniform").pvalue > 0.01
    table = pd.crosstab(drawn[COUNT], drawn["building.generate.kind"])
    assert list(table.index) == [2, 3, 4, 5] and stats.chisquare(table, axis=None).pvalue > 0.01
    assert drawn.seed.is_unique


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        ({"building.generate.kind": "office,ofice"}, "ofice"),
        ({"receiver.noise": "1..3"}, "noise_db"),
        ({"receiver.noise_db": "-3..3"}, "at least 0"),
        ({COUNT: "2.5..4"}, "whole number"),
        ({WIDTH: (20, 60)}, "two ways"),
        ({"seed": "1..5"}, "seed of its own"),
    ],
)
def test_a_mistake_is_refused_and_not_hidden_by_drawing_again(draw, words, tmp_path):
    with pytest.raises(ww.InputError, match=words):
        write(tmp_path / "out", draw=draw)
    assert not (tmp_path / "out").exists()


def test_a_drawn_floor_plan_is_kept_unless_a_key_of_the_generator_is_drawn():
    office = ww.load_scenario("office")
    assert Recipe.of(office, {}, None).has_one_plan
    generated = Recipe.of(office, {WIDTH: "20..30"}, None).scenario
    assert generated.building.generate and generated.access_points.count == 10


def test_the_interpolated_map_is_nearer_the_truth_than_the_nearest_survey_point():
    ideal = {"conditions": "ideal", FLOORS: 2, WIDTH: 20, COUNT: 6, "survey.scans": 5}
    sim = ww.Simulation(SMALL.with_overrides(ideal))
    survey = sim.survey()
    dense = ww.interpolated_map(survey)
    assert len(dense) > len(survey) and set(dense.floor) == {0, 1}
    assert sim.building.floors[0].contains(dense.positions[:, :2]).mean() > 0.85
    true_dbm = sim.mean_rss(dense.positions[:, :2], dense.floor)
    nearest = np.linalg.norm(dense.positions[:, None] - survey.positions, axis=2).argmin(axis=1)
    errors_db = [np.nanmean(np.abs(rss - true_dbm)) for rss in (dense.rss, survey.rss[nearest])]
    assert errors_db[0] < 0.85 * errors_db[1]
    noisy = ww.interpolated_map(survey, scans=2)
    assert len(noisy) == 2 * len(dense)
    assert np.nanstd(noisy.rss - noisy.mean_rss) > sim.scenario.receiver.noise_db
    assert np.isnan(noisy.rss).mean() == pytest.approx(np.isnan(survey.rss).mean(), abs=0.05)
