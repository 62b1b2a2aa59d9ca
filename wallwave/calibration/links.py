"""The links from APs to measured positions, laid out for the fit.

Places are split into compact patches, and the covariance is taken as block-diagonal, so the
work is linear in the size of the survey. A row is one AP over one patch.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from simulator.arrays import Floats, Ints, Mask
from simulator.building.building import Building
from simulator.building.materials import Material
from simulator.errors import InputError
from simulator.propagation.link_budget import RadioWorld
from simulator.propagation.path_loss import antenna_pattern_db, free_space_db
from simulator.sampling import numbered_points
from simulator.scenario.radio import BAND_CARRIER_GHZ, BANDS, MAX_MEASURED_POINTS, band_index
from simulator.simulation import Simulation
from wallwave.calibration.place_means import PlaceMeans

MAX_LINKS = 120_000
MAX_MATERIALS = 200
"""These two bound the time and the memory of a fit."""
_MOST_STORED = 400_000
"""Positions times APs, which a conditioned scenario lists."""
_PATCH_PLACES, _MANY_HEARD = 64, 15_000
"""The work for each link grows with the square of the first; it is halved for so many links."""
_POSITION_SD_M = 0.05
"""No position is taken to be more exact than this along each axis, about a phone's width."""
_SAMPLES = 7
"""Points around a place at which walls are counted."""
_RANGE_FACTOR = 1.5
"""Links are left out beyond this many times the farthest distance at which their AP was heard."""


class Barrier(NamedTuple):
    """One loss to fit: a material in one band."""

    material: Material
    band: int

    @property
    def loss_db(self) -> float:
        """By the scenario, at normal incidence."""
        return float(self.material.loss_db(BAND_CARRIER_GHZ[BANDS[self.band]]))


@dataclass(frozen=True)
class MeasuredLinks:
    """Arrays are (rows, places of a patch), unless they say otherwise."""

    ap: Ints
    """(rows,)"""
    band: Ints
    """(rows,)"""
    patch: Ints
    """(rows,)"""
    xy_m: Floats
    """(patches, places, 2)"""
    floor: Ints
    """(patches,)"""
    apart_m: Floats
    """(patches, places, places)"""
    place: Ints
    """The row of `PlaceMeans`; -1 pads a small patch."""
    rss_dbm: Floats
    heard_count: Floats
    scans: Floats
    distance_m: Floats
    at_1_m_dbm: Floats
    """By the scenario's power, system loss and stated antenna patterns."""
    own_terms: Floats
    """(rows, places, 1 or 5): the factors of what each AP has of its own. That is a 1 for its
    power, and, if antennas are fitted, each harmonic of its pattern."""
    antenna_sd_db: float
    """By the scenario."""
    phone_shares: Floats
    """(rows, places, phones)"""
    deafness_db: Floats
    barriers: tuple[Barrier, ...]
    """Those that some link crosses."""
    walls: Floats
    """(rows, places, barriers): crossings, times the scenario's `wall_loss_scale`."""
    slabs: Floats
    """(rows, places, barriers): crossings."""
    wall_variance_db2: Floats
    """How much their loss varies within the error of the position."""

    @property
    def phones(self) -> slice:
        """Where the phones' offsets are among the parameters: last."""
        return slice(-self.phone_shares.shape[2], None) if self.phone_shares.size else slice(0)

    @property
    def valid(self) -> Mask:
        return self.place >= 0

    @property
    def heard(self) -> Mask:
        return self.valid & (self.heard_count > 0)


