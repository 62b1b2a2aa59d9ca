"""Every figure, as a function that draws on Matplotlib axes and returns them.

Without `ax`, each makes a new pyplot figure; `ax.figure.savefig(path)` writes it.

- Of a scenario: `plan`, `coverage`, `term`, `profile`, `link_budget`.
- Of `run` or `evaluate`: `cdf`, `error_map`, `partition`, `posterior`, `radius`, and for walks
  `path` and `error_in_time`.
- Of `sweep`: `curves`, `differences`, `heat_map`. Of `benchmark`: `ratios`.
- Of `describe`: `realism`. Of `calibrate`: `held_out`, `measured_signal`.
- Of `place`: `placement_map`, `placement_curve`.
"""

from wallwave.benchmark.figures import ratios as ratios
from wallwave.calibration.figures import held_out as held_out
from wallwave.calibration.figures import measured_signal as measured_signal
from wallwave.placement.figures import placement_curve as placement_curve
from wallwave.placement.figures import placement_map as placement_map
from wallwave.realism.figures import realism as realism
from wallwave.scoring.figures.errors import cdf as cdf
from wallwave.scoring.figures.errors import error_map as error_map
from wallwave.scoring.figures.partitions import partition as partition
from wallwave.scoring.figures.uncertainty import posterior as posterior
from wallwave.scoring.figures.uncertainty import radius as radius
from wallwave.scoring.figures.walks import error_in_time as error_in_time
from wallwave.scoring.figures.walks import path as path
from wallwave.simulation.link_figures import link_budget as link_budget
from wallwave.simulation.link_figures import profile as profile
from wallwave.simulation.maps import coverage as coverage
from wallwave.simulation.maps import plan as plan
from wallwave.simulation.maps import term as term
from wallwave.sweeps.figures import curves as curves
from wallwave.sweeps.figures import differences as differences
from wallwave.sweeps.figures import heat_map as heat_map

# Without it, `help` would leave out the functions, since they are defined elsewhere.
__all__ = [name for name in dir() if not name.startswith("_")]
