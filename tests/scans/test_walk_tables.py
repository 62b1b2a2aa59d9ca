"""Tables with time and walk columns."""

import numpy as np
import pandas as pd
import pytest

import wallwave as ww

START_S = 1_717_164_187.0  # 2024-05-31 14:03:07 UTC
SECONDS = np.tile([0.0, 2.0, 4.5, 6.0], 2)
DATES = pd.to_datetime(START_S + SECONDS, unit="s")


def wide(**columns):
    x = 1.2 * SECONDS
    table = {"x": x, "y": np.repeat([0, 20], 4), "AP1": -40 - np.arange(8), "AP2": -70 + x // 1}
    return pd.DataFrame({"walk": np.repeat(["a", "b"], 4)} | table | columns)


def long(frame):
    labels = [name for name in frame if not name.startswith("AP")]
    rows = frame.melt(labels, var_name="bssid", value_name="rssi", ignore_index=False)
    return rows.sort_index(kind="stable")


CLOCKS = {
    "time": SECONDS,
    "t": SECONDS * 1000 + 123_456,
    "Time (ms)": SECONDS * 1000,
    "elapsed_seconds": SECONDS,
    "epoch": START_S + SECONDS,
    "timestamp": ((START_S + SECONDS) * 1000).astype(int),
    "ts": (START_S + SECONDS).astype(int) * 10**9 + (SECONDS % 1 * 1e9).astype(int),
    "datetime": DATES,
    "scan_time": [date.tz_localize("UTC").tz_convert("Asia/Tokyo").isoformat() for date in DATES],
    "local time": DATES.strftime("%d/%m/%Y %H:%M:%S,%f"),
    "Time": DATES.strftime("%H:%M:%S.%f"),
    "date": 45_443.5 + SECONDS / 86_400,
}


@pytest.mark.parametrize("shape", [lambda frame: frame, long])
@pytest.mark.parametrize("header", CLOCKS)
def test_every_clock_gives_seconds(tmp_path, header, shape):
    frame = shape(wide(**{header: CLOCKS[header]}))
    frame.to_csv(tmp_path / "walks.csv", index=False)
    frame.to_parquet(tmp_path / "walks.parquet", index=False)
    for path in tmp_path.iterdir():
        scans = ww.read_scans(path)
        np.testing.assert_allclose(scans.time_s - scans.time_s[0], SECONDS, atol=1e-4)
        assert list(scans.walk) == list("aaaabbbb")
        np.testing.assert_array_equal(scans.rss, wide()[["AP1", "AP2"]])


def test_an_unclear_unit_is_asked_for():
    for times, unit in [(SECONDS / 60, "min"), (SECONDS * 1000 + 1.5e9, "ms")]:
        with pytest.raises(ww.InputError, match="time_unit="):
            ww.read_scans(wide(time=times))
        time_s = ww.read_scans(wide(time=times), time_unit=unit).time_s
        np.testing.assert_allclose(time_s - time_s[0], SECONDS)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (wide(time=[*SECONDS[:7], None]), "row 8, column 'time': a number is missing"),
        (wide(time=[*DATES[:7].astype(str), "noon"]), "row 8.*'noon' is not a time"),
        (wide(time=SECONDS, walk=[*"aaaabbb", ""]), "row 8.*has no walk"),
        (wide(gps_time=SECONDS, phone_time=SECONDS + 1), "time could be"),
        (wide(t=SECONDS, route=list("11112222")).rename(columns={"walk": "path"}), "walk could be"),
        (long(wide(time=START_S + SECONDS)).assign(last_seen=5), "not on the scans' clock"),
    ],
)
def test_a_doubt_is_named(frame, message):
    with pytest.raises(ww.InputError, match=message):
        ww.read_scans(frame)


def test_columns_can_be_named():
    frame = wide(when=SECONDS).rename(columns={"walk": "session"})
    assert ww.read_scans(frame).walk is None
    assert list(ww.read_scans(frame, walk="session", time="when").walk) == list("aaaabbbb")
    assert set(ww.read_scans(frame[:4], time="when").walk) == {"1"}


@pytest.mark.parametrize("shape", [lambda frame: frame, long])
def test_a_path_is_a_walk_only_if_it_moves(shape):
    frame = wide(time=SECONDS).rename(columns={"walk": "path"})
    assert ww.read_scans(shape(frame)).walk is not None
    standing = ww.read_scans(shape(frame.assign(x=0)))
    assert standing.labels == {}


