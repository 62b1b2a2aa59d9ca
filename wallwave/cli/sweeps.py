"""`sweep` and `stress`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simulator.errors import InputError
from wallwave.cli import console, options

if TYPE_CHECKING:
    from wallwave.report.table import Table

Trials = Annotated[
    int | None, typer.Option(metavar="N", help="Independent repeats; by default 20.")
]
Workers = Annotated[
    int | None,
    typer.Option("--workers", "--jobs", "-j", metavar="N", help="By default one per core."),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
WithOptimum = Annotated[bool, typer.Option("--optimum/--no-optimum", help="Add that reference.")]


def sweep(
    scenario: options.ScenarioName,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=LEVELS",
            help="receiver.noise_db=0,2,4, or a range: wknn.k=1..9 or 0:8:2. Once or twice.",
        ),
    ] = None,
    method: options.Methods = None,
    trials: Trials = None,
    optimum: WithOptimum = True,
    diagnostics: Annotated[
        bool, typer.Option("--diagnostics", help="Record the fitted stages.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    sets: options.Sets = None,
    seed: options.Seed = None,
    out: options.Out = None,
    force: options.Force = False,
    formats: options.Formats = None,
    as_json: options.Json = False,
) -> None:
    """Plot error against any scenario key or method parameter. A rerun resumes."""
    levels: dict[str, str] = {}
    for key, equals, text in (assignment.partition("=") for assignment in vary or ()):
        if not equals or key.strip() in levels:
            raise InputError(f"--vary takes each key once with its levels, as in {key}=0,2,4")
        levels[key.strip()] = text
    opened = options.open_scenario(scenario, sets, seed)
    from wallwave.experiments.sweeps import sweeping
    from wallwave.report.sweep_tables import sweep_table

    where = {"workers": workers, "scheduler": scheduler, "out": out or True, "force": force}
    what = {
        "trials": trials,
        "optimum": optimum,
        "diagnostics": diagnostics,
        "formats": formats or (),
    }
    _carry_out(sweeping.sweep, (opened, levels, method), where | what, sweep_table, as_json)


def stress(
    scenario: options.ScenarioName,
    method: options.Methods = None,
    trials: Trials = None,
    optimum: WithOptimum = True,
    workers: Workers = None,
    scheduler: Scheduler = None,
    sets: options.Sets = None,
    seed: options.Seed = None,
    out: options.Out = None,
    force: options.Force = False,
    formats: options.Formats = None,
    as_json: options.Json = False,
) -> None:
    """Run the standard suite of sweeps and rank the methods. A rerun resumes."""
    opened = options.open_scenario(scenario, sets, seed)
    from wallwave.experiments.sweeps import stress as suite
    from wallwave.report.stress_report import ranking_table

    where = {"workers": workers, "scheduler": scheduler, "out": out or True, "force": force}
    what = {"trials": trials, "optimum": optimum, "formats": formats or ()}
    _carry_out(suite.stress, (opened, method), where | what, ranking_table, as_json)


def _carry_out(
    study: Callable[..., Any],
    arguments: tuple[Any, ...],
    settings: dict[str, Any],
    table: Callable[[Any], "Table"],
    as_json: bool,
) -> None:
    try:
        with console.chatter_to_stderr(), console.progress("Trials") as advance:
            result = study(*arguments, progress=advance, **settings)
    except KeyboardInterrupt:
        console.say("Stopped. Finished trials are kept; the same command goes on from them.")
        raise typer.Exit(130) from None
    if as_json:
        console.show_json(result.to_dict() | {"folder": str(result.folder)})
    else:
        console.show_table(table(result))
    console.notes(result.remarks)
    console.say(f"Report: {result.folder / 'report.html'}")
