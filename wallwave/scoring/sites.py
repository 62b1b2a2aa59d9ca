"""A site is a survey and a test, simulated or measured: all that methods are scored on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from localization.tracking.plan import Plan, Storey
from simulator.arrays import Floats, Ints, Mask
from simulator.errors import InputError
from simulator.scans import Scans
from simulator.simulation import Simulation
from wallwave.scoring.folds import fold_groups
from wallwave.scoring.metrics import GroundTruth
from wallwave.scoring.optimum.optimum import Optimum, find_optimum


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    survey: Scans
    test: Scans
    ap_positions_m: Floats | None = None
    """(APs, 3), for the methods that range to known APs."""
    fold: Ints | None = None
    """Each scan's fold, where the test is the survey itself and is cross-validated."""
    simulation: Simulation | None = None
    notes: tuple[str, ...] = ()
    """What a reader of its scores should know."""
    plan: Plan | None = None
    """The walls, and where people can be, for the trackers."""
    unlabelled: Floats | None = None
    """(scans, APs): readings of the survey's day whose positions are not known."""
    training: tuple[Mask, ...] | None = None
    """For each fold, the survey scans to fit on, where a sweep has thinned the survey."""

    @classmethod
    def simulated(cls, sim: Simulation, survey: Scans, test: Scans) -> Self:
        return cls(sim.scenario.name, survey, test, sim.ap_positions, simulation=sim)

    def tell(self, name: str, survey: Scans) -> Any:
        """The argument `name`, such as "plan", for a method whose `fit` on `survey` takes it."""
        sim = self.simulation
        if name == "plan":
            return plan_of(sim) if sim and self.plan is None else self.plan
        if name == "unlabelled":
            return sim.unlabelled() if sim else self.unlabelled
        if name == "groups":
            return fold_groups(survey)
        if name == "floor" and survey.floor is None:
            return self.truth.floor_number(self.truth.floor_of(survey.positions))
        return getattr(survey, name)

    @property
    def tests_walks(self) -> bool:
        """Whether trackers can be scored."""
        return self.test.walk is not None and self.test.time_s is not None

    @cached_property
    def truth(self) -> GroundTruth:
        if (sim := self.simulation) is None:
            return GroundTruth(self.survey, self.test)
        return GroundTruth(self.survey, self.test, sim.world("test").building, sim.first_floor)

    def find_optimum(self) -> Optimum:
        if self.simulation is None:
            raise InputError("the optimum needs the true radio map, so only a simulation has one")
        return find_optimum(self.simulation, self.test)


def plan_of(sim: Simulation, ground_z_m: float = 0.0) -> Plan:
    """The building on the survey's day. `ground_z_m` is the survey's z for the scenario's 0."""
    heights_m = sim.building.elevations_m + sim.scenario.receiver.height_m + ground_z_m
    return tuple(
        Storey(float(height_m), floor.barriers_m.reshape(-1, 4), floor.area)
        for height_m, floor in zip(heights_m, sim.building.floors, strict=True)
    )


def heard_survey(sim: Simulation) -> Scans:
    """The simulation's survey, which must hear something."""
    survey = sim.survey()
    if survey.blind.all():
        problem = "the survey is empty: no scan hears any AP"
        cure = "raise power_dbm, move the APs into the building, or lower receiver.sensitivity_dbm"
        raise InputError(sim.scenario.remark(("access_points",), f"{problem}; {cure}"))
    return survey
