"""The fields as tables, and the likelihood of a scan in every cell."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from localization.auto.fields import Fields
from localization.auto.grid import BLOCK_CELLS
from localization.auto.residuals import Dependence
from localization.base import Floats, Ints, Singles

_CHANCE_RANGE = (0.012, 0.92)
"""No AP is certain to be heard or missed: it may have died or moved since the survey."""
_KEENNESS = np.array([-1.5, 0, 1.5], np.float32)
"""Phones hear more or fewer APs than the survey's did: shifts of every AP's log odds."""
_HEARING_WEIGHT = 0.8
"""Whether an AP is heard drifts more than how strong it is."""
_STRAY_DISCOUNT = 0.25
"""Hearing an AP where the survey seldom did says less than missing one that it usually heard."""
_OFFSET_MARGIN = 2.0
"""Widens the variance of the survey's offsets, for a phone that only resembles the survey's."""
_OTHER_PHONE_DB = 6.0
_OTHER_PHONE_ODDS = 0.2
"""That a scan comes from a phone with an offset of that SD, not from one like the survey's."""
_PATCHY_VARIANCE = 1.1
"""The extra variance of a signal where it is seldom heard, as a share."""
_TAIL = np.float32(1 / 3.5**2)
"""Beyond 3.5 SDs, the cost of a residual grows linearly ..."""
_WORST_MISFIT = np.float32(16)
"""... and near 5 SDs it stops: that AP has moved, and says nothing more."""
_NOISE_DOF = 20.0
_UNTEMPERED_APS = 8.0
_LEAST_OVERLAP = 0.5
"""A block is skipped if it knows under this share of the APs that the best block knows."""

_MEAN, _PRECISION, _GAIN = range(3)


class SignalMap:
    """Holds a row of cells for each AP heard around a block, and one for that AP elsewhere."""

    def __init__(self, fields: Fields, dependence: Dependence) -> None:
        self._signal_weights = dependence.signal_weights.astype(np.float32)
        self._hearing_weights = _HEARING_WEIGHT * dependence.hearing_weights.astype(np.float32)
        self._offsets_db2 = np.float32(_OFFSET_MARGIN * dependence.offset_db2) + np.array(
            [0.01, _OTHER_PHONE_DB**2], np.float32
        )
        n_blocks, n_aps = len(fields.aps_of_block), len(self._signal_weights)
        n_rows = n_aps + sum(map(len, fields.aps_of_block))
        self._table = np.empty((n_rows, 3, BLOCK_CELLS), np.float32)
        self._row_of = np.tile(np.arange(n_aps, dtype=np.int32), (n_blocks, 1))
        self._silence = np.empty((len(_KEENNESS), n_blocks, BLOCK_CELLS), np.float32)

        faint_dbm = np.nanpercentile(fields.survey.mean_dbm, 5)
        unknown_db2 = fields.covariances.shadowing.variance + fields.unexplained_db2
        never = np.zeros((n_aps, 1))
        elsewhere = self._fill(0, np.arange(n_aps), faint_dbm + never, unknown_db2 + never, never)
        row = n_aps
        for block, aps in enumerate(fields.aps_of_block):
            here = self._fill(row, aps, *fields.predict(block))
            self._silence[:, block] = (here - elsewhere[:, aps]).sum(axis=1) + elsewhere.sum(axis=1)
            self._row_of[block, aps] = row + np.arange(len(aps))
            row += len(aps)

    def _fill(
        self, row: int, aps: Ints, mean_dbm: Floats, variance_db2: Floats, chance: Floats
    ) -> Singles:
        """Write rows. Returns the log likelihood of a miss, by (keenness, AP, cell)."""
        precision = 1 / (variance_db2 * (1 + _PATCHY_VARIANCE * (1 - chance)))
        chance = np.interp(chance, (0, 1), _CHANCE_RANGE)
        log_odds = logit(chance).astype(np.float32)
        hearing, signal = self._hearing_weights[aps, None], self._signal_weights[aps, None]
        gain = hearing * (log_odds - _STRAY_DISCOUNT * np.log(chance))
        gain += signal * np.log(precision) / 2
        self._table[row : row + len(aps)] = np.stack([mean_dbm, precision, gain], axis=1)
        return -hearing * np.log1p(np.exp(log_odds + _KEENNESS[:, None, None]))

    def log_likelihood(self, aps: Ints, readings_dbm: Floats) -> tuple[Ints, Singles]:
        """The blocks worth a look, and by (block, cell) the log likelihood of these readings."""
        rows, weights = self._row_of.take(aps, axis=1), self._signal_weights[aps]
        overlap = (rows >= len(self._signal_weights)).sum(axis=1)
        blocks = np.flatnonzero(overlap >= _LEAST_OVERLAP * overlap.max())
        sums = np.zeros((5, len(blocks), BLOCK_CELLS), np.float32)
        gain, misfit, narrowing = sums[0], sums[1:3], sums[3:]
        scan = readings_dbm.astype(np.float32), weights
        _compare(self._table, rows[blocks], *scan, self._offsets_db2, gain, misfit, narrowing)
        # Student's t over the whole scan, whose noise may be above or below the survey's.
        n_aps = weights.sum()
        signal = (_NOISE_DOF + n_aps) * np.log1p(misfit / _NOISE_DOF) + np.log(narrowing)
        signal /= -2
        signal[1] += np.log(_OTHER_PHONE_ODDS)
        keenness = _KEENNESS * self._hearing_weights[aps].sum()
        hearing = self._silence[:, blocks] + keenness[:, None, None]
        # What the map gets wrong is shared between APs, and does not average out.
        temperature = np.sqrt(max(n_aps, 1) / _UNTEMPERED_APS)
        return blocks, (gain + _log_sum(signal) + _log_sum(hearing)) / temperature


