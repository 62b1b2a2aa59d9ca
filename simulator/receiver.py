"""From the mean signal at a place to the scans that a phone reports there.

Each effect draws from keys of its own, so switching one on leaves the others as they were.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.draws import Draws, Keys, combine, normal, uniform
from simulator.memo import Memo
from simulator.networks import Networks
from simulator.sampling import ScanPoints
from simulator.scenario.fields import as_tuple
from simulator.scenario.measurement import Device, Receiver

SLOPE_PIVOT_DBM = -65.0
"""The level that a device's slope leaves unchanged. At 0 dBm, a slope would act as an offset."""
_HIGHEST_PEAK_DB, _HIGHEST_PEAK_SDS = 25.0, 5
"""A noisy link's peaks stop at the larger of these. Fades can be of any depth, but reflections
add little power, and a log-normal spread would now and then give a reading of watts."""


def autoregress(white: Floats, rho: float) -> Floats:
    """Make white noise AR(1) along axis 1, in place: x[n] = rho x[n-1] + sqrt(1 - rho^2) w[n]."""
    for n in range(1, white.shape[1] if rho else 0):
        white[:, n] = rho * white[:, n - 1] + math.sqrt(1 - rho**2) * white[:, n]
    return white


@dataclass(frozen=True)
class ReceiverModel:
    """The receiver model for one phase (the survey or the test) of one trial."""

    settings: Receiver
    draws: Draws
    phase: str
    networks: Networks
    extra_noise_db: float
    """Adds to each link's noise in quadrature."""
    memo: Memo

    @cached_property
    def ap_noise_db(self) -> Floats:
        """For each column, the noise on its median link, without the extra noise."""
        settings, radios = self.settings, self.networks.radios
        ble_db = settings.noise_db if settings.ble_noise_db is None else settings.ble_noise_db
        is_ble = [ap.band == "ble" for ap in radios.access_points]
        factor = np.exp(settings.ap_noise_spread * normal(self.draws.keys("noisy", radios.ap_keys)))
        return (np.where(is_ble, ble_db, settings.noise_db) * factor)[self.networks.radio]

    def link_noise_db(self, spots: ScanPoints) -> Floats:
        """The standard deviation of the noise, which broadcasts to (spots, APs)."""
        noise_db = self.ap_noise_db[None]
        if spread := self.settings.noise_spread:
            radio_keys = self.networks.radios.ap_keys[self.networks.radio]
            keys = combine(self._spot_keys("noise spread", spots)[:, None], radio_keys)
            noise_db = noise_db * np.exp(spread * normal(keys))
        return np.hypot(noise_db, self.extra_noise_db)

    @property
    def devices(self) -> tuple[Device, ...]:
        return as_tuple(self.settings.device) or (Device(),)

    def device_at(self, spots: ScanPoints) -> Ints:
        """Which of the devices measures each spot."""
        return pick_devices(self.devices, self._spot_keys("device", spots))

    def scan(self, mean_dbm: Floats, spots: ScanPoints, scans: int) -> Floats:
        """(spots, scans, APs) readings from (spots, APs) means; NaN where nothing is heard.

        The means may also be (spots, scans, APs), where they change from scan to scan.
        """
        settings = self.settings
        signal_dbm = mean_dbm[:, None, :] if mean_dbm.ndim == 2 else mean_dbm
        if settings.body_loss_db:
            signal_dbm = signal_dbm - self.body_loss_db(spots)[:, None, :]
        if settings.fading != "none":
            signal_dbm = signal_dbm + self._fading_db(spots, scans)
        reading_dbm = self._noise_db(spots, scans)
        reading_dbm += self._through_device(signal_dbm, spots)
        if settings.outliers.share:
            hit = uniform(self._reading_keys("outlier", spots, scans)) < settings.outliers.share
            size = normal(self._reading_keys("outlier size", spots, scans)[hit])
            reading_dbm[hit] += settings.outliers.sigma_db * size
        needed_dbm: Floats | float = settings.sensitivity_dbm
        if settings.detection_width_db:
            # An exponential variate raises the threshold: P(miss) = exp(-margin / width).
            variate = uniform(self._reading_keys("detection", spots, scans))
            needed_dbm = needed_dbm - settings.detection_width_db * np.log(variate)
        reading_dbm[reading_dbm < needed_dbm] = np.nan
        if settings.miss_share:
            missed = uniform(self._reading_keys("miss", spots, scans)) < settings.miss_share
            reading_dbm[missed] = np.nan
        if settings.repeat_share and scans > 1:
            reading_dbm = self._cached(reading_dbm, spots)
        if settings.step_db:
            reading_dbm = np.rint(reading_dbm / settings.step_db) * settings.step_db
        return reading_dbm

    def _cached(self, reading_dbm: Floats, spots: ScanPoints) -> Floats:
        """With some scans replaced by the last fresh one, as a throttled phone reports them."""
        number = np.arange(reading_dbm.shape[1])
        variate = uniform(combine(self._spot_keys("repeat", spots)[:, None], number))
        fresh = np.maximum.accumulate(number * (variate >= self.settings.repeat_share), axis=1)
        return reading_dbm[np.arange(len(spots))[:, None], fresh]

    def _spot_keys(self, effect: str, spots: ScanPoints) -> Keys:
        return self.draws.keys(f"{self.phase} {effect}", spots.keys)

    def _reading_keys(self, effect: str, spots: ScanPoints, scans: int) -> Keys:
        scan_keys = combine(self._spot_keys(effect, spots)[:, None], np.arange(scans))
        return combine(scan_keys[..., None], self.networks.keys)

    def heading_rad(self, spots: ScanPoints) -> Floats:
        """Where the user faces at each spot."""
        if spots.heading_rad is not None:
            return spots.heading_rad
        if self.settings.heading_deg is None:
            return 2 * np.pi * uniform(self._spot_keys("heading", spots))
        return np.full(len(spots), np.radians(self.settings.heading_deg))

    def offset_deviation(self, spots: ScanPoints) -> Floats:
        """How far each spot's phone is from its `offset_db`, in units of its `offset_sd_db`."""
        return normal(self._spot_keys("offset", spots))

    def body_loss_db(self, spots: ScanPoints) -> Floats:
        """A cardioid: its mean less L cos(a) / 2, for an AP at angle a from the heading."""
        heading_rad = self.heading_rad(spots)[:, None]
        east_m, north_m = np.moveaxis(self.networks.positions_m[:, :2] - spots.xy_m[:, None], -1, 0)
        facing = np.cos(np.arctan2(north_m, east_m) - heading_rad)
        return self.settings.body_mean_loss_db - self.settings.body_loss_db * facing / 2

    def _fading_db(self, spots: ScanPoints, scans: int) -> Floats:
        """Unit-mean power gain |sqrt(K / (K + 1)) + sqrt(1 / (K + 1)) w|^2; K = 0 is Rayleigh."""
        k = self.settings.rician_k
        scatter = math.sqrt(0.5 / (k + 1))
        in_phase = scatter * normal(self._reading_keys("fading I", spots, scans))
        quadrature = scatter * normal(self._reading_keys("fading Q", spots, scans))
        return 10 * np.log10((math.sqrt(k / (k + 1)) + in_phase) ** 2 + quadrature**2)

    def _noise_db(self, spots: ScanPoints, scans: int) -> Floats:
        """Gaussian noise that is correlated from scan to scan."""
        cache_key = self.draws, self.networks.names, spots, scans
        noise = self.memo.recall(
            f"{self.phase} noise",
            lambda *_: normal(self._reading_keys("noise", spots, scans)),
            *cache_key,
        ).copy()
        autoregress(noise, self.settings.noise_correlation)
        noise *= self.link_noise_db(spots)[:, None]
        if self.settings.noise_spread or self.settings.ap_noise_spread:
            usual_db = math.hypot(self.settings.noise_db, self.extra_noise_db)
            np.minimum(noise, max(_HIGHEST_PEAK_DB, _HIGHEST_PEAK_SDS * usual_db), out=noise)
        return noise

    def _through_device(self, signal_dbm: Floats, spots: ScanPoints) -> Floats:
        device, deviation = self.device_at(spots), self.offset_deviation(spots)
        return through_devices(signal_dbm, self.devices, device, deviation)


def pick_devices(devices: tuple[Device, ...], keys: Keys) -> Ints:
    """One of the devices for each key, drawn by their shares."""
    cumulative_share = np.cumsum([device.share for device in devices])
    return np.searchsorted(cumulative_share, uniform(keys) * cumulative_share[-1])


def through_devices(
    signal_dbm: Floats, devices: tuple[Device, ...], device: Ints, deviation: Floats
) -> Floats:
    """(spots, scans, APs) as read by each spot's `device`, whose offset is `deviation` SDs off."""
    traits = np.array([(d.offset_db, d.offset_sd_db, d.slope) for d in devices])
    offset_db, offset_sd_db, slope = traits[device].T[:, :, None, None]
    offset_db = offset_db + offset_sd_db * deviation[:, None, None]
    return slope * signal_dbm + (offset_db + (1 - slope) * SLOPE_PIVOT_DBM)
