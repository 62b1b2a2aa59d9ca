"""What a tracker may know of a building: where people can be, and what they cannot cross."""

from dataclasses import dataclass

import shapely

from localization.arrays import Floats


@dataclass(frozen=True, eq=False)
class Storey:
    """One floor of a plan, in the survey's frame."""

    height_m: float
    """The z of a phone that is carried on this floor."""
    walls_m: Floats
    """(walls, 4): x0, y0, x1, y1. Doors are gaps."""
    area: shapely.Geometry
    """Where people can be."""


Plan = tuple[Storey, ...]
"""From the lowest storey up."""
