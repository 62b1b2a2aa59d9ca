"""Intervals and paired tests, over trials and over test places.

Single fixes are never taken as independent: those of one trial, place or walk are correlated.
"""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from simulator.arrays import Floats, Ints
from simulator.draws import Draws
from simulator.scans import Scans
from wallwave.scoring.folds import fold_groups

CONFIDENCE = 0.95
_MOST_GROUPS = 200
"""More test places are split at random into so many groups, which keeps stored trials small. The
expected variance of the mean stays the same."""
_RESAMPLES = 2000
_FEWEST_TO_RESAMPLE = 5
"""Resamples of fewer groups are too often copies of one."""
_MOST_WIDENING = 2.0
"""Where nearly all groups have one value, some resamples have no spread, and so an infinite t."""


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        if math.isnan(self.low):
            return "failed" if math.isnan(self.mean) else f"{self.mean:z.2f}"
        return f"{self.mean:z.2f} ± {self.high - self.mean:.2f}"


class Estimate(NamedTuple):
    """A mean whose error, over `standard_error`, has Student's t distribution."""

    mean: float
    standard_error: float = math.nan
    degrees_of_freedom: float = 1

    @classmethod
    def of(cls, samples: ArrayLike) -> Self:
        """From independent samples. Failed ones, which are NaN, are left out."""
        values = np.asarray(samples, dtype=float)
        values = values[~np.isnan(values)]
        mean, count = float(values.mean()) if len(values) else math.nan, len(values)
        if count < 2:
            return cls(mean)
        return cls(mean, float(values.std(ddof=1) / math.sqrt(count)), count - 1)

    @classmethod
    def sum(cls, terms: Sequence["Estimate"]) -> Self:
        """Of independent terms, with the degrees of freedom of Welch and Satterthwaite."""
        means, errors, degrees = np.array(terms).T
        variance, spread = float(np.sum(errors**2)), float(np.sum(errors**4 / degrees))
        return cls(float(means.sum()), math.sqrt(variance), variance**2 / spread if spread else 1)

    @property
    def interval(self) -> Interval:
        reach = _critical_t(self.degrees_of_freedom) * self.standard_error
        return Interval(self.mean, self.mean - reach, self.mean + reach)

    @property
    def p_value(self) -> float:
        """Two-sided, for a true mean of 0."""
        if self.standard_error == 0:
            return float(self.mean == 0)
        return float(2 * stdtr(self.degrees_of_freedom, -abs(self.mean) / self.standard_error))


def interval(per_trial: ArrayLike) -> Interval:
    """Student's t interval of the mean. Failed trials, which are NaN, are left out."""
    return Estimate.of(per_trial).interval


def resampling_groups(test: Scans) -> Ints:
    """Number the test scans by what is independent among them: their walk, or else their place."""
    group = fold_groups(test)
    return np.argsort(Draws(0).keys("groups", np.arange(group.max() + 1)))[group] % _MOST_GROUPS


@dataclass(frozen=True, eq=False)
class MeanErrors:
    """A method's mean errors, or paired differences of them, with all that an interval needs."""

    means_m: Floats
    """(trials, groups); NaN in a trial that failed."""
    scan_counts: Ints | None = None
    """(groups,), of real test scans, which are the same in every trial. A simulation draws new
    ones for each trial, so it has None, and one group."""

    @classmethod
    def of_scans(cls, errors_m: Floats, group: Ints) -> Self:
        """From the error of each test scan, and its number among the `resampling_groups`."""
        counts = np.bincount(group)
        return cls((np.bincount(group, errors_m) / counts)[None], counts)

    @classmethod
    def average(cls, parts: Sequence["MeanErrors"]) -> Self:
        return cls(np.mean([part.means_m for part in parts], axis=0), parts[0].scan_counts)

    def __sub__(self, other: Self) -> "MeanErrors":
        return MeanErrors(self.means_m - other.means_m, self.scan_counts)

    def __truediv__(self, divisor: float) -> "MeanErrors":
        return MeanErrors(self.means_m / divisor, self.scan_counts)

    @property
    def by_trial_m(self) -> Floats:
        return np.average(self.means_m, axis=1, weights=self.scan_counts)

    @property
    def failed(self) -> int:
        """In how many trials."""
        return int(np.isnan(self.by_trial_m).sum())

    @property
    def estimate(self) -> Estimate:
        """Real scans have two sources of variance: the test places, and the draws of the trials."""
        over_trials, whole = Estimate.of(self.by_trial_m), ~np.isnan(self.by_trial_m)
        if self.scan_counts is None or not whole.any():
            return over_trials
        over_groups = _resampled(self.means_m[whole].mean(axis=0), self.scan_counts)
        if whole.sum() == 1:
            return over_groups
        return Estimate.sum([over_groups, over_trials._replace(mean=0)])

    @property
    def interval(self) -> Interval:
        return self.estimate.interval


