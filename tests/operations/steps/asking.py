"""Short ways to ask about a run's steps in process."""

import numpy as np

from descentlab.operations.context import Context
from descentlab.operations.steps import arithmetic, checking
from descentlab.operations.steps.models import CheckRequest, IterationsRequest, StepRequest
from tests.descents import STORE, regression, request

LECTURE = request("x1^2+x1x2+x2x3+x3^3", [1, 1, 1], rate=0.1)
X = np.linspace(0.5, 4, 11)
Y = 1 + 0.8 * X + np.sin(5 * X) / 3
LINE = regression({"x": X, "y": Y}, scaling="none")


def step(body, at=0, **fields):
    return arithmetic.step(StepRequest(**body, step=at, **fields), Context(STORE))


def iterations(body, at=0, **fields):
    return arithmetic.iterations(IterationsRequest(**body, step=at, **fields), Context(STORE)).iterations


def check(body, answer, quantity="point", at=0, **fields):
    return checking.check_step(
        CheckRequest(**body, answer=answer, quantity=quantity, step=at, **fields), Context(STORE)
    )
