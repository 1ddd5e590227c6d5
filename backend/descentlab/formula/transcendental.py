"""The interpreter's costly instructions."""

import numpy as np

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.kernels import inlined, routine
from descentlab.compiled.numerics import elementary, trigonometry
from descentlab.formula.machine import Code, Machine


@inlined
def _periodic(r: Matrix, code: int, out: int, a: int, count: int) -> None:
    lanes, any_far = range(np.uint64(count)), False
    if code == Code.TAN:
        for i in lanes:
            r[out, i] = trigonometry.tan(r[a, i])
            any_far |= abs(r[a, i]) > trigonometry.LARGEST_ANGLE
    else:
        for i in lanes:
            r[out, i] = trigonometry.shifted_sine(r[a, i], code == Code.COS)
            any_far |= abs(r[a, i]) > trigonometry.LARGEST_ANGLE
    if any_far:
        for i in lanes:
            x = r[a, i]
            if abs(x) > trigonometry.LARGEST_ANGLE:
                r[out, i] = np.sin(x) if code == Code.SIN else np.cos(x) if code == Code.COS else np.tan(x)


@inlined
def transcendental(machine: Machine, r: Matrix, step: int, count: int) -> None:
    tape, at = machine.code, np.uint64(step)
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
    elif code == Code.SINH:
        for i in lanes:
            r[out, i] = elementary.sinh(r[a, i])
    elif code == Code.COSH:
        for i in lanes:
            r[out, i] = elementary.cosh(r[a, i])
    elif code == Code.CBRT:
        for i in lanes:
            r[out, i] = elementary.cbrt(r[a, i])
    elif code == Code.ASIN:
        for i in lanes:
            r[out, i] = trigonometry.asin(r[a, i])
    elif code == Code.ACOS:
        for i in lanes:
            r[out, i] = trigonometry.acos(r[a, i])
    elif code == Code.ATAN:
        for i in lanes:
            r[out, i] = trigonometry.atan(r[a, i])
    elif code == Code.MOD:
        for i in lanes:
            r[out, i] = np.mod(r[a, i], r[b, i])
    elif code == Code.LOG2 or code == Code.LOG10:
        factor = elementary.TO_BASE_2 if code == Code.LOG2 else elementary.TO_BASE_10
        for i in lanes:
            r[out, i] = elementary.log_times(r[a, i], factor)
    else:
        _periodic(r, code, out, a, count)


@routine
def call_transcendental(machine: Machine, step: int, count: int) -> None:
    """One copy for all versions of the interpreter whose lanes make up for a call."""
    transcendental(machine, machine.registers, step, count)
