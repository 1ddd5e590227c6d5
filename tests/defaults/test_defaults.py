"""Requests with little more than a problem, on data and functions in awkward units."""

import numpy as np
import pytest
from scipy.optimize import curve_fit, linprog

from descentlab.defaults.starts import default_start
from tests.descents import descend, regression
from tests.problems.regression.fitting import build, spec

rng = np.random.default_rng(4)
X, NOISE = np.linspace(0, 10, 60), rng.normal(size=60)


def least_absolute_error(x, y):
    rows = len(x)
    terms = np.c_[np.ones(rows), x, np.eye(rows), -np.eye(rows)]
    bounds = [(None, None)] * 2 + [(0, None)] * 2 * rows
    return linprog([0, 0] + [1 / rows] * 2 * rows, A_eq=terms, b_eq=y, bounds=bounds).fun


@pytest.mark.parametrize("unit", [1e-9, 1, 1e5])
def test_absolute_error_is_minimised_in_any_units(unit):
    answer = descend(regression({"x": X, "y": unit * (3 + X + NOISE)}, loss="mae"))
    assert answer.diagnosis.code == "minimum"
    assert answer.final.loss == pytest.approx(unit * least_absolute_error(X, 3 + X + NOISE), rel=1e-4)


@pytest.mark.parametrize(("loss", "rate", "steps"), [("mae", 20, 60_000), ("mse", 0.4, 7)])
def test_four_digits_of_a_large_intercept_are_not_a_minimum(loss, rate, steps):
    answer = descend(regression({"x": X, "y": 1e6 + X + NOISE}, loss=loss), stop=steps, rate=rate)
    assert answer.fit.r2 < 0.5
    assert answer.diagnosis.code != "minimum"


@pytest.mark.parametrize(("offset", "unit"), [(0, 1e-9), (3e5, 1e5), (1e6, 1)])
def test_a_network_fits_a_target_in_any_units(offset, unit):
    problem = regression({"x": X, "y": offset + unit * (X + 0.3 * NOISE)}, model={"name": "network"})
    assert descend(problem, stop=5000).fit.r2 > 0.9


@pytest.mark.parametrize("variant", ["stochastic", "minibatch"])
@pytest.mark.parametrize("loss", ["mae", "huber"])
def test_batches_with_a_capped_slope_reach_a_large_target(loss, variant):
    answer = descend(regression({"x": X, "y": 1e5 * (3 + X + 0.3 * NOISE)}, loss=loss), variant=variant)
    assert answer.fit.r2 > 0.98


@pytest.mark.parametrize("optimizer", ["gd", "momentum", "adam"])
def test_a_short_run_reaches_a_kink(optimizer):
    assert descend("|x| + 2|y|", [3, 1], 500, optimizer=optimizer).final.loss < 0.15


def test_a_start_on_a_plateau_does_not_jump_the_well():
    assert descend("-e^(-(x - 5)^2)", [2]).final.params == pytest.approx([5])
    assert descend("-e^(-(x - 5)^2)", [0.5]).final.params[0] <= 5 + 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_a_formula_starts_in_the_basin_of_its_best_fit(seed):
    def peaks(x, a, b, c, d, f, g):
        return a * np.exp(-(((x - b) / c) ** 2)) + d * np.exp(-(((x - f) / g) ** 2))

    x, truth = 25 * X, [100, 70, 20, 70, 180, 15]
    y = peaks(x, *truth) + NOISE
    model = {"name": "formula", "formula": "a exp(-((x-b)/c)^2) + d exp(-((x-f)/g)^2)"}
    start = default_start(build(spec({"x": x, "y": y}, model=model), seed))
    answer = descend(regression({"x": x, "y": y}, model=model), list(start), optimizer="levenberg_marquardt")
    least = np.mean((peaks(x, *curve_fit(peaks, x, y, truth)[0]) - y) ** 2)
    assert answer.final.loss == pytest.approx(least, rel=1e-6)
