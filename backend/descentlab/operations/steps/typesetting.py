"""An equation's LaTeX as MathML, with symbols or with numbers in the places that it names."""

import math
import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from latex2mathml.converter import convert
from numpy.typing import ArrayLike

MOST_ENTRIES = 5  # Of a vector. A longer one shows its first entries and ⋮.

_NAME = re.compile(r"\$([A-Za-z]\w*)")
_PLACE = re.compile(r"(<msup>(?:<mrow>)?)?<mtext>@(\d+)@</mtext>")


@lru_cache(maxsize=512)
def _template(latex: str) -> tuple[str, list[str]]:
    """Converting is slow, so it happens once for each equation, with numbered gaps."""
    names = _NAME.findall(latex)
    latex = latex.replace("'", r"\text{′}")  # The converter would raise a prime, which is raised already.
    markup = convert(_NAME.sub(lambda found: rf"\text{{@{names.index(found[1])}@}}", latex))
    return markup[markup.index(">") + 1 : markup.rindex("<")], names


def names_in(latex: str) -> list[str]:
    return _template(latex)[1]


def filled(latex: str, markup_of: Callable[[str, bool], str]) -> str:
    """One element. `markup_of(name, raised)` gives one for each name; `raised` if it is a power's base."""
    template, names = _template(latex)
    return _PLACE.sub(lambda gap: (gap[1] or "") + markup_of(names[int(gap[2])], bool(gap[1])), template)


def plain(latex: str) -> str:
    return _template(latex)[0]


def whole(markup: str) -> str:
    return f'<math displaystyle="true">{markup}</math>'


def _fenced(markup: str, kind: str = "") -> str:
    return f"<mrow{kind}><mo>(</mo>{markup}<mo>)</mo></mrow>"


def _number(value: float, digits: int, operand: bool = False, raised: bool = False) -> str:
    if not math.isfinite(value):
        return "<mtext>–</mtext>" if math.isnan(value) else f"<mn>{'−' * (value < 0)}∞</mn>"
    size, sign = float(f"{abs(value):.{digits}g}"), "−" * (value < 0)
    if size == 0 or 1e-4 <= size < 1e6:
        markup, loose = f"<mn>{sign}{str(size).removesuffix('.0')}</mn>", False
    else:
        mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
        mantissa = str(float(mantissa)).removesuffix(".0")
        power = f"<msup><mn>10</mn><mn>{str(int(exponent)).replace('-', '−')}</mn></msup>"
        if mantissa == "1" and not sign:
            markup, loose = power, raised
        else:
            times = '<mo lspace="0" rspace="0">×</mo>'
            markup, loose = f"<mrow><mn>{sign}{mantissa}</mn>{times}{power}</mrow>", True
    return _fenced(markup) if operand and (sign or loose) else markup


def numbers(value: ArrayLike, digits: int, operand: bool = False, raised: bool = False) -> str:
    """A number, a column or a matrix. An `operand` is bracketed where it could be misread."""
    array = np.asarray(value, float)
    if array.size == 1:
        return _number(array.item(), digits, operand, raised)
    shown = array[: MOST_ENTRIES - 1] if len(array) > MOST_ENTRIES else array
    rows = [[_number(entry, digits) for entry in row] for row in shown.reshape(len(shown), -1).tolist()]
    if len(shown) < len(array):
        rows.append(["<mo>⋮</mo>"])
    cells = "".join(f"<mtr><mtd>{'</mtd><mtd>'.join(row)}</mtd></mtr>" for row in rows)
    return _fenced(f"<mtable>{cells}</mtable>", ' class="array"')
