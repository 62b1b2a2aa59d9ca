"""Censored regression with spatially correlated errors.

A link's RSS is the trend, plus a Gaussian random field, plus noise. An unheard link is a censored
observation; expectation propagation (EP; Rasmussen and Williams 2006, section 3.6) replaces it with
a Gaussian pseudo-observation. Each iteration updates the trend, those, and the variogram in turn.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from simulator.arrays import Floats, Ints, Mask
from simulator.simulation import Simulation
from wallwave.calibration.detection import Detection
from wallwave.calibration.links import MeasuredLinks
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.trend import CLUTTER, FIRST_LOSS, SATURATION, Estimate, Prior, trend
from wallwave.calibration.variogram import Variogram

_UNOBSERVED_DB2 = 1e8
"""A variance so large that its observation has no weight."""
_LARGEST_EP_STEP_DB = 30.0
"""Bounds a pseudo-observation's distance from its cavity mean, where the likelihood is flat."""
_DAMPING = 0.7
"""The share of each EP update that is taken; full updates of all links at once oscillate."""
_FEWEST_ITERATIONS, _MOST_ITERATIONS = 3, 60
_TOLERANCE_SES, _ROUGH_TOLERANCE_SES = 0.03, 0.1
"""The fit has converged when no parameter moves by more than this many standard errors."""
_MANY_LINKS = 5000
"""Standard errors shrink with more links than this, but the tolerance does not follow them."""
_NUGGET_WITH_REPEATS_DB, _NUGGET_WITH_NOISE_DB = 0.5, 2.0
"""The nugget's priors. Without repeated scans it contains the receiver's noise."""
EXTRAS = {CLUTTER: "propagation.clutter_db_per_m", SATURATION: "propagation.wall_saturation_db"}
_EXTRA_SES = 3.0
"""A term beyond the plain multi-wall model is kept if it is this many standard errors from 0."""
_UNLIKE_SHARE = 0.6