def _log_sum(logs: Singles) -> Singles:
    """scipy's logsumexp along the first axis, which alone would take longer than a fix."""
    largest = logs.max(axis=0)
    return largest + np.log(np.exp(np.maximum(logs - largest, -30)).sum(axis=0))


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _compare(
    table: Singles,
    rows: NDArray[np.int32],
    readings_dbm: Singles,
    weights: Singles,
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
    for block in range(len(rows)):
        # Least squares, and then once more with the outliers weighted down.
        for tail in (np.float32(0), _TAIL):
            for cell in range(BLOCK_CELLS):
                offset[cell] = pull[cell] / (hold[cell] + one / offsets_db2[1]) if tail else 0
                pull[cell] = hold[cell] = 0
            for ap in range(len(weights)):
                row, dbm, weight = table[rows[block, ap]], readings_dbm[ap], weights[ap]
                for cell in range(BLOCK_CELLS):
                    residual, precision = dbm - row[_MEAN, cell], row[_PRECISION, cell]
                    error = residual - offset[cell]
                    trust = weight * precision / (one + tail * error * error * precision)
                    pull[cell] += trust * residual
                    hold[cell] += trust
        for phone in range(len(offsets_db2)):
            total, prior_db2 = misfit[phone, block], offsets_db2[phone]
            for cell in range(BLOCK_CELLS):
                narrowing[phone, block, cell] = one + prior_db2 * hold[cell]
                offset[cell] = pull[cell] / (hold[cell] + one / prior_db2)
                total[cell] = offset[cell] * offset[cell] / prior_db2
            for ap in range(len(weights)):
                row, dbm, weight = table[rows[block, ap]], readings_dbm[ap], weights[ap]
                for cell in range(BLOCK_CELLS):
                    error = dbm - row[_MEAN, cell] - offset[cell]
                    root = np.sqrt(one + _TAIL * error * error * row[_PRECISION, cell])
                    total[cell] += weight * min(two / _TAIL * (root - one), _WORST_MISFIT)
        for ap in range(len(weights)):
            row, total = table[rows[block, ap]], gain[block]
            for cell in range(BLOCK_CELLS):
                total[cell] += row[_GAIN, cell]
