"""Changes to a request that might mend a run. Each is tried, and offered only if its run ended better.

A remedy is a function that yields what to try, and nothing where it doesn't apply.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from descentlab.compiled.arrays import Vector
from descentlab.engine.plan import Plan, curvature_cost
from descentlab.engine.stopping import Stop
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.methods.optimizer import RateUnit
from descentlab.methods.schedules import TypedSchedule
from descentlab.outcome.arrival import unit_of
from descentlab.outcome.case import Case, is_noisy
from descentlab.outcome.experiments import Trial, rounded
from descentlab.outcome.models import Cure
from descentlab.problems.problem import Problem
from descentlab.schema.patches import difference

_PLANNING_NANOSECONDS = 1e6  # For the trial runs that choose a default rate.
_ANNEALING_STEPS = 20_000
_RUN_ON_STEPS = 4_000
_SLOWING = 10  # Steps shrink with the distance, so four more digits take about ten times as long.
_FEWEST_STEPS = 200
_TIMID = 0.01  # Of the stability limit. A default rate is about 0.4 of it.
_MOST_FITTED_PARAMETERS = 50  # Beyond these, a Jacobian costs more than it saves.
_PLAIN_METHOD = vars(Method())
STURDY_SETTINGS = {"fista": {"restart": True}}
_CONSTANT = {"schedule": {"name": "constant"}}


class Change(NamedTuple):
    """What to try. Its sentence in the `cure` area has the same key as its blame in the `verdict` area."""

    key: str
    method: dict[str, Any] = {}  # Fields that are replaced whole. A `learning_rate` of None is the default.
    problem: dict[str, Any] = {}
    start: Vector | None = None
    steps: int | None = None  # None runs it until it converges.
    stops_early: bool = True
    must_settle: bool = True  # Otherwise a lower loss will do, as it always does for a noisy run.


class Cured(NamedTuple):
    key: str
    trial: Trial
    cure: Cure

    @property
    def reaches_minimum(self) -> bool:
        return self.trial.arrival is not None and self.trial.arrival.code == "minimum"


Remedy = Callable[[Case], Iterator[Change]]


def run_on(case: Case) -> Iterator[Change]:
    """Tried on every unfinished run, so it is kept short."""
    steps = min(max(_RUN_ON_STEPS, 4 * case.ending.steps), case.experiments.affordable_steps(case.method))
    needed = 0.0 if case.late.doubles_back else _SLOWING * case.steps_to_go
    if not case.noisy and steps > 2 * case.ending.steps + needed:
        yield Change("run_on", steps=steps)
        if not case.plan.stop.converged:  # A swing may have passed through the minimum on the way here.
            yield Change("run_on", steps=steps, stops_early=False)


def smaller_rate(case: Case) -> Iterator[Change]:
    for rate in case.smaller_rates if case.smooth or case.noisy else ():
        yield Change("smaller_rate", {"learning_rate": rate})


def smaller_rate_for_now(case: Case) -> Iterator[Change]:
    """Where no minimum is within an experiment's reach."""
    for rate in case.smaller_rates[::-1]:
        yield Change("smaller_rate", {"learning_rate": rate}, steps=case.plan.most_steps, must_settle=False)


def suitable_rate(case: Case) -> Iterator[Change]:
    if not case.noisy and not case.optimizer.second_order and case.optimizer.stability():
        yield Change(
            "constant" if case.method.schedule.rate else "rate", {"learning_rate": None, **_CONSTANT}
        )


def larger_rate(case: Case) -> Iterator[Change]:
    limit = case.end.stability_limit(case.method)
    if limit and case.plan.rate < _TIMID * limit / case.optimizer.gain():
        yield from suitable_rate(case)


def constant_rate(case: Case) -> Iterator[Change]:
    if case.method.schedule.rate:
        yield Change("constant", _CONSTANT)


