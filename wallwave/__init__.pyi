"""The public names, for `lazy_loader`, editors and type checkers alike."""

from . import plot as plot
from ._localization import CollapseWarning as CollapseWarning
from ._localization import Localizer as Localizer
from ._localization import Tracker as Tracker
from ._localization import localizer as localizer
from ._simulator import InputError as InputError
from ._simulator import Link as Link
from ._simulator import LinkBudget as LinkBudget
from ._simulator import Scans as Scans
from ._simulator import Simulation as Simulation
from .benchmark.benchmark import BenchmarkResult as BenchmarkResult
from .benchmark.benchmark import benchmark as benchmark
from .calibration.calibrate import Calibration as Calibration
from .calibration.calibrate import calibrate as calibrate
from .claims.rerun import ClaimsResult as ClaimsResult
from .claims.rerun import claims as claims
from .corpus.corpus import Corpus as Corpus
from .corpus.corpus import simulate_corpus as simulate_corpus
from .corpus.interpolated_map import interpolated_map as interpolated_map
from .placement.place import Placement as Placement
from .placement.place import place as place
from .plans.import_plan import import_plan as import_plan
from .plans.imported_plan import ImportedPlan as ImportedPlan
from .realism.describe import Description as Description
from .realism.describe import describe as describe
from .scans.alignment import align as align
from .scans.reader import read_scans as read_scans
from .scans.reader import read_split as read_split
from .scans.simulate import simulate as simulate
from .scans.writer import write_scans as write_scans
from .scoring.evaluate import evaluate as evaluate
from .scoring.result import Result as Result
from .scoring.run import run as run
from .simulation.scenario import Scenario as Scenario
from .simulation.scenario import load_scenario as load_scenario
from .simulation.scenario import parse_scenario as parse_scenario
from .sweeps.results import StressResult as StressResult
from .sweeps.results import SweepResult as SweepResult
from .sweeps.stress import stress as stress
from .sweeps.sweep import sweep as sweep

__version__: str
