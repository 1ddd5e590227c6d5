"""The numbers of one update, and of a stretch of them."""

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.descent import Descent
from descentlab.messages import area, say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.runs.plans import plan_request
from descentlab.operations.steps.equations import Before, lines_of
from descentlab.operations.steps.geometry import geometry_of
from descentlab.operations.steps.models import (
    Batch,
    Fan,
    Iteration,
    IterationsAnswer,
    IterationsRequest,
    StepAnswer,
    StepRequest,
    Update,
)
from descentlab.operations.steps.replay import descent_at, no_step, take_step
from descentlab.operations.steps.typesetting import MOST_ENTRIES
from descentlab.problems.problem import Problem
from descentlab.problems.regression.regression import Regression
from descentlab.runtime.limits import limits

_LISTED_ROWS = 1000
_FAN_ROWS = 32


def _on_all_rows(descent: Descent) -> tuple[float, Vector]:
    """The loss and the gradient where the run stands. Unless it is stochastic, it already has them."""
    plan = descent.plan
    if descent.stochastic or plan.problem.terms or plan.method.optimizer.looks_ahead:
        return plan.problem.at(descent.point)
    return descent.loop.probe.loss.item(), descent.loop.step.gradient.copy()


def _batch(problem: Problem, rows: Integers) -> Batch:
    assert isinstance(problem, Regression)
    listed = rows[:_LISTED_ROWS]
    return Batch(size=len(rows), rows=listed, table_rows=problem.part.in_table(listed).astype(np.int64))


def _fan(problem: Problem, point: Vector, batch: Integers) -> Fan:
    """A small batch is topped up with rows from all over the table, which show what it was drawn from."""
    own = batch[:_FAN_ROWS].tolist()
    spread = np.linspace(0, problem.rows - 1, min(problem.rows, _FAN_ROWS)).round().astype(int).tolist()
    rows = [*own, *(row for row in spread if row not in own)][:_FAN_ROWS]
    gradients = np.array([problem.batch_gradient(point, [row]) for row in rows])
    scale = problem.rows if problem.summed else 1
    return Fan(rows=np.array(rows), in_batch=len(own), gradients=gradients * scale)


def _notes(descent: Descent, update: Update) -> list[str]:
    problem, size = descent.plan.problem, len(update.point)
    notes = []
    if descent.finished:
        notes.append(say("step.last_finite"))
    if descent.loop.step.turned_downhill:
        notes.append(say("step.turned_downhill"))
    elif update.line_search is not None:
        notes.append(say("step.line_search"))
    optimizer = descent.plan.method.optimizer
    divides = any(r"\frac" in line for name, line in optimizer.equation() if name not in optimizer.scalars)
    if size > 1 and divides and not optimizer.second_order:
        notes.append(say("step.entrywise"))
    if problem.terms and problem.terms.has_l1:
        notes.append(say("step.shrinks" if optimizer.proximal else "step.subgradient"))
    if problem.terms and problem.terms.constraint and not optimizer.needs_bounded_region:
        notes.append(say("step.projected"))
    if f"of_{optimizer.name}" in area("step"):
        notes.append(say(f"step.of_{optimizer.name}"))
    if size > MOST_ENTRIES:
        notes.append(say("step.shortened", shown=MOST_ENTRIES - 1, count=size))
    if isinstance(problem, Regression) and problem.design.layout.scaling != "none":
        notes.append(say("step.scaled"))
    return notes


def step(request: StepRequest, context: Context) -> StepAnswer:
    """One update of a run, as the engine made it: its numbers, and its equation with them filled in."""
    problem = context.problem(request)
    descent = descent_at(plan_request(problem, request), request.step)
    rows, (loss, full_gradient) = descent.batch(), _on_all_rows(descent)
    before = Before(rows, descent.loop.probe.loss.item())
    trials = descent.loop.step.trials
    with np.errstate(all="ignore"):
        update = take_step(descent)
        if update is None:
            raise no_step(descent)
        return StepAnswer(
            **vars(update),
            parameters=list(problem.parameters),
            loss=loss,
            next_loss=_on_all_rows(descent)[0],
            full_gradient=full_gradient,
            lines=lines_of(descent, update, before, request.digits),
            batch=None if rows is None else _batch(problem, rows),
            fan=None if rows is None else _fan(problem, update.point, rows),
            geometry=geometry_of(descent, update, trials, request.include),
            notes=_notes(descent, update),
        )


def iterations(request: IterationsRequest, context: Context) -> IterationsAnswer:
    """Consecutive updates of a run, from `step` on, however its trajectory was thinned."""
    problem = context.problem(request)
    plan = plan_request(problem, request)
    per_update = len(problem.parameters) * (5 + 2 * len(plan.method.optimizer.state))
    if request.count * per_update > limits().max_answer_numbers:
        raise InputError("step.too_many", ("count",), fitting=limits().max_answer_numbers // per_update)
    descent, listed = descent_at(plan, request.step), []
    end = min(request.step + request.count, plan.most_steps)
    with np.errstate(all="ignore"):
        while descent.steps < end and not descent.finished:
            loss, update = _on_all_rows(descent)[0], take_step(descent)
            if update:
                listed.append(Iteration.model_construct(**vars(update), loss=loss))
            if not context.watch.proceed(len(listed) / request.count):
                break
    return IterationsAnswer(parameters=list(problem.parameters), iterations=listed)
