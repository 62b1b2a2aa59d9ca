"""Labelled scans: the one form in which simulated and measured data travel."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Scans:
    """Signal strengths and where they were taken, one row per scan.

    Rows that share a position are repeated scans of one point. A label that the source does not
    have is None.
    """

    rss: NDArray[np.float64]
    """(scans, APs) in dBm; NaN where the AP was not heard."""
    positions: NDArray[np.float64]
    """(scans, 2) in metres, or (scans, 3) where there are several floors."""
    ap_names: tuple[str, ...]
    floor: NDArray[np.int64] | None = None
    building: NDArray[np.object_] | None = None
    room: NDArray[np.object_] | None = None
    """Room names; "" outside every room."""
    device: NDArray[np.object_] | None = None
    mean_rss: NDArray[np.float64] | None = None
    """The noise-free signal in dBm, which only a simulation knows."""
    notes: tuple[str, ...] = ()
    """What the reader took the file to mean, such as its not-heard marker."""

    def __len__(self) -> int:
        return len(self.rss)

    def __repr__(self) -> str:
        return f"Scans({len(self):,} scans of {len(self.ap_names):,} APs)"

    @property
    def blind(self) -> NDArray[np.bool_]:
        """Which scans hear nothing."""
        return np.isnan(self.rss).all(axis=1)

    def take(self, rows: ArrayLike | slice) -> Self:
        """The scans picked by a slice, a mask or row numbers."""
        index = rows if isinstance(rows, slice) else np.asarray(rows)
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        picked = {name: c[index] for name, c in columns.items() if isinstance(c, np.ndarray)}
        return replace(self, **picked)
