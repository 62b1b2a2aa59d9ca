"""The outcome of a sweep, as tidy tables."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simulator.arrays import Floats
from simulator.errors import InputError, suggest
from wallwave.scoring.intervals import MeanErrors, Winner
from wallwave.scoring.methods import OPTIMUM
from wallwave.scoring.optimum.optimum import told_remarks
from wallwave.sweeps.levels import show_level
from wallwave.sweeps.measured import MeasuredSite, Subject, site_notes
from wallwave.sweeps.trial import BY_GROUP, CellMetrics


@dataclass(frozen=True, eq=False, repr=False)
class SweepScores:
    """Each method's metrics at each level and in each trial."""

    scenario: Subject
    """Or the measured scans that took its place."""
    keys: tuple[str, ...]
    levels: tuple[tuple[Any, ...], ...]
    """The level of each key, cell by cell."""
    scores: Sequence[Sequence[CellMetrics]]
    """By trial, then by cell."""
    notes: tuple[str, ...] = ()
    choices: tuple[dict[str, Any], ...] = ()
    """The rows of `tuned`."""

    @property
    def trials(self) -> int:
        """How many times each cell was scored."""
        return len(self.scores)

    @cached_property
    def methods(self) -> list[str]:
        """Their labels in order, and the optimum last."""
        found = dict.fromkeys(method for cell in self.scores[0] for method in cell)
        return sorted(found, key=lambda method: method == OPTIMUM)

    def values(self, method: str, metric: str = "mean_m") -> Floats:
        """One metric of one method as (cells, trials); NaN where the method failed.

        Args:
            method: One of the `methods`.
            metric: A column of `table`.
        """
        if method not in self.methods:
            raise InputError(f"the sweep has no method '{method}'; {suggest(method, self.methods)}")
        by_trial = [[cell.get(method, {}).get(metric) for cell in trial] for trial in self.scores]
        return np.array(by_trial, dtype=float).T

    def errors(self, method: str) -> list[MeanErrors]:
        """Internal: for each cell, a method's mean errors in the form that intervals need."""
        by_cell_m = self.values(method)
        if not isinstance(self.scenario, MeasuredSite):
            return [MeanErrors(by_trial_m[:, None]) for by_trial_m in by_cell_m]
        counts = np.bincount(self.scenario.group)
        failed = np.full(len(counts), np.nan)
        return [
            MeanErrors(np.array([each[method].get(BY_GROUP, failed) for each in trials]), counts)
            for trials in zip(*self.scores, strict=True)
        ]

    def gaps(self, method: str, other: str) -> list[MeanErrors]:
        """Internal: for each cell, one method's errors less another's on the same scans."""
        return [a - b for a, b in zip(self.errors(method), self.errors(other), strict=True)]

    @property
    def resampled(self) -> str:
        """What the intervals are over, in words."""
        if not isinstance(self.scenario, MeasuredSite):
            return f"{self.trials} trials"
        trials = f" and {self.trials} trials" if self.trials > 1 else ""
        return f"the test's {self.scenario.resampled}{trials}"

    @property
    def tuned(self) -> pd.DataFrame:
        """On measured scans, each method's parameters as the folds of the survey choose them."""
        return pd.DataFrame(self.choices)

    @cached_property
    def exact(self) -> list[bool]:
        """For each cell, whether the optimum is a true bound there."""
        if OPTIMUM not in self.methods:
            return []
        return (self.values(OPTIMUM, "exact") == 1).all(axis=1).tolist()

    @cached_property
    def told(self) -> list[str]:
        """What the optimum was told about each scan besides its RSS, at any level."""
        texts = {cell.get(OPTIMUM, {}).get("told", "") for trial in self.scores for cell in trial}
        return sorted(set(" ".join(texts).split()))

    @cached_property
    def winners(self) -> list[Winner]:
        """For each cell: the `leaders`, best first, the `runner_up`, and the `margin` over it."""
        errors = {method: self.errors(method) for method in self.methods if method != OPTIMUM}
        cells = range(len(self.levels))
        return [Winner.among({m: by_cell[cell] for m, by_cell in errors.items()}) for cell in cells]

    @property
    def verdicts(self) -> list[str]:
        """For each cell, the best method, or that there is no clear winner."""
        return [winner.verdict for winner in self.winners]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per level, method and trial, with the metrics of `Result.summary`."""
        return pd.DataFrame(
            self.setting(cell) | {"method": method, "trial": trial} | scores[cell][method]
            for cell, method in itertools.product(range(len(self.levels)), self.methods)
            for trial, scores in enumerate(self.scores)
            if method in scores[cell]
        ).drop(columns=BY_GROUP, errors="ignore")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per level and method: means over the trials, and the mean error's 95 % interval."""
        numbers = self.table.select_dtypes("number").columns.drop([*self.keys, "trial"], "ignore")
        errors = {method: self.errors(method) for method in self.methods}
        means = {
            method: {n: pd.DataFrame(self.values(method, n)).mean(axis=1) for n in numbers}
            for method in self.methods
        }
        rows = []
        for cell, method in itertools.product(range(len(self.levels)), self.methods):
            own = errors[method][cell]
            mean_m, low_m, high_m = own.interval
            row = self.setting(cell) | {"method": method, "mean_m": mean_m}
            row |= {"low_m": low_m, "high_m": high_m, "trials": self.trials}
            row["failed"] = own.failed
            # Not from the trials' own column, which is missing where methods were run one by one.
            if self.exact:
                row["above_optimum_m"] = (own - errors[OPTIMUM][cell]).interval.mean
                row["optimum_exact"] = self.exact[cell]
            rows.append(row | {n: mean[cell] for n, mean in means[method].items() if n not in row})
        return pd.DataFrame(rows)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """A row per level and pair of methods: the paired difference of their mean errors."""
        rows = []
        for first, other in itertools.combinations(self.methods, 2):
            for cell, gap in enumerate(self.gaps(first, other)):
                mean_m, low_m, high_m = gap.interval
                pair = {"method": first, "other": other, "difference_m": mean_m}
                bounds = {"low_m": low_m, "high_m": high_m, "clear": low_m > 0 or high_m < 0}
                rows.append(self.setting(cell) | pair | bounds)
        columns = [*self.keys, "method", "other", "difference_m", "low_m", "high_m", "clear"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def remarks(self) -> list[str]:
        """Notes and warnings that belong with the numbers."""
        return [*site_notes(self.scenario), *self.cautions, *told_remarks(self.told)]

    @property
    def cautions(self) -> list[str]:
        """Failures, degenerate stages, and where the optimum is no bound."""
        remarks = [*self.notes, *self._levels_without_effect()]
        for method, rows in self.table.groupby("method", sort=False):
            for column, what in (("error", "failed"), ("caution", "has a caution")):
                texts = rows.get(column, pd.Series(dtype=str)).replace("", None).dropna()
                if method == OPTIMUM and column == "caution":
                    what = "is approximate, not a bound,"
                if len(texts):
                    remarks.append(
                        f"{method} {what} in {len(texts)} of {len(rows)} runs: {texts.iloc[0]}."
                    )
        return remarks

    @property
    def conditions(self) -> str:
        """The scenario's, or "ideal and field" where they are what is varied."""
        if "conditions" not in self.keys:
            return self.scenario.conditions
        column = self.keys.index("conditions")
        return " and ".join(dict.fromkeys(levels[column] for levels in self.levels))

    def to_dict(self) -> dict[str, Any]:
        """The `summary`, `differences` and `winners` as plain data, which `--json` prints."""
        cells = range(len(self.levels))
        return {
            "name": self.scenario.name,
            "conditions": self.conditions,
            "seed": self.scenario.seed,
            "trials": self.trials,
            "keys": self.keys,
            "summary": self.summary.to_dict("records"),
            "differences": self.differences.to_dict("records"),
            "best": [self.setting(cell) | self.winners[cell].to_dict() for cell in cells],
            "tuned": self.choices,
            OPTIMUM: {"told": self.told},
            "notes": self.remarks,
        }

    def __repr__(self) -> str:
        columns = [*self.keys, "method", "mean_m", "low_m", "high_m"]
        return self.summary[columns].round(3).to_string()

    def _levels_without_effect(self) -> Iterator[str]:
        """A flat curve may mean that the key did nothing, not that the methods are robust."""
        errors_m = np.hstack([self.values(method) for method in self.methods])
        for axis, key in enumerate(self.keys):
            by_level: dict[str, list[Floats]] = {}
            for levels, row_m in zip(self.levels, errors_m, strict=True):
                by_level.setdefault(show_level(levels[axis]), []).append(row_m)
            for first, second in itertools.pairwise(by_level):
                if np.array_equal(by_level[first], by_level[second]):
                    yield f"{key}: {first} and {second} give the very same errors; is it in use?"
                    break

    def setting(self, cell: int) -> dict[str, Any]:
        """Internal: a cell's levels by key. Mixed kinds become text, which Parquet can hold."""
        return {
            key: level if as_is else show_level(level)
            for key, level, as_is in zip(self.keys, self.levels[cell], self.numeric, strict=True)
        }

    @cached_property
    def numeric(self) -> list[bool]:
        """For each key, whether all its levels are numbers."""
        columns = zip(*self.levels, strict=True)
        return [all(type(level) in (int, float) for level in column) for column in columns]
