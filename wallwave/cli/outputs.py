"""Where a command writes, and how it says so."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wallwave.cli import console

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wallwave.experiments.outcome import Outcome
    from wallwave.report.table import Table
    from wallwave.scenario_files import Scenario

Force = Annotated[bool, typer.Option("--force", help="Replace what an earlier run wrote there.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document in place of tables.")]
Formats = Annotated[
    list[str] | None,
    typer.Option("--format", metavar="pdf|svg", help="Also write the figures so. Repeatable."),
]


def _out(what: str) -> Any:
    return typer.Option("--out", "-o", help=f"{what}; by default a new one in results/.")


@dataclass
class Output:
    out: Annotated[Path | None, _out("A folder")] = None
    force: Force = False
    as_json: Json = False

    def check(self, *inputs: Path | None) -> None:
        """Refuse a destination that is taken, or holds an input, before the work is done."""
        self._check(self.out, inputs, folder=True)

    def show(self, *parts: "str | Table", notes: Iterable[str] = ()) -> None:
        """Print results for people. Under `--json`, only the notes, which go to stderr."""
        if not self.as_json:
            console.show(*parts)
        console.notes(notes)

    def finish(self, document: dict[str, Any], **written: Path) -> None:
        """Print the JSON document, if it is wanted, and what was written."""
        if self.as_json:
            console.show_json(document | {kind: str(path) for kind, path in written.items()})
        for kind, path in written.items():
            label, file = ("report", path / "report.html") if kind == "folder" else (kind, path)
            console.say(f"{label.capitalize()}: {file}")

    def _check(self, path: Path | None, inputs: Iterable[Path | None], *, folder: bool) -> None:
        from wallwave.output import check_free, check_not_input

        if path is not None:
            check_not_input(path, filter(None, inputs))
            check_free(path, force=self.force, folder=folder)


@dataclass
class Report(Output):
    formats: Formats = None

    def check(self, *inputs: Path | None) -> None:
        from wallwave.output import check_figure_formats

        check_figure_formats(self.formats or ())
        super().check(*inputs)

    def write(self, outcome: "Outcome") -> Path:
        return outcome.save(self.out, formats=self.formats or (), force=self.force)

    def save(self, outcome: "Outcome") -> None:
        self.finish(outcome.to_dict(), folder=self.write(outcome))


@dataclass
class NewScenario(Output):
    out: Annotated[Path | None, _out("A .yaml file or a folder")] = None

    @property
    def own_file(self) -> Path | None:
        """`out`, if it names the scenario's file and not a folder."""
        from wallwave.scenario_files import is_scenario_path

        return self.out if self.out and is_scenario_path(self.out) else None

    def check(self, *inputs: Path | None) -> None:
        self._check(self.out, inputs, folder=not self.own_file)


@dataclass
class ScenarioWithReport(NewScenario):
    """With `--out NAME.yaml`, the report goes in the folder `NAME.report` beside it."""

    formats: Formats = None

    def check(self, *inputs: Path | None) -> None:
        super().check(*inputs)
        self._report.check(*inputs)

    def save(self, outcome: "Outcome", scenario: "Scenario") -> None:
        folder = self._report.write(outcome)
        if self.own_file:
            scenario.save(self.own_file, force=self.force)
        path = self.own_file or folder / "scenario.yaml"
        self.finish(outcome.to_dict(), scenario=path, folder=folder)

    @property
    def _report(self) -> Report:
        folder = self.own_file.with_suffix(".report") if self.own_file else self.out
        return Report(folder, self.force, self.as_json, self.formats)


@dataclass
class Picture(Output):
    out: Annotated[Path | None, _out("A .png, .pdf or .svg file")] = None

    def save(self, figure: "Figure", name: str) -> Path:
        from wallwave.output import check_figure_formats, fresh_path, new_file, slug
        from wallwave.plot.style import render

        path = self.out or fresh_path(name, ".png")
        path = path if path.suffix and not path.is_dir() else path / f"{slug(name)}.png"
        check_figure_formats([file_format := path.suffix[1:].lower()])
        with new_file(path, force=self.force) as draft:
            draft.write_bytes(render(figure, file_format))
        return path
