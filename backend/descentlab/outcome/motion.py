"""What a run that hasn't arrived is doing: descending, bouncing, jittering, or dying out."""

import math

import numpy as np

from descentlab.methods.optimizer import RateUnit
from descentlab.outcome import cures
from descentlab.outcome.case import ARRIVED_ERROR, Case, Finding
from descentlab.outcome.runaway import diverged, escape_finding
from descentlab.outcome.site import length

_ILL_CONDITIONED = 100.0
_FEWEST_AHEAD = 8
_HORIZON = np.concatenate([[0], np.geomspace(1e-4, 1e3, 60)])


def _has_schedule_died(case: Case) -> bool:
    """Whether all the rate that is left, over a thousand times the run so far, can't cover the distance."""
    if case.rate > 0.1 * case.plan.rate or (case.rate and case.ending.steps < case.method.schedule.warmup):
        return False
    steps = (case.ending.steps * (1 + _HORIZON)).astype(np.int64)
    remaining = float(case.descent.rates(steps)[:-1] @ np.diff(steps))
    distance = case.goal[0] if case.goal else 10 * ARRIVED_ERROR * case.size
    reach = {
        RateUnit.INVERSE_CURVATURE: case.end.steepness * case.optimizer.gain(),
        RateUnit.DISTANCE: 1.0,
        RateUnit.SHARE: distance,
    }[case.optimizer.rate_unit]
    return remaining * reach < distance / 2


def _stalled_schedule(case: Case) -> Finding:
    return Finding("stalled", "stalled_schedule", {"first_rate": case.plan.rate}, cures.keep_rate(case))


def _is_timid(case: Case) -> bool:
    """Whether the rate is far below the limit, both here and at the start."""
    rate = case.plan.rate
    return rate < 0.005 * (case.stability_limit or 0) and rate < 0.005 * (case.limit_at_start or math.inf)


def _still_descending(case: Case) -> Finding:
    if case.eps_dominates:
        return Finding("still_descending", "descending", cure=cures.smaller_eps(case))
    if not case.goal or case.goal[1] <= 0:
        return Finding("still_descending", "descending", cure=cures.go_on(case))
    (distance, gap), (least, greatest) = case.goal, (case.end.curvatures[0], case.end.curvatures[-1])
    evidence = {"distance": distance}
    # The sharpest curvature caps the rate, and the curvature along the way left sets the pace.
    slowdown = greatest * distance * distance / (2 * gap)
    narrow = -1e-12 * greatest < least < greatest / _ILL_CONDITIONED
    if slowdown > _ILL_CONDITIONED and narrow and not case.optimizer.second_order:
        evidence["condition_number"] = greatest / least if least > 1e-15 * greatest else slowdown
        return Finding("still_descending", "descending_valley", evidence, cures.precondition(case))
    if not case.noisy and _is_timid(case):
        return Finding("still_descending", "descending_slowly", evidence, cures.larger_rate(case))
    return Finding("still_descending", "descending_towards", evidence, cures.go_on(case))


def _is_at_noise_floor(case: Case) -> bool:
    """Whether the loss has stopped falling by more than it wiggles, and wiggles as much as is left."""
    path = case.path
    late = path.step >= path.step[-1] / 2
    steps, losses = path.step[late].astype(float), path.loss[late]
    if len(steps) < 5:
        return False
    steps -= steps.mean()
    slope = steps @ (losses - losses.mean()) / (steps @ steps)
    wiggle = float(np.std(losses - slope * steps))
    if len(case.ahead.step) >= _FEWEST_AHEAD:  # Kept points can fall in step with the epochs.
        wiggle = max(wiggle, float(np.std(np.diff(case.ahead.loss))))
    if -slope * np.ptp(steps) > 3 * wiggle:
        return False
    return not case.goal or case.goal[1] <= 10 * math.sqrt(len(case.end.w)) * wiggle


def _noisy_finding(case: Case) -> Finding:
    end = case.end
    blown_up = case.is_exploded(end.loss) or (case.problem.bounded_below and end.loss > 10 * case.first_loss)
    if end.loss > case.first_loss and (case.is_over_limit or (blown_up and not case.method.noise)):
        return diverged(case)
    gap = {"excess_loss": case.goal[1]} if case.goal else {}
    if _has_schedule_died(case):
        fall = case.first_loss - end.loss
        if case.goal and case.goal[1] <= max(1e-3 * abs(end.loss) * case.problem.bounded_below, 1e-5 * fall):
            return Finding("noise_floor", "noise_frozen", gap, cures.remove_noise(case))
        return _stalled_schedule(case)
    if _is_at_noise_floor(case):
        if case.is_over_limit:
            return Finding("oscillating", "oscillating_over_limit", cure=cures.calm(case))
        return Finding("noise_floor", "noise_floor", gap, cures.anneal(case))
    return _still_descending(case)


