"""One run, repeated with many seeds."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.defaults.planning import choose_start
from descentlab.engine.descent import Descent, Ending
from descentlab.engine.plan import Plan, step_cost
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.explore.basins.attractors import sort_ends
from descentlab.operations.explore.basins.models import Band, SeedRun, SeedsAnswer, SeedsRequest
from descentlab.operations.explore.loss_axis import drawn, loss_axis
from descentlab.operations.explore.work import DIVERGED, check_work
from descentlab.operations.runs.plans import filled_request, plan_request
from descentlab.outcome.escape import gathered
from descentlab.runtime.limits import limits, round_size

_USUAL_SEEDS, _FEWEST_SEEDS = 100, 10
_USUAL_STEPS, _USUAL_EPOCHS = 2_000, 3
_QUICK_NANOSECONDS = 3e8
_RECORDING_NANOSECONDS = 1e6  # For each seed, unless its training costs more.
_FEWEST_POINTS, _EVEN_POINTS, _EARLY_POINTS = 8, 40, 50
_QUANTILES = {"low": 0.1, "median": 0.5, "high": 0.9}
_LARGEST_SEED = 2**63 - 1


def _checkpoints(plan: Plan) -> Integers:
    """Evenly spaced steps, and more early on, since runs may converge long before their budget ends."""
    last = plan.most_steps
    spend = max(_RECORDING_NANOSECONDS, last * step_cost(plan.problem, plan.method))
    share = np.clip(spend / plan.problem.gradient_cost / (_EVEN_POINTS + _EARLY_POINTS), 0, 1)
    even = np.linspace(0, last, max(_FEWEST_POINTS, int(share * _EVEN_POINTS)) + 1)
    early = np.geomspace(1, max(last, 1), int(share * _EARLY_POINTS))
    steps, epoch = np.concatenate([even, early[early <= last]]), plan.steps_per_epoch
    if last >= _FEWEST_POINTS * epoch:  # Shuffled batches dip at each epoch's end, which would show as beats.
        steps = np.where(steps > epoch, steps // epoch * epoch, steps)
    return np.unique(np.append(np.rint(steps), last)).astype(np.int64)


def _followed(plan: Plan, checkpoints: Integers) -> tuple[Vector, Ending]:
    """The loss at each checkpoint, infinite once the run has diverged, and how the run ended."""
    descent, points = Descent(plan), []
    for step in checkpoints.tolist():
        descent.advance(step)
        if descent.finished:
            break
        points.append(descent.point)
    ending = descent.ending()
    losses = np.full(len(checkpoints), ending.loss)
    with plan.problem.watch.until(math.inf):
        losses[: len(points)] = plan.problem.losses(points)
    return np.where(np.isnan(losses), np.inf, losses), ending


def _band(steps: Integers, curves: dict[str, Vector]) -> Band:
    return Band(
        step=steps,
        **{
            name: [loss if math.isfinite(loss) else None for loss in curve.tolist()]
            for name, curve in curves.items()
        },
    )


def _varies(plan: Plan, request: SeedsRequest) -> list[Any]:
    method = plan.method
    reorders = method.sampling == "replacement" or (method.sampling == "shuffle" and plan.steps_per_epoch > 1)
    changed = {
        "start": request.start == "random",
        "batches": method.variant != "batch" and reorders,
        "noise": method.noise > 0,
    }
    return [name for name, does in changed.items() if does]


def _count(plan: Plan, request: SeedsRequest) -> int:
    affordable = _QUICK_NANOSECONDS / (max(plan.most_steps, 1) * step_cost(plan.problem, plan.method))
    count = request.count or round_size(affordable, _FEWEST_SEEDS, _USUAL_SEEDS)
    most = limits().max_answer_numbers // (2 * len(plan.start) + 5 * (_EVEN_POINTS + _EARLY_POINTS))
    most = min(most, _LARGEST_SEED - request.seed + 1)
    if count > most:
        raise InputError("explore.too_many_seeds", ("count",), limit=most)
    check_work(plan.problem, count, plan.most_steps, ("count",))
    return count


def many_seeds(request: SeedsRequest, context: Context) -> SeedsAnswer:
    """The median loss and its spread over many seeds, and the share of them that ends at each minimum.

    All runs have the same rate, and the same rows held out.
    """
    problem = context.problem(request)
    budget = max(_USUAL_STEPS, _USUAL_EPOCHS * request.method.steps_per_epoch(problem.rows))
    plan = plan_request(problem, request, most_budget=budget)
    count, checkpoints = _count(plan, request), _checkpoints(plan)
    plans: list[Plan] = []
    curves, endings = [], []
    for seed in range(request.seed, request.seed + count):
        start = choose_start(problem, "random", seed) if request.start == "random" else plan.start
        own = replace(plan, seed=seed, start=start)
        curve, ending = _followed(own, checkpoints)
        if ending.stopped_by != "time_limit" or not plans:
            plans.append(own)
            curves.append(curve)
            endings.append(ending)
        if not problem.watch.proceed(len(plans) / count):
            break

    starts: Matrix = np.array([own.start for own in plans])
    ends = gathered(endings)
    sorting = sort_ends(plan, starts, ends)
    shown = np.searchsorted(checkpoints, ends.steps.max()) + 1
    steps, losses = np.minimum(checkpoints[:shown], ends.steps.max()), np.array(curves)[:, :shown]
    # Without interpolation, so that each quantile is some run's own loss, and infinities stay out of sums.
    band = {name: np.quantile(losses, q, axis=0, method="nearest") for name, q in _QUANTILES.items()}
    sound = (sorting.outcome < DIVERGED) & np.isfinite(ends.loss)
    best = ends.params[np.where(sound, ends.loss, np.inf).argmin()] if sound.any() else None
    seen = np.concatenate(list(band.values()))
    ceiling = losses[sound].max() if sound.any() else math.inf
    axis = loss_axis(problem, band["median"].item(0), seen[seen <= ceiling], best)
    varies, last = _varies(plan, request), {name: curve.item(-1) for name, curve in band.items()}
    sentence = "seeds_alike" if not varies else "seeds" if math.isfinite(last["high"]) else "seeds_diverge"
    return SeedsAnswer(
        parameters=list(problem.parameters),
        request=filled_request(plan, request.max_points),
        varies=varies,
        loss=_band(steps, band),
        drawn=_band(steps, {name: drawn(axis, curve) for name, curve in band.items()}),
        loss_axis=axis,
        steps_per_epoch=plan.steps_per_epoch,
        runs=[
            SeedRun(
                seed=own.seed,
                start=own.start,
                params=ends.params[index],
                loss=ends.loss[index],
                steps=ends.steps[index],
                attractor=sorting.attractor[index],
                outcome=sorting.outcome[index],
            )
            for index, own in enumerate(plans)
        ],
        attractors=sorting.attractors,
        shares=sorting.shares,
        elsewhere=float(np.mean((sorting.attractor < 0) & (sorting.outcome < DIVERGED))),
        complete=problem.watch.proceed(),
        message=say(f"explore.{sentence}", count=len(plans), lost=int((~sound).sum()), **last),
    )
