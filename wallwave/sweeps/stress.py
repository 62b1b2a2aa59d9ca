"""`stress`: running the standard suite of sweeps."""

from typing import Any

from simulator.errors import InputError
from simulator.scenario.changes import Changes
from simulator.scenario.measurement import Device
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.scoring.methods import with_methods
from wallwave.scoring.open_site import SiteSource
from wallwave.sweeps.execution import Execution
from wallwave.sweeps.measured import MeasuredSite, Subject, open_subject
from wallwave.sweeps.results import StressResult
from wallwave.sweeps.study import Study, methods_for, plan_cell
from wallwave.sweeps.suite import Stress, standard_suite


def stress(scenario: SiteSource, methods: Any = None, **options: Any) -> StressResult:
    """Run the standard suite of sweeps, and rank the methods under it.

    Measured scans get more noise, a phone's offset, dead APs, a thinner survey, fewer scans and
    wrong labels. A scenario gets the first three, and changes to its building and its effort.

    Args:
        scenario: A scenario or measured scans, as in `sweep`.
        methods: As in `run`.
        **options: `trials`, `overrides`, `workers`, `out` and the others in `help(ww.sweep)`.

    Returns:
        A `StressResult`, with the DataFrames `ranking` and `summary`, the `winner`, and each of the
        `sweeps` by name.

    Example:
        >>> import wallwave as ww
        >>> small = {"test.points": 20, "survey.spacing_m": 4, "survey.scans": 2}
        >>> result = ww.stress("distance", "wknn", overrides=small, trials=2, optimum=False)
        >>> result.ranking.columns[:3].tolist()
        ['method', 'at_rest_m', 'stressed_m']
    """
    settings, reading = Execution.among(options)
    given, path_loss = open_subject(scenario, **reading)
    named = methods_for(given, methods)
    studies: dict[str, Study] = {}
    groups: dict[str, list[str]] = {}
    steps: dict[str, float] = {}
    skipped = []
    # Each stress must start from the same baseline.
    site: Subject
    if isinstance(given, MeasuredSite):
        site, had_changes = (
            given.with_overrides({"changes": {}}),
            given.perturbation.changes != Changes(),
        )
    else:
        rest = plan_cell(
            with_methods(given, named), {"changes": _baseline_changes(given)}, named, {}
        ).scenario
        assert isinstance(rest, Scenario)
        site, had_changes = rest, rest.changes.model_dump() != given.changes.model_dump()
    if had_changes:
        skipped.append("The scenario's own changes are left out: the suite makes its own.")
    for item in standard_suite(site):
        if reason := _why_not(item, site):
            skipped.append(f"{item.name} is left out: {reason}.")
            continue
        cells = []
        for level in item.levels:
            try:
                cells.append(plan_cell(site, item.overrides(level), named, {item.axis: level}))
            except InputError as error:
                skipped.append(f"{item.name}: left out {error}")
        if cells:
            studies[item.name] = Study((item.axis,), tuple(cells))
            groups.setdefault(item.group, []).append(item.name)
            steps[item.name] = item.step
    results, store = settings.run("stress", site, list(studies.values()), path_loss)
    sweeps = dict(zip(studies, results, strict=True))
    result = StressResult(site, sweeps, groups, tuple(skipped), steps, inputs=results[0].inputs)
    return result.stored_in(store, settings.formats)


def _why_not(item: Stress, site: Subject) -> str:
    """Why a stress would do nothing on this site; empty if it applies."""
    if isinstance(site, MeasuredSite):
        has_no_repeats = item.name == "scans per point" and len(item.levels) == 1
        return "most places have only one scan" if has_no_repeats else ""
    if item.name == "wall loss" and not Simulation(site).building.walls:
        return "the building has no walls"
    if item.name in ("survey spacing", "scans per point") and site.survey.walks:
        return "the survey is made of walks"
    if item.name == "survey spacing" and site.survey.points is not None:
        return "the scenario lists its survey points"
    return ""


def _baseline_changes(scenario: Scenario) -> dict[str, Any]:
    """`changes` as the conditions choose them, but for those that the scenario turns down."""
    own, usual = scenario.changes, scenario.with_overrides({"changes": {}}).changes
    rest: dict[str, Any] = {"ageing": own.ageing} if own.ageing < usual.ageing else {}
    if own.device is None and usual.device is not None:
        rest["device"] = None
    elif (
        isinstance(own.device, Device)
        and isinstance(usual.device, Device)
        and own.device.offset_sd_db < usual.device.offset_sd_db
    ):
        rest["device"] = usual.device.model_copy(update={"offset_sd_db": own.device.offset_sd_db})
    return rest
