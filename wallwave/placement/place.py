"""`place`: the best positions for so many APs, or the fewest APs that are good enough."""

import bisect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simulator.errors import InputError
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.display.reportable import Reportable
from wallwave.files.paths import FilePath
from wallwave.files.scenarios import files_of
from wallwave.placement.comparison import LayoutComparison
from wallwave.placement.layout_score import LayoutScore
from wallwave.placement.mounts import Area, Mounts
from wallwave.placement.planner import Planner
from wallwave.placement.search import Coverage
from wallwave.scoring.methods import OPTIMUM, NamedMethod, resolve_methods
from wallwave.simulation.scenario import as_simulation

MAX_PLACED_APS = 300
_CURVE_SHARES = (0.5, 0.75, 1.25, 1.5)
"""The other counts of APs that the curve shows, as shares of the count placed."""
_BEST_RATE = 0.6
"""Over several doublings of the APs, each leaves at least this share of the error."""
_THOROUGH_GAIN = 0.05
"""A thorough search is hardly ever this much better than a quick one."""


@dataclass(frozen=True, eq=False, repr=False)
class Placement(LayoutComparison, Reportable):
    """What `place` returns: a layout, and how it did on trials that took no part in choosing it.

    Start with the DataFrames `access_points`, `summary` and `curve`. `save` writes the report.

    Attributes:
        scenario: With the APs placed, and a generated building written out.
        original: The scenario before.
        kept: The names of the APs that stayed.
        method: The label of the localizer that scored the layouts.
        scores: Behind `summary`: of the layouts "before", "random", "grid" and "placed".
        curve_scores: Behind `curve`: of the best layout for each count of APs.
        target_error_m: As it was given.
        coverage: The `least_dbm` that was required, and at what `share` of the places.

    Example:
        >>> import wallwave as ww
        >>> ww.place("distance", 1, trials=2, effort=0.01).summary["count"].to_dict()
        {'before': 3, 'random': 1, 'grid': 1, 'placed': 1}
    """

    @property
    def _name(self) -> str:
        return f"{self.scenario.name} placed"

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.placement.report import write_placement_report

        write_placement_report(self, folder, formats)


def place(
    scenario: Scenario | Simulation | FilePath,
    count: int | None = None,
    *,
    target_error_m: float | None = None,
    keep: str | Sequence[str] = (),
    allow: str | Sequence[Area] = (),
    avoid: str | Sequence[Area] = (),
    min_rss_dbm: float | None = None,
    coverage: float = 0.95,
    method: Any = None,
    trials: int = 30,
    effort: float = 1.0,
    overrides: Mapping[str, Any] | None = None,
    status: Callable[[str], None] = lambda doing: None,
) -> Placement:
    """Find where APs give the lowest mean error, or the fewest APs that reach a target.

    Args:
        scenario: A `Scenario`, its file or bundled name, or a `Simulation`.
        count: How many APs, up to 300; by default as many as there are.
        target_error_m: In place of `count`: the mean error to reach with the fewest APs.
        keep: The names of the APs that stay, or "all". They are part of the count.
        allow: Where APs may go; by default anywhere. Each area is a room's name, "corridors", or
            x0, y0, x1, y1 in metres and optionally a floor.
        avoid: Where they may not, in the same form.
        min_rss_dbm: A signal that the strongest AP must reach, such as -67.
        coverage: The share of the places where it must reach that, up to 1.
        method: The localizer that scores the layouts; by default the scenario's first, or `wknn`.
        trials: How many fresh trials confirm the result; at least 2.
        effort: Scales the number of starts that the search makes.
        overrides: Changes to the scenario, by dotted key.
        status: Is called with a line about what the search is doing.

    Returns:
        A `Placement`, with the DataFrame `access_points` and the new `scenario`.

    Example:
        >>> import wallwave as ww
        >>> placed = ww.place("distance", 2, keep="AP1", trials=2, effort=0.01)
        >>> placed.access_points["kept"].tolist()
        [True, False]
    """
    if count is not None and target_error_m is not None:
        raise InputError("give either `count=` or `target_error_m=`, not both")
    if count is not None and not 1 <= count <= MAX_PLACED_APS:
        raise InputError(f"`count=` is 1 to {MAX_PLACED_APS}; place a larger site part by part")
    if target_error_m is not None and not 0 < target_error_m < math.inf:
        raise InputError("`target_error_m=` is a mean error in metres, above 0")
    if min_rss_dbm is not None and not -200 <= min_rss_dbm < 0:
        raise InputError("`min_rss_dbm=` is a signal in dBm, below 0, such as -67")
    if not 0 < coverage <= 1:
        raise InputError("`coverage=` is a share of the floor, up to 1, such as 0.95")
    if not 2 <= trials <= 10_000:
        raise InputError("`trials=` is 2 to 10,000")
    if not 0 < effort <= 100:
        raise InputError("`effort=` is above 0 and at most 100; 1 is the usual")

    sim = as_simulation(scenario, overrides)
    localizer = _method(method, sim.scenario)
    required = None if min_rss_dbm is None else Coverage(min_rss_dbm, coverage)
    mounts = Mounts.within(sim.building, _listed(allow), _listed(avoid))
    planner = Planner(sim, _listed(keep), mounts, required, localizer, trials, effort, status)
    before = planner.before()
    if target_error_m is None:
        count = count or sim.own_ap_count
        _place_so_many(planner, count)
    else:
        count = _fewest(planner, target_error_m)
    others = {round(count * share) for share in _CURVE_SHARES} | {count + 1}
    for other in sorted(others) if len(planner.layouts) <= len(_CURVE_SHARES) else ():
        if max(1, len(planner.kept)) <= other <= MAX_PLACED_APS:
            planner.best_score(other)

    curve = {number: found.score for number, found in sorted(planner.layouts.items())}
    return Placement(
        scenario=planner.scenario_of(planner.layouts[count].layout),
        original=planner.as_given,
        kept=tuple(ap.name for ap in planner.kept),
        method=localizer.label,
        scores={
            "before": before,
            "random": planner.baseline(count, "random"),
            "grid": planner.baseline(count, "grid"),
            "placed": curve[count],
        },
        curve_scores=curve,
        target_error_m=target_error_m,
        coverage=required,
        inputs=files_of(scenario),
    )


