"""The options of `read_scans`, for every command that reads measured scans."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _column(of: str) -> Any:
    return _option("COLUMN", f"The column of {of}.")


@dataclass
class ScanOptions:
    x: Annotated[str | None, _column("x; any column goes by its name or its number from 1")] = None
    y: Annotated[str | None, _column("y")] = None
    z: Annotated[str | None, _column("heights")] = None
    floor: Annotated[str | None, _column("floors")] = None
    building: Annotated[str | None, _column("buildings")] = None
    room: Annotated[str | None, _column("rooms")] = None
    device: Annotated[str | None, _column("devices")] = None
    ap: Annotated[str | None, _column("AP names, with a row per reading")] = None
    rss: Annotated[str | None, _column("readings, with a row per reading")] = None
    scan: Annotated[str | None, _column("scan numbers, with a row per reading")] = None
    time: Annotated[str | None, _column("times")] = None
    walk: Annotated[str | None, _column("the walks' names")] = None
    last_seen: Annotated[str | None, _column("the times at which readings were taken")] = None
    position: Annotated[str | None, _column("x and y in one cell, such as (1.5, 2)")] = None
    positions_file: Annotated[
        list[Path] | None, _option("FILE", "Holds the positions; give one for each file of scans.")
    ] = None
    ap_columns: Annotated[
        list[str] | None, _option("PATTERN", "The APs' columns, such as 'WAP*' or 4-9. Repeatable.")
    ] = None
    ignore: Annotated[list[str] | None, _option("PATTERN", "Columns to skip. Repeatable.")] = None
    not_heard: Annotated[
        list[float] | None, _option("VALUE", "Stands for an AP that was not heard. Repeatable.")
    ] = None
    floor_height_m: Annotated[
        float | None, _option("M", "From one floor to the next, where the file has no heights.")
    ] = None
    unit: Annotated[
        str | None, _option("UNIT", "Of x and y: m, cm, mm, in, ft, degrees, or its metres.")
    ] = None
    unsigned: Annotated[bool, typer.Option("--unsigned", help="The readings lack their minus.")] = (
        False
    )
    time_unit: Annotated[str | None, _option("UNIT", "s, ms, us, ns, min or days.")] = None
    max_age_s: Annotated[
        float | None, _option("S", "Drop readings last seen longer ago than this; 5 by default.")
    ] = None
    sheet: Annotated[str | None, _option("NAME", "The sheet of a workbook.")] = None
    part: Annotated[str | None, _option("train|test", "One half of a file that holds both.")] = None
    same_site: Annotated[
        bool, typer.Option("--same-site", help="Pair two files although their APs are unlike.")
    ] = False
