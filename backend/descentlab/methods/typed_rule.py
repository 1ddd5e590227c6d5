"""Runs a typed rule's program as the update of a run."""

import numpy as np

from descentlab.compiled.arrays import IndexMatrix, Matrix, Vector
from descentlab.compiled.kernels import Callback, inlined, routine
from descentlab.compiled.numerics.vectors import add_scaled
from descentlab.compiled.structs import Struct
from descentlab.formula.interpreter import run
from descentlab.formula.machine import Machine
from descentlab.formula.rules.program import ETA, FIRST_CONSTANT, Action, F, G, T, W
from descentlab.methods.step import Step, gradient_at
from descentlab.problems.objective import BATCH, GRADIENT

_NEGLIGIBLE = 1e-300  # A product would otherwise stay among the subnormal numbers, which are slow.


class TypedRule(Struct):
    machine: Machine
    actions: IndexMatrix
    constants: Vector
    noise: Vector  # That of this update's gradient, which `grad` adds too.
    fixed_end: int  # The instructions before this one depend on the constants alone.
    update: int  # Its register.


@routine
def _take_constants(own: TypedRule, count: int) -> None:
    for index in range(len(own.constants)):
        for i in range(count):
            own.machine.registers[FIRST_CONSTANT + index, i] = own.constants[index]
    run(own.machine, 0, own.fixed_end, count)


@routine
def _gradient_at(step: Step, own: TypedRule, out: int, point: int) -> None:
    """On the rows of this update."""
    r = own.machine.registers
    gradient_at(step, r[point], BATCH if step.probe.count else GRADIENT, r[out])
    add_scaled(r[out], 1.0, own.noise)


@inlined
def _dot(r: Matrix, out: int, a: int, b: int, width: int, count: int) -> None:
    """Summed in order, so that a lane of a sweep equals the single run."""
    if width == 1:
        total = 0.0
        for i in range(count):
            total += r[a, i] * r[b, i]
        r[out, 0] = total
        return
    for lane in range(width):
        r[out, lane] = 0.0
    for first in range(0, count, width):
        for lane in range(width):
            r[out, lane] += r[a, np.uint64(first + lane)] * r[b, np.uint64(first + lane)]


@inlined
def _spread(r: Matrix, out: int, width: int, count: int) -> None:
    if width == 1:
        number = r[out, 0]
        for i in range(count):
            r[out, i] = number
        return
    for first in range(width, count, width):
        for lane in range(width):
            r[out, np.uint64(first + lane)] = r[out, lane]


@inlined
def _follow(step: Step, own: TypedRule, width: int, count: int) -> None:
    machine, actions, r = own.machine, own.actions, own.machine.registers
    if step.number == 1:
        _take_constants(own, count)
    for i in range(count):
        r[W, i], r[G, i], r[ETA, i] = step.w[i], step.gradient[i], step.rate[i]
    for lane in range(width):
        r[F, lane], r[T, lane] = step.probe.loss[lane], step.number
    for row in range(len(actions)):
        action, out, a, b = actions[row, 0], actions[row, 1], actions[row, 2], actions[row, 3]
        if action == Action.RUN_VECTORS:
            run(machine, a, b, count)
        elif action == Action.RUN_NUMBERS:
            run(machine, a, b, width)
        elif action == Action.SPREAD:
            _spread(r, out, width, count)
        elif action == Action.COPY:
            for i in range(count):
                r[out, i] = r[a, i]
        elif action == Action.POWER:
            power = r[a, 0] if step.number == 1 else r[out, 0] * r[b, 0]
            power = 0.0 if abs(power) < _NEGLIGIBLE else power
            for lane in range(width):
                r[out, lane] = power
        elif action == Action.DOT:
            _dot(r, out, a, b, width, count)
        else:
            _gradient_at(step, own, out, a)
    update = np.uint64(own.update)
    for i in range(count):
        step.update[i] = r[update, i]


@Callback
def follow_rule(step: Step, own: TypedRule) -> None:
    width, count = len(step.probe.loss), len(step.w)
    if width == 1:  # With a constant 1, the compiler drops every loop over the lanes.
        _follow(step, own, 1, count)
    else:
        _follow(step, own, width, count)
