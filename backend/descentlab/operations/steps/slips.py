"""What a step comes to under each of the usual mistakes, the likeliest first."""

from collections.abc import Iterator

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.checkpoint import Checkpoint
from descentlab.engine.descent import Descent
from descentlab.engine.plan import makes_trials
from descentlab.operations.steps.models import Slip, Update

Slips = Iterator[tuple[Slip, Vector]]
_MOST_BY_HAND = 10  # Parameters. Slips that cost a gradient for each are not tried on more.


class Mistakes:
    """`before` is the checkpoint of `descent` just before `update`, which used the rows `batch`."""

    def __init__(self, descent: Descent, before: Checkpoint, update: Update, batch: Integers | None) -> None:
        self.descent, self.before, self.update, self.batch = descent, before, update, batch
        self.problem, self.scalars = descent.plan.problem, descent.scalars()
        self.gradient = self._gradient_at(update.point)

    def _gradient_at(self, w: Vector) -> Vector:
        return self.problem.at(w)[1] if self.batch is None else self.problem.batch_gradient(w, self.batch)

    def _point_from(self, gradient: Vector) -> Vector:
        """Where the engine itself goes, if it is handed this gradient."""
        other = Descent(self.descent.plan, checkpoint=self.before)
        other.loop.step.gradient[:] = gradient
        other.advance(self.update.step + 1)
        return other.point

    def _wrong_derivatives(self) -> Slips:
        problem, w, g = self.problem, self.update.point, self.gradient
        rows = problem.rows if self.batch is None else len(self.batch)
        if rows > 1:
            yield ("mean_for_sum", g / rows) if problem.summed else ("sum_for_mean", g * rows)
        yield "missing_two", g / 2
        yield "extra_two", g * 2
        if self.batch is not None:
            yield "all_rows", problem.at(w)[1]
        if not problem.rows:
            hessian = problem.hessian(w)
            own = hessian.diagonal() * w
            yield "missing_two", g - own / 2  # The slope of x² taken as x, and all other terms right.
            yield "cross_terms", g - (hessian @ w - own)

    def _one_after_another(self, order: range) -> Vector:
        w = self.update.point.copy()
        for index in order:
            w[index] = self._point_from(self._gradient_at(w))[index]
        return w

    def of_gradient(self) -> Slips:
        update = self.update
        yield "wrong_sign", -update.gradient
        yield from self._wrong_derivatives()
        yield "reversed", update.gradient[::-1]
        yield "point_for_gradient", update.next_point

    def of_point(self) -> Slips:
        update, plan = self.update, self.descent.plan
        w, move, rate = update.point, update.update, update.learning_rate
        yield "wrong_sign", w - move
        yield "unchanged", w
        yield "rate_left_out", w + move / rate
        yield "first_rate", w + move * (plan.rate / np.float64(rate))
        if plan.method.optimizer.state:
            yield "plain_step", w - rate * update.gradient
        if "c1" in (corrections := self.scalars):
            yield "no_bias_correction", w + move * corrections["c1"] / np.sqrt(corrections.get("c2", 1.0))
        if not makes_trials(plan.method):
            if len(w) <= _MOST_BY_HAND:
                yield "sequential", self._one_after_another(range(len(w)))
                yield "sequential", self._one_after_another(range(len(w))[::-1])
            for slip, gradient in self._wrong_derivatives():
                yield slip, self._point_from(gradient)
        yield "update_only", move
        yield "update_only", -move
        yield "gradient_only", update.gradient
        yield "reversed", update.next_point[::-1]
