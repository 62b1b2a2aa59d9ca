"""The Kalman filter (Kalman 1960) and its smoother (Rauch, Tung and Striebel 1965)."""

import numpy as np

from localization.arrays import Floats
from localization.base import estimator
from localization.parameters import Positive
from localization.tracking.base import Walk
from localization.tracking.fixes import Fixes, FixTracker
from localization.tracking.steps import SPEED_SD_M_S

UNKNOWN_PLACE_M = 1000.0
"""The standard deviation of the position before any scan has heard an AP."""


@estimator
class Kalman(FixTracker):
    """A Kalman filter over the fixes of any localizer.

    The state is a position and a velocity. Between scans it moves by the counted steps, or
    without them at a constant velocity. Each fix then corrects it.

    Args:
        localizer: The name of a single-scan method, or an unfitted estimator (default "auto").
        steps: Use the step counter's odometry, where a walk has it (default True).
        acceleration_m_s2: Without steps, the standard deviation of the velocity's change in one
            second, in m/s² (default 0.4). A small value gives a smooth path that lags at turns.
        fix_sd_m: A fix's error along each axis, in metres. By default it is read from the
            localizer's own radius, or else measured on a held-out fifth of the survey.
        smooth: Use later scans too, which a live system cannot (default False).
        ap_positions: (APs, 3) metres, for a localizer that ranges to known APs (default None).

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> tracker = ww.localizer("kalman", localizer="wknn").fit(rss, places_m)
        >>> tracker.track(rss, time_s=[0, 4, 8]).shape
        (3, 2)
    """

    acceleration_m_s2: Positive = 0.4
    smooth: bool = False

    def _filter(self, walk: Walk, fixes: Fixes) -> Floats:
        # x and y share one covariance, so a state has the rows position and velocity, and a
        # column for each axis.
        state = np.array([fixes.xy_m[0], [0, 0]])
        covariance = np.diag([min(fixes.sd_m[0], UNKNOWN_PLACE_M), SPEED_SD_M_S]) ** 2
        states, history = [state], []
        periods_s, moves_m = np.diff(walk.time_s), np.diff(walk.odometry_m, axis=0)
        for scan, (period_s, move_m) in enumerate(zip(periods_s, moves_m, strict=True), start=1):
            transition, control, noise = self._motion(period_s, move_m)
            expected = transition @ state + control
            ahead = transition @ covariance @ transition.T + noise
            history.append((expected, covariance @ transition.T, ahead))
            gain = ahead[0] / (ahead[0, 0] + fixes.sd_m[scan] ** 2)
            state = expected + np.outer(gain, fixes.xy_m[scan] - expected[0])
            covariance = ahead - np.outer(gain, ahead[0])
            states.append(state)
        if self.smooth:
            for scan, (expected, cross, ahead) in reversed(list(enumerate(history))):
                surprise = states[scan + 1] - expected
                states[scan] = states[scan] + cross @ np.linalg.solve(ahead, surprise)
        return np.array(states)[:, 0]

    def _motion(self, period_s: float, move_m: Floats) -> tuple[Floats, Floats, Floats]:
        """The transition matrix, what the steps add to the state, and the process noise."""
        if np.isfinite(move_m).all():
            drift_m2 = self.step_model_.variance_m2(float(np.hypot(*move_m)), period_s)
            noise = np.diag([drift_m2, SPEED_SD_M_S**2])
            return np.diag([1.0, 0.0]), np.array([move_m, [0, 0]]), noise
        # Continuous white-noise acceleration (Bar-Shalom, Li and Kirubarajan 2001, Section 6.2.2).
        t = period_s
        noise = self.acceleration_m_s2**2 * np.array([[t**3 / 3, t**2 / 2], [t**2 / 2, t]])
        return np.array([[1, t], [0, 1]]), np.zeros((2, 2)), noise
