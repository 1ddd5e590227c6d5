"""Finds the few lanes to which a stopping rule could apply, with arithmetic that vectorises over all of them.

This only saves time: `checks.check_lane` on every running lane would give the same results.
"""

import math

from descentlab.compiled.kernels import inlined
from descentlab.compiled.numerics.vectors import dot
from descentlab.engine.checks import SCREEN_MARGIN, check_lane, has_tolerances, remember_tested, stands_still
from descentlab.engine.state import Loop

_GROUP = 16  # Lanes whose flags are read at once: two of the widest vectors.


@inlined
def _are_all_finite(loop: Loop) -> bool:
    """A product that has a factor which isn't finite isn't finite either, and nor is a sum that holds it."""
    return math.isfinite(dot(loop.step.w, loop.step.gradient) + dot(loop.probe.loss, loop.probe.loss))


@inlined
def _flag_gradients(loop: Loop, width: int) -> int:
    """Flags lanes with a small gradient, or with anything that isn't finite. Nonzero if there are any."""
    probe, screen, squares = loop.probe, loop.screen, loop.screen.squares
    # Times zero, anything that isn't finite becomes NaN, which fails both comparisons below.
    for lane in range(width):
        squares[lane] = probe.gradient[0, lane] ** 2 + 0.0 * probe.w[0, lane] + 0.0 * probe.loss[lane]
    for i in range(1, len(probe.w)):
        for lane in range(width):
            squares[lane] += probe.gradient[i, lane] ** 2 + 0.0 * probe.w[i, lane]
    any_flagged = 0
    for lane in range(width):
        ordinary = (squares[lane] >= screen.threshold[lane]) & (squares[lane] < math.inf)
        screen.flagged[lane] = loop.lanes.running[lane] & (not ordinary)
        any_flagged |= screen.flagged[lane]
    return any_flagged


@inlined
def _flag_changes(loop: Loop, width: int) -> int:
    """Also flags lanes whose point or loss has hardly changed since the last test."""
    probe, rules, screen, squares = loop.probe, loop.stopping, loop.screen, loop.screen.squares
    step_square, loss_tol = rules.step_tol**2 * SCREEN_MARGIN, rules.loss_tol
    for lane in range(width):
        squares[lane] = 0.0 if rules.step_tol else math.inf
    for i in range(len(probe.w) if rules.step_tol else 0):
        for lane in range(width):
            moved = rules.moved[i, lane] = probe.w[i, lane] - rules.tested_w[i, lane]
            squares[lane] += moved**2
    any_flagged = 0
    for lane in range(width):
        small = (squares[lane] <= step_square) | (abs(probe.loss[lane] - rules.tested_loss[lane]) < loss_tol)
        screen.flagged[lane] |= loop.lanes.running[lane] & small
        any_flagged |= screen.flagged[lane]
    return any_flagged


@inlined
def _check_flagged(loop: Loop, width: int) -> None:
    """Most steps of a sweep flag a lane or two, so the flags are searched a group at a time."""
    for first in range(0, width, _GROUP):
        group, any_flagged = loop.screen.flagged[first : first + _GROUP], 0
        if len(group) == _GROUP:
            for lane in range(_GROUP):
                any_flagged |= group[lane]
        if any_flagged or len(group) < _GROUP:
            for lane in range(len(group)):
                if group[lane]:
                    check_lane(loop, first + lane, False)


@inlined
def check_tolerances(loop: Loop, width: int) -> None:
    """The probe must hold the loss and the gradient on all the rows."""
    rules = loop.stopping
    if width > 1 and not has_tolerances(rules) and _are_all_finite(loop):
        return
    any_flagged = _flag_gradients(loop, width)
    if loop.step.prox.active and has_tolerances(rules):  # The gradient itself needn't get small.
        for lane in range(width):
            loop.screen.flagged[lane] = loop.lanes.running[lane]
        any_flagged = 1
    tests_change = rules.step_tol != 0.0 or rules.loss_tol != 0.0
    if tests_change:
        any_flagged |= _flag_changes(loop, width)
    # The gradient of a run that starts at its goal never falls, so at steps 1, 2, 4, … standing still counts.
    if rules.converged and loop.steps >= rules.next_standstill_test:
        for lane in range(width):
            still = loop.lanes.running[lane] != 0 and stands_still(loop, lane)
            if loop.screen.flagged[lane] or still:
                check_lane(loop, lane, still)
        rules.next_standstill_test = 2 * loop.steps
    elif any_flagged:
        _check_flagged(loop, width)
    if tests_change:
        remember_tested(loop, width)
