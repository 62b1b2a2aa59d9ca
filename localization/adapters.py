"""Other people's estimators as localizers."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.multioutput import MultiOutputRegressor

from localization.arrays import Floats, Ints
from localization.asking import FOR_FIT, named_by
from localization.base import Localizer, estimator
from localization.inputs import checked_fixes, own_copy


def as_localizer(model: Any) -> Localizer:
    """Make any object with `fit` and `predict` obey the rules that every localizer does.

    It gets NaN for "not heard". Only a scikit-learn model that refuses NaN gets 1 dB below the
    survey's weakest reading instead.
    """
    if isinstance(model, Localizer):
        return model
    if isinstance(model, type):
        raise ValueError(f"{model.__name__} is a class; give an instance: {model.__name__}()")
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise ValueError(
            f"{model!r} is no method: it needs fit(rss, positions) and predict(rss), "
            "or track(rss, time_s) if it is a tracker"
        )
    return SklearnAdapter(model=model) if _is_all_sklearn(model) else CustomAdapter(model=model)


class Regression(Localizer):
    """A scikit-learn regressor from RSS, with "not heard" filled in, to position."""

    def _regressor(self) -> Any:
        raise NotImplementedError

    def _fit(self, rss: Floats, positions: Floats) -> None:
        self.not_heard_dbm_ = float(np.nanmin(rss) - 1)
        # To the micrometre, or a tree would break its ties by the rounding of the origin.
        self.model_ = _fitted(self._regressor(), self._filled(rss), positions.round(6))

    def _predict(self, rss: Floats) -> Floats:
        return checked_fixes(self.model_.predict(self._filled(rss)), len(rss), len(self.centre_))

    def _filled(self, rss: Floats) -> Floats:
        return np.where(np.isnan(rss), self.not_heard_dbm_, rss)


@estimator
class Adapter(Localizer):
    """Holds a user's model, and passes on what that asks to know."""

    model: Any

    def asks_for(self) -> list[str]:
        asked = [] if _is_sklearn(self.model) else named_by(self.model.fit, FOR_FIT)
        asked += ["groups"] if _group_splitters(self.model) else []
        return asked + (["floor"] if hasattr(self.model, "predict_floor") else [])

    def fit(self, rss: ArrayLike, positions: ArrayLike, **known: Any) -> Self:
        """`known` has a row for each scan, so the survey must be without its blind scans."""
        self._known = known
        return super().fit(rss, positions)

    def _unfitted(self) -> Any:
        """A copy whose group splitters are replaced by their folds, however deep they lie."""
        model = clone(self.model, safe=False)
        for key, splitter in _group_splitters(model).items():
            groups = self._known.get("groups")
            if groups is not None:
                model.set_params(**{key: list(splitter.split(groups, groups=groups))})
        return model


class SklearnAdapter(Adapter, Regression):
    """A copy of a user's scikit-learn regressor or pipeline."""

    def _regressor(self) -> Any:
        return self._unfitted()

    def _fit(self, rss: Floats, positions: Floats) -> None:
        # Tags cannot tell whether a pipeline takes NaN, since a step may be a user's function.
        self.not_heard_dbm_, has_gaps = np.nan, bool(np.isnan(rss).any())
        try:
            self.model_ = _fitted(self._regressor(), rss.copy(), positions.round(6))
            self._predict(np.where(np.arange(rss.shape[1]) == 0, np.nan, rss[:1]))
        except ValueError:
            self.not_heard_dbm_ = np.nanmin(rss) - 1
            if has_gaps or not hasattr(self, "model_"):
                super()._fit(rss, positions)
            if has_gaps:
                notice = f'it refuses NaN, so "not heard" is given as {self.not_heard_dbm_:g} dBm'
                warnings.warn(notice, stacklevel=4)


class CustomAdapter(Adapter):
    """A copy of a user's object, which sees NaN and real-world coordinates."""

    def predict_floor(self, rss: Floats) -> Ints | None:
        """The object's own floor for each scan, if it gives one."""
        if not hasattr(self.model_, "predict_floor"):
            return None
        floors = np.asarray(self.model_.predict_floor(rss.copy()), dtype=float)
        if floors.shape != (len(rss),) or (floors != floors.round()).any():
            raise ValueError("predict_floor must return one whole number per scan, as in `floor`")
        return floors.astype(np.int64)

    def _fit(self, rss: Floats, positions: Floats) -> None:
        self.model_ = self._unfitted()
        if (floor := self._known.get("floor")) is not None and positions.shape[1] == 3:
            numbers = np.unique(floor)
            self.floor_z_m_ = numbers, [np.median(positions[floor == n, 2]) for n in numbers]
        # A copy, since the caller's other methods will be fitted on the same scans.
        survey = rss.copy(), positions + self.centre_
        if _is_sklearn(self.model):
            self.model_ = _fitted(self.model_, *survey)
        else:
            named = named_by(self.model_.fit, FOR_FIT)
            self.model_.fit(
                *survey, **own_copy({k: self._known[k] for k in self._known if k in named})
            )

    def _predict(self, rss: Floats) -> Floats:
        answer = self.model_.predict(rss.copy())
        lacks_z = hasattr(self, "floor_z_m_") and np.shape(answer) == (len(rss), 2)
        if lacks_z and (floors := self.predict_floor(rss)) is not None:
            z_m = np.interp(floors, *self.floor_z_m_) + self.centre_[2]
            answer = np.column_stack([answer, z_m])
        return checked_fixes(answer, len(rss), len(self.centre_)) - self.centre_

    def _chunks(self, rows: Ints) -> list[Ints]:
        """One batch on the caller's thread: nothing says that the object is thread-safe."""
        return [rows] if len(rows) else []


def _fitted(regressor: Any, rss: Floats, positions: Floats) -> Any:
    """Fit a scikit-learn regressor, or one copy per coordinate if it predicts a single number."""
    try:
        return regressor.fit(rss, positions)
    except ValueError:  # its tags cannot tell: an MLP, or a search over one, denies that it can
        return MultiOutputRegressor(regressor).fit(rss, positions)


def _group_splitters(model: Any) -> dict[str, Any]:
    """The model's parameters that are splitters in need of groups, such as `GroupKFold`."""
    parameters = model.get_params() if hasattr(model, "set_params") else {}
    return {
        key: value
        for key, value in parameters.items()
        if hasattr(value, "get_n_splits")
        and hasattr(value, "get_metadata_routing")
        and value.get_metadata_routing().consumes("split", ["groups"])
    }


def _is_sklearn(model: Any) -> bool:
    return type(model).__module__.startswith("sklearn.")


def _is_all_sklearn(model: Any) -> bool:
    parts = model.get_params().values() if _is_sklearn(model) else ()
    return all(_is_sklearn(part) for part in (model, *parts) if hasattr(part, "fit"))
