"""Commands about a scenario itself: `new`, `list`, `check`, `explain`, `simulate` and `schema`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from simulator.errors import InputError
from wallwave.cli import console, options

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wallwave.scenario_files import Scenario

PictureOut = Annotated[
    Path | None,
    typer.Option(
        "--out", "-o", help="A .png, .pdf or .svg file; by default a new name in results/."
    ),
]


def new(
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="To write.")] = Path(
        "scenario.yaml"
    ),
    like: Annotated[
        str, typer.Option("--from", metavar="SCENARIO", help="Start from another scenario.")
    ] = "two-rooms",
    force: options.Force = False,
) -> None:
    """Start a commented scenario file."""
    from wallwave.output import new_file
    from wallwave.scenario_files import find_scenario

    file = file if file.suffix else file.with_suffix(".yaml")
    content = find_scenario(like).read_bytes()
    with new_file(file, force=force) as draft:
        draft.write_bytes(content)
    console.say(f"Wrote {file}. Edit it, then: wallwave check {file}")


def list_bundled(as_json: options.Json = False) -> None:
    """List the bundled scenarios, methods, materials and models."""
    from wallwave.catalogue import catalogue
    from wallwave.report.table import Table

    listed = catalogue()
    if as_json:
        return console.show_json(listed)
    for kind, entries in listed.items():
        rows = [list(entry) for entry in entries.items()]
        console.show_table(Table([kind, ""], rows, text_columns=(0, 1)))
    return None


def schema(out: options.Out = None, force: options.Force = False) -> None:
    """Print the scenario's JSON Schema, for completion in editors."""
    from simulator.scenario.json_schema import json_schema
    from wallwave.manifest import to_json
    from wallwave.output import new_file

    if out is None:
        return print(to_json(json_schema()), end="")
    with new_file(out, force=force) as draft:
        draft.write_text(to_json(json_schema()), encoding="utf-8")
    return console.say(f"Wrote {out}")


def check(
    scenario: options.ScenarioName,
    sets: options.Sets = None,
    seed: options.Seed = None,
    floor: Annotated[
        list[int] | None, typer.Option(help="Draw this floor; by default up to six. Repeatable.")
    ] = None,
    write: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a generated building and APs out as plain YAML."),
    ] = None,
    out: PictureOut = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Validate a scenario, point out near misses and draw its plan."""
    opened = options.open_scenario(scenario, sets, seed)
    from wallwave.checking import check_scenario
    from wallwave.output import check_free
    from wallwave.report.figures import plan_figure

    sim, facts = check_scenario(opened)
    if write is not None:
        check_free(write, force=force)
    picture = _save_picture(plan_figure(sim, floor or ()), f"{opened.name} plan", out, force)
    if write is not None:
        cast("Scenario", sim.plain_scenario()).save(write, force=force)
        console.say(f"Plain scenario: {write}")
    if as_json:
        console.show_json(facts | {"picture": str(picture)})
    else:
        console.show(
            "{name} is valid. Floors: {floors}; area: {area_m2:,.0f} m2; rooms: {rooms:,}; "
            "wall pieces: {walls:,}; APs: {access_points:,}; survey scans: {survey_scans:,}; "
            "test scans: {test_scans:,}".format_map(facts)
        )
    console.notes(facts["notes"])
    console.say(f"Plan: {picture}")


def explain(
    scenario: options.ScenarioName,
    at: Annotated[str, typer.Option(metavar="X,Y", help="The spot, in metres; or X,Y,Z.")],
    floor: Annotated[int, typer.Option(help="Of the spot.")] = 0,
    after: Annotated[bool, typer.Option("--after-changes", help="On the day of the test.")] = False,
    sets: options.Sets = None,
    seed: options.Seed = None,
    out: PictureOut = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Show every dB between each access point and one spot."""
    try:
        spot = [float(number) for number in at.strip("[]()").split(",")]
    except ValueError:
        spot = []
    if len(spot) not in (2, 3):
        raise InputError(f"--at takes X,Y in metres, as in --at 12.5,4; not '{at}'")
    opened = options.open_scenario(scenario, sets, seed)
    from dataclasses import asdict
    from functools import partial

    from simulator.simulation import Phase, Simulation
    from wallwave import plot
    from wallwave.report.figures import map_figure
    from wallwave.report.link_tables import link_table

    sim = Simulation(opened)
    phase: Phase = "test" if after else "survey"
    links = sim.explain(spot, floor, phase=phase)
    ((place_m,), (floor,)) = sim.places(spot, floor)
    if not as_json:
        where = "({:.10g}, {:.10g}), z = {:g} m".format(*place_m)
        console.show(f"{opened.name} at {where}, floor {floor}")
        console.show_table(link_table(links, opened.receiver.sensitivity_dbm))
    if not sim.building.floors[floor].contains(place_m):
        console.notes(["this spot is not inside the building"])
    draw = partial(plot.link_budget, sim, place_m, phase=phase)
    picture = _save_picture(
        map_figure([draw], sim.building.bounds_m, 1.1), f"{opened.name} links", out, force
    )
    if as_json:
        by_ap = {link.ap: asdict(link) for link in links}
        console.show_json(
            {"at_m": place_m, "floor": floor, "links": by_ap, "picture": str(picture)}
        )
    console.say(f"Picture: {picture}")


def simulate(
    scenario: options.ScenarioName,
    file_format: Annotated[
        str,
        typer.Option(
            "--format", metavar="csv|csv.gz|parquet|uji", help="uji is UJIIndoorLoc's CSV."
        ),
    ] = "csv",
    noise_free: Annotated[bool, typer.Option("--noise-free", help="Add each mean RSS.")] = False,
    sets: options.Sets = None,
    seed: options.Seed = None,
    out: options.Out = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a scenario's survey and test as a labelled data set."""
    options.check_destination(out, force)
    opened = options.open_scenario(scenario, sets, seed)
    from wallwave import simulating

    with console.progress("Scans") as advance:
        files = simulating.simulate(
            opened, out, format=file_format, noise_free=noise_free, force=force, progress=advance
        )
    if as_json:
        console.show_json({phase: str(path) for phase, path in files._asdict().items()})
    console.say(f"Survey: {files.survey}", f"Test: {files.test}")


def _save_picture(figure: "Figure", name: str, out: Path | None, force: bool) -> Path:
    from wallwave.output import check_figure_formats, fresh_path, new_file, slug
    from wallwave.plot.style import render

    path = out or fresh_path(name, ".png")
    path = path if path.suffix and not path.is_dir() else path / f"{slug(name)}.png"
    check_figure_formats([file_format := path.suffix[1:].lower()])
    with new_file(path, force=force) as draft:
        draft.write_bytes(render(figure, file_format))
    return path
