"""What all figures share: colours that survive colour blindness, axes, and safe labels."""

import io
import itertools
import warnings
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from functools import cache
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from wallwave.display.paper import fit_to_column

Look = dict[str, Any]
"""Keyword arguments for Matplotlib."""

RSS_RANGE_DBM = (-95.0, -25.0)
RSS_COLOURS = "viridis"
INK, GREY = "#222222", "#b8bec4"
BLUE, ORANGE, YELLOW = "#0072B2", "#D55E00", "#F0E442"

# Okabe and Ito's palette, then the darker part of Tol's muted one.
_COLOURS: tuple[str, ...] = (BLUE, "#E69F00", "#009E73", ORANGE, "#56B4E9")
_COLOURS += ("#CC79A7", "#332288", "#999933", "#882255", "#44AA99", "#777777")
# Lengths of dash and gap, in line widths, so that curves also differ in black and white.
_DASHES: list[tuple[float, ...]] = [
    (5, 1.2, 1, 1.2),
    (1, 1),
    (2.5, 1),
    (),
    (4, 1, 1, 1, 1, 1),
    (9, 1.5),
    (1, 2.5),
]
_DASHES += [(8, 1, 3, 1), (3, 4), (3, 1, 3, 3), (1, 1, 1, 3), (6, 1, 1, 1, 1, 1, 1, 1), (6, 5)]
_MARKERS = "s^Dov<>PXph*d"
_USUAL_METHODS = ("wknn", "fcm-rdfl", "kpca-apc-ml", "auto", "knn")
_WIDE_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS")
_DOTS_PER_INCH, _PRINT_DOTS_PER_INCH = 150, 300


def method_styles(labels: Iterable[str], *, markers: bool = False) -> dict[str, Look]:
    """A colour, dashes and perhaps a marker for each method. The usual ones keep theirs."""
    spare = itertools.count(len(_USUAL_METHODS))
    styles: dict[str, Look] = {}
    dashes: tuple[int, tuple[float, ...]]
    for label in labels:
        if label == "optimum":
            colour, dashes, marker = INK, (0, (4.5, 2.5)), "."
        else:
            n = _USUAL_METHODS.index(label) if label in _USUAL_METHODS else next(spare)
            colour, marker = _COLOURS[n % len(_COLOURS)], _MARKERS[n % len(_MARKERS)]
            dashes = (0, _DASHES[n % len(_DASHES)])
        styles[label] = {"color": colour, "linestyle": dashes}
        styles[label] |= {"marker": marker} if markers else {}
    return styles


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


@cache
def verbatim() -> dict[str, Any]:
    """Text properties for users' names: `$` stays a dollar, and CJK finds an installed font."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return {
        "parse_math": False,
        "family": ["sans-serif", *(f for f in _WIDE_FONTS if f in installed)],
    }


def title(ax: Axes, text: str) -> None:
    # With `y` given, Matplotlib does not lay out every tick once more to place the title.
    ax.set_title(text, loc="left", y=1, fontsize=10, **verbatim())


def legend(ax: Axes, entries: Mapping[str, Artist], **options: Any) -> None:
    """A legend whose labels are shown as they are."""
    marks = list(entries.values())
    if any(isinstance(mark, Line2D) and mark.is_dashed() for mark in marks):
        options.setdefault("handlelength", 3)  # Long enough to show a whole pattern of dashes.
    drawn = ax.legend(marks, ["-"] * len(marks), frameon=False, fontsize=8.5, **options)
    for text, label in zip(drawn.get_texts(), entries, strict=True):
        text.set(text=label, **verbatim())


def legend_beside(ax: Axes, entries: Mapping[str, Artist]) -> None:
    legend(ax, entries, loc="upper left", bbox_to_anchor=(1, 1))


def colour_bar(ax: Axes, image: ScalarMappable, label: str, **options: Any) -> None:
    """A bar as tall as the axes, whatever their aspect."""
    bar = ax.inset_axes((1.02, 0, 0.03, 1))
    ax.figure.colorbar(image, cax=bar, label=label, **options).minorticks_off()
    title(bar, "")  # Even an empty title is placed, unless it has a `y`.


def chart(ax: Axes, x_label: str, y_label: str) -> None:
    """Axes for curves."""
    ax.set_xlabel(x_label, **verbatim())
    ax.set_ylabel(y_label, **verbatim())
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e4e4e4", linewidth=0.6)
    ax.set_axisbelow(True)


def render(figure: Figure, file_format: str) -> bytes:
    """A figure as the bytes of a PNG, PDF or SVG file.

    A PDF is for a paper: the figure itself is resized to a column, so render other formats first.
    """
    file = io.BytesIO()
    options: Look = {"dpi": _DOTS_PER_INCH}
    if file_format == "png":
        options["pil_kwargs"] = {"compress_level": 3}
    # Publishers refuse Matplotlib's default, Type 3 fonts; 42 is TrueType.
    fonts = rc_context({"pdf.fonttype": 42}) if file_format == "pdf" else nullcontext()
    with warnings.catch_warnings(record=True) as caught, fonts:
        if file_format == "pdf":
            options = {"bbox_inches": fit_to_column(figure), "dpi": _PRINT_DOTS_PER_INCH}
        figure.savefig(file, format=file_format, **options)
    if any("missing from font" in str(warning.message) for warning in caught):
        _warn_of_boxes()
    return file.getvalue()


@cache
def _warn_of_boxes() -> None:
    """Once, where Matplotlib would warn of each letter in each figure."""
    cure = f"install a font that has them, such as {_WIDE_FONTS[0]}"
    warnings.warn(f"some letters show as boxes in the figures; {cure}", stacklevel=2)
