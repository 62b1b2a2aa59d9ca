"""Reading the mall walks of the Indoor Location Competition 2.0 (XYZ10 and Microsoft, MIT)."""

import time

import numpy as np
import shapely

import wallwave as ww
from benchmarks._malls import mall_floor
from benchmarks.harness import Row
from wallwave.scans.odometry import dead_reckon
from wallwave.scans.trace_file import read_trace

WKNN_M = {"site1-F2": 4.76, "site1-F3": 7.91, "site2-F6": 10.01}
SHORTEST_LEG_M = 3


def leg_errors(traces):
    """The SDs of heading and length between waypoints, after one gain for the floor."""
    counted, true = [], []
    for trace in traces:
        path_m = dead_reckon(trace.acceleration, trace.rotation, trace.waypoints[:, 0])
        counted.extend(np.diff(path_m @ [1, 1j]))
        true.extend(np.diff(trace.waypoints[:, 1:] @ [1, 1j]))
    counted, true = np.array(counted), np.array(true)
    used = (abs(true) > SHORTEST_LEG_M) & (abs(counted) > 0)
    counted, true = counted[used], true[used]
    gain = np.vdot(counted, true) / np.vdot(counted, counted)
    ratio = gain * counted / true
    return (
        f"{np.angle(ratio, deg=True).std():.1f} deg, {abs(ratio).std():.1%}; gain {abs(gain):.2f}"
    )


def run():
    for name, trial_m in WKNN_M.items():
        with mall_floor(name) as (train, test):
            start_s = time.process_time()
            scans = ww.read_split(train, test)
            yield Row(f"{name}: reading, CPU time", f"{time.process_time() - start_s:.1f} s")
            result = ww.evaluate(*scans, "wknn", plan=train.parent)
            traces = list(map(read_trace, train.iterdir()))
        error_m = result.summary["mean_m"].iloc[0]
        yield Row(
            f"{name}: wknn", f"{error_m:.2f} m", f"{trial_m} m", abs(error_m / trial_m - 1) < 0.02
        )
        yield Row(f"{name}: odometry between the survey's waypoints", leg_errors(traces))
        marks_m = np.vstack([trace.waypoints[:, 1:] for trace in traces])
        inside = shapely.contains_xy(result.site.plan[0].area, marks_m).mean()
        yield Row(f"{name}: the survey's waypoints in the corridors", f"{inside:.1%}")
