"""Which effects the optimum and calibration model. They trust no other.

An effect that is missing here and switched on makes the optimum approximate, and is named in a
calibration's notes. List a new one only once that code accounts for it.
"""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

_RECEIVER = {
    *("height_m", "sensitivity_dbm", "detection_width_db", "step_db"),
    *("noise_db", "noise_correlation", "fading", "rician_k_db"),
    *("body_loss_db", "body_centred", "heading_deg", "outliers.share", "outliers.sigma_db"),
    *("device.name", "device.offset_db", "device.offset_sd_db", "device.slope", "device.share"),
    *("ble_noise_db", "noise_spread", "ap_noise_spread", "miss_share", "repeat_share"),
}
MODELLED = {"optimum": _RECEIVER, "calibration": _RECEIVER}
"""Keys of `receiver`. What changes the mean signal needs no entry: both read the simulator's."""


def unmodelled_effects(receiver: BaseModel, by: Literal["optimum", "calibration"]) -> list[str]:
    """The keys of this receiver that are switched on, and that the optimum or calibration lacks."""
    return [
        f"receiver.{key}" for key in dict.fromkeys(keys_in_use(receiver)) if key not in MODELLED[by]
    ]


def keys_in_use(section: BaseModel) -> Iterator[str]:
    """Dotted, for every value but 0, None and the like."""
    for name, value in section:
        for item in value if isinstance(value, tuple) else [value]:
            if isinstance(item, BaseModel):
                yield from (f"{name}.{key}" for key in keys_in_use(item))
            elif item:
                yield name
