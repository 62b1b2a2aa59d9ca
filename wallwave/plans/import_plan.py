"""`import_plan`: read the files, choose the layers, trace each floor and make the scenario."""

import itertools
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.simulation import Simulation
from wallwave.files.paths import FilePath
from wallwave.plans import frames, imdf
from wallwave.plans.ap_table import read_access_points
from wallwave.plans.dxf import read_dxf
from wallwave.plans.floors import FloorMaker, TracedFloor
from wallwave.plans.geojson import read_geojson
from wallwave.plans.imported_plan import ImportedPlan
from wallwave.plans.layers import read_layers
from wallwave.plans.mall_map import mall_map_in, read_mall_map
from wallwave.plans.picture_files import PICTURE_SUFFIXES
from wallwave.plans.pictures import read_picture, read_robot_map
from wallwave.plans.shapes import Drawing, polygons_of
from wallwave.plans.table_reader import TableReader
from wallwave.plans.wall_table import read_segments
from wallwave.simulation.scenario import Scenario

THICKEST_M = 0.65
"""Above the usual thick wall, and below the narrowest door or corridor."""
_AREA_PER_AP_M2 = 150
_FARTHEST_OUTSIDE_M = 20
_READERS = {".dxf": read_dxf, ".geojson": read_geojson, ".json": read_geojson}
_READERS |= {".zip": imdf.read_imdf, ".yaml": read_robot_map, ".yml": read_robot_map}
_OTHER_FORMATS = {
    (".dwg", ".dgn", ".rvt", ".ifc", ".skp"): "save it as DXF in your CAD program (for DWG, the "
    "free ODA File Converter or LibreDWG's dwg2dxf also do)",
    (".shp", ".gpkg", ".kml", ".kmz", ".osm"): "convert it to GeoJSON, with QGIS or ogr2ogr",
    (".svg",): "save it as DXF, PDF or PNG",
}


