"""What the engine and the analyses may ask of any problem."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from descentlab.compiled.arrays import IntegerMatrix, Matrix, Vector
from descentlab.problems.evaluation import evaluate_once, evaluate_points
from descentlab.problems.objective import BATCH, FACTOR, GRADIENT, HESSIAN, LOSS, NO_GROUPS, Probe
from descentlab.problems.proximal.constraints import Constraint
from descentlab.problems.proximal.operator import project_gradients
from descentlab.problems.proximal.penalty import penalise
from descentlab.problems.proximal.terms import Terms
from descentlab.runtime.lazy import cached_property
from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import Request

CHUNK_NANOSECONDS = 4e6  # Kernels return to Python about this often, for deadlines and cancelling.
_FEWEST_FOR_LANES, _WIDE_PROBE_NANOSECONDS = 48, 2e4  # Less work is done before a wide probe is made.


class Evaluated(NamedTuple):
    losses: Vector
    gradients: Matrix
    right_rows: Vector  # Of a classifier.


class Problem(ABC):
    """An instance serves one request on one thread. What is costly to build is cached behind it."""

    request: Request  # As it was asked for, with every default filled in.
    parameters: tuple[str, ...]
    watch: Watch
    identity: Hashable  # Equal only for problems that have the same loss.
    rows = 0  # Training rows. A plain function has none.
    held_rows = 0  # Rows that are set aside.
    lanes = 1  # The most points that a probe takes at once.
    terms: Terms | None = None  # An L1 penalty, a constraint, or both.
    quadratic = False  # The Hessian is the same everywhere, and there are no `terms`.
    has_quadratic_part = False  # It would be quadratic but for its `terms`.
    convex = False  # Proved, not sampled.
    has_no_asymptote = False  # Proved, so a short Newton step needs no second look.
    smooth = True  # No kinks.
    least_squares = False  # The objective answers FACTOR.
    classifies = False
    summed = False  # The loss is a sum over rows, not a mean.
    bounded_below = False  # Proved, as for any regression loss.
    calls_python = False  # Its costs are then guesses, so the time is looked at after every step.
    # Each row lists parameters to which any one number can be added without changing the loss, as in softmax.
    level_groups: IntegerMatrix = NO_GROUPS
    # Rough nanoseconds, worked out from sizes and never timed, so that budgets repeat.
    gradient_cost: float
    hessian_cost: float
    row_cost = 0.0  # For each row of a batch.

    @abstractmethod
    def probe(self, lanes: int = 1) -> Probe:
        """A new probe with scratch space of its own."""

    @abstractmethod
    def random_start(self, generator: np.random.Generator) -> Vector:
        """One draw. The caller draws again where the loss isn't finite."""

    @abstractmethod
    def why_undefined(self, w: Vector) -> str:
        """A sentence that names what makes the loss or gradient not finite at `w`."""

    @property
    def landscape(self) -> Hashable:
        """Equal for problems that have the same loss, whatever their default starts."""
        return self.identity

    @property
    def space(self) -> Hashable:
        """Equal for problems whose parameters mean the same, whatever their losses."""
        return self.parameters

    def batch_probe(self) -> Probe:
        """A new probe that also answers BATCH."""
        return self.probe()

    def take_terms(self, l1: Vector, constraint: Constraint | None) -> None:
        """For the end of `__init__`. Its probes must then go through `penalised`."""
        if l1.any() or constraint:
            self.terms = Terms(self.parameters, l1, constraint)
            self.has_quadratic_part, self.quadratic = self.quadratic, False
            self.least_squares &= not self.terms.has_l1

    def penalised(self, probe: Probe) -> Probe:
        if self.terms and self.terms.has_l1:
            penalise(probe, self.terms.l1, self.summed)
        return probe

    def is_held(self, proximal: bool) -> bool:
        """Whether the proximal step can change the update of an optimizer that is `proximal`, or isn't."""
        return self.terms is not None and (proximal or self.terms.constraint is not None)

    def project(self, points: Matrix) -> Matrix:
        """The nearest allowed point to each, or to one."""
        return self.terms.project(points) if self.terms else points

    def projected_gradients(self, points: Matrix, gradients: Matrix) -> Matrix:
        """What the penalty and the constraint leave of the gradients at those points, or at one."""
        if not self.terms:
            return gradients
        projected, shape = np.array(gradients, order="C"), (-1, len(self.parameters))
        places = np.ascontiguousarray(points).reshape(shape)
        project_gradients(self.terms.proximal, self._probe, places, projected.reshape(shape))
        return projected

    def idle(self, kind: Hashable) -> list[Any]:
        """Where things of one kind that hold this problem's probes wait to be used again."""
        return self._idle.setdefault(kind, [])

    def looking_around(self) -> AbstractContextManager[None]:
        """For work that tries points which no run has visited, as a verdict or a picture does."""
        return nullcontext()

    def default_start(self) -> Vector | None:
        """None where the default is a random start."""
        return None

    def sample(self, rows: int) -> "Problem":
        """The same parameters, scaling and size of loss, on a fixed sample of at most `rows` rows.

        A problem whose `gradient_cost` doesn't grow with its rows is its own sample.
        """
        return self

    def row_curvature(self, w: Vector) -> float:
        """The largest curvature near `w` of the loss on a batch of one row."""
        return 0.0

    def holdout_losses(self, points: Matrix) -> Vector | None:
        return None

    def holdout_probe(self) -> Probe | None:
        """A new probe of the loss on the held-out rows."""
        return None

    def holdout_curves(self, points: Matrix) -> tuple[Vector | None, Vector | None]:
        """The held-out losses and a classifier's accuracies, from one pass for each point."""
        return None, None

    def separates_classes(self, w: Vector) -> bool:
        """Whether the loss is known to fall for ever because the classes can be separated."""
        return False

    def waking_start(self, start: Vector, w: Vector) -> Vector | None:
        """Another start, if the run was a network's whose weights were all 0 and get no gradient."""
        return None

    def scaling_cure(self) -> dict[str, Any] | None:
        """A change to the request's `problem` that scales its features, if they are far from standard."""
        return None

    def losses(self, points: ArrayLike) -> Vector:
        """The loss at each row of `points`. NaN for those left when time runs out."""
        return self.evaluated(points, LOSS).losses

    def gradients(self, points: ArrayLike) -> tuple[Vector, Matrix]:
        """The loss and the gradient at each row of `points`."""
        return self.evaluated(points, GRADIENT)[:2]

    def at(self, w: Vector) -> tuple[float, Vector]:
        """The loss and the gradient at one point."""
        probe = self._at(w, GRADIENT)
        return probe.loss.item(), probe.gradient[:, 0].copy()

    def batch_gradient(self, w: Vector, rows: ArrayLike) -> Vector:
        probe, chosen = self._batch_probe, np.asarray(rows)
        probe.order[: len(chosen)] = chosen
        probe.first, probe.count = 0, len(chosen)
        probe.w[:, 0] = w
        evaluate_once(probe, BATCH)
        return probe.gradient[:, 0].copy()

    def hessian(self, w: Vector) -> Matrix:
        return self._at(w, HESSIAN).curvature[:-1, :-1].copy()

    def factor(self, w: Vector) -> Matrix:
        return self._at(w, FACTOR).curvature.copy()

    @cached_property
    def _probe(self) -> Probe:
        return self.probe()

    @cached_property
    def _wide_probe(self) -> Probe:
        return self.probe(self.lanes)

    @cached_property
    def _idle(self) -> dict[Hashable, list[Any]]:
        return {}

    @cached_property
    def _batch_probe(self) -> Probe:
        return self.batch_probe()

    def probe_at(self, w: Vector) -> Probe:
        """The problem's own probe, moved to `w`. It is overwritten by the next evaluation."""
        self._probe.w[:, 0] = w
        return self._probe

    def _at(self, w: Vector, want: int) -> Probe:
        evaluate_once(self.probe_at(w), want)
        return self._probe

    def evaluated(self, given: ArrayLike, want: int) -> Evaluated:
        """At each row of `given`, for LOSS or GRADIENT."""
        points = np.ascontiguousarray(given, np.float64).reshape(-1, len(self.parameters))
        count = len(points)
        is_long = count > _FEWEST_FOR_LANES and count * self.gradient_cost > _WIDE_PROBE_NANOSECONDS
        probe = self._wide_probe if self.lanes > 1 and is_long else self._probe
        losses, gradients = np.empty(count), np.empty((count if want == GRADIENT else 0, points.shape[1]))
        right_rows = np.empty(count)
        chunk = max(len(probe.loss), int(CHUNK_NANOSECONDS / self.gradient_cost))
        for first in range(0, count, chunk):
            if first and not self.watch.proceed():
                losses[first:] = gradients[first:] = right_rows[first:] = np.nan
                break
            part = slice(first, first + chunk)
            evaluate_points(probe, want, points[part], losses[part], gradients[part], right_rows[part])
        return Evaluated(losses, gradients, right_rows)
