"""Passes that are long enough to be cut into segments: right, and the same on any number of threads."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from descentlab.engine.descent import Descent
from descentlab.engine.grid import Axis, run_grid
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.problems.objective import LOSS
from descentlab.problems.regression.kernels.segments import segmented_objective
from tests.problems.regression.fitting import derivative, loss_of
from tests.problems.regression.test_objectives import CASES, L2, Case

ROWS = 20_001
# Linear least squares runs on its triangle, which is never long.
LONG = [case for case in CASES if not case[2].endswith("se") or "hidden" in case[0] or "formula" in case[0]]


@pytest.fixture(params=LONG, ids=lambda case: f"{case[2:]}")
def case(request):
    made = Case(*request.param, rows=ROWS)
    assert made.problem.probe().function == segmented_objective.address
    return made


def _network(threads):
    made = Case(*next(case for case in CASES if "hidden" in case[0]), rows=ROWS)
    made.problem.watch.threads = threads
    return made


def _plan(case, rate=0.01):
    return Plan(case.problem, Method(line_search="none"), rate, case.w, Stop(max_steps=30))


def _end(plan, proceed=None):
    descent = Descent(plan)
    descent.advance(proceed=proceed)
    return descent.ending().params


@pytest.mark.slow
def test_segments_add_up_to_the_whole(case):
    problem, w = case.problem, case.w
    loss, gradient = problem.at(w)
    assert loss == problem.losses(w)[0] == pytest.approx(case.loss(w), rel=1e-13)
    assert_allclose(gradient, derivative(case.loss, w), rtol=1e-11, atol=1e-13 * loss)
    assert_allclose(problem.predict(w[None], problem.design_rows)[0].T, case.predict(case.x, w), atol=1e-12)
    expected = derivative(lambda w: case.loss(w, [5, 20_000]), w)
    assert_allclose(problem.batch_gradient(w, [5, 20_000]), expected, rtol=1e-11, atol=1e-12)

    step = np.random.default_rng(0).normal(size=len(w))
    change = (problem.at(w + 1e-9 * step)[1] - problem.at(w - 1e-9 * step)[1]) / 2e-9
    assert_allclose(problem.hessian(w) @ step, change, atol=1e-4 * np.abs(change).max())
    if problem.least_squares:
        moved = case.predict(case.x, w) + np.imag(case.predict(case.x, w + 1e-30j * step)) / 1e-30
        expected = loss_of(case.name, moved, case.y) + L2 * np.sum((w + step)[case.penalised] ** 2)
        assert np.sum((problem.factor(w) @ [*step, 1]) ** 2) == pytest.approx(expected, rel=1e-12)
        assert not np.tril(problem.factor(w), -1).any()


def test_the_number_of_threads_changes_no_bit(case):
    problem, w, results = case.problem, case.w, []
    for threads in (5, 1, 2, 3):
        problem.watch.threads = threads
        factor = problem.factor(w) if problem.least_squares else []
        parts = *problem.at(w), problem.hessian(w), factor
        parts += (problem.evaluated(w, LOSS).right_rows if problem.classifies else problem.squared_error(w),)
        results.append(b"".join(np.asarray(part).tobytes() for part in parts))
    assert len(set(results)) == 1


def test_the_curvature_leaves_the_loss_and_gradient_alone():
    made = _network(2)
    loss, gradient = made.problem.at(made.w)
    made.problem.hessian(2 * made.w), made.problem.factor(2 * made.w)
    probe = made.problem.probe_at(made.w)
    assert (probe.loss.item(), probe.gradient[:, 0].tolist()) == (loss, gradient.tolist())


def test_a_run_is_the_same_while_its_threads_come_and_go():
    made = _network(4)

    def change(steps):
        made.problem.watch.threads = 1 + steps % 4
        return True

    assert_array_equal(_end(_plan(made), change), _end(_plan(_network(1))))


def test_a_sweeps_cells_equal_single_runs():
    rates, made = np.array([0.001, 0.01, 0.02]), _network(4)
    cells = run_grid(_plan(made), [Axis("learning_rate", rates)], with_params=True).params
    assert_array_equal(cells, [_end(_plan(_network(1), rate)) for rate in rates])
    assert made.problem.watch.threads == 4


def test_many_runs_share_the_helpers_and_leave_them_asleep():
    plans = [_plan(_network(3), 0.001 * (1 + index)) for index in range(8)]
    with ThreadPoolExecutor(len(plans)) as pool:
        ends = list(pool.map(_end, plans))
    assert_array_equal(ends, [_end(_plan(_network(1), plan.rate)) for plan in plans])
    time.sleep(0.3)  # BLAS's own threads spin for a while.
    before = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - before < 0.1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system has no fork.")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_does_without_its_parents_helpers():
    made = _network(2)
    loss = made.problem.at(made.w)[0]
    if not (child := os.fork()):
        try:
            os._exit(int(not made.problem.at(made.w)[0] == _network(2).problem.at(made.w)[0] == loss))
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
