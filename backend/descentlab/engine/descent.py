"""A single run, which can be advanced in pieces and read at any step."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.compiled.numerics.vectors import column_norms
from descentlab.engine import driver
from descentlab.engine.assembly import assemble, new_lanes
from descentlab.engine.checkpoint import Checkpoint
from descentlab.engine.plan import Plan, pass_work, step_cost
from descentlab.engine.rates import rates_at
from descentlab.engine.recorder import head_of, new_recorder, no_recorder
from descentlab.engine.state import NEVER, Queue
from descentlab.engine.stopping import REASONS, StoppedBy
from descentlab.problems.objective import GRADIENT
from descentlab.problems.problem import CHUNK_NANOSECONDS

_NO_TARGETS, _NO_VALUES, _ONE_BLOCK = np.zeros((0, 2), np.int64), np.zeros((0, 1)), np.zeros((1, 1), np.int64)


class Path(NamedTuple):
    step: Integers
    params: Matrix
    loss: Vector
    grad_norm: Vector
    rate: Vector
    step_size: Vector  # The rate times the line search's factor. NaN where no search made a step.
    right_rows: Vector  # Of a classifier.

    def chosen(self, points: slice | Integers) -> "Path":
        return Path._make([array[points] for array in self])

    def thinned(self, most: int) -> "Path":
        return self if len(self.step) <= most else self.chosen(kept_points(len(self.step), most))


def kept_points(count: int, most: int) -> Integers:
    """The early points, the last, and the rest at an odd stride, as the recorder itself thins."""
    if count <= most:
        return np.arange(count)
    head = head_of(most)
    room = most - head - 1
    middle = range(head, count - 1, -(-(count - 1 - head) // room) | 1) if room else ()
    return np.array([*range(head), *middle, count - 1])


class Ending(NamedTuple):
    stopped_by: StoppedBy
    steps: int
    params: Vector  # The last point at which everything was finite.
    loss: float  # NaN if the run then left the finite numbers.


class Descent:
    """One run. Between updates it stands at `point`, with the rate and the gradient that will leave it."""

    def __init__(self, plan: Plan, points: int = 0, checkpoint: Checkpoint | None = None) -> None:
        """Keeps at most `points` points of the path. One that goes on from a `checkpoint` keeps none."""
        self.plan = plan
        self.step_cost = step_cost(plan.problem, plan.method)
        self._pass_work = pass_work(plan.problem, plan.method)
        size = len(plan.start)
        queue = Queue(
            start=plan.start.copy(),
            rate=plan.rate,
            seed=plan.seed,
            targets=_NO_TARGETS,
            values=_NO_VALUES,
            blocks=_ONE_BLOCK,
            next_block=0,
            block_stride=1,
        )
        lanes = new_lanes(1, np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1), np.zeros((1, size)))
        self.loop = assemble(plan, queue, lanes, new_recorder(size, points) if points else no_recorder())
        if checkpoint:
            checkpoint.fill(self.loop)
        else:
            driver.begin_block(self.loop, 0)

    @property
    def finished(self) -> bool:
        return not self.loop.lanes.running_count

    @property
    def steps(self) -> int:
        """Updates made so far, including one that left the finite numbers."""
        return self.loop.steps

    @property
    def point(self) -> Vector:
        return self.loop.step.w.copy()

    @property
    def stochastic(self) -> bool:
        return self.plan.method.variant != "batch"

    def advance(self, until: int = NEVER, proceed: Callable[[int], bool] | None = None) -> None:
        """Goes on to step `until`, or to the end. Between chunks `proceed(steps)` says if there is time."""
        loop, watch = self.loop, self.plan.problem.watch
        chunk = 1 if self.plan.problem.calls_python else max(1, int(CHUNK_NANOSECONDS / self.step_cost))
        while not driver.advance(loop, until, chunk, self._pass_work) and loop.steps < until:
            if not (proceed(loop.steps) if proceed else watch.proceed()):
                driver.stop_for_time(loop)

    def ending(self) -> Ending:
        lanes = self.loop.lanes
        return Ending(REASONS[lanes.reason[0]], lanes.steps.item(), lanes.params[0].copy(), lanes.loss.item())

    def state(self) -> dict[str, Vector]:
        """What the optimizer keeps for each parameter, by name."""
        return self.plan.method.optimizer.named(self.loop.rule.state, self.loop.rule.scalars)[0]

    def scalars(self) -> dict[str, float]:
        return self.plan.method.optimizer.named(self.loop.rule.state, self.loop.rule.scalars)[1]

    def batch(self) -> Integers | None:
        """The training rows of the next update, for a stochastic variant."""
        probe = self.loop.probe
        rows = probe.order[probe.first : probe.first + probe.count]
        return rows.astype(np.int64) if self.stochastic else None

    def evaluations(self) -> tuple[int, int, int]:
        """Of the function, the gradient and the curvature."""
        step, more = self.loop.step, int(self.steps * self.plan.method.optimizer.more_gradients())
        if not step.trials:
            return 0, self.steps + more, step.curvatures
        return 1 + step.trials, 1 + step.trial_gradients + more, step.curvatures

    def least_holdout(self) -> tuple[float, int]:
        """The least held-out loss between epochs, and its step. For a run that keeps points."""
        return self.loop.holdout.least_loss, self.loop.holdout.best_step

    def rates(self, steps: Integers) -> Vector:
        rates = np.empty(len(steps))
        rates_at(self.loop.rates, steps, self.plan.steps_per_epoch, rates)
        return rates

    def path(self, most: int = NEVER) -> Path:
        """At most `most` of a finished run's kept points, ending with its last finite one."""
        recorder, ending = self.loop.recorder, self.ending()
        count = recorder.count
        count -= recorder.step.item(count - 1) > ending.steps
        if recorder.step[count - 1] < ending.steps:
            count = min(count + 1, recorder.capacity)
            recorder.step[count - 1] = ending.steps
            recorder.params[count - 1] = ending.params
            recorder.loss[count - 1] = np.nan
            recorder.rate[count - 1] = self.rates(recorder.step[count - 1 : count])[0]
        recorder.step_size[count - 1] = np.nan
        recorded = Path._make([getattr(recorder, name)[:count] for name in Path._fields])
        return self._completed(recorded.thinned(most))

    def _completed(self, path: Path) -> Path:
        """With the losses that the loop didn't need, as far as they are finite."""
        if not math.isnan(path.loss[-1]):
            return path
        unknown = 0 if self.stochastic else -1
        found = self.plan.problem.evaluated(path.params[unknown:], GRADIENT)
        path.loss[unknown:], gradients, path.right_rows[unknown:] = found
        gradients = self.plan.problem.projected_gradients(path.params[unknown:], gradients)
        column_norms(gradients.T.copy(), path.grad_norm[unknown:])
        # Batches can miss the rows on which a model is undefined.
        undefined = np.flatnonzero(~np.isfinite(path.loss))
        return path.chosen(slice(undefined[0])) if len(undefined) else path


def ending_of(plan: Plan) -> Ending:
    """Makes the whole run."""
    descent = Descent(plan)
    descent.advance()
    return descent.ending()
