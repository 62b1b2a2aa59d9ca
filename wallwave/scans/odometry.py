"""Pedestrian dead reckoning: how far, and which way, a phone's motion sensors say it has gone."""

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats, Ints, Mask

_RATE_HZ = 50.0
_GRAVITY_M_S2 = 9.81
_STEP_BAND_HZ = (0.5, 3.0)
_HALF_STEP_SAMPLES = 12
_STILL_M_S2, _SPEED_M_S, _EXPONENT = 0.9, 1.12, 0.2
"""Speed is 1.12 (bounce - 0.9)^0.2: a root of the bounce, as is the step length of Weinberg (2002,
Analog Devices AN-602). The constants were fitted between the waypoints of mall surveys."""
_SILENCE_S = 1.0
"""A sensor that has said nothing for this long has stopped."""


def dead_reckon(acceleration: Floats, rotation: Floats, time_s: Floats) -> Floats:
    """(times, 2): metres east and north of the start; NaN while a sensor is silent.

    `acceleration` and `rotation` are (samples, 4): the time in seconds, in order, and Android's
    x, y and z. The phone points the way that it is carried. No later sample moves a position.
    """
    from scipy import signal  # Slow to import.

    odometry_m = np.full((len(time_s), 2), np.nan)
    if not len(acceleration) or not len(rotation):
        return odometry_m
    # The filters need an even clock. It skips silences, and each tick takes the latest sample.
    gaps_s = np.diff(acceleration[:, 0], prepend=acceleration[0, 0])
    clock = np.cumsum(gaps_s.clip(max=_SILENCE_S)) * _RATE_HZ
    sample = _latest(clock, np.arange(int(clock[-1]) + 1))
    total_m_s2 = np.linalg.norm(acceleration[sample, 1:], axis=1)
    band = signal.butter(1, _STEP_BAND_HZ, "bandpass", fs=_RATE_HZ, output="sos")
    swing_m_s2 = signal.sosfilt(band, total_m_s2 - _GRAVITY_M_S2)
    mean = np.ones(_HALF_STEP_SAMPLES) / _HALF_STEP_SAMPLES
    bounce_m_s2 = np.sqrt(signal.lfilter(mean, 1, swing_m_s2**2))
    speed_m_s = _SPEED_M_S * (bounce_m_s2 - _STILL_M_S2).clip(0) ** _EXPONENT

    turn = _latest(rotation[:, 0], acceleration[sample, 0])
    moves_m = (speed_m_s * (turn >= 0) / _RATE_HZ)[:, None] * _forward(rotation[turn, 1:])
    path_m = moves_m.cumsum(axis=0)
    last = _latest(acceleration[:, 0], time_s)
    known = _is_running(acceleration[:, 0], time_s) & _is_running(rotation[:, 0], time_s)
    odometry_m[known] = path_m[clock[last[known]].astype(int)] * (last[known, None] >= 0)
    return odometry_m


def _latest(times: Floats, at: NDArray) -> Ints:
    """The last of `times` that is not after each of `at`; -1 where there is none."""
    return np.searchsorted(times, at, side="right") - 1


def _is_running(sampled_s: Floats, time_s: Floats) -> Mask:
    """A scan may come just before the first sample, while the walker is still at the start."""
    return np.abs(time_s - sampled_s[_latest(sampled_s, time_s).clip(0)]) <= _SILENCE_S


def _forward(rotation: Floats) -> Floats:
    """(samples, 2): the unit vector, east and north, that the top of the phone points along.

    Android's rotation vector is the x, y and z of a unit quaternion. Its twist about the vertical
    is 2 atan2(z, w), anticlockwise from north, whether the phone is held flat or tilted up.
    """
    w = np.sqrt(np.clip(1 - (rotation**2).sum(axis=1), 0, None))
    yaw = 2 * np.arctan2(rotation[:, 2], w)
    return np.column_stack([-np.sin(yaw), np.cos(yaw)])
