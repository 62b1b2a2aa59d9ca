"""`conditions`: the defaults of a real building (`field`) or of a textbook's (`ideal`).

The schema's own defaults are the ideal ones. This module puts the field's in their place, without
marking them as set, so that a key that the user sets always wins and a switch can be undone.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from simulator.scenario.fields import as_tuple
from simulator.scenario.radio import MODEL_SHADOWING

Conditions = Literal["field", "ideal"]
AnySection = TypeVar("AnySection", bound=BaseModel)

FIELD: dict[str, float] = {
    "propagation.system_loss_db": 12.4,
    "propagation.clutter_db_per_m": 0.24,
    "propagation.gain_sd_db": 1.5,
    "propagation.antenna_sd_db": 3.8,
    "propagation.wall_saturation_db": 28.0,
    "propagation.shadowing.sigma_db": 5.0,
    "propagation.shadowing.decorrelation_m": 5.4,
    "propagation.shadowing.local_share": 0.44,
    "receiver.noise_db": 3.3,
    "receiver.ble_noise_db": 8.5,
    "receiver.noise_spread": 0.37,
    "receiver.ap_noise_spread": 0.25,
    "receiver.noise_correlation": 0.51,
    "receiver.body_loss_db": 6.8,
    "receiver.body_centred": True,
    "receiver.detection_width_db": 7.0,
    "receiver.miss_share": 0.032,
    "receiver.repeat_share": 0.3,
    "changes.ageing": 0.12,
    "changes.device.offset_sd_db": 4.7,
    "walking.delay_s": 1.1,
    "walking.stale_share": 0.08,
    "walking.cache_s": 30.0,
    "walking.step_sd": 0.16,
    "walking.heading_sd_deg": 13.0,
}
"""Measured by benchmarks/field.py, never tuned on how the methods rank. See docs/conditions.md."""

_PHONE = "changes.device.offset_sd_db"
_IMPLIED_BY = {
    "propagation.system_loss_db": "propagation.reference_loss_db",
    "receiver.ble_noise_db": "receiver.noise_db",
}
"""A measured loss at 1 m contains the system loss, and a stated noise is that of beacons too."""
_ALWAYS_WRITTEN = {
    *("receiver.noise_db", "receiver.noise_correlation", "receiver.body_loss_db"),
    *("receiver.detection_width_db", "propagation.shadowing.local_share", "changes.ageing"),
}
"""The keys of `FIELD` that a file with all its defaults has, in any format and conditions."""


def field_defaults(scenario: Any) -> dict[str, float]:
    """The part of `FIELD` that applies, given this scenario's model and other keys."""
    closed = {key for key, other in _IMPLIED_BY.items() if _stated(scenario, other) is not None}
    if scenario.propagation.model in MODEL_SHADOWING:
        closed |= {"propagation.shadowing.sigma_db", "propagation.shadowing.decorrelation_m"}
    if scenario.propagation.model != "log-distance":
        closed.add("propagation.clutter_db_per_m")
    return {key: value for key, value in FIELD.items() if key not in closed}


def with_defaults(scenario: AnySection, conditions: Conditions) -> AnySection:
    """A copy in which each key of `FIELD` that is not set has its default under `conditions`."""
    defaults = field_defaults(scenario) if conditions == "field" else {}
    for key in FIELD.keys() - {_PHONE}:
        scenario = _with_default(scenario, key.split("."), defaults.get(key))
    changes = _with_test_phone(scenario, defaults.get(_PHONE))
    return _unmarked(scenario, changes=changes)


def set_keys(scenario: BaseModel) -> dict[str, Any]:
    """The keys of `FIELD` that the user has set, with their values."""
    return {key: _value(scenario, key) for key in FIELD if _is_set(scenario, key.split("."))}


def written_defaults(scenario: Any) -> list[str]:
    """The keys that are set only because the file was written with all its defaults.

    Such a file sets every key that its conditions choose, which a person hardly does.
    """
    given = set_keys(scenario)
    if not given.keys() >= _ALWAYS_WRITTEN:
        return []
    defaults = with_defaults(without_keys(scenario, given), scenario.conditions)
    return [key for key in given if given[key] == _value(defaults, key)]


def without_keys(section: AnySection, keys: Iterable[str]) -> AnySection:
    """A copy in which these dotted keys are not set."""
    for key in keys:
        section = _unset(section, key.split("."))
    return section


def _with_default(section: AnySection, path: list[str], default: float | None) -> AnySection:
    name, value = path[0], getattr(section, path[0])
    if len(path) > 1:
        return _unmarked(section, **{name: _with_default(value, path[1:], default)})
    if name in section.model_fields_set:
        return section
    ideal = type(section).model_fields[name].default
    return _unmarked(section, **{name: ideal if default is None else default})


def _with_test_phone(scenario: Any, offset_sd_db: float | None) -> Any:
    """`changes`, whose phones are the survey's unless they are given, each with its own spread."""
    changes = scenario.changes
    if "device" in changes.model_fields_set:
        phones = changes.device
    else:
        phones = scenario.receiver.device if offset_sd_db else None
        if not any(phone.offset_sd_db for phone in as_tuple(phones)):
            phones = _unset(phones, ["offset_sd_db"])  # A 0 there applies only to the survey.
    if isinstance(phones, tuple):
        phones = tuple(_with_default(phone, ["offset_sd_db"], offset_sd_db) for phone in phones)
    elif phones is not None:
        phones = _with_default(phones, ["offset_sd_db"], offset_sd_db)
    return _unmarked(changes, device=phones)


def _unmarked(section: AnySection, **values: Any) -> AnySection:
    """A copy with these values, which count as set only if they did before."""
    if all(getattr(section, name) is value for name, value in values.items()):
        return section
    copy = section.model_copy()
    vars(copy).update(values)
    return copy


def _unset(section: Any, path: list[str]) -> Any:
    if isinstance(section, tuple):
        return tuple(_unset(item, path) for item in section)
    if section is None:
        return None
    if len(path) > 1:
        return _unmarked(section, **{path[0]: _unset(getattr(section, path[0]), path[1:])})
    copy = section.model_copy()
    copy.model_fields_set.discard(path[0])
    return copy


def _is_set(section: Any, path: list[str]) -> bool:
    if not path:
        return True
    return any(
        path[0] in item.model_fields_set and _is_set(getattr(item, path[0]), path[1:])
        for item in as_tuple(section)
    )


def _value(scenario: Any, key: str) -> Any:
    """Of the first item, where the key leads through a list."""
    return reduce(
        lambda section, name: getattr(next(iter(as_tuple(section)), None), name, None),
        key.split("."),
        scenario,
    )


def _stated(scenario: Any, key: str) -> Any:
    return _value(scenario, key) if _is_set(scenario, key.split(".")) else None
