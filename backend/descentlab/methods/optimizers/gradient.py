"""Plain gradient descent."""

import math
from typing import Literal

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.compiled.kernels import Callback
from descentlab.messages import Text
from descentlab.methods.decay import WithDecay, decayed_gradient
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import TorchCall
from descentlab.methods.step import Step


class GradientDescent(WithDecay):
    name: Literal["gd"] = "gd"
    label = Text("Gradient descent", "경사하강법")
    summary = Text("Steps against the gradient.", "기울기의 반대 방향으로 이동합니다.")
    authors, year = "Cauchy", 1847
    proximal = True

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        decay = own.weight_decay
        for i in range(len(step.update)):
            step.update[i] = -step.rate[i] * decayed_gradient(step, i, decay)

    def text(self) -> str:
        return self._text("w = w - eta g")

    def torch(self) -> TorchCall:
        return self._torch("SGD", {})

    def stability(self) -> float | None:
        return None if self.weight_decay else 2.0

    def contraction(self, rate: float, curvatures: Vector) -> Vector:
        return np.abs(1 - rate * curvatures)

    def searched_bound(self, condition: float) -> tuple[float, float]:
        """Kantorovich's bound is on the Hessian's norm, which is within √κ of the distance."""
        return math.sqrt(condition), (condition - 1) / (condition + 1)
