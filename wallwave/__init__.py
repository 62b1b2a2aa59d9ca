"""wallwave: a testbed for Wi-Fi indoor localization.

The public names load on first use, so that the command line starts at once.
"""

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
    if spec and spec.loader and package not in sys.modules:
        sys.modules[package] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[package])


_bind_sibling("simulator")
_bind_sibling("localization")
