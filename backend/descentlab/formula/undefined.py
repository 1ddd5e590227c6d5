"""Names the operation that leaves a formula without a finite value or slope."""

import math
from collections.abc import Collection, Mapping

from descentlab.formula.functions import FUNCTIONS
from descentlab.formula.graph import ZERO, Graph, Lowering
from descentlab.formula.parser import slopes_of
from descentlab.formula.tree import Node, Source, walk
from descentlab.messages import say
from descentlab.messages.errors import InputError


def _cause(tree: Node, operands: list[float]) -> str:
    if tree.kind == "divisor" and operands[1] == 0:
        return "zero_divisor"
    if tree.kind == "power" and operands[0] == 0:
        return "zero_base"
    if tree.kind == "power" and operands[0] < 0 and not operands[1].is_integer():
        return "negative_base"
    return FUNCTIONS[tree.text].fault if tree.kind == "call" else "overflow"


class CheckedLowering(Lowering):
    """Refuses a part that is constant and not finite, such as 9^9^9 or ln(−1), and a division by 0."""

    def __init__(self, graph: Graph, variables: Mapping[str, int], source: Source) -> None:
        super().__init__(graph, variables)
        self.source = source

    def made(self, tree: Node, node: int, operands: tuple[int, ...]) -> None:
        numbers = self.graph.numbers
        divides = tree.kind == "divisor" or tree[:2] == ("call", "mod")
        if not math.isfinite(numbers.get(node, 0.0)) or (divides and operands[1] == ZERO):
            values = [numbers.get(operand, math.nan) for operand in operands]
            raise self.source.error(_cause(tree, values), tree.start, tree.end, value=values[0])


class _AtPoint(CheckedLowering):
    """With a number for every variable, lowering a tree evaluates it."""

    def __init__(self, source: Source, values: Mapping[str, float], parameters: Collection[str]) -> None:
        graph = Graph(0)
        super().__init__(graph, {name: graph.number(float(value)) for name, value in values.items()}, source)
        self.parameters = parameters
        self.steep: InputError | None = None

    def varies(self, tree: Node) -> bool:
        return any(node.kind == "variable" and node.text in self.parameters for node in walk(tree))

    def made(self, tree: Node, node: int, operands: tuple[int, ...]) -> None:
        super().made(tree, node, operands)
        values = [self.graph.numbers[operand] for operand in operands]
        if tree.kind == "power":
            if values[0] < 0 and self.varies(tree.parts[1]):
                raise self.source.error("negative_base", tree.start, tree.end, value=values[0])
            steep = values[0] == 0 and values[1] < 1
        elif tree.kind == "call" and len(operands) == 1:
            slope = Lowering(self.graph, {"u": operands[0]}).lower(slopes_of(tree.text)[0])
            steep = not math.isfinite(self.graph.numbers[slope])
        else:
            return
        if steep and self.steep is None and self.varies(tree.parts[0]):
            self.steep = self.source.error("no_slope", tree.start, tree.end, value=values[0])


def why_undefined(
    source: Source, tree: Node, values: Mapping[str, float], parameters: Collection[str]
) -> str:
    if not all(map(math.isfinite, values.values())):
        return say("formula.too_large")
    lowering = _AtPoint(source, values, parameters)
    try:
        lowering.lower(tree)
    except InputError as cause:
        return str(cause)
    return str(lowering.steep) if lowering.steep else say("formula.too_large")
