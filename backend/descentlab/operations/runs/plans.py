"""Between a run's request and its plan, in both directions."""

from descentlab.defaults.planning import choose_start, plan_run
from descentlab.engine.plan import Plan
from descentlab.operations.runs.models import RunRequest
from descentlab.problems.problem import Problem


def plan_request(problem: Problem, request: RunRequest, most_budget: int | None = None) -> Plan:
    start = choose_start(problem, request.start, request.seed)
    return plan_run(problem, request.method, start, request.stop, request.seed, most_budget=most_budget)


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
