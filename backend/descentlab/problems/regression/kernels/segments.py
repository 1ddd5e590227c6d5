"""A long pass, cut into segments that threads claim as they come free.

The cuts depend on the problem alone, and the segments' results are added in their order. So no number
depends on how many threads there were, or on which of them took what.
"""

from descentlab.compiled.arrays import IntegerMatrix, Integers, Matrix, Stack
from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import Callback, inlined, routine
from descentlab.compiled.numerics.dense import copy_floats, fill_floats, transpose, view_of
from descentlab.compiled.numerics.packs import address_of
from descentlab.compiled.numerics.triangle import absorb_rows
from descentlab.compiled.numerics.vectors import add_scaled
from descentlab.compiled.structs import Struct
from descentlab.compiled.threads import Pool, atomic_exchange, atomic_load, invoke_each
from descentlab.problems.objective import BATCH, FACTOR, GRADIENT, HESSIAN, Probe
from descentlab.problems.regression.kernels.task import Task


class Segments(Struct):
    """What the threads of a pass share."""

    function: int  # The model's objective.
    context: int  # With `task`, that of the first thread. Between passes it is set for all the rows.
    task: Task
    pool: Pool
    allowed_threads: Integers  # `Watch.thread_count`
    take: int  # `take_segments`
    thread_states: Integers  # The address of each `ThreadState`.
    claims: IntegerMatrix  # A row for each segment, which begins with the number of the last pass to take it.
    sums: Matrix  # For each segment, the gradient, the loss and the right rows.
    curvatures: Stack  # Transposed. Large ones are taken in fewer segments.
    triangles: int  # The segments for FACTOR. As for the others, with under two the pass is taken whole.
    # The pass in progress.
    number: int = 0
    want: int = 0
    count: int = 0
    threads: int = 0
    l2: float = 0.0  # The first segment carries the penalty.


class ThreadState(Struct):
    """What one thread works with. Its probe has the caller's `w`, and outputs of its own."""

    segments: Segments
    index: int
    task: Task
    probe: Probe


@inlined
def _evaluate_segment(own: ThreadState, segment: int) -> None:
    shared, task, probe = own.segments, own.task, own.probe
    blocks, size = -(-len(task.full) // task.block), len(probe.w)
    task.begin = segment * blocks // shared.count * task.block
    task.end = min((segment + 1) * blocks // shared.count * task.block, len(task.full))
    task.l2 = 0.0 if segment else shared.l2
    invoke(probe.function, (probe.context, probe, shared.want))
    if shared.want in (HESSIAN, FACTOR):
        transpose(view_of(shared.curvatures[segment]), view_of(probe.curvature), size + 1, size + 1)
    else:
        copy_floats(address_of(shared.sums[segment]), address_of(probe.gradient), size)
        shared.sums[segment, size], shared.sums[segment, size + 1] = probe.loss[0], probe.right_rows


@Callback
def take_segments(own: ThreadState) -> None:
    """Threads start apart and work towards each other in pairs, so a core finds its rows in its cache."""
    shared, backwards = own.segments, own.index & 1
    if own.index:
        task, given = own.task, shared.task
        task.loss_kind, task.full_weight, task.out = given.loss_kind, given.full_weight, given.out
    first = (own.index + backwards) * shared.count // shared.threads - backwards
    for turn in range(shared.count):
        segment = (first - turn if backwards else first + turn) % shared.count
        claim = shared.claims[segment]
        if (
            atomic_load(claim, 0) != shared.number
            and atomic_exchange(claim, 0, shared.number) != shared.number
        ):
            _evaluate_segment(own, segment)


@inlined
def _add_up(shared: Segments, probe: Probe, want: int) -> None:
    size = len(probe.w)
    if want in (HESSIAN, FACTOR):
        fill_floats(address_of(probe.curvature), probe.curvature.size, 0.0)
        for segment in range(shared.count):
            if want == FACTOR:
                absorb_rows(probe.curvature, shared.curvatures[segment], size + 1)
            else:
                for i in range(size):
                    add_scaled(probe.curvature[i], 1.0, shared.curvatures[segment, i])
    elif want <= GRADIENT:
        total = shared.sums[0]
        for segment in range(1, shared.count):
            add_scaled(total, 1.0, shared.sums[segment])
        probe.loss[0], probe.right_rows = total[size], total[size + 1]
        if want == GRADIENT:
            copy_floats(address_of(probe.gradient), address_of(total), size)


@routine
def _share_out(shared: Segments, probe: Probe, want: int, count: int) -> None:
    shared.number += 1
    shared.want, shared.count, shared.l2 = want, count, shared.task.l2
    shared.threads = max(1, min(shared.allowed_threads[0], len(shared.thread_states), count))
    invoke_each(shared.pool, shared.take, shared.thread_states[: shared.threads])
    shared.task.begin, shared.task.end, shared.task.l2 = 0, len(shared.task.full), shared.l2
    _add_up(shared, probe, want)


@Callback
def segmented_objective(shared: Segments, probe: Probe, want: int) -> None:
    count = len(shared.curvatures) if want == HESSIAN else len(shared.sums)
    count = shared.triangles if want == FACTOR else count
    if want == BATCH or count < 2:
        invoke(shared.function, (shared.context, probe, want))
    else:
        _share_out(shared, probe, want, count)
