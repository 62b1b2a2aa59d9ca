"""Slow work in a process of its own, where it holds up no page and can be stopped."""

import asyncio
import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing.pool import Pool
from typing import Any, TypeVar

from simulator.errors import InputError
from wallwave.lab.limits import MAX_WORK_S

Answer = TypeVar("Answer")


class Worker:
    """Does one job at a time. A job that overruns is ended, and the process replaced."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._pool: Pool | None = None

    async def do(
        self, job: Callable[..., Answer], *arguments: Any, limit_s: float = MAX_WORK_S
    ) -> Answer:
        async with self._turn:
            # Ctrl-C reaches every process of the terminal; it is the server that acts on it.
            self._pool = self._pool or multiprocessing.get_context("spawn").Pool(
                1, signal.signal, (signal.SIGINT, signal.SIG_IGN)
            )
            answer: Future[Answer] = Future()
            answer.set_running_or_notify_cancel()
            self._pool.apply_async(job, arguments, {}, answer.set_result, answer.set_exception)
            try:
                return await asyncio.wait_for(asyncio.wrap_future(answer), limit_s)
            except TimeoutError:
                self.stop()
                problem = f"this took over the lab's limit of {limit_s:g} s"
                raise InputError(f"{problem}; make it smaller, or use `wallwave run`") from None

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.terminate()
            self._pool = None


drawing = Worker()
"""For figures, which people wait for."""
scoring = Worker()
"""For scores and uploads, which may take long."""
