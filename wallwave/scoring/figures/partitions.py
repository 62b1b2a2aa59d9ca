"""The subareas or clusters that a pipeline made."""

import numpy as np
from matplotlib.axes import Axes

from simulator.arrays import Floats, Ints
from wallwave.display import style
from wallwave.scoring.figures.parts import dot_size, fitted, floor_axes, on_result_floor
from wallwave.scoring.scores import Scores

_MOST_GROUPS_NUMBERED = 40
# Tol's muted palette.
_GROUP_COLOURS = np.array(
    "#332288 #88CCEE #117733 #DDCC77 #CC6677 #44AA99 #882255 #999933 #AA4499".split()  # noqa: SIM905
)


def partition(
    result: Scores, method: str, floor: int | None = None, *, ax: Axes | None = None
) -> Axes:
    """The survey's reference points, coloured by the subarea or cluster that a method gave them.

    Args:
        result: What `run` or `evaluate` returned.
        method: One of its methods that divides the survey, such as "fcm-rdfl" or "kpca-apc-ml".
        floor: As in `error_map`.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> ax = ww.plot.partition(ww.run("two-rooms", "fcm-rdfl", optimum=False), "fcm-rdfl")
    """
    model = fitted(result, method, "rp_labels_", "has no subareas or clusters")
    ax, floor = floor_axes(result, floor, ax)
    here = result.site.truth.floor_of(model.rp_positions_) == floor
    places_m = model.rp_positions_[here, :2]
    groups, group = np.unique(model.rp_labels_[here], return_inverse=True)
    colours = _GROUP_COLOURS[_colour_apart(places_m, group)]
    x_m, y_m = places_m.T
    ax.scatter(x_m, y_m, 1.6 * dot_size(len(places_m)), colours, marker="s", linewidths=0)
    badge = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": "none"}
    for number in range(len(groups)) if len(groups) <= _MOST_GROUPS_NUMBERED else ():
        members_m = places_m[group == number]
        x, y = members_m[np.linalg.norm(members_m - members_m.mean(axis=0), axis=1).argmin()]
        label = str(groups[number] + 1)
        ax.text(x, y, label, ha="center", va="center", fontsize=7, weight="bold", bbox=badge)
    count = len(np.unique(model.rp_labels_))
    style.title(ax, on_result_floor(f"{count} {model.partition_name} of {method}", result, floor))
    return ax


def _colour_apart(places_m: Floats, group: Ints) -> Ints:
    """A palette index per point, greedily chosen so that groups that touch differ."""
    from scipy.spatial import KDTree  # Slow to import.

    if not len(group):
        return group
    near = KDTree(places_m).query(places_m, k=list(range(1, min(9, len(group)) + 1)))[1]
    colour = np.full(group.max() + 1, -1)
    for number in range(len(colour)):
        touching = np.r_[
            group[near[group == number]].ravel(), group[(group[near] == number).any(axis=1)]
        ]
        order = np.roll(np.arange(len(_GROUP_COLOURS)), -number)
        colour[number] = order[np.isin(order, colour[touching]).argmin()]
    return colour[group]
