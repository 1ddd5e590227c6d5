"""Keeps a bounded number of points of a run whose length isn't known beforehand.

When it is full, it keeps the early steps and every third of the rest. The stride stays odd, so the kept
points of a zigzag still alternate.
"""

import math

from descentlab.compiled.kernels import routine
from descentlab.compiled.numerics.vectors import column_norm, copy
from descentlab.engine.state import Recorder, Run


@routine
def _thin(recorder: Recorder) -> None:
    recorder.stride *= 3
    kept = 0
    for point in range(recorder.count):
        step = recorder.step[point]
        if step < recorder.head or step % recorder.stride == 0:
            recorder.step[kept] = step
            recorder.loss[kept] = recorder.loss[point]
            recorder.grad_norm[kept] = recorder.grad_norm[point]
            recorder.rate[kept] = recorder.rate[point]
            copy(recorder.params[kept], recorder.params[point])
            kept += 1
    recorder.count = kept


@routine
def record(run: Run) -> None:
    """Called at the recorder's `next_step`."""
    recorder, steps = run.recorder, run.steps
    if recorder.count == recorder.capacity:
        _thin(recorder)
    if recorder.count < recorder.capacity and (recorder.stride == 1 or steps % recorder.stride == 0):
        point = recorder.count
        recorder.step[point] = steps
        recorder.loss[point] = math.nan if run.stochastic else run.probe.loss[0]
        recorder.grad_norm[point] = math.nan if run.stochastic else column_norm(run.probe.gradient, 0)
        recorder.rate[point] = run.step.rate[0]
        copy(recorder.params[point], run.w)
        recorder.count += 1
    stride = recorder.stride
    recorder.next_step = steps + 1 if stride == 1 else steps + stride - steps % stride
