"""Accelerated proximal descent."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter


class Fista(Optimizer):
    name: Literal["fista"] = "fista"
    label = Text("FISTA", "FISTA")
    summary = Text(
        "Proximal descent from a point ahead, with momentum that grows. An L1 penalty gives exact zeros.",
        "한 발 앞선 점에서 근접 경사하강을 하며 모멘텀을 점점 키웁니다. L1 규제에서 정확한 0이 나옵니다.",
    )
    authors, year = "Beck and Teboulle", 2009
    state = {"s": "s", "y": "y"}
    scalars = {"theta": r"\theta", "beta": r"\beta"}
    proximal = looks_ahead = True
    restart: bool = parameter(
        False,
        Text(
            "Drops the momentum after a move that went uphill, which removes the ripples.",
            "오르막으로 움직인 뒤에는 모멘텀을 버려 손실의 출렁임을 없앱니다.",
        ),
    )

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        uphill = 0.0  # O'Donoghue and Candès's test, of the last move.
        for i in range(len(step.update) if own.restart else 0):
            uphill += (own.y[i] - step.w[i]) * step.update[i]
        for i in range(len(step.update)):
            own.s[i] = step.update[i]
            own.y[i] = step.w[i] + own.beta * own.s[i]
            step.update[i] = own.beta * own.s[i] - step.rate[i] * step.gradient[i]
        own.theta = 1.0 if uphill > 0.0 else (1.0 + math.sqrt(1.0 + 4.0 * own.theta**2)) / 2.0
        own.beta = step.lookahead = 2.0 * (own.theta - 1.0) / (1.0 + math.sqrt(1.0 + 4.0 * own.theta**2))

    def equation(self) -> Equation:
        return [
            ("y", r"$w + $beta_old \cdot $s"),
            ("theta", r"\frac{1 + \sqrt{1 + 4 \cdot {$theta_old}^2}}{2}"),
            ("beta", r"\frac{2 \cdot \left($theta - 1\right)}{1 + \sqrt{1 + 4 \cdot {$theta}^2}}"),
            ("update", r"$beta_old \cdot $s - $rate \cdot $g"),
        ]

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        is_fresh = scalars["theta"] == 1
        return [(name, "1" if name == "theta" and is_fresh else line) for name, line in self.equation()]

    def stability(self) -> float:
        return 4 / 3  # Nesterov's, as the momentum tends to 1.

    def needs_own_lane(self) -> bool:
        return self.restart
