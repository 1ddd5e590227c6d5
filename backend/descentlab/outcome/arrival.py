"""Whether a run ended at a stationary point, and of which kind."""

import math
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.convergence import ARRIVED_SHARE
from descentlab.outcome.curvature import curvature_at, kind_of
from descentlab.outcome.kinks import cancelling_gradients, is_above_jump, judge_kink
from descentlab.outcome.models import Code
from descentlab.outcome.point import Point
from descentlab.problems.regression.regression import Regression

_FIT_TO_GAIN = 0.01  # Of its loss. A large intercept can be close by its journey, and still miss the data.
_EXACT_ERROR = 1e-3  # Of the target's own spread.
_PERFECT_FIT = 1e-22  # Of the first loss: each error is then down to its last digits.
_CLOSER_LOOKS = 3  # Newton steps, after which a true curvature is steady however faint it is.
_NO_JOURNEY = 1e-9  # Of the parameters' size.
_BORROWED = 0.01  # Of the longest journey, for a parameter that hardly moved.


class Arrival(NamedTuple):
    code: Code
    sentence: str  # Its key in the `verdict` area of the catalogue.
    way_down: Vector | None = None  # From a saddle or a maximum.

    @property
    def is_restful(self) -> bool:
        """Nothing was found that is lower."""
        return self.way_down is None


def _has_moved(start: Vector, w: Vector) -> bool:
    return bool(np.abs(w - start).max() > _NO_JOURNEY * np.abs(w).max())


def unit_of(start: Vector, w: Vector) -> Vector:
    """A length for each parameter: its journey or, for a run that never moved, its size."""
    journey = np.abs(w - start)
    return np.maximum(journey, _BORROWED * journey.max()) if _has_moved(start, w) else np.abs(w) + 1


def _loss_that_matters(point: Point) -> float:
    """The least gain that keeps a fit from counting as finished."""
    problem = point.problem
    if not isinstance(problem, Regression):
        return math.inf
    spread = problem.selection.target.spread
    error = math.sqrt(problem.squared_error(point.w) / problem.rows)
    is_exact = not problem.classifies and error <= _EXACT_ERROR * (spread.deviation or spread.size)
    return math.inf if is_exact else _FIT_TO_GAIN * point.loss


def _by_curvature(point: Point, step: Vector, start: Vector) -> Arrival:
    problem, unit = point.problem, unit_of(start, point.w)
    signs, axes = np.zeros(len(unit)), np.eye(len(unit))
    for _ in range(_CLOSER_LOOKS):
        if point.hessian is None:
            break
        (signs,), (axes,) = curvature_at(problem, point.w[None], point.hessian[None], step[None], unit)
        if signs.all() or problem.quadratic or problem.convex or not step.any():
            break
        point = Point(problem, point.w + step, point.allowance)
        step = point.newton(start)[1]
    kind = kind_of(signs)
    if kind == "degenerate" and problem.quadratic and signs.min() < 0:  # A ridge, as exact as any peak.
        kind = "maximum"
    if kind != "degenerate":
        return Arrival(kind, kind, None if kind == "minimum" else axes[0])
    # A level direction is part of a minimum only where the loss is known to be convex.
    if problem.convex and (problem.rows or (problem.quadratic and signs.any())):
        return Arrival("minimum", "minimum_not_unique")
    return Arrival("flat", "flat_convex" if problem.convex else "flat")


def _at_kink(point: Point, start: Vector) -> Arrival | None:
    unit = unit_of(start, point.w)
    # Without a journey, "near" would depend on the origin. So such a run must stand on the kink itself.
    if not _has_moved(start, point.w) and cancelling_gradients(point, _NO_JOURNEY * unit) is None:
        return None
    radius = ARRIVED_SHARE * unit
    if (gain := float(np.abs(point.gradient) @ radius)) > (matters := _loss_that_matters(point)):
        radius *= matters / gain
    if not (found := judge_kink(point, radius)):
        return None
    code, way_down = found
    if code == "flat":
        return Arrival(code, code)
    return Arrival(
        code,
        f"{code}_kink" if point.gradient_norm or way_down.any() else "minimum_level",
        way_down if way_down.any() else None,
    )


def arrival(point: Point, start: Vector, first_loss: float, converged: bool) -> Arrival | None:
    """For the end of a run from `start`. If its stopping rule said `converged`, only the kind is open."""
    problem = point.problem
    if problem.least_squares and not problem.convex and point.loss <= _PERFECT_FIT * first_loss:
        return Arrival("minimum", "minimum_perfect_fit")
    shortfall, step = point.newton(start)
    is_close = converged or (
        shortfall <= 1
        and -0.5 * float(point.gradient @ step) <= _loss_that_matters(point)
        and point.is_stationary(start)
    )
    smooth = _by_curvature(point, step, start) if is_close else None
    may_jump = smooth and smooth.is_restful and not (problem.smooth or problem.convex or problem.rows)
    if may_jump and is_above_jump(point, ARRIVED_SHARE * unit_of(start, point.w)):
        return Arrival("flat", "flat_above_jump")
    if problem.smooth or (smooth and point.gradient_norm and smooth.code != "flat"):
        return smooth
    # At a kink the slope counts as zero, and the Hessian knows only of the smooth terms.
    kink = _at_kink(point, start)
    # Under a large constant the losses around can all look alike, while the Hessian still shows a way down.
    is_clearer = (
        smooth and kink and (smooth.code == kink.code or (kink.code == "flat" and not smooth.is_restful))
    )
    return smooth if is_clearer or not kink else kink
