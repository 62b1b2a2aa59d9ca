"""Gaussian naive Bayes per RP: the "Bayesian" baseline of the FCM-RDFL paper."""

from localization.arrays import Floats, Ints
from localization.base import estimator
from localization.methods.subarea_matcher import SubareaMatcher
from localization.parameters import Count, Positive
from localization.radio_map import RadioMap
from localization.stages.ftm import Beta
from localization.stages.likelihood import Gaussians, floored, moments_per_rp
from localization.stages.representations import Representation, represent
from localization.stages.weighting import posterior_weights, weighted_mean


@estimator
class Bayes(SubareaMatcher):
    """Gaussian naive Bayes: the posterior-weighted mean of the `k` likeliest surveyed places.

    Each access point (AP) has a Gaussian at each reference point (RP), with the mean and variance
    of the scans taken there. The methods `bayes` and `ftm-bayes` are this class.

    Args:
        k: How many RPs are averaged. Default: 3.
        representation: "positive", "exponential", "powed" or "ftm". What is compared. With L a
            reading in dB above "not heard", these are L, exp(dBm / 24), L^e, and the fingerprint
            transform model 10^((L - min L) / (10 beta)). Default: "positive".
        beta: The path-loss exponent of the "ftm" representation. Default: 3.
        variance_floor: The least variance, as a share of an average AP's variance between RPs. It
            stands in where an RP has one scan, or identical ones. Default: 0.1.

    Attributes:
        rp_positions_: (RPs, 2 or 3). Where each RP is, in metres.
        rp_labels_: (RPs,). The subarea of each RP. It is None without subareas.
        kept_aps_: (subareas, APs heard) booleans. The APs that each subarea uses. `scale_.aps`
            gives their columns in the survey.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("bayes").fit(rss, places_m).predict([[-58, -61]]).round(1)
        array([[5., 0.]])
    """

    k: Count = 3
    representation: Representation = "positive"
    beta: Beta = 3
    variance_floor: Positive = 0.1

    def _fit_matcher(self, radio_map: RadioMap, rss: Floats, positions: Floats) -> None:
        def features_of(rows: slice) -> Floats:
            rps = radio_map.rp_of_scan[rows]
            subareas = None if self.rp_labels_ is None else self.rp_labels_[rps]
            return self._represented(self.scale_.above_floor_db(rss[rows]), subareas)

        means, variances = moments_per_rp(features_of, radio_map.rp_of_scan)
        variances = floored(variances, means, self.variance_floor)
        self.positions_ = radio_map.positions
        self.gaussians_ = Gaussians(means, variances, self.rp_labels_, self.kept_aps_)

    def _match(self, above_floor_db: Floats, subareas: Ints | None) -> Floats:
        scans = self._represented(above_floor_db, subareas)
        rps, costs = self.gaussians_.nearest(scans, self.k, subareas)
        return weighted_mean(self.positions_[rps], posterior_weights(costs))

    def _represented(self, db: Floats, subareas: Ints | None) -> Floats:
        kept = self._ftm_aps(subareas)
        return represent(db, self.representation, self.scale_.not_heard_dbm, self.beta, kept)
