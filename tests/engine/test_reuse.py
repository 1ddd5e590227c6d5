"""A run in the arrays that another has left is the run that new arrays give."""

from dataclasses import replace

import numpy as np
import pytest

from descentlab.engine.descent import Descent
from descentlab.engine.stopping import Stop
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.plans import plan_request
from tests.descents import STORE, descend, regression, request, sweep, within_reach

CURVE = regression({"x": [0, 1, 2, 3, 5], "y": [1, 3, 4, 8, 9]}, scaling="none")


def plan_of(*args, **kwargs):
    parsed = RunRequest.model_validate(request(*args, **kwargs))
    return plan_request(Context(STORE).problem(parsed), parsed)


def made(plan):
    """Where its arrays lay, and all that can be read of the run."""
    descent = Descent(plan, 50)
    descent.advance()
    read = descent.path(), descent.ending(), descent.state(), descent.scalars(), descent.evaluations()
    return descent.loop.step, read


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("earlier_rate", [0.03, 1e200])
def test_nothing_is_left_of_the_run_before(optimizer, earlier_rate):
    stop = {"max_steps": 40, "converged": True}
    plan, fresh = (
        plan_of(within_reach(CURVE, optimizer), [5, 5], stop, rate=0.01, optimizer=optimizer, schedule="time")
        for _ in "ab"
    )
    schedule = plan.method.schedule.model_copy(update={"decay": 3.0, "warmup": 4})
    other = {"schedule": schedule, "line_search": "backtracking"}
    rules = Stop(max_steps=7, grad_tol=1e-3, loss_tol=1e-9, step_tol=1e-9, converged=True)
    earlier = replace(
        plan, method=plan.method.model_copy(update=other), rate=earlier_rate, start=-plan.start, stop=rules
    )
    (first_arrays, _), (second_arrays, reused) = made(earlier), made(plan)
    assert second_arrays is first_arrays
    np.testing.assert_equal(reused, made(fresh)[1])


def test_runs_that_are_under_way_share_nothing():
    plan = plan_of("3x^2", [1], 10, rate=0.1)
    made(plan)
    first, second = Descent(plan), Descent(replace(plan, rate=0.25))
    for step in (1, 2, 3):
        first.advance(step)
        second.advance(step)
    assert [*first.point, *second.point] == pytest.approx([0.4**3, -(0.5**3)])


def test_a_later_request_changes_no_earlier_answer_and_inherits_no_setting():
    answer = descend("5x^2", [1], 2, rate=0.01, optimizer="momentum")
    axes = [{"vary": name, "from": 0.5, "to": 0.5, "count": 1} for name in ("optimizer.momentum", "noise")]
    body = request("5x^2", [7], 2, rate=0.02, optimizer="momentum")
    sweep(body | {"axes": axes, "include": ["final_params"]})
    again = descend("5x^2", [1], 2, rate=0.01, optimizer="momentum")
    for run in (answer, again):
        assert run.trajectory.params.ravel() == pytest.approx([1, 0.9, 0.72])
