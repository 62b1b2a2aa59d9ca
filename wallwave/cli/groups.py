"""Letting commands share a group of options, declared once as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any


def with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass argument as an option of its own."""
    declared = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in declared if is_dataclass(p.annotation)}
    own = [p for p in declared if p.name not in groups]
    shared = [p for group in groups.values() for p in inspect.signature(group).parameters.values()]
    # A group's positional argument comes first, and its options after the command's own.
    leading = [p for p in shared if p.default is p.empty]
    parameters = [*leading, *own, *(p for p in shared if p not in leading)]

    @wraps(command)
    def expanded(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    expanded.__signature__ = signature  # type: ignore[attr-defined]
    expanded.__annotations__ = {p.name: p.annotation for p in parameters}
    return expanded
