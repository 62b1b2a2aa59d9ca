"""The folder that `benchmark` writes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from wallwave.benchmark.figures import ratios
from wallwave.benchmark.scores import BenchmarkScores
from wallwave.benchmark.tables import comparison_table, error_table, upright, winner_table
from wallwave.display.figure_layout import chart_figure
from wallwave.display.page import Picture, Section, write_page
from wallwave.sweeps.measured import MeasuredSite
from wallwave.tables.export import write_table

_HOW_TO_READ = (
    "Every method saw the same scans. On measured scans, intervals resample the test's places or "
    "walks; on a scenario they are over trials. The reference, 1-NN, takes the nearest survey scan "
    "by Manhattan distance, with 'not heard' 1 dB below the site's weakest reading."
)
_INCHES_PER_MARK, _TALLEST_IN = 0.13, 12


def write_benchmark_report(result: BenchmarkScores, folder: Path, formats: Sequence[str]) -> None:
    for name in ("summary", "ranking", "differences", "comparisons"):
        write_table(getattr(result, name), folder / f"{name}.csv")
    errors, tests = error_table(result), [winner_table(result)]
    tests += [comparison_table(result)] if len(result.sites) > 1 else []
    (folder / "table.tex").write_text(upright(errors).to_latex(), encoding="utf-8")
    (folder / "tests.tex").write_text("".join(t.to_latex() for t in tests), encoding="utf-8")
    caption = "Each method against 1-NN, with paired 95 % intervals."
    picture = Picture("against-1-nn", caption, partial(_figure, result))
    about = [
        f"{name}: {site.description}."
        if isinstance(site := scores.scenario, MeasuredSite)
        else f"{name}: simulated under {site.conditions} conditions, seed {site.seed}."
        for name, scores in result.sites.items()
    ]
    sections = [
        Section("Error", [_HOW_TO_READ], [errors], [picture]),
        Section("Paired tests", ["differences.csv and comparisons.csv have every pair."], tests),
        Section("Sites", about, notes=result.remarks),
    ]
    subtitle = f"{len(result.methods) - 1} method(s) on {len(result.sites)} site(s)"
    write_page(folder, "Benchmark", subtitle, sections, formats)


def _figure(result: BenchmarkScores) -> Figure:
    figure = chart_figure(partial(ratios, result))
    needed_in = _INCHES_PER_MARK * len(result.methods) * (len(result.sites) + 1)
    figure.set_figheight(max(figure.get_figheight(), min(needed_in, _TALLEST_IN)))
    return figure
