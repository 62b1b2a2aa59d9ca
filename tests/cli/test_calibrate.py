import json
from pathlib import Path

import pytest

import wallwave as ww
from tests.support import scenario, wall

FLAT = scenario(
    [{"name": "Hall $x$", "at": [-10, -10]}, (10, 5), (0, 15)],
    {"survey": {"spacing_m": 8, "scans": 3}},
    walls=[wall(1, -20, 1, 20, material="brick")],
)


@pytest.fixture
def calibrate(wallwave):
    FLAT.save("flat.yaml")
    ww.write_scans(ww.Simulation(FLAT).survey(), "scans.csv")
    return lambda options: wallwave(f"calibrate flat.yaml scans.csv {options}")


def test_it_writes_a_scenario_and_a_report(calibrate):
    document = json.loads(calibrate("--json").out)
    written = ww.load_scenario(document["scenario"])
    exponent = document["parameters"]["exponent"]
    assert written.propagation.exponent == pytest.approx(exponent["value"], abs=1e-3)
    assert exponent["low"] < exponent["value"] < exponent["high"]
    page = Path(document["scenario"]).with_name("report.html").read_text("utf-8")
    assert f"{document['held_out']['distance only']['rms_db']:.1f}" in page


def test_it_can_name_the_scenarios_file(calibrate):
    assert "95 % interval" in calibrate("-o new.yaml --no-condition --seed 5").out
    written = ww.load_scenario("new.yaml")
    assert (written.seed, written.propagation.shadowing.measured) == (5, None)
    assert Path("new.report/report.html").exists()


@pytest.mark.parametrize("out", ["flat.yaml", "./flat.yaml", "scans.csv", "."])
def test_an_input_is_never_overwritten(calibrate, out):
    assert "is an input" in calibrate(f"--out {out} --force").err
    with pytest.raises(ww.InputError, match="is an input"):
        ww.calibrate("flat.yaml", "scans.csv", validate=False).save(out, force=True)
    assert ww.load_scenario("flat.yaml").propagation == FLAT.propagation
