"""The parts that maps are made of: a floor's area, its walls, its APs and a raster over it."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from simulator.arrays import Floats, Mask
from simulator.building.floor_plan import FloorPlan
from simulator.building.walls import Wall
from simulator.errors import InputError, suggest
from simulator.propagation.link_budget import RadioWorld
from wallwave.display.paper import ROOM_NAME
from wallwave.display.style import INK, ORANGE, YELLOW, Look, colour_bar, verbatim

HALO = [withStroke(linewidth=2, foreground="white")]
MATERIAL_COLOURS = {
    "drywall": "#8a8a8a",
    "glass": "#56B4E9",
    "wood": "#E69F00",
    "brick": "#A04000",
    "concrete": INK,
    "metal": "#332288",
}
_OTHER_COLOURS = ("#009E73", "#CC79A7", "#999933", "#882255")
_MOST_APS_NAMED = 24
_MOST_ROOMS_NAMED = 60
_ROOM_FONT_PT = 6
_MOST_RASTER_CELLS = 60_000
_MOST_RASTER_LINKS = 3_000_000


def ap_number(world: RadioWorld, ap: str | int) -> int:
    """An AP's column, from its name or its number."""
    names = [each.name for each in world.access_points]
    if isinstance(ap, str) and ap in names:
        return names.index(ap)
    if not isinstance(ap, str) and 0 <= ap < len(names):
        return ap
    raise InputError(f"there is no access point {ap!r}; {suggest(str(ap), names)}")


def view_m(points_m: Floats) -> Floats:
    """The corners of a view that holds the points, widened if it would be a sliver."""
    low_m, high_m = points_m.min(axis=0), points_m.max(axis=0)
    size_m = high_m - low_m + (0.05 * (high_m - low_m).max() or 2.0)
    size_m = np.maximum(size_m, size_m[::-1] * (0.6, 0.25))
    return (low_m + high_m) / 2 + np.outer((-0.5, 0.5), size_m)


def map_axes(ax: Axes, points_m: Floats) -> None:
    """Axes in metres, to scale, that hold the points."""
    x_m, y_m = view_m(points_m).T
    ax.set(xlabel="x (m)", ylabel="y (m)", aspect="equal", xlim=x_m, ylim=y_m)
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.tick_params(labelsize=8)
    ax.locator_params(steps=[1, 2, 5, 10])
    if np.abs(points_m[:, 0]).max() > 1e4:
        ax.locator_params(axis="x", nbins=4)
    ax.spines[:].set_color("#bbbbbb")


def floor_corners_m(plan: FloorPlan) -> Floats:
    return np.vstack([np.reshape(plan.area.bounds, (2, 2)), plan.wall_ends.reshape(-1, 2)])


def area_path(area: shapely.Geometry) -> Path:
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    return Path.make_compound_path(*(Path(ring.coords, closed=True) for ring in rings))


def draw_area(ax: Axes, area: shapely.Geometry) -> None:
    ax.add_patch(PathPatch(area_path(area), facecolor="#f3f1ea", edgecolor="none", zorder=0))


def draw_walls(ax: Axes, plan: FloorPlan, colour: str = INK) -> None:
    """Walls in one colour, to lie over a map. Doors are thinner."""
    widths = np.array([0.4 if wall.kind == "door" else 1.0 for wall in plan.walls])
    lines = LineCollection(list(plan.wall_ends), colors=colour, linewidths=widths * _pen(plan))
    ax.add_collection(lines, autolim=False)


def draw_materials(ax: Axes, plan: FloorPlan) -> dict[str, Line2D]:
    """Walls coloured by material and as thick as they are lossy. Returns the legend's entries."""
    groups: dict[str, list[Wall]] = {}
    many = len({wall.material for wall in plan.walls}) > 10
    for wall in plan.walls:
        label = "other" if many and not wall.material.built_in else wall.material.name
        groups.setdefault(label + (", low" if wall.top_m < plan.height_m else ""), []).append(wall)
    entries = {}
    for number, (label, walls) in enumerate(groups.items()):
        material = walls[0].material
        pen: Look = {
            "color": MATERIAL_COLOURS.get(material.name, _OTHER_COLOURS[number % 4]),
            "linewidth": (1.2 + min(float(material.loss_db()), 15) / 7) * _pen(plan),
            "linestyle": (0, (2, 1)) if label.endswith(", low") else "-",
        }
        ax.add_collection(LineCollection([(w.start, w.end) for w in walls], **pen), autolim=False)
        entries[label] = Line2D([], [], **pen)
    return entries