def _listed(values: Any) -> Any:
    """One name or one rectangle stands for a list of it."""
    is_one = isinstance(values, str) or (len(values) and isinstance(values[0], int | float))
    return [values] if is_one else values


def _method(method: Any, scenario: Scenario) -> NamedMethod:
    given = resolve_methods(method or (None if scenario.methods else "wknn"), scenario)
    real = [each for each in given if each.name != OPTIMUM]
    if not real or (method and len(given) > 1):
        raise InputError("a placement is confirmed with one real localizer, as in `method='wknn'`")
    return real[0]


def _place_so_many(planner: Planner, count: int) -> None:
    if count < len(planner.kept):
        problem = f"`count=` includes the {len(planner.kept)} APs that are kept"
        raise InputError(f"{problem}; raise it, or keep fewer")
    if count > MAX_PLACED_APS:
        raise InputError(f"at most {MAX_PLACED_APS} APs are placed at once; give `count=`")
    score = planner.best_score(count, thorough=True)
    if planner.coverage and not score.covers(planner.coverage):
        raise _shortfall(score, planner.coverage, "raise `count=`, or lower `min_rss_dbm=`")


def _shortfall(score: LayoutScore, coverage: Coverage, cure: str) -> InputError:
    share = score.covered(coverage.least_dbm).mean
    reach = f"{score.count} APs reach {coverage.least_dbm:g} dBm at {share:.1%} of places"
    return InputError(f"at best, {reach}, short of {coverage.share:.1%}; {cure}")


def _fewest(planner: Planner, target_m: float) -> int:
    """Double the count until it is enough, bisect, then search the answer thoroughly."""

    def enough(count: int, *, thorough: bool = False, slack: float = 0.0) -> bool:
        score = planner.best_score(count, thorough=thorough)
        return score.covers(planner.coverage) and score.error_m.high <= target_m * (1 + slack)

    least = max(1, len(planner.kept))
    low, high = least, max(4, least)
    while not enough(high):
        _refuse_if_hopeless(planner, high, target_m)
        low, high = high + 1, min(2 * high, MAX_PLACED_APS)
    count = bisect.bisect_left(range(high), True, lo=low, key=enough)
    while not enough(count, thorough=True):
        _refuse_if_hopeless(planner, count, target_m)
        count += 1
    while (
        count > least
        and enough(count - 1, slack=_THOROUGH_GAIN)
        and enough(count - 1, thorough=True)
    ):
        count -= 1
    return count


def _refuse_if_hopeless(planner: Planner, count: int, target_m: float) -> None:
    """Each doubling of the APs gains less than the last, so the last shows what is in reach."""
    score = planner.best_score(count)
    doublings = math.log2(MAX_PLACED_APS / count)
    rate, half = _BEST_RATE, planner.layouts.get(count // 2)
    # Until every floor has a few APs, a doubling may gain less than the next.
    if half and count >= 16 * len(np.unique(score.places[..., 2])):
        rate = min(score.error_m.mean / max(half.score.error_m.mean, 1e-9), 1)
    if planner.coverage and doublings <= 0 and not score.covers(planner.coverage):
        raise _shortfall(score, planner.coverage, "lower `min_rss_dbm=`, or widen `allow=`")
    if doublings <= 0 or score.error_m.mean * rate**doublings > target_m:
        raise InputError(
            f"a mean error of {target_m:g} m is out of reach: {count} APs give {score.error_m} m, "
            f"and {MAX_PLACED_APS} would not be enough; raise `target_error_m=`, survey more "
            "densely with `overrides={'survey.spacing_m': 1}`, or try another `method=`"
        )
