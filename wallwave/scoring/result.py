"""What `run` and `evaluate` return: scores that can be shown and saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wallwave.display.reportable import Reportable
from wallwave.scoring.scores import Scores


@dataclass(frozen=True, eq=False, repr=False)
class Result(Scores, Reportable):
    """What `run` and `evaluate` return: each method's fixes (estimated positions) and errors.

    Start with the DataFrames `summary` and `fixes`. `save` writes them with the report.

    Attributes:
        site: The survey and the test.
        runs: For each method's label, its fitted `model`, and the `error` with which it failed.
        optimum: The Bayes estimator that knows the true radio map, if it was computed. Its `caveat`
            is empty if it is a true bound on the mean error.
        scenario: The one that repeats this run; None for measured scans.

    Example:
        >>> import wallwave as ww
        >>> result = ww.run("two-rooms", ["wknn", "knn"], optimum=False)
        >>> result.summary.index.tolist(), len(result.fixes)
        (['wknn', 'knn'], 1000)
        >>> result.positions["wknn"].shape, result.errors_m("wknn").shape
        ((500, 2), (500,))
    """

    @property
    def _name(self) -> str:
        return self.name

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.scoring.report import write_run_report

        write_run_report(self, folder, formats)

    def _repr_html_(self) -> str:
        from wallwave.scoring.tables import score_table

        return score_table(self).to_html()