def import_plan(
    plan: FilePath | Sequence[FilePath],
    *,
    aps: FilePath | None = None,
    layers: Mapping[str, str | float] | None = None,
    columns: Mapping[str, str] | None = None,
    units: str | float | None = None,
    crop: Sequence[float] | None = None,
    shift: Sequence[float] = (0.0, 0.0),
    thickest_m: float = THICKEST_M,
    image_width_m: float | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> ImportedPlan:
    """Make a scenario of a floor plan.

    Args:
        plan: A DXF drawing, a GeoJSON map, an IMDF folder or zip, a table of segments or corners,
            a picture, a robot's `map.yaml`, or a floor's folder of the Indoor Location Competition;
            or one file a floor, from the ground up.
        aps: A table of access points, in the scenario's frame. Without it, they stand on a grid.
        layers: Maps names or patterns to a material, a loss in dB, "wall", "door", "window",
            "outline", "void" or "skip". Other layers go by their names.
        columns: Maps the headers of either table to their uses, such as "floor", "height_ft" or
            "skip". Other columns go by their names.
        units: That of the plan, and of an AP table whose headers name none: "mm", "ft" and so on,
            or a length in metres.
        crop: The part to keep: x0, y0, x1, y1 in metres, before `shift` is added.
        shift: The metres to add to x and y.
        thickest_m: Lines up to this far apart are the faces of one wall.
        image_width_m: The width of a whole picture, with its margins.
        overrides: Keys of the scenario to set, such as {"building.floors[0].height_m": 4}.

    Returns:
        An `ImportedPlan`, with the `scenario`, its `preview`, and `save`.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     with open(f"{folder}/walls.csv", "w") as file:
        ...         for line in ["x1,y1,x2,y2", "0,0,2000,0", "0,800,2000,800"]:
        ...             print(line, file=file)
        ...     ww.import_plan(file.name, units="cm").to_dict()["size_m"]
        [20.0, 8.0]
    """
    paths = [Path(path) for path in ([plan] if isinstance(plan, str | os.PathLike) else plan)]
    if not paths or not 0 <= thickest_m <= 3:
        raise InputError("give at least one plan, and `thickest_m=` between 0 and 3 metres")
    paths = [mall_map_in(path) or imdf.whole_archive(path) for path in paths]
    paths = paths[:1] if len(set(paths)) == 1 and paths[0].is_dir() else paths
    window = None if crop is None else shapely.box(*_numbers(crop, "`crop=`", "X0,Y0,X1,Y1"))
    tables = TableReader(columns or {}, None if units is None else frames.unit_length_m(units))
    drawings = [_read(path, tables, image_width_m) for path in paths]
    found = read_layers(drawings, layers or {})
    placed = frames.find_frames(drawings, tables.unit_m, _numbers(shift, "`shift=`", "DX,DY"))
    floors = [
        floor
        for drawing, frame in zip(drawings, placed, strict=True)
        for floor in FloorMaker(drawing, frame, found, window, thickest_m).floors()
    ]
    numbers = [floor.number if len(paths) == 1 else n for n, floor in enumerate(floors)]
    building: dict[str, Any] = {"floors": [floor.keys for floor in floors]}
    if len(paths) > 1 or not drawings[0].roles:
        _check_stacked(floors)
    elif math.floor(numbers[0]):
        building["first_floor"] = math.floor(numbers[0])
    notes = [note for drawing in drawings for note in drawing.notes]
    if not mall_map_in(paths[0]):  # Its walls go round shops, far from where people can be.
        notes += _about_floors(floors, numbers, building.get("first_floor", 0))
    areas = shapely.get_parts([floor.area for floor in floors])
    if aps is not None:
        area = shapely.multipolygons(areas)
        access_points: Any = read_access_points(tables, Path(aps), placed[0], numbers, area)
    else:
        count = round(shapely.area(areas).sum() / _AREA_PER_AP_M2)
        access_points = {"count": min(max(count, 4), 100), "layout": "grid"}
        notes.append("the APs stand on a grid for now; give yours with `aps=`, or run `place`")
    sources = ", ".join(path.name for path in paths)
    units_used = "; ".join(dict.fromkeys(frame.description for frame in placed))
    data = {
        "name": _name(paths),
        "description": f"Imported from {sources[:2000]}; {units_used}.",
        "building": building,
        "access_points": access_points,
    }
    tables.check_uses()
    simulation = Simulation(Scenario.from_data(data, overrides))
    drawn_m = tuple(floor.drawn_m for floor in floors)
    is_picture = paths[0].suffix.lower() in PICTURE_SUFFIXES
    picture = (paths[0], image_width_m, shift) if is_picture else None
    notes = list(dict.fromkeys([*tables.notes, *notes]))
    return ImportedPlan(simulation, tuple(found.values()), tuple(notes), drawn_m, picture)


def _check_stacked(floors: list[TracedFloor]) -> None:
    for number, (below, above) in enumerate(itertools.pairwise(floors), start=1):
        if (apart_m := below.area.distance(above.area)) > _FARTHEST_OUTSIDE_M:
            raise InputError(
                f"floor {number} lies {apart_m:,.0f} m beside floor {number - 1}, not over it; "
                "draw the floors from one origin"
            )


def _about_floors(floors: list[TracedFloor], numbers: list[float], first: int) -> Iterator[str]:
    last = first + len(floors) - 1
    if len(floors) > 1 and numbers != list(range(first, last + 1)):
        listed = ", ".join(f"{number:g}" for number in numbers)
        yield f"the plan's floors {listed} are floors {first} to {last} of the scenario"
    if blank := ", ".join(f"{floor.number:g}" for floor in floors if not len(floor.drawn_m)):
        yield f"nothing is mapped on level {blank}, which is left without walls"
    if (parts := len(polygons_of(shapely.union_all([floor.area for floor in floors])))) > 1:
        yield f"the plan has {parts} separate parts; `crop=` keeps one"
    if specks := sum(floor.specks for floor in floors):
        yield f"left out {specks} free-standing column(s) and mark(s)"
    for floor in (floor for floor in floors if floor.keys["walls"]):
        ends_m = np.array([wall["from"] for wall in floor.keys["walls"]])
        away_m = shapely.distance(floor.area, shapely.points(ends_m))
        if away_m.max() > _FARTHEST_OUTSIDE_M:
            x_m, y_m = ends_m[away_m.argmax()]
            yield f"a wall at ({x_m:.0f}, {y_m:.0f}) is far from the rest; `crop=` leaves it out"


def _name(paths: list[Path]) -> str:
    """The words that the files' names share: "east-wing" of "east-wing-0" and "east-wing-1"."""
    paths = [path.absolute().parent if mall_map_in(path) else path for path in paths]
    words = zip(*(re.split(r"[-_ ]", path.name.partition(".")[0]) for path in paths), strict=False)
    shared = "-".join(same[0] for same in words if len(set(same)) == 1)
    return "".join(filter(str.isprintable, shared))[:200] or "plan"


def _numbers(values: Sequence[float], option: str, form: str) -> Floats:
    numbers = np.asarray(values, dtype=float)
    if numbers.shape != (form.count(",") + 1,) or not (np.abs(numbers) < 1e8).all():
        raise InputError(f"{option} takes {form}, in metres")
    return numbers


def _read(path: Path, tables: TableReader, image_width_m: float | None) -> Drawing:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    for suffixes, cure in _OTHER_FORMATS.items():
        if suffix in suffixes:
            raise InputError(f"{path}: {suffix[1:].upper()} files are not read; {cure}")
    if suffix in PICTURE_SUFFIXES:
        return read_picture(path, image_width_m)
    if mall_map_in(path):
        return read_mall_map(path)
    read = imdf.read_imdf if path.is_dir() else _READERS.get(suffix, partial(read_segments, tables))
    drawing = read(path)
    if not drawing.shapes:
        raise InputError(f"{path} has no lines or polygons; export the floor plan itself, in 2-D")
    return drawing
