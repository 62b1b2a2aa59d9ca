"""`run` and `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import wallwave as ww
from simulator.errors import InputError
from wallwave.cli import console, options, outputs
from wallwave.cli.scan_options import ScanOptions

if TYPE_CHECKING:
    from wallwave.scoring.result import Result


def run(
    scenario: options.NamedScenario, output: outputs.Report, method: options.Methods = None
) -> None:
    """Simulate a scenario, score the methods and write the report."""
    output.check()
    opened = scenario.open()

    with console.chatter_to_stderr(), console.progress("Methods") as advance:
        result = ww.run(opened, method, progress=advance)
    _present(result, output)


def evaluate(
    train: Annotated[
        Path,
        typer.Argument(
            metavar="TRAIN", help="The survey: CSV, Parquet, xlsx, .mat or a folder of walks."
        ),
    ],
    reading: ScanOptions,
    output: outputs.Report,
    test: Annotated[
        Path | None, typer.Argument(metavar="TEST", help="Without it, TRAIN is cross-validated.")
    ] = None,
    method: options.Methods = None,
    ap_positions: Annotated[
        str | None,
        typer.Option(metavar="SCENARIO", help="Says where the APs are, for methods that range."),
    ] = None,
    plan: Annotated[
        str | None,
        typer.Option(
            metavar="SCENARIO|MAP|none", help="For trackers; by default, a map beside the walks."
        ),
    ] = None,
    unlabelled: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Scans without positions, to learn from.")
    ] = None,
    folds: Annotated[int, typer.Option(metavar="N", min=2, help="For cross-validation.")] = 5,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the folds.")] = 0,
) -> None:
    """Score the methods on measured scans, with the same report."""
    output.check()

    settings: dict[str, Any] = vars(reading) | {
        "folds": folds,
        "seed": seed,
        "ap_positions": ap_positions,
        "plan": plan,
        "unlabelled": unlabelled,
    }
    with console.chatter_to_stderr(), console.progress("Methods") as advance:
        result = ww.evaluate(train, test, method, progress=advance, **settings)
    _present(result, output)


def _present(result: "Result", output: outputs.Report) -> None:
    from wallwave.scoring.tables import score_table

    if all(run.error for run in result.runs.values()):
        raise InputError("\n".join(f"{m} failed: {a.error}" for m, a in result.runs.items()))
    output.show(f"{result.name}: {result.description}", score_table(result), notes=result.remarks)
    output.save(result)
