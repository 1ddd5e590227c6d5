"""A formula as single operations, each made once. Operands always come before what is made of them.

Only exact rewritings are made here, so 0·ln x and x/x keep their domains.
"""

import copy
import math
import operator
from collections.abc import Callable, Mapping

from descentlab.formula.functions import ALL_FUNCTIONS, CONSTANTS
from descentlab.formula.tree import Node

NONE = -1  # In place of an operand.
ZERO, ONE = 0, 1  # The nodes of these numbers.
_LARGEST_PRODUCT = 16  # Higher powers would gather too much rounding as products.

Operation = tuple[str, int, int]

_VALUES: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "multiply_no_nan": operator.mul,
    "divide": operator.truediv,
    "power": math.pow,
} | {name: function.value for name, function in ALL_FUNCTIONS.items()}


def _fold(name: str, *arguments: float) -> float:
    try:
        return _VALUES[name](*arguments)
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError):
        return math.nan


def _scales_exactly(factor: float) -> bool:
    return abs(math.frexp(factor)[0]) == 0.5 and 1e-9 < abs(factor) < 1e9


class Graph:
    """A node is an index into `operations`. Nodes 2, 3, … are the inputs: parameters, then columns."""

    def __init__(self, inputs: int) -> None:
        self.inputs = range(2, 2 + inputs)
        self.operations: list[Operation] = [("number", NONE, NONE)] * 2 + [("input", NONE, NONE)] * inputs
        self.depends = [0, 0, *(1 << position for position in range(inputs))]  # A bit for each input.
        self.numbers = {ZERO: 0.0, ONE: 1.0}
        self.powers: dict[int, tuple[int, int]] = {}  # The base and exponent of a product that is a power.
        self._known: dict[Operation | float, int] = {0.0: ZERO, 1.0: ONE}

    def copy(self) -> "Graph":
        twin = object.__new__(Graph)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        return twin

    def new_input(self) -> int:
        """An input beyond `inputs`, by which nothing is differentiated."""
        self.operations.append(("input", NONE, NONE))
        self.depends.append(1 << len(self.inputs))
        return len(self.operations) - 1

    def number(self, value: float) -> int:
        node = self._known.get(value)
        if node is None:
            node = self._known[value] = len(self.operations)
            self.operations.append(("number", NONE, NONE))
            self.depends.append(0)
            self.numbers[node] = value
        return node

    def apply(self, name: str, a: int, b: int = NONE) -> int:
        operation = (name, a, b)
        node = self._known.get(operation)
        if node is None:
            depends = self.depends[a] if b == NONE else self.depends[a] | self.depends[b]
            if not depends:
                return self.number(_fold(name, *(self.numbers[part] for part in (a, b) if part != NONE)))
            node = self._known[operation] = len(self.operations)
            self.operations.append(operation)
            self.depends.append(depends)
        return node

    def add(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        return b if a == ZERO else self.apply("add", a, b)

    def subtract(self, a: int, b: int) -> int:
        return a if b == ZERO else self.apply("subtract", a, b)

    def multiply(self, a: int, b: int) -> int:
        if a in self.numbers:
            return self.scale(self.numbers[a], b)
        if b in self.numbers:
            return self.scale(self.numbers[b], a)
        return self.apply("multiply", a, b) if a < b else self.apply("multiply", b, a)

    def scale(self, factor: float, node: int) -> int:
        """The number stands first in the product, which is how `split` finds it."""
        if factor == -1:
            factor, node = self.split(node)
            factor = -factor
        return node if factor == 1 else self.apply("multiply", self.number(factor), node)

    def split(self, node: int) -> tuple[float, int]:
        """The node as a number times another node."""
        name, a, b = self.operations[node]
        if name == "number":
            return self.numbers[node], ONE
        return (self.numbers[a], b) if name == "multiply" and a in self.numbers else (1.0, node)

    def divide(self, a: int, b: int) -> int:
        if b in self.numbers and _scales_exactly(self.numbers[b]):
            return self.scale(1 / self.numbers[b], a)
        return self.apply("divide", a, b)

    def power(self, base: int, exponent: int) -> int:
        value = self.numbers.get(exponent)
        if value is None or base in self.numbers:
            return self.apply("power", base, exponent)
        if value == 0:
            return ONE if base in self.inputs else self.apply("power", base, ZERO)
        if value == 0.5:
            return self.apply("sqrt", base)
        if value.is_integer() and abs(value) <= _LARGEST_PRODUCT:
            return self.whole_power(base, int(value))
        return self.apply("power", base, exponent)

    def whole_power(self, base: int, exponent: int) -> int:
        if exponent in (0, 1):
            return base if exponent else ONE
        if exponent < 0:
            node = self.apply("divide", ONE, self.whole_power(base, -exponent))
        else:
            half = self.whole_power(base, exponent // 2)
            node = self.multiply(half, half)
            if exponent % 2:
                self.powers.setdefault(node, (base, exponent - 1))
                node = self.multiply(node, base)
        self.powers.setdefault(node, (base, exponent))
        return node


class Lowering:
    """Puts a tree into a graph. `variables` gives the node of each name."""

    def __init__(self, graph: Graph, variables: Mapping[str, int]) -> None:
        self.graph = graph
        self.variables = variables

    def made(self, tree: Node, node: int, operands: tuple[int, ...]) -> None:
        """Told of every operation that can fail. `tree` is the divisor, for a division."""

    def lower(self, tree: Node) -> int:
        graph, kind = self.graph, tree.kind
        if kind == "variable":
            return self.variables[tree.text]
        if kind == "number":
            return graph.number(float(tree.text))
        if kind == "constant":
            return graph.number(CONSTANTS[tree.text])
        if kind == "negative":
            return graph.scale(-1.0, self.lower(tree.parts[0]))
        node = self.lower(tree.parts[0])
        if len(tree.parts) == 1:
            operand, node = node, graph.apply(tree.text, node)
            self.made(tree, node, (operand,))
        for part in tree.parts[1:]:
            inverted = part.kind == "divisor" or (kind == "sum" and part.kind == "negative")
            a, b = node, self.lower(part.parts[0] if inverted else part)
            if kind == "sum":
                node = graph.subtract(a, b) if inverted else graph.add(a, b)
            elif kind == "product":
                node = graph.divide(a, b) if inverted else graph.multiply(a, b)
            elif kind == "call":
                node = graph.apply(tree.text, a, b)
            else:
                node = graph.apply("exp", b) if tree.parts[0][:2] == ("constant", "e") else graph.power(a, b)
            self.made(part if part.kind == "divisor" else tree, node, (a, b))
        return node
