"""What a step comes to under each of the usual mistakes, the likeliest first."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.descent import Descent
from descentlab.messages.errors import InputError
from descentlab.methods.optimizer import Optimizer
from descentlab.operations.context import Context
from descentlab.operations.runs.models import ProblemRequest
from descentlab.operations.steps.models import Quantity, Slip, Update
from descentlab.operations.steps.replay import descent_at, take_step
from descentlab.operations.steps.reworking import MOST_BY_HAND, Reworking, gradient_on
from descentlab.problems.problem import Problem
from descentlab.problems.regression.regression import Regression

Slips = Iterator[tuple[Slip, Vector]]
WrongGradient = Callable[[Vector, Vector, int], Vector]  # Of the point, the right gradient and the rows used.
_MOST_STEPS_BY_HAND = 5  # A slip that is made in every step from the start is not tried on more.
_UNDER_ROOT = re.compile(r"\\frac.*\\sqrt\{\$(\w+)(?: / \$(\w+))?")  # An average, and its correction.


def unscaled_problem(problem: Problem, request: ProblemRequest, context: Context) -> Problem | None:
    """The problem on the features as the table has them, if the run scales them."""
    if not isinstance(problem, Regression) or problem.design.layout.scaling == "none":
        return None
    spec = problem.request.model_copy(update={"scaling": "none"})
    try:
        return context.problem(request.model_copy(update={"problem": spec}))
    except InputError:  # Its numbers may be too large to fit unscaled.
        return None


def gradient_slips(problem: Problem, is_stochastic: bool) -> Iterator[tuple[Slip, WrongGradient]]:
    """The mistakes in a derivative itself."""

    def own_terms(w: Vector) -> Vector:
        return problem.hessian(w).diagonal() * w

    if problem.rows > 1 and problem.summed:
        yield "mean_for_sum", lambda w, g, rows: g / rows
    elif problem.rows > 1:
        yield "sum_for_mean", lambda w, g, rows: g * rows
    yield "missing_two", lambda w, g, rows: g / 2
    yield "extra_two", lambda w, g, rows: g * 2
    if is_stochastic:
        yield "all_rows", lambda w, g, rows: problem.at(w)[1]
    if not problem.rows:
        # The slope of x² taken as x, and all other terms right.
        yield "missing_two", lambda w, g, rows: g - own_terms(w) / 2
        yield "cross_terms", lambda w, g, rows: g - (problem.hessian(w) @ w - own_terms(w))


def under_root(optimizer: Optimizer, kept: dict[str, Any]) -> Vector | None:
    """The average of squares whose root an adaptive method divides by. `kept` is its state after the step."""
    root = _UNDER_ROOT.search(optimizer.equation()[-1][1])
    return kept[root[1]] / kept.get(root[2], 1.0) if root and root[1] in kept else None


def _miscalculated(problem: Problem, w: Vector, batch: Integers | None) -> Slips:
    g, rows = gradient_on(problem, w, batch), problem.rows if batch is None else len(batch)
    for slip, wrong in gradient_slips(problem, batch is not None):
        if rows > 1 or slip not in ("mean_for_sum", "sum_for_mean"):
            yield slip, wrong(w, g, rows)


def _wrong_gradients(work: Reworking, unscaled: Problem | None) -> Slips:
    step, w = work.update.step, work.update.point
    if unscaled:
        yield "unscaled", work.gradient_at(w, unscaled)
    if step and (previous := take_step(descent_at(work.plan, step - 1))):
        yield "old_gradient", previous.gradient
    yield from _miscalculated(work.problem, w, work.batch)


def _one_after_another(work: Reworking, order: range) -> Vector:
    w = work.update.point.copy()
    for index in order:
        w[index] += work.move_with(work.gradient_at(w))[index]
    return w


def _moves_with_wrong_state(work: Reworking) -> Slips:
    update, optimizer = work.update, work.plan.method.optimizer
    move = update.update
    if optimizer.state:
        yield "plain_step", -update.learning_rate * update.gradient
    if momentum := getattr(optimizer, "momentum", 0):
        push = move - work.coasting
        yield "momentum_left_out", push + work.coasting / momentum
        yield "velocity_sign", push - work.coasting
        yield "velocity_sign", work.coasting - push
    yield from _moves_wrongly_scaled(update, optimizer)


def _moves_wrongly_scaled(update: Update, optimizer: Optimizer) -> Slips:
    move = update.update
    kept: dict[str, Any] = update.state_after
    if "c1" in kept:
        yield "no_bias_correction", move * kept["c1"] / np.sqrt(kept.get("c2", 1.0))
    if (squares := under_root(optimizer, kept)) is not None:
        yield "no_root", move / np.sqrt(squares)


def _end_in_turns(work: Reworking) -> Vector:
    """Of plain descent that updates the parameters one after another."""
    descent, w = Descent(work.plan), work.plan.start.copy()
    for step in range(work.update.step + 1):
        descent.advance(step)
        for index in range(len(w)):
            w[index] -= descent.loop.step.rate[0] * gradient_on(work.problem, w, descent.batch())[index]
    return w


def _end_of_habit(work: Reworking, slip: Slip, place: int, in_gradient: bool) -> Vector:
    """Where a run ends that makes one slip in every step. `place` tells apart the slips of one name."""
    descent, w = Descent(work.plan), work.plan.start

    def slipped(slips: Slips, right: Vector) -> Vector:
        return next(islice((vector for name, vector in slips if name == slip), place, None), right)

    for _ in range(work.update.step + 1):
        gradient = gradient_on(work.problem, w, descent.batch())
        if in_gradient:
            gradient = slipped(_miscalculated(work.problem, w, descent.batch()), gradient)
        descent.loop.step.gradient[:] = gradient
        if descent.finished or not (update := take_step(descent)):
            return np.full_like(w, np.nan)
        w = w + slipped(_moves_wrongly_scaled(update, work.plan.method.optimizer), update.update)
    return w


def _habits(work: Reworking) -> Slips:
    """Whoever works from the start usually makes a slip in every step, and not just in the last."""
    ascent = Descent(replace(work.plan, rate=-work.plan.rate))
    ascent.advance(work.update.step + 1)
    yield "wrong_sign", ascent.point
    method = work.plan.method
    if method.optimizer.second_order or len(ascent.point) > MOST_BY_HAND:
        return
    for slips, in_gradient in (
        (_moves_wrongly_scaled(work.update, method.optimizer), False),
        (_miscalculated(work.problem, work.update.point, work.batch), True),
    ):
        names = [slip for slip, _ in slips]
        for at, slip in enumerate(names):
            yield slip, _end_of_habit(work, slip, names[:at].count(slip), in_gradient)
    if not method.optimizer.state:
        yield "sequential", _end_in_turns(work)


def _wrong_searches(update: Update) -> Slips:
    """Backtracking halves α, from 1."""
    w, move, alpha = update.point, update.update, update.line_search or 1.0
    if alpha < 1:
        yield "no_search", w + move / alpha
    if alpha < 1 / 2:
        yield "search_cut_short", w + 2 * move
    yield "search_overrun", w + move / 2


def _wrong_points(work: Reworking, unscaled: Problem | None) -> Slips:
    update, plan = work.update, work.plan
    w, move, rate = update.point, update.update, update.learning_rate
    yield "wrong_sign", w - move
    yield "unchanged", w
    if update.moved_point is not None:
        yield "no_proximal_step", update.moved_point
    yield "rate_left_out", w + move / rate
    yield "first_rate", w + move * (plan.rate / np.float64(rate))
    for slip, other in _moves_with_wrong_state(work):
        yield slip, w + other
    if work.takes_gradient:
        for slip, gradient in _wrong_gradients(work, unscaled):
            yield slip, w + work.move_with(gradient)
        if len(w) <= MOST_BY_HAND:
            yield "sequential", _one_after_another(work, range(len(w)))
            yield "sequential", _one_after_another(work, range(len(w))[::-1])
        if 0 < update.step < _MOST_STEPS_BY_HAND:
            yield from _habits(work)
    elif plan.method.line_search == "backtracking":
        yield from _wrong_searches(update)
    yield "update_only", move
    yield "update_only", -move
    yield "gradient_only", update.gradient
    yield "reversed", update.next_point[::-1]


def slips_of(work: Reworking, quantity: Quantity, unscaled: Problem | None) -> list[tuple[Slip, Vector]]:
    """`unscaled` is what `unscaled_problem` gives."""
    if quantity == "point":
        return list(_wrong_points(work, unscaled))
    update = work.update
    return [
        ("wrong_sign", -update.gradient),
        *_wrong_gradients(work, unscaled),
        ("reversed", update.gradient[::-1]),
        ("point_for_gradient", update.next_point),
    ]
