"""The one routine that runs every formula.

Products and sums are rounded separately, so a lane's result never depends on how many lanes there are, or
on which instructions were merged.
"""

import math

import numpy as np

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.intrinsics import invoke, with_columns
from descentlab.compiled.kernels import Callback, Kernel, inlined
from descentlab.compiled.numerics.floats import choose
from descentlab.formula.machine import BLOCK, Code, Machine
from descentlab.formula.transcendental import call_transcendental, transcendental


@inlined
def _execute(machine: Machine, r: Matrix, first: int, last: int, count: int, inline: bool) -> None:
    tape = machine.code
    lanes = range(np.uint64(count))
    for step in range(np.uint64(first), np.uint64(last)):
        code, out, a, b, c = tape[step, 0], tape[step, 1], tape[step, 2], tape[step, 3], tape[step, 4]
        if code == Code.ADD:
            for i in lanes:
                r[out, i] = r[a, i] + r[b, i]
        elif code == Code.SUBTRACT:
            for i in lanes:
                r[out, i] = r[a, i] - r[b, i]
        elif code == Code.MULTIPLY:
            for i in lanes:
                r[out, i] = r[a, i] * r[b, i]
        elif code == Code.DIVIDE:
            for i in lanes:
                r[out, i] = r[a, i] / r[b, i]
        elif code == Code.PRODUCT_PLUS:
            for i in lanes:
                r[out, i] = r[a, i] * r[b, i] + r[c, i]
        elif code == Code.PRODUCT_MINUS:
            for i in lanes:
                r[out, i] = r[a, i] * r[b, i] - r[c, i]
        elif code == Code.MINUS_PRODUCT:
            for i in lanes:
                r[out, i] = r[c, i] - r[a, i] * r[b, i]
        elif code == Code.PRODUCT_TIMES:
            for i in lanes:
                r[out, i] = r[a, i] * r[b, i] * r[c, i]
        elif code == Code.COPY:
            for i in lanes:
                r[out, i] = r[a, i]
        elif code == Code.SQRT:
            for i in lanes:
                r[out, i] = np.sqrt(r[a, i])
        elif code == Code.ABS:
            for i in lanes:
                r[out, i] = abs(r[a, i])
        elif code == Code.RELU:
            for i in lanes:
                r[out, i] = choose(r[a, i] < 0.0, 0.0, r[a, i])
        elif code == Code.SIGN:
            for i in lanes:
                r[out, i] = choose(r[a, i] > 0.0, 1.0, choose(r[a, i] < 0.0, -1.0, r[a, i]))
        elif code == Code.STEP:
            for i in lanes:
                r[out, i] = choose(r[a, i] > 0.0, 1.0, 0.0)
        elif code == Code.FLOOR:
            for i in lanes:
                r[out, i] = np.floor(r[a, i])
        elif code == Code.IS_ZERO:
            for i in lanes:
                r[out, i] = choose(r[a, i] == 0.0, 1.0, 0.0)
        elif code == Code.MULTIPLY_NO_NAN:
            for i in lanes:
                r[out, i] = choose(r[b, i] == 0.0, 0.0, r[a, i] * r[b, i])
        elif code == Code.MIN:
            for i in lanes:
                r[out, i] = choose((r[a, i] < r[b, i]) | math.isnan(r[a, i]), r[a, i], r[b, i])
        elif code == Code.MAX:
            for i in lanes:
                r[out, i] = choose((r[a, i] > r[b, i]) | math.isnan(r[a, i]), r[a, i], r[b, i])
        elif inline:
            transcendental(machine, r, int(step), count)
        else:
            call_transcendental(machine, int(step), count)


@Callback
def run_one_lane(machine: Machine, first: int, last: int, count: int) -> None:
    _execute(machine, with_columns(machine.registers, 1), first, last, 1, True)


@Callback
def run_arithmetic(machine: Machine, first: int, last: int, count: int) -> None:
    """For one lane of a tape with no costly instruction, which needn't load their constants."""
    _execute(machine, with_columns(machine.registers, 1), first, last, 1, False)


@Callback
def run_lanes(machine: Machine, first: int, last: int, count: int) -> None:
    if count == BLOCK == machine.registers.shape[1]:  # With a constant, the compiler unrolls every loop.
        _execute(machine, with_columns(machine.registers, BLOCK), first, last, BLOCK, False)
    else:
        _execute(machine, machine.registers, first, last, count, False)


@inlined
def run(machine: Machine, first: int, last: int, count: int) -> None:
    """Runs the instructions from `first` up to `last` on the first `count` lanes."""
    invoke(machine.runner, (machine, np.int64(first), np.int64(last), np.int64(count)))


@Kernel
def run_from_python(machine: Machine, first: int, last: int, count: int) -> None:
    run(machine, first, last, count)
