"""Schema of `methods` and `sweep`: what to do with the scans. The simulator only carries them."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from simulator.scenario.fields import UNGROUPED, Name, OneOrList, Section

_WORDS = {"true": True, "false": False, "null": None}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)


def plain_value(value: Any) -> Any:
    """Parse text that no schema gives a type, such as a method's parameter."""
    if isinstance(value, list | tuple):
        return tuple(plain_value(item) for item in value)
    if not isinstance(value, str):
        return value
    if len(value) < 40 and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return _WORDS.get(value.casefold(), value)


class Method(Section):
    """A built-in method. Plain text stands for `name`; any further key sets a parameter."""

    model_config = ConfigDict(extra="allow")

    name: Name
    """As listed by `wallwave list`."""
    label: Name | None = None
    """What reports call it; by default its name and parameters."""

    @model_validator(mode="before")
    @classmethod
    def _type_parameters(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return {"name": value} if isinstance(value, str) else value
        return {k: v if k in cls.model_fields else plain_value(v) for k, v in value.items()}

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


SweepValues = OneOrList[str, Annotated[Any, BeforeValidator(plain_value)]]


class Sweep(Section):
    """What `wallwave sweep` does when it is given no `--vary`."""

    vary: Annotated[dict[str, SweepValues], Field(min_length=1, max_length=2)]
    """One or two keys, each with a list of values or a range such as `0..8 step 2`."""
    trials: Annotated[int, Field(ge=2, le=100_000), UNGROUPED] | None = None
    """Independent repeats; by default 20."""
