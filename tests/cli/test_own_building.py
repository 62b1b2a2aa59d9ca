"""`import` and `place`, as the walk-through uses them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import wallwave as ww

EXAMPLES = Path(__file__).parents[2] / "examples"
CLINIC = EXAMPLES / "clinic.dxf"


def test_from_a_dxf_to_placed_aps(wallwave):
    options = ["--layer", "A-WALL-EXT=brick", "--aps", EXAMPLES / "clinic-aps.csv"]
    done = wallwave("import", CLINIC, *options, "--set", "test.points=50", "--out", "clinic.yaml")
    assert done.status == 0
    skipped = [line.split()[0] for line in done.out.splitlines() if "skipped" in line]
    assert skipped == ["A-FURN", "A-ANNO-TEXT"]
    assert Path("clinic.preview.png").exists()
    floor = ww.Simulation(ww.load_scenario("clinic.yaml")).building.floors[0]
    assert (floor.area.area, len(floor.doors)) == (pytest.approx(456, abs=0.5), 13)

    options = ["--keep", "Reception", "--allow", "12,5,30,7", "--effort", "0.01", "--trials", "2"]
    done = wallwave("place clinic.yaml --count 2", *options, "-o", "placed.yaml", "--json")
    kept, new = json.loads(done.out)["access_points"]
    assert (kept["name"], kept["kept"], 5 < new["y_m"] < 7) == ("Reception", True, True)
    assert ww.load_scenario("placed.yaml").access_points[1].at == (new["x_m"], new["y_m"])


def test_an_image_lies_under_the_plan_to_scale(wallwave):
    Image.new("RGB", (400, 300), "red").save("scan.png")
    assert "--image-width" in wallwave("import", CLINIC, "--image", "scan.png").err
    done = wallwave("import", CLINIC, "--image", "scan.png", "--image-width", 40, "--json")
    red, green = np.asarray(Image.open(json.loads(done.out)["preview"])).T[:2].astype(int)
    assert np.mean(red - green > 100) > 0.5
    (image,) = ww.import_plan(CLINIC).preview("scan.png", 40, (-5, -2)).axes[0].images
    assert list(image.get_extent()) == [-5, 35, -2, 28]


@pytest.mark.parametrize("out", ["mine/scenario.yaml", "mine"])
def test_the_input_scenario_is_never_overwritten(wallwave, out):
    wallwave("import", CLINIC, "--out", "mine")
    before = Path(shutil.copy("mine/scenario.yaml", "copy.yaml")).read_text("utf-8")
    done = wallwave("place mine/scenario.yaml --out", out, "--force")
    assert (done.status, "never overwritten" in done.err) == (2, True)
    assert wallwave("import", CLINIC, "--shift", "1,1", "--out", out).status == 2
    assert Path("mine/scenario.yaml").read_text("utf-8") == before
