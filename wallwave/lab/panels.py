"""The pictures and tables that a lesson or the floor plan can show of a scene, as HTML."""

import base64
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulator.errors import InputError
from simulator.explanation import Link
from wallwave import plot
from wallwave.display import drawing, style
from wallwave.display.table import Table
from wallwave.lab.figures import readings, spots, stages, trends
from wallwave.lab.layers import layered_svg
from wallwave.lab.scene import Scene
from wallwave.scoring.tables import score_table
from wallwave.simulation.tables import link_table

# Small, so that the text is large on a projector. Fixed margins keep the axes still from one
# slider step to the next, and spare the second drawing that a layout engine needs.
_SIZE_IN = (4.5, 2.8)
_CHART = (0.16, 0.165, 0.81, 0.725)
_BARS = (0.16, 0.21, 0.81, 0.68)
_KEYED_CHART = (0.16, 0.165, 0.67, 0.725)
_MAP = (0.025, 0.1, 0.95, 0.79)
_KEYED_MAP = (0.025, 0.1, 0.78, 0.79)
_MAP_UNDER_KEY = (0.025, 0.1, 0.95, 0.76)
_RSS_AXIS_DBM = (-110, 0)
_TERM_REACH_DB = 16
_FIXES_SHOWN = 20


class Picture(NamedTuple):
    about: str
    frame: tuple[float, float, float, float]
    draw: Callable[[Scene, Axes], object]


def _coverage(scene: Scene, ax: Axes) -> None:
    radio = scene.radio if scene.view.ap else None
    drawing.mark_spot(plot.coverage(scene.sim, radio, scene.view.floor, ax=ax), scene.at)


def _term(name: str, scene: Scene, ax: Axes) -> None:
    plot.term(scene.sim, name, scene.radio, scene.view.floor, ax=ax)
    ax.images[0].set_clim(-_TERM_REACH_DB, _TERM_REACH_DB)


def _profile(scene: Scene, ax: Axes) -> None:
    plot.profile(scene.sim, scene.radio, scene.at, scene.view.floor, ax=ax).set_ylim(_RSS_AXIS_DBM)
    style.title(ax, f"Walking from {scene.sim.ap_names[scene.ap]} to the star")
    for wall_label in ax.texts:
        wall_label.set(y=0.02, va="bottom")
    ax.xaxis.set_major_formatter("{x:g}")
    key: Any = ax.get_legend()
    key.set_visible(False)
    if scene.link.obstacles or scene.link.shadowing_db:
        entries = dict(zip((t.get_text() for t in key.texts), key.legend_handles, strict=True))
        in_a_row = {"ncols": 3, "columnspacing": 0.8, "handlelength": 1.2, "handletextpad": 0.4}
        style.legend(ax, entries, loc="upper right", borderpad=0, **in_a_row)
        for wall in ax.lines[len(entries) :]:
            wall.set_ydata([0, 0.9])


def _cdf(scene: Scene, ax: Axes) -> None:
    if not scene.result.positions:
        raise InputError("\n".join(scene.result.remarks))
    plot.cdf(scene.result, ax=ax).set_xlim(0, scene.view.error_scale_m)
    ax.set_ylabel("")
    style.title(ax, "Share of all fixes within each error")


def _error_map(scene: Scene, ax: Axes) -> None:
    plot.error_map(scene.result, scene.method, scene.view.floor, ax=ax)
    ax.collections[-1].set_clim(0, scene.view.error_scale_m)
    ax.collections[-1].set_rasterized(True)
    world = scene.sim.world()
    drawing.draw_aps(ax, world, world.ap_floor == scene.view.floor, named=False)


def _path(scene: Scene, ax: Axes) -> None:
    """On the whole floor, so that the view holds still while a slider moves."""
    plot.path(scene.result, scene.method, ax=ax)
    drawing.map_axes(ax, drawing.floor_corners_m(scene.sim.building.floors[scene.view.floor]))
    style.title(ax, f"The walk (grey), and the fixes of {scene.method}")
    if key := ax.get_legend():
        key.remove()


def _error_in_time(scene: Scene, ax: Axes) -> None:
    plot.error_in_time(scene.result, ax=ax).margins(y=0.35)  # Room for the legend.
    ax.autoscale(axis="y")
    ax.set_ylim(0, scene.view.error_scale_m)
    lines = dict(zip(scene.result.positions, ax.lines, strict=True))
    style.legend(ax, lines, loc="upper right", ncols=2, borderpad=0, columnspacing=0.8)
    style.title(ax, "Error along the walk")


def _partition(scene: Scene, ax: Axes) -> None:
    plot.partition(scene.result, scene.method, scene.view.floor, ax=ax)
    model: Any = scene.result.runs[scene.method].model
    style.title(ax, f"The survey in {len(set(model.rp_labels_))} {model.partition_name}")


