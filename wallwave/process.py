"""Settings for the processes that are wallwave's own: the command, and its workers."""

import atexit
import gc
from contextlib import AbstractContextManager
from typing import Any

_IDLE_WORKER_S = 30
_USUAL_THRESHOLDS = gc.get_threshold()


def collect_garbage_rarely() -> None:
    """Visiting the libraries' objects again and again would take a quarter of a short run."""
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)


def collect_garbage_as_usual() -> None:
    """For a process that may run for days. What it has loaded so far is still not visited."""
    gc.freeze()
    gc.set_threshold(*_USUAL_THRESHOLDS)


def local_workers(count: int) -> AbstractContextManager[Any]:
    """Have joblib use so many processes of this machine."""
    import joblib

    settings = {"idle_worker_timeout": _IDLE_WORKER_S, "initializer": collect_garbage_rarely}
    return joblib.parallel_config("loky", n_jobs=count, **settings)
