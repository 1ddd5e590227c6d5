"""The stopping rules, for one lane at a time. Every run ends in `finish`."""

import math

from descentlab.compiled.kernels import inlined, routine
from descentlab.compiled.numerics.vectors import column_norm
from descentlab.engine.convergence import (
    ARRIVED_SHARE,
    CONVERGED_ERROR,
    CONVERGED_SHARE,
    has_every_digit,
    is_stationary,
    shortfall,
)
from descentlab.engine.state import Loop, Stopping
from descentlab.engine.stopping import (
    CONVERGED,
    GRAD_TOL,
    LOSS_TOL,
    MAX_EPOCHS,
    MAX_STEPS,
    NO_PROGRESS,
    NON_FINITE,
    STEP_TOL,
)
from descentlab.problems.objective import GRADIENT, HESSIAN, Probe, evaluate
from descentlab.problems.proximal.face import choose_face
from descentlab.problems.proximal.operator import gradient_norm

# A test of convergence costs a Hessian, so it waits for the gradient norm to fall. The first comes halfway to
# eight digits. The Newton step shrinks with the gradient, so each test foretells when the next could pass.
_FIRST_FALL = 1e-4
_LEAST_FALL = 0.7  # Beyond what is foretold, so that a near miss isn't tested again at every step.
_LOOSER_ERROR = 100 * CONVERGED_ERROR  # Six digits will do for a method that can go no further.
_STILL = (
    1e-10  # Of a parameter. An update this small leaves the digits that `converged` asks for as they are.
)
SCREEN_MARGIN = 1.0 + 1e-12  # Covers the rounding of a sum of squares, so the screen misses no lane.
_TINY = 1e-300  # A square that has underflowed is below this.


@routine
def finish(loop: Loop, lane: int, reason: int) -> None:
    """Notes how a lane ended. It goes on being computed with the others, but nothing more is read of it."""
    lanes, cell, width = loop.lanes, loop.lanes.cell[lane], len(loop.lanes.cell)
    overshot = reason == NON_FINITE and loop.steps > 0
    lanes.reason[cell] = reason
    lanes.steps[cell] = loop.steps - overshot
    lanes.loss[cell] = math.nan if reason == NON_FINITE else loop.probe.loss[lane]
    point = loop.previous if overshot else loop.step.w
    for i in range(lanes.params.shape[1]):
        lanes.params[cell, i] = point[i * width + lane]
    lanes.running[lane] = 0
    lanes.running_count -= 1


@routine
def is_finite(probe: Probe, lane: int) -> bool:
    finite = math.isfinite(probe.loss[lane])
    for i in range(len(probe.w)):
        finite &= math.isfinite(probe.w[i, lane]) & math.isfinite(probe.gradient[i, lane])
    return finite


@routine
def finish_all(loop: Loop, reason: int) -> None:
    if loop.sampler.stochastic and loop.lanes.running_count:
        evaluate(loop.probe, GRADIENT)
    for lane in range(len(loop.lanes.cell)):
        if loop.lanes.running[lane]:
            finish(loop, lane, reason if is_finite(loop.probe, lane) else NON_FINITE)


@inlined
def check_budget(loop: Loop) -> None:
    out_of_steps = loop.steps >= loop.stopping.max_steps
    if out_of_steps or loop.epochs >= loop.stopping.max_epochs:
        finish_all(loop, MAX_STEPS if out_of_steps else MAX_EPOCHS)


@inlined
def has_tolerances(rules: Stopping) -> bool:
    return rules.converged != 0 or rules.step_tol != 0.0 or rules.loss_tol != 0.0 or rules.grad_tol != 0.0


@inlined
def remember_tested(loop: Loop, width: int) -> None:
    for lane in range(width):
        loop.stopping.tested_loss[lane] = loop.probe.loss[lane]
    for i in range(len(loop.probe.w)):
        for lane in range(width):
            loop.stopping.tested_w[i, lane] = loop.probe.w[i, lane]


@routine
def _test_convergence_below(loop: Loop, lane: int, grad_norm: float) -> None:
    rules = loop.stopping
    rules.convergence_norm[lane] = grad_norm
    norm = max(grad_norm if rules.converged else 0.0, rules.grad_tol)
    loop.screen.threshold[lane] = norm**2 * SCREEN_MARGIN + (_TINY if rules.converged or norm else 0.0)


