"""A fitted equation as text and as MathML. Column names are the user's, and stay text."""

import math
import re
from collections.abc import Callable
from html import escape

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.formula.formula import Formula
from descentlab.formula.printing import formula_text
from descentlab.formula.tape import assemble
from descentlab.formula.typesetting import formula_mathml, name_mathml
from descentlab.problems.regression.design import Design
from descentlab.problems.regression.fit import Equation
from descentlab.problems.regression.scaling import EPSILON
from descentlab.problems.regression.selection import class_name
from descentlab.problems.regression.terms import Factor, Term

_NOISE = 1e-13  # A term this small beside the largest is rounding, and is written as 0.
_USUAL_DIGITS, _ALL_DIGITS = 6, 17
_PROBES = 8
# A written equation may miss the fit by these shares of the target's size and of its standard deviation.
_OF_SIZE, _OF_DEVIATION = 2e-5, 1e-3


def number_text(value: float, digits: int = _USUAL_DIGITS) -> str:
    """To so many significant digits, and whole numbers up to a billion in full."""
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def _tolerance(design: Design, predictions: list[float]) -> float:
    """How far a written equation may be off. One that is far from the data needs no more digits for that."""
    target = design.selection.target.spread
    largest = max(filter(math.isfinite, map(abs, predictions)), default=0.0)
    if design.selection.choice.classifies or target.constant or largest > 10 * target.size:
        return _OF_SIZE * max(largest, target.size)
    return min(_OF_SIZE * target.size, _OF_DEVIATION * target.deviation)


def _digits_needed(values: list[float], is_off: Callable[[list[float]], bool]) -> int:
    """More than usual where large terms cancel, as the powers of a year do."""
    for digits in range(_USUAL_DIGITS, _ALL_DIGITS):
        if not is_off([float(f"{value:.{digits}g}") for value in values]):
            return digits
    return _ALL_DIGITS


def _probes(design: Design) -> Matrix:
    """Terms × points: each term's value in original units, at a few points across the data."""
    shares, values = np.linspace(0, 1, _PROBES), np.ones((len(design.terms), _PROBES))
    for row, term in zip(values, design.terms, strict=True):
        for source, power in term.powers:
            row *= (source.spread.low * (1 - shares) + source.spread.high * shares) ** power
    return values


def _number_mathml(text: str) -> str:
    digits, _, exponent = text.partition("e")
    if not exponent:
        return f"<mn>{digits}</mn>"
    return f"<mn>{digits}</mn><mo>×</mo><msup><mn>10</mn><mn>{int(exponent)}</mn></msup>".replace("-", "−")


def _written(
    formula: Formula, values: dict[str, float] | None = None, digits: int = _USUAL_DIGITS
) -> tuple[str, str]:
    """As text, and as MathML to go inside other markup."""
    mathml = re.sub(r"</?math\b[^>]*>", "", formula_mathml(formula, values, digits))
    return formula_text(formula, values, digits), mathml


def _is(column: str, level: str | float, left: str, right: str) -> tuple[str, str]:
    label = class_name(level)
    inside = f"{name_mathml(column)}<mo>=</mo><mtext>{escape(label)}</mtext>"
    return f"{left}{column} = {label}{right}", f"<mrow><mo>{left}</mo>{inside}<mo>{right}</mo></mrow>"


def predicted_side(design: Design) -> tuple[str, str]:
    """What stands before the equals sign, as text and as MathML."""
    target = design.selection.target
    if target.transform:
        return _written(target.transform)
    if target.level is None:
        return target.column, name_mathml(target.column)
    if not design.selection.choice.classifies:
        return _is(target.column, target.level, "[", "]")
    text, mathml = _is(target.column, target.level, "(", ")")
    return f"P{text}", f"<mi>P</mi>{mathml}"


def class_score(design: Design, level: str | float) -> tuple[str, str]:
    """Stands before a sum that is no probability yet: one of softmax's, or the hinge loss's."""
    text, mathml = _is(design.selection.target.column, level, "(", ")")
    return f"z{text}", f"<mi>z</mi>{mathml}"


def _equation(left: tuple[str, str], text: str, mathml: str, digits: int) -> Equation:
    mathml = f'<math displaystyle="true">{left[1]}<mo>=</mo>{mathml}</math>'
    return Equation(text=f"{left[0]} = {text}", mathml=mathml, digits=digits)


