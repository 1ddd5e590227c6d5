"""A formula, read and ready to be turned into tapes. This is the way into the package."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from descentlab.compiled.arrays import IndexMatrix, Vector
from descentlab.formula.constants import by_variable_name, with_constants
from descentlab.formula.convexity import positive_nodes
from descentlab.formula.derivatives import Differentiator
from descentlab.formula.functions import FUNCTIONS
from descentlab.formula.graph import NONE, Graph
from descentlab.formula.reading import Reading, read
from descentlab.formula.tape import Tape, assemble
from descentlab.formula.tree import Source
from descentlab.formula.undefined import CheckedLowering, why_undefined
from descentlab.messages.errors import InputError, Location
from descentlab.runtime.byte_cache import remembered

FUNCTION_LOC = ("problem", "formula")
MODEL_LOC = ("problem", "model", "formula")
_BYTES_PER_CHARACTER = 600  # Of the tree and the graph, generously.
_KINKS = frozenset(name for name, function in FUNCTIONS.items() if not function.smooth)


class FunctionTapes(NamedTuple):
    slope: Tape  # Inputs: the parameters. Stages: the value, its gradient.
    curvature: Tape  # Inputs: the parameters, then a direction. Outputs: the Hessian times that direction.


class ModelTape(NamedTuple):
    """Inputs: parameters, then features. Stages: the value, its gradient, an entry for each of `pairs`."""

    tape: Tape
    pairs: IndexMatrix  # The parameters (i, j) of a second derivative. j ≤ i, and the others are 0.

    @property
    def nbytes(self) -> int:
        return self.tape.nbytes + self.pairs.nbytes


class Formula:
    """Threads share an instance, so it never changes. See `Reading` for the attributes that come from it."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self.source = source
        self.text = source.text
        self.written = reading.tree  # With its constants' names, where `tree` has their values.
        self.constants = reading.constants
        self.tree = with_constants(reading.tree, reading.constants)
        self.parameters = reading.parameters
        self.features = reading.features
        self.label = reading.label
        self.target = reading.target
        self.notes = reading.notes
        # For `log[y] = …`, the function whose one parameter is `target`.
        self.transform: Formula | None = None
        if reading.transform and reading.target:
            self.transform = Formula(source, Reading(reading.transform, (reading.target,)))
        self.inputs = self.parameters + self.features
        self.graph = Graph(len(self.inputs))
        variables = dict(zip(self.inputs, self.graph.inputs, strict=True))
        self.value = CheckedLowering(self.graph, variables, source).lower(self.tree)
        self.nbytes = max(len(self.text), 2 * len(self.graph.operations)) * _BYTES_PER_CHARACTER

    @property
    def smooth(self) -> bool:
        """No kink or cone, as of |x| or √(x² + y²), can arise from the parameters."""
        graph, varying = self.graph, (1 << len(self.parameters)) - 1
        roots = set()
        for (name, base, exponent), depends in zip(graph.operations, graph.depends, strict=True):
            if name == "power" and not graph.numbers.get(exponent, math.nan).is_integer():
                depends = graph.depends[base]
            elif name not in _KINKS:
                continue
            if depends & varying and name not in ("power", "sqrt", "cbrt"):
                return False
            if depends & varying:
                roots.add(base)
        return not roots or roots <= positive_nodes(graph)

    @property
    def quadratic(self) -> bool:
        """Defined for all parameters, and with the same Hessian everywhere."""
        return self.degree(self.parameters) <= 2

    def linear_in(self, names: Collection[str]) -> bool:
        """Whether it is affine in these variables together, while the others are held."""
        return self.degree(names) <= 1

    def degree(self, names: Collection[str]) -> float:
        """Its degree as written, as a polynomial in these variables. Infinite if it is none."""
        degrees = [0.0, 0.0, *(float(name in names) for name in self.inputs)]
        for name, a, b in self.graph.operations[len(degrees) :]:
            first, second = (degrees[a] if a != NONE else 0.0), (degrees[b] if b != NONE else 0.0)
            if name == "multiply":
                degrees.append(first + second)
            elif name in ("add", "subtract") or (name == "divide" and not second):
                degrees.append(max(first, second))
            else:
                degrees.append(math.inf if first or second else 0.0)
        return degrees[self.value]

    def function_tapes(self) -> FunctionTapes:
        graph = self.graph.copy()
        differentiator = Differentiator(graph, len(self.parameters))
        gradient = differentiator.gradient(self.value)
        direction = [graph.new_input() for _ in gradient]
        product = differentiator.hessian_times(gradient, direction)
        return FunctionTapes(
            assemble(graph, [[self.value], gradient]), assemble(graph, [product], more_inputs=direction)
        )

    def model_tape(self) -> ModelTape:
        def prepare() -> ModelTape:
            graph = self.graph.copy()
            differentiator = Differentiator(graph, len(self.parameters))
            gradient = differentiator.gradient(self.value)
            second = differentiator.hessian(gradient)
            tape = assemble(graph, [[self.value], gradient, list(second.values())], len(self.parameters))
            return ModelTape(tape, np.array(list(second), np.uint32).reshape(-1, 2))

        return remembered(("model tape", self), prepare)

    def values(self, inputs: ArrayLike) -> Vector:
        """The value at each point, from a row of numbers for each of `inputs`."""
        rows = np.asarray(inputs, np.float64).reshape(len(self.inputs), -1)
        return assemble(self.graph, [[self.value]]).evaluate(rows)[0]

    def value_and_gradient(self, inputs: Vector) -> Vector:
        """At one point: the value, then its slope by each parameter."""
        graph = self.graph.copy()
        gradient = Differentiator(graph, len(self.parameters)).gradient(self.value)
        return assemble(graph, [[self.value, *gradient]]).evaluate(inputs[:, None], 1)[:, 0]

    def why_undefined(self, inputs: ArrayLike) -> str:
        """A sentence on what makes the value or gradient not finite, given a number for each of `inputs`."""
        values = dict(zip(self.inputs, np.asarray(inputs, np.float64).tolist(), strict=True))
        return why_undefined(self.source, self.tree, values, self.parameters)


def _remembered(
    text: str, columns: tuple[str, ...] | None, loc: Location, constants: Mapping[str, float] | None
) -> Formula:
    source, where = Source(text, loc), (*loc[:-1][:1], "constants")
    given = by_variable_name(constants, where)
    formula = remembered(
        ("formula", source, columns, *given.items()), lambda: Formula(source, read(source, columns, given))
    )
    if unused := [name for name in given if name not in formula.constants]:
        raise InputError("formula.unused_constant", where, name=unused[0])
    return formula


def parse_function(
    text: str, loc: Location = FUNCTION_LOC, constants: Mapping[str, float] | None = None
) -> Formula:
    """Every variable is a parameter, unless it is a constant."""
    return _remembered(text, None, loc, constants)


def parse_model(
    text: str, columns: Sequence[str], loc: Location = MODEL_LOC, constants: Mapping[str, float] | None = None
) -> Formula:
    """The columns that it names are its `features`, and its other variables are as a function's."""
    return _remembered(text, tuple(columns), loc, constants)
