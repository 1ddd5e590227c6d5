"""Drives the loop for Python: through the queue a block at a time, and for a slice of time in each call."""

from descentlab.compiled.arrays import ConstVector
from descentlab.compiled.kernels import Kernel, inlined, routine
from descentlab.compiled.numerics.vectors import fill
from descentlab.engine.checks import finish_all
from descentlab.engine.loop import begin, iterate, prepare_update
from descentlab.engine.state import (
    BATCH_SIZE,
    CLIP,
    NOISE,
    RATE,
    SCHEDULE_SETTING,
    SEARCH_SETTING,
    SEED,
    START,
    WARMUP,
    Loop,
)
from descentlab.engine.stopping import TIME_LIMIT
from descentlab.problems.objective import GRADIENT, evaluate
from descentlab.problems.proximal.operator import project_lane

_USUAL_TRIALS = 3  # Of a line search. `step_cost` allows for about so many in each update.


@inlined
def _vary(loop: Loop, lane: int, target: int, index: int, value: float) -> None:
    if target == RATE:
        loop.rates.first[lane] = value
    elif target == SEED:
        loop.sampler.seed[lane] = int(value)
    elif target == START:
        loop.probe.w[index, lane] = value
    elif target == NOISE:
        loop.sampler.noise = value
    elif target == CLIP:
        loop.rule.clip = value
    elif target == BATCH_SIZE:
        loop.sampler.batch_size = int(value)
    elif target == WARMUP:
        loop.rates.warmup = value
    elif target == SEARCH_SETTING:
        loop.step.search_settings[index] = value
    elif target == SCHEDULE_SETTING:
        loop.rates.settings[index] = value
    else:
        loop.rule.settings[index] = value


@routine
def _begin_block(loop: Loop, block: int) -> None:
    """Begins a new run in every lane. Nothing is left of the runs before."""
    queue, lanes, probe, step = loop.queue, loop.lanes, loop.probe, loop.step
    size, width = probe.w.shape
    for lane in range(width):
        cell = lanes.cell[lane] = queue.blocks[block, lane]
        lanes.running[lane], loop.rates.first[lane], loop.sampler.seed[lane] = 1, queue.rate, queue.seed
        for i in range(size):
            probe.w[i, lane] = queue.start[i]
        for axis in range(len(queue.targets)):
            _vary(loop, lane, queue.targets[axis, 0], queue.targets[axis, 1], queue.values[axis, cell])
        if step.prox.active:
            project_lane(step.prox, probe.w, lane)
        for i in range(size):
            loop.stopping.start[i, lane] = probe.w[i, lane]
    queue.next_block, lanes.running_count = block + queue.block_stride, width
    for row in range(len(loop.rule.state)):
        fill(loop.rule.state[row], 0.0)
    fill(loop.rule.scalars, 0.0)
    fill(step.update, 0.0)
    fill(loop.sampler.added, 0.0)
    step.failed = step.turned_downhill = step.trials = step.trial_gradients = step.curvatures = 0
    step.alpha, step.lookahead, step.skipped = 1.0, 0.0, 0
    loop.steps = loop.epochs = probe.first = probe.count = 0
    begin(loop, width)


@inlined
def _work(loop: Loop, pass_work: int) -> int:
    """So far in this block, counted in usual updates."""
    return loop.steps + loop.step.trials // _USUAL_TRIALS + loop.sampler.overflow_passes * pass_work


@inlined
def _iterate_for(loop: Loop, width: int, until: int, work: int, pass_work: int) -> int:
    """Returns the work that is left."""
    end = _work(loop, pass_work) + work
    while loop.lanes.running_count and loop.steps < until and _work(loop, pass_work) < end:
        iterate(loop, width)
    return end - _work(loop, pass_work)


@Kernel
def begin_block(loop: Loop, block: int) -> None:
    _begin_block(loop, block)


@Kernel
def advance(loop: Loop, until: int, work: int, pass_work: int) -> bool:
    """Goes on to step `until`, and to further blocks as each ends. True once the queue is done.

    It returns sooner after as much `work` as so many usual updates. A pass over all the rows is `pass_work`.
    """
    queue, width = loop.queue, len(loop.lanes.cell)
    while work > 0 and (loop.lanes.running_count or queue.next_block < len(queue.blocks)):
        if not loop.lanes.running_count:
            _begin_block(loop, queue.next_block)
        # The same code twice over: with a constant 1, the compiler drops every loop over the lanes.
        if width == 1:
            work = _iterate_for(loop, 1, until, work, pass_work)
        else:
            work = _iterate_for(loop, width, until, work, pass_work)
        if loop.lanes.running_count:
            break
        work -= 1 + 2 * pass_work  # A block begins and ends with a pass.
    return not loop.lanes.running_count and queue.next_block >= len(queue.blocks)


@Kernel
def resume_from(loop: Loop, w: ConstVector) -> None:
    """Puts a single run on another point, as if its last update had led there. One that has ended goes on."""
    step = loop.step
    for i in range(len(w)):
        if loop.steps:  # Some rules read the last update.
            step.update[i] += w[i] - step.w[i]
        step.w[i] = w[i]
    loop.lanes.running[0] = loop.lanes.running_count = 1
    step.failed = 0
    if not loop.sampler.stochastic:
        evaluate(loop.probe, GRADIENT)
    prepare_update(loop, 1)


@Kernel
def stop_for_time(loop: Loop) -> None:
    finish_all(loop, TIME_LIMIT)
