"""Exact derivatives, appended to a graph in reverse mode, so that a gradient costs a few values."""

from heapq import heappop, heappush

from descentlab.formula.graph import NONE, ONE, ZERO, Graph, Lowering, Operation
from descentlab.formula.parser import slopes_of

# A number times a node. Kept apart, the numbers along a chain are multiplied now and not on every step.
Term = tuple[float, int]
# What these cut off has no slope, however steep the function around them is: asin(min(x, 1)) beyond 1.
_CLAMPS = ("min", "max", "relu", "multiply_no_nan")


class Differentiator:
    """By the first `parameters` inputs of `graph`. The other inputs are data."""

    def __init__(self, graph: Graph, parameters: int) -> None:
        self.graph = graph
        self.parameters = parameters
        self._varying = (1 << parameters) - 1
        self._slopes: dict[int, list[tuple[int, float, int]]] = {}
        self._quotients: dict[int, Operation] = {}  # Differentiated as the powers that they equal.

    def gradient(self, output: int, count: int | None = None) -> list[int]:
        """The derivatives of `output` by the first `count` parameters, or by all."""
        graph = self.graph
        inputs = graph.inputs[: self.parameters if count is None else count]
        wanted = (1 << len(inputs)) - 1
        # For each node, the terms of the derivative of `output` by it, as node → number.
        adjoints = {output: {ONE: 1.0}}
        waiting = [-output]
        while waiting and -waiting[0] >= graph.inputs.stop:
            node = -heappop(waiting)
            factor, adjoint = self._total(adjoints.pop(node))
            for operand, slope_factor, slope in self.slopes(node) if factor else ():
                if graph.depends[operand] & wanted:
                    terms = adjoints.get(operand)
                    if terms is None:
                        terms = adjoints[operand] = {}
                        heappush(waiting, -operand)
                    term = self._chained(node, adjoint, slope)
                    terms[term] = terms.get(term, 0.0) + factor * slope_factor
        return [graph.scale(*self._total(adjoints[node])) if node in adjoints else ZERO for node in inputs]

    def _chained(self, node: int, adjoint: int, slope: int) -> int:
        if ONE in (adjoint, slope):
            return slope if adjoint == ONE else adjoint
        if self.graph.operations[node][0] in _CLAMPS:
            return self.graph.apply("multiply_no_nan", adjoint, slope)
        return self.graph.multiply(adjoint, slope)

    def hessian(self, gradient: list[int]) -> dict[tuple[int, int], int]:
        """The entries (i, j) with j ≤ i that aren't always zero."""
        return {
            (i, j): entry
            for i, slope in enumerate(gradient)
            for j, entry in enumerate(self.gradient(slope, i + 1))
            if entry != ZERO
        }

    def hessian_times(self, gradient: list[int], direction: list[int]) -> list[int]:
        """H·direction. Unlike all the entries of H, it takes only a few times the gradient's operations."""
        along = ZERO
        for slope, component in zip(gradient, direction, strict=True):
            if slope not in self.graph.numbers:
                along = self.graph.add(along, self.graph.multiply(slope, component))
        return self.gradient(along)

    def _total(self, terms: dict[int, float]) -> Term:
        if len(terms) == 1:
            ((node, factor),) = terms.items()
            return factor, node if factor else ONE
        graph = self.graph
        kept = [(factor, node) for node, factor in terms.items() if factor]
        if not kept:
            return 0.0, ONE
        common = kept[0][0] if all(abs(factor) == abs(kept[0][0]) for factor, _ in kept) else 1.0
        total = ZERO
        for factor, node in kept:
            if factor == -common and total != ZERO:
                total = graph.subtract(total, node)
            else:
                total = graph.add(total, node if factor == common else graph.scale(factor, node))
        return common, total

    def slopes(self, node: int) -> list[tuple[int, float, int]]:
        """Each operand that varies, with the derivative of `node` by it as a number and a node."""
        slopes = self._slopes.get(node)
        if slopes is None:
            graph = self.graph
            name, a, b = self._quotients.get(node) or graph.operations[node]
            if node in graph.powers:
                name, a, b = "whole_power", graph.powers[node][0], NONE
            slopes = self._slopes[node] = []
            for side, operand in enumerate((a, b)):
                if operand != NONE and graph.depends[operand] & self._varying:
                    factor, slope = self._slope(node, name, a, b, side)
                    inner, slope = graph.split(slope)
                    if factor * inner:
                        slopes.append((operand, factor * inner, slope))
        return slopes

    def _slope(self, node: int, name: str, a: int, b: int, side: int) -> Term:
        graph = self.graph
        if name == "add":
            return 1.0, ONE
        if name == "subtract":
            return -1.0 if side else 1.0, ONE
        if name == "multiply":
            return 1.0, a if side else b
        if name == "multiply_no_nan":  # Its second operand only ever jumps.
            return (0.0, ONE) if side else (1.0, b)
        if name == "whole_power":
            exponent = graph.powers[node][1]
            return float(exponent), graph.whole_power(a, exponent - 1)
        if name == "divide":
            inverse = graph.whole_power(b, -1)
            return (-1.0, graph.multiply(node, inverse)) if side else (1.0, inverse)
        if name == "power" and side:
            # aᵇ·ln a, which tends to 0 with a.
            return 1.0, graph.multiply(node, graph.apply("ln", graph.add(a, graph.apply("is_zero", a))))
        if name == "power":
            if b == ZERO:
                return 0.0, ONE
            factor, rest = graph.split(b)
            if b in graph.numbers and factor < 1:  # No slope at 0 either way, so a second power is spared.
                lowered = graph.divide(node, self._off_zero(a))
                self._quotients[lowered] = ("power", a, graph.number(factor - 1))
                return factor, lowered
            lowered = graph.power(self._off_zero(a), graph.subtract(b, ONE))
            return factor, graph.multiply(rest, lowered)
        argument = self._off_zero(a) if name in ("sqrt", "cbrt") else a
        return 1.0, Lowering(graph, {"u": argument, "v": b}).lower(slopes_of(name)[side])

    def _off_zero(self, base: int) -> int:
        """The base of a power, moved to 1 where a factor pins it to 0 whatever the parameters do nearby.

        The slope of (x/c)^b by c is 0 on a row with x = 0, where the chain rule alone gives ∞·0.
        """
        graph = self.graph
        moved, waiting, seen = base, [base], set()
        while waiting:
            node = waiting.pop()
            name, a, b = graph.operations[node]
            if node in seen or name == "number":
                continue
            seen.add(node)
            if name == "relu" or not graph.depends[node] & self._varying:
                moved = graph.add(moved, graph.apply("is_zero", node))
            elif name in ("min", "max") and ZERO in (a, b):
                beyond = graph.scale(1.0 if name == "min" else -1.0, b if a == ZERO else a)
                moved = graph.add(moved, graph.apply("step", beyond))
            elif name == "multiply":
                waiting += (a, b)
            elif name in ("divide", "power", "sqrt", "abs"):
                waiting.append(a)
        return moved
