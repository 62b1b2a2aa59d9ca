"""`sweep` and `stress`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

import wallwave as ww
from wallwave.cli import console, options, outputs
from wallwave.cli.notes import worth_printing
from wallwave.cli.scan_options import ScanOptions

if TYPE_CHECKING:
    from wallwave.display.table import Table


SITE = "A scenario, a file of scans (cross-validated unless it has both halves), or TRAIN,TEST."
Site = Annotated[str, typer.Argument(metavar="SITE", help=SITE)]
Optimum = Annotated[bool, typer.Option(help="Add that reference to a simulation.")]


@dataclass(kw_only=True)
class Trials(options.Overrides):
    """Keywords of `sweep`, `stress` and `benchmark`."""

    methods: options.Methods = None
    trials: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Independent repeats; by default 20, or 5 on measured scans."
        ),
    ] = None
    workers: options.Workers = None
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None
    folds: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Of a measured survey; by default 5.")
    ] = None
    ap_positions: Annotated[
        str | None,
        typer.Option(metavar="SCENARIO", help="Says where the APs of measured scans are."),
    ] = None
    plan: Annotated[
        str | None,
        typer.Option(metavar="SCENARIO|MAP|none", help="For trackers on measured walks."),
    ] = None

    def keywords(self) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key not in ("sets", "seed")}
        return own | {"overrides": self.by_key()}


def sweep(
    site: Site,
    settings: Trials,
    reading: ScanOptions,
    output: outputs.Report,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=LEVELS",
            help="receiver.noise_db=0,2,4, or a range: wknn.k=1..9 or 0:8:2. Once or twice.",
        ),
    ] = None,
    diagnostics: Annotated[
        bool, typer.Option("--diagnostics", help="Score the fitted stages.")
    ] = False,
    optimum: Optimum = True,
) -> None:
    """Plot error against any scenario key or method parameter. A rerun resumes."""
    levels = options.by_key(vary, "--vary", "0,2,4")
    from wallwave.sweeps.tables import sweep_table

    keywords = (
        settings.keywords() | vars(reading) | {"diagnostics": diagnostics, "optimum": optimum}
    )
    carry_out(partial(ww.sweep, site, levels, **keywords), lambda r: [sweep_table(r)], output)


def stress(
    site: Site,
    settings: Trials,
    reading: ScanOptions,
    output: outputs.Report,
    optimum: Optimum = True,
) -> None:
    """Run the standard suite of sweeps and rank the methods. A rerun resumes."""
    from wallwave.sweeps.tables import ranking_table

    keywords = settings.keywords() | vars(reading) | {"optimum": optimum}
    carry_out(partial(ww.stress, site, **keywords), lambda r: [ranking_table(r)], output)


def carry_out(
    study: Callable[..., Any],
    tables_of: Callable[[Any], list["Table"]],
    output: outputs.Report,
    sites: int = 1,
) -> None:
    """The study writes its own folder, in which it also keeps its trials."""
    where = {"out": output.out or True, "force": output.force, "formats": output.formats or ()}
    try:
        with console.chatter_to_stderr(), console.progress("Trials") as advance:
            result = study(progress=advance, isolate=True, **where)
    except KeyboardInterrupt:
        again = "the same command without --force" if output.force else "the same command"
        console.say(f"Stopped. Finished trials are kept; {again} goes on from them.")
        raise typer.Exit(130) from None
    output.show(*tables_of(result), notes=worth_printing(result.remarks, sites))
    output.finish(result.to_dict(), folder=result.folder)
