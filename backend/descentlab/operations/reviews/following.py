"""Whether a way of working gives a path, within the precision that its numbers have.

Comparing with a run from the same start won't do, since rounding errors grow along a path. So the engine is
put on each given point in turn, and makes one update from there. Each true point is known to lie in a small
box: the last box moved by that update, and cut to what rounds to the printed numbers. When nothing is left
of the box, the path has differed. That also catches an error too small to show in any one step.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent
from descentlab.engine.driver import resume_from
from descentlab.engine.plan import Plan, makes_trials
from descentlab.engine.state import NEVER
from descentlab.engine.stopping import Stop
from descentlab.messages.errors import InputError
from descentlab.operations.reviews.precision import Points
from descentlab.operations.reviews.printouts import LOC
from descentlab.operations.steps.rounding import SINGLE_PRECISION, SLIGHTEST, TWO_DIGITS

_SHADOWS = 8
_AT_KINKS = 3  # Times as many shadows, and as far out, so that one crosses any kink that the true point did.
_TRIAL_STEPS = 8_000
_SAFETY = 2.0  # Times the furthest that a shadow strays. They try only a few of a box's corners.
_SINGLE_UPDATE = 1e-4  # Of an update. In float32, Adam's 1 − 0.999ᵗ has only four or five digits.
_LAST_DIGITS = {True: SINGLE_PRECISION, False: 1e-13}  # Of a point, in single and in double precision.


class Code(NamedTuple):
    """How someone's code may work: as a plan does, with something done before or after each update."""

    plan: Plan
    before: Callable[["Walker"], object] | None = None  # May change the walker's gradient or state.
    factor: Callable[["Walker"], Vector | float] | None = None  # Multiplies the update.


class Difference(NamedTuple):
    step: int
    expected: Vector
    wrong: NDArray[np.bool_]  # For each parameter.


class OutOfTimeError(InputError):
    pass


class Walker:
    """The engine, which is put on a point before each update, and keeps its state in between."""

    def __init__(self, code: Code) -> None:
        self.code, self.descent = code, Descent(replace(code.plan, stop=Stop(max_steps=NEVER)))
        self.loop = self.descent.loop
        self.w, self.gradient = self.loop.step.w, self.loop.step.gradient
        self.onward = self.w  # Where the path goes next.
        self.remembered: Vector | None = None  # For the code's own use.

    def move(self, w: Vector, onward: Vector, gradient_error: Vector | None = None) -> Vector:
        resume_from(self.loop, w)
        self.onward = onward
        if self.code.before:
            self.code.before(self)
        if gradient_error is not None:
            self.gradient += gradient_error
        self.descent.advance(self.loop.steps + 1)
        return (self.w - w) * (self.code.factor(self) if self.code.factor else 1.0)


class _Shadows:
    """Walkers at the corners of the box. How their updates differ shows what the rounding can do to one."""

    def __init__(self, code: Code, points: Points, count: int) -> None:
        self.walkers = [Walker(code) for _ in range(count)]
        self.points, self.generator = points, np.random.default_rng(0)
        size = points.values.shape[1]
        # A velocity adds up errors that keep their sign, so these shadows keep their corner.
        same, mixed = np.ones(size), (-1.0) ** np.arange(size)
        self.corners = [same, -same, mixed, -mixed]
        takes_gradient = count and not makes_trials(code.plan.method)
        self.gradient_error = (
            SINGLE_PRECISION * abs(self.walkers[0].gradient).max() if takes_gradient else 0.0
        )

    def spread(self, step: int, w: Vector, radius: Vector, move: Vector) -> Vector:
        values, rounding, is_single = self.points
        spread = np.zeros(len(w))
        if not self.walkers:
            return spread
        reach = radius + _LAST_DIGITS[is_single] * np.maximum(abs(w), abs(values[0]))
        reach *= 1 if self.walkers[0].code.plan.problem.smooth else _AT_KINKS
        signs = self.generator.integers(0, 2, (2 * len(self.walkers), len(w))) * 2.0 - 1
        signs[: len(self.corners)] = self.corners
        for walker, corner, error in zip(self.walkers, signs, signs[len(self.walkers) :], strict=False):
            onward = values[step + 1] + corner * rounding[step + 1]
            other = walker.move(w + corner * reach, onward, error * self.gradient_error)
            spread = np.fmax(spread, abs(other - move))
        return _SAFETY * np.nan_to_num(spread, posinf=0.0)


def _machine_error(points: Points, w: Vector, move: Vector) -> Vector:
    """As "Check my step" allows for single precision."""
    size = abs(move).max()
    usual = np.minimum(
        SINGLE_PRECISION * np.maximum(abs(points.values[0]), abs(w)), SLIGHTEST * TWO_DIGITS * size
    )
    share = _SINGLE_UPDATE if points.is_single else SINGLE_PRECISION
    return usual + share * size + _LAST_DIGITS[points.is_single] * abs(w)


def follow(code: Code, points: Points, shadows: int = 0, carries_rounded: bool = False) -> Difference | None:
    """Without shadows, the start counts as exact. Code that `carries_rounded` goes on from what it prints."""
    values, rounding, _ = points
    walker, around = Walker(code), _Shadows(code, points, shadows)
    w, radius = values[0], rounding[0] * bool(shadows)
    for step, (given, margin) in enumerate(zip(values[1:], rounding[1:], strict=True)):
        if not code.plan.problem.watch.proceed():
            raise OutOfTimeError("review.out_of_time", LOC, step=step)
        move = walker.move(w, given)
        reach = radius + around.spread(step, w, radius, move) + _machine_error(points, w, move)
        expected = w + move
        low, high = np.maximum(expected - reach, given - margin), np.minimum(expected + reach, given + margin)
        if not (low <= high).all():
            return Difference(step, expected, ~(low <= high))
        if carries_rounded:
            w, radius = given, np.zeros(len(w))
        else:
            w, radius = low / 2 + high / 2, (high - low) / 2
    return None


def first_difference(code: Code, points: Points) -> Difference | None:
    """Shadows only widen what is allowed, so a path that passes without them needs none."""
    return follow(code, points) and follow(
        code, points, _SHADOWS * (1 if code.plan.problem.smooth else _AT_KINKS)
    )


class Trials:
    """Tries one code after another on a path. Many may follow a long one far, so their steps are rationed."""

    def __init__(self, points: Points) -> None:
        self.points, self._steps_left = points, _TRIAL_STEPS

    def gives(self, code: Code) -> bool:
        if self._steps_left <= 0:
            raise OutOfTimeError("review.out_of_time", LOC, step=0)
        difference = first_difference(code, self.points)
        self._steps_left -= difference.step if difference else 0
        return not difference
