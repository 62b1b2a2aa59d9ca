"""Kinds of argument that many public functions take."""

import os
from collections.abc import Callable
from typing import TypeGuard

FilePath = str | os.PathLike[str]
Progress = Callable[[int, int], None]
"""Is told, now and then, how many steps are done and how many there are."""


def is_path(value: object) -> TypeGuard[FilePath]:
    return isinstance(value, str | os.PathLike)


def no_progress(done: int, total: int) -> None:
    """The default `Progress`, which tells nobody."""
