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
    """k nearest neighbours: the mean position of the `k` fingerprints nearest to a scan.

    The methods `knn`, `wknn` and `ftm-knn` are this class. A reference point (RP) is a surveyed
    place, and an AP is an access point. The earlier survey scan wins a tie.

    Args:
        k: How many fingerprints are averaged. `wknn` has 4. Default: 3.
        metric: "euclidean", "manhattan" or "sorensen". The distance between fingerprints.
            Sørensen's is sum |a - b| / sum (a + b). Default: "euclidean".
        representation: "positive", "exponential", "powed" or "ftm". What is compared. With L a
            reading in dB above "not heard", these are L, exp(dBm / 24), L^e, and the fingerprint
            transform model 10^((L - min L) / (10 beta)). Default: "positive".
        beta: The path-loss exponent of the "ftm" representation. Default: 3.
        weights: "uniform" or "distance". Equal weights, or 1 / distance as in `wknn`.
            Default: "uniform".
        average_scans: Match the mean scan of each RP, as `wknn` does, and not single scans.
            Default: False.
        even_density: Keep a densely surveyed area from attracting the fixes around it. It needs
            `average_scans`, and is on in `wknn`. Default: False.

    Attributes:
        rp_positions_: (RPs, 2 or 3). Where each RP is, in metres.
        rp_labels_: (RPs,). The subarea of each RP. It is None without subareas.
        kept_aps_: (subareas, APs heard) booleans. The APs that each subarea uses. `scale_.aps`
            gives their columns in the survey.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("knn", k=2).fit(rss, places_m).predict([[-48, -72]])
        array([[2.5, 0. ]])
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
