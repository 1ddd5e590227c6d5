"""Chords and the search for a counterexample, against hand arithmetic and exact fractions."""

import numpy as np
import pytest
import sympy

from descentlab.operations.explore.convexity.convexity import chord, convexity
from tests.operations.explore.asking import LINE, WAVE, ask, square


def test_both_sides_by_hand():
    answer = ask(chord, "x^2 + y^2", a=[4, 0], b=[0, 2], t=0.25)
    assert (answer["point"], answer["left"], answer["right"]) == ([1, 1.5], 3.25, 7)
    assert (answer["holds"], answer["breaks_at"]) == (True, None)
    t = np.array(answer["along"])
    assert answer["function"] == pytest.approx(16 * t**2 + 4 * (1 - t) ** 2)
    assert answer["chord"] == pytest.approx(16 * t + 4 * (1 - t))


def test_a_chord_that_holds_here_and_breaks_elsewhere():
    answer = ask(chord, "x^3", a=[1], b=[-1], t=0.75)
    assert (answer["left"], answer["right"], answer["holds"]) == (0.125, 0.5, True)
    assert answer["breaks_at"] == pytest.approx((1 - 3**-0.5) / 2, abs=0.005)
    assert ask(chord, "x^3", a=[1], b=[-1], t=0.25)["holds"] is False


@pytest.mark.parametrize(("a", "b", "t"), [(1, 1, 0.3), (1, -1, 0), (1, -1, 1)])
def test_equality_holds(a, b, t):
    assert ask(chord, "-x^2", a=[a], b=[b], t=t)["holds"] is True


def test_outside_the_domain_nothing_is_claimed():
    answer = ask(chord, "-ln x", a=[-3], b=[1])
    assert (answer["left"], answer["holds"], answer["breaks_at"]) == (None, None, None)
    assert "undefined" in answer["message"]


@pytest.mark.parametrize("problem", ["x^2", "2^x", "-ln x", "|x|", "x^2 + xy + y^2", LINE])
def test_convex_is_said_where_it_is_proved(problem):
    answer = ask(convexity, problem)
    assert (answer["verdict"], answer["counterexample"]) == ("convex", None)


@pytest.mark.parametrize(
    "formula",
    [
        "x**3",
        "(1 - x)**2 + 100*(y - x**2)**2",
        "x**2 + 2.000001*x*y + y**2",
        "1e-20*x*y",
        "1e6 + sin(x)",
        "x**2 + 0.001*exp(-10000*x**2)",
        "sqrt(abs(x))",
        "1/x",
    ],
)
def test_a_counterexample_is_found_and_holds_up_in_exact_arithmetic(formula):
    answer = ask(convexity, formula, view=square(2))
    found, expression = answer["counterexample"], sympy.sympify(formula, rational=True)
    a, b = (sympy.Matrix([sympy.Rational(value) for value in found[end]]) for end in "ab")
    left, at_a, at_b = (
        expression.subs(dict(zip(answer["parameters"], point, strict=True))) for point in ((a + b) / 2, a, b)
    )
    assert (answer["verdict"], found["t"], found["holds"]) == ("not_convex", 0.5, False)
    assert (left - (at_a + at_b) / 2).evalf(50) > 0
    assert np.abs([found["a"], found["b"]]).max() <= 2


@pytest.mark.parametrize(
    "formula",
    [
        "sin^2 x + cos^2 x",
        "(x + 1e8)^2 - 1e16 - 2e8x - x^2",
        "1e16 + x^2 - 1e16 + 0sin x",
        "ln(exp(x + y))",
        "x^4-4x^3+6x^2-4x+1",
        "x sin(0.1) / 3 + (y + 0.1)^3 - y^3",
    ],
)
def test_rounding_is_never_a_counterexample(formula):
    assert ask(convexity, formula, view=square(2))["verdict"] != "not_convex"


def test_a_convex_region_of_a_function_that_is_not_proves_nothing():
    answer = ask(convexity, "x^3", view={"x": [0.5, 3]})
    assert answer["verdict"] == "no_counterexample"
    assert "No counterexample in this region" in answer["message"]


def test_a_nonlinear_fit_is_not_convex():
    found = ask(convexity, WAVE, view=square(3))["counterexample"]
    x, y = (np.array(WAVE["data"][name]) for name in "xy")
    a, b = found["point"]
    assert found["left"] == pytest.approx(np.mean((a * np.sin(b * x) - y) ** 2))
    assert found["left"] > found["right"]
