"""The optimum: the least mean error that any method could reach from one scan.

It is the geometric median of the posterior under the true model of the test day: the true radio
map, the true receiver, and a uniform prior over where test points are drawn. It knows the truth,
so it is a reference, not a method.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from simulator.building.areas import grid_points
from simulator.building.floor_plan import FloorPlan
from simulator.receiver import SLOPE_PIVOT_DBM, Scanner
from simulator.sampling import numbered_spots
from simulator.scans import Scans
from simulator.scenario.measuring import Device
from simulator.simulation import Simulation
from simulator.threads import run_blocks
from wallwave.experiments.likelihood import LEVEL_STEP_DB, Levels, error_chances, log_chances
from wallwave.experiments.posterior import posterior_medians

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

FINEST_CELL_M = 0.15
_MOST_CELLS = 200_000
_MOST_LINKS = 10_000_000
_CELLS_PER_TILE_SIDE = 8
_MOST_OFFSETS = 41
_SCANS_PER_BLOCK = 64


@dataclass(frozen=True, eq=False)
class Optimum:
    fixes_m: Floats | None
    """None where it cannot be had."""
    caveat: str = ""
    """Why it is only approximate, or missing. Without a caveat it is a bound."""


def find_optimum(sim: Simulation, test: Scans, cell_m: float | None = None) -> Optimum:
    """The optimum's fixes for `sim.test()`. The posterior is summed over cells of `cell_m`."""
    if not isinstance(sim.scenario.test.points, int):
        return Optimum(None, "the test points are listed, not drawn at random")
    cell_m = cell_m or _affordable_cell_m(sim)
    grids = [_tiled_cells(plan, cell_m) for plan in sim.building.floors]
    floor = np.repeat(np.arange(len(grids)), [len(xy_m) for xy_m, _ in grids])
    if not len(floor):
        return Optimum(None, "the rooms are too small for its grid")
    cells_m, _ = sim.places(np.concatenate([xy_m for xy_m, _ in grids]), floor)
    tile_starts = np.cumsum(np.concatenate([[0], *(sizes for _, sizes in grids)]))

    scanner = sim.scanner("test")
    mean_dbm = sim.mean_rss(cells_m, phase="test")
    receiver = scanner.settings
    # A place differs from the middle of its cell, about 0.38 cells away, by the field's variogram.
    sigma_db, decorrelation_m = sim.world("test").spread()
    unmodelled_db2 = -2 * sigma_db**2 * math.expm1(-0.38 * cell_m / decorrelation_m)
    random_heading = receiver.body_loss_db > 0 and receiver.heading_deg is None
    if random_heading:
        mean_dbm -= receiver.body_loss_db / 2
        unmodelled_db2 += receiver.body_loss_db**2 / 8
    elif receiver.body_loss_db:
        mean_dbm -= scanner.body_loss_db(numbered_spots(cells_m[:, :2], floor))

    medians_m = _medians_m(test.rss, scanner, mean_dbm, unmodelled_db2, cells_m, tile_starts)
    fixes_m = medians_m[:, : test.positions.shape[1]]
    mean_error_m = np.linalg.norm(fixes_m - test.positions, axis=1).mean()
    if random_heading:
        return Optimum(fixes_m, "it treats the body loss of an unknown heading as Gaussian noise")
    if cell_m > min(mean_error_m, sim.scenario.survey.spacing_m, decorrelation_m) / 2:
        return Optimum(
            fixes_m, f"its grid of {cell_m:.2g} m is too coarse to resolve the posterior"
        )
    return Optimum(fixes_m)


def _affordable_cell_m(sim: Simulation) -> float:
    area_m2 = sum(plan.area.area for plan in sim.building.floors)
    # Tiles prune most of the work, but less well where every offset must be tried.
    offsets_unknown = any(device.offset_sd_db for device in sim.scanner("test").devices)
    most_cells = min(_MOST_CELLS, _MOST_LINKS / len(sim.ap_names) / (10 if offsets_unknown else 1))
    return max(FINEST_CELL_M, math.sqrt(area_m2 / most_cells))


