"""What an update rule or a line search sees of a run."""

import math

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import routine
from descentlab.compiled.numerics.vectors import dot
from descentlab.compiled.structs import Struct
from descentlab.methods.newton_system import NewtonSystem
from descentlab.problems.objective import GRADIENT, Probe, evaluate


class Step(Struct):
    """A rule reads `w`, `gradient` and `rate`, keeps its `state`, and writes `update`.

    Vectors are flat over parameters and lanes, so a rule that works element by element serves many runs
    at once. Any other rule is given one lane.
    """

    w: Vector
    gradient: Vector
    rate: Vector
    update: Vector  # On entry, the update that was last made.
    settings: Vector  # The optimizer's parameters as declared. A choice is its place in the list.
    state: Matrix  # One row for each name of the declaration's `state`, zero at first.
    scalars: Vector  # Likewise for its `scalars`.
    memory: Matrix  # Rows as long as the parameters, as many as the declaration's `memory_rows`.
    probe: Probe
    system: NewtonSystem
    curvature_form: int  # How to ask for the exact curvature: HESSIAN or FACTOR.
    most_trials: int  # Of one backtracking search.
    number: int = 0  # Of this update, from 1.
    loss: float = 0.0  # At `w`, for a rule that makes trials.
    failed: int = 0  # Set by a rule that has no step to offer.
    tried: int = 0  # The probe holds the loss and gradient after `update`.
    share: float = 1.0  # Of the rule's update that the line search took.
    turned_downhill: int = 0  # The line search replaced an uphill direction.
    trials: int = 0
    trial_gradients: int = 0
    curvatures: int = 0


@routine
def slope_after_trial(step: Step) -> float:
    total = 0.0
    for i in range(len(step.update)):
        total += step.probe.gradient[i, 0] * step.update[i]
    return total


@routine
def try_update(step: Step, share: float) -> float:
    """How the loss changes over `share` of the update: infinity where undefined, NaN if nothing moves.

    Near a minimum the difference of two losses is all rounding. The slopes at both ends then give it.
    """
    probe = step.probe
    moved, tiny = False, True
    for i in range(len(step.w)):
        move = share * step.update[i]
        probe.w[i, 0] = step.w[i] + move
        moved |= probe.w[i, 0] != step.w[i]
        tiny &= abs(move) <= 1e-5 * abs(step.w[i])
    if not moved:
        return math.nan
    evaluate(probe, GRADIENT)
    step.trials += 1
    change, slope = probe.loss[0] - step.loss, slope_after_trial(step)
    if not (math.isfinite(change) and math.isfinite(slope)):
        return math.inf
    if abs(change) <= (1e-7 if tiny else 1e-13) * abs(step.loss):
        return share * (dot(step.gradient, step.update) + slope) / 2.0
    return change
