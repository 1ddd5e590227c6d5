"""Descent on typed functions."""

import itertools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.harness import Row, Wire, agree, median_seconds, serving
from benchmarks.jax_peer import compiled, descent

START = [-1.2, 1.0]
FORMULAS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "Rosenbrock": ("(1-x)^2 + 100(y-x^2)^2", lambda x, y: rosenbrock((x, y))),
    "Himmelblau": ("(x^2+y-11)^2 + (x+y^2-7)^2", lambda x, y: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2),
    "Styblinski-Tang": (
        "(x^4 - 16x^2 + 5x + y^4 - 16y^2 + 5y)/2",
        lambda x, y: (x**4 - 16 * x**2 + 5 * x + y**4 - 16 * y**2 + 5 * y) / 2,
    ),
    "McCormick": (
        "sin(x+y) + (x-y)^2 - 1.5x + 2.5y",
        lambda x, y: jnp.sin(x + y) + (x - y) ** 2 - 1.5 * x + 2.5 * y,
    ),
    "log-sum-exp": (
        "ln(exp(x+3y) + exp(x-3y) + exp(-x))",
        lambda x, y: jnp.log(jnp.exp(x + 3 * y) + jnp.exp(x - 3 * y) + jnp.exp(-x)),
    ),
    "cosh and atan": ("cosh(x-y) + atan(x^2 + y^2)", lambda x, y: jnp.cosh(x - y) + jnp.arctan(x**2 + y**2)),
}


def rosenbrock(w: Any, steepness: float = 100) -> Any:
    return (1 - w[0]) ** 2 + steepness * (w[1] - w[0] ** 2) ** 2


def adam_request(formula: str, rate: float, steps: int, **rules: Any) -> dict[str, Any]:
    return {
        "problem": {"kind": "function", "formula": formula},
        "start": START,
        "method": {"optimizer": {"name": "adam"}, "learning_rate": rate},
        "stop": {"max_steps": steps, **rules},
    }


def new_formula(wire: Wire) -> Row:
    def ours(steepness: float) -> dict[str, Any]:
        return adam_request(f"(1-x)^2 + {steepness}(y-x^2)^2", 0.001, 5000, converged=True)

    def theirs(steepness: float) -> Any:
        return compiled(
            descent(lambda w: rosenbrock(w, steepness), optax.adam(0.001), 5000), np.array(START)
        )()

    agree(wire.post("/runs", ours(99))["final"]["params"], theirs(99))
    fresh = itertools.count(100.5)
    time = median_seconds(lambda: wire.send("/runs", ours(next(fresh))))
    return Row(
        "A new formula, 5,000 Adam steps",
        time,
        "optax, compiling",
        median_seconds(lambda: theirs(next(fresh))),
        20,
    )


def comparison(wire: Wire) -> Iterator[Row]:
    rates = {"gd": 0.001, "momentum": 0.0005, "rmsprop": 0.001, "adam": 0.05}
    body = {
        "problem": {"kind": "function", "formula": "(1-x)^2 + 100(y-x^2)^2"},
        "start": START,
        "methods": [{"optimizer": {"name": name}, "learning_rate": rate} for name, rate in rates.items()],
        "stop": {"max_steps": 500, "converged": True},
    }
    paths = [
        [run["trajectory"]["params"] for run in wire.post(path, body)["runs"]]
        for path in ("/comparisons", "/numpy")
    ]
    agree(*paths, 1e-6)
    ours, theirs, unworked = (
        median_seconds(lambda path=path: wire.send(path, body))
        for path in ("/comparisons", "/numpy", "/kept")
    )
    yield Row("4 runs × 500 steps, a request", ours, "NumPy loop, same server", theirs, 20)
    yield Row("… with its answer already worked out", unworked, "NumPy loop, same server", theirs, 0)


def sweeps(wire: Wire, name: str, stops: dict[str, Any]) -> Iterator[Row]:
    """`stops` has the stopping rules to time beside the budget, each under the words for its row."""
    formula, loss = FORMULAS[name]
    axes = [{"vary": f"start.{name}", "from": -5, "to": 5, "count": 256} for name in "xy"]
    starts = np.stack(np.meshgrid(*[np.linspace(-5, 5, 256)] * 2, indexing="ij")).reshape(2, -1)
    single = descent(lambda w: loss(*w), optax.adam(0.01), 500)
    # Two separate vectors of starts are the layout that XLA runs fastest.
    theirs = compiled(jax.vmap(lambda x, y: loss(*single((x, y)))), *starts)
    their_time = median_seconds(theirs, 0.5)
    for words, rules in stops.items():
        body = adam_request(formula, 0.01, 500, **rules) | {"axes": axes}
        agree(np.ravel(wire.post("/sweeps", body)["final_loss"]), theirs(), 1e-5)
        time = median_seconds(lambda body=body: wire.send("/sweeps", body), 0.5)
        yield Row(f"256 × 256 starts × 500 Adam steps: {name}{words}", time, "optax + vmap", their_time, 2)


def long_run(wire: Wire, name: str) -> Row:
    formula, loss = FORMULAS[name]
    body = adam_request(formula, 2e-7, 10**6, converged=True)
    theirs = compiled(descent(lambda w: loss(w[0], w[1]), optax.adam(2e-7), 10**6), np.array(START))
    answer = wire.post("/runs", body)
    assert answer["steps"] == 10**6
    agree(answer["final"]["params"], theirs(), 1e-4)  # A zigzag magnifies rounding.
    time = median_seconds(lambda: wire.send("/runs", body), 0.5)
    return Row(f"One run of 1M Adam steps: {name}", time, "optax", median_seconds(theirs, 0.5), 0.6)


def rows() -> Iterator[Row]:
    with serving(command=[sys.executable, "-m", "benchmarks.numpy_server"]) as wire:
        yield new_formula(wire)
        yield from comparison(wire)
        for name in FORMULAS:
            yield from sweeps(wire, name, {"": {}, ", until converged": {"converged": True}})
            yield long_run(wire, name)
