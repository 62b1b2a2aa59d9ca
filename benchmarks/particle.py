"""`particle` against a NumPy filter with shapely's wall test, on the same fixes and steps."""

import numpy as np
import shapely

import wallwave as ww
from benchmarks.harness import Row, ratio
from localization.tracking.base import walk_rows
from wallwave.scoring.sites import plan_of

PARTICLES, FIX_SD_M = 5000, 3.0
SITES = {
    "office": {"survey.scans": 3},
    "school": {"survey.scans": 3, "building.generate.floors": 1},
}


def numpy_filter(localizer, steps, walls, walk):
    """The same model: steps with noise, a wall test, Student's t and systematic resampling."""
    rng, fixes_m = np.random.default_rng(0), localizer.predict(walk.rss)
    xy_m = fixes_m[0] + FIX_SD_M * rng.standard_normal((PARTICLES, 2))
    weights, path_m = np.ones(PARTICLES), [fixes_m[0]]
    moves_m, periods_s = np.diff(walk.odometry_m, axis=0), np.diff(walk.time_s)
    for move_m, period_s, fix_m in zip(moves_m, periods_s, fixes_m[1:], strict=True):
        sd_m = np.sqrt(steps.variance_m2(np.hypot(*move_m), period_s))
        to_m = xy_m + move_m + sd_m * rng.standard_normal(xy_m.shape)
        # One prepared geometry is the fastest of shapely's ways; an STRtree query is slower.
        blocked = shapely.intersects(walls, shapely.linestrings(np.stack([xy_m, to_m], axis=1)))
        xy_m = np.where(blocked[:, None], xy_m, to_m)
        weights *= np.where(blocked, 0.05, 1)
        weights /= (1 + ((xy_m - fix_m) ** 2).sum(axis=1) / (4 * FIX_SD_M**2)) ** 3
        weights /= weights.sum()
        path_m.append(weights @ xy_m)
        if 1 / (weights @ weights) < PARTICLES / 2:
            quantiles = (np.arange(PARTICLES) + rng.random()) / PARTICLES
            xy_m = xy_m[np.searchsorted(weights.cumsum(), quantiles).clip(max=PARTICLES - 1)]
            weights = np.ones(PARTICLES)
    return np.array(path_m)


def compare(name, overrides):
    sim = ww.Simulation(ww.load_scenario(name, overrides | {"test": {"walks": 5}}))
    survey, test, plan = sim.survey(), sim.test(), plan_of(sim)
    walks = [test.take(rows) for rows in walk_rows(test.walk, test.time_s)]
    tracker = ww.localizer("particle", localizer="wknn", fix_sd_m=FIX_SD_M, n_particles=PARTICLES)
    tracker.fit(survey.rss, survey.positions, plan=plan)
    lines = [*shapely.linestrings(plan[0].walls_m.reshape(-1, 2, 2)), plan[0].area.boundary]
    walls = shapely.multilinestrings(shapely.get_parts(lines))
    shapely.prepare(walls)
    true_m = np.vstack([walk.positions for walk in walks])
    errors_m = []

    def as_good(*paths_m):
        errors_m.extend(np.linalg.norm(np.vstack(p) - true_m, axis=1).mean() for p in paths_m)
        return errors_m[0] < 1.1 * errors_m[1]

    yield ratio(
        f"{name}, {len(test)} scans",
        lambda: [tracker.track(w.rss, w.time_s, odometry_m=w.odometry_m) for w in walks],
        lambda: [numpy_filter(tracker.localizer_, tracker.step_model_, walls, w) for w in walks],
        as_good,
        goal=10,
    )
    yield Row("  mean error, ours and NumPy's", "{:.2f} m, {:.2f} m".format(*errors_m))


def run():
    for name, overrides in SITES.items():
        yield from compare(name, overrides)
