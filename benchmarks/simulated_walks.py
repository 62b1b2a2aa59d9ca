"""Simulated walks: that they cross no wall, and what they and their tracking cost."""

import time

import numpy as np
import shapely

import wallwave as ww
from benchmarks.harness import Row, at_most
from localization.tracking.base import walk_rows
from wallwave.scoring.sites import plan_of

KINDS = ("office", "school", "apartment", "warehouse", "mall")


def run():
    for period_s in (2, 0.1):
        counts = [
            crossings(generated(KINDS[seed % 5], seed, {"walking.scan_period_s": period_s}))
            for seed in range(100)
        ]
        crossed, moves = np.sum(counts, axis=0)
        yield at_most(
            f"walls crossed in {moves:,} moves of {period_s} s, 100 buildings", crossed, 0
        )
    for width_m, depth_m in ((300, 130), (950, 410)):
        size = {"kind": "office", "width_m": width_m, "depth_m": depth_m}
        sim = generated("office", 0, {"building.generate": size, "test.walks": 100})
        start_s = time.process_time()
        sim.test()
        took_s = time.process_time() - start_s
        yield Row(f"100 walks among {len(sim.building.walls):,} walls", f"{took_s:.1f} CPU-s")
    yield from scaling()


def scaling():
    sim = ww.Simulation(ww.load_scenario("office-walks", {"survey.walks": 20}))
    survey = sim.survey()
    for name in ("kalman", "particle", "auto-track", "auto-smooth"):
        tracker = ww.localizer(name).fit(survey.rss, survey.positions, plan=plan_of(sim))
        base_s = tracking_s(tracker, walks=2, duration_s=120)
        for what, walks, duration_s in (("walks", 20, 120), ("steps", 2, 1200)):
            ratio = tracking_s(tracker, walks, duration_s) / base_s
            yield at_most(f"{name}: the time for ten times the {what}", ratio, 12, "x")


def tracking_s(tracker, walks, duration_s):
    """The least CPU time of three runs."""
    overrides = {"test.walks": walks, "walking.duration_s": duration_s}
    test = ww.Simulation(ww.load_scenario("office-walks", overrides)).test()
    return min(cpu_tracking_s(tracker, test) for _ in range(3))


def cpu_tracking_s(tracker, scans):
    walks = [scans.take(rows) for rows in walk_rows(scans.walk, scans.time_s)]
    start_s = time.process_time()
    for walk in walks:
        tracker.track(walk.rss, walk.time_s, odometry_m=walk.odometry_m)
    return time.process_time() - start_s


def generated(kind, seed, overrides):
    """A building of random size, with ten walks."""
    random = np.random.default_rng(seed)
    size = {"width_m": random.uniform(25, 90), "depth_m": random.uniform(28, 70)}
    data = {
        "seed": seed,
        "building": {"generate": {"kind": kind, "floors": 1 + seed % 3, **size}},
        "access_points": {"count": 3},
        "test": {"walks": 10},
    }
    return ww.Simulation(ww.Scenario.from_data(data, overrides))


def crossings(sim):
    """How many straight moves between the test's scans meet a wall, and how many there are.

    The walls are redrawn from the scenario's rooms, walls and doors, with shapely alone.
    """
    scans, crossed = sim.test(), 0
    same_walk = scans.walk[1:] == scans.walk[:-1]
    moves = shapely.linestrings(np.stack([scans.positions[:-1, :2], scans.positions[1:, :2]], 1))
    for number, floor in enumerate(sim.plain_scenario().building.floors):
        lines = [shapely.box(*room.rect).exterior for room in floor.rooms]
        lines += [shapely.LineString([wall.start, wall.end]) for wall in floor.walls]
        doors = [shapely.Point(door.at).buffer(door.width_m / 2) for door in floor.doors]
        walls = shapely.union_all(lines).difference(shapely.union_all(doors))
        here = same_walk & ((scans.floor[1:] == number) | (scans.floor[:-1] == number))
        crossed += shapely.intersects(walls, moves[here]).sum()
    return crossed, same_walk.sum()
