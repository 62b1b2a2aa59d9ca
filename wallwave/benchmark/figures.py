"""The figure of a benchmark."""

import numpy as np
from matplotlib.axes import Axes

from wallwave.benchmark.scores import BenchmarkScores
from wallwave.display import style
from wallwave.scoring.reference import REFERENCE

_ROW_SHARE = 0.7
"""Of the distance between two sites, over which their methods are spread."""


def ratios(result: BenchmarkScores, *, ax: Axes | None = None) -> Axes:
    """Each method's mean error over that of 1-NN on each site, with paired 95 % intervals.

    Args:
        result: What `benchmark` returned.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.ratios(ww.benchmark(["two-rooms", "distance"], "wknn", trials=2))
    """
    ax, methods = style.axes(ax), [method for method in result.methods if method != REFERENCE]
    labels = [*result.sites, *(["geometric mean"] if len(result.sites) > 1 else [])]
    entries = {}
    for number, (method, look) in enumerate(style.method_styles(methods, markers=True).items()):
        logs = {labels.index(site): log for site, log in result.log_ratios(method).items()}
        if len(logs) == len(result.sites) > 1:
            logs[len(logs)] = result.log_geometric_mean(method)
        mean, low, high = np.exp([log.interval for log in logs.values()]).reshape(-1, 3).T
        y = np.array([*logs]) + (number - (len(methods) - 1) / 2) * _ROW_SHARE / len(methods)
        ax.hlines(y, low, high, color=look["color"], linewidth=1.2)
        look["linestyle"] = ""
        (entries[method],) = ax.plot(mean, y, markersize=4, **look)
    ax.axvline(1, color=style.INK, linewidth=1)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.set_yticks(range(len(labels)), labels, **style.verbatim())
    style.chart(ax, f"mean error over that of {REFERENCE}", "")
    ax.grid(False, axis="y")
    ax.hlines(
        np.arange(1, len(labels)) - 0.5,
        0,
        1,
        style.GREY,
        lw=0.5,
        transform=ax.get_yaxis_transform(),
    )
    style.legend_beside(ax, entries)
    return ax
