"""What became of a run. The questions are put in order: did it arrive, did it escape, and if neither, why."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from descentlab.engine.plan import makes_trials
from descentlab.engine.stopping import Stop
from descentlab.methods.optimizers.custom import Custom
from descentlab.methods.schedules import Constant
from descentlab.outcome import cures
from descentlab.outcome.arrival import Arrival, arrival
from descentlab.outcome.case import Case
from descentlab.outcome.cures import Cured, Remedy, first_cure
from descentlab.outcome.downhill import is_floorless
from descentlab.outcome.escape import gathered, has_escaped, loss_at_edge
from descentlab.outcome.models import Code
from descentlab.outcome.point import batch_share, length
from descentlab.outcome.stretch import is_pinned

_ILL_CONDITIONED = 100.0  # From here on, plain descent needs a thousand steps at any rate.
_ROUNDING = 1e-13
_HUGE = 1e100
_BALANCED = 0.05  # Of the gradient: what weight decay leaves of it, where a run has settled between the two.
_FLOOR_HEIGHT = 10  # Times its jitter. A loss that lies higher, and hardly moves, was thrown there.
_ANNEALING_NANOSECONDS = 2.5e6  # Enough to repeat a noisy run of the default length on a small table.
_CLOSE_FIT = 0.01  # Of the loss. Nobody would call a fit that close a failure.
_LEFT_WITHOUT_NOISE = 0.25  # Of the loss to gain. The rest is then the noise's doing.

_FOR_TOO_LARGE_STEPS: list[Remedy] = [
    *(cures.safeguard, cures.scale, cures.smaller_rate, cures.anneal),
    *(cures.suitable_rate, cures.switch, cures.smaller_rate_for_now),
]
_FOR_SLOW_PROGRESS: list[Remedy] = [
    *(cures.safeguard, cures.constant_rate, cures.larger_rate, cures.exact_gradient, cures.switch),
]


class Finding(NamedTuple):
    code: Code
    sentence: str  # Its key in the `verdict` area of the catalogue.
    cured: Cured | None = None
    figures: dict[str, Any] = {}
    overshot: bool = False  # Its steps went too far, so smaller rates were tried.


def _cure(case: Case, *remedies: Remedy) -> Cured | None:
    return first_cure(case, remedies, min(case.first_loss, case.end.loss))


def _brief_cure(case: Case, *remedies: Remedy) -> Cured | None:
    with case.experiments.briefly():
        return _cure(case, *remedies)


def _overshot(case: Case, code: Code, sentence: str, **figures: Any) -> Finding:
    loss = case.first_loss if code == "left_domain" else min(case.first_loss, case.end.loss)
    return Finding(code, sentence, first_cure(case, _FOR_TOO_LARGE_STEPS, loss), figures, overshot=True)


def _floorless(case: Case, sentence: str) -> Finding:
    """The way that it took has no minimum. Whether it passed one shows at smaller rates."""
    has_goal = case.goal_of_start or not case.problem.smooth
    cured = first_cure(case, [cures.safeguard, cures.smaller_rate], case.first_loss) if has_goal else None
    if cured and cured.reaches_minimum:
        return Finding("unbounded", sentence, cured, overshot=True)
    return Finding("unbounded", sentence)


def _arrived(case: Case, found: Arrival) -> Finding:
    figures: dict[str, Any] = {}
    if found.sentence == found.code and case.end.hessian is not None:
        figures = {"least_curvature": case.end.eigenvalues[0], "greatest_curvature": case.end.eigenvalues[-1]}
    if found.zeros:
        figures["zeros"] = found.zeros
    if found.way_down is not None:
        cured = first_cure(case, [cures.nudge(found.way_down)], case.end.loss)
        return Finding(found.code, found.sentence, cured, figures)
    if found.code == "flat" and case.rose:
        return _overshot(case, "flat", found.sentence, **figures)
    return Finding(found.code, found.sentence, None, figures)


def _undefined_rule(case: Case) -> Finding | None:
    """A typed rule that gave no number, at a point where the numbers were far from overflowing."""
    descent, rule = case.descent, case.optimizer.read()
    if not (rule and isinstance(case.optimizer, Custom)) or np.isfinite(descent.point).all():
        return None
    if max(abs(case.end.loss), case.end.gradient_norm, length(case.end.w)) > _HUGE:
        return None
    is_fresh = descent.steps == case.ending.steps + 1
    kept: dict[str, Any] = {**descent.state(), **descent.scalars()} if is_fresh else {}
    name = next((name for name in rule.state if not np.isfinite(kept.get(name, 0.0)).all()), "w")
    return Finding("left_domain", "rule_undefined", None, {"name": name, "number": case.ending.steps + 1})


def _is_level(case: Case) -> bool:
    return case.end.gradient_norm <= _ROUNDING * case.first_gradient_norm


def _escaped(case: Case) -> Finding:
    if undefined := _undefined_rule(case):
        return undefined
    loss: float | None = case.end.loss
    if case.ending.stopped_by == "non_finite":
        outside = case.descent.point
        if case.optimizer.looks_ahead and np.isnan(outside).any():
            outside = case.descent.state()["y"]
        if _is_level(case) and case.problem.at(outside)[0] == case.end.loss < case.first_loss:
            return Finding("flat", "flat")  # Only the slope's arithmetic overflowed, as that of x/|x| near 0.
        loss = loss_at_edge(case.problem, case.end.w, outside)
        if loss is None:
            return _overshot(case, "left_domain", "left_domain", cause=case.problem.why_undefined(outside))
    limit = case.end.stability_limit(case.method) if case.problem.quadratic else None
    is_stable = limit is None or case.plan.rate <= limit
    # A boundary can throw a run back to a low loss between its explosions.
    has_risen = case.rose or case.path.loss.max() > _HUGE
    if loss is not None and loss < case.first_loss and is_stable and not (has_risen or case.problem.rows):
        return _floorless(case, "running_away")
    so_far = "overflowed" if case.ending.stopped_by == "non_finite" else "diverging"
    return _overshot(case, "diverged", "diverged" if case.rose else so_far)


def _is_at_noise_floor(case: Case) -> bool:
    """Whether the same run without noise does far better in half the steps."""
    mean_rate = case.descent.rates(np.linspace(0, case.ending.steps, 20).astype(np.int64)).mean().item()
    rate = mean_rate * batch_share(case.problem, case.method)
    exact = {"variant": "batch", "noise": 0.0, "schedule": Constant(), "learning_rate": rate}
    plan = replace(case.plan, method=case.method.model_copy(update=exact), rate=rate)
    steps = min(case.ending.steps // 2, case.experiments.affordable_steps(plan.method))
    settles = case.optimizer.stability() is not None  # The others may pass through the minimum, and go on.
    twin = case.experiments.run(replace(plan, stop=Stop(max_steps=steps, converged=settles)))
    if not twin:
        return False
    earlier, later = case.late.halves
    if case.lead and case.lead.arrived:
        left, left_without = np.median(later) - case.lead.loss, abs(twin.ending.loss - case.lead.loss)
        if left_without <= _LEFT_WITHOUT_NOISE * left <= _FLOOR_HEIGHT * np.ptp(case.late.loss):
            return True
    is_level = len(later) > 3 and abs(earlier.mean() - later.mean()) <= later.std()
    gets_lower = twin.has_settled or twin.ending.loss < later.min() - later.std()
    return is_level and gets_lower and not case.rose


def _on_its_way(case: Case, cured: Cured | None) -> Finding:
    lead, end = case.lead, case.end
    if not (lead and lead.arrived and lead.loss < end.loss and end.hessian is not None):
        return Finding("still_descending", "descending", cured)
    distance, (least, *_, greatest) = length(lead.w - end.w), end.eigenvalues * 2
    # The sharpest curvature caps the rate, and the curvature along the way that is left sets the pace.
    slowdown = greatest * distance * distance / (2 * (end.loss - lead.loss))
    is_narrow = min(slowdown, greatest / abs(least) if least else 0) > _ILL_CONDITIONED
    if is_narrow and len(end.w) > 1 and not (case.optimizer.second_order or end.is_held):
        figures = {"distance": distance, "condition_number": greatest / abs(least)}
        return Finding("still_descending", "descending_valley", cured, figures)
    return Finding("still_descending", "descending_towards", cured, {"distance": distance})


def _unfinished(case: Case) -> Finding:
    end, start, late = case.end, case.plan.start, case.late
    may_be_floorless = not (case.rose or case.problem.bounded_below)
    if may_be_floorless and case.lead and is_floorless(end, start, case.lead, case.allowance):
        return _floorless(case, "unbounded")
    is_level = _is_level(case)
    is_bowl = case.problem.convex and case.problem.has_no_asymptote
    if is_level and is_bowl and end.hessian is None and not case.problem.scaling_cure():
        return Finding("minimum", "flat_convex")  # It is too large for a Hessian, and needs none.
    if is_level and end.newton(start)[0] <= 1:
        return _overshot(case, "flat", "plateau") if case.ending.steps else Finding("flat", "plateau")
    if case.ending.stopped_by == "no_progress":
        if not makes_trials(case.method):  # It came to rest, as where a penalty leaves a unit no say.
            return Finding("flat", "flat")
        sentence = "stalled_search" if case.descent.evaluations()[0] else "stalled_singular"
        return Finding("stalled", sentence, _cure(case, cures.safeguard, cures.scale, cures.switch))

    if length(end.gradient + case.optimizer.added_curvature() * end.w) < _BALANCED * end.gradient_norm:
        return Finding("stalled", "stalled_decay", _cure(case, cures.no_weight_decay, cures.switch))
    if case.lead and case.lead.arrived and is_pinned(case.descent, late, case.lead.w):
        figures = {"distance": length(case.lead.w - end.w)}
        return Finding("stalled", "stalled_projection", _cure(case, cures.switch), figures)

    overshot = case.rose and not case.optimizer.second_order  # Newton's method may climb on purpose.
    onward = (
        None if overshot else _cure(case, cures.smaller_eps, cures.scale) or _brief_cure(case, cures.run_on)
    )
    gets_there = onward and onward.key == "run_on"
    swing = {"since": int(late.step[0]), "low": late.loss.min().item(), "high": late.loss.max().item()}
    if case.noisy and _is_at_noise_floor(case):
        remedies = [cures.exact_gradient] if case.has_schedule_died else [cures.anneal, cures.exact_gradient]
        sentence = "noise_floor_falling" if case.method.schedule.rate else "noise_floor"
        with case.experiments.briefly(_ANNEALING_NANOSECONDS):
            return Finding("noise_floor", sentence, first_cure(case, remedies, end.loss), swing)
    if case.has_schedule_died and not gets_there and not case.rose:
        cured = onward or _cure(case, cures.constant_rate, cures.suitable_rate, cures.switch)
        excess = end.loss - case.lead.loss if case.lead and case.lead.arrived else math.inf
        if case.problem.rows and 0 <= excess <= _CLOSE_FIT * end.loss:
            return Finding(
                "stalled", "stalled_close", cured, {"first_rate": case.plan.rate, "excess_loss": excess}
            )
        return Finding("stalled", "stalled_schedule", cured, {"first_rate": case.plan.rate})
    narrows = bool(case.method.schedule.rate and 0 < 2 * np.ptp(late.halves[1]) < np.ptp(late.halves[0]))
    narrows = narrows or (case.optimizer.needs_bounded_region and case.smooth)  # Its steps shrink as 2/t.
    is_swinging = late.doubles_back and (case.rose or not (gets_there or case.noisy or late.falls or narrows))
    if is_swinging and case.method.line_search == "none":
        is_steady = f"{swing['low']:.4g}" == f"{swing['high']:.4g}"
        return _overshot(case, "oscillating", "oscillating_level" if is_steady else "oscillating", **swing)
    if overshot:
        return _overshot(case, "oscillating", "overshot")
    if len(late.step) > 1 and (late.params == end.w).all() and not gets_there:
        return Finding("stalled", "stalled_still", onward or _cure(case, *_FOR_SLOW_PROGRESS), swing)
    pull = case.optimizer.pull_to_zero() * np.abs(end.w).max()
    if pull > 0.5 and length(late.params[0] - end.w) < 0.01 * np.ptp(late.step) * case.path.rate[-1]:
        return Finding("stalled", "stalled_decay", _cure(case, cures.no_weight_decay, cures.switch))
    return _on_its_way(case, onward or _brief_cure(case, *_FOR_SLOW_PROGRESS))


def finding_of(case: Case) -> Finding:
    plan, ending = case.plan, case.ending
    converged = ending.stopped_by == "converged"
    if (
        not converged
        and has_escaped(plan, plan.start[None], np.array([plan.rate]), gathered([ending])).item()
    ):
        return _escaped(case)
    if not case.rose and case.problem.separates_classes(case.end.w):
        return Finding("unbounded", "separable", _cure(case, cures.regularise))
    found = arrival(case.end, plan.start, case.first_loss, converged)
    is_plain = found and (case.problem.smooth or not found.is_restful) and found.code != "flat"
    if not is_plain and (waking := case.problem.waking_start(plan.start, case.end.w)) is not None:
        return Finding(
            "stalled", "stalled_zero_weights", first_cure(case, [cures.wake(waking)], case.end.loss)
        )
    return _arrived(case, found) if found else _unfinished(case)
