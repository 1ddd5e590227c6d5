"""What every declared optimizer must do. A new one inherits these tests."""

from string import Template

import numpy as np
import pytest
from latex2mathml.converter import convert

from descentlab.methods.optimizers import OPTIMIZERS
from tests.descents import descend, function, post, regression, request, sweep, within_reach

rng = np.random.default_rng(3)
X = rng.normal(size=(40, 2))
Y = 0.7 + X @ [1.5, -2.0] + 0.1 * rng.normal(size=40)
LINE = regression({"a": X[:, 0], "b": X[:, 1], "y": Y}, features=["a", "b"], scaling="none")
SOLUTION = np.linalg.lstsq(np.column_stack([np.ones(40), X]), Y)[0]

pytestmark = pytest.mark.parametrize("name", OPTIMIZERS)


def problem_for(name):
    curved = function("(x - 1)^2 + 3(y + x^2)^2 + sin(x y)")
    return within_reach(LINE if OPTIMIZERS[name].needs_least_squares else curved, name)


def test_defaults_find_the_least_squares_solution(name):
    answer = descend(within_reach(LINE, name), optimizer=name)
    np.testing.assert_allclose(answer.final.params, SOLUTION, rtol=1e-3)


def test_the_echoed_request_repeats_the_run(name):
    first = descend(problem_for(name), "random", 40, optimizer=name, seed=5)
    again = post(first.request.model_dump())
    np.testing.assert_array_equal(again.trajectory.params, first.trajectory.params)
    assert again.request == first.request


@pytest.mark.parametrize("search", ["backtracking", "wolfe", "exact"])
def test_a_line_search_never_goes_uphill(name, search):
    losses = descend(problem_for(name), "random", 25, optimizer=name, line_search=search).trajectory.loss
    assert np.all(np.diff(losses) <= 1e-12)
    assert losses[-1] < losses[0]


def test_cells_of_a_sweep_equal_single_runs(name):
    body = request(problem_for(name), "random", {"max_steps": 30, "converged": True}, optimizer=name)
    first = post(body)
    parameter, rate = first.parameters[1], first.request.method.learning_rate
    axes = [
        {"vary": f"start.{parameter}", "from": -1, "to": 1, "count": 5},
        {"vary": "learning_rate", "from": rate / 10, "to": rate, "count": 3, "scale": "log"},
    ]
    grid = sweep(body | {"axes": axes, "include": ["final_params"]})
    for i, j in np.ndindex(5, 3):
        single = grid.request.model_dump()
        single["start"][parameter] = grid.axes[0].values[i]
        single["method"]["learning_rate"] = grid.axes[1].values[j]
        answer = post(single)
        assert grid.steps[i, j] == answer.steps
        np.testing.assert_array_equal(grid.final_params[i, j], answer.final.params)


def test_the_equation_names_only_what_the_engine_keeps(name):
    declared = OPTIMIZERS[name]()
    kept = [*declared.state, *declared.scalars]
    if rule := declared.read():
        assert set(rule.memory) <= set(kept)
        return
    known = [
        *kept,
        *(f"{each}_old" for each in kept),
        *type(declared).model_fields,
        "w",
        "g",
        "rate",
        "t",
        "H",
        "JJ",
    ]
    lines = declared.equation()
    assert lines[-1][0] == "update"
    for target, latex in lines:
        assert target in [*kept, "update"]
        assert "<math" in convert(Template(latex).substitute(dict.fromkeys(known, "{x}")))
