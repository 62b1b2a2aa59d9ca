"""The ink of a line drawing, or the occupied cells of a robot's map, as shapes to trace."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

import contourpy
import numpy as np
import pydantic
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from shapely import affinity

from simulator.arrays import Floats, Mask
from simulator.errors import InputError
from simulator.scenario.fields import Coordinate
from simulator.scenario.yaml_reading import read_yaml
from wallwave.plans.picture_files import FINEST_PIXEL_M, open_picture
from wallwave.plans.shapes import Drawing, DrawnShape, read_bytes
from wallwave.tables.cells import shown
from wallwave.tables.formats import refusing_unreadable

_COARSEST_PIXEL_M = 0.2  # Coarser pixels close the doorways.
_MOST_TRACED_PIXELS = 25_000_000
_MOST_BLOTS = 20_000
# Brightness as a share of the paper's. A hairline between two pixels leaves both half dark.
_INK = 0.7
_PAPER = 0.85
# Shares of the picture that may be ink, and that may be neither ink nor paper.
_MOST_INK = 0.3
_MOST_TINT = 0.1
_LARGEST_LETTER_M = 0.7
_LETTER_GAP_M = 0.25
_LARGEST_SPECK_M = 0.1  # A larger mark may be the mullion of a glass wall.
_WIDEST_PEN_M = 0.16
_THINNEST_SOLID_WALL_M = 0.07
_WIDEST_HOLLOW_WALL_M = 0.3
_WIDEST_INK_M = 1.5
_NARROWEST_PASSAGE_M = 0.5
_FREE_CELL = 25  # Of 255. A free cell is saved as 1, and an unknown one as 50.
_BY_HAND = "trace it by hand in the lab (`wallwave lab`)"


class _RobotMap(pydantic.BaseModel):
    """The `map.yaml` of ROS's map_server."""

    image: str
    resolution: Annotated[float, pydantic.Field(ge=0.001, le=1)]
    origin: tuple[Coordinate, Coordinate, Coordinate] = (0, 0, 0)
    negate: bool = False
    occupied_thresh: Annotated[float, pydantic.Field(gt=0, lt=1)] = 0.65
    mode: Literal["trinary", "scale"] = "trinary"


def read_robot_map(path: Path) -> Drawing:
    """Its `origin` is the x, y and yaw of the picture's lower left corner."""
    try:
        keys = _RobotMap.model_validate(read_yaml(read_bytes(path), str(path)))
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        problem = f"{first['loc'][0]}: {first['msg'].lower()}" if first["loc"] else "it has no keys"
        raise InputError(f"{path} is not a robot's occupancy map ({problem})") from None
    # It is often the picture's path on the robot.
    named = path.parent / keys.image
    with refusing_unreadable(path):
        picture = named if named.exists() else path.with_name(named.name)
        if not picture.is_file():
            problem = f"its image {shown(keys.image)} is missing"
            raise InputError(f"{path}: {problem}; put the picture beside this file")
    grey = np.asarray(open_picture(picture, math.inf).convert("L"))
    occupancy = grey if keys.negate else 255 - grey
    occupied = occupancy > 255 * keys.occupied_thresh
    if occupied.mean() > _MOST_INK and _has_filled_areas(occupied, keys.resolution):
        raise InputError(f"{picture} is largely occupied; check `negate`, or {_BY_HAND}")
    # A stray echo marks a cell or two on its own.
    occupied &= ndimage.correlate(occupied.astype(np.uint8), np.ones((5, 5), np.uint8)) > 2
    x_m, y_m, yaw = keys.origin
    cos, sin = math.cos(yaw), math.sin(yaw)
    layers = {"walls": occupied}
    # Where unknown cells surround it, what the robot saw is the floor, less its stray beams.
    seen = occupied | (occupancy <= _FREE_CELL)
    if seen[[0, -1]].mean() + seen[:, [0, -1]].mean() < 0.5:
        cells = math.ceil(_NARROWEST_PASSAGE_M / keys.resolution)
        layers["outline"] = _opened(ndimage.grey_closing(seen, size=cells), cells)
    shapes = [
        DrawnShape(name, affinity.affine_transform(blob, [cos, -sin, sin, cos, x_m, y_m]))
        for name, cells_in in layers.items()
        for blob in _ink_blobs(cells_in, keys.resolution, path)
    ]
    scale = f"{keys.resolution:g} m a pixel, as the file says"
    return Drawing(str(path), shapes, 1.0, scale, _pen_m(occupied, keys.resolution))


