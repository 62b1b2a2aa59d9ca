"""What a user waits for at the command line, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks._plans import small_and_large, tower, write_walls
from benchmarks.harness import SHARED, Row, at_most, run_python

ON_BUNDLED_SITES = [
    "list",
    "new",
    "schema",
    "run office-walks",
    "run campus",
    "sweep office --vary receiver.noise_db=0..8:2",
    "place office",
    "claims",
    "lab --export lessons",
]
ON_EACH_SITE = [
    "check {site}.yaml",
    "explain {site}.yaml --at 5,15",
    "simulate {site}.yaml --out {site}",
    "run {site}.yaml",
    "evaluate {site}/survey.csv {site}/test.csv",
    "sweep {site}.yaml --vary changes.extra_noise_db=0,2,4 --trials 4",
    "stress {site}.yaml --method wknn --no-optimum --trials 2",
    "describe {site}.yaml",
    "run {site}.yaml --set test.walks=10",
    "simulate {site}.yaml --sites 4",
    "benchmark files={site}/survey.csv,{site}/test.csv {site}.yaml --trials 2",
    "import {site}.csv",
    "calibrate {site}/survey.csv",
    "calibrate {site}.yaml {site}/survey.csv",
    "place {site}.yaml --count {count}",
]


def wallwave(folder, *arguments):
    return run_python("-m", "wallwave", *map(str, arguments), cwd=folder)


def timed(folder, command):
    time_s, memory_gb, _ = wallwave(folder, *command.split())
    return Row(command, f"{time_s:.2f} s, {memory_gb:.2f} GB")


def run_office(folder, **environment):
    """Seconds until the table is printed, and until the report is written."""
    start_s = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "wallwave", "run", "office"],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    ) as process:
        table_s = next(time.perf_counter() for line in process.stdout if line.startswith(b"wknn"))
        process.stdout.read()
    return table_s - start_s, time.perf_counter() - start_s


def help_against_numpy():
    def best_s(*arguments):
        times_s = []
        for _ in range(15):
            start_s = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            times_s.append(time.perf_counter() - start_s)
        return min(times_s)

    times = best_s("-m", "wallwave", "--help") / best_s("-c", "import numpy")
    return at_most("--help / import numpy", times, 2, "x")


def evaluate_uji(folder):
    files = [SHARED / f"data/ujiindoorloc/{part}Data.csv.gz" for part in ("training", "validation")]
    if not files[0].exists():
        return
    time_s, memory_gb, stdout = wallwave(folder, "evaluate", *files, "--json")
    yield at_most("evaluate UJIIndoorLoc, default methods: time", time_s, 60, "s")
    yield at_most("evaluate UJIIndoorLoc: memory", memory_gb, 2, "GB")
    for method in ("fcm-rdfl", "kpca-apc-ml"):
        mean_m = json.loads(stdout)["methods"][method]["mean_m"]
        yield at_most(f"evaluate UJIIndoorLoc: mean error of {method}", mean_m, 9, "m")


def ten_times_the_aps(folder):
    times_s = []
    for count in (50, 500):
        tower(floors=10, ap_count=count).save(path := Path(folder, f"{count}-aps.yaml"))
        times_s.append(wallwave(folder, "run", path)[0])
    return at_most("run, time for ten times the APs", times_s[1] / times_s[0], 12, "x")


def run():
    with tempfile.TemporaryDirectory() as folder:
        cold = {"NUMBA_CACHE_DIR": str(Path(folder, "compiled"))}
        yield at_most("first run office, with compilation", run_office(folder, **cold)[1], 20, "s")
        table_s, report_s = min(run_office(folder) for _ in range(3))
        yield at_most("run office: table", table_s, 3, "s")
        yield at_most("run office: report", report_s, 8, "s")
        yield help_against_numpy()
        yield from (timed(folder, command) for command in ON_BUNDLED_SITES)
        for site, scenario in small_and_large().items():
            scenario.save(Path(folder, f"{site}.yaml"))
            write_walls(scenario, Path(folder, f"{site}.csv"))
            count = 4 * scenario.building.floors[0].repeat
            for command in ON_EACH_SITE:
                yield timed(folder, command.format(site=site, count=count))
        yield ten_times_the_aps(folder)
        yield from evaluate_uji(folder)
