"""The learning rate for a request that gives none: a guess from the curvature, proved by short trial runs.

Every quantity here scales as the rate must, so multiplying the loss by a constant leaves the run alone.
"""

import math
from dataclasses import replace

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent, Path
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.methods.optimizer import RateUnit
from descentlab.methods.schedules import Constant
from descentlab.outcome.scouting import Scout, first_rise
from descentlab.outcome.site import SAMPLE_ROWS, Site, length
from descentlab.problems.problem import Problem

_ALLOWANCE = 3e7  # Nanoseconds for a Hessian.
_TRIAL_COST = 3e6
_TRIAL_STEPS = 2_000
_STEADY_TRIAL_STEPS = 20_000
_SHORT_RUN_STEPS = 300
_MOST_TRIALS = 14
_CLOSE_ENOUGH = 3e-5


def rounded(rate: float) -> float:
    return float(f"{min(max(rate, 1e-307), 1e307):.2g}")


def batch_share(problem: Problem, method: Method) -> float:
    """The curvature that a batch has, as a share of the full data's."""
    return method.batch_rows(problem.rows) / problem.rows if problem.summed else 1.0


def _downhill_distance(site: Site) -> float:
    if site.steepness:
        sample = Site(site.problem.sample(SAMPLE_ROWS), site.w, _ALLOWANCE)
        if sample.steepness and (distance := first_rise(sample)):
            return distance
    return (length(site.w) / 2) or 0.5


def _noise_ceiling(site: Site, method: Method) -> float:
    """The rate at which no batch is unstable, and their noise adds under 1% to the loss."""
    problem = site.problem
    rows, size = method.batch_rows(problem.rows), len(site.w)
    sharpest_row = problem.row_curvature(site.w)
    if rows == problem.rows or not sharpest_row:
        return math.inf
    mean_row = sharpest_row
    if site.hessian is not None:
        mean_row = float(np.abs(site.hessian.diagonal()).sum()) / (problem.rows if problem.summed else 1)
    noise_share = min(0.02, max(0.002, 500 * size / problem.rows))  # A long epoch has time for small steps.
    return (
        (1 if problem.summed else rows) / max(sharpest_row, mean_row / noise_share) / method.optimizer.gain()
    )


def _first_guess(site: Site, method: Method) -> float:
    problem, optimizer = site.problem, method.optimizer
    if optimizer.rate_unit is RateUnit.DISTANCE:
        sample = problem.sample(SAMPLE_ROWS)
        scouted = Scout(sample).explore(site.w, _TRIAL_COST)
        goal = scouted.ending.params if scouted and scouted.arrived else site.w
        # Far down an endless valley, a steep point can pass for an arrival.
        level = length(sample.at(goal)[1]) <= site.steepness
        travel = np.abs(goal - site.w).max() if level else 0.0
        return optimizer.first_rate * (float(travel) or _downhill_distance(site))
    curvature = site.sharpness
    if not (problem.quadratic and curvature):
        curvature = max(curvature, site.steepness / _downhill_distance(site))
    rate = optimizer.first_rate / (curvature or 1.0) / batch_share(problem, method)
    if method.variant == "batch":
        return rate
    ceiling = _noise_ceiling(site, method)
    if problem.convex and not problem.quadratic and site.steepness:
        # Where the slope is capped, as the Huber loss's is, a quiet rate may never cover the distance.
        steps = max(_STEADY_TRIAL_STEPS, method.steps_per_epoch(problem.rows))
        pace = steps * site.steepness * optimizer.gain()
        ceiling = max(ceiling, 10 * _downhill_distance(site) / pace)
    return min(rate, ceiling)


def _limit_at_goal(plan: Plan) -> float:
    """A start on a plateau says nothing of how sharp the minimum beyond it is."""
    problem, stability = plan.problem, plan.method.optimizer.stability()
    scouted = Scout(problem).explore(plan.start, _TRIAL_COST) if stability and problem.smooth else None
    if not (stability and scouted and scouted.arrived):
        return math.inf
    curvature = Site(problem, scouted.ending.params, _TRIAL_COST).curvatures[-1]
    return 0.6 * stability / curvature / batch_share(problem, plan.method) if curvature > 0 else math.inf


