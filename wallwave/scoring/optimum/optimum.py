"""`find_optimum`: choosing a grid, locating on it, and saying whether the result is a bound."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Floats
from simulator.networks import Networks
from simulator.propagation.kriging import LOCAL_DECORRELATION_M
from simulator.sampling import numbered_points
from simulator.scans import Scans
from simulator.simulation import Simulation
from wallwave.scoring.effects import unmodelled_effects
from wallwave.scoring.optimum.grid import Grid
from wallwave.scoring.optimum.medians import HEADING_SECTORS, Hints, medians_on_grid

FINEST_CELL_M = 0.15
_MOST_CELLS = 200_000
_MOST_LINKS = 10_000_000
_PILOT_SCANS = 50
_MOST_SURVEYED_SHARE = 0.05
"""Of the floor, within the reach of a survey point's local multipath: a grid of about 0.8 m."""
_TOLD = {"heading": "which way the user faces", "phone_offset": "the phone's offset"}


@dataclass(frozen=True, eq=False)
class Optimum:
    fixes_m: Floats | None
    """None where it cannot be had."""
    caveat: str = ""
    """Why it is only approximate, or missing. Without a caveat it is a bound."""
    told: tuple[str, ...] = ()
    """What it was told about each scan: "heading", "phone_offset"."""


def told_remarks(told: Iterable[str]) -> list[str]:
    """A sentence for a report, or none if the optimum was told nothing."""
    what = " and ".join(_TOLD[name] for name in sorted(set(told)))
    return [f"For each scan the optimum is told {what}; the methods are not."] if what else []


def find_optimum(sim: Simulation, test: Scans, cell_m: float | None = None) -> Optimum:
    """The optimum's fixes for `sim.test()`. The posterior is summed over cells of `cell_m`."""
    if sim.scenario.test.walks:
        return Optimum(None, "it locates single scans at random points, so it bounds no walk")
    if not isinstance(sim.scenario.test.points, int):
        return Optimum(None, "the test points are listed, not drawn at random")
    hints = _hints(sim, test)
    cell_m = cell_m or _choose_cell_m(sim, test, hints)
    fixes_m = _locate(sim, test, hints, cell_m)
    if fixes_m is None:
        return Optimum(None, "the rooms are too small for its grid")
    caveat = _model_caveat(sim)
    if not caveat and cell_m > _finest_detail_m(sim, fixes_m, test) / 2:
        caveat = f"its {cell_m:.2g} m grid is too coarse to resolve the posterior"
    given = {"heading": hints.sector, "phone_offset": hints.offset_deviation}
    return Optimum(fixes_m, caveat, tuple(name for name in given if given[name] is not None))


def _hints(sim: Simulation, test: Scans) -> Hints:
    """What would cost too much to integrate out. More knowledge cannot raise the least error."""
    scanner = sim.scanner("test")
    point = np.arange(len(test)) // sim.scenario.test.scans
    spots = numbered_points(np.zeros((point[-1] + 1, 2)), np.zeros(point[-1] + 1, dtype=np.int64))
    sector = deviation = None
    if scanner.settings.body_loss_db and scanner.settings.heading_deg is None:
        turns = scanner.heading_rad(spots)[point] / (2 * np.pi)
        sector = (turns * HEADING_SECTORS).astype(np.int64)
    if sim.scenario.conditions == "field" and any(d.offset_sd_db for d in scanner.devices):
        deviation = scanner.offset_deviation(spots)[point]
    return Hints(sector, deviation)


def _model_caveat(sim: Simulation) -> str:
    networks = sim.networks("test")
    if unknown := unmodelled_effects(sim.scanner("test").settings, "optimum"):
        return f"it does not model {', '.join(unknown)}"
    if not _local_db2(networks):
        return ""
    if not _has_even_multipath(networks):
        return "it takes local multipath to be as strong on every link"
    if _surveyed_share(sim) > _MOST_SURVEYED_SHARE:
        return "it treats local multipath as noise, and so dense a survey can learn some of it"
    return ""


