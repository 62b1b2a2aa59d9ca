"""Numbers that files put in place of a reading, to say that an AP was not heard."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from simulator.errors import InputError

STRONGEST_DBM = 30
"""One watt: no receiver reports more."""
USUAL_MARKERS = (0, 1, 99, 100, 127, 255, 999, 9999, -150, -200, -255, -999, -9999, -np.inf)
_ROUND_FLOORS_DBM = (-100, -105, -110, -115)
_WEAK_DBM = -90
_TOO_WEAK_DBM = -120
_NEAR_DB = 5


def blank_markers(
    rss: NDArray[np.float64],
    markers: Sequence[float] | None,
    error_at: Callable[[str, int, int], InputError],
) -> tuple[float, ...]:
    """Put NaN in place of the markers, guessing them if None, and return them.

    A value that is left and cannot be a reading is refused through `error_at(problem, row, ap)`.
    """
    for marker in markers or ():
        rss[rss == marker] = np.nan
    heard = ~np.isnan(rss)
    values, counts = np.unique(rss[heard], return_counts=True)
    suspects = _suspects(values, counts, complete=bool(heard.all()))
    if markers is None:
        markers = suspects
        rss[np.isin(rss, markers)] = np.nan
    elif heard.all() and suspects and not np.isnan(markers).any():
        # The stated marker never occurs, and another value looks just like one.
        raise _not_a_reading(rss, suspects[0], error_at)
    for value in np.setdiff1d(values[(values > STRONGEST_DBM) | np.isinf(values)], markers):
        raise _not_a_reading(rss, value, error_at)
    for value in np.setdiff1d(suspects, markers):
        if value < _TOO_WEAK_DBM and value in USUAL_MARKERS:
            raise _not_a_reading(rss, value, error_at)
    return tuple(markers)


def _not_a_reading(
    rss: NDArray[np.float64], value: float, error_at: Callable[[str, int, int], InputError]
) -> InputError:
    row, ap = np.argwhere(rss == value)[0]
    problem = (
        f"{value:g} does not look like a reading in dBm; correct it or, if it means "
        f"'not heard', add --not-heard={value:g}"
    )
    return error_at(problem, row, ap)


def _suspects(values: NDArray[np.float64], counts: NDArray[np.intp], complete: bool) -> list[float]:
    """The values that do not belong to the spread of readings around them."""
    if not len(values):
        return []
    commonest = int(counts.argmax())
    usual = np.flatnonzero(np.isin(values, (*USUAL_MARKERS, *_ROUND_FLOORS_DBM)))
    return [
        float(values[index])
        for index in sorted({0, commonest, *usual})
        if _is_marker(values[index], counts[index], values, counts, complete)
    ]


def _is_marker(
    value: float, count: int, values: NDArray[np.float64], counts: NDArray[np.intp], complete: bool
) -> bool:
    others = values != value
    near = others & (values > value - _NEAR_DB) & (values < value + _NEAR_DB)
    alone = not near.any()
    # Unquantised readings are all different, so it takes several of one value to make a pile.
    piled = count > 4 * counts[near].max(initial=1)
    dominant = piled and count > 3 * counts[others].max(initial=0)
    if value > STRONGEST_DBM:
        return value in USUAL_MARKERS or dominant
    if value >= 0:
        return value in USUAL_MARKERS and (alone or piled)
    if value <= _TOO_WEAK_DBM:
        return value == np.floor(value) and (alone or piled)
    if value in _ROUND_FLOORS_DBM:
        # Where nothing else says "not heard", a round number below all readings does.
        return piled or (alone and complete and value == values[0])
    return value <= _WEAK_DBM and value == values[0] and dominant
