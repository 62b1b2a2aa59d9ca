"""The mall walks of the Indoor Location Competition 2.0 (XYZ10 and Microsoft, MIT)."""

import tarfile
import zlib
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import SHARED

FLOORS = ("site1-F2", "site1-F3", "site2-F6")


@contextmanager
def mall_floor(name):
    """The folders of a floor's survey walks and test walks, beside its map."""
    with TemporaryDirectory() as temporary:
        with tarfile.open(SHARED / f"data/mall-walks/{name}.tar.xz") as archive:
            archive.extractall(temporary, filter="data")
        floor = next(Path(temporary).rglob("floor_info.json")).parent
        for file in list(floor.glob("path_data_files/*.txt")):
            folder = floor / ("train" if zlib.crc32(file.stem.encode()) % 5 else "test")
            folder.mkdir(exist_ok=True)
            file.rename(folder / file.name)
        yield floor / "train", floor / "test"
