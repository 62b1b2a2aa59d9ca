"""Calibrating a step counter on the survey's walks."""

from dataclasses import dataclass

import numpy as np

from localization.arrays import Floats, Ints

SPEED_SD_M_S = 0.8
"""Of a walker's velocity along each axis: about 1.1 m/s in any direction."""
_UNCOUNTED_M2_PER_S = 0.05
"""People also move without a counted step: sideways, on an escalator or in a lift."""
_STRETCH_S = 10.0
"""Steps are compared with the truth over this long. A surveyor marks waypoints about as often."""
_LEAST_WALKED_M = 50.0
"""With fewer metres of steps than this, the survey cannot improve on the defaults."""


@dataclass(frozen=True)
class StepModel:
    """A move on the plan is `gain` times the counter's, with x + iy as a complex number."""

    gain: complex = 1
    """Its size corrects the step length, and its angle the compass."""
    drift_m2_per_m: float = 0.3
    """The variance, along each axis, that a metre of walking adds."""

    def variance_m2(self, walked_m: float, period_s: float) -> float:
        """Of the true move about the counted one, along each axis."""
        return self.drift_m2_per_m * walked_m + _UNCOUNTED_M2_PER_S * period_s

    def on_plan(self, odometry_m: Floats) -> Floats:
        turned = self.gain * (odometry_m @ [1, 1j])
        return np.column_stack([turned.real, turned.imag])


def fit_steps(
    odometry_m: Floats, positions_m: Floats, time_s: Floats, walks: list[Ints]
) -> StepModel:
    """The least-squares gain, from the moves over every stretch of the walks' rows."""
    if not walks:
        return StepModel()
    starts = np.concatenate(walks)
    ends = np.concatenate(
        [
            rows[np.searchsorted(time_s[rows], time_s[rows] + _STRETCH_S, "right") - 1]
            for rows in walks
        ]
    )
    counted = (odometry_m[ends] - odometry_m[starts]) @ [1, 1j]
    true = (positions_m[ends, :2] - positions_m[starts, :2]) @ [1, 1j]
    known = np.isfinite(counted)
    counted, true = counted[known], true[known]
    if min(abs(counted).sum(), abs(true).sum()) < _LEAST_WALKED_M:
        return StepModel()
    gain = complex(np.vdot(counted, true) / np.vdot(counted, counted))
    drift_m2 = (abs(true - gain * counted) ** 2).sum() / 2
    return StepModel(gain, float(drift_m2 / abs(true).sum()))
