"""What every tracker shares: checked walks, in time order, with calibrated steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError

from localization.arrays import Floats, Ints
from localization.base import Method, estimator
from localization.inputs import checked_positions, checked_scans
from localization.tracking.plan import Plan
from localization.tracking.steps import StepModel, fit_steps


@dataclass(frozen=True, eq=False)
class Walk:
    """The scans of one walk, in time order."""

    rss: Floats
    time_s: Floats
    odometry_m: Floats
    """(scans, 2), in the plan's metres and axes. NaN where steps are not known or not wanted."""
    age_s: Floats
    """(scans, APs); 0 where the source gives no ages."""


@dataclass(frozen=True, eq=False)
class Survey:
    """What a tracker learns from."""

    rss: Floats
    positions: Floats
    walk: Ints | None
    """The number of each scan's walk; None if the surveyor stood still."""
    time_s: Floats
    plan: Plan | None


@estimator
class Tracker(Method):
    """Follows a walker: learns from a survey, then turns the scans of one walk into a path.

    A subclass writes `_fit` and `_track`. Any other object with `fit(rss, positions)` and
    `track(rss, time_s)` is scored as a tracker too.

    Args:
        steps: Use the step counter's odometry, where a walk has it (default True).

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> tracker = ww.localizer("kalman").fit(rss, places_m)
        >>> steps_m = [[0, 0], [5, 0], [10, 0]]
        >>> tracker.track(rss, time_s=[0, 4, 8], odometry_m=steps_m)[:, 0].argsort().tolist()
        [0, 1, 2]
    """

    steps: bool = True

    def fit(
        self,
        rss: ArrayLike,
        positions: ArrayLike,
        *,
        walk: ArrayLike | None = None,
        time_s: ArrayLike | None = None,
        odometry_m: ArrayLike | None = None,
        age_s: ArrayLike | None = None,
        plan: Plan | None = None,
    ) -> Self:
        """Learn from a survey, which may have been taken standing or walking.

        Each keyword is None by default, which means that it is not known.

        Args:
            rss: (scans, APs) in dBm; NaN for not heard.
            positions: (scans, 2 or 3) in metres.
            walk: (scans,): the name of each scan's walk.
            time_s: (scans,): when each scan was taken, in seconds.
            odometry_m: (scans, 2): the step counter's path in metres, to calibrate the steps.
            age_s: (scans, APs): how old each reading was, in seconds.
            plan: The walls, and where people can be.
        """
        self._forget()
        self.check_params()
        scans = _checked_walk(
            rss, np.zeros(len(np.asarray(rss))) if time_s is None else time_s, odometry_m, age_s
        )
        positions_m = checked_positions(positions, len(scans.rss))
        numbers = None if walk is None else _walk_numbers(walk, scans.time_s)
        rows = [] if walk is None or time_s is None else walk_rows(walk, scans.time_s)
        self.step_model_: StepModel = fit_steps(scans.odometry_m, positions_m, scans.time_s, rows)
        self._fit(Survey(scans.rss, positions_m, numbers, scans.time_s, plan))
        self.n_features_in_ = scans.rss.shape[1]
        return self

    def track(
        self,
        rss: ArrayLike,
        time_s: ArrayLike,
        *,
        odometry_m: ArrayLike | None = None,
        age_s: ArrayLike | None = None,
    ) -> Floats:
        """The (scans, 2 or 3) positions along one walk, in metres.

        Args:
            rss: (scans, APs) in dBm, with the survey's columns; NaN for not heard.
            time_s: (scans,): when each scan was taken, in seconds.
            odometry_m: (scans, 2): the step counter's path in metres, if there is one.
            age_s: (scans, APs): how old each reading was, if that is known.

        Example:
            >>> import wallwave as ww
            >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
            >>> ww.localizer("kalman").fit(rss, places_m).track(rss, [0, 4, 8]).shape
            (3, 2)
        """
        return self.track_with_radius(rss, time_s, odometry_m=odometry_m, age_s=age_s)[0]

    def track_with_radius(
        self,
        rss: ArrayLike,
        time_s: ArrayLike,
        *,
        odometry_m: ArrayLike | None = None,
        age_s: ArrayLike | None = None,
    ) -> tuple[Floats, Floats | None]:
        """`track`, and each fix's 90 % radius in metres; None from a tracker that has none.

        Args:
            rss: As in `track`.
            time_s: As in `track`.
            odometry_m: As in `track`.
            age_s: As in `track`.

        Example:
            >>> import wallwave as ww
            >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
            >>> tracker = ww.localizer("kalman").fit(rss, places_m)
            >>> path_m, radii_m = tracker.track_with_radius(rss, [0, 4, 8])
        """
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError("this tracker has no survey yet; call fit(rss, positions) first")
        scans = _checked_walk(rss, time_s, odometry_m, age_s)
        if scans.rss.shape[1] != self.n_features_in_ or not len(scans.rss):
            raise ValueError(
                f"a walk needs at least one scan of the survey's {self.n_features_in_} APs, "
                f"but rss has the shape {scans.rss.shape}"
            )
        order = np.argsort(scans.time_s, kind="stable")
        path_m, radius_m = self._track(self._walk(scans, order))
        as_given = np.argsort(order)
        return path_m[as_given], None if radius_m is None else radius_m[as_given]

    def _fit(self, survey: Survey) -> None:
        raise NotImplementedError

    def _track(self, walk: Walk) -> tuple[Floats, Floats | None]:
        """The fixes, and their 90 % radii if the tracker knows them."""
        raise NotImplementedError

    def _walk(self, scans: Walk, rows: Ints) -> Walk:
        odometry_m = self.step_model_.on_plan(scans.odometry_m[rows])
        if not self.steps:
            odometry_m[:] = np.nan
        return Walk(scans.rss[rows], scans.time_s[rows], odometry_m, scans.age_s[rows])


def walk_rows(walk: ArrayLike, time_s: Floats) -> list[Ints]:
    """The rows of each walk, in time order.

    >>> [rows.tolist() for rows in walk_rows(["b", "a", "b"], np.array([9.0, 0.0, 4.0]))]
    [[1], [2, 0]]
    """
    number = _walk_numbers(walk, time_s)
    return np.split(np.lexsort((time_s, number)), np.cumsum(np.bincount(number))[:-1])


def _walk_numbers(walk: ArrayLike, time_s: Floats) -> Ints:
    number = np.unique(np.asarray(walk).astype(str), return_inverse=True)[1]
    if number.shape != time_s.shape:
        raise ValueError(f"walk must have the shape {time_s.shape}, not {number.shape}")
    return number


def _checked_walk(
    rss: ArrayLike, time_s: ArrayLike, odometry_m: ArrayLike | None, age_s: ArrayLike | None
) -> Walk:
    scans = checked_scans(rss)[0]

    def shaped(name: str, given: ArrayLike | None, shape: tuple[int, ...], absent: float) -> Floats:
        values = np.broadcast_to(absent, shape) if given is None else np.asarray(given, dtype=float)
        if values.shape != shape:
            raise ValueError(f"{name} must have the shape {shape}, not {values.shape}")
        return values

    times_s = shaped("time_s", time_s, (len(scans),), np.nan)
    if not np.isfinite(times_s).all():
        raise ValueError("time_s holds NaN or infinite values; every scan of a walk needs a time")
    odometry = shaped("odometry_m", odometry_m, (len(scans), 2), np.nan)
    odometry = np.where(np.isfinite(odometry), odometry, np.nan)
    return Walk(scans, times_s, odometry, shaped("age_s", age_s, scans.shape, 0.0))
