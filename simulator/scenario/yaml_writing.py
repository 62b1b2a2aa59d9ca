"""A tree of plain values as YAML that a person would want to edit."""

from typing import Any

import yaml


class _OneLine(dict[str, Any]):
    """A list item short enough to read on one line, such as a wall."""


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(
    _OneLine, lambda dumper, item: dumper.represent_mapping("tag:yaml.org,2002:map", item, True)
)


def _tidy(value: Any, in_list: bool = False) -> Any:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    if isinstance(value, list | tuple):
        return [_tidy(item, in_list=True) for item in value]
    if not isinstance(value, dict):
        return value
    entries = {key: _tidy(item) for key, item in value.items() if item != [] or key == "names"}
    nested = any(
        isinstance(item, dict) or (isinstance(item, list) and item and isinstance(item[0], dict))
        for item in entries.values()
    )
    if in_list and not nested:
        leading = {key: entries[key] for key in ("name", "at", "from", "to") if key in entries}
        return _OneLine(leading | entries)
    return entries


def write_yaml(data: dict[str, Any]) -> str:
    """YAML as a person would type it: a wall or an access point a line."""
    return yaml.dump(
        _tidy(data),
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=100,
    )
