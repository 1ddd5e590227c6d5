"""`descentlab` with two more routes for a comparison on Rosenbrock's function: the peer, and a bound."""

import sys
from typing import Any

import numpy as np

from descentlab.api.operations import expose
from descentlab.api.routes.runs import router
from descentlab.cli import main
from descentlab.operations.context import Context
from descentlab.operations.runs.models import ComparisonAnswer, ComparisonRequest
from descentlab.operations.runs.runs import compare


def rosenbrock(w: np.ndarray) -> tuple[float, np.ndarray]:
    x, y = w
    bend = y - x * x
    return (1 - x) ** 2 + 100 * bend**2, np.array([-2 * (1 - x) - 400 * x * bend, 200 * bend])


def descend(name: str, rate: float, start: Any, steps: int) -> dict[str, Any]:
    w, m, v = np.array(start, float), np.zeros(2), np.zeros(2)
    params, losses, gradients = np.empty((steps + 1, 2)), np.empty(steps + 1), np.empty((steps + 1, 2))
    for t in range(1, steps + 2):
        losses[t - 1], g = rosenbrock(w)
        params[t - 1], gradients[t - 1] = w, g
        if name == "gd":
            w = w - rate * g
        elif name == "momentum":
            m = 0.9 * m + g
            w = w - rate * m
        elif name == "rmsprop":
            v = 0.99 * v + 0.01 * g * g
            w = w - rate * g / (np.sqrt(v) + 1e-8)
        else:
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
            w = w - rate / (1 - 0.9**t) * m / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return {"trajectory": {"params": params, "loss": losses, "grad_norm": np.linalg.norm(gradients, axis=1)}}


def compare_by_numpy(request: ComparisonRequest, context: Context) -> dict[str, Any]:
    """The same paths, with no stopping rule and no verdict."""
    steps = request.stop.max_steps
    return {
        "runs": [descend(m.optimizer.name, m.learning_rate, request.start, steps) for m in request.methods]
    }


KEPT: list[ComparisonAnswer] = []


def repeat_first_answer(request: ComparisonRequest, context: Context) -> ComparisonAnswer:
    """What HTTP, validation and JSON cost by themselves."""
    if not KEPT:
        KEPT.append(compare(request, context))
    return KEPT[0]


if __name__ == "__main__":
    expose(router, "/numpy", compare_by_numpy, "The peer")
    expose(router, "/kept", repeat_first_answer, "The bound")
    sys.exit(main())
