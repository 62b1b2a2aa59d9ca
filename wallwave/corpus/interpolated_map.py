"""The radio map that `auto` interpolates from a survey, as scans."""

import numpy as np
from scipy.spatial import KDTree

from localization.auto.fields import Fields
from localization.auto.localizer import Auto
from simulator.errors import InputError
from simulator.scans import Scans
from wallwave.files.paths import FilePath
from wallwave.scans.reader import read_scans

_LEAST_PRIOR = 0.3
"""Cells with less than this share of the median prior lie beyond the edge of the survey."""


def interpolated_map(survey: Scans | FilePath, *, scans: int = 0, seed: int = 0) -> Scans:
    """The radio map that `auto` fits to a survey, on a grid that is finer than the survey.

    Args:
        survey: Labelled scans, or a file that `read_scans` reads without options.
        scans: With 0, each cell has one row: the mean RSS, or NaN for an AP that is missed there
            more often than not. With more, each cell has so many random scans, which scatter
            about the mean and miss APs as `auto` expects of real ones.
        seed: Of the random scans.

    Returns:
        Scans with the survey's APs and coordinates, and the floor and building of the nearest
        survey point. `mean_rss` is the mean in dBm also of APs that are seldom heard.

    Example:
        >>> import wallwave as ww
        >>> survey = ww.Simulation(ww.load_scenario("two-rooms")).survey()
        >>> dense = ww.interpolated_map(survey)
        >>> dense.ap_names == survey.ap_names and len(dense) > 1000
        True
    """
    if scans < 0:
        raise InputError(f"`scans=` must be 0 or more, not {scans}")
    survey = survey if isinstance(survey, Scans) else read_scans(survey)
    model = Auto().fit(survey.rss, survey.positions)
    grid = model.grid_
    fields = Fields(model.statistics_, grid, model.field_model_)
    typical = np.median(grid.log_prior[np.isfinite(grid.log_prior)])
    inside = grid.log_prior > typical + np.log(_LEAST_PRIOR)
    repeats, random = max(scans, 1), np.random.default_rng(seed)
    positions_m = np.repeat(model.centre_ + model._from_grid(grid.points[inside]), repeats, axis=0)
    rss_dbm, mean_rss_dbm = np.full((2, len(positions_m), len(survey.ap_names)), np.nan)
    first = 0
    for block, cells in enumerate(inside):
        mean_dbm, variance_db2, chance = (
            np.repeat(values.T[cells], repeats, axis=0) for values in fields.predict(block)
        )
        rows = slice(first, first := first + len(mean_dbm))
        aps = model.aps_[fields.aps_of_block[block]]
        heard = chance > (random.random(chance.shape) if scans else 0.5)
        reading_dbm = random.normal(mean_dbm, np.sqrt(variance_db2)) if scans else mean_dbm
        rss_dbm[rows, aps], mean_rss_dbm[rows, aps] = np.where(heard, reading_dbm, np.nan), mean_dbm
    # A Gaussian has no upper end, but readings do.
    np.minimum(rss_dbm, np.nanmax(survey.rss), out=rss_dbm)
    nearest = KDTree(survey.positions).query(positions_m)[1]
    return Scans(
        rss_dbm,
        positions_m,
        survey.ap_names,
        floor=None if survey.floor is None else survey.floor[nearest],
        building=None if survey.building is None else survey.building[nearest],
        mean_rss=mean_rss_dbm,
        frequencies_ghz=survey.frequencies_ghz,
    )
