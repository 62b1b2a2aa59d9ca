"""`describe`: how like real surveys some scans are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from localization.places import reference_points
from simulator.scans import Scans
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.display.reportable import Reportable
from wallwave.files.paths import FilePath, site_name
from wallwave.files.scenarios import files_of
from wallwave.realism.comparison import Comparison
from wallwave.realism.statistics import site_statistics
from wallwave.realism.tables import comparison_table
from wallwave.scans.reader import read_split
from wallwave.scoring.evaluate import measured_site
from wallwave.scoring.open_site import is_scenario, open_site
from wallwave.scoring.sites import Site, heard_survey
from wallwave.simulation.scenario import as_simulation


@dataclass(frozen=True, eq=False, repr=False)
class Description(Comparison, Reportable):
    """What `describe` returns. Start with the DataFrame `statistics`; `save` writes the report.

    Attributes:
        site: The `survey` and the `test` that were described.
        values: Each statistic by name; NaN where the scans cannot give it.
        ble: Whether the real range includes the survey of BLE beacons.

    Example:
        >>> import wallwave as ww
        >>> ww.describe("two-rooms").statistics.columns.tolist()
        ['value', 'real_low', 'real_high', 'verdict']
    """

    def __repr__(self) -> str:
        return f"{self.site.name}: {self.description}\n{self.statistics.round(3)}"

    @property
    def _name(self) -> str:
        return f"{self.site.name}-described"

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.realism.report import write_description_report

        write_description_report(self, folder, formats)

    def _repr_html_(self) -> str:
        return comparison_table(self).to_html()


def describe(
    source: Scans | Simulation | Scenario | FilePath,
    test: Scans | FilePath | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    ble: bool | None = None,
    **read_options: Any,
) -> Description:
    """The statistics of simulated or measured scans, beside the range of public surveys.

    Args:
        source: A survey, as `Scans` or a file; or a scenario, its name, or a `Simulation`.
        test: Scans on which to score `wknn`. Without them, a survey is cross-validated.
        overrides: Changes to a scenario, by dotted key.
        ble: Include the survey of BLE beacons in the range. By default, only for a scenario
            that has beacons.
        **read_options: Those of `read_scans`.

    Returns:
        A `Description`: `statistics` is a table with a row for each, and `outside` names those
        beyond the real range. Shares run from 0 to 1.

    Example:
        >>> import wallwave as ww
        >>> len(ww.describe("two-rooms", overrides={"conditions": "ideal"}).outside) > 0
        True
    """
    if test is None and not (is_scenario(source) or overrides):
        site = _survey_alone(source, read_options)
    elif isinstance(opened := open_site((source, test), overrides, **read_options), Site):  # type: ignore[arg-type]
        site = opened
    else:
        sim = as_simulation(opened).possible_world()
        site = Site.simulated(sim, heard_survey(sim), sim.test())
        if ble is None:
            ble = any(ap.band == "ble" for ap in sim.networks().radios.access_points)
    inputs = (*files_of(source), *files_of(test))
    return Description(site, site_statistics(site), bool(ble), inputs=inputs)


def _survey_alone(source: Any, read_options: dict[str, Any]) -> Site:
    survey, test = (
        (source, None) if isinstance(source, Scans) else read_split(source, **read_options)
    )
    name = site_name(source)
    # A log of one place cannot be cross-validated, but still shows the noise.
    if test is None and len(reference_points(survey.positions)[0]) == 1 and not survey.blind.all():
        return Site(name, survey, survey, notes=survey.notes)
    return replace(measured_site(survey, test), name=name)
