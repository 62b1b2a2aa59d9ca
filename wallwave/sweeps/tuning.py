"""Choosing a method's parameters on measured scans, without looking at the test."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wallwave.sweeps.measured import MeasuredSite
from wallwave.sweeps.study import Study
from wallwave.sweeps.sweep_scores import SweepScores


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
    choices = []
    for method, own in parameters.items():
        survey_m = folds.values(method).mean(axis=1)
        rivals = defaultdict(list)
        for cell in np.flatnonzero(~np.isnan(survey_m)).tolist():
            rivals[str([v for k, v in test.setting(cell).items() if k not in of_methods])].append(
                cell
            )
        for cells in rivals.values():
            best = min(cells, key=survey_m.__getitem__)
            setting = {
                k: v for k, v in test.setting(best).items() if k in own or k not in of_methods
            }
            mean_m, low_m, high_m = test.errors(method)[best].interval
            errors = {
                "survey_m": survey_m[best],
                "mean_m": mean_m,
                "low_m": low_m,
                "high_m": high_m,
            }
            choices.append(
                {"method": method, **setting, **errors, "tested_apart": test is not folds}
            )
    return tuple(choices)
