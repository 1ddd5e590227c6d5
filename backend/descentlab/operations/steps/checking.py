"""Whether a typed gradient or next point is right and, if not, which slip gives it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Vector
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.runs.plans import plan_request
from descentlab.operations.steps.models import CheckAnswer, CheckRequest, Quantity, Slip
from descentlab.operations.steps.reworking import Reworking
from descentlab.operations.steps.rounding import SLIGHTEST, TWO_DIGITS, leeway, rounded_workings
from descentlab.operations.steps.slips import slips_of, unscaled_problem
from descentlab.operations.steps.typed import Entry, read_vector
from descentlab.problems.problem import Problem

Flags = NDArray[np.bool_]
_EXACT = 1e-11  # Relative. The engine's rounding must not make exact arithmetic by hand look wrong.
_CANCELLED = 1e-8  # Of what single precision can do: what is left of a 0 in double precision.
_FINE_ROUNDING = 0.0005  # Three decimals are enough for a small entry beside large ones.
_NEAR = 0.25  # Of the largest entry. What is further off is no rounding of it, as 0 is none of 0.17.
# These describe the whole vector. Any other slip may be made in some entries and not in the rest.
_WHOLE = ("reversed", "update_only", "gradient_only", "point_for_gradient", "sequential")
_VERDICTS = {"rounded": "right", "carried": "right", "close": "imprecise"}


class _Mark(NamedTuple):
    sentence: str
    agrees: Flags
    slip: Slip | None = None


def _largest(vector: Vector) -> Vector:
    return abs(vector).max(axis=-1, keepdims=True)


class _Attempt:
    def __init__(self, entries: list[Entry], work: Reworking, quantity: Quantity) -> None:
        self.values, self._rounding, self._digits = np.array(entries, float).T.copy()
        update = work.update
        self.expected = update.gradient if quantity == "gradient" else update.next_point
        self.leeway = leeway(work, quantity)
        # A difference of less than this is a matter of rounding, and more is a matter of method.
        self.slight = TWO_DIGITS * abs(update.gradient if quantity == "gradient" else update.update).max()
        self.near = max(_NEAR * abs(self.expected).max(), 10 * _FINE_ROUNDING)
        self._error = _EXACT * abs(self.values) + _CANCELLED * self.leeway.machine * (self.values == 0)

    def within(self, vector: Vector, margin: Vector | float = 0.0) -> Flags:
        return abs(self.values - vector) <= self._error + margin

    def equals(self, vector: Vector) -> Flags:
        """As far as single precision can tell."""
        return self.within(vector, np.minimum(self.leeway.machine, SLIGHTEST * self.slight))

    def rounds(self, vector: Vector, margin: Vector | float = 0.0) -> Flags:
        near = np.fmax(self.near, _NEAR * _largest(vector))
        return self.within(vector, np.minimum(self._rounding, near) + margin)

    def telling(self, vector: Vector, margin: Vector | float = 0.0) -> Flags:
        """Agrees, and with enough digits for that to be no accident. Several vectors may be stacked."""
        enough = (self._digits >= 2) | (self._rounding <= np.fmin(_FINE_ROUNDING, 0.01 * _largest(vector)))
        # The 0.5 of (0.5, 1.23) is 0.50, with its zero left off.
        finest = np.where(enough & (self._rounding > 0), self._rounding, np.inf).min(axis=-1, keepdims=True)
        shortened = self.within(vector, np.where((self.values != 0) & (finest < np.inf), finest, 0) + margin)
        return self.rounds(vector, margin) & (enough | shortened)

    def explained_by(self, slip: Slip, vector: Vector, exactly: bool) -> bool:
        matches = self.equals if exactly else self.telling
        own, right = matches(vector), matches(self.expected)
        return bool((own | (right & (slip not in _WHOLE))).all())

    def is_other_than(self, vector: Vector) -> bool:
        return bool((abs(vector - self.expected) > self.slight).any())

    def confusable_with(self, vector: Vector) -> bool:
        """Whether a really different vector would be typed the same, and fits not ten times worse."""
        fits = abs(self.values - vector).max() <= 10 * abs(self.values - self.expected).max()
        return bool(fits and self.is_other_than(vector) and self.rounds(vector).all())


def _judge(attempt: _Attempt, work: Reworking, quantity: Quantity, unscaled: Problem | None) -> _Mark:
    expected, (_, careful, rough) = attempt.expected, attempt.leeway
    everything = np.ones(len(expected), bool)
    if attempt.equals(expected).all():
        return _Mark("right", everything)
    slips = slips_of(work, quantity, unscaled)
    is_unclear = any(attempt.confusable_with(vector) for _, vector in slips)
    if attempt.telling(expected).all():
        return _Mark("imprecise" if is_unclear else "rounded", everything)

    workings = rounded_workings(work, quantity)
    typed, off = attempt.telling(workings), abs(workings - expected)
    reached = attempt.telling(expected) | (typed & (off <= min(attempt.slight, attempt.near))).any(axis=0)
    close = attempt.rounds(expected) | (typed & (off <= min(10 * attempt.slight, attempt.near))).any(axis=0)
    agrees = reached | attempt.telling(expected, np.minimum(careful, attempt.slight))
    rounds = attempt.rounds(expected).all()
    for exactly in (True,) if rounds else (True, False):
        for slip, vector in slips:
            if not attempt.explained_by(slip, vector, exactly):
                continue
            if not (reached.all() or (agrees.all() and not exactly)):
                return _Mark("wrong", attempt.telling(expected), slip)
            is_unclear |= exactly or attempt.is_other_than(vector)
    if agrees.all():
        return _Mark("close" if is_unclear else "carried", everything)
    if rounds:
        return _Mark("imprecise", everything)
    close |= agrees | attempt.rounds(expected, np.minimum(rough, np.maximum(attempt.near, careful)))
    return _Mark("close", everything) if close.all() else _Mark("wrong", agrees)


def slip_sentence(slip: Slip, quantity: Quantity) -> str:
    key = f"wrong_sign_of_{quantity}" if slip == "wrong_sign" else slip
    return say(f"slip.{key}")


def check_step(request: CheckRequest, context: Context) -> CheckAnswer:
    """Marks a gradient or a next point that was worked out by hand, and names the likely slip."""
    problem = context.problem(request)
    if request.names and len(request.names) != len(problem.parameters):
        raise InputError("step.count_of_names", ("names",), count=len(problem.parameters))
    entries, names = read_vector(request.answer, problem.parameters, request.names)
    unscaled = unscaled_problem(problem, request, context)
    with np.errstate(all="ignore"):
        work = Reworking(plan_request(problem, request), request.step)
        attempt = _Attempt(entries, work, request.quantity)
        sentence, agrees, slip = _judge(attempt, work, request.quantity, unscaled)
    message = slip_sentence(slip, request.quantity) if slip else say(f"step.{sentence}")
    if agrees.any() and not agrees.all():
        wrong = [name[:40] for name, right in zip(names, agrees, strict=True) if not right]
        message += " " + say("step.look_at", names=", ".join(wrong[:8]))
    if sentence == "wrong" and unscaled and not slip:
        message += " " + say("step.scaled")
    return CheckAnswer(
        verdict=_VERDICTS.get(sentence, sentence),
        slip=slip,
        message=message,
        parameters=list(problem.parameters),
        typed=attempt.values,
        expected=attempt.expected,
        agrees=agrees.tolist(),
    )
