"""The geometric median of each scan's posterior over a grid of cells.

Cells come in tiles. A tile is opened only if the best that any of its cells could score comes near
the best found, so the work follows the size of the posterior, not of the building.
"""

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Levels = NDArray[np.int16]

_NEGLIGIBLE_LOG_ODDS = 11.0
_WEISZFELD_STEPS = 50


@numba.njit(nogil=True, cache=True, error_model="numpy")
def posterior_medians(
    rows: Ints,
    medians_m: Floats,
    log_chance: NDArray[np.float32],
    likeliest: Ints,
    shifts: Ints,
    log_prior: Floats,
    levels: Levels,
    lowest: Levels,
    highest: Levels,
    tile_starts: Ints,
    cells_m: Floats,
) -> None:
    """Fill `medians_m` (scans, 3).

    `rows` (scans, APs) picks each reading's row of `log_chance` (devices, rows, levels), whose peak
    is at `likeliest` (devices, rows). A hypothesis is a row of `shifts`: a device and an offset in
    levels. `levels` is (devices, cells, APs); `lowest` and `highest` are its range in each tile.
    """
    tile_count, last_level = len(tile_starts) - 1, log_chance.shape[2] - 1
    bounds = np.empty(len(shifts) * tile_count)
    weight = np.zeros(len(cells_m))
    touched = np.empty(len(cells_m), np.int64)
    for scan in range(len(rows)):
        row = rows[scan]
        top = 0
        for pair in range(len(bounds)):
            hypothesis, tile = divmod(pair, tile_count)
            device, shift = shifts[hypothesis, 0], shifts[hypothesis, 1]
            bound = log_prior[hypothesis]
            for ap in range(len(row)):
                low, high = lowest[device, tile, ap] + shift, highest[device, tile, ap] + shift
                level = min(max(likeliest[device, row[ap]], low), high)
                bound += log_chance[device, row[ap], min(max(level, 0), last_level)]
            bounds[pair] = bound
            if bound > bounds[top]:
                top = pair

        # Weights are relative to the best score so far. The most promising tile goes first.
        best, count = -np.inf, 0
        for turn in range(len(bounds)):
            pair = (top + turn) % len(bounds)
            if bounds[pair] < best - _NEGLIGIBLE_LOG_ODDS:
                continue
            hypothesis, tile = divmod(pair, tile_count)
            device, shift = shifts[hypothesis, 0], shifts[hypothesis, 1]
            for cell in range(tile_starts[tile], tile_starts[tile + 1]):
                score = log_prior[hypothesis]
                for ap in range(len(row)):
                    level = min(max(levels[device, cell, ap] + shift, 0), last_level)
                    score += log_chance[device, row[ap], level]
                if score > best:
                    fade = np.exp(max(best - score, -30.0))
                    for i in range(count):
                        weight[touched[i]] = max(weight[touched[i]] * fade, 1e-300)
                    best = score
                if score > best - _NEGLIGIBLE_LOG_ODDS:
                    if weight[cell] == 0:
                        touched[count] = cell
                        count += 1
                    weight[cell] += np.exp(score - best)

        _geometric_median(cells_m, weight, touched[:count], medians_m[scan])
        for i in range(count):
            weight[touched[i]] = 0


@numba.njit(nogil=True, error_model="numpy")
def _geometric_median(cells_m: Floats, weight: Floats, touched: Ints, median_m: Floats) -> None:
    """Weiszfeld's iteration from the mean, until it moves under 2 mm."""
    x = y = z = 0.0
    for step in range(_WEISZFELD_STEPS):
        total = sum_x = sum_y = sum_z = 0.0
        for cell in touched:
            cx, cy, cz = cells_m[cell, 0], cells_m[cell, 1], cells_m[cell, 2]
            pull = weight[cell]
            if step:
                pull /= np.sqrt((cx - x) ** 2 + (cy - y) ** 2 + (cz - z) ** 2 + 1e-3)
            total += pull
            sum_x, sum_y, sum_z = sum_x + pull * cx, sum_y + pull * cy, sum_z + pull * cz
        moved = abs(sum_x / total - x) + abs(sum_y / total - y) + abs(sum_z / total - z)
        x, y, z = sum_x / total, sum_y / total, sum_z / total
        if step and moved < 2e-3:
            break
    median_m[0], median_m[1], median_m[2] = x, y, z
