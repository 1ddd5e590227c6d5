"""Whole fits of the logistic, network and formula models."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from descentlab.messages.errors import InputError
from descentlab.problems.regression.report import report
from tests.problems.regression.fitting import build, category, coefficients, descend, exact_fit, loss_of, spec


def test_logistic_regression_matches_scipy():
    random = np.random.default_rng(0)
    x = random.normal([5, -2], [2, 1], size=(300, 2))
    y = random.random(300) < 1 / (1 + np.exp(3 - x @ [1, 1]))
    expected = optimize.minimize(lambda w: loss_of("log_loss", w[0] + x @ w[1:], y), np.zeros(3), tol=1e-10).x
    answer = descend(
        spec({"a": x[:, 0], "b": x[:, 1]}, category("y", np.where(y, "yes", "no")), model="logistic")
    )
    fit = answer.fit
    assert_allclose(coefficients(fit), expected, rtol=1e-4)
    assert fit.accuracy == np.mean((expected[0] + x @ expected[1:] > 0) == y)
    assert (answer.diagnosis.code, fit.classes, fit.separable) == ("minimum", ["no", "yes"], False)
    assert fit.equation.text.startswith("P(y = yes) = σ(−")


@pytest.mark.parametrize("values", [(0, 1), (-1, 1), (2, 4)])
def test_any_two_numbers_are_classes(values):
    y = np.array(values)[[0, 0, 0, 1, 0, 1, 1, 1]]
    fit = descend(spec({"x": [0] * 4 + [1] * 4, "y": y}, model="logistic")).fit
    assert fit.classes == list(values)
    assert_allclose(coefficients(fit), [-np.log(3), np.log(9)], rtol=1e-6)


def _most_margin(x, y, strict):
    """By linear programming: positive if a plane separates all rows, or if not `strict`, some of them."""
    signed = np.c_[np.ones(len(y)), x] * (2 * y - 1)[:, None]
    gain = np.r_[np.zeros(signed.shape[1]), 1] if strict else np.r_[signed.sum(0), 0]
    bounds = [(-1, 1)] * signed.shape[1] + [(0, 1)]
    return -optimize.linprog(-gain, np.c_[-signed, np.ones(len(y))], np.zeros(len(y)), bounds=bounds).fun


def test_separation_agrees_with_linear_programming_before_any_step():
    seen = set()
    for seed in range(150):
        random = np.random.default_rng(seed)
        x = random.normal(size=(random.integers(4, 40), random.integers(1, 5)))
        x = np.round(x) if seed % 2 else x  # Ties put rows on the plane itself.
        y = (x.sum(1) + random.choice([0.01, 0.3, 1]) * random.normal(size=len(x)) > 0) * 1.0
        y[:2] = 0, 1
        columns = {f"x{i}": 1000 + 50 * column for i, column in enumerate(x.T)}
        problem = build(spec(columns | {"y": y}, model="logistic", scaling="none"))
        zeros = np.zeros(len(problem.parameters))
        expected = _most_margin(x, y, True) > 1e-7, _most_margin(x, y, False) > 1e-7
        assert (report(problem, zeros).separable, problem.separates_classes(zeros)) == expected, seed
        seen.add(expected)
    assert len(seen) == 3


@pytest.mark.parametrize(("change", "separable", "falls"), [("none", True, True), ("flip", False, False)])
def test_one_row_of_many_decides_separation(change, separable, falls):
    x = np.random.default_rng(0).normal(size=20_000)
    y = x > 0
    y[x.argmax()] = change != "flip"
    problem = build(spec({"x": x, "y": y}, model="logistic"))
    assert (report(problem, np.zeros(2)).separable, problem.separates_classes(np.zeros(2))) == (
        separable,
        falls,
    )


def test_a_rare_level_with_one_class_leaves_no_minimum():
    random = np.random.default_rng(0)
    columns = {
        "x": random.normal(size=30_000),
        "rare": np.arange(30_000) == 7,
        "y": random.random(30_000) < 0.5,
    }
    fit = exact_fit(spec(columns, model="logistic"))
    assert fit.separable is False
    assert "no minimum" in fit.notes[0]


def test_separable_classes_never_reach_a_minimum_without_a_penalty():
    columns = {"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}
    free, held = (descend(spec(columns, model="logistic", l2=l2)) for l2 in (0, 0.1))
    assert (free.diagnosis.code, free.fit.separable, free.fit.accuracy) == ("unbounded", True, 1)
    assert (held.diagnosis.code, held.fit.separable) == ("minimum", True)


def test_a_network_learns_what_a_plane_cannot():
    y = category("y", ["same", "other", "other", "same"])
    answer = descend(
        spec({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, y, model="network"), stop={"max_steps": 3000}
    )
    assert (answer.request.problem.loss, answer.fit.accuracy) == ("log_loss", 1)


def test_a_network_starts_from_the_seed():
    problem = spec({"x": [1, 2, 3], "y": [1, 4, 9]}, model={"name": "network", "hidden": [2]})
    first, again, other = (descend(problem, seed=seed, stop={"max_steps": 1}) for seed in (1, 1, 2))
    assert first.parameters == ["b1_1", "b1_2", "w1_1_1", "w1_1_2", "b2_1", "w2_1_1", "w2_2_1"]
    assert first.request.start == again.request.start != other.request.start


def _typed(text, columns, **fields):
    return spec(columns, model={"name": "formula", "formula": text}, **fields)


@pytest.mark.parametrize(("size", "rate"), [(2.5, 0.8), (240, 2e-3), (1e-4, 3e3)])
def test_a_formula_fit_from_the_default_start_matches_scipy(size, rate):
    x = np.linspace(0.1, 3, 30) / rate
    y = size * (1 - np.exp(-rate * x) + np.random.default_rng(0).normal(size=30) / 50)
    expected, _ = optimize.curve_fit(lambda x, a, b: a * (1 - np.exp(-b * x)), x, y, [size, rate], ftol=1e-14)
    answer = descend(
        _typed("a(1 - exp(-b x))", {"x": x, "y": y}), method={"optimizer": "levenberg_marquardt"}
    )
    assert answer.fit.values == pytest.approx(dict(zip("ab", expected, strict=True)), rel=1e-6)
    assert (answer.request.problem.features, answer.request.problem.scaling) == (["x"], "none")


def test_a_formula_may_transform_its_target():
    x = np.arange(5)
    fit = descend(_typed("log[y] = a + b x", {"x": x, "y": np.exp(1 - 0.5 * x)}, target=None)).fit
    assert fit.values == pytest.approx({"a": 1, "b": -0.5})
    assert fit.equation.text.endswith("(y) = 1 - 0.5*x")


def test_a_power_of_zero_has_no_slope():
    problem = build(_typed("x^b", {"x": [0, 1], "y": [1, 1]}))
    assert problem.gradients([2.0])[1].tolist() == [[0]]


def test_an_undefined_start_names_its_row():
    with pytest.raises(InputError, match="In row 3"):
        descend(_typed("a ln(x - b)", {"x": [None, 5, 1], "y": [0, 1, 2]}), start=[1, 2])


@pytest.mark.parametrize("variant", [{"variant": "stochastic"}, {"variant": "minibatch", "batch_size": 8}])
@pytest.mark.parametrize(
    "model", ["polynomial", "logistic", "network", {"name": "formula", "formula": "a tanh(b x)+c"}]
)
def test_every_model_learns_in_every_variant(model, variant):
    x = np.random.default_rng(0).normal(size=100)
    y = x + np.sin(9 * x) / 2 > 0
    fit = descend(spec({"x": x, "y": y}, model=model), method=variant, stop={"max_epochs": 200}).fit
    assert fit.r2 > 0.45


@pytest.mark.parametrize("head", ["ŷ", r"\hat{y}", "y_hat", "yhat", "y_{pred}"])
def test_an_estimate_of_a_column_predicts_that_column_unless_another_is_asked_for(head):
    columns = {"x": [1, 2, 3], "y": [2, 4, 7], "z": [5, 3, 2]}
    problem = spec(columns, model={"name": "formula", "formula": f"{head} = a x + b"})
    assert build(problem | {"target": None}).request.target == "y"
    assert build(problem | {"target": "z"}).request.target == "z"
