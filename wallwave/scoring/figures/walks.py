"""Figures of one test walk: where each method put the walker, and how far off it was."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from localization.tracking.base import walk_rows
from simulator.arrays import Floats, Ints
from simulator.errors import InputError, suggest
from wallwave.display import drawing, style
from wallwave.display.style import GREY, INK
from wallwave.scoring.figures.parts import floor_axes, on_result_floor
from wallwave.scoring.scores import Scores

_MARGIN_M = 4.0
_LONGEST_NAME = 12


def path(
    result: Scores, method: str | None = None, walk: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """The true path of one test walk and a method's fixes, each tied to its true place.

    Args:
        result: Of `run` or `evaluate`, with a test of walks.
        method: By default, the one with the lowest mean error.
        walk: Its name in `result.test.walk`; by default the longest.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> result = ww.run("distance", "kalman", overrides={"test.walks": 1}, optimum=False)
        >>> ax = ww.plot.path(result)
    """
    method = method or min(result.positions, key=lambda name: result.metrics[name]["mean_m"])
    errors_m, (name, rows) = result.errors_m(method), chosen_walk(result, walk)
    floors, counts = np.unique(result.site.truth.true_floor[rows], return_counts=True)
    ax, floor = floor_axes(result, int(floors[counts.argmax()]), ax)
    here = (result.site.truth.true_floor[rows] == floor)[:, None]
    true_m, fixes_m = (
        np.where(here, places_m[rows, :2], np.nan)
        for places_m in (result.test.positions, result.positions[method])
    )
    ties = LineCollection(list(np.stack([true_m, fixes_m], axis=1)), colors=GREY, linewidths=0.6)
    ax.add_collection(ties, autolim=False)
    colour = style.method_styles(result.positions)[method]["color"]
    keys = {
        # A pale band, which cannot be taken for a wall and hides neither doors nor fixes.
        "truth": ax.plot(*true_m.T, color=INK, alpha=0.2, lw=5, solid_capstyle="round")[0],
        "start": drawing.mark_spot(ax, true_m[here.argmax()]),
        "fixes": ax.plot(*fixes_m.T, ".-", color=colour, linewidth=0.9, markersize=4)[0],
    }
    drawing.map_axes(ax, walk_view_m(result, rows))
    style.legend_beside(ax, keys)
    text = f"{result.label(method)} on walk {_short(name)}: mean {errors_m[rows].mean():.2f} m"
    style.title(ax, on_result_floor(text, result, floor))
    return ax


def error_in_time(result: Scores, walk: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each method's error along one test walk.

    Args:
        result: Of `run` or `evaluate`, with a test of walks.
        walk: Its name in `result.test.walk`; by default the longest.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> result = ww.run("distance", "kalman", overrides={"test.walks": 1}, optimum=False)
        >>> ax = ww.plot.error_in_time(result)
    """
    name, rows = chosen_walk(result, walk)
    ax, time_s = style.axes(ax), np.asarray(result.test.time_s)[rows]
    lines: dict[str, Line2D] = {}
    for method, look in style.method_styles(result.positions).items():
        errors_m = result.errors_m(method)[rows]
        (lines[result.label(method)],) = ax.plot(time_s - time_s[0], errors_m, lw=1.2, **look)
    style.chart(ax, "time since the first scan (s)", "error (m)")
    ax.set(xlim=(0, None), ylim=(0, None))
    style.legend_beside(ax, lines)
    style.title(ax, f"Walk {_short(name)}")
    return ax


def chosen_walk(result: Scores, name: str | None = None) -> tuple[str, Ints]:
    """The name and the rows, in time order, of a test walk."""
    test = result.test
    if test.walk is None or test.time_s is None:
        raise InputError("the test has no walks; give `test: {walks: N}`, or scans with times")
    walks = {str(test.walk[rows[0]]): rows for rows in walk_rows(test.walk, test.time_s)}
    name = max(walks, key=lambda each: len(walks[each])) if name is None else str(name)
    if name not in walks:
        raise InputError(f"the test has no walk '{name}'; {suggest(name, walks)}")
    return name, walks[name]


def walk_view_m(result: Scores, rows: Ints) -> Floats:
    """The corners of one view for all methods. It holds the walk, and all but the wildest fixes."""
    true_m = result.test.positions[rows, :2]
    fixes_m = np.vstack([places_m[rows, :2] for places_m in result.positions.values()])
    points_m = np.vstack([true_m, np.quantile(fixes_m, [0.02, 0.98], axis=0)])
    return np.array([points_m.min(axis=0) - _MARGIN_M, points_m.max(axis=0) + _MARGIN_M])


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
