"""The chance of each reading given the mean signal, tabulated from a receiver's settings.

Noise, fading and outliers are independent errors in dB, so their distributions convolve. Detection
and rounding then act on the sum.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chndtr, ndtr

from simulator.arrays import Floats
from simulator.scenario.measurement import Receiver

FINE_STEP_DB = 0.1
_LARGEST_ERROR_DB = 100


@dataclass(frozen=True)
class Levels:
    """Signal levels in equal steps, numbered from the lowest."""

    lowest_dbm: float
    count: int
    step_db: float = FINE_STEP_DB

    @property
    def middles_dbm(self) -> Floats:
        return self.lowest_dbm + (np.arange(self.count) + 0.5) * self.step_db

    def index(self, level_dbm: Floats) -> NDArray[np.int16]:
        """Levels off the scale go to its ends."""
        steps = (level_dbm - self.lowest_dbm) / self.step_db
        return steps.clip(0, self.count - 1).astype(np.int16)


def error_chances(receiver: Receiver, slope: float, variance_db2: float, step_db: float) -> Floats:
    """The chance of each error, in steps about 0. `variance_db2` is that of the Gaussian noise."""
    reach = round(_LARGEST_ERROR_DB / step_db)
    edges_db = (np.arange(-reach, reach + 2) - 0.5) * step_db
    variance_db2 = max(variance_db2, FINE_STEP_DB**2)
    share, outlier_db = receiver.outliers.share, receiver.outliers.sigma_db
    below = (1 - share) * ndtr(edges_db / np.sqrt(variance_db2))
    below += share * ndtr(edges_db / np.sqrt(variance_db2 + outlier_db**2))
    if receiver.fading == "none":
        return np.diff(below)
    # 2 (K + 1) times the Rician power gain is non-central chi-squared, with 2 degrees of freedom.
    gain = 10 ** np.minimum(edges_db / slope / 10, 3)
    faded_below = chndtr(2 * (receiver.rician_k + 1) * gain, 2, 2 * receiver.rician_k)
    return np.convolve(np.diff(below), np.diff(faded_below), mode="same")


def reading_chances(
    receiver: Receiver, errors: Floats, readings_dbm: Floats, levels: Levels
) -> Floats:
    """(1 + readings, levels): the chance of no reading, then of each one, by mean level."""
    above_db = np.maximum(levels.middles_dbm - receiver.sensitivity_dbm, 0)
    detected = (above_db > 0) * 1.0
    if receiver.detection_width_db:
        detected = -np.expm1(-above_db / receiver.detection_width_db)
    detected *= 1 - receiver.miss_share
    reach = len(errors) // 2
    chances = np.zeros((1 + len(readings_dbm), levels.count))
    chances[0] = np.correlate(np.pad(1 - detected, reach, mode="edge"), errors)
    half_step_db = max(receiver.step_db, levels.step_db) / 2
    nudge_db = levels.step_db / 2 - 1e-6  # From a step's edge to the middle of the level above it.
    firsts = levels.index(readings_dbm - half_step_db + nudge_db).astype(int)
    widths = np.maximum(levels.index(readings_dbm + half_step_db + nudge_db) - firsts, 1)
    # From `count + reach - n` on: the chance that the errors take each mean level to level n.
    arriving, weights = np.pad(errors[::-1], levels.count), np.maximum(detected, 1e-6)
    for row, first, width in zip(chances[1:], firsts, widths, strict=True):
        # The levels that round to this reading, from the highest.
        own = weights[first : first + width][::-1]
        start = levels.count + reach - (first + len(own) - 1)
        row[:] = np.correlate(arriving[start : start + levels.count + len(own) - 1], own)
    return chances
