"""Steps to the stationary point of a quadratic model."""

import math
from typing import Any, Literal

from descentlab.compiled.kernels import Callback, routine
from descentlab.compiled.numerics.vectors import column_norm, dot
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.newton_system import NewtonSystem, solve_newton
from descentlab.methods.optimizer import Equation, Optimizer, RateUnit
from descentlab.methods.step import Step
from descentlab.problems.objective import FACTOR, HESSIAN, Probe, evaluate
from descentlab.schema.modelling import parameter

_LEAST_PIVOT = 1e-12  # Of its diagonal entry. A smaller pivot may be positive by rounding alone.
_FIRST_SHIFT = 1e-9  # Of the largest entry: well above that rounding, and 30 doublings from the entry itself.


@routine
def _step_to_model(step: Step, own: Own, form: int) -> None:
    solve_newton(step.system, step.probe, form)
    step.failed = step.system.rank < len(step.update) - len(step.probe.level_groups)
    for i in range(len(step.update)):
        own.d[i] = step.system.step[i]
        step.update[i] = step.rate[i] * step.system.step[i]


@routine
def _is_positive_definite(system: NewtonSystem, probe: Probe, shift: float) -> bool:
    """Whether Cholesky's factorisation of H + shift·I exists."""
    hessian, lower = probe.curvature, system.triangle
    for i in range(len(probe.w)):
        for j in range(i + 1):
            rest = hessian[i, j] + (shift if i == j else 0.0) - dot(lower[i, :j], lower[j, :j])
            if i == j and not rest > _LEAST_PIVOT * (hessian[i, i] + shift):
                return False
            lower[i, j] = math.sqrt(rest) if i == j else rest / lower[j, j]
    return True


@routine
def shift_hessian(system: NewtonSystem, probe: Probe) -> float:
    """Adds about twice the least multiple of I that makes the Hessian positive definite."""
    if _is_positive_definite(system, probe, 0.0):
        return 0.0
    hessian, size = probe.curvature, len(probe.w)
    largest = 0.0
    for i in range(size):
        for j in range(size):
            largest = max(largest, abs(hessian[i, j]))
    # Where there is no curvature at all, this much makes the step about as long as the parameters.
    curvature = column_norm(probe.gradient, 0) / max(column_norm(probe.w, 0), 1.0)
    shift = max(_FIRST_SHIFT * largest, curvature / 2.0)
    # No eigenvalue is below −size·largest, so this ends within some 40 doublings, even if an entry is NaN.
    while 0.0 < shift < 2.0 * size * largest and not _is_positive_definite(system, probe, shift):
        shift *= 2.0
    for i in range(size):
        hessian[i, i] += 2.0 * shift
    return 2.0 * shift


class _ModelStep(Optimizer):
    state = {"d": "d"}
    rate_unit = RateUnit.SHARE
    second_order = uses_curvature = True


class Newton(_ModelStep):
    name: Literal["newton"] = "newton"
    label = Text("Newton", "뉴턴법")
    summary = Text(
        "Jumps to where the local quadratic is level, be that a minimum, a saddle or a maximum.",
        "국소 이차 근사의 기울기가 0인 곳으로 이동합니다. 그곳은 안장점이나 극대점일 수도 있습니다.",
    )
    authors, year = "Newton", 1669
    scalars = {"shift": r"\tau"}
    safeguard: Literal["none", "shift"] = parameter(
        "none",
        Text(
            "`shift` adds τI to a Hessian that isn't positive definite, so that the step points downhill.",
            "`shift`는 양의 정부호가 아닌 헤세 행렬에 τI를 더해 스텝이 내리막을 향하게 합니다.",
        ),
    )

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        form = HESSIAN if own.safeguard_is_shift else step.curvature_form
        evaluate(step.probe, form)
        step.curvatures += 1
        if own.safeguard_is_shift:
            own.shift = shift_hessian(step.system, step.probe)
        _step_to_model(step, own, form)

    def equation(self) -> Equation:
        matrix = r"\left($H + $shift \cdot I\right)" if self.safeguard == "shift" else "{$H}"
        return [("d", rf"-{matrix}^{{-1}} \cdot $g"), ("update", r"$rate \cdot $d")]

    def safeguarded(self) -> dict[str, Any]:
        return {"optimizer": {"name": self.name, "safeguard": "shift"}, "line_search": "backtracking"}


class GaussNewton(_ModelStep):
    name: Literal["gauss_newton"] = "gauss_newton"
    label = Text("Gauss-Newton", "가우스-뉴턴법")
    summary = Text(
        "Makes the model linear in its parameters, and solves that least-squares problem exactly.",
        "모델을 매개변수에 대해 선형으로 근사하고, 그 최소제곱 문제를 정확히 풉니다.",
    )
    authors, year = "Gauss", 1809
    needs_least_squares = True

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        evaluate(step.probe, FACTOR)
        step.curvatures += 1
        _step_to_model(step, own, FACTOR)

    def equation(self) -> Equation:
        return [("d", r"-{$JJ}^{-1} \cdot $g"), ("update", r"$rate \cdot $d")]

    def safeguarded(self) -> dict[str, Any]:
        return {"optimizer": {"name": "levenberg_marquardt"}}
