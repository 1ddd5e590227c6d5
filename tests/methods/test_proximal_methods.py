"""FISTA, Frank-Wolfe, coordinate descent and SVRG, against their papers' algorithms in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.descents import descend
from tests.outcome.held_fits import fit_of, scipy_solution, table

X, Y = table(2, 60, 4)
A = np.column_stack([np.ones(60), X])
START = np.array([0.3, 0.1, -0.2, 0.2, 0.1])


def gradient(w, rows=slice(None)):
    return 2 * A[rows].T @ (A[rows] @ w - Y[rows]) / len(Y[rows])


def shrunk(w, cut):
    return np.sign(w) * np.maximum(np.abs(w) - cut * (np.arange(5) > 0), 0)


def path_of(steps, problem=None, **method):
    return descend(fit_of(X, Y, **problem or {}), START.tolist(), steps, **method).trajectory


def test_fista_is_beck_and_teboulles():
    path, y, t = [START], START, 1
    for _ in range(40):
        path.append(shrunk(y - 0.03 * gradient(y), 0.03 * 0.4))
        following = (1 + np.sqrt(1 + 4 * t * t)) / 2
        y, t = path[-1] + (t - 1) / following * (path[-1] - path[-2]), following
    assert_allclose(path_of(40, {"l1": 0.4}, optimizer="fista", rate=0.03).params, path, atol=1e-12)


def test_restarts_speed_fista_up_in_a_narrow_valley():
    plain, restarted = (
        descend("x^2 + 1000y^2", [1, 1], optimizer={"name": "fista", "restart": restart}).steps
        for restart in (False, True)
    )
    assert restarted < plain / 2


def test_frank_wolfe_is_the_textbooks_and_its_gap_bounds_the_excess():
    region, path, gaps = {"name": "l1_ball", "radius": 1}, [START], []
    for k in range(41):
        g = gradient(path[-1])
        corner = -np.sign(g) * (np.arange(5) == np.abs(g).argmax())
        gaps.append(g @ (path[-1] - corner))
        path.append(path[-1] + 2 / (k + 2) * (corner - path[-1]))
    found = path_of(40, {"constraint": region}, optimizer="frank_wolfe")
    assert_allclose(found.params, path[:-1], atol=1e-12)
    assert_allclose(found.gap, gaps, atol=1e-12)
    least = np.mean((A @ scipy_solution(X, Y, constraint=region) - Y) ** 2)
    assert (found.loss - least <= found.gap).all()


def test_frank_wolfes_exact_search_stops_at_the_corner():
    problem = {"kind": "function", "formula": "(x - 5)^2 + y^2", "constraint": "l1_ball"}
    answer = descend(problem, [0, 0.1], 2, optimizer="frank_wolfe", line_search="exact", rate=0.01)
    assert_allclose(answer.trajectory.params[1], [1, 0], atol=1e-15)


def test_coordinate_descent_shrinks_only_the_parameter_that_it_moves():
    path = [START]
    for k in range(23):
        w = path[-1]
        path.append(np.where(np.arange(5) == k % 5, shrunk(w - 0.1 * gradient(w), 0.1 * 0.4), w))
    assert_allclose(
        path_of(23, {"l1": 0.4}, optimizer="coordinate_descent", rate=0.1).params, path, atol=1e-12
    )


def test_exact_coordinate_descent_is_gauss_seidel():
    w, curvatures = START.copy(), 2 * np.mean(A**2, axis=0)
    for k in range(12):
        w[k % 5] -= gradient(w)[k % 5] / curvatures[k % 5]
    assert_allclose(
        path_of(12, optimizer="coordinate_descent", line_search="exact").params[-1], w, atol=1e-10
    )


def test_a_search_passes_over_a_coordinate_that_is_at_its_minimum():
    answer = descend("x^2 + (y - 1)^2", [0, 0], optimizer="coordinate_descent", line_search="exact")
    assert (answer.steps, answer.stopped_by) == (2, "converged")


def test_svrg_is_johnson_and_zhangs():
    path = [START]
    for k in range(50):
        w, rows = path[-1], slice(k % 10 * 6, k % 10 * 6 + 6)
        if k % 20 == 0:
            snapshot = w
        path.append(w - 0.02 * (gradient(w, rows) - gradient(snapshot, rows) + gradient(snapshot)))
    method = {"optimizer": {"name": "svrg", "snapshot_every": 2}, "variant": "minibatch", "batch_size": 6}
    assert_allclose(path_of(50, rate=0.02, sampling="in_order", **method).params, path, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_at_a_constant_rate_svrg_converges_linearly_where_sgd_levels_off(seed):
    best = np.linalg.lstsq(A, Y)[0]
    svrg, sgd = (
        np.linalg.norm(path.params[::600] - best, axis=1)
        for name in ("svrg", "gd")
        for path in [
            path_of(2400, optimizer=name, variant="stochastic", rate=0.005, seed=seed, max_points=2401)
        ]
    )
    gains = np.diff(np.log10(svrg))  # Digits in each ten epochs.
    assert gains.max() < -1.5
    assert gains[1:].min() > 1.3 * gains[1:].max()
    assert sgd[1:].min() > 5e-3
