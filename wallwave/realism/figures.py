"""The figure of `describe`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from wallwave.display import style
from wallwave.display.style import BLUE, GREY, INK, ORANGE, Look
from wallwave.realism.comparison import Comparison
from wallwave.realism.statistics import STATISTICS

_MOST_BEYOND = 0.55
"""A value far outside is drawn this far beyond the range, in widths of the range."""
_SURVEY: Look = {"marker": "o", "ms": 3, "color": INK, "ls": ""}
_WITHIN: Look = {"marker": "D", "ms": 7, "color": BLUE, "mec": "white", "ls": ""}
_OUTSIDE: Look = _WITHIN | {"marker": "s", "color": ORANGE}


def realism(description: Comparison, *, ax: Axes | None = None) -> Axes:
    """Each statistic of `describe` on the range of the public surveys, scaled to one width.

    Args:
        description: What `describe` returned.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.realism(ww.describe("two-rooms"))
    """
    ax = style.axes(ax)
    known = description.statistics.query("verdict != 'unknown'")
    for row, (key, value, low, high, verdict) in enumerate(known.itertuples()):
        text, look = STATISTICS[key].text, _WITHIN if verdict == "within" else _OUTSIDE
        surveys = (description.public.loc[key] - low) / (high - low)
        here = float(np.clip((value - low) / (high - low), -_MOST_BEYOND, 1 + _MOST_BEYOND))
        ax.barh(row, 1, 0.24, color=GREY, alpha=0.6)
        ax.plot(surveys, np.full(len(surveys), row), **_SURVEY)
        ax.plot(here, row, **look)
        ax.text(here, row - 0.2, text(value), color=look["color"], ha="center", fontsize=8.5)
        for end, number in enumerate((low, high)):
            ax.text(end, row + 0.17, text(number), color="#666666", ha="center", va="top", size=6.5)
    ax.set_yticks(range(len(known)), [STATISTICS[key].heading for key in known.index], size=8.5)
    ax.set(xticks=[], xlim=(-0.65, 1.65), ylim=(len(known) - 0.4, -0.7))
    ax.tick_params(left=False)
    ax.spines[:].set_visible(False)
    style.title(ax, f"{description.site.name} beside real surveys")
    looks = {"a real survey": _SURVEY, "within": _WITHIN, "outside": _OUTSIDE}
    marks = {label: Line2D([], [], **look) for label, look in looks.items()}
    style.legend(ax, marks, ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0))
    return ax
