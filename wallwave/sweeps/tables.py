"""The tables of a sweep, and the ranking of the stress suite."""

import math
from dataclasses import replace
from typing import Any

from wallwave.display.labels import key_label
from wallwave.display.table import Table, lowest
from wallwave.scoring.intervals import Interval, MeanErrors
from wallwave.scoring.methods import OPTIMUM
from wallwave.sweeps.levels import show_level
from wallwave.sweeps.stress_scores import StressScores
from wallwave.sweeps.suite import CHANGE
from wallwave.sweeps.sweep_scores import SweepScores


def sweep_table(result: SweepScores) -> Table:
    """Mean error by level and method, and who wins."""
    columns = {method: _cells(result, method, result.errors(method)) for method in result.methods}
    caption = f"Mean error in metres ± its 95 % interval over {result.resampled}."
    if result.choices:
        chosen = "; ".join(_chosen(result, choice) for choice in result.choices)
        caption += f" Folds of the survey choose {chosen}."
    if len(set(result.methods) - {OPTIMUM}) < 2:
        return _by_level(result, columns, caption)
    caption += " The lowest is in bold; the best method is judged on paired differences."
    table = _by_level(
        result, columns | {"best ": [*map(str, result.winners)]}, caption, text_last=True
    )
    means_m = {
        column: result.values(method).mean(axis=1)
        for column, method in enumerate(result.methods, len(result.keys))
        if method != OPTIMUM
    }
    rows = range(len(table.rows))
    best = [(row, c) for row in rows for c in lowest({c: m[row] for c, m in means_m.items()})]
    return replace(table, bold=set(best))


def difference_table(result: SweepScores, against: str) -> Table:
    """Each other method's mean error less that of one, trial by trial."""
    columns = {
        method: _cells(result, against, result.gaps(method, against))
        for method in result.methods
        if method not in (against, OPTIMUM)
    }
    caption = f"Mean error less that of {against}, in metres ± the paired 95 % interval."
    return _by_level(result, columns, caption)


def ranking_table(result: StressScores) -> Table:
    names = result.groups[CHANGE]
    units = [result.sweeps[name].keys[0].rpartition(" (")[2] for name in names]

    def level(row: dict[Any, Any], name: str) -> str:
        if math.isnan(row[name]):
            return "not reached"
        return f"{row[name]:g}" if result.steps.get(name) else f"{row[name]:.2g}"

    rows = [
        [
            row["method"] + (f" ({row['failed']} failed)" if row["failed"] else ""),
            "failed" if math.isnan(row["at_rest_m"]) else f"{row['at_rest_m']:.2f}",
            str(result.stressed_errors[row["method"]].interval),
            *("" if row["failed"] else level(row, n) for n in names),
        ]
        for row in result.ranking.to_dict("records")
    ]
    caption = (
        f"Best under stress: {result.winner}. Stressed is the mean error over all stressed "
        "levels, ± its 95 % interval. The other columns give the level at which a method's own "
        "error doubles."
    )
    headers = ["method", "at rest\n(m)", "stressed\n(m)"]
    headers += [f"{name}\n({unit}" for name, unit in zip(names, units, strict=True)]
    whole = result.ranking.query("failed == 0")
    errors_m = enumerate((whole.get(key, {}) for key in ("at_rest_m", "stressed_m")), 1)
    best = {(row, column) for column, by_row in errors_m for row in lowest(dict(by_row))}
    return Table(headers, rows, caption, bold=best)


def _chosen(result: SweepScores, choice: dict[str, Any]) -> str:
    setting = " at ".join(
        f"{key}={show_level(choice[key])}" for key in choice if key in result.keys
    )
    held_out = Interval(choice["mean_m"], choice["low_m"], choice["high_m"])
    return f"{setting} ({held_out} m on scans that had no part in the choice)"


def _cells(result: SweepScores, method: str, by_cell: list[MeanErrors]) -> list[str]:
    cells = []
    for cell, errors in enumerate(by_cell):
        failed = errors.failed
        approximate = "≈" if method == OPTIMUM and not result.exact[cell] else ""
        partly = f" ({failed} failed)" if 0 < failed < result.trials else ""
        cells.append(f"{approximate}{errors.interval}{partly}")
    return cells


def _by_level(
    result: SweepScores, columns: dict[str, list[str]], caption: str, text_last: bool = False
) -> Table:
    rows = [
        [*map(show_level, levels), *cells]
        for levels, *cells in zip(result.levels, *columns.values(), strict=True)
    ]
    if any(cell.startswith("≈") for cells in columns.values() for cell in cells):
        caption += " ≈ marks an optimum that is approximate, not a bound."
    headers = [*(key_label(key).replace(" (", "\n(") for key in result.keys), *columns]
    text_columns = (0, len(headers) - 1) if text_last else (0,)
    return Table(headers, rows, caption, text_columns, key_columns=len(result.keys))
