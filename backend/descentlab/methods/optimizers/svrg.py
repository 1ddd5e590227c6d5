"""Stochastic descent whose noise dies away."""

from typing import Literal

from descentlab.compiled.kernels import Callback
from descentlab.compiled.numerics.vectors import copy
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer
from descentlab.methods.step import Step, gradient_at
from descentlab.problems.objective import BATCH, GRADIENT
from descentlab.problems.proximal.operator import batch_share
from descentlab.schema.modelling import parameter


class Svrg(Optimizer):
    name: Literal["svrg"] = "svrg"
    label = Text("SVRG", "SVRG")
    summary = Text(
        "Corrects each batch's gradient by its error at a snapshot, so a constant rate reaches the minimum.",
        "스냅숏에서 잰 오차로 배치의 기울기를 보정하므로, 고정 학습률로도 최소점에 도달합니다.",
    )
    authors, year = "Johnson and Zhang", 2013
    state = {"snapshot": r"\tilde{w}", "full": r"\tilde{\mu}", "stale": r"\tilde{g}", "v": "v"}
    scalars = {"epoch": "k", "share": r"\frac{b}{n}"}
    proximal = reduces_variance = True
    snapshot_every: int = parameter(
        1,
        Text("Epochs from one snapshot to the next.", "스냅숏 사이의 에포크 수입니다."),
        "m",
        ge=1,
        le=10**6,
    )

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        probe = step.probe
        if probe.first == 0:
            if own.epoch % own.snapshot_every == 0.0:
                copy(own.snapshot, step.w)
                gradient_at(step, own.snapshot, GRADIENT, own.full)
            own.epoch += 1.0
        gradient_at(step, own.snapshot, BATCH if probe.count else GRADIENT, own.stale)
        own.share = batch_share(step.summed, probe)
        for i in range(len(step.update)):
            own.v[i] = step.gradient[i] - own.stale[i] + own.share * own.full[i]
            step.update[i] = -step.rate[i] * own.v[i]

    def equation(self) -> Equation:
        return [("v", "$g - $stale + $full"), ("update", r"-$rate \cdot $v")]

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        summed = [("v", r"$g - $stale + $share \cdot $full"), self.equation()[-1]]
        return self.equation() if scalars["share"] == 1 else summed

    def more_gradients(self) -> float:
        return 1 + 1 / self.snapshot_every  # A snapshot's costs as much as an epoch's batches.

    def stability(self) -> float:
        return 2.0
