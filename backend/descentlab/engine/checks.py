"""The stopping rules. A cheap test over all lanes raises alarms, and only those lanes are examined."""

import math

from descentlab.compiled.kernels import inlined, routine
from descentlab.compiled.numerics.vectors import column_norm, dot
from descentlab.engine.convergence import (
    ARRIVED_SHARE,
    CONVERGED_SHARE,
    has_every_digit,
    is_stationary,
    shortfall,
)
from descentlab.engine.state import Run
from descentlab.engine.stopping import CONVERGED, GRAD_TOL, LOSS_TOL, NO_PROGRESS, NON_FINITE, STEP_TOL
from descentlab.problems.objective import GRADIENT, evaluate

_FIRST_GATE = 1e-4  # Convergence costs a Hessian, so it is first tested once the gradient has fallen so far.
_GROUP = 16
_STUCK_ERROR = 100.0  # A method that can go no further has converged if it is within this many tolerances.


@routine
def finish(run: Run, lane: int, reason: int) -> None:
    """Notes how a lane ended. It goes on being computed with the others, but nothing more is read of it."""
    cells, cell, lanes = run.cells, run.cell[lane], len(run.alive)
    overshot = reason == NON_FINITE and run.steps > 0
    cells.reason[cell] = reason
    cells.steps[cell] = run.steps - overshot
    cells.loss[cell] = math.nan if reason == NON_FINITE else run.probe.loss[lane]
    point = run.previous if overshot else run.w
    for i in range(cells.params.shape[1]):
        cells.params[cell, i] = point[i * lanes + lane]
    run.alive[lane] = 0
    run.living -= 1


@routine
def is_finite(run: Run, lane: int) -> bool:
    probe = run.probe
    finite = math.isfinite(probe.loss[lane])
    for i in range(len(probe.w)):
        finite &= math.isfinite(probe.w[i, lane]) & math.isfinite(probe.gradient[i, lane])
    return finite


@routine
def _set_gate(run: Run, lane: int, steepness: float) -> None:
    run.convergence_gate[lane] = steepness if run.digits else -1.0
    run.gate[lane] = max(steepness if run.digits else 0.0, run.grad_tol) ** 2 * (1.0 + 1e-12)
    if not run.digits and not run.grad_tol:
        run.gate[lane] = -1.0


@routine
def _shortfall(run: Run, lane: int, share: float, error: float) -> float:
    run.probe.lane = lane
    evaluate(run.probe, run.step.curvature_form)
    return shortfall(run.step.system, run.probe, run.step.curvature_form, run.start, share, error)


@routine
def _reason_for_rest(run: Run) -> int:
    """For the lane whose shortfall was just found to be small."""
    return CONVERGED if is_stationary(run.around, run.step.system, run.probe, run.start) else NO_PROGRESS


@routine
def _has_come_to_rest(run: Run, lane: int, steepness: float) -> bool:
    excess = _shortfall(run, lane, CONVERGED_SHARE, run.digits)
    # The Newton step shrinks with the gradient, which says when another test is worth its cost.
    _set_gate(run, lane, 0.7 * steepness / min(max(excess, 1.0), 1e4))
    return excess <= 1.0


@inlined
def _is_still(run: Run, lane: int) -> bool:
    lanes = len(run.alive)
    for i in range(len(run.probe.w)):
        place = i * lanes + lane
        if abs(run.w[place] - run.previous[place]) > 1e-10 * abs(run.w[place]):
            return False
    return True


@routine
def _distance_from_anchor(run: Run, lane: int) -> float:
    distance = 0.0
    for i in range(len(run.anchor)):
        distance = math.hypot(distance, run.probe.w[i, lane] - run.anchor[i, lane])
    return distance


@routine
def _examine(run: Run, lane: int, audit: bool) -> None:
    steepness = column_norm(run.probe.gradient, lane)
    if not is_finite(run, lane):
        finish(run, lane, NON_FINITE)
    elif run.step_tol and _distance_from_anchor(run, lane) < run.step_tol:
        finish(run, lane, STEP_TOL)
    elif abs(run.probe.loss[lane] - run.anchor_loss[lane]) < run.loss_tol:
        finish(run, lane, LOSS_TOL)
    elif steepness < run.grad_tol:
        finish(run, lane, GRAD_TOL)
    elif (steepness <= run.convergence_gate[lane] or audit) and _has_come_to_rest(run, lane, steepness):
        # A gradient that fell this far and kept its digits needs no second look, which a sweep would feel.
        plain = not audit and has_every_digit(run.step.system, run.probe, run.start)
        finish(run, lane, CONVERGED if plain else _reason_for_rest(run))


