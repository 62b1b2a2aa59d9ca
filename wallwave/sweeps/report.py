"""The folders that `sweep` and `stress` write."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from simulator.scenario.fields import as_tuple
from simulator.scenario.yaml_writing import write_yaml
from wallwave.display.page import Picture, Section, save_scenario, write_page
from wallwave.display.style import title
from wallwave.display.table import Table
from wallwave.scoring.methods import OPTIMUM
from wallwave.sweeps import figures
from wallwave.sweeps.measured import MeasuredSite, Subject
from wallwave.sweeps.stress_scores import StressScores
from wallwave.sweeps.suite import CHANGE, EFFORT, ENVIRONMENT, SURVEY
from wallwave.sweeps.sweep_scores import SweepScores
from wallwave.sweeps.tables import difference_table, ranking_table, sweep_table
from wallwave.tables.export import write_table

_HOW_TO_READ = (
    "Every method saw the same scans, and every level the same random draws. Each trial has new "
    "shadowing, antenna gains, noise and test points, and a new building if it is generated. "
    "Intervals are over trials, so they allow for variation between buildings and not only between "
    "scans."
)
_HOW_TO_READ_MEASURED = (
    "Every method saw the same measured scans, and every level the same random draws. Each trial "
    "draws the changes anew. Intervals resample the test's places, or its walks, and add the "
    "variation between trials. They hold for this building and this survey."
)
_ABOUT = {
    SURVEY: "What less work, or less care, would have cost. The test stays as it was measured.",
    CHANGE: (
        "The survey stays as it was and the world moves on. This is what breaks real systems. A "
        "simulation's optimum is told of each change, so it shows what is lost for good and what a "
        "method could win back."
    ),
    ENVIRONMENT: (
        "Shadowing and walls are there on the day of the survey too, so the survey learns them, "
        "and they can help: they make nearby places look different. They hurt as far as signals "
        "change faster than the survey's grid can follow, as multipath does, or age before the "
        "test, or grow too weak to be heard. Ranging by a formula learns none of this."
    ),
    EFFORT: "What more or less work buys. The optimum needs no survey, so it gains only from APs.",
}


def write_sweep_report(result: SweepScores, folder: Path, formats: Sequence[str]) -> None:
    _write_tables(folder, result.table, result.summary, result.differences, sweep_table(result))
    sections = [*_sweep_sections(result), _site_section(result.scenario, folder)]
    subtitle = f"Error against {' and '.join(result.keys)}"
    subtitle += _size(result.trials, result.conditions)
    if result.choices:
        write_table(result.tuned, folder / "tuned.csv")
    write_page(folder, result.scenario.name, subtitle, sections, formats)


def write_stress_report(result: StressScores, folder: Path, formats: Sequence[str]) -> None:
    ranking = ranking_table(result)
    trials, pairs = result.stacked("table"), result.stacked("differences")
    _write_tables(folder, trials, result.summary, pairs, ranking)
    write_table(result.ranking, folder / "ranking.csv")
    sections = [
        Section("Ranking", [_how_to_read(result.scenario), *_about_rest(result)], [ranking])
    ]
    for group, names in result.groups.items():
        pictures = [
            Picture.chart(name, "Mean error, with 95 % bands.", partial(_curves, result, name))
            for name in names
        ]
        sections.append(Section(group, [_ABOUT[group]], pictures=pictures))
    every_table = [sweep_table(sweep) for sweep in result.sweeps.values()]
    sections.append(Section("All the numbers", tables=every_table, notes=result.remarks))
    sections.append(_site_section(result.scenario, folder))
    subtitle = "The standard stress suite" + _size(result.trials, result.scenario.conditions)
    write_page(folder, result.scenario.name, subtitle, sections, formats)


def _size(trials: int, conditions: str) -> str:
    scans = (
        "measured scans" if conditions == MeasuredSite.conditions else f"{conditions} conditions"
    )
    return f"; {trials} trials; {scans}" if trials > 1 else f"; {scans}"


def _how_to_read(site: Subject) -> str:
    return _HOW_TO_READ_MEASURED if isinstance(site, MeasuredSite) else _HOW_TO_READ


def _site_section(site: Subject, folder: Path) -> Section:
    if not isinstance(site, MeasuredSite):
        return save_scenario(site, folder)
    settings = site.perturbation.model_dump(mode="json", exclude_unset=True)
    return Section(
        "Scans", [f"{site.description}."], listing=write_yaml(settings) if settings else ""
    )


def _about_rest(result: StressScores) -> list[str]:
    if isinstance(result.scenario, MeasuredSite):
        return ["At rest, the scans are as they were measured."]
    changes = result.scenario.changes
    sd_db = max((phone.offset_sd_db for phone in as_tuple(changes.device)), default=0)
    differences = [f"ageing of {changes.ageing:g}"] if changes.ageing else []
    differences += [f"phones whose offsets have an SD of {sd_db:g} dB"] if sd_db else []
    return [f"Even at rest, the test has {' and '.join(differences)}."] if differences else []


def _curves(result: StressScores, name: str, ax: Axes) -> None:
    title(figures.curves(result.sweeps[name], ax=ax), name[0].upper() + name[1:])


def _write_tables(
    folder: Path, trials: pd.DataFrame, summary: pd.DataFrame, pairs: pd.DataFrame, main: Table
) -> None:
    write_table(trials, folder / "trials.csv")
    write_table(trials, folder / "trials.parquet")
    write_table(summary, folder / "summary.csv")
    write_table(pairs, folder / "differences.csv")
    (folder / "table.tex").write_text(main.to_latex(), encoding="utf-8")


def _sweep_sections(result: SweepScores) -> list[Section]:
    def chart(name: str, caption: str, draw: Callable[..., Axes], *of: str) -> Picture:
        return Picture.chart(name, caption, partial(draw, result, *of))

    rivals, paired = [method for method in result.methods if method != OPTIMUM], []
    if len(result.keys) == 2:
        pictures = [
            chart(f"heat-map-{m}", f"{m}: mean error.", figures.heat_map, m) for m in result.methods
        ]
    else:
        shown = {"mean_m": "Mean error, with 95 % bands.", "p90_m": "The 90th percentile of error."}
        pictures = [
            chart(f"curves-{metric[:-2]}", text, figures.curves, metric)
            for metric, text in shown.items()
            if metric in result.table
        ]
        caption = "A band that excludes zero is a clear difference."
        paired = [chart("differences", caption, figures.differences)]
    sections = [
        Section(
            "Error",
            [_how_to_read(result.scenario)],
            [sweep_table(result)],
            pictures,
            result.remarks,
        )
    ]
    if len(rivals) > 1:
        text = "Pairing cancels the variation that methods share. differences.csv has every pair."
        sections.append(
            Section("Paired differences", [text], [difference_table(result, rivals[0])], paired)
        )
    if rivals and OPTIMUM in result.methods:
        text = (
            "The optimum knows the true radio map and receiver. Its error is the signal's fault; "
            "what a method adds to it is the fault of the method and of its survey."
        )
        sections.append(
            Section("Distance from the optimum", [text], [difference_table(result, OPTIMUM)])
        )
    return sections
