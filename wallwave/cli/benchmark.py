"""`benchmark`."""

from functools import partial
from typing import Annotated

import typer

import wallwave as ww
from wallwave.cli import outputs
from wallwave.cli.scan_options import ScanOptions
from wallwave.cli.sweeps import SITE, Trials, carry_out


def benchmark(
    sites: Annotated[
        list[str], typer.Argument(metavar="SITE...", help=f"{SITE} NAME=SITE names it.")
    ],
    settings: Trials,
    reading: ScanOptions,
    output: outputs.Report,
) -> None:
    """Score methods on several sites, with intervals, ranks and paired tests. A rerun resumes."""
    from wallwave.benchmark.tables import error_table, winner_table

    study = partial(ww.benchmark, sites, **settings.keywords(), **vars(reading))
    carry_out(study, lambda result: [error_table(result), winner_table(result)], output, len(sites))
