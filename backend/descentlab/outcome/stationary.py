"""Whether the run ended at a stationary point, and of which kind."""

import math
import sys

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.outcome import cures
from descentlab.outcome.case import ARRIVED_ERROR, Case, Finding
from descentlab.outcome.models import Code
from descentlab.outcome.site import Site, length
from descentlab.problems.regression.regression import Regression

_NO_CURVATURE = 1e-13  # Of a Hessian scaled to a unit diagonal.


def _nearest_to_zero(gradients: Matrix) -> tuple[Vector, Matrix]:
    """The shortest weighted mean of the rows, and the rows that it needs."""
    while len(gradients) > 1:
        shares = np.linalg.lstsq((gradients[:-1] - gradients[-1]).T, -gradients[-1])[0]
        weights = np.append(shares, 1 - shares.sum())
        if weights.min() >= 0:
            return weights @ gradients, gradients
        gradients = np.delete(gradients, weights.argmin(), axis=0)
    return gradients[0], gradients


def _is_at_kink(case: Case, radius: float) -> bool:
    """Whether the gradients found within `radius` cancel, as they do around the bottom of |x|."""
    end = case.end
    mean, gradients = end.gradient, end.gradient[None]
    for _ in range(min(10 * len(mean) + 10, int(5 * case.allowance / case.problem.gradient_cost))):
        beyond = case.problem.at(end.w - radius * mean / length(mean))[1]
        if not beyond @ mean < 0.5 * (mean @ mean):
            return False
        mean, gradients = _nearest_to_zero(np.vstack([gradients, beyond]))
        if length(mean) <= 1e-5 * end.steepness:
            return True
    return False


def _judge_by_neighbours(case: Case, radius: float) -> Finding:
    """Where there may be a kink, the loss on a ring around the point says what curvature can't."""
    end = case.end
    directions = np.random.default_rng(0).standard_normal((32, len(end.w)))
    directions = np.vstack(
        [np.eye(len(end.w))[:32], directions / np.linalg.norm(directions, axis=1)[:, None]]
    )
    directions = np.vstack([directions, -directions])
    rises = case.problem.losses(end.w + 30 * radius * directions) - end.loss
    blur = end.steepness * radius + 1e-14 * abs(end.loss)
    higher, lower = rises > blur, rises < -blur
    if lower.any():
        code: Code = "saddle" if higher.any() else "maximum"
        return Finding(code, f"{code}_kink", cure=cures.nudge(case, directions[np.nanargmin(rises)]))
    if higher.any() and (end.steepness or higher.all()):
        return Finding("minimum", "minimum_kink")
    return Finding("flat", "flat")


def _scaled_curvatures(hessian: Matrix, scale: Vector) -> Vector:
    scaled = np.nan_to_num(hessian / scale / scale[:, None], posinf=1e150, neginf=-1e150)
    return np.asarray(np.linalg.eigvalsh(scaled), np.float64)


def _trusted_curvatures(case: Case, hessian: Matrix) -> Vector | None:
    """Curvatures at the stationary point itself, with 0 for those that vanish there.

    Near the bottom of x⁴ the Hessian is positive, but each Newton step changes it by the same factor.
    None if Newton's steps aren't closing in on anything.
    """
    if not case.problem.quadratic and np.abs(hessian).max() < sys.float_info.min:
        return np.zeros(len(hessian))  # It is underflowing, and its last digits no longer change.
    scale = np.sqrt(np.abs(hessian.diagonal()))
    scale[scale == 0] = scale.max() or 1.0
    curvatures, step = _scaled_curvatures(hessian, scale), case.newton[1]
    if case.problem.quadratic or step is None:
        return curvatures * (np.abs(curvatures) > _NO_CURVATURE)
    w, first_length = case.end.w + step, length(step)
    for last_try in (False, True):
        nearer = case.problem.hessian(w)
        if np.isnan(nearer).any():  # The step hit a hole in the formula, such as the 0 of sin(x)/x.
            w = w - 0.01 * step
            nearer = case.problem.hessian(w)
        before, curvatures = curvatures, _scaled_curvatures(nearer, scale)
        steady = np.abs(curvatures - before) <= 0.1 * np.abs(before)
        if steady.all() or last_try:
            break
        step = Site(case.problem, w, case.end.allowance).newton(case.plan.start, ARRIVED_ERROR)[1]
        if step is None:
            return np.zeros(len(scale))
        w = w + step
    if not steady.any() and length(step) > 0.95 * first_length:
        return None
    return curvatures * steady * (np.abs(curvatures) > _NO_CURVATURE)


