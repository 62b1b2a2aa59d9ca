"""What every localizer shares: checked input, the blind-scan rule and chunked prediction."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Self, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from localization.arrays import Floats, Ints, Mask
from localization.asking import FOR_FIT, named_by
from localization.inputs import checked_positions, checked_scans, column_names
from localization.parameters import check_parameter
from localization.threads import map_chunks, n_threads, serial_libraries

Diagnostics = dict[str, float | bool]

_MOST_SCANS_PER_CHUNK = 2048
_COMPARISONS_WORTH_A_THREAD = 50_000_000
_Estimator = TypeVar("_Estimator")


class CollapseWarning(UserWarning):
    """The parameters given have made a stage degenerate on this survey, as when clusters merge.

    Example:
        >>> import warnings
        >>> import wallwave as ww
        >>> model = ww.localizer("kpca-ml", sigma=0.001)
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     _ = model.fit([[-40, -70], [-55, -55], [-70, -40]], [[0, 0], [5, 0], [10, 0]])
        >>> caught[0].category is ww.CollapseWarning
        True
    """


@dataclass_transform(kw_only_default=True, eq_default=False)
def estimator(cls: type[_Estimator]) -> type[_Estimator]:
    """Make the annotated attributes of a class its keyword-only scikit-learn parameters."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


class Method(BaseEstimator):
    """What localizers and trackers share."""

    def check_params(self) -> None:
        """Internal: raise ValueError if a parameter has a value that it cannot take."""
        for name, value in self.get_params(deep=False).items():
            check_parameter(type(self), name, value)

    def asks_for(self) -> list[str]:
        """Internal: what `fit` wants to be told of the survey, besides its RSS and positions."""
        return named_by(self.fit, FOR_FIT)

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)


