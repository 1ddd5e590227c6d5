"""The conditional gradient method, which needs no projection."""

from typing import Literal

from descentlab.compiled.kernels import Callback
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer, RateUnit
from descentlab.methods.step import Step
from descentlab.problems.proximal.operator import lowest_corner


class FrankWolfe(Optimizer):
    name: Literal["frank_wolfe"] = "frank_wolfe"
    label = Text("Frank-Wolfe", "프랭크-울프법")
    summary = Text(
        "Moves towards the allowed point s where the tangent plane is lowest. Needs a bounded constraint.",
        "허용 영역에서 접평면이 가장 낮은 점 s를 향해 이동합니다. 유계인 제약 조건이 필요합니다.",
    )
    authors, year = "Frank and Wolfe", 1956
    state = {"s": "s"}
    scalars = {"gap": r"\text{gap}", "gamma": r"\gamma"}
    rate_unit = RateUnit.SHARE
    needs_bounded_region = True

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        prox, width = step.prox, len(step.probe.loss)
        own.gamma = 2.0 / (step.number + 1)
        for lane in range(width):
            for i in range(len(prox.slope)):
                prox.slope[i] = step.probe.gradient[i, lane]
            lowest_corner(prox, prox.slope)
            own.gap = 0.0
            for i in range(len(prox.slope)):
                flat = i * width + lane
                own.s[flat] = prox.point[i]
                own.gap += step.gradient[flat] * (step.w[flat] - own.s[flat])
                step.update[flat] = step.rate[flat] * own.gamma * (own.s[flat] - step.w[flat])
        step.most_alpha = 1.0 / (step.rate[0] * own.gamma)

    def equation(self) -> Equation:
        return [
            ("s", r"\underset{z \in C}{\text{argmin}} \; {$g}^\top z"),
            ("gap", r"{$g}^\top \left($w - $s\right)"),
            ("gamma", r"\frac{2}{$t + 1}"),
            ("update", r"$rate \cdot $gamma \cdot \left($s - $w\right)"),
        ]
