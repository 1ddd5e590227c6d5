"""Softmax, the hinge loss and a network on the digits, beside the fastest of their peers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Row, Wire, agree, fastest, median_seconds, serving
from benchmarks.models import LARGE, beside_adam

CLASSES, COLUMNS, HIDDEN = 5, 20, 32
TOLERANCES = 0.1 ** np.arange(3, 12, 0.5)
SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg")
LOGISTIC = {"model": {"name": "logistic"}}


def class_table(rows: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Drawn from a softmax model, so that the classes overlap and the loss has a minimum."""
    generator = np.random.default_rng(0)
    x = generator.normal(size=(rows, COLUMNS)).round(5)
    scores = x @ generator.normal(0, 0.4, (COLUMNS, classes)) + generator.gumbel(size=(rows, classes))
    return x, scores.argmax(axis=1)


def cross_entropy(lib: Any, scores: Any, y: Any) -> Any:
    if lib is torch:
        return torch.nn.functional.cross_entropy(scores, y)
    return -lib.take_along_axis(jax.nn.log_softmax(scores), y[:, None], axis=1).mean()


def softmax_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    weights = w.reshape(CLASSES, -1)
    return cross_entropy(lib, weights[:, 0] + x @ weights[:, 1:].T, y)


def hinge_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    return (torch if lib is torch else jax.nn).relu(1 - (2 * y - 1) * (w[0] + x @ w[1:])).mean()


def digits_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    first, second = w[: 65 * HIDDEN].reshape(65, HIDDEN), w[65 * HIDDEN :].reshape(HIDDEN + 1, 10)
    return cross_entropy(lib, second[0] + lib.tanh(first[0] + x @ first[1:]) @ second[1:], y)


def torch_lbfgs(x: np.ndarray, y: np.ndarray, tolerance: float) -> np.ndarray:
    w = torch.zeros(CLASSES * (COLUMNS + 1), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [w], max_iter=500, tolerance_grad=tolerance, tolerance_change=0, line_search_fn="strong_wolfe"
    )

    def evaluate() -> torch.Tensor:
        optimizer.zero_grad()
        loss = softmax_loss(torch, w, torch.from_numpy(x), torch.from_numpy(y))
        loss.backward()
        return loss

    optimizer.step(evaluate)
    return w.detach().numpy()


def scikit_learn(solver: str, x: np.ndarray, y: np.ndarray, tolerance: float) -> np.ndarray:
    fitted = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=500).fit(x, y)
    weights = np.c_[fitted.intercept_, fitted.coef_]
    return (weights - weights.mean(axis=0)).ravel()


def loosest(fit: Callable[[float], Any], solution: np.ndarray) -> Callable[[], Any]:
    """The fit at the loosest tolerance that gives six decimals of the solution, or else at the tightest."""
    enough = (each for each in TOLERANCES if np.abs(fit(each) - solution).max() < 1e-6)
    return partial(fit, next(enough, TOLERANCES[-1]))


def softmax_fits(wire: Wire, count: int) -> Iterator[Row]:
    x, y = class_table(count, CLASSES)
    body = {"problem": wire.store(x, y) | LOGISTIC, "method": {"optimizer": "lbfgs"}}
    solution = scikit_learn("newton-cholesky", x, y, 1e-12)
    agree(wire.post("/runs", body)["final"]["params"], solution)

    def ours(tolerance: float) -> np.ndarray:
        return np.array(wire.post("/runs", body | {"stop": {"grad_tol": tolerance}})["final"]["params"])

    fits = {f"scikit-learn {name}": partial(scikit_learn, name, x, y) for name in SOLVERS}
    fits["torch L-BFGS"] = partial(torch_lbfgs, x, y)
    peer = fastest({name: loosest(fit, solution) for name, fit in fits.items()})
    work = f"Softmax, {count:,} × {COLUMNS} in {CLASSES} classes"
    yield Row(
        f"{work}, to six decimals", median_seconds(loosest(ours, solution)), *peer, 2 if count == LARGE else 1
    )
    converged = median_seconds(lambda: wire.send("/runs", body))
    yield Row(f"{work}, to eight digits against the peer's six", converged, *peer, 0)


def rows() -> Iterator[Row]:
    digits = load_digits()
    network = {"model": {"name": "network", "hidden": [HIDDEN]}, "loss": "log_loss"}
    with serving() as wire:
        for count, copies in ((LARGE, 20), (1000, 1)):
            yield from softmax_fits(wire, count)
            yield beside_adam(wire, "Softmax", class_table(count, CLASSES), LOGISTIC, softmax_loss)
            yield beside_adam(wire, "Hinge", class_table(count, 2), LOGISTIC | {"loss": "hinge"}, hinge_loss)
            table = np.tile(digits.data / 16, (copies, 1)), np.tile(digits.target, copies)
            # Its whole path would be 240,000 numbers, which no peer is asked for.
            yield beside_adam(
                wire, "Network 64-32-10 on the digits", table, network, digits_loss, max_points=2
            )
