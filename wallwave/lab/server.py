"""Serving the floor plan and the lessons."""

import errno
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from simulator.errors import InputError
from simulator.scenario.schema import Scenario
from wallwave.lab import worker
from wallwave.lab.editor.bench import Bench, editable
from wallwave.lab.editor.inspector import warm_up
from wallwave.lab.editor.page import Editor
from wallwave.lab.editor.tab import Tab
from wallwave.lab.guard import Guard
from wallwave.lab.lesson import Lesson
from wallwave.lab.lesson_routes import Course
from wallwave.lab.pages import asset
from wallwave.lab.scene import View

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<path d="M8 2 15 14H1z" fill="#0072b2"/></svg>'
)
_RECONNECT_S = 60
_KEEP_WORK_S = 24 * 3600


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cure = "choose another with --port, or any free one with --port 0"
            raise InputError(f"port {port} is in use; {cure}") from None
        problem = f"cannot listen on {host}, port {port} ({error.strerror})"
        raise InputError(f"{problem}; check --host and --port") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(
    listener: socket.socket,
    host: str,
    scenario: Scenario,
    course: Course,
    on_ready: Callable[[], None],
) -> None:
    """Run until interrupted. A busy worker ends with its job's task, and an idle one at exit."""
    course.check()
    first = Bench.of(editable(scenario))

    @ui.page("/")
    async def floor_plan(lesson: int | None = None, position: str = "") -> None:
        ui.add_css(asset("shared.css") + asset("editor.css"))
        await ui.context.client.connected(timeout=_RECONNECT_S)
        # In the tab's own storage, work outlives a reload and a visit to the lessons.
        kept = app.storage.tab
        tab = Tab(kept.get("bench", first), keep=partial(kept.__setitem__, "bench"))
        editor = Editor(tab)
        if "bench" not in kept:
            await editor.files.restore()
        if lesson is not None:
            ui.navigate.history.replace("/")  # Or a reload would open the lesson again.
            await tab.change(lambda bench: _with_lesson(bench, course.lesson(lesson), position))
        await editor.files.list_unsaved()

    app.storage.max_tab_storage_age = _KEEP_WORK_S
    site = FastAPI(openapi_url=None)
    site.include_router(course.router())
    app.on_startup(partial(warm_up, worker.drawing, "profile"))
    app.on_startup(on_ready)
    ui.run_with(
        site,
        title="wallwave lab",
        favicon=_ICON,
        language="en-US",
        tailwind=False,
        reconnect_timeout=_RECONNECT_S,
        message_history_length=50,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    name = socket.gethostname().lower()
    guarded = Guard(site, {"localhost", host.lower(), name, f"{name}.local"})
    config = uvicorn.Config(guarded, log_config=None, ws="wsproto", timeout_graceful_shutdown=1)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _with_lesson(bench: Bench, lesson: Lesson, position: str) -> Bench:
    """The lesson's building, as its sliders have it."""
    scene = lesson.scene(lesson.read_position(position))
    view = View(**scene.view.model_dump(include={"at", "floor", "ap", "average"}))
    return bench.opened(editable(scene.scenario), view).saved()
