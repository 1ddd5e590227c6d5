"""Lion: every parameter moves by exactly the rate."""

from typing import Literal

import numpy as np

from descentlab.compiled.kernels import Callback
from descentlab.messages import Text
from descentlab.methods import parameters
from descentlab.methods.declared import Own
from descentlab.methods.moments import blend
from descentlab.methods.optimizer import Optimizer, RateUnit
from descentlab.methods.step import Step


class Lion(Optimizer):
    name: Literal["lion"] = "lion"
    label = Text("Lion", "Lion")
    summary = Text(
        "Follows only the sign of a momentum, so it needs a falling rate to settle.",
        "모멘텀의 부호만 따르므로, 수렴하려면 학습률이 줄어들어야 합니다.",
    )
    authors, year = "Chen et al.", 2023
    state = {"c": "c", "m": "m"}
    rate_unit = RateUnit.DISTANCE
    first_rate = 0.01
    beta1: float = parameters.gradient_memory(0.9, r"\beta_1")
    beta2: float = parameters.gradient_memory(0.99, r"\beta_2")
    weight_decay: float = parameters.weight_decay(0.0)

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        beta1, beta2, decay = own.beta1, own.beta2, own.weight_decay
        for i in range(len(step.update)):
            own.c[i] = blend(own.m[i], step.gradient[i], beta1)
            own.m[i] = blend(own.m[i], step.gradient[i], beta2)
            step.update[i] = -step.rate[i] * (np.sign(own.c[i]) + decay * step.w[i])

    def text(self) -> str:
        direction = "(sign(c) + lambda w)" if self.weight_decay else "sign(c)"
        return f"c = beta1 m + (1 - beta1) g\nm = beta2 m + (1 - beta2) g\nw = w - eta {direction}"

    def pull_to_zero(self) -> float:
        return self.weight_decay
