"""Many runs of one plan that differ in a setting or two, spread over lanes and threads."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import IntegerMatrix, Integers, Matrix, Vector
from descentlab.engine.assembly import assemble, makes_trials, new_recorder
from descentlab.engine.loop import advance
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.state import FIRST_START, NOISE, Cells, Run
from descentlab.problems.problem import CHUNK_NANOSECONDS

LANE_SAVING = 8  # Roughly how many lanes cost as much as a run on its own.
_WHOLE_LANES = 32  # A multiple of this leaves vectorised loops no remainder, and their rows aligned.


class Axis(NamedTuple):
    target: int  # As in `Cells.targets`.
    values: Vector


class Outcomes(NamedTuple):
    """Shaped like the axes. A cell that time didn't allow has the reason TIME_LIMIT."""

    steps: Integers
    reason: Integers
    loss: Vector
    params: Matrix


def _blocks(axes: list[Axis], most_lanes: int) -> IntegerMatrix:
    """Groups cells into blocks whose lanes differ only in their start, rate or seed."""
    shape = [len(axis.values) for axis in axes]
    order = sorted(range(len(axes)), key=lambda axis: axes[axis].target < 0)
    alike = math.prod(len(axis.values) for axis in axes if axis.target < 0)
    groups = np.arange(math.prod(shape)).reshape(shape).transpose(order).reshape(-1, alike)
    per_group = -(-alike // most_lanes)
    lanes = -(-alike // per_group)
    if lanes > _WHOLE_LANES // 2:
        lanes = min(most_lanes, -(-lanes // _WHOLE_LANES) * _WHOLE_LANES)
    return np.ascontiguousarray(groups[:, np.minimum(np.arange(per_group * lanes), alike - 1)]).reshape(
        -1, lanes
    )


def _most_lanes(plan: Plan) -> int:
    return 1 if makes_trials(plan.method) else plan.problem.lanes


def run_grid(plan: Plan, axes: list[Axis], with_params: bool, memory_rows: int = 0) -> Outcomes:
    """One run for each combination of the axes' values."""
    values = np.stack(np.meshgrid(*(axis.values for axis in axes), indexing="ij"))
    targets, blocks = np.array([axis.target for axis in axes]), _blocks(axes, _most_lanes(plan))
    outcomes = _run_cells(plan, targets, values.reshape(len(axes), -1), blocks, with_params, memory_rows)
    return Outcomes._make(array.reshape(values.shape[1:] + array.shape[1:]) for array in outcomes)


def run_starts(plan: Plan, starts: Matrix) -> Outcomes:
    """One run from each row of `starts`."""
    blocks = _blocks([Axis(FIRST_START, starts[:, 0])], _most_lanes(plan))
    return _run_cells(plan, FIRST_START - np.arange(starts.shape[1]), starts.T.copy(), blocks, True, 0)


def _run_cells(
    plan: Plan, targets: Integers, values: Matrix, blocks: IntegerMatrix, with_params: bool, memory_rows: int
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
    workers = min(watch.threads, len(blocks)) if cost * len(blocks) * plan.most_steps > 5e5 else 1
    runs = [
        assemble(
            plan,
            Cells(
                start=plan.start,
                rate=plan.rate,
                seed=plan.seed,
                targets=targets,
                values=values,
                blocks=blocks,
                next_block=worker,
                block_stride=workers,
                **outcomes._asdict(),
            ),
            new_recorder(size, 0),
            noisy=NOISE in targets,
            memory_rows=memory_rows,
        )
        for worker in range(workers)
    ]
    chunk = max(1, int(4 * CHUNK_NANOSECONDS / cost))
    with ThreadPoolExecutor(workers, "sweep") as helpers:  # Threads that are kept would be lost in a fork.

        def advance_together(now: list[Run]) -> list[bool]:
            others = [helpers.submit(advance, run, chunk) for run in now[1:]]
            return [advance(now[0], chunk), *(other.result() for other in others)]

        while runs:
            now, waiting = runs[: watch.threads], runs[watch.threads :]
            with watch.shared_by(len(now)):
                done = watch.droppable(advance_together, now)
            runs = waiting + [run for run, finished in zip(now, done, strict=True) if not finished]
            if runs and not watch.proceed(
                max(0, min(run.cells.next_block for run in runs) - workers) / len(blocks)
            ):
                for run in runs:
                    advance(run, -1)
                break
    return outcomes
