"""Runs and comparisons."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.defaults.planning import choose_start, plan_run
from descentlab.engine.descent import Descent, Ending, Path
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import Stop
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.operations.context import Context
from descentlab.operations.runs.comparing import first_alike, plan_comparison
from descentlab.operations.runs.models import (
    ComparisonAnswer,
    ComparisonRequest,
    Evaluations,
    Final,
    RunAnswer,
    RunRequest,
    Trajectory,
)
from descentlab.operations.runs.plans import filled_request, plan_request, points_for
from descentlab.outcome.diagnosis import diagnose
from descentlab.outcome.experiments import Laboratory, Trials
from descentlab.outcome.overfitting import best_of
from descentlab.outcome.stretch import run_to_end
from descentlab.problems.building import build_problem
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.report import exact, report
from descentlab.runtime.limits import limits

_VERDICT_POINTS = 200  # The verdict reads the path, so it gets this many even where the answer has fewer.
_FREE_RECORDING = 3e7  # Nanoseconds of full-data losses that any stochastic run may spend on its path.
_MOST_RECORDING = 2e9
_FEWEST_POINTS = 12
_MOST_SMOOTHED_POINTS = 200

T = TypeVar("T")


class Finished(NamedTuple):
    descent: Descent
    ending: Ending
    path: Path
    tail: list[Vector]  # See `run_to_end`.
    max_points: int


def _check_points(plans: list[Plan], most_points: list[int]) -> None:
    if max(most_points) > limits().max_points:
        raise InputError("run.too_many_points", ("max_points",), limit=limits().max_points)
    columns = max(len(plan.start) for plan in plans)
    points = sum(min(most, plan.most_steps + 1) for plan, most in zip(plans, most_points, strict=True))
    if points * columns > limits().max_answer_numbers:
        fitting = limits().max_answer_numbers // (columns * len(plans))
        raise InputError("run.answer_too_large", ("max_points",), count=columns, fitting=fitting)


def _affordable_points(descent: Descent) -> int:
    """A stochastic run's points each cost a pass over the data: together, no more than its training did."""
    if not descent.stochastic:
        return descent.loop.recorder.capacity
    spend = min(max(_FREE_RECORDING, descent.steps * descent.step_cost), _MOST_RECORDING)
    return max(_FEWEST_POINTS, int(spend / descent.plan.problem.gradient_cost))


def _smoothed(path: Path) -> Vector:
    """Each window is summed by itself, since a running sum would lose a low floor beside a high start."""
    ends = np.arange(1, len(path.step) + 1)
    firsts = np.maximum(path.step.searchsorted(0.75 * path.step), ends - _MOST_SMOOTHED_POINTS)
    sums = np.add.reduceat(np.append(path.loss, 0), np.column_stack([firsts, ends]).ravel())[::2]
    return sums / (ends - firsts)


def rows_seen(plan: Plan, path: Path) -> Integers | None:
    rows = plan.problem.rows
    if not rows:
        return None
    epochs, batches = np.divmod(path.step, plan.steps_per_epoch)
    return epochs * rows + batches * plan.method.batch_rows(rows)


def _gaps(plan: Plan, path: Path) -> Vector | None:
    problem = plan.problem
    if not (problem.terms and plan.method.optimizer.needs_bounded_region):
        return None
    return problem.terms.gaps(path.params, problem.gradients(path.params)[1])


def trajectory_of(plan: Plan, path: Path) -> Trajectory:
    problem, per_epoch = plan.problem, plan.steps_per_epoch
    epoch = path.step // per_epoch if per_epoch > 1 else path.step
    holdout_loss, holdout_accuracy = problem.holdout_curves(path.params)
    return Trajectory(
        step=path.step,
        epoch=epoch,
        params=path.params,
        loss=path.loss,
        smoothed_loss=_smoothed(path) if per_epoch > 1 else None,
        grad_norm=path.grad_norm,
        learning_rate=path.rate,
        step_size=None if plan.method.line_search == "none" else path.step_size,
        gap=_gaps(plan, path),
        holdout_loss=holdout_loss,
        accuracy=path.right_rows / problem.rows if problem.classifies else None,
        holdout_accuracy=holdout_accuracy,
        rows_seen=rows_seen(plan, path),
    )


