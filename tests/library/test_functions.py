"""Python functions as problems, a problem's own derivatives, and checks of a gradient."""

import math
import signal
import threading
import time

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess

from descentlab import InputError, check_gradient, compare, problem, review, run, sweep

ROSENBROCK = "100(y - x^2)^2 + (1 - x)^2"
START = [-1.2, 1]


@pytest.mark.parametrize("optimizer", ["gd", "momentum", "adam", "newton", "bfgs"])
@pytest.mark.parametrize(("gradient", "error"), [(rosen_der, 1e-6), (None, 1e-4)])
def test_a_function_takes_its_formulas_path(optimizer, gradient, error):
    rate = 1 if optimizer in ("newton", "bfgs") else 1e-4
    settings = {"start": START, "optimizer": optimizer, "learning_rate": rate, "max_steps": 5}
    own, typed = run(rosen, gradient=gradient, **settings), run(ROSENBROCK, **settings)
    np.testing.assert_allclose(own.trajectory.params, typed.trajectory.params, atol=error)


def test_defaults_verdicts_and_pictures_need_no_formula():
    results = compare(lambda w: (w[0] - 1) ** 2 + 10 * w[1] ** 2, ["gd", "bfgs"], start={"a": 3, "b": 1})
    for result in results:
        assert (result.parameters, result.diagnosis.code) == (["a", "b"], "minimum")
        np.testing.assert_allclose(result.params, [1, 0], atol=1e-6)
    assert [each.steps for each in compare(results.request)] == [each.steps for each in results]
    assert results.plot().layout.title.text == "f(a, b)"
    assert run(lambda w: w[0] ** 2 - w[1] ** 2, start=[1, 0]).diagnosis.code == "saddle"
    grid = sweep(lambda w: w**2, {"learning_rate": (0.25, 0.5, 2)}, start=2, max_steps=1)
    np.testing.assert_allclose(grid.final_loss, [1, 0], atol=1e-9)


def test_it_says_what_is_estimated():
    without, given = (run(rosen, start=START, gradient=each, max_steps=3) for each in (None, rosen_der))
    assert (without.estimated, given.estimated) == (("gradient", "hessian"), ("hessian",))
    assert "The gradient and the Hessian are estimated" in str(without)
    assert "gradient is your own" in str(given)
    assert run(ROSENBROCK, max_steps=3).estimated == ()


def test_nothing_is_remembered_of_a_function_and_it_may_change_its_argument():
    def f(w):
        w -= 5
        return scales[-1] * w @ w

    scales = [1]
    gentle = run(f, start=[0.0])
    scales.append(1000)
    assert [*gentle.params, *run(f, start=[0.0]).params] == pytest.approx([5, 5])


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyError, KeyboardInterrupt])
def test_its_exception_reaches_the_caller_at_once(kind):
    error, calls = kind("mine"), []

    def gradient(w):
        calls.append(w)
        if len(calls) == 20:
            raise error
        return 2 * w

    with pytest.raises(kind) as raised:
        run(lambda w: w @ w, gradient=gradient, start=[1, 2], learning_rate=0.01, max_steps=100)
    assert (raised.value, len(calls)) == (error, 20)
    assert run(rosen, start=START, max_steps=3).steps == 3


def test_ctrl_c_and_the_time_limit_stop_a_run():
    settings = {"start": [1.0], "learning_rate": 1e-9, "max_steps": 10**8}
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        run(lambda w: w @ w, **settings)
    result = run(lambda w: time.sleep(0.005) or w @ w, time_limit=0.05, **settings)
    assert result.stopped_by == "time_limit"
    assert result.steps < 5