def _judge_by_curvature(case: Case) -> Finding | None:
    end, problem = case.end, case.problem
    if end.hessian is None:
        return Finding("flat", "flat")
    curvatures = _trusted_curvatures(case, end.hessian)
    if curvatures is None:
        return None
    up, down = curvatures > 0, curvatures < 0
    evidence = {"least_curvature": end.curvatures[0], "greatest_curvature": end.curvatures[-1]}
    if up.all():
        return Finding("minimum", "minimum", evidence)
    # Level directions are part of the minimum only where the loss is known to be convex.
    if (problem.convex and problem.rows) or (problem.quadratic and up.any() and not down.any()):
        return Finding("minimum", "minimum_not_unique", evidence)
    if down.any() and (up.any() or down.all() or problem.quadratic):
        code: Code = "saddle" if up.any() else "maximum"
        return Finding(code, code, evidence, cures.nudge(case, np.linalg.eigh(end.hessian)[1][:, 0]))
    return Finding("flat", "flat", evidence)


def _is_good_as_exact(case: Case) -> bool:
    """Whether a fit's errors are as nothing beside the target's own variation."""
    assert isinstance(case.problem, Regression)
    if case.problem.classifies:
        return False
    spread = case.problem.selection.target.spread
    error = math.sqrt(case.problem.squared_error(case.end.w) / case.problem.rows)
    return error <= 10 * ARRIVED_ERROR * (spread.deviation or spread.size)


def _leaves_loss_to_gain(case: Case, step: Vector) -> bool:
    """A large intercept with four right digits can still be off by more than the data vary."""
    gain = -0.5 * float(case.end.gradient @ step)
    return bool(case.problem.rows) and gain > 0.01 * case.end.loss and not _is_good_as_exact(case)


def _has_closed_in(case: Case, travel: float) -> bool:
    """Far from zero, four right digits can be a long way off, so the run must also have little left to do."""
    shortfall, step = case.newton
    if shortfall > 1:
        return False
    if step is not None and shortfall > 1e-2 and _leaves_loss_to_gain(case, step):
        return False
    if step is None or case.end.steepness <= 0.01 * case.first_steepness:
        return True
    started_there = shortfall < 1e-2 and travel <= ARRIVED_ERROR * case.size
    gain = abs(float(case.end.gradient @ step))
    return started_there or gain <= 1e-4 * abs(case.first_loss - case.end.loss)


def stationary_finding(case: Case) -> Finding | None:
    end, problem = case.end, case.problem
    if problem.bounded_below and 0 <= end.loss <= 1e-22 * case.first_loss and not problem.convex:
        return Finding("minimum", "minimum_perfect_fit")
    travel = length(end.w - case.plan.start)
    if _has_closed_in(case, travel) and (problem.smooth or end.steepness):
        return _judge_by_curvature(case)
    if problem.smooth:
        return None
    near_zero = length(end.w) <= ARRIVED_ERROR * case.size
    radius = ARRIVED_ERROR * (case.size if near_zero else length(end.w))
    radius = min(radius, 0.01 * travel or 1e-4 * radius) if end.steepness else radius
    if problem.rows and radius * end.steepness > 0.01 * end.loss and not _is_good_as_exact(case):
        radius = 0.01 * end.loss / end.steepness
    if end.steepness and (case.is_thrown_off or not _is_at_kink(case, radius)):
        return None
    if problem.convex and end.steepness:
        return Finding("minimum", "minimum_kink")
    found = _judge_by_neighbours(case, radius)
    if problem.convex and found.code != "minimum":
        return Finding("minimum", "minimum_not_unique")
    curved = not end.steepness and end.hessian is not None and end.curvatures[0] > 0
    return _judge_by_curvature(case) if curved and found.code == "minimum" else found
