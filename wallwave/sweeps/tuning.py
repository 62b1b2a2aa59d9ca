"""Choosing a method's parameters on measured scans, without looking at the test."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wallwave.scoring.intervals import MeanErrors
from wallwave.sweeps.measured import MeasuredSite
from wallwave.sweeps.study import Study
from wallwave.sweeps.sweep_scores import SweepScores

_PARTS = 10
_TEST_COLUMNS = ("mean_m", "low_m", "high_m")


def on_survey_folds(site: MeasuredSite, study: Study, folds: int | None) -> list[Study]:
    """The study again on folds of the survey, if it varies a parameter and is not on them yet."""
    if site.is_cross_validated or not study.parameters:
        return []
    survey, cells = site.survey_alone(folds), []
    for cell in study.cells:
        assert isinstance(cell.scenario, MeasuredSite)
        changed = replace(survey, perturbation=cell.scenario.perturbation)
        varied = tuple(method for method in cell.methods if method.label in study.parameters)
        cells.append(replace(cell, scenario=changed, methods=varied))
    return [replace(study, cells=tuple(cells))]


def choose(
    test: SweepScores, folds: SweepScores, parameters: Mapping[str, tuple[str, ...]]
) -> tuple[dict[str, Any], ...]:
    """For each method, its `parameters` with the lowest error on the `folds`, and its test error.

    Where the other key changes the scans, each of its levels has a choice of its own.
    """
    of_methods = {key for keys in parameters.values() for key in keys}
    scans = [key for key in test.keys if key not in of_methods]
    choices = []
    for method, own in parameters.items():
        survey_m, errors = folds.values(method).mean(axis=1), test.errors(method)
        rivals = defaultdict(list)
        for cell in np.flatnonzero(~np.isnan(survey_m)).tolist():
            rivals[str([test.setting(cell)[key] for key in scans])].append(cell)
        for cells in rivals.values():
            best = min(cells, key=survey_m.__getitem__)
            tested = _nested_cv([errors[c] for c in cells]) if test is folds else errors[best]
            choice = {"method": method} | {key: test.setting(best)[key] for key in (*own, *scans)}
            choice["survey_m"] = survey_m[best]
            choices.append(choice | dict(zip(_TEST_COLUMNS, tested.interval, strict=True)))
    return tuple(choices)


def _nested_cv(rivals: list[MeanErrors]) -> MeanErrors:
    """Nested cross-validation: each part of the places under the value that the others choose.

    The lowest of many cross-validated errors is optimistic, and a lone survey has no test to
    show that (Tsamardinos, Greasidou and Borboudakis 2018, Machine Learning 107:1895).
    """
    counts, means_m = rivals[0].scan_counts, np.array([rival.means_m for rival in rivals])
    assert counts is not None
    part, totals_m = np.arange(len(counts)) % _PARTS, means_m.mean(axis=1) * counts
    picks = np.array([totals_m[:, part != held].sum(axis=1).argmin() for held in range(_PARTS)])
    return MeanErrors(means_m[picks[part], :, np.arange(len(counts))].T, counts)
