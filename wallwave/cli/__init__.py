"""The command line: parse, call the library, print.

Commands import the library when they run, so that `--help` is instant.
"""

import sys
import warnings

from wallwave._process import collect_garbage_rarely


def main() -> None:
    """A user's mistake ends with a message and status 2, never a traceback."""
    collect_garbage_rarely()
    from simulator.errors import InputError
    from wallwave.cli.app import app
    from wallwave.cli.console import open_streams, printable, say, show_json
    from wallwave.cli.flags import with_flags

    open_streams()
    warnings.formatwarning = lambda note, *_, **__: f"note: {printable(with_flags(str(note)))}\n"  # type: ignore[assignment,misc]
    as_json, problem = "--json" in sys.argv[1:], ""
    try:
        # Unless it is standalone, Typer raises usage errors, and returns the status of a Ctrl-C.
        status = app(prog_name="wallwave", standalone_mode=not as_json) or 0
        problem = "interrupted" if status else ""
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            problem = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        elif isinstance(error, InputError | OSError):
            problem = str(error)
        elif hasattr(error, "format_message"):  # A usage error; its class depends on the Typer.
            problem = error.format_message()
        else:
            problem = f"{type(error).__name__}: {error}"
            raise
        say(f"error: {problem}")
        status = 2
    finally:
        if as_json and problem:
            show_json({"error": with_flags(problem)})
    sys.exit(status)
