"""A navigation mesh: the floor between the walls as triangles, and shortest paths over them.

The graph has a node in the middle of each triangle and of each side that two triangles share.
A triangle is convex and holds no wall, so no edge of the graph crosses one.
"""

import itertools
import math
from functools import lru_cache

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from simulator.arrays import Floats, Ints, Mask
from simulator.building.building import Building
from simulator.building.floor_plan import WALL_CLEARANCE_M, FloorPlan
from simulator.scenario.fields import KeyedError

_TILE_M, _MOST_TILES = 8.0, 20_000
"""The floor is cut into tiles first, which keeps triangles short and their cost linear."""
_REACH_M = 2 * WALL_CLEARANCE_M
"""A point that is too near a wall moves this far, at most, to where one can stand."""
_GRAZE_M = 0.01
"""A line of sight that comes this near a wall is blocked."""
_CORNER_SPACING_M = 1.0
"""A straightened path may turn at points this far apart along the old one."""
_STAIRS_RUN = 3.0
"""Stairs count as a path of this many times their height."""


class FloorMesh:
    """The part of one floor that is clear of walls, and its graph."""

    def __init__(self, plan: FloorPlan) -> None:
        walls = shapely.linestrings(plan.barriers_m)
        solid = shapely.union_all(shapely.buffer(walls, WALL_CLEARANCE_M, cap_style="square"))
        # In a normal form, so that the mesh does not depend on how the walls were cut or ordered.
        self.free = plan.area.buffer(-2 * _GRAZE_M, join_style="mitre").difference(solid)
        self.free = shapely.set_precision(self.free, 1e-4).normalize().simplify(2e-4)
        shapely.prepare(self.free)
        self._obstacles = shapely.STRtree([*walls, *shapely.get_parts(plan.area.boundary)])
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(self._tiles(plan)))
        self.triangles = shapely.STRtree(triangles)

        corners_m = shapely.get_coordinates(triangles).reshape(-1, 4, 2)
        middles_m = (corners_m[:, :3] + corners_m[:, 1:]) / 2
        sides_m, side = np.unique(middles_m.view(complex), return_inverse=True)
        side = side.reshape(-1, 3)
        self.nodes_m = np.vstack([corners_m[:, :3].mean(axis=1), sides_m[:, None].view(float)])
        """The triangles' middles, in their order, and then the sides'."""
        is_shared = np.r_[np.full(len(side), True), np.bincount(side.ravel()) > 1]
        nodes = np.column_stack([np.arange(len(side)), len(side) + side])
        edges = nodes[:, list(itertools.combinations(range(4), 2))].reshape(-1, 2)
        self.edges = edges[is_shared[edges].all(axis=1)]

    def _tiles(self, plan: FloorPlan) -> Floats:
        x0, y0, x1, y1 = plan.area.bounds
        tile_m = max(_TILE_M, math.sqrt((x1 - x0) * (y1 - y0) / _MOST_TILES))
        offset_m = tile_m / math.e  # Off the round numbers that walls lie on.
        cuts = [[(x, y0), (x, y1)] for x in np.arange(x0 + offset_m, x1, tile_m)]
        cuts += [[(x0, y), (x1, y)] for y in np.arange(y0 + offset_m, y1, tile_m)]
        lines = shapely.union_all([self.free.boundary, shapely.MultiLineString(cuts)])
        faces = shapely.get_parts(shapely.polygonize([lines]))
        return faces[shapely.intersects(self.free, shapely.point_on_surface(faces))]

    def triangle_at(self, xy_m: Floats) -> Ints:
        """For each of (n, 2) points; -1 where nobody can stand."""
        found = np.full(len(xy_m), -1)
        np.maximum.at(found, *self.triangles.query(shapely.points(xy_m), "intersects"))
        return found

    def in_sight(self, from_m: Floats, to_m: Floats) -> Mask:
        """Which straight lines meet no wall and stay on the floor."""
        lines = shapely.linestrings(np.stack(np.broadcast_arrays(from_m, to_m), axis=1))
        clear = np.full(len(lines), True)
        clear[self._obstacles.query(lines, "dwithin", _GRAZE_M)[0]] = False
        return clear

    def straighten(self, path_m: Floats) -> Floats:
        """A path without the corners that can be cut while keeping clear of the walls."""
        if (line := shapely.LineString(path_m)).length:
            path_m = shapely.get_coordinates(line.segmentize(_CORNER_SPACING_M))
        kept = [0]
        while (first := kept[-1] + 1) < len(path_m):
            ends_m = np.broadcast_arrays(path_m[kept[-1]], path_m[first : first + 100])
            clear = shapely.contains_properly(self.free, shapely.linestrings(np.stack(ends_m, 1)))
            kept.append(first + np.flatnonzero(clear).max(initial=0))
        return path_m[kept]