@lru_cache(maxsize=4)
def _tiled_cells(plan: FloorPlan, cell_m: float) -> tuple[Floats, Ints]:
    """The cells where a test point can be, tile by tile, and the size of each tile."""
    xy_m = grid_points(plan.area, cell_m)
    xy_m = xy_m[plan.is_clear(xy_m)]
    tile = np.floor(xy_m / (cell_m * _CELLS_PER_TILE_SIDE)).view(complex).ravel()
    return xy_m[np.argsort(tile, kind="stable")], np.unique(tile, return_counts=True)[1]


def _medians_m(
    rss_dbm: Floats,
    scanner: Scanner,
    mean_dbm: Floats,
    unmodelled_db2: float,
    cells_m: Floats,
    tile_starts: Ints,
) -> Floats:
    receiver, devices = scanner.settings, scanner.devices
    heard = ~np.isnan(rss_dbm)
    step_db = max(receiver.step_db, LEVEL_STEP_DB)
    steps, row_of_reading = np.unique(np.rint(rss_dbm[heard] / step_db), return_inverse=True)
    rows = np.zeros(rss_dbm.shape, dtype=np.int64)
    rows[heard] = 1 + row_of_reading

    readings_dbm = steps * step_db
    margin_db = 30 + 5 * max(device.offset_sd_db for device in devices) + 5 * receiver.noise_db
    lowest_dbm = max(receiver.sensitivity_dbm, readings_dbm.min(initial=-95) - 20) - margin_db
    span_db = readings_dbm.max(initial=0) + margin_db - lowest_dbm
    scale = Levels(math.floor(lowest_dbm), int(span_db / LEVEL_STEP_DB))
    log_chance = np.array(
        [
            log_chances(
                receiver, error_chances(receiver, d.slope, unmodelled_db2), readings_dbm, scale
            )
            for d in devices
        ],
        dtype=np.float32,
    )
    likeliest = log_chance.argmax(axis=2)
    levels = np.ascontiguousarray(
        [
            scale.index(SLOPE_PIVOT_DBM + d.slope * (mean_dbm - SLOPE_PIVOT_DBM) + d.offset_db)
            for d in devices
        ]
    )
    ranges = [f.reduceat(levels, tile_starts[:-1], axis=1) for f in (np.minimum, np.maximum)]
    offset_step_db = 2 * math.sqrt(
        (receiver.noise_db**2 + unmodelled_db2) / max(heard.sum(1).mean(), 1)
    )
    hypotheses = _hypotheses(devices, offset_step_db)

    centre_m = cells_m.mean(axis=0)
    model = (log_chance, likeliest, *hypotheses, levels, *ranges, tile_starts, cells_m - centre_m)
    medians_m = np.empty((len(rows), 3))

    def locate(first: int) -> None:
        block = slice(first, first + _SCANS_PER_BLOCK)
        posterior_medians(rows[block], *model, medians_m[block])

    run_blocks(locate, range(0, len(rows), _SCANS_PER_BLOCK), threaded=True)
    return medians_m + centre_m


def _hypotheses(devices: tuple[Device, ...], offset_step_db: float) -> tuple[Ints, Floats]:
    """Each device at each offset that it may have, in levels, and the log prior of each."""
    shifts, priors = [], []
    for number, device in enumerate(devices):
        count = np.clip(7 * device.offset_sd_db / max(offset_step_db, 0.1), 9, _MOST_OFFSETS)
        deviations = np.linspace(-3.5, 3.5, int(count)) if device.offset_sd_db else np.zeros(1)
        density = np.exp(-(deviations**2) / 2)
        priors.append(device.share * density / density.sum())
        shifts += [(number, round(z * device.offset_sd_db / LEVEL_STEP_DB)) for z in deviations]
    return np.array(shifts), np.log(np.concatenate(priors))
