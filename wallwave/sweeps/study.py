"""Planning a sweep: a scenario and methods for every level, all checked before any runs."""

import hashlib
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from localization.registry import METHODS
from simulator.errors import InputError, suggest
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.scoring.methods import OPTIMUM, NamedMethod, resolve_methods
from wallwave.sweeps.levels import MAX_LEVELS, parse_levels, show_level
from wallwave.sweeps.measured import MeasuredSite, Subject

_NOT_SIMULATED = {"name", "description", "methods", "sweep"}
_SHARE_OF_APS = re.compile(r"changes\.\w+_aps(\[\d+\]|\.\d+)?\.share")


@dataclass(frozen=True, eq=False)
class Cell:
    """One level, or one pair of levels."""

    levels: tuple[Any, ...]
    scenario: Subject
    methods: tuple[NamedMethod, ...]
    ap_count: int = 0
    readings: int = 0
    """In the survey and the test: a rough measure of the work."""

    @property
    def is_random(self) -> bool:
        """Whether one trial differs from another."""
        return isinstance(self.scenario, Scenario) or self.scenario.perturbation.is_random

    @cached_property
    def scans_key(self) -> str:
        """Equal for cells whose survey and test are the same."""
        return self._digest(_NOT_SIMULATED)

    @cached_property
    def survey_key(self) -> str:
        """Equal for cells whose survey is the same, and so their fitted models."""
        if isinstance(self.scenario, MeasuredSite):
            return self._digest({"changes"})
        added = self.scenario.changes.model_dump_json(include={"add_aps"})
        return self._digest({*_NOT_SIMULATED, "test", "changes"}) + added

    def _digest(self, without: set[str]) -> str:
        if isinstance(site := self.scenario, MeasuredSite):
            return site.digest + site.perturbation.model_dump_json(
                exclude=without, exclude_unset=True
            )
        return hashlib.sha256(site.model_dump_json(exclude=without).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Study:
    """The cells of one sweep: every combination of its keys' levels."""

    keys: tuple[str, ...]
    cells: tuple[Cell, ...]
    notes: tuple[str, ...] = ()
    parameters: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each method that has parameters among the keys, those keys."""

    @property
    def levels_by_key(self) -> dict[str, list[Any]]:
        columns = zip(*(cell.levels for cell in self.cells), strict=True)
        return {
            key: list({repr(level): level for level in column}.values())
            for key, column in zip(self.keys, columns, strict=True)
        }


def plan_study(scenario: Subject, vary: Mapping[str, Any], methods: Any) -> Study:
    """Every combination of the levels of one or two keys."""
    if not 1 <= len(vary) <= 2:
        raise InputError("vary one or two keys, as in `vary={'receiver.noise_db': [0, 2, 4]}`")
    levels = {key: parse_levels(key, given) for key, given in vary.items()}
    grid = list(itertools.product(*levels.values()))
    if len(grid) > MAX_LEVELS:
        raise InputError(f"{len(grid):,} pairs of levels are over the limit of {MAX_LEVELS:,}")
    named = methods_for(scenario, methods)
    targets = {key: _method_parameter(key, named, add=not _any_named(methods)) for key in levels}

    varied = {method: _varied_in(method, targets) for method in named}
    varied_in = {method.open_to(keys): keys for method, keys in varied.items()}
    if len({method.label for method in varied_in}) < len(varied_in):
        raise InputError("two methods differ only in a parameter that is varied; name it once")

    cells = []
    tuned: dict[str, NamedMethod] = {}
    for combination in grid:
        setting = dict(zip(levels, combination, strict=True))
        overrides = {key: level for key, level in setting.items() if targets[key] is None}
        methods_here = []
        for method, keys in varied_in.items():
            parameters = {parameter: setting[key] for parameter, key in keys.items()}
            # One object per distinct method, so that trials can tell when a fit is reusable.
            identity = f"{method.label} {parameters}"
            if identity not in tuned:
                tuned[identity] = method.with_parameters(parameters) if parameters else method
            methods_here.append(tuned[identity])
        cells.append(plan_cell(scenario, overrides, methods_here, setting))
    possible = {key: _possible_levels(key, given, cells) for key, given in levels.items()}
    if possible == levels:
        keys_of = {method.label: (*keys.values(),) for method, keys in varied_in.items() if keys}
        return Study(tuple(levels), tuple(cells), parameters=keys_of)
    notes = [
        f"{key}: only whole APs can change, so the levels are {show_level(possible[key])}."
        for key in levels
        if possible[key] != levels[key]
    ]
    return replace(plan_study(scenario, possible, named), notes=tuple(notes))


def _possible_levels(key: str, levels: tuple[Any, ...], cells: Sequence[Cell]) -> tuple[Any, ...]:
    """A share of the APs becomes the share that is really changed: 0.1 for 0.07 of ten.

    Where the other key changes the number of APs, no one share would be right, and they stay.
    """
    if not _SHARE_OF_APS.fullmatch(key) or len(counts := {c.ap_count for c in cells}) > 1:
        return levels
    (count,) = counts
    whole = (round(int(s * count + 0.5) / count, 4) if isinstance(s, float) else s for s in levels)
    return tuple(dict.fromkeys(whole))


def own_study(scenario: Subject, methods: Any = None) -> Study:
    """The study in a scenario's `sweep` block."""
    if isinstance(scenario, MeasuredSite) or scenario.sweep is None:
        return plan_study(scenario, {}, methods)
    named = resolve_methods(methods, scenario)  # A mistake there has a line of its own.
    try:
        return plan_study(scenario, scenario.sweep.vary, named if _any_named(methods) else None)
    except InputError as error:
        raise InputError(scenario.remark(("sweep", "vary"), str(error))) from None


def methods_for(scenario: Subject, methods: Any) -> list[NamedMethod]:
    """Those that are given, or else a scenario's, or else the default ones."""
    if isinstance(scenario, Scenario):
        return resolve_methods(methods, scenario)
    named = resolve_methods(methods, walks=scenario.tests_walks)
    if any(method.name == OPTIMUM for method in named):
        raise InputError("the optimum needs the true radio map, so only a simulation has one")
    return named


def plan_cell(
    scenario: Subject,
    overrides: Mapping[str, Any],
    methods: Sequence[NamedMethod],
    levels: Mapping[str, Any],
) -> Cell:
    """Refuse `overrides` that cannot be simulated. `levels` has the cell's level of each key."""
    where = tuple(levels.values())
    try:
        if isinstance(scenario, MeasuredSite):
            site = scenario.with_overrides(overrides)
            return Cell(where, site, tuple(methods), len(site.ap_names), site.readings)
        sim = Simulation(scenario.with_overrides(overrides))
        sim.check_size("survey")
        sim.check_size("test")
    except InputError as error:
        setting = ", ".join(f"{k}={show_level(v)}" for k, v in levels.items())
        raise InputError(f"at {setting}: {error}" if setting else str(error)) from None
    readings = (sim.scan_count("survey") + sim.scan_count("test")) * len(sim.ap_names)
    return Cell(where, sim.scenario, tuple(methods), len(sim.access_points), readings)


def _any_named(methods: Any) -> bool:
    """Whether the caller named methods. `bool` of an unfitted scikit-learn ensemble raises."""
    return hasattr(methods, "fit") or bool(methods)


def _varied_in(
    method: NamedMethod, targets: Mapping[str, tuple[str, str] | None]
) -> dict[str, str]:
    """The method's parameters that are varied, and the key of each."""
    names = method.label, method.name
    return {target[1]: key for key, target in targets.items() if target and target[0] in names}


def _method_parameter(key: str, named: list[NamedMethod], add: bool) -> tuple[str, str] | None:
    """The method and the parameter that `wknn.k` means; None for a key of the scenario.

    With `add`, a built-in method that is not among the `named` joins them.
    """
    method, _, parameter = key.removeprefix("methods.").rpartition(".")
    names = {name for m in named for name in (m.label, m.name)} - {"", OPTIMUM}
    if method in METHODS and method not in names and add:
        named.extend(resolve_methods(method))
    elif method in METHODS and method not in names:
        raise InputError(f"{key}: {method} is not among the methods; add it to `methods=`")
    elif method not in names:
        section = key.partition(".")[0].partition("[")[0]
        if section in Scenario.model_fields.keys() - _NOT_SIMULATED:
            return None
        for name, schema in Scenario.model_fields.items():
            if key in getattr(schema.annotation, "model_fields", ()):
                raise InputError(f"{key}: not a scenario key; did you mean '{name}.{key}'?")
        cure = suggest(
            method or section, sorted(Scenario.model_fields.keys() - _NOT_SIMULATED | names)
        )
        raise InputError(f"{key}: not a scenario key, nor METHOD.PARAMETER; {cure}")
    return method, parameter
