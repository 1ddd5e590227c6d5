"""What each loss makes of one row, with its two derivatives by the prediction."""

from typing import NamedTuple

from descentlab.compiled.kernels import inlined
from descentlab.compiled.numerics.elementary import decay_fraction
from descentlab.compiled.numerics.floats import choose

SQUARED, ABSOLUTE, HUBER, CROSS_ENTROPY, HINGE, SOFTMAX = range(6)  # The last is in softmax.py.
MAX_SECOND_DERIVATIVE = {
    SQUARED: 2.0,
    ABSOLUTE: 0.0,
    HUBER: 1.0,
    CROSS_ENTROPY: 0.25,
    HINGE: 0.0,
    SOFTMAX: 0.5,
}


class RowLoss(NamedTuple):
    """The loss is plain + ln(1 + odds). One logarithm then serves many rows."""

    plain: float
    odds: float
    slope: float
    second_derivative: float


@inlined
def row_loss(kind: int, prediction: float, target: float, delta: float) -> RowLoss:
    """A classifier's target is 0 or 1. For cross-entropy, the prediction is log-odds."""
    error = prediction - target
    if kind == SQUARED:
        return RowLoss(error * error, 0.0, 2.0 * error, 2.0)
    if kind == ABSOLUTE:
        return RowLoss(abs(error), 0.0, choose(error > 0.0, 1.0, choose(error < 0.0, -1.0, error)), 0.0)
    if kind == HUBER:
        clipped = choose(error > delta, delta, choose(error < -delta, -delta, error))
        return RowLoss(clipped * (error - 0.5 * clipped), 0.0, clipped, choose(abs(error) <= delta, 1.0, 0.0))
    # In terms of the odds against the true class, so that a confident row keeps all its digits.
    sign = 1.0 - 2.0 * target
    against = sign * prediction
    if kind == HINGE:
        return RowLoss(
            choose(against <= -1.0, 0.0, 1.0 + against), 0.0, choose(against > -1.0, sign, 0.0), 0.0
        )
    small, large = decay_fraction(prediction)
    inverse = 1.0 / (large * (large + small))
    odds, likelier = small * (large + small) * inverse, large * large * inverse
    slope = sign * choose(against > 0.0, 1.0, odds) * likelier
    return RowLoss(choose(against > 0.0, against, 0.0), odds, slope, odds * likelier * likelier)
