"""The cross-entropy of three or more classes. Matrices are classes × rows, so loops over rows vectorise."""

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import routine, summing
from descentlab.compiled.numerics.elementary import exp
from descentlab.compiled.numerics.floats import choose

MOST_ROWS = 128  # In a block, so that the product of its 1 + odds stays finite with 50 classes.


@routine
def take_highest(scores: Matrix, count: int, highest: Vector, classes: Vector) -> None:
    """Each row's highest score, and the first class that has it."""
    for row in range(count):
        highest[row], classes[row] = scores[0, row], 0.0
    for k in range(1, len(scores)):
        for row in range(count):
            higher = scores[k, row] > highest[row]
            highest[row] = choose(higher, scores[k, row], highest[row])
            classes[row] = choose(higher, float(k), classes[row])


@routine
def _exponentiate(scores: Vector, highest: Vector, count: int) -> None:
    for row in range(count):
        scores[row] = exp(scores[row] - highest[row])


@summing
def _shortfall(scores: Matrix, highest: Vector, targets: Vector, count: int) -> float:
    """How far the true classes' scores lie below the highest, summed."""
    total = 0.0
    for k in range(len(scores)):
        for row in range(count):
            total += choose(targets[row] == k, highest[row] - scores[k, row], 0.0)
    return total


@routine
def cross_entropy(
    scores: Matrix,
    targets: Vector,
    count: int,
    weight: float,
    slopes: Matrix,
    odds: Vector,
    chosen: Vector,
    room: Matrix,
) -> float:
    """Turns `scores` into probabilities, and writes the slopes by them and each row's likeliest class.

    The loss is split as in `RowLoss`. The other classes are summed apart from the true one, so that a
    confident row keeps all its digits.
    """
    highest, own, others = room[0], room[1], room[2]
    take_highest(scores, count, highest, chosen)
    plain = _shortfall(scores, highest, targets, count)
    for row in range(count):
        others[row] = 0.0
    for k in range(len(scores)):
        _exponentiate(scores[k], highest, count)
        for row in range(count):
            own[row] = choose(targets[row] == k, scores[k, row], own[row])
            others[row] += choose(targets[row] == k, 0.0, scores[k, row])
    inverse = highest
    for row in range(count):
        odds[row], inverse[row] = others[row] + (own[row] - 1.0), 1.0 / (own[row] + others[row])
    for k in range(len(scores)):
        for row in range(count):
            slopes[k, row] = weight * inverse[row] * choose(targets[row] == k, -others[row], scores[k, row])
            scores[k, row] *= inverse[row]
    return plain


@routine
def bend_slopes(probabilities: Matrix, count: int, weight: float, moves: Vector, out: Vector) -> None:
    """How the slopes change as the scores move. `moves` and `out` are rows × classes."""
    classes = len(probabilities)
    for row in range(count):
        mean = 0.0
        for k in range(classes):
            mean += probabilities[k, row] * moves[row * classes + k]
        for k in range(classes):
            out[row * classes + k] = weight * probabilities[k, row] * (moves[row * classes + k] - mean)
