"""k-means++. A fit calls it per subarea, where scikit-learn's set-up alone would dominate."""

import numpy as np

from localization.arrays import Floats, Ints
from localization.geometry import squared_lengths

_MOST_ITERATIONS = 100


def seed_centres(points: Floats, n_centres: int, rng: np.random.Generator) -> Floats:
    """Draw points with odds of their squared distance to those already drawn.

    Fewer come back where the points have fewer distinct values.
    """
    lengths = squared_lengths(points)
    chosen = [int(rng.integers(len(points)))]
    nearest = np.full(len(points), np.inf)
    for draw in rng.random(n_centres - 1):
        squares = lengths + lengths[chosen[-1]] - 2 * (points @ points[chosen[-1]])
        nearest = np.minimum(nearest, np.where(squares > 1e-12 * lengths, squares, 0))
        odds = nearest.cumsum()
        if odds[-1] == 0:
            break
        chosen.append(int(odds.searchsorted(draw * odds[-1], side="right")))
    return points[chosen]


def k_means(points: Floats, centres: Floats) -> Ints:
    """The label of each point, by Lloyd's iteration from `centres`."""
    labels = np.full(len(points), -1)
    for _ in range(_MOST_ITERATIONS):
        squares = squared_lengths(centres) - 2 * points @ centres.T  # less a point's own length
        previous, labels = labels, squares.argmin(axis=1)
        if (labels == previous).all():
            break
        members = labels == np.unique(labels)[:, None]
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return labels
