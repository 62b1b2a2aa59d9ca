"""The package's use of threads. NUMBA_NUM_THREADS sets how many."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

_Chunk = TypeVar("_Chunk")
_Answer = TypeVar("_Answer")

_loaded_libraries = cache(ThreadpoolController)


def n_threads() -> int:
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def map_chunks(work: Callable[[_Chunk], _Answer], chunks: Sequence[_Chunk]) -> list[_Answer]:
    if len(chunks) < 2 or n_threads() == 1:
        return [work(chunk) for chunk in chunks]
    with ThreadPoolExecutor(n_threads()) as pool:
        return list(pool.map(work, chunks))


def serial_libraries() -> AbstractContextManager[Any]:
    """Hold BLAS and OpenMP to one thread.

    More gain little on matrices as small as ours, are several times slower on a busy machine, and
    round differently for each number of threads.
    """
    return _loaded_libraries().limit(limits=1)
