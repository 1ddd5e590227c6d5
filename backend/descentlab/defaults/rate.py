"""The learning rate for a request that gives none: a guess from the curvature, proved by short trial runs.

Every quantity here scales as the rate must, so multiplying the loss by a constant leaves the run alone.
"""

import math
import threading
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from cachetools import LRUCache, cached

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.methods.optimizer import RateUnit
from descentlab.methods.optimizers.custom import Custom
from descentlab.methods.schedules import Constant
from descentlab.outcome.case import is_smooth
from descentlab.outcome.downhill import follow_downhill, goal_from
from descentlab.outcome.escape import EXPLODED_FIT
from descentlab.outcome.experiments import rounded
from descentlab.outcome.point import SAMPLE_ROWS, Point, batch_share, length
from descentlab.outcome.stretch import Stretch, is_pinned, late_stretch, points_before, run_to_end
from descentlab.problems.problem import Problem

_HESSIAN_NANOSECONDS = 3e7
_TRIAL_NANOSECONDS = 3e6
_TRIAL_STEPS = 2_000
_STEADY_TRIAL_STEPS = 20_000
_SHORT_RUN_STEPS = 300
_TRIAL_POINTS = 100
_MOST_TRIALS = 14
_RELAXATIONS = 10  # At a falling rate, the slowest error then still shrinks tenfold.
_FEWEST_RELAXATIONS = 4  # Of an average direction, which leave 2% of its error.
_RAY_POINTS = 200
_REMEMBERED_RATES = 256
_SHARE_OF_ROW = 0.25  # Of its inverse curvature. Johnson and Zhang's proof needs about that.
_SAFE_SHARE = 0.7  # Of the stability limit. Closer to it, the zigzag across a valley dies down slowly.


def _first_rise(point: Point, direction: Vector) -> float:
    """About how far the loss falls in a direction of length 1. 0 if it never rises."""
    # A start next to zero says nothing of the problem's units, so the ray reaches past 1 as well.
    size = length(point.w) or 1.0
    distances = np.geomspace(max(size * 1e-12, 1e-300), min(max(size, 1.0) * 1e18, 1e308), _RAY_POINTS)
    losses = point.problem.losses(point.problem.project(point.w + np.outer(distances, direction)))
    rises = np.flatnonzero(~(losses[1:] <= losses[:-1] + 1e-12 * np.abs(losses[:-1])))
    return float(distances[rises[0]]) if len(rises) and losses[rises[0] + 1] != -np.inf else 0.0


def _downhill_distance(point: Point) -> float:
    sample = Point(point.problem.sample(SAMPLE_ROWS), point.w, 0)
    directions = [-sample.gradient / sample.gradient_norm] if sample.gradient_norm else []
    if directions and not point.problem.smooth and not point.problem.rows:
        # From a kink, the gradient may point uphill. The other parameters still have their way to go.
        directions += list(-np.diag(np.sign(sample.gradient))[sample.gradient != 0])
    return max([0.0, *(_first_rise(sample, each) for each in directions)]) or length(point.w) / 2 or 0.5


def time_to_cross_valley(point: Point, method: Method) -> float:
    """The rate times the steps that a fit needs along its flattest direction. Infinite if unknown."""
    if point.hessian is None:
        return math.inf
    curvatures = [each for each in point.eigenvalues if each > 1e-10 * point.eigenvalues[-1]]
    pace = method.optimizer.gain() * min(curvatures, default=math.inf) * batch_share(point.problem, method)
    return _RELAXATIONS / pace


def _noise_ceiling(point: Point, method: Method, steps: int) -> float:
    """The rate at which no batch is unstable, and their noise adds little to the loss."""
    problem, gain = point.problem, method.optimizer.gain()
    rows, size = method.batch_rows(problem.rows), len(point.w)
    sharpest_row = problem.row_curvature(point.w)
    if rows == problem.rows or not sharpest_row:
        return math.inf
    mean_row = sharpest_row
    if point.hessian is not None:
        mean_row = float(np.abs(point.hessian.diagonal()).sum()) / (problem.rows if problem.summed else 1)

    def ceiling(rows: float, noise_share: float) -> float:
        if method.schedule.rate:  # It ends at a small share of its first rate, and so of this noise.
            noise_share *= 4
        return (1 if problem.summed else rows) / max(sharpest_row, mean_row / noise_share) / gain

    noise_share = min(0.02, max(0.002, 500 * size / problem.rows))  # A long epoch has time for small steps.
    # The noise of a mean goes with 1/rows, so a short last batch counts for much.
    batches = method.steps_per_epoch(problem.rows)
    mean_rows = batches / ((batches - 1) / rows + 1 / (problem.rows - (batches - 1) * rows))
    quiet = ceiling(mean_rows, max(0.002, noise_share / 2))
    # A run of a set length would rather arrive with more noise than not at all.
    if not steps:
        return quiet
    across_valley = min(time_to_cross_valley(point, method) / steps, ceiling(rows, noise_share))
    curvature = mean_row / size * (rows if problem.summed else 1)
    useful_steps = steps / 3 if method.schedule.rate else steps
    across_bowl = min(_FEWEST_RELAXATIONS / (curvature * gain * useful_steps), ceiling(mean_rows, 0.25))
    return max(quiet, across_valley, across_bowl)


