"""What a user can tell the reader, and what it remembers for aligning two files."""

from collections.abc import Sequence
from dataclasses import dataclass

from simulator.arrays import Floats
from simulator.scans import Scans


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `read_scans`, which describes them."""

    x: str | None
    y: str | None
    z: str | None
    floor: str | None
    building: str | None
    room: str | None
    device: str | None
    ap: str | None
    rss: str | None
    scan: str | None
    ap_columns: Sequence[str]
    ignore: Sequence[str]
    not_heard: Sequence[float]
    floor_height_m: float | None
    unit: str | None


@dataclass(frozen=True, eq=False, repr=False)
class MeasuredScans(Scans):
    """Scans from a file, with what `align` needs to bring a second file into their frame."""

    stated_z_m: Floats | None = None
    """The file's own heights, kept even where they are all the same."""
    floor_height_m: float | None = None
    """What a floor number is multiplied by where the file states no heights."""
    degrees: Floats | None = None
    """The longitudes and latitudes that the positions were projected from."""
    origin_deg: tuple[float, float] | None = None
    guessed_markers: tuple[float, ...] | None = None
    """None where the user or the layout said what "not heard" is."""
