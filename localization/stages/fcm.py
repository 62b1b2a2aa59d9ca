"""Fuzzy c-means (FCM-RDFL paper, Eq. 14-16)."""

from dataclasses import dataclass

import numpy as np

from localization.arrays import Floats, Singles
from localization.geometry import left_factor, right_factor


@dataclass(frozen=True)
class FuzzyClusters:
    centres: Floats
    n_iterations: int
    converged: bool


def fuzzy_c_means(
    points: Floats, centres: Floats, fuzziness: float, tolerance: float, most_iterations: int = 1000
) -> FuzzyClusters:
    """Iterate from `centres` until none of their coordinates moves by `tolerance`."""
    # Single precision halves the time, and is far finer than any useful tolerance.
    columns = np.ascontiguousarray(right_factor(points), dtype=np.float32)
    squares, weights = np.empty((2, len(centres), len(points)), dtype=np.float32)
    for iteration in range(1, most_iterations + 1):
        np.matmul(left_factor(centres).astype(np.float32), columns, out=squares)
        _membership_powers(squares, float(fuzziness), out=weights)
        sums = (weights @ columns.T).astype(float)  # its row of ones sums the weights
        previous, centres = centres, sums[:, :-2] / sums[:, -2:-1]  # Eq. 15
        if np.abs(centres - previous).max() < tolerance:
            return FuzzyClusters(centres, iteration, converged=True)
    return FuzzyClusters(centres, most_iterations, converged=False)


def _membership_powers(squares: Singles, m: float, out: Singles) -> None:
    """Eq. 14's memberships u, to the power m. Overwrites the (centres, points) `squares`.

    With the closeness c = nearest square / square, u is w / sum(w) for w = c^(1 / (m - 1)), and
    u^m is w c / sum(w)^m: one power per entry, and none that can overflow.
    """
    np.maximum(squares, 1e-20, out=squares)  # a point may sit on a centre
    closeness = np.divide(squares.min(axis=0), squares, out=squares)
    np.maximum(closeness, 1e-20 ** (1 - 1 / m), out=closeness)  # no centre may lose all weight
    odds = closeness if m == 2 else np.power(closeness, 1 / (m - 1), out=out)
    scale = odds.sum(axis=0) ** -m
    np.multiply(odds, closeness, out=out)
    out *= scale
