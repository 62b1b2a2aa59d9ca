"""Resizing a finished figure to one column of a paper, with text that can still be read."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation

COLUMN_IN = 3.5
"""The width of a column in IEEE's journals and proceedings."""
ROOM_NAME = "room name"
"""The label of a text that was fitted to its room, which it would overflow on a smaller map."""

_CHART_HEIGHT_IN, _PAGE_HEIGHT_IN = 2.4, 8.5
_LABEL_PT, _SMALL_PT = 8, 7
_LEGEND_WIDTH_IN, _LEGEND_MARK_IN = 3.3, 0.4
_PEN_SCALE = 0.8
_TITLE_LETTERS, _Y_LABEL_LETTERS = 50, 36


def fit_to_column(figure: Figure) -> Bbox:
    """Stack the figure's panels in one column. Returns the part to print, in inches."""
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    maps = any(ax.get_aspect() != "auto" for ax in panels)
    if maps or len(panels) > 1:
        grid = figure.add_gridspec(len(panels), 1)
        for row, ax in enumerate(panels):
            ax.set_subplotspec(grid[row])
            ax.set_anchor("C")
            ax.set_in_layout(True)
    height_in = sum(_height_in(ax, figure) for ax in panels)
    _shrink(figure)
    for ax in panels[:-1] if maps else ():  # The floors of a building share their legend.
        if _legend_labels(ax) and _legend_labels(ax) <= _legend_labels(panels[-1]):
            ax.legend_ = None
    height_in += sum(map(_move_legend_below, panels))
    figure.set_size_inches(COLUMN_IN, min(height_in, _PAGE_HEIGHT_IN))
    figure.set_layout_engine("constrained")
    for _ in range(
        2 if maps else 1
    ):  # What lies beside a map moves with it, and needs a pass more.
        figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for ax in panels:
        _hide_overlaps(ax)
        for title in _titles(ax):  # The layout does not keep a title on the page.
            beyond = max(0, title.get_window_extent().x1 - 0.99 * figure.bbox.x1)
            title.set_x(title.get_position()[0] - beyond / ax.bbox.width)
    used = figure.get_tightbbox().padded(0.02)
    return Bbox([[0, used.y0], [COLUMN_IN, used.y1]])


def _height_in(ax: Axes, figure: Figure) -> float:
    if ax.get_aspect() == "auto":  # A tall chart, with a row for each of many things, stays tall.
        return max(_CHART_HEIGHT_IN, 0.6 * figure.get_figheight() / len(figure.axes))
    return 0.62 + 0.72 * COLUMN_IN * ax.get_data_ratio()


def _shrink(figure: Figure) -> None:
    for text in figure.findobj(Text):
        text.set(size=_SMALL_PT, visible=text.get_visible() and text.get_label() != ROOM_NAME)
    for line in figure.findobj(Line2D):
        line.set(lw=_PEN_SCALE * line.get_linewidth(), ms=_PEN_SCALE * line.get_markersize())
    for dots in figure.findobj(PathCollection):
        dots.set_sizes(np.multiply(dots.get_sizes(), _PEN_SCALE**4))
    for ax in figure.findobj(Axes):
        ax.tick_params(labelsize=_SMALL_PT, length=2, pad=2)
        for axis, letters in ((ax.xaxis, _TITLE_LETTERS), (ax.yaxis, _Y_LABEL_LETTERS)):
            axis.label.set(text=textwrap.fill(axis.label.get_text(), letters), size=_LABEL_PT)
        for title in _titles(ax):
            title.set(text=textwrap.fill(title.get_text(), _TITLE_LETTERS), size=_LABEL_PT)


def _titles(ax: Axes) -> list[Text]:
    texts = (each for each in ax.get_children() if isinstance(each, Text) and each not in ax.texts)
    return [text for text in texts if text.get_text()]


def _legend_labels(ax: Axes) -> set[str]:
    return {text.get_text() for text in ax.legend_.texts} if ax.legend_ else set()


def _move_legend_below(ax: Axes) -> float:
    """There it covers no curve and takes no width. Returns its height in inches."""
    if not (old := ax.get_legend()) or not old.texts:
        return 0.0
    dpi, taken = ax.figure.dpi, ax.xaxis.get_tightbbox()
    below = ScaledTranslation(0, -(taken.height if taken else 0) / dpi, ax.figure.dpi_scale_trans)
    widest_in = max(text.get_window_extent().width for text in old.texts) / dpi
    new = ax.legend(
        [mark for mark in old.legend_handles if mark],
        ["-"] * len(old.texts),
        ncols=max(1, int(_LEGEND_WIDTH_IN / (widest_in + _LEGEND_MARK_IN))),
        loc="upper center",
        bbox_to_anchor=(0.45, 0),
        bbox_transform=ax.transAxes + below,
        frameon=False,
        fontsize=_SMALL_PT,
        handlelength=old.handlelength,
        handletextpad=0.4,
        columnspacing=0.8,
        labelspacing=0.3,
    )
    for text, earlier in zip(new.texts, old.texts, strict=True):
        label = textwrap.fill(earlier.get_text(), _TITLE_LETTERS - 6)  # Less the mark's width.
        text.set(text=label, font=earlier.get_fontproperties(), parse_math=False)
    return new.get_window_extent().height / dpi


def _hide_overlaps(ax: Axes) -> None:
    """Of labels that the smaller size has pushed together, the one drawn on top stays."""
    kept: list[Bbox] = []
    for text in sorted(ax.texts, key=lambda text: -text.get_zorder()):
        box = text.get_window_extent().padded(-0.5)
        if box.count_overlaps(kept):
            text.set_visible(False)
        else:
            kept.append(box)
