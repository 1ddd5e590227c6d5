import numpy as np
import pytest

from descentlab.engine.checkpoint import Checkpoint
from descentlab.engine.descent import Descent
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.plans import plan_request
from tests.descents import STORE, descend, regression, request

rng = np.random.default_rng(1)
X, Y = rng.normal(size=11), rng.normal(size=11)
TABLE = regression({"x": X, "y": Y}, scaling="none")


def descent_of(*args, **kwargs):
    parsed = RunRequest.model_validate(request(*args, **kwargs))
    return Descent(plan_request(Context(STORE).problem(parsed), parsed), points=50)


def batches(sampling, steps, seed=0):
    descent = descent_of(
        TABLE, None, steps, seed, rate=0.05, variant="minibatch", batch_size=4, sampling=sampling
    )
    drawn = []
    for step in range(steps):
        drawn.append(descent.batch())
        descent.advance(step + 1)
    return drawn, descent.ending().params


@pytest.mark.parametrize("sampling", ["shuffle", "replacement", "in_order"])
def test_updates_are_the_gradients_of_their_batches(sampling):
    drawn, end = batches(sampling, 9)
    assert [len(rows) for rows in drawn] == [4, 4, 3] * 3
    w, design = np.zeros(2), np.column_stack([np.ones(11), X])
    for rows in drawn:
        w -= 0.05 * 2 * design[rows].T @ (design[rows] @ w - Y[rows]) / len(rows)
    np.testing.assert_allclose(end, w, rtol=1e-12)


def test_samplings():
    def epochs(sampling):
        return np.concatenate(batches(sampling, 3000)[0]).reshape(1000, 11)

    assert (epochs("in_order") == np.arange(11)).all()
    shuffled, replaced = epochs("shuffle"), epochs("replacement")
    assert (np.sort(shuffled) == np.arange(11)).all()
    assert len(np.unique(shuffled, axis=0)) > 995
    assert np.mean(np.sort(replaced) == np.arange(11)) < 0.5
    for drawn in (shuffled, replaced):  # Any row is as likely in any place: 91 ± 9 times.
        counts = np.array([np.bincount(place, minlength=11) for place in drawn.T])
        assert 55 < counts.min() < counts.max() < 130


def test_the_clock_does_not_restart_with_the_epoch():
    four = regression({"x": X[:4], "y": Y[:4]})
    method = {"rate": 1, "variant": "minibatch", "batch_size": 2}
    by_step = descend(four, None, {"max_epochs": 2}, schedule={"name": "time", "decay": 1}, **method)
    np.testing.assert_allclose(by_step.trajectory.learning_rate[:4], [1, 1 / 2, 1 / 3, 1 / 4])
    assert (by_step.stopped_by, by_step.steps) == ("max_epochs", 4)
    assert by_step.trajectory.epoch.tolist() == [0, 0, 1, 1, 2]
    assert by_step.trajectory.rows_seen.tolist() == [0, 2, 4, 6, 8]
    by_epoch = descend(four, None, 4, schedule={"name": "step", "factor": 0.5, "every": 1}, **method)
    assert by_epoch.trajectory.learning_rate.tolist() == [1, 1, 0.5, 0.5, 0.25]


def test_a_short_last_batch_is_divided_by_its_own_size():
    same = regression({"x": [2.0] * 5, "y": [3.0] * 5}, features=["x"], scaling="none", intercept=False)
    mini = descend(same, None, 3, rate=0.01, variant="minibatch", batch_size=2)
    np.testing.assert_allclose(mini.trajectory.params, descend(same, None, 3, rate=0.01).trajectory.params)


def test_recorded_losses_are_on_all_rows():
    path = descend(TABLE, None, 30, rate=0.05, variant="stochastic").trajectory
    residuals = path.params[:, :1] + path.params[:, 1:] * X - Y
    np.testing.assert_allclose(path.loss, (residuals**2).mean(axis=1))
    np.testing.assert_allclose(
        path.grad_norm, 2 * np.hypot(residuals.mean(axis=1), (residuals * X).mean(axis=1))
    )


def test_tolerances_are_tested_on_the_change_over_an_epoch():
    method = {"rate": 0.01, "variant": "stochastic", "sampling": "in_order"}
    points = descend(TABLE, None, 990, **method).trajectory.params[::11]
    expected = 1 + np.argmax(np.linalg.norm(np.diff(points, axis=0), axis=1) < 1e-4)
    answer = descend(TABLE, None, {"step_tol": 1e-4}, **method)
    assert (answer.stopped_by, answer.steps) == ("step_tol", 11 * expected)


@pytest.mark.parametrize("seed", range(12))
def test_chunks_never_change_a_number(seed):
    draw = np.random.default_rng(seed)
    methods = [
        {"optimizer": "adam", "variant": "minibatch", "batch_size": 3, "noise": 0.1},
        {"optimizer": "nesterov", "variant": "stochastic", "sampling": "replacement", "schedule": "cosine"},
        {"optimizer": "gd", "line_search": "backtracking", "rate": 0.01},
    ]
    whole, pieces = (
        descent_of(TABLE, None, {"max_steps": 400, "converged": True}, seed, **methods[seed % 3])
        for _ in range(2)
    )
    whole.advance()
    while not pieces.finished:
        pieces.advance(pieces.steps + int(draw.integers(1, 20)))
    for ours, theirs in zip(pieces.path(), whole.path(), strict=True):
        np.testing.assert_array_equal(ours, theirs)


METHODS = [
    {"optimizer": "nadam", "variant": "minibatch", "batch_size": 3, "noise": 0.1, "schedule": "time"},
    {"optimizer": "lbfgs"},
    {"optimizer": "levenberg_marquardt"},
]


def state_of(descent):
    return descent.steps, descent.point, descent.state(), descent.scalars(), descent.evaluations()


@pytest.mark.parametrize("method", METHODS)
def test_a_run_from_a_checkpoint_equals_the_run_that_left_it(method):
    first = descent_of(TABLE, [5, 5], 30, rate=0.1, **method)
    first.advance(2)
    checkpoint = Checkpoint(first.loop)
    first.advance()
    ending = first.ending()
    second = Descent(first.plan, checkpoint=checkpoint)
    assert (second.steps, second.finished, first.finished) == (2, False, True)
    second.advance()
    np.testing.assert_equal(state_of(second), state_of(first))
    np.testing.assert_equal(tuple(second.ending()), tuple(ending))
