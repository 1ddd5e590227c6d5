"""What a path is, if it isn't the method's. Nothing is named unless it gives every one of the points."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast, get_args

import numpy as np

from descentlab.engine.plan import Plan, makes_trials
from descentlab.messages import say
from descentlab.methods.method import Method
from descentlab.operations.reviews.following import Code, Difference, OutOfTimeError, Trials, first_difference
from descentlab.operations.reviews.mistakes import (
    looking_ahead,
    mistakes_in_all,
    mistakes_in_some,
    with_method,
)
from descentlab.operations.reviews.other_methods import at_fitting_rate, other_optimizers, other_settings
from descentlab.operations.reviews.precision import Points
from descentlab.operations.reviews.reading import listed
from descentlab.operations.steps.models import Slip
from descentlab.problems.problem import Problem

_FEWEST_STEPS = 3  # For two things to be changed at once. Fewer would fit by accident.
_LATEST_STEP = 50  # Two changes don't stay hidden for longer.
_SAME_AS_A_RATE = ("rate_left_out", "plain_step")  # Their sentences already say which method it is.


class Explanation(NamedTuple):
    sentence: str
    slip: Slip | None = None
    fits: Method | None = None


def _mistake(name: str, plan: Plan, *more: str) -> Explanation:
    sentence = " ".join([say(f"review.is_{name}", method=plan.method.optimizer.label), *more])
    return Explanation(sentence, cast(Slip, name) if name in get_args(Slip) else None)


def _in_other_order(plan: Plan, points: Points) -> Iterator[Explanation]:
    parameters = plan.problem.parameters
    orders = {"reversed": np.arange(len(parameters))[::-1]} if len(parameters) > 1 else {}
    if parameters[0] == "intercept" and len(parameters) > 2:
        orders["intercept_last"] = np.roll(np.arange(len(parameters)), 1)
    for name, order in orders.items():
        turned = points._replace(values=points.values[:, order].copy(), rounding=points.rounding[:, order])
        if not first_difference(Code(replace(plan, start=turned.values[0].copy())), turned):
            yield _mistake(name, plan, say("review.order", names=listed(parameters)))


def mistakes(
    plan: Plan, points: Points, difference: Difference, unscaled: Problem | None
) -> Iterator[Explanation]:
    trials = Trials(points)
    if (points.values == points.values[0]).all():
        yield Explanation(say("review.never_moves"), "unchanged")
    for name, code in mistakes_in_all(plan, unscaled):
        if trials.gives(code):
            found = _mistake(name, plan)
            if name in _SAME_AS_A_RATE:
                method = code.plan.method.model_copy(update={"learning_rate": code.plan.rate})
                found = found._replace(fits=method)
            elif other := at_fitting_rate(Code(plan), trials):
                found = _mistake(name, plan, say("review.or_rate", rate=other.rate))._replace(
                    fits=other.method
                )
            yield found
    names = [name for name, wrong in zip(plan.problem.parameters, difference.wrong, strict=True) if wrong]
    for name, code in mistakes_in_some(plan, difference.wrong):
        if trials.gives(code):
            yield _mistake(name, plan, say("review.only_in", names=listed(names)))
    yield from _in_other_order(plan, points)


def _described(plan: Plan, other: Plan) -> Explanation:
    own, optimizer = plan.method.optimizer, other.method.optimizer
    is_same = optimizer.name == own.name
    before = vars(own) if is_same else vars(optimizer.model_validate({}))
    changed = [f"{name} = {value}" for name, value in vars(optimizer).items() if value != before[name]]
    if other.method.line_search != (plan.method.line_search if is_same else optimizer.line_search):
        changed.append(f"line_search = {other.method.line_search}")
    method = f"{optimizer.label} ({', '.join(changed)})" if changed else optimizer.label
    if is_same and not changed:
        sentence = say("review.other_rate", method=method, rate=other.rate, asked=plan.rate)
    elif other.rate == plan.rate:
        sentence = say("review.other_method", method=method)
    else:
        sentence = say("review.other_method_and_rate", method=method, rate=other.rate)
    return Explanation(sentence, fits=other.method)


def _may_be_two_changes(points: Points, difference: Difference) -> bool:
    return len(points.values) > _FEWEST_STEPS and difference.step < _LATEST_STEP


def _other_methods(plan: Plan, points: Points, difference: Difference) -> Iterator[Explanation]:
    """With one thing changed, and then with two."""
    trials = Trials(points)
    if other := at_fitting_rate(Code(plan), trials):
        yield _described(plan, other)
    if plan.method.variant != "batch":
        in_order = with_method(plan, sampling="in_order")
        if trials.gives(Code(in_order)):
            yield Explanation(
                say("review.in_row_order", method=plan.method.optimizer.label), fits=in_order.method
            )
    optimizers = list(other_optimizers(plan))
    settings = [with_method(plan, optimizer=each) for each in other_settings(plan.method.optimizer)]
    for other in optimizers + settings:
        if trials.gives(Code(other)):
            yield _described(plan, other)
    if not makes_trials(plan.method) and trials.gives(looking_ahead(plan)):
        yield Explanation(say("review.looks_ahead"))
    if _may_be_two_changes(points, difference):
        relatives = [
            with_method(each, optimizer=changed)
            for each in optimizers
            if each.method.optimizer.name in ("momentum", "nesterov", "rmsprop")
            for changed in other_settings(each.method.optimizer)
        ]
        for each in optimizers + settings + relatives:
            if other := at_fitting_rate(Code(each), trials):
                yield _described(plan, other)


def _mistakes_at_other_rates(
    plan: Plan, points: Points, difference: Difference, unscaled: Problem | None
) -> Iterator[Explanation]:
    """A run's automatic rate is rarely the one in someone's code, and mustn't hide that code's bug."""
    if difference.step or not _may_be_two_changes(points, difference):  # Another rate shows at once.
        return
    trials = Trials(points)
    for name, code in mistakes_in_all(plan, unscaled):
        if name not in _SAME_AS_A_RATE and (other := at_fitting_rate(code, trials)):
            yield _mistake(name, plan, say("review.and_rate", rate=other.rate, asked=plan.rate))


def explain(
    plan: Plan, points: Points, difference: Difference, unscaled: Problem | None
) -> Explanation | None:
    for search in (
        mistakes(plan, points, difference, unscaled),
        _other_methods(plan, points, difference),
        _mistakes_at_other_rates(plan, points, difference, unscaled),
    ):
        with suppress(OutOfTimeError):
            if found := next(search, None):
                return found
    return None
