"""Methods that learn the curvature from how the gradient changed over past steps."""

import math
from typing import Any, Literal

from descentlab.compiled.kernels import Callback, routine
from descentlab.compiled.numerics.vectors import add_scaled, column_norm, copy, dot, fill
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer, RateUnit
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter

_LEAST_COSINE = 1e-14  # Between s and y. Below it, rounding decides the sign of s·y.


@routine
def _learn_curvature(step: Step, own: Own) -> float:
    """Sets y, and returns s·y for the last step s, or 0 if that step shows no upward curvature."""
    before, change = own.seen, own.y
    for i in range(len(change)):
        change[i] = step.gradient[i] - before[i] if step.number > 1 else 0.0
        before[i] = step.gradient[i]
    product = dot(step.update, change)
    lengths = math.sqrt(dot(step.update, step.update)) * math.sqrt(dot(change, change))
    return product if product > _LEAST_COSINE * lengths > 0.0 else 0.0


@routine
def _first_scale(step: Step, own: Own, product: float) -> float:
    """γ of the first guess γI: a first step of length 1, then the curvature that was last seen."""
    if own.first_guess_is_identity:
        return 1.0
    if product > 0.0:
        return product / dot(own.y, own.y)
    grad_norm = column_norm(step.probe.gradient, 0)
    return 1.0 / grad_norm if grad_norm > 0.0 else 1.0


@routine
def _follow_direction(step: Step, own: Own) -> None:
    for i in range(len(step.update)):
        step.update[i] = step.rate[i] * own.d[i]


class _QuasiNewton(Optimizer):
    state = {"seen": "g", "y": "y", "d": "d"}
    scalars = {"pairs": "k", "scale": r"\gamma"}
    rate_unit = RateUnit.SHARE
    second_order = True
    line_search = "wolfe"
    first_guess: Literal["scaled", "identity"] = parameter(
        "scaled",
        Text(
            "The first guess at the inverse Hessian: fitted to the problem's units, or I as in textbooks.",
            "역헤세 행렬의 첫 추정값입니다. 문제의 단위에 맞추거나, 교재처럼 I를 씁니다.",
        ),
    )

    def equation(self) -> Equation:
        return [("y", "$g - $seen_old"), ("d", r"-B^{-1} \cdot $g"), ("update", r"$rate \cdot $d")]

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        return self.equation() if scalars["pairs"] else [("d", r"-$scale \cdot $g"), self.equation()[-1]]

    def safeguarded(self) -> dict[str, Any]:
        return {"line_search": "wolfe"}


class BFGS(_QuasiNewton):
    name: Literal["bfgs"] = "bfgs"
    label = Text("BFGS", "BFGS")
    summary = Text(
        "Builds an estimate of the inverse Hessian from gradients alone.",
        "기울기만으로 역헤세 행렬의 추정값을 만들어 갑니다.",
    )
    authors, year = "Broyden; Fletcher; Goldfarb; Shanno", 1970

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        inverse, s, y = step.memory, step.update, own.y
        mapped = own.d  # Holds B⁻¹y until the direction is written.
        product = _learn_curvature(step, own)
        if own.pairs == 0.0:
            own.scale = _first_scale(step, own, product)
            for i in range(len(s)):
                fill(inverse[i], 0.0)
                inverse[i, i] = own.scale
        if product > 0.0:
            own.pairs += 1.0
            for i in range(len(s)):
                mapped[i] = dot(inverse[i], y)
            stretch = 1.0 + dot(y, mapped) / product
            for i in range(len(s)):
                add_scaled(inverse[i], (stretch * s[i] - mapped[i]) / product, s)
                add_scaled(inverse[i], -s[i] / product, mapped)
        for i in range(len(s)):
            own.d[i] = -dot(inverse[i], step.gradient)
        _follow_direction(step, own)

    def memory_rows(self, parameters: int) -> int:
        return parameters


class LBFGS(_QuasiNewton):
    name: Literal["lbfgs"] = "lbfgs"
    label = Text("L-BFGS", "L-BFGS")
    summary = Text(
        "BFGS from the last few steps alone, so it suits many parameters.",
        "최근 몇 스텝만 기억하는 BFGS로, 매개변수가 많을 때 알맞습니다.",
    )
    authors, year = "Nocedal", 1980
    history: int = parameter(
        10, Text("How many past steps it remembers.", "기억하는 지난 스텝의 수입니다."), "m", ge=1, le=200
    )

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        # The two-loop recursion (Nocedal and Wright, algorithm 7.4), over a ring of the last pairs (s, y).
        history, direction = int(own.history), own.d
        s, y, alpha = step.memory[:history], step.memory[history:], step.memory[2 * history :, 0]
        product = _learn_curvature(step, own)
        if product > 0.0 or own.pairs == 0.0:
            own.scale = _first_scale(step, own, product)
        if product > 0.0:
            copy(s[int(own.pairs) % history], step.update)
            copy(y[int(own.pairs) % history], own.y)
            own.pairs += 1.0
        pairs = int(own.pairs)
        oldest = max(0, pairs - history)
        for i in range(len(direction)):
            direction[i] = -step.gradient[i]
        for pair in range(pairs - 1, oldest - 1, -1):
            k = pair % history
            alpha[k] = dot(s[k], direction) / dot(s[k], y[k])
            add_scaled(direction, -alpha[k], y[k])
        for i in range(len(direction)):
            direction[i] *= own.scale
        for pair in range(oldest, pairs):
            k = pair % history
            add_scaled(direction, alpha[k] - dot(y[k], direction) / dot(s[k], y[k]), s[k])
        _follow_direction(step, own)

    def memory_rows(self, parameters: int) -> int:
        return 3 * self.history
