"""The folder that `run` and `evaluate` write."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave import plot
from wallwave.arguments import FilePath
from wallwave.datasets.table_writing import write_table
from wallwave.experiments.result import Result
from wallwave.output import new_results
from wallwave.report.figures import Draw, chart_figure, floors_shown, map_figure, plan_figure
from wallwave.report.page import Picture, Section, write_page
from wallwave.report.score_tables import diagnostics_table, score_table

_LONGEST_LISTING = 200_000
_MOST_MAPS = 20


def save_result(
    result: Result, folder: FilePath | None, formats: Sequence[str], force: bool
) -> Path:
    with new_results(result.name, folder, result.to_dict(), force=force) as (draft, final):
        write_table(result.summary, draft / "summary.csv")
        sections = [Section("Scores", tables=[score_table(result)], notes=result.remarks)]
        if result.positions:
            write_table(result.fixes, draft / "fixes.csv")
            sections += _about_methods(result)
        if result.simulation is not None:
            sections += [
                _about_radio(result.simulation),
                save_scenario(result.scenario or result.simulation.scenario, draft),
            ]
        write_page(draft, result.name, result.description, sections, formats)
    return final


def save_scenario(scenario: Scenario, folder: Path) -> Section:
    """Write the resolved scenario, and return the report's section on it."""
    text = scenario.to_yaml()
    (folder / "scenario.yaml").write_text(text, encoding="utf-8")
    about = "scenario.yaml, beside this file, has every setting and the seed, but no code."
    paragraphs = [scenario.description, about] if scenario.description else [about]
    return Section("Scenario", paragraphs, listing=text if len(text) < _LONGEST_LISTING else "")


def _about_methods(result: Result) -> Iterator[Section]:
    sim = result.simulation
    extent_m = sim.building.bounds_m if sim else result.survey.positions[:, :2]

    def on_map(name: str, caption: str, *draws: Draw) -> Picture:
        return Picture(name, caption, partial(map_figure, draws, extent_m), wide=len(draws) > 1)

    cdf = partial(chart_figure, partial(plot.cdf, result))
    # With many floors and methods, every floor of every method would bury the page.
    floors = floors_shown(np.unique(result.judge.true_floor).tolist())
    shown: Sequence[int | None] = (
        floors if len(floors) * len(result.positions) <= _MOST_MAPS else [None]
    )
    maps = [
        on_map(
            f"error-{method}",
            f"{result.label(method)}: test points by their error, on one scale for all.",
            *(partial(plot.error_map, result, method, floor) for floor in shown),
        )
        for method in result.positions
    ]
    yield Section("Errors", pictures=[Picture("cdf", "The distribution of errors.", cdf), *maps])

    groups, beliefs = [], []
    for method, attempt in result.attempts.items():
        if attempt.fixes_m is not None and getattr(attempt.model, "rp_labels_", None) is not None:
            name = getattr(attempt.model, "partition_name", "groups")
            caption = f"{method} searches only the few {name} that best match a scan."
            groups.append(
                on_map(f"{name}-{method}", caption, partial(plot.partition, result, method))
            )
        if attempt.radius_m is not None:
            # A harder fix than most, whose posterior is large enough to see.
            radii_m = np.where(result.test.blind, 0, attempt.radius_m)
            scan = int(np.argsort(radii_m)[int(0.9 * len(radii_m))])
            caption = "The posterior of a fix whose radius is larger than nine in ten."
            belief = partial(plot.posterior, result, method, scan)
            calibration = partial(chart_figure, partial(plot.radius, result, method))
            beliefs.append(on_map(f"posterior-{method}", caption, belief))
            beliefs.append(Picture(f"radius-{method}", "Is the stated radius honest?", calibration))
    if beliefs:
        yield Section("Uncertainty", pictures=beliefs)
    if stages := diagnostics_table(result):
        yield Section("Inside the methods", tables=[stages], pictures=groups)


def _about_radio(sim: Simulation) -> Section:
    ap = sim.access_points[0]
    strongest = partial(map_figure, [partial(plot.coverage, sim)], sim.building.bounds_m)
    single = partial(map_figure, [partial(plot.coverage, sim, 0, ap.floor)], sim.building.bounds_m)
    walk = partial(chart_figure, partial(plot.profile, sim))
    several = len(sim.building.floors) > 1
    return Section(
        "Building and signal",
        pictures=[
            Picture(
                "plan", "People can be in the shaded area.", partial(plan_figure, sim), several
            ),
            Picture("coverage", "Coverage: the strongest mean signal at each place.", strongest),
            Picture("coverage-one-ap", f"{ap.name} alone: distance, walls and shadowing.", single),
            Picture("profile", "The same terms along one line.", walk),
        ],
    )
