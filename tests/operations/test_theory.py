"""Theory beside practice: rates of convergence, the geometry of a step, and a line search's constants."""

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess

import descentlab
from descentlab.cli import main
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.convergence.convergence import convergence
from descentlab.operations.runs.models import ComparisonRequest
from descentlab.operations.steps.arithmetic import step
from descentlab.operations.steps.models import StepRequest
from tests.descents import STORE, descend, post, request, sweep

BOWL = "2(x - 1)^2 + 3(x - 1)y + 9y^2"
HESSIAN = np.array([[4.0, 3.0], [3.0, 18.0]])
LEAST, GREATEST = np.linalg.eigvalsh(HESSIAN)
KAPPA = GREATEST / LEAST
VALLEY, START = "100(y - x^2)^2 + (1 - x)^2", np.array([-1.2, 1.0])


def closing_in(*args, **kwargs):
    body = request(*args, **kwargs)
    body["methods"] = [body.pop("method")]
    return convergence(ComparisonRequest.model_validate(body), Context(STORE)).runs[0]


def step_of(at, *args, **kwargs):
    body = request(*args, **kwargs) | {"step": at, "include": ["model", "search"]}
    return step(StepRequest.model_validate(body), Context(STORE))


def test_plain_descent_at_its_best_rate_meets_the_textbooks_bound():
    run = closing_in(BOWL, [4, 2], 30, rate=2 / (LEAST + GREATEST))
    assert (run.theory.kind, run.theory.rate) == ("bound", pytest.approx((KAPPA - 1) / (KAPPA + 1)))
    assert (run.minimum, run.condition_number) == (pytest.approx([1, 0], abs=1e-15), pytest.approx(KAPPA))
    assert run.distance == pytest.approx(13**0.5 * run.theory.rate ** np.arange(31))
    assert run.theory.distance == pytest.approx(run.distance)
    for axis in run.axes:
        assert HESSIAN @ axis.direction == pytest.approx(axis.curvature * axis.direction)
        assert np.abs(axis.error) == pytest.approx(axis.theory)


@pytest.mark.parametrize("optimizer", ["gd", "conjugate_gradient"])
def test_an_exact_search_stays_under_its_bound(optimizer):
    formula = " + ".join(f"{k * k} x{k}^2" for k in range(1, 9))
    run = closing_in(formula, [1 / k**2 for k in range(1, 9)], 7, optimizer=optimizer, line_search="exact")
    assert run.theory.rate == pytest.approx(63 / 65 if optimizer == "gd" else 7 / 9)
    assert (run.distance <= run.theory.distance).all()
    assert [axis.curvature for axis in run.axes] == pytest.approx([2, 8, 18, 72, 98, 128])


@pytest.mark.parametrize("name", ["momentum", "nesterov"])
@pytest.mark.parametrize("momentum", [0.2, 0.9])
def test_momentums_rate_is_the_slope_that_each_axis_shows(name, momentum):
    run = closing_in("2x^2 + 9y^2", [4, 2], 400, rate=0.01, optimizer={"name": name, "momentum": momentum})
    assert run.theory.kind == "asymptotic"
    for axis in run.axes:
        early, late = np.abs(axis.error[100:150]).max(), np.abs(axis.error[350:400]).max()
        assert (late / early) ** (1 / 250) == pytest.approx(axis.rate, rel=5e-3)


def test_off_a_quadratic_the_line_begins_where_the_run_is_near():
    run = closing_in("exp(x) - x + 2y^2 + y^4", [2, 1], 80, rate=0.1)
    drawn = np.isfinite(run.theory.distance)
    assert (run.theory.kind, run.theory.rate, drawn[0]) == ("local", pytest.approx(0.9), False)
    assert run.distance[drawn] == pytest.approx(run.theory.distance[drawn], rel=0.25)
    assert all(axis.theory is None for axis in run.axes)


@pytest.mark.parametrize(
    ("formula", "method", "words"),
    [
        (BOWL, {"noise": 0.1}, "exact gradient"),
        (BOWL, {"schedule": "cosine"}, "constant learning rate"),
        (BOWL, {"clip": 1}, "exact gradient"),
        (BOWL, {"optimizer": {"name": "gd", "weight_decay": 0.1}}, "line isn't drawn"),
        (BOWL, {"optimizer": "fista"}, "line isn't drawn"),
        (BOWL, {"optimizer": "svrg"}, "line isn't drawn"),
        (BOWL, {"optimizer": "coordinate_descent"}, "line isn't drawn"),
        (BOWL, {"optimizer": "adam"}, "line isn't drawn"),
        (BOWL, {"line_search": "backtracking"}, "line isn't drawn"),
        (VALLEY, {"rate": 1e-4}, "only near"),
        ("(x + y)^2", {}, "every direction"),
        ("x^4 + y^2", {}, "every direction|only near"),
        ("x^2 - y^2", {"rate": 0.01}, "No minimum"),
    ],
)
def test_no_line_is_drawn_where_theory_does_not_apply(formula, method, words):
    run = closing_in(formula, [-1.2, 1], 40, **method)
    assert run.theory is None
    assert any(each in run.message for each in words.split("|"))
    assert all(axis.theory is None for axis in run.axes)


