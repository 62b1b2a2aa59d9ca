"""A scenario's shadowing in dB: Gaussian fields, conditioned on measurements, and aged."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.draws import Draws, Keys, combine
from simulator.propagation.kriging import LOCAL_DECORRELATION_M, Kriging, krige_floors
from simulator.propagation.models import Spread
from simulator.propagation.shadowing import unit_field
from simulator.scenario.radio import Shadowing


@dataclass(frozen=True, eq=False)
class ShadowMap:
    settings: Shadowing
    spread: Spread
    draws: Draws
    ap_keys: Keys
    box_keys: Keys
    """The radios of one box share the smooth part of the field, but not the local part."""
    measured_aps: Ints
    """Each AP's index among the measured ones, or -1."""
    ageing: float

    def at(self, xy_m: Floats, floor: int, aps: Ints) -> Floats:
        """Broadcasts to (APs, places)."""
        if self.spread.sigma_db == 0:
            return np.zeros((len(aps), 1))
        field_db = self._random_part_db(xy_m, floor, aps)
        if kriging := self._krigings.get(floor):
            field_db += kriging.at(xy_m, aps)
        if not self.ageing:
            return field_db
        rho = 1 - self.ageing  # The correlation between the old field and the new.
        return rho * field_db + math.sqrt(1 - rho**2) * self._field_db("ageing", xy_m, floor, aps)

    def _field_db(self, effect: str, xy_m: Floats, floor: int, aps: Ints) -> Floats:
        def unit(effect: str, of: Keys, decorrelation_m: float) -> Floats:
            keys = combine(self.draws.keys(effect, of[aps]), floor)
            return unit_field(keys, xy_m, decorrelation_m).astype(float)

        field = unit(effect, self.box_keys, self.spread.decorrelation_m)
        if share := self.settings.local_share:
            local = unit(f"local {effect}", self.ap_keys, LOCAL_DECORRELATION_M)
            field = math.sqrt(1 - share) * field + math.sqrt(share) * local
        return self.spread.sigma_db * field

    def _random_part_db(self, xy_m: Floats, floor: int, aps: Ints) -> Floats:
        field_db = self._field_db("shadowing", xy_m, floor, aps)
        if self.settings.between != "random":
            field_db[self.measured_aps[aps] >= 0] = 0
        return field_db

    @cached_property
    def _krigings(self) -> dict[int, Kriging]:
        """For each floor with measurements."""
        if self.settings.measured is None or (self.measured_aps < 0).all():
            return {}
        every_ap = np.arange(len(self.ap_keys))
        return krige_floors(
            self.settings.measured,
            self.measured_aps,
            lambda xy_m, floor: self._random_part_db(xy_m, floor, every_ap),
            self.spread.decorrelation_m,
            self.settings.local_share,
        )
