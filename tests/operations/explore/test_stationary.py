"""Stationary points, against SymPy, SciPy and hand arithmetic."""

from collections import Counter

import numpy as np
import pytest
import sympy
from scipy.optimize import root

from descentlab.operations.explore.stationary.stationary import stationary_points
from tests.operations.explore.asking import LINE, X, ask, square

x, y = sympy.symbols("x y")


def points_of(problem, **fields):
    return ask(stationary_points, problem, **fields)["points"]


def assert_matches_oracle(points, expression, reach):
    """SciPy's root finder on SymPy's derivatives, from a grid of starts."""
    gradient = sympy.lambdify([(x, y)], [expression.diff(x), expression.diff(y)])
    hessian = sympy.lambdify([(x, y)], sympy.hessian(expression, (x, y)))
    along = np.linspace(-reach, reach, 17)
    solved = [root(gradient, [a, b], jac=hessian, tol=1e-13).x for a in along for b in along]
    roots = [w for w in solved if np.abs(gradient(w)).max() < 1e-9 and np.abs(w).max() <= reach]
    found = np.array([point["params"] for point in points])
    assert len(found) == len({tuple(w.round(6)) for w in roots})
    assert all(np.abs(found - w).max(axis=1).min() < 1e-8 for w in roots)
    for point in points:
        matrix = hessian(point["params"])
        values, axes = np.linalg.eigvalsh(matrix), np.array(point["eigenvectors"])
        assert point["eigenvalues"] == pytest.approx(values)
        assert axes @ matrix @ axes.T == pytest.approx(np.diag(values), abs=1e-8)
        assert point["condition_number"] == pytest.approx(np.linalg.cond(matrix))
        assert point["kind"] == ["maximum", "saddle", "minimum"][(values > 0).sum()]


@pytest.mark.parametrize(
    ("preset", "expression", "reach", "kinds"),
    [
        ("himmelblau", (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2, 5, (4, 4, 1)),
        ("six_hump_camel", (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2, 2, (6, 7, 2)),
    ],
)
def test_every_point_of_the_classics_is_found(preset, expression, reach, kinds):
    points = points_of(preset)
    counts = Counter(point["kind"] for point in points)
    assert (counts["minimum"], counts["saddle"], counts["maximum"]) == kinds
    assert_matches_oracle(points, expression, reach)


@pytest.mark.parametrize("seed", range(5))
def test_random_quartics(seed):
    weights = np.random.default_rng(seed).uniform(-2, 2, 6).round(2)
    terms = (x * y, x, y, x**2 * y, x**3, x * y**2)
    expression = (
        x**4 + y**4 - 3 * x**2 - 2 * y**2 + sum(w * term for w, term in zip(weights, terms, strict=True))
    )
    assert_matches_oracle(points_of(str(expression), view=square(4)), expression, 4)


def test_only_points_in_view_are_listed_and_round_ones_are_exact():
    points = points_of("himmelblau", view={"x": [2, 4], "y": [1, 3]})
    assert [(point["params"], point["loss"]) for point in points] == [([3, 2], 0)]


def test_a_typed_formula_is_searched_around_the_origin():
    assert len(points_of("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")) == 9


def test_hundreds_of_points():
    kinds = Counter(point["kind"] for point in points_of("rastrigin", view=square(5.12)))
    assert kinds == {"minimum": 11 * 11, "saddle": 2 * 11 * 10, "maximum": 10 * 10}


def test_one_variable():
    points = points_of("x^3 - 3x", view={"x": [-2, 2]})
    found = [(point["kind"], point["params"], point["eigenvalues"]) for point in points]
    assert found == [("minimum", [1], [6]), ("maximum", [-1], [-6])]


@pytest.mark.parametrize(
    "formula", ["x^4", "x^3", "x^6 + y^2", "x^3 - 3xy^2", "x^4-4x^3+6x^2-4x+1", "x^2 + y^3"]
)
def test_vanishing_curvature_is_one_degenerate_point(formula):
    [point] = points_of(formula, view={"x": [-1.9, 2.3], "y": [-2.1, 1.7]})
    assert (point["kind"], point["isolated"], point["condition_number"]) == ("degenerate", True, None)
    assert 0 in point["eigenvalues"]


@pytest.mark.parametrize(
    ("formula", "residual"),
    [
        ("(x^2 + y^2 - 1)^2", lambda x, y: x**2 + y**2 - 1),
        ("-(x + y)^2", lambda x, y: x + y),
        ("(x + y)^3", lambda x, y: x + y),
        ("(xy - 1)^2", lambda x, y: x * y - 1),
    ],
)
def test_a_line_of_points_is_one_entry(formula, residual):
    points = points_of(formula, view=square(2))
    [line] = [point for point in points if not point["isolated"]]
    members = np.array(line["members"])
    assert len(points) <= 2
    assert len(members) > 50
    assert np.ptp(members[:, 0]) > 1.9
    assert residual(*members.T) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("formula", ["x + y^2", "2^x", "|x| + 2|y|", "tan(x)", "1/x + y^2", "-ln x"])
def test_slopes_poles_and_kinks_are_not_stationary(formula):
    assert points_of(formula, view=square(2)) == []


def test_a_slope_that_underflows_is_not_stationary():
    assert [point["params"] for point in points_of("plateau", view=square(60))] == [[0, 0]]


@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        ("1e-14(x^2 - y^2)", "saddle"),
        ("1e9x^2 + 1e-9y^2", "minimum"),
        ("(1-x)^2 + 1e6(y - x^2)^2", "minimum"),
    ],
)
def test_the_kind_does_not_depend_on_scale(formula, kind):
    assert [point["kind"] for point in points_of(formula, view=square(2))] == [kind]


def test_more_variables_than_axes():
    found = [point["params"] for point in points_of("x1^2+x1x2+x2x3+x3^3", view=square(2))]
    # 2x₁ + x₂ = 0, x₁ + x₃ = 0 and x₂ + 3x₃² = 0.
    assert np.array(found) == pytest.approx(np.array([[0, 0, 0], [2 / 3, -4 / 3, -2 / 3]]))


def test_on_data_it_is_the_least_squares_fit():
    [point] = points_of(LINE | {"scaling": "none"})
    assert point["params"] == pytest.approx(np.polyfit(X, LINE["data"]["y"], 1)[::-1])
    assert point["eigenvalues"] == pytest.approx([2, 2 * np.mean(X**2)])
