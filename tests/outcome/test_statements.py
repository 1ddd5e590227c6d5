"""What a verdict says is true of the run, and of the other runs that it speaks of."""

import numpy as np
import pytest

from descentlab.operations.explore.rates.race import race
from descentlab.operations.explore.rates.scans import scan_rates
from descentlab.operations.explore.stationary.stationary import stationary_points
from descentlab.operations.runs.runs import compare
from tests.descents import cured, descend, post, regression, request, sweep
from tests.operations.explore.asking import ask

ROSENBROCK = "(1-x)^2 + 100(y-x^2)^2"
ENZYME = regression(
    {"x": [0.001, 0.002, 0.005, 0.01, 0.02, 0.05], "y": [17, 28, 51, 66, 81, 90]},
    model={"name": "formula", "formula": "y = V x/(K+x)"},
)


def test_a_minimum_that_was_jumped_over_is_offered():
    answer = descend("x^3 - 3x", [2], rate=0.5)
    assert "missed a minimum" in answer.diagnosis.message
    assert answer.diagnosis.cure.message == "Rate 0.1 reaches a minimum at step 20"
    assert (cured(answer).steps, cured(answer).final.params) == (20, pytest.approx([1]))


def test_a_schedule_is_blamed_by_its_first_rate():
    answer = descend("x^2 + y^2", [1, 1], 500, rate=2.5, schedule="cosine")
    assert answer.diagnosis.code == "diverged"
    assert "2.5 is above the stability limit of 1." in answer.diagnosis.message


@pytest.mark.parametrize("start", [-3, -0.4, 0.6, 2, 5])
def test_a_quoted_limit_can_be_relied_on(start):
    limit = descend("x^4 - 5x", [start], rate=1).diagnosis.stability_limit
    for share in (0.3, 0.9, 0.97):
        x = start
        for _ in range(5000):
            x -= share * limit * (4 * x**3 - 5)
        assert x == pytest.approx(1.25 ** (1 / 3))
    assert descend("x^4 - 5x", [start], rate=2 * limit).diagnosis.code != "minimum"


def test_a_loss_that_always_fell_is_not_oscillating():
    answer = descend("0.1x1^2 + 2x2^2", [-5, -2], 20, rate=0.4, optimizer={"name": "rmsprop", "rho": 0.9})
    assert (np.diff(answer.trajectory.loss) < 0).all()
    assert answer.diagnosis.code == "still_descending"


def test_a_swing_is_given_by_its_ends():
    diagnosis = descend("abs(x)", [0.5], 100, rate=10).diagnosis
    assert "ranged from 0.5 to 9.5" in diagnosis.message
    assert diagnosis.stability_limit is None


@pytest.mark.parametrize(
    ("code", "body"),
    [
        ("saddle", request("abs(x) - y^2", [1, 0])),
        ("saddle", request("abs(x + y) - (x - y)^2", [1, 1], 5000, rate=0.1, schedule="cosine")),
        ("unbounded", request("(x + 1)^2/(1 + x^2)", [2], optimizer="newton")),
        ("minimum", request("sqrt((x-1)^2 + (y-2)^2) + y/2", [-2, -2], optimizer="bfgs")),
        ("still_descending", request("(x - 2020)^2", [2030], 21, rate=0.1)),
        ("diverged", request("log(1 + exp(x)) - x/3", [-9], optimizer="newton")),
        ("saddle", request("max(0, 1 - x y) + 0.1(x^2 + y^2)", [0.5, 0], 30, optimizer="newton")),
        ("diverged", request("log(1 + x^2)", [2], 100, optimizer="newton")),
        ("diverged", request("-exp(-x^2)", [1], 100, optimizer="newton")),
        ("minimum", request("x/(1 + x^2)", [1], 80_000, optimizer="adamw", rate=0.01)),
        ("minimum", request("max(x, -2x)", [2])),
        ("still_descending", request("sin(x) + exp(x)", [15], 20, rate=0.1)),
        ("oscillating", request("x^2", [1], 2000, rate=3, optimizer="rmsprop", noise=0.01)),
        (
            "still_descending",
            request("(x-2020)^4 - 3(x-2020)^2 + x", [2021.3], 100, rate=0.01, optimizer="momentum"),
        ),
        ("still_descending", request("x y + 1/x + 4/y", [2.43, 2.9], 5, optimizer="adam", rate=0.1)),
        ("minimum", request("x y + 0.5/x + 4/y", [2.99, 2.33])),
        ("minimum", request("abs(x - 7) + (x - 8)^2/2", [7.95], 100, rate=0.5)),
        ("maximum", request("0.001 abs((x/100)^2 - 2) - 300", [0], optimizer="newton")),
        ("stalled", request("-x exp(-x^2/3)", [0], optimizer="newton")),
    ],
)
def test_codes(code, body):
    assert post(body).diagnosis.code == code


