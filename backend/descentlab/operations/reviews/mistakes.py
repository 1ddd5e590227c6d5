"""The usual mistakes, as code that makes them in every step. The likeliest come first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Vector
from descentlab.engine.plan import Plan, makes_trials
from descentlab.methods.optimizers.gradient import GradientDescent
from descentlab.methods.optimizers.momentum import Momentum
from descentlab.methods.schedules import Constant
from descentlab.operations.reviews.following import Code, Walker
from descentlab.operations.steps.reworking import MOST_BY_HAND, gradient_on
from descentlab.operations.steps.slips import WrongGradient, gradient_slips, under_root
from descentlab.problems.problem import Problem

# Each has a sentence of that name in messages/review.toml. Most are slips of "Check my step".
Mistakes = Iterator[tuple[str, Code]]
Gradient = Callable[[Walker], Vector]


def with_method(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, method=plan.method.model_copy(update=changes))


def with_settings(plan: Plan, **changes: Any) -> Plan:
    return with_method(plan, optimizer=plan.method.optimizer.model_copy(update=changes))


def _derived(wrong: WrongGradient) -> Gradient:
    def gradient(walker: Walker) -> Vector:
        batch = walker.descent.batch()
        return wrong(
            walker.w, walker.gradient, walker.code.plan.problem.rows if batch is None else len(batch)
        )

    return gradient


def _first_gradient(walker: Walker) -> Vector:
    if walker.remembered is None:
        walker.remembered = walker.gradient.copy()
    return walker.remembered


def _previous_gradient(walker: Walker) -> Vector:
    previous, walker.remembered = _first_gradient(walker), walker.gradient.copy()
    return previous


def _summed_gradients(walker: Walker) -> Vector:
    walker.remembered = walker.gradient + (0.0 if walker.remembered is None else walker.remembered)
    return walker.remembered


def _one_after_another(order: range) -> Gradient:
    def gradient(walker: Walker) -> Vector:
        w, found, batch = walker.w.copy(), np.empty(len(order)), walker.descent.batch()
        for index in order:
            found[index] = gradient_on(walker.code.plan.problem, w, batch)[index]
            w[index] = walker.onward[index]
        return found

    return gradient


def _wrong_gradients(plan: Plan, unscaled: Problem | None) -> Iterator[tuple[str, Gradient]]:
    if unscaled:
        yield "unscaled", lambda walker: gradient_on(unscaled, walker.w, walker.descent.batch())
    for slip, wrong in gradient_slips(plan.problem, plan.method.variant != "batch"):
        yield slip, _derived(wrong)
    yield "old_gradient", _first_gradient
    yield "old_gradient", _previous_gradient
    if 1 < (size := len(plan.start)) <= MOST_BY_HAND:
        yield "sequential", _one_after_another(range(size))
        yield "sequential", _one_after_another(range(size)[::-1])
    yield "summed_gradients", _summed_gradients


def _handed(plan: Plan, gradient: Gradient, entries: NDArray[np.bool_] | bool = True) -> Code:
    return Code(plan, lambda walker: np.copyto(walker.gradient, gradient(walker), where=entries))


def _with_scalars(plan: Plan, **values: float) -> Code:
    """Adam's corrections are moving averages of 1, so one that is set to 1 stays there."""
    places = [list(plan.method.optimizer.scalars).index(name) for name in values]
    return Code(plan, lambda walker: walker.loop.rule.scalars.put(places, list(values.values())))


def _without_root(walker: Walker) -> Vector | float:
    optimizer = walker.code.plan.method.optimizer
    squares = under_root(optimizer, walker.descent.state() | walker.descent.scalars())
    if squares is None:
        return np.nan
    eps = getattr(optimizer, "eps", 0.0)
    is_inside = getattr(optimizer, "eps_inside_root", False)
    return (np.sqrt(squares + eps) if is_inside else np.sqrt(squares) + eps) / (squares + eps)


def _wrong_state(plan: Plan) -> Mistakes:
    optimizer = plan.method.optimizer
    if not optimizer.state:
        return
    yield "plain_step", Code(with_method(plan, optimizer=GradientDescent()))
    if momentum := getattr(optimizer, "momentum", 0):
        yield "momentum_left_out", Code(with_settings(plan, momentum=1.0))
        yield "velocity_sign", Code(with_settings(plan, momentum=-momentum))
    if corrections := [name for name in ("c1", "c2") if name in optimizer.scalars]:
        yield "no_bias_correction", _with_scalars(plan, **dict.fromkeys(corrections, 1.0))
        for name in corrections:
            yield "one_correction", _with_scalars(plan, **{name: 1.0})
        yield "time_stands_still", _with_scalars(plan, **dict.fromkeys(corrections, 0.0))
    yield "no_root", Code(plan, factor=_without_root)
    yield "state_forgotten", Code(plan, lambda walker: walker.loop.rule.state.fill(0.0))


def _without_proximal_step(plan: Plan, l1: Vector | float = 0.0) -> Code:
    """With `l1`, the code follows the penalty's slope instead."""

    def leave_out(walker: Walker) -> None:
        walker.loop.step.prox.active = 0
        walker.gradient[:] += l1 * np.sign(walker.w)

    return Code(plan, leave_out)


def mistakes_in_all(plan: Plan, unscaled: Problem | None) -> Mistakes:
    yield "wrong_sign", Code(plan, factor=lambda walker: -1.0)
    if plan.rate != 1:
        yield "rate_left_out", Code(replace(plan, rate=1.0))
    if plan.method.schedule != Constant():
        yield "first_rate", Code(with_method(plan, schedule=Constant()))
    if (terms := plan.problem.terms) and plan.method.line_search == "none":
        if plan.problem.is_held(plan.method.optimizer.proximal):
            yield "no_proximal_step", _without_proximal_step(plan)
        if terms.has_l1 and plan.method.optimizer.proximal and not terms.constraint:
            yield "penalty_slope", _without_proximal_step(plan, terms.l1)
    if plan.method.clip:
        yield "no_clipping", Code(with_method(plan, clip=None))
    if plan.method.line_search != "none":
        yield "no_search", Code(with_method(plan, line_search="none"))
    if not makes_trials(plan.method):
        yield from _wrong_state(plan)
        for name, gradient in _wrong_gradients(plan, unscaled):
            yield name, _handed(plan, gradient)


def mistakes_in_some(plan: Plan, entries: NDArray[np.bool_]) -> Mistakes:
    """Those that may be made in some parameters' derivatives, and not in the rest."""
    if entries.all() or makes_trials(plan.method):
        return
    yield "wrong_sign", _handed(plan, lambda walker: -walker.gradient, entries)
    yield "unchanged", Code(plan, factor=lambda walker: np.where(entries, 0.0, 1.0))
    for slip, wrong in gradient_slips(plan.problem, plan.method.variant != "batch"):
        yield slip, _handed(plan, _derived(wrong), entries)


def looking_ahead(plan: Plan) -> Code:
    """Nesterov's method as lectures write it: momentum, with the gradient taken where the velocity leads."""
    momentum = getattr(plan.method.optimizer, "momentum", 0.9)
    ball = with_method(plan, optimizer=Momentum(momentum=momentum, form="classical"))

    def gradient(walker: Walker) -> Vector:
        ahead = walker.w + momentum * walker.descent.state()["v"]
        return gradient_on(plan.problem, ahead, walker.descent.batch())

    return _handed(ball, gradient)
