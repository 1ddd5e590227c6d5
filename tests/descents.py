"""Short ways to run descents in process."""

from pathlib import Path

from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.operations.context import Context
from descentlab.operations.runs import runs
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.sweeps import sweeps
from descentlab.operations.sweeps.models import SweepRequest
from descentlab.tables.storing.store import DatasetStore

STORE = DatasetStore(Path("never-written"))


def function(formula):
    return {"kind": "function", "formula": formula}


def regression(data, **fields):
    return {"kind": "regression", "data": {k: list(v) for k, v in data.items()}, "target": "y", **fields}


def within_reach(problem, optimizer):
    """In a wide region, for an optimizer that needs one. `problem` may be a formula."""
    if not OPTIMIZERS[optimizer].needs_bounded_region:
        return problem
    problem = function(problem) if isinstance(problem, str) else problem
    return problem | {"constraint": {"name": "ball", "radius": 8}}


def request(problem, start=None, stop=None, seed=0, max_points=1000, rate=None, **method):
    """`problem` may be a formula, and `stop` a number of steps."""
    body = {
        "problem": function(problem) if isinstance(problem, str) else problem,
        "start": start,
        "method": {"learning_rate": rate, **method},
        "seed": seed,
        "max_points": max_points,
    }
    if stop is not None:
        body["stop"] = {"max_steps": stop} if isinstance(stop, int) else stop
    return body


def post(body):
    return runs.run(RunRequest.model_validate(body), Context(STORE))


def descend(*args, **kwargs):
    return post(request(*args, **kwargs))


def sweep(body):
    return sweeps.sweep(SweepRequest.model_validate(body), Context(STORE))


def patched(target, patch):
    """A JSON merge patch (RFC 7396)."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = patched(merged.get(key), value)
    return merged


def cured(answer):
    return post(patched(answer.request.model_dump(), answer.diagnosis.cure.patch))
