"""Plain gradient descent."""

from typing import Literal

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
