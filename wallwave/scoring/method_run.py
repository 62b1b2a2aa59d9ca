"""Fitting one method and locating the test scans, whatever the method does wrong."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from localization.base import CollapseWarning, Method
from localization.tracking.base import walk_rows
from simulator.arrays import Floats, Ints
from simulator.scans import Scans
from wallwave.scoring.methods import NamedMethod
from wallwave.scoring.sites import Site
from wallwave.scoring.user_code import users_line

Answer = TypeVar("Answer")

_NEEDS_WALKS = (
    "a tracker needs a test of walks: `test: {walks: N}` in a scenario, "
    "or a time and a walk column in a file"
)


@dataclass(frozen=True, eq=False)
class MethodRun:
    """What a method made of a survey and a test."""

    model: Method | None = None
    fixes_m: Floats | None = None
    fit_s: float = 0.0
    predict_s: float = 0.0
    error: str = ""
    """Why it failed, if it did."""
    cautions: tuple[str, ...] = ()
    """What it warned of while it was fitted, such as a stage that its parameters made useless."""
    radius_m: Floats | None = None
    """Of each fix's 90 % circle, from methods that give one."""
    floor: Ints | None = None
    """Of each fix, from methods that name their own."""
    diagnostics: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def fit(cls, method: NamedMethod, site: Site, survey: Scans, *, radius: bool) -> Self:
        """Fit the method on `survey`, which is the site's or a part of it."""
        # Every method gets the survey without its blind scans. Most surveys need only one test.
        if np.isnan(survey.rss).any() and (blind := survey.blind).any():
            survey = survey.take(~blind)

        def fitted() -> Method:
            model = method.fresh(site.ap_positions_m)
            if is_tracker(model) and not site.tests_walks:
                raise ValueError(_NEEDS_WALKS)
            known = {name: site.tell(name, survey) for name in model.asks_for()}
            model.fit(survey.rss, survey.positions, **known)
            if radius and hasattr(model, "calibrate_radius"):
                model.calibrate_radius()
            return model

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CollapseWarning)
            model, fit_s, error = _timed(fitted)
        cautions = tuple(dict.fromkeys(str(warning.message) for warning in caught))
        return cls(model, fit_s=fit_s, error=error, cautions=cautions)

    def locate(self, test: Scans, *, radius: bool, diagnostics: bool) -> "MethodRun":
        """With the test's fixes, and if wanted their radii and what the fitted stages report."""
        if (model := self.model) is None:
            return self

        def located() -> MethodRun:
            if is_tracker(model):
                fixes_m, radius_m = _tracked(model, test)
            elif radius and hasattr(model, "predict_with_radius"):
                fixes_m, radius_m = model.predict_with_radius(test.rss)
            else:
                fixes_m, radius_m = model.predict(test.rss), None
            floor = model.predict_floor(test.rss) if hasattr(model, "predict_floor") else None
            return replace(self, fixes_m=fixes_m, radius_m=radius_m, floor=floor)

        run, predict_s, error = _timed(located)
        if run is None:
            return replace(self, predict_s=predict_s, error=error)
        wanted = diagnostics and hasattr(model, "diagnostics")
        stages = model.diagnostics(test.rss, test.positions) if wanted else {}
        stages.pop("blind_survey_scans", None)
        return replace(run, predict_s=predict_s, diagnostics=stages)


def is_tracker(model: Method | None) -> bool:
    return hasattr(model, "track_with_radius")


def _tracked(tracker: Method, test: Scans) -> tuple[Floats, Floats | None]:
    """Each walk on its own and in time order, with nothing of its true positions."""
    assert test.walk is not None and test.time_s is not None
    fixes_m, radius_m = np.empty_like(test.positions), np.empty(len(test))
    for rows in walk_rows(test.walk, test.time_s):
        walk = test.take(rows)
        fixes_m[rows], radii_m = tracker.track_with_radius(
            walk.rss, walk.time_s, odometry_m=walk.odometry_m, age_s=walk.age_s
        )
        radius_m[rows] = np.nan if radii_m is None else radii_m
    return fixes_m, None if np.isnan(radius_m).any() else radius_m


def _timed(work: Callable[[], Answer]) -> tuple[Answer | None, float, str]:
    start_s = time.perf_counter()
    try:
        answer, problem = work(), ""
    except (Exception, SystemExit) as error:  # One method's fault must not cost the others' work.
        answer, problem = None, f"{type(error).__name__}: {error}{users_line(error)}"
    return answer, time.perf_counter() - start_s, problem
