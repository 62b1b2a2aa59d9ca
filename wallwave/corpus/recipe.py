"""How each site of a corpus is drawn: a scenario, and the keys that take random values."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

from simulator.draws import Draws, uniform
from simulator.errors import InputError
from simulator.propagation.models import PathLoss
from simulator.scenario.schema import Scenario
from wallwave.sweeps.levels import parse_levels, show_level

_NUMBER = r"\s*([+-]?\d*\.?\d+(?:[eE][+-]?\d{1,2})?)\s*"
_GENERATE = "building.generate."
_SEED_BITS = 48
"""Enough that no two sites share a seed, and few enough for a spreadsheet's 15 digits."""
_TRIES_OF_A_VALUE = 20


class Range(NamedTuple):
    """Uniform from `low` to `high`, rounded to so many `decimals`; None for whole numbers."""

    low: float
    high: float
    decimals: int | None

    def at(self, share: float) -> float:
        if self.decimals is None:
            return int(self.low) + int(share * (self.high - self.low + 1))
        value = round(self.low + share * (self.high - self.low), self.decimals)
        return min(max(value, self.low), self.high)

    def samples(self) -> tuple[Any, ...]:
        """Just inside each end, since a key may have to be above 0 but not 0."""
        return self.at(0.001), self.at(0.999)


class Choice(NamedTuple):
    """Each of some values is equally likely."""

    values: tuple[Any, ...]

    def at(self, share: float) -> Any:
        return self.values[int(share * len(self.values))]

    def samples(self) -> tuple[Any, ...]:
        return self.values


@dataclass(frozen=True)
class Recipe:
    """A site depends on this, its number and the attempt alone, so on no other site or worker."""

    scenario: Scenario
    keys: dict[str, Range | Choice]
    path_loss: PathLoss | None

    @classmethod
    def of(cls, scenario: Scenario, draw: Mapping[str, Any], path_loss: PathLoss | None) -> Self:
        """Refuses a key or a value that no site could take, which redrawing would hide."""
        if "seed" in draw:
            raise InputError("every site gets a seed of its own; leave seed out of `draw=`")
        if not scenario.building.generate and any(key.startswith(_GENERATE) for key in draw):
            scenario = _without_its_plan(scenario)
        recipe = cls(scenario, {key: _parse(key, given) for key, given in draw.items()}, path_loss)
        for key, distribution in recipe.keys.items():
            for value in distribution.samples():
                recipe._check(key, value)
        return recipe

    def draw(self, site: int, attempt: int) -> dict[str, Any]:
        """The overrides that make one site, its seed among them."""
        draws = Draws(self.scenario.seed, site)
        values = {
            key: distribution.at(uniform(draws.keys(f"corpus {key}", attempt)).item())
            for key, distribution in self.keys.items()
        }
        return values | {"seed": draws.keys("corpus seed", attempt).item() >> (64 - _SEED_BITS)}

    @property
    def has_one_plan(self) -> bool:
        """Whether all sites have the same walls."""
        generate = self.scenario.building.generate
        is_fixed = generate is None or generate.seed is not None
        return is_fixed and not any(key.startswith("building") for key in self.keys)

    def _check(self, key: str, value: Any) -> None:
        for site in range(_TRIES_OF_A_VALUE):  # It may clash with only some values of the others.
            try:
                self.scenario.with_overrides(self.draw(site, 0) | {key: value})
                return
            except InputError as error:
                problem = error
        raise InputError(
            f"`draw=` makes no valid scenario with {key}={show_level(value)}: {problem}"
        )


def _without_its_plan(scenario: Scenario) -> Scenario:
    """A generated office in place of the drawn floors. Listed APs become so many, laid out."""
    overrides = {"building.floors": None, "building.generate": {"kind": "office"}}
    counts = {}
    if isinstance(scenario.access_points, tuple):
        counts["access_points.count"] = len(scenario.access_points)
    return scenario.with_overrides(overrides | counts)


def _parse(key: str, given: Any) -> Range | Choice:
    if isinstance(given, tuple) and [type(each) in (int, float) for each in given] == [True] * 2:
        forms = f"'{given[0]}..{given[1]}' for a range, or {list(given)} for two choices"
        raise InputError(f"{key}: {given} can be read in two ways; write {forms}")
    ends = isinstance(given, str) and re.fullmatch(rf"{_NUMBER}(?:\.\.|:){_NUMBER}", given)
    if not ends:
        return Choice(parse_levels(key, given))
    low, high = sorted(map(float, ends.groups()))
    if key.rpartition(".")[2] not in _whole_number_keys():
        # About four digits of the range's width, so that scenarios and sites.csv are easy to read.
        return Range(low, high, 3 - math.floor(math.log10(high - low or 1)))
    if low % 1 or high % 1:
        raise InputError(f"{key} is a whole number, so its range cannot be {given}")
    return Range(low, high, None)


@cache
def _whole_number_keys() -> set[str]:
    sections = Scenario.model_json_schema()["$defs"].values()
    keys = (key for section in sections for key in section.get("properties", {}).items())
    return {name for name, about in keys if "'type': 'integer'" in str(about)}
