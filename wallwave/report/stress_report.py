"""The folder that `stress` writes."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes

from wallwave import plot
from wallwave.arguments import FilePath
from wallwave.experiments.statistics import interval
from wallwave.experiments.sweeps.result import SweepResult
from wallwave.experiments.sweeps.stress_result import StressResult
from wallwave.experiments.sweeps.suite import CHANGE, EFFORT, ENVIRONMENT
from wallwave.output import new_results
from wallwave.plot.style import title
from wallwave.report.page import Section, write_page
from wallwave.report.run_report import save_scenario
from wallwave.report.sweep_report import HOW_TO_READ, chart, finished, write_tables
from wallwave.report.sweep_tables import sweep_table
from wallwave.report.table import Table

_ABOUT = {
    CHANGE: (
        "The survey stays as it was and the world moves on. This is what breaks real systems. The "
        "optimum is told of each change, so it shows what is lost for good and what a method could "
        "win back."
    ),
    ENVIRONMENT: (
        "Shadowing and walls are the same on the day of the survey and of the test, so the survey "
        "learns them. That is why they barely hurt, and often help: they make nearby places look "
        "different. They hurt only once signals change faster than the survey's grid can follow, "
        "or fall below the receiver's sensitivity. Ranging by a formula has no such luck."
    ),
    EFFORT: "What more or less work buys. The optimum needs no survey, so it gains only from APs.",
}


def ranking_table(result: StressResult) -> Table:
    names = result.groups[CHANGE]
    units = [result.sweeps[name].keys[0].rpartition(" (")[2] for name in names]
    rows = [
        [
            row["method"] + (f" ({row['failed']} failed)" if row["failed"] else ""),
            "failed" if math.isnan(row["at_rest_m"]) else f"{row['at_rest_m']:.2f}",
            str(interval(result.stressed_errors_m[row["method"]])),
            *(
                "" if row["failed"] else "not reached" if math.isnan(row[n]) else f"{row[n]:.2g}"
                for n in names
            ),
        ]
        for row in result.ranking.to_dict("records")
    ]
    caption = (
        f"Best under stress: {result.verdict}. Stressed is the mean error over all stressed "
        "levels, ± its 95 % interval. The other columns give the level at which a method's own "
        "error doubles."
    )
    headers = ["method", "at rest\n(m)", "stressed\n(m)"]
    return Table(headers + [f"{n}\n({u}" for n, u in zip(names, units, strict=True)], rows, caption)


def save_stress(
    result: StressResult,
    folder: FilePath | None,
    formats: Sequence[str],
    force: bool,
    fingerprint: str = "",
) -> Path:
    name, summary = result.scenario.name, finished(result.to_dict(), fingerprint)
    with new_results(f"{name} stress", folder, summary, force=force) as (draft, final):
        tables = {"trials": result.stacked("table"), "differences": result.stacked("differences")}
        write_tables(draft, tables | {"summary": result.summary, "ranking": result.ranking})
        (draft / "table.tex").write_text(ranking_table(result).to_latex(), encoding="utf-8")
        sections = [Section("Ranking", [HOW_TO_READ], [ranking_table(result)])]
        for group, names in result.groups.items():
            pictures = [
                chart(n, "Mean error, with 95 % bands.", partial(_curves, n, result.sweeps[n]))
                for n in names
            ]
            sections.append(Section(group, [_ABOUT[group]], pictures=pictures))
        every_table = [sweep_table(sweep) for sweep in result.sweeps.values()]
        sections.append(Section("All the numbers", tables=every_table, notes=result.remarks))
        sections.append(save_scenario(result.scenario, draft))
        trials = next(iter(result.sweeps.values())).trials
        write_page(draft, name, f"The standard stress suite; {trials} trials", sections, formats)
    return final


def _curves(name: str, sweep: SweepResult, ax: Axes) -> None:
    title(plot.curves(sweep, ax=ax), name[0].upper() + name[1:])