class FormulaWriter:
    """Writes a formula with any values for its parameters."""

    def __init__(self, design: Design, formula: Formula) -> None:
        self._design, self._formula = design, formula
        self._left, self._probes = predicted_side(design), _probes(design)
        self._tape = assemble(formula.graph, [[formula.value]])

    def _predictions(self, values: list[float]) -> list[float]:
        inputs = np.empty((len(values) + len(self._probes), _PROBES))
        inputs[: len(values)].T[:], inputs[len(values) :] = values, self._probes
        return self._tape.evaluate(inputs, _PROBES)[0].tolist()

    def equation(self, w: Vector) -> Equation:
        values = w.tolist()
        exact = self._predictions(values)
        tolerance = _tolerance(self._design, exact)

        def is_off(rounded: list[float]) -> bool:
            return any(abs(a - b) > tolerance for a, b in zip(self._predictions(rounded), exact, strict=True))

        digits, named = (
            _digits_needed(values, is_off),
            dict(zip(self._formula.parameters, values, strict=True)),
        )
        return _equation(self._left, *_written(self._formula, named, digits), digits)


def _factor(factor: Factor) -> tuple[str, str]:
    source = factor.source
    text, mathml = source.column, name_mathml(source.column)
    if source.level is not None:
        text, mathml = _is(source.column, source.level, "[", "]")
    if (factor.shift, factor.scale) != (0, 1):
        sign, shift, scale = (
            "+" if factor.shift < 0 else "−",
            f"{abs(factor.shift):.15g}",
            f"{factor.scale:.15g}",
        )
        text = f"(({text} {sign} {shift})/{scale})"
        above = f"<mrow>{mathml}<mo>{sign}</mo>{_number_mathml(shift)}</mrow>"
        mathml = (
            f"<mrow><mo>(</mo><mfrac>{above}<mrow>{_number_mathml(scale)}</mrow></mfrac><mo>)</mo></mrow>"
        )
    if factor.power > 1:
        text, mathml = f"{text}^{factor.power}", f"<msup>{mathml}<mn>{factor.power}</mn></msup>"
    return f"·{text}", f"<mo>·</mo>{mathml}"


def _product(term: Term) -> tuple[str, str]:
    written = [_factor(factor) for factor in term.factors]
    return "".join(text for text, _ in written), "".join(mathml for _, mathml in written)


class SumWriter:
    """Writes a design's weighted sum for any parameters."""

    @np.errstate(all="ignore")
    def __init__(self, design: Design) -> None:
        self._design, self._left, self._probes = design, predicted_side(design), _probes(design)
        unscaled = [term.unscaled() for term in design.terms]
        self._factors = [_product(term) for term in unscaled]
        self._sizes = [term.size for term in unscaled]

    @np.errstate(all="ignore")
    def equation(
        self, w: Vector, coefficients: Vector, score: tuple[str, str] | None = None
    ) -> Equation | None:
        """`coefficients` are `w` in original units. Where floats are too coarse for those, `w` is written.

        A classifier's sum stands inside σ, unless it is named as a `score`.
        """
        values, sizes, factors = coefficients.tolist(), self._sizes, self._factors
        if not all(map(math.isfinite, values)):
            return None
        tolerance = _tolerance(self._design, (coefficients @ self._probes).tolist())
        shares = [abs(value) * size for value, size in zip(values, sizes, strict=True)]
        if scaled := EPSILON * sum(shares) > tolerance:
            terms = self._design.terms
            values, sizes, factors = w.tolist(), [term.size for term in terms], [*map(_product, terms)]
            tolerance = _tolerance(self._design, [])
        else:
            noise = min(_NOISE * max(shares), tolerance / len(values))
            values = [0.0 if share < noise else value for value, share in zip(values, shares, strict=True)]

        def is_off(rounded: list[float]) -> bool:
            return (
                sum(abs(a - b) * size for a, b, size in zip(rounded, values, sizes, strict=True)) > tolerance
            )

        digits = _digits_needed(values, is_off)
        text, mathml = "", ""
        for value, factor in zip(values, factors, strict=True):
            sign, number = "−" if value < 0 else "+" if text else "", number_text(abs(value), digits)
            text += f"{f' {sign} ' if text else sign}{number}{factor[0]}"
            mathml += f"{sign and f'<mo>{sign}</mo>'}{_number_mathml(number)}{factor[1]}"
        if self._design.selection.choice.classifies and not score:
            text, mathml = f"σ({text})", f"<mi>σ</mi><mrow><mo>(</mo>{mathml}<mo>)</mo></mrow>"
        return _equation(score or self._left, text, mathml, _ALL_DIGITS if scaled else digits)
