"""Affinity propagation clustering (APC; KPCA-APC-ML paper, Eq. 21-25).

An iteration costs what it reads from memory, so the messages are kept in a form that lets it pass
over blocks of points that are too unlike point i to matter to it. That pays when alike points are
near in the order. In any order, the result is that of the plain form.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numba
import numpy as np

from localization.arrays import Ints, Singles

_STEADY_ITERATIONS = 15
_BLOCK = 64
_HUGE = 1e30
_MOST_POINTS_UNSORTED = 1000
"""For so few, sorting costs as much as it saves."""


@dataclass(frozen=True)
class Exemplars:
    rows: Ints
    n_iterations: int
    converged: bool


class _Messages(NamedTuple):
    """The damped responsibilities r and availabilities a.

    Eq. 21 subtracts row i's best offer, a + s, from every s(i, j) but the best's own. So r(i, j) is
    a multiple of s(i, j), less `rivals[i]`, plus a bonus for each time that j was the best.

    Eq. 22 gives the same to every i whose r(i, j) is not positive. So a(i, j) is `common[j]` plus
    a fading multiple of `departures[i, j]`, which is written to only where r(i, j) is positive.
    """

    rivals: Singles
    winners: Ints
    """(points, iterations): the best j."""
    bonuses: Singles
    own: Singles
    """r(i, i)."""
    support: Singles
    """r(j, j) plus the positive r(i, j) of every other i."""
    common: Singles
    departures: Singles
    peaks: Singles
    """(points, blocks): the largest s(i, j) in each block of j; huge where it cannot be skipped."""
    leaders: Ints
    """(points, 2): the j of the two best offers."""


def affinity_propagation(
    similarity: Singles, damping: float, most_iterations: int = 200, refine: bool = True
) -> Exemplars:
    """Cluster by a square similarity matrix that has the preferences on its diagonal.

    To `refine` is to move each exemplar to its cluster's most central member at the end, as
    scikit-learn does and the paper does not.
    """
    if len(similarity) <= _MOST_POINTS_UNSORTED:
        found = _pass_messages(similarity, damping, most_iterations)
    else:
        order = _alike_together(similarity)
        found = _pass_messages(similarity.take(order, 0).take(order, 1), damping, most_iterations)
        found = replace(found, rows=np.sort(order[found.rows]))
    return replace(found, rows=_most_central(similarity, found.rows)) if refine else found


def _alike_together(similarity: Singles) -> Ints:
    """An order by the most similar of some pivots, each of which follows one that is like it."""
    pivots = np.arange(0, len(similarity), _BLOCK // 2)
    onward, tour = similarity[np.ix_(pivots, pivots)], [0]
    for _ in pivots[1:]:
        onward[:, tour[-1]] = -np.inf
        tour.append(onward[tour[-1]].argmax())
    return similarity[pivots[tour]].argmax(axis=0).argsort(kind="stable")


def _pass_messages(similarity: Singles, damping: float, most_iterations: int) -> Exemplars:
    n = len(similarity)
    if n == 1:
        return Exemplars(np.array([0]), 0, converged=True)
    messages = _no_messages(similarity, most_iterations)
    own, support = messages.own, messages.support
    common, departures = messages.common, messages.departures
    chosen, n_steady, iteration, fading = np.zeros(n, dtype=bool), 0, 0, 1.0
    while n_steady < _STEADY_ITERATIONS and iteration < most_iterations:
        common += (1 - damping) * (np.minimum(support, 0) - common)
        fading *= damping
        if fading < 1e-6:  # long before the departures outgrow single precision
            departures *= fading
            fading = 1.0
        _iterate(similarity, messages, damping, fading, iteration)
        # The next iteration begins by updating the availabilities; their diagonal is needed now.
        available = common + fading * departures.diagonal()
        previous, chosen = chosen, own + damping * available + (1 - damping) * (support - own) > 0
        n_steady = n_steady + 1 if chosen.any() and (chosen == previous).all() else 1
        iteration += 1
    rows = np.flatnonzero(chosen) if chosen.any() else np.array([0])
    return Exemplars(rows, iteration, converged=n_steady == _STEADY_ITERATIONS)


def _no_messages(similarity: Singles, most_iterations: int) -> _Messages:
    n = len(similarity)
    rivals, own, support, common = np.zeros((4, n), dtype=np.float32)
    winners = np.zeros((n, most_iterations), dtype=np.int64)
    bonuses, departures = np.zeros(winners.shape, np.float32), np.zeros((n, n), np.float32)
    peaks = np.maximum.reduceat(similarity, np.arange(0, n, _BLOCK), axis=1)
    peaks[np.arange(n), np.arange(n) // _BLOCK] = _HUGE
    leaders = np.tile([0, 1], (n, 1))
    return _Messages(rivals, winners, bonuses, own, support, common, departures, peaks, leaders)


def _most_central(similarity: Singles, exemplars: Ints) -> Ints:
    """Replace each exemplar by the member that its cluster is most similar to."""
    labels = similarity[:, exemplars].argmax(axis=1)
    labels[exemplars] = np.arange(len(exemplars))
    clusters = [np.flatnonzero(labels == label) for label in range(len(exemplars))]
    central = [rows[similarity[rows[:, None], rows].sum(axis=0).argmax()] for rows in clusters]
    return np.sort(central)


@numba.njit(nogil=True, cache=True, fastmath=True)
def _iterate(
    similarity: Singles, messages: _Messages, damping: float, fading: float, iteration: int
) -> None:
    """Update each row's availabilities and then its responsibilities."""
    rivals, winners, bonuses, own, support, common, departures, peaks, leaders = messages
    zero, keep, rate = np.float32(0), np.float32(damping), np.float32(1 - damping)
    multiple, step = np.float32(1 - damping**iteration), np.float32(rate / fading)
    next_multiple, n = keep * multiple + rate, len(similarity)
    bonus_of, new_support = np.zeros(n, np.float32), np.zeros(n, np.float32)
    for i in range(n):
        s, d, rival = similarity[i], departures[i], rivals[i]
        for past in range(iteration):
            bonus_of[winners[i, past]] += bonuses[i, past]
            bonuses[i, past] *= keep

        d_own = d[i] + step * (max(support[i], zero) - own[i])  # Eq. 23
        for block in range(peaks.shape[1]):
            if multiple * peaks[i, block] > rival:
                for j in range(*_bounds(block, n)):
                    r = max(multiple * s[j] - rival + bonus_of[j], zero)
                    d[j] += step * (min(support[j] - r, zero) - min(support[j], zero))  # Eq. 22
        d[i] = d_own

        best, second = _best_offers(s, d, common, np.float32(fading), peaks[i], leaders[i])
        winner, bonus = leaders[i, 0], rate * (best - second)
        rivals[i] = rival = keep * rival + rate * best  # Eq. 21, 24
        winners[i, iteration], bonuses[i, iteration] = winner, bonus
        peaks[i, winner // _BLOCK] = _HUGE
        bonus_of[winner] += bonus / keep

        own[i] = next_multiple * s[i] - rival + keep * bonus_of[i]
        new_support[i] += min(own[i], zero)
        for block in range(peaks.shape[1]):
            if next_multiple * peaks[i, block] > rival:
                for j in range(*_bounds(block, n)):
                    new_support[j] += max(next_multiple * s[j] - rival + keep * bonus_of[j], zero)
        for past in range(iteration + 1):
            bonus_of[winners[i, past]] = zero
    for j in range(n):
        support[j] = new_support[j]


@numba.njit(nogil=True, cache=True, fastmath=True)
def _best_offers(
    s: Singles, d: Singles, common: Singles, fading: np.float32, peaks: Singles, leaders: Ints
) -> tuple[np.float32, np.float32]:
    """A row's two largest a + s. Their places, `leaders`, seldom change, so they set the bar."""
    top, runner_up = leaders[0], leaders[1]
    best = s[top] + common[top] + fading * d[top]
    second = s[runner_up] + common[runner_up] + fading * d[runner_up]
    if second > best:
        top, best, runner_up, second = runner_up, second, top, best
    for block in range(len(peaks)):
        if peaks[block] <= second:  # off the diagonal, a is never positive
            continue
        start, end = _bounds(block, len(s))
        n_above = np.int32(0)  # counting runs in SIMD, and rules out most blocks
        for j in range(start, end):
            n_above = np.int32(n_above + np.int32(s[j] + common[j] + fading * d[j] > second))
        if n_above > (top // _BLOCK == block and best > second):
            for place in range(np.int64(start), np.int64(end)):
                offer = s[place] + common[place] + fading * d[place]
                if offer > second and place != top:
                    runner_up, second = place, offer
                    if second > best:
                        top, best, runner_up, second = runner_up, second, top, best
    leaders[0], leaders[1] = top, runner_up
    return best, second


@numba.njit(nogil=True, cache=True)
def _bounds(block: int, n: int) -> tuple[np.uint64, np.uint64]:
    """Unsigned, which frees a loop between them of index checks and lets in SIMD."""
    return np.uint64(block * _BLOCK), np.uint64(min((block + 1) * _BLOCK, n))
