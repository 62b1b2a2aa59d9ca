"""Maps about one spot: what looks like it, and where methods put it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.scans import Scans
from simulator.simulation import Simulation
from wallwave.display import drawing, style
from wallwave.display.style import BLUE, INK
from wallwave.lab.probes import fingerprint_gaps_db, implied_ranges_m
from wallwave.scoring.figures.parts import fitted
from wallwave.scoring.scores import Scores

DEAD_COLOUR = "#b00020"
_MOST_CIRCLES = 5
_LEFT_BY_A_LEGEND_ROW = 0.92
"""The share of a map's height."""


def look_alikes(sim: Simulation, at: ArrayLike, floor: int = 0, *, ax: Axes | None = None) -> Axes:
    """Every place by how little its fingerprint differs from the spot's."""
    ax = style.axes(ax)
    raster = drawing.Raster.over(sim.building.floor(floor, ()), len(sim.ap_names))
    gaps_db = fingerprint_gaps_db(sim, at, raster.points_m, floor)
    raster.draw(ax, gaps_db, "difference (dB RMS)", "max", cmap="Blues_r", vmin=0, vmax=10)
    spot_map(ax, sim, at, floor)
    style.title(ax, "Dark places look like the star")
    return ax


def fixes(result: Scores, scans: Scans, *, ax: Axes | None = None) -> Axes:
    """Where each method puts scans that were all taken at one spot."""
    ax = style.axes(ax)
    sim, at_m, floor = spot_of(result, scans)
    spot_map(ax, sim, at_m, floor)
    keys = {}
    for method, look in style.method_styles(result.positions).items():
        model: Any = result.runs[method].model if method in result.runs else None
        if hasattr(model, "predict"):  # A tracker has no fix for a scan on its own.
            fixes_m = model.predict(scans.rss)
            error_m = np.linalg.norm(fixes_m - scans.positions, axis=1).mean()
            dots = {"color": look["color"], "markersize": 4, "markeredgewidth": 0, "zorder": 6}
            label = f"{method}: {error_m:.1f} m here"
            (keys[label],) = ax.plot(*fixes_m[:, :2].T, "o", alpha=0.75, **dots)
    tight = {"handletextpad": 0, "borderaxespad": 0, "columnspacing": 0.6, "labelspacing": 0.2}
    style.legend(ax, keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, **tight)
    # The frame leaves room for two rows of the legend, and the map gives way to more.
    left, bottom, width, height = ax.get_position(original=True).bounds
    more_rows = max(0, (len(keys) + 1) // 2 - 2)
    ax.set_position((left, bottom, width, height * _LEFT_BY_A_LEGEND_ROW**more_rows))
    return ax


def ranges(result: Scores, scans: Scans, method: str, *, ax: Axes | None = None) -> Axes:
    """A circle round each of the strongest APs, at the distance that the first scan implies."""
    ax = style.axes(ax)
    sim, at_m, floor = spot_of(result, scans)
    spot_map(ax, sim, at_m, floor)
    model = fitted(result, method, "exponent_", "does not range; use multilateration")
    ranges_m = implied_ranges_m(model, scans.rss[0])
    strongest = np.argsort(-scans.rss[0])[:_MOST_CIRCLES]
    for ap in strongest[np.isfinite(ranges_m[strongest])]:
        ax.add_artist(Circle(tuple(sim.ap_positions[ap, :2]), ranges_m[ap], fill=False, color=BLUE))
    drawing.mark_fix(ax, model.predict(scans.rss[:1])[0])
    style.title(ax, "Ranges from one scan, and their fix (+)")
    return ax


def spot_map(ax: Axes, sim: Simulation, at: ArrayLike, floor: int) -> None:
    """A floor's walls and APs, with a star at the spot."""
    world, plan = sim.world(), sim.building.floors[floor]
    if not ax.images:
        drawing.draw_area(ax, plan.area)
    drawing.draw_walls(ax, plan, "#666666")
    drawing.draw_aps(ax, world, world.ap_floor == floor, named=False)
    drawing.map_axes(ax, drawing.floor_corners_m(plan))
    drawing.mark_spot(ax, at)


def mark_aps(ax: Axes, sim: Simulation, floor: int, meant: int | None) -> None:
    """On a map, cross out the APs that die after the survey, and name the radio that is `meant`."""
    radios, dead = sim.networks().radios, sim.world("test").silent
    named = {text.get_text() for text in ax.texts}
    for number, ap in enumerate(radios.access_points):
        if ap.floor != floor or not (ap.name in dead or number == meant):
            continue
        label, mark, colour = (ap.name, "^", INK)
        if ap.name in dead:
            label, mark, colour = (
                "dead" if ap.name in named else f"{ap.name} dead",
                "X",
                DEAD_COLOUR,
            )
        ax.plot(*ap.at, mark, color=colour, mec="white", ms=9, zorder=6, scalex=False, scaley=False)
        if label not in named:
            text = ax.annotate(
                label, ap.at, (0, -12), textcoords="offset points", **style.verbatim()
            )
            text.set(color=colour, fontsize=8, ha="center", path_effects=drawing.HALO, zorder=9)


def spot_of(result: Scores, scans: Scans) -> tuple[Simulation, Floats, int]:
    assert result.simulation is not None and scans.floor is not None
    return result.simulation, scans.positions[0], int(result.simulation.floor_index(scans.floor[0]))
