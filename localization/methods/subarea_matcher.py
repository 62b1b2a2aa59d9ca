"""The stages that the FCM-RDFL paper puts before any matcher: subareas and AP selection."""

from inspect import cleandoc
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from localization.arrays import Floats, Ints, Mask
from localization.base import Diagnostics, estimator
from localization.methods.partitioned import PartitionedLocalizer
from localization.parameters import Count, Natural, NotHeardDbm, Positive, Seed, random_generator
from localization.radio_map import RadioMap, build_radio_map
from localization.stages.selection import select_per_subarea, warn_of_deaf_rps
from localization.stages.subareas import Matching, Scaling, Subareas

_STAGE_PARAMETERS = """
    not_heard_dbm: What a missed AP, or a weaker reading, counts as, in dBm. None is 1 dB below the
        survey's weakest reading. Default: None.
    subareas: Divide the RPs into subareas by fuzzy c-means (FCM) on position and signal strength,
        and search only those nearest to a scan. Default: False, but True in `FcmRdfl`.
    n_subareas: How many subareas there are. None is the square root of the number of RPs.
        Default: None.
    fuzziness: FCM's exponent m, from 1.01 to 10. A large one can make the centres merge. None is
        1.2, lowered until none do. Default: None.
    tolerance: FCM stops when no coordinate of a centre, on its scale of 0 to 1, moves this far.
        Default: 0.01.
    subarea_scaling: "per-ap" or "per-rp". For FCM, scale readings to [0, 1] by each AP's range over
        the survey, or by each fingerprint's own range as the FCM-RDFL paper does (its Eq. 11).
        Default: "per-ap".
    subareas_searched: How many subareas a scan searches, on the union of their APs. Default: 3.
    subarea_matching: "cosine" or "euclidean". Choose them by the cosine with their mean transformed
        fingerprints, or by the distance to FCM's centres (Eq. 22). Default: "cosine".
    select_aps: Split each subarea's APs in two by k-means++, and keep the stronger group. Without
        subareas, the whole survey is one. Default: False, but True in `FcmRdfl`.
    strongest_aps: Selection also keeps this many of each RP's strongest APs. Default: 10.
    random_state: Seeds the first centres of FCM and k-means++. Default: 0.
"""


@estimator
class SubareaMatcher(PartitionedLocalizer):
    """Radio map -> FCM subareas -> AP selection -> a subclass's matcher."""

    partition_name = "subareas"

    not_heard_dbm: NotHeardDbm | None = None
    subareas: bool = False
    n_subareas: Count | None = None
    fuzziness: Annotated[float, Field(ge=1.01, le=10)] | None = None
    tolerance: Positive = 0.01
    subarea_scaling: Scaling = "per-ap"
    subareas_searched: Count = 3
    subarea_matching: Matching = "cosine"
    select_aps: bool = False
    strongest_aps: Natural = 10
    random_state: Seed | None = 0

    def __init_subclass__(cls, **options: Any) -> None:
        """Add the stages' parameters to those in a matcher's docstring, for `help` to show."""
        super().__init_subclass__(**options)
        heading = "\nAttributes:\n"
        cls.__doc__ = cleandoc(cls.__doc__ or "").replace(
            f"\n{heading}", _STAGE_PARAMETERS + heading
        )

    def _fit_matcher(self, radio_map: RadioMap, rss: Floats, positions: Floats) -> None:
        """Index the fingerprints by `rp_labels_` and `kept_aps_`."""
        raise NotImplementedError

    def _match(self, above_floor_db: Floats, subareas: Ints | None) -> Floats:
        raise NotImplementedError

    def _fit(self, rss: Floats, positions: Floats) -> None:
        rng = random_generator(self.random_state)
        radio_map = build_radio_map(rss, positions, self.not_heard_dbm)
        self.scale_ = radio_map.scale
        self.rp_positions_ = radio_map.positions + self.centre_
        self.subareas_ = self.rp_labels_ = None
        if self.subareas:
            self.subareas_ = Subareas(
                radio_map,
                self.n_subareas,
                self.fuzziness,
                self.tolerance,
                self.subarea_scaling,
                self.subarea_matching,
                rng,
            )
            self.rp_labels_ = self.subareas_.labels
        self.kept_aps_ = self._select(radio_map, rng)
        self._fit_matcher(radio_map, rss, positions)

    def _select(self, radio_map: RadioMap, rng: np.random.Generator) -> Mask:
        """(subareas, APs). Without subareas, the whole survey is one."""
        labels = np.zeros(len(radio_map), dtype=int) if self.rp_labels_ is None else self.rp_labels_
        if not self.select_aps:
            return np.ones((labels.max() + 1, len(self.scale_.aps)), dtype=bool)
        kept = select_per_subarea(radio_map.above_floor_db, labels, self.strongest_aps, rng)
        warn_of_deaf_rps(radio_map, kept[labels], "raise strongest_aps")
        return kept

    def _ftm_aps(self, subareas: Ints | None) -> Mask | bool:
        """The APs over which Eq. 28 takes its minimum, for fingerprints in these subareas.

        A scan and the RPs that it meets must use the same ones. So if several subareas are
        searched, they are the APs that any subarea keeps.
        """
        if not self.select_aps:
            return True
        if subareas is None or self.subareas_searched > 1:
            return self.kept_aps_.max(axis=0)
        return self.kept_aps_[subareas.ravel()]

    def _predict(self, rss: Floats) -> Floats:
        above_floor_db = self.scale_.above_floor_db(rss)
        subareas = (
            self.subareas_.match(above_floor_db, self.subareas_searched) if self.subareas_ else None
        )
        return self._match(above_floor_db, subareas)

    def _groups(self, rss: Floats) -> Ints:
        assert self.subareas_
        return self.subareas_.match(self.scale_.above_floor_db(rss), self.subareas_searched)

    def _diagnostics(self, rss: Floats, positions: Floats) -> Diagnostics:
        found: Diagnostics = {
            "aps_heard": len(self.scale_.aps),
            "aps_kept": int(self.kept_aps_.any(axis=0).sum()),
        }
        if self.subareas_:
            counts = self.kept_aps_.sum(axis=1)
            found["least_aps_per_subarea"] = int(counts.min())
            found["mean_aps_per_subarea"] = float(counts.mean())
            found["most_aps_per_subarea"] = int(counts.max())
            found |= self.subareas_.diagnostics()
        return super()._diagnostics(rss, positions) | found