def anneal(case: Case) -> Iterator[Change]:
    """For steps that don't shrink by themselves."""
    needs_it = case.noisy or not case.smooth or case.optimizer.rate_unit is RateUnit.DISTANCE
    needs_it = needs_it and not case.optimizer.needs_bounded_region  # Frank and Wolfe's do.
    if needs_it and case.method.line_search == "none" and not case.optimizer.second_order:
        rate = case.smaller_rates[0] if case.rose and case.smaller_rates else case.plan.rate
        steps = max(case.plan.most_steps, _FEWEST_STEPS) if case.noisy else _ANNEALING_STEPS
        if not case.noisy or steps <= case.experiments.affordable_steps(case.method):
            yield Change("anneal", {"learning_rate": rate, "schedule": {"name": "cosine"}}, steps=steps)


def exact_gradient(case: Case) -> Iterator[Change]:
    if case.noisy:
        yield Change("exact_gradient", {"variant": "batch", "noise": 0.0, "learning_rate": None, **_CONSTANT})


def scale(case: Case) -> Iterator[Change]:
    if scaling := case.problem.scaling_cure():
        yield Change("scale", {"learning_rate": None}, scaling)
        if not case.noisy:
            yield Change(
                "scale", {"learning_rate": None}, scaling, steps=case.plan.most_steps, must_settle=False
            )


def regularise(case: Case) -> Iterator[Change]:
    penalty = {"l2": rounded(0.01 * (case.problem.rows if case.problem.summed else 1))}
    yield Change("regularise", {"learning_rate": None}, penalty)


def safeguard(case: Case) -> Iterator[Change]:
    if (changes := case.optimizer.safeguarded()) and case.method.line_search == "none":
        if "line_search" in changes and case.problem.is_held(case.optimizer.proximal):
            changes |= {"line_search": "backtracking"}
        yield Change("safeguard", {"line_search": None, "learning_rate": None, **changes})


def smaller_eps(case: Case) -> Iterator[Change]:
    optimizer, gradient = case.optimizer, max(case.first_gradient_norm, case.end.gradient_norm)
    if 0 < gradient < 10 * optimizer.eps_scale():
        shrink, eps = 1e-8 * gradient / optimizer.eps_scale(), vars(optimizer)["eps"]
        eps = rounded(eps * (shrink if eps == optimizer.eps_scale() else shrink**2))  # Inside a root.
        yield Change("eps", {"optimizer": vars(optimizer) | {"eps": eps}, "learning_rate": None})


def no_weight_decay(case: Case) -> Iterator[Change]:
    if case.optimizer.pull_to_zero() or case.optimizer.added_curvature():
        yield Change("no_decay", {"optimizer": vars(case.optimizer) | {"weight_decay": 0.0}})


def sturdiest_optimizer(problem: Problem) -> str:
    """The one that is least troubled by curvature."""
    if problem.terms:
        return "fista"
    fits = problem.least_squares and len(problem.parameters) <= _MOST_FITTED_PARAMETERS
    return "levenberg_marquardt" if fits else "lbfgs"


def _switch_to(name: str, **fields: Any) -> dict[str, Any]:
    return _PLAIN_METHOD | {"optimizer": {"name": name, **STURDY_SETTINGS.get(name, {})}, **fields}


def switch(case: Case) -> Iterator[Change]:
    if (name := sturdiest_optimizer(case.problem)) != case.optimizer.name:
        yield Change(name, _switch_to(name))
    if not case.problem.smooth:  # Kinks defeat every method that trusts the slope to change slowly.
        method = _switch_to("adam", schedule={"name": "cosine"})
        scaling = case.problem.scaling_cure() or {}
        yield Change("scale_kinks" if scaling else "kinks", method, scaling, steps=_ANNEALING_STEPS)


def nudge(way_down: Vector) -> Remedy:
    def remedy(case: Case) -> Iterator[Change]:
        w = case.end.w
        start = case.problem.project(w + 0.01 * way_down / abs(way_down / unit_of(case.plan.start, w)).max())
        sturdy = "fista" if case.problem.terms else "lbfgs"
        guard = next(safeguard(case), None)
        key, method = ("nudge_safeguard", guard.method) if guard else ("nudge", {})
        yield Change(key, method, start=start)
        yield Change(f"nudge_{sturdy}", _switch_to(sturdy), start=start)
        yield Change(key, method, start=start, steps=_FEWEST_STEPS, must_settle=False)

    return remedy


