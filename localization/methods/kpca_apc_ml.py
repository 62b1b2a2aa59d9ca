"""The KPCA-APC-ML pipeline."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from localization.arrays import Floats, Ints, Mask
from localization.base import Diagnostics, estimator
from localization.density import MatchAverager
from localization.geometry import landmarks, squared_lengths
from localization.methods.partitioned import PartitionedLocalizer
from localization.parameters import Count, NotHeardDbm, Positive, Seed, random_generator
from localization.radio_map import RadioMap, build_radio_map
from localization.search.index import FingerprintIndex
from localization.stages import selection
from localization.stages.anchor import DEFAULT_ANCHOR, anchor_for, with_anchor
from localization.stages.clusters import Clusters, Matching
from localization.stages.kpca import KernelPca, Pca
from localization.stages.likelihood import Gaussians, floored, moments_per_rp
from localization.stages.smoothing import smooth
from localization.stages.weighting import inverse_weights, posterior_weights

_RSS_POWER = 1.5  # above 1, so that strong readings, the more reliable, count for more
_OWN_SHARE = 0.7  # what an RP keeps of its own fingerprint in blended smoothing
_COMPONENTS_PER_AP = 4
_MOST_COMPONENTS = 128


@estimator
class KpcaApcMl(PartitionedLocalizer):
    """AP selection, smoothing, kernel PCA, clusters, and maximum likelihood.

    The stable access points (APs) are kept, and each reference point (RP) is smoothed with its
    neighbours. Kernel principal component analysis (KPCA) projects the fingerprints, and affinity
    propagation clustering (APC) groups them. A fix is the mean of the `k` RPs of maximum
    likelihood (ML) in the nearest clusters. The methods `kpca-apc-ml`, `kpca-apc-ml-paper`,
    `kpca-ml`, `pca-ml`, `apc-ml` and `ml` are this class.

    Args:
        not_heard_dbm: What a missed AP, or a weaker reading, counts as, in dBm. None is 1 dB below
            the survey's weakest reading. Default: None.
        smoothing: Average each RP with its neighbours on the same storey. Default: True.
        smoothing_form: "printed" replaces an RP's readings by that average (Eq. 3). "blend" mixes
            in 30 % of the average, after the projection. Default: "blend".
        smoothing_radius: How far the neighbours reach, in units of the median spacing of RPs.
            Default: 2.1.
        select_aps: Keep only the best APs. Default: True.
        ap_ranking: "stable" ranks by the share of detections / (standard deviation + 1 dB) (Eq.
            4-6); at one RP, the mean strength takes the place of that share. "maxmean" ranks by
            mean strength. Default: "stable".
        selection_scope: "per-rp" keeps every AP that is among some RP's best. "global" ranks the
            APs once, which leaves much of a large building without any. Default: "per-rp".
        n_aps: How many APs count as the best. Default: 10.
        scaling: "range" maps the survey's readings to [0, 1]. "unit-length" raises that to the
            power 1.5, adds a constant feature, and scales each scan to length 1.
            Default: "unit-length".
        features: "kpca", "pca" or "rss". Kernel components, linear components, or the scaled
            readings themselves. Default: "kpca".
        n_components: The most components kept. None is about 4 for each AP, and at most 128.
            Default: None.
        sigma: The width of the Gaussian kernel (Eq. 17), in the units of `scaling`. None is twice
            the median distance between the RPs' fingerprints, which makes the kernel nearly linear.
            Default: None.
        kpca_form: "textbook" divides each eigenvector by the root of its eigenvalue, which keeps
            distances. "printed" leaves it at length 1 (Eq. 16). Default: "textbook".
        clusters: Cluster the RPs by APC, and search only the clusters nearest to a scan.
            Default: True.
        gamma: APC's preference over the median similarity (Eq. 20). A smaller one gives more
            clusters. Default: 1.
        damping: APC's damping (Eq. 24-25), from 0.5 to below 1. None is 0.7, raised until APC
            converges. Default: None.
        refine_exemplars: Move each exemplar, the RP that stands for a cluster, to the most central
            member at the end. Default: True.
        clusters_searched: How many clusters a scan searches. Default: 3.
        cluster_matching: "mean" or "exemplar". Compare a scan with the mean of each cluster's
            members, or with its exemplar. Default: "mean".
        variance: "per-rp" measures each RP's variances from its scans (Eq. 30). "shared" needs no
            repeated scans: it fits one variance to the scan at hand, which weights an RP by 1 /
            distance⁶. Default: "shared".
        variance_floor: Under "per-rp", the least variance, as a share of an average feature's
            variance between RPs. Default: 0.1.
        k: How many RPs are averaged. Default: 10.
        even_density: Keep a densely surveyed area from attracting the fixes around it.
            Default: True.
        n_landmarks: With more RPs than this, KPCA and APC are fitted on a sample of this size.
            Every RP is still projected, clustered and searched. Default: 1000.
        random_state: Seeds that sample, and the breaking of APC's ties. Default: 0.

    Attributes:
        rp_positions_: (RPs, 2 or 3). Where each RP is, in metres.
        rp_labels_: (RPs,). The cluster of each RP. It is None without clusters.
        scale_: Its `aps` are the survey's columns that were kept.
        n_components_: How many features are matched.

    References:
        "A Smartphone Indoor Localization Algorithm Based on WLAN Location Fingerprinting with
        Feature Extraction and Clustering", Sensors 17(6):1339, 2017. The equation numbers are that
        paper's.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("kpca-apc-ml").fit(rss, places_m).predict([[-58, -61]]).round(1)
        array([[5., 0.]])
    """

    partition_name = "clusters"

    not_heard_dbm: NotHeardDbm | None = None
    smoothing: bool = True
    smoothing_form: Literal["blend", "printed"] = "blend"
    smoothing_radius: Annotated[float, Field(gt=0, le=10)] = 2.1
    select_aps: bool = True
    ap_ranking: Literal["stable", "maxmean"] = "stable"
    selection_scope: Literal["per-rp", "global"] = "per-rp"
    n_aps: Count = 10
    scaling: Literal["unit-length", "range"] = "unit-length"
    features: Literal["kpca", "pca", "rss"] = "kpca"
    n_components: Count | None = None
    sigma: Positive | None = None
    kpca_form: Literal["textbook", "printed"] = "textbook"
    clusters: bool = True
    gamma: Positive = 1.0
    damping: Annotated[float, Field(ge=0.5, lt=1)] | None = None
    refine_exemplars: bool = True
    clusters_searched: Count = 3
    cluster_matching: Matching = "mean"
    variance: Literal["shared", "per-rp"] = "shared"
    variance_floor: Positive = 0.1
    k: Count = 10
    even_density: bool = True
    n_landmarks: Annotated[int, Field(ge=2, le=10_000)] = 1000
    random_state: Seed | None = 0

    def _fit(self, rss: Floats, positions: Floats) -> None:
        rng = random_generator(self.random_state)
        radio_map = build_radio_map(rss, positions, self.not_heard_dbm)
        self.positions_ = radio_map.positions
        self.averager_ = MatchAverager(radio_map.positions, self.k, self.even_density)
        self.rp_positions_ = radio_map.positions + self.centre_
        self.aps_heard_ = len(radio_map.scale.aps)
        kept = np.flatnonzero(self._select(radio_map))
        self.scale_ = replace(radio_map.scale, aps=radio_map.scale.aps[kept])
        sample = landmarks(len(radio_map), self.n_landmarks, rng)
        above_floor_db = radio_map.above_floor_db.take(kept, axis=1)
        fingerprints = self._fit_features(above_floor_db, sample)

        self.clusters_ = self.rp_labels_ = None
        if self.clusters:
            self.clusters_ = Clusters(
                fingerprints,
                above_floor_db > 0,
                sample,
                self.gamma,
                self.damping,
                self.refine_exemplars,
                self.cluster_matching,
                rng,
            )
            self.rp_labels_ = self.clusters_.labels
        self.index_ = self._fit_likelihood(fingerprints, rss, radio_map.rp_of_scan)

    def _select(self, radio_map: RadioMap) -> Mask:
        if not self.select_aps:
            return np.ones(len(radio_map.scale.aps), dtype=bool)
        stable = self.ap_ranking == "stable"
        if self.selection_scope == "per-rp":
            scores = selection.local_stability(radio_map) if stable else radio_map.above_floor_db
            return selection.best_per_rp(scores, self.n_aps).max(axis=0)
        scores = selection.stability(radio_map) if stable else radio_map.above_floor_db.mean(axis=0)
        kept = selection.best_overall(scores, self.n_aps)
        selection.warn_of_deaf_rps(radio_map, kept, "raise n_aps, or select per RP")
        return kept

    def _fit_features(self, means_db: Floats, sample: Ints) -> Floats:
        """Fit the scaling and the projection, and give the RPs' smoothed features."""
        if self.smoothing and self.smoothing_form == "printed":
            means_db = smooth(means_db, self.positions_, self.smoothing_radius, own_share=0)
        self.anchor_ = anchor_for((means_db / self.scale_.span_db) ** _RSS_POWER, DEFAULT_ANCHOR)
        points = self._scaled(means_db)
        count = self.n_components or min(_COMPONENTS_PER_AP * points.shape[1], _MOST_COMPONENTS)
        self.projection_: KernelPca | Pca | None = None
        if self.features == "kpca":
            printed = self.kpca_form == "printed"
            self.projection_ = KernelPca(points[sample], count, self.sigma, printed)
        elif self.features == "pca":
            self.projection_ = Pca(points, count)
        fingerprints = self.projection_(points, bulk=True) if self.projection_ else points
        self.n_components_ = fingerprints.shape[1]
        if self.smoothing and self.smoothing_form == "blend":
            return smooth(fingerprints, self.positions_, self.smoothing_radius, _OWN_SHARE)
        return fingerprints

    def _fit_likelihood(
        self, means: Floats, rss: Floats, rp_of_scan: Ints
    ) -> FingerprintIndex | Gaussians:
        if self.variance == "shared":
            return FingerprintIndex(means, "euclidean", self.rp_labels_)
        variances = moments_per_rp(lambda rows: self._features(rss[rows], bulk=True), rp_of_scan)[1]
        return Gaussians(means, floored(variances, means, self.variance_floor), self.rp_labels_)

    def _scaled(self, above_floor_db: Floats) -> Floats:
        shares = above_floor_db / self.scale_.span_db
        if self.scaling == "range":
            return shares
        points = with_anchor(shares**_RSS_POWER, self.anchor_)
        return points / np.sqrt(squared_lengths(points) + 1e-300)[:, None]

    def matched_features(self, rss: Floats) -> Floats:
        """Internal: scans as the likelihood sees them, selected, scaled and projected."""
        return self._features(rss, bulk=False)

    def _features(self, rss: Floats, bulk: bool) -> Floats:
        points = self._scaled(self.scale_.above_floor_db(rss))
        return self.projection_(points, bulk) if self.projection_ else points

    def _predict(self, rss: Floats) -> Floats:
        features = self.matched_features(rss)
        clusters = (
            self.clusters_.match(features, self.clusters_searched) if self.clusters_ else None
        )
        rps, costs = self.index_.nearest(features, self.averager_.n_matches, clusters)
        weigh = inverse_weights if self.variance == "shared" else posterior_weights
        return self.averager_.fixes(rps, costs, weigh)  # Eq. 32

    def _groups(self, rss: Floats) -> Ints:
        assert self.clusters_
        return self.clusters_.match(self.matched_features(rss), self.clusters_searched)

    def _diagnostics(self, rss: Floats, positions: Floats) -> Diagnostics:
        found = super()._diagnostics(rss, positions)
        found["aps_heard"] = self.aps_heard_
        found["aps_kept"] = len(self.scale_.aps)
        found["components"] = self.n_components_
        if isinstance(self.projection_, KernelPca):
            found["sigma"] = self.projection_.sigma
        return found | (self.clusters_.diagnostics() if self.clusters_ else {})
