"""Changing keys by dotted name, as `--set` and sweeps do.

A list item is picked by number (`access_points.0` or `access_points[0]`), by name
(`access_points.AP1`) or all at once (`access_points.*`).
"""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from simulator.errors import InputError, suggest
from simulator.scenario.fields import KeyPath, spell
from simulator.scenario.radio import Radio
from simulator.scenario.yaml_reading import MAX_DEPTH, read_yaml

# Mutually exclusive keys: setting one of a pair drops the other.
_PAIRS = (
    ("material", "loss_db"),
    ("rect", "polygon"),
    ("band", "frequency_ghz"),
    ("by_m", "to"),
    ("points", "walks"),
)
_EXCLUDES = {**dict(_PAIRS), **{second: first for first, second in _PAIRS}}
_ONE_OR_LIST = {"device", "move_aps", "repower_aps", "outline"}
"""Keys whose lone item, and list of that item, take the same overrides."""


def parse_assignment(text: str) -> tuple[str, Any]:
    """The key and value of `KEY=VALUE`, where the value is YAML."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"'{text}' is not KEY=VALUE, as in receiver.noise_db=4")
    return key.strip(), read_yaml(value, f"the value of {key}")


def apply_overrides(data: Any, overrides: Mapping[str, Any]) -> tuple[Any, list[KeyPath]]:
    """A changed copy of `data`, and the paths that changed."""
    changed: list[KeyPath] = []
    for key, value in overrides.items():
        steps = re.sub(r"\[([^\[\]]*)\]", r".\1", key).split(".")
        if not all(steps) or len(steps) > MAX_DEPTH:
            raise InputError(f"override '{key}': not a dotted key such as receiver.noise_db")
        plain = value.tolist() if hasattr(value, "tolist") else value
        data = _set(data, steps, plain, (), changed)
    return data, changed


def _set(node: Any, steps: list[str], value: Any, path: KeyPath, changed: list[KeyPath]) -> Any:
    if not steps:
        changed.append(path)
        return value
    step, rest = steps[0], steps[1:]
    if isinstance(node, BaseModel):
        node = _entries(node)
    if (
        path == ("access_points",)
        and step in ("count", "layout")
        and isinstance(node, list | tuple)
    ):
        node = _as_layout(node)
    if path and path[-1] in _ONE_OR_LIST:
        if isinstance(node, dict) and step in ("0", "*", node.get("name")):
            return _set(node, rest, value, path, changed)
        if isinstance(node, list | tuple) and len(node) == 1 and not step.isdecimal():
            steps = steps if step in ("*", _name(node[0], 0, path)) else ["0", *steps]
            step, rest = steps[0], steps[1:]
    if isinstance(node, list | tuple):
        items = list(node)
        for index in _pick(items, step, path):
            item = (
                {"name": items[index]} if rest and isinstance(items[index], str) else items[index]
            )
            items[index] = _set(item, rest, value, (*path, index), changed)
        return items
    if node is not None and not isinstance(node, dict):
        raise InputError(f"override {spell((*path, step))}: {spell(path)} has no keys inside it")
    entries = dict(node or {})
    entries[step] = _set(entries.get(step), rest, value, (*path, step), changed)
    if not rest and step in _EXCLUDES and value is not None:
        entries.pop(_EXCLUDES[step], None)
    return entries


def _entries(section: BaseModel) -> dict[str, Any]:
    """A section's own keys as a dict; nested sections stay validated."""
    aliases = {name: field.alias for name, field in type(section).model_fields.items()}
    given = section.model_fields_set  # A set's order would vary from run to run.
    return {aliases.get(name) or name: value for name, value in section if name in given}


def _as_layout(listed: list[Any] | tuple[Any, ...]) -> dict[str, Any]:
    """Listed APs as so many, each with the radio of the first."""
    first = next(iter(listed), None)
    entries = _entries(first) if isinstance(first, BaseModel) else first
    radio = entries if isinstance(entries, dict) else {}
    return {"count": len(listed)} | {key: radio[key] for key in Radio.model_fields if key in radio}


def _pick(items: list[Any], step: str, path: KeyPath) -> list[int]:
    if step == "*":
        return list(range(len(items)))
    if step.isdecimal() and len(step) < 9 and int(step) < len(items):
        return [int(step)]
    names = [_name(item, index, path) for index, item in enumerate(items)]
    if step in names:
        return [index for index, name in enumerate(names) if name == step]
    cure = f"pick an item by its number (0 to {len(items) - 1}), by name, or all with *"
    if any(names):
        cure += f"; {suggest(step, filter(None, names))}"
    raise InputError(f"override {spell(path)}: this list has no item '{step}'; {cure}")


def _name(item: Any, index: int, path: KeyPath) -> str:
    if isinstance(item, str):
        return item
    name = item.get("name") if isinstance(item, dict) else getattr(item, "name", None)
    return str(name or (f"AP{index + 1}" if path == ("access_points",) else ""))
