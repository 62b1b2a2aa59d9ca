"""What `sweep` and `stress` return: scores that can be shown and saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from wallwave.display.reportable import Reportable
from wallwave.sweeps.store import Store
from wallwave.sweeps.stress_scores import StressScores
from wallwave.sweeps.sweep_scores import SweepScores
from wallwave.sweeps.tables import ranking_table, sweep_table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Resumable(Reportable):
    """An outcome of stored trials, whose folder a rerun recognises as its own."""

    store: Store | None = None

    @property
    def folder(self) -> Path | None:
        """Where it was written, if it was."""
        return self.store.folder if self.store else None

    def stored_in(self, store: Store | None, formats: Sequence[str]) -> Self:
        """Internal: with its report written beside its trials, if they were kept."""
        stored = replace(self, store=store)
        if store is not None:
            stored._save(store.folder, formats, force=store.force, update=True)
            store.forget_others()
        return stored

    def _manifest(self) -> dict[str, Any]:
        digest = self.store.fingerprint if self.store else ""
        return self.to_dict() | {"complete": True, "fingerprint": digest}


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult(SweepScores, Resumable):
    """What `sweep` returns: each method's metrics in each cell and trial.

    A level is one value of a varied key, and a cell is one level of each key. Start with the
    DataFrames `summary`, `differences` and `table`. `save` writes them with the report.

    Attributes:
        scenario: The one that repeats this sweep, or the measured scans that took its place.
        keys: The one or two that were varied.
        levels: For each cell, the level of each key.
        scores: The rows of `table`: by trial, then by cell, then by method.
        notes: A part of the `remarks`.
        choices: The rows of `tuned`.

    Example:
        >>> import wallwave as ww
        >>> result = ww.sweep("distance", {"knn.k": [1, 3]}, "knn", trials=3, optimum=False)
        >>> result.levels, result.values("knn", "p90_m").shape
        (((1,), (3,)), (2, 3))
    """

    @property
    def _name(self) -> str:
        return f"{self.scenario.name} sweep"

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.sweeps.report import write_sweep_report

        write_sweep_report(self, folder, formats)

    def _repr_html_(self) -> str:
        return sweep_table(self).to_html()


@dataclass(frozen=True, eq=False, repr=False)
class StressResult(StressScores, Resumable):
    """What `stress` returns. Start with the DataFrame `ranking`; `save` writes the report.

    Attributes:
        scenario: The scenario before any stress, or the measured scans.
        sweeps: A `SweepResult` for each stress, by name.
        groups: The names of the stresses, by the heading under which the report shows them.
        skipped: Which stresses were left out, and why.
        steps: For a stress of whole APs, the level that one AP is.

    Example:
        >>> import wallwave as ww
        >>> small = {"test.points": 20, "survey.spacing_m": 4, "survey.scans": 2}
        >>> result = ww.stress("distance", "wknn", overrides=small, trials=2, optimum=False)
        >>> result.stacked("table").columns[:3].tolist()
        ['stress', 'level', 'method']
    """

    @property
    def _name(self) -> str:
        return f"{self.scenario.name} stress"

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.sweeps.report import write_stress_report

        write_stress_report(self, folder, formats)

    def _repr_html_(self) -> str:
        return ranking_table(self).to_html()
