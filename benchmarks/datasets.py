"""Reading and writing scans, against pandas."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import wallwave as ww
from benchmarks.harness import SHARED, Row, at_most, ratio, run_python

UJI = SHARED / "data/ujiindoorloc/trainingData.csv.gz"
APS = 500
CHUNK_SCANS = 4000


def random_scans(count: int) -> ww.Scans:
    """Whole-dB readings, about half of them not heard."""
    rng = np.random.default_rng(0)
    rss = rng.normal(-95, 15, (count, APS)).round()
    rss[rss < -95] = np.nan
    names = tuple(f"AP{number}" for number in range(APS))
    return ww.Scans(rss, rng.uniform(0, 100, (count, 2)), names)


def read_uji_with_pandas() -> np.ndarray:
    rss = pd.read_csv(UJI).filter(like="WAP").to_numpy(float)
    return np.where(rss == 100, np.nan, rss)


def write_with_pandas(scans: ww.Scans, path: Path) -> Path:
    columns = ["x", "y", *scans.ap_names]
    frame = pd.DataFrame(np.hstack([scans.positions, scans.rss]), columns=columns, copy=False)
    writers = {".parquet": frame.to_parquet, ".csv": frame.to_csv, ".xlsx": frame.to_excel}
    writers[path.suffix](path, index=False)
    return path


def write(scans: ww.Scans, path: Path) -> Path:
    ww.write_scans(scans, path, force=True)
    return path


def same_rss(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.array_equal(ours, theirs, equal_nan=True)


def compare_writing(folder: Path, suffix: str, count: int) -> Row:
    scans = random_scans(count)
    return ratio(
        f"Write {count:,} x {APS} as {suffix}, against pandas",
        lambda: write(scans, folder / f"ours{suffix}"),
        lambda: write_with_pandas(scans, folder / f"pandas{suffix}"),
        lambda ours, theirs: same_rss(ww.read_scans(ours).rss, ww.read_scans(theirs).rss),
        goal=2,
        repeats=2,
    )


def compare_reading(folder: Path, suffix: str, count: int, read: Callable) -> Row:
    scans, path = random_scans(count), folder / f"read{suffix}"
    write_with_pandas(scans, path)
    return ratio(
        f"Read {count:,} x {APS} as {suffix}, against pandas",
        lambda: ww.read_scans(path).rss,
        lambda: read(path).filter(like="AP").to_numpy(float),
        same_rss,
        goal=2,
    )


def stream(folder: Path, chunks: int) -> tuple[float, float]:
    """The time in s and the peak memory in GB of a process that writes `chunks` to Parquet."""
    code = "import sys; from benchmarks.datasets import *; "
    code += f"ww.write_scans([random_scans(CHUNK_SCANS)] * {chunks}, sys.argv[1], force=True)"
    checkout = Path(__file__).parents[1]
    return run_python("-c", code, str(folder / "stream.parquet"), cwd=checkout)[:2]


def run() -> Iterator[Row]:
    if UJI.exists():
        yield ratio(
            "Read UJIIndoorLoc (gzipped), against pandas",
            lambda: ww.read_scans(UJI).rss,
            read_uji_with_pandas,
            same_rss,
            goal=2,
            repeats=5,
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield compare_reading(folder, ".csv", 12_000, pd.read_csv)
        yield compare_reading(folder, ".parquet", 40_000, pd.read_parquet)
        yield compare_reading(folder, ".xlsx", 1000, partial(pd.read_excel, engine="calamine"))
        yield compare_writing(folder, ".csv", count=12_000)
        yield compare_writing(folder, ".parquet", count=40_000)
        time_s, memory_gb = stream(folder, chunks=50)
        yield at_most(f"Stream 200,000 x {APS} to Parquet, start-up included", time_s, 5, "s")
        yield Row("  its peak memory", f"{memory_gb:.2f} GB")
        yield at_most(
            "  memory for ten times the scans", stream(folder, 500)[1] / memory_gb, 1.2, "x"
        )
