"""A fully connected network. A layer's parameters are its biases, and then its inputs × units weights.

For each layer, the buffers hold one block as rows × units.
"""

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.compiled.kernels import Callback, inlined, routine
from descentlab.compiled.numerics.dense import (
    View,
    at,
    dot_rows,
    fill_floats,
    multiply,
    scale_rows,
    submatrix,
    transpose,
    transposed,
    view_at,
    view_of,
)
from descentlab.compiled.numerics.elementary import log1p, sigmoid, tanh
from descentlab.compiled.numerics.floats import choose
from descentlab.compiled.numerics.packs import FLOAT, address_of, read
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import Probe
from descentlab.problems.regression.kernels.passes import run_pass
from descentlab.problems.regression.kernels.softmax import bend_slopes
from descentlab.problems.regression.kernels.task import Task

ACTIVATIONS = ("tanh", "relu", "sigmoid", "softplus")
_TANH, _RELU, _SIGMOID, _SOFTPLUS = range(len(ACTIVATIONS))


class Layers(Struct):
    task: Task
    activation: int
    biased: int
    inputs: Integers  # For each layer, the output layer last.
    units: Integers
    offsets: Integers  # Where each layer's parameters begin.
    values: Matrix  # Of the activations.
    slopes: Matrix  # Of the activations.
    deltas: Matrix  # Derivatives by each unit's input.
    # For the Hessian: the derivatives of the units' inputs, activations and deltas by one unit's input.
    input_tangents: Matrix
    value_tangents: Matrix
    delta_tangents: Matrix
    per_row: Matrix  # block × parameters
    transposed_weights: Vector  # One layer's weights, transposed.
    zeros: Vector
    one: Vector


@inlined
def _activation(kind: int, z: float) -> tuple[float, float]:
    """The value and the slope."""
    if kind == _TANH:
        value = tanh(z)
        return value, 1.0 - value * value
    if kind == _RELU:
        return choose(z <= 0.0, 0.0, z), choose(z > 0.0, 1.0, 0.0)
    value = sigmoid(z)
    return value, value * (1.0 - value)


@inlined
def _second_over_first_derivative(kind: int, value: float, slope: float) -> float:
    if kind == _TANH:
        return -2.0 * value
    if kind == _RELU:
        return 0.0
    return 1.0 - (2.0 * value if kind == _SIGMOID else slope)


@inlined
def _activate_as(kind: int, values: Vector, slopes: Vector, size: int) -> None:
    for i in range(size):
        values[i], slopes[i] = _activation(kind, values[i])


@inlined
def _activate_softplus(values: Vector, slopes: Vector, size: int) -> None:
    """In two loops: one would be too long for the processor to overlap its iterations."""
    for i in range(size):
        slopes[i] = sigmoid(-abs(values[i]))
    for i in range(size):
        z, lesser = values[i], slopes[i]
        values[i], slopes[i] = choose(z > 0.0, z, 0.0) - log1p(-lesser), choose(z > 0.0, 1.0 - lesser, lesser)


@inlined
def _activate(net: Layers, layer: int, count: int) -> None:
    # Whole packs of either width, since a scalar remainder would cost more than the spare elements do.
    values, slopes, size = net.values[layer], net.slopes[layer], (count * net.units[layer] + 7) & -8
    fill_floats(address_of(values) + count * net.units[layer] * FLOAT, size - count * net.units[layer], 0.0)
    if net.activation == _TANH:
        _activate_as(_TANH, values, slopes, size)
    elif net.activation == _RELU:
        _activate_as(_RELU, values, slopes, size)
    elif net.activation == _SIGMOID:
        _activate_as(_SIGMOID, values, slopes, size)
    else:
        _activate_softplus(values, slopes, size)


@inlined
def _of(net: Layers, buffers: Matrix, layer: int) -> View:
    return view_at(at(view_of(buffers), layer, 0), net.units[layer])


@inlined
def _incoming(net: Layers, rows: View, layer: int) -> View:
    return _of(net, net.values, layer - 1) if layer else rows


