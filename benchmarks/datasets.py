"""Reading and writing scans, against pandas."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import wallwave as ww
from benchmarks.harness import SHARED, Row, at_most, ratio, run_python

UJI = SHARED / "data/ujiindoorloc/trainingData.csv.gz"
APS = 500
CHUNK_SCANS = 4000


def chunk() -> ww.Scans:
    """Whole-dB readings, about half of them not heard."""
    rng = np.random.default_rng(0)
    rss = rng.normal(-95, 15, (CHUNK_SCANS, APS)).round()
    rss[rss < -95] = np.nan
    names = tuple(f"AP{number}" for number in range(APS))
    return ww.Scans(rss, rng.uniform(0, 100, (CHUNK_SCANS, 2)), names)


def read_uji_with_pandas() -> np.ndarray:
    rss = pd.read_csv(UJI).filter(like="WAP").to_numpy(float)
    return np.where(rss == 100, np.nan, rss)


def write_with_pandas(scans: ww.Scans, chunks: int, path: Path) -> Path:
    frame = pd.DataFrame(
        np.hstack([scans.positions, scans.rss]), columns=["x", "y", *scans.ap_names]
    )
    frame = pd.concat([frame] * chunks, ignore_index=True)
    (frame.to_parquet if path.suffix == ".parquet" else frame.to_csv)(path, index=False)
    return path


def write(scans: ww.Scans, chunks: int, path: Path) -> Path:
    ww.write_scans([scans] * chunks, path, force=True)
    return path


def same_rss(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.array_equal(ours, theirs, equal_nan=True)


def compare_writing(folder: Path, suffix: str, chunks: int) -> Row:
    scans = chunk()
    return ratio(
        f"Write {chunks * CHUNK_SCANS:,} x {APS} as {suffix}, against pandas",
        lambda: write(scans, chunks, folder / f"ours{suffix}"),
        lambda: write_with_pandas(scans, chunks, folder / f"pandas{suffix}"),
        lambda ours, theirs: same_rss(ww.read_scans(ours).rss, ww.read_scans(theirs).rss),
        goal=2,
        repeats=2,
    )


def stream(folder: Path, chunks: int) -> tuple[float, float]:
    """The time in s and the peak memory in GB of a process that writes `chunks` to Parquet."""
    code = "import sys; from benchmarks.datasets import *; "
    code += f"write(chunk(), {chunks}, Path(sys.argv[1]))"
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
        yield compare_writing(folder, ".csv", chunks=5)
        yield compare_writing(folder, ".parquet", chunks=10)
        time_s, memory_gb = stream(folder, chunks=50)
        yield at_most(f"Stream 200,000 x {APS} to Parquet, start-up included", time_s, 5, "s")
        yield Row("  its peak memory", f"{memory_gb:.2f} GB")
        yield at_most(
            "  memory for ten times the scans", stream(folder, 500)[1] / memory_gb, 1.2, "x"
        )
