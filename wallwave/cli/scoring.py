"""`run` and `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wallwave.cli import console, options
from wallwave.cli.scan_options import reads_scans

if TYPE_CHECKING:
    from wallwave.experiments.result import Result


def run(
    scenario: options.ScenarioName,
    method: options.Methods = None,
    sets: options.Sets = None,
    seed: options.Seed = None,
    out: options.Out = None,
    force: options.Force = False,
    formats: options.Formats = None,
    as_json: options.Json = False,
) -> None:
    """Simulate a scenario, score the methods and write the report."""
    options.check_destination(out, force, formats)
    opened = options.open_scenario(scenario, sets, seed)
    from wallwave.experiments import running

    with console.chatter_to_stderr():
        result = running.run(opened, method)
    _present(result, out, force, formats, as_json)


@reads_scans
def evaluate(
    train: Annotated[
        Path, typer.Argument(metavar="TRAIN", help="The survey: CSV, Parquet, xlsx or .mat.")
    ],
    test: Annotated[
        Path | None, typer.Argument(metavar="[TEST]", help="Without it, TRAIN is cross-validated.")
    ] = None,
    method: options.Methods = None,
    ap_positions: Annotated[
        str | None,
        typer.Option(metavar="SCENARIO", help="Says where the APs are, for methods that range."),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="For cross-validation.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="Of the folds.")] = 0,
    out: options.Out = None,
    force: options.Force = False,
    formats: options.Formats = None,
    as_json: options.Json = False,
    **read_options: Any,
) -> None:
    """Score the methods on measured scans, with the same report."""
    options.check_destination(out, force, formats)
    from wallwave.experiments import evaluating

    with console.chatter_to_stderr():
        result = evaluating.evaluate(
            train, test, method, folds=folds, seed=seed, ap_positions=ap_positions, **read_options
        )
    _present(result, out, force, formats, as_json)


def _present(
    result: "Result", out: Path | None, force: bool, formats: list[str] | None, as_json: bool
) -> None:
    from simulator.errors import InputError
    from wallwave.report.score_tables import score_table

    if all(attempt.error for attempt in result.attempts.values()):
        raise InputError("\n".join(f"{m} failed: {a.error}" for m, a in result.attempts.items()))
    if not as_json:
        console.show(f"{result.name}: {result.description}")
        console.show_table(score_table(result))
    console.notes(result.remarks)
    folder = result.save(out, formats=formats or (), force=force)
    if as_json:
        console.show_json(result.to_dict() | {"folder": str(folder)})
    console.say(f"Report: {folder / 'report.html'}")
