"""The link budget: every term between the access points of a building and any places in it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats, Ints, Mask
from simulator.building.building import Building
from simulator.building.materials import Material
from simulator.draws import Draws, Keys, combine, name_keys, normal
from simulator.errors import InputError
from simulator.propagation.kriging import measured_aps
from simulator.propagation.models import MODELS, Links, Model, PathLoss, Spread, default_shadowing
from simulator.propagation.path_loss import antenna_pattern_db, saturated_db
from simulator.propagation.shadow_map import ShadowMap
from simulator.propagation.slab_crossings import count_slabs
from simulator.propagation.wall_crossings import Crossings
from simulator.scenario.radio import AccessPoint, Propagation
from simulator.threads import map_blocks

AP_HEIGHT_M = 2.5
_CEILING_CLEARANCE_M = 0.1
"""Under a ceiling too low for `AP_HEIGHT_M`, an AP hangs this far below it."""
_ANGLE_STEPS = 256
"""Of the table of wall loss by the cosine of the angle of incidence."""
# Blocks are small enough for the CPU cache, and large enough to amortise the set-up of each wall.
_BLOCK_PLACES = 8192
_BLOCK_LINKS = 65_536


@dataclass(frozen=True)
class LinkBudget:
    """The terms of the mean signal. From `Simulation.budget`, each is (points, APs).

    Attributes:
        power_dbm: The radiated power; NaN for an AP that is not on the air.
        distance_loss_db: The path loss without obstacles.
        wall_loss_db: Of all walls and doors on the link.
        floor_loss_db: Of all floor slabs on the link.
        shadowing_db: Positive where the signal is stronger than the other terms predict.
        system_loss_db: The same on every link: antennas, cases and the user's hand.
        antenna_gain_db: How far this AP, in this direction, is above its stated power.

    Example:
        >>> import wallwave as ww
        >>> budget = ww.Simulation(ww.load_scenario("distance")).budget([(12, 6), (22, 6)])
        >>> budget.distance_loss_db[:, 0].round()  # 10 m and 20 m from the first AP
        array([60., 66.])
    """

    power_dbm: Floats
    distance_loss_db: Floats
    wall_loss_db: Floats
    floor_loss_db: Floats
    shadowing_db: Floats
    system_loss_db: Floats
    antenna_gain_db: Floats

    @property
    def sent_dbm(self) -> Floats:
        """The power towards each place, less the system loss."""
        return self.power_dbm - self.system_loss_db + self.antenna_gain_db

    @property
    def rss_dbm(self) -> Floats:
        """The mean signal: `sent_dbm`, less the three other losses, plus the shadowing."""
        loss_db = self.distance_loss_db + self.wall_loss_db + self.floor_loss_db
        return self.sent_dbm - loss_db + self.shadowing_db


@dataclass(frozen=True)
class RadioWorld:
    """A building and its access points in one phase: the survey or the test."""

    building: Building
    access_points: tuple[AccessPoint, ...]
    settings: Propagation
    draws: Draws
    path_loss: PathLoss | None = None
    silent: frozenset[str] = frozenset()
    """APs that are off the air on this day."""
    ageing: float = 0.0
    box_of: tuple[tuple[str, str], ...] = ()
    """The name of each second radio, and of the AP whose case (its "box") it shares."""

    @property
    def model(self) -> Model:
        return MODELS[self.settings.model]

    @cached_property
    def ap_positions_m(self) -> Floats:
        """(APs, 3)"""
        rows = []
        for ap in self.access_points:
            height_m = ap.height_m or min(
                AP_HEIGHT_M, self.building.floors[ap.floor].height_m - _CEILING_CLEARANCE_M
            )
            rows.append((*ap.at, self.building.elevations_m[ap.floor] + height_m))
        return np.array(rows)

    @cached_property
    def ap_floor(self) -> Ints:
        return np.array([ap.floor for ap in self.access_points])

    @cached_property
    def ap_keys(self) -> Keys:
        return name_keys([ap.name for ap in self.access_points])

    @cached_property
    def box_keys(self) -> Keys:
        """The radios of one physical AP share its antenna gain and its large-scale shadowing."""
        box_of = dict(self.box_of)
        return name_keys([box_of.get(ap.name, ap.name) for ap in self.access_points])

    @cached_property
    def power_dbm(self) -> Floats:
        return np.array(
            [math.nan if ap.name in self.silent else ap.radiated_dbm for ap in self.access_points]
        )

    @cached_property
    def frequency_ghz(self) -> Floats:
        return np.array([ap.carrier_ghz for ap in self.access_points])

    @cached_property
    def antenna_weights_db(self) -> Floats:
        """(4, APs): those of `antenna_pattern_db`, as each AP states them or else at random."""
        keys = combine(self.draws.keys("antenna", self.ap_keys), [[0], [1], [2], [3]])
        weights_db = self.settings.antenna_sd_db / math.sqrt(2) * normal(keys)
        for number, ap in enumerate(self.access_points):
            if ap.antenna_db:
                weights_db[:, number] = ap.antenna_db
        return weights_db

    @cached_property
    def wall_tables(self) -> tuple[Floats, Ints]:
        """Loss by (carrier, material, angle), and each AP's carrier."""
        carriers_ghz, carrier = np.unique(self.frequency_ghz, return_inverse=True)
        materials = self.building.materials
        by_angle = any(material.itu for material in materials)
        cosine = np.linspace(0, 1, _ANGLE_STEPS + 1) if by_angle else np.ones(1)
        tables_db = np.zeros((len(carriers_ghz), len(materials), len(cosine)))
        for table_db, carrier_ghz in zip(tables_db, carriers_ghz.tolist(), strict=True):
            for row_db, material in zip(table_db, materials, strict=True):
                row_db[:] = self._wall_loss_db(material, carrier_ghz, cosine)
        return tables_db * self.settings.wall_loss_scale, carrier

    def _wall_loss_db(
        self, material: Material, carrier_ghz: float, cosine: Floats
    ) -> Floats | float:
        if self.model.wall_loss_db is None:
            return 0.0
        own_db = self.model.wall_loss_db(material)
        return material.loss_db(carrier_ghz, cosine) if own_db is None else own_db

    def mean_rss_dbm(self, places_m: Floats, floor: Ints) -> Floats:
        """(places, APs), for places (n, 3) on the given floors."""
        return self._by_block(places_m, floor, 1, lambda budget: (budget.rss_dbm,))[0]

    def budget(self, places_m: Floats, floor: Ints) -> LinkBudget:
        """The same, term by term."""
        terms = len(fields(LinkBudget))
        return LinkBudget(
            *self._by_block(places_m, floor, terms, lambda b: tuple(vars(b).values()))
        )

    def crossings(
        self, places_m: Floats, aps: slice | Ints = slice(None), walls: slice = slice(None)
    ) -> Crossings:
        """The traversal from some APs to places (n, 3). `walls` index `building.walls`."""
        tables_db, carrier = self.wall_tables
        geometry_m, material = self.building.wall_geometry_m, self.building.wall_material
        origins_m = self.ap_positions_m[aps]
        return Crossings(
            origins_m, places_m, geometry_m[walls], material[walls], tables_db, carrier[aps]
        )

    def walls_cost_db(self, summed_db: Floats) -> Floats:
        """The total wall loss from the sum of the walls' losses, after any saturation."""
        saturation_db = self.settings.wall_saturation_db
        return summed_db if saturation_db is None else saturated_db(summed_db, saturation_db)

    def slab_counts(
        self, places_m: Floats, floor: Ints, aps: slice | Ints, group: Ints
    ) -> NDArray[np.uint8]:
        """(groups, APs, places): the slabs crossed. `group` numbers the slab under each floor."""
        if self.settings.endless_slabs:
            # Row g counts the slabs of group g up to each floor; a link crosses the difference.
            below = (group == np.arange(group.max() + 1)[:, None]).cumsum(axis=1, dtype=np.int16)
            return np.abs(below[:, self.ap_floor[aps], None] - below[:, None, floor]).astype("u1")
        origins = self.ap_positions_m[aps], self.ap_floor[aps]
        return count_slabs(self.building, *origins, places_m, floor, group)

    @cached_property
    def floor_table_db(self) -> Floats | None:
        """The loss of 0, 1, 2 ... slabs; None if the model charges each slab by its material."""
        if self.model.floors_loss_db is None:
            return None
        possible = np.arange(len(self.building.floors), dtype=float)
        return self.model.floors_loss_db(possible, self.settings)

    def _floor_loss_db(
        self, counts: NDArray[np.uint8], aps: Ints, distance_m: Floats, rise_m: Floats
    ) -> Floats:
        """(APs, places), from the `slab_counts` by the building's `slab_material`."""
        if self.floor_table_db is not None:
            return self.floor_table_db[counts.sum(axis=0)]
        loss_db = np.zeros(counts.shape[1:])
        for material, count in zip(self.building.slab_materials, counts, strict=False):
            carriers_ghz = np.where(count.any(axis=1), self.frequency_ghz[aps], 0)
            for carrier_ghz in set(carriers_ghz.tolist()) - {0}:
                rows = carriers_ghz == carrier_ghz
                if material.itu:
                    cosine = np.abs(rise_m[rows]) / np.maximum(distance_m[rows], 1e-9)
                    loss_db[rows] += count[rows] * material.loss_db(carrier_ghz, cosine, "TM")
                else:
                    loss_db += count * (rows * material.loss_db(carrier_ghz))[:, None]
        return loss_db

    def _by_block(
        self,
        places_m: Floats,
        floor: Ints,
        count: int,
        take: Callable[[LinkBudget], tuple[Floats, ...]],
    ) -> Floats:
        """Fill `count` arrays of (places, APs), a block of one floor's places and APs at a time."""
        results = np.empty((count, len(self.access_points), len(places_m)))
        blocks = []
        for number in np.unique(floor).tolist():
            here = np.flatnonzero(floor == number)
            for rows in np.array_split(here, math.ceil(len(here) / _BLOCK_PLACES)):
                blocks += [(rows, number, aps) for aps in self._ap_blocks(len(rows))]

        def fill(block: tuple[Ints, int, Ints]) -> None:
            rows, number, aps = block
            in_a_run = rows[-1] - rows[0] == len(rows) - 1
            where = (aps, slice(rows[0], rows[-1] + 1)) if in_a_run else np.ix_(aps, rows)
            terms = take(self._block_budget(places_m[rows], number, aps))
            for result, term in zip(results, terms, strict=True):
                result[where] = term

        map_blocks(fill, blocks, threaded=self._links(len(places_m)) >= _BLOCK_LINKS // 2)
        return results.transpose(0, 2, 1)

    def _ap_blocks(self, place_count: int) -> list[Ints]:
        """APs in order of floor, so that a block has few floors' walls to look at."""
        by_floor = np.argsort(self.ap_floor, kind="stable")
        links = self._links(place_count)
        return np.array_split(by_floor, min(len(by_floor), math.ceil(links / _BLOCK_LINKS)))

    def _links(self, place_count: int) -> int:
        """The cost of so many places, in links. Setting up a wall costs an eighth of a link."""
        return len(self.access_points) * (place_count + len(self.building.walls) // 8)

    def _block_budget(self, places_m: Floats, floor: int, aps: Ints) -> LinkBudget:
        """Terms that broadcast to (APs, places), for places on one floor."""
        x_m, y_m, rise_m = (
            places_m[:, axis] - self.ap_positions_m[aps, axis, None] for axis in range(3)
        )
        distance_m = np.sqrt(x_m * x_m + y_m * y_m + rise_m * rise_m)
        ap_floor = self.ap_floor[aps]
        walls = self.building.walls_between(min(floor, ap_floor.min()), max(floor, ap_floor.max()))
        crossings = self.crossings(places_m, aps, walls)
        floors = np.full(len(places_m), floor)
        slabs = self.slab_counts(places_m, floors, aps, self.building.slab_material)
        in_sight: Mask | bool = True
        if self.model.blocked_shadowing:
            in_sight = crossings.line_of_sight() & ~slabs.any(axis=0)
        return LinkBudget(
            self.power_dbm[aps, None],
            self._distance_loss_db(Links(distance_m, self.frequency_ghz[aps, None], in_sight)),
            self.walls_cost_db(
                crossings.loss_db() if self.model.wall_loss_db else np.zeros_like(distance_m)
            ),
            self._floor_loss_db(slabs, aps, distance_m, rise_m),
            self._shadowing_db(places_m[:, :2], floor, aps, in_sight),
            np.full((1, 1), self.settings.system_loss_db),
            self._antenna_gain_db(x_m, y_m, distance_m, aps),
        )

    def _antenna_gain_db(self, x_m: Floats, y_m: Floats, distance_m: Floats, aps: Ints) -> Floats:
        """A gain for each box, and for each radio a pattern that fades beneath it."""
        gain_db = self.settings.gain_sd_db * normal(self.draws.keys("gain", self.box_keys[aps]))
        weights_db = self.antenna_weights_db[:, aps]
        if not weights_db.any():
            return gain_db[:, None]
        scale = 1 / np.maximum(distance_m, 1e-9)
        return gain_db[:, None] + antenna_pattern_db(
            weights_db[..., None], x_m * scale, y_m * scale
        )

    def _distance_loss_db(self, links: Links) -> Floats:
        if self.path_loss is None:
            return self.model.distance_loss_db(links, self.settings)
        loss_db = np.asarray(self.path_loss(links.distance_m, links.frequency_ghz), dtype=float)
        if loss_db.shape != links.distance_m.shape or not np.isfinite(loss_db).all():
            raise InputError("path_loss must return a finite loss in dB for each distance")
        return loss_db

    def _shadowing_db(self, xy_m: Floats, floor: int, aps: Ints, in_sight: Mask | bool) -> Floats:
        clear_db, *blocked_db = (each.at(xy_m, floor, aps) for each in self._shadow_maps)
        return np.where(in_sight, clear_db, blocked_db[0]) if blocked_db else clear_db

    @cached_property
    def _shadow_maps(self) -> list[ShadowMap]:
        """One map, and a second for NLOS links if the model treats them apart."""
        settings = self.settings.shadowing
        measured = measured_aps(settings.measured, self.access_points)
        return [
            ShadowMap(
                settings,
                self.spread(spread),
                self.draws,
                self.ap_keys,
                self.box_keys,
                measured,
                self.ageing,
            )
            for spread in (default_shadowing(self.settings.model), self.model.blocked_shadowing)
            if spread
        ]

    def spread(self, default: Spread | None = None) -> Spread:
        """The shadowing in force: the scenario's values, or else the model's."""
        given = self.settings.shadowing
        default = default or default_shadowing(self.settings.model)
        sigma_db = default.sigma_db if given.sigma_db is None else given.sigma_db
        return Spread(sigma_db, given.decorrelation_m or default.decorrelation_m)
