"""What a step comes to under each of the usual mistakes, the likeliest first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent
from descentlab.operations.steps.models import Quantity, Slip
from descentlab.operations.steps.replay import descent_at, take_step
from descentlab.operations.steps.reworking import MOST_BY_HAND, Reworking
from descentlab.problems.problem import Problem

Slips = Iterator[tuple[Slip, Vector]]
_MOST_STEPS_BY_HAND = 5  # A slip that is made in every step from the start is not tried on more.
_UNDER_ROOT = re.compile(r"\\frac.*\\sqrt\{\$(\w+)(?: / \$(\w+))?")  # An average, and its correction.


def _wrong_gradients(work: Reworking, unscaled: Problem | None) -> Slips:
    problem, step, w = work.problem, work.update.step, work.update.point
    g = work.gradient_at(w)
    if unscaled:
        yield "unscaled", work.gradient_at(w, unscaled)
    if step and (previous := take_step(descent_at(work.plan, step - 1))):
        yield "old_gradient", previous.gradient
    rows = problem.rows if work.batch is None else len(work.batch)
    if rows > 1:
        yield ("mean_for_sum", g / rows) if problem.summed else ("sum_for_mean", g * rows)
    yield "missing_two", g / 2
    yield "extra_two", g * 2
    if work.batch is not None:
        yield "all_rows", problem.at(w)[1]
    if not problem.rows:
        hessian = problem.hessian(w)
        own = hessian.diagonal() * w
        yield "missing_two", g - own / 2  # The slope of x² taken as x, and all other terms right.
        yield "cross_terms", g - (hessian @ w - own)


def _one_after_another(work: Reworking, order: range) -> Vector:
    w = work.update.point.copy()
    for index in order:
        w[index] += work.move_with(work.gradient_at(w))[index]
    return w


def _moves_with_wrong_state(work: Reworking) -> Slips:
    update, optimizer = work.update, work.plan.method.optimizer
    move = update.update
    kept: dict[str, Any] = update.state_after
    if optimizer.state:
        yield "plain_step", -update.learning_rate * update.gradient
    if momentum := getattr(optimizer, "momentum", 0):
        push = move - work.coasting
        yield "momentum_left_out", push + work.coasting / momentum
        yield "velocity_sign", push - work.coasting
        yield "velocity_sign", work.coasting - push
    if "c1" in kept:
        yield "no_bias_correction", move * kept["c1"] / np.sqrt(kept.get("c2", 1.0))
    if (root := _UNDER_ROOT.search(optimizer.equation()[-1][1])) and root[1] in kept:
        yield "no_root", move / np.sqrt(kept[root[1]] / kept.get(root[2], 1.0))


def _wrong_points(work: Reworking, unscaled: Problem | None) -> Slips:
    update, plan = work.update, work.plan
    w, move, rate = update.point, update.update, update.learning_rate
    yield "wrong_sign", w - move
    yield "unchanged", w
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
            ascent = Descent(replace(plan, rate=-plan.rate))
            ascent.advance(update.step + 1)
            yield "wrong_sign", ascent.point
    yield "update_only", move
    yield "update_only", -move
    yield "gradient_only", update.gradient
    yield "reversed", update.next_point[::-1]


def slips_of(work: Reworking, quantity: Quantity, unscaled: Problem | None) -> list[tuple[Slip, Vector]]:
    """`unscaled` is the problem on the features as the table has them, if the run scales them."""
    if quantity == "point":
        return list(_wrong_points(work, unscaled))
    update = work.update
    return [
        ("wrong_sign", -update.gradient),
        *_wrong_gradients(work, unscaled),
        ("reversed", update.gradient[::-1]),
        ("point_for_gradient", update.next_point),
    ]
