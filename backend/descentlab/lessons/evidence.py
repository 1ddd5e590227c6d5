"""What a lesson's checks can ask of the engine. Everything that they see is plain JSON."""

import math
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any, get_type_hints

import numpy as np
import orjson

from descentlab.lessons.source import Setup
from descentlab.operations.context import Context
from descentlab.operations.explore.basins.basins import basins
from descentlab.operations.explore.basins.seeds import many_seeds
from descentlab.operations.explore.convexity.convexity import chord, convexity
from descentlab.operations.explore.penalties.paths import penalty_path
from descentlab.operations.explore.rates.scans import scan_rates
from descentlab.operations.explore.stationary.stationary import stationary_points
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.runs import compare, run
from descentlab.operations.sweeps.sweeps import sweep
from descentlab.problems.problem import Problem
from descentlab.schema.modelling import to_json
from descentlab.schema.validation import validated

Json = dict[str, Any]

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "sweep": sweep,
    "seeds": many_seeds,
    "basins": basins,
    "rate_scan": scan_rates,
    "penalty_path": penalty_path,
    "stationary": stationary_points,
    "chord": chord,
    "convexity": convexity,
}


def _near(a: Any, b: Any, within: float = 1e-6) -> bool:
    return bool(np.allclose(a, b, rtol=0, atol=within))


def _angle(a: list[float], b: list[float]) -> float:
    """In degrees."""
    return math.degrees(math.acos(np.clip(np.dot(a, b) / math.hypot(*a) / math.hypot(*b), -1, 1)))


def _with_shorthand(answer: Json) -> Json:
    trajectory = answer["trajectory"]
    return answer | {
        "method": answer["request"]["method"],
        "rate": answer["request"]["method"]["learning_rate"],
        "rates": trajectory["learning_rate"],
        "path": trajectory["params"],
        "losses": trajectory["loss"],
        "start": trajectory["params"][0],
        "end": answer["final"]["params"],
        "loss": answer["final"]["loss"],
        "verdict": answer["diagnosis"]["code"],
        "limit": answer["diagnosis"]["stability_limit"],
    }


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in (abs, min, max, sum, len, all, any, round, range, zip)},
    **{function.__name__: function for function in (math.sqrt, math.exp, math.log)},
    "mean": statistics.fmean,
    "median": statistics.median,
    "near": _near,
    "angle": _angle,
    "distance": math.dist,
    "norm": lambda vector: math.hypot(*vector),
    "minus": lambda a, b: np.subtract(a, b).tolist(),
    "eigenvalues": lambda matrix: np.linalg.eigvalsh(matrix).tolist(),
}


class Evidence:
    """Asks the engine, and asks nothing twice."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._answers: dict[tuple[Callable[..., Any], bytes], Json] = {}

    def runs(self, setup: Setup) -> list[Json]:
        return [_with_shorthand(answer) for answer in self._ask(compare, {}, setup.request)["runs"]]

    def functions(self) -> dict[str, Callable[..., Any]]:
        """Those that ask the engine take a run, whose request they start from."""
        return {
            **_ARITHMETIC,
            **{name: partial(self._about, operation) for name, operation in _OPERATIONS.items()},
            "rerun": lambda base, **changes: _with_shorthand(self._about(run, base, **changes)),
            "loss": lambda base, point: self._problem(base).at(np.array(point))[0],
            "gradient": lambda base, point: self._problem(base).at(np.array(point))[1].tolist(),
            "hessian": lambda base, point: self._problem(base).hessian(np.array(point)).tolist(),
        }

    def _problem(self, base: Json) -> Problem:
        return self._context.problem(validated(RunRequest, base["request"]))

    def _about(self, operation: Callable[..., Any], base: Json, /, **changes: Any) -> Json:
        return self._ask(operation, base["request"], changes)

    def _ask(self, operation: Callable[..., Any], inherited: Json, given: Json) -> Json:
        model = get_type_hints(operation)["request"]
        body = {name: value for name, value in inherited.items() if name in model.model_fields} | given
        key = (operation, to_json(body))
        if key not in self._answers:
            self._answers[key] = orjson.loads(to_json(operation(validated(model, body), self._context)))
        return self._answers[key]
