"""Drawing the plan of a simulated building."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulator.simulation import Phase, Simulation
from wallwave.display import drawing, style
from wallwave.display.figure_layout import floors_shown, map_figure


def draw_plan(sim: Simulation, floor: int, phase: Phase = "survey", *, ax: Axes) -> Axes:
    """One floor: its walls by material, rooms, APs and survey points."""
    world = sim.world(phase)
    floor_plan = world.building.floor(floor, ())
    drawing.draw_area(ax, floor_plan.area)
    entries = drawing.draw_materials(ax, floor_plan)
    points_m = sim.survey_points(floor)
    (dots,) = ax.plot(*points_m.T, ".", color="#b0aa98", zorder=1, rasterized=len(points_m) > 1e4)
    dots.set_markersize(2 if len(points_m) < 1500 else 0.8)
    entries["survey point"] = dots
    entries["access point"] = drawing.draw_aps(ax, world, world.ap_floor == floor)
    own_m = world.ap_positions_m[: sim.own_ap_count][world.ap_floor[: sim.own_ap_count] == floor]
    drawing.map_axes(ax, np.vstack([drawing.floor_corners_m(floor_plan), own_m[:, :2]]))
    drawing.name_rooms(ax, floor_plan, own_m[:, :2])
    style.legend_beside(ax, entries)
    style.title(ax, on_floor(sim.scenario.name, sim, floor))
    return ax


def plan_figure(sim: Simulation, floors: Sequence[int] = ()) -> Figure:
    floors = floors or floors_shown(range(len(sim.building.floors)))
    draws = [partial(draw_plan, sim, floor) for floor in floors]
    return map_figure(draws, sim.building.bounds_m, side_in=1.35)


def on_floor(text: str, sim: Simulation, floor: int) -> str:
    return f"{text}, floor {sim.first_floor + floor}" if len(sim.building.floors) > 1 else text
