"""Methods that learn the curvature from how the gradient changed over past steps."""

import math
from typing import Any, Literal

from descentlab.compiled.kernels import Callback, routine
from descentlab.compiled.numerics.vectors import add_scaled, column_norm, copy, dot, fill
from descentlab.messages import Text
from descentlab.methods.optimizer import Equation, Optimizer, RateUnit
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter

_GRADIENT, _CHANGE, _DIRECTION = range(3)


@routine
def _learn_curvature(step: Step) -> float:
    """Sets y, and returns s·y for the last step s, or 0 if that step shows no upward curvature."""
    before, change = step.state[_GRADIENT], step.state[_CHANGE]
    for i in range(len(change)):
        change[i] = step.gradient[i] - before[i] if step.number > 1 else 0.0
        before[i] = step.gradient[i]
    product = dot(step.update, change)
    lengths = math.sqrt(dot(step.update, step.update)) * math.sqrt(dot(change, change))
    return product if product > 1e-14 * lengths > 0.0 else 0.0


@routine
def _first_scale(step: Step, product: float) -> float:
    """γ of the first guess γI: a first step of length 1, then the curvature that was last seen."""
    if step.settings[0] == 1:
        return 1.0
    if product > 0.0:
        return product / dot(step.state[_CHANGE], step.state[_CHANGE])
    steepness = column_norm(step.probe.gradient, 0)
    return 1.0 / steepness if steepness > 0.0 else 1.0


@routine
def _go(step: Step) -> None:
    for i in range(len(step.update)):
        step.update[i] = step.rate[i] * step.state[_DIRECTION, i]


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
    def rule(step: Step) -> None:
        inverse, s, y, mapped = step.memory, step.update, step.state[_CHANGE], step.state[_DIRECTION]
        product = _learn_curvature(step)
        if step.scalars[0] == 0.0:
            step.scalars[1] = _first_scale(step, product)
            for i in range(len(s)):
                fill(inverse[i], 0.0)
                inverse[i, i] = step.scalars[1]
        if product > 0.0:
            step.scalars[0] += 1.0
            for i in range(len(s)):
                mapped[i] = dot(inverse[i], y)
            stretch = 1.0 + dot(y, mapped) / product
            for i in range(len(s)):
                add_scaled(inverse[i], (stretch * s[i] - mapped[i]) / product, s)
                add_scaled(inverse[i], -s[i] / product, mapped)
        for i in range(len(s)):
            step.state[_DIRECTION, i] = -dot(inverse[i], step.gradient)
        _go(step)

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
    def rule(step: Step) -> None:
        # Each remembered step has three rows: s, y, and room for a coefficient.
        memory, history, direction = step.memory, int(step.settings[1]), step.state[_DIRECTION]
        product = _learn_curvature(step)
        if product > 0.0 or step.scalars[0] == 0.0:
            step.scalars[1] = _first_scale(step, product)
        if product > 0.0:
            row = 3 * (int(step.scalars[0]) % history)
            copy(memory[row], step.update)
            copy(memory[row + 1], step.state[_CHANGE])
            step.scalars[0] += 1.0
        pairs = int(step.scalars[0])
        oldest = max(0, pairs - history)
        for i in range(len(direction)):
            direction[i] = -step.gradient[i]
        for pair in range(pairs - 1, oldest - 1, -1):
            row = 3 * (pair % history)
            memory[row + 2, 0] = dot(memory[row], direction) / dot(memory[row], memory[row + 1])
            add_scaled(direction, -memory[row + 2, 0], memory[row + 1])
        for i in range(len(direction)):
            direction[i] *= step.scalars[1]
        for pair in range(oldest, pairs):
            row = 3 * (pair % history)
            back = dot(memory[row + 1], direction) / dot(memory[row], memory[row + 1])
            add_scaled(direction, memory[row + 2, 0] - back, memory[row])
        _go(step)

    def memory_rows(self, parameters: int) -> int:
        return 3 * self.history
