"""Every figure, as a function that draws on Matplotlib axes and returns them.

Without `ax`, each makes a new pyplot figure.
"""

from wallwave.plot.calibration import held_out, measured_signal
from wallwave.plot.errors import cdf, error_map
from wallwave.plot.links import link_budget, profile
from wallwave.plot.maps import coverage, plan, term
from wallwave.plot.partitions import partition
from wallwave.plot.placement import placement_curve, placement_map
from wallwave.plot.sweeps import curves, differences, heat_map
from wallwave.plot.uncertainty import posterior, radius

__all__ = [
    "cdf",
    "coverage",
    "curves",
    "differences",
    "error_map",
    "heat_map",
    "held_out",
    "link_budget",
    "measured_signal",
    "partition",
    "placement_curve",
    "placement_map",
    "plan",
    "posterior",
    "profile",
    "radius",
    "term",
]
