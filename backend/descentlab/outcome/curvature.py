"""What kind of stationary point the Hessian shows, for one point or many.

`unit` is a length for each parameter, such as a run's journey or a view's width.
"""

from typing import Literal, NamedTuple

import numpy as np

from descentlab.compiled.arrays import IntegerMatrix, Matrix, Stack, Vector
from descentlab.compiled.kernels import Kernel
from descentlab.engine.plan import curvature_cost, curvature_form
from descentlab.methods.newton_system import NewtonSystem, new_newton_system, solve_newton
from descentlab.outcome.point import without_level_directions
from descentlab.problems.objective import GRADIENT, NO_GROUPS, Probe, evaluate
from descentlab.problems.problem import CHUNK_NANOSECONDS, Problem

Kind = Literal["minimum", "maximum", "saddle", "degenerate"]

_ROUNDING = 1e-13  # Of the largest eigenvalue, once the Hessian is scaled to a unit diagonal.
_FAINT = 1e-12  # A root of curvature this far below the strongest is rounding, and no measure to scale by.
_STEADY = 0.25  # Two Newton steps change a vanishing curvature by at least 85%, and a true one hardly.
_BESIDE = 1e-8  # Of the unit. About here rounding hides the slope of a cubic, but not yet its curvature.
_CALL_NANOSECONDS = 5e3


class Curvature(NamedTuple):
    """A row for each point. Axes are in the order of their curvatures, ascending."""

    signs: Matrix  # 0 where the curvature vanishes at the stationary point itself.
    axes: Stack


def kind_of(signs: Vector) -> Kind:
    if signs.min() < 0 < signs.max():
        return "saddle"
    return "degenerate" if not signs.all() else "minimum" if signs[0] > 0 else "maximum"


def hessian_nanoseconds(problem: Problem) -> float:
    """For one Hessian and its eigenvectors, asked for from Python."""
    return _CALL_NANOSECONDS + curvature_cost(problem) + 2 * len(problem.parameters) ** 3


def _chunks(problem: Problem, count: int) -> list[slice]:
    size = max(1, int(CHUNK_NANOSECONDS / hessian_nanoseconds(problem)))
    return [slice(first, first + size) for first in range(0, count, size)]


def hessians_at(problem: Problem, points: Matrix) -> Stack:
    """Zero where it isn't finite, and for those left when time runs out."""
    found = np.zeros((*points.shape, points.shape[1]))
    for part in _chunks(problem, len(points)):
        if part.start and not problem.watch.proceed():
            break
        found[part] = [problem.hessian(w) for w in points[part]]
    found[~np.isfinite(found)] = 0.0
    return found


@Kernel
def _solve_each(system: NewtonSystem, probe: Probe, form: int, points: Matrix, steps: Matrix) -> None:
    for row in range(len(points)):
        largest = 0.0
        for i in range(points.shape[1]):
            probe.w[i, 0] = points[row, i]
        evaluate(probe, GRADIENT)
        evaluate(probe, form)
        solve_newton(system, probe, form)
        for i in range(points.shape[1]):
            largest = max(largest, (abs(points[row, i]) + abs(system.step[i])) * system.scale[i])
        solved = system.unexplained <= _ROUNDING * largest * min(system.rank, 1)
        for i in range(points.shape[1]):
            steps[row, i] = system.step[i] if solved else np.nan


def newton_steps(problem: Problem, points: Matrix) -> Matrix:
    """NaN where the local quadratic has no stationary point, and for those left when time runs out."""
    points, steps = np.ascontiguousarray(points), np.full(points.shape, np.nan)
    system, form = new_newton_system(points.shape[1]), curvature_form(problem)
    for part in _chunks(problem, len(points)):
        if part.start and not problem.watch.proceed():
            break
        probe = problem.probe_at(points[0])
        _solve_each(system, probe, form, points[part], steps[part])
    return steps


def curvature_at(
    problem: Problem,
    points: Matrix,
    hessians: Stack,
    steps: Matrix,
    unit: Vector,
    groups: IntegerMatrix = NO_GROUPS,
) -> Curvature:
    """For points that lie one Newton step from being stationary.

    Just beside the bottom of x⁴ the Hessian is positive too. So a curvature counts only if it is much the
    same on the far side of the stationary point. The level directions of `groups` are passed over.
    """
    hessians = without_level_directions(hessians, groups)
    scale = np.sqrt(np.abs(hessians.diagonal(0, 1, 2)))
    strongest = np.sqrt(np.abs(hessians * unit * unit[:, None]).max(axis=(1, 2)))[:, None] / unit
    scale = np.where(scale > _FAINT * strongest, scale, strongest + (strongest == 0) / unit)
    # Scaling to a unit diagonal keeps a faint curvature from being lost beside a strong one.
    scaled = hessians / scale[:, None] / scale[..., None]
    values, vectors = np.linalg.eigh(np.where(np.isfinite(scaled), scaled, 0.0))
    axes = vectors.transpose(0, 2, 1) / scale[:, None]
    counts = np.abs(values) > _ROUNDING * np.abs(values).max(axis=1, keepdims=True)
    if not (problem.quadratic or (problem.convex and problem.rows)):
        across = hessians_at(problem, points + np.where(np.abs(steps) > 0, 2 * steps, _BESIDE * unit))
        across = without_level_directions(across, groups)
        counts &= np.abs((axes @ across * axes).sum(axis=2) - values) <= _STEADY * np.abs(values)
    return Curvature(np.sign(values) * counts, axes)
