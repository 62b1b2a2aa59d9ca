"""Which scans were taken at one place."""

import numpy as np
from scipy.spatial import KDTree

from localization.arrays import Floats, Ints


def reference_points(positions: Floats) -> tuple[Floats, Ints]:
    """The distinct positions, and which of them each row is.

    This is `np.unique(axis=0)`, which alone would take longer than fitting a small survey.
    """
    order = np.lexsort(positions.T)
    ordered = positions[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    rp_of_row = np.empty(len(positions), dtype=np.int64)
    rp_of_row[order] = np.cumsum(is_new) - 1
    return ordered[is_new], rp_of_row


def same_places(positions: Floats, within_m: float) -> Ints:
    """Number the places, where a tracker gave each scan at one spot slightly other coordinates."""
    distinct, position_of_row = reference_points(positions)
    tree, place = KDTree(distinct), np.arange(len(distinct))
    waiting = tree.query(distinct, k=2)[0][:, 1] <= within_m
    for first in np.flatnonzero(waiting).tolist():
        if waiting[first]:
            near = np.array(tree.query_ball_point(distinct[first], within_m))
            place[near[waiting[near]]], waiting[near] = first, False
    return np.unique(place, return_inverse=True)[1][position_of_row]
