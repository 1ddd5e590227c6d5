"""Descent on typed functions."""

import itertools
import sys
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
import optax

from benchmarks.harness import Row, Wire, agree, median_seconds, serving
from benchmarks.jax_peer import compiled, descent

START = [-1.2, 1.0]


def rosenbrock(w: Any, steepness: float = 100) -> Any:
    return (1 - w[0]) ** 2 + steepness * (w[1] - w[0] ** 2) ** 2


def adam_request(formula: str, rate: float, steps: int) -> dict[str, Any]:
    return {
        "problem": {"kind": "function", "formula": formula},
        "start": START,
        "method": {"optimizer": {"name": "adam"}, "learning_rate": rate},
        "stop": {"max_steps": steps},
    }


def new_formula(wire: Wire) -> Row:
    def ours(steepness: float) -> dict[str, Any]:
        return adam_request(f"(1-x)^2 + {steepness}(y-x^2)^2", 0.001, 5000)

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


def comparison(wire: Wire) -> Row:
    rates = {"gd": 0.001, "momentum": 0.0005, "rmsprop": 0.001, "adam": 0.05}
    body = {
        "problem": {"kind": "function", "formula": "(1-x)^2 + 100(y-x^2)^2"},
        "start": START,
        "methods": [{"optimizer": {"name": name}, "learning_rate": rate} for name, rate in rates.items()],
        "stop": {"max_steps": 500},
    }
    paths = [
        [run["trajectory"]["params"] for run in wire.post(path, body)["runs"]]
        for path in ("/comparisons", "/numpy")
    ]
    agree(*paths, 1e-6)
    ours, theirs = (
        median_seconds(lambda path=path: wire.send(path, body)) for path in ("/comparisons", "/numpy")
    )
    return Row("4 runs × 500 steps, a request", ours, "NumPy loop, same server", theirs, 20)


def basins(wire: Wire) -> Row:
    def himmelblau(w: Any) -> Any:
        return (w[0] ** 2 + w[1] - 11) ** 2 + (w[0] + w[1] ** 2 - 7) ** 2

    axes = [{"vary": f"start.{name}", "from": -5, "to": 5, "count": 256} for name in "xy"]
    body = adam_request("(x^2+y-11)^2 + (x+y^2-7)^2", 0.01, 500) | {"axes": axes}
    starts = np.stack(np.meshgrid(*[np.linspace(-5, 5, 256)] * 2, indexing="ij")).reshape(2, -1)
    single = descent(lambda w: himmelblau(w), optax.adam(0.01), 500)
    # Two separate vectors of starts are the layout that XLA runs fastest.
    theirs = compiled(jax.vmap(lambda x, y: himmelblau(single((x, y)))), *starts)
    agree(np.ravel(wire.post("/sweeps", body)["final_loss"]), theirs(), 1e-6)
    time = median_seconds(lambda: wire.send("/sweeps", body))
    return Row("256 × 256 starts × 500 Adam steps", time, "optax + vmap", median_seconds(theirs), 2)


def long_run(wire: Wire) -> Row:
    body = adam_request("(1-x)^2 + 100(y-x^2)^2", 2e-6, 10**6)
    theirs = compiled(descent(rosenbrock, optax.adam(2e-6), 10**6), np.array(START))
    agree(wire.post("/runs", body)["final"]["params"], theirs(), 1e-4)  # Its zigzag magnifies rounding.
    return Row(
        "One run of 1M Adam steps",
        median_seconds(lambda: wire.send("/runs", body)),
        "optax",
        median_seconds(theirs),
        0.6,
    )


def rows() -> Iterator[Row]:
    with serving(command=[sys.executable, "-m", "benchmarks.numpy_server"]) as wire:
        for measure in (new_formula, comparison, basins, long_run):
            yield measure(wire)
