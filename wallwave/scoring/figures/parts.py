"""What the figures of a result share: a floor to draw on, and a fitted method to ask."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from localization.places import reference_points
from localization.storeys import nearest_storey
from simulator.errors import InputError, suggest
from wallwave.display import drawing, style
from wallwave.scoring.scores import Scores

MOST_DOTS = 20_000


def fitted(result: Scores, method: str, attribute: str, lack: str) -> Any:
    """The model of a method, which must have the `attribute`."""
    if method not in result.runs:
        raise InputError(f"the result has no method '{method}'; {suggest(method, result.runs)}")
    if getattr(result.runs[method].model, attribute, None) is None:
        raise InputError(f"{method} {lack}")
    return result.runs[method].model


def dot_size(count: int) -> float:
    return float(np.clip(9000 / max(count, 1), 3, 30))


def on_result_floor(text: str, result: Scores, floor: int) -> str:
    number = floor + (result.simulation.first_floor if result.simulation else 0)
    return f"{text}, floor {number}" if result.test.positions.shape[1] == 3 else text


def floor_axes(result: Scores, floor: int | None, ax: Axes | None) -> tuple[Axes, int]:
    """Axes with a floor's walls on them, or for measured data its survey points."""
    ax = style.axes(ax)
    if floor is None:
        floors, counts = np.unique(result.site.truth.true_floor, return_counts=True)
        floor = int(floors[counts.argmax()])
    if result.simulation is not None:
        plan = result.simulation.world("test").building.floor(floor, ())
        drawing.draw_walls(ax, plan, "#555555")
        drawing.map_axes(ax, drawing.floor_corners_m(plan))
        return ax, floor
    survey_m = result.survey.positions
    places_m = reference_points(survey_m)[0]
    points_m = places_m[result.site.truth.floor_of(places_m) == floor, :2]
    if (storeys := result.site.plan) and len(points_m):
        heights_m = np.array([storey.height_m for storey in storeys])
        z_m = places_m[result.site.truth.floor_of(places_m) == floor, 2:]
        storey = storeys[nearest_storey(heights_m, np.median(z_m, axis=0))[0] if z_m.size else 0]
        drawing.draw_area(ax, storey.area)
        walls = LineCollection(list(storey.walls_m.reshape(-1, 2, 2)), colors="#555555", lw=0.6)
        ax.add_collection(walls, autolim=False)
    ax.plot(*points_m.T, ".", color="#cccccc", markersize=2, zorder=0)
    drawing.map_axes(ax, np.vstack([survey_m, result.test.positions])[:, :2])
    return ax, floor
