"""Each AP's signal strength, and its chance of being heard, as fields fitted to the survey."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from localization.arrays import Floats, Ints, Mask, Singles
from localization.auto.covariance import Covariance, Patch, fit_covariance
from localization.auto.grid import TILE_CELLS, CellGrid
from localization.auto.kriging import NO_RP, Samples, krige, left_out_errors
from localization.auto.path_loss import PathLoss
from localization.auto.rp_statistics import RpStatistics
from localization.threads import map_chunks

_NEIGHBOURS, _NEIGHBOURS_PER_OWN_RP = 48, 2
"""A tile is kriged from at least so many RPs. Nearer ones screen off those that are farther."""
_PATCHES, _PATCH_RPS = 100, 48
"""The covariance is fitted to at most this many patches, of this many neighbouring RPs."""
_LEAST_NOISE_DB = 0.5


class FieldModel(NamedTuple):
    """What is fitted to the survey as a whole."""

    trends: PathLoss
    shadowing: Covariance
    hearing: Covariance


class Fields:
    """Signal is a path-loss trend plus kriged shadowing; chance is the kriged hit rate."""

    def __init__(
        self, survey: RpStatistics, grid: CellGrid, model: FieldModel | None = None
    ) -> None:
        self.survey, self.grid = survey, grid
        self._heard = survey.hits > 0
        trends = model.trends if model else PathLoss.fit(survey.rps, survey.mean_dbm)
        self._shadowing_db = np.ascontiguousarray(survey.mean_dbm - trends(survey.rps).T)
        self.model = model or FieldModel(trends, *self._fit_covariances())
        self.unexplained_db2 = self._unexplained_db2()
        _, shadowing, hearing = self.model
        scans = survey.scans[:, None]
        self._shadowing = Samples(
            shadowing.scaled(survey.rps), self._shadowing_db, shadowing.noise(survey.hits)
        )
        self._hearing = Samples(
            hearing.scaled(survey.rps), survey.hits / scans, hearing.noise(scans)
        )
        self._near, self._is_own = self._neighbourhoods()
        self.aps_of_block = [self._heard_at(near[near != NO_RP]) for near in self._near]

    def predict(self, block: int) -> tuple[Singles, Singles, Singles]:
        """A reading's mean in dBm, variance in dB² and chance, by (AP of the block, cell)."""
        aps, near, cells = self.aps_of_block[block], self._near[block], self.grid.points[block]
        trends, shadowing, hearing = self.model
        tiles = cells.reshape(-1, TILE_CELLS, 3)
        kriged = krige(self._shadowing, aps, near, shadowing.scaled(tiles), shadowing.variance)
        chance = krige(self._hearing, aps, near, hearing.scaled(tiles)).mean
        variance_db2 = kriged.variance + np.float32(self.unexplained_db2)
        return trends(cells, aps) + kriged.mean, variance_db2, chance.clip(0, 1)

    def left_out(self) -> tuple[Floats, Floats]:
        """By (RP, AP), the signal where heard and the chance, as the other RPs predict them."""
        mean_dbm, chance = self.survey.mean_dbm.copy(), self._hearing.values.copy()

        def fill(block: int) -> None:
            near, is_own = self._near[block], self._is_own[block]
            aps = self._heard_at(near[is_own])
            for samples, predicted in ((self._shadowing, mean_dbm), (self._hearing, chance)):
                errors = left_out_errors(samples, aps, near)
                predicted[np.ix_(near[is_own], aps)] -= errors[:, is_own].T

        map_chunks(fill, range(len(self._near)))
        return mean_dbm, chance.clip(0, 1)

    def _heard_at(self, rps: Ints) -> Ints:
        return np.flatnonzero(self._heard[rps].any(axis=0))

    def _neighbourhoods(self) -> tuple[Ints, Mask]:
        """By (block, tile): its own RPs and then those nearest to it; and which are its own."""
        rps = self._shadowing.rps
        tiles = self.model.shadowing.scaled(self.grid.points.reshape(-1, TILE_CELLS, 3))
        tile_of_rp = self.grid.tree.query(self.survey.rps)[1] // TILE_CELLS
        counts = np.bincount(tile_of_rp, minlength=len(tiles)) * _NEIGHBOURS_PER_OWN_RP
        counts = counts.clip(_NEIGHBOURS)
        low, high = tiles.min(axis=1), tiles.max(axis=1)
        pool = KDTree(rps).query((low + high) / 2, range(1, min(2 * counts.max(), len(rps)) + 1))[1]
        beyond = np.maximum(low[:, None] - rps[pool], rps[pool] - high[:, None]).clip(0)
        is_own = tile_of_rp[pool] == np.arange(len(tiles))[:, None]
        order = np.where(is_own, -1, (beyond**2).sum(axis=2)).argsort(kind="stable")
        order = order[:, : counts.max()]
        near, is_own = (np.take_along_axis(each, order, 1) for each in (pool, is_own))
        near[np.arange(near.shape[1]) >= counts[:, None]] = NO_RP
        shape = len(self.grid.points), -1, near.shape[1]
        return near.reshape(shape), is_own.reshape(shape)

    def _unexplained_db2(self) -> float:
        """The variance of a reading about the field: the nugget and the noise between scans."""
        shadowing = self.model.shadowing
        # A reading that was never repeated contributes the covariance's estimate of the noise.
        lone = np.count_nonzero(self.survey.hits == 1)
        squares_db2 = self.survey.scatter_db2 + lone * shadowing.variance * shadowing.scan_noise
        noise_db2 = max(squares_db2 / (self.survey.repeats + lone), _LEAST_NOISE_DB**2)
        return shadowing.variance * shadowing.nugget + noise_db2

    def _fit_covariances(self) -> list[Covariance]:
        """One covariance for all APs, from patches around a fixed sample of the readings."""
        survey, pairs = self.survey, np.argwhere(self._heard)
        # One for each AP; with few APs, more for a larger survey.
        count = min(_PATCHES, max(self._heard.any(axis=0).sum(), math.isqrt(len(pairs)) // 3))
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
        return [fit_covariance(patches, self.grid.spacing_m) for patches in (shadowing, hearing)]
