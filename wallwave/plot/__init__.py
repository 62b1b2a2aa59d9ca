"""Every figure, as a function that draws on Matplotlib axes and returns them.

Without `ax`, each makes a new pyplot figure.
"""

from wallwave.plot.calibration import held_out, measured_signal
from wallwave.plot.links import link_budget, profile
from wallwave.plot.maps import coverage, plan, term
from wallwave.plot.placement import placement_curve, placement_map
from wallwave.plot.results import cdf, error_map, partition, posterior, radius
from wallwave.plot.sweeps import curves, differences, heat_map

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
