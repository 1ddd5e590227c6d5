"""Lasso, constrained minima and SVRG.

Our times include the verdict. A table has been uploaded and fitted before, so least squares has its triangle.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import optimize
from sklearn.linear_model import Lasso, LogisticRegression

from benchmarks.harness import Row, Wire, agree, fastest, linear_table, median_seconds, serving
from benchmarks.methods import base

Table = tuple[np.ndarray, np.ndarray]
STURDY = {"name": "fista", "restart": True}
FRANK_WOLFE_STEPS = 2_000


def timed(wire: Wire, work: str, problem: Any, optimizer: Any, peers: dict[str, Any], **more: Any) -> Row:
    """Once every peer has found the same parameters, to five digits."""
    body = {"problem": problem, "method": {"optimizer": optimizer}, "max_points": 50, **more}
    for theirs in peers.values():
        agree(wire.post("/runs", body)["final"]["params"], theirs(), 1e-5)
    return Row(work, median_seconds(lambda: wire.send("/runs", body), 0.5), *fastest(peers, 0.5), floor=0)


def weights(fitted: Any) -> np.ndarray:
    return np.append(fitted.intercept_, fitted.coef_)


def least_squares(wire: Wire, table: Table, size: str) -> Iterator[Row]:
    problem, (x, y) = wire.store(*table), table
    design = np.column_stack([np.ones(len(x)), x])
    lasso = {
        f"scikit-learn{', Gram' * gram}": lambda gram=gram: weights(
            Lasso(0.25, precompute=gram, tol=1e-9).fit(x, y)
        )
        for gram in (False, True)
    }
    for name in ("fista", "coordinate_descent"):
        yield timed(wire, f"Lasso by {name}, {size}", problem | {"l1": 0.5}, name, lasso)
    positive = problem | {"constraint": {"name": "box", "low": 0}}
    yield timed(
        wire,
        f"Non-negative fit, {size}",
        positive,
        STURDY,
        {"SciPy nnls": lambda: optimize.nnls(design, y)[0]},
    )

    def frank_wolfe() -> np.ndarray:
        gram, moment, w = design.T @ design, design.T @ y, np.zeros(design.shape[1])
        for k in range(FRANK_WOLFE_STEPS):
            gradient = gram @ w - moment
            steepest = np.abs(gradient).argmax()
            w *= k / (k + 2)
            w[steepest] -= 2 / (k + 2) * 3 * np.sign(gradient[steepest])
        return w

    diamond = problem | {"constraint": {"name": "l1_ball", "radius": 3}}
    work, stop = f"{FRANK_WOLFE_STEPS:,} Frank-Wolfe steps, {size}", {"max_steps": FRANK_WOLFE_STEPS}
    yield timed(wire, work, diamond, "frank_wolfe", {"NumPy": frank_wolfe}, stop=stop)


def sparse_classifier(wire: Wire, table: Table, size: str) -> Iterator[Row]:
    x, y = table[0], (table[1] > 0.5) * 1.0
    problem = wire.store(x, y) | {"model": "logistic", "l1": 0.01}
    model = LogisticRegression(l1_ratio=1, C=1 / (0.01 * len(y)), solver="saga", tol=1e-8, max_iter=10**4)
    peers = {"scikit-learn SAGA": lambda: weights(model.fit(x, y))}
    yield timed(wire, f"L1 logistic by fista, {size}", problem, STURDY, peers)
    yield timed(wire, f"L1 logistic by svrg, {size}", problem, "svrg", peers)


def rosenbrock(wire: Wire, size: int) -> Iterator[Row]:
    def solved(method: str, **more: Any) -> np.ndarray:
        start, options = np.zeros(size), {"ftol": 1e-15, "maxiter": 10**4}
        return optimize.minimize(
            optimize.rosen, start, (), method, optimize.rosen_der, options=options, **more
        ).x

    inside = {"type": "ineq", "fun": lambda w: 1 - w @ w, "jac": lambda w: -2 * w}
    regions = {
        "box": (
            {"low": -1, "high": 0.5},
            {"SciPy L-BFGS-B": lambda: solved("L-BFGS-B", bounds=[(-1, 0.5)] * size)},
        ),
        "ball": ({}, {"SciPy SLSQP": lambda: solved("SLSQP", constraints=inside)}),
    }
    for name, (fields, peers) in regions.items():
        problem = base(size)["problem"] | {"constraint": {"name": name, **fields}}
        yield timed(
            wire, f"Rosenbrock in a {name}, {size} variables", problem, STURDY, peers, start=[0.0] * size
        )


def rows() -> Iterator[Row]:
    with serving() as wire, warnings.catch_warnings(action="ignore"):
        for shape in ((200, 10), (100_000, 50)):
            table, size = linear_table(*shape), "{:,} × {}".format(*shape)
            yield from least_squares(wire, table, size)
            yield from sparse_classifier(wire, table, size)
        for count in (2, 50):
            yield from rosenbrock(wire, count)
