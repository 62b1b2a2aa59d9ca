"""A surrogate model of "simulate, survey, fit and locate", to compare thousands of layouts on.

It keeps the walls, the shadowing, the receiver's noise and misses and the test's phone, and locates
with weighted k-NN. Every comparison draws new shadowing and antenna gains for each batch of fixes,
so the search cannot overfit one draw of them.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtr

from simulator.arrays import Floats, Ints, Singles
from simulator.networks import Networks
from simulator.sampling import listed_points, numbered_points, random_points
from simulator.scenario.measurement import Device
from simulator.scenario.radio import AccessPoint, Radio
from simulator.simulation import Simulation
from simulator.threads import map_blocks
from wallwave.placement.mounts import FLOORS_APART, mounted
from wallwave.placement.wknn_kernel import FixBatches, SignalMaps, add_errors

SEARCH_TRIAL = 2**40
"""No report and no sweep reaches this trial."""
_TEST_POINTS = 3000
_MOST_RPS = 2500
_FIELDS = 512
_FIXES_PER_BATCH = 100
_PARTS = 8
_MOST_SIGNALS_KEPT = 100_000_000
_PROBE_DBM, _PROBE_SCANS = -40.0, 4000
"""The noise is sampled from so many scans of a signal that is strong enough to be heard."""
_LEVELS = 128
"""Whole dB above the sensitivity, up to which the chance of being heard is tabled."""
_TYPICAL_LEVEL_DB = 30.0
"""A typical reading above the sensitivity: the error of a miss, which counts as the sensitivity."""


class Radios(NamedTuple):
    """A row for each radio of some APs."""

    mean_dbm: Singles
    """(radios, places), without shadowing and antenna gain."""
    names: Ints
    ble: Ints
    """1 for a beacon, else 0."""


class Surrogate:
    """Signals of new APs are (APs, radios of one, places): the survey's places, then the test's.

    The `kept` APs and the scenario's neighbours are always on the air. Impostors are left out.
    """

    def __init__(self, sim: Simulation, radio: Radio, kept: tuple[AccessPoint, ...] = ()) -> None:
        scenario = sim.scenario
        self.random = np.random.default_rng(scenario.seed)
        self._radio = radio
        survey = [
            np.insert(sim.survey_points(floor), 2, floor, axis=1)
            for floor in range(len(sim.building.floors))
        ]
        rps = _spread_out(np.vstack(survey), _MOST_RPS)
        places = np.vstack([rps, _spread_out(_test_places(sim), _TEST_POINTS)])
        self.rp_count = len(rps)
        self._places_m, self._floor = sim.places(places[:, :2], places[:, 2].astype(np.int64))
        self._local_m = (self._places_m - self._places_m.mean(axis=0)).astype(np.float32)
        self._known_dbm: dict[tuple[float, ...], Singles] = {}

        smooth = {"shadowing": {"sigma_db": 0}, "gain_sd_db": 0, "antenna_sd_db": 0}
        smooth = {f"propagation.{key}": value for key, value in smooth.items()}
        settings = scenario.with_overrides(smooth).propagation
        self._world = replace(sim.world(), silent=frozenset(), settings=settings)
        self._kept_count, self._kept = len(kept), self._radios(kept)
        self._neighbours = self._radios(sim.access_points[sim.own_ap_count :])
        self._new = self._radios(self._access_points(places[:1]))

        receiver = self._receiver = scenario.receiver
        noises_db = receiver.noise_db, receiver.ble_noise_db or receiver.noise_db
        self._noise_db = np.array([_scan_noise_db(sim, noise_db) for noise_db in noises_db])
        self._offsets_db = _phone_offsets_db(sim)
        self._heard_share = np.full(_LEVELS, 1 - receiver.miss_share, np.float32)
        if receiver.detection_width_db:
            self._heard_share *= -np.expm1(
                -(np.arange(_LEVELS) + 0.5) / receiver.detection_width_db
            )
        self._fields_db = self._draw_fields(sim, places)
        self.sigma_db = max(float(self._fields_db.std()), 1e-3)
        self._fields_db[:, : len(rps)] += self._survey_errors_db(scenario.survey.scans)
        self._fields_db -= receiver.sensitivity_dbm + receiver.body_mean_loss_db

    def signals_at(self, places: Floats) -> Singles:
        """Of new APs at (n, 3) x, y and floor. A search comes back to the same ones."""
        keys = list(map(tuple, places.tolist()))
        if len(self._known_dbm) * self._new.mean_dbm.size > _MOST_SIGNALS_KEPT:
            self._known_dbm.clear()
        if new := [key for key in dict.fromkeys(keys) if key not in self._known_dbm]:
            by_radio_dbm = self._radios(self._access_points(np.array(new))).mean_dbm
            signals_dbm = by_radio_dbm.reshape(-1, len(new), len(self._floor)).swapaxes(0, 1)
            self._known_dbm.update(zip(new, signals_dbm, strict=True))
        rows_dbm = [self._known_dbm[key] for key in keys]
        return np.array(rows_dbm, np.float32).reshape(-1, *self._new.mean_dbm.shape)

    def errors_m(self, others_dbm: Singles, options_dbm: Singles, fixes: int) -> Floats:
        """The mean error with the other APs and each of the options, by common random numbers."""
        others = Radios(
            others_dbm.reshape(-1, len(self._floor)),
            *(np.tile(each, len(others_dbm)) for each in self._new[1:]),
        )
        parts: Iterable[Any] = zip(self._new, self._kept, others, self._neighbours, strict=True)
        every, own = Radios(*map(np.concatenate, parts)), len(self._new.names)
        signals = SignalMaps(
            self.rp_count,
            self._local_m,
            self._fields_db,
            np.ascontiguousarray(every.mean_dbm[own:]),
            np.ascontiguousarray(options_dbm),
            every.names,
            self._heard_share,
        )
        # Each radio's box, and which of its radios it is. Those that stay count as a box each.
        second = np.zeros(len(every.names), np.int64)
        second[:own], start = np.arange(own), own + len(self._kept.names)
        second[start : start + len(others.names)] = np.tile(np.arange(own), len(others_dbm))
        count = -(-fixes // _FIXES_PER_BATCH)
        # In fixed parts, so that the sums do not depend on the number of threads.
        sizes = [len(part) for part in np.array_split(range(count), min(count, _PARTS))]
        sums_m, seeds = np.zeros((len(sizes), len(options_dbm))), self.random.spawn(len(sizes))

        def add_part(part: int) -> None:
            batches = self._draw_batches(seeds[part], sizes[part], second, every.ble)
            add_errors(signals, batches, sums_m[part])

        map_blocks(add_part, range(len(sizes)))
        return sums_m.sum(axis=0) / (count * _FIXES_PER_BATCH)

    def coverage(self, others_dbm: Singles, options_dbm: Singles, least_dbm: float) -> Floats:
        """For each option, the expected share of places where a first radio reaches that."""
        own_dbm = np.vstack([self._kept.mean_dbm[: self._kept_count], others_dbm[:, 0]])
        others, options = (
            ndtr((least_dbm - dbm[:, self.rp_count :]) / self.sigma_db)
            for dbm in (own_dbm, options_dbm[:, 0])
        )
        return 1 - (options * others.prod(axis=0)).mean(axis=1, dtype=float)

    def _radios(self, access_points: tuple[AccessPoint, ...]) -> Radios:
        """The first radios, and then the second ones."""
        world = Networks(replace(self._world, access_points=access_points)).radios
        mean_dbm = np.empty((len(self._floor), 0))
        if access_points:
            mean_dbm = world.mean_rss_dbm(self._places_m, self._floor)
        traits = [
            (ap.networks + len(ap.other_names), ap.band == "ble") for ap in world.access_points
        ]
        return Radios(mean_dbm.T.astype(np.float32), *np.array(traits, np.int64).reshape(-1, 2).T)

    def _draw_batches(
        self, random: np.random.Generator, count: int, second: Ints, ble: Ints
    ) -> FixBatches:
        """`second` is 1 for each radio that shares the box of the one before it."""
        # An odd stride through a power of two gives each box a field of its own.
        start, stride = random.integers(_FIELDS, size=(2, count, 1))
        fields = (start + (stride | 1) * (np.cumsum(1 - second) - 1)) % _FIELDS + _FIELDS * second
        shape = count, len(second), _FIXES_PER_BATCH
        tested = random.integers(self.rp_count, len(self._floor), shape[::2])
        noise_db = self._noise_db[ble[:, None], random.integers(_PROBE_SCANS, size=shape)]
        needed_db, receiver = np.zeros(shape, np.float32), self._receiver
        if receiver.detection_width_db:
            needed_db += receiver.detection_width_db * random.standard_exponential(
                shape, np.float32
            )
        if receiver.miss_share:
            needed_db[random.random(shape, np.float32) < receiver.miss_share] = np.inf
        offsets_db = random.choice(self._offsets_db, shape[::2])
        return FixBatches(fields, tested, noise_db, needed_db, offsets_db)

    def _survey_errors_db(self, scans: int) -> Floats:
        """(fields, RPs): what is left in a mean of so many scans."""
        receiver, shape = self._receiver, (len(self._fields_db), self.rp_count)
        errors_db = self.random.choice(self._noise_db[self._new.ble[0]], shape) / np.sqrt(scans)
        if receiver.body_loss_db:  # The surveyor faces one way for all the scans at a point.
            errors_db += receiver.body_loss_db / 2 * np.cos(2 * np.pi * self.random.random(shape))
        if share := receiver.miss_share:
            missed = self.random.binomial(scans, share, shape) / scans
            errors_db += _TYPICAL_LEVEL_DB * (share - missed)
        return errors_db

    def _access_points(self, places: Floats) -> tuple[AccessPoint, ...]:
        return mounted(self._radio, [f"site {n}" for n in range(len(places))], places)

    def _draw_fields(self, sim: Simulation, places: Floats) -> Singles:
        """Shadowing and antenna gains from the simulator itself: `_FIELDS` for each radio of an AP.

        Each comes with its negative (antithetic variates), so that their mean is 0 at every place.
        """
        anywhere = self._access_points(self.random.choice(places, _FIELDS // 2))
        days = []
        for phase, rows in (("survey", slice(self.rp_count)), ("test", slice(self.rp_count, None))):
            world = replace(sim.world(), access_points=anywhere)
            world = replace(world, ageing=sim.scenario.changes.ageing if phase == "test" else 0)
            budget = Networks(world).radios.budget(self._places_m[rows], self._floor[rows])
            days.append(budget.shadowing_db + budget.antenna_gain_db)
        fields_db = np.vstack(days).T.reshape(-1, _FIELDS // 2, len(places))
        both_db = np.concatenate([fields_db, -fields_db], axis=1).reshape(-1, len(places))
        return np.ascontiguousarray(both_db, np.float32)


def _test_places(sim: Simulation) -> Floats:
    listed = sim.scenario.test.points
    if isinstance(listed, int):
        points = random_points(sim.building, sim.world().draws, 0, 10 * _TEST_POINTS)
    else:
        points = listed_points(listed, sim.building, ("test", "points"))
    return np.column_stack([points.xy_m, points.floor])


def _spread_out(places: Floats, most: int) -> Floats:
    """At most so many of (n, 3) places, chosen more evenly than chance would."""
    if len(places) <= most:
        return places
    order = KDTree(places * FLOORS_APART, leafsize=1).indices
    return places[order[np.linspace(0, len(places) - 1, most).astype(int)]]


def _scan_noise_db(sim: Simulation, noise_db: float) -> Singles:
    """How heard test readings stray from their mean, through noise, fading, bodies and outliers."""
    scanner = sim.scanner("test")
    settings = scanner.settings
    plain = {"noise_db": noise_db, "ble_noise_db": None, "device": Device(), "miss_share": 0}
    plain |= {"detection_width_db": 0, "sensitivity_dbm": -1000, "ap_noise_spread": 0}
    plain["noise_spread"] = np.hypot(settings.noise_spread, settings.ap_noise_spread)
    scanner = replace(scanner, settings=settings.model_copy(update=plain))
    points = numbered_points(np.zeros((_PROBE_SCANS, 2)), np.zeros(_PROBE_SCANS, dtype=np.int64))
    mean_dbm = np.full((_PROBE_SCANS, len(sim.ap_names)), _PROBE_DBM)
    heard_dbm = scanner.scan(mean_dbm, points, 1)[:, 0, 0]
    return (heard_dbm - heard_dbm.mean()).astype(np.float32)


def _phone_offsets_db(sim: Simulation) -> Singles:
    """A sample of what the test's phones read above the survey's, on all APs at once."""
    points = numbered_points(np.zeros((_PROBE_SCANS, 2)), np.zeros(_PROBE_SCANS, dtype=np.int64))
    scanner, surveyors = sim.scanner("test"), sim.scanner().devices
    traits = np.array([(phone.offset_db, phone.offset_sd_db) for phone in scanner.devices])
    offsets_db, sd_db = traits[scanner.device_at(points)].T
    usual_db = np.average([p.offset_db for p in surveyors], weights=[p.share for p in surveyors])
    return (offsets_db + sd_db * scanner.offset_deviation(points) - usual_db).astype(np.float32)
