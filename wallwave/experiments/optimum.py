"""The optimum: the least mean error that any method could reach from one scan.

It is the geometric median of the posterior under the true model of the test day: the true radio
map, the true receiver, and a uniform prior over where test points are drawn. It knows the truth,
so it is a reference, not a method.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.building.areas import grid_points
from simulator.building.floor_plan import FloorPlan
from simulator.propagation.radio_world import RadioWorld
from simulator.receiver import SLOPE_PIVOT_DBM, Scanner
from simulator.sampling import numbered_spots
from simulator.scans import Scans
from simulator.scenario.measuring import Device
from simulator.simulation import Simulation
from simulator.threads import run_blocks
from wallwave.experiments.likelihood import LEVEL_STEP_DB, Levels, error_chances, log_chances
from wallwave.experiments.posterior import Model, posterior_medians

FINEST_CELL_M = 0.15
_MOST_CELLS = 200_000
_MOST_LINKS = 10_000_000
_CELLS_PER_TILE_SIDE = 8
_MOST_OFFSETS = 41
_PILOT_SCANS = 50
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
    cell_m = cell_m or _choose_cell_m(sim, test)
    fixes_m = _locate(sim, test, cell_m)
    if fixes_m is None:
        return Optimum(None, "the rooms are too small for its grid")
    if _has_random_heading(sim.scanner("test")):
        return Optimum(fixes_m, "it treats the body loss of an unknown heading as Gaussian noise")
    if sim.scenario.propagation.shadowing.local_share:
        return Optimum(fixes_m, "it treats local shadowing as noise")
    if cell_m > _finest_detail_m(sim, fixes_m, test) / 2:
        return Optimum(fixes_m, f"its {cell_m:.2g} m grid is too coarse to resolve the posterior")
    return Optimum(fixes_m)


def _has_random_heading(scanner: Scanner) -> bool:
    return scanner.settings.body_loss_db > 0 and scanner.settings.heading_deg is None


def _finest_detail_m(sim: Simulation, fixes_m: Floats, test: Scans) -> float:
    """What the grid must resolve: the posterior, the shadowing, and what methods can see."""
    mean_error_m = float(np.linalg.norm(fixes_m - test.positions, axis=1).mean())
    return min(mean_error_m, sim.world().spread().decorrelation_m, sim.scenario.survey.spacing_m)


def _choose_cell_m(sim: Simulation, test: Scans) -> float:
    """As fine as can be afforded, unless a pilot shows that the posterior is wide."""
    area_m2 = sum(plan.area.area for plan in sim.building.floors)
    most_cells = min(_MOST_CELLS, _MOST_LINKS / len(sim.ap_names))
    if any(device.offset_sd_db for device in sim.scanner("test").devices):
        most_cells = min(most_cells, _MOST_CELLS / 5)  # Each is tried at every offset.
    finest_m = max(FINEST_CELL_M, math.sqrt(area_m2 / most_cells))
    pilot = test.take(slice(None, None, len(test) // _PILOT_SCANS + 1))
    pilot_m = _locate(sim, pilot, 4 * finest_m)
    enough_m = 0.0 if pilot_m is None else _finest_detail_m(sim, pilot_m, pilot) / 4.5
    return max(
        finest_m * times for times in (1, 1.5, 2, 2.9) if times == 1 or finest_m * times <= enough_m
    )


def _locate(sim: Simulation, test: Scans, cell_m: float) -> Floats | None:
    world, scanner = sim.world("test"), sim.scanner("test")
    receiver = scanner.settings
    grid = sim.memo.recall(f"{cell_m} m cells", _Grid.of, world, receiver.height_m, cell_m)
    if not len(grid.cells_m):
        return None
    # A place differs from the middle of its cell, about 0.38 cells away, by the field's variogram.
    sigma_db, decorrelation_m = world.spread()
    unmodelled_db2 = -2 * sigma_db**2 * math.expm1(-0.38 * cell_m / decorrelation_m)
    unmodelled_db2 += 2 * sigma_db**2 * world.settings.shadowing.local_share
    mean_dbm = grid.mean_dbm
    if _has_random_heading(scanner):
        mean_dbm = mean_dbm - receiver.body_loss_db / 2
        unmodelled_db2 += receiver.body_loss_db**2 / 8
    elif receiver.body_loss_db:
        mean_dbm = mean_dbm - scanner.body_loss_db(numbered_spots(grid.cells_m[:, :2], grid.floor))
    medians_m = _medians_m(
        test.rss, scanner, mean_dbm, unmodelled_db2, grid.cells_m, grid.tile_starts
    )
    return medians_m[:, : test.positions.shape[1]]


@dataclass(frozen=True, eq=False)
class _Grid:
    """The true radio map, on cells that are listed tile by tile."""

    cells_m: Floats
    floor: Ints
    tile_starts: Ints
    mean_dbm: Floats

    @classmethod
    def of(cls, world: RadioWorld, height_m: float, cell_m: float) -> "_Grid":
        xy_m, tile_sizes = zip(
            *(_tiled_cells(p, cell_m) for p in world.building.floors), strict=True
        )
        floor = np.repeat(np.arange(len(xy_m)), [len(cells_m) for cells_m in xy_m])
        cells_m = world.building.lift(np.concatenate(xy_m), floor, height_m)
        tile_starts = np.cumsum(np.concatenate([[0], *tile_sizes]))
        return cls(cells_m, floor, tile_starts, world.mean_rss_dbm(cells_m, floor))


@lru_cache(maxsize=16)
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
    log_chance -= log_chance.max(axis=(0, 2), keepdims=True)
    levels = np.ascontiguousarray(
        [
            scale.index(SLOPE_PIVOT_DBM + d.slope * (mean_dbm - SLOPE_PIVOT_DBM) + d.offset_db)
            for d in devices
        ]
    )
    lowest, highest = (
        f.reduceat(levels, tile_starts[:-1], axis=1) for f in (np.minimum, np.maximum)
    )
    offset_step_db = 2 * math.sqrt(
        (receiver.noise_db**2 + unmodelled_db2) / max(heard.sum(1).mean(), 1)
    )
    hypotheses, log_prior = _hypotheses(devices, offset_step_db)

    centre_m = cells_m.mean(axis=0)
    tiles = lowest, highest, tile_starts, cells_m - centre_m
    model = Model(log_chance, log_chance.argmax(axis=2), hypotheses, log_prior, levels, *tiles)
    medians_m = np.empty((len(rows), 3))

    def locate(first: int) -> None:
        block = slice(first, first + _SCANS_PER_BLOCK)
        posterior_medians(model, rows[block], np.argsort(-rows[block]), medians_m[block])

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
