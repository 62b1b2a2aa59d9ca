"""Maps of a simulation: the plan, coverage, and each term of the link budget."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from simulator.arrays import Floats
from simulator.errors import InputError, suggest
from simulator.networks import Networks
from simulator.propagation.link_budget import LinkBudget
from simulator.scenario.schema import Scenario
from simulator.simulation import Phase, Simulation
from wallwave.display import drawing, style
from wallwave.display.floor_plan import draw_plan, on_floor
from wallwave.simulation.scenario import as_simulation

_TERMS = {
    "distance": ("distance_loss_db", "distance loss (dB)", "cividis_r"),
    "walls": ("wall_loss_db", "wall loss (dB)", "YlOrBr"),
    "floors": ("floor_loss_db", "floor loss (dB)", "YlOrBr"),
    "antenna": ("antenna_gain_db", "antenna gain (dB)", "RdBu_r"),
    "shadowing": ("shadowing_db", "shadowing (dB)", "RdBu_r"),
}


def plan(
    sim: Simulation | Scenario, floor: int = 0, *, phase: Phase = "survey", ax: Axes | None = None
) -> Axes:
    """Walls by material, rooms, APs and survey points. People can be in the shaded area.

    Args:
        sim: A `Simulation` or a `Scenario`.
        floor: Counted from 0.
        phase: "survey", or "test" for the day after the scenario's `changes`.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.plan(ww.load_scenario("two-rooms"))
    """
    return draw_plan(as_simulation(sim), floor, phase, ax=style.axes(ax))


def coverage(
    sim: Simulation | Scenario,
    ap: str | int | None = None,
    floor: int = 0,
    *,
    phase: Phase = "survey",
    ax: Axes | None = None,
) -> Axes:
    """The mean signal over a floor, on a fixed dBm scale.

    Args:
        sim: A `Simulation` or a `Scenario`.
        ap: A name, or an index from 0. By default the strongest AP at each point, neighbours aside.
        floor: Counted from 0.
        phase: "survey", or "test" for the day after the scenario's `changes`.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.coverage(ww.load_scenario("two-rooms"), "AP1")
    """
    ax, sim = style.axes(ax), as_simulation(sim)
    raster, rss_dbm, name = _mapped(sim, ap, floor, phase, "rss_dbm", ax)
    lowest_dbm, highest_dbm = style.RSS_RANGE_DBM
    look: style.Look = {"cmap": style.RSS_COLOURS, "vmin": lowest_dbm, "vmax": highest_dbm}
    raster.draw(ax, rss_dbm, "mean RSS (dBm)", extend="both", **look)
    return _finished(ax, raster, on_floor(f"Signal of {name}", sim, floor))


def term(
    sim: Simulation | Scenario,
    name: str,
    ap: str | int = 0,
    floor: int = 0,
    *,
    phase: Phase = "survey",
    ax: Axes | None = None,
) -> Axes:
    """One term of an AP's link budget over a floor, in dB.

    Args:
        sim: A `Simulation` or a `Scenario`.
        name: "distance", "walls", "floors", "antenna" or "shadowing".
        ap: A name, or an index from 0.
        floor: Counted from 0.
        phase: "survey", or "test" for the day after the scenario's `changes`.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.term(ww.load_scenario("two-rooms"), "walls", "AP1")
    """
    if name not in _TERMS:
        raise InputError(f"there is no term '{name}'; {suggest(name, _TERMS)}")
    ax, sim = style.axes(ax), as_simulation(sim)
    field, label, colours = _TERMS[name]
    raster, values_db, ap_name = _mapped(sim, ap, floor, phase, field, ax)
    reach_db = max(np.abs(values_db).max(), 1.0)
    lowest_db = {"distance": values_db.min(), "shadowing": -reach_db, "antenna": -reach_db}.get(
        name, 0
    )
    raster.draw(ax, values_db, label, cmap=colours, vmin=lowest_db, vmax=reach_db)
    return _finished(ax, raster, on_floor(f"{name.capitalize()}, {ap_name}", sim, floor))


def neighbour_names(sim: Simulation) -> set[str]:
    """The names of other people's APs."""
    return {ap.name for ap in sim.access_points[sim.own_ap_count :]}


def _mapped(
    sim: Simulation, ap: str | int | None, floor: int, phase: Phase, field: str, ax: Axes
) -> tuple[drawing.Raster, Floats, str]:
    """A term over a floor, for one AP or the strongest; and those APs drawn."""
    if ap is None:
        world, others = sim.world(phase), neighbour_names(sim)
        own = tuple(each for each in world.access_points if each.name not in others)
        world = Networks(replace(world, access_points=own or world.access_points)).radios
        name = "the strongest own AP" if own and others else "the strongest AP"
        shown = world.ap_floor == floor
        shown[len(shown) - len(world.box_of) :] = False  # A second band is in its AP's box.
    else:
        world = sim.networks(phase).radios
        chosen = world.access_points[drawing.ap_number(world, ap)]
        world, name, shown = replace(world, access_points=(chosen,)), chosen.name, np.array([True])
    raster = drawing.Raster.over(world.building.floor(floor, ()), len(world.access_points))
    budget: LinkBudget = world.budget(*sim.places(raster.points_m, floor))
    drawing.draw_aps(ax, world, shown)
    return raster, np.fmax.reduce(getattr(budget, field), axis=1), name


def _finished(ax: Axes, raster: drawing.Raster, text: str) -> Axes:
    drawing.draw_walls(ax, raster.plan)
    drawing.map_axes(ax, drawing.floor_corners_m(raster.plan))
    style.title(ax, text)
    return ax
