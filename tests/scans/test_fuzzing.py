"""Whatever is in a file, the reader gives sound scans or an InputError."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wallwave as ww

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


@settings(max_examples=200)
@given(st.sampled_from(HEADERS), EDITS, st.sampled_from(",;\t"))
def test_odd_cells(folder, header, edits, delimiter):
    text = "\n".join(map(delimiter.join, edited_rows(header, edits)))
    (folder / "cells.csv").write_text(text, encoding="utf-8")
    assert_sound_or_refused(folder / "cells.csv")


@settings(max_examples=200)
@given(st.sampled_from(HEADERS), st.integers(0, 130), st.integers(0, 40), st.binary(max_size=4))
def test_odd_bytes(folder, header, start, length, inserted):
    text = "\n".join(map(",".join, edited_rows(header, []))).encode()
    (folder / "bytes.csv").write_bytes(text[:start] + inserted + text[start + length :])
    assert_sound_or_refused(folder / "bytes.csv")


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
