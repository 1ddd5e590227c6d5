"""Between a run's request and its plan, in both directions."""

from descentlab.defaults.planning import choose_start, plan_run
from descentlab.engine.plan import Plan
from descentlab.operations.runs.models import RunRequest
from descentlab.problems.problem import Problem
from descentlab.runtime.limits import limits


def plan_request(problem: Problem, request: RunRequest, most_budget: int | None = None) -> Plan:
    start = choose_start(problem, request.start, request.seed)
    return plan_run(problem, request.method, start, request.stop, request.seed, most_budget=most_budget)


def points_for(request: RunRequest, plan: Plan) -> int:
    """By default, few enough for a full comparison of such runs to fit in an answer."""
    if "max_points" in request.model_fields_set:
        return request.max_points
    return max(
        2, min(request.max_points, limits().max_answer_numbers // (limits().max_runs * len(plan.start)))
    )


def filled_request(plan: Plan, max_points: int) -> RunRequest:
    """The request that repeats the plan."""
    return RunRequest(
        problem=plan.problem.request,
        start=dict(zip(plan.problem.parameters, plan.start.tolist(), strict=True)),
        method=plan.method,
        stop=plan.stop,
        seed=plan.seed,
        max_points=max_points,
    )
