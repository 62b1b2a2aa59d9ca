"""Gaussian-process regression (kriging) of many fields that were each seen at some of the RPs.

Points come in tiles, and each tile is kriged from the RPs around it, so cost grows linearly.
Equation numbers are those of Rasmussen and Williams, Gaussian Processes for Machine Learning.
"""

from typing import NamedTuple

import numpy as np

from localization.arrays import Floats, Ints, Singles
from localization.auto.series import kernel, quick_exp

NO_RP = -1
"""Pads the neighbours of a tile that has fewer than others."""
UNSEEN = 1e6
"""The noise where a field was not seen. A kernel with fast maths cannot test for infinity."""
_LOCAL_SHARE = 0.55
"""The weight of the interpolation variance, against that of eq. 2.26."""
_SPREAD_TO_VARIANCE = 0.4
"""Scales the weighted spread of the neighbouring values into a variance."""
FARTHEST = np.float32(15)
"""In correlation lengths. The cap keeps products clear of subnormal numbers, which are slow."""
_ROW_MULTIPLE = 32
"""Rows of a matrix are padded to a multiple of this, which vector instructions fill exactly."""


class Samples(NamedTuple):
    """Zero-mean fields of one covariance, as the survey saw them."""

    rps: Floats
    """(RPs, 3), in units in which the correlation is exp(-distance)."""
    values: Floats
    """(RPs, fields)"""
    noise: Floats
    """(RPs, fields), or (RPs, 1) for all alike, as a share of the fields' variance."""


class Kriged(NamedTuple):
    mean: Singles
    """(fields, points), by eq. 2.25."""
    variance: Singles
    """(fields, points): eq. 2.26, blended with the spread of the values that the mean rests on.

    The spread (Yamamoto's interpolation variance) is small within a room and large across a wall,
    which eq. 2.26 cannot know.
    """


def krige(samples: Samples, fields: Ints, near: Ints, points: Floats, prior: float = 0) -> Kriged:
    """Some `fields` at (tiles, points, 3), from the (tiles, RPs) that are `near` each tile.

    Only with the fields' `prior` variance is the variance found.
    """
    mean, variance = np.zeros((2, len(fields), *points.shape[:2]), np.float32)
    _krige(*samples, fields, near, points, float(prior), mean, variance)
    return Kriged(*(each.reshape(len(fields), points.size // 3) for each in (mean, variance)))


def left_out_errors(samples: Samples, fields: Ints, near: Ints) -> Singles:
    """(fields, tiles, RPs near): each value less what the tile's other RPs predict (eq. 5.12)."""
    errors = np.zeros((len(fields), *near.shape), np.float32)
    _krige(*samples, fields, near, np.empty((len(near), 0, 3)), 0.0, errors, errors)
    return errors


@kernel(cache=True)
def _krige(
    rps: Floats,
    all_values: Floats,
    all_noise: Floats,
    fields: Ints,
    near: Ints,
    points: Floats,
    prior: float,
    mean: Singles,
    variance: Singles,
) -> None:
    """Without points, `mean` gets the errors of leaving each RP out."""
    for tile in range(len(near)):
        own = near[tile, : (near[tile] != NO_RP).sum()]
        among, to_points = _correlations(rps[own], rps[own]), _correlations(rps[own], points[tile])
        values, noise = np.empty((2, len(fields), len(own)), np.float32)
        # Fields with the same noise share a solve, and sorting by a checksum brings them together.
        checksum = np.zeros(len(fields))
        for i, rp in enumerate(own):
            for f, field in enumerate(fields):
                values[f, i] = all_values[rp, field]
                noise[f, i] = all_noise[rp, min(field, all_noise.shape[1] - 1)]
                checksum[f] += noise[f, i] * np.sqrt(i + 2.5)
        last = -1
        for f in np.argsort(checksum):
            if last < 0 or _differ(noise[f], noise[last]):
                last, seen = f, np.flatnonzero(noise[f] < UNSEEN)
                inverse = _inverse(among, noise[f], seen)
                to_seen = np.zeros((inverse.shape[1], points.shape[1]), np.float32)
                for i in range(len(seen)):
                    for point in range(points.shape[1]):
                        to_seen[i, point] = to_points[seen[i], point]
                weights = np.dot(inverse, to_seen) if to_seen.size else to_seen
            seen_values = values[f][seen]
            if points.shape[1]:
                _predict(weights, to_seen, seen_values, prior, mean[f, tile], variance[f, tile])
                continue
            for i in range(len(seen)):
                total = np.float32(0)
                for j in range(len(seen)):
                    total += inverse[i, j] * seen_values[j]
                mean[f, tile, seen[i]] = total / inverse[i, i]


@kernel()
def _differ(some: Singles, others: Singles) -> bool:
    count = 0
    for i in range(len(some)):
        count += some[i] != others[i]
    return count > 0


@kernel()
def _correlations(rps: Floats, points: Floats) -> Singles:
    x, y, z = (points - rps[0]).T.astype(np.float32).copy()
    found = np.empty((len(rps), len(points)), np.float32)
    for i in range(len(rps)):
        rp_x, rp_y, rp_z = (rps[i] - rps[0]).astype(np.float32)
        for j in range(len(points)):
            dx, dy, dz = x[j] - rp_x, y[j] - rp_y, z[j] - rp_z
            found[i, j] = quick_exp(-min(np.sqrt(dx * dx + dy * dy + dz * dz), FARTHEST))
    return found


@kernel()
def _inverse(among: Singles, noise: Singles, seen: Ints) -> Singles:
    """Of the correlations plus the noise of the `seen` RPs, with its rows padded by zeros.

    Gauss-Jordan elimination needs no pivoting here, and for a few dozen RPs it is three to five
    times as fast as LAPACK. The noise keeps the matrix well enough conditioned for 32 bits.
    """
    n, width = len(seen), -(-len(seen) // _ROW_MULTIPLE) * _ROW_MULTIPLE
    matrix, row = np.zeros((n, width), np.float32), np.empty(width, np.float32)
    for i in range(n):
        for j in range(n):
            matrix[i, j] = among[seen[i], seen[j]]
        matrix[i, i] += noise[seen[i]]
    for pivot in range(n):
        scale = np.float32(1) / matrix[pivot, pivot]
        for j in range(width):
            row[j] = matrix[pivot, j] * scale
        row[pivot] += scale  # So that the same update also fills the pivot's column.
        for i in range(n):
            factor = matrix[i, pivot]
            for j in range(width):
                matrix[i, j] -= factor * row[j]
        for j in range(width):
            matrix[pivot, j] = row[j]
        matrix[pivot, pivot] = scale
    return matrix


@kernel()
def _predict(
    weights: Singles,
    to_seen: Singles,
    values: Singles,
    prior: float,
    mean: Singles,
    variance: Singles,
) -> None:
    """One field, from the (seen RPs, points) weights and correlations."""
    count = len(mean)
    for i in range(len(values)):
        for point in range(count):
            mean[point] += values[i] * weights[i, point]
    if not prior:
        return
    explained, total, spread = np.zeros((3, count), np.float32)
    for i in range(len(values)):
        value = values[i]
        for point in range(count):
            weight, gap = max(weights[i, point], np.float32(0)), value - mean[point]
            explained[point] += to_seen[i, point] * weights[i, point]
            total[point] += weight
            spread[point] += weight * gap * gap
    for point in range(count):
        local = _SPREAD_TO_VARIANCE * spread[point] + prior * max(1 - total[point], 0)
        variance[point] = (1 - _LOCAL_SHARE) * prior * (1 - explained[point]) + _LOCAL_SHARE * local
