"""RP clustering and the choice of a scan's clusters (KPCA-APC-ML paper, Eq. 19-20, 2.2.1)."""

import warnings
from typing import Literal

import numpy as np

from localization.arrays import Floats, Ints, Mask, Singles
from localization.base import CollapseWarning, Diagnostics
from localization.geometry import group_means, median, squared_distances
from localization.search.index import FingerprintIndex
from localization.stages.apc import Exemplars, affinity_propagation

Matching = Literal["mean", "exemplar"]

_DAMPING_LADDER = (0.7, 0.85, 0.95)
_JITTER = 0.01
"""The most by which a preference is changed, as a share of it."""


class Clusters:
    """RPs clustered by APC. `labels` gives each RP's cluster, and `exemplars` each cluster's RP.

    APC runs on the rows in `sample`, and every RP then joins its most similar exemplar.
    """

    def __init__(
        self,
        features: Floats,
        heard: Mask,
        sample: Ints,
        gamma: float,
        damping: float | None,
        refine: bool,
        matching: Matching,
        rng: np.random.Generator,
    ) -> None:
        similarity = similarity_matrix(features[sample], heard[sample], gamma, rng)
        self._apc = _propagate(similarity, damping, refine)
        exemplars = self.exemplars = sample[self._apc.rows]
        to_exemplars = _similarities(features, heard, features[exemplars], heard[exemplars])[0]
        self.labels = to_exemplars.argmax(axis=1)
        self.labels[exemplars] = np.arange(len(exemplars))
        centres = group_means(features, self.labels) if matching == "mean" else features[exemplars]
        self._centres = FingerprintIndex(centres, "euclidean")

    def match(self, features: Floats, count: int) -> Ints:
        """The `count` clusters most like each scan."""
        return self._centres.nearest(features, count)[0]

    def diagnostics(self) -> Diagnostics:
        return {"apc_iterations": self._apc.n_iterations, "converged": self._apc.converged}


def similarity_matrix(
    features: Floats, heard: Mask, gamma: float, rng: np.random.Generator
) -> Singles:
    """Eq. 19 between all RPs, with Eq. 20's preference on the diagonal."""
    similarity, sharing = _similarities(features, heard, features, heard)
    # Identical fingerprints stay out of the median, or a survey with many would prefer 0.
    known = similarity[np.triu(sharing & (similarity < -1e-12), k=1)]
    typical, least = (median(known), known.min()) if len(known) else (-1.0, -1.0)
    similarity[~sharing] = 2 * min(least, gamma * typical)
    # Without jitter, identical fingerprints take turns as the exemplar for ever.
    np.fill_diagonal(similarity, gamma * typical * (1 + _JITTER * rng.random(len(similarity))))
    return similarity


def _similarities(
    features: Floats, heard: Mask, others: Floats, others_heard: Mask
) -> tuple[Singles, Mask]:
    """Eq. 19, and which pairs share an AP. The rest come last, still in order of distance."""
    n_shared = heard.astype(np.float32) @ others_heard.T.astype(np.float32)
    similarity = squared_distances(features, others).astype(np.float32)
    similarity /= -np.maximum(n_shared, 1e-6)
    return similarity, n_shared > 0


def _propagate(similarity: Singles, damping: float | None, refine: bool) -> Exemplars:
    """Run APC; without a given damping, raise it until the exemplars settle."""
    for trial in (damping,) if damping else _DAMPING_LADDER:
        exemplars = affinity_propagation(similarity, trial, refine=refine)
        if exemplars.converged:
            return exemplars
    warnings.warn(
        f"APC did not converge at damping {trial:g}, so its clusters are arbitrary; "
        "try another damping or gamma",
        CollapseWarning,
        stacklevel=2,
    )
    return exemplars
