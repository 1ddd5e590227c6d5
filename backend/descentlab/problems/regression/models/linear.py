"""ŷ = w₀ + w₁x₁ + … + wₙxₙ."""

from typing import Any, Literal

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.memory import aligned
from descentlab.compiled.structs import Struct
from descentlab.messages import Text
from descentlab.problems.regression.design import Design, DesignLayout, change_of_scaling
from descentlab.problems.regression.equation import SumWriter, class_score
from descentlab.problems.regression.kernels.labelled_sum import LabelledSum, labelled_sum_objective
from descentlab.problems.regression.kernels.task import Task
from descentlab.problems.regression.kernels.weighted_sum import (
    WeightedSum,
    weighted_sum_objective,
    weighted_sum_pass,
)
from descentlab.problems.regression.labels import Labels
from descentlab.problems.regression.models.model import Model, Predictor
from descentlab.runtime.lazy import cached_property
from descentlab.tables.table import Table


class LinearPredictor(Predictor):
    objective = weighted_sum_objective
    linear = affine = True

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        size = len(design.terms)
        self.parameters = tuple(term.name for term in design.terms)
        self.penalised = np.array([float(bool(term.factors)) for term in design.terms])
        self.block = 512 if size <= 4 else 256 if size <= 12 else 128 if size <= 24 else 64
        self.row_cost = 1.5 + 0.2 * size
        self.hessian_row_cost = 3 + 0.6 * size + 0.05 * size**2

    def context(self, task: Task) -> Struct:
        size = len(self.parameters)
        weighted_rows = aligned(task.block, size, make=np.empty)
        return WeightedSum(
            task=task, weighted_rows=weighted_rows, ones=np.ones(size), whole_pass=weighted_sum_pass.address
        )

    def random_start(self, generator: np.random.Generator) -> Vector:
        """Each term alone is then about as large as the target, whatever the units."""
        sizes = np.array([term.size if term.size > 1e-150 else 1.0 for term in self.design.terms])
        return (
            generator.standard_normal(len(sizes)) * (self.design.selection.target.spread.size or 1.0) / sizes
        )

    def starts(self, seed: int) -> Matrix:
        return np.zeros((1, len(self.parameters)))

    def describe(self, w: Vector, as_score: bool) -> dict[str, Any]:
        with np.errstate(over="ignore", invalid="ignore"):
            return self.describe_coefficients(w, change_of_scaling(self.design, "none") @ w, as_score)

    def describe_coefficients(
        self, w: Vector, coefficients: Vector, as_score: bool = False
    ) -> dict[str, Any]:
        values, ones = coefficients.tolist(), self.design.layout.ones
        classes = self.design.selection.classes
        score = class_score(self.design, classes[1]) if as_score and classes else None
        return {
            "intercept": values[0] if ones else 0.0,
            "coefficients": dict(zip(self.parameters[ones:], values[ones:], strict=True)),
            "equation": self._writer.equation(w, coefficients, score),
        }

    @cached_property
    def _writer(self) -> SumWriter:
        return SumWriter(self.design)


class LabelledPredictor(LinearPredictor):
    """The same sum, on rows that hold a wide category's label."""

    objective = labelled_sum_objective

    def __init__(self, design: Design, labels: Labels) -> None:
        super().__init__(design)
        self.labels, self.block = labels, 248
        others = len(labels.others)
        self.row_cost = 4 + 0.2 * others + 0.3 * len(self.parameters) / self.block
        self.hessian_row_cost = 8 + 3 * others + 0.5 * others**2

    def context(self, task: Task) -> Struct:
        places, centres = self.labels.others, self.labels.centres
        return LabelledSum(
            task=task,
            places=places,
            centres=centres,
            others=aligned(len(places)),
            shared=aligned(1),
            crossed=aligned(len(centres)),
        )


class WeightedSumModel(Model):
    def layout(self, scaling: str, intercept: bool) -> DesignLayout:
        return DesignLayout(scaling, intercept, ones=intercept, labelled=True)

    def predictor(self, design: Design, table: Table) -> Predictor:
        return LabelledPredictor(design, design.labels) if design.labels else LinearPredictor(design)


class Linear(WeightedSumModel):
    """A weighted sum of the features."""

    name: Literal["linear"] = "linear"
    label = Text("Linear", "선형")
    summary = Text(
        "A weighted sum of the features: a line or a plane.", "특성의 가중합으로, 직선이나 평면입니다."
    )
