"""Subarea division, and the choice of a scan's subareas (FCM-RDFL paper, Eq. 11-22)."""

import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np

from localization.arrays import Floats, Ints
from localization.base import CollapseWarning, Diagnostics
from localization.geometry import group_means, landmarks, squared_distances
from localization.radio_map import RadioMap
from localization.search.index import FingerprintIndex
from localization.stages.anchor import DEFAULT_ANCHOR, anchor_for, with_anchor
from localization.stages.fcm import fuzzy_c_means
from localization.stages.ftm import DEFAULT_BETA, shifted_ftm
from localization.stages.kmeans import seed_centres

Matching = Literal["cosine", "euclidean"]
Scaling = Literal["per-ap", "per-rp"]

_FUZZINESS_LADDER = (1.2, 1.1, 1.05, 1.01)
_LEAST_LANDMARKS = 2500
_LANDMARKS_PER_SUBAREA = 20


class Subareas:
    """RPs clustered by FCM on position and RSS. `labels` gives each RP's subarea."""

    def __init__(
        self,
        radio_map: RadioMap,
        count: int | None,
        fuzziness: float | None,
        tolerance: float,
        scaling: Scaling,
        matching: Matching,
        rng: np.random.Generator,
    ) -> None:
        count = min(count or round(len(radio_map) ** 0.5), len(radio_map))
        n_axes = radio_map.positions.shape[1]
        positions, rss_db = radio_map.positions, radio_map.above_floor_db
        scaled = _by_own_range if scaling == "per-rp" else _ByColumnRange(rss_db)
        points = np.hstack([_ByColumnRange(positions)(positions), scaled(rss_db)])
        n_landmarks = max(_LEAST_LANDMARKS, _LANDMARKS_PER_SUBAREA * count)
        sample = points[landmarks(len(points), n_landmarks, rng)]
        self._divide(sample, seed_centres(sample, count, rng), fuzziness, tolerance)

        # Eq. 16: the largest membership is that of the nearest centre.
        nearest = squared_distances(points, self._fcm.centres).argmin(axis=1)
        occupied, self.labels = np.unique(nearest, return_inverse=True)
        self._transform: Callable[[Floats], Floats]
        if matching == "euclidean":  # Eq. 22
            self._transform = scaled
            centres = self._fcm.centres[occupied, n_axes:]
        else:
            self._transform = _AnchoredFtm(rss_db)
            centres = group_means(self._transform(rss_db), self.labels)
        self._centres = FingerprintIndex(centres, matching)

    def match(self, above_floor_db: Floats, count: int) -> Ints:
        """The `count` subareas most like each scan."""
        return self._centres.nearest(self._transform(above_floor_db), count)[0]

    def diagnostics(self) -> Diagnostics:
        return {
            "fuzziness": self._fuzziness,
            "distinct_centres": self._n_distinct,
            "converged": self._fcm.converged,
        }

    def _divide(
        self, points: Floats, start: Floats, fuzziness: float | None, tolerance: float
    ) -> None:
        """Run FCM. Centres merge as dimensions grow, unless the fuzziness comes down."""
        for trial in (fuzziness,) if fuzziness else _FUZZINESS_LADDER:
            self._fuzziness, self._fcm = trial, fuzzy_c_means(points, start, trial, tolerance)
            self._n_distinct = _count_distinct(self._fcm.centres, points)
            if self._n_distinct == len(start):
                return
        if fuzziness:
            warnings.warn(
                f"FCM centres merged: {self._n_distinct} of {len(start)} are distinct at "
                f"fuzziness {fuzziness:g}; a value nearer 1 keeps them apart",
                CollapseWarning,
                stacklevel=2,
            )


def _by_own_range(fingerprints: Floats) -> Floats:
    """Eq. 11 as printed: each fingerprint's weakest reading becomes 0, and its strongest 1."""
    return _ByColumnRange(fingerprints.T)(fingerprints.T).T


class _ByColumnRange:
    """Scales each column of a table to [0, 1]; a constant column gives 0."""

    def __init__(self, table: Floats) -> None:
        self._least = table.min(axis=0)
        extent = table.max(axis=0) - self._least
        self._extent = np.where(extent > 1e-9, extent, np.inf)

    def __call__(self, table: Floats) -> Floats:
        return (table - self._least) / self._extent


class _AnchoredFtm:
    """What the cosine compares: RDFL's default features, whatever the matcher."""

    def __init__(self, above_floor_db: Floats) -> None:
        self._anchor = anchor_for(shifted_ftm(above_floor_db, DEFAULT_BETA), DEFAULT_ANCHOR)

    def __call__(self, above_floor_db: Floats) -> Floats:
        return with_anchor(shifted_ftm(above_floor_db, DEFAULT_BETA), self._anchor)


def _count_distinct(centres: Floats, points: Floats) -> int:
    """Centres have merged when they are far closer together than points are to them."""
    scatter = squared_distances(points, centres).min(axis=1).mean()
    merged = np.tril(squared_distances(centres, centres) < 0.01 * scatter, k=-1)
    return int((~merged.any(axis=1)).sum())
