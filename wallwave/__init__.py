"""wallwave: a testbed for Wi-Fi indoor localization.

A scenario describes a building and its access points (APs). A simulation of it gives scans of
received signal strength (RSS): a survey, which localization methods learn from, and a test, on
which they are scored. Measured scans can take the place of either.

RSS is in dBm, with NaN for "not heard", and positions are in metres. A user's mistake raises
`InputError`. `help(ww.run)` and the like describe each name:

- Scenarios: `load_scenario`, `parse_scenario`, and `import_plan` for a floor plan.
- Simulated scans: `Simulation`; as files, `simulate` for one site and `simulate_corpus` for many.
- Measured scans: `read_scans`, `read_split`, `align`, `write_scans`, `interpolated_map`.
- Methods: `localizer` makes one by name; subclass `Localizer` or `Tracker` for your own.
- Scores: `run` on a scenario, `evaluate` on measured scans, `benchmark` on several sites.
- Studies: `sweep` varies a setting, `stress` runs a standard suite of sweeps, and `claims`
  retests what two papers claim.
- A real building: `describe` compares scans with real surveys, `calibrate` fits a scenario to
  them, and `place` finds where to put APs.
- Figures: `plot`.

Example:
    >>> import wallwave as ww
    >>> result = ww.run("two-rooms", ["wknn", "knn(k=1)"], optimum=False)
    >>> result.summary[["mean_m", "p90_m"]].shape
    (2, 2)
"""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import lazy_loader

from wallwave._process import find_numba_cache

__version__ = "0.2.0"

# The names in `__init__.pyi` load on first use, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _bind_sibling(package: str) -> None:
    """Load a package from beside this one, so that a student's simulator.py cannot shadow it."""
    spec = PathFinder.find_spec(package, [__path__[0].removesuffix(__name__)])
    loaded_from = getattr(sys.modules.get(package), "__file__", None)
    if spec and spec.loader and loaded_from != spec.origin:
        sys.modules[package] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[package])


_bind_sibling("simulator")
_bind_sibling("localization")
find_numba_cache()
