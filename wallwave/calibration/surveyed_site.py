"""The floors and the area that a survey covers: a plan where there is none, or what one lacks."""

from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from localization.places import reference_points
from localization.storeys import find_storeys
from simulator.arrays import Floats, Ints, Mask
from simulator.building.areas import grid_points
from simulator.errors import InputError
from simulator.scans import Scans
from simulator.scenario.fields import MAX_FLOORS
from simulator.simulation import Simulation
from wallwave.simulation.scenario import Scenario

FEWEST_PLACES = 10
"""To find APs' places. Each has four unknowns: x, y, floor and power."""
_STOREY_M, _STOREY_RANGE_M = 3.0, (2.0, 100.0)
_EXPONENT_WITHOUT_WALLS = 2.5
"""The prior. Fits of distance alone to public surveys give 1.8 to 3.5."""
_BRIDGED_SPACINGS, _LEAST_BRIDGED_M = 3, 5.0
"""Places are joined across gaps of up to so many spacings, and always across a corridor's width."""
_MARGIN_RANGE_M = (0.5, 2.0)
"""The area reaches half a spacing beyond the outermost places, within these limits."""
_UNSURVEYED_SIDE_M = 0.2
"""A floor without scans keeps the numbering, but is too small to be tested on."""
_MOST_OF_THE_PLAN, _TEST_POINTS = 0.8, 500
"""A survey that covers this share of a plan is tested all over it; another at so many points."""


def blank_plan(scans: Scans, name: str) -> tuple[Scenario, Ints]:
    """A scenario without walls that surveys as the scans did, and the floor of each scan.

    Its one AP only makes it valid.
    """
    labels = find_storeys(scans.positions)[1] if scans.floor is None else scans.floor.astype(int)
    first, floor = int(labels.min()), labels - labels.min()
    if floor.max() >= MAX_FLOORS:
        raise InputError(f"the scans are on floors {first} to {labels.max()}; check `floor=`")
    points, scan_count = survey_of(scans.positions[:, :2], floor)
    if len(points) < FEWEST_PLACES:
        raise InputError(
            f"the scans are at {len(points)} place(s), too few to find where the APs are; survey "
            f"at least {FEWEST_PLACES}, spread over the site, or give a scenario that lists the APs"
        )
    floors = []
    for number, height_m in enumerate(_storey_heights_m(scans.positions, floor)):
        xy_m = points[points[:, 2] == number, :2]
        nowhere = shapely.box(*points[0, :2], *points[0, :2] + _UNSURVEYED_SIDE_M)
        area = _around(xy_m, np.ones(len(xy_m), bool)) if len(xy_m) else nowhere
        floors.append({"height_m": height_m, "outline": _shapes(area)})
    data = {
        "name": name,
        "description": "A twin of a site, without walls. Its outline is what was surveyed.",
        "building": {"floors": floors, "first_floor": first},
        "access_points": {"count": 1},
        "propagation": {"exponent": _EXPONENT_WITHOUT_WALLS, "endless_slabs": True},
        "survey": {"points": points.tolist(), "scans": scan_count},
    }
    return Scenario.from_data(data), labels


def survey_of(xy_m: Floats, floor: Ints) -> tuple[Floats, int]:
    """The places of some scans, as (n, 3) x, y and floor, and the median count of scans at one."""
    # Floors are put 10 m apart, so that no place spans two.
    places, place = reference_points(np.column_stack([xy_m, 10 * floor]))
    return (places / (1, 1, 10)).round(2) + 0.0, int(np.median(np.bincount(place)))


def as_surveyed(sim: Simulation, points: Floats, scan_count: int) -> dict[str, Any]:
    """Overrides that survey at these `points` of a plan, and test over the area that they cover."""
    random, areas, tests = np.random.default_rng(sim.scenario.seed), {}, []
    for number in np.unique(points[:, 2]).astype(int).tolist():
        xy_m = points[points[:, 2] == number, :2]
        areas[number] = _around(xy_m, np.ones(len(xy_m), bool)) & sim.building.floors[number].area
    total_m2 = sum(area.area for area in areas.values())
    survey = {"survey": {"points": points.tolist(), "scans": scan_count}}
    if total_m2 > _MOST_OF_THE_PLAN * sum(plan.area.area for plan in sim.building.floors):
        return survey | {"test": {}}
    for number, area in areas.items():
        # A grid that is finer than needed, of which a random part is kept.
        grid_m = grid_points(area, np.sqrt(total_m2 / _TEST_POINTS) / 3).round(2)
        tests += np.insert(grid_m, 2, number, axis=1).tolist()
    return survey | {"test": {"points": random.permutation(tests)[:_TEST_POINTS].tolist()}}


def widened(sim: Simulation, points: Floats) -> dict[str, Any]:
    """Overrides that add to each floor what was surveyed outside it, such as a bridge."""
    overrides, number = {}, 0
    for index, floor in enumerate(sim.scenario.building.floors or ()):
        area = sim.building.floors[number].area
        xy_m = points[(points[:, 2] >= number) & (points[:, 2] < number + floor.repeat), :2]
        number += floor.repeat
        if (outside := ~shapely.intersects_xy(area, *xy_m.T)).any():
            overrides[f"building.floors.{index}.outline"] = _shapes(area | _around(xy_m, outside))
    return overrides


def _storey_heights_m(positions_m: Floats, floor: Ints) -> list[float]:
    surveyed = np.unique(floor)
    if positions_m.shape[1] == 2 or len(surveyed) == 1:
        return [_STOREY_M] * (floor.max() + 1)
    z_m = [np.median(positions_m[floor == number, 2]) for number in surveyed]
    heights_m = np.diff(np.interp(range(floor.max() + 1), surveyed, z_m)).clip(*_STOREY_RANGE_M)
    return [*heights_m.round(2).tolist(), round(float(heights_m[-1]), 2)]


def _around(xy_m: Floats, wanted: Mask) -> shapely.Geometry:
    """The alpha shape of some places (Edelsbrunner et al. 1983), where it touches a `wanted` one.

    That is the short edges and small triangles of their Delaunay triangulation, with a margin.
    """
    nearest_m = np.nan_to_num(KDTree(xy_m).query(xy_m, [2])[0], posinf=0)
    usual_m, wide_m = np.percentile(nearest_m, [50, 90])
    longest_m = max(_BRIDGED_SPACINGS * wide_m, _LEAST_BRIDGED_M)
    every, some = shapely.multipoints(xy_m), shapely.multipoints(xy_m[wanted])
    edges, triangles = (
        shapely.get_parts(shapely.delaunay_triangles(every, only_edges=only))
        for only in (True, False)
    )
    corners_m = shapely.get_coordinates(triangles).reshape(-1, 4, 2)
    small = np.linalg.norm(np.diff(corners_m, axis=1), axis=2).max(axis=1, initial=0) <= longest_m
    parts = np.concatenate([edges[shapely.length(edges) <= longest_m], triangles[small]])
    shapely.prepare(some)
    core = shapely.union_all([*parts[shapely.intersects(some, parts)], some])
    margin_m = np.clip(usual_m / 2, *_MARGIN_RANGE_M)
    return core.buffer(margin_m, quad_segs=2).simplify(margin_m / 2)


def _shapes(area: shapely.Geometry) -> list[dict[str, Any]]:
    """As a scenario's `outline`, to the millimetre."""
    shapes = []
    for part in shapely.get_parts(shapely.set_precision(area, 0.001)):
        outer, *holes = (ring.coords[:-1] for ring in shapely.get_rings(part))
        shapes.append({"polygon": outer, "holes": holes})
    return shapes