@inlined
def _parameters(net: Layers, first: int, layer: int) -> View:
    """A layer's part of anything that is laid out like the parameters, from the address `first`."""
    return view_at(first + net.offsets[layer] * FLOAT, net.units[layer])


@routine
def _forward(net: Layers, probe: Probe, layer: int, out: View, incoming: View, count: int, bias: int) -> None:
    parameters = _parameters(net, address_of(probe.w), layer)
    start = view_at(parameters.start if bias else address_of(net.zeros), 0)
    weights = submatrix(parameters, net.biased, 0)
    if net.units[layer] == 1:
        dot_rows(out.start, read(start.start), incoming, weights.start, count, net.inputs[layer])
    else:
        multiply(out, start, incoming, weights, count, net.inputs[layer], net.units[layer])


@routine
def _backward(net: Layers, probe: Probe, layer: int, deltas: Matrix, count: int) -> None:
    """From the deltas of `layer` to those of the layer before it."""
    inputs, units = net.inputs[layer], net.units[layer]
    weights = submatrix(_parameters(net, address_of(probe.w), layer), net.biased, 0)
    out, after = _of(net, deltas, layer - 1), _of(net, deltas, layer)
    if units == 1:
        scale_rows(out, after.start, _of(net, net.slopes, layer - 1), weights.start, count, inputs)
        return
    transposed_weights = view_at(address_of(net.transposed_weights), inputs)
    transpose(transposed_weights, weights, inputs, units)
    multiply(out, view_at(address_of(net.zeros), 0), after, transposed_weights, count, units, inputs)
    before, slopes = deltas[layer - 1], net.slopes[layer - 1]
    for i in range(count * inputs):
        before[i] *= slopes[i]


@routine
def _add_products(
    net: Layers, layer: int, out: View, incoming: View, deltas: View, count: int, width: int, bias: int
) -> None:
    """out += [bias, incoming]ᵀ·deltas: a layer's gradient, when `width` is its number of units."""
    if bias:
        multiply(out, out, View(address_of(net.one), 0, 0), deltas, 1, count, width)
    out = submatrix(out, net.biased, 0)
    if out.down == FLOAT:  # One column is better taken as one row.
        multiply(out, out, transposed(deltas), incoming, 1, count, net.inputs[layer])
    else:
        multiply(out, out, transposed(incoming), deltas, net.inputs[layer], count, width)


@routine
def _predict(net: Layers, probe: Probe, rows: View, count: int, _want: int, _first: int) -> None:
    last = len(net.units) - 1
    for layer in range(last):
        _forward(
            net, probe, layer, _of(net, net.values, layer), _incoming(net, rows, layer), count, net.biased
        )
        _activate(net, layer, count)
    outputs = net.units[last]
    out = _of(net, net.values, last) if outputs > 1 else view_at(address_of(net.task.predictions), 1)
    _forward(net, probe, last, out, _incoming(net, rows, last), count, net.biased)
    if outputs > 1:
        transpose(view_of(net.task.scores), out, count, outputs)


@routine
def _propagate(net: Layers, probe: Probe, count: int) -> None:
    last = len(net.units) - 1
    if net.units[last] > 1:
        slopes = transposed(view_of(net.task.score_slopes))
        transpose(transposed(_of(net, net.deltas, last)), slopes, count, net.units[last])
    else:
        for row in range(count):
            net.deltas[last, row] = net.task.slopes[row]
    for layer in range(last, 0, -1):
        _backward(net, probe, layer, net.deltas, count)


@routine
def _add_gradient(net: Layers, probe: Probe, rows: View, count: int, first: int) -> None:
    if first == 0:
        fill_floats(address_of(probe.gradient), len(probe.w), 0.0)
    _propagate(net, probe, count)
    for layer in range(len(net.units)):
        out, deltas = _parameters(net, address_of(probe.gradient), layer), _of(net, net.deltas, layer)
        _add_products(
            net, layer, out, _incoming(net, rows, layer), deltas, count, net.units[layer], net.biased
        )


