"""The facts of a finished run that a verdict draws on."""

import math

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent, Ending, Path
from descentlab.engine.plan import AFFORDABLE_CURVATURE
from descentlab.methods.method import Method
from descentlab.outcome.downhill import Lead, follow_downhill, goal_from
from descentlab.outcome.experiments import Experiments, Laboratory
from descentlab.outcome.point import Point, length
from descentlab.outcome.stretch import Stretch, late_stretch
from descentlab.problems.problem import Problem
from descentlab.runtime.lazy import cached_property

_LOOKING_NANOSECONDS = 2e6  # For a Hessian or a walk downhill, or a twentieth of the run if that is more.
_EXPERIMENT_NANOSECONDS = 1e7  # Less than a frame, so that dragging stays smooth.
_UNSCALED_NANOSECONDS = 4e7  # Enough to try scaling on a few thousand rows.
_RESCUE_NANOSECONDS = 2e8  # For a fit that ended worse than it began, whose user has nothing else to go on.
_SETTLING_STEPS = 100
_SPENT = 0.1  # A schedule has died once all the rate to come is this share of the rate so far.
_HORIZON = np.concatenate([np.linspace(0, 1, 30, endpoint=False), np.geomspace(1, 1e3, 120)])


def is_noisy(problem: Problem, method: Method) -> bool:
    has_batches = method.steps_per_epoch(problem.rows) > 1
    return method.noise > 0 or (has_batches and not method.optimizer.reduces_variance)


def is_smooth(problem: Problem, method: Method) -> bool:
    """Whether the method meets no kinks. The proximal step takes those of an L1 penalty out of its way."""
    return problem.smooth and (method.optimizer.proximal or not (problem.terms and problem.terms.has_l1))


class Case:
    def __init__(
        self, descent: Descent, ending: Ending, path: Path, tail: list[Vector], laboratory: Laboratory
    ) -> None:
        self.descent, self.ending, self.path, self.laboratory = descent, ending, path, laboratory
        self._tail = tail
        plan = self.plan = descent.plan
        self.problem, self.method, self.optimizer = plan.problem, plan.method, plan.method.optimizer
        self.noisy = is_noisy(plan.problem, plan.method)
        self.smooth = is_smooth(plan.problem, plan.method)
        self.first_loss: float = path.loss.item(0)
        self.first_gradient_norm: float = path.grad_norm.item(0)
        self.allowance = max(_LOOKING_NANOSECONDS, 0.05 * ending.steps * descent.step_cost)
        # A costly Hessian is worth having where it is likely to settle the verdict.
        decisive = self.problem.convex or self.optimizer.uses_curvature or ending.stopped_by == "converged"
        decisive = decisive or path.grad_norm[-1] <= 1e-3 * self.first_gradient_norm
        self.end = Point(self.problem, ending.params, AFFORDABLE_CURVATURE if decisive else self.allowance)
        self.rose = self.end.loss > self.first_loss
        allowance = _UNSCALED_NANOSECONDS if self.problem.scaling_cure() else _EXPERIMENT_NANOSECONDS
        if self.problem.rows and (self.rose or ending.stopped_by == "non_finite"):
            allowance = _RESCUE_NANOSECONDS
        self.experiments = Experiments(
            plan, 0.0 if ending.stopped_by == "time_limit" else allowance, laboratory
        )

    @cached_property
    def lead(self) -> Lead | None:
        """Where the slope leads from the end."""
        if self.problem.quadratic and self.problem.convex and self.end.hessian is not None:
            step = self.end.newton(self.plan.start)[1]
            if self.end.eigenvalues[0] > 0:
                return Lead(self.end.w + step, self.end.loss + 0.5 * float(self.end.gradient @ step), 1, True)
        return follow_downhill(self.problem, self.end.w, self.allowance)

    @cached_property
    def goal_of_start(self) -> Point | None:
        return goal_from(self.problem, self.plan.start, self.allowance)

    @cached_property
    def late(self) -> Stretch:
        return late_stretch(self.descent, self.path, self._tail)

    @property
    def steps_to_go(self) -> float:
        """To the nearest minimum at the latest pace. 0 where that says nothing, as while it gathers speed."""
        path, lead = self.path, self.lead
        if len(path.step) < 3 or not (lead and lead.arrived) or path.grad_norm[-1] > self.first_gradient_norm:
            return 0.0
        pace = length(path.params[-1] - path.params[-3]) / (path.step[-1] - path.step[-3])
        return length(lead.w - self.end.w) / pace if pace and self.ending.steps > _SETTLING_STEPS else 0.0

    @property
    def has_schedule_died(self) -> bool:
        if not self.method.schedule.rate or self.ending.steps <= self.method.schedule.warmup:
            return False
        steps = (self.ending.steps * _HORIZON).astype(np.int64)
        spending = self.descent.rates(steps)[:-1] * np.diff(steps)
        so_far = steps[:-1] < self.ending.steps
        return bool(spending[~so_far].sum() <= _SPENT * spending[so_far].sum())

    @cached_property
    def smaller_rates(self) -> list[float]:
        """Those below the run's own at which it was found to do better."""
        if self.method.line_search != "none" or (self.optimizer.second_order and self.plan.rate <= 1):
            return []
        at_start = Point(self.problem, self.plan.start, self.allowance).stability_limit(self.method)
        at_goal = self.goal_of_start and self.goal_of_start.stability_limit(self.method)
        high = min(self.plan.rate / 1.5, 30 * (at_start or math.inf), 0.9 * (at_goal or math.inf))
        low = high * 0.1 ** min(6, self.experiments.rungs / 2)
        return self.experiments.better_rates(low, high, self.first_loss)
