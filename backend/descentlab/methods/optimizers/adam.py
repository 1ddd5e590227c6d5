"""Adam, and the two methods that change one term of it."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
from descentlab.methods import parameters
from descentlab.methods.declared import Own
from descentlab.methods.moments import (
    CORRECT_MEAN,
    CORRECT_SQUARE,
    MEAN,
    MEAN_SQUARE,
    WithMoments,
    advance_corrections,
    advance_moments,
)
from descentlab.methods.optimizer import Equation, TorchCall
from descentlab.methods.step import Step

_AVERAGES = [MEAN, MEAN_SQUARE, CORRECT_MEAN, CORRECT_SQUARE]
_RATIO = r"\frac{$m / $c1}{\sqrt{$v / $c2} + $eps}"


@inlined
def _corrected(own: Own) -> tuple[float, float]:
    """A factor and an ε with both bias corrections in them, to spare each element two divisions."""
    advance_corrections(own)
    root = math.sqrt(own.c2)
    return root / own.c1, own.eps * root


@inlined
def _adam(step: Step, own: Own) -> None:
    beta1, beta2 = own.beta1, own.beta2
    factor, eps = _corrected(own)
    for i in range(len(step.update)):
        m, v = advance_moments(own, i, step.gradient[i], beta1, beta2)
        step.update[i] = -step.rate[i] * factor * m / (math.sqrt(v) + eps)


class Adam(WithMoments):
    name: Literal["adam"] = "adam"
    label = Text("Adam", "Adam")
    summary = Text(
        "Momentum and RMSProp together, corrected for their start at zero.",
        "모멘텀과 RMSProp을 합치고, 0에서 시작해 생기는 편향을 보정합니다.",
    )
    authors, year = "Kingma and Ba", 2015

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        _adam(step, own)

    def equation(self) -> Equation:
        return [*_AVERAGES, ("update", rf"-$rate \cdot {_RATIO}")]

    def torch(self) -> TorchCall:
        return self._torch("Adam")


class AMSGrad(WithMoments):
    name: Literal["amsgrad"] = "amsgrad"
    label = Text("AMSGrad", "AMSGrad")
    summary = Text(
        "Adam that divides by the largest average so far, so that it settles.",
        "지금까지 가장 컸던 평균으로 나누어 안정적으로 수렴하는 Adam입니다.",
    )
    authors, year = "Reddi, Kale and Kumar", 2018
    state = {"m": "m", "v": "v", "u": "u"}

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        beta1, beta2 = own.beta1, own.beta2
        factor, eps = _corrected(own)
        for i in range(len(step.update)):
            m, v = advance_moments(own, i, step.gradient[i], beta1, beta2)
            u = own.u[i] = max(own.u[i], v)
            step.update[i] = -step.rate[i] * factor * m / (math.sqrt(u) + eps)

    def equation(self) -> Equation:
        update = rf"-$rate \cdot {_RATIO.replace('$v', '$u')}"
        return [*_AVERAGES, ("u", r"\max\left($u_old, $v\right)"), ("update", update)]

    def torch(self) -> TorchCall:
        return self._torch("Adam", amsgrad=True)


class AdamW(WithMoments):
    name: Literal["adamw"] = "adamw"
    label = Text("AdamW", "AdamW")
    summary = Text(
        "Adam with weight decay that bypasses the averages.",
        "가중치 감쇠를 이동 평균과 분리해 적용하는 Adam입니다.",
    )
    authors, year = "Loshchilov and Hutter", 2019
    weight_decay: float = parameters.weight_decay(0.01)

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        _adam(step, own)
        decay = own.weight_decay
        for i in range(len(step.update)):
            step.update[i] -= step.rate[i] * decay * step.w[i]

    def equation(self) -> Equation:
        return [*_AVERAGES, ("update", rf"-$rate \cdot \left({_RATIO} + $weight_decay \cdot $w\right)")]

    def torch(self) -> TorchCall:
        return self._torch("AdamW", weight_decay=self.weight_decay)

    def pull_to_zero(self) -> float:
        return self.weight_decay
