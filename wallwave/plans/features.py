"""GeoJSON's features and geometries (RFC 7946), whatever their properties mean."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import shapely

from simulator.arrays import Floats
from simulator.errors import InputError
from wallwave.plans.frames import DEGREES
from wallwave.plans.shapes import DrawnShape

Feature = dict[str, Any]
_WIDEST_PLAN_DEGREES = 0.5


def parse_json(content: bytes, source: str) -> dict[str, Any]:
    """A GeoJSON document, whose `features` are always a list of objects."""
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}:{error.lineno}: not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise InputError(f"{source} is not JSON text; save it as GeoJSON, in UTF-8") from None
    if not isinstance(document, dict) or "type" not in document:
        raise InputError(f"{source} is not GeoJSON: it has no FeatureCollection")
    features = document.get("features", [document])
    if not isinstance(features, list) or not all(isinstance(f, dict) for f in features):
        raise InputError(f"{source} is not GeoJSON: its features are not a list of objects")
    return document | {"features": features}


@contextmanager
def refusing_malformed(source: str, number: int | str) -> Iterator[None]:
    """Turn a failure to read one feature into an InputError that names it."""
    try:
        yield
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
        problem = "it is not a GeoJSON feature with a geometry of finite numbers"
        raise InputError(f"{source}, feature {number}: {problem}; correct or delete it") from None


def as_text(properties: Any) -> dict[str, str]:
    """The properties that are a text or a number, by their names in lower case."""
    return {
        key.strip().casefold(): str(value).strip()
        for key, value in (properties.items() if isinstance(properties, dict) else ())
        if isinstance(value, str | int | float) and str(value).strip()
    }


def parts_of(geometry: dict[str, Any] | None) -> Iterator[shapely.Geometry]:
    """Its points, lines and polygons, in two dimensions."""
    if geometry is None or geometry["type"] == "Feature":
        return
    if geometry["type"] == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from parts_of(member)
        return
    kind, coordinates = geometry["type"].removeprefix("Multi"), geometry["coordinates"]
    for part in filter(None, [coordinates] if kind == geometry["type"] else coordinates):
        if kind == "Polygon":
            shell, *holes = map(_positions, part)
            yield shapely.Polygon(shell, holes)
        elif kind == "LineString" and len(part) > 1:
            yield shapely.LineString(_positions(part))
        elif kind in ("Point", "LineString"):  # An export's edge may cut a line to one point.
            yield shapely.Point(_positions([part] if kind == "Point" else part)[0])
        else:
            raise ValueError(kind)


def _positions(positions: list[list[float]]) -> Floats:
    xy = np.array([(position[0], position[1]) for position in positions], dtype=float)
    if xy.ndim != 2 or not (np.abs(xy) < 1e12).all():
        raise ValueError(positions)
    return xy


def crs_of(document: dict[str, Any], shapes: list[DrawnShape]) -> str | None:
    """The system in the older `crs` member; else degrees, unless the numbers cannot be those."""
    bounds = shapely.total_bounds([shape.geometry for shape in shapes] or [None]).reshape(2, 2)
    in_range = (np.abs(bounds) <= (180, 90)).all()
    in_degrees = in_range and np.ptp(bounds, axis=0).max() < _WIDEST_PLAN_DEGREES
    match document.get("crs"):
        case {"properties": {"name": str(name)}} if name and not name.endswith(("CRS84", ":4326")):
            return name
    return DEGREES if in_degrees else None
