"""Other people's estimators as localizers."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.multioutput import MultiOutputRegressor
from sklearn.utils import get_tags

from localization.base import Floats, Ints, Localizer, estimator


def as_localizer(model: Any) -> Localizer:
    """Make any object with `fit` and `predict` obey the rules that every localizer does.

    A scikit-learn regressor, or a pipeline of scikit-learn's own steps, gets "not heard" as 1 dB
    below the survey's weakest reading. Anything else, and a pipeline with an imputer, gets NaN.
    """
    if isinstance(model, Localizer):
        return model
    if isinstance(model, type):
        raise ValueError(f"{model.__name__} is a class; give an instance: {model.__name__}()")
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise ValueError(f"{model!r} is no method: it needs fit(rss, positions) and predict(rss)")
    return StockRegressor(model=model) if _wants_filling(model) else Foreign(model=model)


def _wants_filling(model: Any) -> bool:
    if not type(model).__module__.startswith("sklearn."):
        return False
    parts = [part for part in model.get_params().values() if hasattr(part, "fit")]
    if any(isinstance(part, Localizer) for part in parts):
        return False
    homes = [type(part).__module__ for part in parts]
    return all(home.startswith("sklearn.") and ".impute." not in home for home in homes)


class Regression(Localizer):
    """A scikit-learn regressor from RSS, with "not heard" filled in, to position."""

    def _regressor(self) -> Any:
        raise NotImplementedError

    def _fit(self, rss: Floats, positions: Floats) -> None:
        self.not_heard_dbm_ = np.nanmin(rss) - 1
        self.model_ = _for_several_outputs(self._regressor()).fit(self._filled(rss), positions)

    def _predict(self, rss: Floats) -> Floats:
        return _checked_fixes(self.model_.predict(self._filled(rss)), len(rss), len(self.centre_))

    def _filled(self, rss: Floats) -> Floats:
        return np.where(np.isnan(rss), self.not_heard_dbm_, rss)


@estimator
class StockRegressor(Regression):
    """A copy of a user's scikit-learn regressor."""

    model: Any

    def _regressor(self) -> Any:
        return clone(self.model)


@estimator
class Foreign(Localizer):
    """A copy of a user's object, which sees NaN and real-world coordinates."""

    model: Any

    def _fit(self, rss: Floats, positions: Floats) -> None:
        self.model_ = clone(self.model, safe=False)
        if type(self.model).__module__.startswith("sklearn."):
            self.model_ = _for_several_outputs(self.model_)
        # A copy, since the caller's other methods will be fitted on the same scans.
        self.model_.fit(rss.copy(), positions + self.centre_)

    def _predict(self, rss: Floats) -> Floats:
        return _checked_fixes(self.model_.predict(rss), len(rss), len(self.centre_)) - self.centre_

    def _chunks(self, rows: Ints) -> list[Ints]:
        """One batch on the caller's thread: nothing says that the object is thread-safe."""
        return [rows] if len(rows) else []


def _for_several_outputs(regressor: Any) -> Any:
    """The regressor itself, or one copy per coordinate if it predicts only one number."""
    last = regressor
    while hasattr(last, "steps") or hasattr(last, "refit"):  # a pipeline, or a parameter search
        last = last[-1] if hasattr(last, "steps") else last.estimator
    if not type(last).__module__.startswith("sklearn.") or get_tags(last).target_tags.multi_output:
        return regressor
    return MultiOutputRegressor(regressor)


def _checked_fixes(answer: Any, n_scans: int, n_axes: int) -> Floats:
    fixes = np.asarray(answer, dtype=np.float64)
    if fixes.shape != (n_scans, n_axes):
        raise ValueError(
            f"predict returned shape {fixes.shape}; it must return {(n_scans, n_axes)}, "
            "one position per scan"
        )
    if not np.isfinite(fixes).all():
        raise ValueError(
            "predict returned NaN or infinite positions; NaN in rss means not heard, "
            "so fill or skip those readings"
        )
    return fixes
