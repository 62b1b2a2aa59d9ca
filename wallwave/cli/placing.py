"""`place`."""

from typing import Annotated

import typer

from wallwave.cli import console, options

_AREAS = "A room's name or pattern, corridors, or X0,Y0,X1,Y1[,FLOOR]. Repeatable."


def place(
    scenario: options.ScenarioName,
    count: Annotated[
        int | None,
        typer.Option(metavar="N", help="APs in all, kept ones too; by default as many as now."),
    ] = None,
    target_error: Annotated[
        float | None, typer.Option(metavar="M", help="Or the fewest APs for this mean error.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="AP", help="Leave this AP: a name, a pattern, or all. Repeatable."),
    ] = None,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="AREA", help=f"Mount only here. {_AREAS}")
    ] = None,
    avoid: Annotated[
        list[str] | None, typer.Option(metavar="AREA", help="Never mount here. Repeatable.")
    ] = None,
    min_rss: Annotated[
        float | None, typer.Option(metavar="DBM", help="A coverage floor for the strongest AP.")
    ] = None,
    coverage: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of places that must reach it.")
    ] = 0.95,
    trials: Annotated[int, typer.Option(metavar="N", help="To confirm each layout in.")] = 30,
    effort: Annotated[float, typer.Option(metavar="X", help="Scales the search.")] = 1.0,
    method: options.Methods = None,
    sets: options.Sets = None,
    seed: options.Seed = None,
    out: options.ScenarioOut = None,
    force: options.Force = False,
    formats: options.Formats = None,
    as_json: options.Json = False,
) -> None:
    """Choose where to mount the access points, and how many."""
    from wallwave.scenario_files import find_scenario, is_scenario_path

    options.check_scenario_destination(out, force, formats, [find_scenario(scenario)])
    opened = options.open_scenario(scenario, sets, seed)
    from wallwave.experiments.placement import placing
    from wallwave.report.placement_report import layout_table, position_table

    with console.progress("Searching") as advance, console.chatter_to_stderr():
        placement = placing.place(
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
            progress=advance,
        )
    if not as_json:
        console.show(f"{opened.name}: {placement.description}")
        console.show_table(position_table(placement))
        console.show_table(layout_table(placement))
    own_file = out if out and is_scenario_path(out) else None
    if own_file:
        placement.scenario.save(own_file, force=force)
    folder = placement.save(None if own_file else out, formats=formats or (), force=force)
    path = own_file or folder / "scenario.yaml"
    if as_json:
        console.show_json(placement.to_dict() | {"scenario": str(path), "folder": str(folder)})
    console.say(f"Scenario: {path}", f"Report: {folder / 'report.html'}")


def _area(text: str) -> str | list[float]:
    """Numbers with commas are a rectangle; a room may well be called 101."""
    try:
        return [float(part) for part in text.strip("[]()").split(",")] if "," in text else text
    except ValueError:
        return text
