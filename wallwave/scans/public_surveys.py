"""Public surveys that come as a training and a test half: MATLAB files and DSI's folder."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from simulator.errors import InputError
from wallwave.files.paths import is_path
from wallwave.scans.separate_positions import COLLECTION_LABELS
from wallwave.tables.formats import refusing_unreadable
from wallwave.tables.input_table import InputTable

MAX_MATLAB_BYTES = 500_000_000
DSI_FILES = {"train": "rm_rss.csv", "test": "tj_rss.csv"}
SITE_FILES = {"train": "survey.parquet", "test": "test.parquet"}
"""The halves of a site of a corpus."""
_MATLAB_PREFIXES = {"train": "training", "test": "test"}


def has_halves(source: object) -> bool:
    """Whether `source` is a MATLAB file or a folder of DSI's pairs or of a corpus's site."""
    path = Path(source) if is_path(source) else None
    return path is not None and (path.suffix.lower() == ".mat" or bool(halves_in(path)))


def halves_in(folder: Path) -> dict[str, Path]:
    """The files "train" and "test" of such a folder; empty for any other path."""
    for names in (DSI_FILES, SITE_FILES):
        if (folder / names["train"]).is_file():
            return {part: folder / name for part, name in names.items()}
    return {}


def numbered_aps(count: int) -> list[str]:
    """Names for APs that have none, as UJIIndoorLoc writes them."""
    return [f"WAP{number:03}" for number in range(1, count + 1)]


def read_matlab(path: Path, part: str) -> InputTable:
    from scipy.io import loadmat  # Slow to import.

    with refusing_unreadable(path):
        if path.stat().st_size > MAX_MATLAB_BYTES:
            limit = f"{MAX_MATLAB_BYTES / 1e6:g} MB"
            raise InputError(f"{path} is past the limit of {limit}; save the scans as Parquet")
        prefix = _MATLAB_PREFIXES[part]
        try:
            database = loadmat(path, variable_names=["database"])["database"][0, 0]
            rss, labels = (database[prefix + name].astype(float) for name in ("Macs", "Labels"))
        except NotImplementedError:
            raise InputError(f"{path} is a MATLAB 7.3 file; save it with the flag -v7") from None
        except (LookupError, ValueError):
            raise InputError(
                f"{path} has no struct 'database' with {prefix}Macs and {prefix}Labels; "
                "save other data as CSV"
            ) from None
    if rss.ndim != 2 or not rss.size or labels.shape != (len(rss), len(COLLECTION_LABELS)):
        raise InputError(f"{path}: {prefix}Labels must have x, y, z, floor and building per scan")
    names = (*numbered_aps(rss.shape[1]), *COLLECTION_LABELS)
    columns = [pa.chunked_array([values]) for values in (*rss.T, *labels.T)]
    return InputTable(f"{path} ({part})", names, columns, np.arange(len(rss)) + 1)
