"""wallwave: a testbed for Wi-Fi indoor localization.

The public names load on first use, so that the command line starts at once.
"""

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

__version__ = "0.1.0"

_HOMES = {
    "InputError": "simulator.errors",
    "Scans": "simulator.scans",
    "Scenario": "wallwave.scenario_files",
    "Simulation": "simulator.simulation",
    "load_scenario": "wallwave.scenario_files",
    "parse_scenario": "wallwave.scenario_files",
    "Result": "wallwave.experiments.result",
    "claims": "wallwave.experiments.claims.rerun",
    "evaluate": "wallwave.experiments.running",
    "run": "wallwave.experiments.running",
    "stress": "wallwave.experiments.sweeps.stress",
    "sweep": "wallwave.experiments.sweeps.sweeping",
    "simulate": "wallwave.simulating",
    "calibrate": "wallwave.experiments.calibration.calibrating",
    "place": "wallwave.experiments.placement.placing",
    "import_plan": "wallwave.importing.plans",
    "localizer": "localization.registry",
    "CollapseWarning": "localization.base",
    "align": "wallwave.datasets.alignment",
    "read_scans": "wallwave.datasets.reading",
    "read_split": "wallwave.datasets.reading",
    "write_scans": "wallwave.datasets.writing",
}
__all__ = [*_HOMES, "plot"]


def __getattr__(name: str) -> object:
    if name == "plot":
        return import_module("wallwave.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'wallwave' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


def _bind_sibling(package: str) -> None:
    """Load a package from beside this one, so that a student's simulator.py cannot shadow it."""
    spec = PathFinder.find_spec(package, [__path__[0].removesuffix(__name__)])
    loaded_from = getattr(sys.modules.get(package), "__file__", None)
    if spec and spec.loader and loaded_from != spec.origin:
        sys.modules[package] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[package])


_bind_sibling("simulator")
_bind_sibling("localization")

# numba keeps compiled code beside the source, or else in the home folder, and fails without either.
if not any(os.access(folder, os.W_OK) for folder in (__path__[0], os.path.expanduser("~"))):  # noqa: PTH111
    import tempfile

    _compiled = tempfile.TemporaryDirectory(prefix="wallwave-")
    os.environ.setdefault("NUMBA_CACHE_DIR", _compiled.name)