def read_picture(path: Path, width_m: float | None) -> Drawing:
    """A line drawing that is `width_m` wide, with the origin at its lower left corner."""
    if width_m is None or not 0 < width_m < 1e5:
        cure = "say how many metres wide the whole picture is with `image_width_m=`"
        if (robot := path.with_suffix(".yaml")).is_file():
            cure += f", or give {robot.name} if it is a robot's map"
        raise InputError(f"{path}: {cure}")
    grey = np.asarray(open_picture(path, width_m).convert("L"))
    pixel_m = width_m / grey.shape[1]
    if pixel_m > _COARSEST_PIXEL_M:
        problem = f"at {pixel_m:.2f} m a pixel, its doorways cannot be seen"
        raise InputError(f"{path}: {problem}; check `image_width_m=`, or {_BY_HAND}")
    scale = f"{pixel_m:.3g} m a pixel, from its width"
    step = max(int(FINEST_PIXEL_M / pixel_m), math.ceil(math.sqrt(grey.size / _MOST_TRACED_PIXELS)))
    pixel_m *= step
    ink = _ink(grey, min(step, *grey.shape), pixel_m, path)
    layers = _layers(ink, pixel_m)
    if not layers["walls"].any():
        problem = "it has no line as long as a wall"
        raise InputError(f"{path}: {problem}; check `image_width_m=`, or {_BY_HAND}")
    shapes = [DrawnShape(n, blob) for n in layers for blob in _ink_blobs(layers[n], pixel_m, path)]
    notes = ["a picture shows no materials; set them with `layers={'walls': 'brick'}`"]
    if "thin lines" in layers:
        cure = "`layers={'thin lines': 'wall'}` keeps them"
        notes.append(f"its walls are drawn solid, so thin lines were left out; {cure}")
    pen_m = _pen_m(layers["walls"], pixel_m)
    return Drawing(str(path), shapes, 1.0, scale, pen_m, notes=tuple(notes))


