"""No kernel call does much more work than was estimated for it."""

from dataclasses import replace

import numpy as np

from descentlab.engine.descent import Descent
from descentlab.engine.grid import Axis, run_grid
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.plans import plan_request
from descentlab.problems.problem import CHUNK_NANOSECONDS
from descentlab.runtime.watch import Watch
from tests.descents import STORE, regression, request

X = np.random.default_rng(0).normal(size=20_000)
DATA = {"x": X, "y": np.sin(X)}


def planned(body, pass_cost=None):
    """The plan, and a list that grows whenever it could be interrupted."""
    asked, pauses, watch = RunRequest.model_validate(body), [], Watch()
    watch.threads = 1
    plan = plan_request(Context(STORE, watch).problem(asked), asked)
    plan.problem.gradient_cost = pass_cost or plan.problem.gradient_cost
    watch.listener = pauses.append
    return plan, pauses


def test_the_passes_that_begin_and_end_a_cell_count_as_work():
    body = request(regression(DATA, loss="huber"), stop=1, rate=0.1, variant="minibatch")
    plan, pauses = planned(body, 4 * CHUNK_NANOSECONDS)
    assert run_grid(plan, [Axis("learning_rate", np.linspace(0.1, 1, 20))], False).steps.tolist() == [1] * 20
    assert len(pauses) == 19


def test_the_passes_that_watch_a_runaway_count_as_work():
    body = request(
        regression(DATA, loss="huber", l2=1, intercept=False), [1e101], 20, rate=1e-9, variant="stochastic"
    )
    plan, pauses = planned(body, 2 * CHUNK_NANOSECONDS)
    Descent(plan).advance()
    assert len(pauses) == 19


def test_long_searches_count_as_work_and_change_no_step():
    plan, pauses = planned(request("x^2 + 10y^2", [3, 1], 20, rate=1e100, line_search="backtracking"))
    whole = Descent(plan)
    whole.advance()
    assert not pauses
    plan.problem.gradient_cost = CHUNK_NANOSECONDS / 100
    pieces = Descent(plan)
    pieces.advance(7)
    assert pieces.steps == 7
    pieces.advance()
    assert len(pauses) >= 18
    assert pieces.ending().params.tolist() == whole.ending().params.tolist()


def test_a_search_on_much_data_gives_up_after_sixty_halvings():
    plan, _ = planned(request("x^2", [3], 1, rate=1e300, line_search="backtracking"), 1e9)
    for rate, stopped_by, trials in [(1e300, "no_progress", 60), (0.75 * 2.0**50, "max_steps", 51)]:
        descent = Descent(replace(plan, rate=rate))
        descent.advance()
        assert (descent.ending().stopped_by, descent.loop.step.trials) == (stopped_by, trials)


def test_newtons_shift_is_not_doubled_until_it_overflows_where_the_hessian_is_undefined():
    newton = {"name": "newton", "safeguard": "shift"}
    descent = Descent(planned(request("x^2 + y + (x - 1) y^1.5", [1, 0], 1, optimizer=newton))[0])
    descent.advance()
    # The one finite entry is 2, so no shift above 4 could be needed. The search overshoots that a little.
    assert descent.ending().stopped_by == "no_progress"
    assert descent.scalars()["shift"] <= 32
