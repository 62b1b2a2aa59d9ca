"""From the Indoor Location Competition's traces, one or a folder of them, to scans."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from simulator.arrays import Floats
from simulator.errors import InputError
from wallwave.display.progress import counted
from wallwave.files.paths import is_path
from wallwave.scans.long_format import ap_frequencies_ghz, is_fresh, number_aps
from wallwave.scans.markers import read_rss
from wallwave.scans.measured import MeasuredScans, ReadOptions
from wallwave.scans.odometry import dead_reckon
from wallwave.scans.trace_file import Trace, is_trace, read_trace
from wallwave.tables.cells import list_names, parse_floor
from wallwave.tables.input_table import check_size

WALKS_FOLDER = "path_data_files"
"""Where a floor's folder, as published, keeps its traces."""


class _Walk(NamedTuple):
    scans: pd.DataFrame
    readings: pd.DataFrame
    """`scan` is a row of `scans`, and `ap` a BSSID."""


def trace_files(source: object) -> list[Path]:
    """The traces that `source` stands for; none if it is anything else."""
    if not is_path(source):
        return []
    path = Path(source)
    return list(filter(is_trace, _listed(path, "*") if path.is_dir() else [path]))


def _listed(folder: Path, pattern: str) -> list[Path]:
    files = [*folder.glob(pattern), *folder.glob(f"{WALKS_FOLDER}/{pattern}")]
    return sorted(file for file in files if not file.name.startswith("."))


def read_traces(source: Path, files: list[Path], options: ReadOptions) -> MeasuredScans:
    """Every scan between its walk's first and last waypoints, on the line between waypoints."""
    walks: dict[str, _Walk] = {}
    remarks: dict[str, list[str]] = {}
    if others := sorted({*_listed(source, "*.txt*")} - {*files}):
        remarks["Left out because they are not traces:"] = [file.name for file in others]
    places, seen = set(), set()
    for file in counted("Reading walks", files):
        trace = read_trace(file)
        name = Path(file.name.removesuffix(".gz")).stem
        name = str(file.relative_to(source)) if name in walks else name
        walk = _walk(trace, options)
        key = walk.scans[["time_s", "x", "y"]].to_numpy().tobytes()
        if trace.is_cut_off:
            remarks.setdefault("The unfinished last line is left out of", []).append(name)
        if not len(walk.scans):
            remarks.setdefault("No Wi-Fi scan lies between the waypoints of", []).append(name)
        elif key in seen:
            remarks.setdefault("Left out as copies of other walks:", []).append(name)
        else:
            if walk.scans["east_m"].isna().any():
                remarks.setdefault("Motion sensors are missing or stop in", []).append(name)
            walks[name] = walk
            seen.add(key)
            places.add((trace.header.get("SiteID", ""), trace.header.get("FloorName", "")))
    if not walks:
        raise InputError(
            f"{source}: no TYPE_WIFI scan lies between two TYPE_WAYPOINT lines, so no scan has a "
            "known position; give walks that have both"
        )
    for what, names in zip(("sites", "floors"), zip(*places, strict=True), strict=True):
        if len(found := sorted(set(names) - {""})) > 1:
            raise InputError(
                f"{source} has walks of several {what} ({list_names(found)}), each with "
                "coordinates of its own; give a folder with the walks of one floor"
            )
    notes = [
        f"Layout: Indoor Location Competition, {len(walks):,} walk(s). Each scan between a walk's "
        "first and last waypoints is placed on the straight line between waypoints.",
        *(f"{text} {list_names(names)}." for text, names in remarks.items()),
    ]
    return _joined(str(source), walks, max(floor for _, floor in places), options, notes)


def _walk(trace: Trace, options: ReadOptions) -> _Walk:
    table, marks = trace.wifi, trace.waypoints
    heard_ms = table.finite_numbers(0)
    first_s, last_s = marks[[0, -1], 0] if len(marks) else (np.inf, -np.inf)
    rows = np.flatnonzero((heard_ms / 1000 >= first_s) & (heard_ms / 1000 <= last_s))
    time_s, scan = np.unique(heard_ms[rows] / 1000, return_inverse=True)
    if not len(rows):
        return _Walk(pd.DataFrame(columns=["time_s", "x", "y"], dtype=float), pd.DataFrame())
    rss = read_rss(table, [2], options.not_heard, unsigned=False)[0][:, 0]
    aps, names = number_aps(table, 1, rss)
    east_m, north_m = dead_reckon(trace.acceleration, trace.rotation, time_s).T
    x, y = (np.interp(time_s, marks[:, 0], marks[:, axis]) for axis in (1, 2))
    scans = {"time_s": time_s, "x": x, "y": y, "east_m": east_m, "north_m": north_m}
    readings = {
        "scan": scan,
        "ap": np.array([*map(str.lower, names), ""], dtype=object)[aps[rows]],
        "rss": rss[rows],
        "ghz": table.numbers(3)[rows] / 1000,
        "age_s": (heard_ms - table.finite_numbers(4))[rows].clip(0) / 1000,
    }
    device = trace.header.get("Model", "")
    return _Walk(pd.DataFrame(scans).assign(device=device), pd.DataFrame(readings))


def _joined(
    source: str, walks: dict[str, _Walk], floor_name: str, options: ReadOptions, notes: list[str]
) -> MeasuredScans:
    sizes = [len(walk.scans) for walk in walks.values()]
    scans = pd.concat(walk.scans for walk in walks.values())
    log = pd.concat(
        walk.readings.assign(scan=walk.readings["scan"] + before)
        for walk, before in zip(walks.values(), np.cumsum([0, *sizes]), strict=False)
    ).dropna(subset="rss")
    if log.empty:
        raise InputError(f"{source}: no scan between the waypoints has a reading of an AP in dBm")
    log = log[is_fresh(source, log["age_s"].to_numpy(), options.max_age_s, notes)]
    # A scan may list an AP twice; the newer reading counts.
    log = log.sort_values(["age_s", "rss"], ascending=[True, False]).drop_duplicates(["scan", "ap"])
    aps, ap_names = pd.factorize(log["ap"], sort=True)
    check_size(source, len(scans), len(ap_names))

    def matrix(column: str) -> Floats:
        values = np.full((len(scans), len(ap_names)), np.nan)
        values[log["scan"], aps] = log[column]
        return values

    notes.append(f"{len(log):,} readings of {len(ap_names):,} APs make {len(scans):,} scans.")
    floor, devices = parse_floor(floor_name), scans["device"].to_numpy(object)
    return MeasuredScans(
        matrix("rss"),
        scans[["x", "y"]].to_numpy(),
        tuple(ap_names),
        floor=np.full(len(scans), int(floor)) if abs(floor) < 10_000 else None,
        device=devices if devices.any() else None,
        time_s=scans["time_s"].to_numpy(),
        walk=np.repeat(np.array(list(walks), dtype=object), sizes),
        odometry_m=scans[["east_m", "north_m"]].to_numpy(),
        age_s=matrix("age_s"),
        frequencies_ghz=ap_frequencies_ghz(log["ghz"].to_numpy(), aps),
        notes=tuple(notes),
        same_site=options.same_site,
    )
