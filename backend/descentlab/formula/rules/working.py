"""One update worked through line by line, for the values that the engine doesn't keep."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.formula.graph import Graph
from descentlab.formula.rules.lowering import RuleLowering
from descentlab.formula.rules.reading import Line, Rule, is_choice
from descentlab.formula.tape import assemble


class Working(RuleLowering):
    variables: dict[str, int]

    def __init__(
        self, rule: Rule, values: Mapping[str, Any], gradient_at: Callable[[Vector], Vector]
    ) -> None:
        """`values` are those before the update. State that isn't among them is 0."""
        super().__init__(Graph(0), {}, rule.source)
        self._rule, self._gradient_at, self._size = rule, gradient_at, len(values["w"])
        self._values: dict[int, Any] = {}
        for name, value in (dict.fromkeys(rule.memory, 0.0) | dict(values)).items():
            self.variables[name] = self._input(value)

    def _input(self, value: Any) -> int:
        node = self.graph.new_input()
        self._values[node] = np.broadcast_to(value, self._size)
        return node

    def _evaluate(self, nodes: Sequence[int]) -> Matrix:
        tape = assemble(self.graph, [nodes], more_inputs=list(self._values))
        return tape.evaluate(np.array(list(self._values.values()), float), self._size)

    def _value(self, node: int) -> Vector:
        return self._evaluate([node])[0]

    def across(self, name: str, arguments: list[int]) -> int:
        first, *other = map(self._value, arguments)
        return self._input(first @ other[0] if other else self._gradient_at(first))

    def after(self, names: Sequence[str]) -> Matrix:
        """What these names hold once all the lines have run."""
        for line in self._rule.lines:
            self.variables[line.name] = self.lower(line.tree)
        return self._evaluate([self.variables[name] for name in names])

    def lines(self) -> Iterator[tuple[Line, Any]]:
        """Each with its value, and with only the branch that it took, if all the parameters took one."""
        for line in self._rule.lines:
            tree = line.tree
            if is_choice(tree) and not np.ptp(holds := self._value(self.condition(tree))):
                tree = tree.parts[2 if holds[0] else 3]
            value = self._value(self.lower(tree))
            self.variables[line.name] = self._input(value)
            yield line._replace(tree=tree), value if line.name in self._rule.vectors else value.item(0)
