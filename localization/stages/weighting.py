"""From the best matches to a position."""

import numpy as np

from localization.arrays import Floats


def weighted_mean(positions: Floats, weights: Floats) -> Floats:
    """The mean of (scans, k, 2 or 3) positions under (scans, k) weights."""
    return (positions * weights[:, :, None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)


def inverse_weights(costs: Floats, power: float = 3) -> Floats:
    """1 / cost^power relative to the best match, so that an exact match takes all the weight.

    For squared distances this is also the Gaussian likelihood of 2 x `power` free dimensions,
    with the variance at its maximum-likelihood value.
    """
    floored = np.maximum(costs, 1e-12)
    return (floored[:, :1] / floored) ** power


def posterior_weights(costs: Floats) -> Floats:
    """The posterior up to a factor, from costs that are -2 log likelihood."""
    return np.exp(np.maximum((costs[:, :1] - costs) / 2, -700)) * np.isfinite(costs)


def similarity_weights(costs: Floats) -> Floats:
    """The cosine, from costs that are 1 - cosine. Matches that all have none count alike."""
    return np.maximum(1 - costs, 1e-12) * np.isfinite(costs)
