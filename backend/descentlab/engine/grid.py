"""Many runs of one plan that differ in a setting or two, spread over lanes and threads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import IntegerMatrix, Integers, Matrix, Vector
from descentlab.compiled.intrinsics import invoke_for_bool
from descentlab.compiled.kernels import Callback
from descentlab.compiled.structs import Struct
from descentlab.compiled.threads import call_each
from descentlab.engine import driver, state
from descentlab.engine.assembly import assemble, new_lanes
from descentlab.engine.plan import Plan, makes_trials, pass_work, step_cost
from descentlab.engine.recorder import no_recorder
from descentlab.engine.state import NEVER, Loop, Queue
from descentlab.methods.declared import setting_fields
from descentlab.methods.line_search import SEARCH_SETTINGS
from descentlab.problems.problem import CHUNK_NANOSECONDS
from descentlab.schema.modelling import Declaration

LANE_SAVING = 8  # Roughly how many lanes cost as much as a run on its own.
_WHOLE_LANES = 32  # A multiple of this leaves vectorised loops no remainder, and their rows aligned.
_THREADED_NANOSECONDS = 5e5  # Less work than this is done before a second thread would have started.
_CHUNKS_AT_ONCE = 4  # Threads wait for each other at every pause, so a sweep pauses less often than a run.


class Axis(NamedTuple):
    vary: str  # One of `targets`, such as "learning_rate", "start.x" or "optimizer.beta1".
    values: Vector


class Outcomes(NamedTuple):
    """Shaped like the axes. A cell that time didn't allow has the reason TIME_LIMIT."""

    steps: Integers
    reason: Integers
    loss: Vector
    params: Matrix


def targets(plan: Plan) -> dict[str, tuple[int, int]]:
    """The name of all that an axis can vary, with its row of `Queue.targets`."""
    method = plan.method
    rows = {
        "learning_rate": (state.RATE, 0),
        "seed": (state.SEED, 0),
        "noise": (state.NOISE, 0),
        "clip": (state.CLIP, 0),
        "batch_size": (state.BATCH_SIZE, 0),
    }
    for part, target in (("schedule", state.SCHEDULE_SETTING), ("optimizer", state.OPTIMIZER_SETTING)):
        chosen: Declaration = getattr(method, part)
        for index, (field, _) in enumerate(setting_fields(type(chosen)).values()):
            if not isinstance(
                getattr(chosen, field), str | bool | dict
            ):  # Only numbers have values in between.
                rows[f"{part}.{field}"] = target, index
    for index, name in enumerate(method.optimizer.settings()):
        if name.startswith("constants."):
            rows[f"optimizer.{name}"] = state.OPTIMIZER_SETTING, index
    rows |= {name: (state.SEARCH_SETTING, SEARCH_SETTINGS.index(name)) for name in method.search_settings()}
    rows["schedule.warmup"] = state.WARMUP, 0
    return rows | {f"start.{name}": (state.START, i) for i, name in enumerate(plan.problem.parameters)}


