"""Affinity propagation clustering (APC; KPCA-APC-ML paper, Eq. 21-25), one pass per iteration."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numba
import numpy as np

from localization.base import Ints, Singles
from localization.threads import map_chunks

_STEADY_ITERATIONS = 15
_ROWS_PER_CHUNK = 1250
_BLOCK = 128


@dataclass(frozen=True)
class Exemplars:
    rows: Ints
    n_iterations: int
    converged: bool


class _Responsibilities(NamedTuple):
    """All r(i, j), in far less than a matrix: memory traffic is what an iteration costs.

    Eq. 21 subtracts row i's best offer from every s(i, j) but the best's own. So after damping,
    r(i, j) is a multiple of s(i, j), less `rivals[i]`, plus a bonus for each time j was the best.
    """

    rivals: Singles
    winners: Ints
    """(points, iterations): the best j."""
    bonuses: Singles
    own: Singles
    """r(i, i)."""


def affinity_propagation(
    similarity: Singles, damping: float, most_iterations: int = 200
) -> Exemplars:
    """Cluster by a square similarity matrix that has the preferences on its diagonal."""
    n = len(similarity)
    if n == 1:
        return Exemplars(np.array([0]), 0, converged=True)
    rivals, own, support = np.zeros((3, n), dtype=np.float32)
    winners = np.zeros((n, most_iterations), dtype=np.int64)
    history = _Responsibilities(rivals, winners, np.zeros_like(winners, dtype=np.float32), own)
    availability, leaders = np.zeros((n, n), dtype=np.float32), np.tile([0, 1], (n, 1))
    chunks = np.array_split(np.arange(n), -(-n // _ROWS_PER_CHUNK))
    chosen, n_steady, iteration = np.zeros(n, dtype=bool), 0, 0
    while n_steady < _STEADY_ITERATIONS and iteration < most_iterations:
        state = similarity, availability, history, support, leaders, damping, iteration
        support = np.sum(map_chunks(partial(_iterate, *state), chunks), axis=0)
        # The next pass begins by updating the availabilities; their diagonal is needed now.
        evidence = own + damping * availability.diagonal() + (1 - damping) * (support - own)
        previous, chosen = chosen, evidence > 0
        n_steady = n_steady + 1 if chosen.any() and (chosen == previous).all() else 1
        iteration += 1
    rows = _most_central(similarity, np.flatnonzero(chosen) if chosen.any() else np.array([0]))
    return Exemplars(rows, iteration, converged=n_steady == _STEADY_ITERATIONS)


def _most_central(similarity: Singles, exemplars: Ints) -> Ints:
    """Replace each exemplar by the member that its cluster is most similar to."""
    labels = similarity[:, exemplars].argmax(axis=1)
    labels[exemplars] = np.arange(len(exemplars))
    clusters = [np.flatnonzero(labels == label) for label in range(len(exemplars))]
    central = [rows[similarity[rows[:, None], rows].sum(axis=0).argmax()] for rows in clusters]
    return np.sort(central)


@numba.njit(nogil=True, cache=True, fastmath=True)
def _iterate(
    similarity: Singles,
    availability: Singles,
    history: _Responsibilities,
    support: Singles,
    leaders: Ints,
    damping: float,
    iteration: int,
    rows: Ints,
) -> Singles:
    """Update each row's availabilities and then its responsibilities, while it is in the cache.

    `support[j]` is r(j, j) plus the positive r(i, j) of every other i. Returns what `rows` add to
    the next one.
    """
    rivals, winners, bonuses, own = history
    zero, keep, rate = np.float32(0), np.float32(damping), np.float32(1 - damping)
    multiple, n = np.float32(1 - damping**iteration), len(similarity)
    next_multiple = keep * multiple + rate
    bonus_of, offers = np.zeros(n, np.float32), np.zeros(n, np.float32)
    new_support = np.zeros(n, np.float32)
    for i in rows:
        s, a, rival = similarity[i], availability[i], rivals[i]
        for past in range(iteration):
            bonus_of[winners[i, past]] += bonuses[i, past]
            bonuses[i, past] *= keep

        a_own = keep * a[i] + rate * (support[i] - own[i])  # Eq. 23
        for j in range(n):
            r = multiple * s[j] - rival + bonus_of[j]
            damped = keep * a[j] + rate * min(zero, support[j] - max(r, zero))  # Eq. 22, 25
            offers[j] = damped + s[j]
            a[j] = damped
        a[i], offers[i] = a_own, a_own + s[i]

        _find_leaders(offers, leaders[i])
        winner, best = leaders[i, 0], offers[leaders[i, 0]]
        bonus = rate * (best - offers[leaders[i, 1]])
        rivals[i] = rival = keep * rival + rate * best  # Eq. 21, 24
        winners[i, iteration], bonuses[i, iteration] = winner, bonus
        bonus_of[winner] += bonus / keep
        own[i] = next_multiple * s[i] - rival + keep * bonus_of[i]
        new_support[i] += min(own[i], zero)
        for j in range(n):
            new_support[j] += max(next_multiple * s[j] - rival + keep * bonus_of[j], zero)
        for past in range(iteration + 1):
            bonus_of[winners[i, past]] = zero
    return new_support


@numba.njit(nogil=True, cache=True, fastmath=True)
def _find_leaders(offers: Singles, leaders: Ints) -> None:
    """Update `leaders`, the places of the two largest offers, which seldom change."""
    first, second = leaders[0], leaders[1]
    if offers[second] > offers[first]:
        first, second = second, first
    for start in range(0, len(offers), _BLOCK):
        block, bar = offers[start : start + _BLOCK], offers[second]
        # Counting runs in SIMD, and rules out nearly every block.
        n_above = np.int32(0)
        for j in range(len(block)):
            n_above = np.int32(n_above + np.int32(block[j] > bar))
        if n_above > (start <= first < start + _BLOCK and offers[first] > bar):
            for j in range(start, start + len(block)):
                if offers[j] > offers[first]:
                    first, second = j, first
                elif offers[j] > offers[second] and j != first:
                    second = j
    leaders[0], leaders[1] = first, second
