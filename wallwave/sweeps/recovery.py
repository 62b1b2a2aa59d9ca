"""Running a sweep's trials so that a method that kills its worker fails only itself."""

import warnings
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace

from wallwave.scoring.methods import OPTIMUM
from wallwave.sweeps.study import Cell
from wallwave.sweeps.trial import CellMetrics, Task, TrialOutcome, TrialPlan
from wallwave.sweeps.workers import Pool, WorkerDeath, run_jobs

_WHY = "while running it alone; it may have crashed, called exit or run out of memory"


def run_tasks(
    tasks: Mapping[int, Task], pool: Pool | None
) -> Generator[tuple[int, TrialOutcome], None, None]:
    """Yield the number and the outcome of each task as it ends."""
    lost: dict[int, Task] = {}
    jobs = {number: plan.job(trial) for number, (plan, trial) in tasks.items()}
    even = len({id(task.plan) for task in tasks.values()}) == 1
    for number, outcome in run_jobs(pool, jobs, even=even):
        if isinstance(outcome, WorkerDeath):
            if not lost:
                then = "such trials are run again at the end, one method at a time"
                warnings.warn(f"a worker died in trial {tasks[number].trial}; {then}", stacklevel=1)
            lost[number] = tasks[number]
        else:
            yield number, outcome
    for plan in {id(task.plan): task.plan for task in lost.values()}.values():
        trials = {task.trial: n for n, task in sorted(lost.items()) if task.plan is plan}
        for trial, outcome in _method_by_method(plan, pool, list(trials)):
            yield trials[trial], outcome


def _method_by_method(
    plan: TrialPlan, pool: Pool | None, trials: list[int]
) -> Iterator[tuple[int, TrialOutcome]]:
    """Each job has a worker to itself, so a death is that method's."""
    cells_of: dict[str, dict[int, Cell]] = defaultdict(dict)
    for number, cell in enumerate(plan.cells):
        for method in cell.methods:
            cells_of[method.label][number] = replace(cell, methods=(method,))
    if plan.optimum:
        cells_of[OPTIMUM] = {n: replace(c, methods=()) for n, c in enumerate(plan.cells)}
    plans = {
        label: replace(plan, cells=list(cells.values()), optimum=label == OPTIMUM)
        for label, cells in cells_of.items()
    }
    jobs = {(trial, label): plans[label].job(trial) for trial in trials for label in plans}
    ended: dict[int, dict[str, WorkerDeath | TrialOutcome]] = defaultdict(dict)
    for (trial, label), outcome in run_jobs(pool, jobs, alone=True):
        ended[trial][label] = outcome
        if len(ended[trial]) < len(plans):
            continue
        scores: list[CellMetrics] = [{} for _ in plan.cells]
        for label, cells in cells_of.items():
            part = ended[trial][label]
            for index, number in enumerate(cells):
                if isinstance(part, WorkerDeath):
                    scores[number][label] = {"error": f"{part.reason} {_WHY}"}
                else:
                    scores[number] |= part.scores[index]
        alive = [part for part in ended.pop(trial).values() if isinstance(part, TrialOutcome)]
        files = [file for part in alive for file in part.data_files]
        yield trial, TrialOutcome(scores, files, survived=len(alive) == len(plans))
