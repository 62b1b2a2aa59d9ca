"""The RSS representations that k-NN studies compare, and FTM."""

from typing import Literal

import numpy as np

from localization.arrays import Floats, Mask
from localization.stages.ftm import ftm

Representation = Literal["positive", "exponential", "powed", "ftm"]

_ALPHA_DB = 24
"""The customary scale of the exponential representation."""


def represent(
    db: Floats, name: Representation, not_heard_dbm: float, beta: float, kept: Mask | bool
) -> Floats:
    """Readings, in dB above not heard, as the features that distances are taken between.

    FTM takes its minimum over the `kept` APs.
    """
    if name == "exponential":
        return np.exp((db + not_heard_dbm) / _ALPHA_DB)
    if name == "powed":
        # The customary divisor, (-not heard)^e, is left out: it changes no neighbour or weight.
        return np.power(db, np.e, out=np.zeros_like(db), where=db > 0)
    if name == "ftm":
        return ftm(db, beta, kept)
    return db
