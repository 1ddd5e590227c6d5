"""A formula and its gradient as MathML, set as a textbook would set them."""

import re
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

from descentlab.formula.display import ELLIPSIS, shortened, shown_gradient, with_values
from descentlab.formula.formula import Formula
from descentlab.formula.printing import Binding
from descentlab.formula.spelling import GREEK
from descentlab.formula.tree import Node, fold

_NAME = re.compile(rf"({'|'.join(GREEK)}|[A-Za-z])(?:_?([0-9]+)|_([A-Za-z][A-Za-z0-9]*))?")
_MINUS = '<mo form="prefix">−</mo>'
_DOT = "<mo>·</mo>"
_GAP = '<mspace width="0.17em"></mspace>'
_CALLED = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "sign": "sgn"}
_FENCES = {"abs": "||", "floor": "⌊⌋"}
_POWER_ON_NAME = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "sech")


class _Piece(NamedTuple):
    """For a NEGATIVE piece, `markup` is what follows the sign."""

    markup: str
    binding: Binding = Binding.ATOM
    tall: bool = False
    opening: str = ""  # "digit", "fraction", "function" or "word": what it starts with.
    closing: str = ""
    arguments: str = ""  # Of a call, in their brackets.

    def row(self) -> str:
        return f"<mrow>{_MINUS if self.binding == Binding.NEGATIVE else ''}{self.markup}</mrow>"

    def fenced(self, left: str = "(", right: str = ")") -> "_Piece":
        fence = f'<mo stretchy="{str(self.tall).lower()}" lspace="0" rspace="0">{{}}</mo>'
        return _Piece(f"<mrow>{fence.format(left)}{self.row()}{fence.format(right)}</mrow>", tall=self.tall)

    def at_least(self, binding: Binding) -> "_Piece":
        return self if self.binding >= binding else self.fenced()


def _name_parts(name: str) -> tuple[str, str]:
    """The markup of a name's letter and of its index."""
    match = _NAME.fullmatch(name)
    if not match:
        return f"<mi>{escape(name)}</mi>", ""
    index = f"<mn>{match[2]}</mn>" if match[2] else f"<mi>{match[3]}</mi>" if match[3] else ""
    return f"<mi>{GREEK.get(match[1], match[1])}</mi>", index


def name_mathml(name: str) -> str:
    """One element, to go inside other markup."""
    letter, index = _name_parts(name)
    return f"<msub>{letter}{index}</msub>" if index else letter


def _number(text: str) -> _Piece:
    digits, _, exponent = text.lower().partition("e")
    if "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    markup = f"<mn>{digits if digits[:1].isalnum() else '0' + digits}</mn>"
    size = exponent.lstrip("+-0")
    if not size:
        return _Piece(markup, opening="digit", closing="digit")
    power = f"<msup><mn>10</mn><mn>{'−' if exponent[0] == '-' else ''}{size}</mn></msup>"
    return _Piece(power if digits == "1" else f"{markup}<mo>×</mo>{power}", Binding.PRODUCT, opening="digit")


def _side_by_side(factors: list[_Piece]) -> _Piece:
    if len(factors) == 1:
        return factors[0]
    first = factors[0].at_least(Binding.NEGATIVE)
    markup, last = first.markup, first
    for factor in (factor.at_least(Binding.PRODUCT) for factor in factors[1:]):
        meeting = (last.closing, factor.opening)
        if factor.opening == "digit" or meeting in (("digit", "fraction"), ("fraction", "fraction")):
            markup += _DOT
        elif "word" in meeting:
            markup += _DOT if last.closing != "digit" else _GAP
        elif "function" in meeting:
            markup += _GAP
        markup, last = markup + factor.markup, factor
    tall = any(factor.tall for factor in factors)
    return _Piece(markup, min(first.binding, Binding.PRODUCT), tall, first.opening, last.closing)


