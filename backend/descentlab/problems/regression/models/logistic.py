"""P(second class) = σ(w₀ + w₁x₁ + … + wₙxₙ). With more classes, the softmax of one such sum for each."""

from typing import Any, Literal

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.compiled.memory import aligned
from descentlab.compiled.structs import Struct
from descentlab.messages import Text
from descentlab.messages.errors import InputError
from descentlab.problems.regression.design import (
    Design,
    DesignLayout,
    change_of_scaling,
    check_names,
    distinct,
)
from descentlab.problems.regression.equation import class_score
from descentlab.problems.regression.kernels.class_sums import ClassSums, class_sums_objective
from descentlab.problems.regression.kernels.softmax import MOST_ROWS
from descentlab.problems.regression.kernels.task import Task
from descentlab.problems.regression.losses import FOR_CLASSES
from descentlab.problems.regression.models.linear import LinearPredictor, WeightedSumModel
from descentlab.problems.regression.models.model import Predictor
from descentlab.problems.regression.selection import class_name
from descentlab.runtime.limits import limits
from descentlab.schema.modelling import parameter
from descentlab.tables.table import Table


class SoftmaxPredictor(LinearPredictor):
    """Class by class, the parameters are those of a linear model."""

    objective = class_sums_objective

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self._classes = [class_name(label) for label in design.selection.classes or ()]
        terms, count = len(design.terms), len(self._classes)
        if terms * count > (limit := limits().max_parameters):
            sizes = {"classes": count, "columns": terms, "count": terms * count, "limit": limit}
            raise InputError("regression.softmax_size", ("problem", "features"), **sizes)
        check_names(count * sum(map(len, self.parameters)) + terms * sum(map(len, self._classes)))
        self.parameters = tuple(distinct([f"{t}[{name}]" for name in self._classes for t in self.parameters]))
        self.penalised = np.tile(self.penalised, count)
        self.class_groups = np.arange(terms * count).reshape(count, terms).T.copy()
        self._pairs = count * (count - 1) // 2
        self.block = min(self.block, MOST_ROWS)
        self.row_cost = 2 + count * (3 + 0.12 * terms)
        self.hessian_row_cost = self.row_cost + 4 * terms + self._pairs * (1 + 0.03 * terms * (terms + 8))

    def context(self, task: Task) -> Struct:
        terms = len(self.design.terms)
        return ClassSums(
            task=task,
            terms=terms,
            pair_weights=aligned(self._pairs, task.block, make=np.empty),
            pair_sums=aligned(self._pairs, terms * terms),
            products=aligned(task.block, terms, make=np.empty),
            column=np.empty(task.block),
            ones=np.ones(terms),
        )

    def random_start(self, generator: np.random.Generator) -> Vector:
        draw = super().random_start
        return np.concatenate([draw(generator) for _ in self._classes]) / (len(self._classes) - 1)

    @np.errstate(over="ignore", invalid="ignore")
    def describe(self, w: Vector, as_score: bool) -> dict[str, Any]:
        weights = w.reshape(len(self._classes), -1)
        coefficients = weights @ change_of_scaling(self.design, "none").T
        sides = [class_score(self.design, name) for name in self._classes]
        return {
            "coefficients": dict(zip(self.parameters, coefficients.ravel().tolist(), strict=True)),
            "equations": list(map(self._writer.equation, weights, coefficients, sides)),
        }


class Logistic(WeightedSumModel):
    """A weighted sum of the features tells two classes apart. With more, each class has a sum of its own."""

    name: Literal["logistic"] = "logistic"
    degree: int = parameter(
        1,
        Text(
            "Above 1, it takes every product of the features up to this degree, and the boundary can curve.",
            "1보다 크면 이 차수까지 특성의 모든 곱을 쓰므로 경계가 휘어질 수 있습니다.",
        ),
        "d",
        ge=1,
    )
    losses = FOR_CLASSES
    label = Text("Logistic", "로지스틱")
    summary = Text(
        "Tells classes apart by weighted sums, with softmax for three or more. Convex, with no closed form.",
        "가중합으로 클래스를 나누며, 셋 이상이면 소프트맥스를 씁니다. 볼록하지만 닫힌 형태의 해는 없습니다.",
    )

    def layout(self, scaling: str, intercept: bool) -> DesignLayout:
        return super().layout(scaling, intercept).raised(self.degree, interactions=True)

    def predictor(self, design: Design, table: Table) -> Predictor:
        return SoftmaxPredictor(design) if design.selection.outputs > 1 else super().predictor(design, table)
