"""A site's statistics beside those of the public surveys."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from wallwave.realism.public_figures import BLE_SURVEY, PUBLIC
from wallwave.realism.statistics import STATISTICS
from wallwave.scoring.sites import Site


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    site: Site
    values: dict[str, float]
    """NaN where the scans cannot give the statistic."""
    ble: bool
    """Whether the real range includes the survey of beacons."""

    @cached_property
    def public(self) -> pd.DataFrame:
        """A row for each statistic, and a column for each survey that makes up the real range."""
        return pd.DataFrame(PUBLIC).drop(columns=[] if self.ble else [BLE_SURVEY])

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """`value`, `real_low`, `real_high` and `verdict`: within, below, above or unknown."""
        table = pd.DataFrame({"value": self.values}).rename_axis("statistic")
        table["real_low"], table["real_high"] = self.public.min(axis=1), self.public.max(axis=1)
        return table.assign(verdict=[_verdict(*row) for row in table.itertuples()])

    @property
    def outside(self) -> list[str]:
        """The names of the statistics that lie outside the range of the public surveys."""
        return list(self.statistics.index[self.statistics.verdict.isin(["below", "above"])])

    @property
    def description(self) -> str:
        """The size of the survey, in a line."""
        survey, sim = self.site.survey, self.site.simulation
        about = sim and f", {sim.scenario.conditions} conditions, seed {sim.scenario.seed}"
        return f"{len(survey):,} survey scans of {len(survey.ap_names):,} APs{about or ''}"

    @property
    def conclusion(self) -> str:
        """Which statistics lie outside the real range, in a sentence."""
        if not self.outside:
            return "Every statistic that these scans give lies within the real range."
        labels = "; ".join(STATISTICS[key].label for key in self.outside)
        return f"Outside the real range: {labels}."

    @property
    def notes(self) -> list[str]:
        """Notes on the scans, and what each unknown statistic would need."""
        lacking: dict[str, list[str]] = {}
        for key in self.statistics.index[self.statistics.verdict == "unknown"]:
            lacking.setdefault(STATISTICS[key].needs, []).append(STATISTICS[key].label)
        notes = [f"{'; '.join(labels)}: needs {needs}." for needs, labels in lacking.items()]
        noisy = self.statistics.verdict["scan_sd_median_db"] == "above"
        if noisy and not self.ble and self.site.simulation is None:
            notes.append("BLE beacons are noisier than Wi-Fi; for them, give `ble=True`.")
        return [*self.site.notes, *notes]

    def to_dict(self) -> dict[str, Any]:
        """The `statistics` and the `notes` as plain data, which `--json` prints."""
        document: dict[str, Any] = {"name": self.site.name}
        if sim := self.site.simulation:
            scenario = sim.scenario
            document |= {"seed": scenario.seed, "trial": sim.trial}
            document["conditions"] = scenario.conditions
        return document | {
            "statistics": self.statistics.to_dict("index"),
            "outside": self.outside,
            "real_surveys": list(self.public.columns),
            "notes": self.notes,
        }


def _verdict(key: str, value: float, low: float, high: float) -> str:
    """Compared after rounding, since the public surveys' values are stored rounded."""
    if math.isnan(value):
        return "unknown"
    value, low, high = (float(STATISTICS[key].text(each)) for each in (value, low, high))
    return "below" if value < low else "above" if value > high else "within"