def _replanned(
    context: Context, plan: Plan, changes: dict[str, Any], method: Method, start: Vector | None, stop: Stop
) -> Plan:
    """What a cure would run, were its request posted."""
    problem = plan.problem
    if changes:
        spec: Any = problem.request.model_copy(update=changes)
        problem = build_problem(spec, plan.seed, context.store, context.watch)
    start = choose_start(problem, None, plan.seed) if start is None else start
    return plan_run(problem, method, start, stop, plan.seed)


def _finished(descent: Descent, tail: list[Vector], max_points: int) -> Finished:
    ending, path = descent.ending(), descent.path(_affordable_points(descent))
    if path.step[-1] < ending.steps:
        ending = ending._replace(stopped_by="non_finite", steps=int(path.step[-1]), params=path.params[-1])
    return Finished(descent, ending, path, tail, max_points)


def _answer(context: Context, trials: Trials, finished: Finished) -> RunAnswer:
    descent, ending, path, tail, max_points = finished
    plan = descent.plan
    laboratory = Laboratory(partial(_replanned, context, plan), trials)
    function, gradient, hessian = descent.evaluations()
    best = best_of(descent, path)
    diagnosis = diagnose(descent, ending, path, tail, laboratory, best)
    fit = report(plan.problem, ending.params) if isinstance(plan.problem, Regression) else None
    if best and fit and fit.holdout:
        fit.holdout.best_loss, fit.holdout.best_step = best
    return RunAnswer(
        parameters=list(plan.problem.parameters),
        request=filled_request(plan, max_points),
        stopped_by=ending.stopped_by,
        steps=ending.steps,
        steps_per_epoch=plan.steps_per_epoch,
        evaluations=Evaluations(function=function, gradient=gradient, hessian=hessian),
        final=Final(
            params=ending.params, loss=path.loss.item(-1), grad_norm=_finite(path.grad_norm.item(-1))
        ),
        trajectory=trajectory_of(plan, path.thinned(max_points)),
        diagnosis=diagnosis,
        fit=fit,
    )


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def carry_out(plans: list[Plan], most_points: list[int], conclude: Callable[[Finished], T]) -> list[T]:
    """Each run may take an equal share of the time that is left, the losses along its path included."""
    _check_points(plans, most_points)
    watch, answers = plans[0].problem.watch, []
    for index, (plan, max_points) in enumerate(zip(plans, most_points, strict=True)):

        def proceed(steps: int, index: int = index, length: int = max(plan.most_steps, 1)) -> bool:
            return watch.proceed((index + steps / length) / len(plans))

        points = min(max(max_points, _VERDICT_POINTS), plan.most_steps + 2)
        descent = Descent(plan, points)
        now = time.monotonic()
        share = (watch.deadline - now) / (len(plans) - index)
        recording = descent.stochastic * min(points * plan.problem.gradient_cost, _MOST_RECORDING) / 1e9
        with watch.until(now + share - min(recording, share / 2)):
            tail = run_to_end(descent, points, proceed)
        with watch.until(math.inf), np.errstate(all="ignore"), plan.problem.looking_around():
            answers.append(conclude(_finished(descent, tail, max_points)))
    return answers


def _execute(plans: list[Plan], most_points: list[int], context: Context) -> list[RunAnswer]:
    for problem in {plan.problem for plan in plans}:
        if isinstance(problem, Regression):
            # Kept for the report. After a run that reached the time limit, it would be late.
            exact(problem)
    return carry_out(plans, most_points, partial(_answer, context, {}))


def run(request: RunRequest, context: Context) -> RunAnswer:
    """One descent: its path, where it ended, and a verdict on that point. Divergence is a result too."""
    plan = plan_request(context.problem(request), request)
    return _execute([plan], [points_for(request, plan)], context)[0]


def compare(request: ComparisonRequest, context: Context) -> ComparisonAnswer:
    """Several runs. Each is the single run of its method on the shared request, with its `changes` made."""
    plans, most_points = plan_comparison(request, context)
    return ComparisonAnswer(
        runs=_execute(plans, most_points, context),
        labels=[entry.label or None for entry in request.methods],
        landscapes=first_alike([plan.problem.landscape for plan in plans]),
        spaces=first_alike([plan.problem.space for plan in plans]),
    )
