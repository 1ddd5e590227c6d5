"""The inequality that defines convexity, on one chord, and a search for a chord that breaks it."""

import math
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.explore.convexity.models import (
    ChordAnswer,
    ChordRequest,
    ConvexityAnswer,
    Inequality,
)
from descentlab.operations.explore.region import Region, point_of, region_of
from descentlab.operations.explore.stationary.models import RegionRequest
from descentlab.outcome.curvature import hessian_nanoseconds, hessians_at
from descentlab.problems.problem import Problem

_ROUNDING = 1e-13
_DRAG_NANOSECONDS = 8e6
_MOST_POINTS, _FEWEST_POINTS = 201, 21
_SEARCH_NANOSECONDS = 4e7
_MOST_CHORDS, _FEWEST_CHORDS = 20_000, 60
_MOST_HESSIANS = 200
_MOST_SUSPECTS = 12
_MARGIN = 0.04  # Of the view, so that a chord's ends can be seen and taken hold of.
_HALF_LENGTHS = 0.4 * 0.25 ** np.arange(6)


def _between(a: Matrix, b: Matrix, t: Any) -> Matrix:
    t = np.asarray(t)[..., None]
    return t * a + (1 - t) * b


def _excess(problem: Problem, a: Matrix, b: Matrix, t: float) -> Vector:
    """By how much the function is above each chord, less what rounding could explain."""
    at_a, at_b, left = problem.losses(np.concatenate([a, b, _between(a, b, t)])).reshape(3, -1)
    return left - (t * at_a + (1 - t) * at_b) - _ROUNDING * (np.abs(at_a) + np.abs(at_b) + np.abs(left))


def _breaks(problem: Problem, a: Vector, b: Vector, t: float) -> bool:
    """Whether the inequality fails, and not through rounding.

    A formula that cancels large terms has errors far above the last digit of its value. Those don't survive
    a slight move of the ends, or else don't show in the slope, which a convex function never lets fall.
    """
    if problem.convex or not 0 < _excess(problem, a[None], b[None], t).item() < math.inf:
        return False
    moves = np.random.default_rng(0).uniform(0, 1e-5, (2, 8))
    excess = _excess(problem, _between(a, b, 1 - moves[0]), _between(a, b, moves[1]), t)
    if not excess.min() > 0.5 * excess.max() > 0:
        return False
    # Ever closer to t from both sides, so that a narrow peak there isn't stepped over.
    closing = 0.5 ** np.arange(1, 24)
    along = np.sort(np.concatenate([np.linspace(0, 1, 17), t * (1 - closing), t + (1 - t) * closing]))
    gradients = problem.gradients(_between(a, b, along))[1]
    slopes, sizes = gradients @ (a - b), np.abs(gradients) @ np.abs(a - b)
    return bool((np.fmax.accumulate(slopes - _ROUNDING * sizes) > slopes + _ROUNDING * sizes).any())


def _inequality(problem: Problem, a: Vector, b: Vector, t: float) -> Inequality:
    point = _between(a, b, t)
    at_a, at_b, left = problem.losses([a, b, point]).tolist()
    right = t * at_a + (1 - t) * at_b
    holds = not _breaks(problem, a, b, t) if math.isfinite(left) and math.isfinite(right) else None
    return Inequality(
        a=a, b=b, t=t, point=point, loss_a=at_a, loss_b=at_b, left=left, right=right, holds=holds
    )


def _profile(problem: Problem, a: Vector, b: Vector) -> tuple[Vector, Vector, Vector]:
    """Values of t, and both sides of the inequality at each."""
    count = next(
        (n for n in (_MOST_POINTS, 51) if n * problem.gradient_cost < _DRAG_NANOSECONDS), _FEWEST_POINTS
    )
    along = np.arange(count) / (count - 1)
    function = problem.losses(_between(a, b, along))
    return along, function, along * function[-1] + (1 - along) * function[0]


def _worst(along: Vector, function: Vector, line: Vector) -> float:
    return along.item(np.nan_to_num(function - line, nan=-np.inf, posinf=-np.inf).argmax())


