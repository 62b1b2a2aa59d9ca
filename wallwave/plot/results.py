"""Figures of a result: how large the errors are, where they are, and what the methods built."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.ticker import PercentFormatter
from scipy.spatial import KDTree

from simulator.arrays import Floats
from simulator.errors import InputError, suggest
from wallwave.plot import drawing, style

if TYPE_CHECKING:
    from wallwave.experiments.result import Result

_MOST_CDF_POINTS = 1000
_MOST_DOTS = 20_000
_MOST_GROUPS_NUMBERED = 40
_GROUP_COLOURS = np.array(
    [
        "#332288",
        "#88CCEE",
        "#117733",
        "#DDCC77",
        "#CC6677",
        "#44AA99",
        "#882255",
        "#999933",
        "#AA4499",
    ]
)  # Tol's muted palette.


def cdf(result: "Result", *, ax: Axes | None = None) -> Axes:
    """The share of fixes within each distance, for every method."""
    ax = style.axes(ax)
    lines, labels = [], []
    for method, look in style.method_styles(result.positions).items():
        errors_m = result.errors_m(method)
        shares = np.linspace(0, 1, min(len(errors_m), _MOST_CDF_POINTS) + 1)
        steps_m = np.quantile(errors_m, shares, method="inverted_cdf")
        lines += ax.step(steps_m, shares, where="post", linewidth=1.6, **look)
        labels.append(f"{result.label(method)}: mean {errors_m.mean():.2f} m")
    kind = "3-D error" if result.test.positions.shape[1] == 3 else "error"
    style.chart(ax, f"{kind} (m)", "fixes within that error")
    ax.set(xlim=(0, 1.25 * _error_scale_m(result)), ylim=(0, 1.005))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(ax, lines, labels, loc="lower right")
    style.title(ax, result.name)
    return ax


def error_map(
    result: "Result", method: str | None = None, floor: int | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each test point coloured by its mean error, on one scale for all the result's methods.

    By default the first method, on the floor with the most test scans.
    """
    method = method or next(iter(result.positions))
    errors_m = result.errors_m(method)
    ax, floor = _floor_axes(result, floor, ax)
    here = result.judge.true_floor == floor
    places_m, place = np.unique(result.test.positions[here, :2], axis=0, return_inverse=True)
    means_m = np.bincount(place, errors_m[here]) / np.bincount(place)
    order = np.argsort(means_m)[:: len(means_m) // _MOST_DOTS + 1]
    look: style.Look = {
        "cmap": "magma_r",
        "vmin": 0,
        "vmax": _error_scale_m(result),
        "edgecolors": "#999999",
    }
    dots = ax.scatter(
        places_m[order, 0],
        places_m[order, 1],
        s=_dot_size(len(order)),
        c=means_m[order],
        lw=0.2,
        **look,
    )
    style.colour_bar(ax, dots, "error (m)", extend="max")
    style.title(ax, _on_floor(f"Error of {result.label(method)}", result, floor))
    return ax


def partition(
    result: "Result", method: str, floor: int | None = None, *, ax: Axes | None = None
) -> Axes:
    """The reference points by the subarea or cluster that a pipeline put them in."""
    model = fitted(result, method, "rp_labels_", "has no subareas or clusters")
    ax, floor = _floor_axes(result, floor, ax)
    here = result.judge.floor_of(model.rp_positions_) == floor
    places_m = model.rp_positions_[here, :2]
    groups, group = np.unique(model.rp_labels_[here], return_inverse=True)
    colours = _GROUP_COLOURS[_colour_apart(places_m, group)]
    ax.scatter(
        places_m[:, 0],
        places_m[:, 1],
        s=1.6 * _dot_size(len(places_m)),
        c=colours,
        marker="s",
        linewidths=0,
    )
    for number in range(len(groups)) if len(groups) <= _MOST_GROUPS_NUMBERED else ():
        members_m = places_m[group == number]
        middle_m = members_m[np.linalg.norm(members_m - members_m.mean(axis=0), axis=1).argmin()]
        look: style.Look = {
            "ha": "center",
            "va": "center",
            "fontsize": 7,
            "bbox": {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": "none"},
        }
        ax.text(middle_m[0], middle_m[1], str(groups[number] + 1), weight="bold", **look)
    count = len(np.unique(model.rp_labels_))
    style.title(ax, _on_floor(f"{count} {model.partition_name} of {method}", result, floor))
    return ax


def posterior(
    result: "Result", method: str = "auto", scan: int = 0, *, ax: Axes | None = None
) -> Axes:
    """Where a method believes that one test scan was taken, with its fix and its 90 % circle."""
    model = fitted(result, method, "posterior", "gives no posterior")
    points_m, chances = model.posterior(result.test.rss[scan])
    ax, floor = _floor_axes(result, int(result.judge.true_floor[scan]), ax)
    shown = (result.judge.floor_of(points_m) == floor) & (chances > chances.max() / 1000)
    order = np.flatnonzero(shown)[np.argsort(chances[shown])]
    relative = chances[order] / chances.max()
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * _spacing_m(points_m[shown, :2]) / 2
    cells = list(points_m[order, None, :2] + square)
    cloud = PolyCollection(
        cells, array=relative, cmap="Blues", norm=LogNorm(5e-4, 1), zorder=0.5, antialiaseds=False
    )
    ax.add_collection(cloud, autolim=False)
    style.colour_bar(ax, cloud, "relative probability")
    fix_m = model.predict(result.test.rss[[scan]])[0, :2]
    radius_m = model.predict_radius(result.test.rss[[scan]])[0]
    colour = style.method_styles(result.positions)[method]["color"]
    marks = [
        *ax.plot(
            *result.test.positions[scan, :2], "*", markersize=10, mfc="#F0E442", mec=style.INK
        ),
        *ax.plot(*fix_m, "+", markersize=9, markeredgewidth=1.6, color=colour),
        Line2D([], [], color=colour, linewidth=1),
    ]
    ax.add_artist(Circle(fix_m, radius_m, fill=False, color=colour))
    style.legend(
        ax,
        marks,
        ["truth", "fix", f"90 %: {radius_m:.1f} m"],
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=3,
        borderaxespad=0,
        columnspacing=0.8,
        handletextpad=0.3,
    )
    style.title(ax, _on_floor(f"{method}, scan {scan}", result, floor))
    return ax


def radius(result: "Result", method: str = "auto", *, ax: Axes | None = None) -> Axes:
    """Each fix's error against its 90 % radius. Nine in ten should lie under the line."""
    fitted(result, method, "predict_radius", "gives no radius")
    ax = style.axes(ax)
    radius_m, errors_m = np.asarray(result.attempts[method].radius_m), result.errors_m(method)
    some = slice(None, None, len(errors_m) // _MOST_DOTS + 1)
    colour = style.method_styles(result.positions)[method]["color"]
    ax.scatter(radius_m[some], errors_m[some], 7, colour, alpha=0.5, linewidths=0)
    ax.axline((0, 0), slope=1, color=style.INK, linewidth=1)
    reach_m = 1.1 * max(np.percentile([radius_m, errors_m], 99, axis=1).max(), 0.1)
    ax.set(xlim=(0, reach_m), ylim=(0, reach_m))
    style.chart(ax, "90 % radius (m)", "error (m)")
    style.title(
        ax, f"{method}: the radius holds the truth in {np.mean(errors_m <= radius_m):.0%} of fixes"
    )
    return ax


def fitted(result: "Result", method: str, attribute: str, lack: str) -> Any:
    if method not in result.attempts:
        raise InputError(f"the result has no method '{method}'; {suggest(method, result.attempts)}")
    if getattr(result.attempts[method].model, attribute, None) is None:
        raise InputError(f"{method} {lack}")
    return result.attempts[method].model


def _error_scale_m(result: "Result") -> float:
    """One wild method should not flatten the others: at most 3 times the middle one's scale."""
    scales_m = [np.percentile(result.errors_m(method), 95) for method in result.positions]
    return max(float(min(max(scales_m), 3 * np.median(scales_m))), 0.1)


def _spacing_m(points_m: Floats) -> float:
    """The usual distance from a point to the next."""
    return (
        float(np.median(KDTree(points_m).query(points_m, k=2)[0][:, 1]))
        if len(points_m) > 1
        else 1.0
    )


def _dot_size(count: int) -> float:
    return float(np.clip(9000 / max(count, 1), 3, 30))


def _on_floor(text: str, result: "Result", floor: int) -> str:
    return f"{text}, floor {floor}" if result.test.positions.shape[1] == 3 else text


def _floor_axes(result: "Result", floor: int | None, ax: Axes | None) -> tuple[Axes, int]:
    """Axes with a floor's walls on them, or for measured data its survey points."""
    ax = style.axes(ax)
    if floor is None:
        floors, counts = np.unique(result.judge.true_floor, return_counts=True)
        floor = int(floors[counts.argmax()])
    if result.simulation is not None:
        plan = result.simulation.world("test").building.floor(floor, ())
        drawing.draw_walls(ax, plan, "#555555")
        drawing.map_axes(ax, drawing.floor_corners_m(plan))
        return ax, floor
    survey_m = result.survey.positions
    points_m = np.unique(survey_m[result.judge.floor_of(survey_m) == floor, :2], axis=0)
    ax.plot(*points_m.T, ".", color="#cccccc", markersize=2, zorder=0)
    drawing.map_axes(ax, np.vstack([survey_m, result.test.positions])[:, :2])
    return ax, floor


def _colour_apart(places_m: Floats, group: np.ndarray) -> np.ndarray:
    """A palette index per point, greedily chosen so that groups that touch differ."""
    if not len(group):
        return group
    near = KDTree(places_m).query(places_m, k=list(range(1, min(9, len(group)) + 1)))[1]
    colour = np.full(group.max() + 1, -1)
    for number in range(len(colour)):
        touching = np.r_[
            group[near[group == number]].ravel(), group[(group[near] == number).any(axis=1)]
        ]
        order = np.roll(np.arange(len(_GROUP_COLOURS)), -number)
        colour[number] = order[np.isin(order, colour[touching]).argmin()]
    return colour[group]
