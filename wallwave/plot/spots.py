"""Figures of one spot: what a phone reads there, what looks like it, and where methods put it."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.scans import Scans
from simulator.simulation import Simulation
from wallwave.experiments.probing import fingerprint_gaps_db, implied_ranges_m
from wallwave.plot import drawing, style
from wallwave.plot.results import fitted

if TYPE_CHECKING:
    from wallwave.experiments.result import Result

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#b8bec4"
_MOST_BARS = 16
_MOST_CIRCLES = 5
_MOST_TRACED = 100
_WINDOW_DB = np.array([-22, 14])
"""About the mean. Fading dips further than it peaks."""


def histogram(scans: Scans, ap: int = 0, *, ax: Axes | None = None) -> Axes:
    """The readings of one AP in simulated scans of one spot, beside the true mean."""
    ax = style.axes(ax)
    readings_dbm, mean_dbm = _readings_dbm(scans, ap)
    heard_dbm = readings_dbm[np.isfinite(readings_dbm)]
    levels_dbm, counts = np.unique(np.rint(heard_dbm), return_counts=True)
    ax.bar(levels_dbm, 100 * counts / len(scans), width=0.85, color=BLUE)
    style.legend(ax, [ax.axvline(mean_dbm, color=ORANGE)], ["true mean"], loc="upper left")
    style.chart(ax, "reading (dBm)", "share of readings (%)")
    ax.set(xlim=mean_dbm + _WINDOW_DB, ylim=(0, max(ax.get_ylim()[1], 10)))
    facts = [f"mean {heard_dbm.mean():.1f} dBm, SD {heard_dbm.std():.1f} dB"] if counts.size else []
    if len(heard_dbm) < len(scans):
        facts.append(f"{1 - len(heard_dbm) / len(scans):.0%} missed")
    style.title(ax, f"{scans.ap_names[ap]}: {', '.join(facts)}")
    return ax


def trace(scans: Scans, ap: int = 0, *, ax: Axes | None = None) -> Axes:
    """The first of those readings, one after another."""
    ax = style.axes(ax)
    readings_dbm, mean_dbm = _readings_dbm(scans, ap)
    ax.plot(readings_dbm[:_MOST_TRACED], ".-", color=BLUE, linewidth=0.7, markersize=3.5)
    style.legend(ax, [ax.axhline(mean_dbm, color=ORANGE)], ["true mean"], loc="upper right")
    style.chart(ax, "reading number", "reading (dBm)")
    ax.set(xlim=(0, _MOST_TRACED), ylim=mean_dbm + _WINDOW_DB)
    style.title(ax, f"{scans.ap_names[ap]}, standing still")
    return ax


def fingerprint(scans: Scans, dropped: ArrayLike = (), *, ax: Axes | None = None) -> Axes:
    """The first scan as a bar per AP, beside the true means. `dropped` APs are grey."""
    ax = style.axes(ax)
    assert scans.mean_rss is not None
    scan_dbm, means_dbm = scans.rss[0], scans.mean_rss[0]
    aps = ap_axis(ax, scans, "RSS (dBm)")
    unused = np.isin(aps, dropped)
    for shown, colour in ((~unused, BLUE), (unused, GREY)):
        ax.bar(np.flatnonzero(shown), scan_dbm[aps[shown]] + 100, 0.7, -100, color=colour)
    (means,) = ax.plot(means_dbm[aps], "_", color=ORANGE, markersize=12, markeredgewidth=2)
    keys = {"true mean": means, "this scan": Line2D([], [], color=BLUE, linewidth=6)}
    if unused.any():
        keys["dropped"] = Line2D([], [], color=GREY, linewidth=6)
    style.legend(ax, [*keys.values()], [*keys], loc="upper right", ncols=3, handlelength=1)
    ax.set_ylim(-100, -15)
    style.title(ax, "The fingerprint at the star")
    return ax


def ap_axis(ax: Axes, scans: Scans, label: str) -> np.ndarray:
    """Axes with a slot for each of the first scan's strongest APs. Returns their columns."""
    strongest = np.argsort(-np.nan_to_num(scans.rss[0], nan=-np.inf), kind="stable")
    aps = np.sort(strongest[:_MOST_BARS])
    style.chart(ax, "", label)
    ax.grid(axis="x", visible=False)
    names = [scans.ap_names[ap][:8] for ap in aps]
    turn = 90 if len(aps) > 10 else 0
    ax.set_xticks(range(len(aps)), names, fontsize=8, rotation=turn, **style.verbatim())
    return aps


