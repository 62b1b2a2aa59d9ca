"""Bringing test scans into the survey's terms: its APs, its frame and its heights."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.scans import Scans
from wallwave.scans.access_points import ap_key, match_aps
from wallwave.scans.measured import MeasuredScans
from wallwave.scans.positions import project
from wallwave.tables.cells import list_names, shown, spelling_key

_LEAST_SHARE = 0.5
"""The APs that two files share must have this much of the readings in one of them."""


def align(train: Scans, test: Scans) -> tuple[Scans, Scans]:
    """Give test scans the survey's APs, matched by name, and give both the same coordinates.

    APs that only the test hears are dropped; if that leaves hardly any, the pair is refused. Both
    get a z column if there is more than one height between them.

    Args:
        train: The survey.
        test: Scans of the same site.

    Returns:
        The survey and the test, whose `rss` have the same columns.

    Example:
        >>> import wallwave as ww
        >>> survey = ww.Scans([[-40, -70]], [[0, 0]], ["a", "b"])
        >>> test = ww.Scans([[-65, -45]], [[1, 0]], ["b", "a"])
        >>> ww.align(survey, test)[1].rss
        array([[-45., -65.]])
    """
    _refuse_separate_floors(train, test)
    test = replace(
        _with_aps_of(train, test),
        building=_respelt(test.building, train.building),
        room=_respelt(test.room, train.room),
    )
    train_xy_m, test_xy_m = train.positions[:, :2], _plane_in_frame_of(train, test)
    train_z_m, test_z_m = _heights_m(train, test), _heights_m(test, train)
    known_m = [z_m for z_m in (train_z_m, test_z_m) if z_m is not None]
    several = len(np.unique(np.concatenate([[], *known_m]))) > 1
    if not several and not train.positions.shape[1] == test.positions.shape[1] == 3:
        return _moved(train, train_xy_m), _moved(test, test_xy_m)
    if train_z_m is None or test_z_m is None:
        has, lacks = ("survey", "test") if test_z_m is None else ("test", "survey")
        raise InputError(
            f"the {has} has several floors or heights, and the {lacks} file does not say where its "
            "scans are among them; give it the same floor or z column"
        )
    return _moved(train, train_xy_m, train_z_m), _moved(test, test_xy_m, test_z_m)


def _refuse_separate_floors(train: Scans, test: Scans) -> None:
    """One floor under two numbers would add the height between them to every error."""
    if train.floor is None or test.floor is None:
        return
    surveyed, tested = np.unique(train.floor), np.unique(test.floor)
    if len(surveyed) == len(tested) == 1 and surveyed[0] != tested[0]:
        raise InputError(
            f"the survey is all on floor {surveyed[0]} and the test all on floor {tested[0]}; if "
            "that is one floor, number it alike in both, or leave it out with `ignore='floor*'`"
        )


def _moved(scans: Scans, *coordinates_m: Floats) -> Scans:
    rss = np.ascontiguousarray(scans.rss)  # Files are read by column, and methods work by row.
    return replace(scans, rss=rss, positions=np.column_stack(coordinates_m))


def _either(field: str, *pair: Scans) -> Any:
    """A field of `MeasuredScans`, from the first of the scans that have it set."""
    return next(filter(None, (getattr(scans, field, None) for scans in pair)), None)


def _refuse_other_aps(
    train: Scans, test: Scans, columns: NDArray[np.intp], lost: list[str], new: list[str]
) -> None:
    """Refuse scans of another site, or with other AP names, which would get meaningless scores."""
    apart = f"only the survey has {list_names(lost)}, and only the test {list_names(new)}"
    cure = "give each AP the same name in both"
    if (columns < 0).all():
        raise InputError(f"the survey and the test share no AP: {apart}; {cure}")
    if _either("same_site", train, test) or not (lost or new):
        return
    if _either("is_numbered", train, test):
        problem = (
            f"the survey has {len(train.ap_names):,} APs and the test {len(test.ap_names):,}, and "
            "they can be matched only by column number"
        )
        cure = "give two files of one site"
    elif not (lost and new):
        return
    elif {(0, len(columns) - 1), (1, len(columns))} == {_numbered(train), _numbered(test)}:
        problem = f"one file seems to number its APs from 0 and the other from 1: {apart}"
    elif max(_share(train, columns >= 0), _share(test, columns[columns >= 0])) < _LEAST_SHARE:
        problem = f"the survey and the test share only {(columns >= 0).sum():,} AP(s): {apart}"
    else:
        return
    raise InputError(f"{problem}; {cure}, or go on as they are with `same_site=True`")


def _numbered(scans: Scans) -> tuple[int, int] | None:
    """The lowest and the highest number, if every AP's name ends in one."""
    matches = [re.search(r"\d{1,6}$", name) for name in scans.ap_names]
    numbers = [int(match[0]) for match in matches if match]
    return (min(numbers), max(numbers)) if all(matches) else None


