"""From a request to a plan: checks that the method fits the problem, and fills in every default."""

from typing import Literal

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.defaults.rate import default_rate, time_to_cross_valley
from descentlab.defaults.starts import default_start
from descentlab.engine.plan import Plan, makes_trials, most_steps, step_cost
from descentlab.engine.stopping import Stop
from descentlab.formula.scanner import variable_name
from descentlab.messages.errors import InputError, Location
from descentlab.methods.method import Method
from descentlab.outcome.case import is_noisy
from descentlab.outcome.cures import STURDY_SETTINGS, sturdiest_optimizer
from descentlab.outcome.downhill import follow_downhill
from descentlab.outcome.point import Point
from descentlab.problems.problem import CHUNK_NANOSECONDS, Problem
from descentlab.problems.proximal.operator import BOX
from descentlab.problems.regression.models.formula import FormulaModel
from descentlab.problems.regression.regression import Regression
from descentlab.runtime.limits import limits, round_size

Start = dict[str, float] | list[float] | Literal["random"]

BUDGET_STEPS = 1_000_000
_BUDGET_NANOSECONDS, _BRIEF_BUDGET_NANOSECONDS = 1e9, 1e8
_SCOUTING_NANOSECONDS = 2e7
_NOISY_BUDGET_STEPS, _NOISY_BUDGET_NANOSECONDS = 20_000, 5e7
_RANDOM_DRAWS = 300


def _random_start(problem: Problem, seed: int) -> Vector:
    generator = np.random.default_rng(seed % 2**64)
    first = w = problem.project(problem.random_start(generator))
    for _ in range(_RANDOM_DRAWS):
        if Point(problem, w, 0).is_finite:
            return w
        if not problem.watch.proceed():
            break
        w = problem.project(problem.random_start(generator))
        if (
            problem.terms and problem.terms.bounded
        ):  # Projections end on the boundary, where log(x) has no value.
            w = (w + problem.terms.middle) / 2
    raise InputError("run.no_start", ("start",), cause=problem.why_undefined(first))


def _listed(names: tuple[str, ...] | list[str]) -> str:
    return ", ".join(name[:40] for name in names[:12]) + (", …" if len(names) > 12 else "")


def named_point(names: tuple[str, ...], given: dict[str, float] | list[float], loc: Location) -> Vector:
    """A point given by name, in any spelling, or in order."""
    if isinstance(given, dict) and len(given) <= 2 * len(names):
        given = {
            name if name in names else variable_name(name) or name: value for name, value in given.items()
        }
        if unknown := sorted(given.keys() - names):
            raise InputError("run.point_unknown", loc, unknown=_listed(unknown), names=_listed(names))
        if missing := [name for name in names if name not in given]:
            raise InputError("run.point_missing", loc, missing=_listed(missing))
        given = [given[name] for name in names]
    if len(given) != len(names):
        raise InputError("run.point_length", loc, given=len(given), count=len(names), names=_listed(names))
    return np.array(given, float)


def choose_start(problem: Problem, start: Start | None, seed: int) -> Vector:
    if isinstance(start, str):
        return _random_start(problem, seed)
    w = default_start(problem) if start is None else named_point(problem.parameters, start, ("start",))
    if w is None:
        return _random_start(problem, seed)
    w = problem.project(w)
    if not Point(problem, w, 0).is_finite:
        if start is None and problem.terms:
            return _random_start(problem, seed)
        raise InputError("run.start_undefined", ("start",), cause=problem.why_undefined(w))
    return np.array(w, float)


def _check_terms(problem: Problem, method: Method, loc: Location) -> None:
    optimizer, terms = method.optimizer, problem.terms
    if optimizer.needs_bounded_region:
        if not (terms and terms.bounded) or terms.has_l1:
            raise InputError("run.needs_bounded_region", (*loc, "optimizer"), name=optimizer.name)
    elif problem.is_held(optimizer.proximal) and method.line_search in ("wolfe", "exact"):
        raise InputError("run.search_needs_straight_line", (*loc, "line_search"), name=method.line_search)
    if optimizer.one_at_a_time and terms and terms.shape != BOX:
        raise InputError("run.needs_box", (*loc, "optimizer"), name=optimizer.name)
    if optimizer.needs_least_squares and terms and terms.has_l1:
        raise InputError("run.l1_is_no_square", (*loc, "optimizer"), name=optimizer.name)


def _suited(problem: Problem, method: Method) -> Method:
    """With what the problem asks of an optimizer's variant and line search, where none is given."""
    optimizer, changes = method.optimizer, {}
    is_unset = "variant" not in method.model_fields_set and method.line_search in (None, "none")
    if not method.line_search and optimizer.line_search != "none" and problem.is_held(optimizer.proximal):
        changes["line_search"] = "backtracking"
    if optimizer.reduces_variance and problem.rows and is_unset:
        changes["variant"] = "stochastic"
    return (method.model_copy(update=changes) if changes else method).with_line_search()


