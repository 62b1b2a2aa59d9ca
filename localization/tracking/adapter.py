"""A user's tracker, held to the rules that every tracker obeys."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import clone

from localization.adapters import as_localizer
from localization.arrays import Floats
from localization.asking import FOR_FIT, FOR_TRACK, named_by
from localization.base import Method, estimator
from localization.inputs import checked_fixes, own_copy


def as_method(model: Any) -> Method:
    """A tracker if the object has `track`, and otherwise a localizer."""
    if isinstance(model, Method):
        return model
    is_tracker = hasattr(model, "fit") and callable(getattr(model, "track", None))
    if is_tracker and not isinstance(model, type):
        return CustomTracker(model=model)
    return as_localizer(model)


@estimator
class CustomTracker(Method):
    """A copy of an object with `fit(rss, positions)` and `track(rss, time_s)`."""

    model: Any

    def asks_for(self) -> list[str]:
        return named_by(self.model.fit, FOR_FIT)

    def fit(self, rss: Floats, positions: Floats, **known: Any) -> Self:
        self.model_, self.n_axes_ = clone(self.model, safe=False), positions.shape[1]
        self.model_.fit(rss.copy(), positions.copy(), **own_copy(known))
        return self

    def track_with_radius(
        self, rss: ArrayLike, time_s: Floats, **known: Any
    ) -> tuple[Floats, Floats | None]:
        own = getattr(self.model_, "track_with_radius", None)
        track = own or self.model_.track
        answer = track(rss, time_s, **{name: known[name] for name in named_by(track, FOR_TRACK)})
        path_m, radius_m = answer if own else (answer, None)
        return checked_fixes(path_m, len(time_s), self.n_axes_, "track"), radius_m
