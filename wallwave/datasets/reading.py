"""Reading scans from the layouts of the public surveys."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

from simulator.scans import Scans


def read_scans(path: str | os.PathLike[str], *, part: str | None = None) -> Scans:
    """Read labelled scans from a file."""
    path = Path(path)
    floor = building = None
    marker = 100
    if path.suffix == ".mat":
        database = loadmat(path, simplify_cells=True)["database"]
        half = "test" if part == "test" else "training"
        rss, labels = database[half + "Macs"], database[half + "Labels"]
        positions, floor, building = labels[:, :3], labels[:, 3], labels[:, 4]
        names = [f"AP{n + 1}" for n in range(rss.shape[1])]
    elif path.stem.endswith("_rss"):
        rss, marker = np.loadtxt(path, delimiter=","), -150
        positions = np.loadtxt(path.with_stem(path.stem[:-3] + "crd"), delimiter=",")
        names = [f"AP{n + 1}" for n in range(rss.shape[1])]
    else:
        table = pd.read_csv(path).rename(columns=str.upper)
        table = table.rename(columns={"ECOORD": "LONGITUDE", "NCOORD": "LATITUDE"})
        table = table.rename(columns={"FLOORID": "FLOOR"})
        names = [name for name in table if re.fullmatch(r"(WAP|MAC)?\d+", name)]
        rss, floor, building = table[names].to_numpy(), table.FLOOR, table.BUILDINGID
        z_m = table.get("ALTITUDE", 3.7 * floor)
        positions = np.column_stack([table.LONGITUDE, table.LATITUDE, z_m])
    if positions.shape[1] == 3 and np.ptp(positions[:, 2]) == 0:
        positions = positions[:, :2]
    scans = Scans(
        np.ascontiguousarray(np.where(rss == marker, np.nan, rss)),
        np.ascontiguousarray(positions),
        tuple(names),
    )
    if floor is None:
        return scans
    building = np.asarray(building, dtype=int).astype(str).astype(object)
    return replace(scans, floor=np.asarray(floor, dtype=np.int64), building=building)


def read_split(
    train_path: str | os.PathLike[str], test_path: str | os.PathLike[str] | None = None
) -> tuple[Scans, Scans | None]:
    """Read a survey and its test scans."""
    if test_path is None and Path(train_path).suffix != ".mat":
        return read_scans(train_path), None
    return read_scans(train_path), read_scans(test_path or train_path, part="test")
