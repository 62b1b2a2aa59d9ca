"""`Simulation`: a scenario's mean signal anywhere, and the survey's and test's scans."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulator.arrays import Floats, Ints
from simulator.changes import changed_world
from simulator.deployment import Deployment
from simulator.draws import Draws
from simulator.errors import InputError
from simulator.explanation import Link, explain_spot
from simulator.memo import Memo
from simulator.networks import Networks
from simulator.propagation.link_budget import LinkBudget, RadioWorld
from simulator.propagation.models import PathLoss
from simulator.receiver import ReceiverModel
from simulator.sampling import (
    ScanPoints,
    check_grid_size,
    join_points,
    listed_points,
    points_by_position,
    random_points,
    reference_grid,
)
from simulator.scans import Scans, join_scans
from simulator.scenario.fields import KeyedError
from simulator.scenario.schema import Scenario
from simulator.threads import map_blocks
from simulator.walks.navigation import Navigation
from simulator.walks.walk import Walk, plan_walks, scan_walk

Phase = Literal["survey", "test"]

MAX_READINGS_IN_MEMORY = 500_000_000
MAX_READINGS_STREAMED = 50_000_000_000
# Means are found for large batches of points, which spreads the cost of each wall. Scans come in
# smaller chunks, and are made in blocks that stay in the processor's cache.
_BATCH_LINKS = 10_000_000
_CHUNK_READINGS = 2_000_000
_BLOCK_READINGS = 100_000
_MOST_ROWS = 100_000


class Simulation:
    """One trial of a scenario: its mean signal anywhere, and the scans of its survey and test.

    The survey is the scans that methods learn from, and the test those that they are scored on. A
    `phase` is the day of either: "survey", or "test", which comes after the scenario's `changes`.

    Args:
        scenario: From `load_scenario` or `parse_scenario`.
        trial: Another number has new shadowing, noise and test points, and a new building and AP
            layout where those are random.
        path_loss: Your own law in place of the model's distance term: a function from the arrays
            `(distance_m, frequency_ghz)` to the loss in dB. Walls, floors and shadowing are still
            added.
        memo: A cache. Simulations that are given the `memo` of another share its work.

    Example:
        >>> import wallwave as ww
        >>> sim = ww.Simulation(ww.load_scenario("two-rooms"))
        >>> sim.survey().rss.shape, sim.test().positions.shape  # 4 APs and 6 neighbours
        ((1200, 10), (500, 2))
        >>> sim.mean_rss([(5, 5), (15, 2)]).shape, sim.budget([(5, 5)]).wall_loss_db.shape
        ((2, 10), (1, 10))
        >>> sim.explain((2, 3))[0].ap
        'AP1'
        >>> sim.scan_at([(5, 5)], scans=20)
        Scans(20 scans of 10 APs)
        >>> sum(len(chunk) for chunk in sim.stream("test")), sim.scan_count("test")
        (500, 500)
        >>> sim.survey_points().shape, sim.unlabelled().shape
        ((40, 2), (1000, 10))
        >>> len(sim.plain_scenario().neighbours)
        6
        >>> sim.variant(sim.scenario, trial=1)
        Simulation('Two rooms', trial=1)
    """

    def __init__(
        self,
        scenario: Scenario,
        trial: int = 0,
        *,
        path_loss: PathLoss | None = None,
        memo: Memo | None = None,
    ) -> None:
        if not isinstance(scenario, Scenario):
            raise TypeError("Simulation takes a scenario: Simulation(load_scenario(name_or_path))")
        self.scenario = scenario
        self.trial = trial
        self.path_loss = path_loss
        self.memo = memo or Memo()
        self._draws = Draws(scenario.seed, trial)
        with scenario.locating():
            deployment = self._deployment = Deployment.of(scenario, self._draws, self.memo)
            self.building = deployment.building
            self.access_points = deployment.own_aps + deployment.neighbours
            before = RadioWorld(
                self.building,
                self.access_points + deployment.added_aps,
                scenario.propagation,
                self._draws,
                path_loss,
                silent=frozenset(ap.name for ap in deployment.added_aps),
            )
            tolerance_m = scenario.building.tolerance_m
            after = changed_world(before, scenario.changes, deployment.materials, tolerance_m)
            self._networks = {
                "survey": Networks(before, deployment.impostors),
                "test": Networks(after, deployment.impostors + deployment.added_impostors),
            }
            _check_names(self._networks["test"])
            check_grid_size(scenario.survey, self.building)

    def __repr__(self) -> str:
        return f"Simulation({self.scenario.name!r}, trial={self.trial})"

    def variant(
        self, scenario: Scenario, trial: int | None = None, *, memo: Memo | None = None
    ) -> "Simulation":
        """A new simulation with this one's `path_loss`.

        Args:
            scenario: Its scenario.
            trial: By default this one's.
            memo: As in `Simulation`.
        """
        trial = self.trial if trial is None else trial
        return Simulation(scenario, trial, path_loss=self.path_loss, memo=memo)

    def possible_world(self) -> "Simulation":
        """Internal: the simulation on which to score methods.

        Away from its measured points, a calibrated scenario's survey has the kriged mean of the
        signal, which is smoother than any real building. Here both days share one conditional
        random field instead.
        """
        settings = self.scenario.propagation.in_a_possible_world()
        if settings is self.scenario.propagation:
            return self
        scenario = self.scenario.model_copy(update={"propagation": settings})
        return self.variant(scenario, memo=self.memo)

    @property
    def ap_names(self) -> tuple[str, ...]:
        """The columns of every RSS array: the APs in order, then their further names."""
        return self.networks().names

    @property
    def ap_positions(self) -> Floats:
        """(APs, 3) in metres, on the day of the survey."""
        return self.networks().positions_m

    @property
    def own_ap_count(self) -> int:
        """How many of the first APs are the building's own, not its neighbours'."""
        return len(self._deployment.own_aps)

    def world(self, phase: Phase = "survey") -> RadioWorld:
        """Internal: the building and the APs on the day of the survey or of the test."""
        return self.networks(phase).world

    def networks(self, phase: Phase = "survey") -> Networks:
        """Internal: what scans list on that day, which is each name of each radio."""
        if phase not in self._networks:
            raise InputError(f"phase is 'survey' or 'test', not {phase!r}")
        return self._networks[phase]

    def scanner(self, phase: Phase = "survey") -> ReceiverModel:
        """Internal: the receiver on that day."""
        receiver, changes, extra_db = self.scenario.receiver, self.scenario.changes, 0.0
        if phase == "test":
            receiver = receiver.model_copy(update={"device": changes.device or receiver.device})
            extra_db = changes.extra_noise_db
        return ReceiverModel(
            receiver, self._draws, phase, self.networks(phase), extra_db, self.memo
        )

    def mean_rss(
        self, points: ArrayLike, floor: ArrayLike | None = None, *, phase: Phase = "survey"
    ) -> Floats:
        """The signal after path loss, walls and shadowing, without the receiver's effects.

        Args:
            points: In metres: (n, 2), at the receiver's height on `floor`, or (n, 3).
            floor: One number as in scans, or one for each point; by default the lowest.
            phase: "survey" or "test".

        Returns:
            (n, APs) in dBm; NaN for an AP that is off the air.
        """
        with self.scenario.locating():
            return self.networks(phase).mean_rss_dbm(*self.places(points, self.floor_index(floor)))

    def budget(
        self, points: ArrayLike, floor: ArrayLike | None = None, *, phase: Phase = "survey"
    ) -> LinkBudget:
        """The terms that `mean_rss` adds up, as a `LinkBudget` of (n, APs) arrays.

        Args:
            points: In metres: (n, 2), at the receiver's height on `floor`, or (n, 3).
            floor: One number as in scans, or one for each point; by default the lowest.
            phase: "survey" or "test".
        """
        with self.scenario.locating():
            return self.networks(phase).budget(*self.places(points, self.floor_index(floor)))

    def explain(
        self, at: ArrayLike, floor: int | None = None, *, phase: Phase = "survey"
    ) -> list[Link]:
        """A `Link` from each AP to one point, strongest first, with each wall and floor crossed.

        Args:
            at: In metres: (x, y), at the receiver's height on `floor`, or (x, y, z).
            floor: Numbered as in scans; by default the lowest.
            phase: "survey" or "test".
        """
        places_m, floors = self.places(at, self.floor_index(floor))
        if len(floors) != 1:
            raise InputError(f"explain takes one point, not {len(floors)}; budget takes many")
        with self.scenario.locating():
            return explain_spot(self.networks(phase).radios, places_m[0], int(floors[0]))

    @property
    def first_floor(self) -> int:
        """The number that scans give the lowest floor."""
        return self.scenario.building.first_floor or 0

    def floor_index(self, floor: ArrayLike | None) -> Ints:
        """Internal: floors as scans number them, counted from 0 instead. None is the lowest."""
        first, last = self.first_floor, self.first_floor + len(self.building.floors) - 1
        numbers = np.asarray(first if floor is None else floor)
        if (absent := numbers[(numbers < first) | (numbers > last)]).size:
            have = f"only floor {first}" if first == last else f"floors {first} to {last}"
            raise InputError(f"there is no floor {absent[0]:g}; the building has {have}")
        return numbers - first

    def places(self, points: ArrayLike, floor: ArrayLike = 0) -> tuple[Floats, Ints]:
        """Internal: points as x, y, z, and the floor of each. Here floors are counted from 0."""
        points_m = np.atleast_2d(np.asarray(points, dtype=float))
        if points_m.ndim != 2 or points_m.shape[1] not in (2, 3):
            raise InputError(f"points must be (n, 2) or (n, 3), not {np.shape(points)}")
        if not (np.abs(points_m) <= 1e9).all():
            raise InputError("points must be finite, and in metres")
        if points_m.shape[1] == 3:
            floors = self.building.floor_at(points_m[:, 2])
            if np.any(floor) and (floors != floor).any():
                raise InputError("z counts from the ground and sets the floor; give z or a floor")
            return points_m, floors
        if np.size(floor) not in (1, len(points_m)) or np.any(np.mod(floor, 1)):
            raise InputError("floor is a whole number, or one for each point")
        for number in np.unique(floor).tolist():
            self.building.floor(int(number), ())
        floors = np.broadcast_to(floor, len(points_m)).astype(np.int64)
        return self.building.lift(points_m, floors, self.scenario.receiver.height_m), floors

    def survey(self, *, noise_free: bool = False) -> Scans:
        """The `Scans` that methods learn from.

        Args:
            noise_free: Fill in their `mean_rss` too.
        """
        return self._collect("survey", noise_free)

    def test(self, *, noise_free: bool = False) -> Scans:
        """The `Scans` that methods are scored on, taken after the scenario's `changes`.

        Args:
            noise_free: Fill in their `mean_rss` too.
        """
        return self._collect("test", noise_free)

    def scan_at(
        self,
        points: ArrayLike,
        floor: ArrayLike | None = None,
        *,
        scans: int = 1,
        phase: Phase = "survey",
        visit: int = 0,
    ) -> Scans:
        """`Scans` at points of your own, with their `mean_rss`.

        The noise follows the position, whatever the order or batch of the points, and is
        independent of that in `survey()` and `test()`. A point listed twice is scanned twice.

        Args:
            points: In metres: (n, 2), at the receiver's height on `floor`, or (n, 3).
            floor: One number as in scans, or one for each point; by default the lowest.
            scans: How many to take at each point. The result has n x `scans` rows.
            phase: "survey" or "test".
            visit: The same number repeats the same scans; another has fresh noise.
        """
        places_m, floors = self.places(points, self.floor_index(floor))
        if not len(floors) or scans < 1:
            raise InputError("give at least one point and one scan")
        if not isinstance(visit, Integral):
            raise InputError(f"visit is a whole number, not {visit!r}")
        spots = points_by_position(places_m, floors, int(visit))
        return join_scans(self._measure(spots, scans, phase, noise_free=True), len(spots) * scans)

    def unlabelled(self) -> Floats:
        """(`survey.unlabelled`, APs) in dBm: scans of the survey's day, without positions."""
        keys = self._draws.keys("unlabelled points", np.arange(self.scenario.survey.unlabelled))
        if not len(keys):
            return np.empty((0, len(self.ap_names)))
        xy_m, floor = self.building.uniform_points.draw(keys)
        return self.scan_at(xy_m, floor + self.first_floor).rss

    def survey_points(self, floor: int = 0) -> Floats:
        """(n, 2) in metres: the reference points on a floor, or where the survey's walks scan it.

        Args:
            floor: Counted from 0.
        """
        spots = self._scan_points("survey", 0, self._point_count("survey"))
        return spots.xy_m[spots.floor == floor]

    def scan_count(self, phase: Phase) -> int:
        """How many scans a phase has, without simulating them.

        Args:
            phase: "survey" or "test".
        """
        section = getattr(self.scenario, phase)
        return self._point_count(phase) * (1 if section.walks else section.scans)

    def navigation(self, phase: Phase = "survey") -> Navigation:
        """Internal: where people can walk on that day."""
        with self.scenario.locating():
            return self.memo.recall(f"{phase} navigation", Navigation, self.world(phase).building)

    def stream(self, phase: Phase, *, noise_free: bool = False) -> Iterator[Scans]:
        """The same scans as `survey()` or `test()`, in chunks of bounded size.

        Args:
            phase: "survey" or "test".
            noise_free: Fill in their `mean_rss` too.
        """
        self.check_size(phase, MAX_READINGS_STREAMED)
        if walks := self.walks(phase):
            return self._measure_walks(walks, phase, noise_free)
        scans = getattr(self.scenario, phase).scans
        count, step = self._point_count(phase), self._rows_within(_BATCH_LINKS)
        batches = (self._scan_points(phase, n, min(n + step, count)) for n in range(0, count, step))
        return (
            chunk for spots in batches for chunk in self._measure(spots, scans, phase, noise_free)
        )

    def check_size(self, phase: Phase, limit: int = MAX_READINGS_IN_MEMORY) -> None:
        """Internal: refuse a phase with no points, or with more readings than the `limit`."""
        scans, aps = self.scan_count(phase), len(self.ap_names)
        if scans * aps > limit:
            cure = "use fewer" if limit > MAX_READINGS_IN_MEMORY else "use fewer, or `simulate`"
            problem = f"{scans:,} scans of {aps:,} APs are over the limit of {limit:,} readings"
            raise InputError(self.scenario.remark((phase,), f"{problem}; {cure}"))

    def plain_scenario(self) -> Scenario:
        """The scenario with its generated building and APs written out, ready to edit."""
        plain = {
            "building.generate": None,
            "building.floors": self._deployment.floors,
            "access_points": self._deployment.own_aps + self._deployment.impostors,
            "neighbours": self._deployment.neighbours or None,
        }
        return self.scenario.with_overrides(plain)

    def walks(self, phase: Phase) -> list[Walk]:
        """Internal: the routes and steps of a phase's walks; none where it has points instead."""
        scenario = self.scenario
        if not (wanted := getattr(scenario, phase).walks):
            return []
        survey = scenario.survey if phase == "survey" else None
        arguments = self.navigation(phase), scenario.walking, wanted, self._draws, survey
        with scenario.locating():
            return self.memo.recall(f"{phase} walks", plan_walks, *arguments)

    def _fixed_points(self, phase: Phase) -> ScanPoints | None:
        """All the points of a phase; None where they are drawn at random, a chunk at a time."""
        if walks := self.walks(phase):
            return join_points([walk.spots for walk in walks])
        survey, points = self.scenario.survey, self.scenario.test.points
        with self.scenario.locating():
            if phase == "survey":
                return self.memo.recall(
                    "survey", reference_grid, survey, self.building, self._draws
                )
            if isinstance(points, int):
                return None
            return self.memo.recall(
                "test", listed_points, points, self.building, ("test", "points")
            )

    def _point_count(self, phase: Phase) -> int:
        spots = self._fixed_points(phase)
        return cast(int, self.scenario.test.points) if spots is None else len(spots)

    def _scan_points(self, phase: Phase, first: int, stop: int) -> ScanPoints:
        if (spots := self._fixed_points(phase)) is not None:
            return spots.take(slice(first, stop))
        with self.scenario.locating():
            building = self.world("test").building
            return self.memo.recall("random", random_points, building, self._draws, first, stop)

    def _collect(self, phase: Phase, noise_free: bool) -> Scans:
        self.check_size(phase)
        return join_scans(self.stream(phase, noise_free=noise_free), self.scan_count(phase))

    def _rows_within(self, readings: int) -> int:
        return max(1, min(readings // len(self.ap_names), _MOST_ROWS))

    def _measure(
        self, spots: ScanPoints, scans: int, phase: Phase, noise_free: bool
    ) -> Iterator[Scans]:
        with self.scenario.locating():
            networks, height_m = self.networks(phase), self.scenario.receiver.height_m
            mean_dbm, room = self.memo.recall(
                f"at {phase} spots", _mean_rss_and_room, networks, spots, height_m
            )
        scanner, names = self.scanner(phase), self.ap_names
        labels = self._labels(spots, room, scanner, scanner.device_at(spots))
        step = max(1, self._rows_within(_CHUNK_READINGS) // scans)
        for first in range(0, len(spots), step):
            rows = slice(first, first + step)
            rss_dbm = _scan_in_blocks(scanner, mean_dbm[rows], spots.take(rows), scans)
            spot = np.repeat(np.arange(len(spots))[rows], scans)
            mean_rss = mean_dbm[spot] if noise_free else None
            yield replace(labels.take(spot), rss=rss_dbm, ap_names=names, mean_rss=mean_rss)

    def _measure_walks(self, walks: list[Walk], phase: Phase, noise_free: bool) -> Iterator[Scans]:
        """In chunks of whole walks."""
        scanner, height_m = self.scanner(phase), self.scenario.receiver.height_m
        step = max(1, self._rows_within(_CHUNK_READINGS) // max(len(w.time_s) for w in walks))
        for batch in (walks[first : first + step] for first in range(0, len(walks), step)):
            spots, counts = join_points([w.spots for w in batch]), [len(w.time_s) for w in batch]
            measured_at = join_points([walk.measured_at for walk in batch])
            with self.scenario.locating():
                places_m = measured_at.places_m(self.building, height_m)
                mean_dbm = scanner.networks.mean_rss_dbm(places_m, measured_at.floor)
            scanned = [
                scan_walk(scanner, self.scenario.walking, *each)
                for each in zip(batch, np.split(mean_dbm, np.cumsum(counts)[:-1]), strict=True)
            ]
            rss_dbm, age_s, device = zip(*scanned, strict=True)
            room = self.building.room_at(spots.label_xy_m, spots.floor)
            floor = spots.floor + self.first_floor
            yield replace(
                self._labels(spots, room, scanner, np.repeat(device, counts)),
                rss=np.vstack(rss_dbm),
                ap_names=self.ap_names,
                mean_rss=self.mean_rss(spots.xy_m, floor, phase=phase) if noise_free else None,
                walk=np.array([walk.name for walk in batch], dtype=object).repeat(counts),
                time_s=np.concatenate([walk.time_s for walk in batch]),
                odometry_m=np.vstack([walk.odometry_m for walk in batch]),
                age_s=np.vstack(age_s),
            )

    def _labels(
        self, spots: ScanPoints, room: NDArray[np.object_], scanner: ReceiverModel, device: Ints
    ) -> Scans:
        """A row for each spot, with no readings yet."""
        names = [d.name or f"{scanner.phase} phone {n}" for n, d in enumerate(scanner.devices, 1)]
        positions_m = spots.places_m(self.building, self.scenario.receiver.height_m)
        positions_m[:, :2] = spots.label_xy_m
        return Scans(
            rss=np.empty((len(spots), 0)),
            positions=positions_m[:, : 3 if len(self.building.floors) > 1 else 2],
            ap_names=(),
            floor=spots.floor + self.first_floor,
            room=room,
            device=np.array(names, dtype=object)[device],
        )


def _check_names(networks: Networks) -> None:
    name, count = Counter(name.casefold() for name in networks.names).most_common(1)[0]
    if count > 1:
        problem = f"'{name}' is also the name of another's second band or network; rename it"
        raise KeyedError(("access_points",), problem)


def _scan_in_blocks(
    scanner: ReceiverModel, mean_dbm: Floats, spots: ScanPoints, scans: int
) -> Floats:
    """(spots x scans, APs)"""
    rss_dbm = np.empty((len(spots), scans, mean_dbm.shape[1]))
    step = max(1, _BLOCK_READINGS // rss_dbm[0].size)

    def scan_block(first: int) -> None:
        rows = slice(first, first + step)
        rss_dbm[rows] = scanner.scan(mean_dbm[rows], spots.take(rows), scans)

    map_blocks(scan_block, range(0, len(spots), step))
    return rss_dbm.reshape(-1, mean_dbm.shape[1])


def _mean_rss_and_room(
    networks: Networks, spots: ScanPoints, height_m: float
) -> tuple[Floats, NDArray[np.object_]]:
    """Cached together, because no receiver effect changes either."""
    building = networks.world.building
    places_m = spots.places_m(building, height_m)
    room = building.room_at(spots.label_xy_m, spots.floor)
    return networks.mean_rss_dbm(places_m, spots.floor), room
