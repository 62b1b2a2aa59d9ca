"""OpenStreetMap's Simple Indoor Tagging and IMDF. Shapes are planted in metres."""

import json
import zipfile

import numpy as np
import pyproj
import pytest
import shapely
from shapely import LineString, Point, box

import wallwave as ww
from wallwave.plans.osm import parse_levels

TO_DEGREES = pyproj.Transformer.from_crs("+proj=aeqd +lon_0=10 +lat_0=50", 4326, always_xy=True)
THREE_ROOMS = [box(x, 0, x + 6, 8) for x in (0, 6, 12)]


def in_degrees(shape):
    return shapely.transform(shape, TO_DEGREES.transform, interleaved=False)


def room(shape, level="0", **tags):
    return shape, {"indoor": "room", "level": level} | tags


@pytest.fixture
def osm(plans):
    def imported(features, **options):
        path = plans.geojson([(in_degrees(shape), tags) for shape, tags in features])
        return ww.import_plan(path, **options)

    return imported


def floors_of(imported):
    return imported.simulation.building.floors


def areas_m2(imported):
    return pytest.approx([plan.area.area for plan in floors_of(imported)], rel=0.002)


def test_what_lies_outdoors_is_left_out(osm, plans):
    rooms = [room(shape, level) for shape in THREE_ROOMS for level in "01"]
    outdoors = [
        (LineString([(-30, -20), (40, -20)]), {"barrier": "wall"}),
        (LineString([(-9e4, 0), (9e4, 50)]), {"highway": "primary", "layer": "1"}),
        (box(-60, 0, -40, 20), {"building": "yes"}),
        (Point(-40, 5), {"entrance": "main"}),
    ]
    imported = osm(rooms + outdoors)
    assert areas_m2(imported) == [144, 144]
    assert [len(plan.rooms) for plan in floors_of(imported)] == [3, 3]
    assert plans.crossed(imported, (1, 4), (17, 4)) == ["drywall"] * 2


def test_indoor_beats_other_tags_and_only_rooms_have_walls(osm, plans):
    rooms = [room(shape, type="multipolygon") for shape in [*THREE_ROOMS, box(18, 0, 24, 8)]]
    halls = [room(box(0, 8, 18, 11), indoor="corridor", layer="-1")]
    halls.append(room(box(0, 11, 18, 30), indoor="area", name="Hall"))
    imported = osm(rooms + halls)
    assert areas_m2(imported) == [588]
    assert [r.corridor for r in floors_of(imported)[0].rooms] == [False] * 4 + [True] * 2
    assert plans.crossed(imported, (3, 4), (3, 25)) == ["drywall"]


def test_a_wall_adds_to_the_rooms_of_its_level(osm, plans):
    rooms = [room(shape, "0;1") for shape in THREE_ROOMS]
    wall = room(LineString([(3, 0), (3, 5)]), indoor="wall", material="glass")
    imported = osm([*rooms, wall], layers={"room": "brick"})
    assert plans.crossed(imported, (1, 2), (8, 2)) == ["glass", "brick"]
    assert plans.crossed(imported, (1, 2), (8, 2), floor=1) == ["brick"]


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        *[("0-1", {0, 1}), ("-3--1", {-3, -2, -1}), ("-1-1", {-1, 0, 1}), ("0; 2-3;", {0, 2, 3})],
        *[("0.5", {0.5}), ("0,5", {0.5}), ("1,2", {1, 2}), ("B1", {-1})],
        *[("roof", set()), ("0-999999999", set()), ("nan", set())],
    ],
)
def test_levels(text, levels):
    assert parse_levels(text) == levels


def test_mezzanines_ranges_and_repeats(osm):
    hall = box(0, 0, 20, 10)
    mezzanine = osm([room(hall, "0-1"), room(box(2, 2, 8, 8), "0.5")])
    assert areas_m2(mezzanine) == [200, 36, 200]
    assert areas_m2(osm([room(hall, repeat_on="1;2")])) == [200] * 3


def test_floors_keep_their_numbers(osm):
    hall = box(0, 0, 20, 10)
    imported = osm([room(hall, "-1;0;2"), room(box(0, 0, 1.5, 1.5), "3"), room(hall, "top")])
    assert imported.scenario.building.first_floor == -1
    assert [len(plan.rooms) for plan in floors_of(imported)] == [1, 1, 0, 1, 1]
    assert "'top'" in " ".join(imported.notes)


@pytest.mark.parametrize("gap_m", [0, 0.2, 0.5])
def test_named_rooms_share_one_wall_and_its_door(osm, plans, gap_m):
    features = [
        room(box(0, 0, 6, 8), "0;1", name="Lab"),
        room(box(6 + gap_m, 0, 12, 8).exterior, "0;1", ref="102"),
        (Point(6, 2), {"door": "hinged", "level": "0", "width": "120 cm"}),
        (Point(6, 6), {"door": "no", "level": "0", "repeat_on": "1"}),
    ]
    imported = osm([(LineString(s) if s.length and not s.area else s, t) for s, t in features])
    ground = floors_of(imported)[0]
    assert list(ground.room_at(np.array([[3.0, 4], [9, 4]]))) == ["Lab", "102"]
    crossed = [plans.crossed(imported, (3, y), (9, y)) for y in (2.55, 2.65, 6)]
    assert crossed == [["wood"], ["drywall"], []]
    assert [len(plan.doors) for plan in floors_of(imported)] == [2, 1]


