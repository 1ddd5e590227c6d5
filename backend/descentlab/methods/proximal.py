"""An update under an L1 penalty or a constraint: the rule's move, and then the proximal step from there."""

import math

from descentlab.compiled.kernels import Callback, inlined, routine
from descentlab.methods.line_search import accept
from descentlab.methods.step import Step
from descentlab.problems.objective import GRADIENT, evaluate
from descentlab.problems.proximal.operator import batch_share, proximal_step, sign

_LAST_DIGITS = 1e-15  # A projection moves a point by this share of its size in rounding alone.
_HALF_THE_DIGITS = 1e-7  # Of the loss. A smaller change is better known from the slopes at both ends.


@routine
def _step_from(step: Step, lane: int, move: float, alpha: float) -> None:
    """Leaves in `prox.point` where `move` times the update leads, at `alpha` times the rate."""
    prox, probe, width = step.prox, step.probe, len(step.probe.loss)
    # An optimizer that was given the penalty's slope has made its move against it already.
    shrinking = 0.0 if probe.subgradient else alpha * batch_share(step.summed, probe)
    for i in range(len(prox.point)):
        flat = i * width + lane
        prox.point[i] = step.w[flat] + move * step.update[flat]
        prox.cut[i] = shrinking * step.rate[flat] * prox.l1[i] if _is_moved(step, i) else 0.0
    proximal_step(prox)


@inlined
def _is_moved(step: Step, i: int) -> bool:
    return step.coordinate < 0 or step.coordinate == i


@routine
def move_and_project(step: Step) -> None:
    """Moves w. The rule's update is kept as `proposed`, and `update` becomes the move that was made."""
    prox, width = step.prox, len(step.probe.loss)
    for lane in range(width):
        _step_from(step, lane, 1.0, step.alpha)
        for i in range(len(prox.point)):
            flat = i * width + lane
            step.proposed[flat] = step.update[flat]
            if prox.point[i] != step.w[flat] + step.update[flat]:
                step.update[flat] = prox.point[i] - step.w[flat]
            step.w[flat] = prox.point[i]
            if step.trial_accepted and prox.point[i] != step.trial.w[i, 0]:
                step.trial_accepted = 0


@routine
def _is_plain(step: Step) -> bool:
    plain = True
    for i in range(len(step.w)):
        plain &= step.update[i] == -step.rate[i] * step.gradient[i] or not _is_moved(step, i)
    return plain


@routine
def _promise(step: Step, alpha: float, plain: bool) -> float:
    """Moves the trial along the arc, and gives the fall of the loss that the slope promises there."""
    prox = step.prox
    _step_from(step, 0, alpha, alpha)
    fall, square, moves = 0.0, 0.0, False
    for i in range(len(step.w)):
        w, move = step.w[i], prox.point[i] - step.w[i]
        step.trial.w[i, 0] = prox.point[i]
        slope = step.gradient[i] - step.probe.subgradient * prox.l1[i] * sign(w)
        fall -= slope * move + prox.l1[i] * (abs(prox.point[i]) - abs(w))
        square += move * move
        moves |= abs(move) > _LAST_DIGITS * max(abs(w), prox.radius)
    if not moves:
        return 0.0
    # A plain step promises at least this. On a curved boundary, rounding hides so small a fall.
    return max(fall, square / (alpha * step.rate[0])) if plain else fall


@routine
def _excess(step: Step) -> float:
    """How far the loss at the trial lies above what the slope promised."""
    prox, trial, probe = step.prox, step.trial, step.probe
    evaluate(trial, GRADIENT)
    step.trials += 1
    change = excess = trial.loss[0] - probe.loss[0]
    by_slopes = 0.0
    for i in range(len(step.w)):
        w, z, l1 = step.w[i], trial.w[i, 0], prox.l1[i]
        here = step.gradient[i] - probe.subgradient * l1 * sign(w)
        there = trial.gradient[i, 0] - trial.subgradient * l1 * sign(z)
        excess -= here * (z - w) + l1 * (abs(z) - abs(w))
        by_slopes += (there - here) * (z - w) / 2.0
    if not math.isfinite(by_slopes):
        return math.inf
    is_rounding = max(abs(change), abs(by_slopes)) <= _HALF_THE_DIGITS * abs(probe.loss[0])
    return by_slopes if is_rounding else excess


@routine
def _search_arc(step: Step, plain: bool) -> bool:
    alpha, c1, shrink = 1.0, step.search_settings[0], step.search_settings[2]
    for _ in range(step.most_trials):
        promise = _promise(step, alpha, plain)
        if not 0.0 < promise < math.inf:
            break
        if _excess(step) <= (1.0 - c1) * promise:
            step.trial_gradients += 1
            accept(step, alpha)
            return True
        alpha *= shrink
    return False


@Callback
def backtracking_on_arc(step: Step) -> None:
    """Armijo's search with each trial projected (Bertsekas, 1976). Plain descent stands in for a bad move."""
    plain = _is_plain(step)
    step.turned_downhill = 0
    if _search_arc(step, plain):
        return
    for i in range(0 if plain else len(step.w)):
        step.update[i], step.turned_downhill = -step.rate[i] * step.gradient[i], 1
    step.failed = plain or not _search_arc(step, True)
