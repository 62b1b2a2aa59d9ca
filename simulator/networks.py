"""The columns of a scan: network names (BSSIDs), which need not be one to an access point.

One physical AP (a "box") may hold a radio for a second band, a radio may carry several names, and
an impostor (a rogue AP) may send under another's name. The first columns are always the access
points' own, in order.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_lowercase

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.draws import Keys, name_keys
from simulator.propagation.link_budget import LinkBudget, RadioWorld
from simulator.scenario.radio import AccessPoint

_LETTERS = ascii_lowercase[1:]


@dataclass(frozen=True)
class Networks:
    world: RadioWorld
    impostors: tuple[AccessPoint, ...] = ()
    """Each sends under the name that it `copies`. A phone reports the stronger of the two."""

    @cached_property
    def radios(self) -> RadioWorld:
        """The world with an entry for each radio: the APs, their second bands, the impostors."""
        world = self.world
        boxes = [ap for ap in world.access_points if ap.second_band]
        if not boxes and not self.impostors:
            return world
        second = tuple(map(_second_radio, boxes))
        box_of = tuple((radio.name, box.name) for radio, box in zip(second, boxes, strict=True))
        return replace(
            world,
            access_points=world.access_points + second + self.impostors,
            silent=world.silent | {radio for radio, box in box_of if box in world.silent},
            box_of=box_of,
        )

    @cached_property
    def _columns(self) -> list[tuple[str, int]]:
        radios = [ap for ap in self.radios.access_points if not ap.copies]
        further = [
            (name, number)
            for number, ap in enumerate(radios)
            for name in (*ap.other_names, *(f"{ap.name}-{c}" for c in _LETTERS[: ap.networks - 1]))
        ]
        return [*((ap.name, number) for number, ap in enumerate(radios)), *further]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """`AP1`; then `AP1-5GHz` for a second band; then `AP1-b`, `AP1-c` for further names."""
        return tuple(name for name, _ in self._columns)

    @cached_property
    def keys(self) -> Keys:
        return name_keys(self.names)

    @cached_property
    def radio(self) -> Ints:
        """For each column, its place among the `radios`."""
        return np.array([number for _, number in self._columns])

    @property
    def positions_m(self) -> Floats:
        """(columns, 3)"""
        return self.radios.ap_positions_m[self.radio]

    def mean_rss_dbm(self, places_m: Floats, floor: Ints) -> Floats:
        """(places, columns), for places (n, 3) on the given floors."""
        rss_dbm = self.radios.mean_rss_dbm(places_m, floor)
        return self._by_column(rss_dbm, rss_dbm)

    def budget(self, places_m: Floats, floor: Ints) -> LinkBudget:
        """The same, term by term."""
        budget = self.radios.budget(places_m, floor)
        rss_dbm = budget.rss_dbm
        return LinkBudget(*(self._by_column(term, rss_dbm) for term in vars(budget).values()))

    def _by_column(self, by_radio: Floats, rss_dbm: Floats) -> Floats:
        if not self.impostors:
            return by_radio if len(self.radio) == by_radio.shape[1] else by_radio[:, self.radio]
        source, place = np.tile(self.radio, (len(rss_dbm), 1)), np.arange(len(rss_dbm))
        for number, impostor in enumerate(self.impostors, rss_dbm.shape[1] - len(self.impostors)):
            column = self.names.index(str(impostor.copies))
            # Also true where the genuine AP is off the air, and so NaN.
            wins = ~(rss_dbm[place, source[:, column]] >= rss_dbm[:, number])
            source[wins, column] = number
        return np.take_along_axis(by_radio, source, axis=1)


def _second_radio(box: AccessPoint) -> AccessPoint:
    band = box.second_band
    name = f"{box.name}-BLE" if band == "ble" else f"{box.name}-{band}GHz"
    power_dbm = None if "ble" in (band, box.band) else box.power_dbm
    own = {"name": name, "band": band, "frequency_ghz": None, "power_dbm": power_dbm}
    return box.model_copy(update=own | {"second_band": None, "other_names": ()})
