"""A single run, which can be advanced in pieces and read at any step."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.engine.assembly import NEVER, assemble, new_recorder
from descentlab.engine.loop import advance
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.rates import rates_at
from descentlab.engine.state import Cells
from descentlab.engine.stopping import CONVERGED, NON_FINITE, REASONS, StoppedBy
from descentlab.problems.evaluation import evaluate_once
from descentlab.problems.objective import BATCH, HESSIAN
from descentlab.problems.problem import CHUNK_NANOSECONDS

LOOK_AHEAD = 200
_NO_AXES = np.zeros(0, np.int64), np.zeros((0, 1)), np.zeros((1, 1), np.int64)


class Path(NamedTuple):
    step: Integers
    params: Matrix
    loss: Vector
    grad_norm: Vector
    rate: Vector

    def chosen(self, points: slice | Integers) -> "Path":
        return Path._make([array[points] for array in self])

    def thinned(self, most: int) -> "Path":
        """The early points, the last, and the rest at an odd stride, as the recorder itself thins."""
        count = len(self.step)
        if count <= most:
            return self
        head = max(1, most // 4)
        room = most - head - 1
        middle = range(head, count - 1, -(-(count - 1 - head) // room) | 1) if room else ()
        return self.chosen(np.array([*range(head), *middle, count - 1]))


class Ending(NamedTuple):
    stopped_by: StoppedBy
    steps: int
    params: Vector  # The last point at which everything was finite.
    loss: float  # NaN if the run then left the finite numbers.


class Known(NamedTuple):
    loss: float
    gradient: Vector
    hessian: Matrix | None = None


def _norms(vectors: Matrix) -> Vector:
    """Of each row, without overflow in the squares."""
    with np.errstate(over="ignore"):
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        extreme = ~((lengths > 1e-140) & (lengths < 1e140))
        lengths[extreme] = np.hypot.reduce(vectors[extreme], axis=-1, initial=0.0)
    return lengths


class Descent:
    """`run` holds the state: `run.w` is the point, and `run.gradient` the gradient that will leave it."""

    def __init__(self, plan: Plan, points: int = 0) -> None:
        """Keeps at most `points` points of the path."""
        self.plan = plan
        size = len(plan.start)
        steps, reason = np.zeros((2, 1), np.int64)
        cells = Cells(
            start=plan.start,
            rate=plan.rate,
            seed=plan.seed,
            targets=_NO_AXES[0],
            values=_NO_AXES[1],
            blocks=_NO_AXES[2],
            next_block=0,
            block_stride=1,
            steps=steps,
            reason=reason,
            loss=np.zeros(1),
            params=np.zeros((1, size)),
        )
        self.run = assemble(plan, cells, new_recorder(size, points, LOOK_AHEAD if points else 0))
        self.step_cost = step_cost(plan.problem, plan.method)
        self.finished = False
        self._spend(0)

    def _spend(self, budget: int) -> None:
        self.finished = self.plan.problem.watch.droppable(advance, self.run, budget)

    def advance(self, until: int = NEVER, proceed: Callable[[int], bool] | None = None) -> None:
        """Goes on to step `until`, or to the end. Between chunks `proceed(steps)` says if there is time."""
        chunk = max(1, int(CHUNK_NANOSECONDS / self.step_cost))
        while not self.finished and (left := until - self.run.steps) > 0:
            self._spend(min(chunk, left))
            if self.finished or self.run.steps >= until:
                break
            if not (proceed(self.run.steps) if proceed else self.plan.problem.watch.proceed()):
                self._spend(-1)

    def restart(self, start: Vector) -> None:
        """Begins again from another point, which overwrites the plan's. For a run that keeps no path."""
        self.plan.start[:] = start
        self.run.cells.next_block = self.run.living = 0
        self._spend(0)

    def ending(self) -> Ending:
        cells = self.run.cells
        return Ending(REASONS[cells.reason[0]], cells.steps.item(), cells.params[0].copy(), cells.loss.item())

    def known_at_end(self) -> Known:
        """What the stopping rules left in the probe. For a finite ending, before any look ahead."""
        run, probe = self.run, self.run.probe
        has_hessian = run.cells.reason[0] == CONVERGED and run.step.curvature_form == HESSIAN
        hessian = probe.curvature[:-1, :-1].copy() if has_hessian else None
        return Known(probe.loss.item(), run.gradient.copy(), hessian)

    def state(self) -> dict[str, Vector]:
        """What the optimizer keeps for each parameter, by name."""
        return dict(zip(self.plan.method.optimizer.state, self.run.step.state.copy(), strict=True))

    def scalars(self) -> dict[str, float]:
        return dict(zip(self.plan.method.optimizer.scalars, self.run.step.scalars.tolist(), strict=True))

    def batch(self) -> Integers | None:
        """The training rows of the next update, for a stochastic variant."""
        probe = self.run.probe
        rows = probe.order[probe.first : probe.first + probe.count]
        return rows.astype(np.int64) if self.run.stochastic else None

    def evaluations(self) -> tuple[int, int, int]:
        """Of the function, the gradient and the curvature."""
        step, steps = self.run.step, self.run.steps
        if not step.trials:
            return 0, steps, step.curvatures
        return 1 + step.trials, 1 + step.trial_gradients, step.curvatures

    def rates(self, steps: Integers) -> Vector:
        rates = np.empty(len(steps))
        rates_at(self.run, steps, self.plan.steps_per_epoch, rates)
        return rates

    def path(self, most: int = NEVER) -> Path:
        """At most `most` of a finished run's kept points, ending with its last finite one."""
        recorder, ending = self.run.recorder, self.ending()
        count = recorder.count
        count -= recorder.step.item(count - 1) > ending.steps
        if recorder.step[count - 1] < ending.steps:
            count = min(count + 1, recorder.capacity)
            recorder.step[count - 1] = ending.steps
            recorder.params[count - 1] = ending.params
            recorder.loss[count - 1] = np.nan
            recorder.rate[count - 1] = self.rates(recorder.step[count - 1 : count])[0]
        return self._completed(self._recorded(0, count).thinned(most))

    def look_ahead(self, steps: int) -> Path:
        """Up to LOOK_AHEAD points beyond a finite ending, with no stopping rule. It replaces the ending."""
        run, recorder = self.run, self.run.recorder
        if run.stochastic:  # Ending the run put the full gradient in the batch's place.
            evaluate_once(run.probe, BATCH)
        first = recorder.count = len(recorder.step) - LOOK_AHEAD
        recorder.capacity, recorder.stride, recorder.next_step = len(recorder.step), 1, run.steps + 1
        run.max_steps, run.max_epochs = run.steps + min(steps, LOOK_AHEAD), NEVER
        run.step_tol = run.loss_tol = run.grad_tol = run.digits = 0.0
        run.gate[0] = run.convergence_gate[0] = -1.0
        run.living = run.alive[0] = 1
        self.finished = False
        self.advance()
        overshot = run.cells.reason[0] == NON_FINITE
        return self._completed(self._recorded(first, recorder.count - int(overshot)))

    def _recorded(self, first: int, end: int) -> Path:
        recorder = self.run.recorder
        arrays = recorder.step, recorder.params, recorder.loss, recorder.grad_norm, recorder.rate
        return Path._make([array[first:end] for array in arrays])

    def _completed(self, path: Path) -> Path:
        """With the losses that the loop didn't need, as far as they are finite."""
        if not len(path.step) or not math.isnan(path.loss[-1]):
            return path
        unknown = 0 if self.run.stochastic else -1
        path.loss[unknown:], gradients = self.plan.problem.gradients(path.params[unknown:])
        path.grad_norm[unknown:] = _norms(gradients)
        # Batches can miss the rows on which a model is undefined.
        undefined = np.flatnonzero(~np.isfinite(path.loss))
        return path.chosen(slice(undefined[0])) if len(undefined) else path
