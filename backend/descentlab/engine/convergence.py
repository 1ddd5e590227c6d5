"""How far a point is from being stationary, in terms that no change of units affects."""

import math

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.kernels import Kernel, routine
from descentlab.methods.newton_system import NewtonSystem, solve_newton
from descentlab.problems.objective import Probe

CONVERGED_ERROR = 5e-9
_ROUNDING = 1e-13


@routine
def shortfall(system: NewtonSystem, probe: Probe, form: int, start: Matrix, error: float) -> float:
    """The Newton step at `probe.lane` over what a relative `error` allows: at most 1 if it has arrived.

    The probe must hold the loss and the gradient there, and the curvature in the given `form`.
    """
    lane, size = probe.lane, len(probe.w)
    level = True
    for i in range(size):
        level &= probe.gradient[i, lane] == 0.0
    solve_newton(system, probe, form)
    if level:
        return 0.0
    # Parameters are comparable once each is multiplied by the root of its curvature.
    extent = start_extent = 0.0
    for k in range(system.rank):
        i = system.pivots[k]
        extent = max(extent, abs(probe.w[i, lane]) * system.scale[i])
        start_extent = max(start_extent, abs(start[i, lane]) * system.scale[i])
    rounding = _ROUNDING * max(extent, math.sqrt(abs(probe.loss[lane])) if system.rank == size else 0.0)
    worst = 0.0
    if system.unexplained != 0.0:
        worst = system.unexplained / (rounding * size + error * error * extent)
    for i in range(size):
        w, step = probe.w[i, lane], abs(system.step[i])
        goal, reach = abs(w + system.step[i]), max(abs(w), abs(start[i, lane]))
        if start[i, lane] == 0.0 and goal <= 0.01 * step:  # It began at zero too, so the others stand in.
            reach = max(reach, start_extent / system.scale[i])
        # A parameter on its way to zero has no digits of its own: the distance it came stands in.
        size_of_i = reach if goal <= 0.01 * step else max(goal, min(reach, extent / system.scale[i]))
        if goal <= 20.0 * step:  # Where the curvature vanishes too, as for x⁴, the step falls short of zero.
            size_of_i = max(size_of_i, 1e-4 * reach)
        allowed = max(error * size_of_i, rounding / system.scale[i])
        if step != 0.0 and not step <= worst * allowed:
            worst = step / allowed
    return math.inf if math.isnan(worst) else worst


@Kernel
def measure_shortfall(system: NewtonSystem, probe: Probe, form: int, start: Matrix, error: float) -> float:
    return shortfall(system, probe, form, start, error)
