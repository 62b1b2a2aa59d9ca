"""Scoring a layout without the surrogate: a survey, a fitted localizer and a test per trial."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.memo import Memo
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.placement.search import Coverage
from wallwave.scoring.intervals import Interval, interval
from wallwave.scoring.methods import NamedMethod
from wallwave.scoring.score import score
from wallwave.scoring.sites import Site, heard_survey

_MOST_FIXES_KEPT = 5000


@dataclass(frozen=True, eq=False)
class LayoutScore:
    """How a layout did. Arrays have a row a trial, and trials are paired between layouts."""

    count: int
    """Of the building's own APs."""
    mean_m: Floats
    places: Floats
    """(trials, fixes, 3): x, y and floor."""
    errors_m: Floats
    strongest_dbm: Floats
    """The mean signal of the strongest of those APs."""

    @property
    def error_m(self) -> Interval:
        return interval(self.mean_m)

    def covered(self, least_dbm: float) -> Interval:
        return interval((self.strongest_dbm >= least_dbm).mean(axis=1))

    def covers(self, coverage: Coverage | None) -> bool:
        """False only where the shortfall is more than chance explains."""
        return coverage is None or self.covered(coverage.least_dbm).high >= coverage.share - 1e-3

    def gain_over(self, other: "LayoutScore") -> Interval:
        """How much less its error is, as a share of the other's, from paired differences."""
        return interval((other.mean_m - self.mean_m) / max(other.mean_m.mean(), 1e-9))


def score_layout(
    given: Simulation,
    scenario_of: Callable[[int], Scenario],
    method: NamedMethod,
    trials: Iterable[int],
) -> LayoutScore:
    """Score the scenario that `scenario_of` gives for each trial, under the given path loss."""
    rows, memo = [], Memo()
    for trial in trials:
        sim = given.variant(scenario_of(trial), trial, memo=memo).possible_world()
        test = sim.test(noise_free=True)
        site = Site.simulated(sim, heard_survey(sim), test)
        scores = score(site, [method], radius=False, diagnostics=False)
        if error := scores.runs[method.label].error:
            raise InputError(f"{method.label} failed: {error}; choose another `method=`")
        errors_m = scores.errors_m(method.label)
        own_dbm = np.asarray(test.mean_rss)[:, : sim.own_ap_count]
        places = np.column_stack([test.positions[:, :2], sim.floor_index(test.floor)])
        if sim.networks("test").impostors:  # Their signal is in those columns, and is no coverage.
            every_dbm = sim.world("test").mean_rss_dbm(*sim.places(places[:, :2], places[:, 2]))
            own_dbm = every_dbm[:, : sim.own_ap_count]
        strongest_dbm = np.fmax.reduce(own_dbm, axis=1, initial=-200.0)
        some = slice(None, None, len(errors_m) // _MOST_FIXES_KEPT + 1)
        rows.append((errors_m.mean(), places[some], errors_m[some], strongest_dbm[some]))
    return LayoutScore(sim.own_ap_count, *map(np.array, zip(*rows, strict=True)))
