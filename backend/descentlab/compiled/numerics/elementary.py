"""Elementary functions for compiled loops.

Why not libm: a call to it stops a loop from vectorising, and pip offers Numba no vector library for every
processor. With libm, sweeps were 3 to 6 times slower, logistic fits twice and the network 10 times.

These have no branches and no tables. exp, the logarithms, power and cbrt are within one unit in the last
place, and the others within four. NaN goes in and comes out, and overflow and underflow give what
NumPy gives.
"""

import math

from descentlab.compiled.kernels import inlined
from descentlab.compiled.numerics.floats import (
    ROUNDER,
    bits_of,
    choose,
    fma,
    from_bits,
    multiply_add,
    polynomial,
)

_ROUNDER_BITS = 0x4338000000000000
_ONE_BITS = 0x3FF0000000000000
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_FRACTION_MASK = (1 << 52) - 1
_SMALLEST_NORMAL = 2.0**-1022
_EXP_OVERFLOWS = 711.0  # Even half of eˣ, which cosh needs, is infinite from here on.
_EXP_UNDERFLOWS = -746.0  # eˣ rounds to 0 from here down.
_TANH_SATURATES = 20.0  # tanh x rounds to 1 from here on.
_TANH_BIAS = 0.12  # Rounds k down sooner, so that `odd` is never negative enough to cancel the numerator.

# Each constant as a sum of floats. The first part of ln 2 is short, so that its multiples are exact.
_LN2, _LN2_REST = 0.6931471803691238, 1.9082149292705877e-10
_TWO_THIRDS, _TWO_THIRDS_REST = 2 / 3, 3.700743415417188e-17
TO_BASE_2 = (1.4426950408889634, 2.0355273740931033e-17)
TO_BASE_10 = (0.4342944819032518, 1.098319650216765e-17)

# Taylor series, without the leading terms.
_EXP = tuple(1 / math.factorial(k) for k in range(2, 14))
_ATANH = tuple(2 / k for k in range(3, 23, 2))
_ATANH_LATE = tuple(2 / k for k in range(5, 27, 2))
_SINH = tuple(1 / math.factorial(k) for k in range(3, 21, 2))
_CBRT = tuple(math.prod((1 / 3 - j) / (j + 1) for j in range(k)) * 1.0 for k in range(18))  # All terms.
# The same for the numerator of exp's Padé approximant of degree 6.
_PADE = tuple(math.comb(6, k) / math.perm(12, k) for k in range(7))
_PADE_EVEN, _PADE_ODD = _PADE[2::2], _PADE[3::2]


@inlined
def _reduce_by_ln2(x: float) -> tuple[int, float, float]:
    """k, r and a small correction, such that x = k·ln 2 + r + correction."""
    rounded = x * TO_BASE_2[0] + ROUNDER
    k = rounded - ROUNDER
    return bits_of(rounded) - _ROUNDER_BITS, x - k * _LN2, -k * _LN2_REST


@inlined
def _expm1_near_zero(head: float, correction: float) -> float:
    r = head + correction
    return head + (correction + r * r * polynomial(r, _EXP))


@inlined
def _exp_of_sum(x: float, small: float, doublings: int) -> float:
    """2^doublings · exp(x + small)."""
    clipped = choose(x > _EXP_OVERFLOWS, _EXP_OVERFLOWS, choose(x < _EXP_UNDERFLOWS, _EXP_UNDERFLOWS, x))
    k, head, correction = _reduce_by_ln2(clipped)
    # 2ᵏ in two factors, since it may be beyond the range of floats where the result is not.
    exponents = k + (2046 + doublings)
    half = (exponents & 4095) >> 1
    near_one = 1.0 + _expm1_near_zero(head, correction + small)
    return near_one * from_bits(half << 52) * from_bits((exponents - half) << 52)


@inlined
def exp(x: float) -> float:
    return _exp_of_sum(x, -0.0, 0)


@inlined
def _split_exponent(x: float) -> tuple[float, float]:
    """k and m in [√½, √2), such that x = 2ᵏ·m."""
    tiny = x < _SMALLEST_NORMAL
    shifted = bits_of(choose(tiny, x * 2.0**54, x)) + (_ONE_BITS - _ROOT_HALF_BITS)
    k = from_bits(((shifted >> 52) & 2047) + _ROUNDER_BITS) - choose(tiny, ROUNDER + 1077, ROUNDER + 1023)
    return k, from_bits((shifted & _FRACTION_MASK) + _ROOT_HALF_BITS)


@inlined
def _with_log_limits(x: float, ordinary: float) -> float:
    return choose(x > 0.0, choose(x < math.inf, ordinary, x), choose(x == 0.0, -math.inf, math.nan))


@inlined
def _log_plus(x: float, small: float) -> float:
    k, m = _split_exponent(x)
    f = m - 1.0
    s = f / (m + 1.0)  # ln m = 2 atanh s
    half_square = 0.5 * f * f
    rest = s * (half_square + s * s * polynomial(s * s, _ATANH)) + (k * _LN2_REST + small)
    return _with_log_limits(x, k * _LN2 + (f - (half_square - rest)))


@inlined
def log(x: float) -> float:
    return _log_plus(x, -0.0)


@inlined
def log1p(x: float) -> float:
    rounded = 1.0 + x
    return _log_plus(rounded, (x - (rounded - 1.0)) / rounded)


