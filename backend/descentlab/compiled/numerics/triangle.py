"""A QR factorisation that takes its rows a block at a time, and keeps only the triangle R.

LAPACK's `tpqrt` does the same, but NumPy doesn't offer it, and this runs inside the compiled loop.
"""

import math

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.kernels import routine, summing

# Smaller squares have lost their digits, and a reflection made from them would spoil the other columns.
_VANISHING = 1e-292


@summing
def _dot(block: Matrix, first: int, second: int, count: int) -> float:
    total = 0.0
    for row in range(count):
        total += block[first, row] * block[second, row]
    return total


@routine
def absorb_rows(triangle: Matrix, block: Matrix, count: int) -> None:
    """Adds BᵀB to RᵀR by Householder reflections. `block[column, :count]` holds B, and is used up."""
    size = triangle.shape[0]
    for column in range(size):
        below = _dot(block, column, column, count)
        if below < _VANISHING:
            continue
        top = triangle[column, column]
        length = -math.copysign(math.sqrt(top * top + below), top)
        head = top - length
        triangle[column, column] = length
        for other in range(column + 1, size):
            share = (triangle[column, other] + _dot(block, column, other, count) / head) / length
            triangle[column, other] += share * head
            for row in range(count):
                block[other, row] += share * block[column, row]
