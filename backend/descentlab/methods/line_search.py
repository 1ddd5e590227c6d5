"""How far to go along a rule's update. The whole update is the first trial (Nocedal and Wright, ch. 3)."""

import math

from descentlab.compiled.kernels import Callback, routine
from descentlab.compiled.numerics.vectors import dot
from descentlab.methods.step import Step, slope_after_trial, try_update

SUFFICIENT_DECREASE = 1e-4  # Armijo's usual c₁.
SEARCH_SETTINGS = ("c1", "c2", "shrink")
SETTINGS_OF = {"backtracking": ("c1", "shrink"), "wolfe": ("c1", "c2")}
_EXACT_C2 = 1e-12  # The slope that an exact search may leave, which is about its rounding.
_GROWTH = 3.0  # Of alpha, until a minimum is bracketed.
_LEAP = 1e3  # Of an alpha that moves nothing. No trial shrinks alpha by more than this either.
_FURTHEST = 1e30  # A slope that is still downhill at this alpha, after some 60 trials, has no end.
_MOST_TRIALS = 100  # Enough to go that far and then close in.
_LAST_DIGIT = 1e-15  # Of alpha or of the loss: a few units in the last place of a float.
_NARROW = 1e-4  # Of alpha. Over such a bracket the losses share half their digits, and the slopes say more.
_HARDLY_MOVES = 1e-5  # Of the length of w.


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
def accept(step: Step, alpha: float) -> None:
    for i in range(len(step.update)):
        step.update[i] *= alpha
    step.alpha = alpha
    step.trial_accepted = 1


@Callback
def backtracking(step: Step) -> None:
    c1, shrink = step.search_settings[0], step.search_settings[2]
    slope = _slope_downhill(step)
    alpha = 1.0
    for _ in range(step.most_trials if -math.inf < slope < 0.0 else 0):
        change = try_update(step, alpha)
        if math.isnan(change) or alpha == 0.0:
            break
        if change <= c1 * alpha * slope:
            step.trial_gradients += 1
            accept(step, alpha)
            return
        alpha *= shrink
    step.failed = 1


@routine
def _interpolate(width: float, rise: float, near_slope: float, far_slope: float) -> float:
    """Where in (0, 1) the cubic through both ends of a bracket has its minimum."""
    theta = near_slope + far_slope - 3.0 * rise / width
    size = max(abs(theta), abs(near_slope), abs(far_slope))
    root = size * math.sqrt((theta / size) ** 2 - (near_slope / size) * (far_slope / size))
    if theta < 0.0:
        return near_slope / (near_slope + theta - root)
    return (near_slope + theta + root) / (near_slope + far_slope + 2.0 * theta)


@Callback
def wolfe(step: Step) -> None:
    """Goes further until a minimum is bracketed, then closes in until the slope is flat enough."""
    c1, c2 = step.search_settings[0], step.search_settings[1]
    first_slope = _slope_downhill(step)
    near, near_change, near_slope = 0.0, 0.0, first_slope
    far, far_change, far_slope = math.inf, math.inf, math.nan
    alpha, widths = min(1.0, step.most_alpha), (math.inf, math.inf)
    for _ in range(_MOST_TRIALS if -math.inf < first_slope < 0.0 else 0):
        change = try_update(step, alpha)
        if math.isnan(change):
            if far < math.inf or alpha >= step.most_alpha:
                break
            alpha = min(alpha * _LEAP, step.most_alpha)
            continue
        step.trial_gradients += 1
        slope = slope_after_trial(step)
        lower = change <= c1 * alpha * first_slope
        if lower and (abs(slope) <= -c2 * first_slope or (alpha >= step.most_alpha and slope < 0.0)):
            accept(step, alpha)
            return
        if lower and slope < 0.0 and (change <= near_change or far_slope > 0.0):
            near, near_change, near_slope = alpha, change, slope
        else:
            far, far_change, far_slope = alpha, change, slope
        width = far - near
        if near > _FURTHEST or width < _LAST_DIGIT * far:
            break
        if far == math.inf:
            alpha = min(alpha * _GROWTH, step.most_alpha)
            continue
        if far_slope > 0.0 and width < _NARROW * far:
            place = near_slope / (near_slope - far_slope)
        else:
            place = _interpolate(width, far_change - near_change, near_slope, far_slope)
        if not 0.0 < place < 1.0 or width > widths[0] / 2.0:
            # Interpolation has failed or is slow, so bisect. With no good point yet, cut deeper.
            place = 0.5 if near > 0.0 else 0.1
        alpha, widths = near + max(place, 0.0 if near > 0.0 else 1.0 / _LEAP) * width, (widths[1], width)
    # At a kink, or on a slope without end, no point is flat: the lowest one found will do.
    # Unless even the furthest trial hardly moves, as far out on an asymptote: each such step costs 60 trials.
    move_square = near * near * dot(step.update, step.update)
    crawls = near > _FURTHEST and move_square < _HARDLY_MOVES**2 * dot(step.w, step.w)
    if not crawls and near_change < -_LAST_DIGIT * abs(step.probe.loss[0]) and try_update(step, near) < 0.0:
        accept(step, near)
    else:
        step.failed = 1


def line_search(name: str, settings: dict[str, float]) -> tuple[int, list[float]]:
    """A search's address (0 for none) and its `search_settings`. The exact one is Wolfe's, made strict."""
    numbers = {"c1": SUFFICIENT_DECREASE, "c2": _EXACT_C2, "shrink": 0.0} | settings
    address = 0 if name == "none" else backtracking.address if name == "backtracking" else wolfe.address
    return address, [numbers[setting] for setting in SEARCH_SETTINGS]
