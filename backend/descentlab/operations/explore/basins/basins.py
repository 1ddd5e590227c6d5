"""A map of starts, each labelled by where its run ends."""

import math

import numpy as np

from descentlab.compiled.arrays import Integers
from descentlab.engine.grid import Axis, Outcomes, run_grid
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import MAX_EPOCHS, MAX_STEPS
from descentlab.operations.context import Context
from descentlab.operations.explore.basins.attractors import Sorting, sort_ends
from descentlab.operations.explore.basins.models import BasinsAnswer, BasinsRequest
from descentlab.operations.explore.region import region_of
from descentlab.operations.explore.work import (
    DIVERGED,
    cell_cost,
    cell_step_cost,
    check_work,
    portion,
    shades,
)
from descentlab.operations.runs.plans import filled_request, plan_request
from descentlab.runtime.limits import limits

_SIDES = {1: (16, 128, 1024), 2: (4, 8, 16, 32, 64, 128, 256)}  # Cells along each of one or two axes.
_LARGEST_FIRST = 64 * 64
_AT_ONCE_NANOSECONDS = 4e7
_SOON_NANOSECONDS = 3e8
_PATIENCE_NANOSECONDS = 2e10
_RUN_NANOSECONDS = 1e7
_FEWEST_STEPS, _MOST_STEPS = 100, 2000
_SECOND_ORDER_STEPS = 25  # As a rule they converge by then, whatever their budget.


def _sides_within(plan: Plan, dimensions: int, steps: float, nanoseconds: float) -> list[int]:
    """The sizes of map that the limits admit and that take no longer, at `steps` steps for each cell."""
    cells = min(
        nanoseconds / cell_cost(plan, steps),
        limits().max_cells,
        limits().max_sweep_steps / max(plan.most_steps, 1),
        limits().max_answer_numbers / len(plan.start),
    )
    return [side for side in _SIDES[dimensions] if side**dimensions <= cells]


def _first_side(plan: Plan, dimensions: int) -> int:
    steps = (
        min(plan.most_steps, _SECOND_ORDER_STEPS) if plan.method.optimizer.second_order else plan.most_steps
    )
    quick = _sides_within(plan, dimensions, steps, _AT_ONCE_NANOSECONDS)
    return max((side for side in quick if side**dimensions <= _LARGEST_FIRST), default=_SIDES[dimensions][0])


def _sharper_side(plan: Plan, dimensions: int, side: int, steps: float) -> int | None:
    """The sharpest that comes soon, else the next that is worth waiting for."""
    soon, patient = (
        [each for each in _sides_within(plan, dimensions, steps, nanoseconds) if each > side]
        for nanoseconds in (_SOON_NANOSECONDS, _PATIENCE_NANOSECONDS)
    )
    return max(soon, default=min(patient, default=None))


def _shade(ends: Outcomes, sorting: Sorting) -> Integers:
    with np.errstate(all="ignore"):
        # In coarse stages, so that differences of rounding don't show as a pattern.
        left = np.rint(8 * np.log2(np.clip(np.nan_to_num(sorting.distance, nan=2.0), 2.0**-30, 2.0))) + 241
    scores = 1.0 * ends.steps + np.where(np.isin(ends.reason, (MAX_STEPS, MAX_EPOCHS)), left / 256, 0.0)
    shade = np.zeros(len(scores), np.int64)
    for group in (sorting.outcome < DIVERGED, sorting.outcome == DIVERGED):
        shade[group] = shades(scores[group], by_size=0.4)
    return shade


def basins(request: BasinsRequest, context: Context) -> BasinsAnswer:
    """Runs a descent from each cell of a grid, and labels the cell by the stationary point that it ends at.

    A run stops once it has converged, whatever else `stop` names.
    """
    problem = context.problem(request)
    request = request.model_copy(update={"stop": request.stop.model_copy(update={"converged": True})})
    budget = int(
        np.clip(_RUN_NANOSECONDS / cell_step_cost(problem, request.method), _FEWEST_STEPS, _MOST_STEPS)
    )
    plan = plan_request(problem, request, most_budget=budget)
    region = region_of(context, problem, request, plan.start.tolist())
    dimensions = len(region.axes)
    columns = request.columns or request.rows or _first_side(plan, dimensions)
    counts = [columns, request.rows or columns][:dimensions]
    check_work(problem, math.prod(counts), plan.most_steps, ("columns",))

    centres = [
        low + (np.arange(count) + 0.5) / count * (high - low)
        for low, high, count in zip(region.low, region.high, counts, strict=True)
    ]
    names = [f"start.{problem.parameters[axis]}" for axis in region.axes]
    axes = [Axis(name, values) for name, values in zip(names, centres, strict=True)]
    with portion(problem.watch, 0.0, 0.9):
        grid = run_grid(plan, axes[::-1], with_params=True)
    ends = Outcomes._make(array.reshape(-1, *array.shape[dimensions:]) for array in grid)
    starts = np.tile(plan.start, (len(ends.steps), 1))
    starts[:, region.axes] = np.stack(np.meshgrid(*centres), axis=-1).reshape(-1, dimensions)
    sorting = sort_ends(plan, starts, ends)

    complete = problem.watch.proceed()
    finite_steps = ends.steps[sorting.outcome < DIVERGED]
    return BasinsAnswer(
        **region.echo(),
        request=filled_request(plan, request.max_points),
        x=centres[0],
        y=centres[1] if dimensions == 2 else None,
        attractors=sorting.attractors,
        attractor=sorting.attractor.reshape(-1, columns),
        outcome=sorting.outcome.reshape(-1, columns),
        steps=ends.steps.reshape(-1, columns),
        shade=_shade(ends, sorting).reshape(-1, columns),
        step_range=[finite_steps.min(), finite_steps.max()] if len(finite_steps) else [0, 0],
        shares=sorting.shares,
        sharper=_sharper_side(plan, dimensions, columns, float(ends.steps.mean())) if complete else None,
        complete=complete,
    )
