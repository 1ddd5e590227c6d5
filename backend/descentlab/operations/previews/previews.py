"""A comparison while something is dragged: the same runs, with only what is drawn of them."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Ending, Path
from descentlab.engine.plan import Plan
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.fits.pictures import drawn_values
from descentlab.operations.previews.models import PreviewAnswer, PreviewRequest, RunPreview
from descentlab.operations.previews.series import Series, on_any_axis, on_linear_axis, within_frame
from descentlab.operations.runs.comparing import plan_comparison
from descentlab.operations.runs.runs import Finished, carry_out, trajectory_of
from descentlab.outcome.escape import gathered, has_escaped
from descentlab.problems.problem import Problem
from descentlab.problems.regression.regression import Regression


def _check_axes(problem: Problem, request: PreviewRequest) -> None:
    for index, axis in enumerate(request.axes):
        if len(axis.direction) != len(problem.parameters) or not 0 < axis.high - axis.low < math.inf:
            raise InputError("run.axis_unusable", ("axes", index), count=len(problem.parameters))


def _is_escaping(plan: Plan, ending: Ending, path: Path) -> bool:
    """The judge's first question, which is spared where a loss that has a floor fell."""
    fell_to_floor = plan.problem.bounded_below and ending.loss < path.loss[0]
    if ending.stopped_by == "converged" or fell_to_floor:
        return False
    return has_escaped(plan, plan.start[None], np.array([plan.rate]), gathered([ending])).item()


def _point_at(path: Path, step: int) -> Vector:
    return path.params[path.step.searchsorted(min(step, path.step[-1]), "right") - 1]


def _lines(
    request: PreviewRequest, index: int, plan: Plan, ending: Ending, path: Path, space: Hashable
) -> RunPreview:
    trajectory, problem = trajectory_of(plan, path), plan.problem
    charted: dict[Any, Series] = {
        name: on_any_axis(
            values, request.pixels, request.loss_origin if name in ("loss", "smoothed_loss") else 0.0
        )
        for name in sorted(request.quantities)
        if (values := getattr(trajectory, name)) is not None
    }
    count = request.parameters.count if request.parameters and request.parameters.run == index else 0
    is_curve = len(problem.parameters) == 1
    return RunPreview(
        method=plan.method,
        stop=plan.stop,
        steps=ending.steps,
        steps_per_epoch=plan.steps_per_epoch,
        escaped=_is_escaping(plan, ending, path),
        strides=np.diff(path.step) if len(path.step) <= ending.steps else None,
        axes=[
            within_frame(path.params @ axis.direction + axis.offset, axis.low, axis.high, axis.pixels)
            for axis in request.axes
            if problem.space == space
        ],
        quantities=charted,
        parameters=[on_linear_axis(values, request.pixels) for values in path.params.T[:count]],
        slope=problem.at(_point_at(path, request.cursor or 0))[1].item() if is_curve else None,
        fit=None,
    )


def preview(request: PreviewRequest, context: Context) -> PreviewAnswer:
    """What the page asks during a drag: a comparison's lines, to half a pixel, and no verdict.

    Its form follows the page from release to release. Programs should use `/comparisons`.
    """
    plans, most_points = plan_comparison(request, context)
    selected = plans[min(request.selected, len(plans) - 1)].problem
    _check_axes(selected, request)
    runs: list[RunPreview] = []
    shown: list[Vector] = []

    def draw(finished: Finished) -> None:
        path = finished.path.thinned(finished.max_points)
        runs.append(_lines(request, len(runs), finished.descent.plan, finished.ending, path, selected.space))
        shown.append(path.params[-1] if request.cursor is None else _point_at(path, request.cursor))

    carry_out(plans, most_points, draw)
    for problem in {plan.problem for plan in plans}:
        if request.picture and isinstance(problem, Regression):
            own = [index for index, plan in enumerate(plans) if plan.problem is problem]
            kind, fits = drawn_values(problem, request.picture, np.array([shown[index] for index in own]))
            for index, values in zip(own, fits, strict=True):
                if kind != "residuals" or index == request.selected:
                    runs[index].fit = on_linear_axis(values.ravel(), request.pixels)
    return PreviewAnswer(runs=runs)
