"""`import`."""

from pathlib import Path
from typing import Annotated

import typer

import wallwave as ww
from simulator.errors import InputError
from wallwave.cli import options, outputs

_SIZES = (
    "Floors: {floors}; size: {size_m[0]:,.1f} x {size_m[1]:,.1f} m; area: {area_m2:,.0f} m2; "
    "walls: {walls:,}; rooms: {rooms:,}; doors: {doors:,}; APs: {access_points:,}"
)


def import_plan(
    plan: Annotated[
        list[Path],
        typer.Argument(
            metavar="PLAN",
            help="DXF, GeoJSON, IMDF, CSV, a picture or a robot's map.yaml; one file a floor, "
            "from the ground up.",
        ),
    ],
    overrides: options.Overrides,
    output: outputs.NewScenario,
    aps: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of APs: name, x_m, y_m.")
    ] = None,
    layer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=USE",
            help="A material, a loss in dB, door, window, outline, void or skip: 'A-WALL*=brick'. "
            "Other layers go by their names. Repeatable.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=USE",
            help="What a column of the walls' or the APs' table holds: 'Deck=floor', "
            "'H=height_ft', 'Notes=skip'. Repeatable.",
        ),
    ] = None,
    units: Annotated[
        str | None,
        typer.Option(
            metavar="m|mm|cm|in|ft",
            help="The plan's unit, whatever its file says, and that of APs that name none. "
            "A number is the unit's length in metres.",
        ),
    ] = None,
    crop: Annotated[
        str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="Keep this part; metres, unshifted.")
    ] = None,
    shift: Annotated[str, typer.Option(metavar="DX,DY", help="Add these metres.")] = "0,0",
    thickest: Annotated[
        float | None,
        typer.Option(
            metavar="M", help="Lines this close are one wall; by default 0.65. 0 keeps every line."
        ),
    ] = None,
    image: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Lay a picture, --image-width wide, under the preview."),
    ] = None,
    image_width: Annotated[
        float | None,
        typer.Option(metavar="M", help="The picture's width in metres, margins included."),
    ] = None,
    image_origin: Annotated[
        str, typer.Option(metavar="X,Y", help="Where the lower left corner of --image lies.")
    ] = "0,0",
) -> None:
    """Make a scenario of a floor plan, and draw a preview."""
    output.check()
    from wallwave.display.table import Table
    from wallwave.plans.import_plan import THICKEST_M

    imported = ww.import_plan(
        plan,
        aps=aps,
        layers=dict(map(_layer_use, layer or ())),
        columns=dict(map(_column_use, column or ())),
        units=units,
        crop=None if crop is None else options.metres(crop, "--crop", "X0,Y0,X1,Y1"),
        shift=options.metres(shift, "--shift", "DX,DY"),
        thickest_m=THICKEST_M if thickest is None else thickest,
        image_width_m=image_width,
        overrides=overrides.by_key(),
    )
    x_m, y_m = options.metres(image_origin, "--image-origin", "X,Y")
    preview = imported.preview(image, image_width, (x_m, y_m))
    written = imported.save(output.out, preview=preview, force=output.force)
    facts = imported.to_dict()
    used_first = sorted(imported.layers, key=lambda found: found.role == "skip")
    rows = [[found.name, f"{found.shapes:,}", found.use] for found in used_first]
    caption = "Change a layer's use with --layer NAME=MATERIAL or --layer NAME=skip."
    layers = Table(["layer", "shapes", "use"], rows, caption, text_columns=(0, 2))
    output.show(facts["description"], _SIZES.format_map(facts), layers, notes=imported.notes)
    output.finish(facts, **written._asdict())


def _column_use(text: str) -> tuple[str, str]:
    name, _, use = text.rpartition("=")
    if not (name and use):
        raise InputError(f"--column takes NAME=USE, as in --column Deck=floor; not '{text}'")
    return name, use


def _layer_use(text: str) -> tuple[str, str]:
    """A layer that is only named holds walls."""
    name, equals, use = text.rpartition("=")
    if equals and not (name and use):
        raise InputError(f"--layer takes NAME=USE, as in --layer WALL=brick; not '{text}'")
    return (name, use) if equals else (use, "wall")
