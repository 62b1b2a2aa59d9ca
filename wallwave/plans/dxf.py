"""DXF: the lines of the model space, with blocks expanded and curves cut into chords."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import shapely

from simulator.arrays import Floats
from simulator.errors import InputError
from wallwave.plans.layers import is_clutter
from wallwave.plans.shapes import MAX_SHAPES, Drawing, DrawnShape, cad_library, read_bytes
from wallwave.tables.formats import refusing_unreadable

_CURVES = {"ARC", "CIRCLE", "ELLIPSE", "SPLINE"}
_PATHS = {*_CURVES, "LWPOLYLINE", "POLYLINE", "SOLID", "TRACE", "3DFACE"}
_UNREAD = {"ACAD_PROXY_ENTITY", "3DSOLID", "REGION", "BODY", "MESH"}
_CHORDS_PER_BEZIER = 12
_DEEPEST_BLOCKS = 30
_BINARY_MARK = b"AutoCAD Binary DXF"
# The header variable $INSUNITS.
_METRIC_UNITS_M = {4: 1e-3, 5: 1e-2, 6: 1.0, 7: 1e3, 14: 0.1}
_UNITS_M = _METRIC_UNITS_M | {1: 0.0254, 2: 0.3048, 10: 0.9144, 21: 1200 / 3937}


def read_dxf(path: Path) -> Drawing:
    content = read_bytes(path)
    if re.match(rb"AC\d{4}", content):
        raise InputError(f"{path} is a DWG file under another name; save it as DXF")
    cad_library("ezdxf")
    logging.getLogger("ezdxf").setLevel(logging.ERROR)  # It logs every repair that it makes.
    with refusing_unreadable(path):
        document = _load(content)
        reader = _Reader(document, str(path))
        shapes = reader.shapes()
    notes = [
        f"{path}: {count} {kind} object(s) were not read; explode them in your CAD program"
        for kind, count in reader.unread.items()
    ]
    unit_m = _UNITS_M.get(document.header.get("$INSUNITS")) if b"$INSUNITS" in content else None
    lineless = {e.dxf.layer for e in document.modelspace() if e.dxf.is_supported("layer")}
    return Drawing(
        str(path),
        shapes,
        unit_m,
        doors_are_symbols=True,
        lineless_layers=tuple(sorted(lineless - {shape.layer for shape in shapes})),
        hidden_layers=frozenset(x.dxf.name for x in document.layers if x.is_frozen() or x.is_off()),
        notes=tuple(notes),
    )


def _load(content: bytes) -> Any:
    from ezdxf import recover
    from ezdxf.document import Drawing as Document
    from ezdxf.lldxf.tagger import binary_tags_loader

    if content.startswith(_BINARY_MARK):
        return Document.load(binary_tags_loader(content))
    # ezdxf finds no entity in a file whose lines end in spaces, or in CR alone.
    lines = map(bytes.rstrip, content.splitlines())
    return recover.read(io.BytesIO(b"\n".join([*lines, b""])))[0]


class _Reader:
    """Reads each block once, and places its lines by matrix wherever it is inserted."""

    def __init__(self, document: Any, source: str) -> None:
        self._document, self._source = document, source
        self._blocks: dict[str, list[DrawnShape]] = {}
        self._count = 0
        self._frozen = {x.dxf.name.casefold() for x in document.layers if x.is_frozen()}
        self.unread: Counter[str] = Counter()

    def shapes(self) -> list[DrawnShape]:
        # DXF ignores the case of a layer's name.
        names = {layer.dxf.name.casefold(): layer.dxf.name for layer in self._document.layers}
        return [
            shape._replace(layer=names.setdefault(shape.layer.casefold(), shape.layer))
            for shape in self._read(self._document.modelspace(), depth=0)
        ]

    def _read(self, entities: Iterable[Any], depth: int) -> Iterator[DrawnShape]:
        for entity in entities:
            kind = entity.dxftype()
            if kind in _UNREAD or kind.startswith(("AEC", "TCH_")):
                self.unread[kind] += 1
            elif not entity.dxf.is_supported("invisible") or entity.dxf.invisible:
                continue
            elif kind == "INSERT":
                yield from self._inserted(entity, depth + 1)
            else:
                for xyz in _lines(entity):
                    heights = xyz[:, 2].tolist()
                    line = shapely.linestrings(xyz[:, :2])
                    yield DrawnShape(entity.dxf.layer, line, z=(min(heights), max(heights)))

    def _inserted(self, insert: Any, depth: int) -> Iterator[DrawnShape]:
        name, block = insert.dxf.name, insert.block()
        if depth > _DEEPEST_BLOCKS:
            problem = f"block {name!r} contains itself"
            raise InputError(f"{self._source}: {problem}; explode or delete it")
        if block is None or block.block_record.is_xref:
            self.unread["external reference"] += 1
            return
        if name not in self._blocks:
            self._blocks[name] = list(self._read(block, depth))
        shapes = _clipped(self._blocks[name], insert)
        self._count += max(len(shapes), 1) * insert.mcount
        if self._count > MAX_SHAPES:
            problem = f"its blocks expand to more than the limit of {MAX_SHAPES:,} shapes"
            raise InputError(f"{self._source}: {problem}; export the walls' layers alone")
        # Freezing a layer hides the whole of a block on it; switching it off does not.
        whole = is_clutter(insert.dxf.layer) or insert.dxf.layer.casefold() in self._frozen
        symbol = _symbol(name)
        geometries = np.array([shape.geometry for shape in shapes], dtype=object)
        for copy in insert.multi_insert() if insert.mcount > 1 else [insert]:
            matrix = np.array(list(copy.matrix44().rows()))
            placed = shapely.transform(geometries, partial(_moved, matrix=matrix))
            for shape, geometry in zip(shapes, placed, strict=True):
                # What a block draws on layer 0 is on the layer that it is inserted on.
                layer = insert.dxf.layer if shape.layer == "0" or whole else shape.layer
                low, high = sorted(z * matrix[2, 2] + matrix[3, 2] for z in shape.z)
                yield DrawnShape(layer, geometry, block=shape.block or symbol, z=(low, high))


def _clipped(shapes: list[DrawnShape], insert: Any) -> list[DrawnShape]:
    """What the XCLIP command leaves visible of a block, in the block's coordinates."""
    if not insert.has_extension_dict:
        return shapes
    from ezdxf.xclip import XClip

    clip = XClip(insert)
    if not (clip.has_clipping_path and clip.is_clipping_enabled):
        return shapes
    path = clip.get_block_clipping_path()
    corners = path.inner_polygon() if path.is_inverted_clip else path.vertices
    window = shapely.make_valid(shapely.Polygon([(corner.x, corner.y) for corner in corners]))
    cut = shapely.difference if path.is_inverted_clip else shapely.intersection
    parts, owner = shapely.get_parts(cut([s.geometry for s in shapes], window), return_index=True)
    kept = zip(parts, owner, strict=True)
    return [shapes[number]._replace(geometry=part) for part, number in kept if part.length]


