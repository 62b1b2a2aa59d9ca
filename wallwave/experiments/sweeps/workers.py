"""Running trials through joblib: on this machine's cores, or on a Dask cluster."""

import gc
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Any, TypeVar

import joblib

from simulator.errors import InputError
from wallwave.process import local_workers

Outcome = TypeVar("Outcome")

_CONNECT_TIMEOUT_S = 3


def check_workers(workers: int | None, scheduler: str | None) -> None:
    """Refuse what cannot run, before anything is written."""
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    if scheduler:
        with _dask_client(scheduler) as client:
            if not client.nthreads():
                raise InputError(
                    f"the scheduler has no workers; start one: dask worker {scheduler}"
                )


def run_trials(
    work: Callable[[int], Outcome],
    trials: Sequence[int],
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Outcome]:
    """Yield each trial's outcome as it ends. joblib gives each worker its share of the threads."""
    if not trials:
        return
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_dask_client(scheduler))
            backend = stack.enter_context(joblib.parallel_config("dask", n_jobs=-1))["backend"]
            # If the cluster had only one thread so far, joblib would do all the work here.
            backend.effective_n_jobs = lambda n_jobs: max(len(trials), 2)
        else:
            count = min(workers or joblib.cpu_count(), len(trials))
            stack.enter_context(local_workers(count))
        # A cluster gets all at once, so that it has work for any new workers.
        ahead = "all" if scheduler else "2 * n_jobs"
        pool = joblib.Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch=ahead)
        # joblib gives advice to programmers when a sweep is cut short.
        warnings.filterwarnings("ignore", ".*input task iterator", module="joblib")
        try:
            yield from pool(joblib.delayed(partial(_tidily, work))(trial) for trial in trials)
        except BrokenExecutor:
            problem = "a worker process died, perhaps out of memory or in a method's compiled code"
            raise InputError(f"{problem}; try again with --workers 1") from None
        except ModuleNotFoundError as error:
            problem = f"a worker cannot import '{error.name}', which a method needs"
            raise InputError(
                f"{problem}; install it there, or start the worker beside it"
            ) from None
        except CancelledError:
            raise InputError("the cluster is gone; the same command goes on from here") from None


def _tidily(work: Callable[[int], Outcome], trial: int) -> Outcome:
    """The collector counts objects, not bytes, so it would let a method's arrays pile up."""
    outcome = work(trial)
    gc.collect(1)
    return outcome


def _dask_client(address: str) -> AbstractContextManager[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask; in a checkout: pip install ".[dask]"') from None
    for name in ("distributed", "distributed.client"):  # What matters is raised too.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError):
        cure = "start one with `dask scheduler`, and give its address, as in tcp://127.0.0.1:8786"
        raise InputError(f"no Dask scheduler answers at '{address}'; {cure}") from None
