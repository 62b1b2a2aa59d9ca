"""Positions in metres from columns of lengths or degrees."""

import re
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Mask
from simulator.errors import InputError, suggest
from wallwave.tables.cells import may_have_thousands, shown
from wallwave.tables.columns import METRES_PER_UNIT, UNIT_WORDS, Columns, split_unit
from wallwave.tables.input_table import InputTable

_WIDEST_SITE_M = 3000
_SITE_DEG = 0.1  # About 10 km.
FARTHEST_M = 1e9
_WGS84_RADIUS_M = 6_378_137.0
_WGS84_ECCENTRICITY_SQUARED = 6.69437999014e-3


class Plane(NamedTuple):
    xy_m: Floats
    unit: str
    note: str
    degrees: Floats | None = None
    origin_deg: tuple[float, float] | None = None


def read_plane(columns: Columns, stated: str | float | None) -> Plane:
    """The horizontal positions. Unless `stated`, their unit follows from names and values."""
    table, x, y = columns.table, columns.roles["x"], columns.roles["y"]
    values = np.column_stack([_coordinates(table, x), _coordinates(table, y)])
    stated = None if stated is None else UNIT_WORDS.get(str(stated), str(stated))
    if stated is not None and stated not in (*METRES_PER_UNIT, "degrees"):
        if re.fullmatch(r"\d*\.?\d+(e-\d+)?", stated) and 0 < (unit_m := float(stated)) <= 1000:
            # Heights are not counted in cells or pixels, so they stay in metres.
            return Plane(values * unit_m, "m", f"Positions are in units of {unit_m:g} m.")
        cure = suggest(stated, [*METRES_PER_UNIT, "degrees"])
        raise InputError(
            f"`unit=` is a unit or its metres, such as 0.5, not {shown(stated)}; {cure}"
        )
    (x_name, x_unit), (y_name, y_unit) = split_unit(table.names[x]), split_unit(table.names[y])
    swapped = "lat" in x_name and bool(re.search("lon|lng", y_name))
    geographic = swapped or ("lat" in y_name and bool(re.search("lon|lng", x_name)))
    degrees = values[:, ::-1] if swapped else values
    unit = stated or x_unit or y_unit or columns.match_unit()
    unit = unit or _infer_unit(table, degrees, geographic)
    if unit != "degrees":
        scales = [_scale(table, x, unit), _scale(table, y, stated or y_unit or unit)]
        return Plane(values * scales, unit, f"Positions are in {unit}.")
    table.refuse_any(~_on_the_globe(degrees), "these are not degrees; check `x=`, `y=` and `unit=`")
    strays = np.abs(degrees - np.median(degrees, axis=0)).max(axis=1) > 1
    table.refuse_any(strays, "it is over a degree from the other rows; keep one site per file")
    # A round origin, so that the files of one site nearly always share it even without `align`.
    lon, lat = np.median(degrees, axis=0).round(1).tolist()
    note = f"Degrees became metres east and north of longitude {lon}, latitude {lat}."
    return Plane(project(degrees, (lon, lat)), unit, note, degrees, (lon, lat))


def check_metres(table: InputTable, x: int, plane: Plane) -> None:
    """Refuse positions that were taken for metres, for want of a unit, and are too far apart."""
    across = np.ptp(np.percentile(plane.xy_m, [5, 95], axis=0), axis=0).max()
    if across > _WIDEST_SITE_M and plane.unit == "m" and not split_unit(table.names[x]).unit:
        raise table.error(
            f"the positions span {across:,.0f} and name no unit, which as metres is unlike a "
            "building; give `unit='mm'`, `unit='cm'` or `unit='m'`"
        )


def read_heights_m(table: InputTable, column: int, unit: str) -> Floats:
    """Heights, in their column's own unit or else in `unit`, that of the plane."""
    unit = split_unit(table.names[column])[1] or ("m" if unit == "degrees" else unit)
    return _coordinates(table, column) * _scale(table, column, unit)


def project(degrees: Floats, origin: tuple[float, float]) -> Floats:
    """Metres east and north of `origin`, on the plane that touches the WGS 84 ellipsoid there."""
    longitude, latitude = np.radians(np.vstack([origin, degrees]) - [origin[0], 0]).T
    normal_m = _WGS84_RADIUS_M / np.sqrt(1 - _WGS84_ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)
    outward_m = normal_m * np.cos(latitude) * np.cos(longitude)
    east_m = normal_m * np.cos(latitude) * np.sin(longitude)
    polar_m = normal_m * (1 - _WGS84_ECCENTRICITY_SQUARED) * np.sin(latitude)
    north_m = polar_m * np.cos(latitude[0]) - outward_m * np.sin(latitude[0])
    return np.column_stack([east_m, north_m - north_m[0]])[1:]


def _coordinates(table: InputTable, column: int) -> Floats:
    values = table.finite_numbers(column)
    table.refuse_outside(values, [column], -FARTHEST_M, FARTHEST_M, "a position")
    return values


def _scale(table: InputTable, column: int, unit: str) -> float:
    if unit not in METRES_PER_UNIT:
        cure = "give the metres in one with `unit=`, or convert it"
        raise table.error(f"'{unit}' is not a length; {cure}", column=column)
    if unit in ("cm", "mm") and table.is_text and may_have_thousands(table.distinct(column)[0]):
        problem = f"its points could set off thousands of {unit} or decimals"
        raise table.error(f"{problem}; save it without thousands separators", column=column)
    return METRES_PER_UNIT[unit]


def _on_the_globe(degrees: Floats) -> Mask:
    return (np.abs(degrees[:, 0]) <= 180) & (np.abs(degrees[:, 1]) <= 90)


def _infer_unit(table: InputTable, values: Floats, geographic: bool) -> str:
    """Names cannot decide it: the UJI sets keep metres under LONGITUDE and LATITUDE."""
    if not (_on_the_globe(values).all() or _on_the_globe(values[:, ::-1]).all()):
        return "m"
    span = np.ptp(values, axis=0).max()
    if span == 0:  # One place: only degrees need more than three decimals.
        return "degrees" if geographic and (values[0] != values[0].round(3)).any() else "m"
    if span < _SITE_DEG and geographic:
        return "degrees"
    # Degrees with a stray fix, or from several sites, span more but still come in tight clumps.
    places = np.unique(values, axis=0) if geographic else values[:0]
    clumps = np.unique((places / _SITE_DEG).round(), axis=0)
    if span < _SITE_DEG or len(places) > 3 * len(clumps):
        raise table.error(
            "the positions look like degrees; if they are, give `unit='degrees'` with the "
            "longitude as `x=` and the latitude as `y=`, and otherwise `unit='m'`"
        )
    return "m"
