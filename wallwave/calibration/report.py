"""The folder that `calibrate` writes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from simulator.simulation import Simulation
from wallwave.calibration import figures
from wallwave.calibration.calibrated_model import CalibratedModel
from wallwave.calibration.held_out import CALIBRATED, DISTANCE_ONLY
from wallwave.calibration.tables import held_out_tables, parameter_table, self_check_tables
from wallwave.display.page import Picture, Section, write_page
from wallwave.tables.export import write_table


def write_calibration_report(
    calibration: CalibratedModel, folder: Path, formats: Sequence[str]
) -> None:
    calibration.scenario.save(folder / "scenario.yaml")
    write_table(calibration.parameters, folder / "parameters.csv")
    write_table(calibration.held_out, folder / "held-out.csv")
    write_table(calibration.self_check, folder / "self-check.csv")
    sim = Simulation(calibration.scenario)
    plan = Picture.plan("plan", "The floors, the survey and the APs of the twin.", sim)
    signal = Picture.maps(
        "signal",
        "The calibrated signal of one AP. Dots are measured; crosses did not hear it.",
        sim.building.bounds_m,
        partial(figures.measured_signal, calibration),
    )
    sections = [
        Section("Parameters", tables=[parameter_table(calibration)]),
        Section("Signal", pictures=[plan, signal]),
    ]
    if calibration.validation:
        caption, draw = "Each dot is one AP at one held-out position.", figures.held_out
        pictures = [
            Picture.chart(f"held-out-{model}", caption, partial(draw, calibration, model))
            for model in (DISTANCE_ONLY, CALIBRATED)
        ]
        sections.insert(0, Section("Held-out error", [], held_out_tables(calibration), pictures))
    sections.insert(
        0,
        Section(
            "Self-check",
            [calibration.conclusion],
            self_check_tables(calibration),
            notes=calibration.notes,
        ),
    )
    write_page(folder, calibration.scenario.name, calibration.description, sections, formats)
