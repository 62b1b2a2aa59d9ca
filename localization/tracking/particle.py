"""A bootstrap particle filter (Gordon, Salmond and Smith 1993) that keeps to the plan."""

import math
from typing import Annotated

import numba
import numpy as np
from pydantic import Field

from localization.arrays import Floats, Ints, Mask
from localization.base import estimator
from localization.parameters import Seed, random_generator
from localization.storeys import nearest_storey
from localization.tracking.barriers import Barriers
from localization.tracking.base import Survey, Walk
from localization.tracking.fixes import Fixes, FixTracker
from localization.tracking.steps import SPEED_SD_M_S

_COURSE_S = 6.0
"""Without steps, a walker's velocity is remembered for about this long."""
_LONGEST_GAP_S = 20.0
"""After a longer silence, the walker may have turned several corners, so the filter restarts."""
_BLOCKED_WEIGHT = 0.05
"""A particle that meets a wall stays, with this share of its weight. It is not 0, since a true
path may bend through a door between two scans where the straight move does not."""
_FRESH_SHARE, _LOST_CHANCE = 0.02, 0.002
"""At each scan, the first share of the particles start anew around the fix, with the second as
their total weight. So a filter that is caught in the wrong room finds its way back."""
_FARTHEST_M = 1000.0
"""From a fix, in the search for walkable ground."""


@estimator
class Particle(FixTracker):
    """A particle filter over the fixes of any localizer.

    Each particle is a guess at the position. It moves by the counted steps, or without them at a
    velocity of its own, and never through a wall of the plan that `fit` is given. The fix is the
    particle nearest to their weighted mean, so it lies where people can be.

    Args:
        localizer: The name of a single-scan method, or an unfitted estimator (default "auto").
        steps: Use the step counter's odometry, where a walk has it (default True).
        n_particles: How many guesses are kept (default 2,000).
        use_plan: Keep to the plan, where there is one (default True).
        fix_sd_m: A fix's error along each axis, in metres. By default it is read from the
            localizer's own radius, or else measured on a held-out fifth of the survey.
        random_state: Seeds the particles, alike for every walk (default 0).
        ap_positions: (APs, 3) metres, for a localizer that ranges to known APs (default None).

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> tracker = ww.localizer("particle", localizer="wknn").fit(rss, places_m)
        >>> tracker.track(rss, time_s=[0, 4, 8]).shape
        (3, 2)
    """

    n_particles: Annotated[int, Field(ge=100, le=1_000_000)] = 2000
    use_plan: bool = True
    random_state: Seed | None = 0

    def _fit(self, survey: Survey) -> None:
        super()._fit(survey)
        plan = survey.plan if self.use_plan and survey.plan else ()
        self.heights_m_ = np.array([storey.height_m for storey in plan] or [0.0])
        self.barriers_ = [Barriers.of(storey) for storey in plan or [None]]

    def _filter(self, walk: Walk, fixes: Fixes) -> Floats:
        cloud = Cloud(self.n_particles, random_generator(self.random_state))
        z_m = fixes.z_m[:, 0] if fixes.z_m.size else np.zeros(len(fixes.xy_m))
        storeys = nearest_storey(self.heights_m_, z_m)
        periods_s = np.diff(walk.time_s, prepend=-np.inf)
        moves_m = np.diff(walk.odometry_m, axis=0, prepend=np.nan)
        # To the millimetre, or the last bits of a fix would send the particles another way.
        path_m, sds_m, started = fixes.xy_m.round(3), fixes.sd_m.round(3), False
        for scan, (fix_m, sd_m) in enumerate(zip(path_m.copy(), sds_m, strict=True)):
            barriers, period_s = self.barriers_[storeys[scan]], periods_s[scan]
            started &= period_s <= _LONGEST_GAP_S
            if started and storeys[scan] != storeys[scan - 1]:
                cloud.weights *= barriers.holds(cloud.xy_m)
                started = bool(cloud.weights.any())
            if started:
                if np.isfinite(moves_m[scan]).all():
                    variance_m2 = self.step_model_.variance_m2(math.hypot(*moves_m[scan]), period_s)
                    cloud.step(moves_m[scan], math.sqrt(variance_m2), barriers)
                else:
                    cloud.wander(period_s, barriers)
            if math.isfinite(sd_m):
                share, chance = (_FRESH_SHARE, _LOST_CHANCE) if started else (1.0, 1.0)
                cloud.correct(fix_m, sd_m, share, chance, barriers)
                started = True
            if started:
                path_m[scan] = cloud.estimate_m()
        return path_m


