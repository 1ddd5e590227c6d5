"""The late stretch of a run, which shows how it was moving when it ended."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.engine.descent import Descent, Path
from descentlab.outcome.point import length
from descentlab.runtime.lazy import cached_property

_TAIL_STEPS = 8
_UNDONE = 0.05


def points_before(descent: Descent, step: int, proceed: Callable[[int], bool] | None = None) -> list[Vector]:
    """Goes on to `step`, and gives the last few points before it."""
    points = []
    descent.advance(step - _TAIL_STEPS, proceed)
    while not descent.finished and descent.steps < step:
        points.append(descent.point)
        descent.advance(descent.steps + 1, proceed)
    return points


def run_to_end(descent: Descent, points: int, proceed: Callable[[int], bool] | None = None) -> list[Vector]:
    """Gives the last few points, since a path that is thinned to `points` can fall in step with a cycle."""
    last = descent.plan.most_steps
    tail = points_before(descent, last, proceed) if last >= points and not descent.stochastic else []
    descent.advance(proceed=proceed)
    return tail if tail and descent.ending().steps == last else []


@dataclass(frozen=True)
class Stretch:
    step: Integers
    params: Matrix
    loss: Vector

    @property
    def halves(self) -> tuple[Vector, Vector]:
        """Of the losses."""
        half = max(1, len(self.loss) // 2)
        return self.loss[:half], self.loss[-half:]

    @cached_property
    def doubles_back(self) -> bool:
        """Whether the steps get much less far than they travel."""
        moves = self.params[1:] - self.params[:-1]
        travelled = np.sqrt(np.einsum("ni,ni->n", moves, moves)).sum()
        return len(moves) > 1 and length(self.params[-1] - self.params[0]) < 0.6 * travelled

    @property
    def falls(self) -> bool:
        """At every step, or on the whole."""
        (earlier, later), changes = self.halves, np.diff(self.loss)
        return bool((changes.max() <= 0 and changes[-1] < 0) or later.max() < earlier.min())


def late_stretch(descent: Descent, path: Path, tail: list[Vector], share: float = 0.5) -> Stretch:
    """That share of the run, and at least its last two steps."""
    steps = path.step[-1]
    first = max(0, min(int(path.step.searchsorted(int(steps * (1 - share)))), len(path.step) - 3))
    late = path.step[first:], path.params[first:], path.loss[first:]
    if not tail:
        return Stretch(*late)
    added = np.arange(steps - len(tail), steps), np.array(tail), descent.plan.problem.losses(tail)
    before = path.step[first:].searchsorted(steps - len(tail))
    return Stretch(
        *(np.concatenate([kept[:before], more, kept[-1:]]) for kept, more in zip(late, added, strict=True))
    )


def is_pinned(descent: Descent, late: Stretch, goal: Vector) -> bool:
    """Whether a method that rescales its gradient gets no nearer to `goal`, its moves projected away."""
    terms, optimizer, step = descent.plan.problem.terms, descent.plan.method.optimizer, descent.loop.step
    if not (terms and terms.constraint) or optimizer.stability() or optimizer.proximal or len(late.step) < 3:
        return False
    is_undone = length(step.update) < _UNDONE * length(step.proposed)
    return is_undone and length(goal - late.params[-1]) > (1 - _UNDONE) * length(goal - late.params[0])
