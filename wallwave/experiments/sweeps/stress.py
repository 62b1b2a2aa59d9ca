"""`stress`: the standard suite of sweeps, and how the methods rank under it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.scenario.changes import Changes
from simulator.scenario.fields import MAX_APS, as_tuple
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.experiments.methods import OPTIMUM, contenders, with_methods
from wallwave.experiments.sweeps.result import SweepResult
from wallwave.experiments.sweeps.statistics import doubling_level, interval, verdict
from wallwave.experiments.sweeps.study import Study, checked_cell
from wallwave.experiments.sweeps.sweeping import Execution
from wallwave.scenario_files import as_scenario

CHANGE, ENVIRONMENT, EFFORT = "Noise and change after the survey", "The environment", "Effort"


@dataclass(frozen=True)
class Stress:
    name: str
    group: str
    axis: str
    """What a level is, with its unit."""
    levels: Sequence[float]
    overrides: Callable[[Any], dict[str, Any]]


def standard_suite(scenario: Scenario) -> list[Stress]:
    """Levels of effort are relative to the scenario's own."""
    phones = as_tuple(scenario.receiver.device)
    spacing_m, aps = scenario.survey.spacing_m, Simulation(scenario).own_ap_count

    def key(name: str, unit: float = 1) -> Callable[[Any], dict[str, Any]]:
        return lambda level: {name: level * unit} if level or not name.startswith("changes") else {}

    def weaker(by_db: float) -> dict[str, Any]:
        shifted = [p.model_copy(update={"offset_db": p.offset_db - by_db}) for p in phones]
        return {"changes.device": shifted} if by_db else {}

    spacings_m = [round(spacing_m * times, 2) for times in (0.75, 1, 1.5, 2.5)]
    counts = sorted({min(max(1, round(aps * times)), MAX_APS) for times in (0.4, 0.7, 1, 1.6)})
    noise, ageing = key("changes.extra_noise_db"), key("changes.ageing")
    dead, moved = key("changes.remove_aps.share", 0.01), key("changes.move_aps.share", 0.01)
    sigma, walls = key("propagation.shadowing.sigma_db"), key("propagation.wall_loss_scale")
    return [
        Stress("scan noise", CHANGE, "extra noise (dB)", (0, 2, 4, 6, 9), noise),
        Stress("device offset", CHANGE, "phone reads lower by (dB)", (0, 3, 6, 10, 15), weaker),
        Stress("dead APs", CHANGE, "APs dead (%)", (0, 10, 20, 30, 50), dead),
        Stress("moved APs", CHANGE, "APs moved 5 m (%)", (0, 10, 20, 40, 70), moved),
        Stress("ageing", CHANGE, "ageing (1 - correlation)", (0, 0.1, 0.25, 0.5, 1), ageing),
        Stress("shadowing", ENVIRONMENT, "shadowing (dB)", (0, 2, 4, 8), sigma),
        Stress("wall loss", ENVIRONMENT, "wall loss (times)", (0, 0.5, 1, 2), walls),
        Stress("survey spacing", EFFORT, "spacing (m)", spacings_m, key("survey.spacing_m")),
        Stress("scans per point", EFFORT, "scans per point", (1, 3, 10, 30), key("survey.scans")),
        Stress("AP count", EFFORT, "APs, laid out by count", counts, key("access_points.count")),
    ]


