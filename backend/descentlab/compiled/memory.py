"""Arrays laid out for vector instructions."""

import ctypes
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64
_PER_LINE = CACHE_LINE // 8


def aligned(*shape: int, make: Callable[..., NDArray[np.float64]] = np.zeros) -> NDArray[np.float64]:
    """An array that begins on a cache line, so that no pack straddles two. Shorter rows gain nothing."""
    if shape[-1] < _PER_LINE:
        return make(shape)
    size = math.prod(shape)
    spare = make(size + _PER_LINE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(spare.data))  # `spare.ctypes` is slower.
    first = -address % CACHE_LINE // 8
    return spare[first : first + size].reshape(shape)
