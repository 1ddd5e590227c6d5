"""What a pass works on, and the loss of one block of its rows."""

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import inlined, routine, summing
from descentlab.compiled.numerics.elementary import log1p
from descentlab.compiled.numerics.packs import (
    FLOAT,
    PACK,
    address_of,
    broadcast,
    load,
    plus,
    plus_product,
    store,
)
from descentlab.compiled.structs import Struct
from descentlab.problems.regression.kernels.row_losses import (
    ABSOLUTE,
    CROSS_ENTROPY,
    HINGE,
    HUBER,
    SOFTMAX,
    SQUARED,
    row_loss,
)
from descentlab.problems.regression.kernels.softmax import cross_entropy


class Task(Struct):
    """The data and the loss. A row holds the design's columns and then the target."""

    rows: Matrix  # For batches.
    full: Matrix  # For everything else: the same rows, or fewer that give the same loss.
    begin: int  # With `end`, the rows of `full` that a pass takes.
    end: int
    loss_kind: int  # From row_losses.py.
    delta: float  # Where the Huber loss turns from squared to absolute.
    full_weight: float  # Of each row's loss, on all rows.
    batch_weight: float  # The same on a batch of one row.
    summed: int  # The loss is a sum over the rows, not a mean.
    l2: float
    penalised: Vector  # 1 for each parameter that l2 counts, or else 0.
    block: int  # The most rows taken at once. The arrays below have room for them.
    gathered: Matrix  # A batch's rows, copied together.
    targets: Vector
    predictions: Vector
    slopes: Vector  # With the next, the derivatives of each row's weighted loss by its prediction.
    second_derivatives: Vector
    odds: Vector  # See `RowLoss`.
    columns: Matrix  # (parameters + 1) × block: the Jacobian and the residuals, transposed.
    scores: Matrix  # classes × block for softmax, or else empty. The loss turns them into probabilities.
    score_slopes: Matrix
    room: Matrix  # 3 × block
    out: int = 0  # The address of a float for each row of `full`.


@summing
def _block_loss_as(kind: int, task: Task, count: int, weight: float) -> float:
    predictions, targets, slopes, delta = task.predictions, task.targets, task.slopes, task.delta
    total = 0.0
    for row in range(count):
        plain, odds, slope, _ = row_loss(kind, predictions[row], targets[row], delta)
        slopes[row] = weight * slope
        total += plain
        if kind == CROSS_ENTROPY:
            task.odds[row] = odds
    return total


@routine
def sum_of_logs(odds: Vector, count: int) -> float:
    """Σ ln(1 + odds), from the product of the 1 + odds. Its 1 is left off, or tiny odds would be lost."""
    excess = broadcast(0.0)
    for first in range(0, count, PACK):
        pack = load(address_of(odds) + first * FLOAT, count - first)
        excess = plus_product(pack, excess, plus(broadcast(1.0), pack))
    store(address_of(odds), PACK, excess)
    whole = 0.0
    for lane in range(PACK):
        whole = whole * (1.0 + odds[lane]) + odds[lane]
    return log1p(whole)


@routine
def _softmax_loss(task: Task, count: int, weight: float) -> float:
    return cross_entropy(
        task.scores, task.targets, count, weight, task.score_slopes, task.odds, task.predictions, task.room
    )


@inlined
def block_loss(task: Task, count: int, weight: float) -> float:
    """The block's summed loss, and each row's slope. With the kind constant, each loop vectorises."""
    if task.loss_kind == SQUARED:
        return _block_loss_as(SQUARED, task, count, weight)
    if task.loss_kind == CROSS_ENTROPY:
        return _block_loss_as(CROSS_ENTROPY, task, count, weight)
    if task.loss_kind == HUBER:
        return _block_loss_as(HUBER, task, count, weight)
    if task.loss_kind == HINGE:
        return _block_loss_as(HINGE, task, count, weight)
    if task.loss_kind == SOFTMAX:
        return _softmax_loss(task, count, weight)
    return _block_loss_as(ABSOLUTE, task, count, weight)


@summing
def right_rows(task: Task, count: int) -> float:
    """After the block's loss, which for softmax leaves each row's class as its prediction."""
    predictions, targets, right = task.predictions, task.targets, 0.0
    if task.loss_kind == SOFTMAX:
        for row in range(count):
            right += 1.0 if predictions[row] == targets[row] else 0.0
    else:
        for row in range(count):
            right += targets[row] if predictions[row] > 0.0 else 1.0 - targets[row]
    return right
