"""Running the trials of some studies: where they run, and where they are kept."""

import math
import multiprocessing
import time
import warnings
from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import joblib

from simulator.errors import InputError
from simulator.propagation.models import PathLoss
from wallwave.display.progress import Progress, no_progress
from wallwave.files.output import check_figure_formats, protecting
from wallwave.files.paths import FilePath
from wallwave.sweeps.measured import MeasuredSite, Subject, inputs_of
from wallwave.sweeps.recovery import run_tasks
from wallwave.sweeps.results import SweepResult
from wallwave.sweeps.store import Store, fingerprint
from wallwave.sweeps.study import Cell, Study
from wallwave.sweeps.trial import CellMetrics, Task, TrialOutcome, TrialPlan
from wallwave.sweeps.workers import Pool, local_pool

DEFAULT_TRIALS = 20
DEFAULT_MEASURED_TRIALS = 5
"""Fewer, since most of the variance is due to the test places, which more trials do not change."""
MAX_TRIALS = 100_000
_FEW_READINGS = 10_000_000
"""A study with fewer in all may well end before workers could start."""
_WARM_UP_S, _WORKER_START_S = 2.0, 5.0
"""About how long a first trial spends loading compiled code, and a new worker loading it all."""


class Batch(NamedTuple):
    """Cells of one site, which share their trials."""

    cells: Sequence[Cell]
    path_loss: PathLoss | None = None
    radius: bool = True
    """Whether to ask methods for their 90 % radius."""

    @property
    def is_measured(self) -> bool:
        return isinstance(self.cells[0].scenario, MeasuredSite)


