"""Descent along one axis at a time."""

from typing import Literal

from descentlab.compiled.kernels import Callback
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer
from descentlab.methods.step import Step


class CoordinateDescent(Optimizer):
    name: Literal["coordinate_descent"] = "coordinate_descent"
    label = Text("Coordinate descent", "좌표 하강법")
    summary = Text(
        "Moves one parameter at a time, in turn. An exact line search takes each to its own minimum.",
        "매개변수를 차례로 하나씩 움직입니다. 정확한 직선 탐색이면 각각을 그 축의 최소점으로 옮깁니다.",
    )
    authors, year = "Hildreth", 1957
    state = {"axis": "e"}
    first_rate = 1.0
    proximal = one_at_a_time = True

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        size, width = step.probe.w.shape
        step.coordinate = (step.number - 1) % size
        for i in range(size):
            for flat in range(i * width, (i + 1) * width):
                own.axis[flat] = i == step.coordinate
                step.update[flat] = -step.rate[flat] * step.gradient[flat] if i == step.coordinate else 0.0

    def equation(self) -> Equation:
        return [("update", r"-$rate \cdot $axis \cdot $g")]
