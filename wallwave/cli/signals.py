"""Commands that show or write a scenario's signal: `explain` and `simulate`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

import typer

import wallwave as ww
from simulator.errors import InputError
from wallwave.cli import console, options, outputs


def explain(
    scenario: options.NamedScenario,
    output: outputs.Picture,
    at: Annotated[str, typer.Option(metavar="X,Y", help="The spot, in metres; or X,Y,Z.")],
    floor: Annotated[int | None, typer.Option(help="Of the spot; by default the lowest.")] = None,
    after: Annotated[bool, typer.Option("--after-changes", help="On the day of the test.")] = False,
) -> None:
    """Show every dB between each access point and one spot."""
    spot = options.metres(at, "--at", "X,Y", "X,Y,Z")
    opened = scenario.open()
    from simulator.simulation import Phase, Simulation
    from wallwave import plot
    from wallwave.display.figure_layout import map_figure
    from wallwave.simulation.tables import link_table

    sim = Simulation(opened)
    phase: Phase = "test" if after else "survey"
    links = sim.explain(spot, floor, phase=phase)
    ((place_m,), (index,)) = sim.places(spot, sim.floor_index(floor))
    floor = sim.first_floor + index
    where = "({:.10g}, {:.10g}), z = {:g} m".format(*place_m)
    inside = sim.building.floors[index].contains(place_m)
    output.show(
        f"{opened.name} at {where}, floor {floor}; {opened.conditions} conditions",
        link_table(links, opened.receiver.sensitivity_dbm),
        notes=[] if inside else ["this spot is not inside the building"],
    )
    rays = partial(plot.link_budget, sim, place_m, phase=phase)
    with console.progress("Drawing the links"):
        figure = map_figure([rays], sim.building.bounds_m, side_in=1.1)
        picture = output.save(figure, f"{opened.name} links")
    document = {"at_m": place_m, "floor": floor, "links": {link.ap: asdict(link) for link in links}}
    output.finish(document, picture=picture)


def simulate(
    scenario: options.NamedScenario,
    output: outputs.Output,
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="csv|csv.gz|parquet|uji",
            help="By default csv; uji is UJIIndoorLoc's CSV. A corpus is always parquet.",
        ),
    ] = None,
    noise_free: Annotated[bool, typer.Option("--noise-free", help="Add each mean RSS.")] = False,
    sites: Annotated[
        int | None, typer.Option(metavar="N", help="Write a corpus of N random sites.")
    ] = None,
    draw: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=LOW..HIGH",
            help="A key that differs between sites, in a range or among choices A,B. Repeatable.",
        ),
    ] = None,
    workers: options.Workers = None,
) -> None:
    """Write a scenario's survey and test as a labelled data set, or a corpus of many sites."""
    if sites is not None:
        if file_format not in (None, "parquet"):
            raise InputError("a corpus is written as Parquet; leave out --format")
        drawn = options.by_key(draw, "--draw", "20..60")
        _corpus(scenario, output, sites=sites, draw=drawn, noise_free=noise_free, workers=workers)
        return
    if draw:
        raise InputError("--draw is for a corpus; add --sites N, or change one site with --set")
    output.check()
    opened = scenario.open()

    with console.progress("Scans") as advance:
        files = ww.simulate(
            opened,
            output.out,
            format=file_format or "csv",
            noise_free=noise_free,
            force=output.force,
            progress=advance,
        )
    output.finish({}, **files._asdict())


def _corpus(scenario: options.NamedScenario, output: outputs.Output, **settings: Any) -> None:
    opened = scenario.open()
    try:
        with console.progress("Sites") as advance:
            corpus = ww.simulate_corpus(
                opened, output.out, force=output.force, progress=advance, **settings
            )
    except KeyboardInterrupt:
        again = "the same command without --force" if output.force else "the same command"
        console.say(f"Stopped. Finished sites are kept; {again} goes on from them.")
        raise typer.Exit(130) from None
    output.show(notes=corpus.notes)
    document = {"site_count": len(corpus.sites), "notes": corpus.notes}
    output.finish(document, scans=corpus.scans, sites=corpus.folder / "sites.csv")
