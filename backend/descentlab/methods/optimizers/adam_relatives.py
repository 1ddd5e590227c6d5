"""Adamax, NAdam and RAdam."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
from descentlab.methods.decay import decayed_gradient
from descentlab.methods.declared import Own
from descentlab.methods.moments import (
    CORRECT_MEAN,
    CORRECT_SQUARE,
    MEAN,
    MEAN_SQUARE,
    WithMoments,
    advance_moments,
    blend,
)
from descentlab.methods.optimizer import TorchCall
from descentlab.methods.step import Step

_TRUSTED_RHO = 5.0  # RAdam divides by √v once v averages about this many gradients, as in torch.


class Adamax(WithMoments):
    name: Literal["adamax"] = "adamax"
    label = Text("Adamax", "Adamax")
    summary = Text(
        "Adam that divides by a fading maximum of the gradients.",
        "서서히 줄어드는 기울기의 최댓값으로 나누는 Adam입니다.",
    )
    authors, year = "Kingma and Ba", 2015
    state = {"m": "m", "u": "u"}
    scalars = {"c1": "c_1"}

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        beta1, beta2, eps, decay = own.beta1, own.beta2, own.eps, own.weight_decay
        own.c1 = blend(own.c1, 1.0, beta1)
        factor = 1.0 / own.c1
        for i in range(len(step.update)):
            g = decayed_gradient(step, i, decay)
            m = own.m[i] = blend(own.m[i], g, beta1)
            u = own.u[i] = max(beta2 * own.u[i], abs(g) + eps)
            step.update[i] = -step.rate[i] * factor * m / u

    def text(self) -> str:
        return self._text(MEAN, "u = max(beta2 u, |g| + epsilon)", CORRECT_MEAN, "w = w - eta (m / c1) / u")

    def torch(self) -> TorchCall:
        return self._torch_with_betas("Adamax")


@inlined
def _warmed_momentum(beta1: float, number: int) -> float:
    """Dozat's schedule for μ, with torch's default `momentum_decay`."""
    return beta1 * (1.0 - 0.5 * math.exp(math.log(0.96) * 0.004 * number))


class NAdam(WithMoments):
    name: Literal["nadam"] = "nadam"
    label = Text("NAdam", "NAdam")
    summary = Text("Adam with Nesterov's look ahead.", "네스테로프의 내다보기를 더한 Adam입니다.")
    authors, year = "Dozat", 2016
    scalars = {"c1": "c_1", "c2": "c_2", "mu": r"\mu", "mu_next": r"\mu'"}

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        beta1, beta2, eps, decay = own.beta1, own.beta2, own.eps, own.weight_decay
        own.mu = own.mu_next if step.number > 1 else _warmed_momentum(beta1, 1)
        own.mu_next = _warmed_momentum(beta1, step.number + 1)
        own.c1, own.c2 = blend(own.c1, 1.0, own.mu), blend(own.c2, 1.0, beta2)
        of_gradient, of_mean = (1.0 - own.mu) / own.c1, own.mu_next / blend(own.c1, 1.0, own.mu_next)
        factor = 1.0 / own.c2
        for i in range(len(step.update)):
            g = decayed_gradient(step, i, decay)
            m, v = advance_moments(own, i, g, beta1, beta2)
            direction = of_gradient * g + of_mean * m
            step.update[i] = -step.rate[i] * direction / (math.sqrt(v * factor) + eps)

    def text(self) -> str:
        return self._text(
            MEAN,
            MEAN_SQUARE,
            "mu = beta1 (1 - 0.5 * 0.96^(t / 250))",
            "mu_next = beta1 (1 - 0.5 * 0.96^((t + 1) / 250))",
            "c1 = 1 - mu (1 - c1)",
            CORRECT_SQUARE,
            "d = (1 - mu) / c1 * g + mu_next / (1 - mu_next (1 - c1)) * m",
            "w = w - eta d / (sqrt(v / c2) + epsilon)",
        )

    def torch(self) -> TorchCall:
        return self._torch_with_betas("NAdam")


class RAdam(WithMoments):
    name: Literal["radam"] = "radam"
    label = Text("RAdam", "RAdam")
    summary = Text(
        "Adam with a warm-up built in: plain momentum until the average of squares can be trusted.",
        "워밍업을 내장한 Adam으로, 제곱의 평균을 믿을 수 있을 때까지는 모멘텀만 씁니다.",
    )
    authors, year = "Liu et al.", 2020
    scalars = {"c1": "c_1", "c2": "c_2", "rho": r"\rho", "longest": r"\rho_\infty", "r": "r"}

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        beta1, beta2, eps, decay = own.beta1, own.beta2, own.eps, own.weight_decay
        own.c1 = blend(own.c1, 1.0, beta1)
        factor = 1.0 / own.c1
        # ρ is a small difference of large numbers, so this power is taken afresh, as torch takes it.
        forgotten = math.pow(beta2, float(step.number))
        own.c2 = 1.0 - forgotten
        longest = own.longest = 2.0 / (1.0 - beta2) - 1.0
        rho = own.rho = longest - 2.0 * step.number * forgotten / own.c2
        trusted = rho > _TRUSTED_RHO
        if trusted:
            ratio = (rho - 4.0) * (rho - 2.0) * longest / ((longest - 4.0) * (longest - 2.0) * rho)
            own.r = math.sqrt(ratio)
            factor *= own.r * math.sqrt(own.c2)
        for i in range(len(step.update)):
            m, v = advance_moments(own, i, decayed_gradient(step, i, decay), beta1, beta2)
            step.update[i] = -step.rate[i] * factor * m / (math.sqrt(v) + eps if trusted else 1.0)

    def text(self) -> str:
        trusted = f"if rho > {_TRUSTED_RHO:g}"
        return self._text(
            MEAN,
            MEAN_SQUARE,
            CORRECT_MEAN,
            CORRECT_SQUARE,
            "longest = 2 / (1 - beta2) - 1",
            "rho = longest - (2 t beta2^t) / c2",
            f"r = sqrt(((rho - 4) (rho - 2) longest) / ((longest - 4) (longest - 2) rho)) {trusted}",
            f"w = w - eta r m / c1 * sqrt(c2) / (sqrt(v) + epsilon) {trusted} else w - eta m / c1",
        )

    def torch(self) -> TorchCall:
        return self._torch_with_betas("RAdam")
