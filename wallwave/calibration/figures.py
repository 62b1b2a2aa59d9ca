"""Figures of a calibration: the model beside the measurements."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from simulator.errors import InputError, suggest
from simulator.simulation import Simulation
from wallwave.calibration.calibrated_model import CalibratedModel
from wallwave.display import drawing, style
from wallwave.display.style import BLUE, INK, ORANGE
from wallwave.simulation import maps

_MOST_DOTS = 5000


def held_out(
    calibration: CalibratedModel, model: str = "calibrated", *, ax: Axes | None = None
) -> Axes:
    """Predicted against measured RSS, at positions that the model was not fitted on.

    Args:
        calibration: What `calibrate` returned, with `validate=True`.
        model: A row of `calibration.held_out`.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> plan = ww.load_scenario("distance", {"survey.spacing_m": 6, "survey.scans": 2})
        >>> ax = ww.plot.held_out(ww.calibrate(plan, ww.Simulation(plan).survey()))
    """
    validation = calibration.validation
    if validation is None:
        raise InputError("this calibration held no position out")
    if model not in validation.predicted_dbm:
        raise InputError(f"there is no model '{model}'; {suggest(model, validation.predicted_dbm)}")
    ax = style.axes(ax)
    heard = np.flatnonzero(~np.isnan(validation.measured_dbm))
    shown = heard[:: len(heard) // _MOST_DOTS + 1]
    measured_dbm = validation.measured_dbm[shown]
    predicted_dbm = validation.predicted_dbm[model][shown]
    ax.plot(measured_dbm, predicted_dbm, "o", color=BLUE, ms=3, mew=0, alpha=0.45, rasterized=True)
    ends_dbm = [measured_dbm.min() - 5, measured_dbm.max() + 5]
    ax.plot(ends_dbm, ends_dbm, color=INK, linewidth=0.8)
    style.chart(ax, "measured (dBm)", "predicted (dBm)")
    style.title(ax, f"{model.capitalize()}: {validation.scores()[model]['rms_db']:.1f} dB RMS")
    return ax


def measured_signal(
    calibration: CalibratedModel, ap: str | int | None = None, *, ax: Axes | None = None
) -> Axes:
    """An AP's calibrated coverage, under dots for its measurements.

    Args:
        calibration: What `calibrate` returned.
        ap: A name, or an index from 0; by default the AP that is heard most.
        ax: The axes to draw on and return; by default those of a new figure.

    Example:
        >>> import wallwave as ww
        >>> plan = ww.load_scenario("distance", {"survey.spacing_m": 6, "survey.scans": 2})
        >>> calibration = ww.calibrate(plan, ww.Simulation(plan).survey(), validate=False)
        >>> ax = ww.plot.measured_signal(calibration, "AP1")
    """
    sim, means = Simulation(calibration.scenario), calibration.means
    names = [each.name for each in sim.access_points]
    columns = [means.ap_names.index(name) for name in names if name in means.ap_names]
    if ap is None:
        ap = int((means.heard_count[:, columns] > 0).sum(axis=0).argmax())
    number = drawing.ap_number(sim.world(), ap)
    if number >= len(columns):
        raise InputError(f"'{ap}' was not on the air when the scans were taken")
    heard = means.heard_count[:, columns[number]] > 0
    floor = int(np.bincount(means.floor, heard).argmax())
    ax = maps.coverage(sim, number, floor, ax=ax)
    (x_m, y_m), here = means.xy_m.T, means.floor == floor
    size, dots, crosses = 24 if here.sum() < 150 else 8, here & heard, here & ~heard
    look: dict[str, Any] = {"linewidths": 0.5, "zorder": 3}
    ax.scatter(x_m[crosses], y_m[crosses], size / 2, ORANGE, marker="x", **look)
    look |= {"cmap": style.RSS_COLOURS, "norm": Normalize(*style.RSS_RANGE_DBM), "ec": "white"}
    ax.scatter(x_m[dots], y_m[dots], size, means.rss_dbm[dots, columns[number]], **look)
    return ax
