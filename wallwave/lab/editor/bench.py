"""The scenario being edited, with its history. A bench never changes; an edit makes a new one."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from simulator.errors import InputError
from simulator.scenario.conditions import FIELD, without_keys
from simulator.scenario.fields import as_tuple
from simulator.scenario.radio import AccessPoint
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.lab.limits import check_limits
from wallwave.lab.scene import Scene, View
from wallwave.simulation.scenario import Scenario as PublicScenario
from wallwave.validation.check import check_scenario

Overrides = dict[str, Any]
"""Values by dotted key, as `--set` takes them."""
UNSET = "unset"
"""In `Overrides`, hands a key back to the scenario's `conditions`."""
_MOST_UNDOS = 200
_STRONG_DBM = -70


def editable(scenario: Scenario) -> Scenario:
    """The scenario checked, with every storey, access point and neighbour written out."""
    check_limits(scenario)
    plain = check_scenario(scenario)[0].plain_scenario()
    storeys = [
        floor.model_copy(update={"repeat": 1}) if floor.repeat > 1 else floor
        for floor in plain.building.floors or ()
        for _ in range(floor.repeat)
    ]
    return _changed(plain, {"building.floors": storeys})


def blank_floor(name: str, width_m: float, depth_m: float) -> Scenario:
    """With one AP, which is the least that a scenario has."""
    floor = {"outline": {"rect": (0, 0, width_m, depth_m)}}
    aps = [{"at": (width_m / 4, depth_m / 2)}]
    data = {"name": name, "building": {"floors": [floor]}, "access_points": aps}
    return editable(PublicScenario.from_data(data))


def _changed(scenario: Scenario, overrides: Mapping[str, Any]) -> Scenario:
    """A copy that belongs to no file, so that its messages name no line and no override."""
    unset = [key for key, value in overrides.items() if key in FIELD and value == UNSET]
    given = {key: value for key, value in overrides.items() if key not in unset}
    try:
        changed = without_keys(scenario, unset).with_overrides(given)
    except InputError as error:
        raise InputError(re.sub(r"(?m)^override ", "", str(error))) from None
    check_limits(changed)
    return changed.from_data({key: getattr(changed, key) for key in changed.model_fields_set})


def listed_aps(scenario: Scenario) -> dict[str, AccessPoint]:
    """The APs, impostors and neighbours of an editable scenario, by their dotted keys."""
    return {
        f"{section}.{number}": ap
        for section in ("access_points", "neighbours")
        for number, ap in enumerate(as_tuple(getattr(scenario, section)))
    }


def radio_names(sim: Simulation) -> list[str]:
    """What can be mapped alone: each AP and second band. An impostor joins the AP it copies."""
    radios = sim.networks().radios
    return [ap.name for ap in radios.access_points if not (ap.copies or ap.name in radios.silent)]


def _first_view(sim: Simulation) -> View:
    """One AP's map shows more than the strongest's. Take the first that reaches the spot well."""
    links = sim.explain(View().spot_in(sim))
    strong = {link.ap for link in links if link.rss_dbm > _STRONG_DBM}
    return View(ap=next((name for name in radio_names(sim) if name in strong), None))


class Draft(NamedTuple):
    """One step of the history."""

    scenario: Scenario
    first_view: View
    """As the building was opened. All its drafts share this very object."""
    set_aside: Mapping[str, Overrides] = {}
    """For each term that was switched off, what switches it on again."""


