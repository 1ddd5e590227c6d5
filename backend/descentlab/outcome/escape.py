"""Whether runs have left for good. A single run and each cell of a map are judged here alike."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.engine.descent import Ending
from descentlab.engine.grid import Outcomes, run_starts
from descentlab.engine.plan import AFFORDABLE_CURVATURE, Plan, step_cost
from descentlab.engine.stopping import CONVERGED, NO_PROGRESS, NON_FINITE, REASONS, Stop
from descentlab.methods.optimizer import RateUnit
from descentlab.methods.schedules import Constant
from descentlab.outcome.downhill import downhill_plan
from descentlab.outcome.point import SAMPLE_ROWS, Point
from descentlab.problems.problem import Problem

Flags = NDArray[np.bool_]

# A loss has exploded when it changed by this many times what the start's slope accounts for over the same
# distance. Less happens to any run that starts close to a stationary point.
_EXPLODED = 1e6
_STILL_STEEP = 0.01  # Of the mean slope on the way down.
_DOWNHILL_STEPS = 40
EXPLODED_FIT = 100.0  # A fit's loss has a true zero, so it is simply compared with the first.
_ONWARD_STEPS = 400  # Growth of 4% a step then shows as an explosion.
_ONWARD_NANOSECONDS = 5e6
_OVERFLOWING = 1e100


def gathered(endings: list[Ending]) -> Outcomes:
    """Single runs' endings, in the form of a grid's."""
    reasons, steps, params, losses = zip(*endings, strict=True)
    codes = [REASONS.index(reason) for reason in reasons]
    return Outcomes(np.array(steps), np.array(codes), np.array(losses), np.array(params))


def _is_over_limit(plan: Plan, rates: Vector, gradients: Matrix, rose: Flags) -> Flags:
    """On a quadratic, theory settles it, unless the start has no part along the sharpest axis."""
    method, point = plan.method, Point(plan.problem, plan.start, AFFORDABLE_CURVATURE)
    limit = point.stability_limit(method)
    if limit is None or point.hessian is None or not (rates > limit).any():
        return np.zeros(len(rose), bool)
    is_exact = method.schedule.rate is None and plan.steps_per_epoch == 1
    sharpest = np.linalg.eigh(point.hessian)[1][:, -1]
    excited = np.abs(gradients @ sharpest) > 1e-10 * np.abs(gradients).sum(axis=1)
    return (rates > limit * (1 + 1e-9)) & (rose | (excited & is_exact))


def _of(rows: Matrix, runs: Flags) -> Matrix:
    """`rows` has one for each run, or one for all."""
    return rows[runs] if len(rows) == len(runs) else rows


def _slopes(problem: Problem, points: Matrix) -> Vector:
    return np.abs(problem.projected_gradients(points, problem.gradients(points)[1])).max(axis=1)


def _has_sunk(problem: Problem, starts: Matrix, ends: Matrix) -> Flags:
    """For runs that fell onto ever steeper ground: whether Newton's steps find no bottom either."""
    later = run_starts(downhill_plan(problem, ends[0], _DOWNHILL_STEPS), ends).params
    losses, gradients = problem.gradients(later)
    climb = np.abs(problem.projected_gradients(later, gradients) * (later - starts)).sum(axis=1)
    return ~(climb <= _STILL_STEEP * (problem.losses(starts) - losses))


def _has_faded(problem: Problem, starts: Matrix, ends: Matrix) -> Flags:
    """For runs that fell until they stuck: whether a slope has underflowed, and nothing rises further on."""
    losses, gradients = problem.gradients(ends)
    heading = (ends - starts) * (gradients == 0)
    beyond = problem.losses(further := ends + np.array([0.1, 1, 10])[:, None, None] * heading).reshape(3, -1)
    is_open = (problem.project(further[-1]) == further[-1]).all(axis=1)
    return heading.any(axis=1) & is_open & (beyond <= losses).all(axis=0)


