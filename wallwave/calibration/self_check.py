"""Whether a calibrated scenario behaves like the survey that it was made from."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.arrays import Floats
from simulator.scans import Scans
from simulator.simulation import Simulation
from wallwave.display.progress import Progress
from wallwave.realism.statistics import site_statistics
from wallwave.scoring.folds import folds_by_place, training_rows
from wallwave.scoring.methods import resolve_methods
from wallwave.scoring.score import score
from wallwave.scoring.sites import Site

METHODS = ("wknn", "fcm-rdfl", "auto")
DISAGREEING_RATIO = 1.5
"""Cross-validation itself misses a real test's error by a factor of 1.2 on average."""
_DISAGREEING_DB = 6.0
_FOLDS, _ENOUGH_PLACES = 5, 150
"""Folds stop once so many places have been held out."""


@dataclass(frozen=True)
class SelfCheck:
    """Each value is a pair: the real survey's, and the twin's."""

    errors_m: dict[str, tuple[float, float]]
    """By method, the mean error: cross-validated, and on the twin's test. NaN if it failed."""
    statistics: dict[str, tuple[float, float]]
    """Those of `describe`."""

    def disagreements(self) -> Iterator[str]:
        """Each as a phrase."""
        for method, (real_m, twin_m) in self.errors_m.items():
            if math.isnan(real_m + twin_m):
                yield f"{method} could not be scored on both"
            elif _far_apart(real_m, twin_m):
                yield f"{method} errs by {twin_m:.1f} m in the twin and {real_m:.1f} in the survey"
        real, twin = self.statistics["aps_per_scan"]
        if _far_apart(real, twin):
            yield f"a scan hears {twin:.0f} APs in the twin and {real:.0f} in the survey"
        real, twin = self.statistics["median_dbm"]
        if abs(twin - real) > _DISAGREEING_DB:
            yield f"the median reading is {twin:.0f} dBm in the twin and {real:.0f} in the survey"

    @property
    def conclusion(self) -> str:
        if phrases := "; ".join(self.disagreements()):
            return f"The twin and the survey disagree, so do not rely on its forecasts: {phrases}."
        return (
            f"The twin's errors are within a factor of {DISAGREEING_RATIO:g} of the survey's own."
        )

    def to_dict(self) -> dict[str, Any]:
        rows = {f"mean_m: {method}": pair for method, pair in self.errors_m.items()}
        return {k: {"survey": a, "twin": b} for k, (a, b) in (rows | self.statistics).items()}


def self_check(scans: Scans, place_count: int, twin: Simulation, progress: Progress) -> SelfCheck:
    """`twin` surveys where the `scans` were taken, and tests over that area."""
    twin = twin.possible_world()
    fold = folds_by_place(scans, _FOLDS, twin.scenario.seed)
    wanted = math.ceil(_FOLDS * _ENOUGH_PLACES / place_count)
    sites = [Site.simulated(twin, twin.survey(), twin.test())]
    sites += [
        Site("fold", scans.take(train), scans.take(fold == number))
        for number, train in zip(range(wanted), training_rows(scans, fold), strict=False)
    ]
    errors_m = {}
    for done, method in enumerate(resolve_methods(METHODS)):
        by_site: list[Floats] = []
        for site in sites:
            progress(done * len(sites) + len(by_site), len(METHODS) * len(sites))
            scores = score(site, [method], radius=False, diagnostics=False)
            failed = scores.runs[method.label].error
            by_site.append(np.full(1, np.nan) if failed else scores.errors_m(method.label))
        errors_m[method.label] = float(np.concatenate(by_site[1:]).mean()), float(by_site[0].mean())
    real, simulated = map(site_statistics, (Site("survey", scans, scans, fold=fold), sites[0]))
    return SelfCheck(errors_m, {key: (real[key], simulated[key]) for key in real})


def _far_apart(first: float, second: float) -> bool:
    return first > DISAGREEING_RATIO * second or second > DISAGREEING_RATIO * first
