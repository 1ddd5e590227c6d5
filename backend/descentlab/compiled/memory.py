"""Arrays laid out for vector instructions."""

import math

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64
_PER_LINE = CACHE_LINE // 8


def aligned(*shape: int) -> NDArray[np.float64]:
    """Zeros that begin on a cache line, so that no vector straddles two, if rows are as long as one."""
    if shape[-1] < _PER_LINE:
        return np.zeros(shape)
    size = math.prod(shape)
    spare = np.zeros(size + _PER_LINE)
    first = -spare.ctypes.data % CACHE_LINE // 8
    return spare[first : first + size].reshape(shape)
