"""Where scans are taken: the survey's reference points and the test points."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np
import shapely

from simulator.arrays import Floats, Ints, Mask
from simulator.building.areas import grid_points
from simulator.building.building import Building
from simulator.building.floor_plan import FloorPlan
from simulator.draws import Draws, Keys, combine, direction, lowest_share, name_keys
from simulator.scenario.fields import MAX_POINTS, KeyedError, KeyPath
from simulator.scenario.measurement import Mislabelled, Survey

_OUTSIDE_TOLERANCE_M = 0.05
"""A listed point may be this far outside its floor."""
_LEAST_FILL = 1 / 50
"""The least share of its bounding box that a floor fills, as a thin diagonal building does."""
_GEOMETRY_BATCH = 50_000
"""Shapely makes an object of each point, so large grids are checked in batches."""


@dataclass(frozen=True, eq=False)
class ScanPoints:
    """Measurement points, each with the key of its random draws."""

    xy_m: Floats
    floor: Ints
    keys: Keys
    label_xy_m: Floats
    """The recorded position, which differs from `xy_m` where the survey is mislabelled."""
    z_m: Floats | None = None
    """Above the ground floor; by default each is at the receiver's height."""
    heading_rad: Floats | None = None
    """Where a walker faces; by default the receiver's settings decide."""

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: slice | Mask) -> Self:
        """Some of the rows. All of them give `self`, which a `Memo` compares by identity."""
        if isinstance(rows, slice) and rows.indices(len(self)) == (0, len(self), 1):
            return self
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    def places_m(self, building: Building, height_m: float) -> Floats:
        """(spots, 3): x, y, z, for a receiver that is `height_m` above its floor by default."""
        if self.z_m is None:
            return building.lift(self.xy_m, self.floor, height_m)
        return np.column_stack([self.xy_m, self.z_m])


def join_points(parts: list[ScanPoints]) -> ScanPoints:
    """One after another."""
    names = [name for name, values in vars(parts[0]).items() if values is not None]
    return ScanPoints(**{name: np.concatenate([vars(p)[name] for p in parts]) for name in names})


def numbered_points(xy_m: Floats, floor: Ints, first: int = 0) -> ScanPoints:
    """Points whose draws follow their index in a list, such as a scenario's test points."""
    return ScanPoints(xy_m, floor, np.arange(first, first + len(floor), dtype=np.uint64), xy_m)


