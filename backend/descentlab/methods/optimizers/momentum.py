"""Descent with a velocity."""

from typing import Literal

from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer, TorchCall
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter


@inlined
def _momentum(step: Step, own: Own, looks_ahead: bool) -> None:
    momentum, classical, velocity = own.momentum, own.form_is_classical, own.v
    for i in range(len(velocity)):
        push = -step.rate[i] * step.gradient[i] if classical else step.gradient[i]
        velocity[i] = momentum * velocity[i] + push
        move = push + momentum * velocity[i] if looks_ahead else velocity[i]
        step.update[i] = move if classical else -step.rate[i] * move


class _WithVelocity(Optimizer):
    state = {"v": "v"}
    first_rate = 0.25
    momentum: float = parameter(
        0.9,
        Text("The share of the velocity that each step keeps.", "매 스텝에서 유지되는 속도의 비율입니다."),
        r"\beta",
        ge=0,
        lt=1,
    )
    form: Literal["torch", "classical"] = parameter(
        "torch",
        Text(
            "In the classical form the rate enters the velocity. The two differ only under a schedule.",
            "classical 형태에서는 학습률이 속도에 포함됩니다. 학습률이 변할 때만 두 형태가 다릅니다.",
        ),
    )

    def gain(self) -> float:
        return 1 / (1 - self.momentum)

    def _equation(self, torch_update: str, classical_update: str) -> Equation:
        if self.form == "classical":
            return [("v", r"$momentum \cdot $v_old - $rate \cdot $g"), ("update", classical_update)]
        return [("v", r"$momentum \cdot $v_old + $g"), ("update", torch_update)]


class Momentum(_WithVelocity):
    name: Literal["momentum"] = "momentum"
    label = Text("Momentum", "모멘텀")
    summary = Text(
        "A heavy ball: gathers speed along a valley, and averages out the zigzag across it.",
        "무거운 공처럼 골짜기를 따라 속도를 얻고, 가로지르는 지그재그는 상쇄합니다.",
    )
    authors, year = "Polyak", 1964

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        _momentum(step, own, False)

    def equation(self) -> Equation:
        return self._equation(r"-$rate \cdot $v", "$v")

    def torch(self) -> TorchCall:
        return TorchCall("SGD", {"momentum": self.momentum}, self.form == "classical")

    def stability(self) -> float:
        return 2 * (1 + self.momentum)


class Nesterov(_WithVelocity):
    name: Literal["nesterov"] = "nesterov"
    label = Text("Nesterov", "네스테로프")
    summary = Text(
        "Momentum that looks one step ahead, and so overshoots less.",
        "한 스텝 앞을 내다보는 모멘텀으로, 최소점을 덜 지나칩니다.",
    )
    authors, year = "Nesterov", 1983

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        _momentum(step, own, True)

    def equation(self) -> Equation:
        return self._equation(
            r"-$rate \cdot \left($g + $momentum \cdot $v\right)", r"$momentum \cdot $v - $rate \cdot $g"
        )

    def torch(self) -> TorchCall:
        arguments = {"momentum": self.momentum, "nesterov": self.momentum > 0}
        return TorchCall("SGD", arguments, self.form == "classical")

    def stability(self) -> float:
        return 2 * (1 + self.momentum) / (1 + 2 * self.momentum)