def test_a_verdict_or_a_picture_may_look_outside_its_domain():
    result = run(lambda w: w[0] - math.log(w[0]), start=8, learning_rate=0.5, max_steps=5)
    assert result.diagnosis.code == "still_descending"
    assert np.isfinite(result.plot().data[0].y).any()
    assert run(lambda w: w[0] - math.log(w[0]), start=5).params == pytest.approx([1])


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: run(rosen), "Give a start"),
        (lambda: run(rosen, start=START, max_steps=1).link(), "needs a formula"),
        (lambda: compare(rosen, ["gd", "adam"], start=START, max_steps=1).link(), "needs a formula"),
        (lambda: run(rosen, start=START, dataset="line"), "whole problem"),
        (lambda: compare(rosen, [{"l2": 1}], start=START), "whole problem"),
        (lambda: run(rosen, start=START, variant="stochastic"), "data"),
        (lambda: run(rosen, start=START, names=["x", "x"]), "different text"),
        (lambda: run(lambda w: w**2, start=START), "one real number"),
        (lambda: run(lambda w: None, start=START), "returned None"),
        (lambda: run(rosen, start=START, gradient=lambda w: 1.0), "each of the 2"),
        (lambda: run(rosen, start=START, gradient=[1, 2]), "must be a function"),
        (lambda: run(lambda w: np.log(w[0]), start=START), "returns nan"),
        (lambda: run("x^2", gradient=rosen_der), "go with a Python function"),
        (lambda: problem(ROSENBROCK).loss([1, 2, 3]), "x, y"),
        (lambda: problem(ROSENBROCK).loss(np.eye(2)), "one vector"),
        (lambda: problem(dataset="line").gradient([0, 0], [10**6]), "training rows"),
        (lambda: check_gradient(lambda w: np.log(w[0]), rosen_der, START), "no finite value"),
    ],
)
def test_refusals(call, said):
    with pytest.raises(InputError, match=said):
        call()


def test_a_loop_of_ones_own_can_use_a_problem():
    valley = problem(ROSENBROCK)
    assert valley.loss({"y": 1, "x": -1.2}) == pytest.approx(rosen(START))
    np.testing.assert_allclose(valley.hessian(START), rosen_hess(np.array(START)))
    path = [np.array(START)]
    for _ in range(10):
        path.append(path[-1] - 0.001 * valley.gradient(path[-1]))
    assert review(rosen, path, learning_rate=0.001)
    assert review(rosen, path, learning_rate=0.002).slip == "missing_two"

    x, y = np.array([1.0, 2, 4, 7]), np.array([2.0, 3, 7, 9])
    line, errors = problem(data=(x, y), scaling="none"), 1 + 2 * x - y
    assert (line.rows, line.start.tolist()) == (4, [0, 0])
    assert line.loss([1, 2]) == pytest.approx(np.mean(errors**2))
    batch = [np.mean(2 * errors[1:3]), np.mean(2 * (errors * x)[1:3])]
    np.testing.assert_allclose(
        [line.gradient([1, 2], slice(1, 3)), line.gradient([1, 2], [2, 1])], [batch] * 2
    )


GRADIENTS = {
    "Rosenbrock": (rosen, rosen_der, [-1.2, 1, 0.3]),
    "a large constant": (lambda w: 1e8 + w @ w, lambda w: 2 * w, [1.1, 2.3]),
    "unlike sizes": (
        lambda w: 1e6 * w[0] ** 2 + np.sin(w[1]),
        lambda w: [2e6 * w[0], np.cos(w[1])],
        [1.1, 2],
    ),
    "fast waves": (lambda w: np.sin(1000 * w).sum(), lambda w: 1000 * np.cos(1000 * w), [0.3, 0.7]),
    "a narrow bump": (
        lambda w: np.exp(-1e8 * w @ w),
        lambda w: -2e8 * w * np.exp(-1e8 * w @ w),
        [5e-5, 7e-5],
    ),
    "tiny, by a boundary": (lambda w: sum(map(math.log, w)), lambda w: 1 / w, [1e-9, 3e-9]),
    "far out": (lambda w: np.sqrt(w).sum(), lambda w: 0.5 / np.sqrt(w), [1e9, 3e12]),
    "single precision": (
        lambda w: np.exp(w.astype(np.float32)).sum(),
        lambda w: np.exp(w.astype(np.float32)),
        [0.3, 1.7],
    ),
}


@pytest.mark.parametrize("name", GRADIENTS)
def test_a_right_gradient_agrees_and_one_percent_off_does_not(name):
    f, gradient, at = GRADIENTS[name]
    right = check_gradient(f, gradient, at)
    assert (right.agrees, right.wrong) == (True, [])
    off = check_gradient(f, lambda w: gradient(w) * np.where(np.arange(len(w)) == 1, 1.01, 1), at)
    assert (off.agrees, off.wrong) == (False, [1])


def test_what_a_gradient_check_says():
    assert "0.5 times" in check_gradient(ROSENBROCK, lambda w: rosen_der(w) / 2, START).message
    assert check_gradient(rosen, lambda w: [np.nan, rosen_der(w)[1]], START).wrong == [0]
    assert "another point" in check_gradient(rosen, rosen_der, [1, 1]).message
    for slope, agrees in ((0, True), (1, True), (1.2, False)):
        assert check_gradient(lambda w: max(w[0], 0), lambda w, slope=slope: [slope], 0).agrees is agrees
