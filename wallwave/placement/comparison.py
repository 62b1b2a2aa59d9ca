"""What `place` found."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simulator.simulation import Simulation
from wallwave.placement.layout_score import LayoutScore
from wallwave.placement.search import Coverage
from wallwave.simulation.scenario import Scenario


@dataclass(frozen=True, eq=False, repr=False)
class LayoutComparison:
    """The placed layout beside the scenario's own, a grid and random ones."""

    scenario: Scenario
    """With the APs placed, and a generated building written out."""
    original: Scenario
    kept: tuple[str, ...]
    method: str
    scores: dict[str, LayoutScore]
    """Of the layouts "before", "random", "grid" and "placed", in the same trials."""
    curve_scores: dict[int, LayoutScore]
    target_error_m: float | None = None
    coverage: Coverage | None = None

    def __repr__(self) -> str:
        return f"Placement({self.scenario.name!r}: {self.description})"

    @property
    def count(self) -> int:
        """How many APs the placed layout has, with those that were kept."""
        return self.scores["placed"].count

    @property
    def description(self) -> str:
        """The outcome, in a line."""
        score = self.scores["placed"]
        kept = f", {len(self.kept)} of them kept" if self.kept else ""
        trials = f"{self.method}, {len(score.mean_m)} fresh trials"
        trials += f", {self.scenario.conditions} conditions"
        return f"{self.count} APs{kept}; mean error {score.error_m} m ({trials})"

    @property
    def access_points(self) -> pd.DataFrame:
        """Where to mount them and how to set them, in columns that `import_plan` reads."""
        world = Simulation(self.scenario).world()
        heights_m = world.ap_positions_m[:, 2] - world.building.elevations_m[world.ap_floor]
        rows = [
            {"name": ap.name, "x_m": ap.at[0], "y_m": ap.at[1], "floor": ap.floor}
            | {"height_m": round(height_m, 3), "frequency_ghz": ap.carrier_ghz}
            | {"power_dbm": ap.radiated_dbm, "kept": ap.name in self.kept}
            for ap, height_m in zip(world.access_points[: self.count], heights_m, strict=False)
        ]
        return pd.DataFrame(rows).set_index("name")

    @property
    def summary(self) -> pd.DataFrame:
        """A row a layout. `gain` is the share of its error that the placed layout saves."""
        placed, rows = self.scores["placed"], {}
        for name, score in self.scores.items():
            gain = placed.gain_over(score)
            rows[name] = {"count": score.count} | self._figures(score)
            rows[name] |= {"gain": gain.mean, "gain_low": gain.low, "gain_high": gain.high}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("layout")

    @property
    def curve(self) -> pd.DataFrame:
        """The error of the best layout found, by the count of APs."""
        rows = {count: self._figures(score) for count, score in self.curve_scores.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("count")

    def to_dict(self) -> dict[str, Any]:
        """The `access_points`, `summary` and `curve` as plain data, which `--json` prints."""
        return {
            "name": self.scenario.name,
            "conditions": self.scenario.conditions,
            "seed": self.scenario.seed,
            "method": self.method,
            "trials": len(self.scores["placed"].mean_m),
            "count": self.count,
            "mean_m": self.scores["placed"].error_m.mean,
            "target_error_m": self.target_error_m,
            "coverage_floor": self.coverage and self.coverage._asdict(),
            "access_points": self.access_points.reset_index().to_dict("records"),
            "layouts": self.summary.to_dict("index"),
            "curve": self.curve.reset_index().to_dict("records"),
        }

    def _figures(self, score: LayoutScore) -> dict[str, float]:
        mean_m, low_m, high_m = score.error_m
        figures = {"mean_m": mean_m, "low_m": low_m, "high_m": high_m}
        figures["trial_p5_m"], figures["trial_p95_m"] = np.percentile(score.mean_m, [5, 95])
        figures["p90_m"] = float(np.percentile(score.errors_m, 90))
        figures["signal_p5_dbm"] = float(np.percentile(score.strongest_dbm, 5))
        if self.coverage:
            figures["covered"] = score.covered(self.coverage.least_dbm).mean
        return figures
