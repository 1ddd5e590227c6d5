"""Adamax, NAdam and RAdam."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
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
from descentlab.methods.optimizer import Equation, TorchCall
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
        beta1, beta2, eps = own.beta1, own.beta2, own.eps
        own.c1 = blend(own.c1, 1.0, beta1)
        factor = 1.0 / own.c1
        for i in range(len(step.update)):
            g = step.gradient[i]
            m = own.m[i] = blend(own.m[i], g, beta1)
            u = own.u[i] = max(beta2 * own.u[i], abs(g) + eps)
            step.update[i] = -step.rate[i] * factor * m / u

    def equation(self) -> Equation:
        return [
            MEAN,
            ("u", r"\max\left($beta2 \cdot $u_old, \left|$g\right| + $eps\right)"),
            CORRECT_MEAN,
            ("update", r"-$rate \cdot \frac{$m / $c1}{$u}"),
        ]

    def torch(self) -> TorchCall:
        return self._torch("Adamax")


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
        beta1, beta2, eps = own.beta1, own.beta2, own.eps
        own.mu = own.mu_next if step.number > 1 else _warmed_momentum(beta1, 1)
        own.mu_next = _warmed_momentum(beta1, step.number + 1)
        own.c1, own.c2 = blend(own.c1, 1.0, own.mu), blend(own.c2, 1.0, beta2)
        of_gradient, of_mean = (1.0 - own.mu) / own.c1, own.mu_next / blend(own.c1, 1.0, own.mu_next)
        factor = 1.0 / own.c2
        for i in range(len(step.update)):
            m, v = advance_moments(own, i, step.gradient[i], beta1, beta2)
            direction = of_gradient * step.gradient[i] + of_mean * m
            step.update[i] = -step.rate[i] * direction / (math.sqrt(v * factor) + eps)

    def equation(self) -> Equation:
        return [
            MEAN,
            MEAN_SQUARE,
            ("mu", r"$beta1 \cdot \left(1 - 0.5 \cdot {0.96}^{$t / 250}\right)"),
            ("mu_next", r"$beta1 \cdot \left(1 - 0.5 \cdot {0.96}^{\left($t + 1\right) / 250}\right)"),
            ("c1", r"1 - $mu \cdot \left(1 - $c1_old\right)"),
            CORRECT_SQUARE,
            (
                "update",
                r"-\frac{$rate}{\sqrt{$v / $c2} + $eps} \cdot \left(\frac{1 - $mu}{$c1} \cdot $g"
                r" + \frac{$mu_next}{1 - $mu_next \cdot \left(1 - $c1\right)} \cdot $m\right)",
            ),
        ]

    def torch(self) -> TorchCall:
        return self._torch("NAdam")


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
        beta1, beta2, eps = own.beta1, own.beta2, own.eps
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
            m, v = advance_moments(own, i, step.gradient[i], beta1, beta2)
            step.update[i] = -step.rate[i] * factor * m / (math.sqrt(v) + eps if trusted else 1.0)

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        if scalars["rho"] > _TRUSTED_RHO:
            return self.equation()
        return [*self.equation()[:-2], ("update", r"-$rate \cdot \frac{$m}{$c1}")]

    def equation(self) -> Equation:
        lines = [
            MEAN,
            MEAN_SQUARE,
            CORRECT_MEAN,
            CORRECT_SQUARE,
            ("longest", r"\frac{2}{1 - $beta2} - 1"),
            ("rho", r"$longest - \frac{2 \cdot $t \cdot {$beta2}^{$t}}{$c2}"),
        ]
        rectifier = (
            r"\sqrt{\frac{\left($rho - 4\right) \cdot \left($rho - 2\right) \cdot $longest}"
            r"{\left($longest - 4\right) \cdot \left($longest - 2\right) \cdot $rho}}"
        )
        update = r"-$rate \cdot $r \cdot \frac{$m}{$c1} \cdot \frac{\sqrt{$c2}}{\sqrt{$v} + $eps}"
        return [*lines, ("r", rectifier), ("update", update)]

    def torch(self) -> TorchCall:
        return self._torch("RAdam")
