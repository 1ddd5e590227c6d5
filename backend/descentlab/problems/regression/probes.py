"""Probes on a regression's rows. A long pass gets one that several threads can share."""

from collections.abc import Callable

import numpy as np

from descentlab.compiled.arrays import IntegerMatrix
from descentlab.compiled.memory import aligned
from descentlab.compiled.structs import Struct
from descentlab.compiled.threads import pool_for
from descentlab.problems.objective import Probe, new_probe
from descentlab.problems.regression.kernels.segments import (
    Segments,
    ThreadState,
    segmented_objective,
    take_segments,
)
from descentlab.problems.regression.kernels.task import Task
from descentlab.problems.regression.models.model import Predictor
from descentlab.runtime.watch import PROCESSORS, Watch

# The segments decide how sums are rounded, so these must not depend on the machine.
_SEGMENT_NANOSECONDS = 5e3  # The least work in a segment, beside which claiming it costs little.
_FEWEST_SEGMENTS = 6  # A shorter pass is over before a sleeping thread has woken.
_MOST_SEGMENTS = 48  # Shares out evenly among 2, 3, 4, 6 or 8 threads.
_CURVATURE_NUMBERS = 1 << 20  # For all the segments together.
_ROWS_PER_PARAMETER = 16  # In a segment, so that merging its triangle costs little beside making it.

_MOST_THREADS = 8  # More would wait for memory.
_PADDING = 16  # Floats. Threads slow each other down if they write closer together than this.


def probe_for(
    predictor: Predictor, new_task: Callable[[], Task], watch: Watch, level_groups: IntegerMatrix
) -> tuple[Probe, Task]:
    task, size = new_task(), len(predictor.parameters)
    context, rows = predictor.context(task), len(task.full)
    count = min(int(rows * predictor.row_cost / _SEGMENT_NANOSECONDS), rows // task.block, _MOST_SEGMENTS)
    if count < _FEWEST_SEGMENTS:
        return new_probe(predictor.objective, context, size, 1, len(task.rows), level_groups), task

    threads = min(max(PROCESSORS, watch.threads), count // 2, _MOST_THREADS)
    curved = min(count, _CURVATURE_NUMBERS // (size + 1) ** 2)
    segments = Segments(
        function=predictor.objective.address,
        context=context.address,
        task=task,
        pool=pool_for(threads),
        allowed_threads=watch.thread_count,
        take=take_segments.address,
        thread_states=np.empty(threads, np.int64),
        claims=np.zeros((count, _PADDING), np.int64),
        sums=aligned(count, size + 9 & -8),
        curvatures=np.empty((curved if curved > 1 else 0, size + 1, size + 1)),
        triangles=min(curved, rows // (_ROWS_PER_PARAMETER * size)),
    )
    probe = new_probe(segmented_objective, segments, size, 1, len(task.rows), level_groups)
    states = [_thread_state(segments, 0, task, context, probe)]
    for index in range(1, threads):
        own = new_task()
        states.append(_thread_state(segments, index, own, predictor.context(own), probe))
    segments.thread_states[:] = [state.address for state in states]
    vars(probe)["addressed"] = states  # The segments hold only their addresses.
    return probe, task


def _thread_state(segments: Segments, index: int, task: Task, context: Struct, caller: Probe) -> ThreadState:
    size = len(caller.w)
    side = size + 1 if len(segments.curvatures) else 0
    outputs = np.zeros(1 + size + side * side + 2 * _PADDING)[_PADDING:-_PADDING]
    probe = Probe(
        function=segments.function,
        context=context.address,
        w=caller.w,
        loss=outputs[:1],
        gradient=outputs[1 : size + 1, None],
        curvature=outputs[size + 1 :].reshape(side, side),
        order=caller.order,
    )
    vars(probe)["owner"] = context
    return ThreadState(segments=segments, index=index, task=task, probe=probe)
