"""The fingerprint transform model (FTM): dB to ratios (FCM-RDFL paper, Eq. 28-31)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from localization.arrays import Floats, Mask

Beta = Annotated[float, Field(ge=0.5, le=1000)]
DEFAULT_BETA = 8


def ftm(above_floor_db: Floats, beta: float, kept: Mask | bool = True) -> Floats:
    """Eq. 31 as printed: each AP against the weakest `kept` one, for path-loss exponent beta."""
    weakest_db = above_floor_db.min(axis=1, keepdims=True, where=kept, initial=np.inf)  # Eq. 28
    return np.exp(_log_ratios(above_floor_db - weakest_db, beta))


def shifted_ftm(above_floor_db: Floats, beta: float) -> Floats:
    """FTM against the not-heard floor, less 1, so that an AP that is not heard counts as 0."""
    return np.expm1(_log_ratios(above_floor_db, beta))


def _log_ratios(differences_db: Floats, beta: float) -> Floats:
    """Eq. 27, capped far beyond any real signal so that products of ratios stay finite."""
    return np.minimum(differences_db * (np.log(10) / (10 * beta)), 100)
