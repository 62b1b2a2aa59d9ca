"""`auto-track` and `auto-smooth`: a particle filter on `auto`'s likelihood of every cell."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from localization.arrays import Floats, Ints, Singles
from localization.auto.localizer import Auto
from localization.auto.posterior import Posterior
from localization.base import estimator
from localization.threads import serial_libraries
from localization.tracking.base import Survey, Tracker, Walk, walk_rows
from localization.tracking.cells import Cells, Places
from localization.tracking.steps import SPEED_SD_M_S

_PARTICLES = 5000
_GAIN_SD, _GAIN_M = 0.12, 100.0
_DRIFT, _SWERVE = 0.4, 1.0
_VELOCITY_S = 8.0
_POWER, _POWER_WITHOUT_STEPS, _FACTOR_POWER = 0.35, 1.1, 1.5
_FIRST_POWER = 1.0
_FRESH_S = 2.0
_MOST_COST, _MOST_COST_WITHOUT_STEPS = 4.0, 8.0
_PRIOR_POWER = 0.0
_OUTSIDE_COST, _WALL_COST = 4.0, 1.5
_STOREY_COST, _STOREY_S = 6.0, 100.0
_LOST_S = 2000.0
_FEWEST_ANCESTORS, _LONGEST_LAG = 50, 60
_COVERAGE = 0.9
_AGE=1
_RADIUS_FACTOR = 1.1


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
    and the earlier ones.

    Args:
        steps: Use the step counter's odometry, where a walk has it.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> tracker = ww.localizer("auto-track").fit(rss, places_m)
        >>> path_m, radius_m = tracker.track_with_radius(rss, time_s=[0, 4, 8])
        >>> path_m.shape, radius_m.shape
        ((3, 2), (3,))
    """

    def _fit(self, survey: Survey) -> None:
        read_at_m = _where_read_m(survey)
        auto = Auto().fit(survey.rss, read_at_m, walk=survey.walk, time_s=survey.time_s)
        self.localizer_ = auto
        self.cells_ = Cells(auto.grid_, auto.origin_m, survey.plan)
        self.factor_ = auto.calibrate_radius()
        self._axes = survey.positions.shape[1]

    def _track(self, walk: Walk) -> tuple[Floats, Floats]:
        with serial_libraries():
            clouds = self._filter(walk, self.localizer_.log_likelihoods(walk.rss))
            found = np.array([self._summary(cloud) for cloud in self._revised(clouds)])
        return found[:, : self._axes], _RADIUS_FACTOR * self.factor_ * found[:, 3]

    def _revised(self, clouds: Iterator[_Cloud]) -> Iterator[_Cloud]:
        return clouds

    def _filter(self, walk: Walk, scans: Iterable[Singles | None]) -> Iterator[_Cloud]:
        cells, rng, n = self.cells_, np.random.default_rng(0), _PARTICLES

        def noise(count: int = n) -> Places:
            return rng.standard_normal(2 * count).view(complex)

        def drawn(logs: Singles, count: int) -> tuple[Places, Ints]:
            chosen = _resample(logs - _OUTSIDE_COST * cells.outside, count, rng)
            within = (rng.random(2 * count) - 0.5).view(complex)
            return cells.places[chosen] + cells.step_m * within, cells.storeys[chosen]

        places, storeys = drawn(cells.log_prior, n)
        gains, velocities = _GAIN_SD * noise(), SPEED_SD_M_S * noise()
        periods_s = np.diff(walk.time_s, prepend=walk.time_s[0])
        moves = np.diff(walk.odometry_m @ [1, 1j], prepend=np.nan)
        unheard_s = np.inf
        for period_s, move, delay_s, logs in zip(periods_s, moves, walk.delay_s, scans, strict=True):
            before, counted = places, np.isfinite(move)
            if counted:
                kept = np.exp(-abs(move) / _GAIN_M)
                gains = kept * gains + np.sqrt(1 - kept**2) * _GAIN_SD * noise()
                drift_m = np.sqrt(_DRIFT * self.step_model_.variance_m2(abs(move), period_s))
                places = places + (1 + gains) * move + drift_m * noise()
            else:
                kept = np.exp(-period_s / _VELOCITY_S)
                earlier = velocities
                velocities = kept * earlier + np.sqrt(1 - kept**2) * SPEED_SD_M_S * noise()
                places = places + (earlier + velocities) / 2 * period_s
                places += np.sqrt(_SWERVE * period_s) * noise()
            if len(cells.heights_m) > 1:
                climbs = np.flatnonzero(rng.random(n) > np.exp(-period_s / _STOREY_S))
                storeys = storeys.copy()
                storeys[climbs] += rng.choice([-1, 1], len(climbs))
                storeys = storeys.clip(0, len(cells.heights_m) - 1)
            share = min(period_s / _FRESH_S, 1)
            weights = -_OUTSIDE_COST * share * cells.outside_at(places, storeys)
            if _WALL_COST:
                weights -= _WALL_COST * cells.blocks(before, places, storeys)
            unheard_s += period_s
            if logs is not None:
                logs = logs + np.where(
                    np.isfinite(cells.log_prior), _PRIOR_POWER * cells.log_prior.clip(-1e3), -np.inf
                )
                logs -= logs.max()
                read_at = places - (places - before) * min(_AGE * delay_s / max(period_s, 1e-3), 1)
                lost = np.flatnonzero(rng.random(n) > np.exp(-unheard_s / _LOST_S))
                if len(lost):
                    storeys = storeys.copy()
                    places[lost], storeys[lost] = drawn(_FIRST_POWER * logs, len(lost))
                    weights[lost], read_at[lost] = weights.mean(), places[lost]
                weights += share * self._scores(logs, read_at, storeys, counted)
                unheard_s = 0
            parents = _resample(weights, n, rng)
            places, storeys = places[parents], storeys[parents]
            gains, velocities = gains[parents], velocities[parents]
            yield _Cloud(places, storeys, parents)

    def _scores(self, logs: Singles, places: Places, storeys: Ints, counted: bool) -> Floats:
        cells = self.cells_
        power = (_POWER if counted else _POWER_WITHOUT_STEPS) / self.factor_**_FACTOR_POWER
        best = np.array([logs[cells.storeys == s].max() for s in range(len(cells.heights_m))])
        best = best.clip(-1e3)[storeys]
        here = np.append(logs, -np.inf)[cells.at(places, storeys)]
        most = _MOST_COST if counted else _MOST_COST_WITHOUT_STEPS
        return np.maximum(min(power, 1) * (here - best), -most) + np.maximum(best, -_STOREY_COST)

    def _summary(self, cloud: _Cloud) -> tuple[float, ...]:
        """The x, y and z of the fix, and the radius about it that holds 90 % of the particles."""
        places, z_m = cloud.places[::5], self.cells_.heights_m[cloud.storeys[::5]]
        points = np.column_stack([places.real, places.imag, z_m])
        posterior = Posterior(points, np.ones(len(points)), self.cells_.step_m)
        fix = posterior.median()
        return *fix, posterior.radius_m(fix, _COVERAGE)


