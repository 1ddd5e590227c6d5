"""Another rate, setting or built-in optimizer that gives a path."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

import numpy as np
from pydantic import ValidationError

from descentlab.defaults.planning import check_fit
from descentlab.engine.plan import Plan
from descentlab.messages.errors import InputError
from descentlab.methods.method import LineSearch
from descentlab.methods.optimizer import Optimizer
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.operations.reviews.following import Code, Trials, Walker
from descentlab.operations.reviews.mistakes import with_method
from descentlab.operations.reviews.precision import Points

_FITTED_STEPS = 12, 200  # A first look, and a closer one if that is promising.
_UNEXPLAINED = 0.25  # Of the steps' length. With more than this left over, no rate will do.
_RATE_DIGITS = 1, 2, 3, 4, 6, 9
_USUAL_MEMORIES = 0.9, 0.99, 0.999, 0.95, 0.8, 0.7, 0.5, 0.1
_USUAL_EPS = 0.0, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-10
_FAMILIAR = "gd", "momentum", "nesterov", "adam", "rmsprop", "adagrad", "newton"  # Where several would do.


def _likely_rate(code: Code, points: Points, steps: int) -> float | None:
    """By least squares, since from the given points each update is in proportion to the rate."""
    values, rounding = points.values[: steps + 1], points.rounding[: steps + 1]
    plan, walker = code.plan, Walker(code)
    moves = np.array([walker.move(w, onward) for w, onward in pairwise(values)])
    made = np.diff(values, axis=0)
    ratio = np.vdot(moves, made) / np.vdot(moves, moves)
    allowed = _UNEXPLAINED * np.linalg.norm(made) + 2 * np.linalg.norm(rounding)
    return (
        plan.rate * ratio if 0 < ratio < np.inf and np.linalg.norm(made - ratio * moves) <= allowed else None
    )


def at_fitting_rate(code: Code, trials: Trials) -> Plan | None:
    """With the shortest rate that gives the path. One number alone would fit any, and so shows nothing."""
    plan, points = code.plan, trials.points
    if points.values[1:].size < 2 or plan.method.line_search != "none":
        return None
    for steps in _FITTED_STEPS:
        if not (rate := _likely_rate(code, points, steps)):
            return None
        for short in dict.fromkeys(float(f"{rate:.{digits}g}") for digits in _RATE_DIGITS):
            other = replace(with_method(plan, learning_rate=short), rate=short)
            if trials.gives(code._replace(plan=other)):
                return other
        if steps >= len(points.values):
            break
    return None


def _usual_values(optimizer: Optimizer, name: str) -> tuple[Any, ...]:
    kind = type(optimizer).model_fields[name].annotation
    if get_origin(kind) is Literal:
        return get_args(kind)
    if kind is bool:
        return True, False
    if name == "eps":
        return _USUAL_EPS
    return _USUAL_MEMORIES if name in ("momentum", "rho", "beta1", "beta2") else ()


def other_settings(optimizer: Optimizer) -> Iterator[Optimizer]:
    settings = vars(optimizer)
    changes = [{name: value} for name in settings for value in _usual_values(optimizer, name)]
    if "beta2" in settings:
        changes.insert(0, {"beta1": settings["beta2"], "beta2": settings["beta1"]})
    for change in changes:
        if settings | change != settings:
            with suppress(ValidationError):
                yield type(optimizer)(**settings | change)


def other_optimizers(plan: Plan) -> Iterator[Plan]:
    """The plan's own with another line search. Then the rest, with the settings they share, and without."""
    own = plan.method.optimizer
    for search in get_args(LineSearch):
        other = with_method(plan, line_search=search)
        with suppress(InputError):
            check_fit(plan.problem, other.method, ())
            yield from [other] * (search != plan.method.line_search)
    chosen = own.model_dump(exclude_defaults=True)
    for name in dict.fromkeys([*_FAMILIAR, *OPTIMIZERS]):
        kind = OPTIMIZERS[name]
        if name in (own.name, "custom"):
            continue
        shared = {field: value for field, value in chosen.items() if field in kind.model_fields}
        for settings in [shared] * bool(shared) + [{}]:
            for search in dict.fromkeys(["none", kind.line_search]):
                with suppress(ValidationError, InputError):
                    other = with_method(plan, optimizer=kind(**settings), line_search=search)
                    check_fit(plan.problem, other.method, ())
                    yield (
                        other
                        if search == "none"
                        else replace(with_method(other, learning_rate=1.0), rate=1.0)
                    )
