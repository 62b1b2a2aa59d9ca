"""What a release stored must open whole in every later one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import wallwave as ww
from wallwave.lab.lesson import load_lesson
from wallwave.lab.pages import lesson_page

FROZEN = Path(__file__).parent / "frozen"
TIMES = ["fit_s", "predict_s"]


def assert_holds(table, stored):
    """Every stored column but the times is there, with its values.

    The optimum's figures are held to a millimetre, since it leaves out negligible cells.
    """
    stored = stored.drop(columns=TIMES, errors="ignore").dropna(axis=1, how="all").fillna(np.nan)
    pd.testing.assert_frame_equal(table[stored.columns], stored, check_dtype=False, atol=1e-3)
    exact = stored[stored["method"] != "optimum"].drop(columns="above_optimum_m", errors="ignore")
    again = table.loc[exact.index, exact.columns]
    pd.testing.assert_frame_equal(again, exact, check_dtype=False, atol=1e-6)


def test_a_results_scenario_gives_its_numbers_again(tmp_path):
    folder = ww.run(FROZEN / "result/scenario.yaml").save(tmp_path / "again")
    for name in ("summary.csv", "fixes.csv"):
        assert_holds(pd.read_csv(folder / name), pd.read_csv(FROZEN / "result" / name))
    stored, again = (
        json.loads((f / "summary.json").read_text()) for f in (FROZEN / "result", folder)
    )
    assert stored.keys() <= again.keys()


def test_a_sweeps_scenario_gives_its_trials_again():
    result = ww.sweep(FROZEN / "sweep/scenario.yaml", workers=1)
    assert_holds(result.table, pd.read_parquet(FROZEN / "sweep/trials.parquet"))


@pytest.mark.parametrize("name", ["result", "sweep"])
def test_a_stored_folder_is_known_as_ours_and_replaced_only_on_demand(name, tmp_path):
    folder = shutil.copytree(FROZEN / name, tmp_path / name)
    (folder / "notes.txt").write_text("mine")
    settings = {"vary": {"wknn.k": [1]}, "trials": 2, "workers": 1, "out": folder}
    with pytest.raises(ww.InputError, match="force"):
        ww.sweep(FROZEN / "result/scenario.yaml", **settings)
    assert (folder / "summary.csv").read_bytes() == (FROZEN / name / "summary.csv").read_bytes()
    ww.sweep(FROZEN / "result/scenario.yaml", force=True, **settings)
    assert "wknn.k" in pd.read_csv(folder / "summary.csv")
    assert (folder / "notes.txt").exists() and not (folder / "fixes.csv").exists()


def test_a_calibrated_scenario_gives_the_signal_that_it_did():
    sim = ww.Simulation(ww.load_scenario(FROZEN / "calibrated.yaml"))
    expected_dbm = [[-23.1788, -40.4439, -39.6912], [-43.1796, -28.8086, -34.5043]]
    assert_allclose(sim.mean_rss([(2, 2), (9.5, 4)]), expected_dbm, atol=1e-3)


def test_a_lesson_gives_its_page_and_its_answers():
    lesson = load_lesson(FROZEN / "lesson.yaml", None)
    assert lesson.number("concrete_cost", lesson.start).value == pytest.approx(12 - 4)
    assert lesson.number("low", lesson.start).value == pytest.approx(-62.21, abs=0.01)
    assert "Walls and bands" in lesson_page(lesson, 1, {1: "1.html"}, live=False)
