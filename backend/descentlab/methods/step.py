"""What an update rule or a line search sees of a run."""

import math

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import routine
from descentlab.compiled.numerics.vectors import copy, dot
from descentlab.compiled.structs import Struct
from descentlab.methods.newton_system import NewtonSystem
from descentlab.problems.objective import GRADIENT, Probe, evaluate
from descentlab.problems.proximal.face import Face
from descentlab.problems.proximal.operator import Proximal

# A change of the loss below this share of it is mostly rounding, which adds up to some hundred last digits.
_ROUNDING = 1e-13
# Over a move this short beside w, the slopes at its ends give the change to ten digits. They are then better
# than any difference of losses that has lost half of its own.
_SHORT_MOVE, _HALF_THE_DIGITS = 1e-5, 1e-7
KEPT_TRIALS = 128


class Step(Struct):
    """A rule reads `w`, `gradient` and `rate`, and writes `update`.

    Vectors are flat over parameters and lanes, so a rule that works element by element serves many runs
    at once. Any other rule is given one lane.
    """

    w: Vector  # A flat view of `probe.w`.
    gradient: Vector  # A flat view of `probe.gradient`.
    rate: Vector
    update: Vector  # On entry, the update that was last made.
    number: int = 0  # Of this update, from 1.
    summed: int  # The loss is a sum over rows, so a batch's gradient is only a share of the whole.
    coordinate: int = -1  # The one parameter that the rule moved, if it says so.
    lookahead: float = 0.0  # The rule's next gradient is taken at w plus so many times the last move.
    kept: Matrix  # Room for w, the gradient and the loss, while the probe is elsewhere, and for that point.
    prox: Proximal  # The problem's L1 penalty and constraint.
    proposed: Vector  # With those, the last update as it was before the proximal step.
    face: Face
    # The rest is for second-order rules and line searches.
    memory: Matrix  # Rows as long as the parameters, as many as the declaration's `memory_rows`.
    probe: Probe  # Stays at w. A rule may ask it for the curvature.
    trial: Probe  # Where `try_update` evaluates other points.
    system: NewtonSystem
    curvature_form: int  # How to ask for the exact curvature: HESSIAN or FACTOR.
    most_trials: int  # Of one backtracking search.
    search_settings: Vector  # As `line_search.SEARCH_SETTINGS` names them.
    tried: Vector  # The latest trials' alphas. Trial n is at n modulo its length.
    failed: int = 0  # Set where there is no step to offer.
    trial_accepted: int = 0  # The last trial was at w + update, which needn't be evaluated again.
    alpha: float = 1.0  # The factor that the line search put on the rule's update.
    most_alpha: float = math.inf  # A rule may set how far a search can go.
    skipped: int = 0  # Coordinates in a row along which a search found nothing.
    turned_downhill: int = 0  # The line search replaced an uphill direction.
    # What the method has asked of the problem so far.
    trials: int = 0
    trial_gradients: int = 0
    curvatures: int = 0


@routine
def gradient_at(step: Step, point: Vector, want: int, gradient: Vector) -> None:
    """For GRADIENT or BATCH at another point, of every lane. It may be written over the step's own."""
    w, own_gradient, loss = step.kept[0], step.kept[1], step.kept[2, : len(step.probe.loss)]
    copy(w, step.w)
    copy(own_gradient, step.gradient)
    copy(loss, step.probe.loss)
    copy(step.w, point)
    evaluate(step.probe, want)
    for i in range(len(w)):
        found = step.gradient[i]
        step.w[i], step.gradient[i] = w[i], own_gradient[i]
        gradient[i] = found
    copy(step.probe.loss, loss)


@routine
def slope_after_trial(step: Step) -> float:
    total = 0.0
    for i in range(len(step.update)):
        total += step.trial.gradient[i, 0] * step.update[i]
    return total


@routine
def try_update(step: Step, alpha: float) -> float:
    """How the loss changes from w to w + alpha·update: infinity where undefined, NaN if nothing moves.

    Near a minimum the difference of two losses is all rounding. The slopes at both ends then give it.
    """
    trial, loss = step.trial, step.probe.loss[0]
    moved, short = False, True
    for i in range(len(step.w)):
        move = alpha * step.update[i]
        trial.w[i, 0] = step.w[i] + move
        moved |= trial.w[i, 0] != step.w[i]
        short &= abs(move) <= _SHORT_MOVE * abs(step.w[i])
    if not moved:
        return math.nan
    evaluate(trial, GRADIENT)
    step.tried[step.trials % KEPT_TRIALS] = alpha
    step.trials += 1
    change, slope = trial.loss[0] - loss, slope_after_trial(step)
    if not (math.isfinite(change) and math.isfinite(slope)):
        return math.inf
    if abs(change) <= (_HALF_THE_DIGITS if short else _ROUNDING) * abs(loss):
        return alpha * (dot(step.gradient, step.update) + slope) / 2.0
    return change


@routine
def keep_trial(step: Step) -> None:
    """Once w has moved to the accepted trial, takes the loss and the gradient from there."""
    step.probe.loss[0], step.probe.right_rows = step.trial.loss[0], step.trial.right_rows
    for i in range(len(step.gradient)):
        step.gradient[i] = step.trial.gradient[i, 0]
    step.trial_accepted = 0
