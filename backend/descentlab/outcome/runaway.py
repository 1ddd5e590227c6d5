"""Runs that leave: through a rate too large, a function with no floor, or the edge of the domain."""

import math

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.outcome import cures
from descentlab.outcome.case import Case, Finding
from descentlab.outcome.site import SAMPLE_ROWS, Site, length

_OVERFLOWING = 1e100
_RAY = 2.0 ** np.concatenate([np.arange(-6, 24, 0.25), np.arange(24, 900, 8.0)])
_MOST_ROUNDS = 48
_SLOW_ARRIVAL = 20  # Steps
_FRACTIONS = np.linspace(0, 1, 17)[:, None]


def _edge_loss(case: Case, inside: Vector, outside: Vector) -> float:
    """The last finite loss on the way from one point to the other."""
    sample = case.problem.sample(SAMPLE_ROWS)
    loss = sample.at(inside)[0]
    for _ in range(5):
        points = inside + _FRACTIONS * (outside - inside)
        losses, gradients = sample.gradients(points)
        beyond = np.flatnonzero(~np.isfinite(losses) | ~np.isfinite(gradients).all(axis=1))
        if not len(beyond) or not beyond[0]:
            break
        inside, outside, loss = points[beyond[0] - 1], points[beyond[0]], losses[beyond[0] - 1]
    return loss


def diverged(case: Case) -> Finding:
    sentence = "diverged_over_limit" if case.is_over_limit else "diverged"
    if case.optimizer.second_order and case.method.line_search == "none":
        sentence = "diverged_model"
    return Finding("diverged", sentence, cure=cures.calm(case))


def escape_finding(case: Case, inside: Vector) -> Finding:
    """Why the engine's point, one step on from `inside`, isn't finite."""
    outside = Site(case.problem, case.descent.point, 0)
    loss = case.problem.at(inside)[0]
    overflowed = not np.isfinite(outside.w).all()
    if not overflowed:
        loss = _edge_loss(case, inside, outside.w)
        overflowed = abs(loss) > _OVERFLOWING or length(outside.w) > _OVERFLOWING
    if not overflowed and not case.is_exploded(case.end.loss):
        cause = case.problem.why_undefined(outside.w)
        return Finding("left_domain", "left_domain", {"cause": cause}, cures.stay_inside(case))
    if loss < case.first_loss and not case.problem.bounded_below and case.end.loss <= case.first_loss:
        return Finding("unbounded", "unbounded")
    return diverged(case)


def _falls_for_ever(case: Case, origin: Vector, step: Vector) -> bool:
    """Whether the loss never rises along a ray, however far it is followed."""
    if not 0 < length(step) < math.inf:
        return False
    step = step * (np.abs(step) > 1e-6 * length(step))  # Parameters that have settled stay where they are.
    losses = case.problem.losses(origin + np.outer(_RAY, step))
    undefined = np.flatnonzero(~np.isfinite(losses))
    if len(undefined):
        edge = undefined[0]
        overflowed = losses[edge] == -np.inf or (edge and losses[edge - 1] < -_OVERFLOWING)
        if not overflowed and _RAY[edge] * length(step) < 100 * max(length(origin), length(step)):
            return False  # The domain ends.
        if losses[edge] == np.inf and length(origin + _RAY[edge] * step) < _OVERFLOWING:
            return False
        losses = losses[:edge]
    return bool((np.diff(losses) <= 1e-12 * np.abs(losses[:-1])).all())


def _has_sunk(site: Site, size: float, loss: float) -> bool:
    """Far beyond this size and loss, and still on a slope, where a narrow valley can pass for an arrival."""
    on_a_slope = site.steepness * length(site.w) > 0.1 * abs(site.loss)
    return on_a_slope and length(site.w) > 100 * size and site.loss < -100 * abs(loss)


def sunk_finding(case: Case) -> Finding | None:
    """For a run that came to rest on no minimum: rounding may have stopped it on its way down."""
    sunk = case.problem.smooth and _has_sunk(case.end, length(case.plan.start) or 1.0, case.first_loss)
    return Finding("unbounded", "unbounded_valley") if sunk else None


def _sinks_along_valley(case: Case, w: Vector) -> bool:
    """Whether thousands of Newton steps lead only further out and further down, where no ray can follow."""
    if _MOST_ROUNDS * case.scout.cost > 10 * case.allowance:
        return False
    for _ in range(_MOST_ROUNDS):
        scouted = case.scout.explore(w, case.allowance)
        assert scouted
        w = scouted.ending.params
        if scouted.ending.stopped_by != "max_steps":
            break
    return _has_sunk(Site(case.problem, w, 0), case.size, case.end.loss)


def floorless_finding(case: Case, moving: bool) -> Finding | None:
    """For a run that is still finite. A way down for ever counts only if no minimum lies before it."""
    problem, end = case.problem, case.end
    if problem.separates_classes(end.w):
        return Finding("unbounded", "separable", cure=cures.regularise(case))
    if problem.bounded_below or (problem.quadratic and end.curvatures[0] > 0) or not case.scouted:
        return None
    goal, last_update = case.scouted.ending.params, case.scouted.last_update
    loss, gradient = problem.at(goal)
    travel = goal - case.plan.start
    if not case.scouted.arrived:
        headings = [last_update, goal - end.w, travel]
    elif not problem.smooth or loss >= case.first_loss:
        headings = []
    # Far along an asymptote the slope is lost in rounding, and passes for an arrival.
    elif gradient.any():
        headings = [last_update] * (length(last_update) > 1e-3 * max(length(goal), case.size))
    else:
        headings = [travel] * (not problem.hessian(goal).any())
    # Newton's steps are slow to close in where curvature fades, as on the shelf of x³.
    if case.scouted.arrived and case.scouted.ending.steps > _SLOW_ARRIVAL and problem.smooth and moving:
        onward = last_update * (length(goal - end.w) / (length(last_update) or 1.0))
        headings += [onward] * (problem.at(goal + onward)[0] < loss)
    sunk = loss < -_OVERFLOWING and not case.scouted.arrived
    if sunk or any(_falls_for_ever(case, goal, heading) for heading in headings):
        return Finding("unbounded", "unbounded")
    lost = not case.scouted.arrived or length(goal) > 1e4 * case.size
    if lost and problem.smooth and _sinks_along_valley(case, goal):
        return Finding("unbounded", "unbounded_valley")
    return None
