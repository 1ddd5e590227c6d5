"""From columns of numbers to what the objectives read."""

import math

from descentlab.compiled.arrays import ConstVector, IntegerMatrix, Integers, Matrix, Vector
from descentlab.compiled.kernels import Kernel, inlined, routine, summing
from descentlab.compiled.numerics.dense import fill_floats, submatrix, transpose, view_of
from descentlab.compiled.numerics.floats import bits_of, from_bits
from descentlab.compiled.numerics.packs import FLOAT, PACK, address_of, broadcast, divided, load, plus, store
from descentlab.compiled.numerics.triangle import absorb_rows
from descentlab.compiled.structs import Struct

_SUMMED_AT_ONCE = 2048  # Sums of sums keep their digits.
_SMALLEST_UNIT = 2.0**-1000  # Its inverse is still finite.
_SIZE_BITS, _EXPONENT_BITS = (1 << 63) - 1, 2047 << 52


class Recipe(Struct):
    """Column j is ((x − shifts[j]) / scales[j]) ** powers[j], for the floats x at `addresses[j]`.

    Where the power is above 1, it is instead the product of the two earlier columns in `parents[j]`.
    """

    rows: int
    addresses: Integers
    shifts: Vector
    scales: Vector
    powers: Integers
    parents: IntegerMatrix
    block: Matrix  # columns × rows: what stays in the processor's cache.


@Kernel
def address(values: ConstVector) -> int:
    return address_of(values)


@routine
def _build_block(recipe: Recipe, first: int, count: int) -> None:
    for column in range(len(recipe.powers)):
        out, power = address_of(recipe.block[column]), recipe.powers[column]
        if power == 0:
            fill_floats(out, count, 1.0)
        elif power == 1:
            values = recipe.addresses[column] + first * FLOAT
            shift, scale = broadcast(-recipe.shifts[column]), broadcast(recipe.scales[column])
            for row in range(0, count, PACK):
                scaled = divided(plus(load(values + row * FLOAT, count - row), shift), scale)
                store(out + row * FLOAT, count - row, scaled)
        else:
            block, left, right = recipe.block, recipe.parents[column, 0], recipe.parents[column, 1]
            for row in range(count):
                block[column, row] = block[left, row] * block[right, row]


@Kernel
def write_rows(recipe: Recipe, rows: Matrix) -> None:
    width, most = recipe.block.shape
    for first in range(0, recipe.rows, most):
        count = min(most, recipe.rows - first)
        _build_block(recipe, first, count)
        transpose(submatrix(view_of(rows), first, 0), view_of(recipe.block), width, count)


@Kernel
def absorb(recipe: Recipe, triangle: Matrix) -> None:
    most = recipe.block.shape[1]
    for first in range(0, recipe.rows, most):
        count = min(most, recipe.rows - first)
        _build_block(recipe, first, count)
        absorb_rows(triangle, recipe.block, count)


@summing
def _sums(values: ConstVector, factor: float, centre: float) -> tuple[float, float]:
    plain = squares = 0.0
    for i in range(len(values)):
        centred = values[i] * factor - centre
        plain += centred
        squares += centred * centred
    return plain, squares


@routine
def _moment(values: ConstVector, factor: float, centre: float, squared: bool) -> float:
    """The mean of factor·values − centre, or of its square."""
    total = 0.0
    for first in range(0, len(values), _SUMMED_AT_ONCE):
        plain, squares = _sums(values[first : first + _SUMMED_AT_ONCE], factor, centre)
        total += squares if squared else plain
    return total / len(values)


@inlined
def _ordered(bits: int) -> int:
    """Turns a float's bits into an integer that sorts as it does, and back. Their extremes vectorise."""
    return bits ^ (bits >> 63 & _SIZE_BITS)


@Kernel
def summarise(values: ConstVector, out: Vector) -> None:
    """The least, the greatest, the mean and the population's deviation, of at least one finite number."""
    least = greatest = _ordered(bits_of(values[0]))
    for i in range(len(values)):
        key = _ordered(bits_of(values[i]))
        least, greatest = min(least, key), max(greatest, key)
    low, high = from_bits(_ordered(least)), from_bits(_ordered(greatest))
    out[0], out[1], out[2], out[3] = low, high, low, 0.0
    if low != high:
        # A power of two changes no digit, and keeps the squares within range.
        unit = max(from_bits(bits_of(max(-low, high)) & _EXPONENT_BITS), _SMALLEST_UNIT)
        mean = _moment(values, 1 / unit, 0.0, False)
        out[2], out[3] = mean * unit, math.sqrt(_moment(values, 1 / unit, mean, True)) * unit
