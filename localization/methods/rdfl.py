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
    """Subareas, AP selection, a transform of the readings, and matching by cosine.

    Fuzzy c-means (FCM) divides the reference points (RPs) into subareas, and each keeps its strong
    access points (APs). The fingerprint transform model (FTM) turns dB into ratios. Relative
    distance fuzzy localization (RDFL) averages the `k` RPs that have the largest cosine with the
    scan. The methods `fcm-rdfl`, `fcm-rdfl-paper`, `rdfl` and `fuzzy` are this class.

    Args:
        ftm: Transform a reading of L dB to 10^(L / (10 beta)). `fuzzy` does not. Default: True.
        ftm_form: "printed" measures L from the fingerprint's weakest AP (Eq. 28-31). "shifted"
            measures it from "not heard" and subtracts 1, so that an AP that is not heard counts as
            0. Default: "shifted".
        beta: FTM's path-loss exponent. A larger one gives weak APs more weight. Default: 8.
        anchor: A constant extra feature, as a share of the median RP's largest. Without it the
            cosine ignores the overall strength, which is all that a single AP gives. Default: 0.5.
        k: How many RPs are averaged. Default: 8.
        weights: "inverse" or "similarity". An RP's weight is 1 / (1 - cosine)³, or the cosine
            itself (Eq. 35). Default: "inverse".
        even_density: Keep a densely surveyed area from attracting the fixes around it.
            Default: True.

    Attributes:
        rp_positions_: (RPs, 2 or 3). Where each RP is, in metres.
        rp_labels_: (RPs,). The subarea of each RP. It is None without subareas.
        kept_aps_: (subareas, APs heard) booleans. The APs that each subarea uses. `scale_.aps`
            gives their columns in the survey.

    References:
        "Indoor localization based on subarea division with fuzzy C-means", 2016,
        doi:10.1177/1550147716661932. The equation numbers are that paper's.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("fcm-rdfl").fit(rss, places_m).predict([[-58, -61]]).round(1)
        array([[5., 0.]])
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
        """Internal: scans as the cosine sees them, with a column for each AP of `scale_`."""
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
