"""A vector as a student types it: `(0.7, 4/5)`, `[1; 2]ᵀ`, `1 2 3` or `x = 1, y = sqrt(2)`."""

import math
import re
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from descentlab.formula.formula import parse_function, variable_name
from descentlab.messages.errors import InputError

LOC = ("answer",)
_MOST_FORMULAS = 100
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_TIMES_TEN = re.compile(r"\s*[×x*·]\s*10\s*\^\s*[({]?\s*([-+]?\d+)(?:\s*[)}](?=\s*$))?")
_RAISED = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_ALIKE = str.maketrans("−–⟨⟩（），≈\n\t", "--()(),=; ")
_TRANSPOSED = re.compile(r"(?<=[)\]])\s*(\^\s*T|ᵀ|'|T)$")
_DERIVATIVE = re.compile(r"[∂d]\w+\s*/\s*[∂d]")
_UNKNOWN = "q_999"  # The formula reader wants a variable.


class Entry(NamedTuple):
    value: float
    rounding: float = 0.0  # Half a unit of the last digit typed. 0 for a fraction or other formula.
    digits: int = 0  # Significant ones.


def _depths(text: str) -> list[int]:
    return list(accumulate((mark in "([{") - (mark in ")]}") for mark in text))


def _unwrapped(text: str) -> str:
    text = _TRANSPOSED.sub("", text.strip())
    depths = _depths(text)
    layers = min(len(text) - len(text.lstrip("([{")), len(text) - len(text.rstrip(")]}")))
    # Only brackets that stay open throughout enclose the whole: not those of (1)/(2).
    layers = min([layers, *depths[layers : len(text) - layers]])
    return text[layers : len(text) - layers].strip() if layers > 0 else text


def _split(text: str, marks: str) -> list[str]:
    """At the marks that stand outside all brackets."""
    cuts = [at for at, depth in enumerate(_depths(text)) if depth == 0 and text[at] in marks]
    pieces = (text[a + 1 : b].strip() for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True))
    return [piece for piece in pieces if piece]


def _pieces(text: str, count: int) -> list[str]:
    text = _unwrapped(text)
    if len(_split(text, ",;")) == 1:  # What stands before the last "=" is a name, or working.
        text = _unwrapped(text.rpartition("=")[2])
    # Between semicolons, a comma can only be a decimal mark.
    if len(pieces := _split(text, ";")) == count > 1:
        return [re.sub(r"(?<=\d),(?=\d)", ".", piece) for piece in pieces]
    pieces = _split(text, ",;")
    return _split(text, " ") if len(pieces) == 1 < count else pieces


def _entry(typed: str) -> Entry:
    text = _RAISED.sub(lambda raised: f"^({raised[0].translate(_LOWERED)})", _unwrapped(typed))
    if _DECIMAL.fullmatch(decimal := _TIMES_TEN.sub(r"e\1", text)):
        _, digits, exponent = Decimal(decimal).as_tuple()
        # A whole number is more often meant exactly than rounded, so it counts a digit less.
        whole = decimal.lstrip("+-").isdigit()
        entry = Entry(float(decimal), float(f"0.5e{exponent}"), len(digits) - whole)
    else:
        try:
            formula = parse_function(f"({text}) + 0*{_UNKNOWN}", LOC)
            values = set(formula.values([0.0, 1.0]).tolist()) if len(formula.inputs) == 1 else set()
            entry = Entry(values.pop() if len(values) == 1 else math.nan)
        except InputError:
            entry = Entry(math.nan)
    if not math.isfinite(entry.value + entry.rounding):
        raise InputError("step.not_a_number", LOC, text=typed[:40])
    return entry


def _name(label: str, parameters: tuple[str, ...]) -> str | None:
    label = _DERIVATIVE.sub("", label).strip()
    return label if label in parameters else variable_name(label)


def read_vector(text: str, parameters: tuple[str, ...]) -> list[Entry]:
    """In `parameters` order, even where the entries are named and in another."""
    pieces = _pieces(text.strip().translate(_ALIKE), len(parameters))
    if len(pieces) != len(parameters):
        names = ", ".join(name[:40] for name in parameters[:8]) + ", …" * (len(parameters) > 8)
        raise InputError("step.wrong_count", LOC, given=len(pieces), count=len(parameters), names=names)
    if sum(not _DECIMAL.fullmatch(piece) for piece in pieces) > _MOST_FORMULAS:
        raise InputError("step.too_many_formulas", LOC, limit=_MOST_FORMULAS)
    if any("=" in piece for piece in pieces):
        named = {_name(piece.partition("=")[0], parameters): piece for piece in pieces if "=" in piece}
        if named.keys() != set(parameters):
            raise InputError("step.wrong_names", LOC, names=", ".join(name[:40] for name in parameters[:8]))
        pieces = [named[name].rpartition("=")[2] for name in parameters]
    return [_entry(piece) for piece in pieces]
