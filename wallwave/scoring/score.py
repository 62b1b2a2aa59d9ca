"""The one way from a site and some methods to their scores."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.arrays import Mask
from wallwave.display.progress import Progress, counted, no_progress, task
from wallwave.scoring.folds import training_rows
from wallwave.scoring.method_run import MethodRun
from wallwave.scoring.methods import OPTIMUM, NamedMethod
from wallwave.scoring.scores import Scores
from wallwave.scoring.sites import Site

Fitted = dict[tuple[int, int], MethodRun]
"""Fitted models, by the id of their estimator and by fold."""


def score(
    site: Site,
    methods: Sequence[NamedMethod],
    *,
    optimum: bool = False,
    radius: bool = True,
    diagnostics: bool = True,
    fitted: Fitted | None = None,
    progress: Progress = no_progress,
) -> Scores:
    """Fit each method on the site's survey and locate its test, or else cross-validate.

    Args:
        site: Simulated or measured.
        methods: With distinct labels.
        optimum: Add that reference, even if it is not among the `methods`.
        radius: Ask the methods that can for each fix's 90 % radius.
        diagnostics: Ask each method what its fitted stages are like.
        fitted: Keeps the fitted models. Give sites with one survey the same dict, to fit once.
        progress: Is told of each method that is done.
    """
    start_s = time.perf_counter()
    wanted = optimum or any(method.name == OPTIMUM for method in methods)
    with task("Finding the optimum"):
        reference = site.find_optimum() if wanted else None
    optimum_s = time.perf_counter() - start_s
    runs = {}
    for method in methods:
        if reference is not None and method.name == OPTIMUM:
            error = reference.caveat if reference.fixes_m is None else ""
            run = MethodRun(fixes_m=reference.fixes_m, predict_s=optimum_s, error=error)
        elif site.fold is not None:
            run = _cross_validated(site, method, radius, diagnostics, fitted)
        else:
            run = _fit(method, site, radius, fitted)
            run = run.locate(site.test, radius=radius, diagnostics=diagnostics)
        runs[method.label] = run
        progress(len(runs), len(methods))
    return Scores(site, runs, reference)


def _fit(
    method: NamedMethod,
    site: Site,
    radius: bool,
    fitted: Fitted | None,
    fold: int = 0,
    rows: Mask | None = None,
) -> MethodRun:
    fitted = {} if fitted is None else fitted
    if (key := (id(method.estimator), fold)) not in fitted:
        survey = site.survey if rows is None else site.survey.take(rows)
        fitted[key] = MethodRun.fit(method, site, survey, radius=radius)
    return fitted[key]


def _cross_validated(
    site: Site, method: NamedMethod, radius: bool, diagnostics: bool, fitted: Fitted | None
) -> MethodRun:
    """Every scan's fix from the other folds. The model and its diagnostics are the first fold's."""
    assert site.fold is not None
    parts: list[MethodRun] = []
    training = list(site.training or training_rows(site.survey, site.fold))
    for number, train in enumerate(counted(f"Folds of {method.label}", training)):
        part = _fit(method, site, radius, fitted, number, train)
        held = site.test.take(site.fold == number)
        part = part.locate(held, radius=radius, diagnostics=diagnostics and not parts)
        if part.fixes_m is None:
            return part
        parts.append(replace(part, model=None) if parts else part)
    as_surveyed = np.argsort(np.argsort(site.fold, kind="stable"))

    def joined(name: str) -> Any:
        values = [getattr(part, name) for part in parts]
        return None if values[0] is None else np.concatenate(values)[as_surveyed]

    return replace(
        parts[0],
        **{name: joined(name) for name in ("fixes_m", "radius_m", "floor")},
        fit_s=sum(part.fit_s for part in parts),
        predict_s=sum(part.predict_s for part in parts),
    )
