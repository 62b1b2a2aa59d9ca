"""One walk as a phone records it: scans at a steady period, stale readings, and counted steps."""

import math
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Floats
from simulator.draws import Draws, Keys, combine, lowest_share, normal
from simulator.receiver import ReceiverModel, autoregress
from simulator.sampling import ScanPoints, mislabel
from simulator.scenario.fields import KeyedError
from simulator.scenario.measurement import Route, Survey, Walking
from simulator.walks.navigation import Navigation
from simulator.walks.routes import Trajectory, listed_trajectory, random_trajectories

STEP_M = 0.7
STEP_ERROR_DECORRELATION_M = 8.0
"""Errors of steps that are d apart correlate by exp(-d / this), as on real walks in malls."""
_NOISE_LAG_S = 2.0
"""On a walk, `receiver.noise_correlation` is that of scans this far apart."""


@dataclass(frozen=True, eq=False)
class Walk:
    name: str
    key: Keys
    """(1,): of the draws that hold for the whole walk, such as its phone."""
    time_s: Floats
    spots: ScanPoints
    """Where the walker is when each scan is reported."""
    measured_at: ScanPoints
    """Where they were, and faced, when its fresh readings were taken."""
    odometry_m: Floats


def plan_walks(
    navigation: Navigation,
    walking: Walking,
    wanted: int | tuple[Route, ...],
    draws: Draws,
    survey: Survey | None,
) -> list[Walk]:
    """The walks of the `survey`, or with None those of the test. Each depends on its number."""
    phase = "survey" if survey else "test"
    path = (phase, "walks")
    keys = draws.keys(f"{phase} walks", range(wanted if isinstance(wanted, int) else len(wanted)))
    names = [f"{phase} {number + 1}" for number in range(len(keys))]
    if isinstance(wanted, int):
        if survey and survey.only:
            walking = walking.model_copy(update={"only": survey.only})
        trajectories = random_trajectories(navigation, walking, keys, path)
        periods = [math.floor(walking.duration_s / walking.scan_period_s + 1e-9)] * wanted
    else:
        trajectories = [
            listed_trajectory(navigation, walking, keys[[number]], route, (*path, number))
            for number, route in enumerate(wanted)
        ]
        periods = [math.ceil(t.time_s[-1] / walking.scan_period_s - 1e-9) for t in trajectories]
    walks = [
        _walk(*each, walking)
        for each in zip(names, keys[:, None], trajectories, periods, strict=True)
    ]
    if survey is None:
        return walks
    kept = np.flatnonzero(lowest_share(draws.keys("sparse survey", keys), survey.share))
    if not kept.size:
        raise KeyedError(("survey", "share"), "the survey is empty; keep a larger share")
    return [
        replace(walks[n], spots=mislabel(walks[n].spots, survey.mislabelled, draws)) for n in kept
    ]


def _walk(name: str, key: Keys, trajectory: Trajectory, periods: int, walking: Walking) -> Walk:
    time_s = walking.scan_period_s * np.arange(periods + 1, dtype=np.float64)
    keys = combine(key, range(len(time_s)))

    def spots(at_s: Floats) -> ScanPoints:
        places, heading_rad = trajectory.at(at_s), trajectory.heading_rad(at_s)
        xy_m, floor = places[:, :2], places[:, 2].astype(np.int64)
        return ScanPoints(xy_m, floor, keys, xy_m, heading_rad=heading_rad)

    odometry_m = _odometry_m(trajectory, time_s, key, walking)
    return Walk(name, key, time_s, spots(time_s), spots(time_s - walking.delay_s), odometry_m)


def _odometry_m(trajectory: Trajectory, time_s: Floats, key: Keys, walking: Walking) -> Floats:
    """(scans, 2): the sum of the steps so far, each stretched and turned by its errors."""
    corners_m = trajectory.places[:, :2] @ [1, 1j]
    walked_m = np.r_[0, np.abs(np.diff(corners_m)).cumsum()]
    footfalls_m = np.r_[np.arange(0, walked_m[-1], STEP_M), walked_m[-1]]
    steps_m = np.diff(np.interp(footfalls_m, walked_m, corners_m))
    errors = normal(combine(combine(Draws(0).keys("steps", key), [[0], [1]]), range(len(steps_m))))
    stretch, turn = autoregress(errors, math.exp(-STEP_M / STEP_ERROR_DECORRELATION_M))
    turn_rad = math.radians(walking.heading_sd_deg) * turn
    counted_m = np.r_[0, np.cumsum(steps_m * np.exp(walking.step_sd * stretch + 1j * turn_rad))]
    at_scans_m = np.interp(np.interp(time_s, trajectory.time_s, walked_m), footfalls_m, counted_m)
    return np.column_stack([at_scans_m.real, at_scans_m.imag])


def scan_walk(
    scanner: ReceiverModel, walking: Walking, walk: Walk, mean_dbm: Floats
) -> tuple[Floats, Floats, int]:
    """The readings and their ages, both (scans, APs), and which of the devices takes them.

    `mean_dbm` is at `walk.measured_at`. To the receiver, a walk is one spot whose signal changes
    from scan to scan. So it has one phone, and its noise is correlated in time.
    """
    settings = scanner.settings
    signal_dbm = mean_dbm - scanner.body_loss_db(walk.measured_at)
    on_the_move = {
        "body_loss_db": 0.0,
        "repeat_share": 0.0,  # The cache below stands for it.
        "noise_correlation": settings.noise_correlation ** (walking.scan_period_s / _NOISE_LAG_S),
        "miss_share": 1 - (1 - settings.miss_share) * (1 - walking.stale_share),
    }
    scanner = replace(scanner, settings=settings.model_copy(update=on_the_move))
    spot = replace(walk.spots.take(slice(1)), keys=walk.key)
    fresh_dbm = scanner.scan(signal_dbm[None], spot, len(signal_dbm))[0]

    # An AP that a scan misses is listed with its last reading, until that is too old.
    scan = np.arange(len(fresh_dbm))[:, None]
    last_heard = np.maximum.accumulate(scan * ~np.isnan(fresh_dbm), axis=0)
    rss_dbm = np.take_along_axis(fresh_dbm, last_heard, axis=0)
    age_s = walking.delay_s + walking.scan_period_s * (scan - last_heard)
    rss_dbm[(last_heard < scan) & (age_s > min(walking.cache_s, walking.max_age_s))] = np.nan
    return rss_dbm, np.where(np.isnan(rss_dbm), np.nan, age_s), int(scanner.device_at(spot)[0])
