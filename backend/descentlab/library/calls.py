"""`run`, `compare` and `sweep`: the server's operations, called in this process."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

from descentlab.library.data import draft, store_with
from descentlab.library.progress import Progress, announce_compiling, reporting
from descentlab.library.results import Comparison, Run, Sweep
from descentlab.library.settings import Body, Problem, axis_list, request_body
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.runs import runs
from descentlab.operations.runs.models import ComparisonRequest, RunRequest
from descentlab.operations.sweeps import sweeps
from descentlab.operations.sweeps.models import SweepRequest
from descentlab.runtime.watch import Watch
from descentlab.schema.validation import validated
from descentlab.tables.table import Table

announce_compiling()


def perform(
    operation: Callable[[Any, Context], Any],
    model: Any,
    body: Body,
    time_limit: float | None = None,
    progress: Progress = False,
) -> tuple[Any, Table | None]:
    """The answer, and the table that it is about."""
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
        raise InputError("library.time_limit", ("time_limit",))
    request = validated(model, body)
    dataset = getattr(request.problem, "dataset", None)
    store = store_with(dataset)
    with reporting(progress) as listener:
        answer = operation(request, Context(store, Watch(time_limit or math.inf, listener)))
    return answer, store.get(dataset) if dataset else None


def run(
    problem: Problem | None = None,
    /,
    *,
    time_limit: float | None = None,
    progress: Progress = False,
    **settings: Any,
) -> Run:
    """One descent.

        run("x^2 + 10y^2", start=[3, 1], optimizer="adam")
        run("rosenbrock", optimizer="momentum", momentum=0.95, learning_rate=1e-4, max_steps=5000)
        run(data="houses.csv", target="price", variant="minibatch", schedule="step", factor=0.5, every=10)
        run("a(1 - exp(-b x))", data=(x, y), optimizer="levenberg_marquardt")
        run(lambda w: np.sum(w**4), start=[1, 2], gradient=lambda w: 4 * w**3)

    `problem` is a formula, a preset's name, a whole request as a dict, or the `Path` of a saved one. It may
    also be a function of one NumPy vector, with a `start`, and with its `gradient` and `names` if you like.
    Each setting is a field of the request, wherever it stands there:

    - `data` (see `load`) or `dataset`, `target`, `features`, `model`, `loss`, `scaling`, `intercept`, `l2`,
      `holdout`, `missing`, and the model's parameters, such as `degree`
    - `l1`, `constraint`, and the constraint's fields, such as `radius` or `low`
    - `optimizer`, `learning_rate`, `schedule`, `variant`, `batch_size`, `sampling`, `noise`, `line_search`,
      and the optimizer's and the schedule's parameters, such as `beta1` and `decay`
    - `max_steps`, `max_epochs`, `step_tol`, `loss_tol`, `grad_tol`, `patience`, `converged`
    - `start`, `seed`, `max_points`

    `time_limit` is in seconds. `progress` is True for a bar on a terminal, or a function of the share done.
    Bad input raises `InputError`. A run that diverges is a result like any other.
    """
    body, _kept = request_body(problem, {**settings, "data": draft(settings.get("data"))})
    return Run(*perform(runs.run, RunRequest, body, time_limit, progress))


def compare(
    problem: Problem | None = None,
    /,
    methods: Sequence[str | Mapping[str, Any]] | None = None,
    *,
    time_limit: float | None = None,
    progress: Progress = False,
    **settings: Any,
) -> Comparison:
    """Several descents on one picture.

        compare("rosenbrock", ["gd", "adam", {"optimizer": "momentum", "momentum": 0.99}], max_steps=2000)
        compare(dataset="curve", methods=[{"label": "Plain"}, {"label": "Ridge", "l2": 0.1}])

    A method is an optimizer's name, or a dict of its own settings, which may be any of `run`'s, with a
    `label`. The others are shared, and as for `run`.
    """
    body, _kept = request_body(problem, settings, methods)
    answer, table = perform(runs.compare, ComparisonRequest, body, time_limit, progress)
    return Comparison(answer, table)


def sweep(
    problem: Problem | None = None,
    /,
    axes: Mapping[str, tuple[Any, ...]] | Sequence[Mapping[str, Any]] | None = None,
    *,
    time_limit: float | None = None,
    progress: Progress = False,
    **settings: Any,
) -> Sweep:
    """A descent for each cell of a grid of one or two settings.

        sweep("himmelblau", {"start.x": (-5, 5, 200), "start.y": (-5, 5, 200)}, include=["final_params"])
        sweep("x^2 + 10y^2", {"learning_rate": (1e-3, 1, 50, "log")}, max_steps=100)

    An axis is `(from, to, count)` or `(from, to, count, "log")`. The settings are as for `run`.
    """
    body, _kept = request_body(problem, {**settings, "axes": axis_list(axes)})
    return Sweep(*perform(sweeps.sweep, SweepRequest, body, time_limit, progress))
