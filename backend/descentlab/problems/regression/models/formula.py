"""Any typed formula f(x; w)."""

import re
import unicodedata
from typing import Any, Literal

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.structs import Struct
from descentlab.formula.formula import MODEL_LOC, Formula, parse_model
from descentlab.messages import Text, say
from descentlab.messages.errors import InputError
from descentlab.problems.regression.design import Design, DesignLayout
from descentlab.problems.regression.equation import FormulaWriter
from descentlab.problems.regression.kernels.taped import Taped, taped_objective
from descentlab.problems.regression.kernels.task import Task
from descentlab.problems.regression.models.model import Model, Named, Predictor
from descentlab.schema.modelling import parameter
from descentlab.tables.table import Note, Table

_STARTS = 256
_HAT = re.compile(
    r"\u0302|\\(?:wide)?hat|[{}]|_?\{?(?:hat|pred|fit)\}?$"
)  # ŷ, \hat{y} and y_pred estimate y.


class FormulaPredictor(Predictor):
    objective = taped_objective

    def __init__(self, design: Design, formula: Formula) -> None:
        super().__init__(design)
        self.formula, self.parameters = formula, formula.parameters
        self._tape, self._pairs = formula.model_tape()
        self._writer = FormulaWriter(design, formula)
        size = len(self.parameters)
        self.penalised = np.ones(size)
        self.affine, self.smooth = formula.linear_in(self.parameters), formula.smooth
        self.notes = tuple(map(Note._make, formula.notes))
        self.block = 256 if len(self._tape.initial) <= 24 else 128 if len(self._tape.initial) <= 1000 else 32
        self.row_cost = 1.5 + self._tape.cost(1) / 12
        self.hessian_row_cost = 3 + self._tape.cost(2) / 12 + 0.1 * size**2

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.formula.nbytes + self._tape.nbytes

    def context(self, task: Task) -> Struct:
        tape = self._tape
        value_end, gradient_end, hessian_end = tape.ends
        return Taped(
            task=task,
            many=tape.machine(task.block),
            one=tape.machine(1),
            pairs=self._pairs,
            shared=tape.shared,
            value_end=value_end,
            gradient_end=gradient_end,
            hessian_end=hessian_end,
            value=tape.inputs,
        )

    def random_start(self, generator: np.random.Generator) -> Vector:
        return self._draw(generator, 1)[0]

    def starts(self, seed: int) -> Matrix:
        return self._draw(np.random.default_rng(seed % 2**64), _STARTS)

    def _draw(self, generator: np.random.Generator, count: int) -> Matrix:
        """Half the draws are of order 1. In the rest, a parameter may take the size of x, of 1/x or of y."""
        shape = count, len(self.parameters)
        features = [term.size for term in self.design.terms if 1e-100 < term.size < 1e100]
        sizes = [1.0, self.design.selection.target.spread.size or 1.0, *features, *(1 / x for x in features)]
        sized = generator.choice(sizes, shape) * generator.choice([1, 1, 1, -1], shape)
        return generator.uniform(0.2, 2.0, shape) * np.where(generator.random((count, 1)) < 0.5, 1.0, sized)

    def describe(self, w: Vector, as_score: bool) -> dict[str, Any]:
        values = dict(zip(self.parameters, w.tolist(), strict=True))
        return {"values": values, "equation": self._writer.equation(w)}

    def why_undefined(self, w: Vector, row: Vector, number: int) -> str:
        return say(
            "regression.undefined_on_row", row=number, cause=self.formula.why_undefined([*w, *row[:-1]])
        )


class FormulaModel(Model):
    """A typed formula. The columns that it names are its features, and its other variables are fitted."""

    name: Literal["formula"] = "formula"
    formula: str = parameter(
        "a x + b",
        Text(
            "Such as a(1 - exp(-b x)). Put a column name with spaces or symbols in `backticks`.",
            "예: a(1 - exp(-b x)). 공백이나 기호가 있는 열 이름은 `백틱`으로 감쌉니다.",
        ),
    )
    label = Text("Formula", "수식")
    summary = Text(
        "Your own formula. Column names are its features, and the other variables are fitted.",
        "직접 입력한 수식입니다. 열 이름은 특성이 되고, 나머지 변수는 학습됩니다.",
    )

    _constants: dict[str, float] | None = None

    def holding(self, constants: dict[str, float]) -> Model:
        model = self.model_copy()
        model._constants = constants
        return model

    def _parsed(self, table: Table) -> Formula:
        return parse_model(self.formula, list(table.columns), constants=self._constants)

    def named_columns(self, table: Table) -> Named:
        parsed = self._parsed(table)
        if not parsed.features and len(parsed.parameters) > 1:
            names = ", ".join(f"`{name}`" for name in list(table.columns)[:8])
            raise InputError("regression.names_no_column", MODEL_LOC, names=names)
        target = parsed.target if parsed.target in table.columns else None
        estimated = _HAT.sub("", unicodedata.normalize("NFD", parsed.label or ""))
        estimated = unicodedata.normalize("NFC", estimated)
        is_free = estimated in table.columns and estimated not in parsed.features
        return Named(target, parsed.features, parsed.transform, estimated if is_free else None)

    def layout(self, scaling: str, intercept: bool) -> DesignLayout:
        return DesignLayout("none", constant=True, squared=False)

    def predictor(self, design: Design, table: Table) -> Predictor:
        for column, sources in design.selection.features.items():
            if sources[0].code is not None and len(sources) != 2:
                raise InputError(
                    "regression.category_in_formula", MODEL_LOC, column=column, count=len(sources)
                )
        return FormulaPredictor(design, self._parsed(table))
