"""Search under any metric, over all fingerprints or within chosen groups of them.

Every metric is written in terms of the sizes of two vectors and their overlap, so a query pays
only for the APs that it hears. Each query is summed alone and in a fixed order.
"""

from typing import Literal, NamedTuple, get_args

import numba
import numpy as np
from numpy.typing import NDArray

from localization.arrays import Floats, Ints, Mask

Slots = NDArray[np.uint64]
Metric = Literal["euclidean", "cosine", "dot", "manhattan", "sorensen"]
_EUCLIDEAN, _COSINE, _DOT, _MANHATTAN, _SORENSEN = range(5)


class _Layout(NamedTuple):
    """Fingerprints in slots, group by group.

    Slot numbers are unsigned, which frees the loops over them of index checks and lets in SIMD.
    """

    metric: int
    rows: Ints
    """The fingerprint in each slot."""
    starts: Slots
    kept: Mask
    columns: Floats
    """(features, slots)."""
    sizes: Floats
    """Each slot's size on the features that its group keeps."""
    spans: Slots
    """(groups, features, 2): the slots outside of which a feature is 0."""


class SparseSearch:
    def __init__(self, fingerprints: Floats, metric: Metric, labels: Ints, kept: Mask) -> None:
        n_rows, n_features = fingerprints.shape
        self._layout = _Layout(
            metric=get_args(Metric).index(metric),
            rows=np.argsort(labels, kind="stable"),
            starts=np.append(0, np.cumsum(np.bincount(labels))).astype(np.uint64),
            kept=np.ascontiguousarray(kept),
            columns=np.zeros((n_features, n_rows)),
            sizes=np.zeros(n_rows),
            spans=np.zeros((*kept.shape, 2), dtype=np.uint64),
        )
        _fill(self._layout, fingerprints)

    def __call__(self, queries: Floats, groups: Ints, rows: Ints, costs: Floats) -> None:
        _search(self._layout, queries, groups, rows, costs)


@numba.njit(nogil=True, cache=True)
def _fill(layout: _Layout, fingerprints: Floats) -> None:
    metric, rows, starts, kept, columns, sizes, spans = layout
    for group in range(len(kept)):
        for slot in range(starts[group], starts[group + 1]):
            fingerprint = fingerprints[rows[slot]]
            for feature in range(len(fingerprint)):
                value = fingerprint[feature]
                if value != 0:
                    columns[feature, slot] = value
                    if spans[group, feature, 1] == 0:
                        spans[group, feature, 0] = slot
                    spans[group, feature, 1] = slot + 1
                    if kept[group, feature]:
                        sizes[slot] += _size(value, metric)


@numba.njit(nogil=True, cache=True)
def _search(
    layout: _Layout, queries: Floats, groups: Ints, best_rows: Ints, best_costs: Floats
) -> None:
    metric, rows, starts, kept, columns, sizes, spans = layout
    # `borrowed` is a fingerprint's size on the features that only other searched groups keep.
    overlaps, borrowed = np.zeros(len(rows)), np.zeros(len(rows))
    features = np.empty(len(columns), dtype=np.int64)
    for scan in range(len(queries)):
        n_features = _features_in_use(kept, groups[scan], features)
        query_size = 0.0
        for i in range(n_features):
            query_size += _size(queries[scan, features[i]], metric)
        for choice in range(groups.shape[1]):
            group = groups[scan, choice]
            for i in range(n_features):
                feature = features[i]
                value = queries[scan, feature]
                first, last = spans[group, feature, 0], spans[group, feature, 1]
                if value != 0:
                    for slot in range(first, last):
                        overlaps[slot] += _overlap(value, columns[feature, slot], metric)
                if not kept[group, feature]:
                    for slot in range(first, last):
                        borrowed[slot] += _size(columns[feature, slot], metric)
            start, end = starts[group], starts[group + 1]
            for slot in range(start, end):
                size = sizes[slot] + borrowed[slot]
                overlaps[slot] = _cost(overlaps[slot], query_size, size, metric)
                borrowed[slot] = 0
            _keep_best(overlaps[start:end], rows[start:end], best_rows[scan], best_costs[scan])


@numba.njit(nogil=True, cache=True)
def _features_in_use(kept: Mask, groups: Ints, features: Ints) -> int:
    count = 0
    for feature in range(len(features)):
        for i in range(len(groups)):
            if kept[groups[i], feature]:
                features[count] = feature
                count += 1
                break
    return count


@numba.njit(nogil=True, cache=True)
def _size(value: float, metric: int) -> float:
    return value if metric >= _MANHATTAN else value * value


@numba.njit(nogil=True, cache=True)
def _overlap(first: float, second: float, metric: int) -> float:
    return min(first, second) if metric >= _MANHATTAN else first * second


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _cost(overlap: float, query_size: float, size: float, metric: int) -> float:
    if metric == _DOT:
        return overlap
    if metric == _COSINE:
        return max(1 - overlap / np.sqrt(query_size * size + 1e-300), 0.0)
    if metric == _SORENSEN:
        return max(1 - 2 * overlap / (query_size + size + 1e-300), 0.0)
    return max(query_size + size - 2 * overlap, 0.0)


@numba.njit(nogil=True, cache=True)
def _keep_best(costs: Floats, rows: Ints, best_rows: Ints, best_costs: Floats) -> None:
    """Merge `costs` into the sorted best, and clear them for the next query."""
    worst = best_costs[-1]
    for i in range(len(costs)):
        cost = costs[i]
        costs[i] = 0
        if cost < worst:
            place = len(best_costs) - 1
            while place > 0 and cost < best_costs[place - 1]:
                best_costs[place], best_rows[place] = best_costs[place - 1], best_rows[place - 1]
                place -= 1
            best_costs[place], best_rows[place] = cost, rows[i]
            worst = best_costs[-1]
