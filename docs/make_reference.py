"""Rewrite scenario-reference.md from the schema."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from simulator.scenario.conditions import FIELD
from simulator.scenario.schema import Scenario

PAGE = Path(__file__).with_name("scenario-reference.md")
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def markdown() -> str:
    """A table for each section, in the order that a reader meets them."""
    schema = Scenario.model_json_schema()
    sections = {"Scenario": schema}
    lines = ["# Scenario reference", "", "Every key of a scenario file, generated from the schema."]
    lines += ["[Scenarios](scenarios.md) shows how they fit together."]
    lines += [
        "Where `field` and `ideal` [conditions](conditions.md) differ, both defaults are given."
    ]
    waiting = ["Scenario"]
    while waiting:
        section = sections[name := waiting.pop(0)]
        lines += ["", f"## {name}", "", _one_line(section["description"]), ""]
        lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
        met = []
        for key, field in section["properties"].items():
            default = "required" if key in section.get("required", ()) else _default(field)
            default = _with_field_default(name, key, default)
            meaning = _one_line(field.get("description", ""))
            lines.append(f"| `{key}` | {_value(field)} | {default} | {meaning} |")
            met += [other for other in dict.fromkeys(_references(field)) if other not in sections]
            sections |= {other: schema["$defs"][other] for other in met}
        waiting = met + waiting
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _default(field: dict[str, Any]) -> str:
    default = field.get("default")
    if default in (None, [], ""):
        return ""
    text = f"{default:g}" if isinstance(default, float) else json.dumps(default).strip('"')
    return f"`{text}`"


def _with_field_default(section: str, key: str, ideal: str) -> str:
    """A section's class is named after its key."""
    for dotted, value in FIELD.items():
        if dotted.split(".")[-2:] == [section.lower(), key]:
            where = " in the test" if section == "Device" else ""
            return (
                f"field `{str(value).lower().removesuffix('.0')}`{where}, ideal {ideal or '`null`'}"
            )
    return ideal


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and "$ref" in node:
        yield node["$ref"].rpartition("/")[2]
    for child in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        yield from _references(child)


def _value(field: dict[str, Any]) -> str:
    if forms := field.get("anyOf") or field.get("oneOf"):
        return ", or ".join(_value(form) for form in forms if form.get("type") != "null")
    if "$ref" in field:
        name = next(_references(field))
        return f"[{name}](#{name.lower()})"
    if "enum" in field or "const" in field:
        return ", ".join(f"`{word}`" for word in field.get("enum", [field.get("const")]))
    if "prefixItems" in field:
        return f"{len(field['prefixItems'])} numbers"
    if field.get("type") == "array":
        return f"list of ({_value(field['items'])})" if field["items"] else "list"
    if field.get("type") == "object":
        return f"by name: {_value(field['additionalProperties'])}"
    kind = {"string": "text", "integer": "whole number", "boolean": "true or false"}
    bounds = [
        f"{sign} {field[key]:,g}" for key, sign in _BOUNDS.items() if abs(field.get(key, 1e8)) < 1e8
    ]
    return " ".join([kind.get(field["type"], "number"), ", ".join(bounds)]).strip()


if __name__ == "__main__":
    PAGE.write_text(markdown(), encoding="utf-8", newline="\n")
