"""Where each walker is at each moment: routes to random destinations, or through waypoints."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from simulator.arrays import Floats, Mask
from simulator.draws import Draws, Keys, combine, direction, normal, uniform
from simulator.scenario.fields import MAX_POINTS, KeyedError, KeyPath
from simulator.scenario.measurement import Route, Walking
from simulator.walks.navigation import Navigation

_RADII_M = np.repeat([30.0, 30.0, 8.0, 2.0], 24)
"""Candidate destinations lie within these distances, and the first that can be reached is taken.
The near ones serve a walker in a closed room."""
_ON_NEXT_FLOOR = 24
"""So many of the candidates move up or down, when the walker wants to change floors."""
_LONGEST_LEG_M = 120.0
"""Ends the search for a path, so that its cost does not grow with the building."""
_CLIMB_M_S = 0.25
"""Vertical speed on stairs: a step of 0.17 m every 0.7 s."""
_SIGHT_S = 2.0
"""A walker slows at a tight corner, to stay in sight of where they were at the last multiple of
this time. So straight lines between scans at the default period cross no wall either."""
_START_ATTEMPTS = 1000


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Corners that are joined by straight lines, walked at a steady speed."""

    time_s: Floats
    places: Floats
    """(corners, 3): x, y and the floor, counted from 0."""

    def at(self, time_s: Floats) -> Floats:
        """(times, 3). On stairs, the walker is counted on the nearer floor."""
        x_m, y_m, floor = (np.interp(time_s, self.time_s, each) for each in self.places.T)
        return np.column_stack([x_m, y_m, np.rint(floor)])

    def heading_rad(self, time_s: Floats) -> Floats:
        """The direction of travel, anticlockwise from +x; during a pause, the last one."""
        east_m, north_m = np.diff(self.places[:, :2], axis=0).T
        moves = np.flatnonzero(np.hypot(east_m, north_m) > 1e-6)
        if not moves.size:
            return np.zeros(len(time_s))
        move = moves[np.maximum(np.searchsorted(self.time_s[moves], time_s, "right") - 1, 0)]
        return np.arctan2(north_m[move], east_m[move])


def random_trajectories(
    navigation: Navigation, walking: Walking, keys: Keys, path: KeyPath
) -> list[Trajectory]:
    """A walk of `walking.duration_s` for each key, from a start that is uniform on the floors."""
    if len(keys) * walking.duration_s / min(walking.scan_period_s, _SIGHT_S) > MAX_POINTS:
        raise KeyedError(path, f"over {MAX_POINTS:,} scans; use fewer walks, or shorter ones")
    starts, waiting = np.empty((len(keys), 3)), np.arange(len(keys))
    for attempt in range(_START_ATTEMPTS):
        drawn = navigation.building.uniform_points.draw(_keys(keys[waiting], "start", attempt))
        places = starts[waiting] = np.column_stack(drawn).astype(float)
        waiting = waiting[(navigation.node_at(places) < 0) | ~_wanted(navigation, walking, places)]
        if not waiting.size:
            break
    else:
        where = f"in the {walking.only}; leave out `only`" if walking.only else "between the walls"
        raise KeyedError(path, f"there is no room to walk {where}")
    return [
        _timed(navigation, walking, key, _wander(navigation, walking, key, at), walking.duration_s)
        for key, at in zip(keys[:, None], starts, strict=True)
    ]


def listed_trajectory(
    navigation: Navigation, walking: Walking, key: Keys, route: Route, path: KeyPath
) -> Trajectory:
    """The walk through a route's waypoints, by the shortest way from each to the next."""
    legs: list[Floats] = []
    for index, waypoint in enumerate(route.waypoints):
        x_m, y_m, floor = (*waypoint, 0)[:3]
        here, named = (*path, "waypoints", index), f"({x_m:g}, {y_m:g}) on floor {floor:g}"
        navigation.building.floor(int(floor), here)
        place = navigation.standing_place(np.array([x_m, y_m, floor], dtype=float))
        if place is None:
            raise KeyedError(here, f"{named} is outside the floor, or has no room to stand")
        leg = navigation.path(legs[-1][-1], place[None]) if legs else place[None]
        if leg is None:
            cure = "walls close it off; add a door at least 0.5 m wide"
            if legs[-1][-1, 2] != floor:
                cure = "give the lower floors `stairs`, and doors that lead to them"
            raise KeyedError(here, f"no way leads to {named} from the waypoint before: {cure}")
        legs.append(leg)
    return _timed(navigation, walking, key, iter(legs[1:] or legs), None)


