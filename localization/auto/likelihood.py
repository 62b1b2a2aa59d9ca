"""The likelihood of scans in each cell of the tiles where they may have been taken.

It is a mixture over four kinds of scan, so each scan's own readings decide how noisy it is.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from localization.arrays import Floats, Ints, Mask, Singles
from localization.auto.grid import PATCH_CELLS, TILE_CELLS
from localization.auto.series import kernel, quick_exp, quick_log
from localization.auto.signal_map import (
    EXTRA_NOISE_DB,
    SENSITIVITY_SHIFTS,
    WEAK_PHONE_DB,
    SignalMap,
    Tables,
)

_SAME_PHONE, _OTHER_PHONE, _NOISY, _WEAK_PHONE = range(4)
"""The kinds of scan. The first two are as quiet as the survey, but may have outliers. The others
have `EXTRA_NOISE_DB` on every reading."""
_PRIOR_ODDS = np.array([1, 0.1, 2, 0.1])
_OFFSET_SDS_DB = np.array([0.1, 6, 0.1, 5])
"""By kind, how far the phone's offset varies, beyond the offsets of the survey's phones."""
_NOISE_DOFS = np.array([50, 50, 8, 8], np.float32)
"""By kind, the degrees of freedom of Student's t. The fewer, the less sure the level of noise."""
_OFFSET_MARGIN = 2.0
"""Widens the variance of the survey's offsets, for a phone that only resembles the survey's."""
_TAIL = np.float32(1 / 3.5**2)
"""1 / delta² of the pseudo-Huber loss, which grows linearly beyond delta = 3.5 SDs."""
_MOST_LOSS = np.float32(16)
"""The cap on that loss, reached near 5 SDs, so that a moved AP cannot dominate."""
_UNTEMPERED_APS = 7.0
"""The log likelihood of n effective APs is divided by sqrt(n / this)."""
_LEAST_OVERLAP = 0.5
"""A tile is ruled out if it has under this share as many of a scan's APs as the best tile."""
_FEWEST_TILES, _FEWEST_TILE_SHARE = 4, 0.04
"""So many of the best tiles are always scored, since a sharp peak can hide between the probes."""

_PAIRS_AT_ONCE = 1024
"""Of a scan and a tile of the sketch: enough to pay for NumPy's calls."""

_NOT_HEARD_DBM = -1000.0
"""In place of NaN, which a kernel with fast maths cannot test for."""
_MEAN, _PRECISION, _GAIN, _NOISY_GAIN, _WEAK_GAIN = range(5)
_ONE = np.float32(1)
"""Keeps the kernels' arithmetic in single precision."""


