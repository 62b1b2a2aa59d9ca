from typing import NamedTuple

import numpy as np
import pytest


class Site(NamedTuple):
    rss: np.ndarray
    positions: np.ndarray
    test_rss: np.ndarray
    truth: np.ndarray
    ap_positions: np.ndarray


def _make_site(n_aps=8, size_m=(24, 12), floors=1, scans=4, noise_db=2.0, exponent=3.0, seed=0):
    """A log-distance building on a 2 m grid, whose receiver hears down to -90 dBm."""
    rng = np.random.default_rng(seed)
    heights_m = 3.0 * np.arange(floors)
    axes = np.arange(1, size_m[0], 2.0), np.arange(1, size_m[1], 2.0), heights_m
    rps = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)

    def scatter(count):
        return np.column_stack([rng.uniform(0, size_m, (count, 2)), rng.choice(heights_m, count)])

    aps, truth, positions = scatter(n_aps), scatter(80), np.repeat(rps, scans, axis=0)

    def scan(points):
        offsets = points[:, None] - aps
        loss_db = 10 * exponent * np.log10(np.linalg.norm(offsets, axis=2) + 1)
        rss = (
            -40 - loss_db - 5 * np.abs(offsets[..., 2]) + noise_db * rng.normal(size=loss_db.shape)
        )
        return np.where(rss < -90, np.nan, rss.round())

    used = slice(2 if floors == 1 else 3)
    return Site(scan(positions), positions[:, used], scan(truth), truth[:, used], aps)


@pytest.fixture(scope="session")
def make_site():
    return _make_site


@pytest.fixture(scope="session")
def site():
    return _make_site()


@pytest.fixture(scope="session")
def campus():
    """Two floors on which each spot hears only a few of the APs."""
    return _make_site(n_aps=120, size_m=(80, 16), floors=2, scans=2, exponent=4.5)
