"""Running the arms on the replicas, with the same random numbers for all of them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, NamedTuple

import joblib
import numpy as np

from localization.methods.subarea_matcher import SubareaMatcher
from localization.registry import METHODS, localizer
from localization.threads import serial_libraries
from simulator.arrays import Floats
from simulator.memo import Memo
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.claims.rules import Arm, Condition
from wallwave.display.progress import Progress
from wallwave.scoring.method_run import MethodRun
from wallwave.scoring.methods import NamedMethod
from wallwave.scoring.metrics import error_metrics
from wallwave.scoring.score import score
from wallwave.scoring.sites import Site


class Trial(NamedTuple):
    """What one method did in one trial."""

    errors_m: Floats
    """Of each fix; empty if the method failed."""
    figures: dict[str, Any]
    """The error metrics, the time per fix and, if they were asked for, the diagnostics."""
    trouble: str


_Plan = dict[str, dict[str, tuple[Scenario, dict[NamedMethod, bool]]]]
"""By survey and then by test: the scenario, and whether each method is to give diagnostics."""


def method_of(arm: Arm, printed: bool) -> NamedMethod:
    """An arm's method, with the paper's constants or the defaults where the arm sets none."""
    constants = METHODS.get(f"{arm.method}-paper", METHODS["fcm-rdfl-paper"]).preset
    if arm.method in ("knn", "bayes"):  # They share only the stages before the matcher.
        constants = {k: v for k, v in constants.items() if k in SubareaMatcher().get_params()}
    model = localizer(arm.method, **{**(constants if printed else {}), **arm.parameters})
    return _shared(arm.method, tuple(model.get_params().items()))


@cache
def _shared(method: str, parameters: tuple[tuple[str, Any], ...]) -> NamedMethod:
    """One object for equal methods, so that each is fitted once to a survey."""
    return NamedMethod(f"{method} {parameters}", localizer(method, **dict(parameters)), method)


def run_arms(
    sites: Mapping[tuple[Arm, Condition], Scenario],
    diagnosed: Collection[Arm],
    count: int,
    workers: int | None,
    progress: Progress,
) -> dict[tuple[Arm, Condition], list[Trial]]:
    """`count` trials of each arm under its condition. What they have in common is done once."""
    plan: _Plan = defaultdict(dict)
    keys = {}
    for (arm, condition), site in sites.items():
        scenario = site.with_overrides({**condition.overrides, **arm.overrides})
        # The conditions change only the test's phones in `changes`, which leaves the survey alone.
        survey, test = scenario.model_dump_json(exclude={"changes"}), repr(scenario.changes)
        method = method_of(arm, condition.printed)
        methods = plan[survey].setdefault(test, (scenario, {}))[1]
        methods[method] = methods.get(method, False) or arm in diagnosed
        keys[arm, condition] = survey, test, method.label

    found: dict[tuple[Arm, Condition], list[Trial]] = {pair: [] for pair in sites}
    pool = joblib.Parallel(min(workers or joblib.cpu_count(), count), return_as="generator")
    progress(0, count)
    for done, trials in enumerate(pool(joblib.delayed(_trial)(plan, n) for n in range(count)), 1):
        for pair, key in keys.items():
            found[pair].append(trials[key])
        progress(done, count)
    return found


def _trial(plan: _Plan, number: int) -> dict[tuple[str, str, str], Trial]:
    found, memo = {}, Memo()
    with serial_libraries():  # The numbers must not depend on the count of workers.
        for survey_key, tests in plan.items():
            survey = None
            fitted: dict[tuple[int, int], MethodRun] = {}
            for test_key, (scenario, methods) in tests.items():
                sim = Simulation(scenario, number, memo=memo).possible_world()
                survey = survey or sim.survey()
                site = Site.simulated(sim, survey, sim.test())
                for method, diagnose in methods.items():
                    scores = score(site, [method], diagnostics=diagnose, fitted=fitted)
                    run = scores.runs[method.label]
                    errors_m = np.empty(0) if run.error else scores.errors_m(method.label)
                    figures = {"fix_s": run.predict_s / len(site.test), **run.diagnostics}
                    figures = {} if run.error else error_metrics(errors_m) | figures
                    trouble = run.error or "; ".join(run.cautions)
                    found[survey_key, test_key, method.label] = Trial(errors_m, figures, trouble)
    return found
