"""Affinity propagation clustering (APC; KPCA-APC-ML paper, Eq. 21-25), one pass per iteration."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from localization.base import Ints

Singles = NDArray[np.float32]

_STEADY_ITERATIONS = 15


@dataclass(frozen=True)
class Exemplars:
    rows: Ints
    n_iterations: int
    converged: bool


def affinity_propagation(
    similarity: Singles, damping: float, most_iterations: int = 200
) -> Exemplars:
    """Cluster by a square similarity matrix that has the preferences on its diagonal."""
    responsibility, availability = np.zeros((2, *similarity.shape), dtype=np.float32)
    support, next_support, scratch = np.zeros((3, len(similarity)), dtype=np.float32)
    keep = np.float32(damping)
    chosen, n_steady, iteration = np.zeros(len(similarity), dtype=bool), 0, 0
    while n_steady < _STEADY_ITERATIONS and iteration < most_iterations:
        _pass_messages(
            similarity, responsibility, availability, support, next_support, scratch, keep
        )
        support, next_support = next_support, support
        # The next pass begins by updating the availabilities; their diagonal is needed now.
        own = responsibility.diagonal()
        evidence = own + keep * availability.diagonal() + (1 - keep) * (support - own)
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
def _pass_messages(
    similarity: Singles,
    responsibility: Singles,
    availability: Singles,
    support: Singles,
    next_support: Singles,
    offers: Singles,
    keep: np.float32,
) -> None:
    """Update each row's availabilities and then its responsibilities, while it is in the cache.

    `support[j]` is r(j, j) plus the positive r(i, j) of every other i, as in Eq. 22.
    """
    zero, rate = np.float32(0), np.float32(1) - keep
    n = len(similarity)
    for j in range(n):
        next_support[j] = zero
    for i in range(n):
        s, r, a = similarity[i], responsibility[i], availability[i]
        own = keep * a[i] + rate * (support[i] - r[i])  # Eq. 23
        for j in range(n):
            a[j] = keep * a[j] + rate * min(zero, support[j] - max(r[j], zero))  # Eq. 22, 25
            offers[j] = a[j] + s[j]
        a[i], offers[i] = own, own + s[i]

        top, best, second = _two_best(offers)
        r[top] += rate * (best - second) / keep  # its rival is the second best, not itself
        for j in range(n):
            r[j] = keep * r[j] + rate * (s[j] - best)  # Eq. 21, 24
            next_support[j] += max(r[j], zero)
        next_support[i] += min(r[i], zero)


@numba.njit(nogil=True, cache=True, fastmath=True)
def _two_best(values: Singles) -> tuple[int, np.float32, np.float32]:
    """Where the largest value is, that value, and the next largest."""
    top, best, second = 0, np.float32(-3e38), np.float32(-3e38)
    for start in range(0, len(values), 64):
        block = values[start : start + 64]
        # Counting runs in SIMD, and rules out nearly every block.
        n_above = np.int32(0)
        for j in range(len(block)):
            n_above = np.int32(n_above + (block[j] > second))
        if n_above:
            for j in range(len(block)):
                if block[j] > best:
                    top, best, second = start + j, block[j], best
                elif block[j] > second:
                    second = block[j]
    return top, best, second
