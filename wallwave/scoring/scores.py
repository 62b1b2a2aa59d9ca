"""The outcome of scoring some methods on one survey and one test."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from localization.places import reference_points
from simulator.arrays import Floats, Ints
from simulator.errors import InputError, suggest
from simulator.scans import Scans
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.scoring.method_run import MethodRun
from wallwave.scoring.methods import OPTIMUM
from wallwave.scoring.metrics import PLACES
from wallwave.scoring.optimum.optimum import Optimum, told_remarks
from wallwave.scoring.sites import Site

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Each method's fixes on one site, and their errors."""

    site: Site
    runs: dict[str, MethodRun]
    """By label. The optimum is among them only if it was asked for by name."""
    optimum: Optimum | None = None
    scenario: Scenario | None = None
    """The simulation's, listing the built-in methods that ran."""

    @property
    def name(self) -> str:
        """That of the scenario or of the survey's file."""
        return self.site.name

    @property
    def survey(self) -> Scans:
        """The scans that the methods learnt from."""
        return self.site.survey

    @property
    def test(self) -> Scans:
        """The scans that the methods were scored on."""
        return self.site.test

    @property
    def simulation(self) -> Simulation | None:
        """What made the scans; None if they were measured."""
        return self.site.simulation

    @cached_property
    def positions(self) -> dict[str, Floats]:
        """(test scans, 2 or 3) in metres, for each method that did not fail and the optimum."""
        found = {label: a.fixes_m for label, a in self.runs.items() if a.fixes_m is not None}
        if self.optimum is not None and self.optimum.fixes_m is not None:
            found.pop(OPTIMUM, None)
            found[OPTIMUM] = self.optimum.fixes_m
        return found

    @property
    def description(self) -> str:
        """The size of the experiment, in a line."""
        points = len(reference_points(self.survey.positions)[0])
        scenario = self.simulation and self.simulation.scenario
        about = f", {scenario.conditions} conditions, seed {scenario.seed}" if scenario else ""
        return (
            f"{self._ap_counts()}, {len(self.survey):,} survey scans at "
            f"{points:,} points, {len(self.test):,} test scans{about}"
        )

    def label(self, method: str) -> str:
        """Internal: a method's name for a figure or table, which never shows a false bound."""
        inexact = method == OPTIMUM and self.optimum is not None and self.optimum.caveat
        return f"{method} (approx.)" if inexact else method

    def errors_m(self, method: str) -> Floats:
        """(test scans,): the distance in metres from each of a method's fixes to the truth.

        Args:
            method: Its label in `summary`, or "optimum".
        """
        if method not in self.positions:
            raise InputError(f"no fixes by '{method}'; {suggest(method, self.positions)}")
        return np.linalg.norm(self.positions[method] - self.test.positions, axis=1)

    @cached_property
    def metrics(self) -> dict[str, dict[str, Any]]:
        """The columns of `summary` as a dict for each method, and for the optimum."""
        table: dict[str, dict[str, Any]] = {label: {} for label in self.runs}
        for label, fixes_m in self.positions.items():
            table[label] = self.site.truth.metrics(fixes_m, self._own_floor(label))
        for label, run in self.runs.items():
            row = table[label]
            if run.error:
                row |= {"mean_m": np.nan, "error": run.error}
                continue
            if OPTIMUM in self.positions:
                row["above_optimum_m"] = row["mean_m"] - table[OPTIMUM]["mean_m"]
            if run.radius_m is not None:
                row["radius_coverage"] = float(np.mean(self.errors_m(label) <= run.radius_m))
            row["blind"] = int(self.test.blind.sum())
            row |= {"fit_s": run.fit_s, "predict_s": run.predict_s}
        return table

    @property
    def summary(self) -> "pd.DataFrame":
        """A row per method. Errors are in metres, 3-D where there are floors; shares are 0 to 1.

        `mean_m`, `median_m`, `p75_m`, `p90_m`, `p95_m` and `rmse_m` describe the errors, and
        `mean_2d_m` their horizontal part. `ipin_m` is the 75th percentile of that part plus 15 m
        for each floor missed. `within_1m`, `room_hit_rate` and the like are shares of the fixes,
        and `radius_coverage` is the share inside the method's own 90 % radius. `blind` counts the
        scans that hear nothing. `fit_s` and `predict_s` are times.
        """
        import pandas as pd

        rows = [self.metrics[label] for label in self.runs]
        return pd.DataFrame(rows, index=pd.Index(self.runs, name="method"))

    @property
    def fixes(self) -> "pd.DataFrame":
        """A row per method and test scan: the truth, the fix and the error."""
        import pandas as pd

        return pd.concat(
            [pd.DataFrame(self._fix_columns(m)) for m in self.positions], ignore_index=True
        )

    def to_dict(self) -> dict[str, Any]:
        """The `metrics`, the sizes and the notes as plain data, which `--json` prints."""
        document: dict[str, Any] = {"name": self.name}
        if self.simulation is not None:
            document |= {"seed": self.simulation.scenario.seed, "trial": self.simulation.trial}
            document["conditions"] = self.simulation.scenario.conditions
        document["access_points"] = len(self.survey.ap_names)
        for phase, scans in (("survey", self.survey), ("test", self.test)):
            document[phase] = {"scans": len(scans), "blind": int(scans.blind.sum())}
        document["methods"] = {label: self.metrics[label] for label in self.runs}
        if self.optimum is not None:
            told = list(self.optimum.told)
            exactness = {"exact": not self.optimum.caveat, "caveat": self.optimum.caveat}
            document[OPTIMUM] = self.metrics.get(OPTIMUM, {}) | exactness | {"told": told}
        diagnostics = {label: a.diagnostics for label, a in self.runs.items() if a.diagnostics}
        return document | {"diagnostics": diagnostics, "notes": self.remarks}

    @property
    def remarks(self) -> list[str]:
        """Notes and warnings that belong with the numbers."""
        remarks = list(self.site.notes)
        if blind := int(self.survey.blind.sum()):
            remarks.append(f"{blind:,} survey scans hear nothing and were dropped.")
        if blind := int(self.test.blind.sum()):
            remarks.append(
                f"{blind:,} test scans hear nothing; they count, at the survey's centre."
            )
        for label, run in self.runs.items():
            remarks += [f"{label}: {caution}" for caution in run.cautions]
            remarks += [f"{label} failed: {run.error}"] if run.error else []
        if self.optimum is not None and self.optimum.caveat:
            state = "left out" if self.optimum.fixes_m is None else "approximate, not a bound"
            remarks.append(f"The optimum is {state}: {self.optimum.caveat}.")
        return remarks + told_remarks(self.optimum.told if self.optimum else ())

    def __repr__(self) -> str:
        return f"{self.name}\n{self.summary.round(3).to_string()}"

    def _ap_counts(self) -> str:
        names, sim = len(self.survey.ap_names), self.simulation
        if sim is None:
            return f"{names:,} APs"
        boxes, own = len(sim.world().access_points), sim.own_ap_count
        others = len(sim.access_points) - own
        text = f"{boxes - others:,} APs" + (f", {others:,} neighbours" if others else "")
        return text if names == boxes else f"{text}, {names:,} network names"

    def _own_floor(self, method: str) -> Ints | None:
        return self.runs[method].floor if method in self.runs else None

    def _fix_columns(self, method: str) -> dict[str, Any]:
        test, fixes_m = self.test, self.positions[method]
        columns: dict[str, Any] = {"method": method, "scan": np.arange(len(test))}
        for prefix, positions_m in (("true_", test.positions), ("", fixes_m)):
            columns |= {f"{prefix}{a}_m": v for a, v in zip("xyz", positions_m.T, strict=False)}
        columns["error_m"] = self.errors_m(method)
        columns["error_2d_m"] = np.linalg.norm((fixes_m - test.positions)[:, :2], axis=1)
        if method in self.runs and self.runs[method].radius_m is not None:
            columns["radius_90_m"] = self.runs[method].radius_m
        for name, labels in test.labels.items():  # A place has a true value and an estimate.
            columns[f"true_{name}" if name in PLACES else name] = labels
        truth, own_floor = self.site.truth, self._own_floor(method)
        if fixes_m.shape[1] == 3:
            columns["true_floor"] = truth.floor_number(truth.true_floor)
            columns["floor"] = truth.floor_number(truth.fix_floor(fixes_m, own_floor))
        columns |= {f"{place}_hit": hit for place, hit in truth.hits(fixes_m, own_floor).items()}
        return columns | {"blind": test.blind}