def points_by_position(places_m: Floats, floor: Ints, visit: int) -> ScanPoints:
    """Points whose draws follow their position and the `visit`, whatever else is in the list.

    A position that is listed again gets draws of its own: the nth listing is keyed by n.
    """
    keys = _position_keys(f"visit {visit}", places_m * 1e6, floor)  # To the micrometre.
    order = np.argsort(keys, kind="stable")
    listing = np.empty_like(order)
    listing[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    xy_m = places_m[:, :2]
    return ScanPoints(xy_m, floor, combine(keys, listing), xy_m, places_m[:, 2])


def _position_keys(purpose: str, positions: Floats, floor: Ints) -> Keys:
    """A key for each floor and position, which is rounded to whole units."""
    return reduce(combine, [floor, *np.rint(positions.T).astype(np.int64)], name_keys([purpose]))


def random_points(building: Building, draws: Draws, first: int, stop: int) -> ScanPoints:
    """The test points from `first` up to `stop`. Each depends only on its index."""
    keys = draws.keys("test points", np.arange(first, stop))
    return numbered_points(*building.uniform_points.draw(keys), first)


def listed_points(
    points: tuple[tuple[float, ...], ...], building: Building, path: KeyPath
) -> ScanPoints:
    """Points from a scenario's list of [x, y] or [x, y, floor]."""
    if not points:
        raise KeyedError(path, "the list is empty; give at least one [x, y]")
    xy_m = np.array([point[:2] for point in points])
    floor = np.array([point[2] if len(point) == 3 else 0 for point in points], dtype=np.int64)
    for number in np.unique(floor).tolist():
        rows = np.flatnonzero(floor == number)
        area = building.floor(number, (*path, int(rows[0]))).area
        for row in rows[
            ~shapely.dwithin(area, shapely.points(xy_m[rows]), _OUTSIDE_TOLERANCE_M)
        ].tolist():
            problem = f"({xy_m[row, 0]:g}, {xy_m[row, 1]:g}) is outside floor {number}"
            raise KeyedError((*path, row), f"{problem}; move it, or widen the floor's outline")
    return numbered_points(xy_m, floor)


def check_grid_size(survey: Survey, building: Building) -> None:
    """Refuse a grid that is too fine, before memory is spent on it."""
    parts = np.concatenate([shapely.get_parts(plan.area) for plan in building.floors])
    count = shapely.area(parts).sum() / survey.spacing_m**2
    largest_cut = shapely.area(shapely.envelope(parts)).max() / survey.spacing_m**2
    if (
        survey.points is None
        and not survey.walks
        and max(count, largest_cut * _LEAST_FILL) > MAX_POINTS
    ):
        problem = f"a {survey.spacing_m:g} m grid has about {max(count, largest_cut):,.0f} points"
        cure = "use a wider spacing, or check that the plan is in metres"
        limit = f"over the limit of {MAX_POINTS:,}"
        raise KeyedError(("survey", "spacing_m"), f"{problem}, {limit}; {cure}")


def reference_grid(survey: Survey, building: Building, draws: Draws) -> ScanPoints:
    """The reference points, after the survey's `share` and `mislabelled` are applied."""
    if survey.points is None:
        spots = _grid_spots(survey, building)
    else:
        spots = listed_points(survey.points, building, ("survey", "points"))
    if survey.share < 1:
        spots = spots.take(lowest_share(draws.keys("sparse survey", spots.keys), survey.share))
        if not len(spots):
            raise KeyedError(("survey", "share"), "the survey is empty; keep a larger share")
    return mislabel(spots, survey.mislabelled, draws)


def _grid_spots(survey: Survey, building: Building) -> ScanPoints:
    on_plan = {plan: _floor_grid(survey, plan) for plan in set(building.floors)}
    grids = [on_plan[plan] for plan in building.floors]
    xy_m = np.concatenate(grids)
    if not len(xy_m):
        where = f" in the {survey.only}" if survey.only else ""
        problem = f"the survey is empty: no point of a {survey.spacing_m:g} m grid fits{where}"
        key = "only" if survey.only else "spacing_m"
        raise KeyedError(("survey", key), f"{problem}; use a smaller spacing_m, or list points")
    floor = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids])
    # Keyed by position in millimetres, so that a point keeps its noise when others come or go.
    return ScanPoints(xy_m, floor, _position_keys("grid", xy_m * 1000, floor), xy_m)


def _floor_grid(survey: Survey, plan: FloorPlan) -> Floats:
    area = plan.area
    if survey.only:
        area = plan.corridors if survey.only == "corridors" else area.difference(plan.corridors)
    grid_m = grid_points(area, survey.spacing_m)
    # Points on a wall step aside. Dropping them would empty a corridor as wide as the spacing.
    batches = np.array_split(grid_m, len(grid_m) // _GEOMETRY_BATCH + 1)
    stepped_m = np.concatenate([plan.step_off_walls(batch) for batch in batches])
    in_place = (stepped_m == grid_m).all(axis=1)
    may_step = survey.spacing_m >= 1  # On a finer grid, a step would crowd the next point.
    return stepped_m[shapely.contains_xy(area, *stepped_m.T) & (in_place | may_step)]


def mislabel(spots: ScanPoints, fault: Mislabelled, draws: Draws) -> ScanPoints:
    """The same points, with a share of their labels moved."""
    if not fault.share:
        return spots
    wrong = lowest_share(draws.keys("mislabelled", spots.keys), fault.share)
    error_m = fault.by_m * direction(draws.keys("mislabelled towards", spots.keys))
    return ScanPoints(spots.xy_m, spots.floor, spots.keys, spots.xy_m + wrong[:, None] * error_m)
