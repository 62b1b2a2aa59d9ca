"""The covariance of the residuals: an exponential variogram (Gudmundson 1991) with a nugget."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from simulator.arrays import Floats
from simulator.propagation.models import Spread
from wallwave.calibration.links import MeasuredLinks

_LOG_RANGE = np.log([[0.05, 0.1, 0.05], [50.0, 500.0, 50.0]])
_LOG_PRIOR_SD = np.array([1.0, 1.0, 2.0])
"""Both in the order of `Variogram.logs`."""
_LEAST_PRIOR_SIGMA_DB = 2.0
"""A scenario without shadowing would give a prior with no logarithm."""
_DAMPING = 0.7
"""The share of each Newton step that is taken."""


@dataclass(frozen=True)
class Variogram:
    """Fitted as the logarithms of `field_sd_db`, `decorrelation_m` and `nugget_db`."""

    logs: Floats
    covariance: Floats
    prior_logs: Floats

    @classmethod
    def initial(cls, spread: Spread, nugget_db: float) -> Self:
        logs = np.log(
            [max(spread.sigma_db, _LEAST_PRIOR_SIGMA_DB), spread.decorrelation_m, nugget_db]
        )
        return cls(logs, np.diag(_LOG_PRIOR_SD**2), logs)

    @property
    def field_sd_db(self) -> float:
        return float(np.exp(self.logs[0]))

    @property
    def decorrelation_m(self) -> float:
        return float(np.exp(self.logs[1]))

    @property
    def nugget_db(self) -> float:
        """The SD of what near places do not share, and repeated scans do not average out."""
        return float(np.exp(self.logs[2]))

    @property
    def log_se(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())

    def field_covariance(self, links: MeasuredLinks) -> Floats:
        """(rows, places, places)"""
        return self.field(links.apart_m)[links.patch]

    def field(self, apart_m: Floats) -> Floats:
        """The covariance of the shadowing at places so far apart."""
        return self.field_sd_db**2 * np.exp(-apart_m / self.decorrelation_m)

    def between_patches(self, links: MeasuredLinks, influence: Floats) -> Floats:
        """(APs, k, k): the covariance that shadowing shared by patches adds to k weighted sums.

        `influence` is (rows, places, k): the weight of each link in each sum.
        """
        (patches, size), k = links.xy_m.shape[:2], influence.shape[2]
        weights = np.zeros((patches, size, links.ap.max() + 1, k))
        weights[links.patch, :, links.ap] = influence * links.valid[..., None]
        half = np.zeros((weights.shape[2], k, k))
        for patch in range(1, patches):
            earlier = np.flatnonzero(links.floor[:patch] == links.floor[patch])
            apart_m = cdist(links.xy_m[patch], links.xy_m[earlier].reshape(-1, 2))
            aps = links.ap[links.patch == patch]
            others = weights[np.ix_(earlier, np.arange(size), aps)].reshape(
                apart_m.shape[1], len(aps), k
            )
            shared = np.tensordot(self.field(apart_m), others, 1)
            half[aps] += np.einsum("iaj,iak->ajk", weights[patch][:, aps], shared)
        return half + half.transpose(0, 2, 1)

    def updated(
        self, links: MeasuredLinks, precision: Floats, weighted_residuals: Floats, influence: Floats
    ) -> Self:
        """An average-information step of restricted maximum likelihood (Gilmour et al. 1995).

        `weighted_residuals` is the precision times the residuals; `influence` comes from the
        trend's step, and accounts for the degrees of freedom that the trend takes.
        """
        field = self.field(links.apart_m)
        own = np.broadcast_to(self.nugget_db**2 * np.eye(field.shape[1]), field.shape)
        by_distance = field * links.apart_m / self.decorrelation_m
        derivatives = np.stack([2 * field, by_distance, 2 * own], axis=1)
        factors = np.concatenate([weighted_residuals[..., None], influence], axis=2)
        gradient, working = np.zeros(3), np.empty((*weighted_residuals.shape, 3))
        for patch in np.unique(links.patch):
            rows = links.patch == patch
            score_matrix = np.tensordot(factors[rows], factors[rows], ([0, 2], [0, 2]))
            score_matrix -= precision[rows].sum(axis=0)
            gradient += np.tensordot(derivatives[patch], score_matrix) / 2
            working[rows] = (derivatives[patch] @ weighted_residuals[rows].T).T
        information = np.tensordot(working, precision @ working, axes=([0, 1], [0, 1])) / 2

        covariance = np.linalg.inv(information + np.diag(_LOG_PRIOR_SD**-2))
        step = covariance @ (gradient + (self.prior_logs - self.logs) / _LOG_PRIOR_SD**2)
        step *= _DAMPING / max(1, np.abs(step).max())
        return replace(self, logs=(self.logs + step).clip(*_LOG_RANGE), covariance=covariance)
