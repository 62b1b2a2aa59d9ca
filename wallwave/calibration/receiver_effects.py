"""What a scenario's receiver adds to the signal, apart from its Gaussian noise.

The calibrated scenario keeps these effects, so the fit takes them out of the scans. Otherwise the
fitted powers and noise would contain them too, and a simulation would count them twice.
"""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from scipy.special import chndtrix

from simulator.arrays import Floats
from simulator.receiver import SLOPE_PIVOT_DBM
from simulator.scenario.fields import as_tuple
from simulator.scenario.measurement import Device, Receiver

Dbm = TypeVar("Dbm", float, Floats)

_QUANTILES = (np.arange(2000) + 0.5) / 2000


@dataclass(frozen=True)
class ReceiverEffects:
    """On average, reading = slope x signal + offset. Variances are those of the reading."""

    slope: float = 1.0
    offset_db: float = 0.0
    fading_mean_db: float = 0.0
    """The part of the mean that is due to fading, before the slope acts."""
    place_variance_db2: float = 0.0
    """Of what is drawn once at each place: the phone and the heading."""
    scan_variance_db2: float = 0.0
    """Of what is drawn for each scan: fading and outliers."""

    @classmethod
    def of(cls, receiver: Receiver) -> Self:
        devices = as_tuple(receiver.device) or (Device(),)
        shares = np.array([device.share for device in devices])
        traits = np.array(
            [(d.slope, d.offset_db, d.offset_sd_db**2 + d.offset_db**2) for d in devices]
        )
        slope, device_db, square_db2 = np.average(traits, axis=0, weights=shares).tolist()
        # L (1 - cos a) / 2 has the mean L / 2 and the variance L^2 / 8 over a random heading.
        body_db2 = receiver.body_loss_db**2 / 8 if receiver.heading_deg is None else 0.0
        fading_db = np.zeros(1)
        if receiver.fading != "none":  # A Rician power gain is a scaled non-central chi-square.
            k = receiver.rician_k
            fading_db = 10 * np.log10(chndtrix(_QUANTILES, 2, 2 * k) / (2 * (k + 1)))
        mean_db = float(fading_db.mean()) - receiver.body_mean_loss_db
        outliers_db2 = receiver.outliers.share * receiver.outliers.sigma_db**2
        return cls(
            slope,
            device_db + (1 - slope) * SLOPE_PIVOT_DBM + slope * mean_db,
            float(fading_db.mean()),
            square_db2 - device_db**2 + slope**2 * body_db2,
            slope**2 * float(fading_db.var()) + outliers_db2,
        )

    def signal_dbm(self, reading_dbm: Dbm) -> Dbm:
        return (reading_dbm - self.offset_db) / self.slope

    def reading_dbm(self, signal_dbm: float) -> float:
        return self.slope * signal_dbm + self.offset_db


def variance_of_mean(correlation: float, count: int) -> float:
    """Of `count` successive values of a first-order autoregression with variance 1."""
    lags = np.arange(1, count)
    return float(count + 2 * (count - lags) @ correlation**lags) / count**2
