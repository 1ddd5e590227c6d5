"""The facts of a finished run that a verdict draws on."""

import math
from typing import Any, NamedTuple

from descentlab.compiled.arrays import Vector
from descentlab.defaults.rate import batch_share
from descentlab.engine.descent import LOOK_AHEAD, Descent, Ending, Path
from descentlab.engine.plan import AFFORDABLE_CURVATURE
from descentlab.outcome.models import Code, Cure
from descentlab.outcome.scouting import Scout, Scouted
from descentlab.outcome.site import Site, is_exploded, length
from descentlab.runtime.lazy import cached_property

ARRIVED_ERROR = 1e-4  # A point this close to a stationary one, relatively, is called by its name.
_LEAST_ALLOWANCE = 2e6  # Nanoseconds


class Finding(NamedTuple):
    code: Code
    sentence: str  # Its key in the `verdict` area of the catalogue.
    evidence: dict[str, Any] = {}
    cure: Cure | None = None


class Case:
    def __init__(self, descent: Descent, ending: Ending, path: Path, scout: Scout) -> None:
        self.descent, self.ending, self.path, self.scout = descent, ending, path, scout
        self.plan = descent.plan
        self.problem, self.method, self.optimizer = (
            self.plan.problem,
            self.plan.method,
            self.plan.method.optimizer,
        )
        self.noisy = self.method.noise > 0 or self.plan.steps_per_epoch > 1
        self.rate: float = path.rate.item(-1)
        self.first_loss: float = path.loss.item(0)
        self.first_steepness: float = path.grad_norm.item(0)
        # A verdict may cost a share of what the run did, and more where curvature is likely to settle it.
        self.allowance = max(_LEAST_ALLOWANCE, 0.05 * ending.steps * descent.step_cost)
        decisive = self.problem.convex or path.grad_norm[-1] <= 1e-3 * self.first_steepness
        decisive = decisive or self.optimizer.uses_curvature or ending.stopped_by == "converged"
        known = None if ending.stopped_by == "non_finite" else descent.known_at_end()
        self.end = Site(
            self.problem, ending.params, AFFORDABLE_CURVATURE if decisive else self.allowance, known
        )

    @cached_property
    def newton(self) -> tuple[float, Vector | None]:
        return self.end.newton(self.plan.start, ARRIVED_ERROR)

    @cached_property
    def scouted(self) -> Scouted | None:
        return self.scout.explore(self.end.w, self.allowance)

    @cached_property
    def ahead(self) -> Path:
        """How the run would have gone on."""
        steps = min(LOOK_AHEAD, int(self.allowance / (self.descent.step_cost + self.problem.gradient_cost)))
        return self.descent.look_ahead(steps) if steps else self.path.chosen(slice(0))

    @cached_property
    def goal(self) -> tuple[float, float] | None:
        """The distance to the minimum that the run is heading for, and how much lower the loss is there."""
        if not self.problem.convex and self.scouted and self.scouted.arrived:
            goal = self.scouted.ending
            return length(goal.params - self.end.w), self.end.loss - goal.loss
        step = self.newton[1]
        if step is None or self.end.curvatures[0] < -1e-12 * self.end.curvatures[-1]:
            return None
        return length(step), -0.5 * float(self.end.gradient @ step)

    @property
    def size(self) -> float:
        """A length that the parameters are measured against."""
        return max(length(self.end.w), length(self.plan.start)) or 1.0

    @property
    def is_thrown_off(self) -> bool:
        """Higher than it started, and not nearby."""
        return self.end.loss > self.first_loss and length(self.end.w - self.plan.start) > 0.01 * self.size

    def is_exploded(self, loss: float) -> bool:
        """Far above the start, by the measure of the start's own loss and slope."""
        measure = abs(self.first_loss) + self.first_steepness * length(self.plan.start)
        return is_exploded(loss - self.first_loss, measure)

    def _limit_at(self, site: Site) -> float | None:
        stability = self.optimizer.stability()
        if stability is None:
            return None
        curvature = site.curvatures[-1] * batch_share(self.problem, self.method)
        return stability / curvature if curvature > 0 and stability / curvature < math.inf else None

    @property
    def limit_at_start(self) -> float | None:
        return self._limit_at(Site(self.problem, self.plan.start, self.end.allowance))

    @cached_property
    def stability_limit(self) -> float | None:
        """At the end point or, for a run that blew up, where it began."""
        lost = self.ending.stopped_by == "non_finite" or self.is_exploded(self.end.loss)
        return self.limit_at_start if lost else self._limit_at(self.end)

    @property
    def is_over_limit(self) -> bool:
        limit = self.stability_limit
        return limit is not None and self.method.line_search == "none" and self.rate > limit * (1 + 1e-9)

    @property
    def eps_dominates(self) -> bool:
        return 0 < max(self.first_steepness, self.end.steepness) < 10 * self.optimizer.eps_scale()
