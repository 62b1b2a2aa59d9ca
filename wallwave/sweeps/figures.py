"""Figures of a sweep: curves with bands, paired differences, and heat maps."""

import numpy as np
from matplotlib.axes import Axes

from simulator.errors import InputError, suggest
from wallwave.display import style
from wallwave.display.labels import key_label, metric_label
from wallwave.scoring.intervals import Interval, interval
from wallwave.scoring.methods import OPTIMUM
from wallwave.sweeps.levels import show_level
from wallwave.sweeps.measured import MeasuredSite
from wallwave.sweeps.sweep_scores import SweepScores

_MOST_CELLS_NUMBERED = 100
_MOST_TICKS = 12
_MOST_LEGEND_ENTRIES_INSIDE = 6


def curves(result: SweepScores, metric: str = "mean_m", *, ax: Axes | None = None) -> Axes:
    """Each method's metric against the one key of a sweep, with 95 % bands.

    Args:
        result: What `sweep` returned.
        metric: A column of `result.table`, such as "p90_m".
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> result = ww.sweep("distance", {"knn.k": [1, 3]}, "knn", trials=2, optimum=False)
        >>> ax = ww.plot.curves(result, "p90_m")
    """
    ax = style.axes(ax)
    _draw(ax, result, {method: _intervals(result, method, metric) for method in result.methods})
    style.chart(ax, key_label(result.keys[0]), metric_label(metric))
    ax.set_ylim(bottom=0)
    return ax


def differences(result: SweepScores, against: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each method's mean error less that of one method, with paired 95 % bands.

    Args:
        result: What `sweep` returned for one key.
        against: The method to compare with; by default the first.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> vary = {"receiver.noise_db": [0, 4]}
        >>> result = ww.sweep("distance", vary, ["wknn", "knn"], trials=2, optimum=False)
        >>> ax = ww.plot.differences(result, against="knn")
    """
    ax, against = style.axes(ax), against or result.methods[0]
    others = [method for method in result.methods if method not in (against, OPTIMUM)]
    _draw(ax, result, {m: [gap.interval for gap in result.gaps(m, against)] for m in others})
    ax.axhline(0, linewidth=1, **style.method_styles(result.methods)[against])
    style.chart(ax, key_label(result.keys[0]), f"mean error less {against}'s (m)")
    return ax


def heat_map(
    result: SweepScores,
    method: str | None = None,
    metric: str = "mean_m",
    *,
    ax: Axes | None = None,
) -> Axes:
    """One method's metric over the two keys of a sweep, on one scale for all its methods.

    Args:
        result: What `sweep` returned for two keys.
        method: By default the first.
        metric: A column of `result.table`, such as "p90_m".
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> vary = {"knn.k": [1, 3], "receiver.noise_db": [0, 4]}
        >>> ax = ww.plot.heat_map(ww.sweep("distance", vary, "knn", trials=2, optimum=False))
    """
    if len(result.keys) != 2:
        raise InputError("a heat map needs a sweep of two keys; use curves")
    ax, method = style.axes(ax), method or result.methods[0]
    ticks = [
        list(dict.fromkeys(map(show_level, column))) for column in zip(*result.levels, strict=True)
    ]
    means = {
        name: np.array([cell.mean for cell in _intervals(result, name, metric)])
        for name in {method, *result.methods}
    }
    grid = means[method].reshape(len(ticks[0]), len(ticks[1])).T
    everywhere = np.concatenate([*means.values()])
    lowest, highest = np.fmin.reduce(everywhere), np.fmax.reduce(everywhere)
    image = ax.imshow(grid, "magma_r", vmin=lowest, vmax=highest, origin="lower", aspect="auto")
    for (row, column), mean in np.ndenumerate(grid) if grid.size <= _MOST_CELLS_NUMBERED else ():
        text = "failed" if np.isnan(mean) else f"{mean:.2f}"
        ink = "w" if mean > (lowest + highest) / 2 else "k"
        ax.text(column, row, text, ha="center", va="center", fontsize=8, color=ink)
    for axis, key, labels in zip((ax.xaxis, ax.yaxis), result.keys, ticks, strict=True):
        some = slice(None, None, -(-len(labels) // _MOST_TICKS))
        axis.set_ticks(range(len(labels))[some], labels[some], **style.verbatim())
        axis.set_label_text(key_label(key), **style.verbatim())
    ax.figure.colorbar(image, ax=ax, label=metric_label(metric))
    inexact = method == OPTIMUM and not all(result.exact)
    style.title(ax, f"{method} (approx. in places)" if inexact else method)
    return ax


def _intervals(result: SweepScores, method: str, metric: str) -> list[Interval]:
    if metric == "mean_m":
        return [errors.interval for errors in result.errors(method)]
    if metric not in result.table:
        raise InputError(f"there is no metric '{metric}'; {suggest(metric, result.table.columns)}")
    over_trials = [interval(cell) for cell in result.values(method, metric)]
    if isinstance(result.scenario, MeasuredSite):  # Trials alone would make its band too narrow.
        return [Interval(each.mean, np.nan, np.nan) for each in over_trials]
    return over_trials


def _draw(ax: Axes, result: SweepScores, values: dict[str, list[Interval]]) -> None:
    if len(result.keys) != 1:
        raise InputError("curves need a sweep of one key; use heat_map")
    levels = [level for (level,) in result.levels]
    at = np.array(levels if result.numeric[0] else range(len(levels)), dtype=float)
    order, looks = np.argsort(at), style.method_styles(result.methods, markers=True)
    entries = {}
    for number, (method, by_cell) in enumerate(values.items()):
        mean, low, high = np.array(by_cell)[order].T
        x, look = at[order], looks[method]
        if result.numeric[0] and len(levels) > 1:
            ax.fill_between(x, low, high, color=look["color"], alpha=0.18, linewidth=0)
        else:  # Names have nothing between them to draw a line through.
            x = x + (number - (len(values) - 1) / 2) * 0.5 / len(values)
            look = look | {"linestyle": ""}
            ax.vlines(x, low, high, color=look["color"])
        (entries[method],) = ax.plot(x, mean, markersize=4, linewidth=1.6, **look)
        if method == OPTIMUM and (inexact := ~np.array(result.exact)[order]).any():
            (rings,) = ax.plot(x[inexact], mean[inexact], "o", ms=4.5, mfc="w", mec=look["color"])
            entries["approximate, not a bound"] = rings
    if not result.numeric[0]:
        ax.set_xticks(at, [show_level(level) for level in levels], fontsize=8, **style.verbatim())
        ax.tick_params(axis="x", labelrotation=20 * (sum(len(show_level(v)) for v in levels) > 50))
    elif len(levels) <= _MOST_TICKS and np.diff(at[order]).min(initial=np.inf) > np.ptp(at) / 20:
        ax.set_xticks(at, [show_level(level) for level in levels])
    elif (at % 1 == 0).all():
        ax.locator_params("x", integer=True)
    legend = style.legend_beside if len(entries) > _MOST_LEGEND_ENTRIES_INSIDE else style.legend
    legend(ax, entries)
