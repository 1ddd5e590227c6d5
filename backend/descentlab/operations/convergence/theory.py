"""The rate that theory gives a run, where its assumptions hold."""

from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.engine.descent import Path
from descentlab.engine.plan import Plan
from descentlab.operations.convergence.models import Theory
from descentlab.outcome.case import is_noisy

_NEARLY_QUADRATIC = 0.1  # The share by which the Hessian at the minimum may misjudge the way there.
_FEWEST_NEAR_POINTS = 3
_ROUNDING = 1e-13  # Of the path's size. Smaller errors are the arithmetic's.


class Bowl(NamedTuple):
    """A minimum, with the eigenvalues (ascending) and eigenvectors (columns) of its Hessian."""

    w: Vector
    curvatures: Vector
    axes: Matrix


def floor_of(path: Path, bowl: Bowl) -> float:
    return _ROUNDING * float(np.abs([*bowl.w, *path.params[0]]).max())


def powers(first: float, rate: float, steps: Integers, floor: float) -> Vector:
    values = first * rate ** steps.astype(float)
    return np.where((steps >= 0) & (values > floor), values, np.nan)


def obstacle(plan: Plan) -> str | None:
    """The key of the sentence that says which assumption fails."""
    method = plan.method
    if is_noisy(plan.problem, method) or method.clip:
        return "noisy"
    if method.line_search == "none" and (method.schedule.rate or method.schedule.warmup > 1):
        return "scheduled"
    return "no_rate" if method.optimizer.added_curvature() else None


def axis_rates(plan: Plan, bowl: Bowl) -> Vector | None:
    method = plan.method
    return method.optimizer.contraction(plan.rate, bowl.curvatures) if method.line_search == "none" else None


def _first_near(plan: Plan, path: Path, bowl: Bowl) -> int | None:
    """The point from which on the gradient is the one that the quadratic at the minimum would have."""
    errors = (path.params - bowl.w) @ bowl.axes
    implied = plan.problem.gradients(path.params)[1] @ bowl.axes / bowl.curvatures
    distance, gap = np.linalg.norm(errors, axis=1), np.linalg.norm(implied - errors, axis=1)
    noise = floor_of(path, bowl) * bowl.curvatures[-1] / bowl.curvatures[0]
    far = np.flatnonzero(~(gap <= _NEARLY_QUADRATIC * distance + noise))
    first = int(far[-1]) + 1 if len(far) else 0
    return first if first <= len(distance) - _FEWEST_NEAR_POINTS else None


def theory_of(plan: Plan, path: Path, bowl: Bowl, distance: Vector) -> Theory | str:
    """Or the key of the sentence that says why there is none. The Hessian is positive definite."""
    method, is_quadratic = plan.method, plan.problem.quadratic
    if key := obstacle(plan):
        return key
    rates, condition = axis_rates(plan, bowl), bowl.curvatures[-1] / bowl.curvatures[0]
    searched = method.optimizer.searched_bound(condition) if method.line_search == "exact" else None
    if rates is not None:
        factor, rate = 1.0, float(rates.max())
    elif searched and is_quadratic:
        factor, rate = searched
    else:
        return "no_rate"
    first = 0 if is_quadratic else _first_near(plan, path, bowl)
    if first is None or (rate >= 1 and not is_quadratic):
        return "not_near"
    line = powers(factor * distance[first], rate, path.step - path.step[first], floor_of(path, bowl))
    is_bound = searched or not method.optimizer.state
    return Theory(
        kind="local" if not is_quadratic else "bound" if is_bound else "asymptotic", rate=rate, distance=line
    )
