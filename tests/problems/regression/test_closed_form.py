"""The closed form, against exact rational arithmetic and NumPy."""

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

from descentlab.problems.regression.report import report
from descentlab.problems.regression.scaling import SCALINGS
from tests.problems.regression.fitting import build, coefficients, descend, exact_fit, spec

every_scaling = pytest.mark.parametrize("scaling", SCALINGS)


def _rational_polynomial(x, y, degree):
    design = sympy.Matrix([[sympy.Rational(value) ** power for power in range(degree + 1)] for value in x])
    wanted = design.T * sympy.Matrix([sympy.Rational(value) for value in y])
    return np.array(
        (design.T * design).to_DM().to_field().lu_solve(wanted.to_DM().to_field()).to_Matrix(), float
    )[:, 0]


@pytest.mark.parametrize(("low", "high", "degree"), [(-9, -3, 10), (1990, 2020, 4), (1e-9, 5e-9, 3)])
def test_ill_conditioned_polynomials_under_every_scaling(low, high, degree):
    x = np.linspace(low, high, 33)
    y = np.sin(np.linspace(0, 5, 33)) + np.random.default_rng(0).normal(size=33) / 100
    expected = _rational_polynomial(x, y, degree)
    for scaling in SCALINGS:
        exact = exact_fit(
            spec({"x": x, "y": y}, model={"name": "polynomial", "degree": degree}, scaling=scaling)
        ).exact
        assert_allclose(coefficients(exact), expected, rtol=1e-9)
        assert exact.unique


@every_scaling
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("loss", "l2"), [("mse", 0), ("half_mse", 0.4), ("sse", 7)])
def test_it_is_where_the_gradient_vanishes(scaling, intercept, loss, l2):
    random = np.random.default_rng(1)
    columns = {"a": random.normal(3, 2, 90), "b": random.uniform(0, 5, 90), "y": random.normal(4, 1, 90)}
    model = {"name": "polynomial", "degree": 2}
    problem = build(
        spec(columns, model=model, scaling=scaling, intercept=intercept, loss=loss, l2=l2, holdout=0.2)
    )
    zeros = np.zeros(len(problem.parameters))
    exact = report(problem, zeros).exact
    (least, _), (gradient, first) = problem.gradients([exact.params, zeros])
    assert np.abs(gradient).max() < 1e-12 * np.abs(first).max()
    assert exact.loss == pytest.approx(least, rel=1e-11)
    assert exact.condition_number == pytest.approx(np.linalg.cond(problem.hessian(zeros)), rel=1e-7)
    there = report(problem, exact.params)
    assert_allclose(coefficients(there), coefficients(exact), rtol=1e-9)
    assert (there.r2, there.rmse) == pytest.approx((exact.r2, exact.rmse))


def test_coefficients_and_scores_match_numpy():
    random = np.random.default_rng(2)
    x = random.normal([10, -500, 0], [1, 100, 1e-3], size=(30_000, 3))
    y = x @ [1, 0.02, 900] + random.normal(size=len(x))
    expected, (squares,), *_ = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)
    exact = exact_fit(spec({"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "y": y})).exact
    assert_allclose(coefficients(exact), expected, rtol=1e-8)
    assert (exact.rmse, exact.r2) == pytest.approx(
        (np.sqrt(squares / len(y)), 1 - squares / len(y) / y.var())
    )


@every_scaling
@pytest.mark.parametrize("shape", ["identical", "wide", "sum", "constant"])
def test_a_solution_that_is_not_unique_is_the_shortest_and_said_to_be(scaling, shape):
    a, b, y, *more = np.random.default_rng(3).normal(1, 2, size=(9, 4 if shape == "wide" else 50))
    extra = {"identical": [a], "wide": more, "sum": [a - 3 * b + 2], "constant": [np.full_like(a, 0.1)]}[
        shape
    ]
    problem = spec({f"x{i}": column for i, column in enumerate([a, b, *extra])} | {"y": y}, scaling=scaling)
    rows = build(problem).design_rows
    fit = exact_fit(problem)
    assert_allclose(fit.exact.params, np.linalg.pinv(rows[:, :-1], 1e-12) @ y, atol=1e-11)
    assert (fit.exact.unique, fit.exact.condition_number) == (False, None)
    assert fit.exact.rank == (4 if shape == "wide" else 3)
    assert any("not unique" in note for note in fit.notes)


def test_descent_from_zero_ends_at_the_shortest_solution():
    answer = descend(spec({"a": [1, 2, 4], "b": [1, 2, 4], "y": [3, 5, 9]}))
    for fit in (answer.fit, answer.fit.exact):
        assert_allclose(coefficients(fit), [1, 1, 1], rtol=1e-6)


def test_units_that_differ_by_a_large_offset_are_still_the_same_column():
    celsius = np.random.default_rng(4).normal(size=200) / 1000
    exact = exact_fit(
        spec({"c": celsius, "k": celsius + 273.15, "y": 2 * celsius + np.cos(np.arange(200))})
    ).exact
    assert not exact.unique
    assert exact.coefficients["c"] == pytest.approx(exact.coefficients["k"], rel=1e-6)


def test_a_twin_column_does_not_spoil_one_of_another_size():
    big, tiny = np.random.default_rng(5).normal(size=(2, 40)) * [[1e12], [1e-12]]
    problem = spec({"a": big, "b": big, "c": tiny, "y": 1 + 4e-12 * big + 3e12 * tiny}, scaling="none")
    assert_allclose(coefficients(exact_fit(problem).exact), [1, 2e-12, 2e-12, 3e12], rtol=1e-9)


def test_a_penalty_makes_it_unique():
    exact = exact_fit(spec({"a": [-1, 1], "b": [-1, 1], "y": [0, 6]}, l2=1.0)).exact
    assert exact.unique
    assert_allclose(exact.params, [3, 1, 1])


@pytest.mark.parametrize(
    "fields", [{"loss": "mae"}, {"loss": "huber"}, {"model": "logistic"}, {"model": "network"}]
)
def test_there_is_none_for_other_losses_and_models(fields):
    assert exact_fit(spec({"x": [1, 2, 3], "y": [0, 1, 0]}, **fields)).exact is None
