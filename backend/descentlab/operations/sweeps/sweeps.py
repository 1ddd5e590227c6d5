"""Many descents over a grid of one or two settings."""

import math
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import NamedTuple, get_args

import numpy as np
from pydantic import ValidationError

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.defaults.planning import check_fit, named_point
from descentlab.engine import grid
from descentlab.engine.plan import Plan, most_steps
from descentlab.engine.stopping import REASONS, TIME_LIMIT
from descentlab.messages.errors import InputError, Location
from descentlab.methods.method import Method
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.plans import filled_request, plan_request
from descentlab.operations.sweeps.models import Axis, Included, SweepAnswer, SweepRequest, SweptAxis
from descentlab.operations.sweeps.problem_numbers import numbers_of, with_number
from descentlab.runtime.limits import limits

_EXACT_WHOLE = 2**53


def _is_whole(method: Method, name: str) -> bool:
    """For a field of the method."""
    owner, _, field = name.rpartition(".")
    if owner.endswith(".constants"):
        return False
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
    *owners, field = name.split(".")
    reduce(getitem, owners, fields)[field] = value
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


def _lay_out(plan: Plan, axes: dict[int, Axis], cells: int, with_params: bool) -> tuple[list[grid.Axis], int]:
    """The axes that the engine varies, by their places among all, and the rows of memory that a run needs."""
    problem, targets = plan.problem, grid.targets(plan)
    if plan.method.variant != "minibatch":
        del targets["batch_size"]
    laid_out, methods = [], [plan.method]
    for index, axis in axes.items():
        loc = ("axes", index)
        if axis.vary not in targets:
            names = [*numbers_of(problem.request), *targets][:20]
            raise InputError("run.cannot_vary", (*loc, "vary"), name=axis.vary, names=", ".join(names))
        if axis.vary == "seed" and getattr(problem.request, "holdout", None):
            raise InputError("run.seed_moves_holdout", (*loc, "vary"))
        of_method = axis.vary != "seed" and not axis.vary.startswith("start.")
        whole = _is_whole(plan.method, axis.vary) if of_method else axis.vary == "seed"
        values = _values(axis, whole, loc)
        if of_method:
            ends = map(int if whole else float, (values[0], values[-1]))
            methods += [_method_at(plan, axis.vary, end, loc) for end in ends]
        laid_out.append(grid.Axis(axis.vary, values))
    steps = max(most_steps(plan.stop, method.steps_per_epoch(problem.rows)) for method in methods)
    check_total_steps(cells, steps)
    if with_params and cells * len(plan.start) > limits().max_answer_numbers:
        raise InputError("run.sweep_answer_too_large", ("include",), limit=limits().max_answer_numbers)
    memory_rows = max(method.optimizer.memory_rows(len(plan.start)) for method in methods)
    return laid_out, memory_rows


class _Ends(NamedTuple):
    """`grid.Outcomes`, and the loss on the held-out rows."""

    steps: Integers
    reason: Integers
    loss: Vector
    params: Matrix
    holdout_loss: Vector


def _run(plan: Plan, axes: list[grid.Axis], memory_rows: int, include: list[Included]) -> _Ends:
    """All the cells of one problem."""
    with_params, with_holdout = "final_params" in include, "holdout_loss" in include
    if axes:
        ends = grid.run_grid(plan, axes, with_params or with_holdout, memory_rows)
    else:
        ends = grid.Outcomes._make(array[0] for array in grid.run_starts(plan, plan.start[None]))
    held = plan.problem.holdout_losses(ends.params) if with_holdout else None
    holdout_loss = ends.loss  # Stands in where it isn't asked for.
    if held is not None:
        holdout_loss = np.where(np.isnan(ends.loss), np.nan, held.reshape(np.shape(ends.loss)))
    return _Ends(
        ends.steps, ends.reason, ends.loss, ends.params[..., : None if with_params else 0], holdout_loss
    )


