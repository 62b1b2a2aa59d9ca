"""What every result can do: be plain data, and be saved as a folder with a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wallwave.display.progress import task
from wallwave.files.output import check_figure_formats, new_results, protecting
from wallwave.files.paths import FilePath


@dataclass(frozen=True, eq=False, repr=False)
class Reportable:
    """A result's numbers as plain data, and a folder with a report."""

    inputs: tuple[Path, ...] = field(default=(), kw_only=True)
    """The files that it was made from, which `save` never replaces."""

    def to_dict(self) -> dict[str, Any]:
        """The numbers as plain data: what `--json` prints and `summary.json` holds.

        Example:
            >>> import wallwave as ww
            >>> list(ww.run("two-rooms", "wknn", optimum=False).to_dict()["methods"])
            ['wknn']
        """
        raise NotImplementedError

    def save(
        self, folder: FilePath | None = None, *, formats: Sequence[str] = (), force: bool = False
    ) -> Path:
        """Write the tables, the figures and `report.html`, and return their folder.

        Args:
            folder: By default a new `results/<name>-<n>`.
            formats: Of the figures, besides PNG: "pdf" or "svg".
            force: Replace the results that are in the folder.

        Example:
            >>> import tempfile
            >>> import wallwave as ww
            >>> result = ww.describe("distance")
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     (result.save(folder) / "report.html").exists()
            True
        """
        return self._save(folder, formats, force=force)

    def _save(self, folder: FilePath | None, formats: Sequence[str], **replacing: bool) -> Path:
        check_figure_formats(formats)
        results = new_results(self._name, folder, self._manifest(), checksums=True, **replacing)
        with task("Writing the report"), protecting(self.inputs), results as (draft, final):
            self._write_report(draft, formats)
        return final

    @property
    def _name(self) -> str:
        """Of its folder."""
        raise NotImplementedError

    def _manifest(self) -> dict[str, Any]:
        return self.to_dict()

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        """Imports its report only now, since Matplotlib is slow to load."""
        raise NotImplementedError
