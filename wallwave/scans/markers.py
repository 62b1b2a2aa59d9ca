"""Numbers that files put in place of a reading, to say that an AP was not heard."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.errors import InputError
from simulator.threads import map_blocks
from wallwave.tables.input_table import InputTable

_STRONGEST_DBM = 30  # One watt.
_WEAKEST_DBM = -250
_HIGH_MARKERS = (-1, 0, 1, 99, 100, 127, 255, 999, 9999)
USUAL_MARKERS = (*_HIGH_MARKERS, -150, -200, -255, -999, -1000, -9999, -np.inf)
_ROUND_LIMITS_DBM = (-100, -105, -110, -115)  # A receiver's sensitivity, often used as a marker.
_WEAK_DBM = -90
_TOO_WEAK_DBM = -120
_NEAR_DB = 5
_STRONGEST_TYPICAL_DBM = -10
_BLOCK_CELLS = 100_000


def read_rss(
    table: InputTable, columns: list[int], markers: Sequence[float] | None, unsigned: bool
) -> tuple[Floats, tuple[float, ...]]:
    """The readings, with NaN for the `markers`, and those markers: guessed, if given as None.

    A value that is left and cannot be a reading is refused.
    """
    rss = table.matrix(columns)
    if unsigned:
        rss, markers = 0 - np.abs(rss), markers and [0 - abs(marker) for marker in markers]
    if markers is not None and not markers:
        infinite = np.asarray(np.isinf(rss).any(axis=1))
        table.refuse_any(infinite, "a reading is infinite; leave its cell empty")
        return rss, ()

    def error_at(value: float, problem: str) -> InputError:
        row, ap = np.argwhere(rss == value)[0]
        return table.error(problem, row, columns[ap])

    guessing = markers is None
    _blank(rss, markers or ())
    values, counts = _tally(rss)
    all_heard = bool(counts.sum() == rss.size)
    suspects = _suspects(values, counts, marker_expected=all_heard and guessing)
    impossible = values[(values > _STRONGEST_DBM) | (values < _WEAKEST_DBM)].tolist()
    if markers is None:
        markers = suspects
        _blank(rss, markers)
    elif all_heard and not np.isnan(markers).any():
        impossible += suspects  # The stated marker never occurs, and these look just like one.
    else:
        impossible += [value for value in suspects if value < -1 and value in USUAL_MARKERS]
    if len(heard := np.setdiff1d(values, markers)) > 3 and heard.min() > 10:
        cure = "add the minus with `unsigned=True` or, if they are percentages, convert them"
        raise error_at(heard[0], f"every reading is positive, but dBm are negative; {cure}")
    if wrong := [value for value in impossible if value not in markers]:
        first = rss[np.isin(rss, wrong)][0]
        cure = f"correct it or, if it means 'not heard', add `not_heard={first:g}`"
        raise error_at(first, f"{first:g} does not look like a reading in dBm; {cure}")
    if guessing and len(heard):
        weights = counts[np.isin(values, heard)]
        typical = np.quantile(heard, 0.5, weights=weights, method="inverted_cdf")
        if typical > _STRONGEST_TYPICAL_DBM:
            problem = f"the readings are around {typical:g}, so they are not in dBm"
            cure = "convert them or, if that value means 'not heard', give it with `not_heard=`"
            raise error_at(typical, f"{problem} (about -100 to -20); {cure}")
    return rss, tuple(markers)


def _blank(rss: Floats, markers: Sequence[float]) -> None:
    for marker in markers:
        np.putmask(rss.T, np.equal(rss.T, marker), np.nan)


def _tally(rss: Floats) -> tuple[Floats, Ints]:
    """The different values but NaN, in order, and their counts."""
    blocks = np.array_split(rss.T.ravel(), rss.size // _BLOCK_CELLS + 1)
    tallies = map_blocks(partial(np.unique, return_counts=True), blocks)
    values, counts = map(np.concatenate, zip(*tallies, strict=True))
    known = ~np.isnan(values)
    values, value_of = np.unique(values[known], return_inverse=True)
    return values, np.bincount(value_of, counts[known], len(values)).astype(np.int64)


def _suspects(values: Floats, counts: Ints, marker_expected: bool) -> list[float]:
    """The values that do not belong to the spread of readings around them."""
    if not len(values):
        return []
    commonest = int(counts.argmax())
    usual = np.flatnonzero(np.isin(values, (*USUAL_MARKERS, *_ROUND_LIMITS_DBM)))
    return [
        float(values[index])
        for index in sorted({0, commonest, *usual})
        if _is_marker(index, values, counts, marker_expected)
    ]


def _is_marker(index: int, values: Floats, counts: Ints, marker_expected: bool) -> bool:
    """Whether `values[index]` is isolated, or far more frequent than the values near it."""
    value, count = values[index], counts[index]
    others = values != value
    near = others & (values > value - _NEAR_DB) & (values < value + _NEAR_DB)
    alone = not near.any()
    # Count the neighbours as at least 1, because readings with decimals never repeat.
    piled = count > 4 * counts[near].max(initial=1)
    dominant = piled and count > 2 * counts[others].max(initial=0)
    if not _WEAKEST_DBM <= value <= _STRONGEST_DBM:
        return value in USUAL_MARKERS or dominant
    if value >= -1:
        return value in USUAL_MARKERS and (alone or piled)
    if value <= _TOO_WEAK_DBM:
        return value == np.floor(value) and (alone or piled)
    if value in _ROUND_LIMITS_DBM:
        # Real readings can pile up there too, so it takes a large pile, or no other marker.
        large = count > counts[(values > max(_ROUND_LIMITS_DBM)) & (values < 0)].sum() / 100
        only = marker_expected and value == values[0] and not np.isin(values, USUAL_MARKERS).any()
        return (piled and large) or (only and (alone or piled))
    return value <= _WEAK_DBM and value == values[0] and dominant
