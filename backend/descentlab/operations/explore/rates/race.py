"""A comparison in which every method has its best rate, and all have the same budget."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.defaults.planning import choose_start, plan_run
from descentlab.engine.descent import Descent, ending_of
from descentlab.engine.grid import Axis, Outcomes, run_grid, run_starts
from descentlab.engine.plan import Plan, makes_trials
from descentlab.engine.stopping import CONVERGED, Stop
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.operations.context import Context
from descentlab.operations.explore.loss_axis import drawn, loss_axis
from descentlab.operations.explore.rates.models import Entrant, RaceAnswer, RaceRequest
from descentlab.operations.explore.rates.tuning import outcomes_of, rates_between, standings, usual_rate
from descentlab.operations.explore.work import ARRIVED, DIVERGED, UNFINISHED, cell_step_cost, portion
from descentlab.outcome.downhill import downhill_plan, goal_from
from descentlab.outcome.escape import gathered
from descentlab.problems.problem import CHUNK_NANOSECONDS, Problem
from descentlab.runtime.limits import limits, round_size

_COARSE, _FINE = 25, 14  # Rates over six powers of ten, and then between the neighbours of the best.
_TRIALS = _COARSE + _FINE + 1
_REACH = 1e3
_USUAL_BUDGET, _USUAL_EPOCHS, _FEWEST_EPOCHS = 200, 50, 2
_QUICK_NANOSECONDS = 5e8
_CURVE_POINTS, _FEWEST_CURVE_POINTS = 400, 12


class _Results(NamedTuple):
    """One number for each rate."""

    rate: Vector
    loss: Vector
    outcome: Integers
    steps: Integers
    spent: Vector


def _metered_costs(plan: Plan, budget: int) -> Vector:
    """What a method that makes trials has spent after each step, for as long as the budget lasts."""
    descent, costs = Descent(plan), [0]
    chunk = int(np.clip(CHUNK_NANOSECONDS / descent.step_cost, 1, 256))
    while not descent.finished and (len(costs) % chunk or plan.problem.watch.proceed()):
        descent.advance(len(costs))
        function, gradient, hessian = descent.evaluations()
        spent = max(function, gradient) + hessian * len(plan.start)
        if spent > budget or descent.steps < len(costs):
            break
        costs.append(spent)
    return np.array(costs, float)


def _within_budget(plan: Plan, rate: float, budget: int) -> tuple[Plan, Vector | None]:
    """The plan at a rate, ending where the budget does, and its costs if they differ from step to step."""
    plan = replace(plan, rate=rate)
    if not makes_trials(plan.method):
        return plan, None
    costs = _metered_costs(plan, budget)
    return replace(plan, stop=Stop(max_steps=len(costs) - 1, converged=True)), costs


def _passes(plan: Plan, steps: Integers) -> Vector:
    """Rows seen, as a number of passes over the data."""
    epochs, rest = np.divmod(steps, plan.steps_per_epoch)
    passes = epochs + rest * plan.method.batch_rows(plan.problem.rows) / max(plan.problem.rows, 1)
    return passes * (1 + plan.method.optimizer.more_gradients())


def _untried(rates: Vector, first_loss: float) -> _Results:
    """Runs for which no time was left are still at the start."""
    count = len(rates)
    steps = np.zeros(count, np.int64)
    return _Results(rates, np.full(count, first_loss), np.full(count, UNFINISHED), steps, np.zeros(count))


def _joined(parts: list[_Results]) -> _Results:
    return _Results._make(map(np.concatenate, zip(*parts, strict=True)))


def _outcomes(plan: Plan, rates: Vector, ends: Outcomes) -> Integers:
    """A run that leaps past every minimum, onto a slope without end, may get low. It still hasn't won."""
    problem, outcome = plan.problem, outcomes_of(plan, rates, ends)
    unfinished = (outcome == UNFINISHED) & np.isfinite(ends.loss)
    may_leap = unfinished.any() and not (problem.convex or problem.bounded_below)
    if may_leap and goal_from(problem, plan.start, CHUNK_NANOSECONDS):
        downhill = run_starts(downhill_plan(problem, plan.start), ends.params[unfinished])
        outcome[unfinished] = np.where(downhill.reason == CONVERGED, UNFINISHED, DIVERGED)
    return outcome


def _tried(plan: Plan, rates: Vector, budget: int, first_loss: float) -> _Results:
    watch = plan.problem.watch
    if not watch.proceed():
        return _untried(rates, first_loss)
    if not makes_trials(plan.method):
        ends = run_grid(plan, [Axis("learning_rate", rates)], with_params=True)
        return _Results(rates, ends.loss, _outcomes(plan, rates, ends), ends.steps, _passes(plan, ends.steps))
    endings, spent = [], []
    for rate in rates.tolist():
        cut, costs = _within_budget(plan, rate, budget)
        endings.append(ending_of(cut))
        spent.append(0.0 if costs is None else costs[endings[-1].steps])
        if not watch.proceed(len(endings) / len(rates)):
            break
    ends, count = gathered(endings), len(endings)
    made = _Results(
        rates[:count], ends.loss, _outcomes(plan, rates[:count], ends), ends.steps, np.array(spent)
    )
    return _joined([made, _untried(rates[count:], first_loss)])


def _best(results: _Results, first_loss: float, usual: float) -> int:
    """Of equally good rates, the one nearest to the usual."""
    scores = standings(first_loss, results.loss, results.outcome, results.spent)
    return int(np.lexsort([np.abs(np.log(results.rate) - math.log(usual)), scores])[0])


