"""The tables of a placement."""

from wallwave.experiments.placement.result import Placement
from wallwave.report.table import Table


def layout_table(placement: Placement) -> Table:
    headers = ["layout", "APs", "mean\n(m)", "p90\n(m)", "weak signal\n(dBm)", "placed gains\n(%)"]
    rows = []
    for name, row in placement.summary.to_dict("index").items():
        gain = f"{100 * row['gain']:z.1f} ± {100 * (row['gain_high'] - row['gain']):.1f}"
        figures = [f"{row['p90_m']:.2f}", f"{row['signal_p5_dbm']:.0f}"]
        error = str(placement.records[name].error_m)
        rows.append([name, str(row["count"]), error, *figures, "" if name == "placed" else gain])
    caption = (
        "± is a 95 % interval over trials; gains are paired. "
        "At 95 % of places, the strongest AP is above the weak signal."
    )
    return Table(headers, rows, caption)


def position_table(placement: Placement) -> Table:
    rows = [
        [name, f"{x_m:.2f}", f"{y_m:.2f}", str(floor), "kept" if kept else ""]
        for name, x_m, y_m, floor, kept in placement.access_points.itertuples()
    ]
    return Table(["AP", "x\n(m)", "y\n(m)", "floor", ""], rows, text_columns=(0, 4))
