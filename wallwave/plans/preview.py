"""The picture by which an import is judged: the traced walls over what was drawn."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.simulation import Simulation
from wallwave.display import drawing, style
from wallwave.display.figure_layout import floors_shown
from wallwave.display.floor_plan import on_floor
from wallwave.display.style import BLUE
from wallwave.plans.picture_files import open_picture

_LONGER_SIDE_IN = 11.0
_MOST_PIXELS = 3000
_DRAWN_COLOUR = "#e0608a"


class Underlay(NamedTuple):
    """A picture of the ground floor, to scale."""

    pixels: NDArray[np.uint8]
    corners_m: Floats

    @classmethod
    def read(cls, path: Path, width_m: float | None, origin_m: Sequence[float]) -> Self:
        if width_m is None or not 0 < width_m < 1e5:
            raise InputError(f"{path}: say how many metres wide it is with `width_m=`")
        upright = open_picture(path, width_m).convert("RGB")
        size_m = np.array([width_m, width_m * upright.height / upright.width])
        upright.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
        return cls(np.asarray(upright), np.array([origin_m, origin_m + size_m]))


def preview_figure(sim: Simulation, drawn_m: Sequence[Floats], underlay: Underlay | None) -> Figure:
    """Up to six floors, at one scale and large enough to find a doorway in."""
    floors = floors_shown(range(min(len(drawn_m), len(sim.building.floors))))
    corners_m = np.vstack(
        [*map(drawing.floor_corners_m, sim.building.floors), sim.ap_positions[:, :2]]
    )
    if underlay:
        corners_m = np.vstack([corners_m, underlay.corners_m])
    size_m = np.ptp(corners_m, axis=0)
    columns = min(len(floors), 1 if size_m[0] > 2 * size_m[1] else 2)
    rows = -(-len(floors) // columns)
    panel_in = np.maximum(size_m / size_m.max() * _LONGER_SIDE_IN / columns**0.7, 2)
    panel_in += (2.1, 0.9)  # For the legend and the labels.
    figure = Figure(tuple(panel_in * (columns, rows)), layout="constrained")
    for number, floor in enumerate(floors, start=1):
        ax = figure.add_subplot(rows, columns, number)
        _draw_floor(ax, sim, floor, drawn_m[floor], None if floor else underlay)
        drawing.map_axes(ax, corners_m)
    return figure


def _draw_floor(
    ax: Axes, sim: Simulation, floor: int, drawn_m: Floats, underlay: Underlay | None
) -> None:
    plan, world = sim.building.floors[floor], sim.world()
    drawing.draw_area(ax, plan.area)
    if underlay:
        x0, x1, y0, y1 = underlay.corners_m.T.ravel()
        ax.imshow(underlay.pixels, extent=(x0, x1, y0, y1), alpha=0.55, zorder=0.5)
        ax.minorticks_on()
        ax.grid(which="both", color=BLUE, linewidth=0.3, alpha=0.4)
    lines = LineCollection(list(drawn_m), colors=_DRAWN_COLOUR, linewidths=0.3, zorder=1)
    ax.add_collection(lines, autolim=False)
    entries = drawing.draw_materials(ax, plan)
    entries["as drawn"] = Line2D([], [], color=_DRAWN_COLOUR, linewidth=0.6)
    entries["access point"] = drawing.draw_aps(ax, world, world.ap_floor == floor)
    style.legend_beside(ax, entries)
    style.title(ax, on_floor(sim.scenario.name, sim, floor))
