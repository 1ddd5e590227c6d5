"""The runs that a verdict makes for itself. Whatever it says about another run, it has made that run."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Ending, ending_of
from descentlab.engine.grid import LANE_SAVING, Outcomes, run_starts
from descentlab.engine.plan import Plan, curvature_cost, makes_trials, step_cost
from descentlab.engine.stopping import CONVERGED, Stop
from descentlab.methods.method import Method
from descentlab.methods.schedules import Constant
from descentlab.outcome.arrival import Arrival, arrival, unit_of
from descentlab.outcome.point import Point
from descentlab.problems.problem import Problem

# Fills in the defaults for changed fields of the problem and a method, as for a request. A start of None
# is the default one.
Planner = Callable[[dict[str, Any], Method, Vector | None, Stop], Plan]

_SHARE = 0.3  # Of what is left, for one experiment, so that later ones get their turn.
_BRIEF_NANOSECONDS = 7e5
_OVERHEAD_NANOSECONDS = 1.5e5  # Of setting a run up and judging its end.
_HESSIAN_NANOSECONDS = 1e7
_FEWEST_STEPS = 10
_LADDER_STEPS = 1_000
_MOST_SEARCHES, _MOST_SEARCHES_AT_KINKS = 2_000, 100  # There, each search takes dozens of trials.
_RUNGS, _RUNGS_WITHOUT_LANES = 32, 8


class Trial(NamedTuple):
    plan: Plan
    ending: Ending
    arrival: Arrival | None

    @property
    def has_settled(self) -> bool:
        return self.arrival is not None and self.arrival.is_restful


Trials = dict[tuple[Problem, Method, bytes, Stop, int], Trial]


@dataclass(frozen=True)
class Laboratory:
    """The verdicts of one request share `trials`, since compared runs often call for the same experiment."""

    planner: Planner
    trials: Trials = field(default_factory=dict)


def _trial(plan: Plan) -> Trial:
    ending, problem = ending_of(plan), plan.problem
    if ending.stopped_by == "non_finite":
        return Trial(plan, ending, None)
    end, converged = Point(problem, ending.params, _HESSIAN_NANOSECONDS), ending.stopped_by == "converged"
    return Trial(plan, ending, arrival(end, plan.start, problem.at(plan.start)[0], converged))


@lru_cache(maxsize=1024)
def rounded(number: float, digits: int = 2, whole: Callable[[float], float] = round) -> float:
    """To so few digits that it can be read off and typed in."""
    number = min(max(float(number), 1e-300), 1e300)
    place = math.floor(math.log10(number)) - digits + 1
    return float(f"{whole(round(number / 10.0**place, 9))}e{place}")


class Experiments:
    """They share an allowance of nanoseconds. Costs are estimated and never timed, so a verdict repeats."""

    def __init__(self, plan: Plan, allowance: float, laboratory: Laboratory) -> None:
        self.plan, self.left, self._made = plan, allowance, laboratory.trials
        self._most = math.inf

    @property
    def _each(self) -> float:
        return min(self._most, _SHARE * self.left)

    @contextmanager
    def briefly(self, nanoseconds: float = _BRIEF_NANOSECONDS) -> Iterator[None]:
        """For a run in no trouble, whose user shouldn't wait for advice that they didn't ask for."""
        self._most = nanoseconds
        try:
            yield
        finally:
            self._most = math.inf

    def affordable_steps(self, method: Method, runs: float = 1.0) -> int:
        problem = self.plan.problem
        ends = runs * 4 * problem.gradient_cost + min(3 * curvature_cost(problem), self._each / 2)
        steps = (self._each - ends) / (runs * step_cost(problem, method))
        if makes_trials(method):
            steps = min(steps, _MOST_SEARCHES if problem.smooth else _MOST_SEARCHES_AT_KINKS)
        return int(rounded(steps, 1, math.floor)) if steps >= _FEWEST_STEPS else 0

    def spend(self, nanoseconds: float) -> bool:
        """False, and nothing is spent, if that is more than one experiment's share."""
        affordable = nanoseconds <= self._each
        self.left -= nanoseconds * affordable
        return affordable

    def run(self, plan: Plan) -> Trial | None:
        """None if the plan's length is more than can be afforded."""
        if not 0 < plan.most_steps <= self.affordable_steps(plan.method):
            return None
        key = plan.problem, plan.method, plan.start.tobytes(), plan.stop, plan.seed
        trial = self._made.get(key) or self._made.setdefault(key, _trial(plan))
        self.left -= _OVERHEAD_NANOSECONDS + 4 * plan.problem.gradient_cost
        self.left -= trial.ending.steps * step_cost(plan.problem, plan.method)
        return trial

    @property
    def rungs(self) -> int:
        has_lanes = self.plan.problem.lanes > 1 and not makes_trials(self.plan.method)
        return _RUNGS if has_lanes else _RUNGS_WITHOUT_LANES

    def ladder(self, plan: Plan, rates: Vector) -> Outcomes | None:
        """The run again at each of `rates`, which in lanes costs little more than one run."""
        runs = len(rates) / (LANE_SAVING if self.rungs == _RUNGS else 1)
        steps = min(_LADDER_STEPS, self.affordable_steps(plan.method, runs))
        if not steps:
            return None
        plan = replace(plan, stop=Stop(max_steps=steps, converged=True))
        ends = run_starts(plan, np.tile(plan.start, (len(rates), 1)), rates)
        self.left -= _OVERHEAD_NANOSECONDS + runs * ends.steps.mean() * step_cost(plan.problem, plan.method)
        return ends

    def better_rates(self, low: float, high: float, first_loss: float) -> list[float]:
        """Round rates that descend, and further than the plan's own: the best, and then a safer one."""
        spread = np.geomspace(low, high, self.rungs - 1).tolist()
        rates = np.append(np.unique([rounded(rate, 1, math.floor) for rate in spread]), self.plan.rate)
        ends = self.ladder(self.plan, rates)
        if ends is None:
            return []
        better = (ends.loss < np.fmin(first_loss, ends.loss[-1])) | (ends.reason == CONVERGED)
        if not better.any():
            return []
        if len(converged := np.flatnonzero(ends.reason == CONVERGED)):
            # The smallest rate keeps closest to the slope. The best is the quickest to get where it does.
            goal = ends.params[converged[0]]
            alike = (np.abs(ends.params - goal) <= 0.01 * unit_of(self.plan.start, goal)).all(axis=1)
            quickest = rates.item(converged[np.where(alike, ends.steps, np.inf)[converged].argmin()])
            return [quickest] if quickest < self.plan.rate else []
        best = int(np.where(better, ends.loss, np.inf).argmin())
        return rates[[best, best - 1] if best and better[best - 1] else [best]].tolist()

    def measured_limit(self, goal: Point, limit: float) -> float | None:
        """The rate up to which every one that was tried, from this start, closes in on `goal`.

        `limit` is theory's at the goal, which stands if no rate up to the plan's own fails.
        """
        plan = replace(self.plan, method=self.plan.method.model_copy(update={"schedule": Constant()}))
        unit, highest = unit_of(plan.start, goal.w), min(limit, plan.rate)
        for _ in range(3):
            rates = highest * np.arange(1, self.rungs + 1) / self.rungs
            if (ends := self.ladder(plan, rates)) is None:
                return None
            # Unless it is too large, a rate gets at least as close as the smallest does, or as low.
            left = np.abs((ends.params - goal.w) / unit).max(axis=1)
            closes_in = (left <= max(left[0], 1e-3)) | ((goal.loss <= ends.loss) & (ends.loss < ends.loss[0]))
            closes_in &= np.isfinite(ends.loss) & (ends.loss[0] < plan.problem.at(plan.start)[0])
            if closes_in.all() and highest == plan.rate:
                return limit if limit < math.inf else None
            first = len(rates) if closes_in.all() else closes_in.argmin()
            if first >= self.rungs / 2:
                return rounded(rates[first - 1], 3, math.floor)
            highest = rates[first]
        return None
