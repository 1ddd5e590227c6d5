"""Each run's distance to the minimum, and its error along the axes of the Hessian there."""

import math

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Path
from descentlab.engine.plan import AFFORDABLE_CURVATURE, Plan
from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.convergence.models import ConvergenceAnswer, HessianAxis, RunConvergence, Theory
from descentlab.operations.convergence.theory import Bowl, axis_rates, floor_of, powers, theory_of
from descentlab.operations.runs.comparing import plan_comparison
from descentlab.operations.runs.models import ComparisonRequest
from descentlab.operations.runs.runs import Finished, carry_out, rows_seen
from descentlab.outcome.downhill import follow_downhill
from descentlab.outcome.point import Point

_AXES_AT_EACH_END = 3
_SINGULAR = 1e-13  # Of the greatest curvature. The eigenvalues' own rounding is a thousandth of this.
_POLISHING_STEPS = 2  # From eight digits, Newton's method needs one to reach them all.


def _bowl(plan: Plan, path: Path) -> Bowl | None:
    """The minimum downhill from the run's end, or from its start if that is lower."""
    problem, origin = plan.problem, path.params[-1 if path.loss[-1] <= path.loss[0] else 0]
    lead = follow_downhill(problem, origin, AFFORDABLE_CURVATURE)
    if not (lead and lead.arrived):
        return None
    point = Point(problem, lead.w, AFFORDABLE_CURVATURE)
    for _ in range(_POLISHING_STEPS * (problem.smooth and not problem.terms)):
        closer = Point(problem, point.w + point.newton(plan.start)[1], AFFORDABLE_CURVATURE)
        point = closer if closer.gradient_norm < point.gradient_norm else point
    if point.hessian is None:
        return None
    curvatures, axes = np.linalg.eigh(point.hessian)
    is_minimum = point.face.eigenvalues[0] >= -_SINGULAR * abs(curvatures[-1])
    level = len(
        problem.level_groups
    )  # Softmax ignores so many directions, and no gradient has a part in them.
    return Bowl(point.w, curvatures[level:], axes[:, level:]) if is_minimum else None


def _axes(path: Path, bowl: Bowl, rates: Vector | None) -> list[HessianAxis]:
    places = range(len(bowl.curvatures))
    axes = []
    for at in sorted({*places[:_AXES_AT_EACH_END], *places[-_AXES_AT_EACH_END:]}):
        direction = bowl.axes[:, at] * math.copysign(1, (path.params[0] - bowl.w) @ bowl.axes[:, at])
        error, rate = (path.params - bowl.w) @ direction, None if rates is None else rates.item(at)
        theory = None if rate is None else powers(error[0], rate, path.step, floor_of(path, bowl))
        axes.append(
            HessianAxis(
                curvature=bowl.curvatures[at], direction=direction, error=error, rate=rate, theory=theory
            )
        )
    return axes


def _sentence(theory: Theory | str, condition: float | None) -> str:
    if isinstance(theory, str):
        return say(f"convergence.{theory}")
    # A rate near 1 is told by its distance from 1.
    digits = 3 + min(12, max(0, int(-math.log10(abs(1 - theory.rate) or 1))))
    return say(f"convergence.{theory.kind}", rate=f"{theory.rate:.{digits}g}", condition=condition)


def _convergence(finished: Finished) -> RunConvergence:
    plan, path = finished.descent.plan, finished.path.thinned(finished.max_points)
    bowl = _bowl(plan, path)
    distance = condition = None
    theory: Theory | str = "no_minimum"
    axes = []
    if bowl:
        distance, theory = (
            np.hypot.reduce(np.abs(path.params - bowl.w), axis=1),
            "has_terms" if plan.problem.terms else "not_a_bowl",
        )
    if bowl and distance is not None and plan.problem.smooth and not plan.problem.terms:
        if bowl.curvatures[0] > _SINGULAR * bowl.curvatures[-1]:
            condition = bowl.curvatures[-1] / bowl.curvatures[0]
            theory = theory_of(plan, path, bowl, distance)
        is_separable = isinstance(theory, Theory) and plan.problem.quadratic
        axes = _axes(path, bowl, axis_rates(plan, bowl) if is_separable else None)
    return RunConvergence(
        step=path.step,
        rows_seen=rows_seen(plan, path),
        minimum=bowl.w if bowl else None,
        condition_number=condition,
        distance=distance,
        axes=axes,
        theory=theory if isinstance(theory, Theory) else None,
        message=_sentence(theory, condition),
    )


def convergence(request: ComparisonRequest, context: Context) -> ConvergenceAnswer:
    """How each run of a comparison closes in on its minimum, with theory's rate where theory applies."""
    return ConvergenceAnswer(runs=carry_out(*plan_comparison(request, context), _convergence))
