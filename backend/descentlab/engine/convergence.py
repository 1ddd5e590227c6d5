"""Whether a run has arrived at a stationary point. The stopping rule and the verdict both ask here.

The Newton step H⁻¹∇f says how far off the point is. It is measured against the journey from the start, so
neither the origin nor any unit matters. A slope that has merely underflowed gives a short step too, so an
arrival also needs the slope to grow again on both sides.
"""

import math

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import Kernel, routine
from descentlab.compiled.structs import Struct
from descentlab.methods.newton_system import NewtonSystem, solve_newton
from descentlab.problems.objective import GRADIENT, Probe, evaluate
from descentlab.problems.problem import Problem

ARRIVED_SHARE = 1e-4  # Of the journey may be left. That is less than a pixel in any picture of it.
CONVERGED_SHARE = 1e-5  # The stopping rule is stricter than the verdict, so it implies it.
CONVERGED_ERROR = 5e-9  # It also asks for eight digits of each parameter.
_ROUNDING = 1e-13  # A few hundred times a float's last digit, which is what a formula's rounding adds up to.
_BORROWED = 0.01  # A parameter that hardly had to move is given this share of the longest journey.
_FURTHEST_LOOK = 0.1  # Of the journey. A slope that grows only beyond this belongs to another feature.


class Surroundings(Struct):
    """Room to look around a point without disturbing the run that is there."""

    probe: Probe  # Of one lane.
    direction: Vector
    slopes: Matrix  # The size of each part of the gradient: on one side, on the other, and the larger before.
    smooth: int
    has_no_asymptote: int


def surroundings_of(problem: Problem, probe: Probe) -> Surroundings:
    size = len(problem.parameters)
    return Surroundings(
        probe=probe,
        direction=np.empty(size),
        slopes=np.empty((3, size)),
        smooth=int(problem.smooth),
        has_no_asymptote=int(problem.has_no_asymptote),
    )


@routine
def _magnitude(w: float, step: float, start: float, largest: float, largest_start: float) -> float:
    """What a parameter's digits are counted against. `largest` is the largest parameter, in its unit."""
    goal, reach = abs(w + step), max(abs(w), abs(start))
    if goal <= 0.01 * abs(step):  # On its way to zero it has no digits, so the way that it came stands in.
        return max(reach, largest_start) if start == 0.0 else reach
    magnitude = max(goal, min(reach, largest))
    # Where the curvature vanishes too, as for x⁴, the step falls short of zero.
    return max(magnitude, 1e-4 * reach) if goal <= 20.0 * abs(step) else magnitude


@routine
def shortfall(
    system: NewtonSystem, probe: Probe, form: int, start: Matrix, share: float, error: float
) -> float:
    """The Newton step at `probe.lane` over what is allowed, so at most 1 if the point is close enough.

    Allowed is a `share` of the journey and, unless it is 0, a relative `error` of each parameter. The probe
    must hold the loss and the gradient there, and the curvature in the given `form`.
    """
    lane, size = probe.lane, len(probe.w)
    level = True
    for i in range(size):
        level &= probe.gradient[i, lane] == 0.0
    solve_newton(system, probe, form)
    if level:
        return 0.0
    # Parameters are comparable once each is multiplied by the root of its curvature.
    largest = largest_start = longest = 0.0
    for k in range(system.rank):
        i = system.pivots[k]
        largest = max(largest, abs(probe.w[i, lane]) * system.scale[i])
        largest_start = max(largest_start, abs(start[i, lane]) * system.scale[i])
        longest = max(longest, abs(probe.w[i, lane] - start[i, lane]) * system.scale[i])
    rounding = _ROUNDING * max(largest, math.sqrt(abs(probe.loss[lane])) if system.rank == size else 0.0)
    worst = 0.0
    if system.unexplained != 0.0:
        negligible = min(share * share * longest, error * error * largest if error else math.inf)
        worst = system.unexplained / (rounding * size + negligible)
    for i in range(size):
        w, step, unit = probe.w[i, lane], system.step[i], 1.0 / system.scale[i]
        allowed = share * max(abs(w + step - start[i, lane]), _BORROWED * longest * unit)
        if error:
            magnitude = _magnitude(w, step, start[i, lane], largest * unit, largest_start * unit)
            allowed = min(allowed, error * magnitude)
        allowed = max(allowed, rounding * unit)
        if step != 0.0 and not abs(step) <= worst * allowed:
            worst = abs(step) / allowed
    return math.inf if math.isnan(worst) else worst


@routine
def _is_level_beside_journey(around: Surroundings, probe: Probe, start: Matrix) -> bool:
    """Far down an endless valley the Hessian is singular to rounding, but the slope is as steep as ever."""
    lane, beside = probe.lane, around.probe
    for i in range(len(probe.w)):
        beside.w[i, 0] = start[i, lane]
    evaluate(beside, GRADIENT)
    here, on_the_way = 0.0, abs(beside.loss[0] - probe.loss[lane])
    for i in range(len(probe.w)):
        journey = max(0.0, abs(probe.w[i, lane] - start[i, lane]) - CONVERGED_ERROR * abs(probe.w[i, lane]))
        here += abs(probe.gradient[i, lane]) * journey
        on_the_way += abs(beside.gradient[i, 0]) * journey
    return here <= 0.01 * on_the_way


