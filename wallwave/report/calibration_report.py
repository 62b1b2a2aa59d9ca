"""The folder that `calibrate` writes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from simulator.simulation import Simulation
from wallwave import plot
from wallwave.datasets.table_writing import write_table
from wallwave.experiments.calibration.held_out import CALIBRATED, DISTANCE_ONLY
from wallwave.experiments.calibration.result import Calibration
from wallwave.report.calibration_tables import held_out_tables, parameter_table
from wallwave.report.page import Picture, Section, write_page


def write_calibration_report(
    calibration: Calibration, folder: Path, formats: Sequence[str]
) -> None:
    calibration.scenario.save(folder / "scenario.yaml")
    write_table(calibration.parameters, folder / "parameters.csv")
    write_table(calibration.held_out, folder / "held-out.csv")
    signal = Picture.maps(
        "signal",
        "The calibrated signal of one AP. Dots are measured; crosses did not hear it.",
        Simulation(calibration.scenario).building.bounds_m,
        partial(plot.measured_signal, calibration),
    )
    sections = [
        *([_held_out(calibration)] if calibration.validation else []),
        Section("Parameters", tables=[parameter_table(calibration)], notes=calibration.notes),
        Section("Signal", pictures=[signal]),
    ]
    write_page(folder, calibration.scenario.name, calibration.description, sections, formats)


def _held_out(calibration: Calibration) -> Section:
    caption = "Each dot is one AP at one held-out position."
    pictures = [
        Picture.chart(f"held-out-{model}", caption, partial(plot.held_out, calibration, model))
        for model in (DISTANCE_ONLY, CALIBRATED)
    ]
    return Section("Held-out error", tables=held_out_tables(calibration), pictures=pictures)
