"""`place`."""

from typing import Annotated

import typer

import wallwave as ww
from wallwave.cli import console, options, outputs

_AREAS = "A room's name or pattern, corridors, or X0,Y0,X1,Y1[,FLOOR]. Repeatable."


def place(
    scenario: options.NamedScenario,
    output: outputs.ScenarioWithReport,
    count: Annotated[
        int | None,
        typer.Option(metavar="N", help="APs in all, kept ones too; by default as many as now."),
    ] = None,
    target_error: Annotated[
        float | None, typer.Option(metavar="M", help="Or the fewest APs for this mean error.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AP",
            help="Leave this AP, and replace the others: a name, a pattern such as 'Lobby*', "
            "or all. Repeatable.",
        ),
    ] = None,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="AREA", help=f"Mount only here. {_AREAS}")
    ] = None,
    avoid: Annotated[
        list[str] | None, typer.Option(metavar="AREA", help="Never mount here. Repeatable.")
    ] = None,
    min_rss: Annotated[
        float | None,
        typer.Option(metavar="DBM", help="The level that the strongest AP must reach."),
    ] = None,
    coverage: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of places that must reach it.")
    ] = 0.95,
    trials: Annotated[
        int, typer.Option(metavar="N", help="Repeats for each layout that is scored.")
    ] = 30,
    effort: Annotated[
        float,
        typer.Option(metavar="X", help="Multiplies the number of starting layouts; 0.1 is quick."),
    ] = 1.0,
    method: options.Methods = None,
) -> None:
    """Choose where to mount the access points, and how many."""
    output.check()
    opened = scenario.open()
    from wallwave.placement.tables import layout_table, position_table

    with console.status() as show, console.chatter_to_stderr():
        placement = ww.place(
            opened,
            count,
            target_error_m=target_error,
            keep=keep or (),
            allow=list(map(_area, allow or ())),
            avoid=list(map(_area, avoid or ())),
            min_rss_dbm=min_rss,
            coverage=coverage,
            method=method,
            trials=trials,
            effort=effort,
            status=show,
        )
    tables = position_table(placement), layout_table(placement)
    output.show(f"{opened.name}: {placement.description}", *tables)
    output.save(placement, placement.scenario)


def _area(text: str) -> str | list[float]:
    """Numbers with commas are a rectangle; a room may well be called 101."""
    try:
        return [float(part) for part in text.strip("[]()").split(",")] if "," in text else text
    except ValueError:
        return text
