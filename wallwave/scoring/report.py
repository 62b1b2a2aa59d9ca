"""The folder that `run` and `evaluate` write."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from simulator.simulation import Simulation
from wallwave.display.drawing import in_view
from wallwave.display.figure_layout import Draw, floors_shown
from wallwave.display.page import Picture, Section, save_scenario, write_page
from wallwave.scoring.figures import errors, partitions, uncertainty, walks
from wallwave.scoring.scores import Scores
from wallwave.scoring.tables import diagnostics_table, score_table
from wallwave.simulation import link_figures, maps
from wallwave.tables.export import write_table

_MOST_MAPS = 20


def write_run_report(result: Scores, folder: Path, formats: Sequence[str]) -> None:
    write_table(result.summary, folder / "summary.csv")
    table = score_table(result)
    (folder / "table.tex").write_text(table.to_latex(), encoding="utf-8")
    sections = [Section("Scores", tables=[table], notes=result.remarks)]
    if result.positions:
        write_table(result.fixes, folder / "fixes.csv")
        sections += _about_methods(result)
    if (sim := result.simulation) is not None:
        sections += [_about_radio(sim), save_scenario(result.scenario or sim.scenario, folder)]
    write_page(folder, result.name, result.description, sections, formats)


def _about_methods(result: Scores) -> Iterator[Section]:
    cdf = Picture.chart("cdf", "The distribution of errors.", partial(errors.cdf, result))
    yield Section("Errors", pictures=[cdf, *_error_maps(result)])
    if result.site.tests_walks:
        yield Section("Along a walk", pictures=_longest_walk(result))
    if beliefs := list(_beliefs(result)):
        yield Section("Uncertainty", pictures=beliefs)
    if stages := diagnostics_table(result):
        yield Section("Inside the methods", tables=[stages], pictures=list(_partitions(result)))


def _maps(result: Scores, name: str, caption: str, *draws: Draw) -> Picture:
    sim = result.simulation
    extent_m = sim.building.bounds_m if sim else result.survey.positions[:, :2]
    return Picture.maps(name, caption, extent_m, *draws)


def _error_maps(result: Scores) -> Iterator[Picture]:
    floors: Sequence[int | None] = floors_shown(np.unique(result.site.truth.true_floor).tolist())
    if len(floors) * len(result.positions) > _MOST_MAPS:
        floors = [None]  # The busiest alone: every floor of every method would bury the page.
    for method in result.positions:
        caption = f"{result.label(method)}: test points by their error, on one scale for all."
        draws = [partial(errors.error_map, result, method, floor) for floor in floors]
        yield _maps(result, f"error-{method}", caption, *draws)


def _longest_walk(result: Scores) -> list[Picture]:
    view_m = walks.walk_view_m(result, walks.chosen_walk(result)[1])
    paths = [partial(walks.path, result, method) for method in result.positions][:_MOST_MAPS]
    in_time = partial(walks.error_in_time, result)
    caption = "The longest test walk. A grey line ties each fix to where the walker was."
    return [
        Picture.maps("paths", caption, view_m, *paths),
        Picture.chart("error-in-time", "The errors along that walk.", in_time),
    ]


def _beliefs(result: Scores) -> Iterator[Picture]:
    for method, run in result.runs.items():
        if run.radius_m is not None and hasattr(run.model, "posterior"):
            # A harder fix than most, whose posterior is large enough to see.
            radii_m = np.where(result.test.blind, 0, run.radius_m)
            scan = int(np.argsort(radii_m)[int(0.9 * len(radii_m))])
            caption = "The posterior of a fix whose radius is larger than nine in ten."
            belief = partial(uncertainty.posterior, result, method, scan)
            yield _maps(result, f"posterior-{method}", caption, belief)
        if run.radius_m is not None:
            radii = partial(uncertainty.radius, result, method)
            yield Picture.chart(f"radius-{method}", "Is the stated radius honest?", radii)


def _partitions(result: Scores) -> Iterator[Picture]:
    for method, run in result.runs.items():
        if run.fixes_m is not None and getattr(run.model, "rp_labels_", None) is not None:
            name = getattr(run.model, "partition_name", "groups")
            caption = f"{method} searches only the few {name} that best match a scan."
            groups = partial(partitions.partition, result, method)
            yield _maps(result, f"{name}-{method}", caption, groups)


def _about_radio(sim: Simulation) -> Section:
    ap, bounds_m = sim.access_points[0], sim.building.bounds_m
    strongest, single = partial(maps.coverage, sim), partial(maps.coverage, sim, 0, ap.floor)
    terms = f"{ap.name} alone: distance, walls and shadowing."
    if sim.scenario.propagation.shadowing.local_share:
        terms += " The grain is multipath, which is fixed at a spot but differs a step away."
    area = "People can be in the shaded area."
    if beyond := int((~in_view(sim.world())[sim.own_ap_count : len(sim.access_points)]).sum()):
        area += f" Neighbours' APs beyond the edge of the plan: {beyond}."
    pictures = [
        Picture.plan("plan", area, sim),
        Picture.maps("coverage", "The strongest mean signal at each place.", bounds_m, strongest),
        Picture.maps("coverage-one-ap", terms, bounds_m, single),
        Picture.chart(
            "profile", "The same terms along one line.", partial(link_figures.profile, sim)
        ),
    ]
    return Section("Building and signal", pictures=pictures)
