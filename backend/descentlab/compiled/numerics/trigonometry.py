"""Trigonometric functions without branches, so that they vectorise. elementary.py says why libm won't do.

Sine and cosine are within two units in the last place, and the others within four.
"""

import math

import numpy as np

from descentlab.compiled.kernels import inlined
from descentlab.compiled.numerics.floats import ROUNDER, bits_of, choose, fma, polynomial

LARGEST_ANGLE = 1e9  # `shifted_sine` and `tan` hold up to here. Beyond it, callers turn to libm.

_HALF_PI = (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33)  # A sum of floats.
_TAN_EIGHTH = math.tan(math.pi / 8)

# Taylor series, without the leading terms.
_SIN = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(1, 9))
_COS = tuple((-1) ** k / math.factorial(2 * k) for k in range(1, 9))
_ATAN = tuple((-1) ** k / (2 * k + 1) for k in range(1, 21))


@inlined
def _beyond_quarter_turns(x: float) -> tuple[int, float, float]:
    """Quarter turns, right in their low bits, and the sine and cosine of what is left of x."""
    rounded = x * (2 / math.pi) + ROUNDER
    k = rounded - ROUNDER
    r = fma(-k, _HALF_PI[2], fma(-k, _HALF_PI[1], fma(-k, _HALF_PI[0], x)))
    square = r * r
    sine = r + r * square * polynomial(square, _SIN)
    return bits_of(rounded), sine, 1.0 + square * polynomial(square, _COS)


@inlined
def shifted_sine(x: float, quarter_turns: int) -> float:
    """sin(x + quarter_turns·π/2), which is sin x for 0 and cos x for 1."""
    quadrant, sine, cosine = _beyond_quarter_turns(x)
    quadrant += quarter_turns
    value = choose(quadrant & 1 == 0, sine, cosine)
    return choose(quadrant & 2 == 0, value, -value)


@inlined
def tan(x: float) -> float:
    quadrant, sine, cosine = _beyond_quarter_turns(x)
    return choose(quadrant & 1 == 0, sine, -cosine) / choose(quadrant & 1 == 0, cosine, sine)


@inlined
def _angle(rise: float, run: float) -> float:
    """Of a slope whose parts aren't negative, measured from the nearest of 0°, 45° and 90°."""
    low, high = rise <= _TAN_EIGHTH * run, run <= _TAN_EIGHTH * rise
    t = choose(low, rise, choose(high, -run, rise - run)) / choose(low, run, choose(high, rise, rise + run))
    quarters, square = choose(low, 0.0, choose(high, 1.0, 0.5)), t * t
    return quarters * _HALF_PI[0] + (t + (t * square * polynomial(square, _ATAN) + quarters * _HALF_PI[1]))


@inlined
def _other_side(x: float) -> float:
    return np.sqrt(fma(-x, x, 1.0))


@inlined
def atan(x: float) -> float:
    return math.copysign(_angle(abs(x), 1.0), x)


@inlined
def asin(x: float) -> float:
    return math.copysign(_angle(abs(x), _other_side(x)), x)


@inlined
def acos(x: float) -> float:
    acute = _angle(_other_side(x), abs(x))
    return choose(x < 0.0, 2.0 * _HALF_PI[0] - (acute - 2.0 * _HALF_PI[1]), acute)
