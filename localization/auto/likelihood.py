"""The likelihood of scans in the cells of the blocks that are worth a look."""

from collections.abc import Iterator

import numba
import numpy as np
from numpy.typing import NDArray

from localization.arrays import Floats, Ints, Singles
from localization.auto.grid import BLOCK_CELLS
from localization.auto.signal_map import KEENNESS, SignalMap

_OFFSET_MARGIN = 2.0
"""Widens the variance of the survey's offsets, for a phone that only resembles the survey's."""
_OTHER_PHONE_DB = 6.0
_OTHER_PHONE_ODDS = 0.2
"""That a scan comes from a phone with an offset of that SD, not from one like the survey's."""
_TAIL = np.float32(1 / 3.5**2)
"""Beyond 3.5 SDs, the cost of a residual grows linearly ..."""
_WORST_MISFIT = np.float32(16)
"""... and near 5 SDs it stops: that AP has moved, and says nothing more."""
_NOISE_DOF = 20.0
_UNTEMPERED_APS = 8.0
_LEAST_OVERLAP = 0.5
"""A block is skipped if it knows under this share of the APs that the best block knows."""

_PAIRS_AT_ONCE = 128
"""Of a scan and a block: enough to pay for NumPy's calls, and few enough to stay in the cache."""

_NOT_HEARD_DBM = -1000.0
"""In place of NaN, which a kernel with fast maths cannot test for."""
_MEAN, _PRECISION, _GAIN = range(3)


def log_likelihoods(signal_map: SignalMap, rss: Floats) -> Iterator[tuple[Ints, Ints, Singles]]:
    """In batches of whole scans: pairs of a scan and a block, and each pair's row of cells."""
    heard = np.isfinite(rss)
    overlap = heard.astype(np.float32) @ signal_map.knows
    scan, block = np.nonzero(overlap >= _LEAST_OVERLAP * overlap.max(axis=1, keepdims=True))
    votes = (heard * signal_map.signal_weights).sum(axis=1)
    hearing_votes = (heard * signal_map.hearing_weights).sum(axis=1)
    # What the map gets wrong is shared between APs, and does not average out. A scan that hears
    # nothing says nothing.
    tempering = np.where(heard.any(axis=1), np.sqrt(_UNTEMPERED_APS / votes.clip(1)), 0)
    readings_dbm = np.where(heard, rss, _NOT_HEARD_DBM).astype(np.float32)
    starts = np.unique(np.searchsorted(scan, scan[::_PAIRS_AT_ONCE]))
    for scans, blocks in zip(np.split(scan, starts[1:]), np.split(block, starts[1:]), strict=True):
        logs = _of_readings(signal_map, readings_dbm, scans, blocks, votes[scans, None])
        keenness = KEENNESS[:, None, None] * hearing_votes[scans, None]
        logs += _log_sum(signal_map.silence[:, blocks] + keenness)
        logs *= tempering[scans, None]
        yield scans, blocks, logs


def _of_readings(
    signal_map: SignalMap, readings_dbm: Singles, scans: Ints, blocks: Ints, votes: Singles
) -> Singles:
    """The part that the APs heard contribute, from the survey's phone or another."""
    offsets_db2 = _OFFSET_MARGIN * signal_map.offset_db2 + np.array([0.01, _OTHER_PHONE_DB**2])
    sums = np.zeros((5, len(blocks), BLOCK_CELLS), np.float32)
    gain, misfit, narrowing = sums[0], sums[1:3], sums[3:]
    tables = signal_map.table, signal_map.row_of, signal_map.signal_weights
    pairs = readings_dbm, np.ascontiguousarray(scans), np.ascontiguousarray(blocks)
    _compare(*tables, *pairs, offsets_db2.astype(np.float32), gain, misfit, narrowing)
    # Student's t over the whole scan, whose noise may be above or below the survey's.
    signal = (_NOISE_DOF + votes) * np.log(1 + misfit / _NOISE_DOF) + np.log(narrowing)
    signal /= -2
    signal[1] += np.float32(np.log(_OTHER_PHONE_ODDS))
    return gain + _log_sum(signal)


def _log_sum(logs: Singles) -> Singles:
    """scipy's logsumexp along the first axis, which alone would take longer than a fix."""
    largest = logs.max(axis=0)
    logs -= largest
    np.exp(np.maximum(logs, -30, out=logs), out=logs)
    return largest + np.log(logs.sum(axis=0))


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _compare(
    table: Singles,
    row_of: NDArray[np.int32],
    weights: Singles,
    readings_dbm: Singles,
    scans: Ints,
    blocks: Ints,
    offsets_db2: Singles,
    gain: Singles,
    misfit: Singles,
    narrowing: Singles,
) -> None:
    """Add up a scan's terms in each cell, with its offset integrated out (Laplace's method).

    For each prior variance of the offset, `misfit` is the pseudo-Huber chi-square at the best
    offset, and `narrowing` is that prior variance over the posterior's.
    """
    one, two = np.float32(1), np.float32(2)
    offset = np.empty(BLOCK_CELLS, np.float32)
    pull = np.empty(BLOCK_CELLS, np.float32)
    hold = np.empty(BLOCK_CELLS, np.float32)
    heard = np.empty(len(weights), np.int64)
    for pair in range(len(scans)):
        scan_dbm, rows, count = readings_dbm[scans[pair]], row_of[blocks[pair]], 0
        for ap in range(len(weights)):
            heard[count] = ap
            count += scan_dbm[ap] > _NOT_HEARD_DBM
        # Least squares, and then once more with the outliers weighted down.
        for tail in (np.float32(0), _TAIL):
            for cell in range(BLOCK_CELLS):
                offset[cell] = pull[cell] / (hold[cell] + one / offsets_db2[1]) if tail else 0
                pull[cell] = hold[cell] = 0
            for ap in heard[:count]:
                row, dbm, weight = table[rows[ap]], scan_dbm[ap], weights[ap]
                for cell in range(BLOCK_CELLS):
                    residual, precision = dbm - row[_MEAN, cell], row[_PRECISION, cell]
                    error = residual - offset[cell]
                    trust = weight * precision / (one + tail * error * error * precision)
                    pull[cell] += trust * residual
                    hold[cell] += trust
        for phone in range(len(offsets_db2)):
            total, prior_db2 = misfit[phone, pair], offsets_db2[phone]
            for cell in range(BLOCK_CELLS):
                narrowing[phone, pair, cell] = one + prior_db2 * hold[cell]
                offset[cell] = pull[cell] / (hold[cell] + one / prior_db2)
                total[cell] = offset[cell] * offset[cell] / prior_db2
            for ap in heard[:count]:
                row, dbm, weight = table[rows[ap]], scan_dbm[ap], weights[ap]
                for cell in range(BLOCK_CELLS):
                    error = dbm - row[_MEAN, cell] - offset[cell]
                    root = np.sqrt(one + _TAIL * error * error * row[_PRECISION, cell])
                    total[cell] += weight * min(two / _TAIL * (root - one), _WORST_MISFIT)
        for ap in heard[:count]:
            row, total = table[rows[ap]], gain[pair]
            for cell in range(BLOCK_CELLS):
                total[cell] += row[_GAIN, cell]
