"""One pass over the rows, a block at a time, for any model and any loss.

A model supplies four inlined functions of `(model, probe, rows, count, …)`, where `rows` is a view of
the block's design rows, and `first` is how many rows of this pass came before it:

- `predict(…, want, first)` writes `task.predictions`. The others may use whatever it has left.
- `add_gradient(…, first)` and `add_hessian(…)` add to the probe's, given `task.slopes` and
  `task.second_derivatives`. With the first block, `add_gradient` starts the gradient afresh.
- `write_jacobian(…)` writes each parameter's derivatives to its row of `task.columns`.

For softmax, `task.scores` and `task.score_slopes` take the place of the predictions and their slopes, and the
Jacobian is that of the first class's score.
"""

import math
from typing import Any

import numpy as np

from descentlab.compiled.kernels import inlined, routine
from descentlab.compiled.memory import CACHE_LINE
from descentlab.compiled.numerics.dense import View, at, copy_floats, fill_floats, submatrix, view_at, view_of
from descentlab.compiled.numerics.packs import (
    FLOAT,
    address_of,
    prefetch,
    read,
    write,
)
from descentlab.compiled.numerics.triangle import absorb_rows
from descentlab.problems.objective import BATCH, FACTOR, GRADIENT, HESSIAN, LOSS, Probe
from descentlab.problems.regression.kernels.row_losses import (
    CROSS_ENTROPY,
    HINGE,
    SOFTMAX,
    row_loss,
)
from descentlab.problems.regression.kernels.softmax import take_highest
from descentlab.problems.regression.kernels.task import Task, block_loss, right_rows, sum_of_logs

# Besides what any objective answers, these write one number for each row to `task.out`.
PREDICTIONS = 5  # For softmax, it writes classes × rows.
SQUARED_JACOBIAN_NORMS = 6  # The squared length of the prediction's gradient.
CHOSEN_CLASSES = 7  # By softmax, counted from 0.

_PREFETCH_ROWS = 16  # Rows of a shuffled epoch that are on their way from memory while one is in use.
_PREFETCH_BYTES = 1024  # Bytes. Of a longer row, the processor fetches the rest by itself.


@routine
def _hand_out(task: Task, want: int, first: int, count: int) -> None:
    if want == CHOSEN_CLASSES:
        take_highest(task.scores, count, task.room[0], task.predictions)
    out = view_at(task.out + first * FLOAT, len(task.full))
    if want == PREDICTIONS and task.loss_kind == SOFTMAX:
        for k in range(len(task.scores)):
            copy_floats(at(out, k, 0), address_of(task.scores[k]), count)
    else:
        copy_floats(out.start, address_of(task.predictions), count)


@inlined
def _take_targets(task: Task, rows: View, count: int) -> None:
    here = at(rows, 0, task.full.shape[1] - 1)
    for row in range(count):
        task.targets[row] = read(here + row * rows.down)


@inlined
def _row_at(probe: Probe, position: int) -> Any:
    return np.int64(probe.order[np.uint64(position)])  # An unsigned index needs no test for being negative.