def test_a_building_is_the_outer_wall_and_keeps_its_courtyard(osm, plans):
    court = box(10, 10, 20, 20)
    features = [(box(0, 0, 30, 30).difference(court), {"building": "school"})]
    features += [room(box(0.4, 0.4, 29.6, 7)), room(box(0.4, 23, 29.6, 29.6))]
    features += [room(box(0, 0, 30, 7), "1", indoor="level"), room(box(0, 0, 5, 7), "1")]
    features += [room(box(4, 14, 4.4, 14.4), indoor="column")]
    imported = osm(features)
    assert areas_m2(imported) == [800, 210]
    assert len(plans.crossed(imported, (5, 3), (5, -3))) == 1
    assert len(plans.crossed(imported, (2, 14.2), (25, 14.2))) == 2


def test_cubicles_stay_hollow_among_thick_walls(osm, plans):
    features = [room(box(0, 0, 12, 8), indoor="level"), room(box(0.3, 0.3, 11.7, 7.7))]
    features += [room(box(x, 3, x + 1, 4.5)) for x in (4, 5, 6)]
    assert len(plans.crossed(osm(features), (2, 4), (10, 4))) == 4


def test_one_of_several_buildings_is_cropped_out(osm):
    features = [room(box(0, 0, 10, 10)), room(box(100, 0, 120, 10), "0-2")]
    assert "2 separate parts" in " ".join(osm(features).notes)
    assert areas_m2(osm(features, crop=(-5, -5, 50, 50))) == [100]


def test_a_name_has_its_accents_as_they_are_typed(osm):
    imported = osm([room(THREE_ROOMS[0], name="Bu\N{COMBINING DIAERESIS}ro")])
    assert floors_of(imported)[0].rooms[0].name == "Büro"


def test_tags_that_are_nested_or_packed(osm):
    nested = THREE_ROOMS[0], {"type": "way", "tags": {"indoor": "room", "level": "1"}}
    packed = THREE_ROOMS[1], {"other_tags": '"indoor"=>"room","level"=>"1"'}
    assert areas_m2(osm([nested, packed])) == [96]


def feature(kind, key, shape=None, **properties):
    geometry = shape and shapely.geometry.mapping(in_degrees(shape))
    return {"id": key, "feature_type": kind, "geometry": geometry, "properties": properties}


@pytest.fixture
def archive(tmp_path):
    """The levels are listed from the top down."""
    features = [feature("level", "yard", box(-50, -50, 50, 50), ordinal=0, outdoor=True)]
    for level, ordinal in (("up", 0), ("down", -1)):
        features.append(feature("level", level, box(0, 0, 18, 14), ordinal=ordinal))
        units = [(shape, "office", None) for shape in THREE_ROOMS[1:]]
        units += [(THREE_ROOMS[0], "room", {"de": "Labor"}), (box(0, 8, 9, 14), "walkway", None)]
        units += [(box(9, 8, 18, 14), "walkway" if ordinal else "opentobelow", None)]
        features += [
            feature("unit", f"{level}{n}", shape, category=category, name=name, level_id=level)
            for n, (shape, category, name) in enumerate(units)
        ]
    for y, door in ((1, None), (3, {"material": "glass"}), (5, {"type": "open"})):
        line = LineString([(6, y), (6, y + 1)])
        features.append(feature("opening", f"door{y}", line, door=door, level_id="down"))
    features.append(feature("anchor", "pin", Point(9, 4), unit_id="down0"))
    features.append(feature("occupant", "shop", name={"en": "Bakery"}, anchor_id="pin"))
    (folder := tmp_path / "venue").mkdir()
    for kind in {each["feature_type"] for each in features}:
        listed = [each for each in features if each["feature_type"] == kind]
        document = {"type": "FeatureCollection", "features": listed}
        (folder / f"{kind}.geojson").write_text(json.dumps(document))
    return folder


@pytest.mark.parametrize("form", ["folder", "zip", "one file", "every file"])
def test_imdf(archive, plans, form):
    files = sorted(archive.iterdir())
    with zipfile.ZipFile(archive.with_suffix(".zip"), "w") as packed:
        for file in files:
            packed.write(file, f"venue/{file.name}")
            packed.writestr(f"__MACOSX/venue/._{file.name}", "")
    forms = {"folder": archive, "zip": packed.filename, "one file": files[0], "every file": files}
    imported = ww.import_plan(forms[form])
    assert areas_m2(imported) == [252, 198]
    assert imported.scenario.building.first_floor == -1
    assert list(floors_of(imported)[0].room_at(np.array([[3.0, 4], [9, 4]]))) == ["Labor", "Bakery"]
    crossed = [plans.crossed(imported, (3, y), (11, y)) for y in (1.5, 3.5, 5.5, 7, 11)]
    assert crossed == [["wood"], ["glass"], [], ["drywall"], []]


def test_imdf_with_capital_suffixes_and_truth_values_as_text(archive):
    clean = ww.import_plan(archive).scenario.building
    for file in list(archive.iterdir()):
        text = file.read_text().replace('"ordinal": -1', '"ordinal": "-1", "outdoor": "false"')
        file.unlink()
        file.with_suffix(".GEOJSON").write_text(text.replace("true", '"True"'))
    assert ww.import_plan(archive / "unit.GEOJSON").scenario.building == clean


@pytest.mark.parametrize("ordinal", ["null", "0.5", "1e11"])
def test_a_level_needs_a_whole_ordinal(archive, ordinal):
    file = archive / "level.geojson"
    file.write_text(file.read_text().replace('"ordinal": -1', f'"ordinal": {ordinal}'))
    with pytest.raises(ww.InputError, match="the ordinal of level down"):
        ww.import_plan(archive)


def test_a_zip_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("wallwave.plans.imdf.MAX_FILE_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "venue.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("unit.geojson", " " * 2 * 10**6)
    with pytest.raises(ww.InputError, match="limit of 1 MB"):
        ww.import_plan(tmp_path / "venue.zip")