def _blocks(shape: Sequence[int], across_lanes: Sequence[bool], most_lanes: int) -> IntegerMatrix:
    """Groups cells into blocks whose lanes differ only along the axes that may go `across_lanes`."""
    order = sorted(range(len(shape)), key=across_lanes.__getitem__)
    alike = math.prod(count for count, across in zip(shape, across_lanes, strict=True) if across)
    groups = np.arange(math.prod(shape)).reshape(shape).transpose(order).reshape(-1, alike)
    per_group = -(-alike // most_lanes)
    lanes = -(-alike // per_group)
    if lanes > _WHOLE_LANES // 2:
        lanes = min(most_lanes, -(-lanes // _WHOLE_LANES) * _WHOLE_LANES)
    return np.ascontiguousarray(groups[:, np.minimum(np.arange(per_group * lanes), alike - 1)]).reshape(
        -1, lanes
    )


def _most_lanes(plan: Plan) -> int:
    return 1 if makes_trials(plan.method) or plan.method.optimizer.needs_own_lane() else plan.problem.lanes


def run_grid(plan: Plan, axes: list[Axis], with_params: bool, memory_rows: int = 0) -> Outcomes:
    """One run for each combination of the axes' values."""
    values = np.stack(np.meshgrid(*(axis.values for axis in axes), indexing="ij"))
    known = targets(plan)
    varied = np.array([known[axis.vary] for axis in axes])
    across_lanes = [target in (state.RATE, state.SEED, state.START) for target, _ in varied.tolist()]
    blocks = _blocks(values.shape[1:], across_lanes, _most_lanes(plan))
    outcomes = _run_cells(plan, varied, values.reshape(len(axes), -1), blocks, with_params, memory_rows)
    return Outcomes._make(array.reshape(values.shape[1:] + array.shape[1:]) for array in outcomes)


def run_starts(plan: Plan, starts: Matrix, rates: Vector | None = None) -> Outcomes:
    """One run from each row of `starts`, at the plan's rate or at a rate of its own."""
    varied = np.array([*((state.START, i) for i in range(starts.shape[1])), (state.RATE, 0)])
    values = np.vstack([starts.T, np.full(len(starts), plan.rate) if rates is None else rates])
    blocks = _blocks([len(starts)], [True], _most_lanes(plan))
    return _run_cells(plan, varied, np.ascontiguousarray(values), blocks, True, 0)


def _run_cells(
    plan: Plan,
    varied: IntegerMatrix,
    values: Matrix,
    blocks: IntegerMatrix,
    with_params: bool,
    memory_rows: int,
) -> Outcomes:
    problem, watch = plan.problem, plan.problem.watch
    count, size = values.shape[1], len(plan.start)
    outcomes = Outcomes(
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.full(count, np.nan),
        np.full((count, size if with_params else 0), np.nan),
    )
    cost = step_cost(problem, plan.method) * max(1, blocks.shape[1] / LANE_SAVING)
    is_long = cost * len(blocks) * plan.most_steps > _THREADED_NANOSECONDS
    workers = min(watch.threads, len(blocks)) if is_long else 1
    loops = []
    for worker in range(workers):
        queue = Queue(
            start=plan.start,
            rate=plan.rate,
            seed=plan.seed,
            targets=varied,
            values=values,
            blocks=blocks,
            next_block=worker,
            block_stride=workers,
        )
        lanes = new_lanes(blocks.shape[1], *outcomes)
        loops.append(assemble(plan, queue, lanes, no_recorder(), memory_rows))
    _advance_on_threads(plan, loops, max(1, int(_CHUNKS_AT_ONCE * CHUNK_NANOSECONDS / cost)))
    return outcomes


class _Job(Struct):
    """One thread's call of `driver.advance`, with its arguments and its result."""

    advance: int
    loop: Loop
    work: int
    pass_work: int
    finished: int = 0


@Callback
def _advance(job: _Job) -> None:
    job.finished = invoke_for_bool(job.advance, (job.loop, NEVER, job.work, job.pass_work))


def _advance_on_threads(plan: Plan, loops: list[Loop], chunk: int) -> None:
    """Until every loop has done its queue, or time is up."""
    watch, workers, blocks = plan.problem.watch, len(loops), len(loops[0].queue.blocks)
    per_pass = pass_work(plan.problem, plan.method)
    jobs = [_Job(advance=driver.advance.address, loop=loop, work=chunk, pass_work=per_pass) for loop in loops]
    while jobs:
        now, waiting = jobs[: watch.threads], jobs[watch.threads :]
        with watch.shared_by(len(now)):
            call_each(_advance, now)
        jobs = waiting + [job for job in now if not job.finished]
        if jobs and not watch.proceed(
            max(0, min(job.loop.queue.next_block for job in jobs) - workers) / blocks
        ):
            for job in jobs:
                driver.stop_for_time(job.loop)
            break
