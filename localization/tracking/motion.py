"""How the particles of `auto-track` move between two scans."""

import numpy as np

from localization.arrays import Floats, Ints
from localization.tracking.cells import Places
from localization.tracking.steps import SPEED_SD_M_S

_GAIN_SD, _GAIN_M = 0.12, 100.0
"""A walk's own error of step length (a share) and of heading (radians), and how far it lasts."""
_JITTER_SHARE = 0.3
"""Of the step counter's variance, the part that is new at every scan."""
_VELOCITY_S = 8.0
"""Without steps, a walker's velocity is remembered for about this long."""
_SWERVE_M2_PER_S = 1.0
"""The variance that turns between two scans add to that straight course."""
_STOREY_S = 100.0
"""A particle tries another storey about this often."""


class Particles:
    """Guesses at a walker's place and storey, their velocity, and the error of their steps."""

    def __init__(self, places: Places, storeys: Ints, rng: np.random.Generator) -> None:
        self.places, self.storeys, self._rng = places, storeys, rng
        self._gain_errors = _GAIN_SD * self._noise()
        self._velocities = SPEED_SD_M_S * self._noise()

    def step(self, move_m: complex, variance_m2: float) -> None:
        """By the counted move, which each particle stretches and turns in its own way."""
        self._gain_errors = self._faded(self._gain_errors, _GAIN_SD, abs(move_m) / _GAIN_M)
        jitter_m = np.sqrt(_JITTER_SHARE * variance_m2) * self._noise()
        self.places = self.places + (1 + self._gain_errors) * move_m + jitter_m

    def wander(self, period_s: float) -> None:
        """At each particle's own velocity."""
        earlier = self._velocities
        self._velocities = self._faded(earlier, SPEED_SD_M_S, period_s / _VELOCITY_S)
        swerve_m = np.sqrt(_SWERVE_M2_PER_S * period_s) * self._noise()
        self.places = self.places + (earlier + self._velocities) / 2 * period_s + swerve_m

    def climb(self, period_s: float, n_storeys: int) -> None:
        """A few go one storey up or down, anywhere, since a plan need not show the stairs."""
        chance, draws = -np.expm1(-period_s / _STOREY_S) / 2, self._rng.random(len(self.places))
        storeys = self.storeys + (draws < chance) - (draws > 1 - chance)
        self.storeys = storeys.clip(0, n_storeys - 1)

    def keep(self, rows: Ints) -> None:
        self.places, self.storeys = self.places[rows], self.storeys[rows]
        self._gain_errors, self._velocities = self._gain_errors[rows], self._velocities[rows]

    def _faded(self, values: Places, sd: float, time_constants: float) -> Places:
        """An Ornstein-Uhlenbeck process with this SD, so many time constants later."""
        kept = np.exp(-time_constants)
        return kept * values + np.sqrt(1 - kept**2) * sd * self._noise()

    def _noise(self) -> Places:
        return self._rng.standard_normal(2 * len(self.places)).view(complex)


def systematic_sample(log_weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Rows in proportion to their weights, at evenly spaced quantiles, in rising order."""
    totals = np.exp(log_weights - log_weights.max(), dtype=float).cumsum()
    return np.searchsorted(totals, (np.arange(count) + rng.random()) / max(count, 1) * totals[-1])
