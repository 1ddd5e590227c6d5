"""Requests with little more than a problem, on data and functions in awkward units."""

import numpy as np
import pytest
from scipy.optimize import curve_fit, linprog

from descentlab.defaults.starts import default_start
from tests.descents import descend, post, regression, sweep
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


YEARS = {"x": np.arange(2019.0, 2025), "y": [3.1, 6.0, 9.4, 12.2, 15.9, 18.8]}
TIMES = np.linspace(0, 600, 13)
COOLING = {"t": TIMES, "y": 21 + 70 * np.exp(-0.006 * TIMES) + 0.3 * NOISE[:13]}


def typed(data, formula):
    return regression(data, model={"name": "formula", "formula": formula})


def test_a_typed_model_that_names_no_method_gets_a_fitter():
    answer = post({"problem": typed(YEARS, "a x + b")})
    assert answer.request.method.optimizer.name == "levenberg_marquardt"
    assert answer.final.params == pytest.approx(np.polyfit(YEARS["x"], YEARS["y"], 1))
    assert post(answer.request.model_dump()).trajectory.loss.tolist() == answer.trajectory.loss.tolist()


def test_any_setting_of_the_method_keeps_plain_descent():
    problem = typed(YEARS, "a x + b")
    assert descend(problem, stop=1, rate=1e-9).request.method.optimizer.name == "gd"
    axes = [{"vary": "learning_rate", "from": 1e-9, "to": 1e-8, "count": 2}]
    assert (
        sweep({"problem": problem, "axes": axes, "stop": {"max_steps": 1}}).request.method.optimizer.name
        == "gd"
    )


@pytest.mark.parametrize("seed", range(4))
def test_plain_descent_on_a_typed_model_starts_off_the_plateau(seed):
    assert descend(typed(COOLING, "a exp(-b t) + c"), None, 500, seed, optimizer="gd").fit.r2 > 0.45


@pytest.mark.parametrize("schedule", ["constant", "time", "step", "exponential", "cosine"])
@pytest.mark.parametrize("variant", ["batch", "stochastic", "minibatch"])
@pytest.mark.parametrize(("rows", "overlap"), [(97, 0.0), (400, 5.0)])
def test_every_variant_ends_close_under_every_schedule(rows, overlap, variant, schedule):
    draw = np.random.default_rng(rows)
    x = draw.normal(size=(rows, 3)) + overlap * draw.normal(size=(rows, 1))
    y = 5 + x @ [3, -2, 1] + draw.normal(size=rows)
    least = np.linalg.lstsq(np.c_[np.ones(rows), x], y)[1].item() / rows
    table = regression({"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "y": y})
    loss = descend(table, variant=variant, schedule=schedule).final.loss
    assert loss < least * (1.05 if schedule == "constant" and variant != "batch" else 1.01)


@pytest.mark.parametrize("schedule", ["time", "step", "exponential"])
@pytest.mark.parametrize("steps", [40, 7000])
def test_a_schedule_falls_about_tenfold_over_any_run(schedule, steps):
    rates = descend("x^2", [1], steps, rate=1e-3, schedule=schedule).trajectory.learning_rate
    assert 7 < rates[0] / rates[-2] < 12


@pytest.mark.parametrize("degree", [10, 15])
def test_adam_does_not_keep_throwing_an_ill_conditioned_fit_away(degree):
    model = {"name": "polynomial", "degree": degree}
    problem = {"kind": "regression", "dataset": "curve", "holdout": 0.5, "model": model}
    losses = descend(problem, stop=5000, max_points=5001, optimizer="adam").trajectory.loss
    assert losses[2500:].max() < losses[0]
    assert np.median(losses[-500:]) < 0.1 * losses[0]


def test_default_rates_get_somewhere():
    assert (
        post({"problem": {"kind": "function", "preset": "chain_rule"}, "stop": {"max_steps": 500}}).final.loss
        < 0.1
    )
    assert descend("abs(x) + x/2 + (y-3)^2/10", [0, 1]).final.params == pytest.approx([0, 3], abs=1e-3)
    assert descend("x^3 - 3x", [3], optimizer="momentum").final.params == pytest.approx([1])


def test_a_rate_that_circles_the_minimum_is_not_taken_for_one_on_its_way():
    answer = descend("-exp(-(x - 10)^2/3)", [4.52], optimizer="momentum")
    assert (answer.stopped_by, *answer.final.params) == ("converged", pytest.approx(10))


def test_a_remembered_rate_is_that_of_the_same_loss_start_and_method():
    def rate(problem, start, **method):
        return descend(problem, start, 1, **method).request.method.learning_rate

    # The first rate is 0.8 over the largest curvature, or 0.25 over it with momentum.
    assert [rate("x^2", [1]), rate("2x^2", [1]), rate("x^2", [1], optimizer="momentum")] == [0.4, 0.2, 0.12]
    assert rate("x^4", [1]) == pytest.approx(4 * rate("x^4", [2]), rel=0.05)
    line = {"x": [-1, 1], "y": [0, 1]}
    fits = [regression(line), regression(line, l2=1), regression(line | {"x": [-2, 2]}, scaling="none")]
    assert [rate(fit, [0, 0]) for fit in fits] == [0.4, 0.2, 0.1]


def test_a_costly_formula_gets_its_whole_budget_only_if_it_can_converge():
    terms = " + ".join(f"sin(x{i})^2" for i in range(1, 31))
    bowl, slope = (descend(f"{terms} + {last}", [0.5] * 31, rate=0.1) for last in ("z^2", "z"))
    assert (bowl.stopped_by, slope.diagnosis.code) == ("converged", "unbounded")
    assert bowl.request.stop.max_steps >= 5 * slope.steps
