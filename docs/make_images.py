"""Redraw the pictures of the README, the gallery, the lab and "Your own method"."""

import contextlib
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import wallwave as ww
from wallwave.display.figure_layout import chart_figure, map_figure

DOCS = Path(__file__).resolve().parent
GALLERY = ("office", "school", "apartments", "warehouse", "mall", "campus")


def save(figure, name):
    path = DOCS / "images" / f"{name}.png"
    figure.savefig(path, dpi=110)
    Image.open(path).convert("RGB").quantize(256).save(path, optimize=True)


def front_page():
    result = ww.run("office-walks", ["wknn", "auto", "auto-track", "auto-smooth"])
    figure = Figure((12, 6), layout="constrained")
    signal, errors, alone, tracked = figure.subplots(2, 2).flat
    ww.plot.coverage(result.simulation, "AP1", ax=signal)
    ww.plot.cdf(result, ax=errors)
    ww.plot.path(result, "wknn", ax=alone)
    ww.plot.path(result, "auto-smooth", ax=tracked)
    save(figure, "office")


def gallery():
    for name in GALLERY:
        sim = ww.Simulation(ww.load_scenario(name))
        draws = [partial(ww.plot.plan, sim), partial(ww.plot.coverage, sim, "AP1")]
        save(map_figure(draws, sim.building.bounds_m, side_in=1.35), f"gallery-{name}")
    figure = Figure((13, 2.5), layout="constrained")
    for name, ax in zip(("distance", "walls", "shadowing"), figure.subplots(1, 3), strict=True):
        ww.plot.coverage(ww.load_scenario(name), "AP1", ax=ax).set_title(name, loc="left")
    save(figure, "gallery-halls")


def own_building():
    examples = DOCS.parent / "examples"
    clinic = ww.import_plan(
        examples / "clinic.dxf", aps=examples / "clinic-aps.csv", layers={"A-WALL-EXT": "brick"}
    )
    save(clinic.preview(), "clinic")


def your_method():
    page, names = (DOCS / "your-method.md").read_text(encoding="utf-8"), {"__name__": "example"}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    save(chart_figure(partial(ww.plot.curves, names["result"])), "your-method")


def floor_plan_page():
    """Needs Chromium on PATH."""
    sys.path.insert(0, str(DOCS.parent))
    from benchmarks._lab import chromium, running_lab

    with running_lab() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.wait_for_selector(".figures:not(.stale) img", timeout=120_000)
        page.screenshot(path=(path := DOCS / "images/lab.png"), animations="disabled")
    Image.open(path).convert("RGB").quantize(256).save(path, optimize=True)


if __name__ == "__main__":
    front_page()
    gallery()
    own_building()
    your_method()
    floor_plan_page()