def _first_guess(point: Point, method: Method, steps: int) -> float:
    problem, optimizer = point.problem, method.optimizer
    if optimizer.rate_unit is RateUnit.DISTANCE:
        lead = follow_downhill(problem.sample(SAMPLE_ROWS), point.w, _TRIAL_NANOSECONDS)
        journey = float(np.abs(lead.w - point.w).max()) if lead and lead.arrived else 0.0
        return optimizer.first_rate * (journey or _downhill_distance(point))
    curvature = max(point.eigenvalues[-1], -point.eigenvalues[0])
    if not ((problem.quadratic or problem.has_quadratic_part) and curvature):
        curvature = max(curvature, point.gradient_norm / _downhill_distance(point))
    rate = optimizer.first_rate / (curvature or 1.0) / batch_share(problem, method)
    if method.variant == "batch":
        return rate
    if optimizer.reduces_variance:  # Its noise dies away, so only the sharpest row limits it.
        rows = 1 if problem.summed else method.batch_rows(problem.rows)
        return min(rate, _SHARE_OF_ROW * rows / (problem.row_curvature(point.w) or 1 / rate))
    ceiling = _noise_ceiling(point, method, steps)
    if problem.convex and not problem.quadratic and point.gradient_norm:
        # Where the slope is capped, as the Huber loss's is, a quiet rate may never cover the distance.
        pace = (
            max(_STEADY_TRIAL_STEPS, method.steps_per_epoch(problem.rows))
            * point.gradient_norm
            * optimizer.gain()
        )
        ceiling = max(ceiling, 10 * _downhill_distance(point) / pace)
    return min(rate, ceiling)


def _has_all_but_arrived(end: Point, start: Vector) -> bool:
    """With room to spare, since a method that jitters may end a little further off next time."""
    return end.newton(start)[0] <= 0.3 and end.is_stationary(start)


def _is_steady(plan: Plan, end: Point, late: Stretch) -> bool:
    """Whether theory calls the rate safe where the trial ended, and the path doesn't bounce."""
    if not plan.method.optimizer.stability():
        return False
    if plan.rate > _SAFE_SHARE * (end.stability_limit(plan.method) or math.inf):
        return False
    if plan.method.variant != "batch":
        return plan.problem.smooth
    if (
        not is_smooth(plan.problem, plan.method) and (np.diff(late.loss) > 0).any()
    ):  # Momentum circles a kink in wide arcs.
        return False
    moves = np.diff(late.params[-5:], axis=0)
    return bool(np.sum(moves[1:] * moves[:-1]) >= 0)


def _is_bound_for_minimum(descent: Descent, first_loss: float) -> bool:
    """Makes the first part of a long trial. The rest is spared if it falls step by step, at a safe rate."""
    plan, problem, method = descent.plan, descent.plan.problem, descent.plan.method
    if descent.stochastic or not method.optimizer.stability() or plan.most_steps < 2 * _TRIAL_STEPS:
        return False
    points = points_before(descent, _TRIAL_STEPS)
    if descent.finished or not (np.diff([first_loss, *problem.losses(points)]) < 0).all():
        return False
    goal = goal_from(problem, points[-1], _TRIAL_NANOSECONDS)
    here = Point(problem, points[-1], _TRIAL_NANOSECONDS)
    limits = [point.stability_limit(method) or 0 for point in (here, goal)] if goal else [0]
    return plan.rate <= _SAFE_SHARE * min(limits)


