"""What every model declares, and what it becomes once its design is known."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from descentlab.compiled.arrays import IntegerMatrix, Matrix, Vector
from descentlab.compiled.kernels import Callback
from descentlab.compiled.structs import Struct
from descentlab.formula.formula import Formula
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.problems.objective import NO_GROUPS
from descentlab.problems.regression.design import Design, DesignLayout
from descentlab.problems.regression.kernels.task import Task
from descentlab.problems.regression.losses import FOR_NUMBERS
from descentlab.schema.modelling import Declaration
from descentlab.tables.table import Note, Table


class Predictor(ABC):
    """A model on a design. It is cached and shared between threads, so it never changes."""

    objective: Callback
    parameters: tuple[str, ...]
    penalised: Vector  # 1 for each parameter that l2 counts, or else 0.
    # For softmax, each row lists parameters that play one part for every class. Only their differences count.
    class_groups: IntegerMatrix = NO_GROUPS
    block: int  # Rows that its kernels take at once.
    row_cost: float  # Rough nanoseconds for one row's gradient.
    hessian_row_cost: float
    affine = False  # In the parameters.
    linear = False  # The parameters are the terms' coefficients.
    smooth = True
    notes: tuple[Note, ...] = ()

    def __init__(self, design: Design) -> None:
        self.design = design

    @property
    def nbytes(self) -> int:
        return self.design.nbytes + 100 * len(self.parameters)

    @abstractmethod
    def context(self, task: Task) -> Struct:
        """What `objective` takes, with scratch space of its own."""

    @abstractmethod
    def random_start(self, generator: np.random.Generator) -> Vector: ...

    def starts(self, seed: int) -> Matrix | None:
        """The default start is the most promising of these. None leaves it to a random draw."""
        return None

    def waking_start(self, seed: int) -> Vector | None:
        """For a model that can't leave a start at which all its weights are 0."""
        return None

    def describe(self, w: Vector, as_score: bool) -> dict[str, Any]:
        """The fields of a fit that say what the model is at `w`. `as_score` leaves a classifier's σ out."""
        return {}

    def why_undefined(self, w: Vector, row: Vector, number: int) -> str:
        """For a design row, the table's `number`th, on which the prediction or its gradient isn't finite."""
        return say("regression.overflow")


class Named(NamedTuple):
    """The columns that a model itself names, and what it does to the target."""

    target: str | None = None
    features: tuple[str, ...] | None = None
    transform: Formula | None = None
    likely_target: str | None = None  # For a request that names none.


class Model(Declaration):
    """A way to predict the target from the features."""

    losses: ClassVar[tuple[str, ...]] = FOR_NUMBERS  # Those that it takes, the default first.

    def holding(self, constants: dict[str, float]) -> "Model":
        """With the problem's constants, which only a formula has."""
        raise InputError("formula.constants_need_formula", ("problem", "constants"))

    def named_columns(self, table: Table) -> Named:
        return Named()

    @abstractmethod
    def layout(self, scaling: str, intercept: bool) -> DesignLayout: ...

    @abstractmethod
    def predictor(self, design: Design, table: Table) -> Predictor: ...
