"""A scenario seen from one spot: what every panel draws and every number is measured on."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from simulator.errors import InputError, suggest
from simulator.explanation import Link
from simulator.scans import Scans
from simulator.scenario.fields import FloorNumber, Name, Point, Section
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.lab import probes
from wallwave.lab.limits import MAX_READINGS

if TYPE_CHECKING:
    from wallwave.scoring.scores import Scores


class View(Section):
    """Where to stand and what to look at."""

    show: Annotated[tuple[Name, ...], Field(max_length=4)] = ()
    """Panels, by name."""
    note: str = ""
    """A line above them."""
    at: Point | None = None
    """The spot; by default the middle of the floor."""
    floor: FloorNumber = 0
    ap: Name | None = None
    """Any name that a scan lists; by default the strongest at the spot."""
    method: Name | None = None
    """One of the scenario's methods; by default the last."""
    average: Annotated[int, Field(ge=1, le=100)] = 1
    """How many scans make one reading."""
    apart_m: Annotated[float, Field(ge=0, le=1000)] = 1.0
    """Between two places whose shadowing is compared."""
    error_scale_m: Annotated[float, Field(gt=0)] | None = None
    """Holds the scale of errors still while a slider moves."""

    def spot_in(self, sim: Simulation) -> Point:
        middle = sim.building.floor(self.floor, ("view", "floor")).area.representative_point()
        return self.at or (round(middle.x, 1), round(middle.y, 1))


@dataclass(frozen=True, eq=False)
class Scene:
    scenario: Scenario
    view: View
    scored: "Scores | None" = None
    """The result, where it is already known."""

    @cached_property
    def sim(self) -> Simulation:
        return Simulation(self.scenario)

    @cached_property
    def at(self) -> Point:
        with self.scenario.locating():
            return self.view.spot_in(self.sim)

    @cached_property
    def links(self) -> list[Link]:
        """One for each radio, the strongest first."""
        return self.sim.explain(self.at, self.sim.first_floor + self.view.floor)

    @cached_property
    def ap(self) -> int:
        """The column of scans that panels and measures are about."""
        names = self.sim.ap_names
        name = self.view.ap or next(link.ap for link in self.links if link.ap in names)
        if name not in names:
            raise self.mistake(f"there is no access point '{name}'; {suggest(name, names)}", "ap")
        return names.index(name)

    @property
    def radio(self) -> int:
        """The radio that sends under that name."""
        return int(self.sim.networks().radio[self.ap])

    @property
    def link(self) -> Link:
        name = self.sim.ap_names[self.radio]
        if found := [link for link in self.links if link.ap == name]:
            return found[0]
        raise self.mistake(f"{name} is added after the survey; choose another AP", "ap")

    @cached_property
    def scans(self) -> Scans:
        """Readings taken standing at the spot."""
        return probes.standing_still(self.sim, self.at, self.view.floor, average=self.view.average)

    @cached_property
    def result(self) -> "Scores":
        if self.scenario.test.walks and self.view.average > 1:
            raise self.mistake("a walker's scans are not averaged; leave this out", "average")
        trial = _Trial(self.scenario.model_dump_json(), self.view.average, self.sim)
        return self.scored or _scored(trial)

    @property
    def method(self) -> str:
        """The label of a method that has been scored."""
        runs = self.result.runs
        label = self.view.method or list(runs)[-1]
        if label not in runs:
            problem = f"the scenario has no method '{label}'; {suggest(label, runs)}"
            raise self.mistake(problem, "method")
        if runs[label].error:
            raise InputError(f"{label} failed: {runs[label].error}")
        return label

    def mistake(self, problem: str, *key: str | int) -> InputError:
        """An error about a key of the view, with its line if a lesson set it."""
        return InputError(self.scenario.remark(("view", *key), problem))


@dataclass(frozen=True)
class _Trial:
    """A key under which to keep a result, since moving the spot does not change it."""

    scenario_json: str
    average: int
    sim: Simulation = field(compare=False)


@lru_cache(maxsize=4)
def _scored(trial: _Trial) -> "Scores":
    # These load scikit-learn, which the first map need not wait for.
    from wallwave.scoring.methods import resolve_methods
    from wallwave.scoring.score import score
    from wallwave.scoring.sites import Site, heard_survey

    sim = trial.sim
    if trial.average > 1:
        sim = Simulation(sim.scenario.with_overrides({"test.scans": trial.average}))
    sim = sim.possible_world()
    sim.check_size("survey", MAX_READINGS)
    sim.check_size("test", MAX_READINGS)
    test = probes.averaged(sim.test(), trial.average) if trial.average > 1 else sim.test()
    return score(Site.simulated(sim, heard_survey(sim), test), resolve_methods(None, sim.scenario))
