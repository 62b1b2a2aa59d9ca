"""The mean signal in each cell as a phone reads it: behind the body, and through the device."""

import math
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from simulator.arrays import Floats, Ints, Singles
from simulator.receiver import SLOPE_PIVOT_DBM, ReceiverModel
from simulator.sampling import numbered_points
from wallwave.scoring.optimum.grid import Grid
from wallwave.scoring.optimum.likelihood import Levels
from wallwave.scoring.optimum.posterior import LevelArray

TiledLevels = tuple[LevelArray, LevelArray, LevelArray]
"""The `levels`, `lowest` and `highest` of a posterior's `Model`."""


@dataclass(frozen=True, eq=False)
class SignalAtPhone:
    scanner: ReceiverModel
    tile_starts: Ints
    mean_dbm: Floats
    """(cells, radios), averaged over the heading if that is random."""
    towards_db: Singles
    """(2, cells, radios): what facing east, and facing north, adds to that."""

    @classmethod
    def of(cls, scanner: ReceiverModel, grid: Grid, columns: Ints) -> Self:
        settings, xy_m = scanner.settings, grid.cells_m[:, :2]
        mean_dbm = np.ascontiguousarray(grid.mean_dbm[:, columns])
        towards_db = np.zeros((2, *mean_dbm.shape), dtype=np.float32)
        if settings.body_loss_db and settings.heading_deg is None:
            # The cardioid L (1 - cos a) / 2, where cos a is a product of two unit vectors.
            mean_dbm -= settings.body_mean_loss_db
            towards_db[:] = scanner.networks.positions_m[columns, :2].T[:, None] - xy_m.T[..., None]
            towards_db *= settings.body_loss_db / 2 / np.sqrt((towards_db**2).sum(axis=0) + 1e-12)
        elif settings.body_loss_db:
            mean_dbm -= scanner.body_loss_db(numbered_points(xy_m, grid.floor))[:, columns]
        return cls(scanner, grid.tile_starts, mean_dbm, towards_db)

    def levels(self, scale: Levels, heading_rad: float) -> TiledLevels:
        """For each device. The heading counts only if the scenario's is random."""
        devices, (cells, radios) = self.scanner.devices, self.mean_dbm.shape
        levels = np.empty((len(devices), cells, radios), dtype=np.int16)
        lowest = np.full((len(devices), len(self.tile_starts) - 1, radios), scale.count, np.int16)
        highest = np.zeros_like(lowest)
        for device, *filled in zip(devices, levels, lowest, highest, strict=True):
            _fill_levels(
                self.mean_dbm,
                self.towards_db,
                self.tile_starts,
                (math.cos(heading_rad), math.sin(heading_rad)),
                (float(device.slope), SLOPE_PIVOT_DBM, float(device.offset_db)),
                (float(scale.lowest_dbm), scale.step_db, scale.count - 1.0),
                *filled,
            )
        return levels, lowest, highest


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _fill_levels(
    mean_dbm: Floats,
    towards_db: Singles,
    tile_starts: Ints,
    facing: tuple[float, float],
    device: tuple[float, float, float],
    scale: tuple[float, float, float],
    levels: LevelArray,
    lowest: LevelArray,
    highest: LevelArray,
) -> None:
    east, north = facing
    slope, pivot_dbm, offset_db = device
    lowest_dbm, step_db, last = scale
    for tile in range(len(tile_starts) - 1):
        for cell in range(tile_starts[tile], tile_starts[tile + 1]):
            for radio in range(mean_dbm.shape[1]):
                body_db = east * towards_db[0, cell, radio] + north * towards_db[1, cell, radio]
                above_db = mean_dbm[cell, radio] + body_db - pivot_dbm
                steps = (pivot_dbm + slope * above_db + offset_db - lowest_dbm) / step_db
                # A radio that is off the air is NaN, and so gets the lowest level.
                levels[cell, radio] = np.int32(min(steps, last) if steps > 0 else 0.0)
            for radio in range(mean_dbm.shape[1]):
                lowest[tile, radio] = min(lowest[tile, radio], levels[cell, radio])
                highest[tile, radio] = max(highest[tile, radio], levels[cell, radio])
