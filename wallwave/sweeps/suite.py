"""What `stress` varies, and over which levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.scenario.fields import MAX_APS, as_tuple
from simulator.scenario.measurement import Device
from simulator.simulation import Simulation
from wallwave.sweeps.measured import MeasuredSite, Subject

CHANGE, ENVIRONMENT, EFFORT = "Noise and change after the survey", "The environment", "Effort"
SURVEY = "A poorer survey"


@dataclass(frozen=True)
class Stress:
    name: str
    group: str
    axis: str
    """What a level is, with its unit."""
    levels: Sequence[float]
    overrides: Callable[[Any], dict[str, Any]]
    step: float = 0.0
    """Only its multiples can occur; 0 if any level can."""


def standard_suite(scenario: Subject) -> list[Stress]:
    """Levels of effort are relative to the site's own. Measured scans have no building."""
    phones: tuple[Device, ...]
    if isinstance(scenario, MeasuredSite):
        phones, count = (Device(),), len(scenario.ap_names)
    else:
        phones = as_tuple(scenario.changes.device or scenario.receiver.device)
        sim = Simulation(scenario)
        count = len(sim.access_points)

    def key(name: str, unit: float = 1) -> Callable[[Any], dict[str, Any]]:
        return lambda level: {name: level * unit} if level or not name.startswith("changes") else {}

    def weaker(by_db: float) -> dict[str, Any]:
        shifted = [p.model_copy(update={"offset_db": p.offset_db - by_db}) for p in phones]
        return {"changes.device": shifted} if by_db else {}

    def whole_aps(*percents: float) -> list[float]:
        """The nearest shares that some number of the APs really is."""
        picked = sorted({max(1, int(percent / 100 * count + 0.5)) for percent in percents})
        return [0, *(round(100 * number / count, 1) for number in picked)]

    noise, dead = key("changes.extra_noise_db"), key("changes.remove_aps.share", 0.01)
    anywhere = [
        Stress("scan noise", CHANGE, "extra noise (dB)", (0, 2, 4, 6, 9), noise),
        Stress("device offset", CHANGE, "phone reads lower by (dB)", (0, 3, 6, 10, 15), weaker),
        Stress("dead APs", CHANGE, "APs dead (%)", whole_aps(10, 20, 30, 50), dead, 100 / count),
    ]
    if isinstance(scenario, MeasuredSite):
        kept, wrong = key("survey.share", 0.01), key("survey.mislabelled.share", 0.01)
        # A few places may have been scanned far more often than the rest.
        usual, most = np.median(scenario.scans_by_place), int(scenario.scans_by_place.max())
        scans = [*(level for level in (1, 3, 10) if level < usual), most]

        def fewer(level: int) -> dict[str, Any]:
            return {"survey.scans": level} if level < most else {}

        return [
            *anywhere,
            Stress(
                "thinner survey", SURVEY, "share of the survey kept (%)", (10, 25, 50, 100), kept
            ),
            Stress("scans per point", SURVEY, "most scans per point", scans, fewer),
            Stress("wrong labels", SURVEY, "points labelled 5 m off (%)", (0, 10, 25, 50), wrong),
        ]
    spacing_m, aps = scenario.survey.spacing_m, sim.own_ap_count
    spacings_m = [round(spacing_m * times, 2) for times in (0.75, 1, 1.5, 2.5)]
    counts = sorted({min(max(1, round(aps * times)), MAX_APS) for times in (0.4, 0.7, 1, 1.6)})
    aged = scenario.changes.ageing  # The baseline, which under `field` already has some ageing.
    ageings = [aged, *(level for level in (0.1, 0.25, 0.5, 1) if level > aged)]
    ageing, moved = key("changes.ageing"), key("changes.move_aps.share", 0.01)
    sigma, walls = key("propagation.shadowing.sigma_db"), key("propagation.wall_loss_scale")
    return [
        *anywhere,
        Stress(
            "moved APs", CHANGE, "APs moved 5 m (%)", whole_aps(10, 20, 40, 70), moved, 100 / count
        ),
        Stress("ageing", CHANGE, "ageing (1 - correlation)", ageings, ageing),
        Stress("shadowing", ENVIRONMENT, "shadowing (dB)", (0, 2, 4, 8), sigma),
        Stress("wall loss", ENVIRONMENT, "wall loss (times)", (0, 0.5, 1, 2), walls),
        Stress("survey spacing", EFFORT, "spacing (m)", spacings_m, key("survey.spacing_m")),
        Stress("scans per point", EFFORT, "scans per point", (1, 3, 10, 30), key("survey.scans")),
        Stress("AP count", EFFORT, "APs, laid out by count", counts, key("access_points.count")),
    ]
