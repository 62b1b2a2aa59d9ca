"""Telling a caller how far along work has come."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Is told, now and then, how many steps are done and how many there are."""


def no_progress(done: int, total: int) -> None:
    """The default `Progress`, which tells nobody."""
