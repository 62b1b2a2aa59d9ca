"""The RSS representations that k-NN studies compare, and FTM."""

from typing import Literal

import numpy as np

from localization.arrays import Floats
from localization.stages.ftm import ftm

Representation = Literal["positive", "exponential", "powed", "ftm"]

_ALPHA_DB = 24


def represent(levels: Floats, name: Representation, not_heard_dbm: float, beta: float) -> Floats:
    """Levels, in dB above not heard, as the features that distances are taken between."""
    if name == "exponential":
        return np.exp((levels + not_heard_dbm) / _ALPHA_DB)
    if name == "powed":
        # The customary divisor, (-not heard)^e, is left out: it changes no neighbour or weight.
        return np.power(levels, np.e, out=np.zeros_like(levels), where=levels > 0)
    if name == "ftm":
        return ftm(levels, beta)
    return levels