def test_two_phones_may_both_have_a_walk_1():
    scans = ww.read_scans(wide(time=SECONDS, walk=1, device=list("ppppqqqq")))
    assert list(scans.walk) == ["1 p"] * 4 + ["1 q"] * 4


@pytest.mark.parametrize("spell", [lambda s: s * 1000, lambda s: pd.to_datetime(s, unit="s")])
def test_stale_readings_are_dropped(spell):
    log = long(wide(timestamp=START_S + SECONDS))
    age_s = np.tile([0.5, 5.0, 1.0, 5.5], 4)
    log["last_seen"] = spell(log["timestamp"] - age_s)
    scans = ww.read_scans(log)
    np.testing.assert_allclose(scans.age_s, np.where(age_s > 5, np.nan, age_s).reshape(8, 2))
    np.testing.assert_array_equal(np.isnan(scans.rss), np.isnan(scans.age_s))
    assert any("Dropped 4 of 16 readings" in note for note in scans.notes)
    assert np.isfinite(ww.read_scans(log, max_age_s=np.inf).rss).all()
    assert np.isfinite(ww.read_scans(log.drop(columns="walk")).rss).all()


def test_the_newer_of_two_readings_counts():
    log = long(wide(time=SECONDS)).assign(last_seen=lambda rows: rows["time"] - 1)
    older = log.assign(last_seen=log["last_seen"] - 2, rssi=-33)
    for both in ([log, older], [older, log]):
        np.testing.assert_array_equal(ww.read_scans(pd.concat(both)).rss, wide()[["AP1", "AP2"]])


@pytest.fixture(scope="module")
def walked():
    overrides = {"survey.walks": 3, "test.walks": 2, "walking.duration_s": 30}
    return ww.load_scenario("office-walks", overrides=overrides)


@pytest.mark.parametrize("format", ["csv", "parquet", "uji"])
def test_simulated_walks_read_back_whole(tmp_path, walked, format):
    written = ww.Simulation(walked).test()
    scans = ww.read_scans(ww.simulate(walked, tmp_path / "data", format=format).test)
    for name in ("rss", "positions", "walk", "time_s", "odometry_m", "age_s"):
        assert getattr(written, name) is not None
        np.testing.assert_array_equal(getattr(scans, name), getattr(written, name))


def test_own_files_keep_times_without_walks_and_walks_with_two_phones(tmp_path):
    labels = {"walk": ["a", "a", ""], "device": ["p", "q", "p"]}
    for given in (labels, {}):
        scans = ww.Scans([[-50.0]] * 3, np.eye(3, 2), ["a"], time_s=[1, 2, 3], **given)
        ww.write_scans(scans, tmp_path / "own.csv", force=True)
        np.testing.assert_equal(ww.read_scans(tmp_path / "own.csv").labels, scans.labels)


def test_evaluate_on_a_data_set_equals_run(tmp_path, walked):
    methods = ["wknn", "particle(localizer=wknn, n_particles=200)"]
    measured = ww.evaluate(*ww.simulate(walked, tmp_path / "data"), methods)
    np.testing.assert_array_equal(
        measured.summary["mean_m"], ww.run(walked, methods).summary["mean_m"][:2]
    )


def test_folds_keep_walks_whole():
    frame = pd.concat([wide(time=SECONDS), wide(time=SECONDS, walk=list("ccccdddd"))])
    site = ww.evaluate(ww.read_scans(frame), methods="wknn", folds=3).site
    assert (site.fold[::4] == site.fold.reshape(4, 4).T).all()
    one_walk = ww.evaluate(ww.read_scans(wide(time=np.arange(8), walk="a")), methods="wknn")
    assert len(set(one_walk.site.fold)) > 1


def test_a_walk_on_both_sides_is_refused_or_pointed_out():
    def remarks(survey, test):
        return " ".join(ww.evaluate(ww.read_scans(survey), ww.read_scans(test), "wknn").remarks)

    frame = wide(time=SECONDS)
    with pytest.raises(ww.InputError, match="'renamed' are in the survey too"):
        remarks(frame, frame[:4].assign(walk="renamed"))
    assert "'a', 'b' seem to be partly" in remarks(frame[::2], frame[1::2])
    assert "partly" not in remarks(frame[:4], frame[4:].assign(walk="a", time=SECONDS[4:] + 0.5))