@inlined
def _long_log(x: float) -> tuple[float, float]:
    """ln x to about 64 bits, as a sum of two floats."""
    k, m = _split_exponent(x)
    above = m + 1.0
    inverse = 1.0 / above
    s = (m - 1.0) * inverse
    s_rest = (fma(-s, above, m - 1.0) - s * (m - (above - 1.0))) * inverse
    square = s * s
    cube = square * s
    cube_rest = fma(square, s, -cube) + fma(s, s, -square) * s
    third = _TWO_THIRDS * cube
    rest = fma(_TWO_THIRDS, cube, -third) + _TWO_THIRDS * cube_rest + _TWO_THIRDS_REST * cube
    rest += 2.0 * s_rest * (1.0 + square * (1.0 + square)) + k * _LN2_REST
    rest += cube * square * polynomial(square, _ATANH_LATE)
    first = k * _LN2 + 2.0 * s
    second = first + third
    rest += ((k * _LN2 - first) + 2.0 * s) + ((first - second) + third)
    total = second + rest
    return _with_log_limits(x, total), (second - total) + rest


@inlined
def _is_whole(x: float) -> bool:
    size = abs(x)
    return (size >= 2.0**52) | ((size + 2.0**52) - 2.0**52 == size)


@inlined
def power(base: float, exponent: float) -> float:
    """Exact where the result is a float, as for 2³. Unlike in C, NaN⁰ and 1^NaN are NaN."""
    logarithm, rest = _long_log(abs(base))
    product = exponent * logarithm
    small = fma(exponent, logarithm, -product) + exponent * rest
    size = _exp_of_sum(product, choose(abs(product) < -_EXP_UNDERFLOWS, small, 0.0), 0)
    size = choose((exponent == 0.0) | (abs(base) == 1.0), 1.0, size)
    signed = choose(_is_whole(exponent), choose(_is_whole(0.5 * exponent), size, -size), math.nan)
    return choose((base != base) | (exponent != exponent), math.nan, choose(base < 0.0, signed, size))


@inlined
def _pade_parts(x: float, bias: float) -> tuple[int, float, float]:
    """k, even and odd, such that eˣ = 2ᵏ·(even + odd) / (even − odd). k is (x − bias) / ln 2, rounded.

    This takes half the work of the series, and a caller that has to divide anyway divides only once.
    """
    rounded = multiply_add(x - bias, TO_BASE_2[0], ROUNDER)
    k = rounded - ROUNDER
    r = multiply_add(k, -_LN2_REST, multiply_add(k, -_LN2, x))
    even = multiply_add(r * r, polynomial(r * r, _PADE_EVEN), 1.0)
    return bits_of(rounded) - _ROUNDER_BITS, even, r * multiply_add(r * r, polynomial(r * r, _PADE_ODD), 0.5)


@inlined
def decay_fraction(x: float) -> tuple[float, float]:
    """The numerator and the denominator of exp(−|x|). The denominator is close to 1."""
    k, even, odd = _pade_parts(choose(abs(x) > -_EXP_UNDERFLOWS, _EXP_UNDERFLOWS, -abs(x)), 0.0)
    return (even + odd) * from_bits((k + 1023 + 64) << 52) * 2.0**-64, even - odd


@inlined
def tanh(x: float) -> float:
    k, even, odd = _pade_parts(
        choose(abs(x) > _TANH_SATURATES, 2.0 * _TANH_SATURATES, 2.0 * abs(x)), _TANH_BIAS
    )
    scale = from_bits((k + 1023) << 52)
    less, more = scale - 1.0, scale + 1.0
    return math.copysign(multiply_add(more, odd, less * even) / multiply_add(more, even, less * odd), x)


@inlined
def sech(x: float) -> float:
    small = exp(-abs(x))
    return 2.0 * small / (1.0 + small * small)


@inlined
def sigmoid(x: float) -> float:
    small, large = decay_fraction(x)
    return choose(x >= 0.0, large, small) / (large + small)


@inlined
def softplus(x: float) -> float:
    return choose(x > 0.0, x, 0.0) + log1p(exp(-abs(x)))


@inlined
def cosh(x: float) -> float:
    half = _exp_of_sum(abs(x), -0.0, -1)
    return half + 0.25 / half


@inlined
def sinh(x: float) -> float:
    half, square = _exp_of_sum(abs(x), -0.0, -1), x * x
    near_zero = x + x * square * polynomial(square, _SINH)
    return choose(square < 1.0, near_zero, math.copysign(half - 0.25 / half, x))


@inlined
def log_times(x: float, factor: tuple[float, float]) -> float:
    """The logarithm to another base, given TO_BASE_2 or TO_BASE_10. Exact for the base's powers."""
    logarithm, rest = _long_log(x)
    product = logarithm * factor[0]
    small = fma(logarithm, factor[0], -product) + (logarithm * factor[1] + rest * factor[0])
    return _with_log_limits(x, product + small)


@inlined
def cbrt(x: float) -> float:
    """Exact for cubes: a series gives nine digits, and one Newton step the rest."""
    k, m = _split_exponent(abs(x))
    rounded = k * (1 / 3) + ROUNDER
    left_over = k - 3.0 * (rounded - ROUNDER)
    cube = m * choose(left_over > 0.0, 2.0, choose(left_over < 0.0, 0.5, 1.0))
    root = polynomial(m - 1.0, _CBRT) * choose(
        left_over > 0.0, 2 ** (1 / 3), choose(left_over < 0.0, 0.5 ** (1 / 3), 1.0)
    )
    square = root * root
    root -= (fma(square, root, -cube) + fma(root, root, -square) * root) / (3.0 * square)
    size = root * from_bits((bits_of(rounded) + 1023) << 52)
    return choose((x != 0.0) & (abs(x) < math.inf), math.copysign(size, x), x)
