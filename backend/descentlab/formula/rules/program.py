"""A rule as one tape, and the actions that lead the interpreter through it.

A register is a flat vector over parameters and runs, as those of `Step` are. A single number, such as βᵗ or
a norm, is worked out once for each run, in the register's first lanes, and is then spread over the rest.
"""

import math
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import IndexMatrix
from descentlab.formula.graph import NONE, ZERO, Graph
from descentlab.formula.rules.lowering import RuleLowering
from descentlab.formula.rules.reading import GIVEN, Rule, is_choice, move_of
from descentlab.formula.tape import Tape, assemble
from descentlab.formula.tree import Node

W, G, ETA, F, T, FIRST_CONSTANT = range(len(GIVEN) + 1)  # Registers.
_FIXED, _NUMBER, _VECTOR = range(3)  # What a node varies with: nothing, the step, or the parameter too.


class Action(IntEnum):
    """The first entry of a row (action, out, a, b)."""

    RUN_VECTORS = 0  # The instructions from a up to b.
    RUN_NUMBERS = auto()  # Likewise, in the first lanes.
    SPREAD = auto()  # The first lanes of out, over the rest.
    COPY = auto()  # Register a to out.
    DOT = auto()
    GRAD = auto()
    POWER = auto()  # A power that grows with t: a in the first update, and then b times what it was.


class Program(NamedTuple):
    tape: Tape  # Its first stage depends on the constants alone.
    actions: IndexMatrix
    update: int  # The register that is added to w.
    state: dict[str, int]  # The register of each name's last value.
    is_linear: bool  # In w, g and its memory, with the same factors at every step.


class _Builder(RuleLowering):
    """A node's phase counts the calls of `dot` or `grad` that must come before it, one after another."""

    variables: dict[str, int]

    def __init__(self, rule: Rule) -> None:
        names = [*GIVEN, *rule.constants, *rule.memory]
        graph = Graph(len(names))
        super().__init__(graph, dict(zip(names, graph.inputs, strict=True)), rule.source)
        self.inputs = dict(self.variables)
        self.calls: dict[tuple[str, int, int], int] = {}
        self.kinds = [_FIXED, _FIXED, _VECTOR, _VECTOR, *[_NUMBER] * 3, *[_FIXED] * len(rule.constants)]
        self.kinds += [_VECTOR if name in rule.vectors else _NUMBER for name in rule.memory]
        self.phases = [0] * len(self.kinds)
        self.move = ZERO
        for line in rule.lines:
            if line.name == "w":
                self.move = self.moved(line.tree)
            is_added = line.name == "w" and not is_choice(line.tree) and move_of(line.tree)
            self.variables[line.name] = (
                graph.add(self.inputs["w"], self.move) if is_added else self.lower(line.tree)
            )
        self.classify()

    def moved(self, tree: Node) -> int:
        """How far w has come in this update, once it is given this value."""
        if is_choice(tree):
            return self.choose(self.condition(tree), *map(self.moved, tree.parts[2:]))
        if move := move_of(tree):
            return self.graph.add(self.move, self.lower(move))
        return self.graph.subtract(self.lower(tree), self.inputs["w"])

    def lower(self, tree: Node) -> int:
        """A power such as βᵗ costs more than all the rest of Adam, so it is kept as a running product."""
        node, graph = super().lower(tree), self.graph
        name, base, exponent = graph.operations[node]
        if name != "power":
            return node
        self.classify()
        slope, first = self.growth(exponent)
        if self.kinds[base] != _FIXED or not (slope > 0 and first >= 0):
            return node
        return self.across("power", [graph.power(base, graph.number(each)) for each in (first, slope)])

    def growth(self, node: int) -> tuple[float, float]:
        """The slope of (t + a) / b, and its value at t = 1. NaN for anything else."""
        numbers, (factor, node) = self.graph.numbers, self.graph.split(node)
        name, a, b = self.graph.operations[node]
        if name == "divide" and numbers.get(b):
            factor, node = factor / numbers[b], a
            name, a, b = self.graph.operations[node]
        if name == "add" and self.inputs["t"] in (a, b):
            return factor, factor * (1 + numbers.get(a, numbers.get(b, math.nan)))
        return (factor, factor) if node == self.inputs["t"] else (math.nan, math.nan)

    def classify(self) -> None:
        for _, *parts in self.graph.operations[len(self.kinds) :]:
            operands = [part for part in map(int, parts) if part != NONE]
            self.kinds.append(max((self.kinds[part] for part in operands), default=_FIXED))
            self.phases.append(max((self.phases[part] for part in operands), default=0))

    def across(self, name: str, arguments: list[int]) -> int:
        call = name, arguments[0], arguments[-1]
        if call not in self.calls:
            self.classify()
            self.calls[call] = self.graph.new_input()
            self.kinds.append(_VECTOR if name == "grad" else _NUMBER)
            self.phases.append((name != "power") + max(self.phases[node] for node in arguments))
        return self.calls[call]

    def is_linear(self, rule: Rule) -> bool:
        if rule.given & {"f", "t"} or any(name == "dot" for name, *_ in self.calls):
            return False
        linear = {self.inputs[name] for name in ("w", "g", *rule.memory)} | set(self.calls.values())
        for node, (name, a, b) in enumerate(self.graph.operations):
            if a in linear or b in linear:
                both = a in linear and b in linear
                scaled = (name == "multiply" and not both) or (name == "divide" and b not in linear)
                if not (scaled or (name in ("add", "subtract") and both)):
                    return False
                linear.add(node)
        return all(point in linear for _, point, _ in self.calls) and self.move in linear

    def handed_on(self, ends: list[int], as_vectors: list[int]) -> tuple[set[int], set[int]]:
        """The nodes that one stage leaves for another, and those of them that must be spread."""
        handed, spread = set(ends), set(as_vectors)
        seen, waiting = {NONE}, list(ends)
        while waiting:
            if (node := waiting.pop()) in seen:
                continue
            seen.add(node)
            for operand in self.graph.operations[node][1:]:
                waiting.append(operand)
                if operand != NONE and self.kinds[operand] < self.kinds[node]:
                    handed |= {operand} - self.graph.numbers.keys()
                    if self.kinds[node] == _VECTOR:
                        spread.add(operand)
        return handed, {node for node in spread if self.kinds[node] == _NUMBER} - {self.inputs["eta"]}


