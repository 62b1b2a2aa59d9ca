"""Settings for the processes that are wallwave's own: the command, and its workers."""

import atexit
import gc
from contextlib import AbstractContextManager
from typing import Any

_IDLE_WORKER_S = 30


def collect_garbage_rarely() -> None:
    """Visiting the libraries' objects again and again would take a quarter of a short run."""
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)


def local_workers(count: int) -> AbstractContextManager[Any]:
    """Have joblib use so many processes of this machine."""
    import joblib

    settings = {"idle_worker_timeout": _IDLE_WORKER_S, "initializer": collect_garbage_rarely}
    return joblib.parallel_config("loky", n_jobs=count, **settings)
