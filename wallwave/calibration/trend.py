"""The signal without shadowing, as a function of the parameters to fit."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import lsq_linear

from simulator.arrays import Floats, Mask
from simulator.propagation.path_loss import saturated_db
from simulator.scenario.conditions import FIELD
from simulator.scenario.radio import BANDS, Propagation
from wallwave.calibration.links import MeasuredLinks

# Indices in the vector of parameters.
EXPONENT, CLUTTER, SATURATION = range(3)
POWER_SHIFTS = slice(3, 6)
"""What all APs of a band radiate beyond the scenario's power."""
FIRST_LOSS = 6
"""Then come the barriers' losses, and last the phones' offsets."""

_FIXED_SD = 1e-7
"""A prior this narrow holds its parameter fixed."""
_TYPICAL_OFFSET_SD_DB = 3.0
"""The prior of how much the powers of a band's APs differ."""
_PHONE_SD_DB = FIELD["changes.device.offset_sd_db"]


@dataclass(frozen=True)
class Prior:
    """Wide Gaussian priors about the scenario's values, and the bounds of each parameter."""

    mean: Floats
    sd: Floats
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, settings: Propagation, links: MeasuredLinks) -> Self:
        losses_db = [barrier.loss_db for barrier in links.barriers]
        rows = [  # Mean, SD, lowest and highest. The bounds are those of a scenario's keys.
            (settings.exponent, 1.0, 0, 10),
            (settings.clutter_db_per_m, 0.5, 0, 10),
            (1 / (settings.wall_saturation_db or np.inf), 0.2, 0, 1),
            *[(0.0, 20.0, -100, 100)] * len(BANDS),
            *[(min(loss_db, 200), 3 + loss_db / 2, 0, 200) for loss_db in losses_db],
            *[(0.0, _PHONE_SD_DB, -100, 100)] * links.phone_shares.shape[2],
        ]
        return cls(*np.array(rows, dtype=float).T)

    def without(self, *indices: int | slice) -> Self:
        """Hold some parameters at 0."""
        mean, sd = self.mean.copy(), self.sd.copy()
        for index in indices:
            mean[index], sd[index] = 0, _FIXED_SD
        return replace(self, mean=mean, sd=sd)

    def like(self, other: "Prior") -> Self:
        """With the other's choice of the terms that do not depend on the links."""
        mean, sd = self.mean.copy(), self.sd.copy()
        mean[:FIRST_LOSS], sd[:FIRST_LOSS] = other.mean[:FIRST_LOSS], other.sd[:FIRST_LOSS]
        return replace(self, mean=mean, sd=sd)

    @property
    def free(self) -> Mask:
        return self.sd > _FIXED_SD


def losses_of(links: MeasuredLinks) -> slice:
    """Where the barriers' losses are among the parameters."""
    return slice(FIRST_LOSS, FIRST_LOSS + len(links.barriers))


def trend(links: MeasuredLinks, values: Floats) -> tuple[Floats, Floats]:
    """Each link's signal in dBm, and its derivatives by the parameters."""
    losses = losses_of(links)
    summed_db = links.walls @ values[losses]
    # Saturation is fitted as a reciprocal, so that the plain sum is an ordinary value: 0.
    rate = max(values[SATURATION], 1e-7)
    wall_loss_db, per_db = saturated_db(summed_db, 1 / rate), 1 / (1 + rate * summed_db)

    slopes = np.zeros((*links.place.shape, len(values)))
    slopes[..., EXPONENT] = -10 * np.log10(np.maximum(links.distance_m, 1))
    slopes[..., CLUTTER] = -links.distance_m
    slopes[..., POWER_SHIFTS] = links.band[:, None, None] == np.arange(len(BANDS))
    slopes[..., losses] = -links.slabs
    slopes[..., links.phones] = links.phone_shares
    signal_dbm = links.at_1_m_dbm + slopes @ values - wall_loss_db
    slopes[..., losses] -= links.walls * per_db[..., None]
    slopes[..., SATURATION] = (wall_loss_db - summed_db * per_db) / rate
    return signal_dbm, slopes