def _moved(xy: Floats, matrix: Floats) -> Floats:
    return _finite(xy @ matrix[:2, :2] + matrix[3, :2])


def _finite(xy: Floats) -> Floats:
    if not (np.abs(xy) < 1e12).all():
        raise ValueError("a coordinate is not a finite number")
    return xy


def _symbol(block_name: str) -> Literal["", "door", "window"]:
    """Doors and windows often share a layer, so only their blocks' names tell them apart."""
    name = block_name.casefold()
    if re.search(r"(?<!in)(?<!out)door|dorlib|门", name):
        return "door"
    return "window" if re.search(r"(?<![a-z])win(d|dows?)?(?![a-z])|窗", name) else ""


def _lines(entity: Any) -> Iterator[Floats]:
    """Each line of an entity, as (n, 3) points."""
    from ezdxf.path import make_path

    kind = entity.dxftype()
    if kind == "LINE":
        yield _xyz([entity.dxf.start, entity.dxf.end])
    elif kind == "MLINE" or (
        kind == "POLYLINE" and (entity.is_polygon_mesh or entity.is_poly_face_mesh)
    ):
        for part in entity.virtual_entities():
            yield from _lines(part)
    elif kind in _PATHS:
        yield from _flattened(make_path(entity))
    elif kind in ("HATCH", "MPOLYGON"):
        yield from _hatch_edges(entity)


def _hatch_edges(hatch: Any) -> Iterator[Floats]:
    from ezdxf.path import from_hatch_boundary_path

    ocs, z = hatch.ocs(), hatch.dxf.elevation.z
    for ring in hatch.paths:
        edges = getattr(ring, "edges", ())
        if edges and all(edge.type.name == "LINE" for edge in edges):
            # One by one: joining up a ring that has lost some edges would invent walls.
            for edge in edges:
                yield _xyz(ocs.to_wcs(end.vec3.replace(z=z)) for end in (edge.start, edge.end))
        else:
            yield from _flattened(from_hatch_boundary_path(ring, ocs, z))


def _flattened(path: Any) -> Iterator[Floats]:
    for part in path.sub_paths():
        # A count of chords, unlike a tolerance, does not depend on the drawing's unit.
        if len(xyz := _xyz(part.approximate(_CHORDS_PER_BEZIER))) > 1:
            yield xyz


def _xyz(vertices: Iterable[Any]) -> Floats:
    return _finite(np.array([vertex.xyz for vertex in vertices]))
