"""Gauss-Newton with damping that adapts to how well each step was predicted (Nielsen, 1999)."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, routine
from descentlab.compiled.numerics.triangle import absorb_rows
from descentlab.compiled.numerics.vectors import column_norm, copy, dot, fill
from descentlab.messages import Text
from descentlab.methods.declared import Own
from descentlab.methods.optimizer import Equation, Optimizer, RateUnit
from descentlab.methods.step import Step, try_update
from descentlab.problems.objective import FACTOR, evaluate
from descentlab.schema.modelling import parameter

_LEAST_DAMPING = 1e-40  # Its root is far below the rounding of R, so less would change nothing.
_MOST_RAISE = 1e30  # Of an entry of the diagonal, so that a parameter which starts near 0 can still move.
_QUICK_EASING = 1e-3  # Of a damping so strong that the step moves nothing.
# Nielsen's factor on the damping after a step that lowered the loss is held to this range.
_LEAST_FACTOR, _MOST_FACTOR = 0.1, 2.0


@routine
def _set_scale(step: Step, own: Own) -> None:
    """Marquardt's diagonal, raised so that equal relative changes of the parameters are damped equally.

    On its own, that diagonal lets a parameter with little effect leap to where it has none at all.
    """
    scale, largest = own.scale, own.largest
    for i in range(len(scale)):
        scale[i] = 2.0 * column_norm(step.probe.curvature, i) ** 2
        largest[i] = max(largest[i], abs(step.w[i]))
        if step.number == 1:
            own.unit = max(own.unit, scale[i] * largest[i] ** 2)
    for i in range(len(scale)):
        if largest[i] ** 2 > 0.0:
            scale[i] = max(scale[i], min(own.unit / largest[i] ** 2, _MOST_RAISE * scale[i]))


@routine
def _damped_step(step: Step, own: Own, damping: float) -> None:
    """Minimises ‖R·[d, 1]‖² + damping·‖Dd‖² by adding rows to R, and so never forms JᵀJ."""
    factor, scale, direction = step.probe.curvature, own.scale, own.d
    triangle, added = step.system.triangle, step.system.columns
    size = len(scale)
    for i in range(size + 1):
        fill(added[i], 0.0)
        copy(triangle[i], factor[i])
    for i in range(size):
        added[i, i] = math.sqrt(damping * scale[i] / 2.0) if scale[i] > 0.0 else 1.0
    absorb_rows(triangle, added, size)
    for i in range(size - 1, -1, -1):
        known = dot(triangle[i, i + 1 : size], direction[i + 1 : size])
        direction[i] = -(triangle[i, size] + known) / triangle[i, i]
        step.update[i] = step.rate[i] * direction[i]


@routine
def _predicted_change(step: Step) -> float:
    factor, size = step.probe.curvature, len(step.update)
    change = 0.0
    for i in range(size):
        moved = dot(factor[i, :size], step.update)
        change += moved * (moved + 2.0 * factor[i, size])
    return change


class LevenbergMarquardt(Optimizer):
    name: Literal["levenberg_marquardt"] = "levenberg_marquardt"
    label = Text("Levenberg-Marquardt", "레벤버그-마쿼트법")
    summary = Text(
        "Gauss-Newton, damped until the step lowers the loss. The usual way to fit a curve.",
        "손실이 줄어들 때까지 스텝을 감쇠시키는 가우스-뉴턴법으로, 곡선 적합의 표준입니다.",
    )
    authors, year = "Levenberg; Marquardt", 1944
    state = {"scale": "D", "d": "d", "largest": r"|w|_{\max}"}
    scalars = {"used": r"\lambda", "next": r"\lambda'", "unit": "u"}
    rate_unit = RateUnit.SHARE
    second_order = uses_curvature = needs_least_squares = True
    damping: float = parameter(
        0.1,
        Text("The first damping, relative to the curvature.", "곡률에 대한 첫 감쇠의 비율입니다."),
        r"\lambda_0",
        gt=0,
    )

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        evaluate(step.probe, FACTOR)
        step.curvatures += 1
        _set_scale(step, own)
        damping = own.next if step.number > 1 else own.damping
        growth = 2.0
        while damping < math.inf:
            _damped_step(step, own, damping)
            change = try_update(step, 1.0)
            if math.isnan(change):  # Too short to move anything.
                if growth > 2.0 or damping <= _LEAST_DAMPING:
                    break
                damping *= _QUICK_EASING
                continue
            if change < 0.0:
                gain_ratio = change / _predicted_change(step)
                factor = min(_MOST_FACTOR, max(_LEAST_FACTOR, 1.0 - (2.0 * gain_ratio - 1.0) ** 3))
                own.used, own.next = damping, max(damping * factor, _LEAST_DAMPING)
                step.trial_gradients += 1
                step.trial_accepted = 1
                return
            damping *= growth
            growth *= 2.0
        step.failed = 1

    def equation(self) -> Equation:
        return [
            ("d", r"-\left($JJ + $used \cdot \operatorname{diag}\left($scale\right)\right)^{-1} \cdot $g"),
            ("update", r"$rate \cdot $d"),
        ]
