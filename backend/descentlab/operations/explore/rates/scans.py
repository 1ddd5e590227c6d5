"""How a run fares at each learning rate, and at each pair of rate and momentum."""

from dataclasses import replace
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.grid import Axis, Outcomes, run_grid
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import TIME_LIMIT, Stop
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.methods.optimizers.momentum import Momentum
from descentlab.operations.context import Context
from descentlab.operations.explore.loss_axis import drawn, loss_axis
from descentlab.operations.explore.rates.models import (
    BestSetting,
    RateMapAnswer,
    RateScanAnswer,
    RateScanRequest,
)
from descentlab.operations.explore.rates.tuning import outcomes_of, rates_between, standings, usual_rate
from descentlab.operations.explore.work import (
    ARRIVED,
    DIVERGED,
    cell_cost,
    cell_step_cost,
    check_work,
    shades,
)
from descentlab.operations.runs.plans import filled_request, plan_request
from descentlab.outcome.point import Point
from descentlab.problems.problem import Problem
from descentlab.runtime.limits import round_size

_MOMENTUM_SETTINGS = ("momentum", "beta1")
_BELOW, _ABOVE = 300, 40  # The default range, in multiples of the default rate.
_QUICK_NANOSECONDS = 6e7
_CURVATURE_NANOSECONDS = 3e7
_SCAN_RATES, _MAP_RATES, _FEWEST_RATES = 121, 96, 16
_MOMENTA = (50, 25, 10)
# Times a quick answer's time. Where even the fewest cells take longer, a map is coarser still.
_PATIENCE = 10
_COARSEST_MAP = 5, 8
_FEWEST_STEPS, _MOST_SCAN_STEPS, _MOST_MAP_STEPS = 200, 10_000, 2_000


def momentum_setting(method: Method) -> str | None:
    return next((name for name in _MOMENTUM_SETTINGS if name in type(method.optimizer).model_fields), None)


def _plan(problem: Problem, request: RateScanRequest, cells: int, most_steps: int) -> Plan:
    # A tolerance would stop a tiny rate at once, and pass it off as the quickest.
    stop = Stop(max_steps=request.stop.max_steps, max_epochs=request.stop.max_epochs, converged=True)
    affordable = _QUICK_NANOSECONDS / (cells * cell_step_cost(problem, request.method))
    budget = round_size(affordable, _FEWEST_STEPS, most_steps)
    request = request.model_copy(update={"stop": stop, "method": request.method.as_named()})
    return plan_request(problem, request, most_budget=budget)


def _affordable_cells(plan: Plan) -> float:
    return 5 * _QUICK_NANOSECONDS / cell_cost(plan, plan.most_steps)


def _map_shape(cells: float, count: int | None) -> tuple[int, int]:
    """How many momenta and how many rates, where so many cells would come quickly."""
    if not count and cells * _PATIENCE < _MOMENTA[-1] * _FEWEST_RATES:
        return _COARSEST_MAP
    rows = next((rows for rows in _MOMENTA if rows * rows <= cells), _MOMENTA[-1])
    return rows, count or int(np.clip(cells / rows, _FEWEST_RATES, _MAP_RATES))


def _ends(plan: Plan, request: RateScanRequest) -> tuple[float, float]:
    if request.low and request.high:
        if request.low >= request.high:
            raise InputError("explore.rate_range", ("high",))
        return request.low, request.high
    if request.low or request.high:
        low = request.low or (request.high or 1.0) / _BELOW / _ABOVE
        return low, low * _BELOW * _ABOVE
    usual = usual_rate(plan)
    return usual / _BELOW, usual * _ABOVE


def _with(plan: Plan, setting: str, value: float) -> Plan:
    optimizer = plan.method.optimizer.model_copy(update={setting: value})
    return replace(plan, method=plan.method.model_copy(update={"optimizer": optimizer}))


