"""`import_plan`: read the files, choose the layers, trace each floor and make the scenario."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from simulator.errors import InputError
from simulator.scenario.fields import MAX_FLOORS
from simulator.simulation import Simulation
from wallwave.importing import frames, outline
from wallwave.importing.drawing import Drawing, Floats, Shape, lengths_of, segments_of
from wallwave.importing.imported import ImportedPlan
from wallwave.importing.layers import DEFAULT_MATERIAL, Layer, read_layers
from wallwave.importing.tracing import Finish, Stroke, trace
from wallwave.scenario_files import Scenario

File = str | os.PathLike[str]

THICKEST_M = 0.65
"""Above the usual thick wall, and below the narrowest door or corridor."""
MAX_LINE_LENGTH_M = 500_000
_AREA_PER_AP_M2 = 150
_OTHER_FORMATS = {
    (".dwg", ".dgn", ".rvt", ".ifc", ".skp"): "save it as DXF in your CAD program (for DWG, the "
    "free ODA File Converter or LibreDWG's dwg2dxf also do)",
    (".shp", ".gpkg", ".kml", ".kmz", ".osm"): "convert it to GeoJSON, with QGIS or ogr2ogr",
    (".png", ".jpg", ".jpeg", ".pdf", ".svg", ".tif", ".tiff"): "list its walls in a CSV file, and "
    "lay the picture under them with --image PICTURE.png --image-width METRES",
}


def import_plan(
    plan: File | Sequence[File],
    *,
    aps: File | None = None,
    layers: Mapping[str, str | float] | None = None,
    units: str | float | None = None,
    crop: Sequence[float] | None = None,
    shift: Sequence[float] = (0.0, 0.0),
    thickest_m: float = THICKEST_M,
    overrides: Mapping[str, Any] | None = None,
) -> ImportedPlan:
    """Make a scenario of a DXF, GeoJSON or CSV plan, or of one file a floor from the ground up.

    `layers` maps names or patterns to a material, a loss in dB, "door", "window", "outline" or
    "skip"; other layers go by their names. `crop` is x0, y0, x1, y1 in metres, before `shift` is
    added. Lines up to `thickest_m` apart are the faces of one wall. `aps` is a table of APs, in
    the scenario's frame.
    """
    paths = [Path(path) for path in ([plan] if isinstance(plan, str | os.PathLike) else plan)]
    if not paths or not 0 <= thickest_m <= 3:
        raise InputError("give at least one plan, and --thickest between 0 and 3 metres")
    window = None if crop is None else shapely.box(*_numbers(crop, "--crop", "X0,Y0,X1,Y1"))
    drawings = [_read(path) for path in paths]
    found = read_layers(drawings, layers or {})
    placed = frames.find_frames(drawings, units, _numbers(shift, "--shift", "DX,DY"))
    notes = [note for drawing in drawings for note in drawing.notes]
    floors, drawn, levels = [], [], []
    for drawing, frame in zip(drawings, placed, strict=True):
        for level, shapes in _by_level(drawing).items():
            used = _in_metres([s for s in shapes if found[s.layer].role != "skip"], frame, window)
            source = drawing.source + (f", floor {level:g}" if level else "")
            floors.append(_floor(used, found, drawing, frame, source, thickest_m, notes))
            drawn.append(segments_of([shape.geometry for shape in used])[0])
            levels.append(level)

    levels = levels if len(paths) == 1 else list(map(float, range(len(floors))))
    sources = ", ".join(path.name for path in paths)
    # Floors are often files named alike: "east-wing-0", "east-wing-1".
    words = zip(*(re.split(r"[-_ ]", path.name.partition(".")[0]) for path in paths), strict=False)
    stem = "-".join(same[0] for same in words if len(set(same)) == 1)
    data = {
        "name": "".join(filter(str.isprintable, stem))[:200] or "plan",
        "description": f"Imported from {sources[:2000]}; {placed[0].description}.",
        "building": {"floors": floors},
        "access_points": _access_points(aps, placed[0], levels, floors, notes),
    }
    simulation = Simulation(Scenario.from_data(data, overrides))
    return ImportedPlan(simulation, (*found.values(),), (*notes,), (*drawn,))


def _numbers(values: Sequence[float], option: str, form: str) -> Floats:
    numbers = np.asarray(values, dtype=float)
    if numbers.shape != (form.count(",") + 1,) or not (np.abs(numbers) < 1e8).all():
        raise InputError(f"{option} takes {form}, in metres")
    return numbers


def _read(path: Path) -> Drawing:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    for suffixes, cure in _OTHER_FORMATS.items():
        if suffix in suffixes:
            raise InputError(f"{path}: {suffix[1:].upper()} files are not read; {cure}")
    if suffix == ".dxf":
        from wallwave.importing.dxf import read_dxf as read
    elif suffix in (".geojson", ".json"):
        from wallwave.importing.geojson import read_geojson as read
    else:
        from wallwave.importing.tables import read_segments as read
    drawing = read(path)
    if not drawing.shapes:
        raise InputError(f"{path} has no lines or polygons; export the floor plan itself, in 2-D")
    return drawing


def _by_level(drawing: Drawing) -> dict[float, list[Shape]]:
    levels: dict[float, list[Shape]] = {}
    for shape in sorted(drawing.shapes, key=lambda shape: shape.level):
        levels.setdefault(shape.level, []).append(shape)
    if len(levels) > MAX_FLOORS:
        raise InputError(f"{drawing.source} has more than the limit of {MAX_FLOORS} floors")
    return levels


def _in_metres(
    shapes: list[Shape], frame: frames.Frame, window: shapely.Polygon | None
) -> list[Shape]:
    geometries = np.array([shape.geometry for shape in shapes], dtype=object)
    geometries = shapely.transform(geometries, lambda xy: frame.to_metres(xy).round(5))
    geometries = shapely.simplify(shapely.make_valid(geometries, method="structure"), 0.002)
    if window is not None:
        geometries = shapely.intersection(geometries, window)
    parts, owner = shapely.get_parts(geometries, return_index=True)
    parts = shapely.transform(parts, lambda xy_m: xy_m + frame.shift_m)
    return [
        shapes[number]._replace(geometry=part)
        for part, number in zip(parts, owner, strict=True)
        if part.length
    ]


def _stroke(shape: Shape, layer: Layer, drawing: Drawing) -> Stroke:
    finish = Finish(layer.role, layer.material)
    if shape.block and shape.block != layer.role:
        finish = Finish(shape.block, DEFAULT_MATERIAL[shape.block])
    return Stroke(shape.geometry, finish, drawing.doors_are_symbols and finish.role == "door")


def _floor(
    shapes: list[Shape],
    layers: dict[str, Layer],
    drawing: Drawing,
    frame: frames.Frame,
    source: str,
    thickest_m: float,
    notes: list[str],
) -> dict[str, Any]:
    borders = [shape.geometry for shape in shapes if layers[shape.layer].role == "outline"]
    strokes = [
        _stroke(shape, layers[shape.layer], drawing)
        for shape in shapes
        if layers[shape.layer].role != "outline"
    ]
    lines_m, _ = segments_of([stroke.geometry for stroke in strokes if not stroke.is_symbol])
    if not len(lines_m):
        raise InputError(f"{source}: no wall is left; check --layer, and that --crop is in metres")
    frames.check_size(lines_m, frame, source)
    if lengths_of(lines_m).sum() > MAX_LINE_LENGTH_M:
        problem = f"its lines are over the limit of {MAX_LINE_LENGTH_M // 1000} km a floor"
        raise InputError(f"{source}: {problem}; take a part with --crop, or use --layer NAME=skip")
    tracing = trace(strokes, thickest_m)
    if not tracing.walls:
        raise InputError(f"{source}: no shape is long enough for a wall; check --layer and --units")
    if tracing.specks:
        notes.append(f"{source}: left out {tracing.specks} free-standing column(s) and mark(s)")
    border = outline.outline_keys(outline.drawn_area(borders))
    border = border or outline.outline_keys(outline.enclosed_area(tracing.ends_m))
    walls = sorted(tracing.walls, key=lambda wall: wall["from"])
    return {"outline": border, "walls": walls, "doors": tracing.doors}


def _access_points(
    path: File | None,
    frame: frames.Frame,
    levels: list[float],
    floors: list[dict[str, Any]],
    notes: list[str],
) -> Any:
    areas = [shapely.Polygon(part["polygon"]) for floor in floors for part in floor["outline"]]
    if path is None:
        count = min(max(4, round(shapely.area(areas).sum() / _AREA_PER_AP_M2)), 100)
        notes.append(f"{count} APs stand on a grid for now; give yours with --aps, or run `place`")
        return {"count": count, "layout": "grid"}
    from wallwave.importing.tables import read_access_points

    listed = read_access_points(Path(path), frame, levels)
    spots = shapely.points([ap["at"] for ap in listed])
    if (away_m := np.median(shapely.distance(shapely.MultiPolygon(areas), spots))) > 20:
        raise InputError(
            f"{path}: the APs are some {away_m:,.0f} m outside the building; give x_m and y_m in "
            "metres, and move the plan into their frame with --shift DX,DY"
        )
    return listed
