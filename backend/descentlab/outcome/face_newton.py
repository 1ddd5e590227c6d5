"""The safeguarded Newton steps with which the judge follows the slope under a penalty or a constraint."""

import math
from typing import Literal

from descentlab.compiled.kernels import Callback, routine
from descentlab.compiled.numerics.vectors import copy
from descentlab.methods.declared import Own
from descentlab.methods.method import Method
from descentlab.methods.newton_system import solve_newton
from descentlab.methods.optimizer import Optimizer, RateUnit
from descentlab.methods.optimizers.newton import shift_hessian
from descentlab.methods.step import Step, try_update
from descentlab.problems.objective import HESSIAN
from descentlab.problems.proximal.face import choose_face
from descentlab.problems.proximal.operator import L1_BALL, proximal_step, smooth_slope

_HALVINGS = 30
_ROUNDING = 1e-14  # Of the loss.
_POLISHES = 3  # Whole Newton steps that may be taken although rounding hides what they gain.


@routine
def _change(step: Step, alpha: float, newton: bool) -> float:
    """Of the loss, by an update that is a share of the Newton step on the face, or of a proximal one."""
    prox, face = step.prox, step.face.prox
    for i in range(len(step.w)):
        rate = alpha / step.face.stiffness[i]
        if newton:
            value = step.w[i] + alpha * step.system.step[i]
            # The face ends where a parameter would change its sign.
            side = face.normal[i] if prox.shape == L1_BALL else face.side[i] * prox.l1[i]
            prox.point[i] = prox.center[i] if (value - prox.center[i]) * side < 0.0 else value
        else:
            prox.point[i] = step.w[i] - rate * smooth_slope(prox, step.probe, i, 0)
        prox.cut[i] = 0.0 if newton else rate * prox.l1[i]
    proximal_step(prox)
    for i in range(len(step.w)):
        step.update[i] = prox.point[i] - step.w[i]
    return try_update(step, 1.0)


@routine
def _first_fall(step: Step, newton: bool) -> float:
    alpha = 0.5 if newton else 1.0
    for _ in range(_HALVINGS):
        change = _change(step, alpha, newton)
        if change < 0.0:
            return change
        if math.isnan(change):
            break
        alpha /= 2.0
    return 0.0


class FaceNewton(Optimizer):
    """Where the whole step on the face fails, the better of a shorter one and a proximal step is taken."""

    name: Literal["face_newton"] = "face_newton"
    state = {"shorter": ""}
    scalars = {"polishes": ""}
    rate_unit = RateUnit.SHARE
    second_order = uses_curvature = True

    @staticmethod
    @Callback
    def rule(step: Step, own: Own) -> None:
        choose_face(step.face, step.probe, 0, step.update[:0])
        shift_hessian(step.system, step.face.probe)
        solve_newton(step.system, step.face.probe, HESSIAN)
        change, blur = _change(step, 1.0, True), _ROUNDING * abs(step.probe.loss[0])
        for i in range(len(step.w)):
            blur += _ROUNDING * abs(step.gradient[i] * step.w[i])
        if change < -blur:
            return
        if change <= blur and own.polishes < _POLISHES:
            own.polishes += 1.0
            return
        fall = _first_fall(step, True)
        copy(own.shorter, step.update)
        other = _first_fall(step, False)
        if fall < other:
            copy(step.update, own.shorter)
        step.failed = not min(fall, other) < 0.0


FACE_NEWTON = Method.model_construct(optimizer=FaceNewton(), line_search="none")
