"""Puts a rule's formulas into a graph."""

from descentlab.formula.functions import OF_RULES
from descentlab.formula.graph import ONE
from descentlab.formula.rules.reading import is_choice
from descentlab.formula.tree import Node
from descentlab.formula.undefined import CheckedLowering


class RuleLowering(CheckedLowering):
    def across(self, name: str, arguments: list[int]) -> int:
        """The node of `dot` or `grad`, which need all the parameters together, and so are no instructions."""
        raise NotImplementedError

    def lower(self, tree: Node) -> int:
        if is_choice(tree):
            return self.choose(self.condition(tree), *map(self.lower, tree.parts[2:]))
        if tree.kind != "call" or tree.text not in OF_RULES:
            return super().lower(tree)
        arguments = [self.lower(part) for part in tree.parts]
        if tree.text == "norm":
            return self.graph.apply("sqrt", self.across("dot", arguments * 2))
        return self.across(tree.text, arguments)

    def condition(self, choice: Node) -> int:
        """1 where it holds, and 0 elsewhere."""
        graph, relation = self.graph, choice.text
        left, right = map(self.lower, choice.parts[:2])
        excess = graph.subtract(right, left) if "<" in relation else graph.subtract(left, right)
        strictly, equal = graph.apply("step", excess), graph.apply("is_zero", excess)
        return equal if relation == "==" else graph.add(strictly, equal) if "=" in relation else strictly

    def choose(self, condition: int, chosen: int, otherwise: int) -> int:
        """The branch that isn't taken may be undefined."""
        graph = self.graph
        if condition in graph.numbers:
            return chosen if graph.numbers[condition] else otherwise
        taken = graph.apply("multiply_no_nan", chosen, condition)
        return graph.add(taken, graph.apply("multiply_no_nan", otherwise, graph.subtract(ONE, condition)))
