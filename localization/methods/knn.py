"""k nearest neighbours, among the survey's scans or their means per RP."""

from typing import Literal

import numpy as np

from localization.arrays import Floats, Ints
from localization.base import estimator
from localization.density import MatchAverager
from localization.methods.subarea_matcher import SubareaMatcher
from localization.parameters import Count
from localization.radio_map import RadioMap
from localization.search.index import FingerprintIndex
from localization.stages.ftm import Beta
from localization.stages.representations import Representation, represent
from localization.stages.weighting import inverse_weights


@estimator
class Knn(SubareaMatcher):
    """The mean position of the `k` nearest fingerprints; the earlier scan wins a tie.

    docs/methods.md describes each parameter.
    """

    k: Count = 3
    metric: Literal["euclidean", "manhattan", "sorensen"] = "euclidean"
    representation: Representation = "positive"
    beta: Beta = 3
    weights: Literal["uniform", "distance"] = "uniform"
    average_scans: bool = False
    even_density: bool = False

    def _blind_fix(self, blind_places: Floats) -> Floats:
        """Among raw scans, those nearest to a blind one are the survey's own blind scans."""
        if len(blind_places) and not self.average_scans:
            return blind_places.mean(axis=0)
        return self.centre_

    def _fit_matcher(self, radio_map: RadioMap, rss: Floats, positions: Floats) -> None:
        labels = self.rp_labels_
        if self.average_scans:
            above_floor_db, self.positions_ = radio_map.above_floor_db, radio_map.positions
        else:
            above_floor_db, self.positions_ = self.scale_.above_floor_db(rss), positions
            labels = None if labels is None else labels[radio_map.rp_of_scan]
        even_density = self.even_density and self.average_scans
        self.averager_ = MatchAverager(self.positions_, self.k, even_density)
        fingerprints = self._represented(above_floor_db, labels)
        self.index_ = FingerprintIndex(fingerprints, self.metric, labels, self.kept_aps_)

    def _match(self, above_floor_db: Floats, subareas: Ints | None) -> Floats:
        scans = self._represented(above_floor_db, subareas)
        matches = self.index_.nearest(scans, self.averager_.n_matches, subareas)
        return self.averager_.fixes(*matches, self._weights)

    def _weights(self, costs: Floats) -> Floats:
        if self.weights == "uniform":
            return np.isfinite(costs).astype(float)
        power = 0.5 if self.metric == "euclidean" else 1  # its costs are squared
        return inverse_weights(costs, power)

    def _represented(self, db: Floats, subareas: Ints | None) -> Floats:
        kept = self._ftm_aps(subareas)
        return represent(db, self.representation, self.scale_.not_heard_dbm, self.beta, kept)
