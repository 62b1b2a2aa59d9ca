"""`lab`: serve the floor plan and the lessons, or write the lessons as hand-outs."""

import signal
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from simulator.errors import InputError
from wallwave._process import collect_garbage_as_usual
from wallwave.cli import console, options, outputs

_LOOPBACK = "127.0.0.1"


def lab(
    overrides: options.Overrides,
    scenario: Annotated[
        str, typer.Argument(metavar="SCENARIO", help="The floor plan to start with.")
    ] = "office",
    lesson: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Add your own lesson. Repeatable.")
    ] = None,
    only: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Keep only this lesson. Repeatable.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write hand-outs and an answer key; serve nothing."),
    ] = None,
    students: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=1000, help="Export for N, each with their own seed."),
    ] = None,
    force: outputs.Force = False,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets your whole network in.")] = _LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8642,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Teach and try things in a browser: a live floor plan and ten lessons."""
    if export is None and students:
        raise InputError("--students is for hand-outs; add --export DIR")
    if export is not None and (scenario != "office" or overrides.sets):
        raise InputError("lessons bring their own scenarios; export yours with --lesson FILE")
    if export is None and not find_spec("nicegui"):
        raise InputError('the lab needs NiceGUI; in a checkout: pip install ".[lab]"')
    outputs.Output(export, force).check()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As Ctrl-C, which ends the workers.
    from wallwave.lab.lesson import choose_lessons

    files = choose_lessons(lesson or (), only or ())
    if export is not None:
        from wallwave.lab import handouts

        with console.progress("Hand-outs") as advance:
            handouts.export(
                files, export, seed=overrides.seed, students=students, force=force, progress=advance
            )
        pages = export / ("student-*" if students else "handout")
        console.say(f"For students: {pages}", f"For you: {export / 'answer-key.html'}")
        return
    from wallwave.lab import server
    from wallwave.lab.lesson_routes import Course

    opened = options.NamedScenario(name=scenario, **vars(overrides)).open()
    course = Course(files, overrides.seed)
    collect_garbage_as_usual()
    with server.listen(host, port) as listener:
        announce = partial(_announce, server.address_of(listener), host, browser)
        server.serve(listener, host, opened, course, announce)


def _announce(address: str, host: str, browser: bool) -> None:
    import threading
    import webbrowser

    console.say(f"The lab is at {address} (Ctrl-C stops it)")
    if host not in (_LOOPBACK, "localhost", "::1"):
        console.notes(["anyone who can reach this machine can use the lab, and read the answers"])
    if browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
