"""Each AP's signal strength, and its chance of being heard, as fields fitted to the survey."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from localization.auto.grid import BLOCK_CELLS, Grid
from localization.auto.kriging import Covariance, Kriging, Patch, fit_covariance
from localization.auto.path_loss import fit_path_loss
from localization.auto.survey import Survey
from localization.base import Floats, Ints, Mask

_NEIGHBOURS = 144
_PATCHES = 100
_PATCH_RPS = 48
_LEAST_NOISE_DB = 0.5


class Covariances(NamedTuple):
    shadowing: Covariance
    hearing: Covariance


class Fields:
    """Signal is a path-loss trend plus kriged shadowing; chance is the kriged hit rate.

    Each block of the grid is kriged from the RPs in and around it, so that cost grows linearly.
    """

    def __init__(self, survey: Survey, grid: Grid, covariances: Covariances | None = None) -> None:
        self.survey, self.grid = survey, grid
        self._heard = survey.hits > 0
        self._trends = {}
        self._shadowing_db = survey.mean_dbm.copy()
        for ap in np.flatnonzero(self._heard.any(axis=0)):
            rps = np.flatnonzero(self._heard[:, ap])
            self._trends[ap] = fit_path_loss(survey.rps[rps], survey.mean_dbm[rps, ap])
            self._shadowing_db[rps, ap] -= self._trends[ap](survey.rps[rps])
        self.covariances = covariances or self._fit_covariances()
        self.unexplained_db2 = self._unexplained_db2()
        self._block_of_rp = KDTree(grid.points.reshape(-1, 3)).query(survey.rps)[1] // BLOCK_CELLS
        self._around = list(self._neighbourhoods())
        self.aps_of_block = [np.flatnonzero(self._heard[rps].any(axis=0)) for rps in self._around]

    def predict(self, block: int) -> tuple[Floats, Floats, Floats]:
        """A reading's mean in dBm, variance in dB² and chance, by (AP of the block, cell)."""
        near, aps, cells = self._around[block], self.aps_of_block[block], self.grid.points[block]
        shadowing, hearing = self.covariances
        mean_dbm = np.array([self._trends[ap](cells) for ap in aps])
        variance_db2 = np.full_like(mean_dbm, self.unexplained_db2)
        correlation = shadowing.correlation(self.survey.rps[near], cells)
        for rows, heard, field in self._shadowing_fields(near, aps):
            mean_dbm[rows] += field.mean(correlation[heard])
            variance_db2[rows] += field.variance(correlation[heard], shadowing.variance)
        correlation = hearing.correlation(self.survey.rps[near], cells)
        return mean_dbm, variance_db2, self._hearing_field(near, aps).mean(correlation).clip(0, 1)

    def left_out(self) -> tuple[Floats, Floats]:
        """By (RP, AP), the signal where heard and the chance, as the other RPs predict them."""
        mean_dbm, chance = self.survey.mean_dbm.copy(), np.zeros(self._heard.shape)
        for block in np.unique(self._block_of_rp):
            near = self._around[block]
            own = self._block_of_rp[near] == block
            aps = np.flatnonzero(self._heard[near[own]].any(axis=0))
            for rows, heard, field in self._shadowing_fields(near, aps):
                errors_db = field.left_out_errors()[:, own[heard]]
                mean_dbm[np.ix_(near[heard & own], aps[rows])] -= errors_db.T
            errors = self._hearing_field(near, aps).left_out_errors()[:, own]
            chance[np.ix_(near[own], aps)] = self.survey.hit_rate(near[own], aps) - errors.T
        return mean_dbm, chance.clip(0, 1)

    def _shadowing_fields(self, near: Ints, aps: Ints) -> Iterator[tuple[list[int], Mask, Kriging]]:
        """Some of `aps`, where they were heard, and their fields. APs heard alike share a solve."""
        shadowing, rps = self.covariances.shadowing, self.survey.rps[near]
        correlation = shadowing.correlation(rps, rps)
        hits, values_db = self.survey.hits[near].T[aps], self._shadowing_db[np.ix_(near, aps)]
        alike = defaultdict(list)
        for row, counts in enumerate(hits):
            alike[counts.tobytes()].append(row)
        for rows in alike.values():
            heard = hits[rows[0]] > 0
            noise = shadowing.noise(hits[rows[0], heard])
            field = Kriging(correlation[heard][:, heard], noise, values_db[:, rows][heard])
            yield rows, heard, field

    def _hearing_field(self, near: Ints, aps: Ints) -> Kriging:
        hearing, rps = self.covariances.hearing, self.survey.rps[near]
        noise = hearing.noise(self.survey.scans[near].astype(float))
        return Kriging(hearing.correlation(rps, rps), noise, self.survey.hit_rate(near, aps))

    def _neighbourhoods(self) -> Iterator[Ints]:
        """For each block its own RPs, and the others that correlate best with it."""
        scaled = self.covariances.shadowing.scaled
        rps = scaled(self.survey.rps)
        tree = KDTree(rps)
        for block, cells in enumerate(scaled(self.grid.points)):
            own = np.flatnonzero(self._block_of_rp == block)
            count = max(_NEIGHBOURS, 2 * len(own))
            pool = tree.query(cells.mean(axis=0), range(1, min(4 * count, len(rps)) + 1))[1]
            nearest = KDTree(cells).query(rps[pool])[0].argsort(kind="stable")[:count]
            yield np.union1d(own, pool[nearest])

    def _unexplained_db2(self) -> float:
        """The variance of a reading about the field: the nugget and the noise between scans."""
        shadowing = self.covariances.shadowing
        # Readings that were never repeated stand in with the covariance's estimate of the noise.
        lone = np.count_nonzero(self.survey.hits == 1)
        squares_db2 = self.survey.scatter_db2 + lone * shadowing.variance * shadowing.scan_noise
        noise_db2 = max(squares_db2 / (self.survey.repeats + lone), _LEAST_NOISE_DB**2)
        return shadowing.variance * shadowing.nugget + noise_db2

    def _fit_covariances(self) -> Covariances:
        """One covariance for all APs, from patches around a fixed sample of the readings."""
        survey, pairs = self.survey, np.argwhere(self._heard)
        count = min(_PATCHES, max(len(pairs) // _PATCH_RPS, len(self._trends)))
        shadowing: list[Patch] = []
        hearing: list[Patch] = []
        for rp, ap in np.random.default_rng(0).choice(pairs, count, replace=False):
            order = ((survey.rps - survey.rps[rp]) ** 2).sum(axis=1).argsort(kind="stable")
            near = order[self._heard[order, ap]][:_PATCH_RPS]
            shadowing.append(
                (survey.rps[near], self._shadowing_db[near, ap], survey.hits[near, ap])
            )
            near = order[:_PATCH_RPS]
            rates = survey.hits[near, ap] / survey.scans[near]
            if np.ptp(rates):
                hearing.append((survey.rps[near], rates - rates.mean(), survey.scans[near] * 1.0))
        return Covariances(*(fit_covariance(p, self.grid.spacing_m) for p in (shadowing, hearing)))
