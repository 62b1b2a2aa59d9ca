"""Figures of single links: signal against distance, and what each AP's ray passes through."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.explanation import Link, explain_link
from simulator.scenario.schema import Scenario
from simulator.simulation import Phase, Simulation
from wallwave.display import drawing, style
from wallwave.display.floor_plan import on_floor
from wallwave.display.style import BLUE, ORANGE
from wallwave.simulation.maps import neighbour_names
from wallwave.simulation.scenario import as_simulation

_MOST_RAYS = 6
_STACKED_M = 1.0
_MOST_WALLS_NAMED = 12


def profile(
    sim: Simulation | Scenario,
    ap: str | int = 0,
    to: ArrayLike | None = None,
    floor: int | None = None,
    *,
    phase: Phase = "survey",
    ax: Axes | None = None,
) -> Axes:
    """Mean RSS along a straight line from under an AP, term by term, with the walls marked.

    Args:
        sim: A `Simulation` or a `Scenario`.
        ap: A name, or an index from 0.
        to: The line's end, (x, y) in metres; by default the farthest survey point.
        floor: Counted from 0; by default the AP's.
        phase: "survey", or "test" for the day after the scenario's `changes`.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.profile(ww.load_scenario("two-rooms"), "AP1", to=(19, 4))
    """
    ax, sim = style.axes(ax), as_simulation(sim)
    radios = sim.networks(phase).radios
    chosen = radios.access_points[drawing.ap_number(radios, ap)]
    world = replace(radios, access_points=(chosen,))
    floor = chosen.floor if floor is None else floor
    start_m = np.array(chosen.at)
    end_m = _farthest_m(sim, start_m, floor) if to is None else np.asarray(to, dtype=float)[:2]
    share = np.linspace(0, 1, 800)
    places_m, floors = sim.places(start_m + share[:, None] * (end_m - start_m), floor)
    budget = world.budget(places_m, floors)
    walked_m = share * np.linalg.norm(end_m - start_m)

    open_air_dbm = budget.sent_dbm - budget.distance_loss_db
    open_air = "distance and antenna" if budget.antenna_gain_db.any() else "distance alone"
    curves: dict[str, tuple[Floats, style.Look]] = {
        open_air: (open_air_dbm, {"color": "#888888", "linestyle": "--"}),
        "with walls": (budget.rss_dbm - budget.shadowing_db, {"color": ORANGE}),
    }
    if budget.shadowing_db.any():
        curves["with shadowing"] = budget.rss_dbm, {"color": BLUE, "lw": 0.8, "zorder": 1.5}
    lines = {name: ax.plot(walked_m, dbm[:, 0], **look)[0] for name, (dbm, look) in curves.items()}
    walls = [o for o in explain_link(world, 0, places_m[-1], floor) if o.kind != "floor"]
    for wall in walls:
        at_m = float(np.linalg.norm(wall.at_m[:2] - start_m))
        ax.axvline(at_m, color="#999999", linewidth=0.8, zorder=1)
        if len(walls) <= _MOST_WALLS_NAMED:
            label = f"{wall.material}, {round(wall.loss_db, 1):g} dB "
            text = ax.text(at_m, 1, label, transform=ax.get_xaxis_transform(), **style.verbatim())
            text.set(rotation=90, ha="right", va="top", fontsize=7, color="#555555")
    style.chart(ax, "distance along the floor (m)", "mean RSS (dBm)")
    ax.grid(axis="x", visible=False)
    ax.margins(x=0)
    if 0 < len(walls) <= _MOST_WALLS_NAMED:  # Room for their names above the curves.
        bottom_dbm, top_dbm = ax.get_ylim()
        ax.set_ylim(top=top_dbm + 0.2 * (top_dbm - bottom_dbm))
    style.legend(ax, lines, loc="lower left")
    style.title(ax, on_floor(f"From {chosen.name} to ({end_m[0]:.1f}, {end_m[1]:.1f})", sim, floor))
    return ax


def _farthest_m(sim: Simulation, start_m: Floats, floor: int) -> Floats:
    points_m = sim.survey_points(floor)
    if not len(points_m):
        points_m = np.reshape(sim.building.floors[floor].area.bounds, (2, 2))
    return points_m[np.linalg.norm(points_m - start_m, axis=1).argmax()]


def link_budget(
    sim: Simulation | Scenario,
    at: ArrayLike,
    floor: int = 0,
    *,
    phase: Phase = "survey",
    ax: Axes | None = None,
) -> Axes:
    """The rays from the six strongest APs to one point, with the loss of each wall and floor.

    Neighbours beyond the edge of the plan are left out: their rays would shrink it.

    Args:
        sim: A `Simulation` or a `Scenario`.
        at: In metres: (x, y), at the receiver's height on `floor`, or (x, y, z).
        floor: Counted from 0.
        phase: "survey", or "test" for the day after the scenario's `changes`.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.link_budget(ww.load_scenario("two-rooms"), at=(12, 6))
    """
    ax, sim = style.axes(ax), as_simulation(sim)
    world = sim.networks(phase).radios
    ((spot_m,), (floor,)) = sim.places(at, floor)
    floor_plan = world.building.floors[floor]
    drawing.draw_area(ax, floor_plan.area)
    drawing.draw_walls(ax, floor_plan, "#777777")
    shown = np.zeros(len(world.access_points), dtype=bool)
    others, box_of = neighbour_names(sim), dict(world.box_of)
    is_own = [box_of.get(ap.name, ap.name) not in others for ap in world.access_points]
    on_plan = drawing.in_view(world) | is_own
    for link in sim.explain(spot_m, phase=phase):
        ap_m = world.ap_positions_m[number := drawing.ap_number(world, link.ap)]
        # Of APs above one another, only the strongest: their rays and labels would coincide.
        apart_m = np.linalg.norm(world.ap_positions_m[shown, :2] - ap_m[:2], axis=1)
        if not on_plan[number] or shown.sum() == _MOST_RAYS or (apart_m < _STACKED_M).any():
            continue
        shown[number] = True
        _draw_ray(ax, link, ap_m, spot_m, same_floor=world.ap_floor[number] == floor)
    drawing.draw_aps(ax, world, shown)
    drawing.mark_spot(ax, spot_m)
    points_m = [drawing.floor_corners_m(floor_plan), world.ap_positions_m[shown, :2], spot_m[:2]]
    drawing.map_axes(ax, np.vstack(points_m))
    keys = {"wall (dB)": Line2D([], [], ls="", marker="o", color=ORANGE, ms=4)}
    if len(sim.building.floors) > 1:
        keys["floor (dB)"] = Line2D([], [], ls="", marker="s", color=ORANGE, ms=4)
    style.legend_beside(ax, keys)
    which = "Links" if shown.all() else f"The {shown.sum()} strongest links"
    which += "" if on_plan.all() else " on the plan"
    style.title(ax, on_floor(f"{which} to ({spot_m[0]:.10g}, {spot_m[1]:.10g})", sim, floor))
    return ax


def _draw_ray(ax: Axes, link: Link, ap_m: Floats, spot_m: Floats, *, same_floor: bool) -> None:
    label = partial(
        ax.annotate, textcoords="offset points", fontsize=7, path_effects=drawing.HALO, zorder=6
    )
    ax.plot(*np.c_[ap_m[:2], spot_m[:2]], color=BLUE, linewidth=0.9, ls="-" if same_floor else ":")
    rise_pt = 14 if ap_m[1] > spot_m[1] else -12  # On the side away from the ray.
    label(f"{link.rss_dbm:.0f} dBm", tuple(ap_m[:2]), (0, rise_pt), ha="center", color=BLUE)
    for obstacle in link.obstacles:
        mark = "s" if obstacle.kind == "floor" else "o"
        ax.plot(*obstacle.at_m[:2], mark, color=ORANGE, markersize=3.5, zorder=4)
        label(f"{round(obstacle.loss_db, 1):.2g}", obstacle.at_m[:2], (3, 3), color="#A04000")
