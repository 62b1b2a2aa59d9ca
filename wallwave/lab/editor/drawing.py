"""A bench as the plain values that `plan.js` draws."""

import base64
import io
import math
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.colors import to_hex
from PIL import Image

from simulator.arrays import Floats
from simulator.building.building import Building
from simulator.building.floor_plan import FloorPlan, Room
from simulator.propagation.link_budget import RadioWorld
from simulator.sampling import points_by_position
from wallwave.display import drawing, style
from wallwave.lab.editor.bench import Bench, listed_aps

_MOST_LINKS = 300_000
_MOST_CELLS = 20_000
"""Cells of about three pixels, which a drag can redraw within 100 ms."""
_MOST_SCANNED_LINKS = 60_000


def legend() -> dict[str, Any]:
    lowest_dbm, highest_dbm = style.RSS_RANGE_DBM
    colours = [to_hex(colormaps[style.RSS_COLOURS](share)) for share in np.linspace(0, 1, 16)]
    return {"colours": colours, "ticks": np.arange(lowest_dbm, highest_dbm + 1, 10).tolist()}


@lru_cache(maxsize=8)
def floor_drawing(plan: FloorPlan) -> dict[str, Any]:
    """What stays as it is while an AP or a slider moves."""
    corners_m = drawing.floor_corners_m(plan)
    rings = shapely.get_rings(shapely.get_parts(plan.area))
    return {
        "extent": [*corners_m.min(axis=0).tolist(), *corners_m.max(axis=0).tolist()],
        "bounds": list(plan.area.bounds),
        "rings": [shapely.get_coordinates(ring).tolist() for ring in rings],
        "stairs": plan.stairs,
        "rooms": [_label(room) | {"number": n} for n, room in enumerate(plan.rooms)],
        "walls": [
            {
                "ends": [list(wall.start), list(wall.end)],
                "material": wall.material.name,
                "colour": drawing.MATERIAL_COLOURS.get(wall.material.name, "#CC79A7"),
                "door": wall.kind == "door",
            }
            # A window is drawn over the wall above and below it.
            for wall in sorted(plan.walls, key=lambda wall: wall.kind == "door")
        ],
    }


def _label(room: Room) -> dict[str, Any]:
    top_left = max(room.shape.exterior.coords, key=lambda corner: corner[1] - corner[0])
    return {"name": room.name, "at": list(top_left), "width": room.shape.bounds[2] - top_left[0]}


def signal_drawing(bench: Bench) -> dict[str, Any]:
    """The map, the APs, the spot and the route."""
    view, sim, chosen = bench.view, bench.sim, bench.chosen_ap
    area = sim.building.floors[view.floor].area
    aps = [
        {
            "name": ap.name,
            "label": f"{ap.name} as {ap.copies}" if ap.copies else ap.name,
            "at": list(ap.at),
            "chosen": ap is chosen,
            "foreign": bool(ap.copies) or key.startswith("neighbours"),
            "outside": not shapely.intersects_xy(area, *ap.at),
        }
        for key, ap in listed_aps(bench.scenario).items()
        if ap.floor == view.floor
    ]
    signal = {"image": _as_png(map_dbm(bench)), "aps": aps, "spot": list(view.spot_in(sim))}
    return signal | _route_drawing(bench)


def _route_drawing(bench: Bench) -> dict[str, Any]:
    """The drawn route's waypoints on this floor, and each stretch of the way that they give."""
    floor, parts = bench.view.floor, []
    if bench.route:
        spots = bench.sim.walks("test")[0].spots
        on_a_floor = np.split(np.arange(len(spots)), np.flatnonzero(np.diff(spots.floor)) + 1)
        parts = [spots.xy_m[rows].tolist() for rows in on_a_floor if spots.floor[rows[0]] == floor]
    waypoints = [at[:2] for at in bench.route if (*at, 0)[2] == floor]
    return {"floor": floor, "route": parts, "waypoints": waypoints}


def map_dbm(bench: Bench) -> Floats:
    """The building on the day of the survey. Rows from the top down; NaN where nothing is heard."""
    return (_one_scan_dbm(bench) if bench.one_scan else _mean_dbm(bench))[::-1]


def _one_scan_dbm(bench: Bench) -> Floats:
    """With the test's phone, so that its offset shows."""
    view, sim, networks = bench.view, bench.sim, bench.sim.networks()
    plan = sim.building.floors[view.floor]
    raster = drawing.Raster.over(plan, len(networks.names), _MOST_SCANNED_LINKS)
    places = sim.places(raster.points_m, view.floor)
    phone = replace(sim.scanner("test"), networks=networks)
    rss_dbm = phone.scan(networks.mean_rss_dbm(*places), points_by_position(*places, 0), 1)[:, 0]
    columns = [networks.names.index(view.ap)] if view.ap else slice(None)
    return np.fmax.reduce(rss_dbm[:, columns], axis=1).reshape(len(raster.ys_m), -1)


def _mean_dbm(bench: Bench) -> Floats:
    """The AP being dragged is mapped apart from the rest, whose map a drag finds in the cache."""
    view, radios = bench.view, bench.sim.networks().radios
    radios = replace(radios, building=_building_of(radios.building.floors))
    senders = [ap for ap in radios.access_points if view.ap in (None, ap.copies or ap.name)]
    box_of = dict(radios.box_of)
    in_hand = tuple(ap for ap in senders if box_of.get(ap.name, ap.name) == bench.last_touched)
    rest = tuple(ap for ap in senders if ap not in in_hand)
    raster = view.floor, bench.scenario.receiver.height_m, len(senders)
    maps_dbm = [
        _strongest_dbm(replace(radios, access_points=aps), *raster)
        for aps in (rest, in_hand)
        if aps
    ]
    return np.fmax.reduce(maps_dbm)


_building_of = lru_cache(maxsize=2)(Building)
"""The same object for the same floors, so that it can be part of a cache's key."""


@lru_cache(maxsize=8)
def _strongest_dbm(radios: RadioWorld, floor: int, height_m: float, mapped_aps: int) -> Floats:
    """The more APs are mapped in all, the coarser the raster."""
    links = min(_MOST_LINKS, _MOST_CELLS * mapped_aps)
    raster = drawing.Raster.over(radios.building.floors[floor], mapped_aps, links)
    floors = np.full(len(points_m := raster.points_m), floor)
    rss_dbm = radios.mean_rss_dbm(radios.building.lift(points_m, floors, height_m), floors)
    return np.fmax.reduce(rss_dbm, axis=1).reshape(len(raster.ys_m), -1)


def _as_png(rss_dbm: Floats) -> str:
    steps = np.interp(np.nan_to_num(rss_dbm, nan=-math.inf), style.RSS_RANGE_DBM, (0, 255))
    image, file = Image.fromarray(steps.round().astype(np.uint8)), io.BytesIO()
    image.putpalette(_palette())
    image.save(file, "png", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


@cache
def _palette() -> bytes:
    return colormaps[style.RSS_COLOURS](np.arange(256), bytes=True)[:, :3].tobytes()
