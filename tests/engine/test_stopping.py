import numpy as np
import pytest

from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.runs import run
from descentlab.runtime.watch import Watch
from tests.descents import STORE, descend, regression, request

LECTURE = "2w1^2+3w0^2-6w1-6w0+4w1w0+5"


@pytest.mark.parametrize(("rule", "steps"), [("loss_tol", 63), ("step_tol", 126), ("grad_tol", 150)])
def test_each_tolerance(rule, steps):
    answer = descend(LECTURE, [1, 1], {rule: 1e-6}, rate=0.1)
    assert (answer.stopped_by, answer.steps) == (rule, steps)


def test_only_the_rules_named_apply():
    assert descend("x^2", [1], 50, rate=0.5).steps == 50
    never = descend("x^2", [1], {"grad_tol": 0}, rate=0.5)
    assert (never.stopped_by, never.steps) == ("max_steps", never.request.stop.max_steps)
    assert descend("x^2", [1], 0).trajectory.step.tolist() == [0]


@pytest.mark.parametrize(
    ("formula", "start", "minimum"),
    [
        ("(x - 1.2345)^2", [1e6], [1.2345]),
        ("(x - 3e-9)^2 + 2(y + 5e-9)^2", [0, 0], [3e-9, -5e-9]),
        ("(x - 1e6)^2 + 3(y - 0.001)^2", [0, 0], [1e6, 0.001]),
        ("1e9 + (x - 2)^2", [0], [2]),
        ("cosh(x - 2) + (y - x)^2", [0, 0], [2, 2]),
        ("x - ln x", [5], [1]),
        ("(x - 0.1)^2 + 0.3x", [-0.05], [-0.05]),
    ],
)
@pytest.mark.parametrize("optimizer", ["gd", "momentum", "bfgs", "conjugate_gradient"])
def test_converged_means_eight_digits(formula, start, minimum, optimizer):
    answer = descend(formula, start, optimizer=optimizer)
    assert (answer.stopped_by, answer.diagnosis.code) == ("converged", "minimum")
    np.testing.assert_allclose(answer.final.params, minimum, rtol=1e-7)


@pytest.mark.parametrize("optimizer", ["gd", "momentum", "newton", "bfgs", "lbfgs", "conjugate_gradient"])
@pytest.mark.parametrize("formula", ["(1-x)^2 + 100(y-x^2)^2", "(x^2+y-11)^2 + (x+y^2-7)^2", "x^2 + 10y^2"])
def test_the_scale_of_the_loss_changes_nothing(optimizer, formula):
    plain = descend(formula, [-1.2, 1], optimizer=optimizer)
    assert plain.stopped_by == "converged"
    for factor in ("1e-12", "1e12"):
        scaled = descend(f"{factor}({formula})", [-1.2, 1], optimizer=optimizer)
        np.testing.assert_allclose(scaled.final.params, plain.final.params, atol=1e-7)
        assert (scaled.stopped_by, scaled.diagnosis.code) == ("converged", plain.diagnosis.code)


def test_a_run_passes_close_by_a_saddle_without_stopping():
    assert descend("x^2 + (y^2 - 1)^2", [1, 1e-12]).final.params[1] == pytest.approx(1)


def test_divergence_keeps_every_finite_point():
    answer = descend("x^2", [1], 500, rate=10)
    assert (answer.stopped_by, answer.steps) == ("non_finite", 120)  # 19^240 is the last power below 1.8e308.
    np.testing.assert_allclose(answer.trajectory.params[:, 0], (-19.0) ** np.arange(121))
    assert np.isfinite(answer.trajectory.grad_norm).all()


def test_a_stochastic_run_ends_on_a_finite_point():
    line = regression({"x": [1, 2, 3, 4], "y": [2, 1, 4, 3]})
    answer = descend(line, None, 5000, rate=50, variant="stochastic")
    assert (answer.stopped_by, answer.diagnosis.code) == ("non_finite", "diverged")
    assert np.isfinite(answer.trajectory.loss).all()
    assert answer.trajectory.step[-1] == answer.steps


@pytest.mark.parametrize("points", [2, 3, 7, 100, 1000])
@pytest.mark.parametrize("steps", [99, 100, 999, 1000, 54_321])
def test_thinning(points, steps):
    path = descend("x^2", [1], steps, max_points=points, rate=0.99999).trajectory
    assert len(path.step) == steps + 1 if steps < points else points / 3 <= len(path.step) <= points
    assert (path.step[0], path.step[-1]) == (0, steps)
    assert (np.diff(path.step) > 0).all()
    assert path.step[: points // 4].tolist() == list(range(min(points // 4, steps + 1)))
    np.testing.assert_allclose(path.params[:, 0], (-0.99998) ** path.step, rtol=1e-9)
    assert np.sum(path.params[1:, 0] * path.params[:-1, 0] > 0) <= 2  # Still a zigzag.


def test_the_time_limit_returns_what_was_computed():
    parsed = RunRequest.model_validate(request("x^2", [1], 10**8, rate=1e-9))
    answer = run(parsed, Context(STORE, Watch(seconds=0)))
    assert answer.stopped_by == "time_limit"
    assert answer.final.params[0] == pytest.approx((1 - 2e-9) ** answer.steps)
    assert 0 < answer.steps < 10**8


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        ("-ln x", [-1], "ln"),
        ("sqrt(x^2 + y^2)", [0, 0], "sqrt|root"),
        ("x + y", [1], "2, not 1"),
        ("x + y", {"x": 1}, "no value for y"),
        ("x + y", {"x": 1, "y": 1, "z": 1}, "names z"),
        ("ln(-1 - x^2)", None, "No random start"),
    ],
)
def test_a_bad_start_is_refused_with_its_cause(formula, start, message):
    with pytest.raises(InputError, match=message):
        descend(formula, start)


def test_random_starts_follow_the_seed_and_lie_in_the_domain():
    starts = [descend("x - ln(x - 10)", "random", 0, seed).final.params[0] for seed in (1, 1, 2, -3)]
    assert starts[0] == starts[1]
    assert len(set(starts)) == 3
    assert min(starts) > 10


@pytest.mark.parametrize("optimizer", ["gd", "momentum", "adam", "lbfgs"])
def test_a_parameter_that_starts_and_ends_at_zero_converges(optimizer):
    answer = descend("x^2 + xy + y^2", [2, 0], optimizer=optimizer)
    assert (answer.stopped_by, answer.diagnosis.code) == ("converged", "minimum")
    assert answer.steps < 1000
    assert answer.final.params == pytest.approx([0, 0], abs=2e-8)
