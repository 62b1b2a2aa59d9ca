"""The tables of a run: each method's metrics, and what its fitted stages are like."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from wallwave.display.labels import words
from wallwave.display.table import Table, lowest
from wallwave.scoring.methods import OPTIMUM
from wallwave.scoring.metrics import WITHIN_M
from wallwave.scoring.scores import Scores


def _metres(value: float) -> str:
    return f"{value:.2f}"


def _percent(value: float) -> str:
    return f"{100 * value:.0f}"


def _milliseconds(value: float) -> str:
    return f"{1000 * value:,.0f}"


_COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "mean_m": ("mean\n(m)", _metres),
    "mean_2d_m": ("2-D\n(m)", _metres),
    "median_m": ("median\n(m)", _metres),
    "p75_m": ("p75\n(m)", _metres),
    "p90_m": ("p90\n(m)", _metres),
    "p95_m": ("p95\n(m)", _metres),
    "ipin_m": ("IPIN\n(m)", _metres),
    "rmse_m": ("RMSE\n(m)", _metres),
    "above_optimum_m": ("gap\n(m)", _metres),
    **{f"within_{reach_m}m": (f"≤{reach_m} m\n(%)", _percent) for reach_m in WITHIN_M},
    "building_hit_rate": ("building\n(%)", _percent),
    "floor_hit_rate": ("floor\n(%)", _percent),
    "room_hit_rate": ("room\n(%)", _percent),
    "fit_s": ("fit\n(ms)", _milliseconds),
    "predict_s": ("predict\n(ms)", _milliseconds),
}


def score_table(result: Scores) -> Table:
    """A row for each method, with the best of each score in bold."""
    three_d = result.test.positions.shape[1] == 3
    measured = {key for row in result.metrics.values() for key in row}
    keys = [
        key
        for key in _COLUMNS
        if key in measured and (three_d or key not in ("mean_2d_m", "ipin_m"))
    ]
    rows = []
    for method, metrics in result.metrics.items():
        cells = [_COLUMNS[key][1](metrics[key]) if key in metrics else "" for key in keys]
        rows.append(
            [result.label(method), *(["failed", *cells[1:]] if "error" in metrics else cells)]
        )
    caption = "Errors are 3-D, except the 2-D mean." if three_d else "Errors are 2-D."
    caption += " p75 is their 75th percentile."
    if "ipin_m" in keys:
        caption += " IPIN is that of the 2-D error plus 15 m for each floor missed."
    if "above_optimum_m" in keys:
        caption += " The gap is to the optimum, a reference that knows the true radio map."
    headers = ["method", *(_COLUMNS[key][0] for key in keys)]
    return Table(headers, rows, _winner(result) + caption, bold=set(_best_cells(result, keys)))


def _best_cells(result: Scores, keys: list[str]) -> Iterator[tuple[int, int]]:
    """The optimum is a reference and does not compete. Times are not scores."""
    rivals = {row: m for row, (name, m) in enumerate(result.metrics.items()) if name != OPTIMUM}
    for column, key in enumerate(keys, 1):
        if (show := _COLUMNS[key][1]) is not _milliseconds:
            sign = -1 if show is _percent else 1
            values = {row: sign * float(show(m.get(key, math.nan))) for row, m in rivals.items()}
            yield from ((row, column) for row in lowest(values))


def _winner(result: Scores) -> str:
    means_m = {name: result.metrics[name]["mean_m"] for name in result.positions if name != OPTIMUM}
    if len(means_m) < 2:
        return ""
    first, second, *_ = sorted(means_m, key=means_m.__getitem__)
    margin_m = means_m[second] - means_m[first]
    if round(margin_m, 2) == 0:
        return f"{first} and {second} share the lowest mean error. "
    margin = f"{margin_m:.2f} m ({100 * margin_m / means_m[second]:.0f} %)"
    return f"{first} has the lowest mean error, {margin} below that of {second}. "


def diagnostics_table(result: Scores) -> Table | None:
    found = {label: a.diagnostics for label, a in result.runs.items() if len(a.diagnostics) > 1}
    keys = dict.fromkeys(key for diagnostics in found.values() for key in diagnostics)
    rows = [
        [words(key), *(_diagnostic(key, diagnostics.get(key)) for diagnostics in found.values())]
        for key in keys
    ]
    caption = "A hit rate is the share of test scans whose true place was among those searched."
    return Table(["", *found], rows, caption) if found else None


def _diagnostic(key: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if key.endswith("_rate") or "share" in key:
        return f"{100 * value:.0f} %"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