def _is_bouncing(case: Case) -> bool:
    """Whether the steps to come double back on themselves, and gain next to nothing."""
    ahead = case.ahead
    half = len(ahead.step) // 2
    moves = ahead.params[1:] - ahead.params[:-1]
    strides = np.sqrt((moves * moves).sum(axis=1))
    if not length(moves[-half:].sum(axis=0)) < 0.25 * strides[-half:].sum():
        return False
    if case.is_thrown_off:
        return True
    # Momentum swings to and fro too, but its swings die down.
    quarter = half // 2
    before, last = strides[-2 * quarter : -quarter].sum(), strides[-quarter:].sum()
    if not case.method.schedule.rate and last < max(0.99**quarter * before, 1e-6 * strides[0]):
        return False
    early, late = ahead.loss[:half], ahead.loss[-half:]
    floor = min(case.end.loss - case.goal[1] if case.goal else math.inf, ahead.loss.min())
    early_gap, late_gap = early.sum() / half - floor, late.sum() / half - floor
    steady_fall = late.max() < early.min() and late_gap < (1 - 1e-4 * half) * early_gap
    return not (steady_fall or late_gap < 0.99**half * early_gap)


def _is_diverging(case: Case) -> bool:
    end = case.end
    exact = case.problem.quadratic and not case.method.schedule.rate
    if exact and case.stability_limit and end.hessian is not None:  # Theory settles it.
        return case.is_over_limit and bool(np.linalg.eigh(end.hessian)[1][:, -1] @ end.gradient)
    if end.loss <= case.first_loss and not case.is_over_limit:
        return False
    ahead = case.ahead
    if len(ahead.step) and case.descent.ending().stopped_by == "non_finite":
        return escape_finding(case, ahead.params[-1]).code == "diverged"
    later = ahead.loss.item(-1) if len(ahead.step) else end.loss
    return case.is_exploded(later) or (case.is_exploded(end.loss) and case.optimizer.stability() is not None)


def motion_finding(case: Case) -> Finding:
    if case.ending.stopped_by == "no_progress":
        if case.is_exploded(case.end.loss):
            return diverged(case)
        singular = case.optimizer.uses_curvature and not case.descent.loop.step.trials
        return Finding(
            "stalled", "stalled_singular" if singular else "stalled_search", cure=cures.unstick(case)
        )
    if case.noisy:
        return _noisy_finding(case)
    if _is_diverging(case):
        return diverged(case)
    if _has_schedule_died(case):
        return _stalled_schedule(case)
    if len(case.ahead.step) < _FEWEST_AHEAD:
        return _still_descending(case)
    drift = length(case.ahead.params[-1] - case.end.w)
    pull = case.optimizer.pull_to_zero() * np.abs(case.end.w).max()
    if pull > 0.5 and drift < 0.01 * len(case.ahead.step) * case.rate:
        return Finding("stalled", "stalled_decay", cure=cures.no_weight_decay(case))
    if not drift and (case.ahead.params == case.end.w).all():
        cure = cures.smaller_eps(case) if case.eps_dominates else cures.larger_rate(case)
        return Finding("stalled", "stalled_rounding", cure=cure)
    if not _is_bouncing(case):
        return _still_descending(case)
    if case.method.line_search != "none":  # Its zigzags never overshoot, but a kink can pin them.
        pinned = Finding("stalled", "stalled_kink", cure=cures.unstick(case))
        return _still_descending(case) if case.problem.smooth else pinned
    limit = case.stability_limit
    if limit and case.rate >= 0.98 * limit:
        return Finding("oscillating", "oscillating_over_limit", cure=cures.calm(case))
    never_settles = case.optimizer.rate_unit is RateUnit.DISTANCE or not case.problem.smooth
    if never_settles and not case.optimizer.second_order and case.end.loss < case.first_loss:
        return Finding("oscillating", "oscillating_fixed_step", cure=cures.anneal(case))
    return Finding("oscillating", "oscillating", cure=cures.calm(case))
