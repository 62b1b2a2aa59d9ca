"""The tables of a calibration."""

import math

from wallwave.calibration.calibrated_model import CalibratedModel
from wallwave.display.table import Table
from wallwave.realism.statistics import STATISTICS


def parameter_table(calibration: CalibratedModel, most_aps: int | None = None) -> Table:
    def number(value: float) -> str:
        return "" if math.isnan(value) else f"{value:z.2f}"

    rows = []
    for name, each in calibration.estimates.named():
        interval = "" if math.isnan(each.low) else f"{number(each.low)} to {number(each.high)}"
        rows.append([name, number(each.prior), number(each.value), interval, each.note])
    headers, caption = ["parameter", "prior", "fitted", "95 % interval", "note"], ""
    if most_aps is not None and (hidden := len(calibration.estimates.powers_dbm) - most_aps) > 0:
        rows, caption = rows[:-hidden], f"The powers of {hidden:,} more APs are in the scenario."
    if any(row[-1] for row in rows):
        return Table(headers, rows, caption, text_columns=(0, 4))
    return Table(headers[:-1], [row[:-1] for row in rows], caption)


def held_out_tables(calibration: CalibratedModel) -> list[Table]:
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


def self_check_tables(calibration: CalibratedModel) -> list[Table]:
    """The methods' errors and the scans' statistics; none if there was no self-check."""
    if (check := calibration.check) is None:
        return []
    errors = [[method, *(f"{m:.2f}" for m in pair)] for method, pair in check.errors_m.items()]
    statistics = [
        [STATISTICS[key].heading, *map(STATISTICS[key].text, pair)]
        for key, pair in check.statistics.items()
    ]
    caption = "Mean errors. The twin is surveyed as the site was, and tested on another day."
    return [
        Table(["method", "survey, cross-validated\n(m)", "twin\n(m)"], errors, caption),
        Table(["statistic", "survey", "twin"], statistics),
    ]
