"""A floor of the Indoor Location Competition: `geojson_map.json` with `floor_info.json`."""

import json
from pathlib import Path

import numpy as np
import shapely

from simulator.arrays import Floats
from simulator.errors import InputError
from wallwave.plans.features import parse_json, parts_of, refusing_malformed
from wallwave.plans.shapes import Drawing, DrawnShape, polygons_of, read_bytes

MAP_NAME = "geojson_map.json"
_SLIVER_M = 0.3
"""Neighbouring shops are drawn up to this far apart, and nobody walks between them."""
_LONGEST_SIDE_M = 3000


def mall_map_in(path: Path) -> Path | None:
    """The map, if `path` is one or is the folder of one."""
    path = path / MAP_NAME if path.is_dir() else path
    return path if path.name == MAP_NAME and path.is_file() else None


def read_mall_map(path: Path) -> Drawing:
    """The shops' edges are walls. The outline is the floor less its shops and atria."""
    features = []
    for number, feature in enumerate(parse_json(read_bytes(path), str(path))["features"], start=1):
        with refusing_malformed(str(path), number):
            parts = shapely.GeometryCollection(list(parts_of(feature["geometry"])))
        features.append(shapely.union_all(polygons_of(shapely.make_valid(parts))))
    features = sorted((feature for feature in features if feature.area), key=shapely.area)
    if not features:
        raise InputError(f"{path} has no polygons; give the map as it was published")
    # The walks count metres from the south-west corner of the box around the floor.
    corner, opposite = np.reshape(features[-1].bounds, (2, 2))
    scale_m = _size_m(path.with_name("floor_info.json")) / (opposite - corner)
    in_metres = shapely.transform(features, lambda xy: (xy - corner) * scale_m)
    *shops, floor = shapely.make_valid(in_metres)
    between = floor.difference(shapely.union_all(shops))
    corridors = between.buffer(-_SLIVER_M / 2, join_style="mitre")
    corridors = corridors.buffer(_SLIVER_M / 2, join_style="mitre")
    if corridors.is_empty:
        raise InputError(f"{path}: the shops cover the whole floor; give the map as published")
    layers = {"outline": [corridors], "outer wall": [floor.boundary]}
    layers["shop wall"] = [part.boundary for shop in shops for part in polygons_of(shop)]
    note = f"people can be between the shops, on {corridors.area / floor.area:.0%} of the floor"
    shapes = [DrawnShape(layer, shape) for layer, drawn in layers.items() for shape in drawn]
    return Drawing(str(path), shapes, scale="in the walks' metres", notes=(note,))


def _size_m(path: Path) -> Floats:
    content = read_bytes(path) if path.is_file() else b""
    try:
        info = json.loads(content)["map_info"]
        size_m = np.array([float(info["width"]), float(info["height"])])
        if ((size_m > 1) & (size_m < _LONGEST_SIDE_M)).all():
            return size_m
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
        pass
    raise InputError(
        f"{path} must give the floor's width and height in metres, under map_info, to bring "
        f"{MAP_NAME} into the walks' frame; put the published file there"
    )