@estimator
class AutoSmooth(AutoTrack):
    """`auto-track` for a finished walk: each fix also rests on the scans after it.

    Args:
        steps: Use the step counter's odometry, where a walk has it.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("auto-smooth").fit(rss, places_m).track(rss, time_s=[0, 4, 8]).shape
        (3, 2)
    """

    def _revised(self, clouds: Iterator[_Cloud]) -> Iterator[_Cloud]:
        """Each scan's particles, counted by their descendants at a later scan (Kitagawa 1996).

        That scan is as late as leaves enough distinct ancestors (Alenlöv and Olsson 2019).
        """
        waiting: deque[_Cloud] = deque()
        lines: deque[Ints] = deque()  # for each waiting cloud, the ancestor of every particle

        def oldest() -> _Cloud:
            cloud, line = waiting.popleft(), lines.popleft()
            return _Cloud(cloud.places[line], cloud.storeys[line], line)

        for cloud in clouds:
            while waiting and (
                len(waiting) >= _LONGEST_LAG
                or np.count_nonzero(np.diff(lines[0][cloud.parents])) < _FEWEST_ANCESTORS
            ):
                yield oldest()
            lines = deque([*(line[cloud.parents] for line in lines), np.arange(len(cloud.parents))])
            waiting.append(cloud)
        while waiting:
            yield oldest()


def _where_read_m(survey: Survey) -> Floats:
    """Where the surveyor was when each scan's readings were taken, a little before the scan."""
    places_m = survey.positions.copy()
    for rows in [] if survey.walk is None else walk_rows(survey.walk, survey.time_s):
        time_s, path_m = survey.time_s[rows], survey.positions[rows, :2] @ [1, 1j]
        earlier_m = np.interp(time_s - survey.delay_s[rows], time_s, path_m)
        read_m = np.where(survey.delay_s[rows] > 0, earlier_m, path_m)
        places_m[rows, 0], places_m[rows, 1] = read_m.real, read_m.imag
    return places_m


def _resample(log_weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Systematic resampling: `count` evenly spaced draws, in rising order."""
    totals = np.exp(log_weights - log_weights.max(), dtype=float).cumsum()
    return np.searchsorted(totals, (np.arange(count) + rng.random()) * (totals[-1] / count))
