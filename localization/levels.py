"""The levels of a building, as the heights of a survey show them."""

import numpy as np

from localization.arrays import Floats, Ints

LEVEL_GAP_M = 1.0


def find_levels(positions: Floats) -> Ints:
    """The level of each position, from 0 upwards. Heights under a metre apart are one level."""
    if positions.shape[1] < 3:
        return np.zeros(len(positions), dtype=np.int64)
    heights_m, height_of = np.unique(positions[:, 2], return_inverse=True)
    # Rounded, so that a gap of exactly a metre does not depend on the origin.
    steps_up = np.diff(heights_m, prepend=heights_m[:1]).round(6) >= LEVEL_GAP_M
    return np.cumsum(steps_up, dtype=np.int64)[height_of]
