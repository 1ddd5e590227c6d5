"""Nonlinear conjugate gradient."""

from typing import Any, Literal

from descentlab.compiled.kernels import Callback
from descentlab.compiled.numerics.vectors import copy, dot
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer
from descentlab.methods.step import Step
from descentlab.schema.modelling import parameter


class ConjugateGradient(Optimizer):
    name: Literal["conjugate_gradient"] = "conjugate_gradient"
    label = Text("Conjugate gradient", "켤레 기울기법")
    summary = Text(
        "Each direction leaves the earlier ones' work intact. With exact steps, n of them solve a quadratic.",
        "새 방향이 앞선 방향의 성과를 해치지 않습니다. 정확한 직선 탐색이면 n번에 이차 함수를 풉니다.",
    )
    authors, year = "Polak and Ribière", 1969
    state = {"seen": "g", "d": "d"}
    scalars = {"beta": r"\beta"}
    second_order = True
    line_search = "wolfe"
    wolfe_c2 = 0.1
    form: Literal["polak_ribiere", "fletcher_reeves"] = parameter(
        "polak_ribiere",
        Text("How much of the last direction is kept.", "이전 방향을 얼마나 유지할지 정하는 공식입니다."),
    )

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        g, before, direction = step.gradient, own.seen, own.d
        square = dot(g, g)
        beta = (square - (dot(g, before) if own.form_is_polak_ribiere else 0.0)) / dot(before, before)
        if step.number == 1 or not (beta > 0.0 and beta * dot(g, direction) < square):
            beta = 0.0  # Start afresh rather than go uphill.
        own.beta = beta
        for i in range(len(g)):
            direction[i] = beta * direction[i] - g[i]
            step.update[i] = step.rate[i] * direction[i]
        copy(before, g)

    def equation(self) -> Equation:
        other = r"\left($g - $seen_old\right)" if self.form == "polak_ribiere" else "$g"
        return [
            ("beta", rf"\frac{{{{$g}}^\top {other}}}{{{{$seen_old}}^\top $seen_old}}"),
            ("d", r"$beta \cdot $d_old - $g"),
            ("update", r"$rate \cdot $d"),
        ]

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        return self.equation() if scalars["beta"] else [("d", "-$g"), self.equation()[-1]]

    def safeguarded(self) -> dict[str, Any]:
        return {"line_search": "wolfe"}

    def searched_bound(self, condition: float) -> tuple[float, float]:
        root = condition**0.5
        return 2 * root, (root - 1) / (root + 1)
