"""`benchmark` on the eight public surveys: its time, and the manual's table."""

import json
import re
import tempfile
from pathlib import Path

from benchmarks._real_sets import REAL_SETS, files
from benchmarks.harness import Row, at_most, run_python

_MANUAL = Path(__file__).parents[1] / "docs/real-results.md"
_LOOP = "import sys, wallwave as ww; [ww.evaluate(*s.split(',')).summary for s in sys.argv[1:]]"


def run():
    sites = {name: ",".join(map(str, files(name))) for name in REAL_SETS}
    with tempfile.TemporaryDirectory() as folder:
        named = [f"{name}={site}" for name, site in sites.items()]
        time_s, _, printed = run_python("-m", "wallwave", "benchmark", *named, "--json", cwd=folder)
    yield at_most("the eight surveys with the default methods", time_s, 120, "s")
    loop_s = run_python("-c", _LOOP, *sites.values())[0]
    yield at_most(f"that over a loop of ww.evaluate, unsaved ({loop_s:.0f} s)", time_s / loop_s, 1)
    with tempfile.TemporaryDirectory() as folder:
        commands = [["-m", "wallwave", "evaluate", *site.split(",")] for site in sites.values()]
        loop_s = sum(run_python(*command, cwd=folder)[0] for command in commands)
    yield at_most(f"that over a loop of wallwave evaluate ({loop_s:.0f} s)", time_s / loop_s, 1)

    found = json.loads(printed)["sites"]
    off_m = max(abs(found[name]["reference"]["mean_m"] - REAL_SETS[name]) for name in sites)
    yield at_most("1-NN, the largest difference from the known errors", off_m, 0.0005, "m")
    manual = _MANUAL.read_text("utf-8")
    for method in found["DSI1"]["methods"]:
        errors_m = [f"{site['methods'][method]['mean_m']:.2f}" for site in found.values()]
        row = re.search(rf"^\| `{method}` \|.*", manual, re.MULTILINE)[0]
        agrees = re.findall(r"([\d.]+) ±", row.replace("*", "")) == errors_m
        yield Row(method, " ".join(errors_m), "as in the manual", agrees)
