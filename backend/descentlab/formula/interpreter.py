"""The one routine that runs every formula, over `registers[register, lane]`.

An instruction is a row (code, out, a, b, c) of registers. `out` is never an operand as well, which lets
its loop vectorise. Products and sums are rounded separately, so a lane's result never depends on how many
lanes there are, or on which instructions were merged.
"""

import math
from enum import IntEnum, auto

import numpy as np

from descentlab.arrays import IndexMatrix, Matrix
from descentlab.compiled import elementary
from descentlab.compiled.floats import choose
from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import Callback, Kernel, inlined, routine
from descentlab.compiled.structs import Struct


class Code(IntEnum):
    ADD = 0
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    PRODUCT_PLUS = auto()  # a·b + c
    PRODUCT_MINUS = auto()  # a·b − c
    MINUS_PRODUCT = auto()  # c − a·b
    PRODUCT_TIMES = auto()  # a·b·c
    COPY = auto()
    SQRT = auto()
    ABS = auto()
    RELU = auto()
    SIGN = auto()
    STEP = auto()
    IS_ZERO = auto()
    GATE = auto()  # a·b, and 0 where b is 0 even if a isn't finite
    MIN = auto()
    MAX = auto()
    # From here on, an instruction costs more than a call does.
    EXP = auto()
    LN = auto()
    POWER = auto()
    SIN = auto()
    COS = auto()
    TANH = auto()
    SECH = auto()
    SIGMOID = auto()
    SOFTPLUS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    LOG2 = auto()
    LOG10 = auto()
    CBRT = auto()


class Machine(Struct):
    """A tape with registers of its own. `Tape.machine` makes one."""

    runner: int
    code: IndexMatrix
    registers: Matrix


@routine
def _by_libm(code: int, x: float) -> float:
    if code == Code.SIN:
        return math.sin(x)
    if code == Code.COS:
        return math.cos(x)
    if code == Code.TAN:
        return math.tan(x)
    if code == Code.ASIN:
        return math.asin(x)
    if code == Code.ACOS:
        return math.acos(x)
    if code == Code.ATAN:
        return math.atan(x)
    if code == Code.SINH:
        return math.sinh(x)
    if code == Code.COSH:
        return math.cosh(x)
    if code == Code.LOG2:
        return math.log2(x)
    if code == Code.LOG10:
        return math.log10(x)
    return np.cbrt(x)


@inlined
def _transcendental(machine: Machine, step: int, count: int) -> None:
    r, tape, at = machine.registers, machine.code, np.uint64(step)
    code, out, a, b = tape[at, 0], tape[at, 1], tape[at, 2], tape[at, 3]
    lanes = range(np.uint64(count))
    if code == Code.EXP:
        for i in lanes:
            r[out, i] = elementary.exp(r[a, i])
    elif code == Code.LN:
        for i in lanes:
            r[out, i] = elementary.log(r[a, i])
    elif code == Code.POWER:
        for i in lanes:
            r[out, i] = elementary.power(r[a, i], r[b, i])
    elif code == Code.TANH:
        for i in lanes:
            r[out, i] = elementary.tanh(r[a, i])
    elif code == Code.SECH:
        for i in lanes:
            r[out, i] = elementary.sech(r[a, i])
    elif code == Code.SIGMOID:
        for i in lanes:
            r[out, i] = elementary.sigmoid(r[a, i])
    elif code == Code.SOFTPLUS:
        for i in lanes:
            r[out, i] = elementary.softplus(r[a, i])
    else:
        reach, left = -1.0, True
        if code <= Code.COS:
            reach, left = elementary.TRIG_REACH, False
            for i in lanes:
                r[out, i] = elementary.turned_sine(r[a, i], code - Code.SIN.value)
                left |= abs(r[a, i]) > reach
        if left:
            for i in lanes:
                if not abs(r[a, i]) <= reach:
                    r[out, i] = _by_libm(code, r[a, i])


@inlined
def _execute(machine: Machine, r: Matrix, first: int, last: int, count: int) -> None:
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
                r[out, i] = math.sqrt(r[a, i])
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
        elif code == Code.IS_ZERO:
            for i in lanes:
                r[out, i] = choose(r[a, i] == 0.0, 1.0, 0.0)
        elif code == Code.GATE:
            for i in lanes:
                r[out, i] = choose(r[b, i] == 0.0, 0.0, r[a, i] * r[b, i])
        elif code == Code.MIN:
            for i in lanes:
                r[out, i] = choose((r[a, i] < r[b, i]) | math.isnan(r[a, i]), r[a, i], r[b, i])
        elif code == Code.MAX:
            for i in lanes:
                r[out, i] = choose((r[a, i] > r[b, i]) | math.isnan(r[a, i]), r[a, i], r[b, i])
        else:
            _transcendental(machine, int(step), count)


@Callback
def run_one_lane(machine: Machine, first: int, last: int, count: int) -> None:
    _execute(machine, machine.registers, first, last, 1)


@Callback
def run_lanes(machine: Machine, first: int, last: int, count: int) -> None:
    _execute(machine, machine.registers, first, last, count)


@inlined
def run(machine: Machine, first: int, last: int, count: int) -> None:
    """Runs the instructions from `first` up to `last` on the first `count` lanes."""
    invoke(machine.runner, (machine, np.int64(first), np.int64(last), np.int64(count)))


@Kernel
def run_from_python(machine: Machine, first: int, last: int, count: int) -> None:
    run(machine, first, last, count)
