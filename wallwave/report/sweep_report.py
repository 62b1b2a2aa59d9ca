"""The folder that `sweep` writes."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from wallwave import plot
from wallwave.arguments import FilePath
from wallwave.datasets.table_writing import write_table
from wallwave.experiments.methods import OPTIMUM
from wallwave.experiments.sweeps.result import SweepResult
from wallwave.output import new_results
from wallwave.report.figures import Draw, chart_figure
from wallwave.report.page import Picture, Section, write_page
from wallwave.report.run_report import save_scenario
from wallwave.report.sweep_tables import difference_table, sweep_table

HOW_TO_READ = (
    "Every method saw the same scans, and every level the same random draws. Each trial has new "
    "shadowing, noise and test points, and a new building if it is generated. Intervals are over "
    "trials, so they allow for the luck of the building and not only of the scans."
)


def save_sweep(
    result: SweepResult,
    folder: FilePath | None,
    formats: Sequence[str],
    force: bool,
    fingerprint: str = "",
) -> Path:
    summary = finished(result.to_dict(), fingerprint)
    with new_results(f"{result.scenario.name} sweep", folder, summary, force=force) as (
        draft,
        final,
    ):
        tables = {
            "trials": result.table,
            "summary": result.summary,
            "differences": result.differences,
        }
        write_tables(draft, tables)
        (draft / "table.tex").write_text(sweep_table(result).to_latex(), encoding="utf-8")
        sections = [*_sections(result), save_scenario(result.scenario, draft)]
        subtitle = f"Error against {' and '.join(result.keys)}; {result.trials} trials"
        write_page(draft, result.scenario.name, subtitle, sections, formats)
    return final


def finished(summary: dict[str, Any], fingerprint: str) -> dict[str, Any]:
    """A summary that a rerun can recognise as its own."""
    return summary | {"complete": True, "fingerprint": fingerprint}


def write_tables(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
    write_table(tables["trials"], folder / "trials.parquet")


def chart(name: str, caption: str, draw: Draw) -> Picture:
    return Picture(name, caption, partial(chart_figure, draw))


def _sections(result: SweepResult) -> list[Section]:
    rivals = [method for method in result.methods if method != OPTIMUM]
    paired = []
    if len(result.keys) == 2:
        pictures = [
            chart(f"heat-map-{m}", f"{m}: mean error.", partial(plot.heat_map, result, m))
            for m in result.methods
        ]
    else:
        shown = {"mean_m": "Mean error", "p90_m": "The 90th percentile of error"}
        pictures = [
            chart(
                f"curves-{metric[:-2]}",
                f"{text}, with 95 % bands.",
                partial(plot.curves, result, metric),
            )
            for metric, text in shown.items()
            if metric in result.table
        ]
        caption = "A band that excludes zero is a clear difference."
        paired = [chart("differences", caption, partial(plot.differences, result))]
    sections = [Section("Error", [HOW_TO_READ], [sweep_table(result)], pictures, result.remarks)]
    if len(rivals) > 1:
        text = "Pairing cancels the luck that methods share. differences.csv has every pair."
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
