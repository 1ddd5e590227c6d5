"""What can be known of the loss at one point and close to it."""

import math

import numpy as np

from descentlab.compiled.arrays import IntegerMatrix, Matrix, Vector
from descentlab.engine.convergence import confirm_stationary, measure_shortfall, surroundings_of
from descentlab.engine.plan import curvature_cost, curvature_form
from descentlab.methods.method import Method
from descentlab.methods.newton_system import NewtonSystem, new_newton_system
from descentlab.outcome.faces import FaceProblem
from descentlab.problems.evaluation import evaluate_once
from descentlab.problems.objective import HESSIAN, Probe
from descentlab.problems.problem import Problem
from descentlab.runtime.lazy import cached_property

SAMPLE_ROWS = 512  # Enough to estimate a curvature to some 10%.
_POWER_ITERATIONS = 12
_TOUCHING = np.zeros(0)  # No reach, in the terms of `find_face`.


def length(vector: Vector) -> float:
    return math.hypot(*vector.tolist())


def batch_share(problem: Problem, method: Method) -> float:
    """The curvature that a batch has, as a share of the full data's."""
    return method.batch_rows(problem.rows) / problem.rows if problem.summed else 1.0


def without_level_directions(hessians: np.ndarray, groups: IntegerMatrix) -> np.ndarray:
    """Gives the direction of each of `Problem.level_groups` a curvature within the range of the others."""
    filled = hessians.copy() if len(groups) else hessians
    for group in groups:
        mean = hessians[..., group, group].sum(axis=-1) / (len(group) - 1)
        filled[..., group[:, None], group] += mean[..., None, None] / len(group)
    return filled


class Point:
    """Each fact is worked out when first asked for. `allowance` is the nanoseconds a Hessian may cost."""

    def __init__(self, problem: Problem, w: Vector, allowance: float) -> None:
        self.problem, self.w, self.allowance = problem, w, allowance
        self.loss, self.slope = problem.at(w)
        self.gradient = problem.projected_gradients(w, self.slope)  # Zero at a minimum, wherever that lies.
        self.gradient_norm = length(self.gradient)

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.loss) and bool(np.isfinite(self.slope).all())

    @cached_property
    def hessian(self) -> Matrix | None:
        """None where it costs too much or isn't finite."""
        if curvature_cost(self.problem) > self.allowance:
            return None
        hessian = self.problem.hessian(self.w)
        return hessian if np.isfinite(hessian).all() else None

    @cached_property
    def eigenvalues(self) -> list[float]:
        """The Hessian's, ascending, but for softmax's zeros. Without one, about the most extreme."""
        if self.hessian is not None:
            return np.linalg.eigvalsh(
                without_level_directions(self.hessian, self.problem.level_groups)
            ).tolist()
        sample = self.problem.sample(SAMPLE_ROWS)
        centre = sample.at(self.w)[1]
        reach = 1e-6 * (length(self.w) or 1.0)
        direction = np.random.default_rng(0).standard_normal(len(self.w))
        estimate = 0.0
        for _ in range(_POWER_ITERATIONS):  # On differences of gradients.
            unit = direction / length(direction)
            direction = (sample.at(self.w + reach * unit)[1] - centre) / reach
            if not 0 < length(direction) < math.inf:
                return [0.0]
            estimate = math.copysign(length(direction), unit @ direction)
        return [estimate]

    def stability_limit(self, method: Method) -> float | None:
        """The largest rate that is stable for the greatest curvature here, where theory gives one."""
        stability = method.optimizer.stability()
        curvature = stability and self.eigenvalues[-1] * batch_share(self.problem, method)
        if not (stability and curvature and curvature > 0):
            return None
        return stability / curvature if stability / curvature < math.inf else None

    @cached_property
    def _system(self) -> NewtonSystem:
        return new_newton_system(len(self.w))

    def _probe(self) -> Probe:
        probe = self.problem.probe_at(self.w)
        probe.loss[0], probe.gradient[:, 0] = self.loss, self.slope
        return probe

    def on_face(self, start: Vector, reach: Vector = _TOUCHING) -> "Point":
        """The same point of a problem without a penalty or a constraint, which is alike along one face.

        That is the face which a proximal step of at most `reach` leads to, for a run from `start`.
        """
        if not self.problem.terms or curvature_cost(self.problem) > self.allowance:
            return self
        if (key := (start.tobytes(), reach.tobytes())) not in self._faces:
            face = FaceProblem(self.problem, self._probe(), start, reach)
            self._faces[key] = Point(face, self.w, self.allowance)
        return self._faces[key]

    @cached_property
    def _faces(self) -> dict[tuple[bytes, bytes], "Point"]:
        return {}

    @property
    def face(self) -> "Point":
        """For what doesn't depend on the start."""
        return next(iter(self._faces.values()), None) or self.on_face(self.w) if self.problem.terms else self

    @property
    def is_held(self) -> bool:
        """By a boundary, or at a zero by the penalty. It counts as held where that costs too much to know."""
        face = self.face.problem
        return face.on_boundary or face.zeros > 0 if isinstance(face, FaceProblem) else bool(face.terms)

    def newton(self, start: Vector) -> tuple[float, Vector]:
        """How many times too long the Newton step is for an arrival from `start`, and that step."""
        if (face := self.on_face(start)) is not self:
            return face.newton(start)
        if self.hessian is None:
            return (math.inf if self.gradient_norm else 0.0), np.zeros(len(self.w))
        probe, form = self._probe(), curvature_form(self.problem)
        if form == HESSIAN:
            probe.curvature[:-1, :-1] = self.hessian
        else:
            evaluate_once(probe, form)
        return measure_shortfall(self._system, probe, form, start[:, None].copy()), self._system.step

    def is_stationary(self, start: Vector) -> bool:
        """Once `newton` has found the step short: whether that is more than underflow or rounding."""
        if (face := self.on_face(start)) is not self:
            return face.is_stationary(start)
        if self.problem.has_no_asymptote or self.hessian is None:
            return True
        around = surroundings_of(self.problem, self.problem.probe())
        return confirm_stationary(around, self._system, self._probe(), start[:, None].copy())
