"""An axis on which both the first losses and the last digits of convergence can be seen."""

import math

import numpy as np
from numpy.typing import ArrayLike

from descentlab.compiled.arrays import Vector
from descentlab.operations.explore.rates.models import LossAxis
from descentlab.outcome.downhill import follow_downhill
from descentlab.problems.problem import Problem

_DOWNHILL_NANOSECONDS = 2e7
_DIGITS = 1e-14
_DRAWABLE = 1e300


def loss_axis(problem: Problem, first: float, losses: Vector, best: Vector | None) -> LossAxis:
    """`first` is the loss at the start, and `best` the lowest point that a run reached."""
    losses = np.append(losses[np.isfinite(losses)], first).clip(-_DRAWABLE, _DRAWABLE)
    lowest, highest = float(losses.min()), float(losses.max())
    lead = None if best is None else follow_downhill(problem, best, _DOWNHILL_NANOSECONDS)
    offset = max(min(lowest, lead.loss), -_DRAWABLE) if lead and lead.arrived else math.nan
    if abs(offset) <= _DIGITS * abs(first) or (math.isnan(offset) and lowest >= 0):
        offset = 0.0
    if not highest > offset:
        margin = 0.05 * (highest - lowest or abs(lowest)) or 1.0
        return LossAxis(offset=0.0, log=False, range=[lowest - margin, highest + margin])
    rounding = _DIGITS * max(abs(offset), (first - offset) / 100) or _DIGITS * (highest - offset)
    bottom = max(lowest - offset, rounding, 1 / _DRAWABLE)
    return LossAxis(offset=offset, log=True, range=[bottom, max(highest - offset, 10 * bottom)])


def drawn(axis: LossAxis, losses: ArrayLike) -> Vector:
    losses = np.asarray(losses, float)
    return np.maximum(losses - axis.offset, axis.range[0]) if axis.log else losses
