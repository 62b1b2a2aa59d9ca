"""The geometric median of each scan's posterior over a grid of cells.

Cells come in tiles. A tile is opened only if the best that any of its cells could score comes near
the best found, so the work follows the size of the posterior, not of the building.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from localization.auto.series import kernel
from simulator.arrays import Floats, Ints, Singles

LevelArray = NDArray[np.int16]

_NEGLIGIBLE_LOG_ODDS = 8.0
"""Cells this far below the best hold under a thousandth of the probability."""
_BOUNDING_APS = 8
_WEISZFELD_STEPS = 50


class Model(NamedTuple):
    """A hypothesis is a device, and an offset that it may have."""

    log_chance: Singles
    """(devices, rows, levels), a row for each reading. At most 0, so that sums only fall."""
    likeliest: Ints
    """(devices, rows): the level at which each row peaks."""
    device: Ints
    """For each hypothesis."""
    log_prior: Floats
    levels: LevelArray
    """(devices, cells, APs): the mean signal."""
    lowest: LevelArray
    """(devices, tiles, APs): its range in each tile."""
    highest: LevelArray
    tile_starts: Ints
    cells_m: Floats


@numba.njit(nogil=True, cache=True, error_model="numpy")
def posterior_medians(model: Model, rows: Ints, ap_order: Ints, shifts: Ints) -> Floats:
    """(scans, 3). `rows` (scans, APs) has each radio's row of `log_chance`.

    `ap_order` puts a scan's strongest APs first: they rule out most tiles at once. `shifts`
    (scans, hypotheses) is the phone's offset in levels.
    """
    log_chance, likeliest, device, log_prior, levels, lowest, highest, starts, cells_m = model
    medians_m, tiles = np.empty((len(rows), 3)), len(starts) - 1
    bounds = np.empty((len(device), tiles), np.float32)
    scores = np.empty(len(cells_m) * len(device), np.float32)
    cells, slot = np.empty(len(scores), np.int64), np.full(len(cells_m), -1)
    last = log_chance.shape[2] - 1
    for scan in range(len(rows)):
        row, aps = rows[scan], ap_order[scan]
        # The most that a cell of each tile can score, by the strongest APs alone.
        for hypothesis, own in enumerate(device):
            bounds[hypothesis], shift = log_prior[hypothesis], shifts[scan, hypothesis]
            for ap in aps[:_BOUNDING_APS]:
                chances, peak = log_chance[own, row[ap]], likeliest[own, row[ap]] - shift
                for tile in range(tiles):
                    level = min(max(peak, lowest[own, tile, ap]), highest[own, tile, ap]) + shift
                    bounds[hypothesis, tile] += chances[np.uint32(min(max(level, 0), last))]

        first_hypothesis, first_tile = divmod(int(bounds.argmax()), tiles)
        best, count = -np.inf, 0
        # The most promising come first, so that their best score rules out most of the others.
        for later in range(first_hypothesis, first_hypothesis + len(device)):
            hypothesis = later % len(device)
            own, shift = device[hypothesis], shifts[scan, hypothesis]
            for next_tile in range(first_tile, first_tile + tiles):
                tile = next_tile - tiles * (next_tile >= tiles)
                bound, turn = bounds[hypothesis, tile], _BOUNDING_APS
                while turn < len(aps) and bound >= best - _NEGLIGIBLE_LOG_ODDS:
                    ap, turn = aps[turn], turn + 1
                    peak = likeliest[own, row[ap]] - shift
                    level = min(max(peak, lowest[own, tile, ap]), highest[own, tile, ap]) + shift
                    bound += log_chance[own, row[ap], min(max(level, 0), last)]
                if bound < best - _NEGLIGIBLE_LOG_ODDS:
                    continue
                for cell in range(starts[tile], starts[tile + 1]):
                    score = np.float32(log_prior[hypothesis])
                    for ap in range(len(row)):
                        level = min(max(levels[own, np.uint32(cell), ap] + shift, 0), last)
                        score += log_chance[own, np.uint32(row[ap]), np.uint32(level)]
                    scores[count], cells[count], best = score, cell, max(best, float(score))
                    count += int(score > best - _NEGLIGIBLE_LOG_ODDS)
        weighted = _weighted(cells_m, cells[:count], scores[:count], best, slot)
        medians_m[scan, 0], medians_m[scan, 1], medians_m[scan, 2] = _geometric_median(weighted)
    return medians_m


@kernel()
def _weighted(cells_m: Floats, cells: Ints, scores: Singles, best: float, slot: Ints) -> Singles:
    """Rows of x, y, z and odds, summed over the hypotheses. `slot` is all -1, before and after."""
    odds, found = np.zeros(len(cells), np.float32), np.empty(len(cells), np.int64)
    count = 0
    for each in range(len(cells)):
        if scores[each] <= best - _NEGLIGIBLE_LOG_ODDS:
            continue
        if slot[cells[each]] < 0:
            slot[cells[each]], found[count] = count, cells[each]
            count += 1
        odds[slot[cells[each]]] += np.exp(scores[each] - np.float32(best))
    weighted = np.empty((4, count), np.float32)
    for i in range(count):
        slot[found[i]], weighted[3, i] = -1, odds[i]
        for axis in range(3):
            weighted[axis, i] = cells_m[found[i], axis]
    return weighted


@kernel()
def _geometric_median(cells: Singles) -> tuple[np.float32, np.float32, np.float32]:
    """Weiszfeld's iteration from the mean, until it moves under 2 mm."""
    x = y = z = np.float32(0)
    for step in range(_WEISZFELD_STEPS):
        total = sum_x = sum_y = sum_z = np.float32(0)
        for i in range(cells.shape[1]):
            dx, dy, dz, odds = cells[0, i] - x, cells[1, i] - y, cells[2, i] - z, cells[3, i]
            pull = odds / np.sqrt(dx * dx + dy * dy + dz * dz + np.float32(1e-3)) if step else odds
            total += pull
            sum_x, sum_y, sum_z = sum_x + pull * dx, sum_y + pull * dy, sum_z + pull * dz
        x, y, z = x + sum_x / total, y + sum_y / total, z + sum_z / total
        if step and (abs(sum_x) + abs(sum_y) + abs(sum_z)) / total < 2e-3:
            break
    return x, y, z