def _share(scans: Scans, aps: NDArray[Any]) -> float:
    """The share of all readings that these APs have."""
    readings = np.isfinite(scans.rss).sum(axis=0)
    return readings[aps].sum() / readings.sum() if readings.any() else 1.0


def _with_aps_of(train: Scans, test: Scans) -> Scans:
    columns = match_aps(train.ap_names, test.ap_names)
    lost = [train.ap_names[ap] for ap in np.flatnonzero(columns < 0)]
    new = [test.ap_names[column] for column in np.setdiff1d(range(len(test.ap_names)), columns)]
    _refuse_other_aps(train, test, columns, lost, new)

    def reordered(values: Floats) -> Floats:
        picked = values.take(columns, axis=-1)
        picked[..., columns < 0] = np.nan
        return picked

    rss, notes = reordered(test.rss), list(test.notes)
    pairs = [
        (test.ap_names[c], name) for c, name in zip(columns, train.ap_names, strict=True) if c >= 0
    ]
    if renamed := [pair for pair in pairs if ap_key(pair[0]) != ap_key(pair[1])]:
        example = " is the survey's ".join(map(shown, renamed[0]))
        notes.append(f"{len(renamed):,} AP(s) are spelt in two ways: the test's {example}.")
    if new:
        notes.append(f"Dropped {len(new):,} AP(s) that the survey lacks: {list_names(new)}.")
    if lost:
        notes.append(f"{len(lost):,} AP(s) of the survey are never heard: {list_names(lost)}.")
    # A short test file may have too few "not heard" markers to detect, so use the survey's too.
    if getattr(test, "guessed_markers", None) is not None:
        for marker in getattr(train, "guessed_markers", None) or ():
            if (marked := rss == marker).any():
                rss[marked] = np.nan
                notes.append(f"Not heard: also {marker:g}, as in the survey.")
    per_ap: dict[str, Any] = {
        name: reordered(values)
        for name in ("mean_rss", "frequencies_ghz", "age_s")
        if (values := getattr(test, name)) is not None
    }
    return replace(test, rss=rss, ap_names=train.ap_names, notes=tuple(notes), **per_ap)


def _respelt(
    labels: NDArray[np.object_] | None, known: NDArray[np.object_] | None
) -> NDArray[np.object_] | None:
    """Make the test's "LAB" the survey's "Lab", so that hit rates count it."""
    if labels is None or known is None:
        return labels
    spellings = {spelling_key(str(label)): label for label in dict.fromkeys(known)}
    new = set(labels) - set(known)
    respelt = {label: spellings.get(spelling_key(str(label)), label) for label in new}
    return np.array([respelt.get(label, label) for label in labels], dtype=object)


def _plane_in_frame_of(train: Scans, test: Scans) -> Floats:
    origin, degrees = getattr(train, "origin_deg", None), getattr(test, "degrees", None)
    if (origin is None) != (degrees is None):
        raise InputError(
            "one file has positions in degrees and the other in metres; if they are really the "
            "same, say which with `unit=`"
        )
    return test.positions[:, :2] if origin is None or degrees is None else project(degrees, origin)


def _stated_heights_m(scans: Scans) -> Floats | None:
    if isinstance(scans, MeasuredScans):
        return scans.stated_z_m
    return scans.positions[:, 2] if scans.positions.shape[1] == 3 else None


def _heights_m(scans: Scans, other: Scans) -> Floats | None:
    """The scans' own heights; or those of the same floors in `other`; or floor x floor height."""
    if (z_m := _stated_heights_m(scans)) is not None or scans.floor is None:
        return z_m
    if (other_z_m := _stated_heights_m(other)) is None:
        floor_height_m = _either("floor_height_m", scans, other)
        return scans.floor * floor_height_m if floor_height_m else None
    floors, index = np.unique(scans.floor, return_inverse=True)
    if other.floor is None or not np.isin(floors, other.floor).all():
        return None
    return np.array([np.median(other_z_m[other.floor == floor]) for floor in floors])[index]
