"""Commands about a scenario itself: `new`, `list`, `check` and `schema`."""

from pathlib import Path
from typing import Annotated

import typer

from wallwave.cli import console, options, outputs

_SIZES = (
    "{name} is valid. Floors: {floors}; area: {area_m2:,.0f} m2; rooms: {rooms:,}; "
    "wall pieces: {walls:,}; APs: {access_points:,}; neighbours: {neighbours:,}; "
    "names in scans: {network_names:,}; survey scans: {survey_scans:,}; "
    "test scans: {test_scans:,}; conditions: {conditions}"
)
_FIRST_FILE = Path("scenario.yaml")


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="To write.")] = _FIRST_FILE,
    like: Annotated[
        str, typer.Option("--from", metavar="SCENARIO", help="Start from another scenario.")
    ] = "two-rooms",
    force: outputs.Force = False,
    as_json: outputs.Json = False,
) -> None:
    """Start a commented scenario file."""
    from wallwave.files.output import new_file
    from wallwave.files.scenarios import find_scenario

    file = file if file.suffix else file.with_suffix(".yaml")
    content = find_scenario(like).read_bytes()
    with new_file(file, force=force) as draft:
        draft.write_bytes(content)
    if as_json:
        console.show_json({"scenario": str(file)})
    console.say(f"Wrote {file}. Edit it, then: wallwave check {file}")


def list_bundled(as_json: outputs.Json = False) -> None:
    """List the bundled scenarios, methods, materials and models."""
    from wallwave.cli.catalogue import catalogue
    from wallwave.display.table import Table

    listed = catalogue()
    if as_json:
        console.show_json(listed)
        return
    for kind, entries in listed.items():
        rows = [list(entry) for entry in entries.items()]
        console.show(Table([kind, ""], rows, text_columns=(0, 1)))


def schema(
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write it to this file.")] = None,
    force: outputs.Force = False,
) -> None:
    """Print the scenario's JSON Schema, for completion in editors."""
    from simulator.scenario.json_schema import json_schema
    from wallwave.files.manifest import to_json
    from wallwave.files.output import new_file

    if out is None:
        console.show(to_json(json_schema()).rstrip())
        return
    with new_file(out, force=force) as draft:
        draft.write_text(to_json(json_schema()), encoding="utf-8")
    console.say(f"Wrote {out}")


def check(
    scenario: options.NamedScenario,
    output: outputs.Picture,
    floor: Annotated[
        list[int] | None, typer.Option(help="Draw this floor; by default up to six. Repeatable.")
    ] = None,
    write: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a generated building and APs out as plain YAML."),
    ] = None,
) -> None:
    """Validate a scenario, point out near misses and draw its plan."""
    opened = scenario.open()
    from wallwave.display.floor_plan import plan_figure
    from wallwave.files.output import check_free
    from wallwave.simulation.scenario import as_scenario
    from wallwave.validation.check import check_scenario

    sim, facts = check_scenario(opened)
    if write is not None:
        check_free(write, force=output.force)
    shown = sim.floor_index(floor or []).tolist()
    written = {"picture": output.save(plan_figure(sim, shown), f"{opened.name} plan")}
    if write is not None:
        as_scenario(sim.plain_scenario()).save(write, force=output.force)
        written["scenario"] = write
    output.show(_SIZES.format_map(facts), notes=facts["notes"])
    output.finish(facts, **written)
