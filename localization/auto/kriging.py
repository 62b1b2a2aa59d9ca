"""Gaussian-process regression (kriging) of many fields that were each seen at some of the RPs.

Equation numbers are those of Rasmussen and Williams, Gaussian Processes for Machine Learning.
"""

from typing import NamedTuple

import numba
import numpy as np

from localization.arrays import Floats, Ints, Singles

_LOCAL_SHARE = 0.55
"""How much of a prediction's variance is judged from the values around it."""
_SPREAD_TO_VARIANCE = 0.4


class Kriged(NamedTuple):
    mean: Singles
    """(fields, points), by eq. 2.25."""
    variance: Singles
    """(fields, points): eq. 2.26, blended with the spread of the values that the mean rests on.

    The spread (Yamamoto's interpolation variance) is small within a room and large across a wall,
    which eq. 2.26 cannot know.
    """
    left_out_errors: Floats
    """(fields, RPs): each value less what the other RPs predict for it (eq. 5.12); else 0."""


def krige(
    among: Floats, to_points: Floats, noise: Floats, values: Floats, prior: float | None = None
) -> Kriged:
    """Zero-mean fields, from the RPs' correlations with each other and with some points.

    `values` and their `noise` are (fields, RPs); infinite noise marks an RP where a field was not
    seen. Fields with the same noise share a solve. Only with the fields' `prior` variance is the
    variance found.
    """
    alike: dict[bytes, list[int]] = {}
    for field, row in enumerate(noise):
        alike.setdefault(row.tobytes(), []).append(field)
    groups = np.concatenate([*alike.values()]), np.cumsum([0, *map(len, alike.values())])
    reach = to_points.astype(np.float32)
    variance = np.empty((len(values), 0 if prior is None else reach.shape[1]), np.float32)
    coefficients, errors = np.zeros((2, *values.shape))
    seen = np.ascontiguousarray(noise), np.ascontiguousarray(values)
    _krige(among, reach, *seen, prior or 0.0, *groups, coefficients, errors, variance)
    return Kriged((coefficients @ to_points).astype(np.float32), variance, errors)


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _krige(
    among: Floats,
    to_points: Singles,
    noise: Floats,
    values: Floats,
    prior: float,
    order: Ints,
    starts: Ints,
    coefficients: Floats,
    errors: Floats,
    variance: Singles,
) -> None:
    seen = np.empty(len(among), np.int64)
    for group in range(len(starts) - 1):
        own_noise, n = noise[order[starts[group]]], 0
        for rp in range(len(among)):
            if own_noise[rp] < np.inf:
                seen[n] = rp
                n += 1
        inverse, narrow = np.empty((n, n)), np.empty((n, n), np.float32)
        reach = np.empty((n, variance.shape[1]), np.float32)
        for i in range(n):
            for j in range(n):
                inverse[i, j] = among[seen[i], seen[j]]
            inverse[i, i] += own_noise[seen[i]]
            for point in range(reach.shape[1]):
                reach[i, point] = to_points[seen[i], point]
        _invert(inverse, narrow)
        weights = np.dot(narrow, reach)
        for field in order[starts[group] : starts[group + 1]]:
            _find_variance(weights, reach, values[field], seen, prior, variance[field])
            for i in range(n):
                total = 0.0
                for j in range(n):
                    total += inverse[i, j] * values[field, seen[j]]
                coefficients[field, seen[i]], errors[field, seen[i]] = total, total / inverse[i, i]


@numba.njit(nogil=True, fastmath=True, error_model="numpy")
def _invert(matrix: Floats, narrow: Singles) -> None:
    """Invert a positive definite matrix in place by the sweep operator, and copy it to `narrow`.

    At these sizes that takes half the time of `np.linalg.inv`, or a little more.
    """
    n = len(matrix)
    column = np.empty(n)
    for pivot in range(n):
        scale = 1 / matrix[pivot, pivot]
        for i in range(n):
            column[i] = matrix[max(i, pivot), min(i, pivot)]
        for i in range(n):
            row, factor = matrix[i], column[i] * scale
            for j in range(i + 1):
                row[j] -= factor * column[j]
        for i in range(n):
            matrix[max(i, pivot), min(i, pivot)] = column[i] * scale
        matrix[pivot, pivot] = -scale
    for i in range(n):
        for j in range(i + 1):
            narrow[i, j] = narrow[j, i] = matrix[i, j] = matrix[j, i] = -matrix[i, j]


@numba.njit(nogil=True, fastmath=True, error_model="numpy")
def _find_variance(
    weights: Singles, reach: Singles, values: Floats, seen: Ints, prior: float, variance: Singles
) -> None:
    """Of one field, from the (seen RPs, points) weights and correlations."""
    zero, count = np.float32(0), len(variance)
    mean, explained = np.zeros(count, np.float32), np.zeros(count, np.float32)
    total, spread = np.zeros(count, np.float32), np.zeros(count, np.float32)
    for i in range(len(weights)):
        value = np.float32(values[seen[i]])
        for point in range(count):
            mean[point] += value * weights[i, point]
            explained[point] += reach[i, point] * weights[i, point]
    for i in range(len(weights)):
        value = np.float32(values[seen[i]])
        for point in range(count):
            weight, gap = max(weights[i, point], zero), value - mean[point]
            total[point] += weight
            spread[point] += weight * gap * gap
    for point in range(count):
        local = _SPREAD_TO_VARIANCE * spread[point] + prior * max(1 - total[point], 0)
        variance[point] = (1 - _LOCAL_SHARE) * prior * (1 - explained[point]) + _LOCAL_SHARE * local