def _keys(keys: Keys, purpose: str, number: int | range = 0) -> Keys:
    return combine(Draws(0).keys(purpose, keys), number)


def _wanted(navigation: Navigation, walking: Walking, places: Floats) -> Mask:
    """Which places are in the part of the building that `walking.only` names."""
    wanted = np.full(len(places), True)
    for floor, plan in enumerate(navigation.building.floors if walking.only else ()):
        if (here := places[:, 2] == floor).any():
            in_corridor = shapely.contains_xy(plan.corridors, *places[here, :2].T)
            wanted[here] = in_corridor == (walking.only == "corridors")
    return wanted


def _wander(navigation: Navigation, walking: Walking, key: Keys, place: Floats) -> Iterator[Floats]:
    """The paths to one random destination after another."""
    for number in itertools.count():
        keys = combine(_keys(key, "destination", number), range(len(_RADII_M)))
        radius_m = _RADII_M * np.sqrt(uniform(combine(keys, 0)))
        goals = place + np.insert(radius_m[:, None] * direction(combine(keys, 1)), 2, 0, axis=1)
        if uniform(_keys(key, "stairs", number))[0] < walking.stairs_share:
            goals[:_ON_NEXT_FLOOR, 2] += np.sign(normal(combine(keys[:_ON_NEXT_FLOOR], 2)))
        leg = navigation.path(place, goals[_wanted(navigation, walking, goals)], _LONGEST_LEG_M)
        if leg is None:
            yield place[None]
            return
        yield leg
        place = leg[-1]


def _timed(
    navigation: Navigation,
    walking: Walking,
    key: Keys,
    legs: Iterator[Floats],
    duration_s: float | None,
) -> Trajectory:
    """Legs at the walker's own speed, with a pause after each, up to the duration if given."""
    speed_m_s = walking.speed_m_s * math.exp(walking.speed_spread * normal(_keys(key, "speed"))[0])
    times_s, places, end_s = [], [], 0.0
    for number, leg in enumerate(legs):
        moves_s = np.hypot(*np.diff(leg[:, :2], axis=0).T) / speed_m_s
        moves_s += np.abs(navigation.rise_m(leg[:-1], leg[1:])) / _CLIMB_M_S
        pause_s = -walking.pause_s * np.log(uniform(_keys(key, "pause", number)))
        times_s.append(end_s + np.r_[0, moves_s, pause_s].cumsum())
        places += [leg, leg[-1:]]
        end_s = times_s[-1][-1]
        if end_s > (duration_s or math.inf) + _SIGHT_S:
            break
    return _slowed_at_corners(navigation, Trajectory(np.concatenate(times_s), np.vstack(places)))


def _slowed_at_corners(navigation: Navigation, steady: Trajectory) -> Trajectory:
    """The same route, with the timing that `_SIGHT_S` describes."""
    reached_s = [0.0]  # The time on the steady walk that is reached at each multiple.
    while reached_s[-1] < steady.time_s[-1]:
        ahead_s = reached_s[-1] + _SIGHT_S * np.arange(9)
        ahead = steady.at(ahead_s)
        mesh = navigation.meshes[int(ahead[0, 2])]
        clear = mesh.in_sight(ahead[:-1, :2], ahead[1:, :2]) & (ahead[:-1, 2] == ahead[0, 2])
        if count := int(np.cumprod(clear).sum()):
            reached_s += ahead_s[1 : count + 1].tolist()
            continue
        # Stop short, at the last corner in sight. The next corner always is.
        first, stop = np.searchsorted(steady.time_s, ahead_s[:2], "right")
        seen = mesh.in_sight(ahead[0, :2], steady.places[first : max(stop, first + 1), :2])
        reached_s.append(steady.time_s[first + np.flatnonzero(seen).max(initial=0)])
    steady_s = np.union1d(steady.time_s, np.minimum(reached_s, steady.time_s[-1]))
    time_s = np.interp(steady_s, reached_s, _SIGHT_S * np.arange(len(reached_s)))
    places = [np.interp(steady_s, steady.time_s, each) for each in steady.places.T]
    return Trajectory(time_s, np.column_stack(places))