def _is_steady(plan: Plan, end: Site, ahead: Path | None) -> bool:
    """Whether theory calls the rate safe where the trial ended, and the path doesn't bounce."""
    stability = plan.method.optimizer.stability()
    if stability is None:
        return False
    if plan.rate * end.curvatures[-1] * batch_share(plan.problem, plan.method) > 0.7 * stability:
        return False
    if ahead is None:
        return plan.problem.smooth
    if not plan.problem.smooth and (np.diff(ahead.loss) > 0).any():  # Momentum circles a kink in wide arcs.
        return False
    moves = np.diff(ahead.params, axis=0)
    return len(moves) > 0 and bool(np.sum(moves[1:] * moves[:-1]) >= 0)


def _try_rates(plan: Plan, budget: int) -> float:
    """Lowers the plan's rate until a trial arrives or is steady. Failing that, the one that ends lowest."""
    problem = plan.problem
    first_rate, first_loss = plan.rate, problem.at(plan.start)[0]
    best_loss, best_rate, worse = math.inf, plan.rate, 0
    for trial in range(_MOST_TRIALS):
        descent = Descent(plan, points=2)
        descent.advance()
        ending = descent.ending()
        end = Site(problem, ending.params, _TRIAL_COST)
        if ending.stopped_by == "non_finite":
            if end.loss < min(first_loss, 0) - 1e50:  # The function has no floor, at any rate.
                return plan.rate
        elif end.loss <= first_loss:
            if end.newton(plan.start, _CLOSE_ENOUGH)[0] <= 1 and end.steepness:
                return plan.rate
            ahead = descent.look_ahead(20) if plan.method.variant == "batch" else None
            short_of_kink = not problem.smooth and end.loss > best_loss
            if not short_of_kink and _is_steady(plan, end, ahead):
                return plan.rate
            # Where a bouncing run happens to end is luck. How high it bounces is not.
            loss = ahead.loss.max(initial=end.loss) if ahead else end.loss
            worse = 0 if loss < best_loss else worse + 1
            best_loss, best_rate = min((best_loss, best_rate), (loss, plan.rate), key=lambda pair: pair[0])
            if worse == 2 or ending.stopped_by == "converged":
                break
        rate = plan.rate / (2 if plan.method.optimizer.stability() and problem.smooth and trial < 6 else 3)
        plan = replace(plan, rate=rounded(rate if trial else min(rate, _limit_at_goal(plan))))
        problem.watch.proceed()
    if best_loss == math.inf:
        return plan.rate
    # Steps that can't settle bounce by the size of the rate, and a longer run has time for smaller ones.
    bounces = problem.convex and best_rate < first_rate and plan.method.variant == "batch"
    return rounded(best_rate * min(1, 3 * plan.most_steps / budget)) if bounces and budget else best_rate


def default_rate(problem: Problem, method: Method, start: Vector, seed: int, budget: int = 0) -> float:
    """The `budget` of a run with no set length gives a method that never settles time for smaller steps."""
    optimizer = method.optimizer
    if optimizer.rate_unit is RateUnit.SHARE:
        return 1.0
    with np.errstate(all="ignore"), problem.watch.until(math.inf):
        guess = _first_guess(Site(problem, start, _ALLOWANCE), method)
        if method.line_search != "none":  # Backtracking can only shorten the first trial.
            return rounded(guess * (8 if method.line_search == "backtracking" else 1))
        if problem.quadratic and optimizer.stability():
            return rounded(guess)
        sample = problem.sample(SAMPLE_ROWS)
        plain = method.model_copy(update={"schedule": Constant(), "noise": 0.0})
        steps = _STEADY_TRIAL_STEPS if optimizer.stability() else max(_TRIAL_STEPS, budget // 10)
        if not (budget or problem.smooth):  # At a kink, the best rate is the least that arrives in time.
            steps = _SHORT_RUN_STEPS
        steps = max(50, min(steps, int(_TRIAL_COST / step_cost(sample, plain))))
        trial = Plan(sample, plain, rounded(guess), start, Stop(max_steps=steps, converged=True), seed)
        return _try_rates(trial, budget)
