"""Whether scans are in the plan's frame, by how well the scenario predicts them there.

A fit would hide a wrong floor or origin: the powers and the shadowing would absorb it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from localization.places import reference_points
from simulator.arrays import Floats, Ints, Mask
from simulator.errors import InputError
from simulator.scans import Scans
from simulator.scenario.radio import Shadowing
from simulator.simulation import Simulation

_MOST_LINKS = 4000
"""Bounds the work, as some 400 frames are tried."""
_FEWEST_LINKS, _FEWEST_POSITIONS = 60, 15
"""With fewer, a wrong frame can win by chance."""
_SHIFTS_M = np.mgrid[-10:11, -10:11].reshape(2, -1).T
_LEAST_SHIFT_M = 2.5
"""Whole metres up to 10 are tried. Shorter shifts than this are lost in the shadowing."""
_CLEARLY_LESS = 0.8
"""A share of the error. By chance alone, the best of all the frames tried stays above it."""


def likeliest_first_floor(sim: Simulation, scans: Scans, labels: Ints, among: Sequence[int]) -> int:
    """The scans' number for the lowest floor: the scenario's, unless another is clearly better."""
    rows = _some_rows(scans)
    xy_m, rss_dbm = scans.positions[rows, :2], scans.rss[rows]
    errors_db = {
        first: np.sqrt(np.nanmean((_predicted_dbm(sim, xy_m, labels[rows] - first) - rss_dbm) ** 2))
        for first in among
    }
    best = min(errors_db, key=lambda first: errors_db[first])
    clearly = errors_db[best] < _CLEARLY_LESS * errors_db.get(sim.first_floor, np.inf)
    return best if clearly else sim.first_floor


def check_frame(sim: Simulation, scans: Scans) -> None:
    """Refuse matched scans that fit the plan clearly better when mirrored or moved."""
    some = scans.take(_some_rows(scans))
    if len(some) < _FEWEST_POSITIONS or np.isfinite(some.rss).sum() < _FEWEST_LINKS:
        return
    xy_m, sums_m = some.positions[:, :2], np.reshape(sim.building.bounds_m, (2, 2)).sum(axis=0)
    frames = {
        "with x counted from the other side": xy_m * (-1, 1) + sums_m * (1, 0),
        "with y counted from the other side, as in a picture": xy_m * (1, -1) + sums_m * (0, 1),
        "turned half way round": sums_m - xy_m,
        "with x and y swapped": xy_m[:, ::-1],
    }
    for dx_m, dy_m in _SHIFTS_M[np.linalg.norm(_SHIFTS_M, axis=1) > _LEAST_SHIFT_M]:
        frames[f"when moved by about ({dx_m}, {dy_m}) m"] = np.add(xy_m, (dx_m, dy_m))
    as_given_db, *others_db = _scatter_db(sim, some, np.array([xy_m, *frames.values()]))
    if min(others_db) < _CLEARLY_LESS * as_given_db:
        raise InputError(
            f"the scans fit the plan better {list(frames)[np.argmin(others_db)]}: "
            f"{min(others_db):.1f} dB against {as_given_db:.1f} dB; if they were noted in another "
            "frame, correct their positions, and if not, give `trust_positions=True`"
        )


def _centred_db(dbm: Floats, heard: Mask) -> Floats:
    """The heard links of (..., places, APs), each less its AP's mean."""
    means_dbm = np.sum(dbm, axis=-2, where=heard, keepdims=True) / heard.sum(axis=0).clip(1)
    return (dbm - means_dbm)[..., heard]


def _some_rows(scans: Scans) -> Ints:
    """A scan that hears something from each of an even choice of positions."""
    heard = np.flatnonzero(~scans.blind)
    _, place = reference_points(
        np.column_stack([scans.positions[:, :2], np.asarray(scans.floor)])[heard]
    )
    rows = heard[np.unique(place, return_index=True)[1]]
    most = max(_MOST_LINKS // len(scans.ap_names), 2 * _FEWEST_POSITIONS)
    return rows[:: len(rows) // most + 1]


def _predicted_dbm(sim: Simulation, xy_m: Floats, floor: Ints) -> Floats:
    """Without shadowing, for the APs that the survey could hear."""
    world = sim.world()
    smooth = world.settings.model_copy(update={"shadowing": Shadowing(sigma_db=0)})
    world = replace(world, settings=smooth, access_points=sim.access_points)
    return world.mean_rss_dbm(*sim.places(xy_m, floor))


def _scatter_db(sim: Simulation, scans: Scans, frames_m: Floats) -> Floats:
    """For each frame, the RMS error that is left after a power per AP and one scale of losses."""
    floor = np.tile(np.asarray(scans.floor), len(frames_m))
    predicted = _predicted_dbm(sim, frames_m.reshape(-1, 2), floor).reshape(-1, *scans.rss.shape)
    heard = np.isfinite(scans.rss)
    model_db, measured_db = _centred_db(predicted, heard), _centred_db(scans.rss, heard)
    scale = (model_db @ measured_db / ((model_db**2).sum(axis=1) + 1e-9)).clip(0)
    return np.sqrt(np.mean((measured_db - scale[:, None] * model_db) ** 2, axis=1))
