"""`calibrate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wallwave.cli import console, options
from wallwave.cli.scan_options import reads_scans


@reads_scans
def calibrate(
    scenario: options.ScenarioName,
    scans: Annotated[
        Path, typer.Argument(metavar="SCANS", help="Measured scans: CSV, Parquet, xlsx or .mat.")
    ],
    condition: Annotated[
        bool, typer.Option(help="Store the measured shadowing, so that it agrees with the scans.")
    ] = True,
    first_floor: Annotated[
        int | None, typer.Option(metavar="N", help="The scans' number for the lowest floor.")
    ] = None,
    sets: options.Sets = None,
    seed: options.Seed = None,
    out: options.ScenarioOut = None,
    force: options.Force = False,
    formats: options.Formats = None,
    as_json: options.Json = False,
    **read_options: Any,
) -> None:
    """Fit a scenario to measured scans, and write a new one."""
    from wallwave.scenario_files import find_scenario, is_scenario_path

    options.check_scenario_destination(out, force, formats, [find_scenario(scenario), scans])
    opened = options.open_scenario(scenario, sets, seed)
    from wallwave.experiments.calibration import calibrating
    from wallwave.report.calibration_report import held_out_tables, parameter_table

    result = calibrating.calibrate(
        opened, scans, condition=condition, first_floor=first_floor, **read_options
    )
    if not as_json:
        console.show(f"{result.scenario.name}: {result.description}")
        for table in (parameter_table(result, most_aps=12), *held_out_tables(result)):
            console.show_table(table)
    console.notes(result.notes)
    written = result.save(out, formats=formats or (), force=force)
    alone = is_scenario_path(written)
    path = written if alone else written / "scenario.yaml"
    if as_json:
        console.show_json(result.to_dict() | {"scenario": str(path)})
    console.say(f"Scenario: {path}", *([] if alone else [f"Report: {written / 'report.html'}"]))
