"""Each model beside the fastest of its peers, on a small and a large table."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import torch
from scipy.optimize import least_squares
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Row, Wire, agree, fastest, linear_table, median_seconds, serving
from benchmarks.jax_peer import compiled, descent

STEPS, RATE, COLUMNS, HIDDEN = 100, 0.01, 10, 16
LARGE = 100_000


# Each loss is written once for both peers: `lib` is torch or jax.numpy.
def logistic_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    score = w[0] + x @ w[1:]
    return ((torch.nn.functional if lib is torch else jax.nn).softplus(score) - y * score).mean()


def network_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    split = (COLUMNS + 1) * HIDDEN
    hidden = lib.tanh(w[:HIDDEN] + x @ w[HIDDEN:split].reshape(COLUMNS, HIDDEN))
    return ((w[split] + hidden @ w[split + 1 :] - y) ** 2).mean()


def absolute_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    return lib.abs(w[0] + x @ w[1:] - y).mean()


def huber_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    error = lib.abs(w[0] + x @ w[1:] - y)
    return lib.where(error < 1, error**2 / 2, error - 0.5).mean()


def cubic_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    return ((w[0] + x[:, 0] * (w[1] + x[:, 0] * (w[2] + x[:, 0] * w[3])) - y) ** 2).mean()


def wave_loss(lib: Any, w: Any, x: Any, y: Any) -> Any:
    return ((w[0] * lib.exp(-w[1] * x[:, 0]) + w[2] * lib.sin(w[3] * x[:, 1]) - y) ** 2).mean()


WAVE = {"name": "formula", "formula": "a exp(-b x1) + c sin(d x2)"}
MODELS = {
    "Logistic": ({"model": {"name": "logistic"}}, logistic_loss, 2),
    "Network 10-16-1": ({"model": {"name": "network", "hidden": [HIDDEN]}}, network_loss, 2),
    "Linear, mae": ({"loss": "mae"}, absolute_loss, 1),
    "Linear, huber": ({"loss": "huber"}, huber_loss, 1),
    "Cubic": ({"model": {"name": "polynomial", "degree": 3}, "features": ["x1"]}, cubic_loss, 1),
    "Typed model": ({"model": WAVE, "features": None}, wave_loss, 1),
}


def torch_adam(loss: Callable[..., Any], start: Any, *table: np.ndarray) -> np.ndarray:
    w, tensors = torch.tensor(start, requires_grad=True), [torch.from_numpy(part) for part in table]
    optimizer = torch.optim.Adam([w], RATE)
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss(torch, w, *tensors).backward()
        optimizer.step()
    return w.detach().numpy()


def beside_adam(
    wire: Wire, name: str, table: Any, fields: Any, loss: Callable[..., Any], floor: float = 1, **asked: Any
) -> Row:
    body = {
        "problem": wire.store(*table) | fields,
        "start": "random",
        "method": {"optimizer": {"name": "adam"}, "learning_rate": RATE},
        "stop": {"max_steps": STEPS},
        **asked,
    }
    answer = wire.post("/runs", body)
    start = np.array(answer["trajectory"]["params"][0])
    peers = {
        "JAX": compiled(descent(lambda *all: loss(jnp, *all), optax.adam(RATE), STEPS), start, *table),
        "torch": lambda: torch_adam(loss, start, *table),
    }
    for peer in peers.values():
        agree(answer["final"]["params"], peer(), 1e-6)
    ours = median_seconds(lambda: wire.send("/runs", body))
    return Row(f"{name}, {len(table[1]):,} rows, 100 Adam steps", ours, *fastest(peers), floor)


def adam(wire: Wire, name: str, count: int) -> Row:
    fields, loss, floor = MODELS[name]
    x, y = linear_table(count, COLUMNS)
    table = x, (y > 0) * 1.0 if loss is logistic_loss else y
    return beside_adam(wire, name, table, fields, loss, floor if count == LARGE else 1)


def logistic_fit(wire: Wire, count: int) -> Row:
    x, y = linear_table(count, COLUMNS)
    classes = (y + np.random.default_rng(1).logistic(size=count) > 0) * 1.0
    problem = wire.store(x, classes) | {"model": {"name": "logistic"}}
    body = {"problem": problem, "method": {"optimizer": {"name": "lbfgs"}}}
    peers = {
        f"scikit-learn {solver}": lambda solver=solver: LogisticRegression(
            C=np.inf, solver=solver, tol=1e-9
        ).fit(x, classes)
        for solver in ("lbfgs", "newton-cholesky")
    }
    for peer in peers.values():
        agree(wire.post("/runs", body)["final"]["params"][1:], peer().coef_[0], 1e-4)
    ours = median_seconds(lambda: wire.send("/runs", body))
    return Row(f"Logistic, {count:,} rows, to convergence", ours, *fastest(peers), 2 if count == LARGE else 1)


def curve_fit(wire: Wire, count: int) -> Row:
    generator = np.random.default_rng(0)
    x = generator.uniform(0, 10, count).round(5)
    y = (4 * np.exp(-0.6 * x) + 1.5 + 0.1 * generator.normal(size=count)).round(5)
    model = {"model": {"name": "formula", "formula": "a exp(-b x1) + c"}}
    body = {
        "problem": wire.store(x[:, None], y) | model,
        "start": [1, 1, 1],
        "method": {"optimizer": "levenberg_marquardt"},
    }

    def jacobian(w: np.ndarray) -> np.ndarray:
        decay = np.exp(-w[1] * x)
        return np.column_stack([decay, -w[0] * x * decay, np.ones(count)])

    def scipy_fit(method: str) -> np.ndarray:
        return least_squares(
            lambda w: w[0] * np.exp(-w[1] * x) + w[2] - y, [1, 1, 1], jacobian, method=method
        ).x

    agree(wire.post("/runs", body)["final"]["params"], scipy_fit("lm"), 1e-5)
    peers = {f"SciPy {method}": lambda method=method: scipy_fit(method) for method in ("lm", "trf")}
    ours = median_seconds(lambda: wire.send("/runs", body))
    return Row(f"Levenberg-Marquardt, {count:,} rows", ours, *fastest(peers), 2 if count == LARGE else 1)


def rows() -> Iterator[Row]:
    with serving() as wire:
        for count in (LARGE, 1000):
            yield from (adam(wire, name, count) for name in MODELS)
            yield logistic_fit(wire, count)
            yield curve_fit(wire, count)
