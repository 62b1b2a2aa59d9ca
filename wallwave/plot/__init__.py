"""Every figure, as a function that draws on Matplotlib axes and returns them.

Without `ax`, each makes a new pyplot figure; `ax.figure.savefig(path)` writes it.

- Of a scenario: `plan`, `coverage`, `term`, `profile`, `link_budget`.
- Of `run` or `evaluate`: `cdf`, `error_map`, `partition`, `posterior`, `radius`, and for walks
  `path` and `error_in_time`.
- Of `sweep`: `curves`, `differences`, `heat_map`. Of `benchmark`: `ratios`.
- Of `describe`: `realism`. Of `calibrate`: `held_out`, `measured_signal`.
- Of `place`: `placement_map`, `placement_curve`.
"""

from wallwave.benchmark.figures import ratios
from wallwave.calibration.figures import held_out, measured_signal
from wallwave.placement.figures import placement_curve, placement_map
from wallwave.realism.figures import realism
from wallwave.scoring.figures.errors import cdf, error_map
from wallwave.scoring.figures.partitions import partition
from wallwave.scoring.figures.uncertainty import posterior, radius
from wallwave.scoring.figures.walks import error_in_time, path
from wallwave.simulation.link_figures import link_budget, profile
from wallwave.simulation.maps import coverage, plan, term
from wallwave.sweeps.figures import curves, differences, heat_map

__all__ = [
    "cdf",
    "coverage",
    "curves",
    "differences",
    "error_in_time",
    "error_map",
    "heat_map",
    "held_out",
    "link_budget",
    "measured_signal",
    "partition",
    "path",
    "placement_curve",
    "placement_map",
    "plan",
    "posterior",
    "profile",
    "radius",
    "ratios",
    "realism",
    "term",
]
