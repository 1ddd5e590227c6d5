"""A fitted equation as text and as MathML. Column names are the user's, and stay text."""

import math
import re
from html import escape

from descentlab.formula.formula import Formula
from descentlab.formula.printing import formula_text
from descentlab.formula.typesetting import formula_mathml, name_mathml
from descentlab.problems.regression.design import Design, Term
from descentlab.problems.regression.fit import Equation

_NOISE = 1e-13  # A term this small beside the largest is rounding, and is written as 0.


def number_text(value: float) -> str:
    """Six significant digits, and whole numbers up to a billion in full."""
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e9 else f"{value:.6g}"


def _number_mathml(text: str) -> str:
    digits, _, exponent = text.partition("e")
    if not exponent:
        return f"<mn>{digits}</mn>"
    return f"<mn>{digits}</mn><mo>×</mo><msup><mn>10</mn><mn>{int(exponent)}</mn></msup>".replace("-", "−")


def written(formula: Formula, values: dict[str, float] | None = None) -> tuple[str, str]:
    """As text, and as MathML to go inside other markup."""
    return formula_text(formula, values), re.sub(r"</?math\b[^>]*>", "", formula_mathml(formula, values))


def _is(column: str, level: str | float, left: str, right: str) -> tuple[str, str]:
    label = level if isinstance(level, str) else f"{level:.15g}"
    inside = f"{name_mathml(column)}<mo>=</mo><mtext>{escape(label)}</mtext>"
    return f"{left}{column} = {label}{right}", f"<mrow><mo>{left}</mo>{inside}<mo>{right}</mo></mrow>"


def predicted_side(design: Design) -> tuple[str, str]:
    """What stands before the equals sign, as text and as MathML."""
    target = design.selection.target
    if target.transform:
        return written(target.transform)
    if target.level is None:
        return target.column, name_mathml(target.column)
    if not design.selection.choice.classifies:
        return _is(target.column, target.level, "[", "]")
    text, mathml = _is(target.column, target.level, "(", ")")
    return f"P{text}", f"<mi>P</mi>{mathml}"


def equation_of(left: tuple[str, str], text: str, mathml: str) -> Equation:
    return Equation(
        text=f"{left[0]} = {text}", mathml=f'<math displaystyle="true">{left[1]}<mo>=</mo>{mathml}</math>'
    )


def _factor(term: Term) -> tuple[str, str]:
    source = term.source
    if source is None:
        return "", ""
    text, mathml = source.column, name_mathml(source.column)
    if source.level is not None:
        text, mathml = _is(source.column, source.level, "[", "]")
    elif term.power > 1:
        text, mathml = f"{text}^{term.power}", f"<msup>{mathml}<mn>{term.power}</mn></msup>"
    return f"·{text}", f"<mo>·</mo>{mathml}"


class SumWriter:
    """Writes a design's weighted sum for any coefficients in original units."""

    def __init__(self, design: Design) -> None:
        self._left = predicted_side(design)
        self._factors = [_factor(term) for term in design.terms]
        self._sizes = [term._replace(shift=0.0, scale=1.0).size for term in design.terms]
        self._classifies = design.selection.choice.classifies

    def equation(self, coefficients: list[float]) -> Equation | None:
        if not all(map(math.isfinite, coefficients)):
            return None
        shares = [abs(value) * size for value, size in zip(coefficients, self._sizes, strict=True)]
        noise = _NOISE * max(shares)
        text, mathml = "", ""
        for value, share, factor in zip(coefficients, shares, self._factors, strict=True):
            shown = 0.0 if share < noise < math.inf else value
            sign, digits = "−" if shown < 0 else "+" if text else "", number_text(abs(shown))
            text += f"{f' {sign} ' if text else sign}{digits}{factor[0]}"
            mathml += f"{sign and f'<mo>{sign}</mo>'}{_number_mathml(digits)}{factor[1]}"
        if self._classifies:
            text, mathml = f"σ({text})", f"<mi>σ</mi><mrow><mo>(</mo>{mathml}<mo>)</mo></mrow>"
        return equation_of(self._left, text, mathml)
