"""Calls an operation in process, and gives its answer as a client would get it."""

import json
from typing import get_type_hints

import numpy as np

from descentlab.operations.context import Context
from descentlab.problems.presets import presets
from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import to_json
from tests.descents import STORE, function, post, regression

X = np.linspace(-3, 3, 40)
_NOISE = np.random.default_rng(1).normal(size=40)
LINE = regression({"x": X, "y": 2 * X + 1 + _NOISE})
WAVE = regression(
    {"x": X, "y": np.sin(2 * X) + 0.1 * _NOISE}, model={"name": "formula", "formula": "a sin(b x)"}
)
BATCHES = {"variant": "minibatch", "batch_size": 8}


def ask(operation, problem, watch=None, **fields):
    """`problem` may be a preset's name or a formula."""
    if isinstance(problem, str):
        problem = {"kind": "function", "preset": problem} if problem in presets() else function(problem)
    request = get_type_hints(operation)["request"].model_validate({"problem": problem, **fields})
    return json.loads(to_json(operation(request, Context(STORE, watch or Watch()))))


def square(reach):
    return {"x": [-reach, reach], "y": [-reach, reach]}


def single(request, **changes):
    """The one run of an answer's `request`, with some of its fields or its method's replaced."""
    own = {name: changes.pop(name) for name in ("start", "seed", "stop") if name in changes}
    return post({**request, **own, "method": {**request["method"], **changes}})
