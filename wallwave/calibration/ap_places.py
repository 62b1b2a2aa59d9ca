"""Where the APs stand: a search over candidate places, whose signal the simulator gives.

A candidate's cost is the negative log posterior. The readings count by generalized least squares,
with the AP's power and antenna pattern integrated out. The places that did not hear it count as
censored.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from simulator.arrays import Floats, Ints, Mask
from simulator.propagation.path_loss import antenna_pattern_db
from simulator.scenario.radio import BANDS, AccessPoint, Shadowing, band_index
from simulator.simulation import Simulation
from wallwave.calibration.detection import Detection
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.variogram import Variogram

UNLISTED, DRAWN_AT_RANDOM, LISTED = -math.inf, 4.0, 12.0
"""How much likelier an AP's given place is than any one other, as a natural logarithm."""
_OTHER_SIDE = 3.0
"""The same, against a place just across a wall."""
_MOUNT_M = 0.6
"""A listed AP may be this far off, as a dot on a plan does not show the side of its wall."""
_MOST_CANDIDATES, _FINEST_STEP_M, _SHORTLIST = 4000, 1.5, 100
_MARGIN_M, _OUTSIDE_SCALE_M = 20.0, 5.0
"""The search reaches so far outside the floors, with a prior of exp(-distance / the scale)."""
_MOST_PLACES, _MOST_PER_AP = 1500, 200
"""These bound the work: of all the places, and of those that hear one AP or do not."""
_POWER_SD_DB = 8.0
"""Of the prior of an AP's power. Some are phones' hotspots, and some are behind outer walls."""
_AROUND = np.array([(x, y, 0) for x in (0, -1, 1) for y in (0, -1, 1)])


