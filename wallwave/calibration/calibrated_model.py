"""What `calibrate` returns."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from wallwave.calibration.held_out import HeldOut
from wallwave.calibration.parameters import Parameters
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.self_check import SelfCheck
from wallwave.simulation.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class CalibratedModel:
    """The fitted parameters, the scenario that has them, and its held-out errors."""

    scenario: Scenario
    estimates: Parameters
    means: PlaceMeans
    validation: HeldOut | None
    """None where too few positions hear an AP to hold one out."""
    check: SelfCheck | None
    """None where there are too few places to cross-validate."""
    doubts: tuple[str, ...]
    """Why the survey is too thin for a twin."""
    notes: tuple[str, ...]
    scan_count: int
    """Cached copies included."""

    @property
    def description(self) -> str:
        """The size of the survey, in a line."""
        heard = self.means.heard_count.any(axis=0).sum()
        return (
            f"calibrated on {self.scan_count:,} scans of {heard:,} APs at "
            f"{len(self.means):,} positions, {self.scenario.conditions} conditions"
        )

    @property
    def parameters(self) -> "pd.DataFrame":
        """A row per parameter: its prior, its value, and the ends of its 95 % interval."""
        return _frame(self.to_dict()["parameters"], "parameter")

    @property
    def held_out(self) -> "pd.DataFrame":
        """A row per model: its error in dB at positions that it was not fitted on."""
        return _frame(self.to_dict()["held_out"], "model")

    @property
    def self_check(self) -> "pd.DataFrame":
        """The `survey` beside the `twin`: each method's mean error, and `describe`'s statistics."""
        return _frame(self.to_dict()["self_check"], "statistic")

    @property
    def conclusion(self) -> str:
        """How far the twin can be trusted."""
        if self.check is None:
            return " ".join(
                [*self.doubts, "The twin's forecasts were not checked against the survey."]
            )
        agrees = not any(self.check.disagreements())
        return " ".join(
            [*self.doubts, *([] if agrees and self.doubts else [self.check.conclusion])]
        )

    def to_dict(self) -> dict[str, Any]:
        """The parameters, the checks and the notes as plain data, which `--json` prints."""
        return {
            "name": self.scenario.name,
            "conditions": self.scenario.conditions,
            "seed": self.scenario.seed,
            "conclusion": self.conclusion,
            "scans": self.scan_count,
            "positions": len(self.means),
            "parameters": {name: asdict(parameter) for name, parameter in self.estimates.named()},
            "held_out": self.validation.scores() if self.validation else {},
            "self_check": self.check.to_dict() if self.check else {},
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        tables = (
            t.round(2).to_string(na_rep="")
            for t in (self.self_check, self.parameters, self.held_out)
            if len(t)
        )
        return "\n\n".join(
            [f"{self.scenario.name}: {self.description}\n{self.conclusion}", *tables]
        )


def _frame(rows: dict[str, dict[str, Any]], index: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows.values()), index=pd.Index(rows, name=index))