@dataclass(frozen=True, eq=False)
class Bench:
    draft: Draft
    sim: Simulation
    view: View
    last_touched: str = ""
    """The AP last clicked or moved. It tells an impostor from the AP whose map it shares."""
    one_scan: bool = False
    """Map a scan, with its noise, in place of the mean."""
    past: tuple[Draft, ...] = ()
    future: tuple[Draft, ...] = ()
    gesture: Hashable = None
    """Successive edits with the same gesture, such as one drag, are undone together."""
    on_file: tuple[Scenario, ...] = ()
    """The scenarios that came from a file or were downloaded. Any other is unsaved work."""

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        sim = Simulation(scenario)
        view = _first_view(sim)
        return cls(Draft(scenario, view), sim, view, on_file=(scenario,))

    @property
    def scenario(self) -> Scenario:
        return self.draft.scenario

    @property
    def scene(self) -> Scene:
        return Scene(self.scenario, self.view)

    @property
    def unsaved(self) -> bool:
        return self.scenario not in self.on_file

    @property
    def route(self) -> tuple[tuple[float, ...], ...]:
        """The waypoints of the test's first listed walk, which the Route tool draws."""
        walks = self.scenario.test.walks
        return walks[0].waypoints if isinstance(walks, tuple) else ()

    @property
    def chosen_ap(self) -> AccessPoint | None:
        """The box whose map is shown."""
        mapped = dict(self.sim.networks().radios.box_of).get(self.view.ap or "", self.view.ap)
        senders = [
            ap
            for ap in listed_aps(self.scenario).values()
            if mapped in (ap.name, ap.copies or ap.name)
        ]
        return min(
            senders, key=lambda ap: (ap.name != self.last_touched, bool(ap.copies)), default=None
        )

    def looking(self, **changes: Any) -> Self:
        """With another spot, floor or AP in view. One that no longer exists is dropped."""
        view = View.model_validate(self.view.model_dump() | changes)
        if view.ap not in radio_names(self.sim):
            view = view.model_copy(update={"ap": None})
        if view.floor >= len(self.sim.building.floors):
            view = view.model_copy(update={"floor": 0})
        return replace(self, view=view)

    def choosing(self, name: str) -> Self:
        """With the map of the AP of this name."""
        if self.chosen_ap and self.chosen_ap.name == name:
            return self
        sent_as = {ap.name: ap.copies for ap in listed_aps(self.scenario).values()}
        return replace(self, last_touched=name).looking(ap=sent_as.get(name) or name)

    def edited(self, overrides: Mapping[str, Any], gesture: Hashable = None) -> Self:
        """Raises `InputError` for an edit that is not valid."""
        scenario = _changed(self.scenario, overrides)
        if scenario == self.scenario:
            return self
        goes_on = gesture is not None and gesture == self.gesture
        past = self.past if goes_on else (*self.past[-_MOST_UNDOS:], self.draft)
        return self._at(self.draft._replace(scenario=scenario), past, (), gesture)

    def setting_aside(self, terms: Mapping[str, Overrides]) -> Self:
        return replace(self, draft=self.draft._replace(set_aside={**self.draft.set_aside, **terms}))

    def opened(self, scenario: Scenario, view: View | None = None) -> Self:
        """With another building, as a step that can be undone."""
        draft = Draft(scenario, view or _first_view(Simulation(scenario)))
        return self._at(draft, (*self.past[-_MOST_UNDOS:], self.draft), ())

    def saved(self) -> Self:
        return replace(self, on_file=(*self.on_file[-_MOST_UNDOS:], self.scenario))

    def undone(self) -> Self:
        if not self.past:
            return self
        return self._at(self.past[-1], self.past[:-1], (self.draft, *self.future))

    def redone(self) -> Self:
        if not self.future:
            return self
        return self._at(self.future[0], (*self.past, self.draft), self.future[1:])

    def _at(
        self,
        draft: Draft,
        past: tuple[Draft, ...],
        future: tuple[Draft, ...],
        gesture: Hashable = None,
    ) -> Self:
        sim = Simulation(draft.scenario)
        # Some mistakes, such as a material that lacks a band, show only in a link.
        sim.mean_rss(sim.ap_positions[:1])
        bench = replace(self, draft=draft, sim=sim, past=past, future=future, gesture=gesture)
        if bench.route:
            sim.walks("test")  # Refuses a waypoint that walls close off.
        if draft.first_view is not self.draft.first_view:
            return replace(bench, view=draft.first_view).looking()
        same_place = sim.building.bounds_m == self.sim.building.bounds_m
        return bench.looking(at=self.view.at if same_place else None)