def check_fit(problem: Problem, method: Method, loc: Location) -> None:
    """Refuses a method, with its line search filled in, that can't run on the problem."""
    optimizer = method.optimizer
    _check_terms(problem, method, loc)
    if method.variant != "batch" and not problem.rows:
        raise InputError("run.variant_needs_data", (*loc, "variant"), variant=method.variant)
    if optimizer.needs_least_squares and not problem.least_squares:
        raise InputError("run.needs_least_squares", (*loc, "optimizer"), name=optimizer.name)
    if method.clip and optimizer.read() and optimizer.more_gradients():
        raise InputError("rule.clip_with_grad", (*loc, "clip"))
    if method.variant != "batch" or method.noise:
        field = "noise" if method.variant == "batch" else "variant"
        if optimizer.second_order:
            raise InputError("run.second_order_needs_exact", (*loc, field), name=optimizer.name)
        if method.line_search != "none":
            raise InputError("run.line_search_needs_exact", (*loc, field))
    if method.clip and makes_trials(method):
        raise InputError("run.clip_needs_first_order", (*loc, "clip"))
    if (search := method.search_settings()) and search["c1"] >= search.get("c2", 1):
        raise InputError("run.wolfe_order", (*loc, "c1"), **search)
    if (cost := step_cost(problem, method)) > limits().max_step_seconds * 1e9:
        key = "run.curvature_too_costly" if optimizer.uses_curvature else "run.step_too_costly"
        raise InputError(key, (*loc, "optimizer"), name=optimizer.name, count=len(problem.parameters))
    if cost > CHUNK_NANOSECONDS:
        problem.watch.expect_steps_of(cost / 1e9)


def default_method(problem: Problem) -> Method:
    """Plain descent, except on a typed model, whose parameters are in units too unlike for one rate."""
    is_typed = isinstance(problem, Regression) and isinstance(problem.request.model, FormulaModel)
    if not is_typed:
        return Method()
    name = sturdiest_optimizer(problem)
    return Method.model_validate({"optimizer": {"name": name, **STURDY_SETTINGS.get(name, {})}})


def affordable_steps(problem: Problem, method: Method, nanoseconds: float = _BUDGET_NANOSECONDS) -> int:
    return round_size(nanoseconds / step_cost(problem, method), 100, BUDGET_STEPS)


def _has_nowhere_to_converge(problem: Problem, start: Vector) -> bool:
    """Where Newton's steps don't converge on a smooth formula, plainer ones are unlikely to.

    Nor does any method on separable classes.
    """
    if problem.rows or not problem.smooth:
        return problem.convex and problem.separates_classes(start)
    with problem.looking_around():
        lead = follow_downhill(problem, start, _SCOUTING_NANOSECONDS)
    return lead is not None and not lead.arrived


def _budget(problem: Problem, method: Method, start: Vector, most: int) -> int:
    steps = affordable_steps(problem, method)
    brief = affordable_steps(problem, method, _BRIEF_BUDGET_NANOSECONDS)
    if not is_noisy(problem, method) and (method.variant == "batch" or method.optimizer.reduces_variance):
        return (
            brief
            if brief < min(steps, most) and _has_nowhere_to_converge(problem, start)
            else min(steps, most)
        )
    # A noisy run doesn't converge: it gets time to reach its floor, in whole epochs.
    epoch = method.steps_per_epoch(problem.rows)
    return min(most, epoch * max(3, min(steps // epoch, max(100, _NOISY_BUDGET_STEPS // epoch))))


def plan_run(
    problem: Problem,
    method: Method,
    start: Vector,
    stop: Stop,
    seed: int,
    loc: Location = ("method",),
    most_budget: int | None = None,
) -> Plan:
    """`loc` is where the method stands in the request. `most_budget` caps a budget that is filled in."""
    if not method.model_fields_set:
        method = default_method(problem)
    if "batch_size" in method.model_fields_set and "variant" not in method.model_fields_set:
        raise InputError("run.batch_size_needs_variant", (*loc, "batch_size"))
    method = _suited(problem, method)
    check_fit(problem, method, loc)
    if stop.patience and not problem.held_rows:
        raise InputError("run.nothing_held_out", ("stop", "patience"))
    longest = limits().max_steps
    open_ended = stop.max_steps is None and stop.max_epochs is None
    if open_ended:
        budget = _budget(problem, method, start, min(most_budget or longest, longest))
        stop = stop.model_copy(update={"max_steps": budget})
    epoch = method.steps_per_epoch(problem.rows)
    steps = most_steps(stop, epoch)
    if steps > longest:
        field = "max_steps" if steps == stop.max_steps else "max_epochs"
        raise InputError("run.too_many_steps", ("stop", field), limit=longest)
    rate = method.learning_rate or default_rate(
        problem, method, start, seed, steps * (open_ended and not most_budget), steps * (not open_ended)
    )
    is_plain_fit = (
        problem.quadratic and method.optimizer.stability() and epoch > 1 and is_noisy(problem, method)
    )
    if open_ended and is_plain_fit and not (method.learning_rate or most_budget):
        # At the small rate that noise asks for, an ill-conditioned fit needs longer than the usual budget.
        needed = time_to_cross_valley(Point(problem, start, CHUNK_NANOSECONDS), method) / rate
        most = min(BUDGET_STEPS, longest, _NOISY_BUDGET_NANOSECONDS / step_cost(problem, method))
        steps = max(steps, int(min(needed, most) / epoch) * epoch)
        stop = stop.model_copy(update={"max_steps": steps})
    length = -(-steps // epoch) if method.schedule.per == "epoch" else steps
    schedule = method.schedule.for_run(length)
    schedule.check(rate, length, (*loc, "schedule"))
    filled = method.model_copy(
        update={"learning_rate": rate, "schedule": schedule, **method.search_settings()}
    )
    return Plan(problem, filled, rate, start, stop, seed)