@dataclass(frozen=True)
class Fit:
    """The state of the regression. Arrays are shaped like those of `links`."""

    links: MeasuredLinks
    used: Mask
    prior: Prior
    estimate: Estimate
    variogram: Variogram
    detection: Detection
    """Of an AP at a position, in any of its scans."""
    noise_db2: Floats
    """Of each link's mean reading, as far as repeated scans show it."""
    observed_dbm: Floats
    """The mean RSS where heard, and elsewhere the pseudo-observation."""
    pseudo_db2: Floats
    """The variance of the pseudo-observation: 0 where heard."""

    @classmethod
    def initial(cls, sim: Simulation, links: MeasuredLinks, means: PlaceMeans) -> Self:
        """The starting point, in which unheard links have no weight."""
        prior, noise = Prior.of(sim.scenario.propagation, links), means.noise
        threshold_dbm = means.effects.signal_dbm(sim.scenario.receiver.sensitivity_dbm)
        threshold_dbm -= means.peak_noise_db
        return cls(
            links,
            links.valid,
            prior,
            Estimate.initial(links, prior),
            Variogram.initial(
                sim.world().spread(), _NUGGET_WITH_REPEATS_DB if noise else _NUGGET_WITH_NOISE_DB
            ),
            Detection(threshold_dbm, max(threshold_dbm, means.weakest_dbm - means.peak_noise_db)),
            (noise.sd_db**2 if noise else 0)
            / np.where(links.heard, links.heard_count, links.scans),
            np.where(links.heard, links.rss_dbm, 0),
            np.where(links.heard, 0, _UNOBSERVED_DB2),
        )

    def starting_from(self, other: "Fit") -> Self:
        """With the values of a fit to other links, so that it converges sooner."""
        values = np.concatenate([other.estimate.values[:FIRST_LOSS], self.prior.mean[FIRST_LOSS:]])
        estimate = replace(self.estimate, values=values, own_sd_db=other.estimate.own_sd_db)
        return replace(
            self, estimate=estimate, variogram=other.variogram, detection=other.detection
        )

    def with_selected_terms(self, guessed: set[str], expected_nugget_db: float) -> Self:
        """The fit after backward elimination of the extra terms that the scenario lacks.

        One whose key is `guessed` counts as lacking if the scans contradict it and need none, or
        if they are far smoother than expected, and so unlike the buildings that the guess is from.
        """
        fit = self._after_elimination()
        unlike = fit.variogram.nugget_db < _UNLIKE_SHARE * expected_nugget_db
        while True:
            values, se, mean = fit.estimate.values, fit.estimate.se, fit.prior.mean.copy()
            refuted = (mean - values > _EXTRA_SES * se) & (values < _EXTRA_SES * se)
            refuted |= unlike
            lacking = [extra for extra, key in EXTRAS.items() if key in guessed and refuted[extra]]
            if not lacking:
                return fit
            guessed = guessed - {EXTRAS[extra] for extra in lacking}
            mean[lacking] = 0
            fit = replace(fit, prior=replace(self.prior, mean=mean))._after_elimination()

    def _after_elimination(self) -> Self:
        optional = [extra for extra in EXTRAS if not self.prior.mean[extra]]
        plain = self.converged(self.prior.without(*optional))
        fit, dropped = plain.converged(self.prior), []
        while kept := [extra for extra in optional if extra not in dropped]:
            z_scores = fit.estimate.values / fit.estimate.se
            if not (weak := [extra for extra in kept if z_scores[extra] < _EXTRA_SES]):
                return fit
            dropped.append(min(weak, key=lambda extra: z_scores[extra]))
            if len(dropped) < len(optional):
                fit = fit.converged(self.prior.without(*dropped))
        return plain

    def converged(self, prior: Prior, used: Mask | None = None) -> Self:
        """The posterior mode under a prior, starting from this fit.

        A fit to some `used` links only predicts, so it stops sooner and has no intervals.
        """
        tolerance_ses = _TOLERANCE_SES if used is None else _ROUGH_TOLERANCE_SES
        tolerance_ses *= max(1, np.sqrt(self.links.valid.sum() / _MANY_LINKS))
        values = np.where(prior.free, self.estimate.values, prior.mean)
        fit = replace(self, prior=prior, estimate=replace(self.estimate, values=values))
        fit = fit if used is None else replace(fit, used=used)
        for iteration in range(1, _MOST_ITERATIONS + 1):
            before, (fit, influence) = fit, fit._iterated()
            changes = [
                *(fit.estimate.values - before.estimate.values) / fit.estimate.se,
                *(fit.variogram.logs - before.variogram.logs) / fit.variogram.log_se,
            ]
            if iteration >= _FEWEST_ITERATIONS and np.abs(changes).max() < tolerance_ses:
                break
        if used is not None:
            return fit
        # Patches are fitted as if independent. Those of a dense survey are small, and are not.
        shared = fit.variogram.between_patches(fit.links, influence[..., : len(values) + 1])
        # Variances are less correlated than means, so the offsets' design effect bounds theirs.
        factor = 1 + shared[np.unique(fit.links.ap), -1, -1].clip(0).mean()
        scale = np.sqrt([factor, factor, 1])
        variogram = replace(
            fit.variogram, covariance=fit.variogram.covariance * np.outer(scale, scale)
        )
        return replace(fit, estimate=fit.estimate.widened(shared), variogram=variogram)

    def with_robust_intervals(self, box: Ints) -> Self:
        """Widened where APs disagree more than the model expects. `box` is each radio's AP.

        That is the cluster-robust covariance (Liang and Zeger 1986). It allows for APs at wrong
        places, and for the shadowing that the radios of one box share.
        """
        links, root = self.links, self.estimate.covariance_root
        step, influence = self.estimate.updated(
            links, self.prior, self.observed_dbm, self._precision()
        )
        residual_db = self.observed_dbm - trend(links, step.values)[0]
        scores = np.zeros((box.max() + 1, len(root)))
        np.add.at(
            scores, box[links.ap], _times(influence.swapaxes(1, 2), residual_db)[:, : len(root)]
        )
        pulls = np.linalg.solve(root, step.covariance_root @ scores.T)
        scales, axes = np.linalg.eigh(pulls @ pulls.T)
        wider = root @ axes * np.sqrt(scales.clip(1))
        return replace(self, estimate=replace(self.estimate, covariance_root=wider))

    @property
    def trend_dbm(self) -> Floats:
        return self.estimate.signal_dbm(self.links)

    @property
    def uncorrelated_db2(self) -> Floats:
        """The variance of a link's RSS that the field does not account for."""
        return self.noise_db2 + self.links.wall_variance_db2 + self.variogram.nugget_db**2

    def shadowing_db(self, local_db: float = 0.0) -> tuple[Floats, Floats]:
        """The kriged field, plus a part with the SD `local_db` at each place: mean and variance."""
        covariance, precision = self.variogram.field_covariance(self.links), self._precision()
        _diagonal(covariance)[:] += local_db**2
        gain = covariance @ precision
        variance_db2 = _diagonal(covariance) - np.einsum("rij,rij->ri", gain, covariance)
        return _times(gain, self.observed_dbm - self.trend_dbm), np.maximum(variance_db2, 0)

    def _precision(self) -> Floats:
        """Per row, the inverse of the observations' covariance."""
        covariance = self.variogram.field_covariance(self.links)
        censoring_db2 = np.where(self.used, self.pseudo_db2, _UNOBSERVED_DB2)
        _diagonal(covariance)[:] += self.uncorrelated_db2 + censoring_db2
        return np.asarray(np.linalg.inv(covariance), dtype=float)

    def _iterated(self) -> tuple[Self, Floats]:
        """One iteration, and the influence of each link on the trend."""
        links, precision = self.links, self._precision()
        estimate, influence = self.estimate.updated(links, self.prior, self.observed_dbm, precision)
        weighted_residuals = _times(precision, self.observed_dbm - estimate.signal_dbm(links))
        return replace(
            self._after_ep_update(weighted_residuals, _diagonal(precision)),
            estimate=estimate,
            variogram=self.variogram.updated(links, precision, weighted_residuals, influence),
        ), influence

    def cavity_dbm(self) -> tuple[Floats, Floats]:
        """Each link's prediction from all the other links: its mean and its variance."""
        precision = self._precision()
        weighted_residuals = _times(precision, self.observed_dbm - self.trend_dbm)
        return self._cavity_dbm(weighted_residuals, _diagonal(precision))

    def _cavity_dbm(self, weighted_residuals: Floats, diagonal: Floats) -> tuple[Floats, Floats]:
        variance_db2 = np.maximum(1 / diagonal - self.pseudo_db2, self.uncorrelated_db2)
        return self.observed_dbm - weighted_residuals / diagonal, variance_db2

    def _after_ep_update(self, weighted_residuals: Floats, diagonal: Floats) -> Self:
        unheard = self.used & ~self.links.heard
        mean_dbm, variance_db2 = (
            v[unheard] for v in self._cavity_dbm(weighted_residuals, diagonal)
        )
        heard_dbm = (self.links.rss_dbm - self.links.deafness_db)[self.used & self.links.heard]
        judged_dbm = mean_dbm - self.links.deafness_db[unheard]
        detection = self.detection.refitted(heard_dbm, judged_dbm, np.sqrt(variance_db2))

        slope, curvature = detection.miss_slopes(judged_dbm, np.sqrt(variance_db2))
        curvature = np.maximum(curvature, np.abs(slope) / _LARGEST_EP_STEP_DB)
        # Below 1 / variance, so that the pseudo-observation's variance stays positive.
        curvature = curvature.clip(1 / _UNOBSERVED_DB2, 0.99 / variance_db2)
        new = _DAMPING / (1 / curvature - variance_db2)
        old = (1 - _DAMPING) / self.pseudo_db2[unheard]
        observed_dbm, pseudo_db2 = self.observed_dbm.copy(), self.pseudo_db2.copy()
        pseudo_db2[unheard] = 1 / (new + old)
        observed_dbm[unheard] = (
            new * (mean_dbm + slope / curvature) + old * observed_dbm[unheard]
        ) / (new + old)
        return replace(self, detection=detection, observed_dbm=observed_dbm, pseudo_db2=pseudo_db2)


def _diagonal(matrices: Floats) -> Floats:
    """A view that can be written to."""
    return np.einsum("rii->ri", matrices)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]
