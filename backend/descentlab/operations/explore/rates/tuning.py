"""Which rates to try, and which of many runs did best."""

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.defaults.rate import default_rate
from descentlab.engine.grid import Outcomes
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import CONVERGED
from descentlab.operations.explore.work import ARRIVED, DIVERGED, UNFINISHED
from descentlab.outcome.escape import has_escaped
from descentlab.outcome.experiments import rounded

_LEAST_RATE, _GREATEST_RATE = 1e-300, 1e300


def usual_rate(plan: Plan) -> float:
    """A default rate, whatever the plan's own: a search around it doesn't move with the user's."""
    return default_rate(plan.problem, plan.method, plan.start, plan.seed)


def rates_between(low: float, high: float, count: int) -> Vector:
    """To three digits, so that a rate can be read off and typed in."""
    low, high = np.clip([low, high], _LEAST_RATE, _GREATEST_RATE)
    return np.array([rounded(rate, 3) for rate in np.geomspace(low, high, count).tolist()])


def outcomes_of(plan: Plan, rates: Vector, ends: Outcomes) -> Integers:
    """For runs that all left the plan's start, each at its own rate."""
    with np.errstate(all="ignore"):
        lost = has_escaped(plan, plan.start[None], rates, ends)
    return np.where(lost, DIVERGED, np.where(ends.reason == CONVERGED, ARRIVED, UNFINISHED))


def standings(first: float, losses: Vector, outcome: Integers, cost: Vector | Integers) -> Vector:
    """A score for each run, least for the best: by its loss, and at the lowest loss by its cost to converge.

    Runs that diverged, or were never made, score infinity.
    """
    counted = (outcome != DIVERGED) & np.isfinite(losses)
    if not counted.any():
        return np.full(losses.shape, np.inf)
    lowest = float(losses[counted].min())
    blur = max(1e-12 * first - 1e-12 * lowest, 0.0) + 1e-14 * abs(lowest)
    with np.errstate(all="ignore"):
        winning = (outcome == ARRIVED) & (losses - lowest <= blur)
        return np.where(counted, np.where(winning, -1 / (1 + cost), losses - lowest), np.inf)