def _stage(draw: Callable[..., Axes]) -> Callable[[Scene, Axes], Axes]:
    return lambda scene, ax: draw(scene.result, scene.scans, scene.method, ax=ax)


PICTURES = {
    "coverage": Picture("Map of the mean signal", _KEYED_MAP, _coverage),
    "shadowing": Picture("Map of the shadowing alone", _KEYED_MAP, partial(_term, "shadowing")),
    "antenna": Picture("Map of the antenna's gain", _KEYED_MAP, partial(_term, "antenna")),
    "profile": Picture("Signal on a walk from the AP to the spot", _CHART, _profile),
    "against-distance": Picture(
        "Signal against distance, on a log scale",
        _CHART,
        lambda s, ax: trends.against_distance(s.sim, s.ap, ax=ax).set_ylim(_RSS_AXIS_DBM),
    ),
    "correlation": Picture(
        "Correlation of the shadowing against distance",
        _CHART,
        lambda s, ax: trends.correlation(s.sim, s.radio, ax=ax),
    ),
    "trace": Picture(
        "Successive readings at the spot",
        _CHART,
        lambda s, ax: readings.trace(s.scans, s.ap, ax=ax),
    ),
    "histogram": Picture(
        "Histogram of readings at the spot",
        _CHART,
        lambda s, ax: readings.histogram(s.scans, s.ap, ax=ax),
    ),
    "fingerprint": Picture(
        "One scan at the spot", _BARS, lambda s, ax: readings.fingerprint(s.sim, s.scans, ax=ax)
    ),
    "look-alikes": Picture(
        "Map of the places that look like the spot",
        _KEYED_MAP,
        lambda s, ax: spots.look_alikes(s.sim, s.at, s.view.floor, ax=ax),
    ),
    "fixes": Picture(
        "Where each method puts scans from the spot",
        _MAP_UNDER_KEY,
        lambda s, ax: spots.fixes(s.result, s.scans.take(slice(_FIXES_SHOWN)), ax=ax),
    ),
    "cdf": Picture("Distribution of each method's errors", _CHART, _cdf),
    "error-map": Picture("Map of a method's errors", _KEYED_MAP, _error_map),
    "path": Picture("Map of a walk and a method's fixes", _MAP, _path),
    "error-in-time": Picture("Each method's error along a walk", _CHART, _error_in_time),
    "ranges": Picture("Range circles from one scan", _MAP, _stage(spots.ranges)),
    "partition": Picture("Map of a pipeline's subareas or clusters", _MAP, _partition),
    "kept-aps": Picture("The APs that a pipeline uses", _BARS, _stage(stages.kept_aps)),
    "ftm": Picture("One scan after FTM", _BARS, _stage(stages.transformed)),
    "components": Picture("The survey after KPCA", _KEYED_CHART, _stage(stages.components)),
    "searched": Picture("The reference points searched", _MAP, _stage(stages.searched)),
}


def budget_table(links: list[Link], sensitivity_dbm: float) -> Markup:
    return _table(link_table(links, sensitivity_dbm))


def _scores(scene: Scene) -> Markup:
    return _table(_columns(score_table(scene.result), ("method", "mean", "median", "p90", "floor")))


def _budget(scene: Scene) -> Markup:
    table = link_table(scene.links[:6], scene.scenario.receiver.sensitivity_dbm)
    terms = ("power", "system", "antenna", "distance", "walls", "floors", "shadowing")
    return _table(_columns(table, ("AP", *terms, "RSS")))


TABLES = {"scores": _scores, "budget": _budget}


def panel_html(scene: Scene, name: str) -> Markup:
    """A picture or a table. Names in it are text, and an SVG in an image runs no script."""
    if name in TABLES:
        return TABLES[name](scene)
    picture, figure = PICTURES[name], Figure(_SIZE_IN)
    ax = figure.add_axes(picture.frame)
    if is_map := picture.frame in (_MAP, _KEYED_MAP, _MAP_UNDER_KEY):
        ax.set_anchor("N")
    picture.draw(scene, ax)
    if is_map:
        spots.mark_aps(ax, scene.sim, scene.view.floor, scene.radio if scene.view.ap else None)
        ax.set(xlabel="", ylabel="", yticks=[])
        ax.xaxis.set_major_formatter("{x:g} m")
        ax.spines[["left", "top", "right"]].set_visible(False)
    svg = base64.b64encode(layered_svg(figure, name)).decode()
    return Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(picture.about, svg)


def _columns(table: Table, wanted: Collection[str]) -> Table:
    kept = [c for c, header in enumerate(table.headers) if header.partition("\n")[0] in wanted]
    return Table(
        [table.headers[c] for c in kept],
        [[row[c] for c in kept] for row in table.rows],
    )


def _table(table: Table) -> Markup:
    page = Markup('<div class="sheet">{}<small>{}</small></div>')
    return page.format(Markup(table.to_html()), table.caption)
