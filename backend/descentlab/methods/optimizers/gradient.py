"""Plain gradient descent."""

from typing import Literal

from descentlab.compiled.kernels import Callback
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer, TorchCall
from descentlab.methods.step import Step


class GradientDescent(Optimizer):
    name: Literal["gd"] = "gd"
    label = Text("Gradient descent", "경사하강법")
    summary = Text("Steps against the gradient.", "기울기의 반대 방향으로 이동합니다.")
    authors, year = "Cauchy", 1847

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        for i in range(len(step.update)):
            step.update[i] = -step.rate[i] * step.gradient[i]

    def equation(self) -> Equation:
        return [("update", r"-$rate \cdot $g")]

    def torch(self) -> TorchCall:
        return TorchCall("SGD", {})

    def stability(self) -> float:
        return 2.0
