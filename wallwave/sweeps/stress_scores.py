"""How the methods rank under the standard suite."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wallwave.scoring.intervals import MeanErrors, Winner, doubling_level, interval
from wallwave.scoring.methods import OPTIMUM
from wallwave.scoring.optimum.optimum import told_remarks
from wallwave.sweeps.measured import Subject, site_notes
from wallwave.sweeps.suite import CHANGE
from wallwave.sweeps.sweep_scores import SweepScores


@dataclass(frozen=True, eq=False, repr=False)
class StressScores:
    """The sweeps of the standard suite, and the ranking that they give."""

    scenario: Subject
    sweeps: Mapping[str, SweepScores]
    groups: dict[str, list[str]]
    skipped: tuple[str, ...] = ()
    steps: dict[str, float] = field(default_factory=dict)
    """For a stress of whole APs, the level that one AP is."""

    @property
    def trials(self) -> int:
        """How many times each level was scored."""
        return next(iter(self.sweeps.values())).trials

    @cached_property
    def stressed_errors(self) -> dict[str, MeanErrors]:
        """Per method: the mean error over every stressed level of the first group."""
        sweeps = [self.sweeps[name] for name in self.groups[CHANGE]]
        return {
            method: MeanErrors.average([e for sweep in sweeps for e in sweep.errors(method)[1:]])
            for method in sweeps[0].methods
            if method != OPTIMUM
        }

    @property
    def winner(self) -> Winner:
        """Under stress: the `leaders`, best first, the `runner_up`, and the `margin` over it."""
        return Winner.among(self.stressed_errors)

    @property
    def verdict(self) -> str:
        """The best method under stress, or that there is no clear winner."""
        return self.winner.verdict

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row per method, best first: its mean error without stress and under stress.

        A column for each stress has the level that doubles the error; NaN if none does.
        """
        rows = []
        for method, errors in self.stressed_errors.items():
            at_rest_m = interval(self.sweeps[self.groups[CHANGE][0]].values(method)[0]).mean
            stressed_m, low_m, high_m = errors.interval
            row = {"method": method, "at_rest_m": at_rest_m, "stressed_m": stressed_m}
            row |= {"low_m": low_m, "high_m": high_m, "failed": errors.failed}
            for name in self.groups[CHANGE]:
                sweep = self.sweeps[name]
                means_m = [interval(cell).mean for cell in sweep.values(method)]
                step = self.steps.get(name, 0.0)
                level = doubling_level([level for (level,) in sweep.levels], means_m, step)
                row[name] = np.nan if level is None else round(level, 1) if step else level
            rows.append(row)
        columns = None if rows else ["method", "failed", "stressed_m"]
        return pd.DataFrame(rows, columns=columns).sort_values(
            ["failed", "stressed_m"], ignore_index=True
        )

    @property
    def summary(self) -> pd.DataFrame:
        """The summaries of all the sweeps, with the columns `stress` and `level`."""
        return self.stacked("summary")

    def stacked(self, table: str) -> pd.DataFrame:
        """One DataFrame of all the sweeps, with the columns `stress` and `level`.

        Args:
            table: "table", "summary" or "differences".
        """
        parts = {
            name: getattr(sweep, table).rename(columns={sweep.keys[0]: "level"})
            for name, sweep in self.sweeps.items()
        }
        return pd.concat(parts, names=["stress"]).reset_index("stress").reset_index(drop=True)

    @property
    def told(self) -> list[str]:
        """What the optimum was told about each scan, in any sweep."""
        return sorted({name for sweep in self.sweeps.values() for name in sweep.told})

    @property
    def remarks(self) -> list[str]:
        """Notes and warnings that belong with the numbers."""
        each = [f"{name}: {remark}" for name, s in self.sweeps.items() for remark in s.cautions]
        return [*site_notes(self.scenario), *self.skipped, *each, *told_remarks(self.told)]

    def to_dict(self) -> dict[str, Any]:
        """The `ranking` and each of the `sweeps` as plain data, which `--json` prints."""
        return {
            "name": self.scenario.name,
            "conditions": self.scenario.conditions,
            "seed": self.scenario.seed,
            "trials": self.trials,
            **self.winner.to_dict(),
            "ranking": self.ranking.to_dict("records"),
            "groups": self.groups,
            "sweeps": {name: sweep.to_dict() for name, sweep in self.sweeps.items()},
            OPTIMUM: {"told": self.told},
            "notes": self.remarks,
        }

    def __repr__(self) -> str:
        return self.ranking.round(2).to_string()
