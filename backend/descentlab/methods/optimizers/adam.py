"""Adam, and the two methods that change one term of it."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
from descentlab.methods import parameters
from descentlab.methods.decay import decayed_gradient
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
from descentlab.methods.optimizer import TorchCall
from descentlab.methods.step import Step

_AVERAGES = [MEAN, MEAN_SQUARE, CORRECT_MEAN, CORRECT_SQUARE]
_RATIO = "(m / c1) / (sqrt(v / c2) + epsilon)"


@inlined
def _corrected(own: Own) -> tuple[float, float]:
    """A factor and an ε with both bias corrections in them, to spare each element two divisions."""
    advance_corrections(own)
    root = math.sqrt(own.c2)
    return root / own.c1, own.eps * root


@inlined
def _adam(step: Step, own: Own, decay: float) -> None:
    beta1, beta2 = own.beta1, own.beta2
    factor, eps = _corrected(own)
    for i in range(len(step.update)):
        m, v = advance_moments(own, i, decayed_gradient(step, i, decay), beta1, beta2)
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
        _adam(step, own, own.weight_decay)

    def text(self) -> str:
        return self._text(*_AVERAGES, f"w = w - eta {_RATIO}")

    def torch(self) -> TorchCall:
        return self._torch_with_betas("Adam")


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
        beta1, beta2, decay = own.beta1, own.beta2, own.weight_decay
        factor, eps = _corrected(own)
        for i in range(len(step.update)):
            m, v = advance_moments(own, i, decayed_gradient(step, i, decay), beta1, beta2)
            u = own.u[i] = max(own.u[i], v)
            step.update[i] = -step.rate[i] * factor * m / (math.sqrt(u) + eps)

    def text(self) -> str:
        return self._text(*_AVERAGES, "u = max(u, v)", f"w = w - eta {_RATIO.replace('v', 'u')}")

    def torch(self) -> TorchCall:
        return self._torch_with_betas("Adam", amsgrad=True)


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
        _adam(step, own, 0.0)
        decay = own.weight_decay
        for i in range(len(step.update)):
            step.update[i] -= step.rate[i] * decay * step.w[i]

    def text(self) -> str:
        return self._text(*_AVERAGES, f"w = w - eta ({_RATIO} + lambda w)")

    def torch(self) -> TorchCall:
        return self._torch_with_betas("AdamW", weight_decay=self.weight_decay)

    def added_curvature(self) -> float:
        return 0.0

    def pull_to_zero(self) -> float:
        return self.weight_decay
