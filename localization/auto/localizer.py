"""The `auto` estimator."""

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from localization.arrays import Floats, Ints, Singles
from localization.auto.fields import Fields
from localization.auto.grid import TILE_CELLS, build_grids
from localization.auto.likelihood import log_likelihoods
from localization.auto.posterior import find_posterior, locate
from localization.auto.radius import draw_folds, radius_factor, stray_m, walk_groups
from localization.auto.residuals import fit_error_model
from localization.auto.rp_statistics import summarise
from localization.auto.signal_map import SignalMap
from localization.base import Diagnostics, Localizer, estimator
from localization.folds import held_out_groups, on_a_walk
from localization.geometry import distinct_rows
from localization.inputs import checked_scans
from localization.parameters import Count
from localization.places import reference_points
from localization.radio_map import survey_scale
from localization.threads import map_chunks, serial_libraries

_NEGLIGIBLE_OFFSET_DB2 = 0.5
_SMALL_OFFSET_DB2 = 4.0
"""Removing offsets of a smaller variance hardly changes the trends and covariances."""


@estimator
class Auto(Localizer):
    """Bayesian localization on a radio map that is interpolated between the surveyed places.

    It learns everything from the survey, and states a radius for each fix. It needs no floor
    plan, AP positions or tuning.

    Args:
        cells_per_spacing: How many cells of the grid span the typical distance between surveyed
            places (default 3). Very small and very large areas override it.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> model = ww.localizer("auto").fit(rss, places_m)
        >>> fixes_m, radii_m = model.predict_with_radius([[-59, -61]])
        >>> round(fixes_m[0, 0]), radii_m.shape
        (5, (1,))
    """

    cells_per_spacing: Count = 3

    def fit(
        self,
        rss: ArrayLike,
        positions: ArrayLike,
        *,
        walk: ArrayLike | None = None,
        time_s: ArrayLike | None = None,
    ) -> Self:
        """Learn from a survey.

        Args:
            rss: (scans, APs) in dBm; NaN for not heard.
            positions: (scans, 2 or 3) in metres.
            walk: (scans,): the name of each scan's walk, if the surveyor walked. The radius is
                then calibrated on whole walks that were held out. By default there are none.
            time_s: (scans,): when each scan was taken; by default, in the order of the rows.
        """
        self._walk = None if walk is None else walk_groups(walk, time_s, checked_scans(rss)[1])
        return super().fit(rss, positions)

    def _fit(self, rss: Floats, positions: Floats) -> None:
        self.aps_ = survey_scale(rss).aps
        rss = rss.take(self.aps_, axis=1)
        places, place_of_scan = reference_points(positions)
        # Rounding from a corner makes ties between distances fall alike at any origin.
        self._corner = places.min(axis=0)
        places = _in_three_dimensions((places - self._corner).round(4))
        points = places[place_of_scan]
        reach_m = 0 if self._walk is None else stray_m(points, self._walk)
        self._grids_around = partial(
            build_grids, cells_per_spacing=self.cells_per_spacing, reach_m=reach_m
        )
        self.grid_, self._coarse_grid = self._grids_around(places)
        # Places within half a cell are one RP, which bounds the number of RPs in a block.
        rp_of_scan = distinct_rows(np.rint(2 * places / self.grid_.step_m))[1][place_of_scan]
        group_of_rp, groups = np.arange(rp_of_scan.max() + 1), self._walk
        if groups is None and on_a_walk(positions, (places, place_of_scan)).any():
            groups = held_out_groups(positions)
        if groups is not None:
            first_scans = np.unique(rp_of_scan, return_index=True)[1]
            group_of_rp = np.unique(groups[first_scans], return_inverse=True)[1]
        self._folds = draw_folds(rss, points, rp_of_scan, group_of_rp)
        self._radius_factor: float | None = None
        with serial_libraries():
            fields = Fields(summarise(rss, points, rp_of_scan), self._coarse_grid)
            offsets_db, self.error_model_ = fit_error_model(fields, rss, rp_of_scan)
            survey, offset_db2 = fields.survey, self.error_model_.offset_db2
            if offset_db2 > _NEGLIGIBLE_OFFSET_DB2:
                rss -= offsets_db[:, None]
                survey = summarise(rss, points, rp_of_scan)
            model = fields.model if offset_db2 < _SMALL_OFFSET_DB2 else None
            fields = Fields(survey, self.grid_, model)
            self._map = SignalMap(fields, self.error_model_)
        self.statistics_, self.field_model_ = fields.survey, fields.model

    def _predict(self, rss: Floats) -> Floats:
        return self._from_grid(self._located(rss)[0])

    def predict_radius(self, rss: ArrayLike, coverage: float = 0.9) -> Floats:
        """(scans,): the distance in metres from each fix within which the truth should lie.

        Args:
            rss: (scans, APs) in dBm, with the survey's columns.
            coverage: The share of the fixes for which it should.

        Example:
            >>> import wallwave as ww
            >>> survey = ww.Simulation(ww.load_scenario("distance")).survey()
            >>> model = ww.localizer("auto").fit(survey.rss, survey.positions)
            >>> model.predict_radius(survey.rss[:5], coverage=0.5).shape
            (5,)
        """
        return self.predict_with_radius(rss, coverage)[1]

    def predict_with_radius(self, rss: ArrayLike, coverage: float = 0.9) -> tuple[Floats, Floats]:
        """What `predict` and `predict_radius` give, from one posterior a scan.

        Args:
            rss: (scans, APs) in dBm, with the survey's columns.
            coverage: As in `predict_radius`.

        Example:
            >>> import wallwave as ww
            >>> survey = ww.Simulation(ww.load_scenario("distance")).survey()
            >>> model = ww.localizer("auto").fit(survey.rss, survey.positions)
            >>> fixes_m, radii_m = model.predict_with_radius(survey.rss[:5])
        """
        if not 0 < coverage < 1:
            raise ValueError(f"coverage cannot be {coverage!r}; give a share, such as 0.9")
        scans, _ = self._test_scans(rss)
        fixes, radii_m = np.empty((len(scans), 3)), np.empty(len(scans))

        def fill(rows: Ints) -> None:
            fixes[rows], radii_m[rows] = self._located(scans[rows], coverage)

        with serial_libraries():
            map_chunks(fill, self._chunks(np.arange(len(scans))))
        return self.centre_ + self._from_grid(fixes), self.calibrate_radius() * radii_m

    def calibrate_radius(self) -> float:
        """Internal: the factor on every radius, from held-out RPs. The first call works it out."""
        if self._radius_factor is None:
            with serial_libraries():
                self._radius_factor = radius_factor(
                    self._folds,
                    self.statistics_,
                    self._coarse_grid,
                    self.field_model_,
                    self.error_model_,
                    None if self._walk is None else self._grids_around,
                )
        return self._radius_factor

    def posterior(self, scan: ArrayLike) -> tuple[Floats, Floats]:
        """Where one scan may have been taken: (cells, 2 or 3) metres, and their probabilities.

        Cells are squares of side `grid_.step_m`. Those of negligible probability are left out.

        Args:
            scan: (APs,) in dBm, with the survey's columns.

        Example:
            >>> import wallwave as ww
            >>> survey = ww.Simulation(ww.load_scenario("distance")).survey()
            >>> model = ww.localizer("auto").fit(survey.rss, survey.positions)
            >>> cells_m, probabilities = model.posterior(survey.rss[0])
        """
        scans, _ = self._test_scans(np.atleast_2d(scan))
        if len(scans) != 1:
            raise ValueError(f"posterior takes one scan, not {len(scans)}")
        found = find_posterior(self._map, scans[0, self.aps_])
        return self.centre_ + self._from_grid(found.points), found.probabilities

    @property
    def origin_m(self) -> Floats:
        """Internal: where the origin of `grid_` lies in the survey's coordinates."""
        return self.centre_ + self._corner

    def log_likelihoods(self, rss: Floats, depth: float) -> Iterator[Singles | None]:
        """Internal: for each scan, a value for each cell of `grid_`; None if it hears no AP.

        Cells that are over `depth` below the best may be given as minus infinity.
        """
        rss = rss.take(self.aps_, axis=1)
        for scans, tiles, logs in log_likelihoods(self._map, rss, depth, flat_prior=True):
            for scan in np.unique(scans):
                whole = np.full_like(self.grid_.log_prior, -np.inf).reshape(-1, TILE_CELLS)
                whole[tiles[scans == scan]] = logs[scans == scan]
                whole[np.isinf(self.grid_.log_prior).reshape(whole.shape)] = -np.inf  # The padding.
                yield whole.ravel() if np.isfinite(rss[scan]).any() else None

    def _diagnostics(self, rss: Floats, positions: Floats) -> Diagnostics:
        shadowing, heard = self.field_model_.shadowing, self.statistics_.hits.sum(axis=0)
        return {
            "cell_m": self.grid_.step_m,
            "shadowing_sd_db": float(np.sqrt(shadowing.variance)),
            "decorrelation_m": float(shadowing.length_m),
            "survey_offset_sd_db": float(np.sqrt(self.error_model_.offset_db2)),
            "mean_ap_weight": float(np.average(self.error_model_.signal_weights, weights=heard)),
        }

    def _scans_worth_a_thread(self) -> int:
        return 32

    def _located(self, rss: Floats, coverage: float = 0.9) -> tuple[Floats, Floats]:
        """Fixes on the grid, and radii. A scan that hears none of the APs gets the centre."""
        rss = rss.take(self.aps_, axis=1)
        fixes, radii_m = locate(self._map, rss, coverage)
        if (blind := np.isnan(rss).all(axis=1)).any():
            fixes[blind] = centre = _in_three_dimensions(-self._corner[None])[0]
            radii_m[blind] = find_posterior(self._map, rss[blind][0]).radius_m(centre, coverage)
        return fixes, radii_m

    def _from_grid(self, points: Floats) -> Floats:
        return self._corner + points[:, : len(self._corner)]


def _in_three_dimensions(points: Floats) -> Floats:
    return np.column_stack([points, np.zeros((len(points), 3 - points.shape[1]))])