class _Trials:
    """Runs of one plan over `rates`, and perhaps over the values of a setting as well."""

    def __init__(self, plan: Plan, rates: Vector, setting: str | None = None, values: Any = None) -> None:
        self.plan, self.rates = plan, rates
        axes = [Axis(f"optimizer.{setting}", values)] if setting else []
        self.ends = run_grid(plan, [*axes, Axis("learning_rate", rates)], with_params=True)
        if setting:
            rows = zip(values.tolist(), map(Outcomes._make, zip(*self.ends, strict=True)), strict=True)
            self.outcome = np.array(
                [outcomes_of(_with(plan, setting, value), rates, row) for value, row in rows]
            )
        else:
            self.outcome = outcomes_of(plan, rates, self.ends)
        self.first_loss = plan.problem.at(plan.start)[0]
        self.scores = standings(self.first_loss, self.ends.loss, self.outcome, self.ends.steps)
        # A run that never settles may be low by chance, so it is the best only if none converges.
        settled = np.where(self.outcome == ARRIVED, self.ends.loss, np.nan)
        preferred = standings(self.first_loss, settled, self.outcome, self.ends.steps)
        cell = np.unravel_index(
            (preferred if ARRIVED in self.outcome else self.scores).argmin(), settled.shape
        )
        self.best, self.best_end = None, None
        if np.isfinite(self.scores[cell]):
            rate, momentum = rates.item(cell[-1]), values.item(cell[0]) if setting else None
            optimizer = {"optimizer": {"name": plan.method.optimizer.name, setting: momentum}}
            self.best_end = self.ends.params[cell]
            self.best = BestSetting(
                patch={"learning_rate": rate, **(optimizer if setting else {})},
                learning_rate=rate,
                momentum=momentum,
                steps=self.ends.steps[cell],
                converged=bool(self.outcome[cell] == ARRIVED),
                loss=self.ends.loss[cell],
            )

    def stability_limits(self, plans: list[Plan]) -> Vector | None:
        """Theory's, for each row. Where that is only local, it is cut to what the row's own runs bear out."""
        problem = self.plan.problem
        if self.plan.method.line_search != "none":
            return None
        w = self.plan.start if self.best_end is None else self.best_end
        point = Point(problem, w, _CURVATURE_NANOSECONDS)
        with np.errstate(all="ignore"):
            limits = np.array([point.stability_limit(plan.method) for plan in plans], float)
        if not problem.quadratic:
            lost = (self.outcome == DIVERGED).reshape(len(plans), -1)
            last_safe = np.append(np.nan, self.rates)[lost.argmax(axis=1)]
            limits = np.where(lost.any(axis=1), np.minimum(limits, last_safe), limits)
        return limits if np.isfinite(limits).all() else None

    def common_fields(self, max_points: int, sentence: str) -> dict[str, Any]:
        if self.best is None:
            message = say("explore.all_diverged")
        else:
            ending = "fastest" if self.best.converged else "lowest"
            message = say(f"explore.{sentence}_{ending}", **vars(self.best))
        return {
            "request": filled_request(self.plan, max_points),
            "rates": self.rates,
            "best": self.best,
            "complete": not (self.ends.reason == TIME_LIMIT).any(),
            "message": message,
            "outcome": self.outcome,
            "steps": self.ends.steps,
            "final_loss": self.ends.loss,
        }


def scan_rates(request: RateScanRequest, context: Context) -> RateScanAnswer:
    """Steps to converge and the final loss at each of many learning rates, with the best of them."""
    problem = context.problem(request)
    check_work(problem, request.count or 1, 1, ("count",))
    plan = _plan(problem, request, request.count or _SCAN_RATES, _MOST_SCAN_STEPS)
    count = request.count or int(np.clip(_affordable_cells(plan), _FEWEST_RATES, _SCAN_RATES))
    check_work(problem, count, plan.most_steps, ("count",))
    trials = _Trials(plan, rates_between(*_ends(plan, request), count))
    losses = np.where(trials.outcome == DIVERGED, np.nan, trials.ends.loss)
    axis = loss_axis(problem, trials.first_loss, losses, trials.best_end)
    limits = trials.stability_limits([plan])
    return RateScanAnswer(
        **trials.common_fields(request.max_points, "rate"),
        drawn_loss=drawn(axis, losses),
        loss_axis=axis,
        stability_limit=None if limits is None else limits.item(),
    )


def map_rates(request: RateScanRequest, context: Context) -> RateMapAnswer:
    """Steps to converge at each pair of learning rate and momentum, with the best pair."""
    problem, method = context.problem(request), request.method
    setting = momentum_setting(method)
    # The rates lie around the default for the usual momentum, so that applying a cell doesn't move the map.
    optimizer = method.optimizer if setting else Momentum()
    replaced, setting = setting is None, setting or _MOMENTUM_SETTINGS[0]
    usual = optimizer.model_copy(update={setting: type(optimizer).model_fields[setting].default})
    method = method.model_copy(update={"optimizer": usual, "learning_rate": None})
    request = request.model_copy(update={"method": method})
    check_work(problem, request.count or 1, 1, ("count",))
    plan = _plan(problem, request, (request.count or _MAP_RATES) * _MOMENTA[0], _MOST_MAP_STEPS)

    rows, count = _map_shape(_affordable_cells(plan), request.count)
    check_work(problem, count * rows, plan.most_steps, ("count",))
    momenta = np.arange(rows) / rows
    trials = _Trials(plan, rates_between(*_ends(plan, request), count), setting, momenta)

    finite, shade = np.isfinite(trials.scores), np.full(trials.scores.shape, 255)
    by_steps = np.where(trials.outcome == ARRIVED, -1 / (1 + trials.ends.steps), trials.scores)
    shade[finite] = shades(by_steps[finite])
    return RateMapAnswer(
        **trials.common_fields(request.max_points, "map"),
        setting=setting,
        replaced=replaced,
        momenta=momenta,
        shade=shade,
        stability_limits=trials.stability_limits([_with(plan, setting, value) for value in momenta.tolist()]),
    )


def scan_momenta(plan: Plan) -> tuple[Vector, Integers, Outcomes]:
    """The map's column at the plan's own rate: its momenta, and how each run ended."""
    rows = _MOMENTA[0]
    check_work(plan.problem, rows, plan.most_steps, ())
    momenta = np.arange(rows) / rows
    trials = _Trials(plan, np.array([plan.rate]), momentum_setting(plan.method), momenta)
    return momenta, trials.outcome, trials.ends
