"""The report: one HTML file that holds its tables and pictures, which are also saved beside it."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

import wallwave
from wallwave.output import check_figure_formats, slug
from wallwave.plot.style import render
from wallwave.report.table import Table


@dataclass(frozen=True)
class Picture:
    name: str
    """For its file."""
    caption: str
    draw: Callable[[], Figure]
    wide: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()
    notes: Sequence[str] = ()
    listing: str = ""
    """Shown as it is, folded away."""


def write_page(
    folder: Path, title: str, subtitle: str, sections: Sequence[Section], formats: Sequence[str]
) -> None:
    """Write `report.html`, and each picture to `figures/` as PNG and in the other `formats`."""
    check_figure_formats(formats)
    (folder / "figures").mkdir()
    images = {}
    for picture in (picture for section in sections for picture in section.pictures):
        figure, stem = picture.draw(), slug(picture.name)
        while (folder / "figures" / f"{stem}.png").exists():
            stem += "+"
        for file_format in {"png", *formats}:
            (folder / "figures" / f"{stem}.{file_format}").write_bytes(render(figure, file_format))
        images[picture] = base64.b64encode(
            (folder / "figures" / f"{stem}.png").read_bytes()
        ).decode()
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
