"""Whether a typed gradient or next point is right and, if not, which slip gives it."""

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Vector
from descentlab.engine.checkpoint import Checkpoint
from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.runs.plans import plan_request
from descentlab.operations.steps.models import CheckAnswer, CheckRequest, Slip
from descentlab.operations.steps.replay import descent_at, no_step, take_step
from descentlab.operations.steps.slips import Mistakes
from descentlab.operations.steps.typed import Entry, read_vector

Flags = NDArray[np.bool_]
_EXACT = 1e-11  # Relative. The engine's rounding must not make exact arithmetic by hand look wrong.
_CANCELLED = 1e-14
_FINE_ROUNDING = 0.0005  # Three decimals are enough for a small entry beside large ones.
# These describe the whole vector. Any other slip may be made in some entries and not in the rest.
_WHOLE = ("reversed", "update_only", "gradient_only", "point_for_gradient", "sequential")


class _Attempt:
    def __init__(self, entries: list[Entry], expected: Vector, first: Vector) -> None:
        """`first` is each entry's size at the start. A typed 0 may differ by rounding of that size."""
        self.values, self.rounding, self.digits = np.array(entries, float).T.copy()
        self.expected = expected
        self._error = _EXACT * abs(self.values) + _CANCELLED * first * (self.values == 0)

    def equals(self, vector: Vector) -> Flags:
        return abs(self.values - vector) <= self._error

    def rounds(self, vector: Vector) -> Flags:
        return abs(self.values - vector) <= self._error + self.rounding

    def telling(self, vector: Vector) -> Flags:
        """Agrees, and with enough digits for that to be no accident."""
        fine = self.rounding <= min(_FINE_ROUNDING, 0.01 * abs(vector).max())
        return self.equals(vector) | (self.rounds(vector) & ((self.digits >= 2) | fine))

    def explained_by(self, slip: Slip, vector: Vector, exactly: bool) -> bool:
        matches = self.equals if exactly else self.telling
        return bool((matches(vector) | (matches(self.expected) & (slip not in _WHOLE))).all())

    def confusable_with(self, vector: Vector) -> bool:
        """Whether a vector that is really different would have been typed the same."""
        differs = abs(vector - self.expected) > self._error + 0.02 * self.rounding
        return bool(differs.any() and self.rounds(vector).all())


def _judge(attempt: _Attempt, slips: list[tuple[Slip, Vector]]) -> tuple[str, Slip | None]:
    """The key of the sentence, and the slip."""
    expected = attempt.expected
    if attempt.equals(expected).all():
        return "right", None
    rounds = attempt.rounds(expected).all()
    if attempt.telling(expected).all():
        unclear = any(attempt.confusable_with(vector) for _, vector in slips)
        return "imprecise" if unclear else "rounded", None
    for exactly in (True,) if rounds else (True, False):
        for slip, vector in slips:
            if attempt.explained_by(slip, vector, exactly):
                return "wrong", slip
    return "imprecise" if rounds else "wrong", None


def check_step(request: CheckRequest, context: Context) -> CheckAnswer:
    """Marks a gradient or a next point that was worked out by hand, and names the likely slip."""
    problem = context.problem(request)
    entries = read_vector(request.answer, problem.parameters)
    descent = descent_at(plan_request(problem, request), request.step)
    before, batch = Checkpoint(descent.loop), descent.batch()
    with np.errstate(all="ignore"):
        update = take_step(descent)
        if update is None:
            raise no_step(descent)
        mistakes = Mistakes(descent, before, update, batch)
        if request.quantity == "gradient":
            first = np.full(len(entries), abs(problem.at(descent.plan.start)[1]).max())
            attempt, slips = _Attempt(entries, update.gradient, first), mistakes.of_gradient()
        else:
            first = np.maximum(abs(descent.plan.start), abs(update.point))
            attempt, slips = _Attempt(entries, update.next_point, first), mistakes.of_point()
        outcome, slip = _judge(attempt, list(slips))
        agrees = (attempt.telling if outcome == "wrong" else attempt.rounds)(attempt.expected).tolist()
    key = f"wrong_sign_of_{request.quantity}" if slip == "wrong_sign" else slip
    message = say(f"slip.{key}" if key else f"step.{outcome}")
    if outcome == "wrong" and any(agrees):
        wrong = [name[:40] for name, right in zip(problem.parameters, agrees, strict=True) if not right]
        message += " " + say("step.look_at", names=", ".join(wrong[:8]))
    return CheckAnswer(
        verdict="right" if outcome == "rounded" else outcome,
        slip=slip,
        message=message,
        parameters=list(problem.parameters),
        typed=attempt.values,
        expected=attempt.expected,
        agrees=agrees,
    )
