"""`auto-track` and `auto-smooth`: a particle filter on `auto`'s likelihood of every cell.

The constants were chosen on held-out survey walks of three mall floors, and on simulations.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from localization.arrays import Floats, Ints, Singles
from localization.auto.localizer import Auto
from localization.auto.posterior import Posterior
from localization.base import estimator
from localization.threads import serial_libraries
from localization.tracking.base import Survey, Tracker, Walk
from localization.tracking.cells import Cells, Places
from localization.tracking.motion import Particles, systematic_sample

_PARTICLES = 5000
_PARTICLES_FOR_A_FIX = 1000
_POWER = {True: 0.35, False: 1.5}
"""With steps and without, the power that a scan's likelihood is raised to. It is low because the
map's errors persist along a walk, which matters most where steps tie many scans together."""
_POWER_EXPONENT, _LEAST_FACTOR = 1.5, 0.8
"""`auto`'s radius factor says how overconfident the map is. Raised to this exponent, it divides
that power. It has a least value, since even a modest map has errors that persist."""
_RADIUS_EXPONENT = {True: 0.8, False: 1.1}
"""With steps and without: raised to this, a radius factor above 1 widens the particles' radius."""
_MOST_COST = {True: 2.5, False: 8.0}
"""The most log weight that a scan can take from a particle, which may be where no survey went."""
_STOREY_COST = 6.0
"""The same for being on the wrong storey."""
_OUTSIDE_COST, _WALL_COST = 3.0, 2.5
"""Log weights for leaving the walkable area and for crossing a wall. Both are finite, since plans
have mistakes, and a path may bend through a door between two scans."""
_FULL_PERIOD_S = 2.0
"""Scans that come faster than this repeat each other, and count in proportion to their period."""
_LOST_S, _RESTART_POWER = 2000.0, 0.7
"""Each particle restarts about this often, at a place drawn from the likelihood to this power."""
_FEWEST_ANCESTORS, _LONGEST_LAG = 50, 60


class _Cloud(NamedTuple):
    """Equally probable particles at one scan."""

    places: Places
    storeys: Ints
    parents: Ints
    """Each one's particle in the cloud before, in rising order."""


