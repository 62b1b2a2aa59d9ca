"""The options of `read_scans`, declared once for every command that reads measured scans."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

Command = TypeVar("Command", bound=Callable[..., None])

_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "x": (str, "COLUMN", "The column of x."),
    "y": (str, "COLUMN", "The column of y."),
    "z": (str, "COLUMN", "The column of heights."),
    "floor": (str, "COLUMN", "The column of floors."),
    "building": (str, "COLUMN", "The column of buildings."),
    "room": (str, "COLUMN", "The column of rooms."),
    "device": (str, "COLUMN", "The column of devices."),
    "ap": (str, "COLUMN", "With a row per reading: the column of AP names."),
    "rss": (str, "COLUMN", "With a row per reading: the column of readings."),
    "scan": (str, "COLUMN", "With a row per reading: the column that tells scans apart."),
    "ap_columns": (list[str], "PATTERN", "The columns that are APs, such as 'WAP*'. Repeatable."),
    "ignore": (list[str], "PATTERN", "Columns to leave out. Repeatable."),
    "not_heard": (list[float], "VALUE", "What stands for an AP that was not heard. Repeatable."),
    "floor_height_m": (float, "M", "From one floor to the next, where the file has no heights."),
    "unit": (str, "UNIT", "Of x and y: m, cm, mm, ft or degrees."),
    "sheet": (str, "NAME", "The sheet of a workbook."),
    "part": (str, "train|test", "One half of a file that holds both."),
}


def reads_scans(command: Command) -> Command:
    """Show a command's `**read_options` to Typer as one option each."""
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None, typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
            ],
        )
        for name, (kind, metavar, text) in _OPTIONS.items()
    ]
    command.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return command
