"""Traces of the Indoor Location Competition, made up with planted truth, and the mall's map."""

import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import wallwave as ww
from tests.fuzzing import fuzz
from wallwave.scans.odometry import dead_reckon

T0 = 1_574_568_594_000
A, B = "aa:00:00:00:00:01", "aa:00:00:00:00:02"


def sensors(seconds=10, heading_deg=90, tilt_deg=0, rate_hz=50, bounce=4):
    """Two steps a second, towards a compass heading."""
    time_s = np.arange(0, seconds, 1 / rate_hz)
    pose = Rotation.from_euler("ZX", [-heading_deg, tilt_deg], degrees=True)
    upward = np.outer(9.81 + bounce * np.sin(4 * np.pi * time_s), [0, 0, 1])
    rotation = np.tile(pose.as_quat(canonical=True)[:3], (len(time_s), 1))
    return np.c_[time_s, pose.inv().apply(upward)], np.c_[time_s, rotation]


def trace(start=T0, name="cafe", moving=True, floor="F2", y=5.0):
    """From x = 2 m at 1 s to 10 m at 9 s. B is stale in the scan at 4 s."""
    rows = [(1000, f"TYPE_WAYPOINT\t2.0\t{y}"), (9000, f"TYPE_WAYPOINT\t10.0\t{y}")]
    for ms in (500, 2000, 4000, 8000, 9500):
        for ap, dbm, age_ms in ((A, -40 - ms // 1000, 300), (B, -70, 5001 if ms == 4000 else 5000)):
            rows.append((ms, f"TYPE_WIFI\t{name}\t{ap}\t{dbm}\t2412\t{start + ms - age_ms}"))
    for kind, samples in zip(("ACCELEROMETER", "ROTATION_VECTOR"), sensors(), strict=True):
        for s, *xyz in samples if moving else ():
            rows.append((round(s * 1000), "\t".join([f"TYPE_{kind}", *map(str, xyz), "3"])))
    rows.append((3000, "TYPE_ACCELEROMETER_UNCALIBRATED\t99\t99\t99\t0\t0\t0\t3"))
    lines = [f"{start + ms}\t{rest}" for ms, rest in sorted(rows)]
    head = [f"#\tstartTime:{start}", f"#\tSiteID:1\tFloorName:{floor}", "#\tBrand:X\tModel:P1"]
    return "\n".join([*head, *lines, f"#\tendTime:{start + 10_000}", ""])


def assert_planted(scans):
    assert scans.ap_names == (A, B)
    np.testing.assert_array_equal(scans.rss, [[-42, -70], [-44, np.nan], [-48, -70]])
    np.testing.assert_array_equal(scans.age_s, [[0.3, 5], [0.3, np.nan], [0.3, 5]])
    np.testing.assert_allclose(scans.positions, [[3, 5], [5, 5], [9, 5]])
    np.testing.assert_array_equal(scans.time_s - T0 / 1000, [2, 4, 8])


def test_a_trace(saved):
    scans = ww.read_scans(saved(trace(), "w1.txt"))
    assert_planted(scans)
    assert (scans.walk[0], scans.floor[0], scans.device[0]) == ("w1", 2, "P1")
    assert list(scans.frequencies_ghz) == [2.412, 2.412]
    assert any("Dropped 1 of 6 readings" in note for note in scans.notes)
    np.testing.assert_allclose(scans.odometry_m[2] - scans.odometry_m[0], [7.5, 0], atol=0.5)
    assert np.isfinite(ww.read_scans(saved(trace(), "w1.txt"), max_age_s=6).rss).all()


STILL = trace(moving=False)
UNTIDY = {
    "crlf.txt": ("\ufeff" + STILL.replace("\n", "\r\n")).encode(),
    "cr.txt": STILL.replace("\n", "\r"),
    "spaces.txt": STILL.replace("\n", " \n"),
    "packed.txt.gz": gzip.compress(STILL.encode()),
    "reversed.txt": "\n".join(STILL.split("\n")[::-1]),
    "twice.txt": STILL + STILL,
    "blank lines.tsv": STILL.replace("\n", "\n\n# a remark\n"),
    "capitals.txt": STILL.replace(A, A.upper(), 3),
    "gbk.txt": trace(name="银泰城", moving=False).encode("gbk"),
    "no newline.txt": STILL[: STILL.index("10.0\t5.0") + 8],
}


@pytest.mark.parametrize("name", UNTIDY)
def test_untidy_traces(saved, name):
    scans = ww.read_scans(saved(UNTIDY[name], name))
    assert_planted(scans)
    assert np.isnan(scans.odometry_m).all() and set(scans.device) == {"P1"}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("traces") / "walk.txt"


@fuzz(20)
@given(st.lists(st.sampled_from([*'\t\n\r"\0, \u2028é', "TYPE_WAYPOINT", "-50", A])).map("".join))
def test_a_network_may_have_any_name(file, name):
    file.write_bytes(trace(name=name, moving=False).encode())
    assert_planted(ww.read_scans(file))


@fuzz(60)
@given(
    st.integers(0, 1200),
    st.integers(0, 30),
    st.binary(max_size=3) | st.sampled_from([b"\t", b"\n", b"nan", b"1e308", b"9" * 30, b"-"]),
)
def test_odd_bytes(file, start, length, inserted):
    sample = f"{T0}\tTYPE_ACCELEROMETER\t0\t0\t9.8\n{T0}\tTYPE_ROTATION_VECTOR\t0\t0\t0.5\n"
    text = (sample * 2 + STILL).encode()
    file.write_bytes(text[:start] + inserted + text[start + length :])
    try:
        scans = ww.read_scans(file)
    except ww.InputError as error:
        assert file.name in str(error)
        return
    assert scans.rss.size
    assert np.isfinite(scans.positions).all() and np.isfinite(scans.time_s).all()
    assert not np.isinf(scans.odometry_m).any()


@pytest.mark.parametrize("line", ["TYPE_WAYPOINT\t14.0\t25.0", "TYPE_ACCELEROMETER\t1\t2\t3"])
@pytest.mark.parametrize("kept", [3, 17, 30, -2])
def test_a_cut_off_last_line_is_left_out(saved, line, kept):
    scans = ww.read_scans(saved(STILL + f"{T0 + 9900}\t{line}"[:kept], "cut.txt"))
    assert_planted(scans)
    assert any("unfinished last line" in note for note in scans.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STILL.replace("\t-44", "\tweak"), "line 10, column 'dBm': 'weak' is not a number"),
        (STILL.replace("2.0\t5.0", "2.0"), "line 6: a TYPE_WAYPOINT line needs x, y"),
        (STILL.replace("2.0\t5.0", "2.0\t1e30"), "line 6, column 'y': 1e.30 cannot be a position"),
        (f"{T0}\tTYPE_ACCELEROMETER\t0\t0\t1e308\n{STILL}", "cannot be a phone's acceleration"),
        (re.sub(r"\t-\d+\t", "\t\t", STILL), "no scan between the waypoints has a reading"),
        (STILL.replace("WAYPOINT", "OTHER"), "no scan has a known position"),
        (STILL.replace("WIFI", "BEACON"), "no TYPE_WIFI scan"),
        (STILL.replace("2412\t157", "2412\t"), "different clocks"),
    ],
)
def test_a_fault_is_named(saved, text, message):
    with pytest.raises(ww.InputError, match=message):
        ww.read_scans(saved(text, "bad.txt"))