def log_likelihoods(
    signal_map: SignalMap, rss: Floats, depth: float, *, flat_prior: bool = False
) -> Iterator[tuple[Ints, Ints, Singles]]:
    """In batches of whole scans: pairs of a scan and a tile, and each pair's row of cells.

    A tile is left out if the log posterior at all its probes is over `depth` below the best.
    """
    heard = np.isfinite(rss)
    effective_aps = (heard * signal_map.signal_weights).sum(axis=1)
    # Tempered, since the map's errors are shared between APs. A blind scan keeps the prior.
    tempering = heard.any(axis=1) * np.sqrt(_UNTEMPERED_APS / effective_aps.clip(1))
    # The factor of Student's t density that depends only on its dimension and degrees of freedom.
    half_dofs, half_aps = _NOISE_DOFS.astype(float) / 2, effective_aps[:, None].astype(float) / 2
    scales = gammaln(half_dofs + half_aps) - gammaln(half_dofs) - half_aps * np.log(half_dofs)
    offsets_db2 = _OFFSET_MARGIN * signal_map.offset_db2 + _OFFSET_SDS_DB**2
    singles = (
        np.where(heard, rss, _NOT_HEARD_DBM),
        np.log(_PRIOR_ODDS) + scales,
        (heard * signal_map.hearing_weights).sum(axis=1)[:, None] * SENSITIVITY_SHIFTS,
        offsets_db2,
        np.array([EXTRA_NOISE_DB**2, WEAK_PHONE_DB]),
    )
    given = signal_map.signal_weights, *(np.ascontiguousarray(a, np.float32) for a in singles)

    def scored(tables: Tables, wanted: Mask, first: int) -> tuple[Ints, Ints, Singles]:
        scans, tiles = np.divmod(np.flatnonzero(wanted), wanted.shape[1])
        arguments: tuple[NDArray, ...] = (*tables, *given, scans := scans + first, tiles)
        logs = _log_likelihoods(*arguments)
        logs *= tempering[scans, None]
        return scans, tiles, logs

    sketch, n_tiles = signal_map.sketch, len(signal_map.tables.row_of)
    log_prior = signal_map.grid.log_prior.reshape(-1, PATCH_CELLS).max(axis=1)
    if flat_prior:
        log_prior[np.isfinite(log_prior)] = 0
    fewest = min(max(_FEWEST_TILES, int(_FEWEST_TILE_SHARE * n_tiles)), n_tiles)
    step = max(_PAIRS_AT_ONCE // len(sketch.row_of), 1)
    for first in range(0, len(rss), step):
        count = min(step, len(rss) - first)
        probed = scored(sketch, np.full((count, len(sketch.row_of)), True), first)[2]
        probed = probed.reshape(count, -1)[:, : len(log_prior)] + log_prior
        best = np.maximum.reduce([*probed.reshape(count, n_tiles, -1).transpose(2, 0, 1)])
        overlap = heard[first : first + count].astype(np.float32) @ signal_map.heard_near
        possible = overlap >= _LEAST_OVERLAP * overlap.max(axis=1, keepdims=True)
        possible = possible.repeat(n_tiles // possible.shape[1], axis=1)
        best[~possible] = -np.inf
        ranked = np.sort(best, axis=1)
        least = np.minimum(ranked[:, -1] - depth, ranked[:, -fewest])
        yield scored(signal_map.tables, possible & (best >= least[:, None]), first)


@kernel(cache=True)
def _log_likelihoods(
    table: Singles,
    row_of: NDArray[np.int32],
    log_none_heard: Singles,
    weights: Singles,
    readings_dbm: Singles,
    log_priors: Singles,
    shifts: Singles,
    offsets_db2: Singles,
    noisy: Singles,
    scans: Ints,
    tiles: Ints,
) -> Singles:
    """By (pair, cell). For each kind of scan, the phone's offset is integrated out.

    `misfit` is the chi-square at the best offset, and `ratio` is the offset's prior variance over
    its posterior variance (Laplace's method).
    """
    logs = np.empty((len(scans), TILE_CELLS), np.float32)
    by_kind = np.empty((len(offsets_db2), TILE_CELLS), np.float32)
    misfit, ratio, sums = np.empty_like(by_kind), np.empty_like(by_kind), np.empty_like(by_kind)
    hearing = np.empty(TILE_CELLS, np.float32)
    for pair in range(len(scans)):
        scan, tile = scans[pair], tiles[pair]
        if not pair or scan != scans[pair - 1]:
            heard = np.flatnonzero(readings_dbm[scan] > _NOT_HEARD_DBM)
            dbm, weight = readings_dbm[scan][heard], weights[heard]
        rows, effective_aps = row_of[tile][heard], weight.sum()
        _quiet_misfits(table, rows, dbm, weight, offsets_db2, sums, misfit, ratio)
        _noisy_misfits(table, rows, dbm, weight, offsets_db2, noisy, sums, misfit, ratio)
        for shift in range(shifts.shape[1]):
            for cell in range(TILE_CELLS):
                sums[shift, cell] = log_none_heard[tile, shift, cell] + shifts[scan, shift]
        _log_mean_exp(sums[: shifts.shape[1]], hearing)
        for kind, column in enumerate((_GAIN, _GAIN, _NOISY_GAIN, _WEAK_GAIN)):
            total, dof, log_prior = by_kind[kind], _NOISE_DOFS[kind], log_priors[scan, kind]
            none_heard = log_none_heard[tile, -1] if kind == _WEAK_PHONE else hearing
            for cell in range(TILE_CELLS):
                # Student's t over the whole scan.
                cost = (dof + effective_aps) * quick_log(_ONE + misfit[kind, cell] / dof)
                cost += quick_log(ratio[kind, cell])
                total[cell] = log_prior + none_heard[cell] - cost / np.float32(2)
            for row in rows:
                gain = table[row, column]
                for cell in range(TILE_CELLS):
                    total[cell] += gain[cell]
        _log_mean_exp(by_kind, logs[pair])
    return logs


@kernel()
def _quiet_misfits(
    table: Singles,
    rows: NDArray[np.int32],
    dbm: Singles,
    weights: Singles,
    offsets_db2: Singles,
    sums: Singles,
    misfit: Singles,
    ratio: Singles,
) -> None:
    """With the capped pseudo-Huber loss, since a few readings may be outliers."""
    offset, moment, weight_sum = sums[0], sums[1], sums[2]  # moment: the weighted residuals' sum
    offset[:] = 0
    # Least squares, and then once more with the outliers weighted down.
    for tail in (np.float32(0), _TAIL):
        moment[:] = weight_sum[:] = 0
        for ap in range(len(rows)):
            row, reading, weight = table[rows[ap]], dbm[ap], weights[ap]
            for cell in range(TILE_CELLS):
                residual, precision = reading - row[_MEAN, cell], row[_PRECISION, cell]
                error = residual - offset[cell]
                robust = weight * precision / (_ONE + tail * error * error * precision)
                moment[cell] += robust * residual
                weight_sum[cell] += robust
        least_weight = _ONE / offsets_db2[_OTHER_PHONE]
        for cell in range(TILE_CELLS):
            offset[cell] = moment[cell] / (weight_sum[cell] + least_weight)
    for kind in (_SAME_PHONE, _OTHER_PHONE):
        total, prior_db2 = misfit[kind], offsets_db2[kind]
        for cell in range(TILE_CELLS):
            ratio[kind, cell] = _ONE + prior_db2 * weight_sum[cell]
            offset[cell] = prior_db2 * moment[cell] / ratio[kind, cell]
            total[cell] = offset[cell] * offset[cell] / prior_db2
        for ap in range(len(rows)):
            row, reading, weight = table[rows[ap]], dbm[ap], weights[ap]
            for cell in range(TILE_CELLS):
                error = reading - row[_MEAN, cell] - offset[cell]
                root = np.sqrt(_ONE + _TAIL * error * error * row[_PRECISION, cell])
                total[cell] += weight * min(np.float32(2) / _TAIL * (root - _ONE), _MOST_LOSS)


@kernel()
def _noisy_misfits(
    table: Singles,
    rows: NDArray[np.int32],
    dbm: Singles,
    weights: Singles,
    offsets_db2: Singles,
    noisy: Singles,
    sums: Singles,
    misfit: Singles,
    ratio: Singles,
) -> None:
    """By least squares, since no reading of a noisy scan stands out."""
    extra_db2, weak_db = noisy
    squares, moment, weight_sum = sums[0], sums[1], sums[2]
    sums[:] = 0
    for ap in range(len(rows)):
        row, reading, weight = table[rows[ap]], dbm[ap], weights[ap]
        for cell in range(TILE_CELLS):
            residual, precision = reading - row[_MEAN, cell], row[_PRECISION, cell]
            precision *= weight / (_ONE + extra_db2 * precision)
            weight_sum[cell] += precision
            moment[cell] += precision * residual
            squares[cell] += precision * residual * residual
    for kind, mean_db in ((_NOISY, np.float32(0)), (_WEAK_PHONE, weak_db)):
        prior_db2 = offsets_db2[kind]
        for cell in range(TILE_CELLS):
            ratio[kind, cell] = _ONE + prior_db2 * weight_sum[cell]
            centred = moment[cell] - mean_db * weight_sum[cell]
            about_mean = squares[cell] - mean_db * (moment[cell] + centred)
            misfit[kind, cell] = about_mean - prior_db2 * centred * centred / ratio[kind, cell]


@kernel()
def _log_mean_exp(logs: Singles, out: Singles) -> None:
    """Along the first axis."""
    for cell in range(TILE_CELLS):
        out[cell] = logs[0, cell]
    for row in range(1, len(logs)):
        for cell in range(TILE_CELLS):
            out[cell] = max(out[cell], logs[row, cell])
    total = np.zeros(TILE_CELLS, np.float32)
    for row in range(len(logs)):
        for cell in range(TILE_CELLS):
            total[cell] += quick_exp(logs[row, cell] - out[cell])
    for cell in range(TILE_CELLS):
        out[cell] += quick_log(total[cell] / np.float32(len(logs)))
