"""YAML text to a tree of plain values.

Scalars stay text and the schema types them. That is what makes `2.4e9` a number, and
`10:22:33:44:55:01` and `No` names, none of which YAML 1.1 would do.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from simulator.errors import InputError
from simulator.scenario.fields import KeyPath

MAX_BYTES = 50_000_000
MAX_VALUES = 5_000_000
"""Counted with aliases expanded, which stops an alias bomb."""
MAX_DEPTH = 30

_NO_BREAK_SPACE = "has a no-break space, as copied from a web page; type a plain one"
_NULLS = ("", "~", "null", "Null", "NULL")


class _Map(dict[str, Any]):
    lines: dict[str, int]


class _List(list[Any]):
    lines: list[int]


class _TreeBuilder:
    """Builds from parser events, so that limits apply before the work is done."""

    def __init__(self, events: Iterator[yaml.Event], name: str) -> None:
        self._events = events
        self._name = name
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._value_count = 0

    def document(self) -> Any:
        tree = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                earlier, value = tree, self._value(event, depth=0)
                if earlier is not None and value is not None:
                    raise self._error(event, "a second document starts here; remove the --- above")
                tree = earlier if value is None else value
        return tree

    def _error(self, event: yaml.Event, problem: str) -> InputError:
        return InputError(f"{self._name}:{_line(event)}: {problem}")

    def _value(self, event: Any, depth: int) -> Any:
        count_before = self._value_count
        self._value_count += 1
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if self._value_count > MAX_VALUES:
            raise self._error(event, f"more than {MAX_VALUES:,} values")
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise self._error(event, f"a scenario is only data; remove the tag {event.tag}")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = None if event.implicit[0] and event.value in _NULLS else event.value
        elif depth > MAX_DEPTH:
            raise self._error(event, f"nested more than {MAX_DEPTH} levels deep")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(depth + 1)
        else:
            value = self._map(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._value_count - count_before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event, f"no anchor &{event.anchor} is complete before this alias")
        value, size = self._anchors[event.anchor]
        self._value_count += size
        if self._value_count > MAX_VALUES:
            raise self._error(event, f"aliases expand to more than {MAX_VALUES:,} values")
        return value

    def _list(self, depth: int) -> _List:
        items = _List()
        items.lines = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._value(event, depth))
            items.lines.append(_line(event))
        return items

    def _map(self, depth: int) -> _Map:
        entries = _Map()
        entries.lines = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth)
            if not isinstance(key, str):
                raise self._error(event, "a key must be a word; check the brackets and colons")
            if key.startswith("\N{NO-BREAK SPACE}"):
                raise self._error(event, _NO_BREAK_SPACE)
            if key in entries:
                first = entries.lines[key]
                raise self._error(event, f"{key}: repeated key; merge it with that on line {first}")
            entries[key] = self._value(next(self._events), depth)
            entries.lines[key] = _line(event)
        if "<<" in entries:
            self._merge(entries, event)
        return entries

    def _merge(self, entries: _Map, event: yaml.Event) -> None:
        merged = entries.pop("<<")
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, _Map):
                raise self._error(event, "<< takes an alias of a mapping, as in <<: *defaults")
            for key in defaults:
                entries.setdefault(key, defaults[key])
                entries.lines.setdefault(key, defaults.lines[key])


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def read_yaml(content: bytes | str, name: str) -> Any:
    """Dicts, lists, text and None. `name` is what messages call the text."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        return _TreeBuilder(yaml.parse(content, yaml.CSafeLoader), name).document()
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{name}:{_syntax_problem(error, content)}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        line = len(content[: getattr(error, "position", 0) + 1].splitlines())
        raise InputError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from None


def _syntax_problem(error: Any, content: bytes | str) -> str:
    line = error.problem_mark.line
    lines = (content.encode() if isinstance(content, str) else content).splitlines()
    if line < len(lines) and re.match(rb"[ -]*\t", lines[line]):
        return f"{line + 1}: indented with a tab; YAML needs spaces"
    for near in range(max(line - 1, 0), min(line + 1, len(lines))):
        if "\N{NO-BREAK SPACE}".encode() in lines[near]:
            return f"{near + 1}: {_NO_BREAK_SPACE}"
        if lines[near].startswith(b"```"):
            return f"{near + 1}: remove the ``` lines, which belong to Markdown"
    cure = "check the indentation and brackets, and quote text that holds : or #"
    if error.context_mark and error.context_mark.line != line:
        cure += f", from line {error.context_mark.line + 1} on"
    return f"{line + 1}: not valid YAML ({error.problem}); {cure}"


def line_of(tree: Any, path: KeyPath) -> tuple[int, bool]:
    """The line of `path`, or of as much of it as the text has; and whether it has all of it."""
    line = 1
    for step in path:
        try:
            line, tree = tree.lines[step], tree[step]
        except (AttributeError, LookupError, TypeError):
            return line, False
    return line, True