@inlined
def _batch_row(task: Task, probe: Probe, position: int, ahead: int) -> View:
    """The row at this position of the epoch. A later one is prefetched meanwhile."""
    rows = view_of(task.rows)
    later = at(rows, _row_at(probe, min(position + ahead, len(probe.order) - 1)), 0)
    last = min(rows.down - 1, _PREFETCH_BYTES)
    prefetch(later)
    prefetch(later + last // 2)
    prefetch(later + last)
    if last > 2 * CACHE_LINE:
        for offset in range(CACHE_LINE, last, CACHE_LINE):
            prefetch(later + offset)
    return submatrix(rows, _row_at(probe, position), 0)


@inlined
def _gather(task: Task, probe: Probe, first: int, count: int) -> View:
    gathered = view_of(task.gathered)
    for row in range(count):
        source = _batch_row(task, probe, probe.first + first + row, _PREFETCH_ROWS + count)
        copy_floats(at(gathered, row, 0), source.start, task.rows.shape[1])
    return gathered


@inlined
def _penalty_share(task: Task, batch: int) -> float:
    """`batch` is 0 for all rows. With a summed loss, a batch carries its share of the penalty."""
    return batch / len(task.rows) if batch and task.summed else 1.0


@inlined
def _add_penalty_slope(task: Task, probe: Probe, batch: int) -> None:
    if task.l2:
        strength = 2.0 * task.l2 * _penalty_share(task, batch)
        for i in range(len(task.penalised)):
            probe.gradient[i, 0] += strength * task.penalised[i] * probe.w[i, 0]


@routine
def _penalty(task: Task, probe: Probe) -> float:
    total = 0.0
    for i in range(len(task.penalised)):
        total += (task.penalised[i] * probe.w[i, 0]) ** 2
    return task.l2 * total


@routine
def _take_second_derivatives(task: Task, count: int) -> None:
    for row in range(0 if task.loss_kind == SOFTMAX else count):
        loss = row_loss(task.loss_kind, task.predictions[row], task.targets[row], task.delta)
        task.second_derivatives[row] = task.full_weight * loss.second_derivative


@routine
def _finish_hessian(task: Task, probe: Probe) -> None:
    """Models need only add to the upper triangle."""
    for i in range(len(task.penalised)):
        probe.curvature[i, i] += 2.0 * task.l2 * task.penalised[i]
        for j in range(i):
            probe.curvature[i, j] = probe.curvature[j, i]


@routine
def _finish_factor(task: Task, probe: Probe) -> None:
    size, root = len(task.penalised), math.sqrt(task.full_weight)
    for i in range(size + 1):
        for j in range(i, size + 1):
            probe.curvature[i, j] *= root
    # The penalty is one more residual for each parameter: √l2·w.
    for first in range(0, size if task.l2 else 0, task.block):
        count = min(task.block, size - first)
        fill_floats(address_of(task.columns), task.columns.size, 0.0)
        for row in range(count):
            root = math.sqrt(task.l2) * task.penalised[first + row]
            task.columns[first + row, row] = root
            task.columns[size, row] = root * probe.w[first + row, 0]
        absorb_rows(probe.curvature, task.columns, count)


@routine
def _use_jacobian(task: Task, probe: Probe, want: int, first: int, count: int) -> None:
    size = len(task.penalised)
    if want == FACTOR:
        for row in range(count):
            task.columns[size, row] = task.predictions[row] - task.targets[row]
        absorb_rows(probe.curvature, task.columns, count)
    else:
        for row in range(count):
            total = 0.0
            for i in range(size):
                total += task.columns[i, row] ** 2
            write(task.out + (first + row) * FLOAT, total)


@inlined
def take_row(model: Any, probe: Probe, predict: Any, add_gradient: Any) -> None:
    """A batch of one. With the count constant, no loop over rows is left in these."""
    task = model.task
    rows = _batch_row(task, probe, probe.first, _PREFETCH_ROWS)
    _take_targets(task, rows, 1)
    predict(model, probe, rows, 1, BATCH, 0)
    block_loss(task, 1, task.batch_weight)
    add_gradient(model, probe, rows, 1, 0)
    _add_penalty_slope(task, probe, 1)


@inlined
def run_pass(
    model: Any,
    probe: Probe,
    want: int,
    predict: Any,
    add_gradient: Any,
    add_hessian: Any,
    write_jacobian: Any,
) -> None:
    task = model.task
    batch = probe.count if want == BATCH else 0
    wants_gradient = want in (GRADIENT, BATCH)
    wants_loss = want in (LOSS, GRADIENT) or (want == BATCH and probe.batch_loss != 0)
    if batch == 1 and not probe.batch_loss:
        take_row(model, probe, predict, add_gradient)
        return

    if want in (HESSIAN, FACTOR):
        fill_floats(address_of(probe.curvature), probe.curvature.size, 0.0)
    weight = task.batch_weight / (1 if task.summed else batch) if batch else task.full_weight
    loss, right, size = 0.0, 0.0, batch if want == BATCH else task.end - task.begin
    for first in range(0, size, task.block):
        count = min(task.block, size - first)
        rows = (
            _gather(task, probe, first, count)
            if batch
            else submatrix(view_of(task.full), task.begin + first, 0)
        )
        predict(model, probe, rows, count, want, first)
        _take_targets(task, rows, count)
        if want <= HESSIAN:
            loss += block_loss(task, count, weight)
        if wants_loss and task.loss_kind in (CROSS_ENTROPY, HINGE, SOFTMAX):
            right += right_rows(task, count)
        if wants_loss and task.loss_kind in (CROSS_ENTROPY, SOFTMAX):
            loss += sum_of_logs(task.odds, count)
        if wants_gradient:
            add_gradient(model, probe, rows, count, first)
        elif want == HESSIAN:
            _take_second_derivatives(task, count)
            add_hessian(model, probe, rows, count)
        elif want in (FACTOR, SQUARED_JACOBIAN_NORMS):
            write_jacobian(model, probe, rows, count)
            _use_jacobian(task, probe, want, task.begin + first, count)
        elif want in (PREDICTIONS, CHOSEN_CLASSES):
            _hand_out(task, want, task.begin + first, count)

    if wants_loss:
        probe.right_rows = right
        probe.loss[0] = weight * loss + (
            _penalty_share(task, batch) * _penalty(task, probe) if task.l2 else 0.0
        )
    if wants_gradient:
        _add_penalty_slope(task, probe, batch)
    elif want == HESSIAN:
        _finish_hessian(task, probe)
    elif want == FACTOR:
        _finish_factor(task, probe)
