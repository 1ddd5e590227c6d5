"""The three variants, or the schedules, set up so that their differences show."""

from typing import Any

from descentlab.defaults.lineups import shared_epochs, telling_batch_size, telling_rates
from descentlab.defaults.planning import check_fit, choose_start
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.operations.context import Context
from descentlab.operations.lineups.models import LineupAnswer, LineupRequest

_TEXTBOOK_SCHEDULES = ("constant", "time", "step", "exponential", "cosine")


def line_up(request: LineupRequest, context: Context) -> LineupAnswer:
    """Plain descent on a table, with rates at which noise can be seen, and one number of epochs for all."""
    problem = context.problem(request)
    if not problem.rows:
        raise InputError("run.lineup_needs_data", ("problem",))
    fields: list[dict[str, Any]] = [{"variant": "stochastic"}]
    if request.compare == "variants":
        fields.append({"variant": "minibatch", "batch_size": telling_batch_size(problem.rows)})
    noisy = [Method(**each).with_line_search() for each in fields]
    check_fit(problem, Method().with_line_search(), ("problem",))
    start = choose_start(problem, request.start, request.seed)
    epochs = shared_epochs(problem, noisy, start, request.seed)
    rates = telling_rates(problem, noisy, start, epochs, request.seed)
    methods = [
        each | {"learning_rate": rate}
        for each, rate in zip([{"variant": "batch"}, *fields], rates, strict=True)
    ]
    if request.compare == "schedules":
        methods = [methods[1] | {"schedule": {"name": name}} for name in _TEXTBOOK_SCHEDULES]
    return LineupAnswer(methods=methods, stop={"max_epochs": epochs, "converged": True})
