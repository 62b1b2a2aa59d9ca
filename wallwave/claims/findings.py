"""What rerunning the claims found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simulator.arrays import Floats
from simulator.scenario.schema import Scenario
from wallwave.claims.exhibits import Exhibit
from wallwave.claims.papers import CONDITIONS
from wallwave.claims.rules import FEWEST_TRIALS, Arm, Check, Claim, Condition, Standing, verdict
from wallwave.claims.trials import Trial
from wallwave.scoring.intervals import Interval, interval


@dataclass(frozen=True, eq=False)
class Finding:
    """One check under one condition, on the replica or on one real survey."""

    check: Check
    condition: Condition
    survey: str
    """Empty for the replica."""
    samples: Sequence[Floats]
    """For each arm, the metric in each trial or at each test position."""
    trouble: str = ""
    """A method's failure, or a stage that collapsed."""

    @cached_property
    def estimate(self) -> Interval:
        return self.check.estimate(*self.samples)

    @property
    def outcome(self) -> Standing:
        enough = (~np.isnan(np.sum(self.samples, axis=0))).sum() >= FEWEST_TRIALS
        return self.check.outcome(self.estimate) if enough else "unclear"

    @property
    def means(self) -> list[float]:
        return [interval(values).mean for values in self.samples]


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The finding of every check, and the verdicts that follow."""

    claims: Sequence[Claim]
    sites: Mapping[str, Scenario]
    findings: Sequence[Finding]
    trials: int
    overrides: Mapping[str, Any]
    baselines: Mapping[str, Finding]
    """For each replica, the figure that it was matched to."""
    exhibits: Sequence[Exhibit]
    as_published: Mapping[Arm, Sequence[Trial]]
    """The trials from which the exhibits are redrawn."""

    def per_trial(self, arm: Arm, metric: str) -> Floats:
        """Internal: a metric in each trial, as published; NaN where the method failed."""
        return np.array([trial.figures.get(metric) for trial in self.as_published[arm]], float)

    def errors_m(self, arm: Arm) -> Floats:
        """Internal: the error of every fix of every trial, as published."""
        return np.concatenate([trial.errors_m for trial in self.as_published[arm]])

    def on_replica(self, check: Check) -> list[Finding]:
        """Internal: one finding for each condition."""
        return [f for f in self.findings if f.check is check and not f.survey]

    def on_surveys(self, check: Check, condition: Condition) -> list[Finding]:
        """Internal: one finding for each real survey to which the check applies."""
        return [
            f for f in self.findings if (f.check, f.condition) == (check, condition) and f.survey
        ]

    def verdict(self, *checks: Check) -> str:
        """Internal: on the replica. Several checks hold under a condition only if each does."""
        findings = [finding for check in checks for finding in self.on_replica(check)]
        outcomes = {c: [f.outcome for f in findings if f.condition == c] for c in CONDITIONS}
        return verdict(outcomes, self.trials)

    @property
    def conditions(self) -> str:
        """Of the replicas: "field", unless an override says otherwise."""
        return next(iter(self.sites.values())).conditions

    @property
    def verdicts(self) -> dict[str, str]:
        """The answer to each claim, by name."""
        return {claim.name: self.verdict(*claim.checks) for claim in self.claims}

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per check, condition and site or survey."""
        return pd.DataFrame(
            {
                "claim": claim.name,
                "site": f.survey or claim.site,
                "condition": f.condition.name,
                "metric": f.check.metric,
                "arm": f.check.arm.label,
                "against": f.check.against.label if f.check.against else "",
                "paper": f.check.paper,
                "arm_mean": f.means[0],
                "against_mean": f.means[1] if f.check.against else None,
                **dict(zip(("estimate", "low", "high"), f.estimate, strict=True)),
                "units": len(f.samples[0]),
                "outcome": f.outcome,
                "trouble": f.trouble,
            }
            for claim in self.claims
            for f in self.findings
            if f.check in claim.checks
        )

    def to_dict(self) -> dict[str, Any]:
        """The `verdicts` and the `table` as plain data, which `--json` prints."""
        return {
            "trials": self.trials,
            "conditions": self.conditions,
            "overrides": self.overrides,
            "verdicts": self.verdicts,
            "baselines": {
                site: {"metric": f.check.metric, "paper": f.check.paper, "replica": f.means[0]}
                for site, f in self.baselines.items()
            },
            "redrawn": {exhibit.name: exhibit.file for exhibit in self.exhibits},
            "findings": self.table.to_dict("records"),
        }

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {text}" for name, text in self.verdicts.items())
