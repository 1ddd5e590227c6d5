import math
from functools import cache

import mpmath
import numba
import numpy as np
import pytest

from descentlab.compiled.numerics import elementary, trigonometry

# The side of a choice that is not taken may raise the processor's flags, which NumPy reports.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

RANDOM = np.random.default_rng(0)
ANY_SIGN = np.concatenate(
    [
        RANDOM.normal(size=400),
        RANDOM.uniform(-745, 709, 200),
        RANDOM.normal(size=200) * np.logspace(-30, 1, 200),
    ]
)
POSITIVE = np.concatenate([RANDOM.uniform(0.5, 2, 400), 10 ** RANDOM.uniform(-322, 308, 400)])
SPECIAL = np.array([0, 1, -1, 5e-324, -1e-320, 709.8, -745.2, 1e308, -1e308, np.inf, -np.inf, np.nan])

# The exact function, its arguments, the error allowed in units of the last place, and NumPy's version.
CASES = {
    "exp": (mpmath.exp, ANY_SIGN, 1, np.exp),
    "log": (mpmath.log, POSITIVE, 1, np.log),
    "log1p": (mpmath.log1p, np.concatenate([POSITIVE, -RANDOM.random(200)]), 1, np.log1p),
    "tanh": (mpmath.tanh, ANY_SIGN, 3, np.tanh),
    "sech": (mpmath.sech, ANY_SIGN, 3, lambda x: 1 / np.cosh(x)),
    "sigmoid": (mpmath.sigmoid, ANY_SIGN, 3, lambda x: 1 / (1 + np.exp(-x))),
    "softplus": (lambda x: mpmath.log1p(mpmath.exp(x)), ANY_SIGN, 3, lambda x: np.logaddexp(0, x)),
    "sinh": (mpmath.sinh, np.append(ANY_SIGN[ANY_SIGN > -710], [710.4, -710.4]), 3, np.sinh),
    "cosh": (mpmath.cosh, np.append(ANY_SIGN[ANY_SIGN > -710], [710.4, -710.4]), 3, np.cosh),
    "log2": (lambda x: mpmath.log(x, 2), POSITIVE, 1, np.log2),
    "log10": (mpmath.log10, POSITIVE, 1, np.log10),
    "cbrt": (mpmath.cbrt, POSITIVE, 1, np.cbrt),
    "atan": (mpmath.atan, np.concatenate([ANY_SIGN, POSITIVE]), 4, np.arctan),
    "asin": (mpmath.asin, np.tanh(ANY_SIGN * 3), 4, np.arcsin),
    "acos": (mpmath.acos, np.tanh(ANY_SIGN * 3), 4, np.arccos),
}


@cache
def compiled(name):
    if factor := {"log2": elementary.TO_BASE_2, "log10": elementary.TO_BASE_10}.get(name):
        return np.vectorize(numba.njit(lambda x: elementary.log_times(x, factor)))
    function = getattr(elementary, name, None) or getattr(trigonometry, name)
    arguments = function.py_func.__code__.co_argcount
    return np.vectorize(
        numba.njit((lambda x: function(x)) if arguments == 1 else lambda x, y: function(x, y))
    )


def worst_error(results, exact, *arguments):
    with mpmath.workdps(40):
        truths = [exact(*map(mpmath.mpf, point)) for point in zip(*arguments, strict=True)]
        return max(
            abs(got - true) / math.ulp(true) for got, true in zip(results.tolist(), truths, strict=True)
        )


@pytest.mark.parametrize("name", CASES)
def test_accuracy(name):
    exact, arguments, allowed, _ = CASES[name]
    assert worst_error(compiled(name)(arguments), exact, arguments) <= allowed


@pytest.mark.parametrize("name", CASES)
def test_limits_and_nan_are_those_of_numpy(name):
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(compiled(name)(SPECIAL), CASES[name][3](SPECIAL), rtol=1e-15, atol=2e-308)


def test_periodic_functions_also_beside_their_zeros():
    far = RANDOM.uniform(-1, 1, 200) * trigonometry.LARGEST_ANGLE
    arguments = np.concatenate([ANY_SIGN, far, np.round(far / 2) * np.pi / 2, np.arange(100) * np.pi / 2])
    assert worst_error(compiled("shifted_sine")(arguments, 0), mpmath.sin, arguments) <= 2
    assert worst_error(compiled("shifted_sine")(arguments, 1), mpmath.cos, arguments) <= 2
    assert worst_error(compiled("tan")(arguments), mpmath.tan, arguments) <= 4


def test_power_is_accurate_up_to_overflow():
    exponents = RANDOM.uniform(-700, 700, len(POSITIVE)) / np.log(POSITIVE)
    assert worst_error(compiled("power")(POSITIVE, exponents), mpmath.power, POSITIVE, exponents) <= 1


def test_exact_cases():
    pairs = [(a, b) for a in range(-40, 41) for b in range(53) if abs(a) ** b < 2**53]
    assert compiled("power")(*np.array(pairs, float).T).tolist() == [a**b for a, b in pairs]
    assert compiled("power")([4.0, 2.0, 2.0, 16.0], [0.5, -1074.0, 1023.0, -0.25]).tolist() == [
        2,
        5e-324,
        2.0**1023,
        0.5,
    ]
    assert [compiled("exp")(0.0), compiled("log")(1.0), compiled("sigmoid")(0.0)] == [1, 0, 0.5]


def test_powers_of_the_base_and_cubes_come_back_exactly():
    assert compiled("log2")(np.ldexp(1.0, np.arange(-1074, 1024))).tolist() == list(range(-1074, 1024))
    assert compiled("log10")([float(f"1e{k}") for k in range(-300, 301)]).tolist() == list(range(-300, 301))
    roots = np.arange(-200_000, 200_000, 37) / 8
    assert compiled("cbrt")(roots * roots * roots).tolist() == roots.tolist()
    assert [compiled("atan")(1.0), compiled("asin")(1.0), compiled("acos")(-1.0)] == [
        np.pi / 4,
        np.pi / 2,
        np.pi,
    ]


def test_power_at_the_edges():
    values = [0, 1, 2, 3, 0.5, -0.5, -1, -2, -3, 1e300, -1e300, np.inf]
    bases, exponents = np.meshgrid(values, [*values, -np.inf])
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(compiled("power")(bases, exponents), bases**exponents, rtol=3e-16)
        assert np.isnan(compiled("power")([np.nan, 1.0], [0.0, np.nan])).all()