@pytest.mark.parametrize("heading_deg", [0, 50, 180, 260])
@pytest.mark.parametrize(("tilt_deg", "rate_hz"), [(0, 50), (60, 50), (90, 200), (20, 25)])
def test_odometry_follows_the_compass(heading_deg, tilt_deg, rate_hz):
    moved_m = np.diff(
        dead_reckon(*sensors(10, heading_deg, tilt_deg, rate_hz), np.r_[2, 9.0]), axis=0
    )
    towards = np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg))
    np.testing.assert_allclose(moved_m[0] / np.linalg.norm(moved_m), towards, atol=1e-6)
    assert 0.55 < np.linalg.norm(moved_m) / 14 < 0.75  # An adult's step, in metres.


def test_standing_is_no_motion_and_silence_is_unknown():
    odometry_m = dead_reckon(*sensors(bounce=0.5), np.r_[-0.5, 9, 600])
    np.testing.assert_array_equal(odometry_m, [[0, 0], [0, 0], [np.nan, np.nan]])


@pytest.mark.parametrize("seed", range(5))
def test_odometry_does_not_see_the_future(seed):
    rng = np.random.default_rng(seed)
    clocks_s = rng.choice([0, 0.019, 0.021, 0.04, 200], (2, 900), p=[0.1, 0.4, 0.4, 0.095, 0.005])
    acceleration = np.c_[clocks_s[0].cumsum(), rng.normal(6, 6, (900, 3))]
    rotation = np.c_[clocks_s[0].cumsum() + 0.007, rng.uniform(-0.5, 0.5, (900, 3))]
    time_s = acceleration[50::50, 0] + rng.choice([0, 0.01], 17)
    whole_m = dead_reckon(acceleration, rotation, time_s)
    assert np.nanmax(abs(whole_m)) > 1
    for now_s, expected_m in zip(time_s, whole_m, strict=True):
        past = (samples[samples[:, 0] <= now_s] for samples in (acceleration, rotation))
        np.testing.assert_array_equal(dead_reckon(*past, np.r_[now_s])[0], expected_m)