@inlined
def _tell_face_the_start(loop: Loop, lane: int) -> None:
    for i in range(len(loop.step.face.start)):
        loop.step.face.start[i, 0] = loop.stopping.start[i, lane]


@routine
def check_start(loop: Loop) -> None:
    _tell_face_the_start(loop, 0)
    width = len(loop.lanes.cell)
    remember_tested(loop, width)
    loop.stopping.next_standstill_test = 1
    for lane in range(width):
        fallen = _FIRST_FALL * gradient_norm(loop.step.prox, loop.probe, lane)
        if loop.step.prox.active:  # It may start with no more of its gradient left than rounding.
            fallen = max(fallen, _STILL * column_norm(loop.probe.gradient, lane))
        _test_convergence_below(loop, lane, fallen)
        if not is_finite(loop.probe, lane):
            finish(loop, lane, NON_FINITE)


@routine
def _shortfall(loop: Loop, lane: int, share: float, error: float) -> float:
    step, probe = loop.step, loop.probe
    if step.prox.active:  # The same test, on the face that the lane is on.
        face = step.face
        _tell_face_the_start(loop, lane)
        choose_face(face, probe, lane, step.update[:0])
        return shortfall(step.system, face.probe, HESSIAN, face.start, share, error)
    probe.lane = lane
    evaluate(probe, step.curvature_form)
    return shortfall(step.system, probe, step.curvature_form, loop.stopping.start, share, error)


@routine
def _reason_for_rest(loop: Loop) -> int:
    """For the lane whose shortfall was just found to be small."""
    step, rules = loop.step, loop.stopping
    probe, start = (step.face.probe, step.face.start) if step.prox.active else (loop.probe, rules.start)
    return CONVERGED if is_stationary(rules.around, step.system, probe, start) else NO_PROGRESS


@routine
def _has_come_to_rest(loop: Loop, lane: int, grad_norm: float) -> bool:
    excess = _shortfall(loop, lane, CONVERGED_SHARE, CONVERGED_ERROR)
    _test_convergence_below(loop, lane, _LEAST_FALL * grad_norm / min(max(excess, 1.0), 1.0 / _FIRST_FALL))
    return excess <= 1.0


@inlined
def stands_still(loop: Loop, lane: int) -> bool:
    step, still = loop.step, True
    for i in range(lane, len(step.w), len(loop.lanes.cell)):
        still &= abs(step.update[i]) <= _STILL * abs(step.w[i])
    return still


@routine
def check_lane(loop: Loop, lane: int, still: bool) -> None:
    """The rules other than the budget, in their order. A lane that is `still` is tested at any gradient."""
    rules, probe = loop.stopping, loop.probe
    grad_norm = gradient_norm(loop.step.prox, probe, lane)
    tests_convergence = rules.converged != 0 and (still or grad_norm <= rules.convergence_norm[lane])
    if not is_finite(probe, lane):
        finish(loop, lane, NON_FINITE)
    elif rules.step_tol and column_norm(rules.moved, lane) < rules.step_tol:
        finish(loop, lane, STEP_TOL)
    elif abs(probe.loss[lane] - rules.tested_loss[lane]) < rules.loss_tol:
        finish(loop, lane, LOSS_TOL)
    elif grad_norm < rules.grad_tol:
        finish(loop, lane, GRAD_TOL)
    elif tests_convergence and _has_come_to_rest(loop, lane, grad_norm):
        # A gradient that fell this far and kept its digits needs no second look, which a sweep would feel.
        plain = not (still or loop.step.prox.active) and has_every_digit(loop.step.system, probe, rules.start)
        finish(loop, lane, CONVERGED if plain else _reason_for_rest(loop))


@routine
def finish_without_step(loop: Loop) -> None:
    """Ends the one lane of a method that found no step. With a gradient of zero, that is no failure."""
    if gradient_norm(loop.step.prox, loop.probe, 0) < loop.stopping.grad_tol:
        finish(loop, 0, GRAD_TOL)
    elif loop.stopping.converged and _shortfall(loop, 0, ARRIVED_SHARE, _LOOSER_ERROR) <= 1.0:
        finish(loop, 0, _reason_for_rest(loop))
    else:
        finish_all(loop, NO_PROGRESS)
