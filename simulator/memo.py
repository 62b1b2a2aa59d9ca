"""Doing once the work that the levels of a sweep have in common."""

from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """Keeps the last answer to each kind of question, so its memory does not grow."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[tuple[Any, ...], Any]] = {}

    def recall(self, kind: str, compute: Callable[..., Value], *arguments: Any) -> Value:
        """`compute(*arguments)`, unless the last call of this kind had equal arguments."""
        last = self._last.pop(kind, None)
        if last is None or last[0] != arguments:
            del last  # Before the next is made: it may be large.
            last = arguments, compute(*arguments)
        self._last[kind] = last
        return last[1]
