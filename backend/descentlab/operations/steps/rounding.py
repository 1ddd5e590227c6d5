"""How far right work can end from the exact answer, because of the digits that were carried."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.operations.steps.models import Quantity
from descentlab.operations.steps.reworking import MOST_BY_HAND, Reworking

Manner = Callable[[Vector], Vector]
# Shares of the step, or of the gradient. Half a unit of the last digit is at most this much of a number:
TWO_DIGITS = 0.05
_THREE_DIGITS = 0.005
SLIGHTEST = 0.02  # Of that first share. A step too small for single precision is not right by default.
SINGLE_PRECISION = 1e-6  # A few roundings of float32, which is torch's default. It also covers Adam's ε.
_ENGINE_ERROR = 1e-11  # Relative. So little of a number is the engine's own rounding.
_NUDGE = 1e-8  # Adam's first step of 0.0999999999 is 0.1 on paper, and is not cut to 0.09.


class Leeway(NamedTuple):
    """Each is a number for each entry of the answer."""

    machine: Vector  # What single precision can do.
    careful: Vector  # What three digits in every intermediate result can do.
    rough: Vector  # What they can do at worst, where terms cancel or errors add up.


def _to_decimals(values: Vector, places: int | Vector, half: float = 0.5) -> Vector:
    """A half goes away from zero, as at school. With `half` at 0, the later digits are cut off."""
    unit = 10.0**-places
    return np.sign(values) * np.floor(abs(values) / unit * (1 + _NUDGE) + half) * unit


def _places_for(values: Vector, digits: int) -> Vector:
    return digits - 1 - np.floor(np.log10(np.where(values == 0, 1.0, abs(values))))


def _in_decimals(places: int, half: float) -> Manner:
    return lambda values: _to_decimals(values, places, half)


def _in_digits(digits: int, half: float) -> Manner:
    # Nobody takes 12.4 for 12 on the way.
    fewest = 1 if digits < 3 else -np.inf
    return lambda values: _to_decimals(values, np.maximum(_places_for(values, digits), fewest), half)


_MANNERS = [
    *(_in_digits(digits, 0.5) for digits in (2, 3, 4, 5)),
    *(_in_decimals(places, 0.5) for places in (1, 2, 3, 4)),
    *(_in_digits(digits, 0) for digits in (3, 4)),
    *(_in_decimals(places, 0) for places in (2, 3)),
]


def _is_unchanged(values: Vector, rounded: Vector) -> bool:
    return bool((abs(rounded - values) <= _ENGINE_ERROR * abs(values)).all())


def _ends_within(values: Vector, digits: int) -> bool:
    """Whether that many significant digits hold every one of them in full."""
    return _is_unchanged(values, _to_decimals(values, _places_for(values, digits)))


def _workings(work: Reworking, quantity: Quantity) -> Iterator[Vector]:
    update = work.update
    w, rate, exact = update.point, np.array([update.learning_rate]), work.gradient_at(update.point)
    for rounded in _MANNERS if len(w) <= MOST_BY_HAND else ():
        short_w, short_rate = rounded(w), rounded(rate)
        for point in (w,) if _is_unchanged(w, short_w) else (w, short_w):
            gradient = exact if point is w else work.gradient_at(point)
            if quantity == "gradient":
                yield rounded(gradient + (update.gradient - exact))
                continue
            carried = work.move_with(rounded(gradient)) if work.takes_gradient else update.update
            direction = rounded(carried / rate)
            moves = np.array([carried, rate * direction, short_rate * direction])
            yield from (*(point + moves), *(point + rounded(moves)), *rounded(point + moves))


def rounded_workings(work: Reworking, quantity: Quantity) -> Matrix:
    """What the step comes to if the point, the gradient, the rate or the update is rounded on the way."""
    return np.array(list(_workings(work, quantity))).reshape(-1, len(work.update.point))


def leeway(work: Reworking, quantity: Quantity) -> Leeway:
    """Numbers that stay short, as a practice problem's do, leave nothing to round."""
    update, start = work.update, work.plan.start
    w = update.point
    # A long coefficient that cancels out of the gradient still shows in the Hessian.
    coefficients = work.problem.hessian(w).ravel() if len(w) <= MOST_BY_HAND else np.zeros(0)
    numbers = [w, update.gradient, coefficients]
    if quantity == "gradient":
        size, scale = abs(update.gradient), abs(work.problem.at(start)[1]).max()
    else:
        parts = update.update, work.coasting, update.update - work.coasting
        size, scale = np.max(np.abs(parts), axis=0), np.maximum(abs(start), abs(w))
        numbers.append(update.update)
    met = np.concatenate(numbers)
    machine = SINGLE_PRECISION * (scale + size.max())
    careful = 0 if _ends_within(met, 6) else _THREE_DIGITS * size
    is_short = _ends_within(met, 3) and _ends_within(coefficients, 2)
    rough = 0 if is_short else _THREE_DIGITS * (3 * size + 2 * size.max())
    return Leeway(machine, machine + careful, machine + rough)
