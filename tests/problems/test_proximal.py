"""The L1 penalty and the constraints, against scikit-learn's and SciPy's solutions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog, minimize, rosen, rosen_der
from sklearn.linear_model import ElasticNet, LogisticRegression

import descentlab
from descentlab.messages.errors import InputError
from descentlab.methods.optimizers import OPTIMIZERS
from tests.descents import descend, function, post, request, sweep
from tests.outcome.held_fits import fit_of, lasso, scipy_solution, table

X, Y = table(0, 80, 6)
BOWL = "(x - 2)^2 + 3(y - 1)^2 + x y"
REGIONS = [
    {"name": "box", "low": -0.1, "high": 0.3},
    {"name": "ball", "radius": 0.5},
    {"name": "l1_ball", "radius": 0.7},
    {"name": "simplex", "total": 2},
]
PROXIMAL = ["gd", "fista", {"name": "fista", "restart": True}, "coordinate_descent", "svrg"]


def held(formula, constraint=None, l1=0.0):
    return function(formula) | {"constraint": constraint, "l1": l1}


@pytest.mark.parametrize("optimizer", PROXIMAL, ids=str)
@pytest.mark.parametrize("l1", [0.02, 0.3, 50])
def test_lasso_has_scikit_learns_digits_and_zeros(optimizer, l1):
    answer = descend(fit_of(X, Y, l1=l1), optimizer=optimizer)
    assert_allclose(answer.final.params, lasso(X, Y, l1), rtol=1e-6, atol=0)
    assert (answer.stopped_by, answer.diagnosis.code, answer.fit.exact) == ("converged", "minimum", None)
    assert answer.diagnosis.evidence.get("zeros", 0) == np.count_nonzero(answer.final.params == 0)
    errors = answer.final.params[0] + X @ answer.final.params[1:] - Y
    assert answer.fit.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert answer.final.loss == pytest.approx(np.mean(errors**2) + l1 * np.abs(answer.final.params[1:]).sum())


def test_both_penalties_make_the_elastic_net():
    model = ElasticNet(alpha=0.15 + 0.2, l1_ratio=0.15 / 0.35, tol=1e-14).fit(X, Y)
    found = descend(fit_of(X, Y, l1=0.3, l2=0.2), optimizer="fista").final.params
    assert_allclose(found, [model.intercept_, *model.coef_], rtol=1e-6)


def test_a_sparse_classifier_has_scikit_learns_solution():
    x, y = table(1, 100, 5, classes=True)
    model = LogisticRegression(l1_ratio=1, C=1 / (0.04 * 100), solver="saga", tol=1e-13, max_iter=10**5).fit(
        x, y
    )
    found = descend(fit_of(x, y, l1=0.04, model="logistic")).final.params
    assert_allclose(found, [*model.intercept_, *model.coef_[0]], rtol=1e-6)
    assert 0 in found


def test_a_batch_of_a_summed_loss_carries_its_share_of_the_penalty():
    answer = descend(
        fit_of(X, Y, l1=0.3 * 80, loss="sse"), optimizer="svrg", variant="minibatch", batch_size=12
    )
    assert_allclose(answer.final.params, lasso(X, Y, 0.3), rtol=1e-6)


def test_the_held_out_loss_has_no_penalty():
    answer = descend(fit_of(X, Y, l1=0.3, holdout=0.25))
    assert answer.fit.holdout.loss == pytest.approx(answer.fit.holdout.rmse**2)


@pytest.mark.parametrize("region", REGIONS, ids=str)
@pytest.mark.parametrize("l1", [0, 0.1])
@pytest.mark.parametrize("method", [{}, {"optimizer": "fista"}, {"line_search": "backtracking"}], ids=str)
def test_a_constrained_fit_has_scipys_solution(region, l1, method):
    answer = descend(fit_of(X, Y, l1=l1, constraint=region), **method)
    assert_allclose(answer.final.params, scipy_solution(X, Y, False, l1, region), atol=2e-7)
    assert answer.stopped_by == "converged"
    assert "on the boundary" in answer.diagnosis.message


def test_rosenbrock_in_an_off_centre_ball_has_scipys_solution():
    inside = {"type": "ineq", "fun": lambda w: 0.64 - np.sum((w - [-0.2, 0.1]) ** 2)}
    best = minimize(rosen, [0, 0], jac=rosen_der, constraints=inside, options={"ftol": 1e-15}).x
    ball = {"name": "ball", "radius": 0.8, "center": [-0.2, 0.1]}
    answer = descend({"kind": "function", "preset": "rosenbrock", "constraint": ball})
    assert_allclose(answer.final.params, best, atol=1e-7)
    assert_allclose(
        descentlab.run(rosen, gradient=rosen_der, start=[0, 0], constraint=ball).params, best, atol=1e-7
    )


def test_a_linear_function_ends_on_the_corner_that_linprog_finds():
    best = linprog([3, -1, 2], A_eq=[[1, 1, 1]], b_eq=[1]).x
    for optimizer in ("gd", "frank_wolfe"):
        answer = descend(held("3x - y + 2z", "simplex"), [0.3, 0.3, 0.4], optimizer=optimizer)
        assert_allclose(answer.final.params, best, atol=1e-15)
        assert answer.diagnosis.code == "minimum"


@pytest.mark.parametrize(
    ("constraint", "start", "projected"),
    [
        ({"name": "box", "low": [0, 0], "high": [1, None]}, [3, -2], [1, 0]),
        ({"name": "ball", "radius": 5, "center": [1, 1]}, [7, 9], [4, 5]),
        ("l1_ball", [3, -2.5], [0.75, -0.25]),
        ("l1_ball", [1e150, 1], [1, 0]),
        ("simplex", [0, 0.2], [0.4, 0.6]),
    ],
)
def test_a_start_outside_is_projected_and_the_echo_repeats_the_run(constraint, start, projected):
    answer = descend(held(BOWL, constraint), start, 20)
    assert_allclose(answer.trajectory.params[0], projected, atol=1e-15)
    assert_array_equal(post(answer.request.model_dump()).trajectory.params, answer.trajectory.params)


@pytest.mark.parametrize("name", [name for name, kind in OPTIMIZERS.items() if not kind.one_at_a_time])
def test_every_optimizer_stays_inside(name):
    path = descend(fit_of(X, Y, constraint=REGIONS[2]), "random", 30, optimizer=name).trajectory.params
    assert np.abs(path).sum(axis=1).max() == pytest.approx(0.7, abs=1e-12)


@pytest.mark.parametrize("optimizer", ["gd", "fista", "momentum"])
@pytest.mark.parametrize("region", [None, *REGIONS], ids=str)
def test_cells_of_a_sweep_equal_single_runs(optimizer, region):
    body = request(
        held(BOWL, region, 0.8), [0, 2], {"max_steps": 90, "converged": True}, rate=0.1, optimizer=optimizer
    )
    grid = sweep(
        body | {"axes": [{"vary": "start.x", "from": -3, "to": 3, "count": 4}], "include": ["final_params"]}
    )
    for x, steps, end in zip(grid.axes[0].values, grid.steps, grid.final_params, strict=True):
        single = post(body | {"start": [x, 2]})
        assert (single.steps, single.final.params.tolist()) == (steps, end.tolist())


def test_a_sweep_can_vary_the_radius():
    swept = descentlab.sweep("(x - 3)^2 + (y - 4)^2", {"radius": (1, 6, 6)}, constraint="ball")
    assert_allclose(swept.final_loss, [16, 9, 4, 1, 0, 0], atol=1e-9)


def test_the_gradient_norm_is_the_projected_gradients():
    answer = descend(
        held("(x - 2)^2 + (y - 1)^2", {"name": "box", "high": 0}), [0, -3], {"grad_tol": 1e-3}, rate=0.1
    )
    assert (answer.trajectory.grad_norm[0], answer.stopped_by, answer.final.grad_norm) == (8, "grad_tol", 0)


def test_a_random_start_keeps_off_a_boundary_where_the_loss_has_no_value():
    answer = descend(held(r"\sum_{i=1}^{8} x_i \ln(x_i)", "simplex"), line_search="backtracking")
    assert_allclose(answer.final.params, 1 / 8, rtol=1e-7)


@pytest.mark.parametrize(
    ("problem", "method", "said"),
    [
        (held(BOWL, {"name": "box", "low": [0, 2], "high": 1}), {}, "lower bound of y"),
        (held(BOWL, {"name": "ball", "center": [0, 0, 1]}), {}, "lists 3 numbers"),
        (held(BOWL, {"name": "ball", "center": [0, 1]}, 0.1), {}, "centred on zero"),
        (held(BOWL, {"name": "box", "low": 0}), {"optimizer": "frank_wolfe"}, "bounded"),
        (held(BOWL, "ball"), {"optimizer": "coordinate_descent"}, "only a box"),
        (held(BOWL, l1=1), {"line_search": "wolfe"}, "straight line"),
        (fit_of(X, Y, l1=1), {"optimizer": "gauss_newton"}, "sum of squares"),
    ],
)
def test_what_would_give_a_wrong_answer_is_refused(problem, method, said):
    with pytest.raises(InputError, match=said):
        descend(problem, **method)
