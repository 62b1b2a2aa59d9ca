"""Slow work in a process of its own, where it holds up no page and can be stopped."""

import asyncio
import multiprocessing
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from simulator.errors import InputError

Answer = TypeVar("Answer")
_MAX_WORK_S = 120


class Worker:
    """Does one job at a time. If a job overruns or is cancelled, the process is replaced.

    It is no `multiprocessing.Pool`, which never stops if its process dies holding a queue's lock.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._process: BaseProcess | None = None

    async def do(
        self, job: Callable[..., Answer], *arguments: Any, limit_s: float = _MAX_WORK_S
    ) -> Answer:
        async with self._turn:
            if not (self._process and self._process.is_alive()):
                self._start()
            try:
                async with asyncio.timeout(limit_s):
                    answer, error = await asyncio.to_thread(_ask, self._pipe, job, arguments)
            except (OSError, EOFError, asyncio.CancelledError) as cause:
                self.stop()
                if isinstance(cause, asyncio.CancelledError):
                    raise
                late = f"this took over the lab's limit of {limit_s:g} s"
                problem = late if isinstance(cause, TimeoutError) else "this ended the lab's worker"
                raise InputError(f"{problem}; make it smaller, or use `wallwave run`") from None
        if error:
            raise error
        return answer

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process = None

    def _start(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe()
        with theirs:
            self._process = spawn.Process(target=_serve, args=[theirs], daemon=True)
            self._process.start()


def _ask(pipe: Connection, job: Callable[..., Any], arguments: Any) -> Any:
    pipe.send((job, arguments))
    return pipe.recv()


def _serve(pipe: Connection) -> None:
    """Do jobs until the server has gone."""
    # Ctrl-C reaches every process of the terminal; it is the server that acts on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        while True:
            job, arguments = pipe.recv()
            try:
                pipe.send((job(*arguments), None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                pipe.send((None, error))


drawing = Worker()
"""For figures, which people wait for."""
scoring = Worker()
"""For scores and uploads, which may take long."""
