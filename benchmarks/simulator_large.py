"""A very large building, streamed to Parquet by the command line."""

import tempfile
from pathlib import Path

import wallwave as ww
from benchmarks.harness import Row, at_most, run_python

BUILDING = {"kind": "office", "width_m": 225, "depth_m": 100, "floors": 10}


def simulate(folder, name, overrides):
    """Every test scan is at a point of its own, so each costs a link to every AP."""
    data = {"building": {"generate": BUILDING}, "access_points": {"count": 500}}
    data["survey"] = {"spacing_m": 20, "scans": 1}
    sim = ww.Simulation(ww.Scenario.from_data(data, overrides))
    sim.plain_scenario().save(Path(folder, f"{name}.yaml"))
    command = ("simulate", f"{name}.yaml", "--format", "parquet", "--out", name)
    return len(sim.building.walls), *run_python("-m", "wallwave", *command, cwd=folder)[:2]


def run():
    with tempfile.TemporaryDirectory() as folder:
        walls, time_s, memory_gb = simulate(folder, "once", {"test.points": 200_000})
        yield Row("10 floors, 500 APs, 200,000 scans at as many points", f"{walls:,} walls")
        yield at_most("to Parquet: time", time_s, 60, "s")
        yield at_most("to Parquet: memory", memory_gb, 2, "GB")
        _, ten_s, ten_gb = simulate(folder, "tenfold", {"test.points": 2_000_000})
        yield at_most("ten times the scans and points: time", ten_s / time_s, 12, "x")
        yield Row("ten times the scans and points: memory", f"{ten_gb / memory_gb:.2f} x")
