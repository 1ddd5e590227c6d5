"""Methods that divide each parameter's step by the size of its past gradients."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, inlined
from descentlab.messages import Text
from descentlab.methods import parameters
from descentlab.methods.decay import WithDecay, decayed_gradient
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import RateUnit, TorchCall
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter

_AVERAGE_SQUARE = "s = rho s + (1 - rho) g^2"
_INSIDE_ROOT = Text(
    "Divide by √(s + ε), as many textbooks do, instead of PyTorch's √s + ε.",
    "PyTorch의 √s + ε 대신 여러 교재처럼 √(s + ε)로 나눕니다.",
)


@inlined
def _divide_by_root(step: Step, own: Own, kept: float, added: float) -> None:
    inside, outside = (own.eps, 0.0) if own.eps_inside_root else (0.0, own.eps)
    decay = own.weight_decay
    for i in range(len(step.update)):
        g = decayed_gradient(step, i, decay)
        own.s[i] = kept * own.s[i] + added * g * g
        step.update[i] = -step.rate[i] * g / (math.sqrt(own.s[i] + inside) + outside)


class _RootScaled(WithDecay):
    state = {"s": "s"}
    rate_unit = RateUnit.DISTANCE
    eps: float
    eps_inside_root: bool = parameter(False, _INSIDE_ROOT)

    def eps_scale(self) -> float:
        return math.sqrt(self.eps) if self.eps_inside_root else self.eps

    def _move(self) -> str:
        return "w = w - eta g / " + ("sqrt(s + epsilon)" if self.eps_inside_root else "(sqrt(s) + epsilon)")


class Adagrad(_RootScaled):
    name: Literal["adagrad"] = "adagrad"
    label = Text("Adagrad", "Adagrad")
    summary = Text(
        "Divides by the root of all squared gradients so far, so its steps only shrink.",
        "지금까지의 기울기 제곱합의 제곱근으로 나누므로 스텝이 계속 작아집니다.",
    )
    authors, year = "Duchi, Hazan and Singer", 2011
    first_rate = 0.5
    eps: float = parameters.eps(1e-10)

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        _divide_by_root(step, own, 1.0, 1.0)

    def text(self) -> str:
        return self._text("s = s + g^2", self._move())

    def torch(self) -> TorchCall | None:
        if self.eps_inside_root:  # A sum that starts at ε has it inside the root.
            return self._torch("Adagrad", {"eps": 0.0, "initial_accumulator_value": self.eps})
        return self._torch("Adagrad", {"eps": self.eps})


class RMSProp(_RootScaled):
    name: Literal["rmsprop"] = "rmsprop"
    label = Text("RMSProp", "RMSProp")
    summary = Text(
        "Divides by the root of a moving average of squared gradients.",
        "기울기 제곱의 이동 평균의 제곱근으로 나눕니다.",
    )
    authors, year = "Tieleman and Hinton", 2012
    first_rate = 0.01
    eps: float = parameters.eps(1e-8)
    rho: float = parameters.size_memory(0.99, r"\rho")

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        _divide_by_root(step, own, own.rho, 1.0 - own.rho)

    def text(self) -> str:
        return self._text(_AVERAGE_SQUARE, self._move())

    def torch(self) -> TorchCall | None:
        return None if self.eps_inside_root else self._torch("RMSprop", {"alpha": self.rho, "eps": self.eps})


class Adadelta(WithDecay):
    name: Literal["adadelta"] = "adadelta"
    label = Text("Adadelta", "Adadelta")
    summary = Text(
        "RMSProp whose step length comes from an average of its own past steps.",
        "스텝의 크기를 지난 스텝들의 평균에서 얻는 RMSProp입니다.",
    )
    authors, year = "Zeiler", 2012
    state = {"s": "s", "d": "d", "u": "u"}
    rate_unit = RateUnit.DISTANCE
    first_rate = 1.0
    rho: float = parameters.size_memory(0.9, r"\rho")
    eps: float = parameters.eps(1e-6)

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        rho, eps, decay = own.rho, own.eps, own.weight_decay
        for i in range(len(step.update)):
            g = decayed_gradient(step, i, decay)
            own.s[i] = rho * own.s[i] + (1.0 - rho) * g * g
            own.d[i] = math.sqrt(own.u[i] + eps) / math.sqrt(own.s[i] + eps) * g
            own.u[i] = rho * own.u[i] + (1.0 - rho) * own.d[i] * own.d[i]
            step.update[i] = -step.rate[i] * own.d[i]

    def text(self) -> str:
        return self._text(
            _AVERAGE_SQUARE,
            "d = sqrt(u + epsilon) / sqrt(s + epsilon) * g",
            "u = rho u + (1 - rho) d^2",
            "w = w - eta d",
        )

    def torch(self) -> TorchCall:
        return self._torch("Adadelta", {"rho": self.rho, "eps": self.eps})

    def eps_scale(self) -> float:
        return math.sqrt(self.eps)
