"""The lessons as web pages. Files are read at each request, so an author only has to reload."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse, HTMLResponse, Response

from simulator.errors import InputError
from wallwave.lab import worker
from wallwave.lab.lesson import Lesson, load_lesson
from wallwave.lab.pages import frame_html, index_page, lesson_page, render


@dataclass(frozen=True)
class Course:
    """Lesson files by number."""

    files: Mapping[int, Path]
    seed: int | None = None

    def lesson(self, number: int) -> Lesson:
        if number not in self.files:
            raise InputError(f"there is no lesson {number}")
        return load_lesson(self.files[number], self.seed)

    def check(self) -> None:
        for number in self.files:
            self.lesson(number)

    def router(self) -> APIRouter:
        router = APIRouter(prefix="/lessons")

        @router.get("")
        async def index() -> Response:
            return await _respond("mistake", self._index)

        @router.get("/{number}")
        async def page(number: int) -> Response:
            return await _respond("mistake", self._page, number)

        @router.get("/{number}/frame")
        async def frame(number: int, position: str = "") -> Response:
            return await _respond("message", self._frame, number, position)

        @router.get("/{number}/file")
        def file(number: int) -> Response:
            if number not in self.files:
                return Response(status_code=404)
            return FileResponse(self.files[number], filename=self.files[number].name)

        return router

    @property
    def _links(self) -> dict[int, str]:
        return {number: f"/lessons/{number}" for number in self.files}

    def _index(self) -> str:
        return index_page(self.files, self.seed, self._links, live=True)

    def _page(self, number: int) -> str:
        return lesson_page(self.lesson(number), number, self._links, live=True)

    def _frame(self, number: int, position: str) -> str:
        lesson = self.lesson(number)
        return frame_html(lesson, lesson.read_position(position))


async def _respond(on_mistake: str, write: Callable[..., str], *arguments: Any) -> Response:
    try:
        return HTMLResponse(await worker.drawing.do(write, *arguments))
    except (InputError, OSError) as error:
        return HTMLResponse(render(on_mistake, message=str(error), live=True), status_code=422)
    except asyncio.CancelledError:  # The lab is stopping; Uvicorn would log a traceback.
        return Response(status_code=503)
