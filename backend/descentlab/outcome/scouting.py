"""Where the slope leads from a point, found by other means than the run's own."""

from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent, Ending
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.methods.optimizers.newton import Newton
from descentlab.outcome.site import Site, length
from descentlab.problems.problem import Problem

_SCOUT = Method(optimizer=Newton(safeguard="shift"), line_search="backtracking")
_SCOUT_STEPS = 60
_SCOUT_STOP = Stop(max_steps=_SCOUT_STEPS, converged=True)
_RAY_POINTS = 200


class Scouted(NamedTuple):
    ending: Ending
    last_update: Vector

    @property
    def arrived(self) -> bool:
        return self.ending.stopped_by == "converged"


def scout_plan(problem: Problem, w: Vector) -> Plan:
    return Plan(problem, _SCOUT, 1.0, w, _SCOUT_STOP)


class Scout:
    """A few safeguarded Newton steps from any point of one problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._descent: Descent | None = None

    @property
    def cost(self) -> float:
        """Nanoseconds for one exploration, at most."""
        return _SCOUT_STEPS * step_cost(self.problem, _SCOUT)

    def explore(self, w: Vector, allowance: float) -> Scouted | None:
        """None if it would take more than `allowance` nanoseconds."""
        if 10 * step_cost(self.problem, _SCOUT) > allowance:
            return None
        if self._descent:  # Setting a descent up costs more than these steps do.
            self._descent.restart(w)
        else:
            self._descent = Descent(scout_plan(self.problem, w.copy()))
        self._descent.advance()
        return Scouted(self._descent.ending(), self._descent.loop.step.update.copy())


def first_rise(site: Site) -> float | None:
    """About how far the loss falls straight downhill. None if it never rises."""
    # A start next to zero says nothing of the problem's units, so the ray reaches past 1 as well.
    size = length(site.w) or 1.0
    distances = np.geomspace(max(size * 1e-12, 1e-300), min(max(size, 1.0) * 1e18, 1e308), _RAY_POINTS)
    losses = site.problem.losses(site.w - np.outer(distances, site.gradient / site.steepness))
    rises = np.flatnonzero(~(losses[1:] <= losses[:-1] + 1e-12 * np.abs(losses[:-1])))
    if not len(rises) or losses[rises[0] + 1] == -np.inf:
        return None
    return float(distances[rises[0]])
