"""From a graph to the instructions that the interpreter runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descentlab.compiled.arrays import IndexMatrix, Matrix
from descentlab.compiled.memory import aligned
from descentlab.formula.graph import NONE, Graph
from descentlab.formula.interpreter import run_arithmetic, run_from_python, run_lanes, run_one_lane
from descentlab.formula.machine import BLOCK, Code, Machine
from descentlab.runtime.lazy import cached_property

_CODES = {code.name.lower(): code.value for code in Code}
# What an operation becomes when it takes in a product as its first or its second operand.
_MERGED = {
    "add": ("product_plus", "product_plus"),
    "subtract": ("product_minus", "minus_product"),
    "multiply": ("product_times", "product_times"),
}
# Rough nanoseconds on one lane. Those from EXP on cost about what a call to libm does.
_COSTS = [
    {Code.DIVIDE: 4.0, Code.SQRT: 4.0, Code.POWER: 30.0}.get(code, 1.5 if code < Code.EXP else 12.0)
    for code in Code
]


@dataclass(frozen=True)
class Tape:
    """Registers hold the inputs, then the outputs in the order given, then constants and scratch values.

    Instructions `[0, ends[k])` write the outputs of stages 0 to k, and leave later ones alone. Outputs may
    be overwritten between runs. Instructions `[0, shared)` don't depend on a model's columns: while the
    parameters stay the same, a later run on no more lanes may start at `shared`.
    """

    code: IndexMatrix
    initial: Matrix  # registers × 1
    inputs: int
    outputs: int
    ends: tuple[int, ...]
    shared: int

    @property
    def nbytes(self) -> int:
        return self.code.nbytes + self.initial.nbytes

    @cached_property
    def _is_arithmetic(self) -> bool:
        return max(self.code[:, 0].tolist(), default=0) < Code.EXP

    def cost(self, stage: int) -> float:
        """Rough nanoseconds to run one lane through `stage`."""
        return 5.0 + sum(map(_COSTS.__getitem__, self.code[: self.ends[stage], 0].tolist()))

    def machine(self, lanes: int) -> Machine:
        """A machine of one lane runs a version of the interpreter that has no loops over lanes."""
        registers = aligned(len(self.initial), lanes)
        registers[:] = self.initial
        runner = run_lanes if lanes > 1 else run_arithmetic if self._is_arithmetic else run_one_lane
        return Machine(runner=runner.address, code=self.code, registers=registers)

    def evaluate(self, inputs: Matrix, lanes: int = BLOCK) -> Matrix:
        """Every output, as outputs × points, from inputs × points."""
        points = inputs.shape[1]
        machine = self.machine(lanes)
        results = np.empty((self.outputs, points))
        for first in range(0, points, lanes):
            count = min(lanes, points - first)
            machine.registers[: self.inputs, :count] = inputs[:, first : first + count]
            run_from_python(machine, 0, self.ends[-1], count)
            results[:, first : first + count] = machine.registers[self.inputs :][: self.outputs, :count]
        return results


class _Assembler:
    def __init__(self, graph: Graph, inputs: list[int], outputs: int) -> None:
        self.graph = graph
        self.uses = [0] * (len(graph.operations) + 1)  # The last entry takes the counts of NONE.
        self.registers = {node: position for position, node in enumerate(inputs)} | {NONE: 0}
        self.initial = [0.0] * (len(inputs) + outputs)
        self.scratch: set[int] = set()  # Nodes whose register is free after their last use.
        self.free: list[int] = []
        self.code: list[int] = []

    def discover(self, outputs: Sequence[int]) -> list[int]:
        """The operations that these outputs need and earlier ones didn't, in order. Counts their uses."""
        operations, uses, registers, numbers = (
            self.graph.operations,
            self.uses,
            self.registers,
            self.graph.numbers,
        )
        found, waiting = [], list(outputs)
        while waiting:
            node = waiting.pop()
            uses[node] += 1
            if uses[node] > 1 or node in registers:
                continue
            if node in numbers:
                registers[node] = len(self.initial)
                self.initial.append(numbers[node])
            else:
                found.append(node)
                waiting += operations[node][1:]
        return sorted(found)

    def merge(self, nodes: list[int]) -> list[tuple[int, str, int, int, int]]:
        """Instructions for `nodes`, where a product that is used once joins the operation that uses it."""
        operations, uses = self.graph.operations, self.uses
        products = {node for node in nodes if uses[node] == 1 and operations[node][0] == "multiply"}
        instructions, taken = [], set()
        for node in reversed(nodes):
            if node in taken:
                continue
            name, a, b = operations[node]
            if name in _MERGED and (a in products or b in products):
                product, other, side = (b, a, 1) if b in products else (a, b, 0)
                taken.add(product)
                instructions.append((node, _MERGED[name][side], *operations[product][1:], other))
            else:
                instructions.append((node, name, a, b, NONE))
        return instructions[::-1]

    def emit(self, nodes: list[int], places: dict[int, int], keep: bool = False) -> int:
        """`places` has the registers of those that are outputs. Returns how many instructions there are."""
        uses, registers, scratch, free = self.uses, self.registers, self.scratch, self.free
        for node, name, a, b, c in self.merge(nodes):
            out = places.get(node)
            if out is None:
                if not free:
                    free.append(len(self.initial))
                    self.initial.append(0.0)
                out = free.pop()
                if not keep:
                    scratch.add(node)
            registers[node] = out
            self.code += (_CODES[name], out, registers[a], registers[b], registers[c])
            for operand in (a, b, c):
                if operand in scratch:
                    uses[operand] -= 1
                    if not uses[operand]:
                        free.append(registers[operand])
        return len(self.code) // 5


def assemble(
    graph: Graph,
    stages: Sequence[Sequence[int]],
    parameters: int | None = None,
    more_inputs: Sequence[int] = (),
) -> Tape:
    """A tape for these outputs. With `parameters`, the inputs after that many are a model's columns."""
    inputs, outputs = [*graph.inputs, *more_inputs], sum(map(len, stages))
    assembler = _Assembler(graph, inputs, outputs)
    needed = [assembler.discover(stage) for stage in stages]
    shared = 0
    if parameters is not None:
        # Second derivatives are seldom wanted, so their share isn't worked out on every run.
        fixed = {node for nodes in needed[:2] for node in nodes if not graph.depends[node] >> parameters}
        shared = assembler.emit(sorted(fixed), {}, keep=True)
        needed = [[node for node in nodes if node not in fixed] for nodes in needed]
    ends, first = [], len(inputs)
    for stage, nodes in zip(stages, needed, strict=True):
        assembler.emit(nodes, {node: place for place, node in enumerate(stage, first)})
        for place, node in enumerate(stage, first):
            if assembler.registers[node] != place:
                assembler.code += (Code.COPY, place, assembler.registers[node], 0, 0)
        ends.append(len(assembler.code) // 5)
        first += len(stage)
    code = np.array(assembler.code, np.uint32).reshape(-1, 5)
    return Tape(code, np.array(assembler.initial)[:, None], len(inputs), outputs, tuple(ends), shared)
