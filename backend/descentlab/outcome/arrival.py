"""Whether a run ended at a stationary point, and of which kind."""

import math
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.convergence import ARRIVED_SHARE
from descentlab.outcome.curvature import curvature_at, kind_of
from descentlab.outcome.faces import FaceProblem
from descentlab.outcome.kinks import cancelling_gradients, is_above_jump, judge_kink
from descentlab.outcome.models import Code
from descentlab.outcome.point import Point
from descentlab.problems.regression.regression import Regression

_FIT_TO_GAIN = 0.01  # Of its loss. A large intercept can be close by its journey, and still miss the data.
_KINK_TO_GAIN = 0.1  # Of that, since a kink's distance bounds the gain only roughly.
_EXACT_ERROR = 1e-3  # Of the target's own spread.
_PERFECT_FIT = 1e-22  # Of the first loss: each error is then down to its last digits.
_CLOSER_LOOKS = 3  # Newton steps, after which a true curvature is steady however faint it is.
_NO_JOURNEY = 1e-9  # Of the parameters' size.
_RESOLVED = 1e-4  # Of their size: the length that stands in for a journey, far from the origin.
_BESIDE = 10 * ARRIVED_SHARE  # Of the journey. A boundary or a zero so near may be where the run belongs.
_ROUNDING, _LAST_DIGITS = 1e-12, 1e-15  # Of the loss: what a run's steps, and one evaluation, can blur.
_WAYS_DOWN = np.outer(np.geomspace(1e-3, 1e-7, 5), [1, -1]).ravel()  # Of the journey.
_BORROWED = 0.01  # Of the longest journey, for a parameter that hardly moved.


class Arrival(NamedTuple):
    code: Code
    sentence: str  # Its key in the `verdict` area of the catalogue.
    way_down: Vector | None = None  # From a saddle or a maximum.
    zeros: int = 0  # Parameters that an L1 penalty holds there.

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
    if problem.classifies:
        return _FIT_TO_GAIN * point.loss
    spread = problem.selection.target.spread
    error = math.sqrt(problem.squared_error(point.w) / problem.rows)
    is_exact = error <= _EXACT_ERROR * (spread.deviation or spread.size)
    return math.inf if is_exact else _FIT_TO_GAIN * point.loss


def _by_curvature(point: Point, step: Vector, start: Vector) -> Arrival:
    problem, unit = point.problem, unit_of(start, point.w)
    signs, axes = np.zeros(len(unit)), np.eye(len(unit))
    for _ in range(_CLOSER_LOOKS):
        if point.hessian is None:
            break
        (signs,), (axes,) = curvature_at(
            problem, point.w[None], point.hessian[None], step[None], unit, problem.level_groups
        )
        if signs.all() or problem.quadratic or problem.convex or not step.any():
            break
        point = Point(problem, point.w + step, point.allowance)
        step = point.newton(start)[1]
    kind = kind_of(signs)
    if kind == "degenerate" and problem.quadratic and signs.min() < 0:  # A ridge, as exact as any peak.
        kind = "maximum"
    if kind == "minimum" and len(problem.level_groups):
        return Arrival(kind, "minimum_softmax")
    if kind != "degenerate":
        return Arrival(kind, kind, None if kind == "minimum" else axes[0])
    # A level direction is part of a minimum only where the loss is known to be convex.
    if problem.convex and (problem.rows or (problem.quadratic and signs.any())):
        return Arrival("minimum", "minimum_not_unique")
    return Arrival("flat", "flat_convex" if problem.convex else "flat")


def _on_nearby_face(point: Point, start: Vector) -> Point:
    """Some methods close in on a boundary or a zero without touching it, or jitter off a zero in rounding."""
    l1 = point.problem.terms.l1.max() if point.problem.terms else 0.0
    unseen = _ROUNDING * abs(point.loss) / (l1 or math.inf)
    seen = point.on_face(start, np.maximum(_BESIDE * unit_of(start, point.w), unseen))
    face = seen.problem
    if isinstance(face, FaceProblem) and np.abs(face.nearest - point.w).max() <= unseen:
        return Point(face, face.nearest, point.allowance)
    return seen


def _on_face(point: Point, face: FaceProblem, found: Arrival, start: Vector) -> Arrival:
    """What was found along a face, in the terms of the problem itself."""
    problem, way = point.problem, found.way_down
    if (
        way is not None
    ):  # A boundary or a zero that exerts no force isn't part of the face, but may bar the way.
        ways = np.outer(_WAYS_DOWN, way / np.abs(way / unit_of(start, point.w)).max())
        losses = problem.losses(problem.project(point.w + ways))
        if not (losses < point.loss - _LAST_DIGITS * abs(point.loss)).any():
            return Arrival("flat", "flat")
        found = found._replace(way_down=ways[np.nanargmin(losses)])
    if found.sentence == found.code != "flat" and (face.on_boundary or face.zeros):
        place = "held" if way is not None else "boundary" if face.on_boundary else "zeros"
        return found._replace(sentence=f"{'minimum' if way is None else 'saddle'}_{place}", zeros=face.zeros)
    return found


def _by_newton(point: Point, seen: Point, start: Vector, converged: bool) -> Arrival | None:
    """`seen` is the point itself, or the same on a face."""
    shortfall, step = seen.newton(start)
    is_close = converged or (
        shortfall <= 1
        and point.loss - seen.loss - 0.5 * float(seen.gradient @ step) <= _loss_that_matters(point)
        and seen.is_stationary(start)
    )
    found = _by_curvature(seen, step, start) if is_close else None
    return (
        _on_face(point, seen.problem, found, start)
        if found and isinstance(seen.problem, FaceProblem)
        else found
    )


def _at_kink(point: Point, start: Vector) -> Arrival | None:
    unit = unit_of(start, point.w)
    # Without a journey, "near" would depend on the origin. So such a run must stand on the kink itself.
    if not _has_moved(start, point.w):
        if cancelling_gradients(point, _NO_JOURNEY * unit) is None:
            return None
        unit = 1 + _RESOLVED * np.abs(point.w)
    radius = ARRIVED_SHARE * (np.minimum(unit, point.problem.terms.extent) if point.problem.terms else unit)
    if (matters := _KINK_TO_GAIN * _loss_that_matters(point)) < math.inf:
        # The other side of the kink may be far steeper than this one.
        beyond = point.problem.at(point.w - radius * np.sign(point.gradient))[1]
        if (gain := float(np.maximum(np.abs(point.gradient), np.abs(beyond)) @ radius)) > matters:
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
    smooth = _by_newton(point, point.on_face(start), start, converged)
    if not smooth and problem.terms:
        smooth = _by_newton(point, _on_nearby_face(point, start), start, False)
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
