"""The package's one use of threads. NUMBA_NUM_THREADS sets how many."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

_Answer = TypeVar("_Answer")


def n_threads() -> int:
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def map_chunks(
    work: Callable[[NDArray[np.int64]], _Answer], chunks: list[NDArray[np.int64]]
) -> list[_Answer]:
    """Do `work` on each chunk of row numbers."""
    if len(chunks) < 2 or n_threads() == 1:
        return [work(rows) for rows in chunks]
    with ThreadPoolExecutor(n_threads()) as pool:
        return list(pool.map(work, chunks))