def name_rooms(ax: Axes, plan: FloorPlan, avoid_m: Floats) -> None:
    """Write each name that fits in its room, away from some points. Set the axes' limits first."""
    ax.apply_aspect()
    width_pt = ax.bbox.width * 72 / ax.figure.dpi
    letter_m = 0.6 * _ROOM_FONT_PT * np.ptp(ax.get_xlim()) / width_pt
    look: Look = {"fontsize": _ROOM_FONT_PT, "color": "#555555", "ha": "center", "va": "center"}
    for room in plan.rooms if len(plan.rooms) <= _MOST_ROOMS_NAMED else ():
        x0, y0, x1, y1 = room.shape.bounds
        lines = textwrap.wrap(
            room.name, max(1, int((x1 - x0) / letter_m)), break_long_words=False
        ) or [""]
        half_m = letter_m * np.array([max(map(len, lines)) / 2.1, len(lines)])
        middle = room.shape.representative_point()
        spots_m = np.array([(middle.x, middle.y + share * (y1 - y0)) for share in (0, 0.25, -0.25)])
        boxes = shapely.box(*(spots_m - half_m).T, *(spots_m + half_m).T)
        crowded = shapely.dwithin(boxes, shapely.multipoints(avoid_m), 3.5 * letter_m)
        for spot_m in spots_m[shapely.within(boxes, room.shape) & ~crowded][:1]:
            ax.text(spot_m[0], spot_m[1], "\n".join(lines), label=ROOM_NAME, **look, **verbatim())


def _pen(plan: FloorPlan) -> float:
    return 1.0 if len(plan.walls) < 300 else 0.5


def in_view(world: RadioWorld) -> Mask:
    """Which APs a map of the building has room for. Neighbours are mostly beyond its edge."""
    low_m, high_m = view_m(np.reshape(world.building.bounds_m, (2, 2)))
    xy_m = world.ap_positions_m[:, :2]
    return ((low_m <= xy_m) & (xy_m <= high_m)).all(axis=1)


def draw_aps(ax: Axes, world: RadioWorld, shown: Mask, named: bool = True) -> Line2D:
    """Triangles for the `shown` APs that are on the air."""
    numbers = np.flatnonzero(shown & ~np.isnan(world.power_dbm))
    few = in_view(world)[numbers].sum() <= _MOST_APS_NAMED
    look: Look = {"marker": "^", "markersize": 7 if few else 4.5, "markeredgewidth": 0.9}
    xy_m = world.ap_positions_m[numbers, :2]
    (marks,) = ax.plot(
        *xy_m.T, ls="", mfc="white", mec=INK, zorder=5, scalex=False, scaley=False, **look
    )
    for number, at_m in zip(numbers if named and few else (), xy_m, strict=False):
        name = world.access_points[number].name
        text: Look = {"fontsize": 7, "ha": "center", "path_effects": HALO, "in_layout": False}
        ax.annotate(
            name, at_m, (0, 5.5), textcoords="offset points", zorder=6, **text, **verbatim()
        )
    return marks


def mark_spot(ax: Axes, at: ArrayLike) -> Line2D:
    return ax.plot(*np.asarray(at)[:2], "*", markersize=11, mfc=YELLOW, mec=INK, zorder=7)[0]


def mark_fix(ax: Axes, fix_m: Floats) -> Line2D:
    return ax.plot(*fix_m[:2], "+", color=ORANGE, markersize=11, markeredgewidth=2.2, zorder=8)[0]


@dataclass(frozen=True)
class Raster:
    """Square cells over a floor."""

    plan: FloorPlan
    xs_m: Floats
    ys_m: Floats

    @classmethod
    def over(
        cls, plan: FloorPlan, ap_count: int = 1, most_links: int = _MOST_RASTER_LINKS
    ) -> "Raster":
        x0, y0, x1, y1 = plan.area.bounds
        cells = min(_MOST_RASTER_CELLS, max(5000, most_links / ap_count))
        cell_m = math.sqrt((x1 - x0) * (y1 - y0) / cells)
        edges = (
            np.linspace(a, b, math.ceil((b - a) / cell_m) + 1) for a, b in ((x0, x1), (y0, y1))
        )
        return cls(plan, *((edges_m[1:] + edges_m[:-1]) / 2 for edges_m in edges))

    @property
    def points_m(self) -> Floats:
        return np.stack(np.meshgrid(self.xs_m, self.ys_m), axis=-1).reshape(-1, 2)

    def draw(
        self, ax: Axes, values: Floats, label: str, extend: str = "neither", **look: Any
    ) -> None:
        """Colour the floor's area by one value per cell."""
        x0, y0, x1, y1 = self.plan.area.bounds
        grid = values.reshape(len(self.ys_m), len(self.xs_m))
        image = ax.imshow(
            grid, origin="lower", extent=(x0, x1, y0, y1), interpolation="nearest", **look
        )
        image.set_clip_path(area_path(self.plan.area), ax.transData)
        colour_bar(ax, image, label, extend=extend)
