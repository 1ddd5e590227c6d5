"""Sums and products with Σ and Π, written out term by term."""

from collections.abc import Callable, Mapping

from descentlab.formula.graph import Graph
from descentlab.formula.tree import Node, Source, number_at, walk
from descentlab.formula.undefined import CheckedLowering
from descentlab.runtime.limits import limits

_NODES_PER_CHARACTER = 4  # Written out, a formula may be a few times as long as one that can be typed.
_LARGEST_INDEX = 10**9


def counts_in(tree: Node) -> dict[str, Node]:
    """The names that a bound or an index depends on, such as n, but for the counters themselves."""
    series = [node for node in walk(tree) if node.kind == "series"]
    counters = {node.parts[0].text for node in series}
    places = [bound for node in series for bound in node.parts[1:3]]
    places += [node.parts[0] for node in walk(tree) if node.kind == "indexed"]
    names = (node for place in places for node in walk(place) if node.kind == "variable")
    return {node.text: node for node in names if node.text not in counters}


class _Writer:
    def __init__(
        self, source: Source, tree: Node, constants: Mapping[str, float], spelt: Callable[[str], str]
    ) -> None:
        self.source, self.constants, self.spelt = source, constants, spelt
        self.counters = {node.parts[0].text for node in walk(tree) if node.kind == "series"}
        self.nodes_left = self.most_nodes = _NODES_PER_CHARACTER * limits().max_formula_length
        self.whole = tree

    def value(self, tree: Node, counted: dict[str, int]) -> int:
        graph = Graph(0)
        numbers = {name: graph.number(float(value)) for name, value in self.constants.items()}
        node = CheckedLowering(graph, numbers, self.source).lower(self.write(tree, counted))
        value = graph.numbers[node]
        if not value.is_integer() or abs(value) > _LARGEST_INDEX:
            raise self.source.error("not_whole", tree.start, tree.end, value=value)
        return int(value)

    def write(self, node: Node, counted: dict[str, int]) -> Node:
        self.nodes_left -= 1
        if self.nodes_left < 0:
            raise self.source.error("too_many_terms", self.whole.start, self.whole.end, limit=self.most_nodes)
        if node.kind == "series":
            return self.series(node, counted)
        if node.kind == "indexed":
            if (index := self.value(node.parts[0], counted)) < 0:
                raise self.source.error("index_below_zero", node.start, node.end, value=index)
            return node._replace(kind="variable", text=self.spelt(f"{node.text}{index}"), parts=())
        if node.kind == "variable" and node.text in self.counters:
            if node.text not in counted:
                raise self.source.error("outside_its_sum", node.start, node.end)
            return number_at(counted[node.text], node)
        return node._replace(parts=tuple([self.write(part, counted) for part in node.parts]))

    def series(self, node: Node, counted: dict[str, int]) -> Node:
        counter, first, last, term = node.parts
        if counter.text in counted or counter.text in self.constants:
            raise self.source.error("counter_in_use", counter.start, counter.end)
        numbers = range(self.value(first, counted), self.value(last, counted) + 1)
        terms = tuple([self.write(term, counted | {counter.text: number}) for number in numbers])
        if len(terms) > 1:
            return Node("sum" if node.text == "sum" else "product", "", terms, node.start, node.end)
        return terms[0] if terms else number_at(int(node.text == "prod"), node)


def written_out(
    source: Source, tree: Node, constants: Mapping[str, float], spelt: Callable[[str], str]
) -> Node:
    """`spelt` gives a column's own name for one such as x1."""
    return _Writer(source, tree, constants, spelt).write(tree, {})
