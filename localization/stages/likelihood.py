"""Maximum likelihood with a Gaussian per RP and feature (KPCA-APC-ML paper, Eq. 27-31)."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array

from localization.arrays import Floats, Ints, Mask
from localization.search.index import FingerprintIndex

_SCANS_PER_CHUNK = 4096


class Gaussians:
    """Independent Gaussians; `means` and `variances` are (RPs, features)."""

    def __init__(
        self, means: Floats, variances: Floats, labels: Ints | None, kept: Mask | None = None
    ) -> None:
        # (x - mean)^2 / variance + log variance is a dot product with (x^2, x, 1).
        terms = [1 / variances, -2 * means / variances, means**2 / variances + np.log(variances)]
        kept = None if kept is None else np.tile(kept, 3)
        self._index = FingerprintIndex(np.hstack(terms), "dot", labels, kept)

    def nearest(self, scans: Floats, k: int, groups: Ints | None = None) -> tuple[Ints, Floats]:
        """The `k` likeliest RPs, and -2 log likelihood up to a constant."""
        return self._index.nearest(np.hstack([scans**2, scans, np.ones_like(scans)]), k, groups)


def moments_per_rp(
    features_of: Callable[[slice], Floats], rp_of_scan: Ints
) -> tuple[Floats, Floats]:
    """The mean and variance of each RP's scans (Eq. 29-30), from the features of their rows."""
    n_scans = np.bincount(rp_of_scan)[:, None]
    sums, squares = np.zeros((2, len(n_scans), features_of(slice(1)).shape[1]))
    for start in range(0, len(rp_of_scan), _SCANS_PER_CHUNK):
        chunk = slice(start, start + _SCANS_PER_CHUNK)
        features = features_of(chunk)
        rps, rp = np.unique(rp_of_scan[chunk], return_inverse=True)
        members = csc_array((np.ones(len(rp)), rp, np.arange(len(rp) + 1)))
        sums[rps] += members @ features
        squares[rps] += members @ features**2
    means = sums / n_scans
    return means, np.maximum(squares / n_scans - means**2, 0)


def floored(variances: Floats, means: Floats, share: float) -> Floats:
    """Variances no smaller than `share` of the mean variance of a feature between RPs.

    Many surveys have one scan per RP, or identical ones, which leaves no variance to measure.
    """
    return np.maximum(variances, share * means.var(axis=0).mean() + 1e-12)