def look_alikes(sim: Simulation, at: ArrayLike, floor: int = 0, *, ax: Axes | None = None) -> Axes:
    """Every place by how little its fingerprint differs from the spot's."""
    ax = style.axes(ax)
    raster = drawing.Raster.over(sim.building.floor(floor, ()), len(sim.ap_names))
    gaps_db = fingerprint_gaps_db(sim, at, raster.points_m, floor)
    raster.draw(ax, gaps_db, "difference (dB RMS)", "max", cmap="Blues_r", vmin=0, vmax=10)
    spot_map(ax, sim, at, floor)
    style.title(ax, "Dark places look like the star")
    return ax


def fixes(result: "Result", scans: Scans, *, ax: Axes | None = None) -> Axes:
    """Where each method puts scans that were all taken at one spot."""
    ax = style.axes(ax)
    sim, at_m, floor = spot_of(result, scans)
    spot_map(ax, sim, at_m, floor)
    keys = {}
    for method, look in style.method_styles(result.positions).items():
        if method in result.attempts and (model := result.attempts[method].model) is not None:
            fixes_m = model.predict(scans.rss)
            error_m = np.linalg.norm(fixes_m - scans.positions, axis=1).mean()
            dots = {"color": look["color"], "markersize": 4, "markeredgewidth": 0, "zorder": 6}
            label = f"{method}: {error_m:.1f} m off"
            (keys[label],) = ax.plot(*fixes_m[:, :2].T, "o", alpha=0.75, **dots)
    tight = {"handletextpad": 0, "borderaxespad": 0, "columnspacing": 0.6, "labelspacing": 0.2}
    style.legend(
        ax, [*keys.values()], [*keys], loc="lower left", bbox_to_anchor=(0, 1), ncols=2, **tight
    )
    return ax


def ranges(result: "Result", scans: Scans, method: str, *, ax: Axes | None = None) -> Axes:
    """A circle round each of the strongest APs, at the distance that the first scan implies."""
    ax = style.axes(ax)
    sim, at_m, floor = spot_of(result, scans)
    spot_map(ax, sim, at_m, floor)
    model = fitted(result, method, "exponent_", "does not range; use multilateration")
    ranges_m = implied_ranges_m(model, scans.rss[0])
    strongest = np.argsort(-scans.rss[0])[:_MOST_CIRCLES]
    for ap in strongest[np.isfinite(ranges_m[strongest])]:
        ax.add_artist(Circle(tuple(sim.ap_positions[ap, :2]), ranges_m[ap], fill=False, color=BLUE))
    mark_fix(ax, model.predict(scans.rss[:1])[0])
    style.title(ax, "Ranges from one scan, and their fix (+)")
    return ax


def spot_map(ax: Axes, sim: Simulation, at: ArrayLike, floor: int) -> None:
    """A floor's walls and APs, with a star at the spot."""
    world, plan = sim.world(), sim.building.floors[floor]
    if not ax.images:
        drawing.draw_area(ax, plan)
    drawing.draw_walls(ax, plan, "#666666")
    drawing.draw_aps(ax, world, world.ap_floor == floor, named=False)
    drawing.map_axes(ax, drawing.floor_corners_m(plan))
    mark_spot(ax, at)


def mark_spot(ax: Axes, at: ArrayLike) -> None:
    ax.plot(*np.asarray(at)[:2], "*", markersize=11, mfc="#F0E442", mec=style.INK, zorder=7)


def mark_fix(ax: Axes, fix_m: Floats) -> None:
    ax.plot(*fix_m[:2], "+", color=ORANGE, markersize=11, markeredgewidth=2.2, zorder=8)


def _readings_dbm(scans: Scans, ap: int) -> tuple[Floats, float]:
    assert scans.mean_rss is not None
    return scans.rss[:, ap], float(np.nan_to_num(scans.mean_rss[0, ap], nan=-100))


def spot_of(result: "Result", scans: Scans) -> tuple[Simulation, Floats, int]:
    assert result.simulation is not None and scans.floor is not None
    return result.simulation, scans.positions[0], int(scans.floor[0])
