"""What all operations on many runs share: their limits, their progress, and their words for an ending."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.grid import LANE_SAVING
from descentlab.engine.plan import Plan, makes_trials, step_cost
from descentlab.messages.errors import InputError, Location
from descentlab.methods.method import Method
from descentlab.operations.sweeps.sweeps import check_total_steps
from descentlab.problems.problem import Problem
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch

ARRIVED, UNFINISHED, DIVERGED, UNDEFINED = range(4)


def cell_step_cost(problem: Problem, method: Method) -> float:
    """Rough nanoseconds for one update of one cell of a grid."""
    method = method.with_line_search()
    return step_cost(problem, method) / (1 if makes_trials(method) else min(problem.lanes, LANE_SAVING))


def cell_cost(plan: Plan, steps: float) -> float:
    """Likewise for a whole run, which on data begins and ends with a pass over all the rows."""
    passes = 3 * plan.problem.gradient_cost if plan.problem.rows else 0.0
    return max(steps, 1) * cell_step_cost(plan.problem, plan.method) + passes


def check_work(problem: Problem, cells: int, steps: int, loc: Location) -> None:
    """`loc` is the field that sets the number of cells."""
    most = min(limits().max_cells, limits().max_answer_numbers // len(problem.parameters))
    if cells > most:
        raise InputError("run.too_many_cells", loc, limit=most)
    check_total_steps(cells, steps)


@contextmanager
def portion(watch: Watch, first: float, last: float) -> Iterator[None]:
    """Work inside reports from 0 to 1, and the listener hears from `first` to `last`."""
    listener, watch.done = watch.listener, 0.0
    if listener:
        watch.listener = lambda done: listener(first + done * (last - first))
    try:
        yield
    finally:
        watch.listener, watch.done = listener, last


def shades(scores: Vector, by_size: float = 0.0) -> Integers:
    """From 0 to 255. By rank, which spreads any distribution over the range, and for a share `by_size` by
    the logarithm, which keeps small differences small. Equal scores stay equal."""
    values, place, counts = np.unique(scores, return_inverse=True, return_counts=True)
    if len(values) < 2:
        return np.full(len(scores), 128)
    middles = np.cumsum(counts) - counts / 2
    sizes = np.log1p(values) if by_size else middles
    rank, size = ((each - each[0]) / (each[-1] - each[0]) for each in (middles, sizes))
    return np.rint(255 * (rank + by_size * (size - rank))).astype(np.int64)[place]
