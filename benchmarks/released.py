"""Whole commands against release 0.1.0, which is taken from git, with the errors compared."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import TEXTBOOK_OFFICE, at_least, at_most, run_python

RELEASE = "68fe402"
_CHECKOUT = Path(__file__).parents[1]
_SAVE_TOWER = (
    "from benchmarks._plans import small_and_large; small_and_large()['large'].save('tower.yaml')"
)


def compare(name, release, command, errors_m, repeats):
    """`python -m` loads the wallwave of the folder that it starts in."""
    times_s, found_m = {_CHECKOUT: [], release: []}, {}
    for _ in range(repeats):
        for folder in times_s:
            with tempfile.TemporaryDirectory() as out:
                arguments = "-m", "wallwave", *map(str, command), "--json", f"--out={out}/result"
                time_s, _, printed = run_python(*arguments, cwd=folder)
            times_s[folder].append(time_s)
            found_m[folder] = errors_m(json.loads(printed))
    now_s, then_s = map(min, times_s.values())
    yield at_least(f"{name}: {now_s:.1f} s against {then_s:.1f} s", then_s / now_s, 2, "x")
    ratios = [found_m[_CHECKOUT][method] / then_m for method, then_m in found_m[release].items()]
    yield at_most("  the worst method's error, over that in 0.1.0", np.max(ratios), 1.02)


def run():
    with tempfile.TemporaryDirectory() as name:
        release = Path(name)
        archive = ["git", "archive", f"--output={release / 'release.tar'}", RELEASE]
        subprocess.run(archive, cwd=_CHECKOUT, check=True)
        shutil.unpack_archive(release / "release.tar", release)
        for folder in (release, _CHECKOUT):  # As installing does.
            run_python(
                "-m", "compileall", "-q", "simulator", "localization", "wallwave", cwd=folder
            )
        run_python("-c", _SAVE_TOWER, cwd=release)

        def of_run(printed):
            return {method: row["mean_m"] for method, row in printed["methods"].items()}

        def of_stress(printed):
            return {row["method"]: row["stressed_m"] for row in printed["ranking"]}

        # The first run of each side compiles its kernels, and the best is kept.
        tower, office = ["run", release / "tower.yaml"], ["stress", TEXTBOOK_OFFICE]
        yield from compare("run, large tower", release, tower, of_run, repeats=3)
        yield from compare("stress, office of format 1", release, office, of_stress, repeats=2)
