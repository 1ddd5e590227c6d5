"""What Adam and its relatives share: two moving averages, and the corrections for their start at zero."""

from typing import Any

from descentlab.compiled.kernels import inlined
from descentlab.methods import parameters
from descentlab.methods.decay import WithDecay
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import RateUnit, TorchCall

MEAN = "m = beta1 m + (1 - beta1) g"
MEAN_SQUARE = "v = beta2 v + (1 - beta2) g^2"
CORRECT_MEAN = "c1 = 1 - beta1^t"
CORRECT_SQUARE = "c2 = 1 - beta2^t"


@inlined
def blend(average: float, value: float, kept: float) -> float:
    return kept * average + (1.0 - kept) * value


@inlined
def advance_corrections(own: Own) -> None:
    """c₁ = 1 − β₁ᵗ and c₂ = 1 − β₂ᵗ. Each is the moving average of a constant 1, which needs no power."""
    own.c1 = blend(own.c1, 1.0, own.beta1)
    own.c2 = blend(own.c2, 1.0, own.beta2)


@inlined
def advance_moments(own: Own, i: int, g: float, beta1: float, beta2: float) -> tuple[float, float]:
    m = own.m[i] = blend(own.m[i], g, beta1)
    v = own.v[i] = blend(own.v[i], g * g, beta2)
    return m, v


class WithMoments(WithDecay):
    state = {"m": "m", "v": "v"}
    scalars = {"c1": "c_1", "c2": "c_2"}
    rate_unit = RateUnit.DISTANCE
    first_rate = 0.05
    beta1: float = parameters.gradient_memory(0.9, r"\beta_1")
    beta2: float = parameters.size_memory(0.999, r"\beta_2")
    eps: float = parameters.eps(1e-8)

    def eps_scale(self) -> float:
        return self.eps

    def _torch_with_betas(self, name: str, **more: Any) -> TorchCall:
        return self._torch(name, {"betas": (self.beta1, self.beta2), "eps": self.eps, **more})
