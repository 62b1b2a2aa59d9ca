"""Arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simulator.errors import InputError

if TYPE_CHECKING:
    from wallwave.scenario_files import Scenario

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A YAML file, or a name from `wallwave list`.")
]
Sets = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a key: receiver.noise_db=4. Repeatable."
    ),
]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        "-m",
        metavar="NAME",
        help="A built-in name, 'knn(k=1)', or your own: file.py:Class, module:Class. Repeatable.",
    ),
]
Seed = Annotated[int | None, typer.Option(metavar="N", min=0, help="Replace the scenario's seed.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", "-o", help="Where to write; by default a new name in results/."),
]
ScenarioOut = Annotated[
    Path | None,
    typer.Option("--out", "-o", help="A .yaml file or a folder; by default a new one in results/."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace what an earlier run wrote there.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document in place of tables.")]
Formats = Annotated[
    list[str] | None,
    typer.Option("--format", metavar="pdf|svg", help="Also write the figures so. Repeatable."),
]


def overrides(sets: list[str] | None, seed: int | None) -> dict[str, Any]:
    from simulator.scenario.overrides import parse_assignment

    assigned = dict(map(parse_assignment, sets or ()))
    return assigned if seed is None else assigned | {"seed": seed}


def open_scenario(name: str, sets: list[str] | None, seed: int | None) -> "Scenario":
    from wallwave.scenario_files import load_scenario

    return load_scenario(name, overrides(sets, seed))


def metres(text: str, option: str, form: str) -> list[float]:
    """The numbers of an option that has a `form` such as X,Y."""
    try:
        numbers = [float(number) for number in text.strip("[]() ").split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != len(form.split(",")) or not all(abs(number) < 1e8 for number in numbers):
        raise InputError(f"{option} takes {form} in metres; not '{text}'")
    return numbers


def check_scenario_destination(
    out: Path | None, force: bool, formats: list[str] | None = None, inputs: Sequence[Path] = ()
) -> None:
    """Refuse a `ScenarioOut` that is an input or is taken, or a figure format, before the work."""
    from wallwave.output import check_figure_formats, check_free, check_not_input
    from wallwave.scenario_files import is_scenario_path

    check_not_input(out, inputs)
    check_figure_formats(formats or ())
    if out is not None:
        check_free(out, force=force, folder=not is_scenario_path(out))


def check_destination(out: Path | None, force: bool, formats: list[str] | None = None) -> None:
    """Refuse a taken folder or an unknown figure format before the work, not after it."""
    from wallwave.output import check_figure_formats, check_free

    check_figure_formats(formats or ())
    if out is not None:
        check_free(out, force=force, folder=True)
