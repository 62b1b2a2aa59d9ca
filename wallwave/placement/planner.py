"""One building's layouts: searched for, chosen between and confirmed, for any count of APs."""

import itertools
import statistics
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.building.layouts import lay_out
from simulator.draws import Draws
from simulator.errors import InputError, suggest
from simulator.scenario.radio import AccessPoint, Layout, Radio
from simulator.simulation import Simulation
from wallwave.placement.layout_score import LayoutScore, score_layout
from wallwave.placement.mounts import Mounts, matches, mounted, places_of
from wallwave.placement.search import Coverage, Search
from wallwave.placement.surrogate import SEARCH_TRIAL, Surrogate
from wallwave.scoring.methods import NamedMethod
from wallwave.simulation.scenario import Scenario, as_scenario

_CLEAR_LEAD = 0.02
"""A finalist must beat the surrogate's best layout by this share, or by more than chance."""
_WARM_START_SHARE = 0.7
"""A search starts from an earlier layout that has at least this share of its APs."""
_FAR_WEAKER_DB = 10.0


class ScoredLayout(NamedTuple):
    layout: Floats
    """The APs that are not kept."""
    score: LayoutScore
    thorough: bool


class Planner:
    """Counts include the kept APs. Scores are of trials 0, 1 ..., on which no layout is chosen."""

    def __init__(
        self,
        sim: Simulation,
        keep: Sequence[str],
        mounts: Mounts,
        coverage: Coverage | None,
        method: NamedMethod,
        trials: int,
        effort: float,
        status: Callable[[str], None],
    ) -> None:
        self._given, self._method, self._trials, self._status = sim, method, range(trials), status
        self._scenario, self._building = _with_fixed_building(sim), sim.building
        self._own = sim.access_points[: sim.own_ap_count]
        self.kept = _kept(self._own, keep)
        self.coverage, self._mounts = coverage, mounts
        self.layouts: dict[int, ScoredLayout] = {}
        self._radio = _typical_radio(self._own)
        listed = sim.scenario.access_points
        self._impostors = (
            tuple(ap for ap in listed if ap.copies) if isinstance(listed, tuple) else ()
        )
        others = sim.world().access_points[sim.own_ap_count :] + sim.networks("test").impostors
        self._taken = {ap.name.casefold() for ap in self.kept + others}
        surrogate = Surrogate(sim.variant(self._scenario, SEARCH_TRIAL), self._radio, self.kept)
        self._search = Search(surrogate, mounts, coverage, effort)

    @property
    def as_given(self) -> Scenario:
        return self._scenario.with_overrides({"access_points": self._own + self._impostors})

    def scenario_of(self, layout: Floats) -> Scenario:
        """New APs are named AP1, AP2 ... by floor and then from the west, past names in use.

        An impostor whose AP is gone copies the first one instead.
        """
        layout = layout[np.lexsort(layout.T[[1, 0, 2]])]
        free = (f"AP{n}" for n in itertools.count(1) if f"ap{n}" not in self._taken)
        own = self.kept + mounted(self._radio, list(itertools.islice(free, len(layout))), layout)
        gone = {ap.name for ap in self._own} - {ap.name for ap in own}

        def retargeted(aps: tuple[AccessPoint, ...]) -> tuple[AccessPoint, ...]:
            first = {"copies": own[0].name}
            return tuple(ap.model_copy(update=first) if ap.copies in gone else ap for ap in aps)

        changed = {"access_points": own + retargeted(self._impostors)}
        scenario = self._scenario
        for key, aps in (
            ("neighbours", scenario.neighbours),
            ("changes.add_aps", scenario.changes.add_aps),
        ):
            if isinstance(aps, tuple) and aps != retargeted(aps):
                changed[key] = retargeted(aps)
        return scenario.with_overrides(changed)

    def best_score(self, count: int, *, thorough: bool = False) -> LayoutScore:
        """Find a layout of `count` APs, unless as good a search has been made, and score it."""
        if count not in self.layouts or thorough > self.layouts[count].thorough:
            self._status(f"{self._so_far()}Trying {count} APs")
            layout = self._best(count) if thorough else self._quick(count)
            self.layouts[count] = ScoredLayout(
                layout, self._scored(self.scenario_of(layout)), thorough
            )
        return self.layouts[count].score

    def before(self) -> LayoutScore:
        """The scenario's own layout."""
        return self._scored(self.as_given)

    def baseline(self, count: int, kind: Literal["grid", "random"]) -> LayoutScore:
        """The kept APs, and the others on a grid, or at random anew in each trial.

        They keep to the allowed areas, or the gain would be over a layout that cannot be built.
        """

        def scenario(trial: int) -> Scenario:
            return self.scenario_of(self._mounts.moved_in(self._laid_out(count, kind, trial)))

        if kind == "grid":
            return self._scored(scenario(0))
        return score_layout(self._given, scenario, self._method, self._trials)

    def _so_far(self) -> str:
        latest = list(self.layouts.items())[-2:]
        return "".join(f"{n} APs give {found.score.error_m.mean:.2f} m. " for n, found in latest)

    def _scored(self, scenario: Scenario, first_trial: int = 0) -> LayoutScore:
        trials = range(first_trial, first_trial + len(self._trials))
        return score_layout(self._given, lambda _: scenario, self._method, trials)

    def _laid_out(self, count: int, kind: Literal["grid", "random"], trial: int = 0) -> Floats:
        if count == len(self.kept):
            return places_of(())
        wanted = Layout(count=count - len(self.kept), layout=kind)
        return places_of(lay_out(wanted, self._building, Draws(self._scenario.seed, trial)))

    def _quick(self, count: int) -> Floats:
        if count in self.layouts:
            return self.layouts[count].layout
        fewer = [n for n in self.layouts if _WARM_START_SHARE * count <= n < count]
        grid = self._laid_out(count, "grid")
        start = self.layouts[max(fewer)].layout if fewer else grid
        return self._search.quickly(
            start[self._mounts.allow(start)], len(grid), settled=bool(fewer)
        )

    def _best(self, count: int) -> Floats:
        """The surrogate's best layout, unless the real localizer clearly prefers another."""
        if count == len(self.kept):
            return places_of(())
        doing = f"{self._so_far()}Refining {count} APs"
        finalists = self._search.thoroughly(
            self._quick(count), lambda done, total: self._status(f"{doing}, step {done} of {total}")
        )
        as_given = places_of([ap for ap in self._own if ap not in self.kept])
        for rival in (self._mounts.moved_in(self._laid_out(count, "grid")), as_given):
            if len(rival) == len(finalists[0]) and self._mounts.allow(rival).all():
                finalists.append(rival)
        scores = [self._scored(self.scenario_of(layout), SEARCH_TRIAL + 1) for layout in finalists]

        def merit(number: int) -> tuple[bool, float]:
            gain = scores[number].gain_over(scores[0])
            return scores[number].covers(self.coverage), max(gain.low, gain.mean - _CLEAR_LEAD)

        return finalists[max(range(len(finalists)), key=merit)]