def wake(start: Vector) -> Remedy:
    def remedy(case: Case) -> Iterator[Change]:
        for rate in (case.plan.rate, None):
            yield Change("wake", {"learning_rate": rate}, start=start, steps=_FEWEST_STEPS, must_settle=False)

    return remedy


def planned(case: Case, change: Change) -> Plan | None:
    experiments, problem = case.experiments, case.problem
    method = case.method
    if change.method:
        method = Method.model_validate(vars(method) | change.method).with_line_search()
    if method.learning_rate is None and method.optimizer.rate_unit is not RateUnit.SHARE:
        rebuilding = problem.rows * len(problem.parameters) * (5 + len(problem.parameters) / 10)
        is_by_theory = (problem.quadratic or problem.has_quadratic_part) and method.optimizer.stability()
        trials = (
            curvature_cost(problem) if is_by_theory else _PLANNING_NANOSECONDS + 20 * curvature_cost(problem)
        )
        if not experiments.spend(trials + rebuilding * bool(change.problem)):
            return None
    steps = experiments.affordable_steps(method)
    wanted = change.steps or (case.plan.most_steps if is_noisy(problem, method) else None)
    is_same_length = wanted == case.plan.most_steps and wanted <= steps
    stop = (
        case.plan.stop
        if is_same_length
        else Stop(max_steps=min(steps, wanted or steps), converged=change.stops_early)
    )
    is_same_plan = not (change.method or change.problem) and change.start is None
    if is_same_plan and not isinstance(method.schedule, TypedSchedule):
        return replace(case.plan, stop=stop)
    start = None if "scaling" in change.problem else case.plan.start if change.start is None else change.start
    try:
        return case.laboratory.planner(change.problem, method, start, stop) if steps else None
    except InputError:  # What would be refused is no cure.
        return None


def _fields(plan: Plan) -> dict[str, Any]:
    start = dict(zip(plan.problem.parameters, plan.start.tolist(), strict=True))
    method = vars(plan.method) | {
        "optimizer": vars(plan.method.optimizer),
        "schedule": vars(plan.method.schedule),
    }
    return {"method": method, "stop": vars(plan.stop), "start": start}


def patch_for(case: Case, change: Change, trial: Trial) -> dict[str, Any]:
    plan, ending = trial.plan, trial.ending
    if ending.stopped_by in ("converged", "no_progress") and plan.stop is not case.plan.stop:
        # The length is shared with the other runs of a comparison, so it is never cut.
        steps = max(case.plan.most_steps, int(rounded(ending.steps + 1, 1, math.ceil)))
        plan = replace(plan, stop=Stop(max_steps=steps, converged=True))
    return difference(_fields(case.plan), _fields(plan)) | (
        {"problem": change.problem} if change.problem else {}
    )


def _cure(case: Case, change: Change, trial: Trial) -> Cure:
    plan, ending = trial.plan, trial.ending
    figures = vars(plan.method.optimizer) | change.problem | {"rate": plan.rate}
    found = trial.arrival.code if trial.arrival and trial.has_settled else "lower"
    message = say(f"cure.gives_{found}", change=say(f"cure.{change.key}", **figures), **ending._asdict())
    return Cure(message=message, patch=patch_for(case, change, trial))


def first_cure(case: Case, remedies: Sequence[Remedy], loss: float) -> Cured | None:
    """The first change whose run settles no higher than `loss`."""
    for remedy in remedies:
        for change in remedy(case):
            plan = planned(case, change)
            if not (plan and (trial := case.experiments.run(plan))):
                continue
            if change.key == "run_on" and trial.ending.steps <= case.ending.steps:
                continue  # The run itself has been there, and moved on.
            is_lower = trial.ending.loss < min(loss, case.end.loss) and (
                not change.must_settle or is_noisy(plan.problem, plan.method)
            )
            if is_lower or (trial.has_settled and (trial.ending.loss <= loss or "l2" in change.problem)):
                return Cured(change.key, trial, _cure(case, change, trial))
            if change.key == "run_on":
                break
    return None
