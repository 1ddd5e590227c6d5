"""The engine makes the same runs as the NumPy loop that opens docs/architecture.md."""

import re

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from tests.descents import descend, request, sweep
from tests.servers import ROOT

REFERENCE = {}
exec(
    re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S)[1], REFERENCE
)
RULES = {"gd": REFERENCE["gradient_descent"], "momentum": REFERENCE["momentum"]}
FUNCTIONS = {
    "x^2 + 3y^2 + xy": lambda w: (w[0] ** 2 + 3 * w[1] ** 2 + w[0] * w[1], np.array([[2, 1], [1, 6]]) @ w),
    "cosh(x) + cosh(2y)": lambda w: (np.cosh([1, 2] * w).sum(), [1, 2] * np.sinh([1, 2] * w)),
    "((1-x)^2 + 100(y-x^2)^2)/200": lambda w: (rosen(w) / 200, rosen_der(w) / 200),
}
STOPS = [{}, {"step_tol": 1e-4}, {"loss_tol": 1e-6}, {"grad_tol": 1e-2}]
STOPS.append({"step_tol": 1e-4, "loss_tol": 3e-7, "grad_tol": 3e-3})


def reference(formula, start, optimizer, rate, stop, decay=0.0):
    with np.errstate(all="ignore"):
        return REFERENCE["descend"](
            FUNCTIONS[formula], np.array(start), RULES[optimizer], lambda t: rate / (1 + decay * t), **stop
        )


@pytest.mark.parametrize("optimizer", RULES)
def test_single_runs(optimizer):
    draw, reasons = np.random.default_rng(0), set()
    for _ in range(60):
        formula, stop = str(draw.choice(list(FUNCTIONS))), {"max_steps": 300, **draw.choice(STOPS)}
        start, rate = draw.uniform(-1, 1, 2).tolist(), float(draw.choice([0.01, 0.03, 0.08, 50]))
        decay = float(draw.choice([0, 0.01]))
        path, stopped_by = reference(formula, start, optimizer, rate, stop, decay)
        schedule = {"name": "time", "decay": decay}
        answer = descend(formula, start, stop, rate=rate, optimizer=optimizer, schedule=schedule)
        assert answer.stopped_by == stopped_by
        np.testing.assert_allclose(answer.trajectory.params, path, rtol=1e-8, atol=1e-12)
        reasons.add(stopped_by)
    assert reasons == {"max_steps", "non_finite", "step_tol", "loss_tol", "grad_tol"}


@pytest.mark.parametrize("optimizer", RULES)
@pytest.mark.parametrize("tolerances", STOPS)
def test_the_cells_of_a_sweep(optimizer, tolerances):
    formula, stop = "x^2 + 3y^2 + xy", {"max_steps": 200, **tolerances}
    axes = [
        {"vary": "learning_rate", "from": 1e-3, "to": 30, "count": 9, "scale": "log"},
        {"vary": "start.x", "from": -2, "to": 3, "count": 5},
    ]
    body = request(formula, [0, 1], stop, optimizer=optimizer)
    cells = sweep(body | {"axes": axes, "include": ["final_params", "stopped_by"]})
    for i, j in np.ndindex(9, 5):
        rate, x = cells.axes[0].values[i], cells.axes[1].values[j]
        path, stopped_by = reference(formula, [x, 1], optimizer, rate, stop)
        assert (cells.stopped_by[i, j], cells.steps[i, j]) == (stopped_by, len(path) - 1)
        np.testing.assert_allclose(cells.final_params[i, j], path[-1], rtol=1e-8, atol=1e-12)
