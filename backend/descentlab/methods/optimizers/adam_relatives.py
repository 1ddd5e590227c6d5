"""Adamax, NAdam and RAdam."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
from descentlab.methods.moments import (
    CORRECT_MEAN,
    CORRECT_SQUARE,
    MEAN,
    MEAN_SQUARE,
    WithMoments,
    advance_moments,
    blend,
    correction,
)
from descentlab.methods.optimizer import Equation, TorchCall
from descentlab.methods.step import Step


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
    def rule(step: Step) -> None:
        beta1, beta2, eps = step.settings[0], step.settings[1], step.settings[2]
        boost = 1.0 / correction(step, 0)
        for i in range(len(step.update)):
            g = step.gradient[i]
            m = step.state[0, i] = blend(step.state[0, i], g, beta1)
            u = step.state[1, i] = max(beta2 * step.state[1, i], abs(g) + eps)
            step.update[i] = -step.rate[i] * boost * m / u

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
    return beta1 * (1.0 - 0.5 * math.exp(math.log(0.96) * 0.004 * number))


class NAdam(WithMoments):
    name: Literal["nadam"] = "nadam"
    label = Text("NAdam", "NAdam")
    summary = Text("Adam with Nesterov's look ahead.", "네스테로프의 내다보기를 더한 Adam입니다.")
    authors, year = "Dozat", 2016
    scalars = {"c1": "c_1", "c2": "c_2", "mu": r"\mu", "mu_next": r"\mu'"}

    @staticmethod
    @Callback
    def rule(step: Step) -> None:
        beta1, beta2, eps = step.settings[0], step.settings[1], step.settings[2]
        now = step.scalars[2] = step.scalars[3] if step.number > 1 else _warmed_momentum(beta1, 1)
        following = step.scalars[3] = _warmed_momentum(beta1, step.number + 1)
        corrected = step.scalars[0] = blend(step.scalars[0], 1.0, now)
        of_gradient, of_mean = (1.0 - now) / corrected, following / blend(corrected, 1.0, following)
        boost = 1.0 / correction(step, 1)
        for i in range(len(step.update)):
            m, v = advance_moments(step, i, beta1, beta2)
            heading = of_gradient * step.gradient[i] + of_mean * m
            step.update[i] = -step.rate[i] * heading / (math.sqrt(v * boost) + eps)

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
    def rule(step: Step) -> None:
        beta1, beta2, eps = step.settings[0], step.settings[1], step.settings[2]
        boost = 1.0 / correction(step, 0)
        # ρ is a small difference of large numbers, so this power is taken afresh, as torch takes it.
        forgotten = math.pow(beta2, float(step.number))
        corrected = step.scalars[1] = 1.0 - forgotten
        longest = step.scalars[3] = 2.0 / (1.0 - beta2) - 1.0
        rho = step.scalars[2] = longest - 2.0 * step.number * forgotten / corrected
        trusted = rho > 5.0
        if trusted:
            ratio = (rho - 4.0) * (rho - 2.0) * longest / ((longest - 4.0) * (longest - 2.0) * rho)
            step.scalars[4] = math.sqrt(ratio)
            boost *= step.scalars[4] * math.sqrt(corrected)
        for i in range(len(step.update)):
            m, v = advance_moments(step, i, beta1, beta2)
            step.update[i] = -step.rate[i] * boost * m / (math.sqrt(v) + eps if trusted else 1.0)

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        if scalars["rho"] > 5:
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