class Localizer(RegressorMixin, Method):
    """A scikit-learn estimator that learns positions from a survey. `localizer` makes one by name.

    RSS is (scans, APs) in dBm, with NaN for not heard. Readings in another unit, or with a number
    such as -110 in place of NaN, are refused.

    A subclass writes `_fit` and `_predict`. They see no scan that hears nothing, and positions
    relative to `centre_`; `_predict` gets one chunk of scans at a time, possibly on several
    threads. Any other object with `fit` and `predict` can be scored by `run` too.

    Example:
        >>> import wallwave as ww
        >>> class Nearest(ww.Localizer):  # For surveys in which every AP is always heard.
        ...     def _fit(self, rss, positions):
        ...         self.rss_, self.positions_ = rss, positions
        ...
        ...     def _predict(self, rss):
        ...         return self.positions_[abs(rss[:, None] - self.rss_).sum(axis=2).argmin(axis=1)]
        >>> model = Nearest().fit([[-40, -70], [-70, -40]], [[0, 0], [10, 0]])
        >>> model.predict([[-65, -45]])
        array([[10.,  0.]])
        >>> model.score([[-65, -45]], [[8, 0]]), model.diagnostics([[-65, -45]], [[8, 0]])
        (-2.0, {'blind_survey_scans': 0})
    """

    def fit(self, rss: ArrayLike, positions: ArrayLike) -> Self:
        """Learn from a survey, and return this estimator.

        Args:
            rss: (scans, APs) in dBm, as an array or a DataFrame; NaN for not heard.
            positions: (scans, 2 or 3) in metres.
        """
        self._forget()
        try:
            self._checked_fit(rss, positions)
        except BaseException:
            self._forget()  # Half a model must not pass for a fitted one.
            raise
        return self

    def predict(self, rss: ArrayLike) -> Floats:
        """(scans, 2 or 3) positions in metres. A scan that hears nothing gets the survey's centre.

        Args:
            rss: (scans, APs) in dBm, with the survey's columns.
        """
        scans, hears = self._test_scans(rss)
        positions = np.tile(self.blind_fix_, (len(scans), 1))

        def locate(rows: Ints) -> None:
            positions[rows] = self.centre_ + self._predict(scans[rows])

        chunks = self._chunks(np.flatnonzero(hears))
        with serial_libraries() if len(chunks) > 1 else nullcontext():
            map_chunks(locate, chunks)
        return positions

    def score(self, rss: ArrayLike, positions: ArrayLike) -> float:
        """Minus the mean error in metres, so that higher is better.

        Args:
            rss: (scans, APs) in dBm, with the survey's columns.
            positions: The truth: (scans, 2 or 3) in metres.
        """
        fixes = self.predict(rss)
        return -float(np.linalg.norm(fixes - self._truth(positions, len(fixes)), axis=1).mean())

    def diagnostics(self, rss: ArrayLike, positions: ArrayLike) -> Diagnostics:
        """Numbers by name that say what the fitted stages are like, and how they did on a test.

        Args:
            rss: (scans, APs) in dBm, with the survey's columns.
            positions: The truth: (scans, 2 or 3) in metres.
        """
        scans, hears = self._test_scans(rss)
        truth = self._truth(positions, len(scans))
        stages = self._diagnostics(scans[hears], truth[hears] - self.centre_)
        return {"blind_survey_scans": self.n_blind_, **stages}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags

    def _fit(self, rss: Floats, positions: Floats) -> None:
        raise NotImplementedError

    def _predict(self, rss: Floats) -> Floats:
        raise NotImplementedError

    def _diagnostics(self, rss: Floats, positions: Floats) -> Diagnostics:
        return {}

    def _blind_fix(self, blind_places: Floats) -> Floats:
        """Where to put a scan that hears nothing, given where survey scans heard nothing."""
        return self.centre_

    def _chunks(self, rows: Ints) -> list[Ints]:
        per_thread = -(-len(rows) // n_threads())
        size = min(max(per_thread, self._scans_worth_a_thread()), _MOST_SCANS_PER_CHUNK)
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _scans_worth_a_thread(self) -> int:
        """A fix takes time in step with the size of the survey."""
        return min(max(_COMPARISONS_WORTH_A_THREAD // self._n_readings, 16), 512)

    def _checked_fit(self, rss: ArrayLike, positions: ArrayLike) -> None:
        self.check_params()
        scans, hears = checked_scans(rss, getattr(self, "not_heard_dbm", None))
        places = checked_positions(positions, len(scans))
        if not hears.any():
            cause = "no scan hears any AP" if len(scans) else "it has no scans"
            raise ValueError(f"the survey is empty: {cause}")
        blind_places = places[~hears]
        if len(blind_places):
            scans, places = scans[hears], places[hears]
        self._n_readings, self.n_features_in_ = scans.size, scans.shape[1]
        self._ap_names = column_names(rss)
        if self._ap_names and all(isinstance(name, str) for name in self._ap_names):
            self.feature_names_in_ = np.array(self._ap_names, dtype=object)
        self.n_blind_ = len(blind_places)
        self.centre_ = places.mean(axis=0)
        self.blind_fix_ = self._blind_fix(blind_places)
        self._fit(scans, places - self.centre_)

    def _test_scans(self, rss: ArrayLike) -> tuple[Floats, Mask]:
        if not hasattr(self, "centre_"):
            raise NotFittedError("this localizer has no survey yet; call fit(rss, positions) first")
        scans, hears = checked_scans(rss, getattr(self, "not_heard_dbm", None))
        if scans.shape[1] != self.n_features_in_:
            raise ValueError(
                f"these scans have {scans.shape[1]} APs but the survey had {self.n_features_in_}; "
                "give the survey's columns in the same order, with NaN for not heard"
            )
        if self._ap_names and column_names(rss) not in ([], self._ap_names):
            raise ValueError(
                "these columns are not the survey's; select them as test[survey.columns]"
            )
        return scans, hears

    def _truth(self, positions: ArrayLike, n_scans: int) -> Floats:
        truth = checked_positions(positions, n_scans)
        if truth.shape[1] != len(self.centre_):
            raise ValueError(f"positions need {len(self.centre_)} columns, as in the survey")
        return truth
