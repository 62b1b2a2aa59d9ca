"""Each AP's signal strength, and its chance of being heard, as fields fitted to the survey."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from localization.arrays import Floats, Ints, Singles
from localization.auto.covariance import Covariance, Patch, fit_covariance
from localization.auto.grid import BLOCK_CELLS, CellGrid
from localization.auto.kriging import Kriged, krige, kriged_mean
from localization.auto.path_loss import PathLoss
from localization.auto.rp_statistics import RpStatistics
from localization.threads import map_chunks

_NEIGHBOURS = 144
"""The fewest RPs that a block is kriged from."""
_PATCHES, _PATCH_RPS = 100, 48
"""The covariance is fitted to at most this many patches, of this many neighbouring RPs."""
_LEAST_NOISE_DB = 0.5


class FieldModel(NamedTuple):
    """What is fitted to the survey as a whole."""

    trends: PathLoss
    shadowing: Covariance
    hearing: Covariance


class Fields:
    """Signal is a path-loss trend plus kriged shadowing; chance is the kriged hit rate.

    Each block of the grid is kriged from the RPs in and around it, so that cost grows linearly.
    """

    def __init__(
        self, survey: RpStatistics, grid: CellGrid, model: FieldModel | None = None
    ) -> None:
        self.survey, self.grid = survey, grid
        self._heard = survey.hits > 0
        trends = model.trends if model else PathLoss.fit(survey.rps, survey.mean_dbm)
        self._shadowing_db = survey.mean_dbm - trends(survey.rps).T
        self.model = model or FieldModel(trends, *self._fit_covariances())
        self.unexplained_db2 = self._unexplained_db2()
        self._block_of_rp = KDTree(grid.points.reshape(-1, 3)).query(survey.rps)[1] // BLOCK_CELLS
        self._around = list(self._neighbourhoods())
        self.aps_of_block = [np.flatnonzero(self._heard[rps].any(axis=0)) for rps in self._around]

    def predict(self, block: int) -> tuple[Singles, Singles, Singles]:
        """A reading's mean in dBm, variance in dB² and chance, by (AP of the block, cell)."""
        aps, cells = self.aps_of_block[block], self.grid.points[block]
        shadowing = self._shadowing(self._around[block], aps, cells)
        chance = kriged_mean(*self._hearing(self._around[block], aps, cells))
        mean_dbm = self.model.trends(cells, aps) + shadowing.mean
        variance_db2 = shadowing.variance + np.float32(self.unexplained_db2)
        return mean_dbm, variance_db2, chance.clip(0, 1)

    def left_out(self) -> tuple[Floats, Floats]:
        """By (RP, AP), the signal where heard and the chance, as the other RPs predict them."""
        mean_dbm, chance = self.survey.mean_dbm.copy(), np.zeros(self._heard.shape)

        def fill(block: int) -> None:
            near = self._around[block]
            own = self._block_of_rp[near] == block
            aps = np.flatnonzero(self._heard[near[own]].any(axis=0))
            links, no_cells = np.ix_(near[own], aps), np.empty((0, 3))
            mean_dbm[links] -= self._shadowing(near, aps, no_cells).left_out_errors.T[own]
            among, to_cells, noise, rates = self._hearing(near, aps, no_cells)
            hearing = krige(among, to_cells, np.tile(noise, (len(aps), 1)), rates)
            chance[links] = (rates - hearing.left_out_errors).T[own]

        map_chunks(fill, np.unique(self._block_of_rp).tolist())
        return mean_dbm, chance.clip(0, 1)

    def _shadowing(self, near: Ints, aps: Ints, cells: Floats) -> Kriged:
        """The shadowing of some APs, kriged from some RPs."""
        covariance, links = self.model.shadowing, np.ix_(near, aps)
        correlations = covariance.correlations(self.survey.rps[near], cells)
        noise = covariance.noise(self.survey.hits[links]).T
        return krige(*correlations, noise, self._shadowing_db[links].T, covariance.variance)

    def _hearing(
        self, near: Ints, aps: Ints, cells: Floats
    ) -> tuple[Singles, Singles, Floats, Floats]:
        """The arguments for kriging the hit rate, whose noise is the same for every AP."""
        covariance = self.model.hearing
        correlations = covariance.correlations(self.survey.rps[near], cells)
        noise = covariance.noise(self.survey.scans[near])
        return *correlations, noise, self.survey.hit_rate(near, aps).T

    def _neighbourhoods(self) -> Iterator[Ints]:
        """For each block its own RPs, and the others that correlate best with it."""
        scaled = self.model.shadowing.scaled
        rps = scaled(self.survey.rps)
        tree = KDTree(rps)
        for block, cells in enumerate(scaled(self.grid.points)):
            own = np.flatnonzero(self._block_of_rp == block)
            count = max(_NEIGHBOURS, 2 * len(own))
            pool = tree.query(cells.mean(axis=0), range(1, min(4 * count, len(rps)) + 1))[1]
            nearest = cdist(rps[pool], cells).min(axis=1).argsort(kind="stable")[:count]
            yield np.union1d(own, pool[nearest])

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
