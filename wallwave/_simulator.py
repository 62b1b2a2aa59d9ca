"""The public names from `simulator`: `lazy_loader` loads only from within a package."""

from simulator.errors import InputError as InputError
from simulator.explanation import Link as Link
from simulator.propagation.link_budget import LinkBudget as LinkBudget
from simulator.scans import Scans as Scans
from simulator.simulation import Simulation as Simulation
