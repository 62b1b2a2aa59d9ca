"""The numbers that a lesson can ask the simulator for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.errors import InputError
from wallwave.display.drawing import Raster
from wallwave.lab import probes
from wallwave.lab.scene import Scene

_DECIMALS = {"dBm": 1, "dB": 1, "m": 2, "s": 1, "times": 1}

_LAGS_S = np.arange(-100, 301) / 10


class Quantity(NamedTuple):
    value: float
    unit: str

    def __str__(self) -> str:
        digits = f"{self.value:z.{_DECIMALS.get(self.unit, 0)}f}".replace("-", "−")
        return f"{digits}\N{NO-BREAK SPACE}{self.unit}".strip()

    def combined(self, operator: str, other: "Quantity") -> "Quantity":
        """The difference ("-") or the ratio ("/") of two quantities of one kind."""
        if self.unit != other.unit:
            raise InputError(f"one is in '{self.unit}' and the other in '{other.unit}'")
        if operator != "/":
            return Quantity(self.value - other.value, "dB" if self.unit == "dBm" else self.unit)
        if not other.value:
            raise InputError("this divides by zero")
        return Quantity(self.value / other.value, "times")


def _heard_dbm(scene: Scene) -> Floats:
    readings_dbm = scene.scans.rss[:, scene.ap]
    if np.isnan(readings_dbm).all():
        raise InputError(f"{scene.sim.ap_names[scene.ap]} is never heard at the spot")
    return readings_dbm[np.isfinite(readings_dbm)]


def _farthest_look_alike_m(scene: Scene) -> float:
    plan = scene.sim.building.floors[scene.view.floor]
    points_m = Raster.over(plan, len(scene.sim.ap_names)).points_m
    inside_m = points_m[plan.contains(points_m)]
    return probes.farthest_look_alike_m(scene.sim, scene.at, inside_m, scene.view.floor)


def _paths_m(scene: Scene) -> list[tuple[Floats, Floats, Floats]]:
    """For each test walk: its times, and the true and the method's x + iy."""
    test, fixes_m = scene.result.test, scene.result.positions[scene.method]
    if test.walk is None or test.time_s is None:
        raise InputError("the test has no walks; give `test.walks`")
    true_m, fixes_m = test.positions[:, :2] @ [1, 1j], fixes_m[:, :2] @ [1, 1j]
    walks = (test.walk == name for name in dict.fromkeys(test.walk))
    return [(test.time_s[rows], true_m[rows], fixes_m[rows]) for rows in walks]


def _lag_s(scene: Scene) -> float:
    """The delay of the true path that brings it nearest to the fixes, by least squares."""
    squares_m2 = sum(
        (np.abs(np.interp(time_s - _LAGS_S[:, None], time_s, true_m) - fixes_m) ** 2).sum(axis=1)
        for time_s, true_m, fixes_m in _paths_m(scene)
    )
    return _LAGS_S[np.argmin(squares_m2)]


def _path_length(scene: Scene) -> float:
    """Over the true length. Fixes that jump about make a long path."""
    lengths_m = [np.abs(np.diff(paths_m)).sum(axis=1) for _, *paths_m in _paths_m(scene)]
    true_m, fixes_m = np.sum(lengths_m, axis=0)
    if not true_m:
        raise InputError("nobody moves on the test's walks")
    return fixes_m / true_m


def _metric(key: str) -> Callable[[Scene], float]:
    return lambda scene: scene.result.metrics[scene.method][key]


def _diagnostic(*keys: str, times: float = 1) -> Callable[[Scene], float]:
    """The first of `keys` that the method reports. A plain matcher searches one group: all."""

    def read(scene: Scene) -> float:
        run = scene.result.runs[scene.method]
        if found := [run.diagnostics[key] for key in keys if key in run.diagnostics]:
            return times * found[0]
        if hasattr(run.model, "rp_positions_"):
            return times
        raise InputError(f"{scene.method} has no such stage; choose another with view.method")

    return read


MEASURES: dict[str, tuple[str, Callable[[Scene], float]]] = {
    "rss": ("dBm", lambda scene: scene.link.rss_dbm),
    "distance": ("m", lambda scene: scene.link.distance_m),
    "distance-loss": ("dB", lambda scene: scene.link.distance_loss_db),
    "wall-loss": ("dB", lambda scene: scene.link.wall_loss_db),
    "floor-loss": ("dB", lambda scene: scene.link.floor_loss_db),
    "system-loss": ("dB", lambda scene: scene.link.system_loss_db),
    "antenna-gain": ("dB", lambda scene: scene.link.antenna_gain_db),
    "shadowing": ("dB", lambda scene: scene.link.shadowing_db),
    "shadowing-gap": ("dB", lambda s: probes.shadowing_gap_db(s.sim, s.radio, s.view.apart_m)),
    "fitted-doubling": ("dB", lambda scene: probes.fitted_doubling_db(scene.sim, scene.ap)),
    "reading-mean": ("dBm", lambda scene: _heard_dbm(scene).mean()),
    "reading-sd": ("dB", lambda scene: _heard_dbm(scene).std()),
    "farthest-look-alike": ("m", _farthest_look_alike_m),
    "mean-error": ("m", _metric("mean_m")),
    "p90-error": ("m", _metric("p90_m")),
    "lag": ("s", _lag_s),
    "path-length": ("times", _path_length),
    "groups": ("", _diagnostic("subareas", "clusters")),
    "share-searched": ("%", _diagnostic("share_searched", times=100)),
    "hit-rate": ("%", _diagnostic("subarea_hit_rate", "cluster_hit_rate", times=100)),
}


def measure(scene: Scene, name: str) -> Quantity:
    unit, read = MEASURES[name]
    return Quantity(float(read(scene)), unit)
