"""A formula on one line: as plain text, and as a Python expression for PyTorch."""

from collections.abc import Mapping
from enum import IntEnum, auto
from functools import reduce
from typing import NamedTuple

from descentlab.formula.display import with_values
from descentlab.formula.formula import Formula
from descentlab.formula.functions import FUNCTIONS, OF_RULES
from descentlab.formula.tree import Node, fold

_MOST_NESTED_CALLS = 4  # Python refuses brackets that are nested 200 deep.


class Binding(IntEnum):
    """How tightly a piece of text holds together, from the loosest."""

    SUM = auto()
    NEGATIVE = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class _Piece(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM
    varies: bool = True

    def at_least(self, binding: Binding) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def _arithmetic(node: Node, parts: list[_Piece], power: str) -> _Piece:
    """Brackets keep the order of the operations, and so their rounding."""
    first, *rest = parts
    varies = any(part.varies for part in parts)
    if node.kind == "power":
        return _Piece(
            first.at_least(Binding.ATOM) + power + rest[0].at_least(Binding.ATOM), Binding.POWER, varies
        )
    if node.kind == "negative":
        return _Piece("-" + first.at_least(Binding.PRODUCT), Binding.NEGATIVE, varies)
    if node.kind == "divisor":
        return first
    text = first.at_least(Binding.NEGATIVE)
    if node.kind == "sum":
        for part in rest:
            subtracted = part.binding == Binding.NEGATIVE
            text += f" - {part.text[1:]}" if subtracted else f" + {part.at_least(Binding.PRODUCT)}"
        return _Piece(text, Binding.SUM, varies)
    for factor, part in zip(node.parts[1:], rest, strict=True):
        text += ("/" if factor.kind == "divisor" else "*") + part.at_least(Binding.POWER)
    return _Piece(text, Binding.NEGATIVE if first.binding == Binding.NEGATIVE else Binding.PRODUCT, varies)


def _text(tree: Node, features: tuple[str, ...]) -> str:
    def combine(node: Node, parts: list[_Piece]) -> _Piece:
        if node.kind == "call":
            return _Piece(f"{node.text}({', '.join(part.text for part in parts)})")
        if parts:
            return _arithmetic(node, parts, "^")
        quoted = node.kind == "variable" and node.text in features and not node.text.isidentifier()
        return _Piece(f"`{node.text}`" if quoted else node.text)

    return fold(tree, combine).text


def formula_text(formula: Formula, values: Mapping[str, float] | None = None, digits: int = 6) -> str:
    """With every product and bracket spelt out. `values` are numbers to put in for parameters."""
    return _text(with_values(formula.tree, values, digits), formula.features)


def torch_expression(formula: Formula, code: Mapping[str, str]) -> str:
    """`code` has a float64 tensor for each input, such as `w[0]`. No typed text gets into the result."""
    return torch_code(formula.tree, code)


def torch_code(tree: Node, code: Mapping[str, str]) -> str:
    """A rule's own functions keep their names."""

    def call(name: str, parts: list[_Piece]) -> _Piece:
        tensors = [
            part.text if part.varies else f"torch.tensor({part.text}, dtype=torch.float64)" for part in parts
        ]
        if name in OF_RULES:
            return _Piece(f"{name}({', '.join(tensors)})")
        spell = FUNCTIONS[name].torch.format
        if len(tensors) > _MOST_NESTED_CALLS:
            later = ", ".join(f"so_far := {spell('so_far', tensor)}" for tensor in tensors[1:])
            return _Piece(f"[so_far := {tensors[0]}, {later}][-1]")
        return _Piece(reduce(spell, tensors) if len(tensors) > 1 else spell(*tensors))

    def combine(node: Node, parts: list[_Piece]) -> _Piece:
        match node.kind:
            case "number":
                return _Piece(repr(float(node.text)), varies=False)
            case "constant":
                return _Piece(f"torch.{node.text}", varies=False)
            case "variable":
                return _Piece(code[node.text])
            case "call":
                return call(node.text, parts)
            case "power" if node.parts[0][:2] == ("constant", "e"):
                return call("exp", parts[1:])
            case "power" if node.parts[1].kind == "number":
                parts[1] = parts[1]._replace(text=parts[1].text.removesuffix(".0"))
        return _arithmetic(node, parts, "**")

    return fold(tree, combine).text
