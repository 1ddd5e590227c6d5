"""One update of a run, which can be worked again from other numbers."""

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.checkpoint import Checkpoint
from descentlab.engine.descent import Descent
from descentlab.engine.plan import Plan, makes_trials
from descentlab.operations.steps.replay import descent_at, no_step, take_step
from descentlab.problems.problem import Problem

MOST_BY_HAND = 10  # Parameters. What costs a gradient for each of them is not tried on more.


def gradient_on(problem: Problem, w: Vector, batch: Integers | None) -> Vector:
    return problem.at(w)[1] if batch is None else problem.batch_gradient(w, batch)


class Reworking:
    def __init__(self, plan: Plan, step: int) -> None:
        descent = descent_at(plan, step)
        self.plan, self.problem = descent.plan, plan.problem
        self._before, self.batch = Checkpoint(descent.loop), descent.batch()
        update = take_step(descent)
        if update is None:
            raise no_step(descent)
        self.update = update
        # A line search or a trust region evaluates the loss itself, and can't be handed a false gradient.
        self.takes_gradient = not makes_trials(plan.method)
        # The part of the update that is made with no gradient at all, as a velocity's is.
        still = np.zeros_like(update.point)
        self.coasting = self.move_with(still) if self.takes_gradient else still

    def gradient_at(self, w: Vector, problem: Problem | None = None) -> Vector:
        """On this update's rows."""
        problem = problem or self.problem
        gradient = gradient_on(problem, w, self.batch)
        if not (problem.terms and self.plan.method.optimizer.proximal):
            return gradient
        share = len(self.batch) / problem.rows if problem.summed and self.batch is not None else 1.0
        return gradient - share * problem.terms.l1 * np.sign(w)  # The penalty is left to the proximal step.

    def move_with(self, gradient: Vector) -> Vector:
        """The update that the engine itself makes, if it is handed this gradient."""
        other = Descent(self.plan, checkpoint=self._before)
        other.loop.step.gradient[:] = gradient
        other.advance(self.update.step + 1)
        return other.loop.step.update.copy()
