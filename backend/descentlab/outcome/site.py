"""What can be known of the loss at one point and close to it."""

import math
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.engine.convergence import measure_shortfall
from descentlab.engine.descent import Known
from descentlab.engine.plan import curvature_cost, curvature_form
from descentlab.methods.newton_system import new_newton_system
from descentlab.problems.evaluation import evaluate_once
from descentlab.problems.objective import HESSIAN
from descentlab.problems.problem import Problem
from descentlab.runtime.lazy import cached_property

SAMPLE_ROWS = 512


def length(vector: Vector) -> float:
    return math.hypot(*vector.tolist())


def is_exploded(rise: Any, measure: Any) -> Any:
    """Whether losses are far above their start's. `measure` is its size, and what its slope could add."""
    return rise > 100 * measure


class Site:
    """Each fact is worked out when first asked for. `allowance` is the nanoseconds a Hessian may cost."""

    def __init__(self, problem: Problem, w: Vector, allowance: float, known: Known | None = None) -> None:
        self.problem = problem
        self.w = w
        self.allowance = allowance
        self.loss, self.gradient, self._hessian = known or Known(*problem.at(w))
        self.steepness = length(self.gradient)

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.loss) and bool(np.isfinite(self.gradient).all())

    @cached_property
    def hessian(self) -> Matrix | None:
        """None where it costs too much or isn't finite."""
        if curvature_cost(self.problem) > self.allowance:
            return None
        hessian = self.problem.hessian(self.w) if self._hessian is None else self._hessian
        return hessian if np.isfinite(hessian).all() else None

    @cached_property
    def curvatures(self) -> list[float]:
        """The Hessian's eigenvalues, ascending. Without a Hessian, an estimate of the most extreme one."""
        if self.hessian is not None:
            return np.linalg.eigvalsh(self.hessian).tolist()
        sample = self.problem.sample(SAMPLE_ROWS)
        centre = sample.at(self.w)[1]
        reach = 1e-6 * (length(self.w) or 1.0)
        direction = np.random.default_rng(0).standard_normal(len(self.w))
        estimate = 0.0
        for _ in range(12):  # Power iteration, on differences of gradients.
            unit = direction / length(direction)
            direction = (sample.at(self.w + reach * unit)[1] - centre) / reach
            if not 0 < length(direction) < math.inf:
                return [0.0]
            estimate = math.copysign(length(direction), unit @ direction)
        return [estimate]

    @property
    def sharpness(self) -> float:
        return max(self.curvatures[-1], -self.curvatures[0])

    def newton(self, start: Vector, error: float) -> tuple[float, Vector | None]:
        """The convergence test's shortfall at a relative `error`, and the Newton step if there is one."""
        if self.hessian is None:
            return (math.inf if self.steepness else 0.0), None
        system, form = new_newton_system(len(self.w)), curvature_form(self.problem)
        probe = self.problem.probe_at(self.w)
        probe.loss[0], probe.gradient[:, 0] = self.loss, self.gradient
        if form == HESSIAN:
            probe.curvature[:-1, :-1] = self.hessian
        else:
            evaluate_once(probe, form)
        shortfall = measure_shortfall(system, probe, form, start[:, None].copy())
        shortfall *= 1e-4 / error
        return shortfall, system.step if system.rank and math.isfinite(length(system.step)) else None
