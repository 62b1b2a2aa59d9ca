"""What a claim is made of, and the rules for its verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from simulator.arrays import Floats
from wallwave.scoring.intervals import Interval, interval

Standing = Literal["holds", "contradicted", "unclear"]

LOWER = (-math.inf, 0.0)
HIGHER = (0.0, math.inf)
ABOUT_EQUAL = (-10.0, 10.0)
"""Ranges of a change, in percent. The last is the margin of an equivalence test."""

DEFAULT_TRIALS = 100
FEWEST_TRIALS = 5
"""Fewer decide nothing: they may agree by chance, which gives an interval of no width."""


@dataclass(frozen=True, eq=False)
class Arm:
    """One side of a comparison. It sets what the claim names; the condition sets the rest."""

    label: str
    method: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Of the scenario."""

    def but(self, label: str, **parameters: Any) -> Self:
        return replace(self, label=label, parameters={**self.parameters, **parameters})

    def surveyed(self, label: str, **survey: float) -> Self:
        return replace(self, label=label, overrides={f"survey.{k}": v for k, v in survey.items()})


@dataclass(frozen=True, eq=False)
class Check:
    """A part of a claim: a figure, and the range in which the claim puts it.

    The figure is the change of `metric` from `against` to `arm`, in percent. With nothing to
    compare against, it is the metric itself.
    """

    arm: Arm
    against: Arm | None
    accepted: tuple[float, float]
    paper: str
    metric: str = "mean_m"

    @property
    def arms(self) -> tuple[Arm, ...]:
        return (self.arm, self.against) if self.against else (self.arm,)

    def estimate(self, values: Floats, baseline: Floats | None = None) -> Interval:
        """From one value per independent unit: a trial, or a test position."""
        return interval(values) if baseline is None else percent_change(values, baseline)

    def outcome(self, found: Interval) -> Standing:
        """The whole interval must be inside the range to hold, or outside it to contradict."""
        least, most = self.accepted
        if least < found.low and found.high < most:
            return "holds"
        return "contradicted" if found.high < least or most < found.low else "unclear"


@dataclass(frozen=True, eq=False)
class Claim:
    name: str
    site: str
    statement: str
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Condition:
    name: str
    clause: str = ""
    """Completes "holds when"."""
    overrides: Mapping[str, Any] = field(default_factory=dict, hash=False)
    printed: bool = True
    """With the paper's constants, or else with the defaults."""


def percent_change(values: Floats, baseline: Floats) -> Interval:
    """How far the mean of `values` is above that of their paired `baseline`.

    The ratio of means is linearised (the delta method), so the baseline's variance counts too.
    """
    paired = ~np.isnan(values + baseline)
    values, baseline = values[paired], baseline[paired]
    if not baseline.any():
        return interval([])
    ratio = values.mean() / baseline.mean()
    return interval(100 * (ratio - 1 + (values - ratio * baseline) / baseline.mean()))


def verdict(standings: Mapping[Condition, Sequence[Standing]], trials: int) -> str:
    """From the outcomes of a claim's checks under each condition: first, as published.

    Only a check that is contradicted counts against a claim; an unclear one never does.
    """
    as_published = next(iter(standings))
    held = [c for c, outcomes in standings.items() if {*outcomes} == {"holds"}]
    contradicted = [c for c, outcomes in standings.items() if "contradicted" in outcomes]
    if as_published in held and not contradicted:
        return "holds"
    if held == [condition for condition in standings if condition.printed]:
        return "holds when the constants are the paper's"
    if held:
        return "holds " + ", or ".join(f"when {condition.clause}" for condition in held)
    if as_published in contradicted:
        return "contradicted"
    return "no difference found" + (f" in only {trials} trials" if trials < DEFAULT_TRIALS else "")