def _ink(grey: NDArray[np.uint8], step: int, pixel_m: float, path: Path) -> Mask:
    """Where the lines are, in blocks of `step` pixels. Refuses what is no line drawing."""
    darkest, paper, lightest = np.percentile(grey[::3, ::3], [0.1, 50, 99.9])
    if lightest - paper > paper - darkest and paper < 128:  # Light lines on a dark ground.
        grey, paper = 255 - grey, 255 - paper
    # A block is as dark as its darkest pixel, so that no hairline is lost.
    rows, columns = (size // step for size in grey.shape)
    grey = grey[-rows * step :, : columns * step].reshape(rows, step, columns, step).min((1, 3))
    ink = grey < _INK * paper
    tint = (grey < _PAPER * paper) & ~ndimage.maximum_filter(ink, 5)
    if ink.mean() > _MOST_INK or tint.mean() > _MOST_TINT or _has_filled_areas(ink, pixel_m):
        problem = "is not a drawing of lines on a plain ground, as it has shades or filled areas"
        raise InputError(f"{path} {problem}; {_BY_HAND}")
    return ink


def _has_filled_areas(ink: Mask, pixel_m: float) -> bool:
    """Whether much of the ink is in areas that are too wide for a wall."""
    return bool(_opened(ink, math.ceil(_WIDEST_INK_M / pixel_m)).sum() > ink.sum() / 4)


def _opened(ink: Mask, pixels: int) -> Mask:
    """A morphological opening: the ink that is at least this many pixels wide."""
    return ndimage.grey_opening(ink, size=min(pixels, max(ink.shape)), mode="constant")


def _pen_m(ink: Mask, pixel_m: float) -> float:
    """The width of the thinnest fifth of the ink; a pixel, if even that is a solid wall."""
    widths = range(1, int(_WIDEST_PEN_M / pixel_m) + 1)
    return pixel_m * next((n for n in widths if _opened(ink, n + 1).sum() < 0.8 * ink.sum()), 1)


def _lettering(ink: Mask, pixel_m: float) -> Mask:
    """Specks, and small patches that stand in a row. One that stands alone may be a pier."""
    labels, _ = ndimage.label(ink, np.ones((3, 3)))
    boxes = ndimage.find_objects(labels)
    size_m = pixel_m * np.array([0, *(max(s.stop - s.start for s in box) for box in boxes)])
    small = ink & (size_m <= _LARGEST_LETTER_M)[labels]
    words, _ = ndimage.label(ndimage.maximum_filter(small, math.ceil(_LETTER_GAP_M / pixel_m)))
    word = np.zeros(len(size_m), dtype=int)
    word[labels[small]] = words[small]
    return small & ((np.bincount(word)[word] > 1) | (size_m <= _LARGEST_SPECK_M))[labels]


def _layers(ink: Mask, pixel_m: float) -> dict[str, Mask]:
    """The walls, apart from lettering and, where they are drawn solid, from the thin lines."""
    marks = _lettering(ink, pixel_m)
    lines = ink & ~marks
    layers = {"walls": lines, "text and marks": marks}
    solid = max(3, round(_THINNEST_SOLID_WALL_M / pixel_m))
    if _opened(lines, solid).sum() > lines.sum() / 2:
        # A partition or a window beside solid walls may still be drawn as two thin faces.
        filled = ndimage.grey_closing(lines, size=math.ceil(_WIDEST_HOLLOW_WALL_M / pixel_m))
        thick = ndimage.maximum_filter(_opened(filled, solid), 3)
        if (thin := lines & ~thick).any():
            layers |= {"walls": lines & thick, "thin lines": thin}
    return layers


def _ink_blobs(ink: Mask, pixel_m: float, path: Path) -> list[shapely.Geometry]:
    """Each connected patch of ink as a polygon in metres, without the pixels' steps."""
    contours: Any = contourpy.contour_generator(z=np.pad(ink[::-1], 1), fill_type="OuterOffset")
    # Just under a half, so that pixels that touch at a corner are joined.
    points, starts = contours.filled(0.49, 2)
    if sum(map(len, starts)) > 2 * _MOST_BLOTS:
        raise InputError(f"{path} is too speckled or hatched to find walls in; {_BY_HAND}")
    blots = [np.split(xy - 0.5, at[1:-1]) for xy, at in zip(points, starts, strict=True)]
    # Smoothing the steps tilts a line by up to half a pixel, so upright drawings are left exact.
    smooth = shapely.simplify([shapely.Polygon(outer, holes) for outer, *holes in blots], 0.75)
    stepped = (map(_pixel_corners, rings) for rings in blots)
    exact = shapely.simplify([shapely.Polygon(outer, holes) for outer, *holes in stepped], 0.1)
    is_upright = shapely.get_num_coordinates(exact) < 3 * shapely.get_num_coordinates(smooth)
    return list(shapely.transform(np.where(is_upright, exact, smooth), lambda xy: xy * pixel_m))


def _pixel_corners(ring: Floats) -> Floats:
    """A contour joins the middles of pixels' sides, which blunts corners; this goes round them."""
    ring = (2 * ring).round() / 2
    return np.where(ring[:-1] % 1 == 0, ring[:-1], ring[1:])