def _try_rates(plan: Plan, budget: int) -> float:
    """Lowers the plan's rate until a trial arrives or is steady. Failing that, the one that ends lowest."""
    problem, first_rate, first_loss = plan.problem, plan.rate, plan.problem.at(plan.start)[0]
    smooth = is_smooth(problem, plan.method)
    best_loss, best_rate, worse, goal = math.inf, plan.rate, 0, None
    for trial in range(_MOST_TRIALS):
        descent = Descent(plan, _TRIAL_POINTS)
        if _is_bound_for_minimum(descent, first_loss):
            return plan.rate
        tail = run_to_end(descent, _TRIAL_POINTS)
        ending = descent.ending()
        end = Point(problem, ending.params, _TRIAL_NANOSECONDS)
        is_finite = ending.stopped_by != "non_finite"
        descended = is_finite and end.loss <= first_loss
        if descended and (ending.stopped_by == "converged" or _has_all_but_arrived(end, plan.start)):
            return plan.rate
        if not trial and not (goal := goal_from(problem, plan.start, _TRIAL_NANOSECONDS)) and problem.smooth:
            # With nowhere to arrive, longer trials would only follow the slope further out.
            plan = replace(plan, stop=Stop(max_steps=min(plan.most_steps, _TRIAL_STEPS), converged=True))
        # A start on a plateau says nothing of how sharp the minimum beyond it is.
        limit = (
            goal and not (problem.convex and problem.rows) and goal.stability_limit(plan.method)
        ) or math.inf
        # A trial that ran away from a minimum jumped over it. Where there is none, any rate runs away.
        may_miss = goal and descended and not (problem.convex or problem.bounded_below)
        is_beyond = may_miss and goal and length(end.w - goal.w) > length(plan.start - goal.w)
        has_missed = is_beyond and not goal_from(problem, end.w, _TRIAL_NANOSECONDS)
        if not is_finite and not goal and end.loss < min(first_loss, 0) - 1e50:
            return plan.rate
        if descended and not has_missed:
            late = late_stretch(descent, path := descent.path(), tail, 0.1)
            if goal and is_pinned(descent, late, goal.w):  # No rate would help.
                return plan.rate
            short_of_kink = not smooth and end.loss > best_loss
            if not short_of_kink and plan.rate < limit and _is_steady(plan, end, late):
                return plan.rate
            # Where a bouncing run happens to end is luck. How high it bounces is not.
            loss = late.loss.max()
            if problem.rows and path.loss.max() > EXPLODED_FIT * first_loss:
                loss = path.loss.max()  # Adam does that again, each time that it has forgotten.
            worse = 0 if loss < best_loss else worse + 1
            best_loss, best_rate = min((best_loss, best_rate), (loss, plan.rate), key=lambda pair: pair[0])
            if worse == 2:
                break
        rate = plan.rate / (2 if plan.method.optimizer.stability() and smooth and trial < 6 else 3)
        plan = replace(plan, rate=rounded(min(rate, 0.6 * limit)))
        problem.watch.proceed()
    if (
        best_loss == math.inf
    ):  # A typed rule that descends at no rate has a slip, which a tiny rate would hide.
        return first_rate if isinstance(plan.method.optimizer, Custom) else plan.rate
    # Steps that can't settle bounce by the size of the rate, and a longer run has time for smaller ones.
    bounces = problem.convex and best_rate < first_rate and plan.method.variant == "batch"
    return rounded(best_rate * min(1, 3 * plan.most_steps / budget)) if bounces and budget else best_rate


def _question(problem: Problem, method: Method, start: Vector, *numbers: int) -> Hashable:
    settings = (value for name, value in vars(method).items() if name != "learning_rate")
    return problem.identity, *settings, start.tobytes(), *numbers


# While one run's setting is dragged, the others ask for their rates again and again.
@cached(LRUCache(_REMEMBERED_RATES), _question, threading.Lock())
def _chosen_rate(
    problem: Problem, method: Method, start: Vector, seed: int, budget: int, set_length: int
) -> float:
    optimizer = method.optimizer
    with np.errstate(all="ignore"), problem.watch.until(math.inf), problem.looking_around():
        guess = _first_guess(Point(problem, start, _HESSIAN_NANOSECONDS), method, set_length)
        if method.line_search != "none":  # Backtracking can only shorten the first trial.
            return rounded(guess * (8 if method.line_search == "backtracking" else 1))
        smooth = is_smooth(problem, method)
        if (
            problem.quadratic or (problem.has_quadratic_part and smooth and problem.convex)
        ) and optimizer.stability():
            return rounded(guess)
        sample = problem.sample(SAMPLE_ROWS)
        plain = method.model_copy(update={"schedule": Constant(), "noise": 0.0})
        steps = _STEADY_TRIAL_STEPS if optimizer.stability() else max(_TRIAL_STEPS, budget // 10)
        # At a kink, or for a rule that may never settle, the best rate is the least that arrives in time.
        may_bounce = not smooth or (isinstance(optimizer, Custom) and not optimizer.stability())
        if may_bounce and not budget:
            steps = _SHORT_RUN_STEPS
        if set_length:
            steps = min(steps, set_length)
        steps = max(50, min(steps, int(_TRIAL_NANOSECONDS / step_cost(sample, plain))))
        trial = Plan(sample, plain, rounded(guess), start, Stop(max_steps=steps, converged=True), seed)
        return _try_rates(trial, budget)


def default_rate(
    problem: Problem, method: Method, start: Vector, seed: int, budget: int = 0, set_length: int = 0
) -> float:
    """A `budget` gives a method that never settles time for smaller steps, and a `set_length` may not."""
    if method.optimizer.rate_unit is RateUnit.SHARE:
        return 1.0
    if decay := method.optimizer.added_curvature():
        # Trials would never arrive, as the run settles beside the minimum.
        plain = method.optimizer.model_copy(update={"weight_decay": 0.0})
        rate = default_rate(
            problem, method.model_copy(update={"optimizer": plain}), start, seed, budget, set_length
        )
        return (
            rate
            if plain.rate_unit is RateUnit.DISTANCE
            else rounded(1 / (1 / rate + decay / plain.first_rate))
        )
    return _chosen_rate(problem, method, start, seed, budget, 0 if method.variant == "batch" else set_length)