@routine
def _add_per_row(net: Layers, layer: int, incoming: View, deltas: Matrix, count: int, bias: int) -> None:
    """As for the gradient, but each row's share is kept apart."""
    for row in range(count):
        out = _parameters(net, at(view_of(net.per_row), row, 0), layer)
        own = submatrix(_of(net, deltas, layer), row, 0)
        _add_products(net, layer, out, submatrix(incoming, row, 0), own, 1, net.units[layer], bias)


@routine
def _write_jacobian(net: Layers, probe: Probe, rows: View, count: int) -> None:
    class_slopes = net.task.score_slopes
    fill_floats(address_of(class_slopes), class_slopes.size, 0.0)
    fill_floats(address_of(class_slopes) if len(class_slopes) else address_of(net.task.slopes), count, 1.0)
    _propagate(net, probe, count)
    fill_floats(address_of(net.per_row), count * len(probe.w), 0.0)
    for layer in range(len(net.units)):
        _add_per_row(net, layer, _incoming(net, rows, layer), net.deltas, count, net.biased)
    transpose(view_of(net.task.columns), view_of(net.per_row), count, len(probe.w))


@routine
def _take_tangents(net: Layers, probe: Probe, first: int, unit: int, count: int) -> None:
    """Pearlmutter's R-operator, along one unit's input in the layer `first`."""
    last = len(net.units) - 1
    fill_floats(address_of(net.input_tangents[first]), count * net.units[first], 0.0)
    for row in range(count):
        net.input_tangents[first, row * net.units[first] + unit] = 1.0
    for layer in range(first, last):
        for i in range(count * net.units[layer]):
            net.value_tangents[layer, i] = net.slopes[layer, i] * net.input_tangents[layer, i]
        out = _of(net, net.input_tangents, layer + 1)
        _forward(net, probe, layer + 1, out, _of(net, net.value_tangents, layer), count, 0)
    task, moves, out_tangents = net.task, net.input_tangents[last], net.delta_tangents[last]
    if net.units[last] > 1:
        bend_slopes(task.scores, count, task.full_weight, moves, out_tangents)
    else:
        for row in range(count):
            out_tangents[row] = task.second_derivatives[row] * moves[row]
    for layer in range(last - 1, first - 1, -1):
        _backward(net, probe, layer + 1, net.delta_tangents, count)
        for i in range(count * net.units[layer]):
            ratio = _second_over_first_derivative(net.activation, net.values[layer, i], net.slopes[layer, i])
            net.delta_tangents[layer, i] += ratio * net.deltas[layer, i] * net.input_tangents[layer, i]


@routine
def _add_hessian(net: Layers, probe: Probe, rows: View, count: int) -> None:
    """A unit's weights all act through its input, so the tangents along that give all their rows."""
    _propagate(net, probe, count)
    size, curvature = len(probe.w), view_of(probe.curvature)
    for first in range(len(net.units)):
        offset, units = net.offsets[first], net.units[first]
        for unit in range(units):
            _take_tangents(net, probe, first, unit, count)
            fill_floats(address_of(net.per_row), count * size, 0.0)
            for layer in range(first, len(net.units)):
                _add_per_row(net, layer, _incoming(net, rows, layer), net.delta_tangents, count, net.biased)
                if layer > first:
                    _add_per_row(net, layer, _of(net, net.value_tangents, layer - 1), net.deltas, count, 0)
            out = View(at(curvature, offset + unit, offset), units * curvature.down, curvature.across)
            tangents = submatrix(view_of(net.per_row), 0, offset)
            _add_products(
                net, first, out, _incoming(net, rows, first), tangents, count, size - offset, net.biased
            )


@Callback
def layers_objective(net: Layers, probe: Probe, want: int) -> None:
    run_pass(net, probe, want, _predict, _add_gradient, _add_hessian, _write_jacobian)