def test_underflow_is_no_arrival_in_any_endpoint():
    body = request("exp(-x)", [0], optimizer="newton")
    axis = {"vary": "learning_rate", "from": 1, "to": 40, "count": 5}
    assert set(sweep(body | {"axes": [axis], "include": ["stopped_by"]}).stopped_by) == {"no_progress"}
    assert 0 not in ask(scan_rates, **body)["outcome"]
    assert descend("exp(-x)", [0], optimizer="newton").diagnosis.code == "unbounded"


def test_a_race_is_not_won_by_leaping_away():
    methods = [{"optimizer": name} for name in ("gd", "momentum", "adam")]
    for entrant in ask(race, "x^2 exp(-x)", start=[-2], methods=methods)["entrants"]:
        tuned = descend("x^2 exp(-x)", [-2], entrant["steps"], **entrant["method"])
        assert abs(tuned.final.params[0]) < 0.1


def test_a_narrow_valley_is_no_noise_floor():
    diagnosis = descend(ENZYME, [0.03, 150], variant="stochastic").diagnosis
    assert diagnosis.code == "still_descending"
    assert "narrow valley" in diagnosis.message


def test_a_line_of_points_is_split_where_its_kind_changes():
    lines = {point["params"][1] > 0: point for point in ask(stationary_points, "x^2/y")["points"]}
    assert "line of minima" in lines[True]["message"] and "line of maxima" in lines[False]["message"]
    assert all(y > 0 for _, y in lines[True]["members"]) and all(y < 0 for _, y in lines[False]["members"])


@pytest.mark.parametrize(
    "body",
    [
        request(ROSENBROCK, [-1.2, 1], 500, rate=0.01),
        request("|x|", [1.3], 500, rate=1.5, optimizer="momentum"),
    ],
)
def test_one_cure_is_enough(body):
    answer = post(body)
    mended = cured(answer)
    assert (mended.diagnosis.code, mended.diagnosis.cure) == ("minimum", None)
    assert f"step {mended.steps:,}" in answer.diagnosis.cure.message
    assert mended.request.method.optimizer == answer.request.method.optimizer


@pytest.mark.parametrize(
    ("stop", "words"),
    [
        ({"max_steps": 3}, "step limit (3)"),
        ({"max_epochs": 4}, "epoch limit (4)"),
        ({"step_tol": 0.01}, "step tolerance"),
        ({"loss_tol": 0.01}, "loss tolerance"),
        ({"grad_tol": 0.01}, "gradient tolerance"),
        ({"converged": True}, "Converged at step"),
    ],
)
def test_the_rule_that_fired_is_named(stop, words):
    assert words in descend("x^2", [1], stop, rate=0.1).diagnosis.message


def test_a_large_table_is_described_and_not_blamed():
    draw = np.random.default_rng(0)
    x = draw.normal(size=200_000)
    problem = regression({"x": x, "y": (x + draw.normal(size=len(x)) > 0) * 1.0}, model={"name": "network"})
    diagnosis = descend(problem, None, 3, rate=1e-6).diagnosis
    assert (diagnosis.code, diagnosis.cure) == ("still_descending", None)
    assert "rate" not in diagnosis.message


