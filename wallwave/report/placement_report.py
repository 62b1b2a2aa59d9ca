"""The folder that `place` writes, and its tables."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from simulator.simulation import Simulation
from wallwave import plot
from wallwave.arguments import FilePath
from wallwave.datasets.table_writing import write_table
from wallwave.experiments.placement.result import Placement
from wallwave.output import check_not_input, new_results
from wallwave.report.figures import chart_figure, floors_shown, map_figure, plan_figure
from wallwave.report.page import Picture, Section, write_page
from wallwave.report.run_report import save_scenario
from wallwave.report.table import Table


def save_placement(
    placement: Placement, folder: FilePath | None, formats: Sequence[str], force: bool
) -> Path:
    if folder is not None and placement.source:
        check_not_input(Path(folder), [placement.source])
    name, sim = placement.scenario.name, Simulation(placement.scenario)
    floors = floors_shown(range(len(sim.building.floors)))

    def error_map(layout: str, file_name: str, caption: str) -> Picture:
        draws = [partial(plot.placement_map, placement, layout, floor) for floor in floors]
        figure = partial(map_figure, draws, sim.building.bounds_m)
        return Picture(file_name, caption, figure, wide=len(floors) > 1)

    curve = partial(chart_figure, partial(plot.placement_curve, placement))
    pictures = [
        error_map("before", "error-before", "The scenario's own APs, averaged over the trials."),
        error_map("placed", "error-after", "The placed APs, on the same scale."),
        Picture("error-by-count", "What one more AP, or one fewer, would change.", curve),
    ]
    plan = Picture("plan", "The placed APs.", partial(plan_figure, sim), wide=len(floors) > 1)
    with new_results(f"{name} placed", folder, placement.to_dict(), force=force) as (draft, final):
        write_table(placement.access_points, draft / "access-points.csv")
        write_table(placement.summary, draft / "summary.csv")
        write_table(placement.curve, draft / "curve.csv")
        sections = [
            Section("Errors", tables=[layout_table(placement)], pictures=pictures),
            Section("Where to mount them", tables=[position_table(placement)], pictures=[plan]),
            save_scenario(placement.scenario, draft),
        ]
        write_page(draft, name, placement.description, sections, formats)
    return final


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