@routine
def _steepens_onward(around: Surroundings, probe: Probe, start: Matrix) -> bool:
    """Between separable classes the slope grows to either side, but fades the way that the run was going."""
    lane, beside = probe.lane, around.probe
    moved = steepens = False
    for i in range(len(probe.w)):
        journey = probe.w[i, lane] - start[i, lane]
        moved |= abs(journey) > CONVERGED_ERROR * (abs(probe.w[i, lane]) + 1.0)
        beside.w[i, 0] = probe.w[i, lane] + _FURTHEST_LOOK * journey
    evaluate(beside, GRADIENT)
    for i in range(len(probe.w)):
        steepens |= not abs(beside.gradient[i, 0]) <= abs(probe.gradient[i, lane])
    return steepens or not moved


@routine
def _aim(around: Surroundings, system: NewtonSystem, probe: Probe, start: Matrix) -> float:
    """Sets a direction as long as the journey, and gives the share of it that clears the Newton step."""
    lane, nearest, longest = probe.lane, _ROUNDING, 0.0
    for i in range(len(probe.w)):
        longest = max(longest, abs(probe.w[i, lane] - start[i, lane]))
    for i in range(len(probe.w)):
        w, step = probe.w[i, lane], abs(system.step[i])
        journey = max(abs(w - start[i, lane]), _BORROWED * longest, step / ARRIVED_SHARE)
        if journey <= CONVERGED_ERROR * (abs(w) + (longest == 0.0)):  # It began about here.
            journey = abs(w) + 1.0
        around.direction[i] = journey * (0.5 + (0.618 * i + 0.3) % 0.5)  # Uneven, to avoid any symmetry.
        nearest = max(nearest, (16.0 * step + _ROUNDING * abs(w)) / journey)
    return nearest


@routine
def is_stationary(around: Surroundings, system: NewtonSystem, probe: Probe, start: Matrix) -> bool:
    """For a point whose `shortfall` is small: whether a zero of the gradient is really there.

    If so, each part of the gradient at least doubles on both sides as the distance is quadrupled, twice over.
    On an asymptote it fades on one side, and where it is lost in rounding it follows no rule.
    """
    if around.has_no_asymptote:
        return True
    lane, size, beside, slopes = probe.lane, len(probe.w), around.probe, around.slopes
    if system.rank < size and not _is_level_beside_journey(around, probe, start):
        return False
    if around.smooth and not _steepens_onward(around, probe, start):
        return False
    distance = _aim(around, system, probe, start)
    furthest, doublings = max(_FURTHEST_LOOK, 20.0 * distance), 0
    for i in range(size):
        slopes[2, i] = math.inf
    while distance <= furthest < math.inf:
        for side in range(2):
            for i in range(size):
                beside.w[i, 0] = probe.w[i, lane] + (1 - 2 * side) * distance * around.direction[i]
            evaluate(beside, GRADIENT)
            for i in range(size):
                slopes[side, i] = abs(beside.gradient[i, 0])
        all_doubled, any_doubled = True, not around.smooth
        for i in range(size):
            doubled = slopes[0, i] >= 2.0 * slopes[2, i] > 0.0 and slopes[1, i] >= 2.0 * slopes[2, i]
            # Kinks can bound a true plateau, and a parameter that never moved may have no say at all.
            idle = probe.gradient[i, lane] == 0.0 and (
                not around.smooth or probe.w[i, lane] == start[i, lane]
            )
            all_doubled &= doubled or idle
            any_doubled |= doubled
            slopes[2, i] = max(slopes[0, i], slopes[1, i])
        doublings = doublings + 1 if all_doubled and any_doubled else 0
        if doublings == 2:
            return True
        distance *= 4.0
    return False


@routine
def has_every_digit(system: NewtonSystem, probe: Probe, start: Matrix) -> bool:
    """Whether the Newton step is short beside the journey with no help from rounding or underflow."""
    sound = system.rank == len(probe.w)
    for i in range(len(probe.w)):
        journey = abs(probe.w[i, probe.lane] - start[i, probe.lane])
        sound &= probe.gradient[i, probe.lane] != 0.0 and abs(system.step[i]) <= CONVERGED_SHARE * journey
    return sound


@Kernel
def measure_shortfall(system: NewtonSystem, probe: Probe, form: int, start: Matrix) -> float:
    return shortfall(system, probe, form, start, ARRIVED_SHARE, 0.0)


@Kernel
def confirm_stationary(around: Surroundings, system: NewtonSystem, probe: Probe, start: Matrix) -> bool:
    return is_stationary(around, system, probe, start)
