"""Everything that can be known to be wrong with a scenario without running it."""

from typing import Any

from simulator.cautions import model_cautions, plan_cautions
from simulator.scenario.schema import Scenario
from simulator.simulation import MAX_READINGS_STREAMED, Simulation
from wallwave.simulation.scenario import as_simulation


def check_scenario(scenario: Scenario) -> tuple[Simulation, dict[str, Any]]:
    """Raise `InputError` for a mistake; else return the simulation, and its sizes and cautions."""
    sim = as_simulation(scenario)
    for phase in ("survey", "test"):
        sim.check_size(phase, MAX_READINGS_STREAMED)
    if scenario.methods:
        from wallwave.scoring.methods import resolve_methods  # Loads scikit-learn.

        resolve_methods(None, scenario)
    if scenario.sweep:
        from wallwave.sweeps.study import own_study

        own_study(scenario)
    floors = sim.building.floors
    with scenario.locating():
        notes = model_cautions(sim) + plan_cautions(sim)
    neighbours = len(sim.access_points) - sim.own_ap_count
    return sim, {
        "name": scenario.name,
        "conditions": scenario.conditions,
        "floors": len(floors),
        "area_m2": sum(plan.area.area for plan in floors),
        "rooms": sum(len(plan.rooms) for plan in floors),
        "walls": len(sim.building.walls),
        "access_points": len(sim.world().access_points) - neighbours,
        "neighbours": neighbours,
        "network_names": len(sim.ap_names),
        "survey_scans": sim.scan_count("survey"),
        "test_scans": sim.scan_count("test"),
        "notes": notes,
    }
