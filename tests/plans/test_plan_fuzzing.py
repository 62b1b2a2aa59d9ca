"""Whatever is in a plan, the import gives a scenario that simulates, or an InputError."""

import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import wallwave as ww
from tests.fuzzing import damaged, fuzz, spliced

CLINIC = (Path(__file__).parents[2] / "examples" / "clinic.dxf").read_text("utf-8").splitlines()
ODD = ["", "0", "-1", "nan", "inf", "1e11", "1e300", "1e-9", "x", "INSERT", "DOOR-900", "32000"]
COORDINATE = st.sampled_from([0, 0.001, 0.3, 0.65, 1, 5, 12]) | st.floats(-15, 15)
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["Polygon", "wall", "0;x", "\x1b"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["type", "coordinates", "level", "name"]), inner)
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def assert_sound_or_refused(path, text=None, **options):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    try:
        imported = ww.import_plan(path, **options)
    except ww.InputError as error:
        assert path.stem in str(error) or re.search(r"`\w+=", str(error))  # Or it names an option.
        return
    sim = ww.Simulation(ww.parse_scenario(imported.scenario.to_yaml().encode()))
    assert np.isfinite(sim.mean_rss([sim.building.bounds_m[:2]])).all()


@fuzz(25)
@given(
    st.lists(
        st.tuples(*[COORDINATE] * 4, st.sampled_from(["wall", "door", "window", "outline", ""])),
        max_size=14,
    )
)
def test_any_tangle_of_lines(folder, rows):
    lines = ["x0,y0,x1,y1,kind", *(",".join(map(str, row)) for row in rows)]
    assert_sound_or_refused(folder / "tangle.csv", "\n".join(lines))


