"""What Adam and its relatives share: two moving averages, and the corrections for their start at zero."""

from typing import Any

from descentlab.compiled.kernels import inlined
from descentlab.methods import parameters
from descentlab.methods.optimizer import Optimizer, RateUnit, TorchCall
from descentlab.methods.step import Step

MEAN = ("m", r"$beta1 \cdot $m_old + \left(1 - $beta1\right) \cdot $g")
MEAN_SQUARE = ("v", r"$beta2 \cdot $v_old + \left(1 - $beta2\right) \cdot {$g}^2")
CORRECT_MEAN = ("c1", r"1 - {$beta1}^{$t}")
CORRECT_SQUARE = ("c2", r"1 - {$beta2}^{$t}")


@inlined
def blend(average: float, value: float, kept: float) -> float:
    return kept * average + (1.0 - kept) * value


@inlined
def correction(step: Step, moment: int) -> float:
    """1 − βᵗ for the first (0) or second (1) moment. It is the moving average of a constant 1."""
    step.scalars[moment] = blend(step.scalars[moment], 1.0, step.settings[moment])
    return step.scalars[moment]


@inlined
def advance_moments(step: Step, i: int, beta1: float, beta2: float) -> tuple[float, float]:
    g = step.gradient[i]
    m = step.state[0, i] = blend(step.state[0, i], g, beta1)
    v = step.state[1, i] = blend(step.state[1, i], g * g, beta2)
    return m, v


class WithMoments(Optimizer):
    state = {"m": "m", "v": "v"}
    scalars = {"c1": "c_1", "c2": "c_2"}
    rate_unit = RateUnit.DISTANCE
    first_rate = 0.05
    beta1: float = parameters.gradient_memory(0.9, r"\beta_1")
    beta2: float = parameters.size_memory(0.999, r"\beta_2")
    eps: float = parameters.eps(1e-8)

    def eps_scale(self) -> float:
        return self.eps

    def _torch(self, name: str, **more: Any) -> TorchCall:
        return TorchCall(name, {"betas": (self.beta1, self.beta2), "eps": self.eps, **more})