@dataclass(frozen=True)
class Execution:
    """The keyword arguments of `sweep`, which describes them, and of `stress` and `benchmark`."""

    trials: int | None = None
    optimum: bool = True
    diagnostics: bool = False
    workers: int | None = None
    isolate: bool = False
    scheduler: str | None = None
    out: FilePath | Literal[True] | None = None
    force: bool = False
    formats: Sequence[str] = ()
    progress: Progress = no_progress

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """Take its own from the keywords, and return the others too."""
        others = dict(keywords)
        own = {field.name: others.pop(field.name) for field in fields(cls) if field.name in others}
        return cls(**own), others

    def run(
        self,
        name: str,
        scenario: Subject,
        studies: Sequence[Study],
        path_loss: PathLoss | None = None,
    ) -> tuple[list[SweepResult], Store | None]:
        """All the studies of one site together, so that what they share is done once."""
        batch, inputs = Batch([c for s in studies for c in s.cells], path_loss), inputs_of(scenario)
        with protecting(inputs):
            keys = [study.keys for study in studies]
            (scores,), store = self.score(f"{scenario.name} {name}", [batch], keys)
        results, first = [], 0
        for study in studies:
            own = slice(first, first := first + len(study.cells))
            levels, by_trial = tuple(c.levels for c in study.cells), [t[own] for t in scores]
            results.append(
                SweepResult(scenario, study.keys, levels, by_trial, study.notes, inputs=inputs)
            )
        return results, store

    def score(
        self, name: str, batches: Sequence[Batch], keys: object
    ) -> tuple[list[list[list[CellMetrics]]], Store | None]:
        """The metrics by batch, trial and cell. Stored trials are reused for the same `keys`."""
        counts = [self._trial_count(batch) for batch in batches]
        check_figure_formats(self.formats)
        if self.workers is not None and self.workers < 1:
            raise InputError(f"`workers=` must be at least 1, not {self.workers}")
        methods = [method for b in batches for cell in b.cells for method in cell.methods]
        users_code = any(b.path_loss for b in batches) or any(not m.name for m in methods)
        note_files = users_code and self.out is not None
        plans = [self._plans(batch, note_files) for batch in batches]
        # Trial by trial, so that more trials leave the numbers of the stored tasks as they are.
        filling = [
            (Task(plan, trial), number, cells)
            for trial in range(max(counts))
            for number, count in enumerate(counts)
            for plan, cells in (plans[number][min(trial, 1)] if trial < count else ())
        ]
        tasks = [task for task, _, _ in filling]
        stays_here = not (users_code or self.scheduler or self.workers)
        stays_here &= sum(map(_readings, tasks)) < _FEW_READINGS
        with nullcontext() if stays_here else self._pool(users_code, len(tasks)) as pool:
            store = None
            if self.out is not None:
                digests = [fingerprint(*b, keys, self.optimum, self.diagnostics) for b in batches]
                digest = digests[0] if len(batches) == 1 else fingerprint([], None, digests)
                folder = None if self.out is True else Path(self.out)
                store = Store.open(name, folder, digest, max(counts), self.force)
            done = store.load(len(tasks)) if store else {}
            if done:
                reused = f"{len(done)} finished trial(s) were found and reused"
                warnings.warn(f"{reused}; `force=True` starts anew", stacklevel=4)
            self.progress(len(done), len(tasks))
            # The largest first, so that no worker is left with one at the end.
            order = sorted(
                set(range(len(tasks))) - {*done}, key=lambda n: (-_readings(tasks[n]), n)
            )
            waiting = {number: tasks[number] for number in order}
            outcomes = self._start_serially(waiting) if stays_here else run_tasks(waiting, pool)
            with closing(outcomes):
                for number, (scores, data_files, survived) in outcomes:
                    done[number] = scores
                    if store and survived:  # Memory may have run out, so a rerun tries again.
                        store.save(number, scores, data_files)
                    self.progress(len(done), len(tasks))

        found: dict[tuple[int, int, int], CellMetrics] = defaultdict(dict)
        for index, (task, number, cells) in enumerate(filling):
            for position, metrics in zip(cells, done[index], strict=True):
                found[number, task.trial, position] |= metrics
        return [
            [
                [
                    _in_order(found[n, t * cell.is_random, p], cell)
                    for p, cell in enumerate(batch.cells)
                ]
                for t in range(count)
            ]
            for n, (batch, count) in enumerate(zip(batches, counts, strict=True))
        ], store

    def _trial_count(self, batch: Batch) -> int:
        is_random = any(cell.is_random for cell in batch.cells)
        usual = DEFAULT_MEASURED_TRIALS if batch.is_measured else DEFAULT_TRIALS
        count = usual if self.trials is None else self.trials
        if not (2 if is_random else 1) <= count <= MAX_TRIALS:
            raise InputError(f"an interval needs from 2 to {MAX_TRIALS:,} trials, not {count:,}")
        return count if is_random else 1

    def _plans(self, batch: Batch, note_files: bool) -> list[list[tuple[TrialPlan, Sequence[int]]]]:
        """The tasks of the first trial and of each later one, with the cells that they score.

        Measured scans have few trials, so each method and survey is a task of its own. A cell
        without randomness is scored only once.
        """
        optimum = self.optimum and not batch.is_measured
        whole = TrialPlan(*batch, optimum, self.diagnostics, note_files)
        if not batch.is_measured:
            return [[(whole, range(len(batch.cells)))]] * 2
        plans: list[list[tuple[TrialPlan, Sequence[int]]]] = []
        for is_first in (True, False):
            parts: dict[object, dict[int, Cell]] = defaultdict(dict)
            for number, cell in enumerate(batch.cells):
                for method in cell.methods if is_first or cell.is_random else ():
                    parts[cell.survey_key, method][number] = replace(cell, methods=(method,))
            plans.append([(replace(whole, cells=[*p.values()]), [*p]) for p in parts.values()])
        return plans

    def _start_serially(
        self, tasks: Mapping[int, Task]
    ) -> Generator[tuple[int, TrialOutcome], None, None]:
        """Run tasks in this process, until their pace shows that workers would save time."""
        waiting, start_s = dict(tasks), time.monotonic()
        for ended, number in enumerate(tasks, 1):
            yield from run_tasks({number: waiting.pop(number)}, None)
            each_s = (time.monotonic() - start_s - _WARM_UP_S) / ended
            spared = len(waiting) - math.ceil(len(waiting) / joblib.cpu_count())
            if each_s * spared > _WORKER_START_S:
                with self._pool(False, len(waiting)) as pool:
                    yield from run_tasks(waiting, pool)
                return

    def _pool(self, users_code: bool, tasks: int) -> AbstractContextManager[Pool | None]:
        """The workers; None to run in this process."""
        if self.scheduler:
            from wallwave.sweeps.cluster import dask_pool  # Dask is an extra.

            return dask_pool(self.scheduler)
        count = min(self.workers or joblib.cpu_count(), tasks)
        apart = count > 1 or (users_code and (self.isolate or self.workers is None))
        may_have_children = not multiprocessing.current_process().daemon
        return local_pool(count) if apart and may_have_children else nullcontext()


def _readings(task: Task) -> int:
    return sum(cell.readings for cell in task.plan.cells)


def _in_order(metrics: CellMetrics, cell: Cell) -> CellMetrics:
    """As the cell lists its methods, whichever tasks scored them."""
    return {m.label: metrics[m.label] for m in cell.methods if m.label in metrics} | metrics
