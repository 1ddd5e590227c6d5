"""A small fully connected network with one output, or one for each of three or more classes."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.memory import aligned
from descentlab.compiled.structs import Struct
from descentlab.messages import Text
from descentlab.messages.errors import InputError
from descentlab.problems.regression.design import Design, DesignLayout
from descentlab.problems.regression.kernels.layers import ACTIVATIONS, Layers, layers_objective
from descentlab.problems.regression.kernels.task import Task
from descentlab.problems.regression.losses import FOR_CLASSES, FOR_NUMBERS
from descentlab.problems.regression.models.model import Model, Predictor
from descentlab.runtime.limits import limits
from descentlab.schema.modelling import parameter
from descentlab.tables.table import Table

_HIDDEN = ("problem", "model", "hidden")
_USUAL_TARGETS = (0.1, 30.0)  # The largest value of a target that needs no help.
# The standard deviation of a layer's weights, from its inputs and units. Its biases begin at 0.
_DEVIATIONS: dict[str, Callable[[int, int], float]] = {
    "zeros": lambda inputs, units: 0.0,
    "small": lambda inputs, units: 0.01,
    "xavier": lambda inputs, units: (2 / (inputs + units)) ** 0.5,
    "he": lambda inputs, units: (2 / inputs) ** 0.5,
}


class NetworkPredictor(Predictor):
    """Layer by layer, the parameters are the biases if `biased`, and then the inputs × units weights."""

    objective = layers_objective

    def __init__(self, design: Design, hidden: list[int], activation: str, init: str) -> None:
        super().__init__(design)
        self.activation, self.init, self.biased = activation, init, design.layout.constant
        outputs = design.selection.outputs
        self.shapes = list(
            zip([len(design.terms), *hidden], [*hidden, outputs], strict=True)
        )  # (inputs, units)
        self._counts = [(inputs + self.biased) * units for inputs, units in self.shapes]
        size = sum(self._counts)
        if size > limits().max_parameters:
            raise InputError("regression.network_size", _HIDDEN, limit=limits().max_parameters)
        self.parameters = tuple(
            f"w{layer}_{source}_{unit}" if source else f"b{layer}_{unit}"
            for layer, (inputs, units) in enumerate(self.shapes, 1)
            for source in range(1 - self.biased, inputs + 1)
            for unit in range(1, units + 1)
        )
        self.penalised = np.array([float(name.startswith("w")) for name in self.parameters])
        if outputs > 1:
            self.class_groups = np.arange(size - self._counts[-1], size).reshape(-1, outputs)
        self.smooth = activation != "relu"
        self.block = 128 if max(hidden) <= 8 else 64
        self.row_cost = 5 + 0.06 * size + sum(hidden) + 4 * (outputs - 1)
        self.hessian_row_cost = 0.025 * size**2 + (sum(hidden) + outputs) * (
            40 * len(self.shapes) + 0.3 * size
        )
        self._layout = np.array([*zip(*self.shapes, strict=True), np.cumsum([0, *self._counts[:-1]])])

    def context(self, task: Task) -> Struct:
        inputs, units, offsets = self._layout
        widest = max(count for _, count in self.shapes)
        buffers = aligned(6, len(units), task.block * widest + 8, make=np.empty)
        return Layers(
            task=task,
            activation=ACTIVATIONS.index(self.activation),
            biased=int(self.biased),
            inputs=inputs,
            units=units,
            offsets=offsets,
            values=buffers[0],
            slopes=buffers[1],
            deltas=buffers[2],
            input_tangents=buffers[3],
            value_tangents=buffers[4],
            delta_tangents=buffers[5],
            per_row=aligned(task.block, len(self.parameters), make=np.empty),
            transposed_weights=aligned(max(self._counts)),
            zeros=np.zeros(widest),
            one=np.ones(1),
        )

    def random_start(self, generator: np.random.Generator) -> Vector:
        return self._drawn(self.init, generator)

    def waking_start(self, seed: int) -> Vector:
        return self._drawn("xavier", np.random.default_rng(seed % 2**64))

    def _drawn(self, init: str, generator: np.random.Generator) -> Vector:
        if deviation := _DEVIATIONS.get(init):
            deviations = np.repeat([deviation(*shape) for shape in self.shapes], self._counts)
            return generator.normal(0.0, deviations * self.penalised)
        # As torch.nn.Linear draws it.
        bounds = np.repeat([inputs**-0.5 for inputs, _ in self.shapes], self._counts)
        return generator.uniform(-bounds, bounds)

    def starts(self, seed: int) -> Matrix | None:
        """No rate suits all layers while the output has far to grow, so it starts in the right units."""
        target = self.design.selection.target.spread
        is_usual = _USUAL_TARGETS[0] <= target.size <= _USUAL_TARGETS[1] or target.constant
        if is_usual or self.design.selection.choice.classifies or self.init in _DEVIATIONS:
            return None
        w = self.random_start(np.random.default_rng(seed % 2**64))
        output = w[-self._counts[-1] :]
        output *= 3 * target.deviation if self.biased else target.size
        output[0] += target.mean * self.biased
        return w[None]


class Network(Model):
    """Fully connected hidden layers, then one linear output, or one for each of three or more classes."""

    name: Literal["network"] = "network"
    hidden: list[PositiveInt] = parameter(
        [8],
        Text("The number of units in each hidden layer.", "각 은닉층의 유닛 수입니다."),
        min_length=1,
        fail_fast=True,
    )
    activation: Literal["tanh", "relu", "sigmoid", "softplus"] = parameter(
        "tanh", Text("The function that each hidden unit applies.", "각 은닉 유닛이 적용하는 함수입니다.")
    )
    init: Literal["uniform", "zeros", "small", "xavier", "he"] = parameter(
        "uniform",
        Text(
            "How the start is drawn. uniform is PyTorch's, within ±1/√inputs. The weights of small, xavier "
            "and he are normal, with a deviation of 0.01, √(2/(inputs + units)) and √(2/inputs).",
            "시작점을 뽑는 방법입니다. uniform은 PyTorch처럼 ±1/√입력 수 안에서 뽑습니다. "
            "small, xavier, he는 표준편차가 각각 0.01, √(2/(입력 수 + 유닛 수)), √(2/입력 수)인 "
            "정규분포에서 가중치를 뽑습니다.",
        ),
    )
    losses = FOR_NUMBERS + FOR_CLASSES
    label = Text("Neural network", "신경망")
    summary = Text(
        "Small, fully connected and not convex: the start decides where it ends.",
        "작은 완전 연결 신경망입니다. 볼록하지 않아 시작점에 따라 도착점이 달라집니다.",
    )

    def layout(self, scaling: str, intercept: bool) -> DesignLayout:
        if len(self.hidden) > limits().max_layers:
            raise InputError("regression.layers", _HIDDEN, limit=limits().max_layers)
        return DesignLayout(scaling, intercept)

    def predictor(self, design: Design, table: Table) -> Predictor:
        if not design.terms:
            raise InputError("regression.no_features", ("problem", "features"))
        return NetworkPredictor(design, self.hidden, self.activation, self.init)
