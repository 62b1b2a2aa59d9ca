"""What the commands write under `field`, with every kind of column, reads back the same."""

import json
from pathlib import Path

import numpy as np
import pytest

import wallwave as ww

SCENARIO = """
building: {generate: {kind: office, width_m: 16}}
access_points:
  - {at: [2, 2], second_band: 5, networks: 2}
  - {at: [14, 3], second_band: ble}
  - {at: [8, 9]}
  - {name: Rogue, at: [15, 9], copies: AP1}
neighbours: {count: 2, networks: 2, power_dbm: 10}
survey: {scans: 3, spacing_m: 3}
test: {points: 60}
"""


@pytest.fixture
def scenario(wallwave):
    Path("site.yaml").write_text(SCENARIO)
    return ww.load_scenario("site.yaml")


@pytest.mark.parametrize("format", ["csv", "csv.gz", "parquet", "uji"])
def test_simulated_files_score_as_the_run_does(wallwave, scenario, format):
    written = wallwave(f"simulate site.yaml --format {format} --out data")
    assert written.status == 0, written.err
    files = (next(Path("data").glob(f"{phase}.*")) for phase in ("survey", "test"))
    read = ww.evaluate(*files, methods="wknn")
    run = ww.run(scenario, "wknn", optimum=False)
    assert read.errors_m("wknn") == pytest.approx(run.errors_m("wknn"), abs=1e-3)


def test_a_written_out_scenario_gives_the_same_scans(wallwave, scenario):
    facts = json.loads(wallwave("check site.yaml --write plain.yaml --json").out)
    assert (facts["access_points"], facts["neighbours"], facts["network_names"]) == (3, 2, 11)
    assert Path("plain.yaml").read_text().startswith("format: 2\nconditions: field\n")
    before, after = (ww.Simulation(s).test() for s in (scenario, ww.load_scenario("plain.yaml")))
    assert after.ap_names == before.ap_names
    np.testing.assert_array_equal(after.rss, before.rss)
