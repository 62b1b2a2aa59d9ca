"""Folds of a survey, so that nothing is tested at a place that was trained on."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from localization.folds import held_out_groups, on_a_walk
from simulator.arrays import Ints, Mask
from simulator.draws import Draws
from simulator.errors import InputError
from simulator.scans import Scans

_BUFFER_M, _COPIES_WITHIN_M = 0.25, 3.0


def has_several_walks(scans: Scans) -> bool:
    return scans.walk is not None and len(set(scans.walk)) > 1


def fold_groups(scans: Scans) -> Ints:
    """The group that each scan is held out with: its walk, or else its place."""
    if scans.walk is not None and has_several_walks(scans):
        return np.unique(scans.walk.astype(str), return_inverse=True)[1]
    return held_out_groups(scans.positions)


def folds_by_place(scans: Scans, count: int, seed: int) -> Ints:
    """Each scan's fold. A walk is held out whole; without walks, a place or a stretch of a path."""
    group = fold_groups(scans)
    if min(count, group.max() + 1) < 2:
        raise InputError(
            "cross-validation needs at least 2 folds and 2 positions; give a test file"
        )
    shuffled = np.argsort(Draws(seed).keys("folds", np.arange(group.max() + 1)))
    return shuffled[group] % count


def training_rows(scans: Scans, fold: Ints) -> Iterator[Mask]:
    """For each fold, the scans to train on: the other folds, less what a walk would leak.

    That is the scans next to a held-out stretch, and copies of its scans: a device that logs
    faster than it scans repeats its last readings as it moves on.
    """
    if has_several_walks(scans):  # Another walk along the same path is no leak.
        yield from (fold != number for number in range(fold.max() + 1))
        return
    walk = np.flatnonzero(on_a_walk(scans.positions))
    walk_m = scans.positions[walk]
    readings = np.array([hash(row.tobytes()) for row in scans.rss[walk]])
    for number in range(fold.max() + 1):
        train, held = fold != number, fold[walk] == number
        if held.any():
            away_m = KDTree(walk_m[held]).query(walk_m, distance_upper_bound=_COPIES_WITHIN_M)[0]
            copied = np.isin(readings, readings[held]) & np.isfinite(away_m)
            train[walk[(away_m.round(6) <= _BUFFER_M) | copied]] = False
        yield train