_mesh_of = lru_cache(maxsize=32)(FloorMesh)


class Navigation:
    """The meshes of all floors, joined by the stairs. A place is x, y and a floor."""

    def __init__(self, building: Building) -> None:
        self.building = building
        self.meshes = [_mesh_of(plan) for plan in building.floors]
        self._first = np.cumsum([0, *(len(mesh.nodes_m) for mesh in self.meshes)])
        places = [np.insert(mesh.nodes_m, 2, n, axis=1) for n, mesh in enumerate(self.meshes)]
        edges = [mesh.edges + first for mesh, first in zip(self.meshes, self._first, strict=False)]
        count = self._first[-1]
        for floor, plan in enumerate(building.floors[:-1]):
            for at in plan.stairs:
                ends = np.array([(*at, floor), (*at, floor + 1)])
                foot, head = self.node_at(ends)
                if min(foot, head) < 0:
                    problem = f"the stairs at ({at[0]:g}, {at[1]:g}) are in a wall or outside floor"
                    raise KeyedError(("building",), f"{problem} {floor + (foot >= 0)}; move them")
                places.append(ends)
                edges.append(np.array([(foot, count), (count, count + 1), (count + 1, head)]))
                count += 2
        self._places = np.vstack(places)
        a, b = np.vstack([*edges, *(each[:, ::-1] for each in edges)]).T.astype(np.int32)
        rise_m = np.abs(self.rise_m(self._places[a], self._places[b]))
        length_m = np.hypot(*(self._places[a] - self._places[b])[:, :2].T) + _STAIRS_RUN * rise_m
        self._graph = csr_array((length_m + 1e-9, (a, b)), shape=(count, count))

    def rise_m(self, start: Floats, end: Floats) -> Floats:
        """How much higher the floor is at each `end` than at its `start`."""
        elevations_m = self.building.elevations_m
        return elevations_m[end[:, 2].astype(int)] - elevations_m[start[:, 2].astype(int)]

    def node_at(self, places: Floats) -> Ints:
        """The node of the triangle at each of (n, 3) places; -1 where nobody can stand."""
        nodes = np.full(len(places), -1)
        for floor in set(places[:, 2].astype(int).tolist()) & set(range(len(self.meshes))):
            here = places[:, 2] == floor
            triangle = self.meshes[floor].triangle_at(places[here, :2])
            nodes[here] = np.where(triangle < 0, -1, self._first[floor] + triangle)
        return nodes

    def standing_place(self, place: Floats) -> Floats | None:
        """The place itself, or the nearest that is clear of the walls; None if that is far."""
        if self.node_at(place[None])[0] >= 0:
            return place
        mesh, point = self.meshes[int(place[2])], shapely.Point(place[:2])
        for triangle in mesh.triangles.query_nearest(point, _REACH_M)[:1]:
            edge_m = shapely.shortest_line(mesh.triangles.geometries[triangle], point).coords[0]
            return np.r_[edge_m + 1e-3 * (mesh.nodes_m[triangle] - edge_m), place[2]]
        return None

    def is_cut_off(self, places: Floats) -> Mask:
        """Which places have no way to the largest connected part of their floor."""
        nodes, part = self.node_at(places), connected_components(self._graph)[1]
        largest = [
            np.bincount(part[first:][: len(areas)], shapely.area(areas), minlength=1).argmax()
            for first, mesh in zip(self._first, self.meshes, strict=False)
            for areas in [mesh.triangles.geometries]
        ]
        return (nodes >= 0) & (part[nodes] != np.take(largest, places[:, 2].astype(int)))

    def path(self, start: Floats, goals: Floats, limit_m: float = math.inf) -> Floats | None:
        """(corners, 3) from `start` to the first of `goals` that has a path within the limit."""
        source, *ends = self.node_at(np.vstack([start, goals]))
        distance_m, previous = dijkstra(
            self._graph, indices=source, return_predecessors=True, limit=limit_m
        )
        reached = np.flatnonzero(np.isfinite(distance_m[ends]) & (np.array(ends) >= 0))
        if not reached.size:
            return None
        nodes = [ends[reached[0]]]
        while nodes[-1] != source:
            nodes.append(previous[nodes[-1]])
        places = np.vstack([start, self._places[nodes[::-1]], goals[reached[0]]])
        by_floor = np.split(places, np.flatnonzero(np.diff(places[:, 2])) + 1)
        return np.vstack([self._straightened(part) for part in by_floor])

    def _straightened(self, places: Floats) -> Floats:
        """From one end and then from the other, which comes within a few percent of shortest."""
        floor, path_m = places[0, 2], places[:, :2]
        for _ in range(2):
            path_m = self.meshes[int(floor)].straighten(path_m)[::-1]
        return np.insert(path_m, 2, floor, axis=1)
