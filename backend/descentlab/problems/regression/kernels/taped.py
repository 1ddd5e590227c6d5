"""A typed formula, run from its tape with one row in each lane."""

from descentlab.compiled.arrays import IndexMatrix, Vector
from descentlab.compiled.kernels import Callback, inlined, routine, summing
from descentlab.compiled.numerics.dense import (
    View,
    at,
    copy_floats,
    fill_floats,
    submatrix,
    transpose,
    view_of,
)
from descentlab.compiled.numerics.packs import address_of
from descentlab.compiled.numerics.vectors import dot
from descentlab.compiled.structs import Struct
from descentlab.formula.interpreter import run
from descentlab.formula.machine import Machine
from descentlab.problems.objective import HESSIAN, LOSS, Probe
from descentlab.problems.regression.kernels.passes import PREDICTIONS, run_pass
from descentlab.problems.regression.kernels.task import Task


class Taped(Struct):
    """Registers hold the parameters, the features, the value, its gradient, and its `pairs`."""

    task: Task
    many: Machine
    one: Machine
    pairs: IndexMatrix
    shared: int  # Instructions that depend on the parameters alone.
    value_end: int
    gradient_end: int
    hessian_end: int
    value: int  # The register.


@inlined
def _machine(model: Taped, count: int) -> Machine:
    return model.one if count == 1 else model.many


@routine
def _predict(model: Taped, probe: Probe, rows: View, count: int, want: int, first: int) -> None:
    machine, size = _machine(model, count), len(probe.w)
    registers = view_of(machine.registers)
    fresh = first == 0 or count == 1
    if fresh:
        for i in range(size):
            fill_floats(at(registers, i, 0), count, probe.w[i, 0])
    transpose(submatrix(registers, size, 0), rows, count, model.value - size)
    end = model.hessian_end if want == HESSIAN else model.gradient_end
    run(machine, 0 if fresh else model.shared, model.value_end if want in (LOSS, PREDICTIONS) else end, count)
    copy_floats(address_of(model.task.predictions), at(registers, model.value, 0), count)


@routine
def _add_gradient(model: Taped, probe: Probe, rows: View, count: int, first: int) -> None:
    registers, slopes = _machine(model, count).registers, model.task.slopes[:count]
    for i in range(len(probe.w)):
        before = probe.gradient[i, 0] if first else 0.0
        probe.gradient[i, 0] = before + dot(slopes, registers[model.value + 1 + i])


@summing
def _weighted_dot(weights: Vector, a: Vector, b: Vector) -> float:
    total = 0.0
    for row in range(len(weights)):
        total += a[row] * b[row] * weights[row]
    return total


@routine
def _add_hessian(model: Taped, probe: Probe, rows: View, count: int) -> None:
    derivatives, size = _machine(model, count).registers[model.value + 1 :], len(probe.w)
    slopes, second_derivatives = model.task.slopes[:count], model.task.second_derivatives[:count]
    for i in range(size):
        for j in range(i, size):
            probe.curvature[i, j] += _weighted_dot(second_derivatives, derivatives[i], derivatives[j])
    for entry in range(len(model.pairs)):
        later, earlier = model.pairs[entry, 0], model.pairs[entry, 1]
        probe.curvature[earlier, later] += dot(slopes, derivatives[size + entry])


@routine
def _write_jacobian(model: Taped, probe: Probe, rows: View, count: int) -> None:
    registers = view_of(_machine(model, count).registers)
    for i in range(len(probe.w)):
        copy_floats(at(view_of(model.task.columns), i, 0), at(registers, model.value + 1 + i, 0), count)


@Callback
def taped_objective(model: Taped, probe: Probe, want: int) -> None:
    run_pass(model, probe, want, _predict, _add_gradient, _add_hessian, _write_jacobian)