@dataclass(frozen=True)
class Estimate:
    """The parameters, and each AP's own terms: its power less its band's, and its pattern."""

    values: Floats
    covariance_root: Floats
    """R, where R R' is their covariance."""
    own_db: Floats
    """(APs, terms)"""
    own_sd_db: Floats
    """(terms,): they are random effects, so the smaller this is, the more they shrink to 0."""
    offsets_db2: Floats
    """The variance of each AP's own power, were the parameters known."""
    absorbed: Floats
    """(APs, parameters): how much of a change in each parameter that power takes up."""

    @classmethod
    def initial(cls, links: MeasuredLinks, prior: Prior) -> Self:
        own_db = np.zeros((links.ap.max() + 1, links.own_terms.shape[2]))
        absorbed = np.zeros((len(own_db), len(prior.sd)))
        return cls(prior.mean, np.diag(prior.sd), own_db, _own_sd_db(links), own_db[:, 0], absorbed)

    @property
    def se(self) -> Floats:
        return np.linalg.norm(self.covariance_root, axis=1)

    def signal_dbm(self, links: MeasuredLinks) -> Floats:
        own_db = np.einsum("rik,rk->ri", links.own_terms, self.own_db[links.ap])
        return trend(links, self.values)[0] + own_db

    def power_change_db(self, ap: int, band: int) -> tuple[float, float]:
        """What an AP radiates beyond the scenario's power, and its standard error."""
        shift = POWER_SHIFTS.start + band
        weights = np.eye(len(self.values))[shift] - self.absorbed[ap]
        variance_db2 = self.offsets_db2[ap] + ((weights @ self.covariance_root) ** 2).sum()
        return float(self.values[shift] + self.own_db[ap, 0]), math.sqrt(variance_db2)

    def widened(self, between_patches: Floats) -> Self:
        """With the sandwich covariance, given `Variogram.between_patches` of the influence."""
        count = len(self.values)
        scales, axes = np.linalg.eigh(between_patches[:, :count, :count].sum(axis=0))
        return replace(
            self,
            covariance_root=self.covariance_root @ axes * np.sqrt(1 + scales.clip(0)),
            offsets_db2=self.offsets_db2 * (1 + between_patches[:, count, count].clip(0)),
        )

    def updated(
        self, links: MeasuredLinks, prior: Prior, observed_dbm: Floats, precision: Floats
    ) -> tuple[Self, Floats]:
        """A Gauss-Newton step of generalized least squares, and each link's influence.

        The influence is (rows, places, parameters + terms): a link's weight in each whitened
        parameter, and then in its AP's own terms.
        """

        def by_ap(values: Floats) -> Floats:
            sums = np.zeros((len(self.own_db), *values.shape[1:]))
            np.add.at(sums, links.ap, values)
            return sums

        signal_dbm, slopes = trend(links, self.values)
        columns = np.concatenate([slopes, (observed_dbm - signal_dbm)[..., None]], axis=2)
        # The APs' own terms are eliminated first (a Schur complement), as there may be thousands.
        weight = (precision @ links.own_terms).transpose(0, 2, 1)
        own_precision = by_ap(weight @ links.own_terms) + np.diag(self.own_sd_db**-2)
        own_db2 = np.asarray(np.linalg.inv(own_precision), dtype=float)
        absorbed = own_db2 @ by_ap(weight @ columns)
        weighted = precision @ (columns - links.own_terms @ absorbed[links.ap])
        normal = np.tensordot(slopes, weighted, axes=([0, 1], [0, 1]))

        values, factor = _bounded_solution(normal[:, :-1], normal[:, -1], self.values, prior)
        own_db = absorbed[..., -1] - absorbed[..., :-1] @ (values - self.values)
        # The evidence update of MacKay (1992), with a prior that weighs as much as one AP.
        posterior_db2 = np.einsum("akk->ak", own_db2) + ((absorbed[..., :-1] @ factor) ** 2).sum(2)
        effective_count = (1 - posterior_db2 / self.own_sd_db**2).sum(axis=0) + 1
        squares_db2 = (own_db**2).sum(axis=0) + _own_sd_db(links) ** 2
        for each in (effective_count, squares_db2):  # The harmonics share one variance.
            each[1:] = each[1:].sum()
        by_own = weight.transpose(0, 2, 1) @ np.linalg.cholesky(own_db2)[links.ap]
        influence = np.concatenate([weighted[..., :-1] @ factor, by_own], axis=2)
        own_sd_db, by_power = np.sqrt(squares_db2 / effective_count), absorbed[:, 0, :-1]
        return type(self)(values, factor, own_db, own_sd_db, own_db2[:, 0, 0], by_power), influence


def _own_sd_db(links: MeasuredLinks) -> Floats:
    """The prior of `Estimate.own_sd_db`."""
    harmonics = links.own_terms.shape[2] - 1
    return np.array([_TYPICAL_OFFSET_SD_DB, *[links.antenna_sd_db / math.sqrt(2)] * harmonics])


def _bounded_solution(
    information: Floats, gradient: Floats, values: Floats, prior: Prior
) -> tuple[Floats, Floats]:
    """The best values within range, and a square root of their covariance."""
    # In units of the prior's SDs, which keeps fixed parameters well conditioned.
    root = np.linalg.cholesky(information * np.outer(prior.sd, prior.sd) + np.eye(len(values)))
    inverse_root = np.linalg.inv(root)
    target = inverse_root @ (gradient * prior.sd + (prior.mean - values) / prior.sd)
    room = [(limit - values) / prior.sd for limit in (prior.lowest, prior.highest)]
    best = values + prior.sd * lsq_linear(root.T, target, room, "bvls").x
    best = np.where(prior.free, best.clip(prior.lowest, prior.highest), prior.mean)
    return best, prior.sd[:, None] * inverse_root.T
