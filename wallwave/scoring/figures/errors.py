"""Figures of a result: how large the errors are, and where."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from localization.places import reference_points
from wallwave.display import style
from wallwave.scoring.figures.parts import MOST_DOTS, dot_size, floor_axes, on_result_floor
from wallwave.scoring.scores import Scores

_MOST_CDF_POINTS = 1000


def cdf(result: Scores, *, ax: Axes | None = None) -> Axes:
    """The share of fixes within each distance of the truth, for every method.

    Args:
        result: What `run` or `evaluate` returned.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.cdf(ww.run("two-rooms", ["wknn", "knn"], optimum=False))
    """
    ax = style.axes(ax)
    lines = {}
    for method, look in style.method_styles(result.positions).items():
        errors_m = result.errors_m(method)
        shares = np.linspace(0, 1, min(len(errors_m), _MOST_CDF_POINTS) + 1)
        steps_m = np.quantile(errors_m, shares, method="inverted_cdf")
        label = f"{result.label(method)}: mean {errors_m.mean():.2f} m"
        (lines[label],) = ax.step(steps_m, shares, where="post", linewidth=1.6, **look)
    kind = "3-D error" if result.test.positions.shape[1] == 3 else "error"
    style.chart(ax, f"{kind} (m)", "fixes within that error")
    ax.set(xlim=(0, 1.25 * _error_scale_m(result)), ylim=(0, 1.005))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(ax, lines, loc="lower right")
    style.title(ax, result.name)
    return ax


def error_map(
    result: Scores, method: str | None = None, floor: int | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each test point coloured by its mean error, on one scale for all the result's methods.

    Args:
        result: What `run` or `evaluate` returned.
        method: By default the first.
        floor: Counted from 0 in a simulation, or as measured scans number it. By default the one
            with the most test scans.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.error_map(ww.run("two-rooms", "wknn", optimum=False))
    """
    method = method or next(iter(result.positions))
    errors_m = result.errors_m(method)
    ax, floor = floor_axes(result, floor, ax)
    here = result.site.truth.true_floor == floor
    places_m, place = reference_points(result.test.positions[here, :2])
    means_m = np.bincount(place, errors_m[here]) / np.bincount(place)
    order = np.argsort(means_m)[:: len(means_m) // MOST_DOTS + 1]
    x_m, y_m = places_m[order].T
    dots = ax.scatter(x_m, y_m, dot_size(len(order)), means_m[order], ec="#999999", lw=0.2)
    dots.set(cmap="magma_r", clim=(0, _error_scale_m(result)))
    style.colour_bar(ax, dots, "error (m)", extend="max")
    style.title(ax, on_result_floor(f"Error of {result.label(method)}", result, floor))
    return ax


def _error_scale_m(result: Scores) -> float:
    """One wild method should not flatten the others: at most 3 times the middle one's scale."""
    scales_m = [np.percentile(result.errors_m(method), 95) for method in result.positions]
    return max(float(min(max(scales_m), 3 * np.median(scales_m))), 0.1)
