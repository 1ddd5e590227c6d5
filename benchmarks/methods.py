"""Each optimizer and line search beside torch or SciPy, on Rosenbrock's function in 2 and 50 variables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from scipy import optimize

from benchmarks.harness import Row, Wire, agree, median_seconds, serving
from descentlab.methods.optimizers import OPTIMIZERS

STEPS, RATE = 1000, 1e-4
LONG_STEPS, NUMPY_STEPS, TYPED_RATE = 1_000_000, 20_000, 1e-7
SCIPY = {
    "newton": (
        "trust-exact",
        {"optimizer": {"name": "newton", "safeguard": "shift"}, "line_search": "backtracking"},
    ),
    "bfgs": ("BFGS", {"optimizer": "bfgs"}),
    "lbfgs": ("L-BFGS-B", {"optimizer": "lbfgs"}),
    "conjugate_gradient": ("CG", {"optimizer": "conjugate_gradient"}),
    "bfgs, exact search": ("BFGS", {"optimizer": "bfgs", "line_search": "exact"}),
}


def base(size: int) -> dict[str, Any]:
    formula = " + ".join(f"100(x{i + 1} - x{i}^2)^2 + (1 - x{i})^2" for i in range(1, size))
    return {"problem": {"kind": "function", "formula": formula}, "start": [0.0] * size}


def beside_torch(wire: Wire, name: str, size: int) -> Row:
    body = base(size) | {"method": {"optimizer": name, "learning_rate": RATE}, "stop": {"max_steps": STEPS}}
    call = OPTIMIZERS[name]().torch()
    ours = median_seconds(lambda: wire.send("/runs", body), 0.2)
    if call is None:
        return Row(f"{name}, {size} variables", ours)

    def theirs() -> np.ndarray:
        w = torch.zeros(size, dtype=torch.float64)
        optimizer = getattr(torch.optim, call.name)([w], lr=RATE, **call.arguments)
        for _ in range(STEPS):  # A gradient written by hand is faster than autograd.
            w.grad = torch.from_numpy(optimize.rosen_der(w.numpy()))
            optimizer.step()
        return w.numpy()

    agree(wire.post("/runs", body)["final"]["params"], theirs(), 1e-3)
    return Row(f"{name}, {size} variables", ours, "torch.optim", median_seconds(theirs, 0.2))


def beside_scipy(wire: Wire, name: str, size: int) -> Row:
    peer, method = SCIPY[name]
    body = base(size) | {"method": method}
    hessian = optimize.rosen_hess if name == "newton" else None

    def theirs() -> np.ndarray:
        return optimize.minimize(optimize.rosen, np.zeros(size), (), peer, optimize.rosen_der, hessian).x

    agree(wire.post("/runs", body)["final"]["params"], theirs(), 1e-3)
    ours = median_seconds(lambda: wire.send("/runs", body), 0.2)
    return Row(f"{name}, {size} variables", ours, f"SciPy {peer}", median_seconds(theirs, 0.2))


def typed_rule(wire: Wire, name: str, size: int) -> Iterator[Row]:
    """A built-in optimizer's own text, beside the compiled rule and beside the same steps in NumPy."""
    text = wire.post("/rules", {"optimizer": name})
    typed = {"name": "custom", "rule": text["rule"], "constants": text["constants"]}

    def body(optimizer: Any, steps: int) -> dict[str, Any]:
        method = {"optimizer": optimizer, "learning_rate": TYPED_RATE}
        return base(size) | {"method": method, "stop": {"max_steps": steps}, "max_points": 100}

    def in_numpy() -> np.ndarray:
        w, m, v = np.zeros((3, size))
        for t in range(1, NUMPY_STEPS + 1):
            g = optimize.rosen_der(w)
            if name == "momentum":
                m = 0.9 * m + g
                w = w - TYPED_RATE * m
            else:
                m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
                w = w - TYPED_RATE * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        return w

    def seconds(optimizer: Any, steps: int) -> float:
        return median_seconds(lambda: wire.send("/runs", body(optimizer, steps)), 0.5)

    agree(wire.post("/runs", body(typed, NUMPY_STEPS))["final"]["params"], in_numpy(), 1e-6)
    work = f"{name} as a typed rule, {size} variables, {{:,}} steps".format
    yield Row(work(LONG_STEPS), seconds(typed, LONG_STEPS), "built in", seconds(name, LONG_STEPS), 1 / 3)
    yield Row(work(NUMPY_STEPS), seconds(typed, NUMPY_STEPS), "NumPy", median_seconds(in_numpy, 0.5), 10)


def rows() -> Iterator[Row]:
    with serving() as wire:
        for size in (2, 50):
            yield from (
                beside_torch(wire, name, size)
                for name, kind in OPTIMIZERS.items()
                if not (kind.second_order or kind.needs_bounded_region)
            )
            yield from (beside_scipy(wire, name, size) for name in SCIPY)
            for name in ("momentum", "adam"):
                yield from typed_rule(wire, name, size)
