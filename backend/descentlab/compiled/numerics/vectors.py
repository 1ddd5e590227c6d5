"""Small vector routines."""

import math

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import Kernel, inlined, routine, summing

_SAFE_SQUARE = 1e280  # Within this and its inverse, a sum of squares has neither overflowed nor lost digits.


@summing
def dot(a: Vector, b: Vector) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inlined
def copy(target: Vector, source: Vector) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@inlined
def fill(target: Vector, value: float) -> None:
    for i in range(len(target)):
        target[i] = value


@inlined
def add_scaled(target: Vector, factor: float, source: Vector) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@routine
def column_norm(matrix: Matrix, column: int) -> float:
    """Right even where the squares overflow or underflow."""
    total = 0.0
    for row in range(len(matrix)):
        total += matrix[row, column] ** 2
    if 1 / _SAFE_SQUARE < total < _SAFE_SQUARE:
        return math.sqrt(total)
    total = 0.0
    for row in range(len(matrix)):
        total = math.hypot(total, matrix[row, column])
    return total


@Kernel
def column_norms(matrix: Matrix, norms: Vector) -> None:
    for column in range(len(norms)):
        norms[column] = column_norm(matrix, column)
