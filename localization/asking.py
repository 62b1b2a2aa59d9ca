"""A method asks for more than RSS and positions by naming keyword parameters."""

import inspect
from collections.abc import Callable
from typing import Any

FOR_FIT = (
    *("floor", "building", "room", "device", "groups", "unlabelled"),
    *("walk", "time_s", "odometry_m", "age_s", "plan"),
)
"""What `fit` may name."""
FOR_TRACK = ("odometry_m", "age_s")
"""What a tracker's `track` may name."""


def named_by(function: Callable[..., Any], offered: tuple[str, ...]) -> list[str]:
    """Those of the offered keywords that the function names, after its first two parameters."""
    return [name for name in list(inspect.signature(function).parameters)[2:] if name in offered]
