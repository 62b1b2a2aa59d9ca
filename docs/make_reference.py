"""Rewrite the reference pages that are generated from the code: keys, methods and commands."""

import inspect
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from localization.registry import METHODS, localizer
from simulator.scenario.conditions import FIELD
from simulator.scenario.schema import Scenario
from wallwave.cli.app import app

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


def methods_markdown() -> str:
    """A table for each estimator class, and how each name that uses it departs from it."""
    lines = ["# Method reference", ""]
    lines += ["Every parameter of the built-in [methods](methods.md) and [trackers](tracking.md),"]
    lines += ['generated from their docstrings. Set one as `ww.localizer("knn", k=1)` or']
    lines += ['`--method "knn(k=1)"`. An AP is an access point, and a reference point (RP) is a']
    lines += ["place that was surveyed."]
    families = defaultdict(list)
    for name in METHODS:
        families[type(localizer(name))].append(name)
    for estimator, names in families.items():
        defaults = {key: p.default for key, p in inspect.signature(estimator).parameters.items()}
        meanings = _documented_args(estimator)
        lines += ["", f"## `{names[0]}`", "", f"{METHODS[names[0]].description}.", ""]
        lines += ["| Parameter | Default | Meaning |", "|---|---|---|"]
        lines += [_row(f"`{k}`", f"`{v!r}`", meanings.get(k, "")) for k, v in defaults.items()]
        if presets := [name for name in names if METHODS[name].preset]:
            lines += ["", "| Name | What it is | Parameters that it sets |", "|---|---|---|"]
        for name in presets:
            settings = ", ".join(f"`{k}={v!r}`" for k, v in METHODS[name].preset.items())
            lines.append(_row(f"`{name}`", METHODS[name].description, settings))
    return "\n".join(lines) + "\n"


def _documented_args(estimator: type) -> dict[str, str]:
    """The entries under `Args:` in the docstrings of a class and its bases, without defaults."""
    docstrings = "\n\n".join(inspect.getdoc(base) or "" for base in reversed(estimator.__mro__))
    sections = "".join(re.findall(r"^Args:\n((?: .*\n)+)", docstrings + "\n", re.M))
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {5}.*)*)", sections, re.M)
    return {name: text.partition("Default:")[0] for name, text in entries}


def commands_markdown() -> str:
    """A table for each command. An option that commands share is spelt out under the first."""
    lines = ["# Command reference", ""]
    lines += ["Every command and option, generated from the text of `wallwave COMMAND --help`."]
    first_under: dict[tuple[str, str], str] = {}
    for name, command in typer.main.get_command(app).commands.items():
        rows, shared = [], defaultdict(list)
        for parameter in command.params:
            flags = [flag for flag in parameter.opts + parameter.secondary_opts if flag[0] == "-"]
            takes_value = flags and not parameter.is_flag
            value = parameter.metavar or ("VALUE" if takes_value else "")
            usage = f"{', '.join(flags)} {value}".strip().replace("|", "/")
            meaning, default = parameter.help, parameter.default
            if default:
                meaning += f" Default: `{flags[0] if default is True else default}`."
            first = first_under.setdefault((usage, meaning), name)
            if flags and first != name:
                shared[first].append(f"`{flags[0]}`")
            else:
                rows.append(_row(f"`{usage or parameter.name.upper()}`", meaning))
        lines += ["", f"## `{name}`", "", _one_line(command.help)]
        if rows:
            lines += ["", "| Argument or option | Meaning |", "|---|---|", *rows]
        for first, options in shared.items():
            lines += ["", f"As for [`{first}`](#{first}): {', '.join(options)}."]
    return "\n".join(lines) + "\n"


def _row(*cells: str) -> str:
    return "| " + " | ".join(_one_line(cell).replace("|", r"\|") for cell in cells) + " |"


PAGES = {
    "scenario-reference.md": markdown,
    "method-reference.md": methods_markdown,
    "command-reference.md": commands_markdown,
}

if __name__ == "__main__":
    for page, text in PAGES.items():
        Path(__file__).with_name(page).write_text(text(), encoding="utf-8", newline="\n")
