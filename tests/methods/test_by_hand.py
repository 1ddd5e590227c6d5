"""Steps worked out by hand, or by NumPy and SciPy from the textbook's definition."""

import math

import numpy as np
import pytest
from scipy import optimize

from descentlab.messages.errors import InputError
from tests.descents import descend, regression

ROSENBROCK = "(1 - x)^2 + 100(y - x^2)^2"
QUADRATIC = "2x^2 + 3y^2 + z^2 + x y - y z - 4x + z"
HESSIAN = np.array([[4.0, 1, 0], [1, 6, -1], [0, -1, 2]])
SLOPE = np.array([-4.0, 0, 1])
DROP = {"name": "step", "factor": 0.1, "every": 1}


@pytest.mark.parametrize(
    ("optimizer", "expected"),
    [
        ({"name": "momentum"}, 0.766),
        ({"name": "momentum", "form": "classical"}, 0.604),
        # v = −0.2, x = 1 − 0.18 − 0.2 = 0.62; v = −0.18 − 0.0124, x = 0.62 + 0.9v − 0.0124
        ({"name": "nesterov", "form": "classical"}, 0.43444),
        ({"name": "lion"}, 0.89),
        ({"name": "lion", "weight_decay": 0.5}, 0.85 - 0.01 * (1 + 0.5 * 0.85)),
    ],
)
def test_two_steps_at_rates_0_1_and_0_01(optimizer, expected):
    assert descend("x^2", [1], 2, rate=0.1, optimizer=optimizer, schedule=DROP).final.params[
        0
    ] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "square"), [("adagrad", 4.0), ("rmsprop", 0.04)])
def test_eps_inside_the_root(name, square):
    answer = descend("x^2", [1], 1, rate=0.1, optimizer={"name": name, "eps": 0.5, "eps_inside_root": True})
    assert answer.final.params[0] == pytest.approx(1 - 0.2 / math.sqrt(square + 0.5))


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        ({"name": "step", "factor": 0.5, "every": 2}, [1, 1, 0.5, 0.5, 0.25]),
        ({"name": "time", "decay": 1}, [1, 1 / 2, 1 / 3, 1 / 4, 1 / 5]),
        ({"name": "exponential", "decay": 0.1}, np.exp(-0.1 * np.arange(5))),
        ({"name": "cosine", "period": 2, "floor": 0.02}, [1, 0.6, 0.2, 0.2, 0.2]),
        ({"name": "cosine"}, (1 + np.cos(np.arange(5) * np.pi / 4)) / 2),
        ({"name": "constant", "warmup": 4}, [0.25, 0.5, 0.75, 1, 1]),
        ({"name": "time", "decay": 1, "warmup": 2}, [1 / 2, 1 / 2, 1 / 3, 1 / 4, 1 / 5]),
    ],
)
def test_schedules(schedule, rates):
    path = descend("x", [0], 4, rate=0.1, schedule=schedule).trajectory
    np.testing.assert_allclose(path.learning_rate, 0.1 * np.array(rates), atol=1e-15)
    np.testing.assert_allclose(-np.diff(path.params[:, 0]), path.learning_rate[:-1])


def test_newton_follows_the_exact_hessian():
    w = np.array([-1.2, 1.0])
    for _ in range(4):
        w = w - np.linalg.solve(optimize.rosen_hess(w), optimize.rosen_der(w))
    answer = descend(ROSENBROCK, [-1.2, 1], 4, optimizer="newton")
    np.testing.assert_allclose(answer.final.params, w, rtol=1e-9)
    assert answer.evaluations.model_dump() == {"function": 0, "gradient": 4, "hessian": 4}


def test_plain_newton_climbs_and_the_safeguard_does_not():
    assert descend("cos x", [0.5], optimizer="newton").final.params[0] == pytest.approx(0, abs=1e-8)
    guarded = descend(
        "cos x", [0.5], optimizer={"name": "newton", "safeguard": "shift"}, line_search="backtracking"
    )
    assert guarded.final.loss == pytest.approx(-1)


def test_a_singular_hessian_stops_newton():
    assert descend("(x + y)^2 + x", [1, 1], optimizer="newton").stopped_by == "no_progress"


@pytest.mark.parametrize("form", ["polak_ribiere", "fletcher_reeves"])
def test_conjugate_gradient_solves_a_quadratic_in_n_exact_steps(form):
    optimizer = {"name": "conjugate_gradient", "form": form}
    answer = descend(QUADRATIC, [3, -2, 5], 3, optimizer=optimizer, line_search="exact")
    np.testing.assert_allclose(answer.final.params, np.linalg.solve(HESSIAN, -SLOPE), atol=1e-10)


