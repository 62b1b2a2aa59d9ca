"""The Indoor Mapping Data Format (OGC 20-094): a folder or a zip of GeoJSON files.

Units tile each level, openings are lines on their edges, and a level's `ordinal` is its floor.
"""

import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from simulator.errors import InputError
from wallwave.plans.features import Feature, crs_of, parse_json, parts_of, refusing_malformed
from wallwave.plans.layers import layer_name
from wallwave.plans.shapes import MAX_FILE_BYTES, Drawing, DrawnShape, Role, read_bytes
from wallwave.tables.cells import parse_floor
from wallwave.tables.formats import refusing_unreadable

_NEEDED = ("level", "unit")
_KINDS = (*_NEEDED, "opening", "fixture", "anchor", "occupant")
_OTHER_FILES = "manifest address amenity building detail footprint geofence kiosk relationship"
_OTHER_FILES += " section venue"
_UNWALLED = "walkway unenclosedarea lobby escalator movingwalkway ramp steps footbridge platform"
_UNWALLED += " parking road terrace fieldofplay vegetation"
_BUILT = "brick concrete drywall glass wood column structure"
# A unit of any other category is a room.
_UNIT_ROLES: dict[str, Role] = {"opentobelow": "void"}
_UNIT_ROLES |= dict.fromkeys(_UNWALLED.split(), "area")
_UNIT_ROLES |= dict.fromkeys(_BUILT.split(), "wall")


def is_imdf(features: list[Feature]) -> bool:
    return any(feature.get("feature_type") in _NEEDED for feature in features)


def whole_archive(path: Path) -> Path:
    """The folder, for one file of an IMDF archive; any other path as it is."""
    if _kind_of(path) not in (*_KINDS, *_OTHER_FILES.split()) or not path.exists():
        return path
    return path.parent if {*map(_kind_of, path.parent.glob("*"))} >= {*_NEEDED} else path


def _kind_of(path: PurePath) -> str:
    """The kind of feature that a file of this name holds; "" if it is no JSON file."""
    return path.stem.lower() if path.suffix.lower() in (".geojson", ".json") else ""


def read_imdf(path: Path) -> Drawing:
    files = dict(_folder_files(path) if path.is_dir() else _zipped_files(path))
    if missing := [f"{kind}.geojson" for kind in _NEEDED if kind not in files]:
        problem = f"is not an IMDF archive, as it has no {' or '.join(missing)}"
        raise InputError(f"{path} {problem}; give the plan's own file")
    features = [
        feature | {"feature_type": kind}
        for kind, content in files.items()
        for feature in parse_json(content, f"{path / kind}.geojson")["features"]
    ]
    return imdf_drawing(features, str(path))


def _members(paths: list[Any], source: Path) -> dict[str, Any]:
    """Those of `paths` that are read, by their kind of feature."""
    wanted = [path for path in paths if _kind_of(path) in _KINDS]
    by_kind = {_kind_of(path): path for path in wanted}
    if len(by_kind) < len(wanted):
        raise InputError(f"{source} holds several IMDF archives; give one of them")
    return by_kind


def _folder_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    members = _members(list(folder.glob("*")), folder) or _members(list(folder.glob("*/*")), folder)
    return ((kind, read_bytes(path)) for kind, path in members.items())


def _zipped_files(path: Path) -> Iterator[tuple[str, bytes]]:
    with refusing_unreadable(path), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            problem = f"unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB"
            raise InputError(f"{path} {problem}; export fewer buildings")
        members = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist()}
        for kind, name in _members(list(members), path).items():
            with archive.open(members[name]) as file:
                # Only the stated size is unpacked, in case that is false.
                yield kind, file.read(members[name].file_size)


def imdf_drawing(features: list[Feature], source: str) -> Drawing:
    """The indoor levels, with their units, openings and free-standing walls."""
    ordinals: dict[str, float | None] = {}
    unit_of, occupant_at = {}, {}
    for feature in features:
        with refusing_malformed(source, _described(feature)):
            kind, keys = feature.get("feature_type"), feature.get("properties") or {}
            if kind == "level":
                # GIS programs may write a truth value as text.
                is_outdoor = str(keys.get("outdoor")).lower() in ("true", "1", "yes")
                ordinals[_id(feature)] = None if is_outdoor else _ordinal(feature, source)
            elif kind == "anchor":
                unit_of[_id(feature)] = str(keys.get("unit_id"))
            elif kind == "occupant":
                occupant_at[str(keys.get("anchor_id"))] = _label(keys.get("name"))
    occupants = {unit_of.get(anchor): name for anchor, name in occupant_at.items()}
    shapes, roles = [], {}
    for feature in features:
        with refusing_malformed(source, _described(feature)):
            kind, keys = feature.get("feature_type"), feature.get("properties") or {}
            layer, role = _layer(kind, keys)
            if role == "skip":
                continue
            level = _id(feature) if kind == "level" else str(keys.get("level_id"))
            if level not in ordinals:
                problem = f"the level_id of {kind} {_id(feature)} is that of no level"
                raise InputError(f"{source}: {problem}; give the whole archive, or correct it")
            if (ordinal := ordinals[level]) is not None:
                name = _label(keys.get("name")) or occupants.get(_id(feature), "")
                roles[layer] = role
                parts = parts_of(feature.get("geometry"))
                shapes += [DrawnShape(layer, part, ordinal, name=name) for part in parts]
    outdoor = list(ordinals.values()).count(None)
    notes = (f"left out {outdoor} outdoor level(s)",) if outdoor else ()
    return Drawing(source, shapes, crs=crs_of({}, shapes), roles=roles, notes=notes)


def _id(feature: Feature) -> str:
    """GIS programs move it among the properties."""
    return str(feature.get("id") or (feature.get("properties") or {}).get("id"))


def _ordinal(level: Feature, source: str) -> int:
    ordinal = parse_floor(str(level["properties"].get("ordinal")))
    if not (abs(ordinal) < 10_000 and ordinal % 1 == 0):
        problem = f"the ordinal of level {_id(level)} must be its floor, as a whole number"
        raise InputError(f"{source}: {problem}; correct it")
    return int(ordinal)


def _described(feature: Feature) -> str:
    return f"{feature.get('id') or 'without an id'} ({feature.get('feature_type')})"


def _layer(kind: str | None, keys: dict[str, Any]) -> tuple[str, Role]:
    category = str(keys.get("category") or "unspecified").split(".")[0]
    if kind == "unit":
        return category, _UNIT_ROLES.get(category, "room")
    if kind == "opening":
        door = keys["door"] if isinstance(keys.get("door"), dict) else {}
        is_gap = door.get("type") in ("open", "turnstile") or door.get("material") == "gate"
        return layer_name("opening", "open" if is_gap else door.get("material") or "", ""), "door"
    if kind == "fixture" and category == "wall":
        return "wall", "wall"
    return "level", "shell" if kind == "level" else "skip"


def _label(labels: Any) -> str:
    """A name comes in several languages: the English one, or else the first."""
    if isinstance(labels, dict):
        labels = labels.get("en") or next(iter(labels.values()), None)
    return str(labels or "")
