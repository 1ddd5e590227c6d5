"""Descent with a velocity."""

from typing import Any, Literal

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
from descentlab.methods.decay import WithDecay, decayed_gradient
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import TorchCall
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter


@inlined
def _momentum(step: Step, own: Own, looks_ahead: bool) -> None:
    momentum, classical, velocity = own.momentum, own.form_is_classical, own.v
    decay = own.weight_decay
    for i in range(len(velocity)):
        g = decayed_gradient(step, i, decay)
        push = -step.rate[i] * g if classical else g
        velocity[i] = momentum * velocity[i] + push
        move = push + momentum * velocity[i] if looks_ahead else velocity[i]
        step.update[i] = move if classical else -step.rate[i] * move


def _larger_root(total: Vector, product: Vector | float) -> Vector:
    """The larger size of the two numbers that have this sum and this product."""
    gap = np.sqrt(total**2 - 4 * product + 0j)
    return np.maximum(np.abs(total + gap), np.abs(total - gap)) / 2


class _WithVelocity(WithDecay):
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

    def _carried(self, rate: float, before: dict[str, Any]) -> Vector:
        """The move that the old velocity alone would make."""
        return self.momentum * before["v"] * (1 if self.form == "classical" else -rate)

    def _in_form(self, torch_move: str, classical_move: str) -> str:
        if self.form == "classical":
            return self._text("v = beta v - eta g", classical_move)
        return self._text("v = beta v + g", torch_move)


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

    def text(self) -> str:
        return self._in_form("w = w - eta v", "w = w + v")

    def torch(self) -> TorchCall:
        return self._torch("SGD", {"momentum": self.momentum}, self.form == "classical")

    def stability(self) -> float | None:
        return None if self.weight_decay else 2 * (1 + self.momentum)

    def contraction(self, rate: float, curvatures: Vector) -> Vector:
        return _larger_root(1 + self.momentum - rate * curvatures, self.momentum)

    def parts(self, rate: float, gradient: Vector, before: dict[str, Any]) -> dict[str, Vector]:
        return {"momentum": self._carried(rate, before), "gradient": -rate * gradient}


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

    def text(self) -> str:
        return self._in_form("w = w - eta (g + beta v)", "w = w + beta v - eta g")

    def torch(self) -> TorchCall:
        arguments = {"momentum": self.momentum, "nesterov": self.momentum > 0}
        return self._torch("SGD", arguments, self.form == "classical")

    def stability(self) -> float | None:
        return None if self.weight_decay else 2 * (1 + self.momentum) / (1 + 2 * self.momentum)

    def contraction(self, rate: float, curvatures: Vector) -> Vector:
        left = 1 - rate * curvatures
        return _larger_root((1 + self.momentum) * left, self.momentum * left)

    def parts(self, rate: float, gradient: Vector, before: dict[str, Any]) -> dict[str, Vector]:
        carried = self.momentum * self._carried(rate, before)
        return {"momentum": carried, "gradient": -(1 + self.momentum) * rate * gradient}
