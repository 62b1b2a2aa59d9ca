"""Placing access points by count, and the neighbours' outside."""

import math

import numpy as np
import shapely

from simulator.arrays import Floats, Ints
from simulator.building.areas import UniformPoints, grid_points
from simulator.building.building import Building
from simulator.building.floor_plan import FloorPlan
from simulator.draws import Draws, Keys, combine, name_keys, uniform
from simulator.scenario.fields import KeyedError
from simulator.scenario.radio import AccessPoint, Layout, Neighbours, Radio

_PERIMETER_INSET_M = 1.0
_NARROW_ASPECT = 6
"""A floor that is this many times as long as wide gets a single row of APs."""
_FEWEST_CELLS, _CELLS_PER_AP = 4000, 20
"""A floor is rasterised this finely, and the cells are then divided between its APs."""
_LLOYD_ROUNDS = 25


def lay_out(layout: Layout, building: Building, draws: Draws) -> tuple[AccessPoint, ...]:
    """`AP1`, `AP2` ... assigned to the floors round-robin."""
    names = [f"AP{number + 1}" for number in range(layout.count)]
    keys = draws.keys("layout", name_keys(names))
    floor_count = len(building.floors)
    floor = np.arange(layout.count) % floor_count
    if layout.count < floor_count:
        floor = (floor * 2 + 1) * floor_count // (2 * layout.count)
    xy = np.empty((layout.count, 2))
    for number in np.unique(floor):
        xy[floor == number] = _on_floor(
            layout.layout, building.floors[number], keys[floor == number]
        )
    return access_points_at(layout, names, xy, floor)


def place_neighbours(
    neighbours: Neighbours, building: Building, draws: Draws
) -> tuple[AccessPoint, ...]:
    """`N1`, `N2` ... at random on rings round the building, and on any of its floors."""
    names = [f"N{number + 1}" for number in range(neighbours.count)]
    keys = draws.keys("neighbours", name_keys(names))
    along, outward, upward = uniform(combine(keys, [[0], [1], [2]]))
    hull = shapely.union_all([plan.area for plan in building.floors]).convex_hull
    rings = shapely.get_exterior_ring(
        shapely.buffer(hull, neighbours.distance_m * (1 + outward) / 2)
    )
    xy = shapely.get_coordinates(shapely.line_interpolate_point(rings, along, normalized=True))
    return access_points_at(neighbours, names, xy, (upward * len(building.floors)).astype(np.int64))


def access_points_at(
    radio: Radio, names: list[str], xy: Floats, floor: Ints
) -> tuple[AccessPoint, ...]:
    settings = radio.model_dump(include=set(Radio.model_fields), exclude_none=True)
    if settings["networks"] == 1:  # Or a saved scenario would repeat it for every AP.
        del settings["networks"]
    return tuple(
        AccessPoint(name=name, at=at, floor=number, **settings)
        for name, at, number in zip(names, xy.round(2).tolist(), floor.tolist(), strict=True)
    )


def _on_floor(layout: str, plan: FloorPlan, keys: Keys) -> Floats:
    if layout == "random":
        return UniformPoints([plan]).draw(keys)[0]
    if layout == "perimeter":
        xy = _along_edge(plan.area, len(keys))
    else:
        area = plan.corridors if layout == "corridor" else plan.area
        cells = grid_points(
            area, math.sqrt(max(area.area, 1) / (_FEWEST_CELLS + _CELLS_PER_AP * len(keys)))
        )
        if len(cells) < len(keys):
            problem = "the floor has no corridor; use layout: grid, or mark a room corridor: true"
            raise KeyedError(("access_points", "layout"), problem)
        groups = (_rows if layout == "grid" else _clusters)(cells, len(keys))
        xy = np.array([_centroid(group, area) for group in groups]).round(1)
    stepped = plan.step_off_walls(xy)
    return np.where(np.isnan(stepped), xy, stepped)


def _along_edge(area: shapely.Geometry, count: int) -> Floats:
    inset = area.buffer(-_PERIMETER_INSET_M, join_style="mitre")
    edge = (area if inset.is_empty else inset).boundary
    places = shapely.line_interpolate_point(edge, (np.arange(count) + 0.5) / count, normalized=True)
    return shapely.get_coordinates(places)


def _split(cells: Floats, axis: int, weights: list[int]) -> list[Floats]:
    """Cut across `axis` into parts whose areas are as the weights."""
    ends = np.cumsum(weights)[:-1] * len(cells) // sum(weights)
    # A cut falls inside a row of cells. A golden-ratio (low-discrepancy) order splits it evenly.
    scatter = np.arange(len(cells)) * 0.618034 % 1
    return np.split(cells[np.lexsort((scatter, cells[:, axis]))], ends)


def _rows(cells: Floats, count: int) -> list[Floats]:
    """Groups of equal area, in rows. On a rectangle, their centroids form a regular grid."""
    size_m = np.ptp(cells, axis=0) + 1e-9
    short = int(size_m[1] <= size_m[0])
    shape = size_m[short] / size_m[1 - short]
    # APs in one line cannot tell its two sides apart, so only a narrow floor gets a single row.
    fewest = 2 if count > 2 and shape > 1 / _NARROW_ASPECT else 1
    rows = min(count, max(fewest, round(math.sqrt(count * shape))))
    per_row = [len(row) for row in np.array_split(np.arange(count), rows)]
    strips = zip(_split(cells, short, per_row), per_row, strict=True)
    return [group for strip, length in strips for group in _split(strip, 1 - short, [1] * length)]


def _clusters(cells: Floats, count: int) -> list[Floats]:
    """Compact groups of cells that follow corridors as they bend or branch.

    Lloyd's algorithm with farthest-point seeding. `_rows` would put pairs of APs side by side.
    """
    from scipy.spatial import KDTree  # Slow to import.

    centroids, apart_m2 = [], np.full(len(cells), np.inf)
    for _ in range(count):
        centroids.append(cells[apart_m2.argmax()])
        apart_m2 = np.minimum(apart_m2, ((cells - centroids[-1]) ** 2).sum(axis=1))
    for _ in range(_LLOYD_ROUNDS):
        nearest = KDTree(centroids).query(cells)[1]
        sizes = np.bincount(nearest, minlength=count)
        if sizes.all():
            groups = np.split(cells[np.argsort(nearest, kind="stable")], sizes.cumsum()[:-1])
            centroids = [group.mean(axis=0) for group in groups]
    return sorted(groups, key=lambda group: group.mean(axis=0).round().tolist())


def _centroid(cells: Floats, area: shapely.Geometry) -> Floats:
    centroid = cells.mean(axis=0)
    if shapely.contains_xy(area, *centroid):
        return centroid
    return cells[np.linalg.norm(cells - centroid, axis=1).argmin()]
