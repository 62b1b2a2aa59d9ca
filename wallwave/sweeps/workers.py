"""Running jobs on worker processes, and telling which job a worker died in."""

import gc
import os
import re
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple, Protocol, TypeVar

from joblib.externals import loky

from simulator.errors import InputError
from wallwave._process import IDLE_WORKER_S, collect_garbage_rarely

Key = TypeVar("Key")
Job = Callable[[], Any]

_LAST_JOBS_PER_THREAD = 2
"""With so few jobs left, none is queued behind a running one."""
_POLL_S = 0.2
"""How often to look for workers that have come or gone."""
_THREAD_LIMITS = (
    "LOKY_MAX_CPU_COUNT",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_KEEP_MEMORY = {"MALLOC_TOP_PAD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
"""Or glibc hands each freed array back to the system, and every new one costs page faults."""


class WorkerDeath(NamedTuple):
    """The outcome of a job whose worker died."""

    reason: str


class Pool(Protocol):
    """Each job is given to one named worker, so that a worker's death is traced to its jobs."""

    def threads(self) -> Mapping[Any, int]:
        """How many jobs each living worker can run at once."""

    def submit(self, worker: Any, job: Job) -> Any:
        """Start a job, and return its future."""

    def collect(self, worker: Any, future: Any) -> Any:
        """What a job returned, or `WorkerDeath`. The job is done, or its worker is gone."""


def run_jobs(
    pool: Pool | None, jobs: Mapping[Key, Job], *, alone: bool = False, even: bool = True
) -> Iterator[tuple[Key, Any]]:
    """Yield each job's key with what it returned, or with `WorkerDeath`, as it ends.

    Without a `pool`, jobs run in this process. With `alone`, no two share a worker at one time.
    Unless the jobs are about `even` in length, none is queued behind another.
    """
    if pool is None:
        yield from ((key, _run_and_collect_garbage(job)) for key, job in jobs.items())
        return
    waiting, one_ended = deque(jobs), threading.Event()
    running: dict[Key, tuple[Any, Any]] = {}
    while waiting or running:
        one_ended.clear()
        done = {key for key, (_, future) in running.items() if future.done()}
        threads = pool.threads()
        ended = [
            key for key, (worker, _) in running.items() if key in done or worker not in threads
        ]
        try:
            outcomes = [(key, pool.collect(*running.pop(key))) for key in ended]
        except ModuleNotFoundError as error:
            cure = "install it there, or start the worker beside it"
            raise InputError(f"a worker cannot import '{error.name}'; {cure}") from None
        busy = Counter(worker for worker, _ in running.values())
        # One job in reserve keeps a worker busy; near the end, it would leave others idle.
        reserve = even and len(waiting) > _LAST_JOBS_PER_THREAD * sum(threads.values())
        for worker, count in threads.items():
            while waiting and busy[worker] < (1 if alone else count + reserve):
                key = waiting.popleft()
                future = pool.submit(worker, partial(_run_and_collect_garbage, jobs[key]))
                future.add_done_callback(lambda _: one_ended.set())
                running[key] = worker, future
                busy[worker] += 1
        yield from outcomes
        if waiting or running:
            one_ended.wait(_POLL_S)


class LocalPool:
    """An executor for each process, since one death fails all the jobs of an executor."""

    def __init__(self, count: int) -> None:
        cores_each = str(max(loky.cpu_count() // count, 1))
        env = {name: os.environ.get(name, cores_each) for name in _THREAD_LIMITS} | _KEEP_MEMORY
        settings = {"timeout": IDLE_WORKER_S, "initializer": collect_garbage_rarely, "env": env}
        self._new_executor = partial(loky.ProcessPoolExecutor, 1, **settings)
        self._executors = [self._new_executor() for _ in range(count)]

    def threads(self) -> Mapping[int, int]:
        return dict.fromkeys(range(len(self._executors)), 1)

    def submit(self, worker: int, job: Job) -> Any:
        try:
            return self._executors[worker].submit(job)
        except BrokenExecutor:
            self._executors[worker] = self._new_executor()
            return self._executors[worker].submit(job)

    def collect(self, worker: int, future: Any) -> Any:
        try:
            return future.result()
        except BrokenExecutor as error:
            status = re.search(r"exit codes of the workers are \{(.+?)\}", str(error))
            return WorkerDeath(
                f"its process died with {status[1]}" if status else "its process died"
            )

    def kill(self) -> None:
        for executor in self._executors:
            executor.shutdown(kill_workers=True)


@contextmanager
def local_pool(count: int) -> Iterator[Pool]:
    """So many processes of this machine. They are slow to start, so the next sweep reuses them."""
    pool = _kept_pool(count, tuple(sys.path))
    try:
        yield pool
    except BaseException:
        _kept_pool.cache_clear()
        pool.kill()
        raise


@lru_cache(maxsize=1)
def _kept_pool(count: int, import_path: tuple[str, ...]) -> LocalPool:
    """A process keeps the import path that it started with, so another path needs new ones."""
    return LocalPool(count)


def _run_and_collect_garbage(job: Job) -> Any:
    """Python's collector counts objects, not bytes, so it would let a method's arrays pile up."""
    outcome = job()
    gc.collect(1)
    return outcome