@inlined
def _drop_anchor(run: Run, lanes: int) -> None:
    for lane in range(lanes):
        run.anchor_loss[lane] = run.probe.loss[lane]
    for i in range(len(run.anchor)):
        for lane in range(lanes):
            run.anchor[i, lane] = run.probe.w[i, lane]


@routine
def check_start(run: Run) -> None:
    lanes = len(run.alive)
    _drop_anchor(run, lanes)
    for lane in range(lanes):
        _set_gate(run, lane, _FIRST_GATE * column_norm(run.probe.gradient, lane))
        if not is_finite(run, lane):
            finish(run, lane, NON_FINITE)


@inlined
def _raise_change_alarms(run: Run, lanes: int) -> int:
    probe, squares = run.probe, run.squares
    step_square, loss_tol = run.step_tol**2 * (1.0 + 1e-12), run.loss_tol
    for lane in range(lanes):
        squares[lane] = 0.0 if run.step_tol else math.inf
    for i in range(len(run.anchor)):
        for lane in range(lanes):
            squares[lane] += (probe.w[i, lane] - run.anchor[i, lane]) ** 2
    alarms = 0
    for lane in range(lanes):
        small = (squares[lane] <= step_square) | (abs(probe.loss[lane] - run.anchor_loss[lane]) < loss_tol)
        run.alarm[lane] |= run.alive[lane] & small
        alarms |= run.alarm[lane]
    return alarms


@inlined
def has_rules(run: Run) -> bool:
    """Other than the budget."""
    return run.digits != 0.0 or run.step_tol != 0.0 or run.loss_tol != 0.0 or run.grad_tol != 0.0


@inlined
def _are_all_finite(run: Run) -> bool:
    """A product that has a factor which isn't finite isn't finite either, and nor is a sum that holds it."""
    return math.isfinite(dot(run.w, run.gradient) + dot(run.probe.loss, run.probe.loss))


@inlined
def _examine_alarmed(run: Run, lanes: int) -> None:
    """Most steps of a sweep have an alarm or two, so the lanes are searched a group at a time."""
    for first in range(0, lanes, _GROUP):
        group, alarms = run.alarm[first : first + _GROUP], 0
        if len(group) == _GROUP:
            for lane in range(_GROUP):
                alarms |= group[lane]
        if alarms or len(group) < _GROUP:
            for lane in range(len(group)):
                if group[lane]:
                    _examine(run, first + lane, False)


@inlined
def check_rules(run: Run, lanes: int) -> None:
    """The probe must hold the loss and gradient on the full data."""
    probe, squares = run.probe, run.squares
    if lanes > 1 and not has_rules(run) and _are_all_finite(run):
        return
    # Times zero, anything that isn't finite becomes NaN, which fails the test below.
    for lane in range(lanes):
        squares[lane] = probe.gradient[0, lane] ** 2 + 0.0 * probe.w[0, lane] + 0.0 * probe.loss[lane]
    for i in range(1, len(probe.w)):
        for lane in range(lanes):
            squares[lane] += probe.gradient[i, lane] ** 2 + 0.0 * probe.w[i, lane]
    alarms = 0
    for lane in range(lanes):
        calm = (squares[lane] > run.gate[lane]) & (squares[lane] < math.inf)
        run.alarm[lane] = run.alive[lane] & (not calm)
        alarms |= run.alarm[lane]
    watches_change = run.step_tol != 0.0 or run.loss_tol != 0.0
    if watches_change:
        alarms |= _raise_change_alarms(run, lanes)
    # A run that starts at its goal never passes the gate, so lanes that stand still are tested now and then.
    audit = run.steps >= run.next_audit and run.digits != 0.0
    if audit:
        for lane in range(lanes):
            still = run.alive[lane] != 0 and _is_still(run, lane)
            if run.alarm[lane] or still:
                _examine(run, lane, still)
        run.next_audit = 2 * run.steps
    elif alarms:
        _examine_alarmed(run, lanes)
    if watches_change:
        _drop_anchor(run, lanes)


@routine
def finish_stuck(run: Run) -> None:
    """Ends the one lane of a method that found no step. With a gradient of zero, that is no failure."""
    evaluate(run.probe, GRADIENT)
    steepness = column_norm(run.probe.gradient, 0)
    if steepness < run.grad_tol:
        finish(run, 0, GRAD_TOL)
    elif run.digits and _shortfall(run, 0, ARRIVED_SHARE, _STUCK_ERROR * run.digits) <= 1.0:
        finish(run, 0, _reason_for_rest(run))
    else:
        finish(run, 0, NO_PROGRESS)
