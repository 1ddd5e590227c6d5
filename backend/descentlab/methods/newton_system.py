"""The step to the stationary point of the local quadratic model, whatever the units of the parameters."""

import math

import numpy as np

from descentlab.compiled.arrays import IntegerMatrix, Integers, Matrix, Vector
from descentlab.compiled.kernels import routine
from descentlab.compiled.numerics.vectors import add_scaled, column_norm, dot
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import FACTOR, Probe

_SINGULAR = 5e-14  # What rounding leaves of a column of length 1 that depends on the others.
_INDEPENDENT = 1e-4  # A column of which this much is left needs no pivoting to tell it from those before.


class NewtonSystem(Struct):
    columns: Matrix  # One column of the scaled system in each row, and the right-hand side last.
    triangle: Matrix
    pivots: Integers
    scale: Vector  # √curvature of each parameter.
    step: Vector
    rank: int = 0
    unexplained: float = 0.0  # The scaled gradient along directions without curvature.


def new_newton_system(size: int) -> NewtonSystem:
    return NewtonSystem(
        columns=np.empty((size + 1, size)),
        triangle=np.empty((size + 1, size + 1)),
        pivots=np.empty(size, np.int64),
        scale=np.empty(size),
        step=np.empty(size),
    )


@routine
def _solve_scaled(system: NewtonSystem) -> None:
    """Least squares by modified Gram-Schmidt with pivoting. Dependent columns get no step."""
    columns, triangle, pivots = system.columns, system.triangle, system.pivots
    size = len(pivots)
    for i in range(size):
        pivots[i] = i
        system.step[i] = 0.0
    rank = 0
    while rank < size:
        best, longest = rank, -1.0
        for k in range(rank, size):
            square = dot(columns[pivots[k]], columns[pivots[k]])
            if square > longest:
                best, longest = k, square
        if not _SINGULAR**2 < longest < math.inf:
            break
        pivots[rank], pivots[best] = pivots[best], pivots[rank]
        chosen = columns[pivots[rank]]
        for k in range(rank + 1, size + 1):
            other = pivots[k] if k < size else size
            triangle[rank, other] = dot(chosen, columns[other]) / longest
            add_scaled(columns[other], -triangle[rank, other], chosen)
        rank += 1
    for row in range(rank - 1, -1, -1):
        value = triangle[row, size]
        for k in range(row + 1, rank):
            value -= triangle[row, pivots[k]] * system.step[pivots[k]]
        system.step[pivots[row]] = value
    for i in range(size):
        system.step[i] /= system.scale[i]
    system.rank = rank
    system.unexplained = 0.0
    if rank < size:
        for i in range(size):
            system.unexplained += abs(columns[size, i])


@routine
def _substitute_back(system: NewtonSystem, factor: Matrix) -> bool:
    """A factor is a triangle already, so this costs n² and not n³. False where its rank is in doubt."""
    size, step = len(system.step), system.step
    for i in range(size - 1, -1, -1):
        if not abs(factor[i, i]) > _INDEPENDENT * system.scale[i]:
            return False
        value = factor[i, size]
        for k in range(i + 1, size):
            value += factor[i, k] * step[k]
        step[i], system.pivots[i] = -value / factor[i, i], i
    system.rank, system.unexplained = size, 0.0
    return True


@routine
def _centre(step: Vector, groups: IntegerMatrix) -> None:
    """Of the steps that differ along a direction known to be level, the shortest."""
    for group in range(len(groups)):
        total = 0.0
        for i in groups[group]:
            total += step[i]
        for i in groups[group]:
            step[i] -= total / groups.shape[1]


@routine
def solve_newton(system: NewtonSystem, probe: Probe, form: int) -> None:
    """Takes `probe.curvature` as evaluated for `form`, HESSIAN or FACTOR, at `probe.lane`.

    The factor holds twice the digits of the Hessian that it stands for.
    """
    curvature, columns, scale = probe.curvature, system.columns, system.scale
    size = len(scale)
    for i in range(size):
        root = column_norm(curvature, i) if form == FACTOR else math.sqrt(abs(curvature[i, i]))
        if root == 0.0:
            for j in range(size):
                root = max(root, math.sqrt(abs(curvature[j, i])))
        scale[i] = root if root > 0.0 else 1.0
    if form == FACTOR and _substitute_back(system, curvature):
        return
    for row in range(size):
        row_scale = 1.0 if form == FACTOR else scale[row]
        for i in range(size):
            columns[i, row] = curvature[row, i] / scale[i] / row_scale
        slope = curvature[row, size] if form == FACTOR else probe.gradient[row, probe.lane]
        columns[size, row] = -slope / row_scale
    _solve_scaled(system)
    _centre(system.step, probe.level_groups)
    if form == FACTOR:
        system.unexplained = 0.0  # What is left over is residual, not slope.
