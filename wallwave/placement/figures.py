"""Figures of a placement: where the errors are, and how they fall with more access points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator.arrays import Floats
from simulator.errors import InputError, suggest
from simulator.simulation import Simulation
from wallwave.display import drawing, style
from wallwave.display.floor_plan import on_floor
from wallwave.display.style import INK
from wallwave.placement.comparison import LayoutComparison
from wallwave.placement.layout_score import LayoutScore

_FIXES_PER_CELL = 40
_MARKERS = {"before": "D", "random": "x", "grid": "s"}


def placement_map(
    placement: LayoutComparison, layout: str = "placed", floor: int = 0, *, ax: Axes | None = None
) -> Axes:
    """The mean error around each place over all trials, on one scale for both layouts.

    Args:
        placement: What `place` returned.
        layout: "placed", or "before" for the scenario's own APs.
        floor: Counted from 0.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.placement_map(ww.place("distance", 1, trials=2, effort=0.01))
    """
    scenarios = {"before": placement.original, "placed": placement.scenario}
    if layout not in scenarios:
        raise InputError(f"there is no map of '{layout}'; {suggest(layout, scenarios)}")
    ax, sim = style.axes(ax), Simulation(scenarios[layout])
    plan, world, score = sim.building.floor(floor, ()), sim.world(), placement.scores[layout]
    raster = drawing.Raster.over(plan, ap_count=200)
    highest_m = max(np.percentile(placement.scores[name].errors_m, 85) for name in scenarios)
    look = {"cmap": "magma_r", "vmin": 0, "vmax": 1.2 * highest_m}
    errors_m = _nearby_error_m(score, floor, raster.points_m)
    raster.draw(ax, errors_m, "mean error (m)", extend="max", **look)
    drawing.draw_walls(ax, plan)
    drawing.draw_aps(ax, world, world.ap_floor == floor)
    drawing.map_axes(ax, drawing.floor_corners_m(plan))
    text = f"{layout.capitalize()}: {score.count} APs, {score.error_m.mean:.2f} m"
    style.title(ax, on_floor(text, sim, floor))
    return ax


def placement_curve(placement: LayoutComparison, *, ax: Axes | None = None) -> Axes:
    """Mean error against the count of APs, with its 95 % band, beside the other layouts.

    Args:
        placement: What `place` returned.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.placement_curve(ww.place("distance", 1, trials=2, effort=0.01))
    """
    ax, curve = style.axes(ax), placement.curve
    colour = style.method_styles([placement.method])[placement.method]["color"]
    ax.fill_between(curve.index, curve["low_m"], curve["high_m"], color=colour, alpha=0.2, lw=0)
    entries = {"placed": ax.plot(curve.index, curve["mean_m"], "o-", color=colour, ms=4)[0]}
    for name, marker in _MARKERS.items():
        score = placement.scores[name]
        at = score.count, score.error_m.mean
        (entries[name],) = ax.plot(*at, marker, color=INK, mfc="none", ms=6)
    if placement.target_error_m:
        entries["target"] = ax.axhline(placement.target_error_m, color=INK, ls=":", lw=1)
    style.chart(ax, "access points", f"mean error of {placement.method} (m)")
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend(ax, entries, loc="upper right")
    style.title(ax, placement.scenario.name)
    return ax


def _nearby_error_m(score: LayoutScore, floor: int, points_m: Floats) -> Floats:
    from scipy.spatial import KDTree  # Slow to import.

    here = score.places[..., 2] == floor
    if not here.any():
        return np.full(len(points_m), np.nan)
    nearest = range(1, min(_FIXES_PER_CELL, int(here.sum())) + 1)
    _, fixes = KDTree(score.places[here][:, :2]).query(points_m, nearest)
    return score.errors_m[here][fixes].mean(axis=1)