def write_map(folder, width_m=40):
    """A floor of 40 x 20 m, with a corridor from y = 4 to 8 m between shops."""

    def feature(*box_m):
        degrees = np.reshape(box_m, (2, 2)) * [1.04e-5, 0.9e-5] + [120.07, 30.29]
        return {"geometry": shapely.geometry.mapping(shapely.box(*degrees.ravel()))}

    boxes = [(0, 0, 40, 20), (0, 0, 40, 4), (0, 8, 19.95, 20), (20, 8, 40, 20)]
    document = {"type": "FeatureCollection", "features": [feature(*box) for box in boxes]}
    (folder / "geojson_map.json").write_text(json.dumps(document))
    size = {"map_info": {"width": width_m, "height": width_m / 2}}
    (folder / "floor_info.json").write_text(json.dumps(size))


@pytest.fixture
def floor(tmp_path):
    (tmp_path / "path_data_files").mkdir()
    for number in range(3):
        text = trace(T0 + number * 60_000, moving=False, y=5.0 + number)
        (tmp_path / "path_data_files" / f"w{number}.txt").write_text(text)
    write_map(tmp_path)
    return tmp_path


def test_a_folder_lists_what_it_leaves_out(floor):
    (floor / "notes.txt").write_text("Monday")
    (floor / "x.txt").write_text(STILL)
    (floor / "y.txt").write_text(f"#\tstartTime:{T0}\n")
    scans = ww.read_scans(floor)
    assert list(scans.walk) == ["w0"] * 3 + ["w1"] * 3 + ["w2"] * 3
    for remark in ("not traces: 'notes.txt'", "other walks: 'x'", "waypoints of 'y'"):
        assert remark in " ".join(scans.notes)
    (floor / "z.txt").write_text(trace(T0 - 60_000, moving=False, floor="B1"))
    with pytest.raises(ww.InputError, match="several floors"):
        ww.read_scans(floor)


def test_the_map_imports_as_its_corridors(floor):
    area = ww.import_plan(floor).simulation.building.floors[0].area
    assert area.symmetric_difference(shapely.box(0, 4, 40, 8)).area < 0.1
    (floor / "floor_info.json").write_text("{}")
    with pytest.raises(ww.InputError, match=r"floor_info\.json must give"):
        ww.import_plan(floor / "geojson_map.json")


def test_the_map_beside_the_walks_is_their_plan(floor):
    def plan(walks=floor, **options):
        return ww.evaluate(walks, methods="wknn", **options).site.plan

    for found in (
        plan(),
        plan(floor / "path_data_files"),
        plan(plan=ww.import_plan(floor).scenario),
    ):
        assert found[0].area.area == pytest.approx(160, abs=0.1)
    assert plan(plan="none") is None
    write_map(floor, width_m=400)
    assert plan() is None
    with pytest.raises(ww.InputError, match="only 0% of the survey"):
        plan(plan=floor)


def test_describe_takes_a_folder(floor):
    assert len(ww.describe(floor).statistics)


def test_unlabelled_scans_need_no_positions(floor):
    wide = pd.DataFrame({"other": [-90, -91], B.upper(): [-60, 100]})
    long = pd.DataFrame(
        {"scan": [1, 1, 2], "bssid": ["other", B, "other"], "rssi": [-90, -60, -91]}
    )
    for table in (wide, long):
        table.to_csv(floor / "more.csv", index=False)
        site = ww.evaluate(floor, methods="wknn", unlabelled=floor / "more.csv").site
        np.testing.assert_array_equal(site.unlabelled, [[np.nan, -60], [np.nan, np.nan]])


def test_a_trace_as_published(shared):
    scans = ww.read_scans(shared / "data/mall-walks/whole-trace.txt.gz")
    assert len(scans) == 4
    moved_m, counted_m = (xy_m[-1] - xy_m[0] for xy_m in (scans.positions, scans.odometry_m))
    assert np.linalg.norm(counted_m - moved_m) < 0.35 * np.linalg.norm(moved_m)
