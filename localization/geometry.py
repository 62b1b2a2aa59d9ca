"""Distances and samples among fingerprints, for the stages that compare them all with all."""

import numpy as np

from localization.base import Floats, Ints


def squared_lengths(rows: Floats) -> Floats:
    return (rows * rows).sum(axis=1)


def squared_distances(first: Floats, second: Floats) -> Floats:
    """(first, second) squared Euclidean distances, by one matrix product."""
    squares = (-2 * first) @ second.T
    squares += squared_lengths(first)[:, None]
    squares += squared_lengths(second)
    return np.maximum(squares, 0, out=squares)


def group_means(rows: Floats, labels: Ints) -> Floats:
    """The mean row of each label. Every label from 0 to the largest must occur."""
    sizes = np.bincount(labels)
    ordered = rows[np.argsort(labels, kind="stable")]
    return np.add.reduceat(ordered, np.cumsum(sizes) - sizes) / sizes[:, None]


def landmarks(n_points: int, most: int, rng: np.random.Generator) -> Ints:
    """Every row number, or a random one from each of `most` equal runs of rows.

    RPs are in order of position, so this spreads the landmarks over the whole building.
    """
    if n_points <= most:
        return np.arange(n_points)
    edges = np.arange(most + 1) * n_points // most
    return rng.integers(edges[:-1], edges[1:])
