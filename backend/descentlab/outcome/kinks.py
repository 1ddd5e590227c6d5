"""Stationary points that have no gradient, as at the bottom of |x|. They are judged from around them."""

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.outcome.models import Code
from descentlab.outcome.point import Point, length
from descentlab.problems.problem import Problem

_CANCELLED = 1e-5  # What may be left of the gradient when those around it are averaged.
_CANCELLED_FIT = 1e-9  # On unscaled columns, a slope far fainter than the rest can lead far down.
_RING = 30  # In radii: far enough that the point's own offset from the kink can't pass for a slope.
_BARRED = 0.1  # Of a move. So little of it is left where it leads out of the allowed region.
_DIRECTIONS = 32
_STEEPER = 100  # Than at its ends, a continuous loss may be along a short way.
_ROUNDING = 1e-14


def _shortest_mean(gradients: Matrix) -> tuple[Vector, Matrix]:
    """The shortest weighted mean of the rows, and the rows that it needs."""
    while len(gradients) > 1:
        shares = np.linalg.lstsq((gradients[:-1] - gradients[-1]).T, -gradients[-1])[0]
        weights = np.append(shares, 1 - shares.sum())
        if weights.min() >= 0:
            return weights @ gradients, gradients
        gradients = np.delete(gradients, weights.argmin(), axis=0)
    return gradients[0], gradients


def _slope_at(problem: Problem, w: Vector) -> Vector:
    """Beyond a constraint's boundary stands a wall that is steeper than the loss, which makes it a kink."""
    inside = problem.project(w)
    slope, beyond = problem.at(inside)[1], w - inside
    return slope + 2 * length(slope) * beyond / length(beyond) if beyond.any() else slope


def cancelling_gradients(point: Point, radius: Vector) -> Matrix | None:
    """Gradients from within `radius` that average to zero, if a few tries find them (gradient sampling)."""
    mean = point.gradient * radius
    gradients, steepest = mean[None], length(mean)
    cancelled = _CANCELLED_FIT if point.problem.rows and point.problem.convex else _CANCELLED
    for _ in range(int(min(10 * len(mean) + 10, 1 + point.allowance / point.problem.gradient_cost))):
        if length(mean) <= cancelled * steepest:
            return gradients
        beyond = _slope_at(point.problem, point.w - radius * mean / length(mean)) * radius
        if not beyond @ mean < 0.5 * (mean @ mean):  # Still downhill there, and nearly as steep.
            return None
        steepest = max(steepest, length(beyond))
        mean, gradients = _shortest_mean(np.vstack([gradients, beyond]))
    return None


def is_above_jump(point: Point, radius: Vector) -> bool:
    """Whether the loss lies lower within `radius` than any slope there explains, as beside floor(x) = 0."""
    beside = point.problem.project(point.w + np.vstack([np.diag(radius), -np.diag(radius)]))
    losses, gradients = point.problem.gradients(beside)
    explained = _STEEPER * (np.abs(gradients) + np.abs(point.slope)) @ radius
    return bool((point.loss - losses > explained + _ROUNDING * abs(point.loss)).any())


def judge_kink(point: Point, radius: Vector) -> tuple[Code, Vector] | None:
    """The kind of kink that lies within `radius` of each parameter, and the way down from it, if any."""
    problem, size = point.problem, len(point.w)
    gradients = cancelling_gradients(point, radius)
    if gradients is None:
        return None
    if problem.convex:
        return "minimum", np.zeros(size)
    drawn = np.random.default_rng(0).standard_normal((_DIRECTIONS, size))
    directions = np.vstack([np.eye(size)[:_DIRECTIONS], drawn])
    # Along the crease the kink adds nothing, so even the gentle fall of |x| − y² shows there.
    along = drawn - drawn @ np.linalg.pinv(gradients, 1e-3) @ gradients
    directions = np.vstack([directions, along[np.linalg.norm(along, axis=1) > 1e-3]])
    if point.hessian is not None:  # A narrow way down would slip between directions drawn by chance.
        directions = np.vstack(
            [directions, np.linalg.eigh(point.hessian * radius * radius[:, None])[1][:, 0]]
        )
    directions /= np.linalg.norm(directions, axis=1)[:, None]
    moves = _RING * radius * np.stack([directions, -directions])
    around = problem.project(point.w + moves)
    rises = problem.losses(around).reshape(2, -1) - point.loss
    barred = np.linalg.norm((around - point.w) / radius, axis=2) < _BARRED * _RING  # By a constraint.
    blur = _ROUNDING * abs(point.loss)
    higher, lower = (rises > blur) & ~barred, (rises < -blur) & ~barred
    if not lower.any():
        is_pointed = (higher | barred).any() if point.gradient_norm else (higher | barred).all()
        return ("minimum" if is_pointed else "flat"), np.zeros(size)
    if not (
        (lower | barred).all(axis=0) & lower.any(axis=0)
    ).any():  # Lower on one side alone is a slope or a shelf.
        return None if point.gradient_norm else ("flat", np.zeros(size))
    return ("saddle" if higher.any() else "maximum"), moves.reshape(-1, size)[np.nanargmin(rises)]
