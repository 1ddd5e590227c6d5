"""Keeps a bounded number of points of a run whose length isn't known beforehand.

When it is full, it keeps the early steps and every third of the rest. The stride stays odd, so the kept
points of a zigzag still alternate.
"""

import math
from functools import cache

import numpy as np

from descentlab.compiled.kernels import routine
from descentlab.compiled.numerics.vectors import copy
from descentlab.engine.state import NEVER, Loop, Recorder
from descentlab.problems.proximal.operator import gradient_norm

_THINNING = 3  # The smallest odd factor.


def head_of(capacity: int) -> int:
    """How many early steps are all kept. Most of the action is there."""
    return max(1, capacity // 4)


def new_recorder(size: int, capacity: int) -> Recorder:
    return Recorder(
        step=np.empty(capacity, np.int64),
        params=np.empty((capacity, size)),
        loss=np.empty(capacity),
        grad_norm=np.empty(capacity),
        rate=np.empty(capacity),
        step_size=np.empty(capacity),
        right_rows=np.empty(capacity),
        capacity=capacity,
        head=head_of(capacity),
        next_step=0 if capacity else NEVER,
    )


@cache
def no_recorder() -> Recorder:
    """Nothing is ever written to it, so all runs that keep no path share one."""
    return new_recorder(0, 0)


@routine
def _thin(recorder: Recorder) -> None:
    recorder.stride *= _THINNING
    kept = 0
    for point in range(recorder.count):
        step = recorder.step[point]
        if step < recorder.head or step % recorder.stride == 0:
            recorder.step[kept] = step
            recorder.loss[kept] = recorder.loss[point]
            recorder.grad_norm[kept] = recorder.grad_norm[point]
            recorder.rate[kept] = recorder.rate[point]
            recorder.step_size[kept] = recorder.step_size[point]
            recorder.right_rows[kept] = recorder.right_rows[point]
            copy(recorder.params[kept], recorder.params[point])
            kept += 1
    recorder.count = kept


@routine
def record_point(loop: Loop) -> None:
    """Called at the recorder's `next_step`."""
    recorder, steps = loop.recorder, loop.steps
    if recorder.count == recorder.capacity:
        _thin(recorder)
    if recorder.count < recorder.capacity and (recorder.stride == 1 or steps % recorder.stride == 0):
        point, stochastic = recorder.count, loop.sampler.stochastic
        recorder.step[point] = steps
        recorder.loss[point] = math.nan if stochastic else loop.probe.loss[0]
        recorder.grad_norm[point] = math.nan if stochastic else gradient_norm(loop.step.prox, loop.probe, 0)
        recorder.rate[point] = loop.step.rate[0]
        recorder.step_size[point] = math.nan
        recorder.right_rows[point] = loop.probe.right_rows
        copy(recorder.params[point], loop.step.w)
        recorder.count += 1
    stride = recorder.stride
    recorder.next_step = steps + 1 if stride == 1 else steps + stride - steps % stride


@routine
def record_step_size(loop: Loop) -> None:
    """After a line search from the current point, if that point was kept."""
    recorder, step = loop.recorder, loop.step
    if recorder.count and recorder.step[recorder.count - 1] == loop.steps and not step.failed:
        recorder.step_size[recorder.count - 1] = step.rate[0] * step.alpha
