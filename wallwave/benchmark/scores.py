"""The outcome of a benchmark: errors by site, the ranking, and the paired tests."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wallwave.scoring.intervals import CONFIDENCE, Estimate, Interval, MeanErrors, Winner, holm
from wallwave.scoring.reference import REFERENCE
from wallwave.sweeps.sweep_scores import SweepScores

_LEAST_ERROR_M = 0.001
"""In a ratio, so that a perfect score has a logarithm."""
_DIFFERENCES = ["site", "method", "other", "difference_m", "low_m", "high_m", "p_value"]
_COMPARISONS = ["method", "other", "sites", "wins", "ratio", "low", "high", "p_value", "p_new_site"]


@dataclass(frozen=True, eq=False, repr=False)
class BenchmarkScores:
    """Each method's metrics on each site. The reference 1-NN competes like any other."""

    sites: Mapping[str, SweepScores]
    """By name. Each is a sweep of one cell."""

    @property
    def methods(self) -> list[str]:
        """Their labels, the reference first."""
        return next(iter(self.sites.values())).methods

    @cached_property
    def errors(self) -> dict[str, dict[str, MeanErrors]]:
        """By site and method. A method that failed there, even in one trial, is left out."""
        return {
            name: {m: _grouped(e) for m in self.methods if not (e := site.errors(m)[0]).failed}
            for name, site in self.sites.items()
        }

    def log_ratios(self, method: str, other: str = REFERENCE) -> dict[str, Estimate]:
        """Internal: for each site, the logarithm of one method's mean error over another's."""
        return {
            name: _log_ratio(errors[method], errors[other])
            for name, errors in self.errors.items()
            if method in errors and other in errors
        }

    def log_geometric_mean(self, method: str, other: str = REFERENCE) -> Estimate:
        """Internal: the mean of `log_ratios`. Its interval holds for these sites only."""
        if not (ratios := list(self.log_ratios(method, other).values())):
            return Estimate(math.nan)
        total, error, degrees = Estimate.sum(ratios)
        return Estimate(total / len(ratios), error / len(ratios), degrees)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per site and method: every metric, the mean error's interval, and its rank."""
        parts = {name: site.summary.set_index("method") for name, site in self.sites.items()}
        summary = pd.concat(parts, names=["site"])
        for name, by_method in self.errors.items():
            for method, errors in by_method.items():
                summary.loc[(name, method), ["low_m", "high_m"]] = errors.interval[1:]
        # Rounded, so that methods that differ only by rounding errors share a rank.
        means_m = summary["mean_m"].where(summary["failed"] == 0).round(9)
        summary["rank"] = means_m.groupby("site").rank()
        summary["against_1nn"] = pd.Series(
            {(s, m): math.exp(r.mean) for m in self.methods for s, r in self.log_ratios(m).items()}
        )
        return summary.reset_index()

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Best first: the geometric mean against 1-NN and the mean rank, over the sites it has."""
        ranks, rows = self.summary.groupby("method")["rank"], []
        for method in self.methods:
            ratio, low, high = np.exp(self.log_geometric_mean(method).interval)
            row = {"method": method, "against_1nn": ratio, "low": low, "high": high}
            rows.append(row | {"mean_rank": ranks.mean()[method], "sites": ranks.count()[method]})
        order = {"by": ["sites", "against_1nn"], "ascending": [False, True]}
        return pd.DataFrame(rows).sort_values(**order, ignore_index=True)

    @property
    def differences(self) -> pd.DataFrame:
        """A row per site and pair of methods: the paired difference of their mean errors."""
        return self._tests[0]

    @property
    def comparisons(self) -> pd.DataFrame:
        """A row per pair of methods: the geometric mean of the first's error over the other's.

        `p_value` is for these sites. `p_new_site` takes the sites for a sample of buildings.
        """
        return self._tests[1]

    @cached_property
    def _tests(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """With Holm's correction, so that the chance of any false `clear` is at most 5 %."""
        on_sites, overall = [], []
        for name, errors in self.errors.items():
            for first, other in itertools.combinations(errors, 2):
                gap = (errors[first] - errors[other]).estimate
                on_sites.append([name, first, other, *gap.interval, gap.p_value])
        for first, other in itertools.combinations(self.methods, 2) if len(self.sites) > 1 else ():
            logs = [ratio.mean for ratio in self.log_ratios(first, other).values()]
            mean, wins = self.log_geometric_mean(first, other), sum(log < 0 for log in logs)
            p_values = mean.p_value, Estimate.of(logs).p_value
            overall.append([first, other, len(logs), wins, *np.exp(mean.interval), *p_values])
        tables = (
            pd.DataFrame(on_sites, columns=_DIFFERENCES),
            pd.DataFrame(overall, columns=_COMPARISONS),
        )
        corrected = holm([p for table in tables for p in table["p_value"]])
        for table, own in zip(tables, np.split(corrected, [len(on_sites)]), strict=True):
            table["p_corrected"], table["clear"] = own, own < 1 - CONFIDENCE
        tables[1]["p_new_site"] = holm(tables[1]["p_new_site"])
        return tables

    @cached_property
    def winners(self) -> dict[str, Winner]:
        """For each site: the `leaders`, best first, and the best's `margin` in metres."""
        return {
            name: Winner.among(errors, _clear(self.differences[self.differences["site"] == name]))
            for name, errors in self.errors.items()
        }

    @cached_property
    def winner(self) -> Winner:
        """The same over all sites: by the geometric mean, among the methods that never failed."""
        if len(self.sites) == 1:
            return next(iter(self.winners.values()))
        ranked = self.ranking["method"][self.ranking["sites"] == len(self.sites)].tolist()
        if len(ranked) < 2:
            return Winner(tuple(ranked))
        best, *others = ranked
        close = [m for m in others if {best, m} not in _clear(self.comparisons)]
        mean, high, low = 100 * (1 - np.exp(self.log_geometric_mean(best, others[0]).interval))
        return Winner((best, *close), others[0], Interval(mean, low, high), unit="%")

    @property
    def remarks(self) -> list[str]:
        """Notes and warnings that belong with the numbers."""
        return [f"{name}: {remark}" for name, site in self.sites.items() for remark in site.remarks]

    def to_dict(self) -> dict[str, Any]:
        """Each site's metrics, the `ranking` and the tests as plain data, which `--json` prints."""
        return {
            "name": "benchmark",
            "trials": max(site.trials for site in self.sites.values()),
            "sites": {name: self._site_dict(name) for name in self.sites},
            **self.winner.to_dict(),
            "ranking": self.ranking.to_dict("records"),
            "differences": self.differences.to_dict("records"),
            "comparisons": self.comparisons.to_dict("records"),
            "notes": self.remarks,
        }

    def _site_dict(self, name: str) -> dict[str, Any]:
        site, methods = self.sites[name], {}
        rows = self.summary[self.summary["site"] == name].drop(columns="site").set_index("method")
        for method, row in rows.to_dict("index").items():
            figures = {k: v for k, v in row.items() if k == "mean_m" or not pd.isna(v)}
            errors = (trial[0][method].get("error") for trial in site.scores)
            error = next(filter(None, errors), None)
            methods[method] = figures | ({"error": error} if error else {})
        about = {"conditions": site.conditions, "seed": site.scenario.seed, "trials": site.trials}
        about |= {"intervals_over": site.resampled, "reference": methods.pop(REFERENCE)}
        return about | {"methods": methods} | self.winners[name].to_dict()

    def __repr__(self) -> str:
        means_m = self.summary.pivot(index="method", columns="site", values="mean_m")
        overall = self.ranking.set_index("method")[["against_1nn", "mean_rank"]]
        table = pd.concat([means_m.loc[overall.index, list(self.sites)], overall], axis=1)
        return f"{table.round(2).to_string()}\nBest: {self.winner}"


def _grouped(errors: MeanErrors) -> MeanErrors:
    """A scenario's trials are resampled as a real test's places are, which allows for skew."""
    if errors.scan_counts is not None:
        return errors
    return MeanErrors(errors.means_m.T, np.ones(len(errors.means_m), dtype=np.int64))


def _log_ratio(errors: MeanErrors, others: MeanErrors) -> Estimate:
    """By the delta method: log(a / b) varies as a / E[a] - b / E[b] does."""
    mean_m, other_m = (max(each.by_trial_m.mean(), _LEAST_ERROR_M) for each in (errors, others))
    return (errors / mean_m - others / other_m).estimate._replace(mean=math.log(mean_m / other_m))


def _clear(tests: pd.DataFrame) -> list[set[str]]:
    """The pairs of methods that these tests tell apart."""
    return [set(pair) for pair in tests.loc[tests["clear"], ["method", "other"]].to_numpy()]
