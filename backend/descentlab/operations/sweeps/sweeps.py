"""Many descents over a grid of one or two settings."""

import math
from typing import get_args

import numpy as np
from pydantic import ValidationError

from descentlab.compiled.arrays import Vector
from descentlab.defaults.planning import check_fit
from descentlab.engine import grid
from descentlab.engine.plan import Plan, most_steps
from descentlab.engine.stopping import REASONS, TIME_LIMIT
from descentlab.messages.errors import InputError, Location
from descentlab.methods.method import Method
from descentlab.operations.context import Context
from descentlab.operations.runs.plans import filled_request, plan_request
from descentlab.operations.sweeps.models import Axis, SweepAnswer, SweepRequest, SweptAxis
from descentlab.runtime.limits import limits

_EXACT_WHOLE = 2**53


def _is_whole(method: Method, name: str) -> bool:
    """For a field of the method."""
    owner, _, field = name.rpartition(".")
    annotation = type(getattr(method, owner) if owner else method).model_fields[field].annotation
    return int in (annotation, *get_args(annotation))


def _values(axis: Axis, whole: bool, loc: Location) -> Vector:
    if axis.scale == "log" and min(axis.first, axis.to) <= 0:
        raise InputError("run.log_axis", (*loc, "scale"))
    if not math.isfinite(axis.to - axis.first) or (
        whole and max(abs(axis.first), abs(axis.to)) > _EXACT_WHOLE
    ):
        raise InputError("run.axis_too_wide", loc)
    values = (np.geomspace if axis.scale == "log" else np.linspace)(axis.first, axis.to, axis.count)
    return np.round(values) if whole else values


def _method_at(plan: Plan, name: str, value: float, loc: Location) -> Method:
    """The plan's method with one value put in, held to the same rules as a single run's."""
    fields = plan.method.model_dump()
    owner, _, field = name.rpartition(".")
    (fields[owner] if owner else fields)[field] = value
    try:
        method = Method.model_validate(fields)
    except ValidationError:
        raise InputError("run.axis_out_of_range", loc, name=name, value=value) from None
    check_fit(plan.problem, method, ("method",))
    return method


def check_total_steps(cells: int, steps: int) -> None:
    if cells * steps > limits().max_sweep_steps:
        fitting = limits().max_sweep_steps // cells
        raise InputError("run.sweep_too_long", ("stop",), cells=cells, fitting=fitting)


def sweep_plan(plan: Plan, axes: list[Axis], with_params: bool) -> tuple[list[Vector], grid.Outcomes]:
    """The values of each axis, and how the run of each cell ended."""
    problem, targets = plan.problem, grid.targets(plan)
    if plan.method.variant != "minibatch":
        del targets["batch_size"]
    laid_out, methods = [], [plan.method]
    for index, axis in enumerate(axes):
        loc = ("axes", index)
        if axis.vary not in targets:
            raise InputError(
                "run.cannot_vary", (*loc, "vary"), name=axis.vary, names=", ".join(list(targets)[:16])
            )
        if index and axis.vary == axes[0].vary:
            raise InputError("run.same_axis", (*loc, "vary"))
        if axis.vary == "seed" and getattr(problem.request, "holdout", None):
            raise InputError("run.seed_moves_holdout", (*loc, "vary"))
        of_method = axis.vary != "seed" and not axis.vary.startswith("start.")
        whole = _is_whole(plan.method, axis.vary) if of_method else axis.vary == "seed"
        values = _values(axis, whole, loc)
        if of_method:
            ends = map(int if whole else float, (values[0], values[-1]))
            methods += [_method_at(plan, axis.vary, end, loc) for end in ends]
        laid_out.append(grid.Axis(axis.vary, values))
    cells = math.prod(axis.count for axis in axes)
    steps = max(most_steps(plan.stop, method.steps_per_epoch(problem.rows)) for method in methods)
    check_total_steps(cells, steps)
    if with_params and cells * len(plan.start) > limits().max_answer_numbers:
        raise InputError("run.sweep_answer_too_large", ("include",), limit=limits().max_answer_numbers)
    memory_rows = max(method.optimizer.memory_rows(len(plan.start)) for method in methods)
    return [axis.values for axis in laid_out], grid.run_grid(plan, laid_out, with_params, memory_rows)


def sweep(request: SweepRequest, context: Context) -> SweepAnswer:
    """One run for each cell of a grid of one or two settings, keeping only how each ended."""
    cells = math.prod(axis.count for axis in request.axes)
    if cells > limits().max_cells:
        raise InputError("run.too_many_cells", ("axes",), limit=limits().max_cells)
    problem = context.problem(request)
    if not all(axis.vary.startswith("start.") for axis in request.axes):
        request = request.model_copy(update={"method": request.method.as_named()})
    plan = plan_request(problem, request, most_budget=max(1, limits().max_sweep_steps // cells // 10))
    with_params = "final_params" in request.include
    values, outcomes = sweep_plan(plan, request.axes, with_params)
    return SweepAnswer(
        parameters=list(problem.parameters),
        request=filled_request(plan, request.max_points),
        axes=[
            SweptAxis(**vars(axis), values=along) for axis, along in zip(request.axes, values, strict=True)
        ],
        complete=not (outcomes.reason == TIME_LIMIT).any(),
        final_loss=outcomes.loss,
        steps=outcomes.steps,
        final_params=outcomes.params if with_params else None,
        stopped_by=np.array(REASONS)[outcomes.reason] if "stopped_by" in request.include else None,
    )