def _product(node: Node, parts: list[_Piece]) -> _Piece:
    """A divisor goes under what stands before it, so `1/2x` is seen to be ½·x."""
    groups: list[tuple[list[_Piece], list[_Piece]]] = [([], [])]
    for factor, part in zip(node.parts, parts, strict=True):
        if factor.kind != "divisor" and groups[-1][1]:
            groups.append(([], []))
        groups[-1][factor.kind == "divisor"].append(part)
    factors = []
    for above, below in groups:
        if below:
            top = _side_by_side(above)
            markup = f"<mfrac><mrow>{top.markup}</mrow>{_side_by_side(below).row()}</mfrac>"
            binding = Binding.NEGATIVE if top.binding == Binding.NEGATIVE else Binding.PRODUCT
            above = [_Piece(markup, binding, True, "fraction", "fraction")]
        factors += above
    return _side_by_side(factors)


def _sum(parts: list[_Piece]) -> _Piece:
    markup = parts[0].at_least(Binding.NEGATIVE).row()
    for part in parts[1:]:
        sign = "−" if part.binding == Binding.NEGATIVE else "+"
        markup += f"<mo>{sign}</mo>{part.at_least(Binding.NEGATIVE).markup}"
    return _Piece(markup, Binding.SUM, any(part.tall for part in parts))


def _power(node: Node, base: _Piece, exponent: _Piece) -> _Piece:
    below, above = node.parts
    if below.kind == "call" and below.text in _POWER_ON_NAME and above.text.isdigit():
        return base._replace(markup=f"<msup><mi>{below.text}</mi>{exponent.row()}</msup>{base.arguments}")
    base = base.at_least(Binding.ATOM)
    letter, index = _name_parts(below.text) if below.kind == "variable" else ("", "")
    tag, inside = ("msubsup", letter + index) if index else ("msup", base.row())
    return _Piece(f"<{tag}>{inside}{exponent.row()}</{tag}>", Binding.POWER, base.tall, base.opening)


def _call(name: str, parts: list[_Piece]) -> _Piece:
    tall = any(part.tall for part in parts)
    inside = _Piece("<mo>,</mo>".join(part.row() for part in parts), tall=tall)
    if name in _FENCES:
        return inside.fenced(*_FENCES[name])
    if name in ("sqrt", "cbrt"):
        root = "<msqrt>{}</msqrt>" if name == "sqrt" else "<mroot>{}<mn>3</mn></mroot>"
        return _Piece(root.format(inside.markup), Binding.POWER, tall)
    head = f"<mi>{_CALLED.get(name, name)}</mi>"
    if name.startswith("log"):
        head = f"<msub><mi>log</mi><mn>{name.removeprefix('log')}</mn></msub>"
    arguments = inside.fenced().markup
    return _Piece(head + arguments, Binding.POWER, tall, "function", "function", arguments)


def _combine(node: Node, parts: list[_Piece]) -> _Piece:
    match node.kind:
        case "number":
            return _number(node.text)
        case "constant" | "variable":
            edge = "" if node == ELLIPSIS or _NAME.fullmatch(node.text) else "word"
            return _Piece(name_mathml(node.text), opening=edge, closing=edge)
        case "sum":
            return _sum(parts)
        case "negative":
            return parts[0].at_least(Binding.PRODUCT)._replace(binding=Binding.NEGATIVE)
        case "product":
            return _product(node, parts)
        case "power":
            return _power(node, *parts)
        case "call":
            return _call(node.text, parts)
    return parts[0]


def _mathml(tree: Node) -> str:
    return f'<math displaystyle="true">{fold(tree, _combine).row()}</math>'


def formula_mathml(formula: Formula, values: Mapping[str, float] | None = None, digits: int = 6) -> str:
    """As it was read, without its head. `values` are numbers to put in for parameters."""
    return _mathml(shortened(with_values(formula.tree, values, digits) if values else formula.written))


def gradient_mathml(formula: Formula) -> list[str]:
    """The derivative by each parameter."""
    return [_mathml(tree) for tree in shown_gradient(formula)]
