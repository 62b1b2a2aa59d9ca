"""One trial of some studies: every level and every method, with common random numbers."""

import itertools
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import cloudpickle

from localization.threads import serial_libraries
from simulator.memo import Memo
from simulator.propagation.models import PathLoss
from simulator.scans import Scans
from simulator.simulation import Simulation
from wallwave.scoring.intervals import MeanErrors
from wallwave.scoring.methods import OPTIMUM
from wallwave.scoring.reference import REFERENCE, score_reference
from wallwave.scoring.score import Fitted, score
from wallwave.scoring.scores import Scores
from wallwave.scoring.sites import Site
from wallwave.sweeps.data_files import noting_files
from wallwave.sweeps.measured import MeasuredSite, Subject
from wallwave.sweeps.study import Cell

CellMetrics = dict[str, dict[str, Any]]
"""The metrics of each method in one cell."""
BY_GROUP = "by_group_m"
"""Among the metrics on measured scans: the mean error in each of the `resampling_groups`."""


class TrialOutcome(NamedTuple):
    scores: list[CellMetrics]
    data_files: list[str]
    survived: bool = True
    """Whether no method killed its worker."""


@dataclass(frozen=True)
class TrialPlan:
    """What every trial of a sweep is to score."""

    cells: Sequence[Cell]
    path_loss: PathLoss | None
    radius: bool
    optimum: bool
    diagnostics: bool
    note_files: bool
    """Whether to note the data files that are read."""

    def job(self, trial: int) -> Callable[[], TrialOutcome]:
        """To call here or in a worker.

        The plan travels as bytes inside the job. As an argument of the task, Dask would keep it on
        one worker only, and lose the trials with that worker.
        """
        return partial(_run, self._pickled, trial, self.note_files)

    @cached_property
    def _pickled(self) -> bytes:
        return cloudpickle.dumps(self)

    def scores(self, trial: int) -> list[CellMetrics]:
        """By cell. Cells that have the same survey, or the same scans, share that work."""
        scores: dict[Cell, CellMetrics] = {}
        # Otherwise as they were planned: neighbouring levels share most with each other.
        keys = dict.fromkeys(k for cell in self.cells for k in (cell.survey_key, cell.scans_key))
        rank = {key: number for number, key in enumerate(keys)}
        in_order = sorted(self.cells, key=lambda c: (rank[c.survey_key], rank[c.scans_key]))
        memo = Memo()
        with serial_libraries():  # The numbers must not depend on the count of workers.
            for _, same_survey in itertools.groupby(in_order, lambda cell: cell.survey_key):
                fitted: Fitted = {}
                groups = [[*g] for _, g in itertools.groupby(same_survey, lambda c: c.scans_key)]
                sites = self._sites([cells[0].scenario for cells in groups], trial, memo)
                for site, same_scans in zip(sites, groups, strict=True):
                    scores |= self._score(site, fitted, same_scans)
        return [scores[cell] for cell in self.cells]

    def _sites(self, subjects: Sequence[Subject], trial: int, memo: Memo) -> Iterator[Site]:
        """They have one survey, which is made once."""
        survey: Scans | None = None
        surveyed: Site | None = None
        for each in subjects:
            if isinstance(each, MeasuredSite):
                surveyed = surveyed or each.perturbation.applied_to_survey(each.unpack(), trial)
                yield each.perturbation.applied_to_test(surveyed, trial, each.sensitivity_dbm)
            else:
                sim = Simulation(each, trial, path_loss=self.path_loss, memo=memo).possible_world()
                survey = survey or sim.survey()
                yield Site.simulated(sim, survey, sim.test())

    def _score(self, site: Site, fitted: Fitted, cells: list[Cell]) -> dict[Cell, CellMetrics]:
        """Cells with the same scans. Each distinct method is fitted and scored once."""
        # Cells give one label to a method at several values of a parameter, so number them.
        distinct = dict.fromkeys(m for cell in cells for m in cell.methods if m.name != OPTIMUM)
        numbered = {m: replace(m, label=str(number)) for number, m in enumerate(distinct)}
        optimum = self.optimum or any(m.name == OPTIMUM for cell in cells for m in cell.methods)
        methods = [method for method in numbered.values() if method.name != REFERENCE]
        scores = score(
            site,
            methods,
            optimum=optimum,
            radius=self.radius,
            diagnostics=self.diagnostics,
            fitted=fitted,
        )
        subject = cells[0].scenario
        rows = {
            m: _row(score_reference(site), REFERENCE, subject)
            if m.name == REFERENCE
            else _row(scores, copy.label, subject)
            for m, copy in numbered.items()
        }
        reference = {}
        if scores.optimum is not None and OPTIMUM in scores.metrics:
            caveat = scores.optimum.caveat
            reference[OPTIMUM] = scores.metrics[OPTIMUM] | {"exact": not caveat, "caution": caveat}
            if scores.optimum.told:
                reference[OPTIMUM]["told"] = " ".join(scores.optimum.told)
        return {
            cell: {m.label: rows[m] for m in cell.methods if m in rows} | reference
            for cell in cells
        }


class Task(NamedTuple):
    """What one worker does at a time, and what is stored when it ends."""

    plan: TrialPlan
    trial: int


def _run(pickled_plan: bytes, trial: int, note_files: bool) -> TrialOutcome:
    def job() -> list[CellMetrics]:  # Unpickling imports the user's code, which may read files.
        return pickle.loads(pickled_plan).scores(trial)

    return TrialOutcome(*noting_files(job)) if note_files else TrialOutcome(job(), [])


def _row(scores: Scores, label: str, subject: Subject) -> dict[str, Any]:
    run = scores.runs[label]
    row = scores.metrics[label] | run.diagnostics
    if run.cautions:
        row["caution"] = "; ".join(run.cautions)
    if isinstance(subject, MeasuredSite) and not run.error:
        errors = MeanErrors.of_scans(scores.errors_m(label), subject.group)
        row[BY_GROUP] = errors.means_m[0].tolist()
    return row
