"""What a user can tell the reader, and what it remembers for aligning two files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from simulator.arrays import Floats
from simulator.scans import Scans


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `read_scans`, which describes them."""

    columns: Mapping[str, str]
    """The column that was named for each role, such as "x" or "floor"."""
    ap_columns: Sequence[str]
    ignore: Sequence[str]
    not_heard: Sequence[float]
    floor_height_m: float | None
    unit: str | float | None
    unsigned: bool
    same_site: bool
    max_age_s: float | None
    time_unit: str | None
    known_aps: Sequence[str] = ()
    """Those of the survey, while its test is read."""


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
    is_numbered: bool = False
    """Whether the APs go by the numbers of their columns, for want of names."""
    same_site: bool = False