def _resampled(means: Floats, counts: Ints) -> Estimate:
    """The mean over all scans, with the jackknife's standard error over the groups.

    Errors are skewed, so Student's interval is too short for a few dozen groups. It is widened to
    the longer arm of the bootstrap-t interval (Efron and Tibshirani 1993, section 12.5).
    """
    mean, size = float(np.average(means, weights=counts)), len(means)
    if size < 2:
        return Estimate(mean)
    residuals = counts * (means - mean)
    shifts = residuals / (counts.sum() - counts)  # Of the mean, if that group is left out.
    error = float(shifts.std() * math.sqrt(size - 1))
    if size >= _FEWEST_TO_RESAMPLE and error:
        picks = _bootstrap_counts(size)
        total = picks @ residuals
        shift = total / (picks @ counts)
        # The squared residuals about each resample's own mean, multiplied out.
        squares = picks @ residuals**2 - 2 * shift * (picks @ (residuals * counts))
        squares += shift**2 * (picks @ counts**2)
        t = total / np.sqrt(squares.clip(1e-30) * size / (size - 1))
        reach = np.abs(np.quantile(t, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])).max()
        error *= float(np.clip(reach / _critical_t(size - 1), 1, _MOST_WIDENING))
    return Estimate(mean, error, size - 1)


@lru_cache(maxsize=8)
def _bootstrap_counts(size: int) -> Floats:
    """(resamples, groups): how often each group is in each resample. Always the same."""
    return np.random.default_rng(0).multinomial(size, [1 / size] * size, _RESAMPLES).astype(float)


def _critical_t(degrees_of_freedom: float) -> float:
    return float(stdtrit(degrees_of_freedom, (1 + CONFIDENCE) / 2))


def holm(p_values: ArrayLike) -> Floats:
    """P-values corrected for their number (Holm 1979, Scand. J. Stat. 6:65). NaN is no test.

    >>> holm([0.04, 0.01, 0.03]).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    corrected = np.array(p_values, dtype=float)
    order = np.argsort(corrected)[: np.isfinite(corrected).sum()]
    corrected[order] = np.maximum.accumulate(corrected[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)


@dataclass(frozen=True)
class Winner:
    """Which method has the lowest error, by how much, and whether that could be chance."""

    leaders: tuple[str, ...] = ()
    """The method with the lowest mean, then each that a paired test cannot tell from it."""
    runner_up: str | None = None
    margin: Interval | None = None
    """The runner-up's mean error less the best method's."""
    unit: str = "m"

    @classmethod
    def among(
        cls, errors: Mapping[str, MeanErrors], clear: Container[set[str]] | None = None
    ) -> Self:
        """A method that failed a trial does not compete: its mean leaves out its worst cases.

        `clear` holds the pairs that differ; by default, those whose paired interval excludes 0.
        """
        whole = [method for method in errors if not errors[method].failed]
        ranked = sorted(whole, key=lambda method: errors[method].by_trial_m.mean())
        if len(ranked) < 2:
            return cls(tuple(ranked))
        best, *others = ranked
        gaps = {method: (errors[method] - errors[best]).interval for method in others}
        close = [
            m for m in others if not (gaps[m].low > 0 if clear is None else {best, m} in clear)
        ]
        return cls((best, *close), others[0], gaps[others[0]])

    @property
    def verdict(self) -> str:
        """The winner's name, or why there is none."""
        if len(self.leaders) > 1:
            return f"no clear winner: {', '.join(self.leaders)}"
        return self.leaders[0] if self.leaders else "every method failed a trial"

    def __str__(self) -> str:
        if self.margin is None:
            return self.verdict
        if len(self.leaders) > 1:
            return f"{self.verdict} (the first leads {self.runner_up} by {self.margin} {self.unit})"
        return f"{self.verdict}, by {self.margin} {self.unit} over {self.runner_up}"

    def to_dict(self) -> dict[str, str | float | None]:
        found: dict[str, str | float | None] = {"best": self.verdict, "runner_up": self.runner_up}
        unit = "percent" if self.unit == "%" else self.unit
        names = f"margin_{unit}", f"margin_low_{unit}", f"margin_high_{unit}"
        return found | dict(zip(names, self.margin or [math.nan] * 3, strict=True))


def doubling_level(levels: ArrayLike, means_m: ArrayLike, step: float = 0.0) -> float | None:
    """Where the error first reaches twice that of the first level, read between the levels.

    If only multiples of `step` can occur, as with whole APs, it is the next of those.
    """
    if step:
        steps = doubling_level(np.round(np.divide(levels, step)), means_m)
        return None if steps is None else math.ceil(steps) * step
    at, errors_m = np.asarray(levels, dtype=float), np.asarray(means_m, dtype=float)
    reached = np.flatnonzero(errors_m[1:] >= 2 * errors_m[0])
    if not reached.size:
        return None
    around = slice(reached[0], reached[0] + 2)
    return float(np.interp(2 * errors_m[0], errors_m[around], at[around]))
