"""`calibrate`: from scans, and a plan if there is one, to a twin of the site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from localization.threads import serial_libraries
from simulator.errors import InputError
from simulator.scans import Scans
from simulator.scenario.conditions import field_defaults, set_keys, written_defaults
from simulator.scenario.radio import Neighbours
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.calibration.ap_places import UNLISTED
from wallwave.calibration.calibrated_model import CalibratedModel
from wallwave.calibration.calibrated_scenario import (
    ageing_overrides,
    measured_shadowing,
    phone_overrides,
)
from wallwave.calibration.correspondence import match_scans
from wallwave.calibration.held_out import hold_out
from wallwave.calibration.notes import about_calibration, doubts
from wallwave.calibration.self_check import self_check
from wallwave.calibration.site_fit import SiteFit
from wallwave.calibration.surveyed_site import FEWEST_PLACES, as_surveyed, blank_plan, survey_of
from wallwave.display.progress import Progress, no_progress
from wallwave.display.reportable import Reportable
from wallwave.files.paths import FilePath, is_path, site_name
from wallwave.files.scenarios import files_of
from wallwave.scans.reader import read_scans
from wallwave.simulation.scenario import as_scenario, as_simulation

_FULL_SURVEY = 100
"""So many places are a survey to localize with. Fewer are spot measurements for the fit."""


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(CalibratedModel, Reportable):
    """A twin of a site, and how far to trust it. `calibrate` makes it, and `save` writes it.

    Attributes:
        scenario: The twin, which is an ordinary scenario.
        conclusion: In a sentence or two, whether its forecasts can be relied on.
        self_check: A DataFrame of the `survey` beside the `twin`: each method's mean error in
            metres, and the statistics of `describe`.
        parameters: A DataFrame with each one's `prior`, its `value`, and the `low` and `high` ends
            of its 95 % interval.
        held_out: A DataFrame of each model's error in dB, at places that it was not fitted on.
        notes: What was assumed, changed, or could not be fitted.

    Example:
        >>> import wallwave as ww
        >>> plan = ww.load_scenario("two-rooms", {"survey.scans": 2})
        >>> calibration = ww.calibrate(plan, ww.Simulation(plan).survey(), validate=False)
        >>> exponent = calibration.parameters.loc["exponent"]
        >>> bool(exponent.low < plan.propagation.exponent < exponent.high)
        True
    """

    @property
    def _name(self) -> str:
        return f"{self.scenario.name} calibrated"

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.calibration.report import write_calibration_report

        write_calibration_report(self, folder, formats)


def calibrate(
    scenario: Scenario | Simulation | FilePath | None,
    scans: Scans | FilePath,
    *,
    overrides: Mapping[str, Any] | None = None,
    condition: bool = True,
    first_floor: int | None = None,
    trust_positions: bool = False,
    validate: bool = True,
    progress: Progress = no_progress,
    **read_options: Any,
) -> Calibration:
    """Make a twin of a real site: a scenario that is fitted to scans from there.

    It fits the propagation, each AP's place, power and antenna, the phones and the noise. Without
    a scenario, it also finds the floors and the surveyed area.

    Args:
        scenario: The plan and the APs that are known, whose values are the priors; or None.
        scans: `Scans` or a file. Of a file with a training and a test half, the first is used.
        overrides: Changes to the scenario before the fit, by dotted key.
        condition: Store the measured shadowing, so that the twin's signal agrees with the scans.
        first_floor: The scans' number for the plan's lowest floor, where that is not evident.
        trust_positions: Go on even if the scans fit the plan better when mirrored or moved.
        validate: Score the model on held-out places and run the self-check, which takes longer
            than the fit.
        progress: Is called with the percentage of the work that is done, and 100.
        read_options: Those of `read_scans`.

    Returns:
        A `Calibration`, whose `scenario` is the twin.

    Example:
        >>> import wallwave as ww
        >>> scans = ww.Simulation(ww.load_scenario("two-rooms", {"survey.scans": 2})).survey()
        >>> twin = ww.calibrate(None, scans, validate=False).scenario
        >>> len(ww.Simulation(twin).survey()) == len(scans)
        True
    """
    inputs = files_of(scenario)
    name = site_name(scans) if is_path(scans) else "survey"
    if not isinstance(scans, Scans):
        inputs += (Path(scans),) if is_path(scans) else ()
        scans = read_scans(scans, **read_options)
    elif read_options:
        raise InputError(f"{', '.join(read_options)}: only a file of scans takes reading options")
    if not (np.isfinite(scans.positions).all() and not np.isinf(scans.rss).any()):
        raise InputError("positions must be finite, and readings finite or NaN for not heard")
    if scans.blind.all():
        raise InputError("the survey is empty: no scan hears any AP; check `not_heard=`")
    if blank := scenario is None:
        scenario, floor = blank_plan(scans, f"{name} twin")
        scans, first_floor = replace(scans, floor=floor), None
    given = as_simulation(scenario, overrides)
    guessed = _guessed_keys(given.scenario)
    match = match_scans(given, scans, first_floor, trust_positions, blank)
    points, scan_count = survey_of(match.scans.positions[:, :2], np.asarray(match.scans.floor))

    def stage(first: int, last: int) -> Progress:
        return lambda done, total: progress(first + (last - first) * done // total, 100)

    with serial_libraries():
        site = SiteFit.of(match, guessed, stage(0, 50 if validate else 100))
        validation = hold_out(site, stage(50, 70)) if validate else None
    notes = [*scans.notes, *about_calibration(site, validation, guessed)]
    twin = as_scenario(site.scenario, _finishing_touches(given, site, condition, blank))
    if "changes.ageing" in guessed and (ageing := ageing_overrides(twin)):
        twin = as_scenario(twin, ageing)
        notes.append(
            f"Scaled changes.ageing to {twin.changes.ageing:.2g}: shadowing this large stands in "
            "for walls, which do not age."
        )
    surveyed = {} if blank else as_surveyed(Simulation(twin), points, scan_count)
    if surveyed and len(points) >= _FULL_SURVEY and not _says_where(given.scenario):
        stated = {
            f"{key}.scans": getattr(twin, key).scans
            for key in surveyed
            if "scans" in getattr(twin, key).model_fields_set
        }
        twin = as_scenario(twin, surveyed | stated)
        notes.append(
            "The twin surveys where the scans were taken, and tests over that area. For the whole "
            "plan, set survey.points to null and test.points to 500."
        )
    check = None
    if validate and len(points) >= FEWEST_PLACES:
        alike = Simulation(twin.with_overrides(surveyed))
        check = self_check(scans, len(points), alike, stage(70, 100))
    progress(100, 100)
    fitted = site.estimates, site.means, validation, check
    return Calibration(
        twin, *fitted, tuple(doubts(site)), (*doubts(site), *notes), len(match.scans), inputs=inputs
    )


def _says_where(scenario: Scenario) -> bool:
    """Whether the scenario's author chose where to survey or to test."""
    return any(
        getattr(section, key) != type(section).model_fields[key].default
        for section in (scenario.survey, scenario.test)
        for key in section.model_fields_set & {"spacing_m", "only", "share", "points", "walks"}
    )


