"""Labelled scans: the one form in which simulated and measured data travel."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulator.arrays import Floats, Ints, Mask
from simulator.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Scans:
    """Received signal strengths (RSS) and where they were taken, one row per scan.

    Rows that share a position are repeated scans of one point. Lists and DataFrames become arrays.
    What the source does not have is None.

    Attributes:
        rss: (scans, APs) in dBm; NaN where the AP was not heard.
        positions: (scans, 2) in metres, or (scans, 3) where there are several floors.
        ap_names: One for each column of `rss`.
        floor: (scans,): floor numbers.
        building: (scans,): building names.
        room: (scans,): room names; "" outside every room.
        device: (scans,): the names of the phones.
        mean_rss: (scans, APs): the noise-free signal in dBm, which only a simulation knows.
        notes: What the reader took the file to mean, such as its not-heard marker.
        frequencies_ghz: (APs,): the frequency of each AP; NaN where the source does not give it.
        walk: (scans,): the name of the walk that each scan was taken on.
        time_s: (scans,): when each scan was taken. Only differences within a walk matter.
        odometry_m: (scans, 2): where counting steps alone puts the walker, from any origin for each
            walk; NaN on a walk without motion sensors.
        age_s: (scans, APs): how long before its scan each reading was taken; NaN where not heard.

    Example:
        >>> import wallwave as ww
        >>> rss = [[-40, -75], [-70, float("nan")]]
        >>> scans = ww.Scans(rss, [[0, 0], [8, 0]], ["AP1", "AP2"], room=["Lab", "Hall"])
        >>> scans.take(scans.room == "Hall").rss
        array([[-70.,  nan]])
    """

    rss: Floats
    positions: Floats
    ap_names: tuple[str, ...]
    floor: Ints | None = field(default=None, metadata={"label": int})
    building: NDArray[np.object_] | None = field(default=None, metadata={"label": object})
    room: NDArray[np.object_] | None = field(default=None, metadata={"label": object})
    device: NDArray[np.object_] | None = field(default=None, metadata={"label": object})
    mean_rss: Floats | None = None
    notes: tuple[str, ...] = ()
    frequencies_ghz: Floats | None = None
    walk: NDArray[np.object_] | None = field(default=None, metadata={"label": object})
    time_s: Floats | None = field(default=None, metadata={"label": float})
    odometry_m: Floats | None = None
    age_s: Floats | None = None

    def __post_init__(self) -> None:
        """Take lists, DataFrames and masked arrays too."""
        for name in (
            "rss",
            "positions",
            "mean_rss",
            "frequencies_ghz",
            "time_s",
            "odometry_m",
            "age_s",
        ):
            if (values := getattr(self, name)) is not None or name in ("rss", "positions"):
                object.__setattr__(self, name, _as_floats(values))
        for name, values in self.labels.items():
            if not isinstance(values, np.ndarray):
                dtype = object if LABELS[name] is object else None
                object.__setattr__(self, name, np.asarray(values, dtype=dtype))
        object.__setattr__(self, "ap_names", tuple(self.ap_names))
        count, aps = len(np.atleast_1d(self.rss)), len(self.ap_names)
        if self.rss.shape != (count, aps) or self.positions.shape not in ((count, 2), (count, 3)):
            raise InputError(
                f"with {aps} AP names, rss must be (scans, {aps}) and positions (scans, 2 or 3), "
                f"not {self.rss.shape} and {self.positions.shape}"
            )
        shapes: dict[str, tuple[int, ...]] = dict.fromkeys(LABELS, (count,))
        shapes |= {"mean_rss": (count, aps), "age_s": (count, aps), "odometry_m": (count, 2)}
        for name, shape in (shapes | {"frequencies_ghz": (aps,)}).items():
            if (values := getattr(self, name)) is not None and values.shape != shape:
                raise InputError(
                    f"with {count} scans of {aps} APs, {name} must have the shape {shape}, "
                    f"not {values.shape}"
                )

    def __len__(self) -> int:
        return len(self.rss)

    def __repr__(self) -> str:
        return f"Scans({len(self):,} scans of {len(self.ap_names):,} APs)"

    @property
    def labels(self) -> dict[str, NDArray[Any]]:
        """The labels that these scans have, such as "floor" and "room", by name."""
        return {name: values for name in LABELS if (values := getattr(self, name)) is not None}

    @property
    def blind(self) -> Mask:
        """(scans,): true for the scans that hear no AP."""
        return np.asarray(np.isnan(self.rss).all(axis=1))

    def take(self, rows: ArrayLike | slice) -> Self:
        """Some of the scans, with their labels.

        Args:
            rows: A slice, a (scans,) mask, or row numbers.
        """
        index = rows if isinstance(rows, slice) else np.asarray(rows)
        return replace(self, **{name: column[index] for name, column in _columns(self).items()})


LABELS: dict[str, type] = {f.name: f.metadata["label"] for f in fields(Scans) if f.metadata}
"""The fields that hold one label a scan, and the type of their values (`object` for text)."""


def _as_floats(values: Any) -> Floats:
    if hasattr(values, "to_numpy"):
        values = values.astype(float).to_numpy()
    return np.ma.filled(np.asanyarray(values, dtype=float), np.nan)


def _columns(scans: Scans) -> dict[str, Any]:
    """The arrays that have a row a scan."""
    values = {f.name: getattr(scans, f.name) for f in fields(scans) if f.name != "frequencies_ghz"}
    return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def join_scans(chunks: Iterator[Scans], count: int) -> Scans:
    """Chunks with `count` scans in all, copied into one as they come."""
    first = next(chunks)
    if len(first) == count:
        return first
    whole = {name: np.empty((count, *c.shape[1:]), c.dtype) for name, c in _columns(first).items()}
    row = 0
    for chunk in itertools.chain([first], chunks):
        for name, column in _columns(chunk).items():
            whole[name][row : row + len(chunk)] = column
        row += len(chunk)
    return replace(first, **whole)  # type: ignore[arg-type]
