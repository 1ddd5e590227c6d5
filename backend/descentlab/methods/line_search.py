"""How far to go along a rule's update. The whole update is the first trial (Nocedal and Wright, ch. 3)."""

import math

from descentlab.compiled.kernels import Callback, routine
from descentlab.compiled.numerics.vectors import dot
from descentlab.methods.step import Step, slope_after_trial, try_update

SUFFICIENT_DECREASE = 1e-4  # Armijo's c₁.
_EXACT_FLATNESS = 1e-12
_MOST_TRIALS = 100
_FURTHEST = 1e30


@routine
def _slope_downhill(step: Step) -> float:
    """The slope along the update, once an uphill one is replaced by steepest descent of the same length."""
    slope = dot(step.gradient, step.update)
    step.turned_downhill = slope >= 0.0
    if slope >= 0.0:
        factor = math.sqrt(dot(step.update, step.update) / dot(step.gradient, step.gradient))
        for i in range(len(step.update)):
            step.update[i] = -factor * step.gradient[i]
        slope = dot(step.gradient, step.update)
    return slope


@routine
def _accept(step: Step, share: float) -> None:
    for i in range(len(step.update)):
        step.update[i] *= share
    step.share = share
    step.tried = 1


@Callback
def backtracking(step: Step, flatness: float) -> None:
    slope = _slope_downhill(step)
    share = 1.0
    for _ in range(step.most_trials if -math.inf < slope < 0.0 else 0):
        change = try_update(step, share)
        if math.isnan(change) or share == 0.0:
            break
        if change <= SUFFICIENT_DECREASE * share * slope:
            step.trial_gradients += 1
            _accept(step, share)
            return
        share /= 2.0
    step.failed = 1


@routine
def _interpolate(width: float, rise: float, near_slope: float, far_slope: float) -> float:
    """Where in (0, 1) the cubic through both ends of a bracket has its minimum."""
    bend = near_slope + far_slope - 3.0 * rise / width
    size = max(abs(bend), abs(near_slope), abs(far_slope))
    root = size * math.sqrt((bend / size) ** 2 - (near_slope / size) * (far_slope / size))
    if bend < 0.0:
        return near_slope / (near_slope + bend - root)
    return (near_slope + bend + root) / (near_slope + far_slope + 2.0 * bend)


@Callback
def wolfe(step: Step, flatness: float) -> None:
    """Goes further until a minimum is bracketed, then closes in until the slope is flat enough."""
    first_slope = _slope_downhill(step)
    near, near_change, near_slope = 0.0, 0.0, first_slope
    far, far_change, far_slope = math.inf, math.inf, math.nan
    share, widths = 1.0, (math.inf, math.inf)
    for _ in range(_MOST_TRIALS if -math.inf < first_slope < 0.0 else 0):
        change = try_update(step, share)
        if math.isnan(change):
            if far < math.inf:
                break
            share *= 1e3
            continue
        step.trial_gradients += 1
        slope = slope_after_trial(step)
        lower = change <= SUFFICIENT_DECREASE * share * first_slope
        if lower and abs(slope) <= -flatness * first_slope:
            _accept(step, share)
            return
        if lower and slope < 0.0 and (change <= near_change or far_slope > 0.0):
            near, near_change, near_slope = share, change, slope
        else:
            far, far_change, far_slope = share, change, slope
        width = far - near
        if near > _FURTHEST or width < 1e-15 * far:
            break
        if far == math.inf:
            share *= 3.0
            continue
        if far_slope > 0.0 and width < 1e-4 * far:  # Losses this close say less than slopes do.
            place = near_slope / (near_slope - far_slope)
        else:
            place = _interpolate(width, far_change - near_change, near_slope, far_slope)
        if not 0.0 < place < 1.0 or width > widths[0] / 2.0:
            place = 0.5 if near > 0.0 else 0.1
        share, widths = near + max(place, 0.0 if near > 0.0 else 1e-3) * width, (widths[1], width)
    # At a kink, or on a slope without end, no point is flat: the lowest one found will do.
    # Unless even the furthest trial hardly moves, as far out on an asymptote: each such step costs 60 trials.
    crawls = near > _FURTHEST and near * near * dot(step.update, step.update) < 1e-10 * dot(step.w, step.w)
    if not crawls and near_change < -1e-15 * abs(step.loss) and try_update(step, near) < 0.0:
        _accept(step, near)
    else:
        step.failed = 1


def line_search(name: str, wolfe_flatness: float) -> tuple[int, float]:
    """A search's address (0 for none) and its second argument. The exact one is Wolfe's, made strict."""
    if name == "none":
        return 0, 0.0
    if name == "backtracking":
        return backtracking.address, 0.0
    return wolfe.address, _EXACT_FLATNESS if name == "exact" else wolfe_flatness
