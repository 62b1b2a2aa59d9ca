"""k nearest neighbours."""

from typing import Literal

import numpy as np

from localization.base import Floats, Localizer, estimator
from localization.parameters import Count
from localization.radio_map import build_radio_map
from localization.search import Index
from localization.weighting import inverse_weights, weighted_mean


@estimator
class Knn(Localizer):
    k: Count = 3
    metric: Literal["euclidean", "manhattan", "sorensen"] = "euclidean"
    weights: Literal["uniform", "distance"] = "uniform"
    average_scans: bool = False

    def _fit(self, rss: Floats, positions: Floats) -> None:
        radio_map = build_radio_map(rss, positions)
        self.scale_ = radio_map.scale
        self.positions_ = radio_map.positions if self.average_scans else positions
        levels = radio_map.levels if self.average_scans else self.scale_.levels(rss)
        self.index_ = Index(levels, self.metric)

    def _predict(self, rss: Floats) -> Floats:
        rows, costs = self.index_.nearest(self.scale_.levels(rss), self.k)
        weights = inverse_weights(costs, 0.5) if self.weights == "distance" else np.isfinite(costs)
        return weighted_mean(self.positions_[rows], weights)
