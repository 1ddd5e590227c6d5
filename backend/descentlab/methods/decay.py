"""Weight decay as torch.optim has it: λw joins the gradient before the rule sees it."""

from typing import Any

from descentlab.compiled.kernels import inlined
from descentlab.messages import Text
from descentlab.methods.optimizer import Optimizer, TorchCall
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter


@inlined
def decayed_gradient(step: Step, i: int, decay: float) -> float:
    return step.gradient[i] + decay * step.w[i] if decay else step.gradient[i]


class WithDecay(Optimizer):
    weight_decay: float = parameter(
        0.0,
        Text(
            "Adds this multiple of the parameters to the gradient, which pulls them towards zero.",
            "매개변수의 이 배수를 기울기에 더해, 매개변수를 0 쪽으로 끌어당깁니다.",
        ),
        r"\lambda",
        ge=0,
    )

    def added_curvature(self) -> float:
        return self.weight_decay

    def _text(self, *lines: str) -> str:
        return "\n".join(["g = g + lambda w"] * bool(self.added_curvature()) + [*lines])

    def _torch(self, name: str, arguments: dict[str, Any], constant_rate_only: bool = False) -> TorchCall:
        decay = {"weight_decay": self.weight_decay} if self.added_curvature() else {}
        return TorchCall(name, arguments | decay, constant_rate_only)
