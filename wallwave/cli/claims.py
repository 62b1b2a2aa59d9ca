"""`claims`."""

import itertools
from pathlib import Path
from typing import Annotated, Any

import typer

import wallwave as ww
from simulator.errors import InputError
from wallwave.cli import console, options, outputs
from wallwave.cli.notes import worth_printing
from wallwave.cli.scan_options import ScanOptions
from wallwave.display.progress import counted
from wallwave.files.paths import site_name


def claims(
    overrides: options.Overrides,
    reading: ScanOptions,
    output: outputs.Report,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="CLAIM", help="A1-A4, B1-B6, or A or B; by default all."),
    ] = None,
    survey: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also test the claims on this real survey. Repeatable."),
    ] = None,
    test: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Test scans: one file for each --survey, or none."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Independent repeats; by default 100.")
    ] = None,
    workers: options.Workers = None,
) -> None:
    """Judge the two papers' claims on replicas of their sites, and redraw their figures."""
    survey, test = survey or [], test or []
    if test and len(test) != len(survey):
        raise InputError("give one --test for each --survey, in the same order, or none at all")
    output.check()
    from wallwave.claims.tables import baseline_table, survey_tables, verdict_table
    from wallwave.scans.reader import read_split

    surveys: dict[str, Any] = {}
    remarks: list[str] = []
    for train, held_out in counted("Reading surveys", [*itertools.zip_longest(survey, test)]):
        name = site_name(train)
        name += f" #{len(surveys) + 1}" if name in surveys else ""
        surveys[name] = split = read_split(train, held_out, **vars(reading))
        remarks += (f"{name}: {note}" for scans in split if scans for note in scans.notes)
    console.notes(worth_printing(dict.fromkeys(remarks), len(surveys)))
    with console.progress("Trials") as advance:
        settings: dict[str, Any] = {"trials": trials, "workers": workers, "progress": advance}
        result = ww.claims(names or (), surveys, overrides=overrides.by_key(), **settings)
    on_surveys = survey_tables(result, result.claims)
    output.show(verdict_table(result), baseline_table(result), *on_surveys)
    output.save(result)