class Cloud:
    """Weighted particles on one storey."""

    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.xy_m, self.weights = np.zeros((count, 2)), np.ones(count)
        self.velocity_m_s = SPEED_SD_M_S * rng.standard_normal((count, 2))

    def step(self, move_m: Floats, sd_m: float, barriers: Barriers) -> None:
        to_m = self.rng.standard_normal(self.xy_m.shape)
        _add_step(to_m, sd_m, self.xy_m, move_m)
        self._move(to_m, barriers)

    def wander(self, period_s: float, barriers: Barriers) -> None:
        """Each velocity is an Ornstein-Uhlenbeck process."""
        kept = math.exp(-period_s / _COURSE_S)
        self.velocity_m_s *= kept
        change_m_s = SPEED_SD_M_S * math.sqrt(1 - kept**2)
        self.velocity_m_s += change_m_s * self.rng.standard_normal(self.xy_m.shape)
        self._move(self.xy_m + period_s * self.velocity_m_s, barriers)

    def correct(
        self, fix_m: Floats, sd_m: float, share: float, chance: float, barriers: Barriers
    ) -> None:
        """Weigh by a fix, and restart `share` of the particles around it, with weight `chance`."""
        count = round(share * len(self.weights))
        rows = self.rng.choice(len(self.weights), count, replace=False)
        _weigh(self.weights, self.xy_m, fix_m, sd_m, 1 - chance)
        self.xy_m[rows], self.weights[rows] = (
            self._around(fix_m, sd_m, count, barriers),
            chance / count,
        )

    def estimate_m(self) -> Floats:
        """The particle nearest to the mean. Then resample, if few particles hold the weight."""
        nearest, effective = _centre(self.weights, self.xy_m)
        estimate_m = self.xy_m[nearest].copy()
        if effective < len(self.weights) / 2:
            rows = _systematic_sample(self.weights, self.rng.random())
            self.xy_m = self.xy_m.take(rows, axis=0)
            self.velocity_m_s = self.velocity_m_s.take(rows, axis=0)
            self.weights = np.ones(len(rows))
        return estimate_m

    def _move(self, to_m: Floats, barriers: Barriers) -> None:
        _hold_back(barriers.blocks(self.xy_m, to_m), self.xy_m, to_m, self.weights)
        self.xy_m = to_m

    def _around(self, fix_m: Floats, sd_m: float, count: int, barriers: Barriers) -> Floats:
        """Walkable points near a fix."""
        while True:
            xy_m = fix_m + sd_m * self.rng.standard_normal((count, 2))
            if (inside := barriers.holds(xy_m)).any():
                return np.resize(xy_m[inside], (count, 2))
            if (sd_m := 2 * sd_m) > _FARTHEST_M:
                raise ValueError("the plan has no walkable area near the survey; check its frame")


@numba.njit(nogil=True, cache=True)
def _add_step(noise: Floats, sd_m: float, xy_m: Floats, move_m: Floats) -> None:
    for row in range(len(xy_m)):
        for axis in range(2):
            noise[row, axis] = xy_m[row, axis] + move_m[axis] + sd_m * noise[row, axis]


@numba.njit(nogil=True, cache=True)
def _hold_back(blocked: Mask, from_m: Floats, to_m: Floats, weights: Floats) -> None:
    for row in range(len(blocked)):
        if blocked[row]:
            to_m[row, 0], to_m[row, 1] = from_m[row, 0], from_m[row, 1]
            weights[row] *= _BLOCKED_WEIGHT


@numba.njit(nogil=True, cache=True)
def _weigh(weights: Floats, xy_m: Floats, fix_m: Floats, sd_m: float, prior: float) -> None:
    """By Student's t with 4 degrees of freedom: fixes are now and then far off."""
    prior /= weights.sum()
    for row in range(len(weights)):
        apart_m2 = (xy_m[row, 0] - fix_m[0]) ** 2 + (xy_m[row, 1] - fix_m[1]) ** 2
        weights[row] *= prior / (1 + apart_m2 / (4 * sd_m**2)) ** 3


@numba.njit(nogil=True, cache=True)
def _centre(weights: Floats, xy_m: Floats) -> tuple[int, float]:
    """The live particle nearest to the mean, and the effective number of particles."""
    weights /= weights.sum()
    x_m = y_m = squares = 0.0
    for row, weight in enumerate(weights):
        x_m, y_m = x_m + weight * xy_m[row, 0], y_m + weight * xy_m[row, 1]
        squares += weight**2
    nearest, least_m2 = 0, np.inf
    for row, weight in enumerate(weights):
        apart_m2 = (xy_m[row, 0] - x_m) ** 2 + (xy_m[row, 1] - y_m) ** 2
        if apart_m2 < least_m2 and weight > 0:
            nearest, least_m2 = row, apart_m2
    return nearest, 1 / squares


@numba.njit(nogil=True, cache=True)
def _systematic_sample(weights: Floats, offset: float) -> Ints:
    """Rows in proportion to weights that sum to 1, at evenly spaced quantiles (Kitagawa 1996)."""
    count, row, below = len(weights), 0, weights[0]
    rows = np.empty(count, dtype=np.int64)
    for sample in range(count):
        while below * count <= sample + offset and row < count - 1:
            row += 1
            below += weights[row]
        rows[sample] = row
    return rows
