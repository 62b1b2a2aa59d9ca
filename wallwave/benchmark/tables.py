"""The tables of a benchmark."""

import math

from wallwave.benchmark.scores import BenchmarkScores
from wallwave.display.table import Table, lowest
from wallwave.scoring.reference import REFERENCE

_LEAST_P_SHOWN = 0.001


def error_table(result: BenchmarkScores) -> Table:
    """Methods by sites, and each method's standing over all of them."""
    ranking = result.ranking.set_index("method").loc[result.methods]
    rows = []
    for method, standing in ranking.iterrows():
        cells = [
            str(e[method].interval) if method in e else "failed" for e in result.errors.values()
        ]
        count = int(standing["sites"])
        some = f" ({count} of {len(result.sites)})" if count < len(result.sites) else ""
        overall = [
            f"{standing[key]:.2f}{some}" if count else "" for key in ("against_1nn", "mean_rank")
        ]
        rows.append([str(method), *cells, *overall])
    complete = ranking[ranking["sites"] == len(result.sites)]
    columns = [{m: e.interval.mean for m, e in site.items()} for site in result.errors.values()]
    columns += [dict(complete["against_1nn"]), dict(complete["mean_rank"])]
    bold = {
        (result.methods.index(method), column)
        for column, values in enumerate(columns, 1)
        for method in lowest(values)
    }
    caption = (
        f"Best: {result.winner}. Mean error in metres ± its 95 % interval, with the lowest in "
        f"bold. Against {REFERENCE} is the geometric mean over the sites of the ratio of errors."
    )
    if len(complete) < len(ranking):
        caption += " A method that failed is ranked only on the sites that it has, and cannot win."
    headers = ["method", *result.sites, f"against\n{REFERENCE}", "mean\nrank"]
    return Table(headers, rows, caption, bold=bold)


def upright(table: Table) -> Table:
    """With the sites as rows if that takes fewer columns, so that it fits a page."""
    if len(table.headers) <= len(table.rows) + 1:
        return table
    (_, *headers), *rows = map(list, zip(table.headers, *table.rows, strict=True))
    bold = {(column - 1, row + 1) for row, column in table.bold}
    return Table(["site", *headers], rows, table.caption, bold=bold)


def winner_table(result: BenchmarkScores) -> Table:
    rows = [[name, str(result.winners[name]), s.resampled] for name, s in result.sites.items()]
    caption = "A winner beats every other method in paired tests, corrected for their number."
    return Table(["site", "best", "intervals over"], rows, caption, text_columns=(0, 1, 2))


def comparison_table(result: BenchmarkScores) -> Table:
    """The best method against each other one, over all sites."""
    best, rows = result.ranking["method"][0], []
    for test in result.comparisons.to_dict("records"):
        if best in (pair := {test["method"], test["other"]}) and test["sites"]:
            (other,) = pair - {best}
            ratio, low, high = map(math.exp, result.log_geometric_mean(best, other).interval)
            wins = sum(log.mean < 0 for log in result.log_ratios(best, other).values())
            p_values = _p(test["p_corrected"]), _p(test["p_new_site"])
            ratio_text = f"{ratio:.2f} ({low:.2f} to {high:.2f})"
            rows.append([other, ratio_text, f"{wins} of {test['sites']}", *p_values])
    caption = (
        f"The error of {best} over that of each other method: the geometric mean, with its 95 % "
        "interval. The first p-value is for these sites; the second takes them for a sample of "
        "buildings. Both are corrected for the number of tests by Holm's method."
    )
    headers = ["against", "ratio of errors", "sites won", "p\nthese sites", "p\nnew sites"]
    return Table(headers, rows, caption)


def _p(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"< {_LEAST_P_SHOWN}" if value < _LEAST_P_SHOWN else f"{value:.3f}"