@estimator
class AutoTrack(Tracker):
    """Follows a walker live on `auto`'s radio map, and says how sure it is. It needs no tuning.

    It uses the step counter and the floor plan where there are any. A fix rests on its own scan
    and the earlier ones. `track_with_radius` also gives each fix's 90 % radius in metres.

    Args:
        steps: Use the step counter's odometry, where a walk has it (default True).

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> tracker = ww.localizer("auto-track").fit(rss, places_m)
        >>> path_m, radius_m = tracker.track_with_radius(rss, time_s=[0, 4, 8])
        >>> path_m.shape, radius_m.shape
        ((3, 2), (3,))
    """

    _WIDENING: ClassVar = 1.0
    """A factor on the particles' radius."""

    def _fit(self, survey: Survey) -> None:
        auto = Auto().fit(survey.rss, survey.positions, walk=survey.walk, time_s=survey.time_s)
        self.localizer_, self.factor_ = auto, max(auto.calibrate_radius(), _LEAST_FACTOR)
        self.cells_ = Cells(auto.grid_, auto.origin_m, survey.plan)

    def _track(self, walk: Walk) -> tuple[Floats, Floats]:
        depth = _STOREY_COST + max(cost / self._power(key) for key, cost in _MOST_COST.items())
        likelihoods = self.localizer_.log_likelihoods(walk.rss, depth)
        with serial_libraries():
            clouds = self._revised(self._filter(walk, likelihoods))
            found = np.array([self._summary(cloud) for cloud in clouds])
        has_steps = np.isfinite(walk.odometry_m).all(axis=1)
        exponent = np.where(has_steps, _RADIUS_EXPONENT[True], _RADIUS_EXPONENT[False])
        widening = self._WIDENING * max(self.factor_, 1) ** exponent
        return found[:, : len(self.localizer_.origin_m)], widening * found[:, 3]

    def _filter(self, walk: Walk, likelihoods: Iterable[Singles | None]) -> Iterator[_Cloud]:
        """The bootstrap filter of Gordon, Salmond and Smith (1993)."""
        cells, rng = self.cells_, np.random.default_rng(0)
        particles = Particles(*self._draw(cells.log_prior, _PARTICLES, rng), rng)
        gaps_s = np.diff(walk.time_s)
        # A repeated time comes from a coarse clock, so the scan still counts.
        periods_s = np.r_[0, np.where(gaps_s > 0, gaps_s, _FULL_PERIOD_S)]
        moves_m = np.diff(walk.odometry_m @ [1, 1j], prepend=np.nan)
        unheard_s = np.inf  # So that all particles restart at the first scan that hears an AP.
        for period_s, move_m, logs in zip(periods_s, moves_m, likelihoods, strict=True):
            before, has_steps = particles.places, bool(np.isfinite(move_m))
            if has_steps:
                particles.step(move_m, self.step_model_.variance_m2(abs(move_m), period_s))
            else:
                particles.wander(period_s)
            particles.climb(period_s, len(cells.heights_m))
            places, storeys = particles.places, particles.storeys
            share = min(period_s / _FULL_PERIOD_S, 1)
            log_weights = -_OUTSIDE_COST * share * cells.outside_at(places, storeys)
            log_weights -= _WALL_COST * cells.blocks(before, places, storeys)
            unheard_s += period_s
            if logs is not None:
                lost = rng.random(_PARTICLES) >= np.exp(-unheard_s / _LOST_S)
                lost |= cells.far_from(places)
                places[lost], storeys[lost] = self._draw(_RESTART_POWER * logs, lost.sum(), rng)
                log_weights[lost], unheard_s = log_weights.mean(), 0
                log_weights += share * self._scores(logs - logs.max(), particles, has_steps)
            parents = systematic_sample(log_weights, _PARTICLES, rng)
            particles.keep(parents)
            yield _Cloud(particles.places, particles.storeys, parents)

    def _revised(self, clouds: Iterator[_Cloud]) -> Iterator[_Cloud]:
        """A live tracker revises nothing."""
        return clouds

    def _draw(self, logs: Singles, count: int, rng: np.random.Generator) -> tuple[Places, Ints]:
        """Places and storeys, from a log weight for each cell."""
        cells = self.cells_
        chosen = systematic_sample(logs - _OUTSIDE_COST * cells.outside, count, rng)
        within = (rng.random(2 * count) - 0.5).view(complex)
        return cells.places[chosen] + cells.step_m * within, cells.storeys[chosen]

    def _scores(self, logs: Singles, particles: Particles, has_steps: bool) -> Floats:
        """A scan's log weights: for each particle's storey, and for its place on that storey."""
        best = np.nan_to_num(self.cells_.best_by_storey(logs))[particles.storeys].astype(float)
        here = np.append(logs, -np.inf)[self.cells_.at(particles.places, particles.storeys)]
        on_storey = self._power(has_steps) * (here - best)
        return best.clip(-_STOREY_COST) + on_storey.clip(-_MOST_COST[has_steps])

    def _power(self, has_steps: bool) -> float:
        return min(_POWER[has_steps] / self.factor_**_POWER_EXPONENT, 1)

    def _summary(self, cloud: _Cloud) -> tuple[float, ...]:
        """The x, y and z of the fix, and the radius about it that holds 90 % of the particles."""
        some = slice(None, None, _PARTICLES // _PARTICLES_FOR_A_FIX)
        places, z_m = cloud.places[some], self.cells_.heights_m[cloud.storeys[some]]
        points = np.column_stack([places.real, places.imag, z_m])
        posterior = Posterior(points, np.ones(len(points)), self.cells_.step_m)
        fix = posterior.median()
        return *fix, posterior.radius_m(fix, 0.9)


@estimator
class AutoSmooth(AutoTrack):
    """`auto-track` for a finished walk: each fix also rests on the scans after it.

    Args:
        steps: Use the step counter's odometry, where a walk has it (default True).

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("auto-smooth").fit(rss, places_m).track(rss, time_s=[0, 4, 8]).shape
        (3, 2)
    """

    _WIDENING: ClassVar = 1.15

    def _revised(self, clouds: Iterator[_Cloud]) -> Iterator[_Cloud]:
        """Each scan's particles, counted by their descendants at a later scan (Kitagawa 1996).

        That scan is as late as leaves `_FEWEST_ANCESTORS`, and at most `_LONGEST_LAG` scans on.
        """
        waiting: deque[_Cloud] = deque()
        lines: deque[Ints] = deque()  # For each waiting cloud, the ancestor of every particle.

        def oldest() -> _Cloud:
            cloud, line = waiting.popleft(), lines.popleft()
            return _Cloud(cloud.places[line], cloud.storeys[line], line)

        for cloud in clouds:
            while waiting and (
                len(waiting) >= _LONGEST_LAG
                or np.count_nonzero(np.diff(lines[0][cloud.parents])) < _FEWEST_ANCESTORS
            ):
                yield oldest()
            lines = deque([*(line[cloud.parents] for line in lines), np.arange(_PARTICLES)])
            waiting.append(cloud)
        while waiting:
            yield oldest()
