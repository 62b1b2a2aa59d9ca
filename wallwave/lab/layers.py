"""A panel as SVG in two layers, so that its axes are drawn once for all slider steps.

Ticks and their labels are the slowest part of a small figure, and the part that changes least.
"""

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from wallwave.display import style

_MOST_KEPT = 200
_START, _END = b'<g id="figure_1">', b"</svg>"
_drawn: dict[object, bytes] = {}


def layered_svg(figure: Figure, kind: str) -> bytes:
    """Figures of one `kind` must style their ticks alike. The figure is used up."""
    (ax,) = figure.axes
    every = [ax, *ax.child_axes]
    axes = [axis for each in every for axis in (each.xaxis, each.yaxis)]
    for part in (*axes, figure.patch, *(each.patch for each in every)):
        part.set_visible(False)
    front = style.render(figure, "svg")
    if (key := (kind, *map(_look, axes))) not in _drawn:  # Drawing has settled their places.
        if len(_drawn) >= _MOST_KEPT:
            _drawn.clear()
        for child in (child for each in every for child in each.get_children()):
            child.set_visible(isinstance(child, Axis | Axes))
        figure.patch.set_visible(True)
        back = style.render(figure, "svg")
        _drawn[key] = back[back.index(_START) : back.rindex(_END)]
    return front.replace(_START, _drawn[key] + _START, 1)


def _look(axis: Axis) -> tuple[object, ...]:
    ticks = list(axis.get_majorticklocs())
    texts = axis.get_label_text(), *axis.get_major_formatter().format_ticks(ticks)
    return axis.axes.get_position().bounds, *axis.get_view_interval(), *ticks, *texts
