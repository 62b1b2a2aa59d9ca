"""What the methods share that divide the RPs into groups and search only the likeliest."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from localization.arrays import Floats, Ints, Mask
from localization.base import Diagnostics, Localizer
from localization.radio_map import RssScale
from localization.threads import serial_libraries


class PartitionedLocalizer(Localizer):
    partition_name: ClassVar[str]
    """What the groups are called: "subareas" or "clusters"."""
    scale_: RssScale
    rp_positions_: Floats
    """Where each RP is, in the survey's own coordinates."""
    rp_labels_: Ints | None
    """The group of each RP; None when the stage is off."""

    def fit(self, rss: ArrayLike, positions: ArrayLike) -> Self:
        with serial_libraries():
            return super().fit(rss, positions)

    def candidates(self, rss: ArrayLike) -> Mask:
        """The reference points (RPs) that are searched for each scan.

        Args:
            rss: (scans, APs) in dBm, with NaN for not heard.

        Returns:
            (scans, RPs) booleans, in the order of `rp_positions_`. A scan that hears nothing
            searches none.

        Example:
            >>> import wallwave as ww
            >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
            >>> model = ww.localizer("fcm-rdfl", n_subareas=3, subareas_searched=1)
            >>> model.fit(rss, places_m).candidates([[-58, -61]])
            array([[False,  True, False]])
        """
        scans, hears = self._test_scans(rss)
        if self.rp_labels_ is None:
            return np.repeat(hears[:, None], len(self.rp_positions_), axis=1)
        searched = np.zeros((len(scans), self.rp_labels_.max() + 1), dtype=bool)
        for rows in self._chunks(np.flatnonzero(hears)):
            searched[rows[:, None], self._groups(scans[rows])] = True
        return searched[:, self.rp_labels_]

    def _groups(self, rss: Floats) -> Ints:
        """The groups searched for each scan, likeliest first."""
        raise NotImplementedError

    def _diagnostics(self, rss: Floats, positions: Floats) -> Diagnostics:
        found: Diagnostics = {"reference_points": len(self.rp_positions_)}
        if self.rp_labels_ is None:
            return found
        group = self.partition_name.removesuffix("s")
        sizes = np.bincount(self.rp_labels_)
        found[self.partition_name] = len(sizes)
        found[f"smallest_{group}"] = int(sizes.min())
        found[f"median_{group}"] = float(np.median(sizes))
        found[f"largest_{group}"] = int(sizes.max())
        if len(rss):
            chunks = self._chunks(np.arange(len(rss)))
            groups = np.vstack([self._groups(rss[rows]) for rows in chunks])
            nearest_rp = KDTree(self.rp_positions_).query(positions + self.centre_)[1]
            hits = groups == self.rp_labels_[nearest_rp, None]
            found[f"{group}_hit_rate"] = float(hits.any(axis=1).mean())
            found["first_choice_hit_rate"] = float(hits[:, 0].mean())
            found["share_searched"] = float(np.median(sizes[groups].sum(axis=1)) / sizes.sum())
        return found
