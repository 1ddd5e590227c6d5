"""Where the slope leads from a point, found by safeguarded Newton steps and not by the run's own method."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import ending_of
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.methods.optimizers.newton import Newton
from descentlab.outcome.face_newton import FACE_NEWTON
from descentlab.outcome.point import Point, length
from descentlab.problems.problem import Problem

_NEWTON = Method(optimizer=Newton(safeguard="shift"), line_search="backtracking")
_USUAL_STEPS, _MOST_STEPS = 10, 100  # A hundred reach the bottom of x⁴, where each gains only a third.
_PLAIN = Method(line_search="none")
_CAREFUL_SHARE = 0.05  # Of the inverse curvature.
# A narrow valley takes many, and Newton may leap out of it until its end.
_CAREFUL_STEPS = 400, 2_000, 10_000
_SLOW_STEPS = 20  # More are needed only where the curvature fades.
_VALLEY_STEPS = 3_000
_VALLEY_DEPTH = 100  # Times what the first steps from the start gained.
_RAY = 2.0 ** np.concatenate([np.arange(-6, 24, 0.25), np.arange(24, 900, 8.0)])
_OVERFLOWING = 1e100
_ROUNDING = 1e-13  # Of a loss or a slope.
_NEAREST = 20  # Halvings of a unit length, to the first point of a line that is looked at.
_CLOSER_LOOKS, _MOST_TURNS, _PIECES = 4, 4, 32


class Lead(NamedTuple):
    w: Vector
    loss: float
    steps: int
    arrived: bool


# The runs of a comparison all ask where their one start leads.
_LEADS: WeakKeyDictionary[Problem, dict[tuple[bytes, int], Lead]] = WeakKeyDictionary()


def downhill_plan(problem: Problem, w: Vector, steps: int = _MOST_STEPS) -> Plan:
    return Plan(
        problem,
        FACE_NEWTON if problem.terms else _NEWTON,
        1.0,
        w.copy(),
        Stop(max_steps=steps, converged=True),
    )


def _walk(problem: Problem, w: Vector, steps: int) -> Lead:
    ending = ending_of(downhill_plan(problem, w, steps))
    loss = problem.at(ending.params)[0] if ending.stopped_by == "non_finite" else ending.loss
    return Lead(ending.params, loss, ending.steps, ending.stopped_by == "converged")


def _after_short_steps(problem: Problem, w: Vector) -> Lead | None:
    """Newton's first steps can leap a pole or a ridge, which short plain ones don't."""
    for steps in _CAREFUL_STEPS:
        eigenvalues = Point(problem, w, np.inf).eigenvalues
        if not (sharpest := max(eigenvalues[-1], -eigenvalues[0])):
            break
        careful = ending_of(Plan(problem, _PLAIN, _CAREFUL_SHARE / sharpest, w, Stop(max_steps=steps)))
        lead = _walk(problem, w := careful.params, _MOST_STEPS)
        if lead.arrived and Point(problem, lead.w, np.inf).face.eigenvalues[0] > 0:
            return lead
        if careful.stopped_by == "non_finite":
            break
    return None


def follow_downhill(problem: Problem, w: Vector, allowance: float, steps: int = _MOST_STEPS) -> Lead | None:
    """None if it would take more than `allowance` nanoseconds."""
    affordable = int(allowance / step_cost(problem, _NEWTON))
    if affordable < _USUAL_STEPS:
        return None
    is_cheap = affordable >= _MOST_STEPS
    steps = min(steps, affordable * (3 if is_cheap else 1))
    if not problem.smooth:  # At a kink, each step backtracks dozens of times.
        steps = min(steps, _SLOW_STEPS)
    known = _LEADS.setdefault(problem, {})
    if (key := (w.tobytes(), steps)) not in known:
        lead = _walk(problem, w, steps)
        may_have_leapt = problem.smooth and not (lead.arrived or problem.bounded_below or problem.convex)
        second = may_have_leapt and is_cheap and steps == _MOST_STEPS and _after_short_steps(problem, w)
        known[key] = second or lead
    return known[key]


def goal_from(problem: Problem, w: Vector, allowance: float) -> Point | None:
    """The stationary point downhill, if Newton's steps find one."""
    lead = follow_downhill(problem, w, allowance) if problem.smooth else None
    return Point(problem, lead.w, allowance) if lead and lead.arrived else None