@pytest.mark.parametrize("name", ["bfgs", "lbfgs"])
def test_textbook_bfgs(name):
    w, inverse = np.array([3.0, -2, 5]), np.eye(3)
    for _ in range(5):
        s = -0.3 * inverse @ (HESSIAN @ w + SLOPE)
        y = HESSIAN @ s
        left = np.eye(3) - np.outer(s, y) / (s @ y)
        w, inverse = w + s, left @ inverse @ left.T + np.outer(s, s) / (s @ y)
    optimizer = {"name": name, "first_guess": "identity"}
    answer = descend(QUADRATIC, [3, -2, 5], 5, rate=0.3, optimizer=optimizer, line_search="none")
    np.testing.assert_allclose(answer.final.params, w, rtol=1e-12)


@pytest.mark.parametrize("rate", [1e-9, 0.1, 1e9])
def test_exact_search_takes_cauchys_step_from_any_first_trial(rate):
    w = np.array([3.0, -2, 5])
    g = HESSIAN @ w + SLOPE
    answer = descend(QUADRATIC, list(w), 1, rate=rate, line_search="exact")
    np.testing.assert_allclose(answer.final.params, w - g * (g @ g) / (g @ HESSIAN @ g), rtol=1e-10)


def test_backtracking_halves_until_armijo_holds():
    answer = descend("x^2", [1], 1, rate=3, line_search="backtracking")
    assert answer.final.params[0] == -0.5  # 3 and 1.5 go uphill, and 0.75 doesn't.
    assert answer.evaluations.function == 4


@pytest.mark.parametrize(("name", "flatness"), [("gd", 0.9), ("bfgs", 0.9), ("conjugate_gradient", 0.1)])
def test_each_step_meets_the_strong_wolfe_conditions(name, flatness):
    points = descend(ROSENBROCK, [-1.2, 1], 15, optimizer=name, line_search="wolfe").trajectory.params
    for before, step in zip(points, np.diff(points, axis=0), strict=False):
        slope = optimize.rosen_der(before) @ step
        assert optimize.rosen(before + step) <= optimize.rosen(before) + 1e-4 * slope
        assert abs(optimize.rosen_der(before + step) @ step) <= flatness * abs(slope)


@pytest.mark.parametrize("name", ["gauss_newton", "levenberg_marquardt"])
def test_curve_fits_agree_with_scipy(name):
    x = np.linspace(1, 9, 30)
    y = 4 * (1 - np.exp(-0.4 * x)) + 0.05 * np.random.default_rng(0).normal(size=30)
    problem = regression({"x": x, "y": y}, model={"name": "formula", "formula": "a(1 - exp(-b x))"})
    fit = optimize.least_squares(
        lambda w: w[0] * (1 - np.exp(-w[1] * x)) - y, [3, 0.5], jac="cs", xtol=1e-15, ftol=1e-15
    )
    answer = descend(problem, [3, 0.5], optimizer=name)
    assert (answer.stopped_by, answer.diagnosis.code) == ("converged", "minimum")
    np.testing.assert_allclose(answer.final.params, fit.x, rtol=1e-7)


def test_noise_has_the_deviation_asked_for_and_follows_the_seed():
    def draws(seed):
        path = descend("x + y", [0, 0], 20_000, seed, 20_001, rate=1, noise=0.5).trajectory
        assert np.all(path.grad_norm == math.sqrt(2))
        return -np.diff(path.params, axis=0) - 1

    first = draws(1)
    assert first.std(axis=0) == pytest.approx([0.5, 0.5], rel=0.02)
    assert np.abs(first.mean(axis=0)).max() < 0.015
    assert abs(np.corrcoef(first.T)[0, 1]) < 0.03
    assert np.array_equal(first, draws(1))
    assert abs(np.corrcoef(first[:, 0], draws(2)[:, 0])[0, 1]) < 0.03


@pytest.mark.parametrize(
    ("method", "named"),
    [
        ({"optimizer": "gauss_newton"}, "newton"),
        ({"optimizer": "bfgs", "noise": 0.1}, "adam"),
        ({"line_search": "wolfe", "noise": 0.1}, "none"),
        ({"variant": "stochastic"}, "batch"),
        ({"batch_size": 4}, "minibatch"),
    ],
)
def test_a_method_that_does_not_fit_is_refused_with_one_that_does(method, named):
    with pytest.raises(InputError, match=named):
        descend("x^2", **method)
