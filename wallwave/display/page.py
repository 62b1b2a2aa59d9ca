"""The report: one HTML file that holds its tables and pictures, which are also saved beside it."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import jinja2
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

import wallwave
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.display.figure_layout import Draw, chart_figure, map_figure
from wallwave.display.floor_plan import plan_figure
from wallwave.display.style import render
from wallwave.display.table import Table
from wallwave.files.output import slug

_LONGEST_LISTING = 200_000


@dataclass(frozen=True)
class Picture:
    name: str
    """For its file."""
    caption: str
    draw: Callable[[], Figure]
    wide: bool = False

    @classmethod
    def chart(cls, name: str, caption: str, draw: Draw) -> Self:
        return cls(name, caption, partial(chart_figure, draw))

    @classmethod
    def maps(cls, name: str, caption: str, points_m: ArrayLike, *draws: Draw) -> Self:
        """Side by side, each of an area that holds `points_m`."""
        return cls(name, caption, partial(map_figure, draws, points_m), wide=len(draws) > 1)

    @classmethod
    def plan(cls, name: str, caption: str, sim: Simulation) -> Self:
        return cls(name, caption, partial(plan_figure, sim), wide=len(sim.building.floors) > 1)


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()
    notes: Sequence[str] = ()
    listing: str = ""
    """Shown as it is, folded away."""


def save_scenario(scenario: Scenario, folder: Path) -> Section:
    """Write the resolved scenario, and return the report's section on it."""
    text = scenario.to_yaml()
    (folder / "scenario.yaml").write_text(text, encoding="utf-8")
    about = "scenario.yaml, beside this file, has every setting and the seed, but no code."
    paragraphs = [scenario.description, about] if scenario.description else [about]
    return Section("Scenario", paragraphs, listing=text if len(text) < _LONGEST_LISTING else "")


def write_page(
    folder: Path, title: str, subtitle: str, sections: Sequence[Section], formats: Sequence[str]
) -> None:
    """Write `report.html`, and each picture to `figures/` as PNG and in the other `formats`."""
    (folder / "figures").mkdir()
    pictures = [picture for section in sections for picture in section.pictures]
    images = {picture: _save_picture(picture, folder / "figures", formats) for picture in pictures}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    page = templates.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        images=images,
        version=wallwave.__version__,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def _save_picture(picture: Picture, folder: Path, formats: Sequence[str]) -> str:
    """Returns the PNG file in base64."""
    figure, stem = picture.draw(), slug(picture.name)
    while (folder / f"{stem}.png").exists():
        stem += "+"
    pdf_last = sorted({"png", *formats}, key=lambda file_format: file_format == "pdf")
    files = {file_format: render(figure, file_format) for file_format in pdf_last}
    for file_format, content in files.items():
        (folder / f"{stem}.{file_format}").write_bytes(content)
    return base64.b64encode(files["png"]).decode()