def chord(request: ChordRequest, context: Context) -> ChordAnswer:
    """The function along the segment between two points, beside the chord, and both at one place t."""
    problem = context.problem(request)
    a, b = point_of(problem, request.a, ("a",)), point_of(problem, request.b, ("b",))
    with np.errstate(all="ignore"):
        here = _inequality(problem, a, b, request.t)
        along, function, line = _profile(problem, a, b)
        worst = _worst(along, function, line)
        breaks_at = worst if _breaks(problem, a, b, worst) else request.t if here.holds is False else None
    if here.holds is False:
        sentence = "broken"
    elif breaks_at is not None:
        sentence = "broken_elsewhere"
    else:
        sentence = "holds" if here.holds and np.isfinite(function).all() else "undefined"
    return ChordAnswer(
        **vars(here),
        along=along,
        function=function,
        chord=line,
        breaks_at=breaks_at,
        message=say(f"explore.chord_{sentence}", t=breaks_at),
    )


def _random_chords(region: Region, count: int) -> tuple[Matrix, Matrix]:
    """As shares of the view. Half are long, and the rest of every length down to a thousandth of it."""
    generator = np.random.default_rng(0)
    a, b = generator.uniform(0, 1, (2, count, len(region.axes)))
    return a, a + (b - a) * np.minimum(1.0, 10 ** generator.uniform(-3, 3, (count, 1)))


def _curved_chords(region: Region) -> tuple[Matrix, Matrix]:
    """Along the direction of least curvature, which in a narrow valley chance would never hit."""
    problem, axes, span = region.problem, region.axes, region.high - region.low
    count = int(min(_MOST_HESSIANS, _SEARCH_NANOSECONDS / hessian_nanoseconds(problem)))
    centres = np.random.default_rng(1).uniform(0, 1, (count, len(axes)))
    curvatures = hessians_at(problem, region.points(centres))[:, axes][:, :, axes] * span * span[:, None]
    values, vectors = np.linalg.eigh(np.nan_to_num(curvatures, posinf=0.0, neginf=0.0))
    concave = values[:, 0] < 0
    halves = _HALF_LENGTHS[:, None, None] * vectors[concave, :, 0]
    a, b = ((centres[concave] + side * halves).reshape(-1, len(axes)) for side in (1, -1))
    inside = ((np.minimum(a, b) >= 0) & (np.maximum(a, b) <= 1)).all(axis=1)
    return a[inside], b[inside]


def _rounded(region: Region, w: Vector) -> Vector:
    scale = 10.0 ** (2 - np.floor(np.log10(region.high - region.low)))
    rounded = w.copy()
    rounded[region.axes] = np.round(w[region.axes] * scale) / scale + 0.0
    return rounded


def _search(region: Region) -> tuple[Inequality | None, int]:
    """The plainest counterexample, if any, and the number of chords tried."""
    problem = region.problem
    count = int(np.clip(_SEARCH_NANOSECONDS / 3 / problem.gradient_cost, _FEWEST_CHORDS, _MOST_CHORDS))
    shares = [
        np.concatenate(ends)
        for ends in zip(_random_chords(region, count), _curved_chords(region), strict=True)
    ]
    a, b = (region.points(ends) for ends in shares)
    excess = np.nan_to_num(_excess(problem, a, b, 0.5), nan=0.0, posinf=0.0)
    at_edge = np.abs(np.concatenate(shares, axis=1) - 0.5).max(axis=1) > 0.5 - _MARGIN
    suspects = np.flatnonzero(excess > 0)
    for index in suspects[np.lexsort([-excess[suspects], at_edge[suspects]])][:_MOST_SUSPECTS]:
        for one, other in ((_rounded(region, a[index]), _rounded(region, b[index])), (a[index], b[index])):
            if _breaks(problem, one, other, 0.5):
                return _inequality(problem, one, other, 0.5), len(a)
    return None, len(a)


def convexity(request: RegionRequest, context: Context) -> ConvexityAnswer:
    """Says that the function is convex if that can be proved, and otherwise looks for a counterexample."""
    problem = context.problem(request)
    region = region_of(context, problem, request, request.through)
    with np.errstate(all="ignore"):
        found, tried = (None, 0) if problem.convex else _search(region)
    verdict: Any = "convex" if problem.convex else "not_convex" if found else "no_counterexample"
    sentence = verdict
    if problem.convex:
        sentence = "convex_quadratic" if problem.quadratic else "convex_data" if problem.rows else "convex"
    return ConvexityAnswer(
        **region.echo(),
        verdict=verdict,
        counterexample=found,
        chords_tried=tried,
        message=say(f"explore.{sentence}", count=tried),
    )