def test_compared_runs_get_the_verdicts_that_they_get_alone():
    methods = [{"optimizer": name, "learning_rate": 1e-4} for name in ("gd", "momentum", "adam")]
    runs = ask(compare, ROSENBROCK, start=[-1.2, 1], methods=methods, stop={"max_steps": 500})["runs"]
    for run, method in zip(runs, methods, strict=True):
        assert run["diagnosis"] == descend(ROSENBROCK, [-1.2, 1], 500, **method).diagnosis.model_dump()


@pytest.mark.parametrize("formula", ["x^4", "x^1000"])
def test_a_line_search_gives_up_on_an_infinite_update(formula):
    optimizer = {"name": "newton", "safeguard": "shift"}
    answer = descend(formula, [1], 3000, optimizer=optimizer, line_search="backtracking")
    assert answer.evaluations.function < 10_000


@pytest.mark.parametrize("points", [2, 1000])
def test_a_cycle_of_three_is_not_lost_when_the_path_is_thinned(points):
    diagnosis = descend("max(x, -2x)", [2], 3000, rate=1.3, max_points=points).diagnosis
    assert "ranged from 0.7 to 2." in diagnosis.message  # x goes 2, 0.7, −0.6.


@pytest.mark.parametrize("formula", ["log(x)", "sqrt(x)"])
def test_no_rate_is_blamed_where_every_rate_leaves_the_domain(formula):
    diagnosis = descend(formula, [1], 100, rate=0.1).diagnosis
    assert (diagnosis.code, diagnosis.cure) == ("left_domain", None)
    assert "rate" not in diagnosis.message


def test_a_rate_that_converges_is_above_no_limit():
    answer = descend(ROSENBROCK, [1, 3], 30, rate=0.00018, optimizer="momentum", schedule="exponential")
    assert descend(ROSENBROCK, [1, 3], rate=0.00018, optimizer="momentum").stopped_by == "converged"
    assert "stability limit" not in answer.diagnosis.message


def test_a_run_that_noise_threw_far_away_is_at_no_floor():
    assert (
        descend("exp(x) - 3x", [0], 2000, rate=3, optimizer="nesterov", noise=1).diagnosis.code
        != "noise_floor"
    )


def test_a_diverged_network_on_some_thousand_rows_gets_a_rate():
    x = np.random.default_rng(0).normal(size=(2000, 10))
    problem = regression({f"x{i}": x[:, i] for i in range(10)} | {"y": 5 + x.sum(axis=1)}, model="network")
    answer = descend(problem, None, 200, rate=1)
    assert answer.diagnosis.code == "diverged"
    assert cured(answer).fit.r2 > 0.9


@pytest.mark.parametrize("origin", [0, 2020])
def test_a_run_that_never_moved_is_at_a_kink_only_if_it_stands_on_it(origin):
    formula = f"abs(x - {origin}) + (x - {origin})/2 + (y - {origin})^2"
    codes = [descend(formula, [origin + offset] * 2, 0, rate=0.1).diagnosis.code for offset in (0, 0.01)]
    assert codes[0] == "minimum" != codes[1]


@pytest.mark.parametrize("origin", [0, 2020])
@pytest.mark.parametrize(("shape", "code"), [("abs(u^2 - 1)", "maximum"), ("abs(u) - u^2", "minimum")])
def test_the_kind_of_a_start_among_kinks_does_not_depend_on_the_origin(shape, code, origin):
    assert descend(shape.replace("u", f"(x - {origin})"), [origin], 5, rate=0.1).diagnosis.code == code


@pytest.mark.parametrize("origin", [0, 2020])
@pytest.mark.parametrize("start", [3, 8, 1000])
@pytest.mark.parametrize("shape", ["u + 0.5/u", "u + 1/u^2", "u - 2log(abs(u))"])
def test_a_minimum_before_a_pole_is_not_overlooked(shape, start, origin):
    answer = descend(shape.replace("u", f"(x - {origin})"), [origin + start], 100, rate=1e-3)
    assert answer.diagnosis.code == "still_descending"


def test_two_losses_under_a_large_constant_are_told_apart():
    assert "from 10009 to 10008," in descend("x^2 + 10000", [3], 1, rate=0.03).diagnosis.message
