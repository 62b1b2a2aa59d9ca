"""Figures of how sure a method is: its posterior, and its radius."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from simulator.arrays import Floats
from simulator.errors import InputError
from wallwave.display import drawing, style
from wallwave.display.style import INK, ORANGE
from wallwave.scoring.figures.parts import MOST_DOTS, fitted, floor_axes, on_result_floor
from wallwave.scoring.scores import Scores


def posterior(
    result: Scores, method: str = "auto", scan: int = 0, *, ax: Axes | None = None
) -> Axes:
    """Where a method believes that one test scan was taken, with its fix and its 90 % circle.

    Args:
        result: What `run` or `evaluate` returned.
        method: One of its methods that gives a posterior.
        scan: A row of `result.test`, from 0.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> result = ww.run("distance", "auto", overrides={"test.points": 20}, optimum=False)
        >>> ax = ww.plot.posterior(result, scan=3)
    """
    model = fitted(result, method, "posterior", "gives no posterior")
    points_m, chances = model.posterior(result.test.rss[scan])
    ax, floor = floor_axes(result, int(result.site.truth.true_floor[scan]), ax)
    shown = (result.site.truth.floor_of(points_m) == floor) & (chances > chances.max() / 1000)
    _draw_cells(ax, points_m[shown, :2], chances[shown] / chances.max(), model.grid_.step_m)
    fixes_m, (radius_m,) = model.predict_with_radius(result.test.rss[[scan]])
    fix_m = fixes_m[0, :2]
    ax.add_artist(Circle(fix_m, radius_m, fill=False, color=ORANGE))
    keys = {
        "truth": drawing.mark_spot(ax, result.test.positions[scan]),
        "fix": drawing.mark_fix(ax, fix_m),
        f"90 %: {radius_m:.1f} m": Line2D([], [], color=ORANGE, linewidth=1),
    }
    tight = {"borderaxespad": 0, "columnspacing": 0.8, "handletextpad": 0.3}
    style.legend(ax, keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, **tight)
    style.title(ax, on_result_floor(f"{method}, scan {scan}", result, floor))
    return ax


def radius(result: Scores, method: str = "auto", *, ax: Axes | None = None) -> Axes:
    """Each fix's error against its 90 % radius. Nine in ten should lie under the line.

    Args:
        result: What `run` or `evaluate` returned.
        method: One of its methods that gives a radius.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> result = ww.run("distance", "auto", overrides={"test.points": 20}, optimum=False)
        >>> ax = ww.plot.radius(result)
    """
    fitted(result, method, "fit", "has no fixes")
    if result.runs[method].radius_m is None:
        raise InputError(f"{method} gives no radius")
    ax = style.axes(ax)
    radius_m, errors_m = np.asarray(result.runs[method].radius_m), result.errors_m(method)
    some = slice(None, None, len(errors_m) // MOST_DOTS + 1)
    colour = style.method_styles(result.positions)[method]["color"]
    ax.scatter(radius_m[some], errors_m[some], 7, colour, alpha=0.5, linewidths=0)
    ax.axline((0, 0), slope=1, color=INK, linewidth=1)
    reach_m = 1.1 * max(np.percentile([radius_m, errors_m], 99, axis=1).max(), 0.1)
    ax.set(xlim=(0, reach_m), ylim=(0, reach_m))
    style.chart(ax, "90 % radius (m)", "error (m)")
    held = np.mean(errors_m <= radius_m)
    style.title(ax, f"{method}: the radius holds the truth in {held:.0%} of fixes")
    return ax


def _draw_cells(ax: Axes, middles_m: Floats, relative: Floats, side_m: float) -> None:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    cells = PolyCollection(list(middles_m[:, None] + corners * side_m / 2), array=relative)
    cells.set(cmap="Blues", norm=LogNorm(5e-4, 1), zorder=0.5, antialiased=False)
    ax.add_collection(cells, autolim=False)
    style.colour_bar(ax, cells, "relative probability")
