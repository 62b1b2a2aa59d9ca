"""Whatever is in a file, the reader gives sound scans or an InputError."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wallwave as ww
from tests.fuzzing import damaged, fuzz

HEADERS = [
    "x,y,AP1,Lobby,floor,room",
    "time,lon,lat,bssid,rssi,z",
    "WAP001,LONGITUDE,LATITUDE,FLOOR,BUILDINGID,ALTITUDE",
    "x_m,y_m,z_m,rss_dbm[a],mean_rss_dbm[a],floor",
    "walk,time,x,y,AP1,AP2",
    "path,timestamp,x,y,bssid,rssi",
    "x_m,y_m,rss_dbm[a],age_s[a],walk,time_s",
]
ODD_CELLS = ["", " ", "100", "0", "-200", "nan", "-inf", "1e999", "1,5", "1.234", '"', "x", "Total"]
EDITS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5), st.sampled_from(ODD_CELLS)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def edited_rows(header, edits):
    rows = [header.split(","), *([str(-40 - 7 * row - n) for n in range(6)] for row in range(3))]
    for row, column, cell in edits:
        rows[row][column] = cell
    return rows


def assert_sound_or_refused(path):
    try:
        scans = ww.read_scans(path)
    except ww.InputError as error:
        assert path.name in str(error)
        return
    assert scans.rss.shape == (len(scans.positions), len(scans.ap_names))
    assert scans.rss.size
    assert np.isfinite(scans.positions).all()
    assert not np.isinf(scans.rss).any()
    assert scans.time_s is None or np.isfinite(scans.time_s).all()
    assert scans.odometry_m is None or not np.isinf(scans.odometry_m).any()
    assert scans.age_s is None or not (scans.age_s < 0).any()


@fuzz(200)
@given(st.sampled_from(HEADERS), EDITS, st.sampled_from(",;\t"))
def test_odd_cells(folder, header, edits, delimiter):
    text = "\n".join(map(delimiter.join, edited_rows(header, edits)))
    (folder / "cells.csv").write_text(text, encoding="utf-8")
    assert_sound_or_refused(folder / "cells.csv")


@fuzz(200)
@given(st.sampled_from(HEADERS), st.integers(0, 130), st.integers(0, 40), st.binary(max_size=4))
def test_odd_bytes(folder, header, start, length, inserted):
    text = "\n".join(map(",".join, edited_rows(header, []))).encode()
    (folder / "bytes.csv").write_bytes(text[:start] + inserted + text[start + length :])
    assert_sound_or_refused(folder / "bytes.csv")


@fuzz(40)
@given(
    st.sampled_from(HEADERS),
    st.integers(0, 5),
    st.sampled_from([None, True, b"\xff", [1.0], {"a": 1}, "text", pd.Timestamp(0), 2**63]),
)
def test_odd_parquet_types(folder, header, column, value):
    names, *rows = edited_rows(header, [])
    frame = pd.DataFrame(rows, columns=names).astype(float)
    frame[names[column]] = [value] * len(frame)
    frame.to_parquet(folder / "types.parquet")
    assert_sound_or_refused(folder / "types.parquet")


T0_MS = 1_717_164_187_000
WALKS = {
    "wide.csv": ["walk,time,x,y,AP1,AP2,odometry_x_m,odometry_y_m"]
    + [f"{n // 2},2024-05-31 14:03:0{2 * n},{2 * n},1,-5{n},-7{n},{n},0" for n in range(4)],
    "own.csv": ["x_m,y_m,walk,time_s,rss_dbm[a],age_s[a],frequency_ghz[a]"]
    + [f"{2 * n},1,w,{2 * n},-5{n},0.5,2.4" for n in range(3)],
    "long.csv": ["path,timestamp,x,y,bssid,rssi,last_seen,frequency"]
    + [
        f"w,{T0_MS + 2000 * n},{2 * n},1,{ap},-5{n},{T0_MS + 1500 * n},2412"
        for n in range(3)
        for ap in "ab"
    ],
    "trace.txt": [
        f"{T0_MS + 1000 * n},TYPE_{fields}"
        for n in range(2)
        for fields in (
            f"WAYPOINT,{n}.0,5.0",
            f"WIFI,cafe,aa:00:00:00:00:01,-5{n},2412,{T0_MS}",
            "ACCELEROMETER,0,0,12,3",
            "ROTATION_VECTOR,0,0,0.5,3",
        )
    ],
}
ODD_TIMES = ["14:03:07", "25:61:00", "0001-01-01 00:00:00", "31/05/2024 14:03:07+25", "9" * 19]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", WALKS)
@fuzz(30)
@given(data=st.data())
def test_odd_cells_in_walks(folder, name, data):
    rows = [line.split(",") for line in WALKS[name]]
    rows = data.draw(damaged(rows, [*ODD_CELLS, *ODD_TIMES, "1e308", "-1e308"], most=3))
    delimiter = "\t" if name == "trace.txt" else ","
    lines = (row if isinstance(row, str) else delimiter.join(row) for row in rows)
    (folder / name).write_text("\n".join([*lines, ""]), encoding="utf-8")
    assert_sound_or_refused(folder / name)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("wide.csv", "-71,1,", "-71,-inf,", "line 3, column 'odometry_x_m': -inf cannot be"),
        ("wide.csv", "2024-05-31 14:03:02", "0001-01-01 00:00:00", "line 3, .* is not a time"),
        ("own.csv", "w,2,", "w,,", "line 3, column 'time_s': a number is missing"),
        ("own.csv", "-51,0.5", "-51,-3", "line 3, .* -3 cannot be an age"),
        ("long.csv", f"w,{T0_MS},", "w,1e308,", "line 2, column 'timestamp': .* cannot be a time"),
    ],
)
def test_an_impossible_number_in_a_walk_is_named(read, name, old, new, message):
    with pytest.raises(ww.InputError, match=message):
        read("\n".join(WALKS[name]).replace(old, new))
