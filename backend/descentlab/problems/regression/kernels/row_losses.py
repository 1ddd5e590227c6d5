"""What each loss makes of one row, with its two derivatives by the prediction."""

from descentlab.compiled.elementary import exp, log1p
from descentlab.compiled.floats import choose
from descentlab.compiled.kernels import inlined

SQUARED, ABSOLUTE, HUBER, CROSS_ENTROPY = range(4)
SHARPEST_BEND = {SQUARED: 2.0, ABSOLUTE: 0.0, HUBER: 1.0, CROSS_ENTROPY: 0.25}


@inlined
def row_loss(shape: int, prediction: float, target: float, delta: float) -> tuple[float, float, float]:
    """The loss, its slope and its bend. For cross-entropy, log-odds are predicted and the target is 0 or 1."""
    error = prediction - target
    if shape == SQUARED:
        return error * error, 2.0 * error, 2.0
    if shape == ABSOLUTE:
        return abs(error), choose(error > 0.0, 1.0, choose(error < 0.0, -1.0, error)), 0.0
    if shape == HUBER:
        held = choose(error > delta, delta, choose(error < -delta, -delta, error))
        return held * (error - 0.5 * held), held, choose(abs(error) <= delta, 1.0, 0.0)
    # In terms of the odds against the true class, so that a confident row keeps all its digits.
    sign = 1.0 - 2.0 * target
    against = sign * prediction
    small = exp(-abs(prediction))
    large = 1.0 / (1.0 + small)
    slope = sign * choose(against > 0.0, 1.0, small) * large
    return choose(against > 0.0, against, 0.0) + log1p(small), slope, small * large * large
