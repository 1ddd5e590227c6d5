"""Proves a formula convex on its domain by the rules of composition. Many convex formulas escape them."""

import math
from typing import NamedTuple

from descentlab.formula.graph import NONE, Graph


class _Shape(NamedTuple):
    """What is proved of a node. An affine one is both convex and concave, and its domain is convex too."""

    convex: bool = False
    concave: bool = False
    nonnegative: bool = False
    nonpositive: bool = False

    @property
    def affine(self) -> bool:
        return self.convex and self.concave

    def times(self, factor: float) -> "_Shape":
        return self if factor >= 0 else _Shape(self.concave, self.convex, self.nonpositive, self.nonnegative)

    def plus(self, other: "_Shape") -> "_Shape":
        return _Shape(*(mine and theirs for mine, theirs in zip(self, other, strict=True)))

    def maximum(self, other: "_Shape") -> "_Shape":
        return self.plus(other)._replace(concave=False, nonnegative=self.nonnegative or other.nonnegative)

    def valley(self) -> "_Shape":
        """Put into a function like |u|: convex, not negative, falling below 0 and rising above."""
        convex = self.affine or (self.convex and self.nonnegative) or (self.concave and self.nonpositive)
        return _Shape(convex, nonnegative=True)


def _power(base: _Shape, exponent: float) -> _Shape:
    whole = exponent.is_integer()
    if exponent < 0:
        return _Shape(
            base.concave and (not whole or base.nonnegative), nonnegative=not whole or base.nonnegative
        )
    if 0 < exponent < 1:
        return _Shape(concave=base.concave, nonnegative=True)
    if exponent > 1 and (exponent % 2 == 0 or base.nonnegative or (base.affine and not whole)):
        return base.valley()
    return _Shape()


def _shape(graph: Graph, node: int, shapes: list[_Shape]) -> _Shape:
    name, a, b = graph.operations[node]
    numbers = graph.numbers
    if a == NONE:
        value = numbers.get(node, math.nan)
        return _Shape(True, True, value >= 0, value <= 0)
    if node in graph.powers:
        return _power(shapes[graph.powers[node][0]], float(graph.powers[node][1]))
    first, second = shapes[a], shapes[b]
    match name:
        case "add" | "subtract":
            return first.plus(second.times(1 if name == "add" else -1))
        case "multiply" if a in numbers:
            return second.times(numbers[a])
        case "multiply" if a == b:
            return first.valley()
        case "divide" if b in numbers:
            return first.times(numbers[b])
        case "power" if b in numbers:
            return _power(first, numbers[b])
        case "power" if numbers.get(a, 0) > 0:
            return _Shape(second.times(math.log(numbers[a])).convex, nonnegative=True)
        case "exp" | "softplus" | "relu":
            return _Shape(first.convex, nonnegative=True)
        case "abs" | "cosh":
            return first.valley()
        case "sqrt":
            return _power(first, 0.5)
        case "ln" | "log2" | "log10":
            return _Shape(concave=first.concave)
        case "max":
            return first.maximum(second)
        case "min":
            return first.times(-1).maximum(second.times(-1)).times(-1)
    return _Shape()


def _shapes(graph: Graph, last: int) -> list[_Shape]:
    shapes: list[_Shape] = []
    for node in range(last + 1):
        shapes.append(_shape(graph, node, shapes))
    return shapes


def is_convex_by_rules(graph: Graph, output: int) -> bool:
    return _shapes(graph, output)[output].convex


def positive_nodes(graph: Graph) -> set[int]:
    """Those proved never to reach 0, as 1 + x² is."""
    shapes = _shapes(graph, len(graph.operations) - 1)
    positive = {node for node, value in graph.numbers.items() if value > 0}
    for node, (name, a, b) in enumerate(graph.operations):
        lifted = name == "add" and shapes[node].nonnegative and (a in positive or b in positive)
        if lifted or name in ("exp", "cosh"):
            positive.add(node)
    return positive