@dataclass(frozen=True, eq=False)
class PlaceSearch:
    sim: Simulation
    """The model so far. Its radios stand at their given places."""
    means: PlaceMeans
    boxes: Sequence[tuple[float, Sequence[str]]]
    """For each AP to look for: the trust in its given place, and the names of its radios."""
    variogram: Variogram
    detection: Detection
    phones_db: Floats
    """(places,): the offset of the phones that were used there."""
    antenna_sd_db: float
    """The prior's. A fitted one would grow with each round, as patterns excuse wrong places."""

    def places(self, used: Mask) -> dict[str, Floats]:
        """By radio, the likeliest x, y and floor, according to the `used` places of `means`."""
        used = used[self._rows]
        trust = np.array([trust for trust, _ in self.boxes])
        given = np.array([(*ap.at, ap.floor) for ap in self._first_radios])
        # First anywhere, and then around the best of those; both times against the given place.
        grid, step_m = self._grid
        far = grid[[self._best_on_grid(names, used) for _, names in self.boxes]]
        starts = np.stack([given, far], axis=1)[:, :, None]
        candidates = starts + _AROUND * np.array([_MOUNT_M, step_m / 3])[:, None, None]
        candidates = candidates.reshape(len(given), -1, 3).round(2)
        candidates[:, 0] = given
        prior = self._outside_cost(candidates) + trust.clip(0)[:, None]
        prior[:, : len(_AROUND)] = np.where(trust == UNLISTED, np.inf, 0)[:, None]
        prior[:, 1 : len(_AROUND)] += _OTHER_SIDE if self.sim.building.walls else np.inf
        found: dict[str, Floats] = {}
        for (_, names), places, cost in zip(self.boxes, candidates, prior, strict=True):
            for name in names:
                cost += self._cost(name, places, self._signal_dbm(self._radios[name], places), used)
            found |= dict.fromkeys(names, places[cost.argmin()])
        return found

    @cached_property
    def _radios(self) -> dict[str, AccessPoint]:
        return {ap.name: ap for ap in self.sim.networks().radios.access_points}

    @property
    def _first_radios(self) -> list[AccessPoint]:
        return [self._radios[names[0]] for _, names in self.boxes]

    @cached_property
    def _rows(self) -> Ints:
        return _evenly(np.arange(len(self.means)), _MOST_PLACES)

    @cached_property
    def _covariance_db2(self) -> Floats:
        """Of one AP's mean readings about the model, between any two places."""
        xy_m, floor = self.means.xy_m[self._rows], self.means.floor[self._rows]
        noise_db2 = (self.means.noise.sd_db if self.means.noise else 0) ** 2 / self.means.scans
        field_db2 = self.variogram.field(cdist(xy_m, xy_m)) * (floor == floor[:, None])
        return field_db2 + np.diag(self.variogram.nugget_db**2 + noise_db2[self._rows] + 1)

    @cached_property
    def _weights(self) -> Floats:
        """What each place counts for, as it shares its shadowing with those around it."""
        return self._covariance_db2.diagonal() / self._covariance_db2.sum(axis=1)

    @cached_property
    def _area(self) -> shapely.Geometry:
        return shapely.union_all([plan.area for plan in self.sim.building.floors])

    def _outside_cost(self, places: Floats) -> Floats:
        return shapely.distance(self._area, shapely.points(places[..., :2])) / _OUTSIDE_SCALE_M

    @cached_property
    def _grid(self) -> tuple[Floats, float]:
        """(candidates, 3) on every floor, and their spacing."""
        reach, floors = self._area.buffer(_MARGIN_M), len(self.sim.building.floors)
        step_m = max(math.sqrt(floors * reach.area / _MOST_CANDIDATES), _FINEST_STEP_M)
        grids = []
        for part in shapely.get_parts(reach):  # Buildings may be kilometres apart.
            x0, y0, x1, y1 = part.bounds
            grid = np.mgrid[x0:x1:step_m, y0:y1:step_m, :floors].reshape(3, -1).T
            grids.append(grid[shapely.contains_xy(part, grid[:, 0], grid[:, 1])])
        return np.vstack(grids), step_m

    @cached_property
    def _on_grid(self) -> tuple[dict[str, Floats], Floats]:
        """By band, the signal of an AP at each candidate; and the candidates' prior cost."""
        grid, kinds = self._grid[0], {_band(ap): ap for ap in self._first_radios}
        signals_dbm = {band: self._signal_dbm(ap, grid) for band, ap in kinds.items()}
        return signals_dbm, self._outside_cost(grid)

    def _best_on_grid(self, names: Sequence[str], used: Mask) -> int:
        signals_dbm, prior = self._on_grid
        signal_dbm = signals_dbm[_band(self._radios[names[0]])]
        rss_dbm, heard = self._readings(names[0], used)
        # A shortlist by weighted least squares, which is cheap enough for every candidate.
        weights = (self._weights / self._covariance_db2.diagonal())[heard]
        gaps_db = rss_dbm[heard, None] - signal_dbm[heard]
        power_cost = (weights @ gaps_db) ** 2 / (weights.sum() + _POWER_SD_DB**-2)
        short = np.argsort(prior + (weights @ gaps_db**2 - power_cost) / 2)[:_SHORTLIST]
        cost = self._cost(names[0], self._grid[0][short], signal_dbm[:, short], used)
        return int(short[(prior[short] + cost).argmin()])

    def _readings(self, name: str, used: Mask) -> tuple[Floats, Ints]:
        """The radio's mean reading at each place, and some of the used places that hear it."""
        column = self.means.ap_names.index(name)
        rss_dbm = self.means.rss_dbm[self._rows, column] - self.phones_db[self._rows]
        return rss_dbm, _evenly(np.flatnonzero(used & ~np.isnan(rss_dbm)), _MOST_PER_AP)

    def _cost(self, name: str, places: Floats, signal_dbm: Floats, used: Mask) -> Floats:
        """Of each candidate: a row of `places`, whose signal is a column of `signal_dbm`."""
        rss_dbm, heard = self._readings(name, used)
        gaps_db = (rss_dbm[heard, None] - signal_dbm[heard])[..., None]
        away_m = self.means.xy_m[self._rows[heard], None] - places[:, :2]
        east, north = np.moveaxis(away_m / np.hypot(*away_m.T).T.clip(1)[..., None], 2, 0)
        pattern = antenna_pattern_db(np.eye(4), east[..., None], north[..., None])
        # (places, candidates, 6): what one SD of the power and of each harmonic adds, and the gaps.
        terms = [np.full_like(gaps_db, _POWER_SD_DB), self.antenna_sd_db / math.sqrt(2) * pattern]
        columns = np.concatenate([*terms, gaps_db], axis=2)
        root = np.linalg.cholesky(self._covariance_db2[np.ix_(heard, heard)])
        whitened = np.tensordot(np.linalg.inv(root), columns, 1).transpose(1, 0, 2)
        products = whitened.transpose(0, 2, 1) @ whitened
        precision, projected = products[:, :5, :5] + np.eye(5), products[:, :5, 5]
        best = np.linalg.solve(precision, projected[..., None])[..., 0]
        misfit = products[:, 5, 5] - (projected * best).sum(axis=1)
        power_db = _POWER_SD_DB * best[:, 0]
        unheard = np.flatnonzero(used & np.isnan(rss_dbm))
        some = _evenly(unheard, _MOST_PER_AP)
        sd_db = np.sqrt(self._covariance_db2[some, some, None])
        log_miss = self.detection.log_miss(signal_dbm[some] + power_db, sd_db)
        weights = self._weights[some] * len(unheard) / max(len(some), 1)
        return (misfit + np.linalg.slogdet(precision)[1]) / 2 - weights @ log_miss

    @cached_property
    def _usual_power_dbm(self) -> dict[str, float]:
        radios = self._radios.values()
        return {
            band: float(np.median([ap.radiated_dbm for ap in radios if _band(ap) == band]))
            for band in set(map(_band, radios))
        }

    def _signal_dbm(self, radio: AccessPoint, places: Floats) -> Floats:
        """(places of the survey, candidates): a usual AP of this kind, without random terms."""
        world = self.sim.world()
        smooth = {"shadowing": Shadowing(sigma_db=0), "gain_sd_db": 0, "antenna_sd_db": 0}
        usual = radio.model_copy(
            update={"power_dbm": self._usual_power_dbm[_band(radio)], "antenna_db": None}
        )
        candidates = tuple(at_place(usual, place) for place in places)
        settings = world.settings.model_copy(update=smooth)
        world = replace(world, settings=settings, access_points=candidates)
        where = self.sim.places(self.means.xy_m[self._rows], self.means.floor[self._rows])
        return np.ascontiguousarray(world.mean_rss_dbm(*where))


def at_place(ap: AccessPoint, place: Floats) -> AccessPoint:
    """The AP at this x, y and floor."""
    x_m, y_m, floor = place.tolist()
    moved: dict[str, object] = {"at": (x_m, y_m)}
    return ap.model_copy(update=moved | ({} if floor == ap.floor else {"floor": int(floor)}))


def with_places(sim: Simulation, places: Mapping[str, Floats]) -> Simulation:
    """With the APs of these names moved. The scenario lists its APs and its neighbours."""
    lists = {key: getattr(sim.scenario, key) or () for key in ("access_points", "neighbours")}
    moved = {
        key: [at_place(ap, places[ap.name]) if ap.name in places else ap for ap in aps] or None
        for key, aps in lists.items()
    }
    return sim.variant(sim.scenario.with_overrides(moved))


def _band(ap: AccessPoint) -> str:
    return "ble" if ap.band == "ble" else BANDS[band_index(ap.carrier_ghz)]


def _evenly(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
