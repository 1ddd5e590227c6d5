"""A model, a loss and a table's rows, as one problem to minimise."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.memory import aligned
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.problems.evaluation import evaluate_once
from descentlab.problems.objective import LOSS, Probe
from descentlab.problems.problem import Problem
from descentlab.problems.regression.kernels.passes import CHOSEN_CLASSES, PREDICTIONS, SQUARED_JACOBIAN_NORMS
from descentlab.problems.regression.kernels.preparing import address
from descentlab.problems.regression.kernels.row_losses import (
    ABSOLUTE,
    HINGE,
    MAX_SECOND_DERIVATIVE,
    SOFTMAX,
    SQUARED,
)
from descentlab.problems.regression.kernels.task import Task
from descentlab.problems.regression.losses import LOSSES
from descentlab.problems.regression.matrices import STANDARD, compressed_rows, design_rows
from descentlab.problems.regression.models.model import Predictor
from descentlab.problems.regression.probes import probe_for
from descentlab.problems.regression.selection import Part
from descentlab.problems.regression.separation import Separation, find_separation
from descentlab.problems.regression.spec import RegressionSpec
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.lazy import cached_property
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch
from descentlab.tables.table import Table

# So few rows cost no more than their triangle would, and round numbers stay round.
_FEW_ROWS = 24
_SAMPLE_ROWS = 1_000
_UNPENALISED = {"l2": 0.0, "l1": 0.0, "constraint": None}
_TRIANGLE_SECONDS = 1e-10  # For each row and each of its numbers squared.


class Regression(Problem):
    """`design.terms` says how each column is made, and `part.positions` which rows are used."""

    request: RegressionSpec
    bounded_below = True

    def __init__(
        self,
        request: RegressionSpec,
        seed: int,
        table: Table,
        predictor: Predictor,
        watch: Watch,
        part: Part | None = None,
    ) -> None:
        """On a `part` other than the training rows, the loss keeps the size that it has on those."""
        self.request, self.seed, self.table, self.predictor, self.watch = (
            request,
            seed,
            table,
            predictor,
            watch,
        )
        self.design, self.selection = predictor.design, predictor.design.selection
        self.part = part or self.selection.training
        self.loss = LOSSES[str(request.loss)]
        if self.selection.outputs > 1:
            self.loss = self.loss._replace(kind=SOFTMAX)
        self.parameters, self.rows, self.summed = predictor.parameters, self.part.size, self.loss.summed
        self.held_rows = self.selection.holdout.size if self.selection.holdout else 0
        self.classifies = self.selection.choice.classifies
        self.hinged = self.loss.kind == HINGE
        self.least_squares = self.loss.kind == SQUARED
        self.convex = predictor.affine
        self.has_no_asymptote = self.convex and (not self.classifies or self.hinged or request.l2 > 0)
        self.quadratic = predictor.affine and self.least_squares
        self.smooth = predictor.smooth and self.loss.kind not in (ABSOLUTE, HINGE)
        self.weight = self.loss.factor * (self.selection.training.size if self.summed else 1) / self.rows
        size = len(self.parameters)
        self.has_closed_form = predictor.linear and self.least_squares
        self._compressed = self.has_closed_form and self.rows > max(_FEW_ROWS, size + 1)
        if self._compressed and self.rows * self.design.width**2 * _TRIANGLE_SECONDS > limits().max_seconds:
            raise InputError("regression.too_slow", ("problem", "features"), rows=self.rows, columns=size)
        passed = size + 1 if self._compressed else self.rows
        self.row_cost = predictor.row_cost + 2 * self.classifies
        self.gradient_cost = 20 + passed * self.row_cost
        self.hessian_cost = 100 + size**2 + passed * predictor.hessian_row_cost
        groups = predictor.class_groups
        if len(groups) and not request.constraint:
            is_free = predictor.penalised[groups[:, 0]] == 0
            self.level_groups = groups[is_free] if request.l2 or request.l1 else groups
        self._samples: dict[int, Regression] = {}
        if request.l1 or request.constraint:
            self.take_terms(request.l1 * predictor.penalised, request.constraint)
            self.has_no_asymptote |= self.convex and bool(request.l1 or (self.terms and self.terms.bounded))

    @cached_property
    def identity(self) -> Hashable:  # type: ignore[override]
        return (
            self.selection.choice,
            self.part.name,
            self.request.model_dump_json(exclude={"data", "features"}),
        )

    @property
    def landscape(self) -> Hashable:
        settings = self.request.model_dump_json(exclude={"data": True, "features": True, "model": {"init"}})
        return self.selection.choice, settings

    @property
    def space(self) -> Hashable:
        return self.parameters, self.design.key

    @cached_property
    def design_rows(self) -> Matrix:
        """For each row in use, its terms and then its target. See `labels.py` for a wide category."""
        return design_rows(self.table, self.design, self.part, self.watch)

    @cached_property
    def full_rows(self) -> Matrix:
        """The fewest rows that give the same loss."""
        if self._compressed:
            return compressed_rows(self.table, self.design, self.part, self.watch)
        return self.design_rows

    @cached_property
    def targets(self) -> Vector:
        """The last column of `design_rows`, without a trip through all the others."""
        target = self.selection.target
        return target.read(self.part.of(self.table.columns[target.column].values))

    @cached_property
    def held_out(self) -> "Regression | None":
        """The loss on the rows set aside, without the penalty."""
        if self.selection.holdout is None:
            return None
        unpenalised = self.request.model_copy(update=_UNPENALISED)
        return Regression(
            unpenalised, self.seed, self.table, self.predictor, self.watch, self.selection.holdout
        )

    def probe(self, lanes: int = 1) -> Probe:
        return self.penalised(self._probe_on(self.full_rows, self.full_rows[:0])[0])

    @cached_property
    def _own(self) -> tuple[Probe, Task]:
        return self._probe_on(self.full_rows, self.full_rows[:0])

    @cached_property
    def _probe(self) -> Probe:
        return self.probe() if self.request.l1 else self._own[0]

    def batch_probe(self) -> Probe:
        return self.penalised(self._probe_on(self.full_rows, self.design_rows)[0])

    def _probe_on(self, full: Matrix, batches: Matrix) -> tuple[Probe, Task]:
        block = min(self.predictor.block, max(len(full), len(batches), 1) + 7 & -8)

        def new_task() -> Task:
            classes = len(self.selection.target.classes)
            vectors = aligned(8 + 2 * classes, block)
            return Task(
                rows=batches,
                full=full,
                begin=0,
                end=len(full),
                loss_kind=self.loss.kind,
                delta=self.request.delta,
                full_weight=self.weight,
                l2=self.request.l2,
                batch_weight=self.loss.factor,
                summed=int(self.summed),
                penalised=self.predictor.penalised,
                block=block,
                gathered=aligned(block, full.shape[1], make=np.empty),
                targets=vectors[0],
                predictions=vectors[1],
                slopes=vectors[2],
                second_derivatives=vectors[3],
                odds=vectors[4],
                columns=aligned(len(self.parameters) + 1, block, make=np.empty),
                room=vectors[5:8],
                scores=vectors[8 : 8 + classes],
                score_slopes=vectors[8 + classes :],
            )

        return probe_for(self.predictor, new_task, self.watch, self.level_groups)

    def _per_row(self, want: int, points: Matrix, rows: Matrix) -> Matrix:
        each = (self.selection.outputs,) if want == PREDICTIONS and self.loss.kind == SOFTMAX else ()
        results = np.empty((len(points), *each, len(rows)))
        probe, task = self._own if rows is vars(self).get("full_rows") else self._probe_on(rows, rows[:0])
        for w, result in zip(points, results, strict=True):
            self.watch.proceed()
            probe.w[:, 0], task.out = w, address(result.ravel())
            evaluate_once(probe, want)
        return results

    def squared_error(self, w: Vector) -> float:
        """Summed over the rows, whatever the loss."""
        probe, task = self._own
        probe.w[:, 0], task.loss_kind, task.full_weight, task.l2 = w, SQUARED, 1.0, 0.0
        evaluate_once(probe, LOSS)
        task.loss_kind, task.full_weight, task.l2 = self.loss.kind, self.weight, self.request.l2
        return probe.loss.item()

    def predict(self, points: Matrix, rows: Matrix) -> Matrix:
        """For each of `points`, the prediction on each design row. A classifier's are scores.

        Softmax has points × classes × rows of them.
        """
        return self._per_row(PREDICTIONS, points, rows)

    def chosen_classes(self, w: Vector) -> Vector:
        """For each row in use, the class that softmax takes it for."""
        return self._per_row(CHOSEN_CLASSES, w[None], self.full_rows)[0]

    def margins(self, w: Vector) -> Vector:
        """By how much the score of each row's own class exceeds that of each other class."""
        scores = self.predict(w[None], self.design_rows)[0]
        if scores.ndim == 1:
            return scores * (2 * self.targets - 1)
        is_own = self.targets == np.arange(len(scores))[:, None]
        return (scores.T[is_own.T] - scores)[~is_own]

    def describe(self, w: Vector) -> dict[str, Any]:
        return self.predictor.describe(w, as_score=self.hinged)

    def random_start(self, generator: np.random.Generator) -> Vector:
        return self.predictor.random_start(generator)

    def promising_starts(self) -> Matrix:
        """The model's seeded starts, from the most promising."""
        starts = self.predictor.starts(self.seed)
        if starts is None or len(starts) == 1:
            return np.empty((0, len(self.parameters))) if starts is None else starts
        losses, gradients = self.sample(_SAMPLE_ROWS // 4).gradients(starts)
        with np.errstate(over="ignore", invalid="ignore"):
            # A plateau, where some parameter has no say, can have a low loss and lead nowhere.
            stuck = ~(np.abs(starts * gradients).min(axis=1) > 1e-4 * losses)
        return starts[np.lexsort([losses, stuck, ~np.isfinite(losses)])]

    def default_start(self) -> Vector | None:
        starts = self.promising_starts()
        for w in starts[:8]:
            if len(starts) == 1 or all(np.isfinite(values).all() for values in self.gradients(w)):
                return w
        return None

    def why_undefined(self, w: Vector) -> str:
        rows = self.design_rows
        for want in (PREDICTIONS, SQUARED_JACOBIAN_NORMS):
            defined = np.isfinite(self._per_row(want, w[None], rows)).reshape(-1, len(rows)).all(axis=0)
            for index in np.flatnonzero(~defined)[:1]:
                return self.predictor.why_undefined(w, rows[index], int(self.part.in_table(index)) + 1)
        return say("regression.overflow")

    def sample(self, rows: int) -> "Regression":
        if self._compressed or rows >= self.rows:
            return self
        if rows not in self._samples:
            part = remembered(
                ("sample", self.selection.choice, self.part.name, rows),
                lambda: self.part.within(rows, self.part.drawn(rows)),
            )
            self._samples[rows] = Regression(
                self.request, self.seed, self.table, self.predictor, self.watch, part
            )
        return self._samples[rows]

    def row_curvature(self, w: Vector) -> float:
        def largest_norm(problem: Regression) -> np.float64:
            return problem._per_row(SQUARED_JACOBIAN_NORMS, w[None], problem.design_rows).max()

        if self.predictor.linear:
            squared = remembered(
                ("largest_norm", self.design.key, self.part.name), lambda: largest_norm(self)
            )
        else:
            squared = largest_norm(self.sample(_SAMPLE_ROWS))
        penalty = 2 * self.request.l2 / (self.rows if self.summed else 1)
        return self.loss.factor * MAX_SECOND_DERIVATIVE[self.loss.kind] * float(squared) + penalty

    def holdout_losses(self, points: Matrix) -> Vector | None:
        return self.held_out.losses(points) if self.held_out else None

    def holdout_probe(self) -> Probe | None:
        return self.held_out.probe() if self.held_out else None

    def holdout_curves(self, points: Matrix) -> tuple[Vector | None, Vector | None]:
        if not self.held_out:
            return None, None
        losses, _, right_rows = self.held_out.evaluated(points, LOSS)
        return losses, right_rows / self.held_rows if self.classifies else None

    def separation(self, w: Vector) -> Separation:
        """Of a classifier's training rows. A network is known to separate them only if it does at `w`."""
        found = Separation.UNKNOWN
        if self.predictor.linear:
            layout = self.design.layout._replace(scaling=STANDARD)
            found = remembered(("separation", self.selection.choice, layout), self._separation)
        is_all_right = found is Separation.UNKNOWN and self.evaluated(w, LOSS).right_rows[0] == self.rows
        if is_all_right and self.margins(w).min() > 0:
            return Separation.COMPLETE
        return found

    def _separation(self) -> Separation:
        request = self.request.model_copy(update=_UNPENALISED | {"loss": "log_loss"})
        predictor = request.model.predictor(self.design.scaled_by(STANDARD), self.table)
        whole = Regression(request, self.seed, self.table, predictor, self.watch)
        # Classes that overlap in every direction on a sample overlap on all rows.
        sample = whole.sample(_SAMPLE_ROWS + 20 * len(self.parameters))
        if sample is not whole and find_separation(sample, sample.margins) is Separation.NONE:
            return Separation.NONE
        return find_separation(whole, whole.margins)

    def separates_classes(self, w: Vector) -> bool:
        if not self.classifies or self.hinged or self.request.l2 or self.terms:
            return False
        return self.separation(w) in (Separation.COMPLETE, Separation.PARTIAL)

    def waking_start(self, start: Vector, w: Vector) -> Vector | None:
        weights = self.predictor.penalised > 0
        is_asleep = not (start[weights].any() or w[weights].any() or self.at(w)[1][weights].any())
        return self.predictor.waking_start(self.seed) if is_asleep else None

    def scaling_cure(self) -> dict[str, Any] | None:
        scaled = self.request.model.layout(STANDARD, self.request.intercept)
        # On scaled features, the same constraint would allow other models.
        if self.request.scaling != "none" or scaled == self.design.layout or self.request.constraint:
            return None
        spreads = [factor.source.spread for term in self.design.terms for factor in term.factors]
        is_standard = all(
            0.5 < spread.deviation < 2 and abs(spread.mean) < spread.deviation for spread in spreads
        )
        return None if is_standard else {"scaling": STANDARD}
