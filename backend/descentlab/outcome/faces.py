"""The face that a point lies on, as a problem that the judge of plain minima can be asked about."""

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.problems.objective import Probe
from descentlab.problems.problem import Problem
from descentlab.problems.proximal.face import choose_face_at, face_probe, new_face


class FaceProblem(Problem):
    def __init__(self, problem: Problem, probe: Probe, start: Vector, reach: Vector) -> None:
        """Of the probe's point and gradient. `reach` is as in `find_face`."""
        assert problem.terms
        self._problem, self._face = problem, new_face(problem.terms.new_proximal(), problem.probe())
        self._face.start[:, 0] = start
        choose_face_at(self._face, probe, reach)
        for name in ("parameters", "watch", "rows", "convex", "smooth", "has_no_asymptote", "hessian_cost"):
            setattr(self, name, getattr(problem, name))
        self.gradient_cost, self.quadratic = problem.gradient_cost, problem.has_quadratic_part
        self.nearest = self._face.inner.w[:, 0].copy()  # The face's point that is closest to the probe's.
        prox = self._face.prox
        held = prox.free == 0
        at_zero = held & (prox.l1 > 0) & (prox.point == 0) & (prox.low < 0) & (prox.high > 0)
        self.zeros = int(at_zero.sum())  # Parameters that the penalty holds there.
        self.on_boundary = bool(prox.normal.any() or (held & ~at_zero).any())

    def probe(self, lanes: int = 1) -> Probe:
        return face_probe(self._face)

    def random_start(self, generator: np.random.Generator) -> Vector:
        return self._problem.random_start(generator)

    def why_undefined(self, w: Vector) -> str:
        return self._problem.why_undefined(w)