def _finishing_touches(
    given: Simulation, site: SiteFit, condition: bool, blank: bool
) -> dict[str, Any]:
    """Overrides for the phones, the measured shadowing, and who is a neighbour."""
    calibrated, means = Simulation(site.scenario), site.means
    changed = phone_overrides(given.scenario, means, site.estimates)
    if condition:
        measured = measured_shadowing(calibrated, means, site.fit, site.estimates)
        changed["propagation.shadowing.measured"] = measured
    unlisted = {names[0] for trust, names in site.match.boxes if trust == UNLISTED and not blank}
    hull = shapely.union_all([plan.area for plan in calibrated.building.floors]).convex_hull
    own = (*calibrated.access_points[: calibrated.own_ap_count], *calibrated.networks().impostors)
    outside = [
        ap for ap in own if ap.name in unlisted and not hull.intersects(shapely.Point(ap.at))
    ]
    neighbours_heard = means.heard_count[:, site.match.sim.own_ap_count :].any()
    if 0 < len(outside) < calibrated.own_ap_count:
        changed["access_points"] = [ap for ap in own if ap not in outside]
        changed["neighbours"] = [*calibrated.access_points[calibrated.own_ap_count :], *outside]
    elif isinstance(given.scenario.neighbours, Neighbours) and not neighbours_heard:
        changed["neighbours"] = given.scenario.neighbours
    return changed


def _guessed_keys(scenario: Scenario) -> set[str]:
    """The keys whose value only `conditions` chose. The scans overrule those."""
    stated = set_keys(scenario).keys() - written_defaults(scenario)
    return field_defaults(scenario).keys() - stated if scenario.conditions == "field" else set()
