"""The eight public surveys, on their authors' splits. docs/real-results.md credits the authors."""

from pathlib import Path

import wallwave as ww
from benchmarks.harness import SHARED

REAL_SETS = {
    "UJI1": 10.829,
    "LIB1": 3.043,
    "TUT1": 9.601,
    "TUT3": 9.594,
    "TUT6": 1.959,
    "DSI1": 4.945,
    "HCXY": 3.355,
    "UJIB1": 3.076,
}
"""The mean 3-D error of Manhattan 1-NN, in metres. The first five are published figures
(Quezada-Gaibor et al., IEEE MDM 2022)."""

_TABLES = {
    "HCXY": ("sod-hcxy/Training_HCXY_AP_30.csv.gz", "sod-hcxy/Testing_HCXY_AP.csv.gz"),
    "UJIB1": ("ujib1/Train.csv", "ujib1/Test.csv"),
}


def files(name: str) -> list[Path]:
    return [SHARED / "data" / file for file in _TABLES.get(name, [f"collection/{name}.mat"])]


def load(name: str) -> tuple[ww.Scans, ww.Scans]:
    """A set's training and test scans, aligned."""
    return ww.read_split(*files(name))


def hcxy_plan() -> ww.Scenario:
    """HCXY's walls and APs, as `import` reads them."""
    folder = SHARED / "data/sod-hcxy"
    return ww.import_plan(folder / "wall-faces.csv", aps=folder / "access-points.csv").scenario
