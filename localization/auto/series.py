"""Series for log and exp. Numba vectorises these, but neither `np.log` nor `np.exp`.

Kernels in other files inline them. After a change here, delete this folder's `__pycache__`.
"""

from functools import partial

import numba
import numpy as np

_MANTISSA_BITS, _ROOT_HALF_BITS = 23, np.float32(0.5**0.5).view(np.int32)
_ONE = np.float32(1)

kernel = partial(numba.njit, nogil=True, fastmath=True, error_model="numpy", forceinline=True)
"""Unless a kernel is inlined, its sums round differently when its caller comes from the cache."""


@kernel(inline="always")
def quick_log(x: np.float32) -> np.float32:
    """To 1e-5: x is m 2^e with m near 1, and log m is 2 artanh((m - 1) / (m + 1))."""
    bits = np.float32(x).view(np.int32)
    exponent = np.int32(bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = np.int32(bits - (exponent << _MANTISSA_BITS)).view(np.float32)
    z = (mantissa - _ONE) / (mantissa + _ONE)
    series = z * (np.float32(2) + z * z * (np.float32(2 / 3) + z * z * np.float32(2 / 5)))
    return np.float32(np.int32(exponent)) * np.float32(np.log(2)) + series


@kernel(inline="always")
def quick_exp(x: np.float32) -> np.float32:
    """To 1e-5, for x <= 0: a Taylor series of exp(x / 64), squared six times."""
    y = max(x, np.float32(-30)) / np.float32(64)
    power = _ONE + y * (_ONE + y * (np.float32(1 / 2) + y * np.float32(1 / 6)))
    for _ in range(6):
        power *= power
    return power