def has_escaped(plan: Plan, starts: Matrix, rates: Vector, ends: Outcomes) -> Flags:
    """True of runs that overflowed or left the domain, and of those that are on their way to infinity.

    `ends` is flat. `starts` and `rates` have a row for each run, or one for all.
    """
    problem, method, count = plan.problem, plan.method, len(ends.loss)
    if problem.terms and problem.terms.bounded:
        return np.asarray(ends.reason == NON_FINITE)
    starts = problem.project(starts)
    first_losses, gradients = problem.gradients(starts)
    moving = (ends.reason != CONVERGED) & (ends.steps > 0)
    rose, fell = moving & (ends.loss > first_losses), moving & (ends.loss < first_losses)
    escaped, slopes = ends.reason == NON_FINITE, np.abs(gradients) + method.noise
    if (
        problem.quadratic
        and method.optimizer.stability()
        and method.line_search == "none"
        and not method.clip
    ):
        escaped |= moving & _is_over_limit(plan, rates, gradients, rose)
    if problem.smooth and not (problem.bounded_below or (problem.quadratic and problem.convex)):
        steep, stuck = fell.copy(), fell & (ends.reason == NO_PROGRESS)
        steep[fell] = _slopes(problem, ends.params[fell]) > _EXPLODED * _of(slopes, fell).max(axis=1)
        for asked, is_gone in ((steep, _has_sunk), (stuck, _has_faded)):
            if np.count_nonzero(asked):
                escaped[asked] |= is_gone(problem, _of(starts, asked), ends.params[asked])
    if not np.count_nonzero(rose):
        return escaped

    def is_lost(runs: Outcomes) -> Flags:
        explained = np.einsum("ni,ni->n", slopes, np.abs(runs.params - starts))
        ceiling = EXPLODED_FIT * first_losses if problem.rows else first_losses + _EXPLODED * explained
        # Steps of a set length can't run away.
        exploded = (runs.loss > ceiling) & (
            method.optimizer.rate_unit is not RateUnit.DISTANCE and not method.clip
        )
        # Newton's method can climb away along an asymptote, until it has no curvature left to go by.
        climbed = (runs.reason == NO_PROGRESS) & (method.optimizer.uses_curvature and problem.smooth)
        return (runs.reason == NON_FINITE) | (runs.reason != CONVERGED) & (exploded | climbed)

    escaped |= rose & is_lost(ends)
    steps = min(_ONWARD_STEPS, int(_ONWARD_NANOSECONDS / step_cost(problem, method)))
    if (suspects := rose & ~escaped).any() and steps and not method.schedule.rate:
        # They are run on from where they ended, to see whether they come back.
        steady = method.model_copy(update={"schedule": Constant()})
        onward = replace(plan, method=steady, stop=Stop(max_steps=steps, converged=True))
        later = Outcomes._make(array.copy() for array in ends)
        made = run_starts(onward, ends.params[suspects], np.broadcast_to(rates, count)[suspects])
        for every, some in zip(later, made, strict=True):
            every[suspects] = some
        escaped |= suspects & is_lost(later)
        if method.optimizer.uses_curvature:  # Or it still climbs, ever further and on ever flatter ground.
            before, after = (np.abs(runs.params - starts).max(axis=1) for runs in (ends, later))
            climbing = (after > 1.5 * before) & (later.loss >= ends.loss) & (later.reason != CONVERGED)
            climbing &= suspects
            here, there = (_slopes(problem, runs.params[climbing]) for runs in (ends, later))
            escaped[climbing] |= there < here
    return escaped


def loss_at_edge(problem: Problem, inside: Vector, outside: Vector) -> float | None:
    """The loss where it overflows between two points. None if the domain ends there instead."""
    sample, loss = problem.sample(SAMPLE_ROWS), problem.at(inside)[0]
    if not np.abs(outside).max() < _OVERFLOWING:
        return loss
    # Beyond the domain the loss is NaN, and a pole has no width.
    short, gradient = sample.at(outside + 0.01 * (inside - outside))
    if not (np.isnan(short) or np.isfinite([short, *gradient]).all()):
        return short
    for _ in range(5):  # Each round narrows the edge down sixteenfold.
        points = inside + np.linspace(0, 1, 17)[:, None] * (outside - inside)
        losses, gradients = sample.gradients(points)
        edge = int((np.isfinite(losses) & np.isfinite(gradients).all(axis=1)).argmin())
        if not edge:
            break
        inside, outside, loss = points[edge - 1], points[edge], losses[edge - 1]
    return loss if abs(loss) > _OVERFLOWING else None
