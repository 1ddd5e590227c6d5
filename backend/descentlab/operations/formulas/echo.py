"""A formula, read back as it was understood."""

import math

import numpy as np

from descentlab.defaults.planning import named_point
from descentlab.formula.constants import by_variable_name
from descentlab.formula.formula import Formula
from descentlab.formula.reading import read
from descentlab.formula.tree import Source
from descentlab.formula.typesetting import formula_mathml, gradient_mathml, name_mathml
from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.formulas.models import FormulaAnswer, FormulaRequest

_MOST_LISTED = 4


def _equation(left: str, right: str) -> str:
    """`right` is a whole <math> element."""
    opening, _, rest = right.partition(">")
    return f"{opening}>{left}<mo>=</mo>{rest}"


def _head(formula: Formula, name: str) -> str:
    names = [name_mathml(each) for each in formula.features or formula.parameters]
    if len(names) > _MOST_LISTED:
        names = [names[0], "<mo>…</mo>", names[-1]]
    return (
        f'{name}<mrow><mo stretchy="false">(</mo>{"<mo>,</mo>".join(names)}<mo stretchy="false">)</mo></mrow>'
    )


def _partial(name: str, parameter: str) -> str:
    return f"<mfrac><mrow><mi>∂</mi>{name}</mrow><mrow><mi>∂</mi>{name_mathml(parameter)}</mrow></mfrac>"


def echo_formula(request: FormulaRequest, context: Context) -> FormulaAnswer:
    """A function or a model and its gradient, typeset, and their values at a point."""
    source, constants = (
        Source(request.formula, ("formula",)),
        by_variable_name(request.constants, ("constants",)),
    )
    reading = read(source, request.columns, constants, request.defaults)
    formula = Formula(source, reading)
    name = name_mathml(formula.label if formula.label and request.columns is None else "f")
    derivatives = gradient_mathml(formula)
    value = gradient = undefined = None
    if request.at is not None:
        point = named_point(formula.inputs, request.at, ("at",))
        outputs = formula.value_and_gradient(point)
        value, gradient = (outputs.item(0) if math.isfinite(outputs[0]) else None), outputs[1:]
        undefined = None if np.isfinite(outputs).all() else formula.why_undefined(point)
    return FormulaAnswer(
        parameters=list(formula.parameters),
        features=list(formula.features),
        constants=dict(reading.constants),
        required=list(reading.required),
        counts=list(reading.counts),
        target=formula.target if formula.target in (request.columns or ()) else None,
        mathml=_equation(_head(formula, name), formula_mathml(formula)),
        gradient_mathml=[
            _equation(_partial(name, parameter), derivative)
            for parameter, derivative in zip(formula.parameters, derivatives, strict=True)
        ],
        value=value,
        gradient=gradient,
        undefined=undefined,
        notes=[say(key, **arguments) for key, arguments in formula.notes],
    )
