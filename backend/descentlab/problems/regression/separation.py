"""Whether a plane separates two classes, in which case the log loss has no minimum.

Newton's method settles it from either side. A step that moves no row away from its class is a direction
in which the loss falls for ever. A step that changes no row's log-odds by as much as 1 leaves positive
weights under which the classes balance, and by Stiemke's lemma there is then no such direction.
"""

from collections.abc import Callable
from enum import Enum

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.problems.problem import Problem
from descentlab.problems.regression.scaling import EPSILON

_MOST_STEPS = 60
_BUDGET = 2e9  # Nanoseconds.
_TIE = 1e-11  # A row lies on the plane if it is this close, beside the farthest row.


class Separation(Enum):
    COMPLETE = "complete"
    PARTIAL = "partial"  # But for rows that lie on the plane itself.
    NONE = "none"
    NONE_IN_SPAN = "none in span"  # None, but these rows leave some direction free, which others may use.
    UNKNOWN = "unknown"

    @property
    def nbytes(self) -> int:
        return 0


def find_separation(problem: Problem, margins: Callable[[Vector], Vector]) -> Separation:
    """`margins` gives each row's log-odds for its own class."""
    size = len(problem.parameters)
    steps = min(_MOST_STEPS, int(_BUDGET / (problem.hessian_cost + 3 * problem.gradient_cost + size**3)))
    if not steps:
        return Separation.UNKNOWN
    w = np.zeros(size)
    curvatures, axes = np.linalg.eigh(problem.hessian(w))
    used = curvatures > 16 * size * EPSILON * curvatures[-1]
    axes = axes[:, used] / np.sqrt(curvatures[used])
    for _ in range(steps):
        problem.watch.proceed()
        (loss,), (gradient,) = problem.gradients(w)
        try:
            step = -axes @ np.linalg.solve(axes.T @ problem.hessian(w) @ axes, axes.T @ gradient)
        except np.linalg.LinAlgError:
            break
        moves = margins(step)
        least, most = moves.min(), np.abs(moves).max()
        if most < 0.5:
            return Separation.NONE if used.all() else Separation.NONE_IN_SPAN
        while not problem.losses(w + step)[0] <= loss * (1 + 1e-12) and most > EPSILON * np.abs(moves).max():
            step, most = step / 2, most / 2
        w += step
        reached = margins(w)
        if reached.min() > _TIE * reached.max() or least > _TIE * np.abs(moves).max():
            return Separation.COMPLETE
        if least >= -_TIE * np.abs(moves).max():
            return Separation.PARTIAL
    return Separation.UNKNOWN