@pytest.mark.parametrize("name", ["momentum", "nesterov"])
@pytest.mark.parametrize("form", ["torch", "classical"])
def test_momentums_two_arrows_add_up_to_its_step(name, form):
    optimizer = {"name": name, "form": form, "momentum": 0.5}
    answer, before = (step_of(at, VALLEY, START.tolist(), 9, rate=1e-3, optimizer=optimizer) for at in (3, 2))
    carried, pushed = (part.vector for part in answer.geometry.parts)
    assert carried + pushed == pytest.approx(answer.update)
    assert pushed == pytest.approx(-1e-3 * rosen_der(answer.point) * (1.5 if name == "nesterov" else 1))
    assert name == "nesterov" or carried == pytest.approx(0.5 * before.update)


def test_the_ellipse_is_the_models_contour_around_newtons_step():
    answer = step_of(0, VALLEY, START.tolist(), 5, optimizer="newton")
    model, gradient, hessian = answer.geometry.model, rosen_der(START), rosen_hess(START)
    assert model.newton_point == pytest.approx(START - np.linalg.solve(hessian, gradient))
    assert model.newton_point == pytest.approx(answer.next_point)
    moves = model.outline - START
    assert moves @ gradient + 0.5 * (moves @ hessian * moves).sum(axis=1) == pytest.approx(0, abs=1e-9)
    saddle = step_of(0, "x^2 - y^2", [1, 1], 5).geometry.model
    assert (saddle.kind, len(saddle.outline)) == ("saddle", 0)
    x, height = step_of(0, "exp(x)", [0], 5).geometry.model.outline.T
    assert height == pytest.approx(1 + x + x**2 / 2)


@pytest.mark.parametrize(("c1", "shrink"), [(1e-4, 0.5), (0.6, 0.8)])
def test_backtracking_makes_the_textbooks_trials(c1, shrink):
    answer = step_of(
        2, VALLEY, START.tolist(), 5, rate=0.02, line_search="backtracking", c1=c1, shrink=shrink
    )
    w, alphas = answer.point, [1.0]
    direction = -0.02 * rosen_der(w)
    while rosen(w + alphas[-1] * direction) > rosen(w) + c1 * alphas[-1] * rosen_der(w) @ direction:
        alphas.append(shrink * alphas[-1])
    search = answer.geometry.search
    assert search.trial_alphas == pytest.approx(alphas)
    assert search.trial_verdicts == ["not low enough"] * (len(alphas) - 1) + ["accepted"]
    assert search.losses == pytest.approx([rosen(w + alpha * direction) for alpha in search.alphas])
    assert search.armijo == pytest.approx(rosen(w) + c1 * search.alphas * (rosen_der(w) @ direction))


@pytest.mark.parametrize(("c1", "c2"), [(1e-4, 0.01), (0.45, 0.5), (0.7, 0.9)])
def test_every_step_meets_wolfes_conditions_with_the_constants_given(c1, c2):
    path = descend(VALLEY, START.tolist(), 15, optimizer="bfgs", c1=c1, c2=c2).trajectory.params
    for w, move in zip(path, np.diff(path, axis=0), strict=False):
        assert rosen(w + move) <= rosen(w) + c1 * rosen_der(w) @ move
        assert abs(rosen_der(w + move) @ move) <= c2 * abs(rosen_der(w) @ move) * (1 + 1e-9)


def test_the_constants_can_be_swept_and_must_be_in_order():
    body = request(VALLEY, START.tolist(), 10, optimizer="bfgs")
    cells = sweep(body | {"axes": [{"vary": "c2", "from": 0.1, "to": 0.9, "count": 2}]}).final_loss
    assert cells.tolist() == [
        post(body | {"method": body["method"] | {"c2": c2}}).final.loss for c2 in (0.1, 0.9)
    ]
    with pytest.raises(InputError, match="c₁ is below c₂"):
        descend(VALLEY, optimizer="conjugate_gradient", c1=0.3)


@pytest.mark.parametrize("fields", [{"l1": 0.5}, {"constraint": {"name": "ball", "radius": 0.5}}])
def test_under_a_penalty_or_a_constraint_there_is_a_distance_and_no_theory(fields):
    problem = {"kind": "function", "formula": "(x - 1)^2 + y^2", **fields}
    run = closing_in(problem, [0, 0.3], 30, rate=0.1)
    assert run.minimum == pytest.approx([0.75 if "l1" in fields else 0.5, 0], abs=1e-7)
    assert (run.theory, run.axes) == (None, [])
    geometry = step_of(0, problem, [0, 0.3], 3, line_search="backtracking").geometry
    assert geometry.model is geometry.search is None


def test_python_and_the_command_line_give_the_same_lines(capsys):
    found = descentlab.run("x^2", start=1, learning_rate=0.25, max_steps=2).convergence()
    assert [trace.y.tolist() for trace in found.plot().data] == [[1, 0.5, 0.25]] * 4
    assert (
        main(
            ["run", "x^2", "--start", "1", "--lr", "0.25", "--max-steps", "2", "--convergence", "--csv", "-"]
        )
        == 0
    )
    assert capsys.readouterr().out.splitlines()[-1] == "Gradient descent,2,0.25,0.25,0.25"
    fit = descentlab.run(data=([1, 2, 4], [2, 3, 7]), max_steps=5).convergence()
    assert fit.runs[0].theory.kind == "bound"
    own = descentlab.run(lambda w: w @ w, start=[1.0, 2.0], learning_rate=0.25, max_steps=9).convergence()
    assert own.runs[0].distance[1] == pytest.approx(5**0.5 / 2, rel=1e-4)
