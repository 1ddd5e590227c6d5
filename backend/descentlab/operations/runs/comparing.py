"""From a comparison to the single runs that it stands for, and back."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any

from descentlab.compiled.arrays import Vector
from descentlab.defaults.lineups import shared_epochs
from descentlab.defaults.planning import choose_start, plan_run
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import Stop
from descentlab.messages.errors import InputError, Location
from descentlab.operations.context import Context
from descentlab.operations.runs.models import ComparedMethod, ComparisonRequest, RunRequest
from descentlab.operations.runs.plans import points_for
from descentlab.problems.problem import Problem
from descentlab.runtime.limits import limits
from descentlab.schema.patches import difference, patched
from descentlab.schema.validation import validated

_SHARED = RunRequest.model_fields.keys() - {"method"}


def _touches(patch: Any, loc: Location) -> bool:
    if not (loc and isinstance(patch, dict)):
        return True
    return loc[0] in patch and _touches(patch[loc[0]], loc[1:])


@contextmanager
def _blaming(entry: ComparedMethod, index: int) -> Iterator[None]:
    """A fault in a field that the entry changes is the entry's."""
    try:
        yield
    except InputError as error:
        for fault in {error, *getattr(error, "errors", ())}:
            if fault.loc and _touches(entry.changes, fault.loc):
                fault.loc = ("methods", index, "changes", *fault.loc)
        raise


def _single(request: ComparisonRequest, entry: ComparedMethod) -> RunRequest:
    given = _SHARED - ({"max_points"} - request.model_fields_set)
    fields: dict[str, Any] = {name: getattr(request, name) for name in given} | {"method": entry.alone()}
    if not entry.changes:
        return RunRequest.model_construct(**fields)
    # What isn't touched stays validated, since a problem may hold a table.
    as_given = request.model_dump(include=_SHARED & entry.changes.keys(), exclude_unset=True)
    as_given["method"] = entry.alone().model_dump(exclude_unset=True)
    untouched = {name: value for name, value in fields.items() if name not in entry.changes}
    return validated(RunRequest, patched(as_given, entry.changes) | untouched)


def _shared_stop(request: ComparisonRequest, problem: Problem, start: Vector, single: RunRequest) -> Stop:
    stop = single.stop
    is_open_ended = stop.max_steps is None and stop.max_epochs is None
    batches_differ = len({method.steps_per_epoch(problem.rows) for method in request.methods}) > 1
    if not (request.same_epochs and is_open_ended and batches_differ):
        return stop
    methods = [entry.alone().with_line_search() for entry in request.methods]
    return stop.model_copy(update={"max_epochs": shared_epochs(problem, methods, start, single.seed)})


def plan_comparison(request: ComparisonRequest, context: Context) -> tuple[list[Plan], list[int]]:
    """Each run's plan and its `max_points`. Runs with equal changes share one problem."""
    if len(request.methods) > limits().max_runs:
        raise InputError("run.too_many_runs", ("methods",), limit=limits().max_runs)
    plans, points = [], []
    problems: dict[str, Problem] = {}
    settings: dict[str, tuple[Problem, Vector, Stop]] = {}
    for index, entry in enumerate(request.methods):
        with _blaming(entry, index):
            single, key = _single(request, entry), repr(entry.changes)
            if key not in settings:
                subject = repr((entry.changes.get("problem"), single.seed))
                problem = problems.get(subject) or problems.setdefault(subject, context.problem(single))
                start = choose_start(problem, single.start, single.seed)
                settings[key] = problem, start, _shared_stop(request, problem, start, single)
            problem, start, stop = settings[key]
            plans.append(plan_run(problem, single.method, start, stop, single.seed, ("methods", index)))
            points.append(points_for(single, plans[-1]))
    return plans, points


def first_alike(keys: Sequence[Hashable]) -> list[int]:
    return [keys.index(key) for key in keys]


def comparison_of(requests: Sequence[dict[str, Any]], labels: Sequence[str | None]) -> dict[str, Any]:
    """The body of the comparison that repeats these filled requests."""
    rests = [{name: value for name, value in each.items() if name != "method"} for each in requests]
    methods = []
    for request, rest, label in zip_longest(requests, rests, labels):
        apart = {"label": label, "changes": difference(rests[0], rest)}
        methods.append(request["method"] | {name: value for name, value in apart.items() if value})
    return rests[0] | {"methods": methods}