@fuzz(25)
@given(st.lists(st.tuples(st.integers(0, len(CLINIC) // 2 - 1), st.sampled_from(ODD)), max_size=30))
def test_odd_values_in_a_dxf(folder, edits):
    lines = CLINIC.copy()
    for pair, value in edits:
        lines[2 * pair + 1] = value
    assert_sound_or_refused(folder / "odd.dxf", "\n".join(lines))


@pytest.mark.parametrize("ending", ["\r", " \r\n"])
def test_a_dxf_may_have_any_line_ending(tmp_path, ending):
    (tmp_path / "clinic.dxf").write_bytes(ending.join(CLINIC).encode())
    summary = ww.import_plan(tmp_path / "clinic.dxf").to_dict()
    assert (round(summary["area_m2"]), summary["doors"]) == (456, 13)


@fuzz(25)
@given(st.lists(st.tuples(COORDINATE, COORDINATE), max_size=8), st.integers(0, 8), JSON)
def test_odd_geojson(folder, ring, where, odd):
    geometry = {"type": "Polygon", "coordinates": [ring]}
    properties = {"type": "wall"}
    feature = {"type": "Feature", "properties": properties, "geometry": geometry}
    document = {"type": "FeatureCollection", "features": [feature]}
    places = [(document, "features"), (document, "crs"), (feature, "properties")]
    places += [(feature, "geometry"), (geometry, "coordinates"), (geometry, "type")]
    holder, key = [*places, (properties, "level"), (properties, "loss_db"), ({}, "")][where]
    holder[key] = odd
    assert_sound_or_refused(folder / "odd.geojson", json.dumps(document))


OSM_TAGS = [{"indoor": kind} for kind in ("room", "area", "wall", "level", "column", "door")]


@fuzz(25)
@given(
    st.lists(
        st.tuples(
            st.lists(st.tuples(COORDINATE, COORDINATE), min_size=1, max_size=6),
            st.sampled_from([*OSM_TAGS, {"building": "yes"}, {"window": "yes"}]),
            st.sampled_from(["0", "0", "-1-1", "3", "x"]),
            st.booleans(),
        ),
        max_size=8,
    )
)
def test_any_tangle_of_rooms(folder, drawn):
    features = [
        {
            "properties": tags | {"level": level, "name": "\x1b"},
            "geometry": {"type": "Polygon", "coordinates": [points]}
            if is_filled and len(points) > 3
            else {"type": "LineString", "coordinates": points},
        }
        for points, tags, level, is_filled in drawn
    ]
    document = {"type": "FeatureCollection", "features": features}
    assert_sound_or_refused(folder / "rooms.geojson", json.dumps(document))


def feature(kind, points_m, **properties):
    points = [[10 + x_m / 71_700, 50 + y_m / 111_200] for x_m, y_m in points_m]
    coordinates = {"Point": points[0], "LineString": points, "Polygon": [points]}[kind]
    return {"geometry": {"type": kind, "coordinates": coordinates}, "properties": properties}


def box(x0, x1, **properties):
    return feature("Polygon", [(x0, 0), (x1, 0), (x1, 8), (x0, 8), (x0, 0)], **properties)


def collection(*features):
    return {"type": "FeatureCollection", "features": list(features)}


OSM = collection(
    box(0, 12, building="school", non_existent_levels="1"),
    box(0, 6, indoor="room", level="0", repeat_on="2", name="Lab", material="glass"),
    box(6, 12, tags={"indoor": "corridor", "level": "0", "ref": "C"}),
    feature("Point", [(6, 2)], door="hinged", level="0", width="0.9"),
) | {"crs": {"properties": {"name": "EPSG:4326"}}}
IMDF = {
    "level": collection(box(0, 12, ordinal=0, outdoor=False) | {"id": "L"}),
    "unit": collection(box(0, 6, category="room", name={"en": "Lab"}, level_id="L") | {"id": "U"}),
    "opening": collection(
        feature("LineString", [(6, 1), (6, 2)], level_id="L", door={"material": "glass"})
    ),
    "anchor": collection({"id": "A", "properties": {"unit_id": "U"}}),
    "occupant": collection({"properties": {"anchor_id": "A", "name": {"de": "Kiosk"}}}),
}
MALL = {
    "geojson_map": collection(box(0, 12), box(0, 4), box(8, 12)),
    "floor_info": {"map_info": {"width": 12, "height": 8}},
}


@fuzz(25)
@given(damaged(OSM))
def test_a_damaged_openstreetmap(folder, document):
    assert_sound_or_refused(folder / "osm.geojson", json.dumps(document))


@pytest.mark.parametrize(("files", "suffix"), [(IMDF, "geojson"), (MALL, "json")])
@fuzz(25)
@given(data=st.data())
def test_a_damaged_folder_of_maps(tmp_path_factory, files, suffix, data):
    folder = tmp_path_factory.mktemp("venue")
    for name, document in data.draw(damaged(files)).items():
        (folder / f"{name}.{suffix}").write_text(json.dumps(document))
    assert_sound_or_refused(folder)


def test_an_empty_coordinate_system_is_none(plans):
    path = plans.text("osm.geojson", json.dumps(OSM | {"crs": {"properties": {"name": ""}}}))
    assert ww.import_plan(path).to_dict()["floors"] == 2


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, document in files.items():
            member = zipfile.ZipInfo(f"{name}.geojson")
            archive.writestr(member, json.dumps(document), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def drawn(kind, lines=((5, 5, 55, 5, 55, 35, 5, 35, 5, 5),), size=(60, 40), pen=1, mode="L"):
    image = Image.new("L", size, 255)
    for line in lines:
        ImageDraw.Draw(image).line(line, 0, pen)
    undated = {"creationDate": None, "modDate": None}
    image.convert(mode).save(content := io.BytesIO(), kind, **undated)
    return content.getvalue()


FILES = {kind: drawn(kind) for kind in ("png", "jpeg", "tiff", "gif", "pdf")}
FILES["zip"] = zipped(IMDF)


@pytest.mark.parametrize("kind", FILES)
@fuzz(8)
@given(data=st.data())
def test_odd_bytes_in_a_picture_or_a_zip(folder, kind, data):
    (path := folder / f"bytes.{kind}").write_bytes(data.draw(spliced(FILES[kind])))
    assert_sound_or_refused(path, image_width_m=6)


@fuzz(25)
@given(
    st.lists(st.tuples(*[st.integers(0, 60)] * 4), max_size=8),
    st.tuples(*[st.sampled_from([60, 40, 3, 1])] * 2),
    st.integers(1, 9),
    st.sampled_from(["L", "1", "P", "RGBA", "CMYK", "I", "F"]),
    st.sampled_from([6, 12, 1, 0.1, 1e-9]),
)
def test_any_scribble(folder, lines, size, pen, mode, width_m):
    (path := folder / "scribble.tiff").write_bytes(drawn("tiff", lines, size, pen, mode))
    assert_sound_or_refused(path, image_width_m=width_m)


ROBOT = {"image": "map.png", "resolution": 0.1, "origin": [-1, -2, 0.5], "negate": 0}


@fuzz(25)
@given(damaged(ROBOT | {"occupied_thresh": 0.65}))
def test_a_damaged_robots_map(folder, keys):
    (folder / "map.png").write_bytes(FILES["png"])
    assert_sound_or_refused(folder / "map.yaml", json.dumps(keys))
