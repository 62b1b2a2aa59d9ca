"""The whole scenario: frozen, validated, and able to say where in its file a key stands."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationError, model_validator

from simulator.errors import InputError
from simulator.scenario.building import Building, Material
from simulator.scenario.changes import Changes
from simulator.scenario.conditions import (
    Conditions,
    field_defaults,
    with_defaults,
    without_keys,
    written_defaults,
)
from simulator.scenario.fields import MAX_APS, KeyedError, KeyPath, Name, OneOrList, Section, Seed
from simulator.scenario.measurement import Receiver, Survey, Test, Walking
from simulator.scenario.messages import explain_mistakes
from simulator.scenario.overrides import apply_overrides
from simulator.scenario.radio import AccessPoint, Layout, Neighbours, Propagation
from simulator.scenario.source import Source
from simulator.scenario.study import Method, Sweep, plain_value
from simulator.scenario.yaml_writing import write_yaml


class Scenario(Section):
    """A building, its access points, and how it is measured."""

    format: Annotated[Literal[1, 2], BeforeValidator(plain_value)] = 2
    """Version of this file format. A file of format 1 opens with `conditions: ideal`."""
    name: Name = "scenario"
    """Title of reports; by default the file's name."""
    description: Annotated[str, Field(max_length=5000)] = ""
    """A line about what the scenario shows."""
    conditions: Conditions = "field"
    """Chooses defaults: those measured in real buildings, or a textbook's. Your keys win."""
    seed: Seed = 0
    """Every random draw follows from it."""
    materials: dict[Name, Material] = Field(default_factory=dict)
    """Your own materials by name, or new values for built-in ones."""
    building: Building
    """Floors, rooms, walls and doors."""
    access_points: OneOrList[Layout, AccessPoint]
    """A list, or a count and a layout."""
    neighbours: OneOrList[Neighbours, AccessPoint] | None = None
    """Other people's access points, which `place` leaves alone: a count, or a list."""
    propagation: Propagation = Field(default_factory=Propagation)
    """Path loss and shadowing."""
    receiver: Receiver = Field(default_factory=Receiver)
    """Noise, sensitivity and the phone."""
    survey: Survey = Field(default_factory=Survey)
    """Where fingerprints are collected."""
    test: Test = Field(default_factory=Test)
    """Where methods are scored."""
    walking: Walking = Field(default_factory=Walking)
    """Speeds, pauses, scans and steps, where the survey or the test has `walks`."""
    changes: Changes = Field(default_factory=Changes)
    """What differs on the day of the test."""
    methods: OneOrList[Method, Method] = ()
    """By default `wknn`, `fcm-rdfl`, `kpca-apc-ml` and `auto`. A test of walks adds `auto-track`
    and `auto-smooth`."""
    sweep: Sweep | None = None
    """A study of error against one or two keys."""

    _source: Source = PrivateAttr(default_factory=Source)

    @model_validator(mode="after")
    def _take_defaults(self) -> Self:
        if self.format == 1:  # It had only ideal conditions.
            stated = "conditions" in self.model_fields_set
            vars(self).update(format=2, conditions=self.conditions if stated else "ideal")
            self.model_fields_set.add("conditions")
        vars(self).update(vars(with_defaults(self, self.conditions)))
        return self

    @model_validator(mode="after")
    def _name_access_points(self) -> Self:
        """Fix default names now, so that removing one AP later renames no other."""
        if isinstance(self.neighbours, tuple):
            if len(self.neighbours) > MAX_APS:
                raise KeyedError(("neighbours",), f"give at most {MAX_APS:,}")
            object.__setattr__(self, "neighbours", with_default_names(self.neighbours, prefix="N"))
        if isinstance(self.access_points, Layout):
            return self
        if not 1 <= len(self.access_points) <= MAX_APS:
            problem = f"give between 1 and {MAX_APS:,} access points, not {len(self.access_points)}"
            raise KeyedError(("access_points",), problem)
        object.__setattr__(self, "access_points", with_default_names(self.access_points))
        return self

    @classmethod
    def from_data(
        cls, data: Any, overrides: Mapping[str, Any] | None = None, source: Source | None = None
    ) -> Self:
        """A scenario from a dict that has the keys of a scenario file.

        Args:
            data: Nested dicts and lists of plain values.
            overrides: As in `with_overrides`.
            source: The file that messages point to; `parse_scenario` sets it.
        """
        overrides = dict(overrides or {})
        if "conditions" in overrides:
            before = cls.from_data(data, None, source)
            data = before._sections_for(overrides["conditions"])
        data, changed = apply_overrides(data, overrides)
        source = (source or Source()).overridden_at(changed)
        try:
            scenario = cls.model_validate(data)
        except ValidationError as error:
            raise source.error(*explain_mistakes(error, cls)) from None
        scenario._source = source
        return scenario

    def with_overrides(self, overrides: Mapping[str, Any]) -> Self:
        """A copy with some keys changed.

        Args:
            overrides: New values by dotted key, such as `{"receiver.noise_db": 4}`. An item of a
                list goes by its name or index: "access_points.AP1.at", "building.floors[0].walls".
        """
        return self.from_data(self._sections(), overrides, self._source)

    def _sections(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}

    def _sections_for(self, conditions: Any) -> dict[str, Any]:
        """Its sections, less the defaults of other conditions that a written file spells out."""
        if conditions == self.conditions:
            return self._sections()
        opened = without_keys(self, written_defaults(self))
        if conditions in get_args(Conditions):
            before, after = (with_defaults(opened, each) for each in get_args(Conditions))
            if before == after:
                problem = "changes nothing, since the scenario sets every key that it chooses"
                raise InputError(f"override conditions: {problem}; delete those keys")
        return opened._sections()

    def to_data(self, *, defaults: bool = True) -> dict[str, Any]:
        """A dict of plain values, as in a file.

        Args:
            defaults: Include the keys that were left at their defaults.
        """
        data = self.model_dump(
            mode="json", by_alias=True, exclude_none=True, exclude_unset=not defaults
        )
        for key in field_defaults(self) if self.conditions == "field" else ():
            *path, name = key.split(".")
            # Null switches an effect off, and leaving it out would switch it on again.
            if (section := reduce(getattr, path, self)) is None:
                data.setdefault(path[0], {})[path[1]] = None
            elif getattr(section, name, 0) is None:
                reduce(lambda tree, step: tree.setdefault(step, {}), path, data)[name] = None
        return {"format": self.format, "conditions": self.conditions} | data

    def to_yaml(self, *, defaults: bool = True) -> str:
        """YAML text that loads back to an equal scenario.

        Args:
            defaults: Include the keys that were left at their defaults.
        """
        return write_yaml(self.to_data(defaults=defaults))

    @contextmanager
    def locating(self, *prefix: str | int) -> Iterator[None]:
        """Internal: give a `KeyedError` raised in this block its file and line."""
        try:
            yield
        except KeyedError as error:
            raise self._source.error(KeyedError(prefix + error.path, error.problem)) from None

    def remark(self, path: KeyPath, text: str) -> str:
        """Internal: `text` behind the file, line and key that it is about."""
        return str(self._source.error(KeyedError(path, text)))


def with_default_names(
    access_points: tuple[AccessPoint, ...], taken: tuple[str, ...] = (), prefix: str = "AP"
) -> tuple[AccessPoint, ...]:
    """Name each unnamed AP after its place in the list, or the next number that is free."""
    used = {*taken, *(ap.name for ap in access_points)}
    named = []
    for number, ap in enumerate(access_points, start=len(taken) + 1):
        if not ap.name:
            names = (f"{prefix}{n}" for n in itertools.count(number))
            name = next(name for name in names if name not in used)
            used.add(name)
            ap = ap.model_copy(update={"name": name})
        named.append(ap)
    return tuple(named)