def _local_db2(networks: Networks) -> float:
    world = networks.world
    return world.spread().sigma_db ** 2 * world.settings.shadowing.local_share


def _has_even_multipath(networks: Networks) -> bool:
    """Whether the shadowing is one random field, of which the local part can be left out."""
    world, shadowing = networks.world, networks.world.settings.shadowing
    return shadowing.measured is None and not world.model.blocked_shadowing


def _surveyed_share(sim: Simulation) -> float:
    floors = sim.building.floors
    points = sum(len(sim.survey_points(floor)) for floor in range(len(floors)))
    return points * math.pi * LOCAL_DECORRELATION_M**2 / sum(plan.area.area for plan in floors)


def _finest_detail_m(sim: Simulation, fixes_m: Floats, test: Scans) -> float:
    """What the grid must resolve: the posterior, the shadowing, and what methods can see."""
    mean_error_m = float(np.linalg.norm(fixes_m - test.positions, axis=1).mean())
    return min(mean_error_m, sim.world().spread().decorrelation_m, sim.scenario.survey.spacing_m)


def _choose_cell_m(sim: Simulation, test: Scans, hints: Hints) -> float:
    """As fine as can be afforded, unless a pilot shows that the posterior is wide."""
    area_m2 = sum(plan.area.area for plan in sim.building.floors)
    most_cells = min(_MOST_CELLS, _MOST_LINKS / len(sim.ap_names))
    if hints.offset_deviation is None and any(d.offset_sd_db for d in sim.scanner("test").devices):
        most_cells = min(most_cells, _MOST_CELLS / 5)  # Each is tried at every offset.
    finest_m = max(FINEST_CELL_M, math.sqrt(area_m2 / most_cells))
    rows = slice(None, None, len(test) // _PILOT_SCANS + 1)
    pilot = test.take(rows)
    pilot_m = _locate(sim, pilot, hints.take(rows), 4 * finest_m)
    detail_m = 0.0 if pilot_m is None else _finest_detail_m(sim, pilot_m, pilot)
    enough_m, factors = detail_m / 4.5, [1.5, 2, 2.9]
    if _local_db2(sim.networks("test")):  # Beside multipath, what a cell leaves out matters less.
        enough_m, factors = detail_m / 3, [*factors, 4]
    return max([finest_m, *(finest_m * times for times in factors if finest_m * times <= enough_m)])


def _locate(sim: Simulation, test: Scans, hints: Hints, cell_m: float) -> Floats | None:
    """Levels of a sweep that differ only in their survey share these fixes."""
    same = sim.scanner("test"), test.rss.tobytes(), cell_m
    kind = f"optimum of {len(test)} scans"
    return sim.memo.recall(kind, lambda *_: _medians(sim, test, hints, cell_m), *same)


def _medians(sim: Simulation, test: Scans, hints: Hints, cell_m: float) -> Floats | None:
    scanner = sim.scanner("test")
    networks, local_db2 = scanner.networks, _local_db2(scanner.networks)
    if local_db2 and _has_even_multipath(networks):
        networks = _without_multipath(networks)
    else:
        local_db2 *= 2  # The cell's middle has multipath of its own.
    grid = sim.memo.recall(
        f"{cell_m} m cells", Grid.of, networks, scanner.settings.height_m, cell_m
    )
    if not len(grid.cells_m):
        return None
    medians_m = medians_on_grid(test.rss, hints, scanner, grid, local_db2)
    return medians_m[:, : test.positions.shape[1]]


def _without_multipath(networks: Networks) -> Networks:
    """The same world with only the smooth part of its shadowing, whose draws stay as they are."""
    world, shadowing = networks.world, networks.world.settings.shadowing
    sigma_db = world.spread().sigma_db * math.sqrt(1 - shadowing.local_share)
    smooth = shadowing.model_copy(update={"sigma_db": sigma_db, "local_share": 0.0})
    settings = world.settings.model_copy(update={"shadowing": smooth})
    return replace(networks, world=replace(world, settings=settings))
