"""`calibrate`."""

from typing import Annotated

import typer

import wallwave as ww
from simulator.errors import InputError
from wallwave.cli import console, options, outputs
from wallwave.cli.scan_options import ScanOptions


def calibrate(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="[SCENARIO] SCANS",
            help="A scenario with the plan, if you have one; and the measured scans.",
        ),
    ],
    overrides: options.Overrides,
    reading: ScanOptions,
    output: outputs.ScenarioWithReport,
    condition: Annotated[
        bool, typer.Option(help="Store the measured shadowing, so that it agrees with the scans.")
    ] = True,
    first_floor: Annotated[
        int | None, typer.Option(metavar="N", help="The scans' number for the lowest floor.")
    ] = None,
    trust_positions: Annotated[
        bool,
        typer.Option("--trust-positions", help="Even if they fit better mirrored or moved."),
    ] = False,
) -> None:
    """Make a twin of a real site from its scans, with or without a plan."""
    output.check()
    from wallwave.calibration.tables import held_out_tables, parameter_table, self_check_tables
    from wallwave.files.scenarios import bundled_names, is_scenario_path

    if len(files) > 2 or is_scenario_path(files[-1]) or files[-1] in bundled_names():
        raise InputError("give one file of scans, after the scenario if there is one")
    with console.progress("Calibrating") as advance:
        result = ww.calibrate(
            files[0] if len(files) == 2 else None,
            files[-1],
            overrides=overrides.by_key(),
            condition=condition,
            first_floor=first_floor,
            trust_positions=trust_positions,
            progress=advance,
            **vars(reading),
        )
    tables = *self_check_tables(result), parameter_table(result, 12), *held_out_tables(result)
    heading = f"{result.scenario.name}: {result.description}"
    output.show(heading, result.conclusion, *tables, notes=result.notes)
    output.save(result, result.scenario)
