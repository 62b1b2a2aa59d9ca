"""A quick survey of any size, for timing the localizers without timing the simulator."""

import numpy as np


def make_survey(n_rps, n_aps, n_tests, scans_per_rp=1, seed=0):
    """Survey RSS, survey positions, test RSS and test positions on a square floor."""
    rng = np.random.default_rng(seed)
    side = int(np.ceil(np.sqrt(n_rps)))
    rps = 2.0 * np.column_stack(np.divmod(np.arange(n_rps), side))
    aps = rng.uniform(0, 2 * side, (n_aps, 2))

    def scan(points):
        range_m = np.hypot(points[:, :1] - aps[:, 0], points[:, 1:] - aps[:, 1])
        rss = -30 - 35 * np.log10(range_m + 1) + rng.normal(0, 2, range_m.shape)
        return np.where(rss < -95, np.nan, rss.round())

    positions = np.repeat(rps, scans_per_rp, axis=0)
    truth = rng.uniform(0, rps.max(axis=0), (n_tests, 2))
    return scan(positions), positions, scan(truth), truth
