"""What an import gives."""

from dataclasses import dataclass, field

from wallwave.importing.drawing import Floats
from wallwave.importing.layers import Layer
from wallwave.scenario_files import Scenario


@dataclass(frozen=True, eq=False)
class ImportedPlan:
    """A scenario, and how it was made of the drawing."""

    scenario: Scenario
    layers: tuple[Layer, ...]
    """All that were found, the skipped ones too."""
    notes: tuple[str, ...]
    drawn_m: tuple[Floats, ...] = field(repr=False)
    """For each floor, (n, 2, 2): the lines that its walls were traced from."""
