"""Tabulating the receiver and the map as the posterior's kernel wants them."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.receiver import ReceiverModel
from simulator.scenario.measurement import Device
from simulator.threads import map_blocks
from wallwave.scoring.optimum.grid import Grid
from wallwave.scoring.optimum.likelihood import FINE_STEP_DB, Levels
from wallwave.scoring.optimum.mean_levels import SignalAtPhone, TiledLevels
from wallwave.scoring.optimum.posterior import Model, posterior_medians
from wallwave.scoring.optimum.radios import RadioLikelihood

HEADING_SECTORS = 16
_COARSE_STEP_DB = 0.5
"""Of levels, where local multipath blurs them by four times as much."""
_HIGHEST_READING_DBM = 200
"""A wide `noise_spread` has wilder outliers still, which would only lengthen the tables."""
_MOST_OFFSETS = 41
_SCANS_PER_BLOCK = 256
"""A quarter of this where radios have several names, whose readings each need a table."""


@dataclass(frozen=True, eq=False)
class Hints:
    """What the optimum is told about each scan. Neither depends on where the scan was taken."""

    sector: Ints | None
    """The heading, in `HEADING_SECTORS` equal sectors from +x."""
    offset_deviation: Floats | None
    """The phone's offset, in units of its `offset_sd_db`."""

    def take(self, rows: slice) -> "Hints":
        return Hints(*(None if each is None else each[rows] for each in vars(self).values()))


def medians_on_grid(
    rss_dbm: Floats, hints: Hints, scanner: ReceiverModel, grid: Grid, local_db2: float
) -> Floats:
    """(scans, 3). `local_db2` is the variance of the multipath that the grid leaves out."""
    receiver, devices = scanner.settings, scanner.devices
    coarse = local_db2 >= (4 * _COARSE_STEP_DB) ** 2 and receiver.step_db in range(1, 51)
    level_step_db = _COARSE_STEP_DB if coarse else FINE_STEP_DB
    heard = ~np.isnan(rss_dbm)
    step_db = max(receiver.step_db, level_step_db)
    heard_dbm = np.minimum(rss_dbm[heard], _HIGHEST_READING_DBM)
    steps, index = np.unique(np.rint(heard_dbm / step_db), return_inverse=True)
    readings = np.zeros(rss_dbm.shape, dtype=np.int64)
    readings[heard] = 1 + index

    readings_dbm = steps * step_db
    noise_db = math.hypot(receiver.noise_db, scanner.extra_noise_db)
    margin_db = 30 + 5 * max(device.offset_sd_db for device in devices) + 5 * noise_db
    lowest_dbm = max(receiver.sensitivity_dbm, readings_dbm.min(initial=-95) - 20) - margin_db
    span_db = readings_dbm.max(initial=0) + margin_db - lowest_dbm
    scale = Levels(math.floor(lowest_dbm), int(span_db / level_step_db), level_step_db)
    if hints.sector is not None:  # The cardioid's mean square slope, times a sector's variance.
        local_db2 += receiver.body_loss_db**2 / 8 * (2 * math.pi / HEADING_SECTORS) ** 2 / 12
    shared_db2 = [grid.within_cell_db2 + device.slope**2 * local_db2 for device in devices]
    likelihood = RadioLikelihood.of(scanner, readings_dbm, scale, shared_db2)

    if hints.offset_deviation is None:
        variance_db2 = noise_db**2 + grid.within_cell_db2 + local_db2
        offset_step_db = 2 * math.sqrt(variance_db2 / max(heard.sum(1).mean(), 1))
        device, offset_db, log_prior = _hypotheses(devices, offset_step_db)
        offset_db = np.broadcast_to(offset_db, (len(readings), len(device)))
    else:
        device, log_prior = np.arange(len(devices)), np.log([d.share for d in devices])
        offset_db = hints.offset_deviation[:, None] * [d.offset_sd_db for d in devices]

    centre_m = grid.cells_m.mean(axis=0)
    tiles = grid.tile_starts, grid.cells_m - centre_m
    radios = likelihood.columns[:, 0]
    medians_m = np.empty((len(readings), 3))

    def locate(radio_map: TiledLevels, scans: Ints) -> None:
        log_chance, rows = likelihood.tabulate(readings[scans])
        model = Model(log_chance, log_chance.argmax(axis=2), device, log_prior, *radio_map, *tiles)
        shifts = np.rint(offset_db[scans] / level_step_db).astype(np.int64)
        order = np.argsort(-readings[scans][:, radios])
        medians_m[scans] = posterior_medians(model, rows, order, shifts)

    sector = np.zeros(len(readings), dtype=np.int64) if hints.sector is None else hints.sector
    block_scans = _SCANS_PER_BLOCK // (4 if likelihood.columns.shape[1] > 1 else 1)
    signal = SignalAtPhone.of(scanner, grid, radios)
    for number in np.unique(sector).tolist():
        scans = np.flatnonzero(sector == number)
        radio_map = signal.levels(scale, (number + 0.5) * 2 * math.pi / HEADING_SECTORS)
        blocks = np.array_split(scans, math.ceil(len(scans) / block_scans))
        map_blocks(partial(locate, radio_map), blocks)
    return medians_m + centre_m


def _hypotheses(devices: tuple[Device, ...], offset_step_db: float) -> tuple[Ints, Floats, Floats]:
    """Each device at each offset that it may have: its number, the offset and the log prior."""
    numbers, offsets_db, priors = [], [], []
    for number, device in enumerate(devices):
        count = np.clip(7 * device.offset_sd_db / max(offset_step_db, 0.1), 9, _MOST_OFFSETS)
        deviations = np.linspace(-3.5, 3.5, int(count)) if device.offset_sd_db else np.zeros(1)
        density = np.exp(-(deviations**2) / 2)
        priors.append(device.share * density / density.sum())
        offsets_db.append(deviations * device.offset_sd_db)
        numbers += [number] * len(deviations)
    return np.array(numbers), np.concatenate(offsets_db), np.log(np.concatenate(priors))
