"""Running blocks of work on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Block = TypeVar("Block")


def run_blocks(work: Callable[[Block], None], blocks: Sequence[Block], *, threaded: bool) -> None:
    """Call `work` on each block. NUMBA_NUM_THREADS sizes the pool; joblib lowers it in workers."""
    thread_count = min(numba.config.NUMBA_NUM_THREADS, len(blocks)) if threaded else 1  # type: ignore[attr-defined]
    if thread_count <= 1:
        for block in blocks:
            work(block)
        return
    with ThreadPoolExecutor(thread_count) as pool:
        list(pool.map(work, blocks))