def _is_falling(losses: Vector) -> bool:
    return bool((np.diff(losses) <= _ROUNDING * np.abs(losses[:-1])).all())


def _falls_all_the_way(problem: Problem, near: Vector, far: Vector) -> bool:
    """Along the line between them, and more closely where the slope turns, as it does at a pole or a well."""
    if not 0 < (reach := float(np.abs(far - near).max())) < np.inf:
        return True
    way, halvings = (far - near) / reach, np.arange(0, _NEAREST + np.log2(1 + reach), 0.25)
    distances = np.append(0, reach * 0.5 ** halvings[::-1])
    for _ in range(_CLOSER_LOOKS):
        losses, gradients = problem.gradients(near + np.outer(distances, way))
        if not _is_falling(losses):
            return False
        with np.errstate(all="ignore"):
            slopes = gradients @ way
            bends = np.diff(slopes)
            (bent,) = np.nonzero(np.abs(bends) > _ROUNDING * np.abs(slopes[1:]))
        turns = np.flatnonzero(np.diff(np.sign(bends[bent])))[:_MOST_TURNS]
        if not len(turns):
            break
        distances = np.unique(np.linspace(distances[bent[turns]], distances[bent[turns + 1] + 1], _PIECES))
    return True


def _never_rises(problem: Problem, origin: Vector, heading: Vector) -> bool:
    """Along a ray, however far it is followed."""
    if problem.terms:  # Only a box can leave a way open.
        heading = heading * np.isinf(np.where(heading > 0, problem.terms.high, problem.terms.low))
    if not 0 < length(heading) < np.inf:
        return False
    losses = problem.losses(origin + np.outer(_RAY, heading))
    if not np.isfinite(losses).all():
        edge = int(np.isfinite(losses).argmin())
        plunged = losses[edge] == -np.inf or (edge and losses[edge - 1] < -_OVERFLOWING)
        # A wall, or the end of the domain. Further out, a term that no longer matters may overflow.
        if not plunged and _RAY[edge] < (_OVERFLOWING if losses[edge] == np.inf else 100):
            return False
        losses = losses[:edge]
    if not problem.smooth and len(losses) and losses[-1] == losses[0]:  # Beside a kink, level is a floor.
        return False
    return _is_falling(losses)


def _has_arrived(lead: Lead, origin: Vector) -> bool:
    """Far down a valley, where rounding hides the way, the steps end where they began."""
    return lead.arrived and bool((np.abs(lead.w - origin) > 1e-8 * np.abs(origin)).any())


def is_floorless(end: Point, start: Vector, lead: Lead, allowance: float) -> bool:
    """Whether the loss goes on falling from a run's end, with no minimum on the way. `lead` is from there."""
    problem = end.problem
    if problem.terms and problem.terms.bounded:
        return False
    if _has_arrived(lead, end.w):  # Perhaps only at a shelf, as that of x³.
        return lead.steps > _SLOW_STEPS and _never_rises(problem, lead.w, lead.w - end.w)
    is_cheap = problem.smooth and _MOST_STEPS * step_cost(problem, _NEWTON) <= allowance
    further = follow_downhill(problem, lead.w, allowance, _VALLEY_STEPS if is_cheap else _USUAL_STEPS)
    if not further or _has_arrived(further, lead.w):
        return False
    far = Point(problem, further.w, 0)
    journey, last_leg = far.w - start, far.w - lead.w
    # Parameters that have settled stay where they are, and one whose slope has underflowed goes on.
    unsettled = np.abs(last_leg) > 1e-6 * np.abs(journey)
    headings = [last_leg * unsettled, journey * (far.gradient == 0), far.w - end.w, journey]
    if any(_never_rises(problem, far.w, heading) for heading in headings):
        return _falls_all_the_way(problem, end.w, far.w)  # Unless a Newton step leapt over a well.
    # No ray follows a curved valley. It has no floor if it gets far deeper, and is still on a slope.
    first_loss, early = problem.at(start)[0], follow_downhill(problem, start, allowance, 2)
    depth = first_loss - far.loss
    is_deep = bool(early and depth > _VALLEY_DEPTH * (first_loss - early.loss) > 0)
    return is_deep and problem.smooth and float(np.abs(far.gradient) @ np.abs(journey)) > 0.1 * depth