def _tuned(plan: Plan, usual: float, budget: int, first_loss: float) -> tuple[_Results, int]:
    """Every trial, with the plan's own rate last, and the index of the best."""
    watch = plan.problem.watch
    with portion(watch, 0.0, _COARSE / _TRIALS):
        coarse = _tried(plan, rates_between(usual / _REACH, usual * _REACH, _COARSE), budget, first_loss)
    centre, gap = coarse.rate[_best(coarse, first_loss, usual)], _REACH ** (2 / (_COARSE - 1))
    between = rates_between(centre / gap, centre * gap, _FINE + 2)[1:-1]
    with portion(watch, _COARSE / _TRIALS, 1.0):
        fine = _tried(plan, np.append(between, plan.rate), budget, first_loss)
    results = _joined([coarse, fine])
    return results, _best(results, first_loss, usual)


def _curve(plan: Plan, rate: float, budget: int) -> tuple[Vector, Vector, Vector]:
    """The cost and the loss along the run at a rate, and where it ends."""
    cut, costs = _within_budget(plan, rate, budget)
    descent = Descent(cut, _CURVE_POINTS)
    descent.advance()
    points = max(_FEWEST_CURVE_POINTS, int(_QUICK_NANOSECONDS / 10 / plan.problem.gradient_cost))
    with plan.problem.watch.until(math.inf), np.errstate(all="ignore"):
        path = descent.path(points if descent.stochastic else _CURVE_POINTS)
    return _passes(plan, path.step) if costs is None else costs[path.step], path.loss, path.params[-1]


def _stop(method: Method, budget: int) -> Stop:
    """A method that asks for several gradients in an update gets so many times fewer epochs."""
    return Stop(max_epochs=max(1, int(budget / (1 + method.optimizer.more_gradients()))), converged=True)


def _budget(problem: Problem, request: RaceRequest) -> int:
    methods = request.methods
    if len(methods) > limits().max_runs:
        raise InputError("run.too_many_runs", ("methods",), limit=limits().max_runs)
    epochs = [method.steps_per_epoch(problem.rows) for method in methods]
    most = min(limits().max_steps // max(epochs), limits().max_sweep_steps // (_TRIALS * sum(epochs)))
    if any(makes_trials(method.with_line_search()) for method in methods):
        most = min(most, limits().max_points)  # The cost of each of their steps is kept.
    cost = _TRIALS * sum(
        steps * cell_step_cost(problem, method) for steps, method in zip(epochs, methods, strict=True)
    )
    usual = _USUAL_EPOCHS if max(epochs) > 1 else _USUAL_BUDGET
    budget = request.budget or round_size(_QUICK_NANOSECONDS / cost, _FEWEST_EPOCHS, usual)
    if (request.budget or 1) > most:
        raise InputError("explore.budget_too_large", ("budget",), limit=most)
    return min(budget, most)


def race(request: RaceRequest, context: Context) -> RaceAnswer:
    """Tunes each method's learning rate with the same number of trials on the same budget, and ranks them.

    The lower loss wins. Among methods that converge to the lowest loss, the one that spent least wins.
    """
    for index, entry in enumerate(request.methods):
        if entry.changes:
            raise InputError("run.race_of_equals", ("methods", index, "changes"))
    problem = context.problem(request)
    budget, count = _budget(problem, request), len(request.methods)
    start = choose_start(problem, request.start, request.seed)
    first_loss = problem.at(start)[0]
    plans = [
        plan_run(problem, method.alone(), start, _stop(method, budget), request.seed, ("methods", index))
        for index, method in enumerate(request.methods)
    ]
    winners, untuned, curves = [], [], []
    for index, plan in enumerate(plans):
        with portion(problem.watch, index / count, (index + 1) / count):
            if problem.watch.proceed():
                results, best = _tuned(plan, usual_rate(plan), budget, first_loss)
                curves.append(_curve(plan, results.rate[best], budget))
            else:
                results, best = _untried(np.array([plan.rate]), first_loss), 0
                curves.append((np.zeros(1), np.array([first_loss]), start))
        results.loss[results.outcome == DIVERGED] = np.nan
        winners.append([column[best] for column in results])
        untuned.append(results.loss[-1])

    final = _Results(*map(np.array, zip(*winners, strict=True)))
    scores = standings(first_loss, final.loss, final.outcome, final.spent)
    sound = [curve[1] for curve, score in zip(curves, scores, strict=True) if score < math.inf]
    best_end = curves[scores.argmin()][2] if sound else None
    axis = loss_axis(problem, first_loss, np.concatenate([[], *sound]), best_end)
    entrants = [
        Entrant(
            method=plan.method.model_copy(update={"learning_rate": final.rate.item(index)}),
            rank=1 + (scores < scores[index]).sum(),
            loss=final.loss[index],
            converged=bool(final.outcome[index] == ARRIVED),
            spent=final.spent[index],
            steps=final.steps[index],
            untuned_rate=plan.rate,
            untuned_loss=untuned[index],
            cost=cost,
            curve=losses,
            drawn=drawn(axis, losses),
        )
        for index, (plan, (cost, losses, _)) in enumerate(zip(plans, curves, strict=True))
    ]
    return RaceAnswer(
        budget=budget,
        rows_seen=budget * problem.rows or None,
        trials=_TRIALS,
        entrants=entrants,
        loss_axis=axis,
        complete=problem.watch.proceed(),
    )
