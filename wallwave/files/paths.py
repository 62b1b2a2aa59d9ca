"""Paths as the public functions take them."""

import os
import re
from pathlib import Path
from typing import TypeGuard

FilePath = str | os.PathLike[str]


def is_path(value: object) -> TypeGuard[FilePath]:
    return isinstance(value, str | os.PathLike)


def site_name(source: object) -> str:
    """What results call a site: the stem of its file, or "scans" if it has none.

    >>> site_name("data/floor.2.csv.gz")
    'floor.2'
    """
    if not is_path(source):
        return "scans"
    path = Path(os.path.abspath(source))  # noqa: PTH100 (a link keeps its own name)
    return path.name if path.is_dir() else Path(re.sub(r"(?i)\.(gz|xz|bz2)$", "", path.name)).stem
