"""Fuzzy c-means (FCM-RDFL paper, Eq. 14-16)."""

from dataclasses import dataclass

import numpy as np

from localization.base import Floats
from localization.geometry import squared_lengths


@dataclass(frozen=True)
class FuzzyClusters:
    centres: Floats
    n_iterations: int
    converged: bool


def fuzzy_c_means(
    points: Floats,
    centres: Floats,
    fuzziness: float,
    tolerance: float,
    most_iterations: int = 1000,
) -> FuzzyClusters:
    """Iterate from `centres` until none of their coordinates moves by `tolerance`."""
    # With these two columns, one product gives the squared distances and another the centres.
    extended = np.column_stack([points, np.ones(len(points)), squared_lengths(points)])
    squares, weights = np.empty((2, len(centres), len(points)))
    for iteration in range(1, most_iterations + 1):
        factors = np.column_stack([-2 * centres, squared_lengths(centres), np.ones(len(centres))])
        np.matmul(factors, extended.T, out=squares)
        _membership_powers(squares, fuzziness, out=weights)
        sums = weights @ extended
        previous, centres = centres, sums[:, :-2] / sums[:, -2:-1]  # Eq. 15
        if np.abs(centres - previous).max() < tolerance:
            return FuzzyClusters(centres, iteration, converged=True)
    return FuzzyClusters(centres, most_iterations, converged=False)


def _membership_powers(squares: Floats, m: float, out: Floats) -> None:
    """Eq. 14's memberships u, to the power m. Overwrites the (centres, points) `squares`.

    With the closeness c = nearest square / square, u is w / sum(w) for w = c^(1 / (m - 1)), and
    u^m is w c / sum(w)^m: one power per entry, and none that can overflow.
    """
    np.maximum(squares, 1e-12, out=squares)  # a point may sit on a centre
    closeness = np.divide(squares.min(axis=0), squares, out=squares)
    if m < 1.1:
        np.maximum(closeness, 1e-200 ** (m - 1), out=closeness)  # no centre may lose all weight
    odds = closeness if m == 2 else np.power(closeness, 1 / (m - 1), out=out)
    scale = odds.sum(axis=0) ** -m
    np.multiply(odds, closeness, out=out)
    out *= scale