def _run_problems(
    request: SweepRequest,
    echo: RunRequest,
    plan: Plan,
    values: dict[int, Vector],
    outer: list[int],
    context: Context,
) -> _Ends:
    """The `outer` axes vary the problem. Each of their values is planned as its own request would be."""
    shape = [axis.count for axis in request.axes]
    inner = {at: axis for at, axis in enumerate(request.axes) if at not in outer}
    size = len(plan.start) * ("final_params" in request.include)
    gaps = np.full(shape, np.nan)
    ends = _Ends(
        np.zeros(shape, int), np.full(shape, TIME_LIMIT), gaps, np.full([*shape, size], np.nan), gaps.copy()
    )
    counts = [shape[at] for at in outer]
    for done, places in enumerate(np.ndindex(*counts)):
        if not context.watch.proceed(done / math.prod(counts)):
            break
        single, cell = echo, dict(zip(outer, places, strict=True))
        for at, place in cell.items():
            single = with_number(single, request.axes[at].vary, values[at].item(place), ("axes", at))
        own = _as_given(plan_request(context.problem(single), single), single)
        if size and own.problem.parameters != plan.problem.parameters:
            raise InputError("run.axis_changes_parameters", ("include",), name=request.axes[outer[0]].vary)
        found = _run(own, *_lay_out(own, inner, math.prod(shape), bool(size)), request.include)
        for whole, part in zip(ends, found, strict=True):
            whole[tuple(cell.get(at, slice(None)) for at in range(len(shape)))] = part
    return ends


def _as_given(plan: Plan, request: RunRequest) -> Plan:
    """A cell's start is projected after an axis has set its part of it, as the single run's would be."""
    if not (plan.problem.terms and isinstance(request.start, list | dict)):
        return plan
    return replace(plan, start=named_point(plan.problem.parameters, request.start, ("start",)))


def _left_open(filled: RunRequest, request: SweepRequest) -> RunRequest:
    """A default rate or start suits one problem only: a rate for no penalty diverges under a large one."""
    method = filled.method.model_copy(update={"learning_rate": request.method.learning_rate})
    return filled.model_copy(update={"method": method, "start": request.start})


def sweep(request: SweepRequest, context: Context) -> SweepAnswer:
    """One run for each cell of a grid of one or two settings, keeping only how each ended."""
    axes, include = request.axes, request.include
    cells = math.prod(axis.count for axis in axes)
    if cells > limits().max_cells:
        raise InputError("run.too_many_cells", ("axes",), limit=limits().max_cells)
    if len({axis.vary for axis in axes}) < len(axes):
        raise InputError("run.same_axis", ("axes", 1, "vary"))
    problem = context.problem(request)
    if "holdout_loss" in include and not problem.held_rows:
        raise InputError("run.nothing_held_out", ("include",))
    numbers = numbers_of(problem.request)
    outer = [at for at, axis in enumerate(axes) if axis.vary in numbers]
    inner = {at: axis for at, axis in enumerate(axes) if at not in outer}
    if not all(axis.vary.startswith("start.") for axis in inner.values()):
        request = request.model_copy(update={"method": request.method.as_named()})
    plan = plan_request(problem, request, most_budget=max(1, limits().max_sweep_steps // cells // 10))
    plan = _as_given(plan, request)
    laid_out, memory_rows = _lay_out(plan, inner, cells, "final_params" in include)
    values = {at: axis.values for at, axis in zip(inner, laid_out, strict=True)}
    values |= {at: _values(axes[at], numbers[axes[at].vary], ("axes", at)) for at in outer}
    echo = filled_request(plan, request.max_points)
    if outer:
        echo = _left_open(echo, request)
        ends = _run_problems(request, echo, plan, values, outer, context)
    else:
        ends = _run(plan, laid_out, memory_rows, include)
    return SweepAnswer(
        parameters=list(problem.parameters),
        request=echo,
        axes=[SweptAxis(**vars(axis), values=values[at]) for at, axis in enumerate(axes)],
        complete=not (ends.reason == TIME_LIMIT).any(),
        final_loss=ends.loss,
        steps=ends.steps,
        final_params=ends.params if "final_params" in include else None,
        holdout_loss=ends.holdout_loss if "holdout_loss" in include else None,
        stopped_by=np.array(REASONS)[ends.reason] if "stopped_by" in include else None,
    )
