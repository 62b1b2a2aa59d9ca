"""The fields as tables: what a scan is expected to read in every cell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from localization.arrays import Ints, Singles
from localization.auto.fields import Fields
from localization.auto.grid import BLOCK_CELLS, TILE_CELLS
from localization.auto.residuals import ErrorModel
from localization.threads import map_chunks

_CHANCE_RANGE = (0.012, 0.92)
"""No AP is certain to be heard or missed: it may have died or moved since the survey."""
SENSITIVITY_SHIFTS = np.array([-1.5, 0, 1.5], np.float32)
"""Shifts of every AP's log odds of being heard, for a more or less sensitive phone."""
_HEARING_WEIGHT = 0.8
"""Below 1, since whether an AP is heard drifts more over time than its RSS."""
_STRAY_DISCOUNT = 0.25
"""Hearing an AP where the survey seldom did says less than missing one that it usually heard."""
_RARE_AP_VARIANCE = 1.1
"""The extra variance of a signal where it is seldom heard, as a share."""
EXTRA_NOISE_DB = 6.5
"""What a noisy scan typically has beyond the survey's noise. It adds in quadrature."""
WEAK_PHONE_DB = -12.0
"""The typical offset of a weak phone, or one in a bag, which misses the APs that fall too low."""
_FADE_OUT_DB = 4.0
"""The scale of the logistic curve by which it loses them, about the survey's faint readings."""


class Tables(NamedTuple):
    """A row of cells for each AP heard around a tile, and one for that AP elsewhere."""

    rows: Singles
    """(rows, 5, cells): a reading's mean and precision; then what a hit, rather than a miss, adds
    to the log likelihood of a quiet scan, a noisy scan and a weak phone's, before its misfit."""
    row_of: NDArray[np.int32]
    """(tiles, APs)"""
    log_none_heard: Singles
    """(tiles, sensitivity, cells): the log likelihood of hearing nothing, for each of the
    `SENSITIVITY_SHIFTS` and then for a weak phone."""

    def of_cells(self, cells: Ints) -> "Tables":
        """New tables whose tiles are made of these cells. The last is filled up with repeats."""
        chosen = np.resize(cells, (-(-len(cells) // TILE_CELLS), TILE_CELLS))
        tiles, within = np.divmod(chosen, TILE_CELLS)
        n_aps = self.row_of.shape[1]
        rows, row_of = [self.rows[:n_aps]], np.tile(np.arange(n_aps), (len(chosen), 1))
        count = n_aps
        for number, (tile, cell) in enumerate(zip(tiles, within, strict=True)):
            aps = np.flatnonzero((self.row_of[tile] >= n_aps).any(axis=0))
            rows.append(self.rows[self.row_of[np.ix_(tile, aps)].T, :, cell].swapaxes(1, 2))
            row_of[number, aps] = np.arange(count, count := count + len(aps))
        none_heard = self.log_none_heard[tiles, :, within].swapaxes(1, 2).copy()
        return Tables(np.concatenate(rows).copy(), row_of.astype(np.int32), none_heard)


class SignalMap:
    """The `tables` of all of a grid's cells, and the `sketch`, which has only its probes."""

    def __init__(self, fields: Fields, error_model: ErrorModel) -> None:
        self.signal_weights = error_model.signal_weights.astype(np.float32)
        self.hearing_weights = _HEARING_WEIGHT * error_model.hearing_weights.astype(np.float32)
        self.offset_db2 = error_model.offset_db2
        self.grid, n_aps = fields.grid, len(self.signal_weights)
        shape = len(fields.aps_of_block), BLOCK_CELLS // TILE_CELLS
        sizes = [shape[1] * len(aps) for aps in fields.aps_of_block]
        *first_rows, n_rows = np.cumsum([n_aps, *sizes])
        self._rows = np.empty((n_rows, 5, TILE_CELLS), np.float32)
        row_of = np.tile(np.arange(n_aps, dtype=np.int32), (*shape, 1))
        none_heard = np.empty((*shape, len(SENSITIVITY_SHIFTS) + 1, TILE_CELLS), np.float32)

        self._faint_dbm = faint_dbm = float(np.nanpercentile(fields.survey.mean_dbm, 5))
        unknown_db2 = fields.model.shadowing.variance + fields.unexplained_db2
        never = np.zeros((n_aps, TILE_CELLS), np.float32)
        elsewhere = self._fill(0, np.arange(n_aps), faint_dbm + never, unknown_db2 + never, never)
        elsewhere = elsewhere[..., :1]

        def fill_block(block: int) -> None:
            row, aps = first_rows[block], fields.aps_of_block[block]
            here = self._fill(row, aps, *fields.predict(block))
            total = (here - elsewhere[:, aps]).sum(axis=1) + elsewhere.sum(axis=1)
            none_heard[block] = total.reshape(len(total), -1, TILE_CELLS).swapaxes(0, 1)
            row_of[block][:, aps] = row + np.arange(sizes[block]).reshape(-1, shape[1]).T

        map_chunks(fill_block, range(shape[0]))
        self.tables = Tables(self._rows, np.concatenate(row_of), np.concatenate(none_heard))
        self.heard_near = (row_of[:, 0] >= n_aps).T.astype(np.float32)  # (APs, blocks)
        self.sketch = self.tables.of_cells(self.grid.probes)

    def _fill(
        self, row: int, aps: Ints, mean_dbm: Singles, variance_db2: Singles, chance: Singles
    ) -> Singles:
        """Write rows. Returns the log likelihood of a miss, by (sensitivity, AP, cell)."""
        precision = 1 / (variance_db2 * (1 + _RARE_AP_VARIANCE * (1 - chance)))
        noisy_db2 = 1 / precision + EXTRA_NOISE_DB**2
        # The logistic function, as tanh, which is quick and cannot overflow.
        margin_db = mean_dbm + (WEAK_PHONE_DB - self._faint_dbm)
        weak = chance * (1 + np.tanh(margin_db / (2 * _FADE_OUT_DB))) / 2
        least, most = _CHANCE_RANGE
        chance, weak = (least + (most - least) * each for each in (chance, weak))
        odds, stray = chance / (1 - chance), _STRAY_DISCOUNT * np.log(chance)
        hearing, signal = self.hearing_weights[aps, None], self.signal_weights[aps, None] / 2
        hit, noisy = hearing * (np.log(odds) - stray), signal * np.log(noisy_db2)
        weak_hit = hearing * (np.log(weak / (1 - weak)) - stray)
        quiet = hit + signal * np.log(precision)
        columns: list[NDArray] = [mean_dbm, precision, quiet, hit - noisy, weak_hit - noisy]
        for column, values in enumerate(columns):
            by_tile = values.reshape(-1, TILE_CELLS)
            self._rows[row : row + len(by_tile), column] = by_tile
        shifted_odds = odds * np.exp(SENSITIVITY_SHIFTS[:, None, None])
        return -hearing * np.log(1 + np.concatenate([shifted_odds, [weak / (1 - weak)]]))