@lru_cache(maxsize=32)
def program_of(rule: Rule) -> Program:
    builder = _Builder(rule)
    graph, kinds, phases, calls = builder.graph, builder.kinds, builder.phases, builder.calls
    last = {name: builder.variables[name] for name in rule.state}
    arguments = [node for _, *nodes in calls for node in map(int, nodes)]
    vectors = [builder.move, *arguments, *(last[name] for name in last if name in rule.vectors)]
    handed, spread = builder.handed_on([*vectors, *last.values()], vectors)
    inputs = [*graph.inputs, *calls.values()]
    outputs = sorted(handed.difference(inputs))
    # State that is given another's old value needs a copy of it, which storing the other leaves alone.
    memory = {builder.inputs[name] for name in rule.memory}
    copied = sorted(memory.intersection([builder.move, *last.values()]))

    def stage(kind: int, phase: int) -> list[int]:
        return [node for node in outputs if (kinds[node], phases[node]) == (kind, phase)]

    rounds = range(max(phases) + 1)
    stages = [stage(_FIXED, 0), *(stage(kind, phase) for phase in rounds for kind in (_NUMBER, _VECTOR))]
    stages[-1] += copied
    tape = assemble(graph, stages, more_inputs=list(calls.values()))
    places = [*inputs, *(node for nodes in stages for node in nodes)]
    register = {node: place for place, node in reversed(list(enumerate(places)))}
    stored = {node: place for place, node in enumerate(places)}
    actions: list[tuple[int, int, int, int]] = []
    for phase in rounds:
        first, middle, end = tape.ends[2 * phase : 2 * phase + 3]
        actions += [
            (Action[name.upper()], register[node], register[a], register[b])
            for (name, a, b), node in calls.items()
            if phases[node] == phase
        ]
        actions += [(Action.RUN_NUMBERS, 0, first, middle)] * (middle > first)
        actions += [(Action.SPREAD, register[node], 0, 0) for node in sorted(spread) if phases[node] == phase]
        actions += [(Action.RUN_VECTORS, 0, middle, end)] * (end > middle)
    actions += [(Action.COPY, register[builder.inputs[name]], stored[last[name]], 0) for name in rule.memory]
    state = {name: stored[node] for name, node in last.items()}
    table = np.array(actions, np.uint32).reshape(-1, 4)
    return Program(tape, table, stored[builder.move], state, builder.is_linear(rule))
