"""The tables that `calibrate` prints, and the folder that it writes."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from simulator.simulation import Simulation
from wallwave.arguments import FilePath
from wallwave.datasets.table_writing import write_table
from wallwave.experiments.calibration.held_out import CALIBRATED, DISTANCE_ONLY
from wallwave.experiments.calibration.result import Calibration
from wallwave.output import check_not_input, new_file, new_results
from wallwave.report.table import Table
from wallwave.scenario_files import is_scenario_path


def parameter_table(calibration: Calibration, most_aps: int | None = None) -> Table:
    def number(value: float) -> str:
        return "" if math.isnan(value) else f"{value:z.2f}"

    rows = []
    for name, each in calibration.found.named():
        interval = "" if math.isnan(each.low) else f"{number(each.low)} to {number(each.high)}"
        rows.append([name, number(each.prior), number(each.value), interval, each.note])
    headers, caption = ["parameter", "prior", "fitted", "95 % interval", "note"], ""
    if most_aps is not None and (hidden := len(calibration.found.powers_dbm) - most_aps) > 0:
        rows, caption = rows[:-hidden], f"The powers of {hidden:,} more APs are in the scenario."
    if any(row[-1] for row in rows):
        return Table(headers, rows, caption, text_columns=(0, 4))
    return Table(headers[:-1], [row[:-1] for row in rows], caption)


def held_out_tables(calibration: Calibration) -> list[Table]:
    """One table, or none if no position was held out."""
    if calibration.validation is None:
        return []
    rows = [
        [model, f"{s['rms_db']:.1f}", f"{s['bias_db']:+z.1f}", f"{100 * s['heard_or_not']:.0f}"]
        for model, s in calibration.validation.scores().items()
    ]
    headers = ["model", "RMS error\n(dB)", "bias\n(dB)", "heard or not:\nright (%)"]
    caption = f"At {calibration.validation.positions:,} positions, each left out of its own fit."
    return [Table(headers, rows, caption)]


def save_calibration(
    calibration: Calibration,
    out: FilePath | None,
    formats: Sequence[str],
    force: bool,
) -> Path:
    check_not_input(None if out is None else Path(out), calibration.inputs)
    scenario = calibration.scenario
    text = scenario.to_yaml(defaults=False)
    if out is not None and is_scenario_path(out):
        with new_file(out, force=force) as draft:
            draft.write_text(text, encoding="utf-8")
        return Path(out)
    name = f"{scenario.name} calibrated"
    with new_results(name, out, calibration.to_dict(), force=force) as (draft, final):
        (draft / "scenario.yaml").write_text(text, encoding="utf-8")
        write_table(calibration.parameters, draft / "parameters.csv")
        write_table(calibration.held_out, draft / "held-out.csv")
        _write_report(calibration, draft, formats)
    return final


def _write_report(calibration: Calibration, folder: Path, formats: Sequence[str]) -> None:
    # Matplotlib loads only if there is a page to draw.
    from wallwave import plot
    from wallwave.report.figures import chart_figure, map_figure
    from wallwave.report.page import Picture, Section, write_page

    bounds_m = Simulation(calibration.scenario).building.bounds_m
    signal = Picture(
        "signal",
        "The calibrated signal of one AP. Dots are measured; crosses did not hear it.",
        partial(map_figure, [partial(plot.measured_signal, calibration)], bounds_m),
    )
    sections = [
        Section("Parameters", tables=[parameter_table(calibration)], notes=calibration.notes),
        Section("Signal", pictures=[signal]),
    ]
    if calibration.validation:
        pictures = [
            Picture(
                f"held-out-{model}",
                "Each dot is one AP at one held-out position.",
                partial(chart_figure, partial(plot.held_out, calibration, model)),
            )
            for model in (DISTANCE_ONLY, CALIBRATED)
        ]
        tables = held_out_tables(calibration)
        sections.insert(0, Section("Held-out error", tables=tables, pictures=pictures))
    write_page(folder, calibration.scenario.name, calibration.description, sections, formats)
