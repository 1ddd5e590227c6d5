"""A vector as a student types it: `(0.7, 4/5)`, `[1; 2]ᵀ`, `tensor([1., 2.])` or `x = 1, y = sqrt(2)`."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from descentlab.formula.formula import parse_function
from descentlab.formula.scanner import variable_name
from descentlab.formula.words import natural_order, stem_of
from descentlab.messages.errors import InputError

LOC = ("answer",)
_MOST_FORMULAS = 100
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_TIMES_TEN = re.compile(r"\s*[×x*·]\s*10\s*\^\s*[({]?\s*([-+]?\d+)(?:\s*[)}](?=\s*$))?")
_DECIMAL_COMMAS = re.compile(r"-?\d+(,\d+)?(,? +-?\d+(,\d+)?)*")
_RAISED = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_ALIKE = str.maketrans("−–⟨⟩（），≈:←\n\t\xa0", "--()(),===;  ")
_ANGLED = re.compile(r"<([^<>]*)>\s*$")
_TRANSPOSED = re.compile(r"(?<=[)\]])\s*(\^\s*T|ᵀ|'|T)$")
_PRINTED = re.compile(  # What NumPy, torch, R and TeX put around numbers.
    r"""(?:\b(?:np|torch|jnp)\.)?\b(?:[aA]rray|tensor|float\d*|c)(?=\() | Parameter\ containing:
    | ,\s*(?:dtype|device|requires_grad|grad_fn)\s*=[^,)]* | ^\s*\[1\](?=\ +[-\d])
    | \\(?:begin|end)\{\w*matrix\} | \\left | \\right | \$ | ["'](?=\w+["']:) | (?<=\w)["'](?=:)
    | (?<=[)\]])\.\s*$ | (?<=\d)(?:\.\.\.|…)""",
    re.VERBOSE,
)
_BETWEEN = re.compile(r",\s*;|\\\\|&|\band\b|(?<=[\d)]) +(?=[^\W\d]\w*'? *=)")
# What a name may be wrapped in: ∂f/∂x, f_x, x', x_new, x^(2).
_AROUND_NAME = re.compile(r"^(?:[∂d]\w+\s*/\s*[∂d]|[fgJL]_|new[ _])|(?:['′*]|_?(?:new|next)|\^.*)$")
_LINE_NAMES = (("b", "m"), ("b", "w"), ("intercept", "slope"), ("절편", "기울기"))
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
    # Between semicolons, a comma can only be a decimal mark.
    if len(pieces := _split(text, ";")) == count > 1:
        return [re.sub(r"(?<=\d),(?=\d)", ".", piece) for piece in pieces]
    if _DECIMAL_COMMAS.fullmatch(text) and len(text.split()) == count:
        return text.replace(", ", " ").replace(",", ".").split()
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


def _labelled(text: str, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The entries, and any names that are typed with them."""
    text = _ANGLED.sub(r"(\1)", text)
    text = _unwrapped(_BETWEEN.sub(";", without_wrapping(text)).strip("; "))
    count, first = len(names), text.partition("=")[0].strip()
    if (text.count("=") < 2 and first not in names) or len(_split(text, ",;")) == 1:
        # `w = (1, 2)`, `(y, x) = (2, 1)`, or working that ends in the answer.
        labels = _split(_unwrapped(first), ",;") if "=" in text else []
        pieces = _pieces(_unwrapped(text.rpartition("=")[2].strip("; ")), count)
        if len(pieces) == count or "=" not in text:
            are_names = len(labels) == count > 1 and all(label[0].isalpha() for label in labels)
            return pieces, labels if are_names else []
    pieces = _pieces(text, count)
    labels = [piece.partition("=")[0].strip() for piece in pieces if "=" in piece]
    return [piece.rpartition("=")[2].strip() for piece in pieces], labels


def without_wrapping(text: str) -> str:
    """Without what a program prints around its numbers, such as `tensor` and `dtype=float32`."""
    return _PRINTED.sub("", text).translate(_ALIKE)


def order_of(
    labels: list[str], parameters: Sequence[str], asked: Sequence[str]
) -> tuple[list[int], Sequence[str]] | None:
    """Where each parameter stands among the labels, and which naming of them the labels follow."""
    is_line = len(parameters) == 2 and parameters[0] == "intercept"
    namings = [asked, parameters, *(_LINE_NAMES if is_line else ())]
    bare = [_AROUND_NAME.sub("", label).strip() for label in labels]
    plain = [variable_name(label) or label for label in bare]
    stems = [stem_of(name) for name in plain]  # The x1 and y1 of the first step.
    for names in namings:
        for typed in (labels, bare, plain, stems):
            if sorted(typed) == sorted(names):
                return [typed.index(name) for name in names], names
    # θ0, θ1, … count through any parameters that have no such names of their own.
    names = sorted(plain, key=natural_order)
    counted = [[f"{stems[0]}{first + at}" for at in range(len(namings[0]))] for first in (0, 1)]
    if names in counted and not any(set(names) & set(naming) for naming in namings):
        return [plain.index(name) for name in names], names
    return None


def read_vector(
    text: str, parameters: Sequence[str], asked: Sequence[str] | None = None
) -> tuple[list[Entry], Sequence[str]]:
    """In `parameters` order, with the names to reply in: the student's, or those that were `asked` for."""
    names = asked or parameters
    listed = ", ".join(name[:40] for name in names[:8]) + ", …" * (len(names) > 8)
    pieces, labels = _labelled(text, names)
    if len(pieces) != len(names):
        if not all(re.search(r"\d", piece) for piece in pieces):  # Words aren't counted as numbers.
            raise InputError("step.numbers_alone", LOC, names=listed)
        raise InputError("step.wrong_count", LOC, given=len(pieces), count=len(names), names=listed)
    if sum(not _DECIMAL.fullmatch(piece) for piece in pieces) > _MOST_FORMULAS:
        raise InputError("step.too_many_formulas", LOC, limit=_MOST_FORMULAS)
    if labels:
        order = order_of(labels, parameters, names)
        if order is None:
            raise InputError("step.wrong_names", LOC, names=listed)
        pieces, names = [pieces[at] for at in order[0]], order[1]
    return [_entry(piece) for piece in pieces], names
