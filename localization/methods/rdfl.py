"""Relative distance fuzzy localization (RDFL), and the FCM-RDFL pipeline that ends in it."""

from typing import Literal

import numpy as np

from localization.arrays import Floats, Ints
from localization.base import estimator
from localization.density import MatchAverager
from localization.methods.subarea_matcher import SubareaMatcher
from localization.parameters import Count, NonNegative
from localization.radio_map import RadioMap
from localization.search.index import FingerprintIndex
from localization.stages.anchor import DEFAULT_ANCHOR, anchor_for, with_anchor
from localization.stages.ftm import DEFAULT_BETA, Beta, ftm, shifted_ftm
from localization.stages.weighting import inverse_weights, similarity_weights


@estimator
class FcmRdfl(SubareaMatcher):
    """FCM subareas -> AP selection -> FTM -> the mean of the `k` RPs with the largest cosine.

    "Indoor localization based on subarea division with fuzzy C-means", 2016,
    doi:10.1177/1550147716661932. docs/methods.md describes each parameter.
    """

    subareas: bool = True
    select_aps: bool = True
    ftm: bool = True
    ftm_form: Literal["shifted", "printed"] = "shifted"
    beta: Beta = DEFAULT_BETA
    anchor: NonNegative = DEFAULT_ANCHOR
    k: Count = 8
    weights: Literal["inverse", "similarity"] = "inverse"
    even_density: bool = True

    def matched_features(self, rss: Floats) -> Floats:
        """Scans as the cosine sees them: a column for each AP of `scale_`."""
        return self._transformed(self.scale_.above_floor_db(rss))

    def _fit_matcher(self, radio_map: RadioMap, rss: Floats, positions: Floats) -> None:
        self.averager_ = MatchAverager(radio_map.positions, self.k, self.even_density)
        fingerprints = self._transformed(radio_map.above_floor_db)
        self.anchor_ = anchor_for(fingerprints, self.anchor)
        kept = np.column_stack([self.kept_aps_, np.ones(len(self.kept_aps_), dtype=bool)])
        self.index_ = FingerprintIndex(
            with_anchor(fingerprints, self.anchor_), "cosine", self.rp_labels_, kept
        )

    def _match(self, above_floor_db: Floats, subareas: Ints | None) -> Floats:
        scans = with_anchor(self._transformed(above_floor_db), self.anchor_)
        rps, costs = self.index_.nearest(scans, self.averager_.n_matches, subareas)  # Eq. 34
        weigh = inverse_weights if self.weights == "inverse" else similarity_weights
        return self.averager_.fixes(rps, costs, weigh)  # Eq. 35

    def _transformed(self, above_floor_db: Floats) -> Floats:
        if not self.ftm:
            return above_floor_db
        # Eq. 28's minimum only scales a fingerprint, so the cosine is the same over whichever APs
        # it is taken.
        return (ftm if self.ftm_form == "printed" else shifted_ftm)(above_floor_db, self.beta)