@dataclass(frozen=True, eq=False, repr=False)
class StressResult:
    """`sweeps` holds each sweep by name; `ranking` and `summary` are DataFrames."""

    scenario: Scenario
    sweeps: dict[str, SweepResult]
    groups: dict[str, list[str]]
    skipped: tuple[str, ...] = ()
    folder: Path | None = None

    @cached_property
    def stressed_errors_m(self) -> dict[str, Floats]:
        """Per method and trial: the mean error over every stressed level of the first group."""
        sweeps = [self.sweeps[name] for name in self.groups[CHANGE]]
        methods = [method for method in sweeps[0].methods if method != OPTIMUM]
        return {m: np.vstack([s.values(m)[1:] for s in sweeps]).mean(axis=0) for m in methods}

    @property
    def verdict(self) -> str:
        return verdict(self.stressed_errors_m)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Best first: error at rest and under stress, and the level of each stress that doubles it.

        NaN there means that it was not reached.
        """
        rows = []
        for method, errors_m in self.stressed_errors_m.items():
            at_rest_m = interval(self.sweeps[self.groups[CHANGE][0]].values(method)[0]).mean
            stressed_m, low_m, high_m = interval(errors_m)
            row = {"method": method, "at_rest_m": at_rest_m, "stressed_m": stressed_m}
            row |= {"low_m": low_m, "high_m": high_m, "failed": int(np.isnan(errors_m).sum())}
            for name in self.groups[CHANGE]:
                sweep = self.sweeps[name]
                means_m = [interval(cell).mean for cell in sweep.values(method)]
                level = doubling_level([level for (level,) in sweep.levels], means_m)
                row[name] = np.nan if level is None else level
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
        """The `table`, `summary` or `differences` of all the sweeps."""
        parts = {
            name: getattr(sweep, table).rename(columns={sweep.keys[0]: "level"})
            for name, sweep in self.sweeps.items()
        }
        return pd.concat(parts, names=["stress"]).reset_index("stress").reset_index(drop=True)

    @property
    def remarks(self) -> list[str]:
        each = [f"{name}: {remark}" for name, s in self.sweeps.items() for remark in s.remarks]
        return [*self.skipped, *each]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints and `summary.json` holds."""
        return {
            "name": self.scenario.name,
            "seed": self.scenario.seed,
            "trials": next(iter(self.sweeps.values())).trials,
            "best": self.verdict,
            "ranking": self.ranking.to_dict("records"),
            "groups": self.groups,
            "sweeps": {name: sweep.to_dict() for name, sweep in self.sweeps.items()},
            "notes": self.remarks,
        }

    def save(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        formats: Sequence[str] = ("png",),
        force: bool = False,
    ) -> Path:
        """Write tables, figures and `report.html`, by default to a fresh folder in `results`."""
        from wallwave.report.stress_report import save_stress

        return save_stress(self, folder, formats, force)

    def __repr__(self) -> str:
        return self.ranking.round(2).to_string()

    def _repr_html_(self) -> str:
        from wallwave.report.stress_report import ranking_table

        return ranking_table(self).to_html()


def stress(
    scenario: Scenario | str | os.PathLike[str], methods: Any = None, **execution: Any
) -> StressResult:
    """Run the standard suite: change after the survey, the environment, and effort.

    The arguments are those of `sweep`.
    """
    scenario, settings = as_scenario(scenario), Execution(**execution)
    entrants = contenders(methods, scenario)
    studies: dict[str, Study] = {}
    groups: dict[str, list[str]] = {}
    skipped = []
    if scenario.changes != Changes():  # Each stress must start from the same state of rest.
        skipped.append("The scenario's own changes are left out: the suite makes its own.")
    scenario = checked_cell(
        (), with_methods(scenario, entrants), {"changes": {}}, entrants, ()
    ).scenario
    for item in standard_suite(scenario):
        if item.name == "survey spacing" and scenario.survey.points is not None:
            skipped.append("survey spacing is left out: the scenario lists its survey points.")
            continue
        cells = []
        for level in item.levels:
            try:
                cells.append(
                    checked_cell((level,), scenario, item.overrides(level), entrants, (item.axis,))
                )
            except InputError as error:
                skipped.append(f"{item.name}: left out {error}")
        if cells:
            studies[item.name] = Study((item.axis,), tuple(cells))
            groups.setdefault(item.group, []).append(item.name)
    results, store = settings.run("stress", scenario, list(studies.values()))
    result = StressResult(
        scenario, dict(zip(studies, results, strict=True)), groups, tuple(skipped)
    )
    if store is None:
        return result
    from wallwave.report.stress_report import save_stress

    folder = save_stress(result, store.folder, settings.formats, True, store.fingerprint)
    return replace(result, folder=folder)