def build_links(sim: Simulation, means: PlaceMeans, antenna_sd_db: float) -> MeasuredLinks:
    """The links within range. Of a very large survey, those of a random share of positions."""
    world = sim.world()
    most = min(MAX_MEASURED_POINTS, _MOST_STORED // means.heard_count.any(axis=0).sum())
    chosen = _in_order_of_use(means, sim.scenario.seed)[:most]
    size = _PATCH_PLACES // (2 if np.count_nonzero(means.heard_count) > _MANY_HEARD else 1)
    while True:
        places = _patches(means.places, np.sort(chosen), size)
        ap, patch = _within_range(world, means, places)
        if (excess := len(ap) * places.shape[1] / MAX_LINKS) <= 1:
            break
        # A little fewer than would just fit, so that one more pass usually does.
        chosen = chosen[: int(0.95 * len(chosen) / excess)]
    place = places[patch]
    xy_m, floor = means.xy_m[places], means.floor[places[:, 0]]
    places_m = sim.places(means.xy_m, means.floor)[0][place]
    samples_m = places_m[:, :, None] + _sample_offsets_m(means.scatter_m2)[place]
    band = np.array([band_index(ghz) for ghz in world.frequency_ghz.tolist()])[ap]
    reference_db = world.settings.reference_loss_db
    at_1_m_dbm = (world.power_dbm - world.settings.system_loss_db) - (
        free_space_db(1.0, world.frequency_ghz) if reference_db is None else reference_db
    )
    away_m = places_m - world.ap_positions_m[ap, None]
    distance_m = np.linalg.norm(away_m, axis=-1)
    east, north = (away_m[..., axis, None] / distance_m[..., None].clip(1e-9) for axis in (0, 1))
    harmonics = antenna_pattern_db(np.eye(4), east, north)
    stated_db = np.einsum("rik,kr->ri", harmonics, world.antenna_weights_db[:, ap])
    return MeasuredLinks(
        ap,
        band,
        patch,
        xy_m,
        floor,
        _mean_distances_m(xy_m, means.walked_m2[places]),
        place,
        means.rss_dbm[place, ap[:, None]],
        means.heard_count[place, ap[:, None]],
        means.scans[place],
        distance_m,
        at_1_m_dbm[ap, None]
        + stated_db
        - _body_loss_beyond_mean_db(sim, means)[place, ap[:, None]],
        np.concatenate([np.ones_like(east), harmonics][: 2 if antenna_sd_db else 1], axis=2),
        antenna_sd_db,
        means.phone_shares[place],
        means.deafness_db[place],
        *_crossed(world, ap, band, samples_m, floor[patch], place >= 0),
    )


def barrier_materials(building: Building) -> list[Material]:
    """Those of the walls, in the building's order, then those of the slabs between floors."""
    return list(dict.fromkeys([*building.materials, *building.slab_materials]))


def _in_order_of_use(means: PlaceMeans, seed: int) -> Ints:
    """The places, in such an order that the first of them are a good sample of the survey.

    It is random, but a place that hears each AP comes first, and every other place is followed by
    its nearest neighbour: only close pairs show how much of the scatter is noise.
    """
    order = np.random.default_rng(seed).permutation(len(means))
    apart = means.places * (1, 1, 1e6)
    nearest = KDTree(apart).query(apart[order], [min(2, len(means))])[1][:, 0]
    paired = np.column_stack([order, np.where(np.arange(len(order)) % 2, order, nearest)])
    rows = np.append(order[(means.heard_count[order] > 0).argmax(axis=0)], paired)
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def _patches(places: Floats, chosen: Ints, most: int) -> Ints:
    """(patches, places): each floor's positions, split along their longer side as in a k-d tree."""

    def split(rows: Ints, count: int) -> list[Ints]:
        if count == 1:
            return [rows]
        along_m = places[rows, np.ptp(places[rows, :2], axis=0).argmax()]
        first, rest = np.split(
            rows[along_m.argsort(kind="stable")], [len(rows) * (count // 2) // count]
        )
        return split(first, count // 2) + split(rest, count - count // 2)

    floors = [chosen[places[chosen, 2] == floor] for floor in np.unique(places[chosen, 2])]
    parts = [p for rows in floors for p in split(rows, math.ceil(len(rows) / most))]
    size = max(map(len, parts))
    return np.array([np.pad(rows, (0, size - len(rows)), constant_values=-1) for rows in parts])


def _body_loss_beyond_mean_db(sim: Simulation, means: PlaceMeans) -> Floats:
    """(places, APs): the body loss less its mean, where a fixed heading makes it known."""
    receiver = sim.scenario.receiver
    if receiver.heading_deg is None:
        return np.zeros_like(means.heard_count)
    at = numbered_points(means.xy_m, means.floor)
    return sim.scanner().body_loss_db(at) - receiver.body_mean_loss_db


def _mean_distances_m(xy_m: Floats, walked_m2: Floats) -> Floats:
    """(patches, places, places): about the mean distance between the scans of two places.

    A piece of a walk averages the shadowing along it, so its distance from itself is not 0. On a
    line, the mean distance squared is 2/3 of the mean square distance.
    """
    centres_m2 = ((xy_m[:, :, None] - xy_m[:, None]) ** 2).sum(axis=-1)
    return np.sqrt(centres_m2 + 2 / 3 * (walked_m2[:, :, None] + walked_m2[:, None]))


def _sample_offsets_m(scatter_m2: Floats) -> Floats:
    """(places, samples, 3): an ellipse of points with the covariance of each place's position."""
    root_m = np.linalg.cholesky(2 * (scatter_m2 + _POSITION_SD_M**2 * np.eye(2)))
    # Turned by a part of a step, so that no sample lies along an axis, as walls and grids do.
    angles = 2 * np.pi * (np.arange(_SAMPLES) + 0.3) / _SAMPLES
    offsets_m = (root_m @ np.array([np.cos(angles), np.sin(angles)])).transpose(0, 2, 1)
    return np.pad(offsets_m, [(0, 0), (0, 0), (0, 1)])


def _within_range(world: RadioWorld, means: PlaceMeans, places: Ints) -> tuple[Ints, Ints]:
    """The AP and the patch of each row. An AP that is never heard has none."""
    heard, ap_count = means.heard_count > 0, means.heard_count.shape[1]
    away_m = cdist(means.xy_m, world.ap_positions_m[:ap_count, :2])
    floors_away = np.abs(means.floor[:, None] - world.ap_floor[:ap_count])
    near = away_m <= _RANGE_FACTOR * np.max(away_m, axis=0, where=heard, initial=-1)
    near &= floors_away <= 1 + np.max(floors_away, axis=0, where=heard, initial=-2)
    ap, patch = np.nonzero((near[places] & (places >= 0)[..., None]).any(axis=1).T)
    return ap, patch


def _crossed(
    world: RadioWorld, ap: Ints, band: Ints, samples_m: Floats, floor: Ints, valid: Mask
) -> tuple[tuple[Barrier, ...], Floats, Floats, Floats]:
    """The barriers, the mean counts of walls and of slabs, and the variance of their loss.

    `samples_m` is (rows, places, samples, 3): where each place's scans may have been. Where a link
    grazes a wall's end, a centimetre decides whether it counts as crossing. Close places share
    their shadowing, so the fit would read a miscounted wall as firm evidence that it costs nothing.
    """
    building = world.building
    materials = barrier_materials(building)
    if len(materials) > MAX_MATERIALS:
        raise InputError(
            f"the walls have {len(materials):,} different losses, over the limit of "
            f"{MAX_MATERIALS} to calibrate; give walls that are alike the same material"
        )
    walls, slabs = np.zeros((2, *valid.shape, len(materials)))
    variance_db2 = np.zeros(valid.shape)
    slab_material = np.array([0, *(materials.index(plan.slab) for plan in building.floors[1:])])
    for number in np.unique(ap).tolist() if materials else ():
        rows, one = ap == number, slice(number, number + 1)
        ends_m = samples_m[rows].reshape(-1, 3)
        shape = (*samples_m[rows].shape[:3], len(materials))
        in_walls = world.crossings(ends_m, one).counts(building.wall_material, len(materials))[0]
        in_walls = in_walls.T.reshape(shape) * world.settings.wall_loss_scale
        counts = world.slab_counts(
            ends_m, floor[rows].repeat(shape[1] * shape[2]), one, slab_material
        )
        in_slabs = np.zeros(shape)
        in_slabs[..., : len(counts)] = counts.T.reshape(*shape[:3], len(counts))
        losses_db = [Barrier(material, band[rows][0]).loss_db for material in materials]
        variance_db2[rows] = ((in_walls + in_slabs) @ losses_db).var(axis=2)
        walls[rows], slabs[rows] = in_walls.mean(axis=2), in_slabs.mean(axis=2)
    walls *= valid[..., None]
    slabs *= valid[..., None]

    crossing, material = np.nonzero(walls.any(axis=1) | slabs.any(axis=1))
    material, in_band = np.unique([material, band[crossing]], axis=1)
    own_band = band[:, None, None] == in_band
    barriers = [Barrier(materials[m], int(b)) for m, b in zip(material, in_band, strict=True)]
    walls, slabs = walls[..., material] * own_band, slabs[..., material] * own_band
    return tuple(barriers), walls, slabs, variance_db2
