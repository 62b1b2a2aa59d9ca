"""The plan that trackers are given with measured scans."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
import shapely

from localization.storeys import nearest_storey
from localization.tracking.plan import Plan, Storey
from simulator.errors import InputError
from simulator.scans import Scans
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.files.manifest import read_manifest
from wallwave.files.paths import FilePath, is_path
from wallwave.files.scenarios import is_scenario_path
from wallwave.plans.mall_map import mall_map_in, read_mall_map
from wallwave.plans.shapes import segments_of
from wallwave.scans.measured import MeasuredScans
from wallwave.scans.traces import trace_files
from wallwave.scoring.sites import plan_of
from wallwave.simulation.scenario import as_simulation

PlanSource: TypeAlias = Scenario | Simulation | FilePath
_NEAR_M, _LEAST_SHARE_ON_PLAN = 1.0, 0.8
"""A plan is in the survey's frame if this share of the scans is this near where people can be."""


def find_plan(
    given: PlanSource | None, train: Scans | FilePath, survey: Scans
) -> tuple[Plan | None, list[str]]:
    """The plan that was given, or else the one that lies beside the walks; and notes about it."""
    source = _beside(train) if given is None and survey.walk is not None else given
    if source is None or source == "none":
        return None, []
    plan = _open(source, survey)
    z_m = survey.positions[:, 2] if survey.positions.shape[1] == 3 else np.zeros(len(survey))
    storeys = nearest_storey(np.array([storey.height_m for storey in plan]), z_m)
    areas = np.array([storey.area for storey in plan])
    shapely.prepare(areas)
    share = shapely.dwithin(areas[storeys], shapely.points(survey.positions[:, :2]), _NEAR_M).mean()
    name = Path(source).name if is_path(source) else "the scenario"
    fit = f"{share:.0%} of the survey lies within {_NEAR_M:g} m of where people can be"
    if share >= _LEAST_SHARE_ON_PLAN:
        return plan, [f"Trackers are given the plan in {name}: {fit}. `plan='none'` hides it."]
    if given is None:
        return None, [f"{name}, beside the walks, is not used as their plan: only {fit}."]
    raise InputError(f"only {fit} in {name}; give a `plan=` with the scans' origin, axes and unit")


def _beside(train: Scans | FilePath) -> Path | None:
    """A mall's map in or above the folder of traces, or the scenario of a simulated data set."""
    if not is_path(train):
        return None
    path = Path(train).absolute()
    folder = path if path.is_dir() else path.parent
    if trace_files(path):
        return mall_map_in(folder) or mall_map_in(folder.parent)
    scenario = folder / "scenario.yaml"
    return scenario if "scans" in read_manifest(folder) and scenario.is_file() else None


def _open(source: PlanSource, survey: Scans) -> Plan:
    if is_path(source) and (path := mall_map_in(Path(source))):
        area = read_mall_map(path).shapes[0].geometry
        return (Storey(0.0, segments_of([area])[0].reshape(-1, 4), area),)
    if is_path(source) and Path(source).suffix and not is_scenario_path(source):
        from wallwave.plans.import_plan import import_plan  # Slow to import.

        source = import_plan(source).simulation
    sim = as_simulation(source)
    plan = plan_of(sim, ground_z_m(sim, survey))
    if survey.positions.shape[1] == 3:
        return plan
    index = 0 if survey.floor is None else int(survey.floor[0]) - sim.first_floor
    return (plan[index if 0 <= index < len(plan) else 0],)


def ground_z_m(sim: Simulation, survey: Scans) -> float:
    """The survey's z for the scenario's z = 0, where the reader made its z of floor numbers."""
    z_is_stated = not isinstance(survey, MeasuredScans) or survey.stated_z_m is not None
    if z_is_stated or survey.floor is None or survey.positions.shape[1] == 2:
        return 0.0
    index = survey.floor - sim.first_floor
    drawn = (index >= 0) & (index < len(sim.building.floors))
    scenario_z_m = sim.building.elevations_m[index[drawn]] + sim.scenario.receiver.height_m
    return float(np.median(survey.positions[drawn, 2] - scenario_z_m)) if drawn.any() else 0.0