def _with_fixed_building(sim: Simulation) -> Scenario:
    """One building for all trials, in which only shadowing, noise and test points then differ."""
    return as_scenario(sim.scenario, {"building": sim.plain_scenario().building})


def _kept(own: tuple[AccessPoint, ...], patterns: Sequence[str]) -> tuple[AccessPoint, ...]:
    names = [ap.name for ap in own]
    for pattern in patterns:
        if pattern != "all" and not any(matches(name, pattern) for name in names):
            raise InputError(f"`keep=`: there is no AP '{pattern}'; {suggest(pattern, names)}")
    return tuple(ap for ap in own if any(p == "all" or matches(ap.name, p) for p in patterns))


def _typical_radio(own: tuple[AccessPoint, ...]) -> Radio:
    """The commonest band, and its commonest height, second band and names, and median power.

    Far weaker APs do not count: in a twin without a plan, they are the neighbours'.
    """
    carrier_ghz = statistics.mode(ap.carrier_ghz for ap in own)
    alike = [ap for ap in own if ap.carrier_ghz == carrier_ghz]
    strong_dbm = np.percentile([ap.radiated_dbm for ap in alike], 90, method="lower")
    alike = [ap for ap in alike if ap.radiated_dbm >= strong_dbm - _FAR_WEAKER_DB]
    powered = any(ap.power_dbm is not None for ap in alike)
    return Radio(
        height_m=statistics.mode(ap.height_m for ap in alike),
        power_dbm=statistics.median_low(ap.radiated_dbm for ap in alike) if powered else None,
        band=alike[0].band,
        frequency_ghz=alike[0].frequency_ghz,
        second_band=statistics.mode(ap.second_band for ap in alike),
        networks=statistics.mode(ap.networks for ap in alike),
    )
